//! The members of each partition, and who can talk through them.

use std::collections::BTreeMap;

use super::{Membership, Partitions, end_ports};
use crate::{Fabric, Port};

/// One partition and its members, from [`Partitions::list`].
#[derive(Clone, Debug)]
pub struct Partition<'a> {
    number: u16,
    full: Vec<Port<'a>>,
    limited: Vec<Port<'a>>,
}

impl<'a> Partition<'a> {
    /// Its number: a P_Key without the bit of full membership.
    pub fn number(&self) -> u16 {
        self.number
    }

    /// The end ports that can talk to every member.
    pub fn full(&self) -> &[Port<'a>] {
        &self.full
    }

    /// The end ports that can talk to the full members only.
    pub fn limited(&self) -> &[Port<'a>] {
        &self.limited
    }
}

/// Whether two sets of ports can talk, from [`Partitions::between`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reach {
    partitions: Vec<u16>,
    is_whole: bool,
}

impl Reach {
    /// Whether some port of the one can talk to some port of the other. That is not known if none
    /// that was read can, and another was not read or is not configured yet.
    pub fn is_reachable(&self) -> Option<bool> {
        let is_shared = !self.partitions.is_empty();
        (is_shared || self.is_whole).then_some(is_shared)
    }

    /// The partitions through which they can, in order.
    pub fn partitions(&self) -> &[u16] {
        &self.partitions
    }
}

impl Partitions {
    /// The partitions of an end port, or of the switch that has this port. There are none if it
    /// was not read, or is not [configured](super::PortSecurity::is_configured).
    pub fn membership(&self, port: Port<'_>) -> Option<&Membership> {
        let security = self.port(port.end_port().key())?;
        security.is_configured().then(|| security.pkeys())
    }

    /// Each partition that has a member in `fabric`, by number.
    pub fn list<'a>(&self, fabric: &'a Fabric) -> Vec<Partition<'a>> {
        let mut partitions = BTreeMap::new();
        for port in end_ports(fabric) {
            for key in self.membership(port).map_or(&[][..], Membership::keys) {
                let number = key.partition();
                let empty = Partition { number, full: Vec::new(), limited: Vec::new() };
                let partition = partitions.entry(number).or_insert(empty);
                if key.is_full_member() {
                    partition.full.push(port);
                } else {
                    partition.limited.push(port);
                }
            }
        }
        partitions.into_values().collect()
    }

    /// The end ports of `fabric` whose partitions are not known.
    pub fn unknown<'a>(&self, fabric: &'a Fabric) -> Vec<Port<'a>> {
        end_ports(fabric).filter(|&port| self.membership(port).is_none()).collect()
    }

    /// Whether any of these ports can talk to any of those, such as all ports of two hosts. The
    /// time is linear in their number. Ports without a link to this subnet do not count.
    ///
    /// It goes by the tables of the end ports, as the SA does when it gives a path.
    pub fn between(&self, these: &[Port<'_>], those: &[Port<'_>]) -> Reach {
        let mut is_whole = true;
        let [these, those] = [these, those].map(|ports| {
            let mut keys = Vec::new();
            for &port in ports.iter().filter(|port| port.is_on_subnet()) {
                match self.membership(port) {
                    Some(membership) => keys.extend(membership.keys()),
                    None => is_whole = false,
                }
            }
            Membership::from_iter(keys)
        });
        Reach { partitions: these.shared_with(&those).collect(), is_whole }
    }

    /// The other end ports that `port` is known to be able to talk to.
    pub fn reached_from<'a>(&self, port: Port<'a>) -> Vec<Port<'a>> {
        let Some(own) = self.membership(port) else { return Vec::new() };
        let is_reached = |other: &Port<'a>| {
            let theirs = self.membership(*other).filter(|_| *other != port.end_port());
            theirs.is_some_and(|theirs| own.shared_with(theirs).next().is_some())
        };
        end_ports(port.node().fabric()).filter(is_reached).collect()
    }
}
