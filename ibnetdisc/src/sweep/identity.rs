//! Finds the LID at which a port answers today. A request for counters names only a LID, and the
//! reply does not say who gave it.
//!
//! No one way of asking always works. A directed route ends at a switch that has died since, SMPs
//! by LID may not work on XDR fabrics, neither works without the M_Key, and the SA may be away.
//!
//! Asking whoever answers at the kept LID comes first. It takes one SMP where a route takes two,
//! and it is the better proof, since the requests for counters will go the same way.

use std::collections::VecDeque;

use ibmad::op::{Reply, Request, Token};
use ibmad::sa::Resolve;
use ibmad::transport::LocalPort;
use ibmad::types::Lid;
use ibmad::wire::smp::{NodeInfo, PortInfo};
use ibmad::wire::{Address, DrPath};
use ibmad::{Error, ErrorKind, Operation};

use super::Agent;

/// Each request is sent once, so that the next witness gets its turn. So many may go unanswered.
const MAX_SILENCES: u8 = 4;
/// A witness that has failed so often in a row is asked last.
const DISTRUST_AFTER: u8 = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Witness {
    /// The port at the end of the kept route.
    Route,
    /// Whoever answers at the kept LID.
    Lid,
    /// The SA.
    Manager,
}

/// What the inquiries of one sweep learn of the witnesses.
#[derive(Debug, Default)]
pub(super) struct Trust {
    /// How often each has failed since it last helped.
    failures: [u8; 3],
    /// Whether the fabric has XDR links, so that an SMP by LID is not worth the first try.
    pub(super) prefers_routes: bool,
    /// Whether the fabric is the SA's view, as on a host that may not send SMPs or lacks the M_Key.
    pub(super) prefers_manager: bool,
    sa_open: u8,
    sa_silences: u8,
}

impl Trust {
    /// Whether an inquiry that waits for the SA can go on.
    pub(super) fn is_sa_free(&self) -> bool {
        self.sa_open < MAX_SILENCES || self.is_sa_away()
    }

    /// All inquiries share one SA, so each would wait for the timeouts of all before it.
    fn is_sa_away(&self) -> bool {
        self.sa_silences >= MAX_SILENCES
    }
}

/// The search for one agent.
#[derive(Debug)]
pub(super) struct Inquiry {
    /// The first is being asked.
    witnesses: VecDeque<Witness>,
    question: Question,
    silences: u8,
    /// Whether the kept LID is known to be another port's.
    is_displaced: bool,
    cause: Option<Error>,
}

#[derive(Debug)]
enum Question {
    Who,
    WhichLid(DrPath),
    Path(Box<Resolve>),
}

impl Inquiry {
    pub(super) fn new(agent: &Agent, trust: &Trust) -> Self {
        // Of two ports that claim a LID, only a packet to it can tell which one gets it.
        let mut able = [
            (Witness::Lid, agent.lid.is_some()),
            (Witness::Route, agent.route.is_some() && !agent.is_lid_shared),
            (Witness::Manager, agent.port_guid.is_some() && !agent.is_lid_shared),
        ];
        if trust.prefers_routes {
            able.swap(0, 1);
        }
        if trust.prefers_manager {
            able.rotate_right(1);
        }
        let mut witnesses: Vec<_> = able.iter().filter(|w| w.1).map(|w| w.0).collect();
        witnesses.sort_by_key(|&witness| trust.failures[witness as usize] >= DISTRUST_AFTER);
        let (witnesses, question) = (witnesses.into(), Question::Who);
        Self { witnesses, question, silences: 0, is_displaced: false, cause: None }
    }

    /// Whether its next request is for the SA.
    pub(super) fn needs_sa(&self) -> bool {
        self.witnesses.front() == Some(&Witness::Manager)
    }

