//! Where each [`Counter`] lives, which bit clears it and which capability it needs.

use super::{
    Capabilities, PortCounters, PortCountersExtended, PortRcvErrorDetails, PortXmitDiscardDetails,
};
use crate::types::{Count, Counter, Counters};
use crate::wire::{Attribute, Field, bits};

/// An attribute that carries some of the standard [`Counter`]s. This trait is sealed.
pub trait CounterAttribute: Attribute + Copy + Default + sealed::Table {
    /// The counters that this attribute carries on an agent with these capabilities.
    fn offered(capabilities: Capabilities) -> impl Iterator<Item = Counter> {
        valid_rows::<Self>(capabilities).map(|row| row.counter)
    }

    /// The values of the counters that the agent has. The others are absent, not 0.
    fn counters(&self, capabilities: Capabilities) -> Counters {
        let count = |field: Field<Self>| {
            Count::new(bits::load(self.bytes(), field.offset(), field.width()), field.width() as u8)
        };
        valid_rows(capabilities).map(|row| (row.counter, count(row.field))).collect()
    }

    /// Stores a counter as an agent would: a value that is too large stops at all ones. A counter
    /// that this attribute lacks is ignored.
    fn set_counter(&mut self, counter: Counter, value: u64) {
        if let Some(Row { field, .. }) = Self::ROWS.iter().find(|row| row.counter == counter) {
            let value = value.min(u64::MAX >> (64 - field.width()));
            bits::store(self.bytes_mut(), field.offset(), field.width(), value);
        }
    }

    /// The data of a Set that clears these counters of `port` and no others. `None` if, on this
    /// agent, the attribute carries none of them.
    #[doc(alias = "performance_reset_via")]
    fn clearing(
        port: u8,
        counters: impl IntoIterator<Item = Counter>,
        capabilities: Capabilities,
    ) -> Option<Self> {
        let find = |counter| valid_rows::<Self>(capabilities).find(|row| row.counter == counter);
        let mask = counters.into_iter().filter_map(find).fold(0, |mask, row| mask | 1 << row.bit);
        (mask != 0).then(|| Self::selecting(port, mask))
    }

    /// The counters that a Set with this data clears.
    fn selected(&self) -> impl Iterator<Item = Counter> {
        let mask = self.select_mask();
        Self::ROWS.iter().filter(move |row| mask >> row.bit & 1 != 0).map(|row| row.counter)
    }
}

fn valid_rows<A: sealed::Table>(mut has: Capabilities) -> impl Iterator<Item = &'static Row<A>> {
    if has.contains(Capabilities::EXTENDED_WIDTH) {
        has |= Capabilities::EXTENDED_WIDTH_NO_IETF;
    }
    A::ROWS.iter().filter(move |row| has.contains(row.needs))
}

use sealed::Row;

mod sealed {
    use super::{Capabilities, Counter, Field};

    #[derive(Debug)]
    pub struct Row<A> {
        pub(super) counter: Counter,
        pub(super) field: Field<A>,
        /// The bit of `CounterSelect`, or from 16 on of `CounterSelect2`.
        pub(super) bit: u8,
        pub(super) needs: Capabilities,
    }

    pub trait Table: Sized + 'static {
        const ROWS: &'static [Row<Self>];

        fn selecting(port: u8, mask: u64) -> Self;

        fn select_mask(&self) -> u64;
    }
}

macro_rules! counters {
    ($name:ident $(+ $get2:ident, $set2:ident)? {
        $($bit:literal: $counter:ident in $field:ident $(if $($needs:ident)&+)?;)*
    }) => {
        impl CounterAttribute for $name {}

        impl sealed::Table for $name {
            const ROWS: &'static [Row<Self>] = &[$(Row {
                counter: Counter::$counter,
                field: Self::$field,
                bit: $bit,
                needs: Capabilities::empty()$($(.union(Capabilities::$needs))+)?,
            }),*];

            fn selecting(port: u8, mask: u64) -> Self {
                let mut data = Self::default();
                data.set_port_select(port);
                data.set_counter_select(mask as u16);
                $(data.$set2((mask >> 16) as _);)?
                data
            }

            fn select_mask(&self) -> u64 {
                u64::from(self.counter_select()) $(| u64::from(self.$get2()) << 16)?
            }
        }
    };
}

