//! The readings with what all screens need beside them: names, findings and intervals.

use std::collections::HashMap;

use ibnetdisc::health::{Check, Checkup, Finding, Report};
use ibnetdisc::names::{Labels, NameMap};
use ibnetdisc::phy::{BitErrors, PhyReadings};
use ibnetdisc::types::Guid;
use ibnetdisc::{Fabric, PortKey};

/// The checks of ports.
pub(super) const CHECKS: [Check; 3] =
    [Check::HighBer, Check::ModuleLight, Check::ModuleTemperature];

pub(super) struct View<'a> {
    pub(super) fabric: &'a Fabric,
    pub(super) phy: &'a PhyReadings,
    pub(super) report: Report,
    /// The errors in the interval, if one was asked for.
    pub(super) recent: Option<HashMap<PortKey, BitErrors>>,
    pub(super) labels: Labels,
    /// Where the finding about each port's cable is in the report, which has the worst first.
    ranks: HashMap<PortKey, usize>,
}

impl<'a> View<'a> {
    pub(super) fn new(
        fabric: &'a Fabric,
        names: &NameMap,
        phy: &'a PhyReadings,
        earlier: Option<&PhyReadings>,
    ) -> Self {
        let others =
            Check::all().filter(|it| !CHECKS.contains(it) && *it != Check::FirmwareMismatch);
        let report =
            Checkup::new(fabric).names(names).phy(phy).phy_since(earlier).ignore(others).run();
        let mut ranks = HashMap::new();
        for (rank, finding) in report.findings().iter().enumerate() {
            ranks.extend(finding.ends().iter().filter_map(|end| Some((end.key()?, rank))));
        }
        let recent = earlier.map(|earlier| phy.since(earlier).collect());
        Self { fabric, phy, report, recent, labels: Labels::new(fabric, names), ranks }
    }

    pub(super) fn name(&self, node: Guid) -> &str {
        self.labels.of(node)
    }

    pub(super) fn rank(&self, port: PortKey) -> Option<usize> {
        self.ranks.get(&port).copied()
    }

    pub(super) fn finding(&self, port: PortKey) -> Option<&Finding> {
        self.rank(port).map(|rank| &self.report.findings()[rank])
    }

    pub(super) fn recent(&self, port: PortKey) -> Option<&BitErrors> {
        self.recent.as_ref()?.get(&port)
    }
}

/// A value, or `-` where it is not known.
pub(super) fn shown(value: Option<impl ToString>) -> String {
    value.map_or_else(|| "-".to_owned(), |value| value.to_string())
}
