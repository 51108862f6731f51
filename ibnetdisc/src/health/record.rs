//! What a test of a fabric covered and measured, whatever its verdict.

use std::collections::{BTreeMap, HashSet};
use std::time::SystemTime;

use super::phy::limits::strictest;
use super::{Checkup, Place};
use crate::phy::{PortPhy, Stage, dbm};
use crate::survey::Load;
use crate::types::Counter;
use crate::{Observation, Port};

/// How many of the worst ports a spread names.
const WORST: usize = 5;
/// A port that sends less of its rate is idle. Management packets alone stay far below.
const IDLE: f64 = 0.01;

/// The measurements of a burn-in, for a vendor and a customer to sign. A clean report says only
/// that nothing was found; this says what was there, and how hard it was tried.
///
/// ```
/// use ibnetdisc::{Survey, health::Checkup, ibmad::Client, sim::Simulator};
///
/// let mut client = Client::new(Simulator::demo().attach_origin()?);
/// let first = client.run(Survey::new())?;
/// let last = client.run(Survey::again(&first).phy(true))?;
/// let record = Checkup::of(&last).record(&first, &last);
/// for spread in &record.spreads {
///     println!("{:?}: from {} to {}", spread.quantity, spread.least, spread.most);
/// }
/// # Ok::<(), ibnetdisc::ibmad::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct TestRecord {
    /// When the first look began. It is left out of the serde form, as is the end.
    #[cfg_attr(feature = "serde", serde(skip))]
    pub from: SystemTime,
    /// When the last began.
    #[cfg_attr(feature = "serde", serde(skip))]
    pub to: SystemTime,
    /// Each version of firmware, by the type of board.
    pub firmware: Vec<FirmwareCount>,
    /// Each type of module.
    pub modules: Vec<ModuleCount>,
    /// Each quantity that was measured on any port.
    pub spreads: Vec<Spread>,
    /// How many ports sent less than 1% of their rate, if the traffic is known.
    pub idle_ports: Option<usize>,
    /// The thresholds that counters were given.
    pub thresholds: Vec<(Counter, u64)>,
}

/// The nodes that have one firmware.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct FirmwareCount {
    /// The type of board.
    pub psid: Option<String>,
    /// The version.
    pub version: String,
    /// How many nodes have it.
    pub nodes: usize,
    /// One of them.
    pub example: Place,
}

/// The modules of one part number.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct ModuleCount {
    /// The maker.
    pub vendor: Option<String>,
    /// The part number.
    pub part: Option<String>,
    /// How many there are, by their serial numbers. Both plugs of a cable may share one.
    pub modules: usize,
    /// How many ports they serve.
    pub ports: usize,
}

/// What a [`Spread`] is of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[cfg_attr(feature = "serde", derive(serde::Serialize), serde(rename_all = "kebab-case"))]
#[non_exhaustive]
pub enum Quantity {
    /// The part of its rate that a port sent between the looks, from 0 to 1. The idlest is worst.
    Load,
    /// The bit error rate before forward error correction.
    RawBer,
    /// The rate after it.
    EffectiveBer,
    /// The rate of errors that cost packets.
    SymbolBer,
    /// The light that a port's weakest lane receives, in dBm. The least is worst.
    Light,
    /// A module's temperature, in degrees Celsius.
    Temperature,
}

/// One quantity over all ports.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Spread {
    /// What was measured.
    pub quantity: Quantity,
    /// On how many ports.
    pub ports: usize,
    /// The lowest value.
    pub least: f64,
    /// The middle one.
    pub median: f64,
    /// The highest.
    pub most: f64,
    /// The strictest limit that any of the ports was held to.
    pub limit: Option<f64>,
    /// The five worst ports with their values, but none that is free of errors.
    pub worst: Vec<(Place, f64)>,
}

/// One port's value of a quantity, and its limit.
type Sample<'a> = (Port<'a>, f64, Option<f64>);

