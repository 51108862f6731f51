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
use self::args::Form;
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
    let hosts: Vec<_> = match &list {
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
        Some(form) => write_slurm(out, &structure, &hosts, form)?,
        None if args.kubernetes => {
            let labels = structure.kubernetes(hosts.iter().copied());
            check_left_out(&structure, &hosts, labels.left_out(), "Kubernetes")?;
            write!(out, "{labels}")?;
        }
        None if args.common.json => json::write(out, &structure, &hosts)?,
        None if list.is_some() => screen::write_hosts(out, &structure, &hosts)?,
        None => screen::write_summary(out, &fabric, &structure)?,
    }
    Ok(())
}

fn write_slurm<'a>(
    out: &mut Stdout,
    structure: &Structure<'a>,
    hosts: &[&Host<'a>],
    form: Form,
) -> anyhow::Result<()> {
    let topology = structure.slurm(hosts.iter().copied());
    check_left_out(structure, hosts, topology.left_out(), "Slurm")?;
    let small = Vec::from_iter(topology.small_blocks()).join(",");
    if form != Form::Tree && !small.is_empty() {
        app::warn(format_args!(
            "the blocks of {small} are small, and set the size of all; a host list leaves them out"
        ));
    }
    let topology = match form {
        Form::Tree => topology,
        Form::Block => topology.blocks(),
        Form::Yaml => topology.yaml(),
    };
    Ok(write!(out, "{topology}")?)
}

/// Warns of the hosts that a scheduler is not told of. It is an error if they are all.
fn check_left_out(
    structure: &Structure<'_>,
    hosts: &[&Host<'_>],
    left_out: &[String],
    scheduler: &str,
) -> anyhow::Result<()> {
    for host in left_out {
        app::warn(format_args!(
            "{host} is left out: it is on no switch, or {scheduler} cannot take its name"
        ));
    }
    ensure!(left_out.len() < hosts.len(), "no host with a name hangs on a switch");
    let unnamed = structure.unnamed_adapters().len();
    if unnamed > 0 && hosts.len() == structure.hosts().len() {
        app::warn(format_args!("adapters that name no host are left out: {unnamed}"));
    }
    Ok(())
}
