//! From registers to records.

use std::ops::RangeInclusive;
use std::sync::Arc;

use ibmad::types::{LinkWidth, LinkWidths, Text};
use ibmad::wire::register::{
    self, Feature, PddrModule, PddrOperational, PhyState, PowerUnit, PpcntStatistics,
};
use ibmad::wire::vendor::GeneralInfo;

use super::memory::{LaneMap, Memory};
use super::module::PlainModule;
use super::question::{Answer, Question};
use super::*;

pub(super) fn node(node: &mut NodePhy, info: &GeneralInfo) {
    node.firmware = Some(info.firmware().to_string()).filter(|version| version != "0.0.0");
    node.psid = text(info.psid());
    node.uptime_seconds = Some(info.uptime().into()).filter(|&seconds| seconds > 0);
}

/// Firmware without the feature would answer in dBm, whatever it was asked.
pub(super) fn power_unit(memory: &Memory) -> PowerUnit {
    if memory.has(Feature::MICROWATTS) { PowerUnit::Microwatts } else { PowerUnit::Dbm }
}

pub(super) fn port(
    port: &mut PortPhy,
    bins: &mut Vec<[u8; 2]>,
    memory: &mut Memory,
    question: Question,
    answer: Answer,
) {
    match answer {
        Answer::State(page) => state(port, &page),
        Answer::Errors(group) => port.errors = Some(errors(&group, port.lanes(), memory)),
        // A monitor without a window is off, and its limits are whatever was left in them.
        Answer::Limit(monitor) if monitor.time_window() != 0 => {
            let limit = |rate| ber(rate).filter(|rate| rate.get() > 0.0);
            let (warning, alarm) = (limit(monitor.warning()), limit(monitor.alarm()));
            let limits = Arc::make_mut(&mut port.limits);
            let slot = match question {
                Question::RawLimit => &mut limits.raw,
                Question::EffectiveLimit => &mut limits.effective,
                _ => &mut limits.symbol,
            };
            *slot = warning.or(alarm).map(|_| BerLimit { warning, alarm });
        }
        Answer::Bins(layout) if layout.active_hist_type() != 0 => {
            let edges = layout.low_val().into_iter().zip(layout.high_val()).map(<[u8; 2]>::from);
            *bins = edges.take(layout.num_of_bins().into()).collect();
        }
        Answer::Histogram(group) => {
            let bin = |([fewest, most], codewords): ([u8; 2], u64)| Bin { fewest, most, codewords };
            port.histogram = std::mem::take(bins).into_iter().zip(group.hist()).map(bin).collect();
        }
        Answer::Retransmissions(group) => {
            port.retransmissions = Some(Box::new(Retransmissions {
                received: group.plr_rcv_codes(),
                received_with_errors: group.plr_rcv_code_err(),
                uncorrectable: group.plr_rcv_uncorrectable_code(),
                sent: group.plr_xmit_codes(),
                resent: group.plr_xmit_retry_codes(),
                events: group.plr_xmit_retry_events(),
            }));
        }
        Answer::Downs(group) => port.link_downs = Some(group.link_down_events()),
        Answer::LastDown(page) => {
            let (reason, peer_reason) = (page.local_reason_opcode(), page.remote_reason_opcode());
            let is_deliberate =
                matches!(page.down_intent(), 1 | 2).then(|| page.down_intent() == 1);
            let down = LinkDown { reason, peer_reason, blame: page.down_blame(), is_deliberate };
            port.last_down = (reason.get() != 0 || peer_reason.get() != 0).then_some(down);
        }
        Answer::Advice(page) => {
            port.advice =
                Some(Box::new(Advice { code: page.monitor_opcode(), text: text(page.message()) }));
        }
        Answer::Lanes(map) => {
            // Most nodes are adapters, with only one.
            memory.lanes.reserve_exact(usize::from(memory.lanes.is_empty()));
            memory.lanes.push(LaneMap::new(port.port, &map));
        }
        Answer::Module(page) if page.cable_type() != CableType::UNPLUGGED => {
            let mapped = memory.lanes_of(port.port).unwrap_or_default();
            // The lanes beyond a link's width are dark by design.
            let used = &mapped[..port.lanes().unwrap_or(usize::MAX).min(mapped.len())];
            port.module = module(&page, used, power_unit(memory)).map(Box::new);
        }
        _ => {}
    }
}