impl Checkup<'_> {
    /// The record of the time between two looks, with the names and thresholds of this checkup.
    /// Error rates are those between the looks where both have them, and else since the counters
    /// were cleared. For a single look, give it twice.
    pub fn record(&self, first: &Observation, last: &Observation) -> TestRecord {
        let mut samples: BTreeMap<Quantity, Vec<Sample<'_>>> = BTreeMap::new();
        let senders = self.fabric.cables().flat_map(|cable| cable.links()).flat_map(|it| it.ends());
        for port in senders {
            let load = Load::between(port, first.readings(), last.readings());
            if let Some(share) = load.and_then(|load| load.share()) {
                samples.entry(Quantity::Load).or_default().push((port, share, None));
            }
            let Some(read) = last.phy().and_then(|phy| phy.of_port(port)) else { continue };
            let before = first.phy().and_then(|phy| phy.of_port(port));
            for (quantity, value, limit) in measurements(read, before) {
                samples.entry(quantity).or_default().push((port, value, limit));
            }
        }
        let loads = samples.get(&Quantity::Load);
        TestRecord {
            from: first.time(),
            to: last.time(),
            firmware: self.count_firmware(last),
            modules: count_modules(last),
            idle_ports: loads.map(|all| all.iter().filter(|(_, share, _)| *share < IDLE).count()),
            spreads: samples.into_iter().map(|(what, all)| self.spread(what, all)).collect(),
            thresholds: self.thresholds.into_iter().flat_map(|limits| limits.iter()).collect(),
        }
    }

    /// There is at least one sample.
    fn spread(&self, quantity: Quantity, mut samples: Vec<Sample<'_>>) -> Spread {
        samples.sort_by(|a, b| a.1.total_cmp(&b.1).then(a.0.key().cmp(&b.0.key())));
        let ports = samples.len();
        let [least, median, most] = [0, ports / 2, ports - 1].map(|index| samples[index].1);
        let limits = samples.iter().filter_map(|&(.., limit)| limit);
        let is_low_bad = matches!(quantity, Quantity::Load | Quantity::Light);
        let limit = limits.reduce(if is_low_bad { f64::max } else { f64::min });
        if !is_low_bad {
            samples.reverse();
            samples.retain(|&(_, value, _)| value != 0.0);
        }
        let worst = samples.iter().take(WORST).map(|&(port, value, _)| (self.port(port), value));
        Spread { quantity, ports, least, median, most, limit, worst: worst.collect() }
    }

    fn count_firmware(&self, look: &Observation) -> Vec<FirmwareCount> {
        let mut counts = BTreeMap::new();
        for read in look.phy().into_iter().flat_map(|phy| phy.nodes()) {
            let Some((version, node)) = read.firmware.as_ref().zip(self.fabric.node(read.guid))
            else {
                continue;
            };
            let count = counts.entry((&read.psid, version)).or_insert_with(|| FirmwareCount {
                psid: read.psid.clone(),
                version: version.clone(),
                nodes: 0,
                example: self.node(node),
            });
            count.nodes += 1;
        }
        counts.into_values().collect()
    }
}

/// Each quantity that a port's registers give, with its limit.
fn measurements(now: &PortPhy, before: Option<&PortPhy>) -> Vec<(Quantity, f64, Option<f64>)> {
    let mut all = Vec::new();
    if let Some(total) = &now.errors {
        let recent = before.and_then(|before| total.since(before.errors.as_ref()?));
        for (quantity, stage) in [
            (Quantity::RawBer, Stage::Raw),
            (Quantity::EffectiveBer, Stage::Effective),
            (Quantity::SymbolBer, Stage::Symbol),
        ] {
            let Some(rate) = recent.as_ref().unwrap_or(total).rate(stage) else { continue };
            all.push((quantity, rate.get(), strictest(now, stage)));
        }
    }
    if let Some(module) = &now.module {
        let lanes = module.lanes().filter_map(|lane| lane.rx_milliwatts);
        if let Some(weakest) = lanes.min_by(|a, b| a.value.total_cmp(&b.value)) {
            all.push((Quantity::Light, dbm(weakest.value), weakest.low.map(dbm)));
        }
        all.extend(module.celsius().map(|it| (Quantity::Temperature, it.value, it.high)));
    }
    all
}

fn count_modules(look: &Observation) -> Vec<ModuleCount> {
    let mut counts = BTreeMap::new();
    let mut serials = HashSet::new();
    let ports = look.phy().into_iter().flat_map(|phy| phy.ports());
    // The planes of one plug each tell of its module.
    let is_plug =
        |read: &&PortPhy| look.fabric().port(read.key()).is_none_or(|it| it.connector() == it);
    for module in ports.filter(is_plug).filter_map(|read| read.module.as_deref()) {
        let (vendor, part) = (&module.vendor, &module.part);
        let count = counts.entry((vendor, part)).or_insert_with(|| ModuleCount {
            vendor: vendor.clone(),
            part: part.clone(),
            modules: 0,
            ports: 0,
        });
        count.ports += 1;
        if module.serial.as_ref().is_none_or(|serial| serials.insert((part, serial))) {
            count.modules += 1;
        }
    }
    counts.into_values().collect()
}
