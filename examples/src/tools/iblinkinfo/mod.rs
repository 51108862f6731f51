//! Reports the state, width and speed of every link.

pub mod args;
pub mod screen;

use std::process::ExitCode;

pub use self::args::Args;
use self::screen::Screen;
use crate::app::{self, ExitStatus, Stdout};
use crate::flags;
use crate::show::comparison::{compare, write_json};
use anyhow::bail;
use ibmad::ErrorKind;
use ibmad::types::NodeType;
use ibnetdisc::{Discovery, Fabric, Node};

/// Runs the tool on this command line.
pub fn main(words: app::Words) -> ExitCode {
    app::main(words, run)
}

fn run(args: Args, out: &mut Stdout) -> anyhow::Result<()> {
    let names = args.names.load()?;
    let earlier = args.diff.as_deref().map(flags::load_fabric).transpose()?;
    let down_before = args.filterdownports.as_deref().map(flags::load_fabric).transpose()?;
    let fabric = scan(&args).exit_status(1)?;

    let start = match (args.switch, args.route) {
        _ if args.all => None,
        (Some(guid), _) => {
            let node = fabric.port_by_guid(guid).map(|port| port.node()).or(fabric.node(guid));
            if node.is_none() {
                app::warn(format_args!("no port has the GUID {guid}"));
            }
            Some(node.map_or(guid, Node::guid))
        }
        (None, Some(_)) => fabric.origin().map(|port| port.node().guid()),
        (None, None) => None,
    };
    let wanted = |node: Node<'_>| {
        start.is_none_or(|guid| node.guid() == guid)
            && (!args.switches_only || node.is_switch())
            && (!args.cas_only || node.node_type() == NodeType::CA)
    };

    let screen = Screen {
        names: &names,
        line_mode: args.line,
        additional: args.additional,
        down_only: args.down,
        down_before: down_before.as_ref(),
    };
    match earlier.as_ref().map(|earlier| compare(earlier, &fabric, args.checks())) {
        Some(comparison) if args.common.json => write_json(out, &comparison, &names, wanted)?,
        Some(comparison) => screen.write_diff(out, &comparison, wanted)?,
        None if args.common.json => screen.write_json(out, &fabric, wanted)?,
        None => (fabric.nodes().rev().filter(|&node| wanted(node)))
            .try_for_each(|node| screen.write_node(out, node, ""))?,
    }
    Ok(())
}

fn scan(args: &Args) -> anyhow::Result<Fabric> {
    if args.route.is_some() && (args.source.load_cache.is_some() || args.source.from_sa) {
        bail!("a directed route needs the live fabric; with --load-cache or --from-sa, use -S");
    }
    // As in rdma-core, 0 hops means the default.
    let hops = args.hops.filter(|&hops| hops != 0);
    let around = |start: Discovery| start.max_hops(hops.unwrap_or(1));
    let discovery = match (args.route, args.switch) {
        (Some(route), _) => around(Discovery::from_route(route)),
        (None, Some(guid)) => around(Discovery::from_guid(guid)),
        (None, None) => hops.into_iter().fold(Discovery::new(), Discovery::max_hops),
    };
    args.source.fabric(&args.common, discovery).or_else(|error| {
        if error.downcast_ref().map(ibmad::Error::kind) != Some(ErrorKind::NotFound) {
            return Err(error);
        }
        app::warn(format_args!("{error:#}; scanning the whole fabric"));
        args.source.fabric(&args.common, Discovery::new())
    })
}
