//! Plans, and the state that a cron job or a monitor keeps. The first byte picks the kind.

#![no_main]

use std::time::{Duration, SystemTime};

use ibfuzz::fabric::{SAMPLE, check, exercise};
use ibfuzz::{accept, inspect, show, with_file};
use ibmad::Client;
use ibnetdisc::health::{Checkup, HostState};
use ibnetdisc::monitor::{Monitor, Settings};
use ibnetdisc::phy::PhyReadings;
use ibnetdisc::plan::Plan;
use ibnetdisc::sim::Simulator;
use ibnetdisc::survey::Observation;

fn use_plan(plan: Plan) {
    check(&Checkup::new(&SAMPLE).plan(&plan));
    let stored: Plan = serde_json::from_str(&serde_json::to_string(&plan).unwrap()).unwrap();
    assert_eq!(stored.len(), plan.len());
}

fn use_observation(observation: Observation) {
    exercise(observation.fabric());
    check(&Checkup::of(&observation).since(observation.readings()));
    inspect(observation.loads(&observation));
    let json = serde_json::to_string(&observation).unwrap();
    serde_json::from_str::<Observation>(&json).unwrap();
}

fn use_phy(phy: PhyReadings) {
    inspect(Checkup::new(&SAMPLE).phy(&phy).phy_since(&phy).run().work_list());
    inspect(phy.since(&phy).count());
}

fn use_host_state(mut state: HostState) {
    if let Some(baseline) = state.baseline().cloned() {
        state.update(&baseline);
    }
    inspect(state);
}

/// Whatever it remembers, it must take a fabric, and write a state that reads back.
fn use_monitor(mut monitor: Monitor) {
    let mut client = Client::new(Simulator::new(&SAMPLE).attach_origin().unwrap());
    for days in [20_454, 20_500] {
        let now = SystemTime::UNIX_EPOCH + Duration::from_secs(days * 24 * 60 * 60);
        let sight = client.run(monitor.look(now));
        monitor.handle_sight(now, sight).iter().for_each(show);
        if let Some(id) = monitor.faults().first().map(|fault| fault.id().to_owned()) {
            monitor.accept(&id);
        }
        let mut state = Vec::new();
        monitor.write_state(&mut state).unwrap();
        Monitor::read_state(Settings::new(), &state[..]).unwrap();
    }
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let [kind, content @ ..] = input else { return };
    with_file(content, |file| match kind {
        b'p' => accept(Plan::load(file).map(use_plan)),
        b's' => serde_json::from_slice(content).ok().map(use_plan),
        b'o' => accept(Observation::load(file).map(use_observation)),
        b'h' => accept(HostState::load(file).map(use_host_state)),
        b'r' => serde_json::from_slice(content).ok().map(use_phy),
        b'm' => accept(Monitor::read_state(Settings::new(), content).map(use_monitor)),
        _ => None,
    });
});
