//! The checks of [`PhyReadings`].

mod ber;
mod cooling;
mod devices;
pub(super) mod firmware;
mod light;
pub(super) mod limits;

use super::{Check, Checkup, Exam, Finding, Report};
use crate::phy::{CableType, ErrorHistory, Gauge, Module, PhyReadings};
use crate::{Fabric, Link, Port};

const OF_PORTS: [Check; 4] =
    [Check::HighBer, Check::BerRising, Check::ModuleLight, Check::ModuleTemperature];
const OF_DEVICES: [Check; 4] =
    [Check::FanSpeed, Check::DeviceTemperature, Check::PowerSupply, Check::FirmwareMismatch];

const NO_REGISTERS: &str = "no device gave NVIDIA's PHY registers";

/// What a checkup has been given of them.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Given<'a> {
    pub(super) now: Option<&'a PhyReadings>,
    earlier: Option<&'a PhyReadings>,
    pub(super) history: Option<&'a ErrorHistory>,
}

impl<'a> Checkup<'a> {
    /// Also checks bit error rates, the light of modules, temperatures, fans, power supplies and
    /// firmware. Each cable in the [work list](Report::work_list) gets its part and serial number.
    ///
    /// If no port is in the readings, or no rate can be judged yet, the verdict is not healthy.
    ///
    /// ```
    /// use ibnetdisc::health::{Check, Checkup};
    /// use ibnetdisc::{Discovery, ibmad::Client, phy::PhySweep, sim::Simulator};
    ///
    /// let mut client = Client::new(Simulator::demo().attach_origin()?);
    /// let fabric = client.run(Discovery::new())?;
    /// let phy = client.run(PhySweep::new(&fabric))?;
    /// let report = Checkup::new(&fabric).phy(&phy).run();
    /// assert!(report.findings().iter().any(|finding| finding.check() == Check::HighBer));
    /// # Ok::<(), ibnetdisc::ibmad::Error>(())
    /// ```
    pub fn phy(mut self, readings: impl Into<Option<&'a PhyReadings>>) -> Self {
        self.phy.now = readings.into().or(self.phy.now);
        self
    }

    /// Also judges the bit error rates since these earlier readings. A cable that went bad today
    /// hardly shows in the average of a year.
    pub fn phy_since(mut self, earlier: impl Into<Option<&'a PhyReadings>>) -> Self {
        self.phy.earlier = earlier.into().or(self.phy.earlier);
        self
    }

    /// Also judges the bit error rates of the last hours, and compares them with each port's own
    /// past. The history must have [taken](ErrorHistory::take) the readings already.
    pub fn phy_history(mut self, history: impl Into<Option<&'a ErrorHistory>>) -> Self {
        self.phy.history = history.into().or(self.phy.history);
        self
    }

    /// Adds what is known of each cable that a finding is about.
    pub(super) fn with_modules(&self, mut report: Report) -> Report {
        let Some(phy) = self.phy.now else { return report };
        report.findings.iter_mut().for_each(|finding| finding.identify(phy));
        if phy.ports().len() == 0 && !self.ignored.contains(&Check::HighBer) {
            report.blindness.get_or_insert_with(|| NO_REGISTERS.to_owned());
        }
        report
    }
}

impl Exam<'_> {
    pub(super) fn check_phy(&mut self) {
        let Some(phy) = self.given.phy.now else {
            return self
                .tally
                .skip(&[OF_PORTS, OF_DEVICES].concat(), "the PHY registers were not read");
        };
        if phy.list_only_modules() {
            let all = [OF_PORTS, OF_DEVICES].concat();
            return self.tally.skip(&all, "the file names the cables, but has no PHY registers");
        }
        self.tally.require([Check::HighBer]);
        if phy.ports().len() == 0 {
            self.tally.skip(&OF_PORTS, NO_REGISTERS);
        }
        self.check_bit_errors(phy);
        self.check_trends();
        self.check_light(phy);
        self.check_cooling(phy);
        self.check_supplies(phy);
        self.check_firmware(phy);
        self.check_register_failures(phy);
    }

    /// Adds a symptom to the finding about a port's cable, which is then to be reseated.
    pub(super) fn blame_link(&mut self, port: Port<'_>, finding: Finding) {
        let finding = finding.at(self.given.ends(port));
        // A link inside a box has no plugs.
        self.tally.add_to_cable(if port.takes_cable() { finding.reseating() } else { finding });
    }
}

/// Each receiver of data: both ends of every plane of a cable, and of the links inside a director.
fn link_ends(fabric: &Fabric) -> impl Iterator<Item = Port<'_>> {
    fabric.links().filter(|link| link.carries_data()).flat_map(Link::ends)
}

fn module<'a>(phy: &'a PhyReadings, port: Port<'_>) -> Option<&'a Module> {
    phy.of_port(port)?.module.as_deref()
}

/// Whether one of these gauges of a module has a limit. Passive copper has nothing to measure.
fn can_judge(module: &Module, gauges: impl IntoIterator<Item = Option<Gauge>>) -> bool {
    module.kind == CableType::PASSIVE_COPPER
        || gauges.into_iter().flatten().any(|gauge| gauge.low.or(gauge.high).is_some())
}
