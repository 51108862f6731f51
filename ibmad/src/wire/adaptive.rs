//! What NVIDIA's subnet management attributes tell of adaptive routing and of a port's health.
//!
//! The layouts are those of NVIDIA's OpenSM. **No tool and no firmware has confirmed them.** Ask
//! only [NVIDIA's devices](super::vendor::has_vendor_registers).
//!
//! ```no_run
//! use ibmad::wire::DrPath;
//! use ibmad::wire::adaptive::{ArInfo, VendorCapabilities};
//!
//! # let mut client = ibmad::Client::open(Default::default())?;
//! let switch: DrPath = "0,1".parse()?;
//! if client.run(VendorCapabilities::get(switch))?.has_adaptive_routing() {
//!     println!("levels {:#06x}", client.run(ArInfo::get(switch))?.adaptive_levels());
//! }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

use core::fmt;

use super::Layout;
use super::vendor::MlnxExtPortInfo;

layout! {
    /// Which of NVIDIA's subnet management attributes a node has: part 4 of its GeneralInfo.
    pub struct VendorCapabilities[64]: SUBNET, 0xff17 {
        /// Capability n is bit n % 32 of word n / 32.
        capability_mask, set_capability_mask, CAPABILITY_MASK: u32, 0, 32, "CapabilityMask" * 4, Hex;
    }
}

impl VendorCapabilities {
    /// Whether a switch answers [`ArInfo`].
    pub fn has_adaptive_routing(&self) -> bool {
        self.capability_mask()[0] >> 1 & 1 != 0
    }

    /// Whether the node answers [`MlnxExtPortInfo`].
    pub fn has_ext_port_info(&self) -> bool {
        self.capability_mask()[0] >> 9 & 1 != 0
    }
}

layout! {
    /// Whether a switch routes adaptively.
    #[doc(alias = "ARInfo")]
    pub struct ArInfo[64]: SUBNET, 0xff20 {
        /// Whether that goes by service level.
        by_sl, set_by_sl, BY_SL: bool, 3, 1, "BySL", Decimal;
        /// Whether it is on.
        enabled, set_enabled, ENABLED: bool, 31, 1, "Enabled", Decimal;
        /// A bit for each level that has it, if it goes by level.
        sl_mask, set_sl_mask, SL_MASK: u16, 64, 16, "SLMask", Hex;
    }
}

impl ArInfo {
    /// A bit for each service level whose packets are routed adaptively: 0 if it is off.
    pub fn adaptive_levels(&self) -> u16 {
        match (self.enabled(), self.by_sl()) {
            (false, _) => 0,
            (true, false) => u16::MAX,
            (true, true) => self.sl_mask(),
        }
    }
}

/// Why firmware has marked a port as unhealthy. It prints in words, or else as its code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct UnhealthyReason(u8);

impl UnhealthyReason {
    /// Wraps a code.
    pub const fn new(code: u8) -> Self {
        Self(code)
    }

    /// The code.
    pub const fn get(self) -> u8 {
        self.0
    }

    /// The reason in words, if the code is known.
    pub const fn name(self) -> Option<&'static str> {
        Some(match self.0 {
            2 => "credit watchdog",
            3 => "symmetry",
            4 => "raw BER",
            5 => "effective BER",
            6 => "symbol BER",
            8 => "contain and drain",
            _ => return None,
        })
    }

    /// Whether the reason is the port's bit error rate, and so its cable.
    pub const fn is_bit_errors(self) -> bool {
        matches!(self.0, 4..=6)
    }
}

impl fmt::Display for UnhealthyReason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.name() {
            Some(name) => f.pad(name),
            None => write!(f, "reason {}", self.0),
        }
    }
}

// This has no row in the table, which prints as rdma-core prints it.
impl MlnxExtPortInfo {
    /// Whether the firmware tells the port's health at all.
    pub fn tells_health(&self) -> bool {
        self.bytes()[6] != 0
    }

    /// Why the firmware has marked the port as unhealthy, if it has.
    pub fn unhealthy_reason(&self) -> Option<UnhealthyReason> {
        let code = self.bytes()[6];
        (code > 1).then_some(UnhealthyReason(code))
    }
}
