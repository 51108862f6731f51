//! Partitions, their enforcement, and the leases of M_Keys.

use std::time::Duration;

use ibmad::types::PKey;
use ibmad::wire::smp::PKeyTable;
use ibmad::{Error, ErrorKind};

use super::{PortId, Subnet, fitting};

pub(super) const KEYS_PER_BLOCK: usize = 32;

/// Whether a port that holds `own` takes a packet that carries `key`.
fn admits(own: PKey, key: PKey) -> bool {
    let is_either_full = own.is_full_member() || key.is_full_member();
    own.partition() == key.partition() && key.partition() != 0 && is_either_full
}

impl Subnet {
    /// How an SMP names a block of this port's table.
    pub(super) fn pkey_modifier(&self, port: PortId, block: usize) -> u32 {
        let number = if self.is_switch(self[port].node) { self[port].number } else { 0 };
        u32::from(number) << 16 | block as u32
    }

    /// The P_Key table of an end port, or of a switch's external port.
    pub(crate) fn pkeys(&self, port: PortId) -> impl Iterator<Item = PKey> {
        let node = &self[self[port].node];
        let external = node.switch_info.filter(|_| self[port].number != 0);
        let capacity =
            external.map_or(node.info.partition_cap(), |it| it.partition_enforcement_cap());
        (0..)
            .map_while(move |block| {
                self.block::<PKeyTable>(port, self.pkey_modifier(port, block)).ok()
            })
            .flat_map(|block| block.pkeys())
            .take(capacity.into())
    }

    /// A port's key to the default partition, and its index.
    pub(crate) fn default_pkey(&self, port: PortId) -> Option<(u16, PKey)> {
        (0..).zip(self.pkeys(port)).find(|(_, key)| key.partition() == PKey::DEFAULT.partition())
    }

    /// The key of `from` to the first partition through which it can talk to `to`.
    pub(crate) fn shared_pkey(&self, from: PortId, to: PortId) -> Option<PKey> {
        if self.blocks.is_empty() {
            return Some(PKey::DEFAULT);
        }
        let mut used = self.pkeys(from).filter(|key| key.partition() != 0);
        used.find(|&key| from == to || self.pkeys(to).any(|own| admits(own, key)))
    }

    /// Carries a packet with the key at `index` past the switch ports at both ends. Gives its index
    /// at `to`, or else counts a violation where it is dropped.
    pub(crate) fn pass_partitions(&mut self, from: PortId, index: u16, to: PortId) -> Option<u16> {
        if index == 0 && self.blocks.is_empty() {
            // No table has been set, so every port has the one key.
            return Some(0);
        }
        let key = self.pkeys(from).nth(index.into())?;
        let edge = |port| self.peer(port).filter(|&it| from != to && self.is_switch(self[it].node));
        // On the way in, a full key needs a full entry, so that a limited host cannot pose as full.
        let allows = |own: PKey| {
            own.partition() == key.partition() && (own.is_full_member() || !key.is_full_member())
        };
        let first = edge(from).filter(|&port| {
            self[port].info.partition_enforcement_inbound() && !self.pkeys(port).any(allows)
        });
        let last = edge(to).filter(|&port| {
            self[port].info.partition_enforcement_outbound()
                && !self.pkeys(port).any(|own| admits(own, key))
        });
        let found = self.pkeys(to).position(|own| admits(own, key));
        if let (None, Some(index)) = (first.or(last), found) {
            return Some(index as u16);
        }
        let info = &mut self[first.or(last).unwrap_or(to)].info;
        info.set_pkey_violations(info.pkey_violations().saturating_add(1));
        None
    }

    /// Gives a port `key` in place of its own to `partition`, as a manager does: on all its planes,
    /// and on the switch ports that they hang on. Partition 0 stands for no key.
    pub(crate) fn set_pkey(
        &mut self,
        port: PortId,
        partition: u16,
        key: PKey,
    ) -> Result<(), Error> {
        let refusal = |cause: String| Err(Error::new(ErrorKind::InvalidRequest, cause));
        if partition == 0 {
            return refusal("a partition goes from 0x1 to 0x7fff".to_owned());
        }
        let mut places = Vec::new();
        for plane in self.planes(self.end_port(port)) {
            let edge = self[plane].cable.filter(|&far| self.is_switch(self[far].node));
            for port in
                [plane].into_iter().chain(edge.filter(|&it| self.pkeys(it).next().is_some()))
            {
                let find = |wanted| self.pkeys(port).position(|own| own.partition() == wanted);
                match find(partition).or_else(|| find(0)) {
                    Some(index) => places.push((port, index)),
                    None if key.partition() == 0 => {}
                    None => {
                        return refusal(format!("the P_Key table of {} is full", self.key(port)));
                    }
                }
            }
        }
        for (port, index) in places {
            let modifier = self.pkey_modifier(port, index / KEYS_PER_BLOCK);
            let mut block = self.block::<PKeyTable>(port, modifier).map_err(Error::from_status)?;
            let mut keys = block.pkeys();
            keys[index % KEYS_PER_BLOCK] = key;
            block.set_pkeys(keys);
            self.set_block(port, modifier, &block).map_err(Error::from_status)?;
        }
        Ok(())
    }

    /// Turns the enforcement of partitions on or off, both ways.
    pub(crate) fn enforce(&mut self, port: PortId, is_on: bool) {
        self[port].info.set_partition_enforcement_inbound(is_on);
        self[port].info.set_partition_enforcement_outbound(is_on);
    }

    /// Drops a port's protection if its lease has run out. Nothing shows that but an SMP.
    pub(crate) fn review_lease(&mut self, port: PortId) {
        if self.leases.get(&port).is_some_and(|&end| end <= self.now) {
            self.leases.remove(&port);
            fitting(|| self[port].info.set_m_key_protect_bits(0));
        }
    }

    /// Counts a wrong M_Key, and starts the lease unless that is running or has no end.
    pub(crate) fn note_wrong_m_key(&mut self, port: PortId) {
        let info = &mut self[port].info;
        info.set_m_key_violations(info.m_key_violations().saturating_add(1));
        let period = Duration::from_secs(info.m_key_lease_period().into());
        if !period.is_zero() {
            self.leases.entry(port).or_insert(self.now.saturating_add(period));
        }
    }

    /// The right key shows that a manager is there.
    pub(crate) fn end_lease(&mut self, port: PortId) {
        self.leases.remove(&port);
    }
}
