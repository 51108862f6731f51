//! What is read of one port.

use ibmad::wire::Key;
use ibmad::wire::smp::PortInfo;

use super::Membership;
use crate::types::{CapabilityMask, PortState};

/// The partitions of one port, and what guards it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct PortSecurity {
    pkeys: Membership,
    is_configured: bool,
    enforces_inbound: bool,
    enforces_outbound: bool,
    is_manager: bool,
    is_master: bool,
    protection: Option<Protection>,
    violations: Violations,
}

/// How an end port guards its settings.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Protection {
    /// Whether it has an M_Key. The SA does not tell, and neither does a port at level 1.
    pub has_m_key: Option<bool>,
    /// What a request without the key may read: at 0 everything, the key included; at 1 all but
    /// the key; at 2 and 3 nothing.
    pub level: u8,
    /// The seconds from a wrong key until the level drops to 0, unless a manager comes first. With
    /// 0 it never does.
    pub lease_seconds: u16,
}

/// The packets that a port has dropped for their keys. Each count stops at 65,535.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Violations {
    /// SMPs with a wrong M_Key.
    pub m_key: u16,
    /// Packets of a partition that the port is not in.
    pub p_key: u16,
}

impl PortSecurity {
    /// A switch's external port, on which only the fields of partitions are valid.
    pub(super) fn of_edge(info: &PortInfo, pkeys: Membership) -> Self {
        Self {
            pkeys,
            is_configured: !matches!(info.port_state(), PortState::DOWN | PortState::INIT),
            enforces_inbound: info.partition_enforcement_inbound(),
            enforces_outbound: info.partition_enforcement_outbound(),
            is_manager: false,
            is_master: false,
            protection: None,
            violations: Violations { m_key: 0, p_key: info.pkey_violations() },
        }
    }

    /// `shows_key` is false for a PortInfo whose M_Key has been blanked.
    pub(super) fn of_end_port(info: &PortInfo, pkeys: Membership, shows_key: bool) -> Self {
        let (level, has_key) = (info.m_key_protect_bits(), info.m_key() != Key::default());
        // At level 1, a port shows 0 to whoever lacks its key.
        let has_m_key = (shows_key && (has_key || level != 1)).then_some(has_key);
        let is_master = info.lid().is_unicast() && info.lid() == info.master_sm_lid();
        Self {
            is_manager: is_master || info.capability_mask().contains(CapabilityMask::IS_SM),
            is_master,
            protection: Some(Protection {
                has_m_key,
                level,
                lease_seconds: info.m_key_lease_period(),
            }),
            violations: Violations {
                m_key: info.m_key_violations(),
                p_key: info.pkey_violations(),
            },
            ..Self::of_edge(info, pkeys)
        }
    }

    /// The partitions in its P_Key table.
    pub fn pkeys(&self) -> &Membership {
        &self.pkeys
    }

    /// Whether a subnet manager has brought it past Init. Until then it carries no data, and its
    /// table is the one that it started with.
    pub fn is_configured(&self) -> bool {
        self.is_configured
    }

    /// Whether a switch's port drops what its host sends in a partition that its table lacks.
    pub fn enforces_inbound(&self) -> bool {
        self.enforces_inbound
    }

    /// Whether it drops such packets on their way to the host.
    pub fn enforces_outbound(&self) -> bool {
        self.enforces_outbound
    }

    /// Whether a subnet manager runs on it, as master or not.
    pub fn is_manager(&self) -> bool {
        self.is_manager
    }

    /// Whether it is the master's port, which `partitions.conf` calls `SELF`.
    pub fn is_master(&self) -> bool {
        self.is_master
    }

    /// How it guards its settings. A switch has that on port 0 only.
    pub fn protection(&self) -> Option<Protection> {
        self.protection
    }

    /// The packets that it has dropped for their keys.
    pub fn violations(&self) -> Violations {
        self.violations
    }
}
