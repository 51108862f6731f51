//! The same changes give the same faults to a monitor, to runs from cron and to a burn-in.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use fastrand::Rng;
use ibnetdisc::Survey;
use ibnetdisc::health::{BurnIn, Check, Checkup, Fault, Memory, Rules, Severity};
use ibnetdisc::sim::Simulator;

use super::{Rig, settings, small};

/// So many sweeps are over before the first errors are no longer held.
const STEPS: usize = 9;

/// One change, which leaves the monitor's own leaf and host alone.
fn random_change(rng: &mut Rng, errors: &mut u64) -> String {
    let leaf = rng.choice(["leaf-1-2", "leaf-2-1", "leaf-2-2"]).unwrap();
    let switch = if rng.bool() { leaf } else { "spine-1-2" };
    let (port, host) = (rng.u8(1..=8), rng.u8(2..=8));
    let power =
        |state| format!("power-{state} node-{host} mlx5_0;power-{state} node-{host} mlx5_1");
    match rng.u8(..12) {
        0 | 1 => format!("cut {leaf} {port}"),
        2 => "restore".to_owned(),
        3 => format!("cut {leaf} {port};restore {leaf} {port};").repeat(rng.usize(1..=3)),
        4 => format!("power-off {switch}"),
        5 => format!("power-on {switch}"),
        6 => format!("power-off {switch};power-on {switch};").repeat(rng.usize(1..=3)),
        7 => power("off"),
        8 => format!("{};{}", power("off"), power("on")),
        9 => format!("degrade {leaf} {port} 1xNDR"),
        // Each count is above all before it, but for a clear.
        10 => {
            *errors += 1;
            format!("set {leaf} {port} PortRcvErrors {errors}")
        }
        _ => format!("set {leaf} {port} PortRcvErrors 0"),
    }
}

fn by_id(faults: &[Fault]) -> BTreeMap<&str, (Check, Severity)> {
    faults.iter().map(|it| (it.id(), (it.finding().check(), it.finding().severity()))).collect()
}

#[test]
fn all_three_end_with_the_same_faults() {
    let seeds = std::env::var("IBNETDISC_SEEDS").map_or(25, |seeds| seeds.parse().unwrap());
    let rules = Rules::new().host_grace(Duration::ZERO);
    let mut faults_seen = 0;
    for seed in 0..seeds {
        // A link that slows without a trace waits for the monitor's next discovery.
        let settings = settings().rules(rules).discovery_interval(super::INTERVAL * STEPS as u32);
        let mut rig = Rig::of(Simulator::new(&small()), settings);
        let (mut rng, mut errors, mut story) = (Rng::with_seed(seed), 0, Vec::new());
        let mut state = serde_json::to_string(&Memory::new()).unwrap();
        let mut burn_in = BurnIn::new(Duration::MAX, Instant::now());
        for step in 0..=STEPS {
            if step > 0 {
                story.push(random_change(&mut rng, &mut errors));
                // One that makes no sense now, such as a second cut of a cable, is refused.
                for change in story[step - 1].split_terminator(';') {
                    let _ = rig.sim.perform(change);
                }
                rig.events("");
            }
            let look = rig.client.run(Survey::new()).unwrap();
            let mut cron = serde_json::from_str::<Memory>(&state).unwrap().with_rules(rules);
            cron.judge(Checkup::of(&look).only_new(true), rig.now);
            state = serde_json::to_string(&cron).unwrap();
            if step < STEPS {
                burn_in.observe(&Checkup::of(&look), rig.now);
                continue;
            }

            let expected = by_id(cron.faults());
            assert_eq!(by_id(rig.monitor.faults()), expected, "seed {seed}: {story:#?}");
            burn_in.judge(Checkup::of(&look), rig.now);
            let mut strict = by_id(burn_in.memory().faults());
            // For a burn-in one down is too many, and for the others three are.
            let is_a_down = |check| matches!(check, Check::LinkFlap | Check::SwitchRebooting);
            for (id, &(check, severity)) in &expected {
                let found = strict.remove(id).filter(|it| it.0 == check || is_a_down(it.0));
                assert_eq!(found.map(|it| it.1), Some(severity), "seed {seed}, {id}: {story:#?}");
            }
            assert!(
                strict.values().all(|it| is_a_down(it.0)),
                "seed {seed}, {strict:?}: {story:#?}"
            );
            faults_seen += expected.len();
        }
    }
    assert!(faults_seen as u64 >= 2 * seeds, "only {faults_seen} faults were compared");
}

#[test]
fn a_burn_in_that_ends_blind_still_tells_what_it_saw() {
    let (mut rig, mut burn_in) = (Rig::new(), BurnIn::new(Duration::MAX, Instant::now()));
    for changes in ["", "set leaf-1-2 5 PortRcvErrors 99"] {
        rig.perform(changes);
        let look = rig.client.run(Survey::new()).unwrap();
        burn_in.observe(&Checkup::of(&look), look.time());
    }
    rig.perform("cut leaf-1-1 1");
    let look = rig.client.run(Survey::new()).unwrap();
    let report = burn_in.judge(Checkup::of(&look), look.time());
    let checks = Vec::from_iter(report.findings().iter().map(|finding| finding.check()));
    assert_eq!(checks, [Check::LinkInactive, Check::CounterGrowing]);
}

#[test]
fn an_outage_hides_many_errors_from_no_way_of_looking() {
    let (off, on) = ("power-off node-3", "power-on node-3");
    for (errors, expected) in [(10, &[][..]), (60_000, &[Check::CounterThreshold])] {
        let count = format!("set leaf-1-2 3 SymbolErrorCounter {errors}");
        let discards = "set leaf-1-2 3 PortXmitDiscards 5000";
        for story in [
            &[format!("{count};{discards};{off};{on}")][..],
            &[format!("{count};{off}"), discards.to_owned(), on.to_owned()],
            &[format!("{count};power-off leaf-1-2"), format!("power-on leaf-1-2;{count}")],
        ] {
            let (mut rig, mut cron) = (Rig::new(), Memory::new());
            let mut run_from_cron = |rig: &mut Rig| {
                let look = rig.client.run(Survey::new()).unwrap();
                let mut stored: Memory = serde_json::from_value(serde_json::json!(cron)).unwrap();
                stored.judge(Checkup::of(&look).only_new(true), rig.now);
                cron = stored;
                Vec::from_iter(cron.faults().iter().map(|fault| fault.finding().check()))
            };
            let mut told = run_from_cron(&mut rig);
            for changes in story {
                rig.events(changes);
                told = run_from_cron(&mut rig);
            }
            let watched = rig.monitor.faults().iter().map(|fault| fault.finding().check());
            assert_eq!(
                (&told[..], &Vec::from_iter(watched)[..]),
                (expected, expected),
                "{story:?}"
            );

            rig.events("");
            assert_eq!(run_from_cron(&mut rig), [], "cron tells of a total once: {story:?}");
        }
    }
}
