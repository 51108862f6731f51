//! The counters of the physical layer, which all follow from a receiver's bits and errors.

use std::array;

use ibmad::wire::register::*;

use super::{model, registers};
use crate::sim::state::{PortId, Receiver, Subnet, fitting, sound_lane_rate};

const BINS: u8 = 16;
const CODEWORD_BITS: f64 = 2720.0;

/// A rate as firmware gives it, to one digit.
pub(in crate::sim) fn ber(rate: f64) -> Ber {
    let text = format!("{:.0e}", rate.min(1.0));
    let parts = text.split_once('e').filter(|_| rate > 0.0).and_then(|(digit, exponent)| {
        Some(Ber::new(digit.parse().ok()?, exponent.trim_start_matches('-').parse().ok()?))
    });
    parts.unwrap_or(Ber::NO_ERRORS)
}

pub(super) struct Errors {
    receiver: Receiver,
    fec: FecMode,
    /// Those of each lane that is in use.
    raw: Vec<f64>,
    effective: f64,
    /// What the other end failed to repair, and so asked for again.
    peers_effective: f64,
}

impl Errors {
    pub(super) fn of(subnet: &Subnet, port: PortId) -> Self {
        let (receiver, (lanes, weak)) = (subnet.receiver(port), model::lanes(subnet, port));
        let lane_bits = receiver.counts.bits / lanes as f64;
        let raw = (0..lanes).map(|lane| {
            let rate = receiver.lane_rates.map_or(sound_lane_rate(port, lane), |rates| rates[lane]);
            let sound = rate * lane_bits;
            if lane == weak { sound + receiver.counts.raw_errors } else { sound }
        });
        let effective = |receiver: Receiver| receiver.counts.effective_errors;
        Self {
            receiver,
            fec: registers::fec(subnet, port),
            raw: raw.collect(),
            effective: effective(receiver),
            peers_effective: subnet.peer(port).map_or(0.0, |peer| effective(subnet.receiver(peer))),
        }
    }

    fn milliseconds(&self) -> u64 {
        self.receiver.counts.time.as_millis() as u64
    }

    fn codewords(&self) -> f64 {
        self.receiver.counts.bits / CODEWORD_BITS
    }

    fn corrected(&self) -> f64 {
        (self.raw.iter().sum::<f64>() - self.effective).max(0.0)
    }

    pub(super) fn statistics(&self, group: &mut PpcntStatistics) {
        let counts = self.receiver.counts;
        let rate =
            |errors: f64, bits: f64| if errors < 1.0 { Ber::NO_ERRORS } else { ber(errors / bits) };
        group.set_time_since_last_clear(self.milliseconds());
        // As on hardware, the count of bits wraps.
        group.set_phy_received_bits(counts.bits as u128 as u64);
        group.set_phy_symbol_errors(counts.symbol_errors as u64);
        group.set_phy_effective_errors(self.effective as u64);
        group.set_phy_corrected_bits(self.corrected() as u64);
        let lanes: [f64; 8] = array::from_fn(|lane| self.raw.get(lane).copied().unwrap_or(0.0));
        group.set_phy_raw_errors_lane(lanes.map(|errors| errors as u64));

        let by_lane = lanes.map(|errors| rate(errors, counts.bits / self.raw.len() as f64));
        let [raw, effective, symbol] = [lanes.iter().sum(), self.effective, counts.symbol_errors]
            .map(|errors| rate(errors, counts.bits));
        group.set_raw_ber_magnitude(raw.magnitude);
        group.set_effective_ber_magnitude(effective.magnitude);
        group.set_symbol_ber_magnitude(symbol.magnitude);
        group.set_raw_ber_magnitude_lane(by_lane.map(|ber| ber.magnitude));
        fitting(|| {
            group.set_raw_ber_coef(raw.coefficient)?;
            group.set_effective_ber_coef(effective.coefficient)?;
            group.set_symbol_ber_coef(symbol.coefficient)?;
            group.set_raw_ber_coef_lane(by_lane.map(|ber| ber.coefficient))
        });
    }

    pub(super) fn physical(&self, group: &mut PpcntPhysical) {
        let repaired = self.corrected().min(self.codewords());
        group.set_time_since_last_clear(self.milliseconds());
        group.set_symbol_errors(self.receiver.counts.symbol_errors as u64);
        group.set_rs_fec_corrected_blocks(repaired as u64);
        group.set_rs_fec_uncorrectable_blocks(self.effective as u64);
        group.set_rs_fec_no_errors_blocks((self.codewords() - repaired - self.effective) as u64);
        group.set_link_down_events(self.receiver.downs);
        group.set_intentional_link_down_events(self.receiver.downs);
    }

    pub(super) fn retransmission(&self, group: &mut PpcntRetransmission) {
        if self.fec.has_retransmission() {
            group.set_plr_rcv_codes(self.codewords() as u64);
            group.set_plr_rcv_code_err(self.effective as u64);
            group.set_plr_rcv_uncorrectable_code(self.effective as u64);
            group.set_plr_xmit_codes(self.codewords() as u64);
            group.set_plr_xmit_retry_codes((self.peers_effective * 8.0) as u64);
            group.set_plr_xmit_retry_events(self.peers_effective as u64);
        }
    }

    /// Errors fall on codewords at random, which gives Poisson's distribution.
    pub(super) fn histogram(&self, group: &mut PpcntHistogram) {
        let mean = self.corrected() / self.codewords().max(1.0);
        let (mut bins, mut count) = ([0; 21], self.codewords() * (-mean).exp());
        for errors in (0..BINS).filter(|_| self.fec != FecMode::NONE) {
            bins[usize::from(errors)] = count as u64;
            count *= mean / f64::from(errors + 1);
        }
        group.set_hist(bins);
    }
}

pub(super) fn bins(fec: FecMode, bins: &mut Pphcr) {
    if fec == FecMode::NONE {
        return;
    }
    // The low-latency codes repair up to 7 symbols, and the others up to 15.
    let (kind, count) = if fec.is_low_latency() { (2, BINS / 2) } else { (1, BINS) };
    let errors = array::from_fn(|bin| if bin < count.into() { bin as u8 } else { 0 });
    bins.set_num_of_bins(count);
    bins.set_hist_max_measurement(count - 1);
    fitting(|| {
        bins.set_active_hist_type(kind)?;
        bins.set_low_val(errors)?;
        bins.set_high_val(errors)
    });
}

pub(super) fn limits(monitor: &mut Ppbmp) -> Option<()> {
    let alarm = match monitor.monitor_group() {
        BerMonitor::RAW => 4,
        BerMonitor::EFFECTIVE => 11,
        BerMonitor::SYMBOL => 14,
        _ => return None,
    };
    monitor.set_alarm_th_exp(alarm);
    monitor.set_warning_th_exp(alarm + 1);
    monitor.set_normal_th_exp(alarm + 1);
    fitting(|| {
        monitor.set_time_window(1000)?;
        monitor.set_alarm_th_mantissa(1)?;
        monitor.set_warning_th_mantissa(5)?;
        monitor.set_normal_th_mantissa(1)
    });
    Some(())
}
