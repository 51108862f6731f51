//! The tiers, hosts and rails of a fabric, and the faults that they show.

mod adapters;
mod cut_hosts;
mod damage;
mod hosts;
mod random;
mod shapes;
mod site;
mod uplinks;

use fastrand::Rng;
use ibnetdisc::Fabric;
use ibnetdisc::health::{Check, Checkup, Finding, Outcome, Severity};

use site::{Design, Site};

const FAULTS: [Check; 5] = [
    Check::MissingSwitch,
    Check::MissingAdapter,
    Check::WrongRail,
    Check::MissingUplink,
    Check::WrongUplink,
];

/// The findings of the structure's checks.
fn faults(fabric: &Fabric) -> Vec<Finding> {
    let report = Checkup::new(fabric).run();
    let faults = report.findings().iter().filter(|finding| FAULTS.contains(&finding.check()));
    faults.inspect(|finding| assert!(finding.severity() > Severity::Info)).cloned().collect()
}

/// Their evidence, a line for each.
fn said(site: &Site) -> Vec<String> {
    faults(&site.build()).iter().map(|finding| finding.evidence().join("; ")).collect()
}

#[track_caller]
fn assert_sound(site: &Site) {
    assert_eq!(said(site), [""; 0]);
}

fn outcome(fabric: &Fabric, check: Check) -> Outcome {
    Checkup::new(fabric).run().outcomes().find(|&(known, _)| known == check).unwrap().1
}

/// A site with plain names: `leaf-2-3` is rail 3 of unit 2, and `gpu09 mlx5_0` its first adapter.
fn plain(design: Design) -> Site {
    let mut site = design.site(&mut Rng::with_seed(0));
    for (unit, leaves) in site.units.iter().enumerate() {
        for (rail, &leaf) in leaves.iter().enumerate() {
            site.devices[leaf].name = format!("MF0;leaf-{}-{}:MQM9700/U1", unit + 1, rail + 1);
        }
    }
    for (&spine, number) in site.pods.iter().flat_map(|pod| &pod.1).zip(1..) {
        site.devices[spine].name = format!("spine-{number}");
    }
    for (machine, number) in site.machines.iter_mut().zip(1..) {
        machine.name = format!("gpu{number:02}");
        for (rank, &(device, _)) in machine.adapters.iter().enumerate() {
            site.devices[device].name = format!("{} mlx5_{rank}", machine.name);
        }
    }
    site
}
