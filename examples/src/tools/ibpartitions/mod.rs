//! Lists the partitions of a fabric, or says whether two hosts can talk.

pub mod args;
pub mod screen;

use std::process::ExitCode;

use anyhow::{Context, bail, ensure};
use ibnetdisc::names::{Directory, Target};
use ibnetdisc::partitions::PartitionFile;
use ibnetdisc::{Discovery, Fabric, Observation, Port};

pub use self::args::Args;
use self::screen::{Answer, List};
use crate::app::{self, Stdout};

const COULD_NOT_TELL: u8 = 3;

/// Runs the tool on this command line.
pub fn main(words: app::Words) -> ExitCode {
    app::main_failing_with(words, COULD_NOT_TELL, run)
}

fn run(args: Args, out: &mut Stdout) -> anyhow::Result<ExitCode> {
    let names = args.names.load()?;
    let file = args.partitions.as_ref().map(PartitionFile::load).transpose()?;
    let found = observe(&args)?;
    let (fabric, partitions) = (found.fabric(), found.partitions().context("nothing was read")?);
    if let Some((port, error)) = partitions.failures().next() {
        if partitions.iter().next().is_none() {
            bail!("no partitions could be read: {error}");
        }
        let count = partitions.failures().count();
        app::warn(format_args!("{count} of the ports could not be read, such as {port}: {error}"));
    }

    let Some((a, b)) = args.a.as_deref().zip(args.b.as_deref()) else {
        let list = List::new(fabric, partitions, &names, file.as_ref());
        app::write_report(out, args.common.json, &list)?;
        return Ok(ExitCode::SUCCESS);
    };
    let directory = Directory::of(fabric, &names);
    let reach = partitions.between(&ports(&directory, fabric, a)?, &ports(&directory, fabric, b)?);
    app::write_report(out, args.common.json, &Answer::new([a, b], &reach, file.as_ref()))?;
    Ok(ExitCode::from(match reach.is_reachable() {
        Some(true) => 0,
        Some(false) => 1,
        None => COULD_NOT_TELL,
    }))
}

/// A saved look that has partitions needs no device. Any other saved fabric only spares discovery.
fn observe(args: &Args) -> anyhow::Result<Observation> {
    let survey = match args.source.look()? {
        Some(look) if look.observation().partitions().is_some() => {
            return Ok(look.observation().clone());
        }
        Some(look) => ibnetdisc::Survey::of(look.into_fabric()),
        None => args.source.survey(&args.common, Discovery::new())?,
    };
    let survey = survey.counters([]).managers(false).service_levels(false).partitions(true);
    args.common.survey(&mut args.source.connect(&args.common)?, survey)
}

fn ports<'a>(
    directory: &Directory,
    fabric: &'a Fabric,
    word: &str,
) -> anyhow::Result<Vec<Port<'a>>> {
    let targets = directory.targets(fabric, word)?;
    if let Some(warning) = targets.warning() {
        app::warn(warning);
    }
    let mut ports = Vec::new();
    for target in targets {
        match target {
            Target::Node(node) => ports.extend(node.end_ports()),
            Target::Port(port) => ports.push(port),
        }
    }
    ensure!(ports.iter().any(|port| port.is_on_subnet()), "{word} has no link to this subnet");
    Ok(ports)
}
