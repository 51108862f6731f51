//! Shows bit error rates, cables and firmware.

pub mod args;
mod detail;
mod json;
mod state;
mod switches;
mod table;
mod target;
mod view;

use std::process::ExitCode;
use std::thread;

use anyhow::{Context, ensure};
use ibnetdisc::format::NameMap;
use ibnetdisc::health::Memory;
use ibnetdisc::look::{Look, Source};
use ibnetdisc::phy::Topic;
use ibnetdisc::{Discovery, Observation, Survey};

pub use self::args::Args;
use self::view::View;
use crate::app::{self, Stdout, warn};
use crate::flags::announce_saved;

const INVENTORY: [Topic; 3] = [Topic::Node, Topic::Sensors, Topic::Module];
const TABLE: [Topic; 7] = [
    Topic::Node,
    Topic::Sensors,
    Topic::Link,
    Topic::Errors,
    Topic::Limits,
    Topic::Advice,
    Topic::Module,
];
/// How many nodes that failed are named.
const WARNINGS: usize = 10;

/// Runs the tool on this command line.
pub fn main(words: app::Words) -> ExitCode {
    app::main(words, run)
}

fn run(args: Args, out: &mut Stdout) -> anyhow::Result<()> {
    let (common, names) = (&args.common, args.names.load()?);
    let look = match args.source.look()? {
        Some(look) if look.source() != Source::Topology => checked(look, &args)?,
        topology => read(&args, topology, &names)?,
    };
    let look = look.with_names(&names);
    let (fabric, names) = (look.observation().fabric(), look.names());
    let chosen = args.target.as_deref().map(|text| target::ports(fabric, names, text, args.port));
    let chosen = chosen.transpose()?;
    let phy = look.observation().phy().context("no PHY registers were read")?;

    let earlier = look.earlier().and_then(Observation::phy);
    let memory =
        args.state.as_deref().map(|path| state::remember(path, earlier.into_iter().chain([phy])));
    let memory = memory.transpose()?;

    let view = View::new(fabric, names, phy, earlier, memory.as_ref().map(Memory::bit_errors));
    warn_of_failures(&view);
    if args.switches {
        let chosen = chosen.map(|ports| target::switches(&ports).len());
        return show_switches(out, &view, chosen, common.json);
    }
    let has_ports = phy.ports().len() > 0;
    match &chosen {
        _ if common.json => json::write(out, &view)?,
        _ if !has_ports && phy.nodes().len() == 0 => {}
        _ if args.csv => return Ok(phy.write_inventory(fabric, names, out)?),
        Some(ports) => detail::write(out, &view, ports)?,
        None if has_ports => table::write(out, &view)?,
        None => {}
    }
    ensure!(has_ports, "no port gave its PHY registers; {}", cause_of_silence(&view));
    Ok(())
}

/// `chosen` is the number of switches that the command line names, if it names any node.
fn show_switches(
    out: &mut Stdout,
    view: &View<'_>,
    chosen: Option<usize>,
    is_json: bool,
) -> anyhow::Result<()> {
    ensure!(chosen != Some(0), "--switches needs a switch, and that is none");
    let has_read = view.phy.nodes().len() > 0;
    if is_json {
        json::write(out, view)?;
    } else if has_read {
        switches::write(out, view, chosen)?;
    }
    ensure!(has_read, "no switch gave its registers; {}", cause_of_silence(view));
    Ok(())
}

fn cause_of_silence(view: &View<'_>) -> &'static str {
    match view.phy.failures().len() {
        0 => "only NVIDIA's devices from EDR on have them",
        _ => "if the subnet has a vendor key, give it as vs_key in ibdiag.conf",
    }
}

/// A saved look, if it holds what the flags ask for.
fn checked(look: Look, args: &Args) -> anyhow::Result<Look> {
    let how = "`ibhealth --phy --save FILE` and `ibcollect --phy` keep them";
    ensure!(look.observation().phy().is_some(), "the file has no PHY registers; {how}");
    let has_earlier = look.earlier().and_then(Observation::phy).is_some();
    ensure!(
        args.interval.is_none() || has_earlier,
        "the file has only one reading of the registers"
    );
    announce_saved(&look);
    Ok(look)
}

/// The registers that the flags ask for, and with `--interval` the errors from a while before.
fn read(args: &Args, topology: Option<Look>, names: &NameMap) -> anyhow::Result<Look> {
    let common = &args.common;
    let topics = match (args.csv, common.json || args.target.is_some()) {
        _ if args.switches => vec![Topic::Sensors],
        (true, _) => INVENTORY.into(),
        (false, true) => Vec::from_iter(Topic::all()),
        (false, false) => TABLE.into(),
    };
    let first = narrowed(args.source.survey_of(topology, common, Discovery::new())?, args, names);
    let client = &mut args.source.connect(common)?;
    let Some(wait) = args.interval else {
        return Ok(Look::new(common.survey(client, first.phy_topics(topics))?));
    };
    let earlier = common.survey(client, first.phy_topics([Topic::Errors]))?;
    if earlier.phy().is_some_and(|phy| phy.ports().len() > 0) {
        thread::sleep(wait);
    }
    let again = narrowed(Survey::again(&earlier), args, names);
    Ok(Look::new(common.survey(client, again.phy_topics(topics))?).since(earlier))
}

/// Reads nothing but registers, and only those of the target. One that is unknown has none.
fn narrowed(survey: Survey, args: &Args, names: &NameMap) -> Survey {
    let survey = survey.counters([]).managers(false);
    let Some(text) = args.target.clone() else { return survey };
    let (names, number, has_peers) = (names.clone(), args.port, !args.switches);
    survey.ports(move |fabric| {
        let ports = target::ports(fabric, &names, &text, number).unwrap_or_default();
        if has_peers { target::with_peers(&ports).collect() } else { ports }
    })
}

fn warn_of_failures(view: &View<'_>) {
    let failures = Vec::from_iter(view.phy.failures());
    let mut nodes = failures.chunk_by(|a, b| a.0.node() == b.0.node());
    for group in nodes.by_ref().take(WARNINGS) {
        let (port, error) = group[0];
        let more =
            if group.len() > 1 { format!(" and {} more", group.len() - 1) } else { "".into() };
        warn(format_args!("{} port {}{more}: {error}", view.name(port.node()), port.number()));
    }
    if let more @ 1.. = nodes.count() {
        warn(format_args!("nodes that failed too: {more}; --json lists all"));
    }
}
