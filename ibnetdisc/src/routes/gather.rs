//! Reads a whole [`Routing`] from a subnet, and of its levels and lanes only what an audit needs.

use std::collections::BTreeSet;
use std::ops::Deref;
use std::time::Duration;

use ibmad::op::{Batch, Either, Outcome, Progress, Reply, Request, Token, ready};
use ibmad::transport::LocalPort;
use ibmad::types::Lid;
use ibmad::wire::sa::{McMemberRecord, PathRecord};
use ibmad::wire::smp::SlToVlMappingTable;
use ibmad::{Error, ErrorKind, Operation};

use super::credit::{Credit, Tangle};
use super::flow::Flow;
use super::grid::Grid;
use super::lanes::Source;
use super::{AdaptiveRouting, ReadTables, Routing, read};
use crate::{Fabric, Node, Port};

/// The SA is asked for no more paths than this: all between 256 hosts.
const MOST_PATHS: usize = 1 << 16;
/// After so many timeouts in a row the rest is not asked for.
const MOST_TIMEOUTS: usize = 16;
const MEMBER_TABLE_TIMEOUT: Duration = Duration::from_secs(3);
const FULL_MEMBER: u8 = 1;

impl Routing {
    /// Reads the unicast and multicast tables of each switch, whether it routes
    /// [adaptively](AdaptiveRouting), and the SA's list of group members.
    ///
    /// Only if the tables would deadlock on one lane does it ask for service levels and SL-to-VL
    /// tables: first those of one loop, which proves most, and then of up to 65,536 paths. To know
    /// that, it follows all paths on the client's thread, which takes seconds on the largest
    /// fabrics. What does not answer stays unknown.
    pub fn read(fabric: &Fabric) -> impl Operation<Output = Self, Error = Error> + use<'_> {
        Self::gather(fabric)
    }

    /// As [`read`](Self::read), with a fabric that is borrowed or shared.
    pub(crate) fn gather(
        fabric: impl Deref<Target = Fabric>,
    ) -> impl Operation<Output = Self, Error = Error> {
        let tables = ReadTables::new(&fabric).join(ReadTables::new(&fabric).multicast());
        let tables = tables.join(AdaptiveRouting::read(&fabric));
        let members = McMemberRecord::query().timeout_at_least(MEMBER_TABLE_TIMEOUT);
        tables.join(members.allow_partial().optional()).and_then(move |(tables, members)| {
            let (tables, adaptive) = tables?;
            let (unicast, multicast) = tables?;
            let mut routing = Self { adaptive: adaptive?, ..Self::default() };
            let (unicast, switches) = (unicast?, fabric.switches().map(Node::guid));
            let has_failed = |&guid: &_| !unicast.get(guid).is_some_and(|it| it.is_complete());
            routing.failed = Some(switches.filter(has_failed).collect());
            // Each is freed as it is copied.
            for table in unicast.tables.into_iter().chain(multicast?.tables) {
                if table.switch_in(&fabric).is_some_and(Node::owns_guid) {
                    routing.add(&table);
                }
            }
            // The SA blanks the ports for whoever lacks its key.
            for member in members.iter().flat_map(|table| table.iter()) {
                if member.join_state() & FULL_MEMBER != 0 {
                    let members = routing.multicast.members.entry(member.mlid()).or_default();
                    members.extend(member.port_gid().guid().assigned());
                }
            }
            let grid = Grid::new(&fabric, &routing, &|_| false);
            Ok(match Tangle::of(&grid, &Flow::of(&grid, &|_| false, None)) {
                None => Either::Left(ready(Ok(routing))),
                Some(tangle) => Either::Right(Inquiry { routing, fabric, tangle }.run()),
            })
        })
    }
}

/// Finds out whether lanes break the loops that the tables alone would have.
struct Inquiry<F> {
    routing: Routing,
    fabric: F,
    tangle: Tangle,
}

impl<F: Deref<Target = Fabric>> Inquiry<F> {
    fn run(self) -> impl Operation<Output = Routing, Error = Error> {
        let witnesses = by_lids(self.tangle.witnesses(&self.grid()));
        self.ask(witnesses).and_then(|inquiry| {
            let pairs = by_lids(inquiry.open_pairs());
            Ok(inquiry.ask(pairs).map(|inquiry| inquiry.routing))
        })
    }

