//! The verdict, what a check left out, and checks of the caller's own.

use ibnetdisc::health::{Check, Checkup, Finding, Outcome, Report, Severity, Verdict};
use ibnetdisc::ibmad::wire::Key;
use ibnetdisc::sim::Change;
use ibnetdisc::types::{Counter, LinkSpeed, LinkWidth};
use ibnetdisc::{Fabric, Sweep};

use super::{LEAF_1, Plan, assert_findings, discover, examine, outcome};
use crate::fabrics::{client, guid, key};

#[test]
fn every_check_says_whether_it_looked() {
    let sim = Plan::new().sim();
    let empty = ibnetdisc::FabricBuilder::new().build();
    for report in [
        examine(&sim, Some(&Plan::new().build())),
        Checkup::new(&Plan::new().build()).run(),
        Checkup::new(&empty).run(),
    ] {
        let mute = report.outcomes().filter(|&(it, _)| report.reason(it) == Some("it did not run"));
        assert_eq!(mute.collect::<Vec<_>>(), []);
    }
    let report = Checkup::new(&empty).run();
    assert_eq!(report.to_string(), "UNKNOWN: could not check: the fabric has no links");
    assert_eq!(report.outcomes().find(|(_, it)| *it == Outcome::Passed), None);
}

#[test]
fn the_ports_that_a_check_left_out_are_counted() {
    let sim = Plan::new().sim();
    let fabric = discover(&sim);
    let read = |sweep| client(&sim).run(sweep).unwrap();
    let (switches, all) = (read(Sweep::of_nodes(fabric.switches())), read(Sweep::new(&fabric)));

    let report = Checkup::new(&fabric).readings(&switches).run();
    assert_eq!(outcome(&report, Check::CounterThreshold), Outcome::Passed);
    assert_eq!(report.reason(Check::CounterThreshold), Some("no counters were read for 10 ports"));

    let report = Checkup::new(&fabric).readings(&all).since(&switches).run();
    assert_eq!(report.reason(Check::CounterThreshold), None);
    let once = "the counters were read only once for 10 ports";
    assert_eq!(report.reason(Check::CounterGrowing), Some(once));
}

#[test]
fn data_that_was_given_or_required_and_not_checked_is_not_healthy() {
    let sim = Plan::new().sim();
    let fabric = discover(&sim);
    let nothing = client(&sim).run(Sweep::of_nodes(fabric.routers())).unwrap();
    let checkup = || Checkup::new(&fabric);
    assert_eq!(checkup().run().to_string(), "OK: no fault found");
    let unread = "UNKNOWN: could not check: no counters were read";
    assert_eq!(checkup().readings(&nothing).run().to_string(), unread);
    assert_eq!(checkup().require([Check::RouteLoop]).run().verdict(), Verdict::Unknown);
}

#[test]
fn a_silent_first_switch_is_critical_and_names_the_key() {
    for change in [Change::Silence(guid(LEAF_1)), Change::Protect(guid(LEAF_1), Key::new(7), 2)] {
        let sim = Plan::new().sim();
        sim.apply(change).unwrap();
        let report = examine(&sim, None);
        assert_eq!(report.verdict(), Verdict::Critical);
        assert_findings(&report, &["critical no-answer: host-1 mlx5_0 port 1"]);
        assert!(report.findings()[0].advice().contains("M_Key"));

        let ignored = Checkup::new(&discover(&sim)).ignore([Check::NoAnswer]).run();
        assert_eq!(ignored.verdict(), Verdict::Unknown);
    }
}

fn old_firmware(fabric: &Fabric) -> [Finding; 2] {
    let (host, port) = (fabric.node(guid(3)).unwrap(), fabric.port(key(4, 1)).unwrap());
    [
        Finding::custom("label", Severity::Info, "\x1b[31mfaded", "print it").at([port]),
        Finding::custom("firmware", Severity::Critical, "too old", "update it").at([host]),
    ]
}

#[test]
fn a_check_of_ones_own_is_ordered_judged_and_ignored_like_the_others() {
    let sim = Plan::new().sim();
    sim.apply(Change::Degrade(key(2, 1), LinkWidth::X1, LinkSpeed::HDR)).unwrap();
    let fabric = discover(&sim);
    let extended = |checkup: Checkup<'_>| {
        let mut report = checkup.run();
        report.extend(old_firmware(&fabric));
        report
    };
    let report = extended(Checkup::new(&fabric));
    let all = ["critical firmware: host-3 mlx5_0: too old", "warning link-degraded", "info label"];
    assert_findings(&report, &all);
    assert_eq!((report.worst(), report.verdict()), (Some(Severity::Critical), Verdict::Critical));
    assert_eq!(report.findings()[2].id(), "label:0x0000000000000400/1");
    assert!(!report.findings()[2].to_string().contains('\x1b'));

    assert_findings(&extended(Checkup::new(&fabric).ignore_named(["firmware"])), &all[1..]);
    assert_findings(&extended(Checkup::new(&fabric).ignore([Check::Custom])), &all[1..2]);
}

#[test]
fn a_report_reads_back() {
    let sim = Plan::new().sim();
    sim.apply(Change::Degrade(key(2, 1), LinkWidth::X1, LinkSpeed::HDR)).unwrap();
    sim.apply(Change::SetCounter(key(3, 1), Counter::XMIT_WAIT, 99)).unwrap();
    let mut report = examine(&sim, None);
    report.extend(old_firmware(&discover(&sim)));
    let read: Report = serde_json::from_str(&serde_json::to_string(&report).unwrap()).unwrap();
    assert_eq!(read, report);
    assert_eq!(read.reason(Check::CounterGrowing), Some("the counters were read only once"));
    assert_eq!(read.congestion().len(), 1);
}