    /// The next request, or else why the agent was not found.
    pub(super) fn request(
        &mut self,
        agent: &Agent,
        trust: &mut Trust,
        local: &LocalPort,
    ) -> Result<Request, Error> {
        while let Some(&witness) = self.witnesses.front().filter(|_| self.silences < MAX_SILENCES) {
            let request = match (witness, &self.question) {
                (_, &Question::WhichLid(route)) => {
                    Some(Request::get::<PortInfo>(route, agent.end_port.number().into()))
                }
                (Witness::Route, _) => agent.route.map(|to| Request::get::<NodeInfo>(to, 0)),
                (Witness::Lid, _) => agent.lid.map(|to| Request::get::<NodeInfo>(to, 0)),
                (Witness::Manager, _) if trust.is_sa_away() => None,
                (Witness::Manager, _) => agent.port_guid.and_then(|guid| {
                    let mut resolve = Box::new(Resolve::guid(guid));
                    resolve.start(local);
                    let (_, request) = resolve.poll_request()?;
                    self.question = Question::Path(resolve);
                    trust.sa_open += 1;
                    Some(request)
                }),
            };
            match request {
                Some(request) => return Ok(request.repeatable(false)),
                None => drop(self.witnesses.pop_front()),
            }
        }
        Err(self.cause.take().unwrap_or_else(no_lid))
    }

    /// Gives the agent's LID, once that is certain.
    pub(super) fn handle_reply(
        &mut self,
        agent: &Agent,
        trust: &mut Trust,
        reply: Result<Reply<'_>, Error>,
    ) -> Option<Lid> {
        let witness = *self.witnesses.front()?;
        if witness == Witness::Manager {
            let is_silent = reply.as_ref().is_err_and(|error| error.kind() == ErrorKind::Timeout);
            trust.sa_silences = if is_silent { trust.sa_silences.saturating_add(1) } else { 0 };
            trust.sa_open = trust.sa_open.saturating_sub(1);
        }
        let failures = &mut trust.failures[witness as usize];
        let error = match self.hear(witness, agent, reply) {
            Ok(Some(lid)) if self.is_displaced && Some(lid) == agent.lid => None,
            Ok(found) => return found.inspect(|_| *failures = 0),
            Err(error) => Some(error),
        };
        *failures = failures.saturating_add(1);
        self.witnesses.pop_front();
        if error.as_ref().is_some_and(|error| error.kind() == ErrorKind::Timeout) {
            self.silences += 1;
            self.witnesses.push_back(witness);
        }
        // What became of the kept LID says most.
        if witness == Witness::Lid || self.cause.is_none() {
            self.cause = error;
        }
        None
    }

    fn hear(
        &mut self,
        witness: Witness,
        agent: &Agent,
        reply: Result<Reply<'_>, Error>,
    ) -> Result<Option<Lid>, Error> {
        let lid = match std::mem::replace(&mut self.question, Question::Who) {
            Question::Who => {
                let info: &NodeInfo = reply?.attribute()?;
                let route = agent.route.filter(|_| witness == Witness::Route);
                if !is_from(agent, info) {
                    self.is_displaced |= route.is_none();
                    return Err(stranger(route.map(Address::from).or(agent.address()), info));
                }
                if let Some(route) = route {
                    self.question = Question::WhichLid(route);
                    return Ok(None);
                }
                agent.lid
            }
            Question::WhichLid(_) => Some(reply?.attribute::<PortInfo>()?.lid()),
            Question::Path(mut resolve) => {
                resolve.handle_reply(Token::default(), reply);
                resolve.finish()?.lid()
            }
        };
        lid.filter(|lid| lid.is_unicast()).ok_or_else(no_lid).map(Some)
    }
}

fn is_from(agent: &Agent, info: &NodeInfo) -> bool {
    let (node, number) = (agent.end_port.node(), agent.end_port.number());
    // Planes differ in their number, and share their GUID.
    let is_that_port =
        number == 0 || number == info.local_port_num() || agent.port_guid == Some(info.port_guid());
    // A port listing has no node GUIDs, so port GUIDs stand in for them.
    (info.node_guid() == node && is_that_port) || info.port_guid() == node
}

fn stranger(address: Option<Address>, info: &NodeInfo) -> Error {
    let (address, guid) = (address.unwrap_or(Address::SUBNET_MANAGER), info.port_guid());
    Error::new(ErrorKind::NotFound, format!("{address} leads to another port, with GUID {guid}"))
}

pub(super) fn no_lid() -> Error {
    Error::new(ErrorKind::NoSubnetManager, "the port has no known LID")
}
