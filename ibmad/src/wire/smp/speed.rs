use super::PortInfo;
use crate::types::{CapabilityMask, CapabilityMask2, LinkSpeed, LinkSpeeds};
use crate::wire::vendor::MlnxExtPortInfo;

// The speed behind each bit of a field, from bit 0.
pub(crate) const BASE: &[LinkSpeed] = &[LinkSpeed::SDR, LinkSpeed::DDR, LinkSpeed::QDR];
pub(crate) const EXTENDED: &[LinkSpeed] =
    &[LinkSpeed::FDR, LinkSpeed::EDR, LinkSpeed::HDR, LinkSpeed::NDR];
pub(crate) const EXTENDED2: &[LinkSpeed] = &[LinkSpeed::XDR];
const VENDOR: &[LinkSpeed] = &[LinkSpeed::FDR10];

/// The value of LinkSpeedExtEnabled that turns the extended speeds off.
pub(crate) const EXTENDED_DISABLED: u8 = 30;

/// The speeds of one port, from [`PortInfo::speeds`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct PortSpeeds {
    active: Option<LinkSpeed>,
    enabled: LinkSpeeds,
    supported: LinkSpeeds,
}

impl PortSpeeds {
    /// The speed in use, if its code is known. It means nothing while the link is down.
    pub const fn active(self) -> Option<LinkSpeed> {
        self.active
    }

    /// The speeds that the link may use.
    pub const fn enabled(self) -> LinkSpeeds {
        self.enabled
    }

    /// The speeds that the port can use.
    pub const fn supported(self) -> LinkSpeeds {
        self.supported
    }
}

impl PortInfo {
    /// Works out the port's speeds.
    ///
    /// `masks` says which fields are valid: it is port 0 on a switch, and `self` elsewhere.
    /// Without `vendor`, an FDR10 link looks like QDR.
    #[doc(alias = "ibnd_get_agg_linkspeedext", alias = "ibnd_get_agg_linkspeedexten")]
    #[doc(alias = "ibnd_get_agg_linkspeedextsup", alias = "ibnd_get_agg_linkspeedext_field")]
    pub fn speeds(&self, masks: &Self, vendor: Option<&MlnxExtPortInfo>) -> PortSpeeds {
        let extended = masks.capability_mask().contains(CapabilityMask::EXTENDED_SPEEDS);
        let extended2 = extended && masks.has_capability2(CapabilityMask2::EXTENDED_SPEEDS2);
        let vendor = vendor.copied().unwrap_or_default();
        // Newest first: the first field that is not zero holds the active speed.
        let valid = |ext2: u8, ext: u8, fdr10: u8, base: u8| {
            [
                (EXTENDED2, if extended2 { ext2 } else { 0 }),
                (EXTENDED, if extended { ext } else { 0 }),
                (VENDOR, fdr10 & 1),
                (BASE, base),
            ]
        };
        let active = valid(
            self.link_speed_ext_active2(),
            self.link_speed_ext_active(),
            vendor.link_speed_active(),
            self.link_speed_active(),
        );
        let enabled = valid(
            self.link_speed_ext_enabled2(),
            Some(self.link_speed_ext_enabled())
                .filter(|&ext| ext != EXTENDED_DISABLED)
                .unwrap_or(0),
            vendor.link_speed_enabled(),
            self.link_speed_enabled(),
        );
        let supported = valid(
            self.link_speed_ext_supported2(),
            self.link_speed_ext_supported(),
            vendor.link_speed_supported(),
            self.link_speed_supported(),
        );
        PortSpeeds {
            active: active.into_iter().find(|&(_, code)| code != 0).and_then(one_speed),
            enabled: enabled.into_iter().flat_map(each_speed).collect(),
            supported: supported.into_iter().flat_map(each_speed).collect(),
        }
    }
}

pub(crate) fn one_speed((speeds, code): (&[LinkSpeed], u8)) -> Option<LinkSpeed> {
    speeds.get(code.trailing_zeros() as usize).copied().filter(|_| code.is_power_of_two())
}

pub(crate) fn each_speed((speeds, mask): (&[LinkSpeed], u8)) -> impl Iterator<Item = LinkSpeed> {
    speeds.iter().enumerate().filter(move |(bit, _)| mask >> bit & 1 != 0).map(|(_, &speed)| speed)
}
