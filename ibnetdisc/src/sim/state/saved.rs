//! Puts what a survey read into the devices.

use std::sync::Arc;
use std::time::Duration;

use ibmad::ErrorKind;
use ibmad::types::{CapabilityMask, Guid, Lid, PKey};
use ibmad::wire::smp::PKeyTable;

use super::physical::Rates;
use super::security::KEYS_PER_BLOCK;
use super::{Counts, Manager, NodeId, PortId, Subnet};
use crate::partitions::Partitions;
use crate::phy::{BitErrors, NodePhy, PhyReadings, PortPhy, Stage};
use crate::routes::Routing;
use crate::survey::Managers;
use crate::{Fabric, Readings};

impl Subnet {
    /// Each port keeps its PortInfo as it was, even if that names a manager that is gone.
    pub(crate) fn load_managers(&mut self, fabric: &Fabric, managers: Option<&Managers>) {
        let Some(managers) = managers else { return };
        self.managers.clear();
        for (key, answer) in managers.iter() {
            if let (Ok(port), Ok(info)) = (self.find_port(key), answer) {
                let (state, priority) = (info.sm_state(), info.priority());
                self.managers.push(Manager { port: self.end_port(port), state, priority });
            }
        }
        for known in fabric.nodes().flat_map(crate::Node::end_ports) {
            // Of two nodes with one GUID, only the first can be found by its key.
            if let (Ok(port), Some(saved)) = (self.find_port(known.key()), known.port_info())
                && fabric.port(known.key()) == Some(known)
            {
                let mut mask = saved.capability_mask();
                if self.manager_at(port).is_some() {
                    mask |= CapabilityMask::IS_SM;
                }
                self[port].info.set_capability_mask(mask);
                self[port].info.set_master_sm_lid(saved.master_sm_lid());
            }
        }
    }

    pub(crate) fn load_ticks(&mut self, fabric: &Fabric, readings: &Readings) {
        for port in fabric.ports() {
            if let Some(tick) = readings.ticks.told(port)
                && let Ok(node) = self.node_mut(port.node().guid())
            {
                node.tick = tick;
            }
        }
    }

    pub(crate) fn load_counters(&mut self, readings: &Readings) {
        for node in &mut self.nodes {
            node.performance =
                readings.capabilities(node.info.node_guid()).unwrap_or(node.performance);
        }
        for (key, counters) in readings.iter() {
            let Ok(port) = self.find_port(key) else { continue };
            let counts = counters.iter().map(|(counter, count)| (counter, count.value()));
            self[port].counts = counts.filter(|&(_, value)| value > 0).collect();
        }
        // Zeros would pass for a sound port.
        for (key, error) in readings.failures() {
            if let Ok(port) = self.find_port(key) {
                self.unread_counters.insert(port, error.kind() == ErrorKind::Timeout);
            }
        }
    }

    pub(crate) fn load_growth(&mut self, earlier: &Readings, later: &Readings) {
        for (key, counters) in later.iter() {
            let (Ok(port), Some(rates)) = (self.find_port(key), later.rates(key, earlier)) else {
                continue;
            };
            for (counter, _) in counters.iter() {
                if let Some(rate) = rates.at_least_per_second(counter).filter(|&rate| rate > 0.0) {
                    self.set_growth(port, counter, rate.ceil() as u64);
                }
            }
        }
    }

    pub(crate) fn load_phy(&mut self, phy: Arc<PhyReadings>) {
        for node in (0..self.nodes.len() as u32).map(NodeId) {
            let Some(saved) = phy.node(self[node].info.node_guid()) else {
                // The files of other programs may tell of a node's cables alone.
                let mut ports = self.physical_ports(node);
                let is_unread = ports.all(|port| phy.port(self.key(port)).is_none());
                self.chip_mut(node).lacks_registers = is_unread;
                continue;
            };
            let chip = self.chip_mut(node);
            chip.firmware = saved.firmware.as_ref().and_then(|version| version.parse().ok());
            for supply in saved.supplies.iter().filter(|supply| supply.number < 2) {
                chip.is_supply_off[usize::from(supply.number)] = supply.has_power == Some(false);
            }
            for fan in &saved.fans {
                self.set_fan_rpm(node, fan.number, fan.rpm.unwrap_or(0));
            }
        }
        for saved in phy.ports() {
            let Ok(port) = self.find_port(saved.key()) else { continue };
            let receiver = self.receiver_mut(port);
            receiver.downs = saved.link_downs.unwrap_or(0);
            if let Some(errors) = &saved.errors {
                self.load_errors(port, errors);
            }
        }
        // The errors so far are a fact, which no change of the rates may rewrite.
        self.physical.was_read = true;
        self.saved_phy = Some(phy);
    }

