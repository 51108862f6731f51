//! A port's tables, whole. Their blocks are read at the same time.

use super::SubnetAgent;
use crate::op::Batch;
use crate::types::{Guid, PKey};
use crate::wire::smp::{
    GuidInfo, PKeyTable, PortInfo, SlToVlMappingTable, VlArbitrationTable, VlWeight,
};
use crate::{Error, Operation};

/// The first blocks of the two arbitration tables, each of which has at most two.
const LOW_PRIORITY: u8 = 1;
const HIGH_PRIORITY: u8 = 3;
const MAX_TURNS: u8 = 64;

/// The two tables of a port's lane arbiter, each as long as the port's capacity for it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct VlArbitration {
    low: Vec<VlWeight>,
    high: Vec<VlWeight>,
}

impl VlArbitration {
    /// The turns of low priority.
    pub fn low(&self) -> &[VlWeight] {
        &self.low
    }

    /// The turns of high priority.
    pub fn high(&self) -> &[VlWeight] {
        &self.high
    }
}

impl SubnetAgent {
    /// Every entry of a port's P_Key table. Partition 0 marks an unused one.
    pub fn pkeys(self, port: u8) -> impl Operation<Output = Vec<PKey>, Error = Error> {
        self.having_tables_of(port, self.switch_info(port != 0)).and_then(move |switch| {
            let external = switch.map(|switch| switch.partition_enforcement_cap());
            let capacity = external.unwrap_or(self.node.partition_cap());
            let get = move |block| PKeyTable::get(self.address, port, block);
            Ok(entries(capacity, get, PKeyTable::pkeys))
        })
    }

    /// Every entry of the GUID table of the port that the address leads to; `None` if unused.
    pub fn guids(self) -> impl Operation<Output = Vec<Option<Guid>>, Error = Error> {
        PortInfo::get(self.address, 0).and_then(move |info| {
            let get = move |block| GuidInfo::get(self.address, block as u8);
            Ok(entries(info.guid_cap().into(), get, |block| block.guids().map(Guid::assigned)))
        })
    }

    /// The lane of each service level for packets that leave by `output`.
    ///
    /// A switch has a row for each input port, from 0. Any other node has one row.
    pub fn sl_to_vl(self, output: u8) -> impl Operation<Output = Vec<[u8; 16]>, Error = Error> {
        let (last, out) = if self.is_switch() { (self.node.num_ports(), output) } else { (0, 0) };
        let rows = (0..=last).map(|input| SlToVlMappingTable::get(self.address, input, out));
        self.having_tables_of(output, Batch::new(rows).all())
            .map(|rows| rows.iter().map(SlToVlMappingTable::vls).collect())
    }

    /// A port's arbitration tables, or `None` for a switch's port 0 that is not enhanced.
    pub fn vl_arbitration(
        self,
        port: u8,
    ) -> impl Operation<Output = Option<VlArbitration>, Error = Error> {
        let table = move |first: u8, capacity: u8| {
            let get = move |block| VlArbitrationTable::get(self.address, port, first + block as u8);
            entries(capacity.min(MAX_TURNS).into(), get, VlArbitrationTable::entries)
        };
        let tables = PortInfo::get(self.address, port).and_then(move |info| {
            let low = table(LOW_PRIORITY, info.vl_arbitration_low_cap());
            let high = table(HIGH_PRIORITY, info.vl_arbitration_high_cap());
            Ok(low.try_join(high).map(|(low, high)| VlArbitration { low, high }))
        });
        self.having_tables_of(port, self.switch_info(port == 0)).and_then(|switch| {
            Ok(switch.is_none_or(|switch| switch.enhanced_port0()).then_some(tables))
        })
    }
}

/// The first `capacity` entries of a table that has `N` in each block.
fn entries<O: Operation<Error = Error>, T, const N: usize>(
    capacity: u16,
    get: impl Fn(u16) -> O,
    unpack: fn(&O::Output) -> [T; N],
) -> impl Operation<Output = Vec<T>, Error = Error> {
    Batch::new((0..capacity.div_ceil(N as u16)).map(get))
        .all()
        .map(move |blocks| blocks.iter().flat_map(unpack).take(capacity.into()).collect())
}
