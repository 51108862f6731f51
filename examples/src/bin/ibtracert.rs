//! Prints the path that packets take between two ports.

use std::io::Write;
use std::process::ExitCode;

use anyhow::{Context, bail};
use ibmad::Client;
use ibmad::types::Lid;
use ibmad::wire::smp::{NodeInfo, PortInfo};
use ibnetdisc::format::NameMap;
use ibnetdisc::routes::{ForwardingTables, ReadTables, Trace};
use ibnetdisc::{Discovery, Fabric};
use ibtools::app::{self, Stdout};
use ibtools::cli::ibtracert::{Args, Pair};
use ibtools::render::ibtracert::Report;

fn main() -> ExitCode {
    app::main(run)
}

fn run(args: Args, out: &mut Stdout) -> anyhow::Result<()> {
    let (names, pairs) = (args.names.load()?, args.pairs()?);
    let mut client = args.common.connect()?;
    let group = args.mlid.map(|mlid| read_group(&args, &mut client, mlid)).transpose()?;
    let mut tracer = Tracer { args: &args, names, client, group };

    let mut reports = Vec::new();
    let outcome = pairs.iter().try_for_each(|pair| {
        let traced = tracer.trace(pair).and_then(|report| {
            let report = report.brief(args.no_info);
            if args.common.json {
                reports.push(report.clone());
            } else {
                write!(out, "{report}")?;
            }
            report.error().map_or(Ok(()), |error| bail!("{error}"))
        });
        traced.map_err(|error| pair.place.clone().into_iter().fold(error, anyhow::Error::context))
    });
    if args.common.json {
        app::write_json(out, &serde_json::json!({ "paths": reports }))?;
    } else if let (Some(path), Ok(())) = (&args.ports_file, &outcome) {
        writeln!(out, "{} lid/guid pairs processed from {}", pairs.len(), path.display())?;
    }
    outcome
}

/// The fabric, and what its switches do with one multicast LID.
struct Group {
    mlid: Lid,
    fabric: Fabric,
    tables: ForwardingTables,
}

fn read_group(args: &Args, client: &mut Client, mlid: Lid) -> anyhow::Result<Group> {
    let fabric = args.common.discover(client, Discovery::new())?;
    let tables = client.run(ReadTables::new(&fabric).multicast().lids(mlid..=mlid))?;
    tables.errors().for_each(app::warn);
    Ok(Group { mlid, fabric, tables })
}

struct Tracer<'a> {
    args: &'a Args,
    names: NameMap,
    client: Client,
    group: Option<Group>,
}

impl Tracer<'_> {
    fn trace(&mut self, pair: &Pair) -> anyhow::Result<Report> {
        let (from, to) = (self.lid(&pair.source)?, self.lid(&pair.destination)?);
        if let Some(Group { mlid, fabric, tables }) = &self.group {
            let port =
                |lid| fabric.port_by_lid(lid).with_context(|| format!("no port has LID {lid}"));
            let (from, to) = (port(from)?, port(to)?);
            let path = tables.trace_multicast(from, *mlid, to);
            return Ok(
                Report::new(fabric, &self.names, from.key(), path.as_deref()).multicast(*mlid)
            );
        }
        if !self.args.force {
            let answer = self.client.run(NodeInfo::get(to));
            answer.context("cannot reach the destination; -f shows how far its route goes")?;
        }
        let traced = self.client.run(Trace::new(from, to))?;
        Ok(Report::new(traced.fabric(), &self.names, traced.source(), traced.path()))
    }

    fn lid(&mut self, text: &str) -> anyhow::Result<Lid> {
        let address = self.args.addressing.resolve(&mut self.client, text)?;
        let lid = match address.route() {
            Some(_) => Some(self.client.run(PortInfo::get(address, 0))?.lid()),
            None => address.lid(),
        };
        lid.filter(|lid| lid.is_unicast()).with_context(|| format!("{address} has no LID"))
    }
}
