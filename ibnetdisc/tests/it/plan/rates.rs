//! A planned or expected rate is a minimum.

use ibnetdisc::health::{Check, Coverage, Report, Verdict};
use ibnetdisc::plan::Plan;
use ibnetdisc::sim::{Shape, Simulator};
use ibnetdisc::types::{LinkSpeed, Rate};
use ibnetdisc::{Discovery, Fabric};

use super::{HEADER, SMALL, assert_findings, checkup, fabric, tasks};
use crate::fabrics::client;

/// The rows of [`SMALL`], which run at 4x HDR, with more cells on so many of them.
fn with_columns(titles: &str, cells: &str, rows: usize) -> Report {
    let row = |(at, row): (usize, &str)| {
        if at < rows { format!("{row},{cells}\n") } else { format!("{row}\n") }
    };
    let text =
        format!("{HEADER},{titles}\n{}", String::from_iter(SMALL.lines().enumerate().map(row)));
    checkup(&fabric(SMALL)).plan(&Plan::parse(&text).unwrap()).run()
}

#[test]
fn a_column_for_speed_or_rate_is_a_minimum() {
    for (titles, met, unmet) in [
        ("Speed", "4xHDR", "4xNDR"),
        ("Link speed", "EDR", "ndr"),
        ("Rate (Gb/s)", "200", "400"),
        ("SPEED", "200000", "400000"),
        ("Width,Speed", "2x,NDR", "4x,NDR"),
        ("Speed", "HDR100", "NDR400"),
    ] {
        assert_eq!(with_columns(titles, met, 10).verdict(), Verdict::Healthy, "{met}");
        let report = with_columns(titles, unmet, 1);
        assert_findings(&report, &["warning slower-than-expected: leaf-1 port 1 <-> gpu-1"]);
        assert_eq!(tasks(&report).len(), 1);
    }
}

#[test]
fn a_whole_fabric_that_is_too_slow_is_one_finding() {
    let report = with_columns("Speed", "4xNDR", 10);
    assert_findings(&report, &["10 cables run at 200 Gb/s; 400 Gb/s is expected"]);
    assert_eq!(report.findings()[0].affected().len(), 10);
}

#[test]
fn a_rate_that_cannot_be_read_is_said_to_be_unchecked() {
    let report = with_columns("Speed", "fast", 3);
    assert_findings(&report, &["info unclear-plan: line 2: `fast` is no rate"]);
    assert_ne!(report.coverage(Check::SlowerThanExpected), Coverage::Whole);
    assert_findings(&with_columns("Speed", "n/a", 3), &[]);
}

#[test]
fn one_rate_may_be_expected_of_every_cable() {
    let at = |speed| -> Fabric {
        client(&Simulator::new(&Shape::fat_tree(16).speed(speed).build().unwrap()))
            .run(Discovery::new())
            .unwrap()
    };
    let gigabits = |count: u64| Rate::from_bits_per_second(count * 1_000_000_000);
    for (speed, rate) in [(LinkSpeed::HDR, 200), (LinkSpeed::XDR, 800)] {
        let fabric = at(speed);
        assert_findings(&checkup(&fabric).expect_rate(gigabits(rate)).run(), &[]);
        let report = checkup(&fabric).expect_rate(gigabits(2 * rate)).run();
        assert_findings(
            &report,
            &[&format!("{} cables run at {rate} Gb/s", fabric.cables().count())],
        );
        // Their ports allow no more, so no reseating helps.
        assert_eq!(tasks(&report), [""; 0]);
    }
    let no_rates = ibnetdisc::format::topology::parse(
        "Switch 8 \"S-0000000000000001\"\n[1] \"H-0000000000000002\"[1]",
    );
    assert_eq!(
        checkup(&no_rates.unwrap()).expect_rate(gigabits(1)).run().verdict(),
        Verdict::Unknown
    );
}
