//! The plug of a cable, or a transceiver.

use std::ops::{Deref, RangeInclusive};
use std::sync::Arc;

use super::packed::Packed;
use super::{CableType, FormFactor};

/// What is plugged into a port, as its own memory describes it.
///
/// A fabric has thousands of modules of a few [models](ModuleModel), so they share what is not their
/// own. The fields of the model can be read through the module.
///
/// ```
/// use ibnetdisc::phy::{PhySweep, dbm};
/// use ibnetdisc::{Discovery, ibmad::Client, sim::Simulator};
///
/// let mut client = Client::new(Simulator::demo().attach_origin()?);
/// let fabric = client.run(Discovery::new())?;
/// let phy = client.run(PhySweep::new(&fabric))?;
/// for module in phy.ports().filter_map(|port| port.module.as_deref()) {
///     let light = module.lanes().filter_map(|lane| Some(dbm(lane.rx_milliwatts?.value)));
///     println!("{:?} {:?} receives {:.1?} dBm", module.part, module.serial, Vec::from_iter(light));
/// }
/// # Ok::<(), ibnetdisc::ibmad::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(from = "PlainModule", into = "PlainModule"))]
pub struct Module {
    /// The serial number. Both plugs of a cable that cannot be taken apart have the same.
    pub serial: Option<String>,
    pub(super) model: Arc<ModuleModel>,
    celsius: Option<Packed>,
    volts: Option<Packed>,
    /// The light received and sent, and the bias.
    lanes: Box<[[Option<Packed>; 3]]>,
}

/// What all modules of one part, revision and firmware have in common.
#[derive(Clone, Debug, PartialEq)]
pub struct ModuleModel {
    /// The maker.
    pub vendor: Option<String>,
    /// The part number.
    pub part: Option<String>,
    /// The maker's revision of the part.
    pub revision: Option<String>,
    /// The module's own firmware.
    pub firmware: Option<String>,
    /// Copper or optics.
    pub kind: CableType,
    /// The shape of the plug.
    pub form: FormFactor,
    /// The kind of laser or copper, as `1310 nm EML`.
    pub technology: Option<String>,
    /// The length of the cable. A transceiver does not know that of its fibre.
    pub length_metres: Option<f64>,
    /// The wavelength of its lasers.
    pub wavelength_nm: Option<u16>,
    celsius_limits: Limits,
    volts_limits: Limits,
    lane_limits: [Limits; 3],
}

/// The least and the most that is sound.
type Limits = (Option<f64>, Option<f64>);

/// A module with all its facts side by side, as it is decoded and stored.
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct PlainModule {
    pub(crate) vendor: Option<String>,
    pub(crate) part: Option<String>,
    pub(crate) serial: Option<String>,
    pub(crate) revision: Option<String>,
    pub(crate) firmware: Option<String>,
    #[cfg_attr(feature = "serde", serde(with = "super::stored::code"))]
    pub(crate) kind: CableType,
    #[cfg_attr(feature = "serde", serde(with = "super::stored::code"))]
    pub(crate) form: FormFactor,
    pub(crate) technology: Option<String>,
    pub(crate) length_metres: Option<f64>,
    pub(crate) wavelength_nm: Option<u16>,
    pub(crate) celsius: Option<Gauge>,
    pub(crate) volts: Option<Gauge>,
    pub(crate) lanes: Vec<Lane>,
}

record! {
    /// The light of one lane.
    #[derive(Copy)]
    pub struct Lane {
        /// The power received.
        pub rx_milliwatts: Option<Gauge>,
        /// The power sent.
        pub tx_milliwatts: Option<Gauge>,
        /// The laser's current.
        pub bias_milliamps: Option<Gauge>,
    }

    /// A measurement, with the device's own alarm limits in the same unit.
    #[derive(Copy)]
    pub struct Gauge {
        /// What was measured.
        pub value: f64,
        /// The least that is sound.
        pub low: Option<f64>,
        /// The most that is sound.
        pub high: Option<f64>,
    }
}

impl Module {
    /// Its temperature.
    pub fn celsius(&self) -> Option<Gauge> {
        gauge(self.celsius, self.model.celsius_limits)
    }

    /// Its supply.
    pub fn volts(&self) -> Option<Gauge> {
        gauge(self.volts, self.model.volts_limits)
    }

    /// The lanes that this port uses. A module that serves two ports has more.
    pub fn lanes(&self) -> impl ExactSizeIterator<Item = Lane> + Clone {
        let [rx_limits, tx_limits, bias_limits] = self.model.lane_limits;
        self.lanes.iter().map(move |&[rx, tx, bias]| Lane {
            rx_milliwatts: gauge(rx, rx_limits),
            tx_milliwatts: gauge(tx, tx_limits),
            bias_milliamps: gauge(bias, bias_limits),
        })
    }
}

fn gauge(value: Option<Packed>, (low, high): Limits) -> Option<Gauge> {
    Some(Gauge { value: value?.get(), low, high })
}

impl Deref for Module {
    type Target = ModuleModel;

    fn deref(&self) -> &ModuleModel {
        &self.model
    }
}

impl From<PlainModule> for Module {
    fn from(plain: PlainModule) -> Self {
        let value = |gauge: Option<Gauge>| Some(Packed::new(gauge?.value));
        let limits = |gauge: Option<Gauge>| gauge.map_or((None, None), |it| (it.low, it.high));
        let lanes =
            plain.lanes.iter().map(|it| [it.rx_milliwatts, it.tx_milliwatts, it.bias_milliamps]);
        // A module has one set of limits for all its lanes.
        let lane_limits = [0, 1, 2].map(|index| limits(lanes.clone().find_map(|lane| lane[index])));
        let lanes = lanes.map(|gauges| gauges.map(value)).collect();
        let model = ModuleModel {
            vendor: plain.vendor,
            part: plain.part,
            revision: plain.revision,
            firmware: plain.firmware,
            kind: plain.kind,
            form: plain.form,
            technology: plain.technology,
            length_metres: plain.length_metres,
            wavelength_nm: plain.wavelength_nm,
            celsius_limits: limits(plain.celsius),
            volts_limits: limits(plain.volts),
            lane_limits,
        };
        let (celsius, volts) = (value(plain.celsius), value(plain.volts));
        Self { serial: plain.serial, model: Arc::new(model), celsius, volts, lanes }
    }
}

impl From<Module> for PlainModule {
    fn from(module: Module) -> Self {
        let (celsius, volts, lanes) = (module.celsius(), module.volts(), module.lanes().collect());
        let model = Arc::unwrap_or_clone(module.model);
        Self {
            vendor: model.vendor,
            part: model.part,
            serial: module.serial,
            revision: model.revision,
            firmware: model.firmware,
            kind: model.kind,
            form: model.form,
            technology: model.technology,
            length_metres: model.length_metres,
            wavelength_nm: model.wavelength_nm,
            celsius,
            volts,
            lanes,
        }
    }
}

impl Gauge {
    pub(super) fn new(value: f64, limits: Option<RangeInclusive<f64>>) -> Self {
        let (low, high) = limits.map(RangeInclusive::into_inner).unzip();
        Self { value, low, high }
    }

    /// The limit that the value is beyond, if any.
    pub fn broken_limit(&self) -> Option<f64> {
        self.low.filter(|&low| self.value < low).or(self.high.filter(|&high| self.value > high))
    }
}

/// Optical power in dBm. Darkness is -40, the least that a module can tell.
pub fn dbm(milliwatts: f64) -> f64 {
    10.0 * milliwatts.max(1e-4).log10()
}