    /// It borrows the fabric, so each step makes its own. The numbers are the same each time.
    fn grid(&self) -> Grid<'_> {
        Grid::new(&self.fabric, &self.routing, &|_| false)
    }

    /// The paths that are left to ask for, if that can settle anything.
    fn open_pairs(&self) -> Vec<(Port<'_>, Lid)> {
        let (grid, lanes) = (self.grid(), &self.routing.lanes);
        let is_open = match self.tangle.judge(&grid, lanes) {
            Credit::Loop(found) => !found.is_certain() && !lanes.is_empty(),
            Credit::Free | Credit::FreeByLevels => false,
        };
        let pairs = self.tangle.pairs(&grid).filter(|&(host, lid)| !lanes.knows(host, lid));
        let pairs = Vec::from_iter(pairs.take(if is_open { MOST_PATHS + 1 } else { 0 }));
        if pairs.len() > MOST_PATHS { Vec::new() } else { pairs }
    }

    fn ask(mut self, pairs: Vec<(Lid, Lid)>) -> impl Operation<Output = Self, Error = Error> {
        let paths = pairs.iter().map(|&(from, to)| PathRecord::query().slid(from).dlid(to).one());
        Questions::new(paths).and_then(move |paths| {
            for ((from, to), path) in pairs.into_iter().zip(paths) {
                if let Ok(path) = path {
                    self.routing.lanes.add_level(Source::Lid(from), to, path.sl());
                }
            }
            self.routing.lanes.sort();
            Ok(self.ask_lanes())
        })
    }

    fn ask_lanes(mut self) -> impl Operation<Output = Self, Error = Error> {
        let (grid, lanes) = (self.grid(), &self.routing.lanes);
        let turns = self.tangle.known_paths(&grid, lanes).flat_map(|(turns, _)| turns);
        let turns = BTreeSet::from_iter(turns).into_iter().filter_map(|(entry, channel)| {
            let exit = grid.ports[channel];
            let address = read::address(exit.node())?;
            let get = SlToVlMappingTable::get(address, entry, exit.number());
            lanes.lane(entry, exit, 0).is_none().then_some(((entry, exit.key()), get))
        });
        let (turns, gets): (Vec<_>, Vec<_>) = turns.unzip();
        Questions::new(gets).map(move |maps| {
            for ((entry, exit), map) in turns.into_iter().zip(maps) {
                if let Ok(map) = map {
                    self.routing.lanes.add_map(exit.node(), entry, exit.number(), map.vls());
                }
            }
            self
        })
    }
}

fn by_lids(pairs: Vec<(Port<'_>, Lid)>) -> Vec<(Lid, Lid)> {
    pairs.into_iter().filter_map(|(host, to)| Some((host.lid()?, to))).collect()
}

/// A batch that stops when nothing is answered any more.
struct Questions<O> {
    batch: Batch<O>,
    timeouts_in_a_row: usize,
}

impl<O: Operation> Questions<O> {
    fn new(questions: impl IntoIterator<Item = O>) -> Self {
        Self { batch: Batch::new(questions), timeouts_in_a_row: 0 }
    }
}

impl<O: Operation> Operation for Questions<O> {
    type Output = Vec<Outcome<O>>;
    type Error = Error;

    fn start(&mut self, local: &LocalPort) {
        self.batch.start(local);
    }

    fn poll_request(&mut self) -> Option<(Token, Request)> {
        (self.timeouts_in_a_row < MOST_TIMEOUTS).then(|| self.batch.poll_request())?
    }

    fn handle_reply(&mut self, token: Token, reply: Result<Reply<'_>, Error>) {
        let is_timeout = reply.as_ref().is_err_and(|error| error.kind() == ErrorKind::Timeout);
        self.timeouts_in_a_row = if is_timeout { self.timeouts_in_a_row + 1 } else { 0 };
        self.batch.handle_reply(token, reply);
    }

    fn finish(self) -> Result<Self::Output, Error> {
        self.batch.finish()
    }

    fn progress(&self) -> Option<Progress> {
        self.batch.progress()
    }
}
