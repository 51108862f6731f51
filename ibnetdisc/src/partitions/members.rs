//! The members of a partition as people name them: whole hosts where that is true.

use std::collections::{HashMap, HashSet};

use super::end_ports;
use crate::names::{NameMap, natural_order};
use crate::{Fabric, Port};

/// Some end ports, by name. Each list is in natural order, and safe to print.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Members {
    /// The hosts that are among them with every port that they have on the subnet.
    pub hosts: Vec<String>,
    /// The other ports of adapters and routers, as `gpu-1 mlx5_0`, or `store-1 mlx4_0/2`.
    pub adapters: Vec<String>,
    /// The switches, and the aggregation nodes inside them.
    pub switches: Vec<String>,
}

/// Names sets of a fabric's end ports, each in a time that is linear in its size.
///
/// ```
/// use ibnetdisc::names::{NameMap, host_list};
/// use ibnetdisc::partitions::{MemberNames, Partitions};
/// # use ibnetdisc::{Discovery, ibmad::Client, sim::Simulator};
/// # let sim = Simulator::demo();
/// # let mut client = Client::new(sim.attach_origin()?);
///
/// sim.perform("join gpu-[2-3] 0x8010")?;
/// let (fabric, names) = (client.run(Discovery::new())?, NameMap::new());
/// let red = &client.run(Partitions::read(&fabric))?.list(&fabric)[0];
/// let members = MemberNames::new(&fabric, &names).of(red.full());
/// assert_eq!(host_list(members.hosts.iter().map(String::as_str)), "gpu-[2-3]");
/// # Ok::<(), ibnetdisc::ibmad::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct MemberNames<'a> {
    names: &'a NameMap,
    /// How many ports each host has on the subnet, by its key.
    port_counts: HashMap<String, usize>,
}

impl<'a> MemberNames<'a> {
    /// For the ports of this fabric.
    pub fn new(fabric: &Fabric, names: &'a NameMap) -> Self {
        let mut port_counts = HashMap::new();
        for host in end_ports(fabric).filter_map(|port| names.host(port.node())) {
            *port_counts.entry(host.key()).or_default() += 1;
        }
        Self { names, port_counts }
    }

    /// The names of these end ports, of which none may come twice.
    pub fn of(&self, ports: &[Port<'_>]) -> Members {
        let mut by_host: HashMap<String, (String, Vec<Port<'_>>)> = HashMap::new();
        let (mut members, mut single) = (Members::default(), Vec::new());
        for &port in ports {
            let node = port.node();
            if node.is_switch() || node.is_aggregation_node() {
                members.switches.push(self.names.short_name(node));
            } else if let Some(host) = self.names.host(node) {
                by_host.entry(host.key()).or_insert((host.name().into(), Vec::new())).1.push(port);
            } else {
                single.push(port);
            }
        }
        for (key, (name, ports)) in by_host {
            if self.port_counts.get(&key) == Some(&ports.len()) {
                members.hosts.push(name);
            } else {
                single.extend(ports);
            }
        }
        // The planes of one port have one name.
        let mut named = HashSet::new();
        single.retain(|port| named.insert(port.planes().next()));
        members.adapters = single.into_iter().map(|port| self.port_name(port)).collect();
        for list in [&mut members.hosts, &mut members.adapters, &mut members.switches] {
            list.sort_by(|a, b| natural_order(a, b));
        }
        members
    }

    fn port_name(&self, port: Port<'_>) -> String {
        let (node, name) = (port.node(), self.names.short_name(port.node()));
        let is_only_port = port.planes().count() == usize::from(node.port_count());
        if is_only_port { name } else { format!("{name}/{}", port.number()) }
    }
}
