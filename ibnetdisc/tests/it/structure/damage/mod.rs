//! Every kind of loss on every build of site, judged by a first look: no plan, and no memory.
//!
//! A fault must be one finding of the right check, which names the ports that lost their cables.
//! A look-alike must be none.

mod cases;
mod site;

use std::collections::BTreeSet;

use ibnetdisc::health::{Check, Checkup, Finding, Report, Severity};
use ibnetdisc::sim::{Change, Simulator};
use ibnetdisc::types::Counter;
use ibnetdisc::{PortKey, Survey};

use crate::fabrics::client;
use site::{Build, End, Site};

const SEEDS: u64 = 2;

/// The one finding that a fault should give.
struct Expected {
    check: Check,
    /// `None` where that depends on the share that is lost.
    severity: Option<Severity>,
    /// Plugs that the finding must name.
    named: Vec<End>,
}

fn expect(
    check: Check,
    severity: impl Into<Option<Severity>>,
    named: Vec<End>,
) -> Option<Expected> {
    Some(Expected { check, severity: severity.into(), named })
}

fn look(sim: &Simulator) -> Report {
    Checkup::of(&client(sim).run(Survey::new()).unwrap()).run()
}

fn faults(report: &Report) -> Vec<&Finding> {
    report.findings().iter().filter(|finding| finding.severity() > Severity::Info).collect()
}

fn sites() -> Vec<(Site, String)> {
    let mut sites = Vec::new();
    for (build, number) in Build::ALL.into_iter().zip(0..) {
        // The chips of XDR switches have many ports to read.
        for seed in 0..if build == Build::Xdr { 1 } else { SEEDS } {
            sites.push((Site::new(build, 1000 * number + seed), format!("{build:?}, seed {seed}")));
        }
    }
    sites
}

/// `plant` gives `None` for a site that cannot have the fault.
#[track_caller]
fn assert_found(plant: impl Fn(&mut Site) -> Option<Expected>) {
    let mut planted = 0;
    for (mut site, case) in sites() {
        let Some(expected) = plant(&mut site) else { continue };
        planted += 1;
        let report = look(&site.run());
        let faults = faults(&report);
        let said = Vec::from_iter(faults.iter().map(ToString::to_string));
        let [finding] = faults[..] else { panic!("{case}: {said:#?}") };
        assert_eq!(finding.check(), expected.check, "{case}: {finding}");
        assert!(expected.severity.is_none_or(|it| it == finding.severity()), "{case}: {finding}");
        let named: BTreeSet<PortKey> = finding.places().filter_map(|place| place.key()).collect();
        for end in expected.named {
            let is_named = site.ports(end).iter().any(|port| named.contains(port));
            assert!(is_named, "{case}: {} is not named in {finding}", Site::key(end));
        }
    }
    assert!(planted > 0);
}

#[track_caller]
fn assert_sound(change: impl Fn(&mut Site)) {
    for (mut site, case) in sites() {
        change(&mut site);
        let said = Vec::from_iter(faults(&look(&site.run())).into_iter().map(ToString::to_string));
        assert!(said.is_empty(), "{case}: {said:#?}");
    }
}

impl Site {
    /// A full leaf that the tools do not run on.
    fn some_leaf(&mut self) -> usize {
        self.leaves[self.random.usize(1..4)]
    }

    fn some_uplink(&mut self) -> End {
        let leaf = self.some_leaf();
        let uplinks = self.uplinks(leaf);
        uplinks[self.random.usize(..uplinks.len())]
    }

    fn has_rails(&self) -> bool {
        self.hosts[0].len() > 1
    }

    /// The plugs of other devices that lead to this one.
    fn facing(&self, device: usize) -> Vec<End> {
        self.plugs(device).into_iter().map(|end| self.far(end)).collect()
    }

    /// The plugs of the spines that lead to a leaf.
    fn above(&self, leaf: usize) -> Vec<End> {
        self.uplinks(leaf).into_iter().map(|end| self.far(end)).collect()
    }

    fn power_off_host(&mut self, host: usize) {
        for adapter in self.hosts[host].clone() {
            self.power_off(adapter);
        }
    }

    fn set_link_downs(&mut self, end: End, count: u64) {
        self.at_plug(end, |port| Change::SetCounter(port, Counter::LINK_DOWNED, count));
    }
}
