//! How the table of one switch shares the hosts among its ports.

use super::{Audit, Routing};
use crate::{Node, Port};

/// For how many LIDs of hosts a switch's table names each port that leads to another switch.
///
/// This counts entries, as rdma-core's `check_lft_balance` does. [`Audit::load`] counts only those
/// that the packets of hosts come to.
///
/// ```
/// use ibnetdisc::{Discovery, ibmad::Client, routes::Routing, sim::Simulator};
///
/// let mut client = Client::new(Simulator::demo().attach_origin()?);
/// let fabric = client.run(Discovery::new())?;
/// let routing = client.run(Routing::read(&fabric))?;
/// for usage in fabric.switches().filter_map(|switch| routing.port_usage(switch)) {
///     println!("{:?}: balanced is {}", usage.ports(), usage.is_balanced());
/// }
/// # Ok::<(), ibnetdisc::ibmad::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct PortUsage<'a> {
    switch: Node<'a>,
    ports: Vec<(Port<'a>, usize)>,
}

impl Routing {
    /// How the table of `switch` uses its ports. `None` unless it is known for all hosts.
    pub fn port_usage<'a>(&self, switch: Node<'a>) -> Option<PortUsage<'a>> {
        let hosts = self.destinations(switch)?;
        let mut ports = Vec::new();
        for port in switch.ports() {
            let lids = hosts.get(&port.number()).map_or(0, Vec::len);
            // A port without a link counts if the table uses it: the fabric may be older.
            if port.peer().map_or(lids > 0, |peer| peer.node().is_switch()) {
                ports.push((port, lids));
            }
        }
        Some(PortUsage { switch, ports })
    }
}

impl<'a> PortUsage<'a> {
    /// Each port with its number of LIDs.
    pub fn ports(&self) -> &[(Port<'a>, usize)] {
        &self.ports
    }

    /// Whether no two ports differ by more than one LID, which rounding alone explains.
    pub fn is_balanced(&self) -> bool {
        self.is_even(|_| true)
    }

    /// As [`is_balanced`](Self::is_balanced), but compares only ports that could do each other's
    /// work, such as the uplinks of a spine.
    pub fn is_balanced_among_siblings(&self, audit: &Audit<'a>) -> bool {
        let groups = audit.siblings(self.switch);
        groups.iter().all(|siblings| self.is_even(|port| siblings.contains(&port)))
    }

    fn is_even(&self, is_compared: impl Fn(Port<'a>) -> bool) -> bool {
        let compared = self.ports.iter().filter(|(port, _)| is_compared(*port));
        let lids = compared.map(|&(_, lids)| lids);
        lids.clone().max().zip(lids.min()).is_none_or(|(most, least)| most <= least + 1)
    }
}
