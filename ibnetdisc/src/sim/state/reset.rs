//! Devices as they are before a subnet manager has found them.

use ibmad::types::{Gid, Lid, PortState};
use ibmad::wire::Key;

use super::{NodeId, Subnet, fitting};

impl Subnet {
    /// Dismisses the built-in manager, and forgets all that a manager sets.
    pub(crate) fn unconfigure(&mut self) {
        self.is_programmed = true;
        self.fixed_routes.clear();
        self.blocks.clear();
        self.lanes.clear();
        self.congestion.clear();
        self.set_managers(Vec::new());
        (0..self.nodes.len() as u32).for_each(|node| self.forget_settings(NodeId(node)));
    }

    pub(super) fn forget_settings(&mut self, node: NodeId) {
        let zero = self[node].port_zero;
        let last = self.physical_ports(node).last().unwrap_or(zero);
        let is_own = |port| (zero..=last).contains(&port);
        self.blocks.retain(|&(port, ..), _| !is_own(port));
        self.lanes.retain(|&port, _| !is_own(port));
        self.congestion.retain(|&port, _| !is_own(port));
        self[node].linear = Vec::new();
        if let Some(switch) = &mut self[node].switch_info {
            switch.set_linear_fdb_top(Lid::new(0));
            switch.set_multicast_fdb_top(Lid::new(0));
            switch.set_port_state_change(true);
        }
        // A base port 0 has no states to go through.
        let has_base_port = self[node].switch_info.is_some_and(|switch| !switch.enhanced_port0());
        for port in self.physical_ports(node).chain([zero]) {
            let stays_active = has_base_port && port == zero;
            let is_end = self.end_port(port) == port;
            self.enforce(port, false);
            self.end_lease(port);
            let info = &mut self[port].info;
            info.set_lid(Lid::new(0));
            info.set_master_sm_lid(Lid::new(0));
            info.set_m_key(Key::default());
            info.set_gid_prefix(if is_end { Gid::DEFAULT_PREFIX } else { 0 });
            fitting(|| {
                if info.port_state() != PortState::DOWN && !stays_active {
                    info.set_port_state(PortState::INIT)?;
                }
                info.set_lmc(0)?;
                info.set_m_key_protect_bits(0)
            });
        }
        self.reroute();
    }
}
