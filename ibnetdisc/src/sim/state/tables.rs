//! The tables of the subnet management agent. Until they are set, they are as a subnet manager
//! with default settings leaves them.

use std::array;

use ibmad::types::{Lid, PKey};
use ibmad::wire::smp::{
    GuidInfo, LinearForwardingTable, MulticastForwardingTable, PKeyTable, SlToVlMappingTable,
    VlArbitrationTable, VlWeight,
};
use ibmad::wire::{Attribute, Status};

use super::{BROADCAST, NodeId, PortId, Subnet};

const LANES: usize = 8;
/// Each service level takes the lane of its low three bits.
const DEFAULT_LANES: u64 = 0x0123_4567_0123_4567;

fn valid_if(condition: bool) -> Result<(), Status> {
    if condition { Ok(()) } else { Err(Status::INVALID_VALUE) }
}

/// A table whose blocks are kept as they are set.
pub(crate) trait Table: Attribute + Copy + Default {
    /// The port and the block that a modifier means, in a request that came in by `entry`.
    fn place(subnet: &Subnet, entry: PortId, modifier: u32) -> Result<(PortId, u32), Status>;

    fn initial(subnet: &Subnet, port: PortId, block: u32) -> Self;
}

impl Table for MulticastForwardingTable {
    fn place(subnet: &Subnet, entry: PortId, modifier: u32) -> Result<(PortId, u32), Status> {
        let switch = &subnet[subnet[entry].node];
        let info = switch.switch_info.ok_or(Status::UNSUPPORTED_ATTRIBUTE)?;
        let (position, block) = (modifier >> 28, modifier & 0x1ff);
        valid_if(block * 32 < u32::from(info.multicast_fdb_cap()))?;
        valid_if(position * 16 <= switch.info.num_ports().into())?;
        Ok((PortId(switch.port_zero.0 + position * 16), block))
    }

    /// The built-in manager's broadcast group is the first entry of the first block.
    fn initial(subnet: &Subnet, first: PortId, block: u32) -> Self {
        let is_member = |bit: &u8| {
            let port = subnet.port(subnet[first].node, subnet[first].number + bit);
            port.is_some_and(|port| subnet.is_on_broadcast_tree(port))
        };
        let mut masks = [0; 32];
        if let Some(groups) = subnet.saved_groups(subnet[first].node) {
            for (lid, ports) in groups {
                let index = u32::from(lid.get().wrapping_sub(BROADCAST.get()));
                let bits = ports.iter().filter_map(|port| port.checked_sub(subnet[first].number));
                if index / 32 == block {
                    masks[index as usize % 32] =
                        bits.filter(|&bit| bit < 16).fold(0, |mask, bit| mask | 1 << bit);
                }
            }
        } else if block == 0 && !subnet.is_programmed {
            masks[0] = (0..16).filter(is_member).map(|bit| 1 << bit).sum();
        }
        let mut table = Self::default();
        table.set_port_masks(masks);
        table
    }
}

impl Table for GuidInfo {
    fn place(subnet: &Subnet, entry: PortId, block: u32) -> Result<(PortId, u32), Status> {
        let port = subnet.end_port(entry);
        valid_if(block < u32::from(subnet[port].info.guid_cap()).div_ceil(8))?;
        Ok((port, block))
    }

    fn initial(subnet: &Subnet, port: PortId, block: u32) -> Self {
        let mut table = Self::default();
        if block == 0 {
            let mut guids = table.guids();
            guids[0] = subnet[port].guid;
            table.set_guids(guids);
        }
        table
    }
}

impl Table for PKeyTable {
    fn place(subnet: &Subnet, entry: PortId, modifier: u32) -> Result<(PortId, u32), Status> {
        let node = &subnet[subnet[entry].node];
        let (number, block) = (modifier >> 16, modifier & 0xffff);
        let (port, capacity) = match &node.switch_info {
            Some(_) if number > node.info.num_ports().into() => return Err(Status::INVALID_VALUE),
            Some(switch) if number > 0 => {
                (PortId(node.port_zero.0 + number), switch.partition_enforcement_cap())
            }
            _ => (subnet.end_port(entry), node.info.partition_cap()),
        };
        valid_if(block * 32 < u32::from(capacity))?;
        Ok((port, block))
    }

    /// Every port is a full member of the default partition, and of no other.
    fn initial(_: &Subnet, _: PortId, block: u32) -> Self {
        let mut keys = [PKey::new(0); 32];
        if block == 0 {
            keys[0] = PKey::DEFAULT;
        }
        let mut table = Self::default();
        table.set_pkeys(keys);
        table
    }
}

impl Table for VlArbitrationTable {
    fn place(subnet: &Subnet, entry: PortId, modifier: u32) -> Result<(PortId, u32), Status> {
        let node = &subnet[subnet[entry].node];
        let (block, number) = (modifier >> 16, modifier & 0xffff);
        valid_if((1..=4).contains(&block) && number <= node.info.num_ports().into())?;
        let is_switch = node.switch_info.is_some();
        Ok((if is_switch { PortId(node.port_zero.0 + number) } else { entry }, block))
    }