fn state(port: &mut PortPhy, page: &PddrOperational) {
    port.is_up = matches!(page.phy_mngr_fsm_state(), PhyState::ACTIVE | PhyState::LINK_UP);
    let is_active = |it: &LinkWidth| it.lanes().map(u16::from) == Some(page.link_width_active());
    let width = LinkWidths::all().widths().find(is_active);
    port.width = width.or(port.width).filter(|_| port.is_up);
    port.speed = page.speed().or(port.speed).filter(|_| port.is_up);
    port.fec = port.is_up.then(|| page.fec_mode_active());
}

fn errors(group: &PpcntStatistics, lanes: Option<usize>, memory: &Memory) -> BitErrors {
    let by_lane = group.phy_raw_errors_lane();
    let lane = |(raw_errors, rate)| LaneErrors { raw_ber: ber(rate), raw_errors };
    BitErrors {
        seconds: group.time_since_last_clear() as f64 / 1e3,
        bits: group.phy_received_bits(),
        raw_ber: ber(group.raw_ber()),
        effective_ber: ber(group.effective_ber()),
        symbol_ber: ber(group.symbol_ber()).filter(|_| memory.has(Feature::SYMBOL_BER)),
        raw_errors: by_lane
            .into_iter()
            .take(lanes.unwrap_or(usize::MAX))
            .try_fold(0, u64::checked_add),
        effective_errors: memory
            .has(Feature::EFFECTIVE_ERRORS)
            .then(|| group.phy_effective_errors()),
        symbol_errors: Some(group.phy_symbol_errors()),
        lanes: by_lane
            .into_iter()
            .zip(group.lane_ber())
            .map(lane)
            .take(lanes.unwrap_or(0))
            .collect(),
    }
}

/// A page that names nothing is of an empty cage.
fn module(page: &PddrModule, used: &[[u8; 2]], unit: PowerUnit) -> Option<Module> {
    let gauge = |values: Option<[f64; 8]>, lane: u8, limits: Option<RangeInclusive<f64>>| {
        Some(Gauge::new(*values?.get(usize::from(lane))?, limits))
    };
    let lane = |&[rx, tx]: &[u8; 2]| Lane {
        rx_milliwatts: gauge(page.rx_milliwatts(unit), rx, page.rx_limits(unit)),
        tx_milliwatts: gauge(page.tx_milliwatts(unit), tx, page.tx_limits(unit)),
        bias_milliamps: gauge(page.bias_milliamps(), tx, page.bias_limits()),
    };
    let mut lanes = Vec::from_iter(used.iter().map(lane));
    if lanes.iter().all(|it| it.rx_milliwatts.or(it.tx_milliwatts).or(it.bias_milliamps).is_none())
    {
        lanes = Vec::new();
    }
    let module = PlainModule {
        vendor: text(page.vendor()),
        part: text(page.part_number()),
        serial: text(page.serial_number()),
        revision: text(page.revision()),
        firmware: page.firmware().map(|version| version.to_string()),
        kind: page.cable_type(),
        form: page.cable_identifier(),
        technology: page.technology().map(str::to_owned),
        length_metres: page.length_metres(),
        wavelength_nm: Some(page.wavelength()).filter(|&nm| nm > 0),
        celsius: page.celsius().map(|value| Gauge::new(value, page.celsius_limits())),
        volts: page.volts().map(|value| Gauge::new(value, page.volts_limits())),
        lanes,
    };
    let is_named = module.vendor.is_some() || module.part.is_some() || module.serial.is_some();
    (is_named || module.kind.get() != 0).then(|| module.into())
}

fn ber(rate: register::Ber) -> Option<Ber> {
    rate.rate().map(Ber::new)
}

pub(super) fn text(text: Text<'_>) -> Option<String> {
    Some(text.to_string().trim().to_owned()).filter(|text| !text.is_empty())
}