    /// The counts go on growing at the rates that they had.
    fn load_errors(&mut self, port: PortId, errors: &BitErrors) {
        let receiver = self.receiver_mut(port);
        if errors.bits > 0 {
            let time = Duration::try_from_secs_f64(errors.seconds).unwrap_or_default();
            receiver.counts = Counts { time, bits: errors.bits as f64, ..Counts::default() };
        }
        let bits = receiver.counts.bits.max(1.0);
        // Half an error more keeps a count from being rounded down when it is worked out again.
        let exact =
            |count: u64, bits: f64| if count == 0 { 0.0 } else { (count as f64 + 0.5) / bits };
        let [raw, effective, symbol] = [Stage::Raw, Stage::Effective, Stage::Symbol].map(|stage| {
            match errors.count(stage).filter(|_| errors.bits > 0) {
                Some(count) => exact(count, bits),
                None => errors.rate(stage).map_or(0.0, |rate| rate.get()),
            }
        });
        let mut lane_rates = [raw; 4];
        for (rate, lane) in lane_rates.iter_mut().zip(&errors.lanes) {
            *rate = exact(lane.raw_errors, bits / errors.lanes.len() as f64);
        }
        receiver.lane_rates = Some(lane_rates);
        receiver.rates = Rates { raw: 0.0, effective, symbol };
        receiver.counts.effective_errors = effective * bits;
        receiver.counts.symbol_errors = symbol * bits;
    }

    pub(crate) fn load_partitions(&mut self, partitions: &Partitions) {
        for (key, saved) in partitions.iter() {
            let Ok(port) = self.find_port(key) else { continue };
            // A survey keeps no order. Programs expect the default partition first.
            let mut keys = saved.pkeys().keys().to_vec();
            keys.sort_by_key(|key| key.partition() != PKey::DEFAULT.partition());
            keys.resize(keys.len().max(1).next_multiple_of(KEYS_PER_BLOCK), PKey::new(0));
            for (block, keys) in keys.as_chunks().0.iter().enumerate() {
                let mut table = PKeyTable::default();
                table.set_pkeys(*keys);
                // It fails only where a file gives a port more keys than its table holds.
                let _ = self.set_block(port, self.pkey_modifier(port, block), &table);
            }
        }
    }

    pub(crate) fn load_routes(&mut self, fabric: &Fabric, routing: &Routing) {
        let adaptive = routing.adaptive();
        for switch in fabric.switches() {
            let Ok(node) = self.find_node(switch.guid()) else { continue };
            let levels = adaptive.levels(switch.guid());
            self.chip_mut(node).adaptive_levels =
                levels.map(|levels| levels.iter().map(|level| 1 << level).sum());
        }
        for (key, reason) in adaptive.unhealthy_ports() {
            if let Ok(port) = self.find_port(key) {
                self.receiver_mut(port).unhealthy = Some(reason.get());
            }
        }
        self.routing.saved = Some(routing.clone());
    }

    /// What a survey read of this node's registers, in a subnet that was made from one.
    pub(crate) fn saved_node(&self, node: NodeId) -> Option<&NodePhy> {
        self.saved_phy.as_ref()?.node(self[node].info.node_guid())
    }

    pub(crate) fn saved_port(&self, port: PortId) -> Option<&PortPhy> {
        self.saved_phy.as_ref()?.port(self.key(port))
    }

    /// The byte that a survey found in the unicast table of `switch`.
    pub(super) fn saved_exit(&self, switch: NodeId, lid: Lid) -> Option<u8> {
        self.routing.saved.as_ref()?.tables.get(&self[switch].info.node_guid())?.get(lid)
    }

    /// The groups that a survey found in the multicast table of `switch`, with their ports.
    pub(super) fn saved_groups(&self, switch: NodeId) -> Option<&[(Lid, Vec<u8>)]> {
        let tables = &self.routing.saved.as_ref()?.multicast.tables;
        tables.get(&self[switch].info.node_guid()).map(Vec::as_slice)
    }

    /// Each group with each of its members, where the multicast tables are those of a survey.
    pub(crate) fn saved_members(&self) -> Option<impl Iterator<Item = (Lid, Guid)>> {
        let multicast = &self.routing.saved.as_ref()?.multicast;
        let members = multicast.members.iter();
        let members = members.flat_map(|(&lid, ports)| ports.iter().map(move |&port| (lid, port)));
        (!multicast.tables.is_empty()).then_some(members)
    }
}
