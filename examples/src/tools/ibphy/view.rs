//! The readings with what all screens need beside them: names, findings, intervals and trends.

use std::collections::HashMap;

use ibnetdisc::health::{Check, Checkup, Finding, Report};
use ibnetdisc::names::{Labels, NameMap};
use ibnetdisc::phy::{BitErrors, ErrorHistory, PhyReadings, Trend};
use ibnetdisc::types::Guid;
use ibnetdisc::{Fabric, Port, PortKey};

/// The checks of what registers tell.
const CHECKS: [Check; 8] = [
    Check::HighBer,
    Check::BerRising,
    Check::ModuleLight,
    Check::ModuleTemperature,
    Check::FanSpeed,
    Check::DeviceTemperature,
    Check::PowerSupply,
    Check::FirmwareMismatch,
];

pub(super) struct View<'a> {
    pub(super) fabric: &'a Fabric,
    pub(super) phy: &'a PhyReadings,
    pub(super) report: Report,
    /// The errors in the interval, if one was asked for.
    pub(super) recent: Option<HashMap<PortKey, BitErrors>>,
    pub(super) history: Option<&'a ErrorHistory>,
    pub(super) labels: Labels,
    /// Where the finding about each port's cable is in the report, which has the worst first.
    ranks: HashMap<PortKey, usize>,
    /// Likewise the findings about a whole box, by the GUID of its first node.
    box_ranks: HashMap<Guid, Vec<usize>>,
}

impl<'a> View<'a> {
    pub(super) fn new(
        fabric: &'a Fabric,
        names: &NameMap,
        phy: &'a PhyReadings,
        earlier: Option<&PhyReadings>,
        history: Option<&'a ErrorHistory>,
    ) -> Self {
        let checkup =
            Checkup::new(fabric).names(names).phy(phy).phy_since(earlier).phy_history(history);
        let report = checkup.ignore(Check::all().filter(|check| !CHECKS.contains(check))).run();
        let (mut ranks, mut box_ranks) = (HashMap::new(), HashMap::<_, Vec<_>>::new());
        for (rank, finding) in report.findings().iter().enumerate() {
            for end in finding.ends() {
                if let Some(port) = end.key().and_then(|key| fabric.port(key)) {
                    ranks.extend(port.connector_ports().map(|plane| (plane.key(), rank)));
                } else if let Some(node) = end.node().and_then(|guid| fabric.node(guid)) {
                    box_ranks.entry(node.chassis().first_node().guid()).or_default().push(rank);
                }
            }
        }
        let recent = earlier.map(|earlier| phy.since(earlier).collect());
        let labels = Labels::new(fabric, names);
        Self { fabric, phy, report, recent, history, labels, ranks, box_ranks }
    }

    pub(super) fn name(&self, node: Guid) -> &str {
        self.labels.of(node)
    }

    pub(super) fn rank(&self, port: Port<'_>) -> Option<usize> {
        self.ranks.get(&own_key(port)?).copied()
    }

    pub(super) fn finding(&self, port: Port<'_>) -> Option<&Finding> {
        self.rank(port).map(|rank| &self.report.findings()[rank])
    }

    pub(super) fn box_ranks(&self, node: Guid) -> &[usize] {
        let first = self.fabric.node(node).map(|node| node.chassis().first_node().guid());
        first.and_then(|first| self.box_ranks.get(&first)).map_or(&[], Vec::as_slice)
    }

    /// The findings about the box that a node is in, worst first.
    pub(super) fn box_findings(&self, node: Guid) -> impl Iterator<Item = &Finding> {
        self.box_ranks(node).iter().map(|&rank| &self.report.findings()[rank])
    }

    pub(super) fn recent(&self, port: Port<'_>) -> Option<&BitErrors> {
        self.recent.as_ref()?.get(&own_key(port)?)
    }

    pub(super) fn trend(&self, port: Port<'_>) -> Option<Trend> {
        self.history?.trend(own_key(port)?)
    }
}

/// The key of a port, unless what is kept under it belongs to another node with the same GUID.
fn own_key(port: Port<'_>) -> Option<PortKey> {
    port.node().owns_guid().then(|| port.key())
}

/// A value, or `-` where it is not known.
pub(super) fn shown(value: Option<impl ToString>) -> String {
    value.map_or_else(|| "-".to_owned(), |value| value.to_string())
}