    /// Blocks 1 and 2 are of low priority, and weigh all lanes alike. Blocks 3 and 4 are of high.
    fn initial(_: &Subnet, _: PortId, block: u32) -> Self {
        let weight = if block == 1 { 4 } else { 0 };
        let turn = |index| VlWeight::new(index as u8, weight).ok().filter(|_| index < LANES);
        let mut table = Self::default();
        table.set_entries(array::from_fn(|index| turn(index).unwrap_or_default()));
        table
    }
}

impl Subnet {
    pub(crate) fn block<T: Table>(&self, entry: PortId, modifier: u32) -> Result<T, Status> {
        let (port, block) = T::place(self, entry, modifier)?;
        let kept = self.blocks.get(&(port, T::ID, block));
        let kept = kept.and_then(|bytes| T::from_bytes(bytes).ok());
        Ok(kept.copied().unwrap_or_else(|| T::initial(self, port, block)))
    }

    pub(crate) fn set_block<T: Table>(
        &mut self,
        entry: PortId,
        modifier: u32,
        table: &T,
    ) -> Result<(), Status> {
        let (port, block) = T::place(self, entry, modifier)?;
        if table.bytes() == T::initial(self, port, block).bytes() {
            self.blocks.remove(&(port, T::ID, block));
        } else {
            let bytes = table.bytes().try_into().map_err(|_| Status::INVALID_VALUE)?;
            self.blocks.insert((port, T::ID, block), bytes);
        }
        Ok(())
    }

    /// The LIDs of a block of the linear forwarding table.
    fn lids_of(&self, switch: NodeId, block: u32) -> Result<[Lid; 64], Status> {
        let info = self[switch].switch_info.as_ref().ok_or(Status::UNSUPPORTED_ATTRIBUTE)?;
        valid_if(block < u32::from(info.linear_fdb_cap()).div_ceil(64))?;
        Ok(array::from_fn(|index| Lid::new(block as u16 * 64 + index as u16)))
    }

    pub(crate) fn linear_block(
        &self,
        switch: NodeId,
        block: u32,
    ) -> Result<LinearForwardingTable, Status> {
        let lids = self.lids_of(switch, block)?;
        let written = self[switch].linear.as_chunks().0.get(block as usize).copied();
        let mut table = LinearForwardingTable::default();
        table.set_ports(match written.filter(|_| self.fixed_routes.is_empty()) {
            Some(ports) => ports,
            None => {
                lids.map(|lid| self.forward(switch, lid).unwrap_or(LinearForwardingTable::NO_ROUTE))
            }
        });
        Ok(table)
    }

    pub(crate) fn set_linear_block(
        &mut self,
        switch: NodeId,
        block: u32,
        table: &LinearForwardingTable,
    ) -> Result<(), Status> {
        let lids = self.lids_of(switch, block)?;
        if !self.is_programmed {
            self.fixed_routes.extend(lids.map(|lid| ((lid, switch), table.port(lid))));
            return Ok(());
        }
        let switch = &mut self[switch];
        let (start, top) =
            (block as usize * 64, switch.switch_info.map(|info| info.linear_fdb_top()));
        if switch.linear.len() <= start {
            let covered = top.map_or(0, |top| usize::from(top.get())).max(start);
            switch
                .linear
                .resize((covered + 1).next_multiple_of(64), LinearForwardingTable::NO_ROUTE);
        }
        switch.linear[start..][..64].copy_from_slice(&table.ports());
        Ok(())
    }

    /// The exit port and the number of the entry port that a modifier of SL-to-VL means.
    fn turn(&self, entry: PortId, modifier: u32) -> Result<(PortId, u8), Status> {
        let ([.., input, output], node) = (modifier.to_be_bytes(), self[entry].node);
        if !self.is_switch(node) {
            return Ok((entry, 0));
        }
        self.port(node, input)
            .and(self.port(node, output))
            .map(|exit| (exit, input))
            .ok_or(Status::INVALID_VALUE)
    }

    pub(crate) fn sl_to_vl(
        &self,
        entry: PortId,
        modifier: u32,
    ) -> Result<SlToVlMappingTable, Status> {
        let (exit, input) = self.turn(entry, modifier)?;
        let mut table = SlToVlMappingTable::default();
        table.set_map(self.lanes.get(&exit).map_or(DEFAULT_LANES, |maps| maps[usize::from(input)]));
        Ok(table)
    }

    pub(crate) fn set_sl_to_vl(
        &mut self,
        entry: PortId,
        modifier: u32,
        table: &SlToVlMappingTable,
    ) -> Result<(), Status> {
        const ALL_EXITS: u32 = 1 << 16;
        const ALL_ENTRIES: u32 = 1 << 17;
        let ((named, input), node) = (self.turn(entry, modifier)?, self[entry].node);
        let to_all = modifier & ALL_EXITS != 0 && self.is_switch(node);
        let inputs = usize::from(self[node].info.num_ports()) + 1;
        for exit in self.physical_ports(node).filter(|_| to_all).chain([named]) {
            if table.map() != DEFAULT_LANES || self.lanes.contains_key(&exit) {
                let maps = self.lanes.entry(exit).or_insert_with(|| vec![DEFAULT_LANES; inputs]);
                match modifier & ALL_ENTRIES {
                    0 => maps[usize::from(input)] = table.map(),
                    _ => maps.fill(table.map()),
                }
            }
        }
        Ok(())
    }
}
