//! Prints the path that packets take between two ports.

pub mod args;
mod rates;
pub mod screen;

use std::collections::{BTreeSet, HashMap};
use std::io::Write;
use std::process::ExitCode;

pub use self::args::Args;
use self::args::Pair;
use self::screen::{Report, Reports};
use crate::app::{self, Stdout};
use anyhow::{Context, bail};
use ibmad::Client;
use ibmad::op::Batch;
use ibmad::types::Lid;
use ibmad::wire::smp::{NodeInfo, PortInfo};
use ibnetdisc::format::NameMap;
use ibnetdisc::routes::{ForwardingTables, Hop, Reach, ReadTables, RouteError, Traces};
use ibnetdisc::{Discovery, Fabric};

/// A long file is traced in parts, so that the first paths show soon and memory stays small.
const PAIRS_AT_ONCE: usize = 16_384;

/// Runs the tool on this command line.
pub fn main(words: app::Words) -> ExitCode {
    app::main(words, run)
}

fn run(args: Args, out: &mut Stdout) -> anyhow::Result<()> {
    let (names, pairs) = (args.names.load()?, args.pairs()?);
    let mut client = args.common.connect()?;
    let group = args.mlid.map(|mlid| read_group(&args, &mut client, mlid)).transpose()?;
    let mut tracer = Tracer { args: &args, names, client, group };

    let (mut reports, mut failures) = (Vec::new(), Vec::new());
    for pairs in pairs.chunks(PAIRS_AT_ONCE) {
        for (pair, outcome) in pairs.iter().zip(tracer.trace(pairs)?) {
            let failure = match outcome.map(|report| report.brief(args.no_info)) {
                Ok(report) => {
                    let failure = report.error().map(str::to_owned);
                    if args.common.json {
                        reports.push(report)
                    } else {
                        write!(out, "{report}")?
                    }
                    failure
                }
                Err(error) => Some(format!("{error:#}")),
            };
            let place = pair.place.as_ref().map(|place| format!("{place}: ")).unwrap_or_default();
            failures.extend(failure.map(|failure| place + &failure));
        }
    }
    if args.common.json {
        app::write_json(out, &Reports { paths: &reports, failures: &failures })?;
    } else if let Some(path) = args.ports_file.as_ref().filter(|_| failures.is_empty()) {
        writeln!(out, "{} lid/guid pairs processed from {}", pairs.len(), path.display())?;
    }
    let Some(last) = failures.pop() else { return Ok(()) };
    failures.iter().for_each(app::warn);
    bail!(last)
}

/// The fabric, and what its switches do with one multicast LID.
struct Group {
    mlid: Lid,
    fabric: Fabric,
    tables: ForwardingTables,
}

fn read_group(args: &Args, client: &mut Client, mlid: Lid) -> anyhow::Result<Group> {
    let fabric = args.common.discover(client, Discovery::new().mlnx_ext_port_info(false))?;
    let tables = client.run(ReadTables::new(&fabric).multicast().lids(mlid..=mlid))?;
    tables.failures().for_each(app::warn);
    Ok(Group { mlid, fabric, tables })
}

impl Group {
    fn follow(&self, names: &NameMap, from: Lid, to: Lid) -> anyhow::Result<(Report, Vec<Hop>)> {
        let Self { mlid, fabric, tables } = self;
        let port = |lid| fabric.port_by_lid(lid).with_context(|| format!("no port has LID {lid}"));
        let (from, to) = (port(from)?, port(to)?);
        let path = tables.trace_multicast(from, *mlid, to);
        let report = Report::new(fabric, names, from.key(), path.as_deref());
        Ok((report.multicast(*mlid), hops(path.as_deref())))
    }
}

/// A path as far as it goes.
fn hops(path: Result<&[Hop], &RouteError>) -> Vec<Hop> {
    path.unwrap_or_else(RouteError::hops).to_vec()
}

struct Tracer<'a> {
    args: &'a Args,
    names: NameMap,
    client: Client,
    group: Option<Group>,
}

impl Tracer<'_> {
    /// The outcome for each pair. Only a failure of the local port loses them all.
    fn trace(&mut self, pairs: &[Pair]) -> anyhow::Result<Vec<anyhow::Result<Report>>> {
        let mut ends = Vec::from_iter(pairs.iter().map(|pair| self.ends(pair)));
        let mut traces = Vec::new().into_iter();
        if self.group.is_none() {
            if !self.args.force {
                self.refuse_silent_destinations(&mut ends)?;
            }
            traces = self.client.run(Traces::new(ends.iter().flatten().copied()))?.into_iter();
        }
        let mut report = |(from, to)| {
            let (report, hops) = match &self.group {
                Some(group) => group.follow(&self.names, from, to)?,
                None => {
                    let traced = traces.next().context("the pair was not traced")??;
                    let (fabric, path) = (traced.fabric(), traced.path());
                    (Report::new(fabric, &self.names, traced.source(), path), hops(path))
                }
            };
            if !self.args.rates || hops.is_empty() {
                return Ok(report);
            }
            Ok(report.with_links(rates::read(&self.args.common, &mut self.client, from, &hops)?))
        };
        Ok(ends.into_iter().map(|ends| report(ends?)).collect())
    }

    /// Turns each pair whose destination does not answer into an error.
    fn refuse_silent_destinations(
        &mut self,
        pairs: &mut [anyhow::Result<(Lid, Lid)>],
    ) -> anyhow::Result<()> {
        let lids = BTreeSet::from_iter(pairs.iter().flatten().map(|&(_, to)| to));
        let ways = self.client.run(Batch::new(lids.iter().map(|&lid| Reach::new(lid))).all())?;
        let mut detours = lids.iter().zip(&ways).filter(|(_, way)| way.route().is_some());
        if let Some((lid, way)) = detours.next().filter(|_| !self.client.local_port().multi_plane) {
            match detours.count() {
                0 => app::warn(format_args!("no answer at LID {lid}; using {way}")),
                more => {
                    app::warn(format_args!("no answer at LID {lid} and {more} more; using routes"))
                }
            }
        }
        let answers = self.client.run(Batch::new(ways.into_iter().map(NodeInfo::get)))?;
        let answers: HashMap<_, _> = lids.into_iter().zip(answers).collect();
        for pair in pairs {
            if let Ok((_, to)) = pair
                && let Err(error) = &answers[to]
            {
                *pair = Err(error.clone())
                    .context("cannot reach the destination; -f shows how far its route goes");
            }
        }
        Ok(())
    }

    fn ends(&mut self, pair: &Pair) -> anyhow::Result<(Lid, Lid)> {
        let (source, destination) = (&*pair.source, &*pair.destination);
        Ok((self.lid([source, destination])?, self.lid([destination, source])?))
    }

    /// The LID of the first of two ends.
    fn lid(&mut self, ends: [&str; 2]) -> anyhow::Result<Lid> {
        let address = self.args.addressing.resolve_end(&mut self.client, ends, &self.names)?;
        let lid = match address.route() {
            Some(_) => Some(self.client.run(PortInfo::get(address, 0))?.lid()),
            None => address.lid(),
        };
        lid.filter(|lid| lid.is_unicast()).with_context(|| format!("{address} has no LID"))
    }
}
