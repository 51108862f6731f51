//! Brings a kept fabric up to date, with as few SMPs as its doubts allow.
//!
//! A [`Picture`] is the kept fabric with some facts in doubt. A refresh works in rounds. Each round
//! asks every open question that a [`Tour`] of the picture can reach, and an answer that differs
//! from the kept fabric puts its neighbours in doubt for the next round.
//!
//! Two things hold throughout:
//!
//! - No SMP is sent through a link that is in doubt. A dead link would cost a timeout for every
//!   question behind it, so the rounds go from near to far.
//! - A question is answered at most twice, and silence gets one second chance. So it ends.
//!
//! If the answers contradict each other, as they do when two nodes have one GUID, it gives up and
//! leaves the fabric to a discovery.

mod picture;
mod tour;

use std::collections::VecDeque;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use ibmad::op::{Reply, Request, Token};
use ibmad::types::Guid;
use ibmad::wire::smp::{NodeDescription, NodeInfo, PortInfo, SwitchInfo};
use ibmad::wire::vendor::MlnxExtPortInfo;
use ibmad::{Error, ErrorKind, Operation};
use slab::Slab;

use super::{cause, is_sane};
use crate::{Fabric, PortKey, ProblemKind};
use picture::Answer;
pub(crate) use picture::{Picture, Question};
use tour::{Progress, Tour, Way};

/// What is known of the links that are not in doubt.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum OtherLinks {
    /// Their counters have just shown that they stayed up.
    Up,
    /// Nothing, as after a notice. The port of each is read before anything is sent through it.
    Unchecked,
}

/// Gives the fabric as it is now, or `None` if only a discovery can tell.
#[derive(Debug)]
pub(crate) struct Refresh {
    picture: Picture,
    asks_vendor: bool,
    other_links: OtherLinks,
    /// The ports that were read since the last unexpected silence.
    checked: HashSet<PortKey>,
    toured: Option<Progress>,
    /// The questions of this round that have yet to be sent, and those that await their reply.
    unsent: VecDeque<(Question, Way)>,
    in_flight: Slab<(Question, Way)>,
    /// The questions that have had their second chance.
    retried: HashSet<Question>,
    /// The nodes that have failed to answer anything.
    silent: HashSet<Guid>,
    /// How many links to each node were found down.
    links_down: HashMap<Guid, u8>,
    /// The ports at which a NodeInfo request arrived, and which therefore are up.
    entered: HashSet<PortKey>,
    is_contradicted: bool,
    has_ended: bool,
}

impl Refresh {
    pub(crate) fn new(picture: Picture, asks_vendor: bool, other_links: OtherLinks) -> Self {
        Self {
            picture,
            asks_vendor,
            other_links,
            checked: HashSet::default(),
            toured: None,
            unsent: VecDeque::new(),
            in_flight: Slab::new(),
            retried: HashSet::default(),
            silent: HashSet::default(),
            links_down: HashMap::default(),
            entered: HashSet::default(),
            is_contradicted: false,
            has_ended: false,
        }
    }

    fn begin_round(&mut self) {
        let mut tour = match self.other_links {
            OtherLinks::Up => Tour::after(&self.picture, self.asks_vendor, self.toured.take()),
            OtherLinks::Unchecked => Tour::of(&self.picture, self.asks_vendor, Some(&self.checked)),
        };
        self.is_contradicted |= tour.is_too_deep;
        if !self.is_contradicted {
            self.unsent = std::mem::take(&mut tour.questions).into();
        }
        self.toured = Some(tour.into_progress());
        self.has_ended = self.unsent.is_empty();
    }

    fn take_reply(&mut self, question: Question, way: Way, reply: Reply<'_>) -> Result<(), Error> {
        let answer = match question {
            Question::Port(port) => {
                self.take_port_info(port, way, reply.attribute()?);
                return Ok(());
            }
            Question::Behind(port) => return self.take_node_info(port, reply.attribute()?),
            // These lead to no further doubts.
            Question::Vendor(_) => Answer::Vendor(Some(*reply.attribute()?)),
            Question::Description(_) => Answer::Description(*reply.attribute()?),
            Question::Switch(_) => Answer::Switch(*reply.attribute()?),
        };
        self.picture.settle(question, answer);
        Ok(())
    }

    fn take_port_info(&mut self, port: PortKey, way: Way, info: &PortInfo) {
        self.checked.insert(port);
        let is_first_answer = !self.picture.is_settled(Question::Port(port));
        let has_changed = self.picture.settle(Question::Port(port), Answer::Port(*info));
        let is_up = self.picture.is_up(port) == Some(true);
        // A request has just come in by this port. If it is down, another switch with the same
        // GUID has answered.
        if !is_up && is_first_answer && self.entered.contains(&port) {
            self.is_contradicted = true;
        }
        if !has_changed {
            return;
        }
        if port.number() == 0 {
            // Another LID may mean that the route now ends at another switch.
            if let Some(exit) = way.exit {
                self.picture.doubt(Question::Behind(exit));
            }
            return;
        }
        self.picture.doubt_link(port);
        if let Some(far) = self.picture.kept_peer(port).filter(|_| !is_up) {
            self.take_lost_link(far);
        }
    }

    /// The link that led to the port `far` is down.
    fn take_lost_link(&mut self, far: PortKey) {
        // That end was read before the link went down.
        if self.picture.is_up(far) == Some(true) {
            self.picture.reopen(Question::Port(far));
        }
        // A switch that has lost two links has probably died. Without counters to tell, each of its
        // other links would be found only when a route tried it, in a round of its own.
        let links_down = self.links_down.entry(far.node()).or_default();
        *links_down = links_down.saturating_add(1);
        if *links_down == 2 && self.other_links == OtherLinks::Unchecked {
            for near in self.picture.ways_into(far.node()) {
                self.picture.doubt(Question::Port(near));
            }
        }
    }

