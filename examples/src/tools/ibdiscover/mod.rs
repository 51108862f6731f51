//! Annotates a topology with locations, and compares it with the expected cabling.

pub mod args;
pub mod screen;

use std::io::{self, IsTerminal};
use std::path::Path;
use std::process::ExitCode;

pub use self::args::Args;
use self::screen::Screen;
use crate::app::{self, Stdout};
use crate::flags;
use ibnetdisc::Discovery;
use ibnetdisc::format::ibdiscover::{Cabling, load_map};
use ibnetdisc::format::{self, FormatError};

/// Runs the tool on this command line.
pub fn main(words: app::Words) -> ExitCode {
    app::main(words, run)
}

fn run(args: Args, out: &mut Stdout) -> anyhow::Result<()> {
    let locations = optional("ibdiscover.map", load_map)?;
    flags::warn_if_garbled(&locations, Path::new("ibdiscover.map"));
    let expected = optional("ibdiscover.topo", Cabling::load)?;
    let flags_choose =
        args.source.load_cache.is_some() || args.source.from_sa || args.common.sim.is_some();
    let fabric = if flags_choose || io::stdin().is_terminal() {
        args.source.fabric(&args.common, Discovery::new().both_ends(false))?
    } else {
        flags::read_fabric()?
    };
    format::save("ibdiscover.topo.new", |file| Cabling::of(&fabric).write(file))?;

    let screen = Screen { fabric: &fabric, locations: &locations, expected: &expected };
    Ok(if args.common.json { screen.write_json(out) } else { screen.write(out) }?)
}

fn optional<'a, T: Default>(
    path: &'a str,
    load: fn(&'a str) -> Result<T, FormatError>,
) -> Result<T, FormatError> {
    if Path::new(path).exists() { load(path) } else { Ok(T::default()) }
}
