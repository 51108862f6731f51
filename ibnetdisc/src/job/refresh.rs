//! Reads the links of a job anew, where its fabric was saved or kept.

use std::sync::Arc;

use foldhash::HashSet;
use ibmad::op::{Either, ready};
use ibmad::types::NodeType;
use ibmad::wire::DrPath;
use ibmad::wire::smp::NodeInfo;
use ibmad::{Error, ErrorKind, Operation};

use super::hosts::Hosts;
use super::{Job, Keys, paths, peer};
use crate::structure::Structure;
use crate::{Fabric, Node, Port, PortKey};

impl Job {
    /// Discovers the job's links anew, and little else. The fabric may have been saved on any host.
    ///
    /// A [checkup](crate::health::Checkup::job) then also reports the links that have gone or
    /// slowed down since. If the fabric proves [outdated](Self::was_outdated), this discovers all
    /// of it. It fails as [`Discovery`](crate::Discovery) does, or if a host has been renamed.
    pub fn refresh(self) -> impl Operation<Output = Self, Error = Error> {
        NodeInfo::get(DrPath::LOCAL).and_then(move |local| {
            let job = Self { kept: Some(Arc::clone(&self.whole)), was_outdated: false, ..self };
            let narrow = job.scope(&local).map(|ports| job.discovery().only_ports(ports));
            Ok(Operation::and_then(narrow, move |seen| {
                Ok(match seen.filter(|seen| job.is_confirmed_by(seen)) {
                    Some(seen) => Either::Left(ready(Ok(job.updated(Arc::new(seen))))),
                    None => Either::Right(Self { was_outdated: true, ..job }.rediscover()),
                })
            }))
        })
    }

    /// Whether the last [refresh](Self::refresh) had to discover the whole fabric: the local port
    /// or a host was not in the kept one, one of the job's cables was new or had moved, or the
    /// shortest paths between two of its leaves were all gone.
    pub fn was_outdated(&self) -> bool {
        self.was_outdated
    }

    pub(super) fn rediscover(self) -> impl Operation<Output = Self, Error = Error> {
        self.discovery().try_map(move |whole| self.in_whole(Arc::new(whole)))
    }

    /// The same hosts in a new picture of the whole fabric.
    pub(super) fn in_whole(self, whole: Arc<Fabric>) -> Result<Self, Error> {
        let structure = Structure::with_names(&whole, &self.hosts.map);
        let mut hosts = self.hosts.again(&whole, &structure).map_err(|name| {
            let message = format!("the adapters of {name} now name another host");
            Error::new(ErrorKind::NotFound, message)
        })?;
        hosts.place(&structure);
        let job = Self { whole: Arc::clone(&whole), ..self };
        let lost = job.lost_in(&whole);
        Ok(Self { hosts, lost, seen: whole, ..job }.on_shortest_paths())
    }

    pub(super) fn updated(self, seen: Arc<Fabric>) -> Self {
        Self { lost: self.lost_in(&seen), seen, ..self }.on_shortest_paths()
    }

    /// Both ends of each of the job's links.
    fn ends_in(&self, fabric: &Fabric) -> Keys {
        let own = self.hosts.ports(fabric).filter_map(Port::link).flat_map(|link| link.ends());
        own.map(Port::key).chain(self.shortest_paths(fabric).ports).collect()
    }

    fn lost_in(&self, seen: &Fabric) -> Keys {
        let Some(kept) = &self.kept else { return Keys::default() };
        let mut ends = self.ends_in(kept);
        ends.retain(|&end| peer(seen, end) != peer(kept, end));
        ends
    }

    /// What to read: the job's links, a way to them, and the empty ports that may be its by now.
    fn scope(&self, local: &NodeInfo) -> Option<Keys> {
        // A host that the kept fabric lacks may be anywhere by now.
        if !self.hosts.absent.is_empty() {
            return None;
        }
        let kept = &*self.whole;
        let number = if local.node_type() == NodeType::SWITCH { 0 } else { local.local_port_num() };
        let origin = kept.port(PortKey::new(local.node_guid(), number))?;
        let mut ports = self.ends_in(kept);
        let leaves = self.hosts.sources(kept).into_iter().map(|source| source.leaf);
        let searched = self.hosts.searched.iter().chain(&self.hosts.beside).copied();
        let nodes: HashSet<_> = ports.iter().map(|it| it.node()).chain(searched.clone()).collect();
        let switches = kept.switches().filter(|node| nodes.contains(&node.guid()));
        let empty = switches.flat_map(Node::ports).filter(|port| port.peer().is_none());
        ports.extend(empty.map(Port::key).chain(paths::way(origin, leaves.chain(searched))));
        Some(ports)
    }

    /// Whether the kept fabric still tells where the job's traffic may go. Hosts that are not the
    /// job's may come and go.
    fn is_confirmed_by(&self, seen: &Fabric) -> bool {
        let kept = &*self.whole;
        let structure = Structure::with_names(seen, &self.hosts.map);
        let is_same = |hosts: Hosts| hosts.adapters == self.hosts.adapters;
        let is_own = |port: Port<'_>| self.hosts.adapters.contains_key(&port.node().guid());
        let is_known = |[near, far]: [Port<'_>; 2]| {
            let matters =
                is_own(near) || is_own(far) || (near.node().is_switch() && far.node().is_switch());
            !matters || peer(kept, near.key()) == Some(far.key())
        };
        let sources = self.hosts.sources(kept);
        let is_reached = |leaf| seen.node(leaf).is_some();
        self.hosts.again(seen, &structure).is_ok_and(is_same)
            && seen.links().all(|link| is_known(link.ends()))
            && sources.iter().all(|source| is_reached(source.leaf))
            && paths::shortest(seen, &sources).reach == paths::shortest(kept, &sources).reach
    }
}
