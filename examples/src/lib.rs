//! The InfiniBand tools. This is the inside of the programs, not a stable API.
//!
//! | Place | Holds |
//! |---|---|
//! | [`app`] | the `main` wrapper, the streams and the progress bar |
//! | [`flags`] | the flags that several tools have |
//! | [`show`] | what several screens and JSON reports share |
//! | [`tools`] | each tool: flags in, library calls, a screen out |
//!
//! Each row imports only from the rows above it.

pub mod app;
pub mod flags;
mod manuals;
mod multicall;
pub mod show;
pub mod tools;

use std::process::ExitCode;

pub use multicall::main;

/// One row of [`TOOLS`].
#[derive(Clone, Copy, Debug)]
pub struct Tool {
    /// What the program is called.
    pub name: &'static str,
    /// Its flags, for manual pages and completions.
    pub command: fn() -> clap::Command,
    /// Runs it.
    pub main: fn(app::Words) -> ExitCode,
}

macro_rules! table {
    ($($name:ident,)*) => {
        &[$(Tool {
            name: stringify!($name),
            command: app::command::<tools::$name::Args>,
            main: tools::$name::main,
        }),*]
    };
}

/// Every tool.
pub const TOOLS: &[Tool] = table![
    check_lft_balance,
    dump_fts,
    dump_lfts,
    dump_mfts,
    ibaddr,
    ibcacheedit,
    ibccconfig,
    ibccquery,
    ibcollect,
    ibdiscover,
    ibexporter,
    ibfindnodesusing,
    ibhealth,
    ibhosts,
    ibidsverify,
    ibimpact,
    iblinkinfo,
    ibnetdiscover,
    ibnodes,
    ibpartitions,
    ibphy,
    ibping,
    ibportstate,
    ibqueryerrors,
    ibroute,
    ibrouters,
    ibsimulate,
    ibstat,
    ibstatus,
    ibswitches,
    ibsysstat,
    ibtop,
    ibtopo,
    ibtracert,
    ibwatch,
    opapaquery,
    perfquery,
    saquery,
    sminfo,
    smpdump,
    smpquery,
    vendstat,
];

#[cfg(doctest)]
#[doc = include_str!("../../docs/omni-path.md")]
mod omni_path_page {}

#[cfg(doctest)]
#[doc = include_str!("../../docs/guide.md")]
mod guide {}

#[cfg(doctest)]
#[doc = include_str!("../../README.md")]
mod readme {}
