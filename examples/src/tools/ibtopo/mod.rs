//! Shows the structure of a fabric.

pub mod args;
mod json;
mod screen;

use std::io::Write;
use std::path::Path;
use std::process::ExitCode;

use anyhow::{Context, ensure};
use ibnetdisc::routes::AdaptiveRouting;
use ibnetdisc::structure::{Host, Structure};
use ibnetdisc::{Discovery, Fabric, look, plan};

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
    let (fabric, adaptive) = if args.routes {
        with_adaptive_routing(&args)?
    } else {
        (args.source.fabric(&args.common, Discovery::new())?, None)
    };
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
        None if args.common.json => json::write(out, &structure, &hosts, adaptive.as_ref())?,
        None if list.is_some() => screen::write_hosts(out, &structure, &hosts)?,
        None => screen::write_summary(out, &fabric, &structure, adaptive.as_ref())?,
    }
    Ok(())
}

/// A saved look gives what it holds. With a file that is only a topology, the switches are asked.
fn with_adaptive_routing(args: &Args) -> anyhow::Result<(Fabric, Option<AdaptiveRouting>)> {
    let (source, common) = (&args.source, &args.common);
    let look = source.look()?;
    if let Some(look) = look.as_ref().filter(|look| look.source() != look::Source::Topology) {
        let how = "`ibhealth --routes --save FILE` keeps them";
        let routing = look.observation().routing();
        let routing = routing.with_context(|| format!("the file has no routes; {how}"))?;
        return Ok((look.observation().fabric().clone(), Some(routing.adaptive().clone())));
    }
    let client = &mut source.connect(common)?;
    let fabric = match look {
        Some(look) => look.observation().fabric().clone(),
        None => common.discover(client, source.or_sa(Discovery::new()))?,
    };
    let adaptive = client.run(AdaptiveRouting::read_levels(&fabric))?;
    Ok((fabric, Some(adaptive)))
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