counters!(PortCounters + counter_select2, set_counter_select2 {
    0: SYMBOL_ERRORS in SYMBOL_ERROR_COUNTER;
    1: LINK_ERROR_RECOVERIES in LINK_ERROR_RECOVERY_COUNTER;
    2: LINK_DOWNED in LINK_DOWNED_COUNTER;
    3: RCV_ERRORS in PORT_RCV_ERRORS;
    4: RCV_REMOTE_PHYSICAL_ERRORS in PORT_RCV_REMOTE_PHYSICAL_ERRORS;
    5: RCV_SWITCH_RELAY_ERRORS in PORT_RCV_SWITCH_RELAY_ERRORS;
    6: XMIT_DISCARDS in PORT_XMIT_DISCARDS;
    7: XMIT_CONSTRAINT_ERRORS in PORT_XMIT_CONSTRAINT_ERRORS;
    8: RCV_CONSTRAINT_ERRORS in PORT_RCV_CONSTRAINT_ERRORS;
    9: LOCAL_LINK_INTEGRITY_ERRORS in LOCAL_LINK_INTEGRITY_ERRORS;
    10: EXCESSIVE_BUFFER_OVERRUNS in EXCESSIVE_BUFFER_OVERRUN_ERRORS;
    11: VL15_DROPPED in VL15_DROPPED;
    12: XMIT_DATA in PORT_XMIT_DATA;
    13: RCV_DATA in PORT_RCV_DATA;
    14: XMIT_PACKETS in PORT_XMIT_PKTS;
    15: RCV_PACKETS in PORT_RCV_PKTS;
    16: XMIT_WAIT in PORT_XMIT_WAIT if XMIT_WAIT;
    17: QP1_DROPPED in QP1_DROPPED if QP1_DROPPED;
});

counters!(PortCountersExtended + counter_select2, set_counter_select2 {
    0: XMIT_DATA in PORT_XMIT_DATA if EXTENDED_WIDTH_NO_IETF;
    1: RCV_DATA in PORT_RCV_DATA if EXTENDED_WIDTH_NO_IETF;
    2: XMIT_PACKETS in PORT_XMIT_PKTS if EXTENDED_WIDTH_NO_IETF;
    3: RCV_PACKETS in PORT_RCV_PKTS if EXTENDED_WIDTH_NO_IETF;
    4: UNICAST_XMIT_PACKETS in PORT_UNICAST_XMIT_PKTS if EXTENDED_WIDTH;
    5: UNICAST_RCV_PACKETS in PORT_UNICAST_RCV_PKTS if EXTENDED_WIDTH;
    6: MULTICAST_XMIT_PACKETS in PORT_MULTICAST_XMIT_PKTS if EXTENDED_WIDTH;
    7: MULTICAST_RCV_PACKETS in PORT_MULTICAST_RCV_PKTS if EXTENDED_WIDTH;
    16: SYMBOL_ERRORS in SYMBOL_ERROR_COUNTER if EXTENDED_ERRORS;
    17: LINK_ERROR_RECOVERIES in LINK_ERROR_RECOVERY_COUNTER if EXTENDED_ERRORS;
    18: LINK_DOWNED in LINK_DOWNED_COUNTER if EXTENDED_ERRORS;
    19: RCV_ERRORS in PORT_RCV_ERRORS if EXTENDED_ERRORS;
    20: RCV_REMOTE_PHYSICAL_ERRORS in PORT_RCV_REMOTE_PHYSICAL_ERRORS if EXTENDED_ERRORS;
    21: RCV_SWITCH_RELAY_ERRORS in PORT_RCV_SWITCH_RELAY_ERRORS if EXTENDED_ERRORS;
    22: XMIT_DISCARDS in PORT_XMIT_DISCARDS if EXTENDED_ERRORS;
    23: XMIT_CONSTRAINT_ERRORS in PORT_XMIT_CONSTRAINT_ERRORS if EXTENDED_ERRORS;
    24: RCV_CONSTRAINT_ERRORS in PORT_RCV_CONSTRAINT_ERRORS if EXTENDED_ERRORS;
    25: LOCAL_LINK_INTEGRITY_ERRORS in LOCAL_LINK_INTEGRITY_ERRORS if EXTENDED_ERRORS;
    26: EXCESSIVE_BUFFER_OVERRUNS in EXCESSIVE_BUFFER_OVERRUN_ERRORS if EXTENDED_ERRORS;
    27: VL15_DROPPED in VL15_DROPPED if EXTENDED_ERRORS;
    28: XMIT_WAIT in PORT_XMIT_WAIT if EXTENDED_ERRORS & XMIT_WAIT;
    29: QP1_DROPPED in QP1_DROPPED if EXTENDED_ERRORS & QP1_DROPPED;
});

counters!(PortRcvErrorDetails {
    0: LOCAL_PHYSICAL_ERRORS in PORT_LOCAL_PHYSICAL_ERRORS;
    1: MALFORMED_PACKET_ERRORS in PORT_MALFORMED_PACKET_ERRORS;
    2: BUFFER_OVERRUN_ERRORS in PORT_BUFFER_OVERRUN_ERRORS;
    3: DLID_MAPPING_ERRORS in PORT_DLID_MAPPING_ERRORS;
    4: VL_MAPPING_ERRORS in PORT_VL_MAPPING_ERRORS;
    5: LOOPING_ERRORS in PORT_LOOPING_ERRORS;
});

counters!(PortXmitDiscardDetails {
    0: INACTIVE_DISCARDS in PORT_INACTIVE_DISCARDS;
    1: NEIGHBOR_MTU_DISCARDS in PORT_NEIGHBOR_MTU_DISCARDS;
    2: SWITCH_LIFETIME_DISCARDS in PORT_SW_LIFETIME_LIMIT_DISCARDS;
    3: HOQ_LIFETIME_DISCARDS in PORT_SW_HOQ_LIFETIME_LIMIT_DISCARDS;
});
