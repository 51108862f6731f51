//! The operation: it visits many devices at once, and each with one request at a time.

use std::collections::VecDeque;
use std::time::SystemTime;

use foldhash::{HashMap, HashMapExt, HashSet};
use ibmad::op::{Progress, Reply, Request, Token};
use ibmad::transport::LocalPort;
use ibmad::types::{Guid, Lid};
use ibmad::wire::register::has_vendor_registers;
use ibmad::{Error, Operation};

use super::PhyReadings;
use super::packed::Shared;
use super::visit::Visit;
use crate::sweep::SharedLids;
use crate::{Fabric, Link, Node, Port, Sweep};

/// A part of the readings, to [choose](PhySweep::topics) by what it costs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Topic {
    /// Firmware, PSID, uptime and temperature: 2 MADs for each node.
    Node,
    /// State, speed, width and FEC mode: 2 MADs for each port. Without it, the fabric's state,
    /// speed and width serve.
    Link,
    /// Bit errors: 2 MADs for each port that is up.
    Errors,
    /// The port's own limits for those: 3 MADs for each port that is up.
    Limits,
    /// The FEC histogram: 3 MADs for each port that is up.
    Histogram,
    /// Retransmissions: 2 MADs for each port that is up.
    Retransmissions,
    /// How often and why the link went down: 4 MADs for each port.
    LinkDown,
    /// The firmware's advice: 2 MADs for each port that is down.
    Advice,
    /// The module: 2 MADs for each port, and one more the first time.
    Module,
    /// A switch's part and serial number, fans, power supplies and temperatures, and all of
    /// [`Node`](Self::Node): 9 MADs for each switch, 2 for each fan and 1 for each sensor of the air.
    Sensors,
}

impl Topic {
    /// Every topic.
    pub fn all() -> impl Iterator<Item = Self> + Clone {
        use Topic::*;
        [Node, Link, Errors, Limits, Histogram, Retransmissions, LinkDown, Advice, Module, Sensors]
            .into_iter()
    }

    pub(super) fn is_of_ports(self) -> bool {
        !matches!(self, Self::Node | Self::Sensors)
    }
}

/// An [`Operation`] that gives [`PhyReadings`]. It only reads.
///
/// It asks NVIDIA's devices alone, by LID, and each with one request at a time. What a device
/// lacks is asked for once. A port that cannot be read is among the
/// [`failures`](PhyReadings::failures), and costs the others nothing. Of two nodes with one GUID,
/// it reads the first.
///
/// It copies what it needs, so it does not borrow the fabric.
///
/// ```
/// use ibnetdisc::health::{Check, Checkup};
/// use ibnetdisc::phy::PhySweep;
/// # let mut client = ibnetdisc::ibmad::Client::new(ibnetdisc::sim::Simulator::demo().attach_origin()?);
/// # let fabric = client.run(ibnetdisc::Discovery::new())?;
///
/// let readings = client.run(PhySweep::new(&fabric))?;
/// let report = Checkup::new(&fabric).phy(&readings).run();
/// assert!(report.findings().iter().any(|finding| finding.check() == Check::HighBer));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
#[must_use = "an operation does nothing until a client runs it"]
pub struct PhySweep {
    visits: Vec<Visit>,
    topics: Vec<Topic>,
    levels: HashMap<Lid, u8>,
    shared: Shared,
    /// A sweep of no counters, which goes first and finds where each LID leads today.
    identities: Option<Sweep>,
    checks_identity: bool,
    has_shared_lids: bool,
    /// The visits that have a request to send or have yet to begin, in that order.
    ready: VecDeque<usize>,
    progress: Progress,
    time: Option<SystemTime>,
}

impl PhySweep {
    /// Reads all the nodes of a fabric.
    pub fn new(fabric: &Fabric) -> Self {
        Self::of_nodes(fabric.nodes())
    }

