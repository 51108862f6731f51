//! Which partitions are tenants, and which hosts are in them.

use std::collections::{BTreeMap, BTreeSet};

use crate::names::{NameMap, natural_order};
use crate::partitions::{DEFAULT_PARTITION, Membership, Partitions, end_ports};
use crate::{Fabric, Port};

/// The hosts of a fabric, by what their adapters are members of.
///
/// Switches, their aggregation nodes and the ports of subnet managers must reach everyone, and are
/// left out. So are ports whose tables are not known. But any host can start a standby manager, so
/// it is taken for a tenant's if it shares only some of the other hosts' tenants, or has one that
/// the master is not in.
pub(super) struct Tenants<'a> {
    pub(super) hosts: Vec<Host<'a>>,
    /// The partitions that every adapter is in. They keep nobody apart, and so are no tenants.
    pub(super) common: Vec<u16>,
}

pub(super) struct Host<'a> {
    pub(super) name: String,
    /// By name. There is at least one.
    pub(super) adapters: Vec<Adapter<'a>>,
    pub(super) runs_manager: bool,
}

/// One port of a host.
pub(super) struct Adapter<'a> {
    pub(super) port: Port<'a>,
    /// What tells it from the host's others, and is the same on hosts that are built alike.
    pub(super) name: String,
    pub(super) pkeys: &'a Membership,
    /// Its partitions, in order, but for the default and the common ones.
    pub(super) tenants: Vec<u16>,
    is_standby: bool,
}

impl<'a> Tenants<'a> {
    pub(super) fn of(fabric: &'a Fabric, partitions: &'a Partitions, names: &NameMap) -> Self {
        let (mut hosts, mut of_master) = (BTreeMap::new(), BTreeSet::new());
        for port in end_ports(fabric).filter(|port| port.node().is_adapter()) {
            let Some(pkeys) = partitions.membership(port) else { continue };
            let (node, named) = (port.node(), names.host(port.node()));
            let (key, name) = match &named {
                Some(host) => (host.key(), host.name().to_owned()),
                None => (node.guid().to_string(), node.guid().to_string()),
            };
            let host = hosts.entry(key).or_insert(Host {
                name,
                adapters: Vec::new(),
                runs_manager: false,
            });
            let planes = || port.planes().filter_map(|plane| partitions.port(plane.key()));
            let is_manager = planes().any(|plane| plane.is_manager());
            host.runs_manager |= is_manager;
            let tenants = pkeys.keys().iter().map(|key| key.partition());
            if planes().any(|plane| plane.is_master()) {
                of_master.extend(tenants);
                continue;
            }
            let device = named.as_ref().and_then(|host| host.adapter()).unwrap_or_default();
            let tenants = tenants.filter(|&partition| partition != DEFAULT_PARTITION).collect();
            let name = format!("{device}/{}", port.number());
            host.adapters.push(Adapter { port, name, pkeys, tenants, is_standby: is_manager });
        }
        let mut hosts = Vec::from_iter(hosts.into_values());
        hosts.sort_by(|a, b| natural_order(&a.name, &b.name));

        // A manager's spare adapters are often in nothing, which must not make a tenant of the rest.
        let mut others =
            hosts.iter().filter(|host| !host.runs_manager).flat_map(|host| &host.adapters);
        let mut common = others.next().map(|first| first.tenants.clone()).unwrap_or_default();
        for adapter in others {
            common.retain(|partition| adapter.tenants.contains(partition));
        }
        for host in &mut hosts {
            host.adapters.sort_by(|a, b| natural_order(&a.name, &b.name));
            for adapter in &mut host.adapters {
                adapter.tenants.retain(|partition| !common.contains(partition));
            }
        }
        let others = hosts.iter().filter(|host| !host.runs_manager);
        let all = BTreeSet::from_iter(others.flat_map(Host::tenants));
        for host in &mut hosts {
            host.adapters.retain(|adapter| {
                let shared = adapter.tenants.iter().filter(|&tenant| all.contains(tenant)).count();
                let has_its_own = adapter.tenants.iter().any(|tenant| !of_master.contains(tenant));
                !adapter.is_standby || ((shared > 0 || has_its_own) && shared < all.len())
            });
        }
        hosts.retain(|host| !host.adapters.is_empty());
        Self { hosts, common }
    }

    /// Whether some hosts are in a partition that others are not in.
    pub(super) fn exist(&self) -> bool {
        let mut sets = self.hosts.iter().filter(|host| !host.runs_manager).map(Host::tenants);
        sets.next().is_some_and(|first| sets.any(|other| other != first))
    }
}

impl Host<'_> {
    /// Those of all its adapters together.
    pub(super) fn tenants(&self) -> BTreeSet<u16> {
        self.adapters.iter().flat_map(|adapter| &adapter.tenants).copied().collect()
    }
}
