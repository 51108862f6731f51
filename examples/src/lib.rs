//! What the InfiniBand tools share. This is the inside of the programs, not a stable API.
//!
//! | Place | Holds |
//! |---|---|
//! | [`app`] | the `main` wrapper, and the flags that several tools have |
//! | [`cli`] | each tool's own flags, as `cli::NAME::Args` |
//! | [`render`] | each tool's screens and JSON reports, as functions over `impl Write` |
//! | [`collect`] | the parts of `ibcollect`'s support bundle |
//! | [`exporter`] | the sweeps, metrics and server of `ibexporter` |
//! | `src/bin/NAME.rs` | the tool: flags in, library calls, a screen out |
//!
//! ```no_run
//! use std::io::Write;
//! use std::process::ExitCode;
//!
//! use ibtools::app::{self, Common, Stdout};
//!
//! /// Say hello
//! #[derive(clap::Parser)]
//! #[command(name = "hello")]
//! struct Args {
//!     #[command(flatten)]
//!     common: Common,
//! }
//!
//! fn main() -> ExitCode {
//!     app::main(run)
//! }
//!
//! fn run(args: Args, out: &mut Stdout) -> anyhow::Result<()> {
//!     if args.common.json {
//!         return Ok(app::write_json(out, &"hello")?);
//!     }
//!     Ok(writeln!(out, "hello")?)
//! }
//! ```

pub mod app;
pub mod cli;
pub mod collect;
pub mod exporter;
pub mod render;

#[cfg(doctest)]
#[doc = include_str!("../../docs/omni-path.md")]
mod omni_path_page {}

#[cfg(doctest)]
#[doc = include_str!("../../docs/guide.md")]
mod guide {}

#[cfg(doctest)]
#[doc = include_str!("../../README.md")]
mod readme {}