    /// Reads these nodes: every port of a switch, and each linked port of an adapter.
    pub fn of_nodes<'a>(nodes: impl IntoIterator<Item = Node<'a>>) -> Self {
        Self::of_ports(nodes.into_iter().flat_map(Node::ports))
    }

    /// Reads these ports and their nodes, as far as [`new`](Self::new) would.
    pub fn of_ports<'a>(ports: impl IntoIterator<Item = Port<'a>>) -> Self {
        let mut groups: Vec<Vec<Port<'a>>> = Vec::new();
        let mut places = HashMap::new();
        for port in ports.into_iter().filter(|&port| is_read(port)) {
            let place = *places.entry(port.node()).or_insert_with(|| {
                is_asked(port.node()).then(|| {
                    groups.push(Vec::new());
                    groups.len() - 1
                })
            });
            place.into_iter().for_each(|place| groups[place].push(port));
        }
        for group in &mut groups {
            group.sort_by_key(|port| port.number());
            group.dedup();
        }
        let shared = groups.first().map(|group| SharedLids::of(group[0].node().fabric()));
        let shared: HashSet<Guid> = shared.iter().flat_map(SharedLids::nodes).collect();
        let witnesses = groups.iter().flat_map(|group| match group[0].node().is_switch() {
            true => &group[..1],
            false => group,
        });
        // Switches take longest, so they begin first.
        let mut ready = Vec::from_iter(0..groups.len());
        ready.sort_by_key(|&index| !groups[index][0].node().is_switch());
        Self {
            visits: groups.iter().map(|group| Visit::new(group)).collect(),
            topics: Topic::all().collect(),
            levels: HashMap::new(),
            shared: Shared::default(),
            identities: Some(Sweep::of_ports(witnesses.copied()).counters([])),
            checks_identity: true,
            has_shared_lids: groups.iter().any(|group| shared.contains(&group[0].node().guid())),
            ready: ready.into(),
            progress: Progress::new(0, groups.iter().map(|group| group.len() as u64).sum()),
            time: None,
        }
    }

    /// Reads only these topics. The default is all.
    pub fn topics(self, topics: impl IntoIterator<Item = Topic>) -> Self {
        Self { topics: topics.into_iter().collect(), ..self }
    }

    /// Takes over what an earlier sweep learnt: how each chip numbers its ports and lanes, and what
    /// it lacks. That saves up to two MADs for each port of a switch.
    ///
    /// A switch that has restarted since is asked anew. Readings that were deserialized hold none
    /// of this.
    pub fn remembering<'a>(mut self, earlier: impl Into<Option<&'a PhyReadings>>) -> Self {
        if let Some(earlier) = earlier.into() {
            self.visits.iter_mut().for_each(|visit| visit.recall(earlier));
        }
        self
    }

    /// Whether to make sure that each LID still belongs to its port, as
    /// [`Sweep::check_identity`] does. It is on by default, and takes one more MAD than that for
    /// each LID.
    pub fn check_identity(self, check: bool) -> Self {
        Self { checks_identity: check, ..self }
    }

    /// Gives the service level of the path to each LID. Any other LID gets SL 0.
    pub fn service_levels(self, levels: impl IntoIterator<Item = (Lid, u8)>) -> Self {
        Self { levels: levels.into_iter().filter(|&(_, level)| level != 0).collect(), ..self }
    }

    /// Sends each visit to where its node was found, or nowhere.
    fn settle_identities(&mut self) {
        let Some(found) = self.identities.take().and_then(|sweep| sweep.finish().ok()) else {
            return;
        };
        let places: HashMap<Guid, usize> = self.visits.iter().map(Visit::guid).zip(0..).collect();
        for (port, lid) in found.moved() {
            self.visits[places[&port.node()]].redirect(port.number(), lid);
        }
        for (port, error) in found.failures() {
            self.visits[places[&port.node()]].abandon(error);
        }
    }
}

/// To another maker's device, the same MADs could mean anything.
pub(crate) fn is_nvidia(node: Node<'_>) -> bool {
    let ids = node.vendor_id().zip(node.device_id());
    ids.is_some_and(|(vendor, device)| has_vendor_registers(vendor, device))
}

fn is_asked(node: Node<'_>) -> bool {
    is_nvidia(node) && !node.is_aggregation_node() && node.owns_guid()
}

/// Whether the port has a link of this subnet that carries data, or could have.
fn is_read(port: Port<'_>) -> bool {
    match port.node().is_switch() {
        // A link inside a box has no cable, but has bit errors all the same.
        true => port.takes_cable() || port.link().is_some_and(Link::carries_data),
        false => port.planes().any(|plane| plane.peer().is_some() || plane.lid().is_some()),
    }
}

impl Operation for PhySweep {
    type Output = PhyReadings;
    type Error = Error;

    fn start(&mut self, local: &LocalPort) {
        self.time = Some(SystemTime::now());
        self.identities.take_if(|_| !self.checks_identity && !self.has_shared_lids);
        if let Some(sweep) = &mut self.identities {
            sweep.set_service_levels(self.levels.iter().map(|(&lid, &level)| (lid, level)));
            sweep.start(local);
        }
    }

    fn poll_request(&mut self) -> Option<(Token, Request)> {
        if let Some(sweep) = &mut self.identities {
            let request = sweep.poll_request();
            if request.is_some() || !sweep.has_ended() {
                return request;
            }
            self.settle_identities();
        }
        while let Some(index) = self.ready.pop_front() {
            let visit = &mut self.visits[index];
            let before = visit.ports_done();
            let request = visit.next_request(&self.topics, &self.levels, &mut self.shared);
            self.progress.done += (visit.ports_done() - before) as u64;
            if let Some(request) = request {
                return Some((Token(index as u64), request));
            }
        }
        None
    }

    fn handle_reply(&mut self, token: Token, reply: Result<Reply<'_>, Error>) {
        if let Some(sweep) = &mut self.identities {
            sweep.handle_reply(token, reply);
        } else if let Some(visit) = self.visits.get_mut(token.0 as usize) {
            visit.handle_reply(reply);
            self.ready.push_front(token.0 as usize);
        }
    }

    fn finish(self) -> Result<PhyReadings, Error> {
        let mut readings = PhyReadings::default();
        self.visits.into_iter().for_each(|visit| visit.report(&mut readings));
        readings.failures.sort_by_key(|&(port, _)| port);
        readings.time = self.time;
        Ok(readings)
    }

    fn progress(&self) -> Option<Progress> {
        Some(self.progress)
    }
}
