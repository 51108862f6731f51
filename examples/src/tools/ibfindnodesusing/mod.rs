//! Lists the hosts that are routed through a switch's port.

pub mod args;
mod screen;

use std::process::ExitCode;

use anyhow::{Context, bail};
use ibmad::wire::Address;
use ibnetdisc::format::NameMap;
use ibnetdisc::names::Directory;
use ibnetdisc::routes::{ReadTables, Routing};
use ibnetdisc::{Discovery, Fabric, Node, Port};

pub use self::args::Args;
use self::screen::{End, Host, Report};
use crate::app::{self, ExitStatus, Stdout};

const NOT_FOUND: u8 = 1;

/// Runs the tool on this command line.
pub fn main(words: app::Words) -> ExitCode {
    app::main(words, run)
}

fn run(args: Args, out: &mut Stdout) -> anyhow::Result<()> {
    let names = args.names.load()?;
    let saved = args.route_file.as_ref().map(Routing::load).transpose()?;
    let fabric = args.source.fabric(&args.common, Discovery::new().mlnx_ext_port_info(false))?;
    let switch = find(&fabric, &names, &args.switch).exit_status(NOT_FOUND)?;
    let link = switch.port(args.number).and_then(|port| Some([port, port.peer()?]));
    let link = link.with_context(|| format!("{switch} has no link on port {}", args.number));
    let link = link.exit_status(NOT_FOUND)?;
    let routing = saved.map_or_else(|| read(&args, link), Ok)?;

    let [near, far] = link.map(|end| {
        let (node, port) = (end.node(), end.number());
        let mut hosts = match routing.destinations(node) {
            Some(mut by_port) => by_port.remove(&port).unwrap_or_default(),
            None if node.is_switch() => bail!("the table of {node} is not known for every host"),
            None => Vec::new(),
        };
        hosts.dedup();
        let hosts = hosts.into_iter().map(|it| Host {
            guid: it.node().guid(),
            port: it.number(),
            name: names.name(it.node()),
        });
        Ok(End { guid: node.guid(), port, name: names.name(node), hosts: hosts.collect() })
    });
    let is_enhanced = switch.enhanced_port0() == Some(true);
    Ok(app::write_report(out, args.common.json, &Report { near: near?, far: far?, is_enhanced })?)
}

fn find<'a>(fabric: &'a Fabric, names: &NameMap, wanted: &str) -> anyhow::Result<Node<'a>> {
    let guid = Directory::of(fabric, names).find_one(wanted)?.guid();
    let switch = fabric.node(guid).filter(|node| node.is_switch());
    switch.with_context(|| format!("{wanted:?} is no switch of this fabric"))
}

/// The tables at both ends of a link.
fn read(args: &Args, link: [Port<'_>; 2]) -> anyhow::Result<Routing> {
    let (mut client, mut routing) = (args.source.connect(&args.common)?, Routing::default());
    for switch in link.map(Port::node).into_iter().filter(|node| node.is_switch()) {
        // The routes of a saved fabric may be those of another host.
        let (by_route, by_lid) =
            (switch.route().map(Address::from), switch.lid().map(Address::from));
        let address = if args.source.load_cache.is_some() { by_lid } else { by_route.or(by_lid) };
        let address = address.with_context(|| format!("{switch} has no LID"))?;
        let address = args.common.reach(&mut client, address)?;
        let tables = client.run(ReadTables::at(address))?;
        if let Some(error) = tables.failures().next() {
            bail!("the table of {switch}: {error}");
        }
        routing = routing.join(Routing::from(&tables));
    }
    Ok(routing)
}