    /// Takes the answer of the node behind the port `near`.
    fn take_node_info(&mut self, near: PortKey, info: &NodeInfo) -> Result<(), Error> {
        if !is_sane(info) {
            return Err(Error::new(ErrorKind::InvalidReply, "the NodeInfo makes no sense"));
        }
        let far = PortKey::new(info.node_guid(), info.local_port_num());
        if self.contradicts(near, far, info) {
            self.is_contradicted = true;
            return Ok(());
        }
        self.entered.insert(far);
        let picture = &mut self.picture;
        picture.meet(info);
        let was_found_from_far_end = picture.found_peer(near).is_some();
        picture.settle(Question::Behind(far), Answer::Behind(near));
        let is_new_link = picture.settle(Question::Behind(near), Answer::Behind(far));
        if is_new_link && !was_found_from_far_end {
            picture.reopen(Question::Port(far));
            picture.doubt_link(far);
            // What this refresh has heard through `near` was not from the node that used to be there.
            if let Some(former) = picture.kept_peer(near) {
                picture.doubt_link(former);
                picture.reopen(Question::Port(picture.end_port(former)));
                picture.reopen(Question::Description(former.node()));
            }
        } else if picture.is_up(far) == Some(false) {
            // That end was read before the link came up.
            picture.reopen(Question::Port(far));
        }
        Ok(())
    }

    /// Whether a link between these ports cannot be true, if each GUID names one node.
    fn contradicts(&self, near: PortKey, far: PortKey, info: &NodeInfo) -> bool {
        let has_other_link =
            |port, peer| self.picture.found_peer(port).is_some_and(|found| found != peer);
        let model = |info: &NodeInfo| (info.node_type(), info.num_ports(), info.device_id());
        let is_other_model =
            self.picture.node_info(far.node()).is_some_and(|known| model(known) != model(info));
        has_other_link(far, near)
            || has_other_link(near, far)
            || is_other_model
            || far.node().assigned().is_none()
    }

    fn take_failure(&mut self, question: Question, way: Way, kind: ProblemKind) {
        let addressee = match question {
            Question::Behind(port) => self.picture.kept_peer(port).map(PortKey::node),
            Question::Port(port) | Question::Vendor(port) => Some(port.node()),
            Question::Description(node) | Question::Switch(node) => Some(node),
        };
        let is_probe = matches!(question, Question::Behind(_));
        let was_silent = addressee.is_some_and(|node| !self.silent.insert(node));
        // A hung switch fails behind each of its links, and need not be given a timeout twice for each.
        let is_expected = self.picture.has_failed_before(question) || (is_probe && was_silent);
        if !is_expected && self.retried.insert(question) {
            return self.retry(question, way);
        }
        if !is_probe {
            self.picture.settle(question, Answer::Failed(kind));
            return;
        }
        // The far end may have found the link meanwhile.
        if self.picture.is_settled(question) {
            return;
        }
        self.picture.settle(question, Answer::Failed(kind));
        // The node has hung, or only this link has. Its other links tell which.
        for near in addressee.map(|node| self.picture.ways_into(node)).unwrap_or_default() {
            self.picture.doubt(Question::Behind(near));
        }
    }

    /// A first silence may be a lost packet, or any link on the way that has just gone down. So
    /// the way is checked link by link before the question is asked again.
    fn retry(&mut self, question: Question, way: Way) {
        self.other_links = OtherLinks::Unchecked;
        self.checked.clear();
        self.picture.reopen(question);
        if let Some(exit) = way.exit {
            self.picture.reopen(Question::Behind(exit));
        }
    }
}

impl Operation for Refresh {
    type Output = Option<Arc<Fabric>>;
    type Error = Error;

    fn poll_request(&mut self) -> Option<(Token, Request)> {
        if self.unsent.is_empty() && self.in_flight.is_empty() && !self.has_ended {
            self.begin_round();
        }
        let (question, way) = self.unsent.pop_front()?;
        let request = match question {
            Question::Port(port) => Request::get::<PortInfo>(way.route, port.number().into()),
            Question::Vendor(at) => Request::get::<MlnxExtPortInfo>(way.route, at.number().into()),
            Question::Behind(_) => Request::get::<NodeInfo>(way.route, 0),
            Question::Description(_) => Request::get::<NodeDescription>(way.route, 0),
            Question::Switch(_) => Request::get::<SwitchInfo>(way.route, 0),
        };
        Some((Token(self.in_flight.insert((question, way)) as u64), request))
    }

    fn handle_reply(&mut self, token: Token, reply: Result<Reply<'_>, Error>) {
        let Some((question, way)) = self.in_flight.try_remove(token.0 as usize) else { return };
        match reply.and_then(|reply| self.take_reply(question, way, reply)) {
            Ok(()) => {}
            // A device may lack the vendor's attribute.
            Err(error) if error.status().is_some() && matches!(question, Question::Vendor(_)) => {
                self.picture.settle(question, Answer::Vendor(None));
            }
            Err(error) => self.take_failure(question, way, cause(&error)),
        }
    }

    fn finish(self) -> Result<Option<Arc<Fabric>>, Error> {
        if self.is_contradicted {
            return Ok(None);
        }
        if !self.picture.is_changed {
            return Ok(Some(self.picture.kept));
        }
        Ok(Tour::of(&self.picture, self.asks_vendor, None).fabric().map(Arc::new))
    }
}
