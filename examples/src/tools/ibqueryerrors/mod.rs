//! Reports the ports whose error counters are over their thresholds.

pub mod args;
pub mod screen;

use std::io::Write;
use std::process::ExitCode;

use anyhow::{Context, ensure};
use ibmad::types::Guid;
use ibmad::wire::DrPath;
use ibnetdisc::{Discovery, Fabric, Node};

pub use self::args::Args;
use self::screen::{Report, Show};
use crate::app::{self, Stdout};
use crate::flags;

/// Runs the tool on this command line.
pub fn main(words: app::Words) -> ExitCode {
    app::main(words, run)
}

fn run(args: Args, out: &mut Stdout) -> anyhow::Result<ExitCode> {
    // Exporters pass `--verbose`, and take any line on standard error for a failure.
    if !args.common.verbosity.errors && args.common.verbosity.debug == 0 {
        log::set_max_level(log::LevelFilter::Off);
    }
    let (names, thresholds) = (args.names.load()?, args.thresholds.load()?);
    let suppressed = args.suppressed();
    let mut client = args.source.connect(&args.common)?;

    let shows_links = args.report_port || args.common.json;
    let only = args.port_guid.map(Only::Guid).or(args.route.map(Only::Route));
    let discovery = match only {
        Some(only) => only.discovery().max_hops(u8::from(shows_links)),
        None => Discovery::new().both_ends(shows_links && args.counters),
    };
    let mut survey = (args.source.survey(&args.common, discovery)?)
        .node_types(args.node_types())
        .counters(args.wanted(&suppressed))
        .only_errors((!args.counters).then(|| thresholds.clone()))
        .both_ends_of_errors(shows_links)
        .service_levels(!args.skip_sl)
        .managers(false);
    if let Some(only) = only {
        survey = survey.ports(move |fabric| {
            let node = only.node(fabric).into_iter();
            node.flat_map(|node| node.port(0).into_iter().chain(node.ports())).collect()
        });
    }
    let found = args.common.survey(&mut client, survey)?;
    let (fabric, readings) = (found.fabric(), found.readings());
    let mut nodes = match only {
        Some(only) => vec![only.node(fabric)?],
        None => fabric.nodes().collect(),
    };
    nodes.retain(|node| args.node_types().any(|wanted| wanted == node.node_type()));
    flags::warn_of_failures(fabric, readings);
    if let moved @ 1.. = readings.moved().len() {
        app::warn(format_args!(
            "the saved fabric is out of date: {moved} of its LIDs have changed"
        ));
    }

    // Where one node is asked for, it does not matter whether its neighbours answer.
    let unexplored_ports = match only {
        Some(_) => 0,
        None => fabric.ports().filter(|port| port.is_unexplored()).count(),
    };
    if unexplored_ports > 0 {
        // The summary is rdma-core's, and has no line for them.
        app::warn(format_args!("{unexplored_ports} ports lead to nodes that were not checked"));
    }
    let report = Report {
        nodes: &nodes,
        readings,
        thresholds: &thresholds,
        suppressed: &suppressed,
        names: &names,
        show: Show {
            links: args.report_port,
            advice: args.advice,
            only_traffic: args.counters,
            unexplored_ports,
        },
    };
    let summary =
        if args.common.json { report.write_json(out, fabric) } else { report.write_text(out) }?;
    if args.clear_errors || args.clear_counts {
        // A signal may end the tool at any time, so no count is cleared before it has been shown.
        out.flush()?;
        let cleared = client.run(found.clear(args.to_clear()))?;
        flags::warn_of_failures(fabric, &cleared);
        let failed = cleared.failures().count();
        ensure!(failed == 0, "{failed} of the ports were not cleared");
    }
    if summary.bad_ports > 0 {
        return Ok(ExitCode::FAILURE);
    }
    ensure!(summary.is_complete(), "no errors were found, but not every port could be checked");
    Ok(ExitCode::SUCCESS)
}

/// The one node to report.
#[derive(Clone, Copy)]
enum Only {
    Guid(Guid),
    Route(DrPath),
}

impl Only {
    fn discovery(self) -> Discovery {
        match self {
            Self::Guid(guid) => Discovery::from_guid(guid),
            Self::Route(route) => Discovery::from_route(route),
        }
    }

    fn node(self, fabric: &Fabric) -> anyhow::Result<Node<'_>> {
        match self {
            Self::Guid(guid) => (fabric.port_by_guid(guid).map(|port| port.node()))
                .or(fabric.node(guid))
                .with_context(|| format!("no port has GUID {guid}")),
            Self::Route(route) => fabric
                .node_by_route(route)
                .with_context(|| format!("route {route} leads to no node")),
        }
    }
}
