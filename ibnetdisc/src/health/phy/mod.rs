//! The checks of [`PhyReadings`].

mod ber;
mod firmware;
pub(super) mod limits;
mod modules;

use ibmad::ErrorKind;

use super::tally::plural;
use super::{Check, Checkup, Exam, Finding, Report, Severity};
use crate::phy::PhyReadings;

const CHECKS: [Check; 4] =
    [Check::HighBer, Check::ModuleLight, Check::ModuleTemperature, Check::FirmwareMismatch];

const NO_REGISTERS: &str = "no device gave NVIDIA's PHY registers";

/// What a checkup has been given of them.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Given<'a> {
    now: Option<&'a PhyReadings>,
    earlier: Option<&'a PhyReadings>,
}

impl<'a> Checkup<'a> {
    /// Also checks bit error rates, the light and temperature of modules, and firmware. Each cable
    /// in the [work list](Report::work_list) gets its part and serial number.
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
        self.phy.now = readings.into();
        self
    }

    /// Also judges the bit error rates since these earlier readings. A cable that went bad today
    /// hardly shows in the average of a year.
    pub fn phy_since(mut self, earlier: impl Into<Option<&'a PhyReadings>>) -> Self {
        self.phy.earlier = earlier.into();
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
            return self.tally.skip(&CHECKS, "the PHY registers were not read");
        };
        self.tally.require([Check::HighBer]);
        if phy.ports().len() == 0 {
            self.tally.skip(&CHECKS[..3], NO_REGISTERS);
        }
        self.check_bit_errors(phy, self.given.phy.earlier);
        self.check_light(phy);
        self.check_heat(phy);
        self.check_firmware(phy);
        self.check_register_failures(phy);
    }

    /// A device that has the registers and does not give them may be hiding a bad cable.
    fn check_register_failures(&mut self, phy: &PhyReadings) {
        let given = self.given;
        let is_isolated =
            given.fabric.origin().is_some_and(|it| self.unreachable.contains(&it.key()));
        if is_isolated || self.is_unmanaged {
            return;
        }
        // A node whose counters are silent too has its finding.
        let counters = given.readings.iter().flat_map(|readings| readings.failures());
        let silent = counters.filter(|(_, error)| error.kind() == ErrorKind::Timeout);
        let silent = foldhash::HashSet::from_iter(silent.map(|(port, _)| port.node()));
        let failures = phy.failures().filter_map(|(key, error)| {
            let port = given.fabric.port(key).filter(|port| port.peer().is_some())?;
            let is_explained = silent.contains(&key.node())
                || self.unreachable.contains(&port.end_port().key())
                || error.kind() == ErrorKind::Unsupported;
            (!is_explained).then_some((port.node(), error))
        });
        let failures = Vec::from_iter(failures);
        let findings = failures.chunk_by(|a, b| a.0 == b.0).map(|group| {
            let ((node, error), ports) = (group[0], plural(group.len(), "port"));
            let evidence = format!("the PHY registers of {ports} cannot be read: {error}");
            let advice = "if the subnet has a vendor key, give it (vs_key); or else check the node";
            let finding = Finding::new(Check::NoAnswer, Severity::Warning, evidence, advice);
            finding.at([given.node(node)]).about(format!("{}/phy", node.guid()))
        });
        self.tally.add_alike("phy", findings.collect(), |all| {
            let nodes = plural(all.len(), "node");
            format!("{nodes} did not give their PHY registers; at one, {}", all[0].evidence[0])
        });
    }
}
