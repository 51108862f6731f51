//! A subnet made from an observation shows what the observed one did.

use std::time::Duration;

use ibnetdisc::health::{Check, Checkup};
use ibnetdisc::ibmad::Client;
use ibnetdisc::ibmad::wire::smp::SmState;
use ibnetdisc::phy::{PortPhy, Stage};
use ibnetdisc::sim::{Shape, Simulator};
use ibnetdisc::types::{Counter, LinkSpeed};
use ibnetdisc::{Observation, Survey};

fn survey(sim: &Simulator, survey: Survey) -> Observation {
    Client::new(sim.attach_origin().unwrap()).run(survey).unwrap()
}

fn everything(sim: &Simulator) -> Observation {
    survey(sim, Survey::new().phy(true).routes(true))
}

fn findings(observation: &Observation) -> Vec<String> {
    let report = Checkup::of(observation).run();
    report.findings().iter().map(|it| format!("{} {}", it.severity(), it.id())).collect()
}

#[test]
fn random_faults_give_the_same_findings_again() {
    const FAULTS: [&str; 14] = [
        "cut LEAF PORT",
        "degrade LEAF PORT 1xHDR",
        "set LEAF PORT SymbolErrorCounter 5000",
        "set LEAF PORT LinkDownedCounter 255",
        "bit-errors LEAF PORT 1e-11",
        "light LEAF PORT -14dBm",
        "heat LEAF PORT 90",
        "unhealthy LEAF PORT 3",
        "fan LEAF PORT 0",
        "supply LEAF 1 off",
        "chip-heat LEAF 110",
        "adaptive-routing LEAF off",
        "firmware LEAF 31.2010.1",
        "power-off spine-1-2",
    ];
    let (mut random, mut seen) = (fastrand::Rng::with_seed(29), 0);
    for (round, first) in FAULTS.into_iter().enumerate() {
        let speed = if round % 7 == 0 { LinkSpeed::XDR } else { LinkSpeed::NDR };
        let shape = Shape::rail_optimised(8, 2).radix(8).speed(speed);
        let sim = Simulator::new(&shape.build().unwrap());
        // The first is always made. A later one may meet a cable that is out.
        for (turn, fault) in [first, *random.choice(&FAULTS).unwrap()].into_iter().enumerate() {
            let leaf = format!("leaf-2-{}", random.u8(1..=2));
            let line = fault.replace("LEAF", &leaf).replace("PORT", &random.u8(1..=8).to_string());
            let outcome = sim.perform(&line);
            assert!(turn > 0 || outcome.is_ok(), "{line}: {outcome:?}");
        }
        let then = everything(&sim);
        assert_eq!(findings(&everything(&Simulator::replay(&then))), findings(&then), "{round}");
        seen += findings(&then).len();
    }
    assert!(seen >= FAULTS.len());
}

#[test]
fn counters_modules_and_sensors_read_as_they_did() {
    let then = everything(&Simulator::demo());
    let again = everything(&Simulator::replay(&then));
    assert!(then.readings().iter().eq(again.readings().iter()));
    let [before, after] = [&then, &again].map(|seen| seen.phy().unwrap());
    assert_eq!(before.ports().len(), after.ports().len());
    for (was, is) in before.ports().zip(after.ports()).filter(|(was, _)| was.is_up) {
        assert_eq!((&was.module, &was.limits, was.fec), (&is.module, &is.limits, is.fec));
        let rate = |port: &PortPhy, stage| {
            let errors = port.errors.as_ref().unwrap();
            errors.count(stage).unwrap() as f64 / errors.bits as f64
        };
        for stage in [Stage::Raw, Stage::Effective, Stage::Symbol] {
            let (then, now) = (rate(was, stage), rate(is, stage));
            assert!((now - then).abs() <= then / 100.0, "{} {stage}: {now} for {then}", was.key());
        }
    }
    for (was, is) in before.nodes().zip(after.nodes()) {
        assert_eq!(was, is);
    }
}

#[test]
fn a_broken_route_stays_until_the_manager_routes_anew() {
    let sim = Simulator::new(&Shape::fat_tree(8).radix(4).build().unwrap());
    let fabric = survey(&sim, Survey::new()).shared_fabric();
    let (leaf, host) = (fabric.switches().next_back().unwrap(), fabric.cas().nth(1).unwrap());
    sim.set_route(leaf.guid(), host.lid().unwrap(), None).unwrap();
    let replayed = Simulator::replay(&everything(&sim));
    let cut_off = || everything(&replayed).routing().unwrap().audit(&fabric).cut_off_pairs();
    assert_eq!(cut_off(), 2);
    replayed.perform("cut node-3 1").and(replayed.perform("restore")).unwrap();
    assert_eq!(cut_off(), 0);
}

#[test]
fn what_was_not_read_is_not_made_up() {
    let sim = Simulator::demo();
    let fabric = survey(&sim, Survey::new()).shared_fabric();
    sim.perform("silence gpu-2 mlx5_1").unwrap();
    let origin = fabric.origin().unwrap().key();
    sim.set_subnet_managers([(origin, SmState::STANDBY, 3)]).unwrap();
    let then = survey(&sim, Survey::of(fabric));
    let again = survey(&Simulator::replay(&then), Survey::new().phy(true));
    assert!(
        again.phy().unwrap().ports().all(|port| port.errors.is_none() && port.module.is_none())
    );
    let failed = |seen: &Observation| Vec::from_iter(seen.readings().failures().map(|it| it.0));
    assert_eq!((failed(&again), failed(&then).len()), (failed(&then), 1));
    let report = Checkup::of(&again).run();
    assert!(report.findings().iter().any(|finding| finding.check() == Check::NoMasterSm));
}

#[test]
fn partitions_are_as_they_were() {
    let sim = Simulator::demo();
    sim.perform("join gpu-2 mlx5_1 0x8012").unwrap();
    let keys = |seen: &Observation| {
        let ports = seen.partitions().unwrap().iter();
        Vec::from_iter(ports.map(|(port, it)| (port, it.pkeys().keys().to_vec())))
    };
    let then = survey(&sim, Survey::new().partitions(true));
    assert!(keys(&then).iter().any(|(_, keys)| keys.len() == 2));
    assert_eq!(
        keys(&survey(&Simulator::replay(&then), Survey::new().partitions(true))),
        keys(&then)
    );
}

#[test]
fn counters_go_on_growing_as_they_did() {
    let sim = Simulator::demo();
    sim.perform("grow leaf-1 2 SymbolErrorCounter 50").unwrap();
    let earlier = survey(&sim, Survey::new());
    sim.advance(Duration::from_secs(10));
    let later = survey(&sim, Survey::new());
    let replayed = Simulator::replay_since(&later, &earlier);
    replayed.advance(Duration::from_secs(10));
    let port = later.fabric().switches().next().unwrap().port(2).unwrap().key();
    let count = survey(&replayed, Survey::new()).readings().count(port, Counter::SYMBOL_ERRORS);
    assert!((990..1030).contains(&count.unwrap().value()), "{count:?}");
}
