//! What the subnet managers say about themselves.

use ibmad::op::{Batch, Either, Get, Map, Progress, Reply, Request, Token};
use ibmad::sa::Lookup;
use ibmad::types::CapabilityMask;
use ibmad::wire::Address;
use ibmad::wire::sa::SmInfoRecord;
use ibmad::wire::smp::SmInfo;
use ibmad::{Error, Operation};

use crate::{Fabric, Node, Port, PortKey};

/// What the subnet managers of a fabric say about themselves.
#[derive(Clone, Debug)]
pub struct Managers(pub(super) Vec<(PortKey, Result<SmInfo, Error>)>);

impl Managers {
    /// Asks each port of `fabric` that claims to run a subnet manager, with one MAD each. If the
    /// fabric is [from the SA](Fabric::is_from_sa), it asks that about each.
    pub fn get(fabric: &Fabric) -> impl Operation<Output = Self, Error = Error> + use<> {
        AskManagers::new(fabric)
    }

    /// Each manager's port, with its answer.
    pub fn iter(&self) -> impl Iterator<Item = (PortKey, Result<&SmInfo, &Error>)> {
        self.0.iter().map(|(port, answer)| (*port, answer.as_ref()))
    }
}

type Question = Either<Get<SmInfo>, Map<Lookup<SmInfoRecord>, fn(SmInfoRecord) -> SmInfo>>;

#[derive(Debug)]
pub(super) struct AskManagers {
    ports: Vec<PortKey>,
    answers: Batch<Question>,
}

impl AskManagers {
    pub(super) fn new(fabric: &Fabric) -> Self {
        let claimants = fabric.nodes().flat_map(Node::end_ports).filter(|&port| runs_manager(port));
        let targets = claimants.filter_map(|port| Some((port.key(), question(port)?)));
        let (ports, questions): (_, Vec<_>) = targets.unzip();
        Self { ports, answers: Batch::new(questions) }
    }
}

fn question(port: Port<'_>) -> Option<Question> {
    if port.node().fabric().is_from_sa() {
        let record = SmInfoRecord::query().lid(port.lid()?).one();
        return Some(Either::Right(record.map(info_of as fn(_) -> _)));
    }
    // A directed route works without a master.
    let address = port.route().map(Address::from).or(port.lid().map(Address::from))?;
    Some(Either::Left(SmInfo::get(address)))
}

fn info_of(record: SmInfoRecord) -> SmInfo {
    let mut info = SmInfo::default();
    info.set_guid(record.guid());
    info.set_act_count(record.act_count());
    // Both come from fields of the same width.
    let _ = info.set_priority(record.priority()).and(info.set_sm_state(record.sm_state()));
    info
}

/// The planes of a port have one manager between them.
fn runs_manager(port: Port<'_>) -> bool {
    let claims =
        |port: &Port<'_>| port.capability_mask().is_some_and(|m| m.contains(CapabilityMask::IS_SM));
    claims(&port) && port.planes().find(claims) == Some(port)
}

impl Operation for AskManagers {
    type Output = Managers;
    type Error = Error;

    fn poll_request(&mut self) -> Option<(Token, Request)> {
        self.answers.poll_request()
    }

    fn handle_reply(&mut self, token: Token, reply: Result<Reply<'_>, Error>) {
        self.answers.handle_reply(token, reply);
    }

    fn finish(self) -> Result<Managers, Error> {
        Ok(Managers(self.ports.into_iter().zip(self.answers.finish()?).collect()))
    }

    fn progress(&self) -> Option<Progress> {
        self.answers.progress()
    }
}
