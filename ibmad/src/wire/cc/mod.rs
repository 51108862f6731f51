//! Congestion control attributes: when switches mark packets, and how hosts slow down.
//!
//! ```
//! use ibmad::wire::cc::CongestionControlTable;
//!
//! let mut table = CongestionControlTable::default();
//! table.entries_mut()[1].set_multiplier(40)?;
//! assert_eq!(table.entries()[1].multiplier(), 40);
//! # Ok::<(), ibmad::wire::RangeError>(())
//! ```

#![doc(alias = "cc_query_status_via", alias = "cc_config_status_via")]

use super::Key;

/// Gives a layout a run of smaller layouts, from a byte offset.
macro_rules! entries {
    ($(#[$doc:meta])* $name:ident: [$entry:ty; $count:literal] at $start:literal) => {
        impl $name {
            const ENTRY_BYTES: core::ops::Range<usize> = $start..$start + size_of::<[$entry; $count]>();

            $(#[$doc])*
            pub fn entries(&self) -> &[$entry] {
                zerocopy::FromBytes::ref_from_bytes(&self.0[Self::ENTRY_BYTES]).unwrap_or_default()
            }

            /// [`Self::entries`], to change them.
            pub fn entries_mut(&mut self) -> &mut [$entry] {
                zerocopy::FromBytes::mut_from_bytes(&mut self.0[Self::ENTRY_BYTES]).unwrap_or_default()
            }
        }

        const _: () = assert!($name::ENTRY_BYTES.end <= size_of::<$name>());
    };
}

mod log;
mod setting;

pub use log::*;
pub use setting::*;

layout! {
    /// What congestion control adds to the common header. Offsets count from the MAD's start.
    pub struct CcHeader[32] {
        /// The key that the target expects.
        #[doc(alias = "IB_CC_CCKEY_F")]
        cc_key, set_cc_key, CC_KEY: Key, 192, 64, "CC_Key", Key;
    }
}

layout! {
    /// What a node's congestion control supports.
    #[doc(alias = "IB_CC_ATTR_CONGESTION_INFO")]
    #[doc(alias = "mad_dump_cc_congestioninfo")]
    pub struct CongestionInfo[192]: CONGESTION, 0x0011 {
        /// Bit 0 says that a switch can detect credit starvation.
        #[doc(alias = "IB_CC_CONGESTION_INFO_F")]
        congestion_info, set_congestion_info, CONGESTION_INFO: u16, 0, 16, "CongestionInfo", Hex;
        /// The blocks in a CA's [`CongestionControlTable`].
        #[doc(alias = "IB_CC_CONGESTION_INFO_CONTROL_TABLE_CAP_F")]
        control_table_cap, set_control_table_cap, CONTROL_TABLE_CAP: u8, 16, 8, "ControlTableCap", Decimal;
    }
}

layout! {
    /// The key that protects a node's congestion settings.
    #[doc(alias = "IB_CC_ATTR_CONGESTION_KEY_INFO")]
    #[doc(alias = "mad_dump_cc_congestionkeyinfo")]
    pub struct CongestionKeyInfo[192]: CONGESTION, 0x0012 {
        /// The key.
        #[doc(alias = "IB_CC_CONGESTION_KEY_INFO_CC_KEY_F")]
        cc_key, set_cc_key, CC_KEY: Key, 0, 64, "CC_Key", Key;
        /// Whether reading the key needs the key.
        #[doc(alias = "IB_CC_CONGESTION_KEY_INFO_CC_KEY_PROTECT_BIT_F")]
        cc_key_protect_bit, set_cc_key_protect_bit, CC_KEY_PROTECT_BIT: bool, 64, 1, "CC_KeyProtectBit", Decimal;
        /// Seconds from a violation until protection lapses; 0 for never.
        #[doc(alias = "IB_CC_CONGESTION_KEY_INFO_CC_KEY_LEASE_PERIOD_F")]
        cc_key_lease_period, set_cc_key_lease_period, CC_KEY_LEASE_PERIOD: u16, 80, 16, "CC_KeyLeasePeriod", Decimal;
        /// Requests that had the wrong key.
        #[doc(alias = "IB_CC_CONGESTION_KEY_INFO_CC_KEY_VIOLATIONS_F")]
        cc_key_violations, set_cc_key_violations, CC_KEY_VIOLATIONS: u16, 96, 16, "CC_KeyViolations", Decimal;
    }
}

layout! {
    /// The clock by which a node logs congestion.
    #[doc(alias = "IB_CC_ATTR_TIMESTAMP")]
    #[doc(alias = "mad_dump_cc_timestamp")]
    pub struct Timestamp[192]: CONGESTION, 0x0018 {
        /// The time, in units of 1.024 µs.
        #[doc(alias = "IB_CC_TIMESTAMP_F")]
        timestamp, set_timestamp, TIMESTAMP: u32, 0, 32, "Timestamp", Decimal;
    }
}
