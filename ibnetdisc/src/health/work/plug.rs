//! The part and serial numbers by which a technician finds a cable, and orders another.

use std::fmt;

use crate::health::symptom::PhySymptom;
use crate::health::{Finding, Place, Symptom};
use crate::phy::{PhyReadings, PortPhy};

/// The module at one end of a cable to touch. It prints as `NVIDIA MFS1S00-H030V, serial MT2417`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Plug {
    place: Place,
    vendor: Option<String>,
    part: Option<String>,
    serial: Option<String>,
}

impl Plug {
    /// The port that it is in.
    pub fn place(&self) -> &Place {
        &self.place
    }

    /// The maker.
    pub fn vendor(&self) -> Option<&str> {
        self.vendor.as_deref()
    }

    /// The part number.
    pub fn part(&self) -> Option<&str> {
        self.part.as_deref()
    }

    /// The serial number.
    pub fn serial(&self) -> Option<&str> {
        self.serial.as_deref()
    }

    /// A vendor, a part and a serial number in words.
    pub(in crate::health) fn name([vendor, part, serial]: [Option<&str>; 3]) -> String {
        let vendor = vendor.map(|vendor| format!("{vendor} ")).unwrap_or_default();
        format!(
            "{vendor}{}, serial {}",
            part.unwrap_or("unknown part"),
            serial.unwrap_or("unknown")
        )
    }

    fn symptom(&self, is_cable: bool) -> Symptom {
        let Self { place, vendor, part, serial } = self.clone();
        Symptom::at(place, PhySymptom::Module { vendor, part, serial, is_cable })
    }

    fn of((place, port): (&Place, &PortPhy)) -> Option<Self> {
        let module = port.module.as_ref().filter(|it| it.part.is_some() || it.serial.is_some())?;
        let [vendor, part, serial] =
            [&module.vendor, &module.part, &module.serial].map(Clone::clone);
        Some(Self { place: place.clone(), vendor, part, serial })
    }
}

impl fmt::Display for Plug {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&Self::name([self.vendor(), self.part(), self.serial()]))
    }
}

impl Finding {
    /// Names the modules of each cable to touch. A finding of one cable also says what they are,
    /// and what its ports know of going down.
    pub(in crate::health) fn identify(&mut self, phy: &PhyReadings) {
        let read = |place| Some((place, phy.port(Place::key(place)?)?));
        let mut symptoms = Vec::new();
        let is_of_one_cable = self.work.0.windows(2).all(|two| two[0].ends() == two[1].ends());
        if let Some(step) = self.work.0.first().filter(|_| is_of_one_cable) {
            let ends = || step.ends().iter().filter_map(read);
            for (place, port) in ends() {
                if let Some(down) = port.last_down.clone()
                    && (!port.is_up || down.is_deliberate != Some(true))
                {
                    symptoms.push(Symptom::at(place.clone(), PhySymptom::LastDown { down }));
                }
                if let Some(advice) = &port.advice
                    && let Some(text) = advice.text.clone()
                {
                    let advice = PhySymptom::Advice { code: advice.code, text };
                    symptoms.push(Symptom::at(place.clone(), advice));
                }
            }
            match &Vec::from_iter(ends().filter_map(Plug::of))[..] {
                [a, b] if a.serial.is_some() && a.to_string() == b.to_string() => {
                    symptoms.push(a.symptom(true));
                }
                plugs => symptoms.extend(plugs.iter().map(|plug| plug.symptom(false))),
            }
        }
        for symptom in symptoms {
            self.push(symptom);
        }
        for step in &mut self.work.0 {
            let ends =
                step.ends().iter().filter_map(|place| Some((place, phy.port(place.key()?)?)));
            step.plugs = ends.filter_map(Plug::of).collect();
        }
    }
}
