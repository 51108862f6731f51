//! The counts of a congestion tree. No data flows here, so they are worked out and set.

use std::collections::BTreeMap;

use ibmad::types::{Counter, Rate};

use super::{PortId, Subnet};
use crate::survey::ticks::bytes_per_tick;

/// How many adapters send to the slow one.
const SENDERS: usize = 8;

impl Subnet {
    /// Lets other adapters send all that they can to `receiver`, which takes only `rate`. Each port
    /// on their routes carries its senders' part of that, and waits for the rest of the time.
    pub(crate) fn congest(&mut self, receiver: PortId, rate: Rate) {
        let is_sender = |&port: &PortId| {
            self[port].node != self[receiver].node && !self.is_switch(self[port].node)
        };
        let routes = self.end_ports().filter(is_sender).filter_map(|it| self.exits(it, receiver));
        let mut routes = Vec::from_iter(routes);
        // The farthest, so that the tree has all tiers in it.
        routes.sort_by_key(|route| std::cmp::Reverse(route.len()));
        routes.truncate(SENDERS);
        let mut senders: BTreeMap<PortId, u64> = BTreeMap::new();
        for &exit in routes.iter().flatten() {
            *senders.entry(exit).or_default() += 1;
        }
        for (exit, count) in senders {
            let most = self.data_rate(exit).map_or(0, Rate::bits_per_second);
            let carried = most.min(rate.bits_per_second() / routes.len() as u64 * count);
            let unsent = if carried == 0 { 0 } else { (most - carried) / 8 };
            self.set_traffic(exit, Rate::from_bits_per_second(carried));
            self.set_growth(exit, Counter::XMIT_WAIT, unsent / u64::from(self.tick_bytes(exit)));
        }
    }

    fn tick_bytes(&self, port: PortId) -> u32 {
        let node = &self[self[port].node];
        let lanes = self[port].info.link_width_active().lanes().unwrap_or(1);
        bytes_per_tick(node.tick, Some(node.info.vendor_id()), lanes)
    }

    fn data_rate(&self, port: PortId) -> Option<Rate> {
        self.speeds(port).active()?.data_rate(self[port].info.link_width_active())
    }

    /// The ports that a packet leaves by on its way between two adapters.
    fn exits(&self, from: PortId, to: PortId) -> Option<Vec<PortId>> {
        let (lid, mut exits) = (self.lid(to)?, vec![from]);
        loop {
            let entry = self.peer(*exits.last()?)?;
            let node = self[entry].node;
            if !self.is_switch(node) {
                return (entry == to).then_some(exits);
            }
            let exit = self.port(node, self.forward(node, lid)?)?;
            if exits.contains(&exit) {
                return None;
            }
            exits.push(exit);
        }
    }
}
