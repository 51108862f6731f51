//! What registers tell: bit errors, modules, sensors and firmware. Only what is not as new takes memory.

use std::ops::RangeInclusive;
use std::time::Duration;

use foldhash::HashMap;
use ibmad::wire::Key;
use ibmad::wire::register::{Ber, DownReason, FirmwareVersion};

use super::{NodeId, PortId, Subnet};

/// How long links have been up when the subnet starts: enough to judge their error rates.
const LINK_AGE: Duration = Duration::from_secs(3 * 60 * 60);
const DEVICE_AGE: Duration = Duration::from_secs(4 * 60 * 60);

/// The numbers of a switch's fans.
pub(crate) const FANS: RangeInclusive<u8> = 1..=12;

#[derive(Default)]
pub(crate) struct Physical {
    /// Whether anyone has read bit errors, and so could tell if their past were changed.
    pub(crate) was_read: bool,
    fans: HashMap<(NodeId, u8), u16>,
    receivers: HashMap<PortId, Receiver>,
    chips: HashMap<NodeId, Chip>,
    /// What was written to configuration spaces, by address.
    pub(crate) memory: HashMap<(NodeId, u32), u32>,
    pub(crate) counter_groups: HashMap<PortId, [u8; 8]>,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Chip {
    pub(crate) firmware: Option<FirmwareVersion>,
    pub(crate) lacks_registers: bool,
    pub(crate) vendor_key: Key,
    pub(crate) started: Option<Duration>,
    pub(crate) celsius: Option<i8>,
    pub(crate) is_supply_off: [bool; 2],
    /// A bit for each service level, where that is not as the subnet manager left it.
    pub(crate) adaptive_levels: Option<u16>,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct Receiver {
    pub(crate) counts: Counts,
    /// Up to when the counts go. `None` is when the link came up, before the subnet's time.
    counted_until: Option<Duration>,
    pub(super) rates: Rates,
    /// The raw rate of each lane, where a survey has told it.
    pub(crate) lane_rates: Option<[f64; 4]>,
    /// Whether its cable has been put right, so that what a survey read of it no longer holds.
    pub(crate) is_mended: bool,
    /// Of its weak lane.
    pub(crate) microwatts: Option<u16>,
    pub(crate) celsius: Option<i8>,
    /// This end's reason and the other's.
    pub(crate) last_down: Option<(DownReason, DownReason)>,
    pub(crate) downs: u32,
    /// The code of the reason for which the firmware has marked the port.
    pub(crate) unhealthy: Option<u8>,
}

/// Since the link came up. They have fractions, so that frequent reads lose none.
#[derive(Clone, Copy, Default)]
pub(crate) struct Counts {
    pub(crate) time: Duration,
    pub(crate) bits: f64,
    /// Those of the weak lane, beyond what a sound one has.
    pub(crate) raw_errors: f64,
    pub(crate) effective_errors: f64,
    pub(crate) symbol_errors: f64,
}

/// Errors for each bit of the link.
#[derive(Clone, Copy, Default)]
pub(super) struct Rates {
    /// On the weak lane, beyond what a sound one has.
    pub(super) raw: f64,
    pub(super) effective: f64,
    pub(super) symbol: f64,
}

/// The raw rate of a sound lane: from 1e-9 to 8e-9, as is usual for NDR.
pub(crate) fn sound_lane_rate(port: PortId, lane: usize) -> f64 {
    f64::from(1 + port.0.wrapping_add(lane as u32 * 3) % 8) * 1e-9
}

fn fraction(rate: Ber) -> f64 {
    rate.rate().unwrap_or(0.0).min(1.0)
}

impl Subnet {
    pub(crate) fn chip(&self, node: NodeId) -> Chip {
        self.physical.chips.get(&node).copied().unwrap_or_default()
    }

    pub(crate) fn chip_mut(&mut self, node: NodeId) -> &mut Chip {
        self.physical.chips.entry(node).or_default()
    }

    pub(crate) fn fan_rpm(&self, node: NodeId, fan: u8) -> u16 {
        let usual =
            8_000 + (node.0.wrapping_mul(53).wrapping_add(u32::from(fan) * 131) % 900) as u16;
        self.physical.fans.get(&(node, fan)).copied().unwrap_or(usual)
    }

    pub(crate) fn set_fan_rpm(&mut self, node: NodeId, fan: u8, rpm: u16) {
        self.physical.fans.insert((node, fan), rpm);
    }

    pub(crate) fn uptime(&self, node: NodeId) -> Duration {
        self.since(self.chip(node).started, DEVICE_AGE)
    }

    fn since(&self, time: Option<Duration>, before_start: Duration) -> Duration {
        time.map_or(self.now.saturating_add(before_start), |time| self.now.saturating_sub(time))
    }

    /// A port's receiver as of now.
    pub(crate) fn receiver(&self, port: PortId) -> Receiver {
        let mut receiver = self.physical.receivers.get(&port).copied().unwrap_or_default();
        let passed = self.since(receiver.counted_until.replace(self.now), LINK_AGE);
        if self.peer(port).is_some() {
            let lanes = self[port].info.link_width_active().lanes().unwrap_or(0);
            let speed = self.speeds(port).active();
            let rate = speed.map_or(0, |speed| speed.lane_signalling_rate().bits_per_second());
            let bits = f64::from(lanes) * rate as f64 * passed.as_secs_f64();
            let counts = &mut receiver.counts;
            counts.time = counts.time.saturating_add(passed);
            counts.bits += bits;
            counts.raw_errors += bits * receiver.rates.raw;
            counts.effective_errors += bits * receiver.rates.effective;
            counts.symbol_errors += bits * receiver.rates.symbol;
        }
        receiver
    }

    /// Must be called before a link changes its state, width or speed.
    pub(crate) fn receiver_mut(&mut self, port: PortId) -> &mut Receiver {
        let receiver = self.receiver(port);
        self.physical.receivers.entry(port).insert_entry(receiver).into_mut()
    }

    /// Sets the symbol rate, and the other two as a bad cable would have them. FEC makes a small
    /// rise of the raw rate a steep one after it.
    pub(crate) fn set_bit_errors(&mut self, port: PortId, symbol: Ber) {
        let symbol = fraction(symbol);
        let raw = symbol.powf(0.35) / 4.0;
        let effective = (symbol * 100.0).min(raw.max(symbol));
        self.set_rates(port, Rates { raw, effective, symbol });
    }

    pub(crate) fn set_error_rates(&mut self, port: PortId, rates: [Ber; 3]) {
        let [raw, effective, symbol] = rates.map(fraction);
        let sound = (0..4).map(|lane| sound_lane_rate(port, lane)).sum::<f64>() / 4.0;
        let rates = Rates { raw: (raw - sound).max(0.0), effective, symbol };
        if self.physical.was_read {
            self.receiver_mut(port).rates = rates;
        } else {
            self.set_rates(port, rates);
        }
    }

    /// The counts rise at once to what these rates would have made of them, and never fall.
    fn set_rates(&mut self, port: PortId, new: Rates) {
        let Receiver { counts, rates, .. } = self.receiver_mut(port);
        *rates = new;
        counts.raw_errors = counts.raw_errors.max(counts.bits * new.raw);
        counts.effective_errors = counts.effective_errors.max(counts.bits * new.effective);
        counts.symbol_errors = counts.symbol_errors.max(counts.bits * new.symbol);
    }

    /// Ends the faults of a port's cable. One that had errors is counted anew.
    pub(crate) fn mend(&mut self, port: PortId) {
        let receiver = self.receiver_mut(port);
        let Counts { raw_errors, effective_errors, symbol_errors, .. } = receiver.counts;
        if raw_errors + effective_errors + symbol_errors > 0.0 {
            receiver.counts = Counts::default();
        }
        (receiver.rates, receiver.microwatts, receiver.celsius) = (Rates::default(), None, None);
        (receiver.unhealthy, receiver.lane_rates, receiver.is_mended) = (None, None, true);
    }
}
