//! Widths, speeds and the training of links.

use ibmad::types::{Counter, LinkSpeed, LinkSpeeds, LinkWidth, LinkWidths, PhysState, PortState};
use ibmad::wire::RangeError;
use ibmad::wire::smp::PortSpeeds;

use super::routing::Routing;
use super::subnet::{Port, PortId, Subnet};

// The speed behind each bit of a PortInfo field, from bit 0.
const BASE: &[LinkSpeed] = &[LinkSpeed::SDR, LinkSpeed::DDR, LinkSpeed::QDR];
const EXTENDED: &[LinkSpeed] = &[LinkSpeed::FDR, LinkSpeed::EDR, LinkSpeed::HDR, LinkSpeed::NDR];
const EXTENDED2: &[LinkSpeed] = &[LinkSpeed::XDR];

fn mask(field: &[LinkSpeed], wanted: impl Fn(LinkSpeed) -> bool) -> u8 {
    field.iter().rev().fold(0, |mask, &speed| mask << 1 | u8::from(wanted(speed)))
}

/// Runs setters whose values are known to fit.
pub(super) fn fitting(set: impl FnOnce() -> Result<(), RangeError>) {
    let outcome = set();
    debug_assert_eq!(outcome, Ok(()));
}

impl Port {
    /// Supports and enables this width and speed, and the usual lesser ones.
    pub(super) fn offer(&mut self, width: LinkWidth, speed: LinkSpeed) {
        let mut widths = LinkWidths::X1 | width.into();
        if width >= LinkWidth::X4 {
            widths |= LinkWidths::X4;
        }
        if width >= LinkWidth::X2 && speed >= LinkSpeed::HDR {
            widths |= LinkWidths::X2;
        }
        let info = &mut self.info;
        info.set_link_width_supported(widths);
        info.set_link_width_enabled(widths);
        let offered = |field| mask(field, |other| other <= speed);
        fitting(|| {
            info.set_link_speed_supported(offered(BASE))?;
            info.set_link_speed_enabled(offered(BASE))?;
            info.set_link_speed_ext_supported(offered(EXTENDED))?;
            info.set_link_speed_ext_enabled(offered(EXTENDED))?;
            info.set_link_speed_ext_supported2(offered(EXTENDED2))?;
            info.set_link_speed_ext_enabled2(offered(EXTENDED2))
        });
        if speed == LinkSpeed::FDR10 {
            let mlnx = self.mlnx_info.get_or_insert_default();
            mlnx.set_link_speed_supported(1);
            mlnx.set_link_speed_enabled(1);
        }
    }

    /// Shows this width and speed as active. As on hardware, the older fields show their fastest.
    pub(super) fn run_at(&mut self, width: LinkWidth, speed: LinkSpeed) {
        let info = &mut self.info;
        info.set_link_width_active(width);
        let active = |field, most| mask(field, |other| other == speed.min(most));
        fitting(|| {
            info.set_link_speed_active(active(BASE, LinkSpeed::QDR))?;
            info.set_link_speed_ext_active(active(EXTENDED, LinkSpeed::NDR))?;
            info.set_link_speed_ext_active2(active(EXTENDED2, LinkSpeed::XDR))
        });
        if speed == LinkSpeed::FDR10 || self.mlnx_info.is_some() {
            let is_fdr10 = u8::from(speed == LinkSpeed::FDR10);
            self.mlnx_info.get_or_insert_default().set_link_speed_active(is_fdr10);
        }
    }

    /// A code too wide for its field leaves the field as it is.
    pub(super) fn enter(&mut self, state: PortState, physical: PhysState) {
        let _ = self.info.set_port_state(state);
        let _ = self.info.set_port_physical_state(physical);
    }

    fn is_disabled(&self) -> bool {
        self.info.port_physical_state() == PhysState::DISABLED
    }
}

impl Subnet {
    pub(super) fn speeds(&self, port: PortId) -> PortSpeeds {
        self[port].info.speeds(&self[self.end_port(port)].info, self[port].mlnx_info.as_deref())
    }

    /// This port, and the other end of its cable.
    pub(super) fn ends(&self, port: PortId) -> impl Iterator<Item = PortId> + use<> {
        [port].into_iter().chain(self[port].cable.filter(|&peer| peer != port))
    }

    /// Takes a link down at both ends, which count that.
    pub(super) fn take_down(&mut self, port: PortId) {
        for end in self.ends(port) {
            let end = &mut self[end];
            if end.info.port_state() != PortState::DOWN {
                let count = end.counts.entry(Counter::LINK_DOWNED).or_default();
                *count = count.saturating_add(1);
            }
            let physical = if end.is_disabled() { PhysState::DISABLED } else { PhysState::POLLING };
            end.enter(PortState::DOWN, physical);
        }
        self.routing = Routing::default();
    }

    /// Brings a link up at the best that both ends enable, if they have anything in common.
    pub(super) fn train(&mut self, port: PortId) {
        let Some(peer) = self[port].cable else { return };
        let widths = self[port].info.link_width_enabled() & self[peer].info.link_width_enabled();
        let speeds: LinkSpeeds =
            self.speeds(port).enabled().intersection(self.speeds(peer).enabled());
        if let (Some(width), Some(speed)) = (widths.widest(), speeds.fastest())
            && !self[port].is_disabled()
            && !self[peer].is_disabled()
        {
            let state = if self.master().is_some() { PortState::ACTIVE } else { PortState::INIT };
            for end in [port, peer] {
                self[end].run_at(width, speed);
                self[end].enter(state, PhysState::LINK_UP);
            }
            self.routing = Routing::default();
        }
    }
}
