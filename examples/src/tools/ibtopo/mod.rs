//! Shows the structure of a fabric.

pub mod args;
mod json;
mod screen;

use std::io::Write;
use std::path::Path;
use std::process::ExitCode;

use anyhow::ensure;
use ibnetdisc::structure::{Host, Structure};
use ibnetdisc::{Discovery, plan};

pub use self::args::Args;
use self::args::Plugin;
use crate::app::{self, Stdout};

/// Runs the tool on this command line.
pub fn main(words: app::Words) -> ExitCode {
    app::main(words, run)
}

fn run(args: Args, out: &mut Stdout) -> anyhow::Result<()> {
    let list = (!args.hosts.is_empty()).then(|| args.hosts.join(","));
    let names = args.names.load()?;
    if let Some(file) = list.as_ref().filter(|_| args.source.load_cache.is_none()) {
        let is_file = file.contains(['.', '/']) && Path::new(file).is_file();
        ensure!(!is_file, "{file} is a file, not a host list; to read it, use --load-cache");
    }
    let fabric = args.source.fabric(&args.common, Discovery::new())?;
    if args.plan {
        return Ok(plan::write_csv(&fabric, &names, out)?);
    }
    let structure = Structure::with_names(&fabric, &names);
    let hosts = match &list {
        Some(list) => {
            let hosts = structure.find_hosts(list)?;
            if let Some(warning) = hosts.warning() {
                app::warn(warning);
            }
            hosts.into()
        }
        None => structure.hosts().iter().collect(),
    };
    match args.slurm {
        Some(plugin) => return write_slurm(out, &structure, hosts, plugin),
        None if args.common.json => json::write(out, &structure, &hosts)?,
        None if list.is_some() => screen::write_hosts(out, &structure, &hosts)?,
        None => screen::write_summary(out, &fabric, &structure)?,
    }
    Ok(())
}

fn write_slurm<'a>(
    out: &mut Stdout,
    structure: &Structure<'a>,
    hosts: Vec<&Host<'a>>,
    plugin: Plugin,
) -> anyhow::Result<()> {
    let (count, unnamed) = (hosts.len(), structure.unnamed_adapters().len());
    let topology = structure.slurm(hosts);
    for host in topology.left_out() {
        app::warn(format_args!(
            "{host} is left out: it is on no switch, or Slurm cannot take its name"
        ));
    }
    ensure!(topology.left_out().len() < count, "no host with a name hangs on a switch");
    if unnamed > 0 && count == structure.hosts().len() {
        app::warn(format_args!("adapters that name no host are left out: {unnamed}"));
    }
    let topology = if plugin == Plugin::Block { topology.blocks() } else { topology };
    Ok(write!(out, "{topology}")?)
}
