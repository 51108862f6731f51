//! The error report of `ibqueryerrors`.

use ibnetdisc::format::{NameMap, Thresholds};
use ibnetdisc::ibmad::wire::pma::Capabilities;
use ibnetdisc::types::{Counter, Counters};
use ibnetdisc::{Node, Port, Readings};

mod json;
mod text;

/// What the report shows beside the errors.
#[derive(Clone, Copy, Debug, Default)]
pub struct Show {
    /// The link of each port.
    pub links: bool,
    /// A line of advice for each error.
    pub advice: bool,
    /// Every port's traffic, instead of errors.
    pub only_traffic: bool,
    /// That so many ports lead to something that discovery did not reach.
    pub unexplored_ports: usize,
}

/// A sweep's readings, and how to present them.
#[derive(Debug)]
pub struct Report<'a> {
    /// The nodes that were swept.
    pub nodes: &'a [Node<'a>],
    /// What the sweep read.
    pub readings: &'a Readings,
    /// The thresholds that it was given.
    pub thresholds: &'a Thresholds,
    /// The counters that it left out on request.
    pub suppressed: &'a [Counter],
    /// The names of nodes.
    pub names: &'a NameMap,
    /// What else to show.
    pub show: Show,
}

/// The totals at the end of a report.
#[derive(Clone, Copy, Debug, Default, serde::Serialize)]
pub struct Summary {
    nodes_checked: usize,
    bad_nodes: usize,
    ports_checked: usize,
    /// The ports with a counter over its threshold.
    pub bad_ports: usize,
    failed_queries: usize,
    unexplored_ports: usize,
}

impl Summary {
    /// Whether every port that was to be checked was found and read.
    pub fn is_complete(&self) -> bool {
        self.failed_queries == 0 && self.unexplored_ports == 0
    }
}

/// What there is to say of one node.
struct Entry<'a> {
    node: Node<'a>,
    /// The switch's sum, if that is over a threshold.
    total: Option<Counters>,
    ports: Vec<(Port<'a>, Counters)>,
}

impl<'a> Report<'a> {
    /// Hands each node that is worth showing to `show`, and counts.
    fn visit<E>(&self, mut show: impl FnMut(Entry<'a>) -> Result<(), E>) -> Result<Summary, E> {
        let (nodes_checked, unexplored_ports) = (self.nodes.len(), self.show.unexplored_ports);
        let mut summary = Summary { nodes_checked, unexplored_ports, ..Summary::default() };
        let failed: Vec<_> = self.readings.failures().map(|(port, _)| port).collect();
        let mut seen = std::collections::HashSet::new();
        // Readings go by GUID, so they belong to the first node that has it.
        for &node in self.nodes.iter().filter(|node| seen.insert(node.guid())) {
            let read = |port: Port<'a>| Some((port, self.readings.get(port.key())?));
            let all_ports = || node.port(0).into_iter().chain(node.ports());
            let mut ports: Vec<_> = all_ports().filter_map(read).collect();
            let has_failed = |port: &Port<'_>| failed.binary_search(&port.key()).is_ok();
            let unread =
                all_ports().filter(has_failed).filter(|&port| read(port).is_none()).count();
            let asked = ports.len() + unread;

            ports.retain(|(_, counters)| self.show.only_traffic || self.is_bad(counters));
            let total = self.readings.total(node.guid()).filter(|total| self.is_bad(total));
            let is_shown = total.is_some() || !ports.is_empty();
            let capabilities = self.readings.capabilities(node.guid());
            let can_sum = capabilities.is_some_and(|c| c.contains(Capabilities::ALL_PORT_SELECT));

            // As rdma-core counts: a clean sum vouches for every physical port.
            summary.ports_checked +=
                if can_sum && !is_shown { node.port_count().into() } else { asked };
            summary.failed_queries += usize::from(unread > 0 && capabilities.is_none());
            if is_shown && !self.show.only_traffic {
                summary.bad_nodes += 1;
                summary.bad_ports += ports.len();
            }
            if is_shown {
                show(Entry { node, total, ports })?;
            }
        }
        summary.failed_queries += failed.len();
        Ok(summary)
    }

    fn is_bad(&self, counters: &Counters) -> bool {
        self.thresholds.exceeded(counters).next().is_some()
    }
}
