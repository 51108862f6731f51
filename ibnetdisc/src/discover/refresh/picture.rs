//! A kept fabric, what is doubted of it, and the answers that have come since.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use ibmad::types::{Guid, LinkSpeed, NodeType, PhysState, Text};
use ibmad::wire::smp::{NodeDescription, NodeInfo, PortInfo, SwitchInfo};
use ibmad::wire::vendor::MlnxExtPortInfo;
use ibmad::wire::{Attribute, Key};

use crate::{Fabric, Port, PortKey, ProblemKind};

/// What one SMP tells.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Question {
    Port(PortKey),
    Vendor(PortKey),
    /// Which port is at the other end of the cable.
    Behind(PortKey),
    Description(Guid),
    Switch(Guid),
}

impl Question {
    /// What failed in the discovery of `fabric`, and how.
    pub(crate) fn failed_in(fabric: &Fabric) -> impl Iterator<Item = (Self, ProblemKind)> {
        fabric.problems().filter_map(|problem| {
            let question = match problem.attribute()? {
                PortInfo::ID => Self::Port(problem.port()?),
                MlnxExtPortInfo::ID => Self::Vendor(problem.port()?),
                NodeInfo::ID => Self::Behind(problem.port()?),
                NodeDescription::ID => Self::Description(problem.node()?),
                SwitchInfo::ID => Self::Switch(problem.node()?),
                _ => return None,
            };
            Some((question, problem.kind()))
        })
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Answer {
    Port(PortInfo),
    /// A device may lack the attribute.
    Vendor(Option<MlnxExtPortInfo>),
    Behind(PortKey),
    Description(NodeDescription),
    Switch(SwitchInfo),
    Failed(ProblemKind),
}

#[derive(Debug)]
pub(crate) struct Picture {
    pub(super) kept: Arc<Fabric>,
    kept_failures: HashMap<Question, ProblemKind>,
    /// What replaces the kept fabric's word. `None` is a doubt.
    news: HashMap<Question, Option<Answer>>,
    /// What was answered in this look, so that a doubt does not ask it again.
    settled: HashSet<Question>,
    reopened: HashSet<Question>,
    arrived: HashMap<Guid, NodeInfo>,
    port_guids: HashMap<PortKey, Guid>,
    pub(super) is_changed: bool,
    /// Goes up with each new doubt, and with each answer that is not what was kept.
    pub(super) revision: u64,
}

impl Picture {
    pub(crate) fn of(kept: Arc<Fabric>) -> Self {
        let kept_failures: HashMap<_, _> = Question::failed_in(&kept).collect();
        let failed = kept_failures.iter().map(|(&it, &kind)| (it, Some(Answer::Failed(kind))));
        Self {
            news: failed.collect(),
            kept,
            kept_failures,
            settled: HashSet::default(),
            reopened: HashSet::default(),
            arrived: HashMap::default(),
            port_guids: HashMap::default(),
            is_changed: false,
            revision: 0,
        }
    }

    pub(crate) fn doubt(&mut self, question: Question) {
        if !self.settled.contains(&question) {
            self.news.insert(question, None);
            self.revision += 1;
        }
    }

    /// Doubts even an answer of this look, but only once, so that the look ends.
    pub(super) fn reopen(&mut self, question: Question) {
        if self.settled.contains(&question) && self.reopened.insert(question) {
            self.settled.remove(&question);
        }
        self.doubt(question);
    }

    /// Doubts both ends of a port's kept link, and the name of an adapter on it.
    pub(crate) fn doubt_link(&mut self, port: PortKey) {
        for end in [port].into_iter().chain(self.kept_peer(port)) {
            for question in [Question::Port(end), Question::Vendor(end), Question::Behind(end)] {
                self.doubt(question);
            }
            if !self.is_switch(end.node()) {
                self.doubt(Question::Description(end.node()));
            }
        }
    }

    pub(super) fn is_open(&self, question: Question) -> bool {
        if let Some(news) = self.news.get(&question) {
            return news.is_none();
        }
        let kept = &self.kept;
        match question {
            Question::Port(key) | Question::Vendor(key) => {
                kept.port(key).and_then(Port::port_info).is_none()
            }
            Question::Behind(key) => self.kept_peer(key).is_none(),
            Question::Description(node) | Question::Switch(node) => kept.node(node).is_none(),
        }
    }

    pub(super) fn is_settled(&self, question: Question) -> bool {
        self.settled.contains(&question)
    }

    /// Gives whether the answer differs from what is kept.
    pub(super) fn settle(&mut self, question: Question, answer: Answer) -> bool {
        let differs = !self.is_kept(question, &answer);
        let has_recovered =
            self.has_failed_before(question) && !matches!(answer, Answer::Failed(_));
        self.is_changed |= differs || has_recovered;
        self.revision += u64::from(differs || has_recovered);
        self.news.insert(question, Some(answer));
        self.settled.insert(question);
        differs
    }

    fn is_kept(&self, question: Question, answer: &Answer) -> bool {
        let kept = &self.kept;
        match (question, answer) {
            (Question::Port(key), Answer::Port(info)) => {
                kept.port(key).and_then(Port::port_info).is_some_and(|old| is_alike(old, info))
            }
            (Question::Vendor(key), Answer::Vendor(info)) => {
                kept.port(key).and_then(Port::mlnx_ext_port_info) == info.as_ref()
            }
            (Question::Behind(key), &Answer::Behind(far)) => self.kept_peer(key) == Some(far),
            (Question::Description(node), Answer::Description(new)) => {
                kept.node(node).and_then(|node| node.description()) == Some(new.text())
            }
            (Question::Switch(node), Answer::Switch(info)) => {
                kept.node(node).and_then(|node| node.switch_info()) == Some(info)
            }
            (_, Answer::Failed(kind)) => self.kept_failures.get(&question) == Some(kind),
            _ => false,
        }
    }

    pub(super) fn has_failed_before(&self, question: Question) -> bool {
        self.kept_failures.contains_key(&question)
    }

    /// Notes who answered a probe.
    pub(super) fn meet(&mut self, info: &NodeInfo) {
        let guid = info.node_guid();
        let known = self.node_info(guid).map(NodeInfo::system_image_guid);
        self.is_changed |= known != Some(info.system_image_guid());
        self.arrived.insert(guid, *info);
        let end = self.end_port(PortKey::new(guid, info.local_port_num()));
        self.is_changed |= self.port_guid(end) != info.port_guid().assigned();
        self.port_guids.insert(end, info.port_guid());
    }

    pub(super) fn node_info(&self, node: Guid) -> Option<&NodeInfo> {
        self.arrived.get(&node).or_else(|| self.kept.node(node)?.node_info())
    }

    pub(super) fn is_switch(&self, node: Guid) -> bool {
        self.node_info(node).is_some_and(|info| info.node_type() == NodeType::SWITCH)
    }

    /// The port that has the LID.
    pub(super) fn end_port(&self, port: PortKey) -> PortKey {
        if self.is_switch(port.node()) { PortKey::new(port.node(), 0) } else { port }
    }

    pub(super) fn port_guid(&self, port: PortKey) -> Option<Guid> {
        self.port_guids.get(&port).copied().or_else(|| self.kept.port(port)?.guid())
    }

    pub(super) fn port_info(&self, port: PortKey) -> Option<&PortInfo> {
        match self.news.get(&Question::Port(port)) {
            Some(Some(Answer::Port(info))) => Some(info),
            Some(_) => None,
            None => self.kept.port(port)?.port_info(),
        }
    }

    pub(super) fn is_up(&self, port: PortKey) -> Option<bool> {
        Some(self.port_info(port)?.port_physical_state() == PhysState::LINK_UP)
    }

    /// Whether only the vendor's attribute can tell the port's speed.
    pub(super) fn may_be_fdr10(&self, port: PortKey) -> bool {
        let infos = || self.port_info(port).zip(self.port_info(self.end_port(port)));
        self.node_info(port.node()).is_some_and(NodeInfo::has_mlnx_ext_port_info)
            && infos().and_then(|(own, masks)| own.speeds(masks, None).active())
                == Some(LinkSpeed::QDR)
    }

    pub(super) fn vendor_info(&self, port: PortKey) -> Option<&MlnxExtPortInfo> {
        match self.news.get(&Question::Vendor(port)) {
            Some(Some(Answer::Vendor(info))) => info.as_ref(),
            Some(_) => None,
            None => self.kept.port(port)?.mlnx_ext_port_info(),
        }
    }

    pub(super) fn peer(&self, port: PortKey) -> Option<PortKey> {
        match self.news.get(&Question::Behind(port)) {
            Some(&Some(Answer::Behind(far))) => Some(far),
            Some(_) => None,
            None => self.kept_peer(port),
        }
    }

    /// The peer of a port, if this refresh has found it and not only kept it.
    pub(super) fn found_peer(&self, port: PortKey) -> Option<PortKey> {
        self.peer(port).filter(|_| self.is_settled(Question::Behind(port)))
    }

    pub(super) fn kept_peer(&self, port: PortKey) -> Option<PortKey> {
        Some(self.kept.port(port)?.peer()?.key())
    }

    /// The ports whose kept links lead to `node`.
    pub(super) fn ways_into(&self, node: Guid) -> Vec<PortKey> {
        let ports = self.kept.node(node).into_iter().flat_map(|node| node.ports());
        ports.filter_map(Port::peer).map(Port::key).collect()
    }

    pub(super) fn description(&self, node: Guid) -> Option<Text<'_>> {
        match self.news.get(&Question::Description(node)) {
            Some(Some(Answer::Description(description))) => Some(description.text()),
            Some(_) => None,
            None => self.kept.node(node)?.description(),
        }
    }

    pub(super) fn switch_info(&self, node: Guid) -> Option<&SwitchInfo> {
        match self.news.get(&Question::Switch(node)) {
            Some(Some(Answer::Switch(info))) => Some(info),
            Some(_) => None,
            None => self.kept.node(node)?.switch_info(),
        }
    }

    pub(super) fn failure(&self, question: Question) -> Option<ProblemKind> {
        match self.news.get(&question)? {
            &Some(Answer::Failed(kind)) => Some(kind),
            _ => None,
        }
    }
}

/// A fabric keeps no M_Key, and the local port number depends on the route.
fn is_alike(kept: &PortInfo, new: &PortInfo) -> bool {
    let mut new = *new;
    new.set_m_key(Key::default());
    new.set_local_port_num(kept.local_port_num());
    *kept == new
}
