//! Sweeps of agents with every mix of capabilities and faults.

use std::sync::mpsc;

use ibnetdisc::format::Thresholds;
use ibnetdisc::ibmad::wire::pma::{Capabilities, PortCounters, PortCountersExtended};
use ibnetdisc::ibmad::wire::{Attribute, Class, ClassPortInfo};
use ibnetdisc::ibmad::{Client, ErrorKind};
use ibnetdisc::sim::Change::{SetCounter, Silence};
use ibnetdisc::sim::Simulator;
use ibnetdisc::types::{Counter, CounterChange, Lid};
use ibnetdisc::{Discovery, Fabric, PortKey, Readings, Sweep};

use crate::fabrics::{cabled, client, guid, key, tapped};

/// Host 1 on switch 2 of 8 ports, which has both ports of host 3.
fn subnet() -> (Simulator, Client, Fabric) {
    let sim = Simulator::new(&cabled(
        &[(1, 1), (2, 8), (3, 2)],
        &[(0, 1, 1, 1), (1, 2, 2, 1), (1, 3, 2, 2)],
    ));
    let mut client = client(&sim);
    let fabric = client.run(Discovery::new()).unwrap();
    (sim, client, fabric)
}

fn value(readings: &Readings, port: PortKey, counter: Counter) -> Option<u64> {
    Some(readings.get(port)?.get(counter)?.value())
}

/// The attribute id of each answer to `sweep`.
fn attributes(sim: &Simulator, sweep: Sweep) -> Vec<u16> {
    let (sender, seen) = mpsc::channel();
    tapped(sim, move |_, header, _| sender.send(header.attribute_id()).is_ok()).run(sweep).unwrap();
    seen.try_iter().collect()
}

#[test]
fn healthy_and_down_ports_are_returned_too() {
    let (_, mut client, fabric) = subnet();
    let readings = client.run(Sweep::new(&fabric)).unwrap();
    let switch = (0..=8).map(|port| key(2, port));
    let expected: Vec<_> =
        [key(1, 1)].into_iter().chain(switch).chain([key(3, 1), key(3, 2)]).collect();
    assert_eq!(readings.iter().map(|(port, _)| port).collect::<Vec<_>>(), expected);
    assert_eq!(readings.failures().len(), 0);
}

#[test]
fn data_counts_words_of_four_bytes() {
    let (sim, mut client, fabric) = subnet();
    sim.apply(SetCounter(key(3, 2), Counter::RCV_DATA, u64::MAX - 1)).unwrap();
    let counters = client.run(Sweep::new(&fabric)).unwrap().get(key(3, 2)).unwrap();
    assert_eq!(counters.bytes(Counter::RCV_DATA), Some(4 * u128::from(u64::MAX - 1)));
    assert_eq!(counters.bytes(Counter::RCV_PACKETS), None);
}

#[test]
fn narrow_counters_saturate_and_wide_ones_are_preferred() {
    let (sim, mut client, fabric) = subnet();
    sim.set_performance_capabilities(guid(3), Capabilities::empty()).unwrap();
    let before = client.run(Sweep::new(&fabric)).unwrap();
    let latches = [
        (Counter::LOCAL_LINK_INTEGRITY_ERRORS, 15),
        (Counter::LINK_DOWNED, 255),
        (Counter::SYMBOL_ERRORS, 65535),
        (Counter::XMIT_DATA, 4294967295),
    ];
    for (counter, latch) in latches {
        sim.apply(SetCounter(key(3, 1), counter, 1 << 40)).unwrap();
        sim.apply(SetCounter(key(2, 1), counter, 1 << 40)).unwrap();
        let after = client.run(Sweep::new(&fabric)).unwrap();
        let change = |port| after.since(&before).find(|(key, _)| *key == port)?.1.get(counter);
        assert_eq!(value(&after, key(3, 1), counter), Some(latch));
        assert_eq!(
            (change(key(3, 1)), change(key(2, 1))),
            (Some(CounterChange::Saturated), Some(CounterChange::Grew(1 << 40)))
        );
    }
}

#[test]
fn what_an_agent_lacks_is_absent_and_not_asked_for() {
    let (sim, mut client, fabric) = subnet();
    sim.set_performance_capabilities(guid(1), Capabilities::empty()).unwrap();
    let host = || Sweep::of_nodes(fabric.node(guid(1))).check_identity(false);
    let readings = client.run(host()).unwrap();
    for absent in [Counter::XMIT_WAIT, Counter::QP1_DROPPED, Counter::UNICAST_RCV_PACKETS] {
        assert_eq!(value(&readings, key(1, 1), absent), None);
    }
    assert_eq!(readings.failures().len(), 0);
    assert_eq!(attributes(&sim, host()), [ClassPortInfo::ID, PortCounters::ID]);
}

#[test]
fn each_attribute_is_read_only_when_something_in_it_is_wanted() {
    let (sim, _, fabric) = subnet();
    let (info, basic, extended) = (ClassPortInfo::ID, PortCounters::ID, PortCountersExtended::ID);
    let host = || Sweep::of_nodes(fabric.node(guid(1))).check_identity(false);
    assert_eq!(attributes(&sim, host()), [info, extended]);

    sim.set_performance_capabilities(guid(1), Capabilities::EXTENDED_WIDTH).unwrap();
    assert_eq!(attributes(&sim, host()), [info, extended, basic]);
    assert_eq!(attributes(&sim, host().counters([Counter::LINK_DOWNED])), [info, basic]);
    assert_eq!(attributes(&sim, host().only_errors(Thresholds::new())), [info, basic]);
    sim.apply(SetCounter(key(1, 1), Counter::LINK_DOWNED, 1)).unwrap();
    assert_eq!(attributes(&sim, host().only_errors(Thresholds::new())), [info, basic, extended]);
}

#[test]
fn a_clean_sum_spares_the_ports() {
    let (sim, mut client, fabric) = subnet();
    let thresholds = Thresholds::parse("SymbolErrorCounter=10").unwrap();
    let switch =
        || Sweep::of_nodes(fabric.switches()).check_identity(false).only_errors(thresholds.clone());
    sim.apply(SetCounter(key(2, 5), Counter::SYMBOL_ERRORS, 10)).unwrap();
    assert_eq!(attributes(&sim, switch()).len(), 2);

    sim.apply(SetCounter(key(2, 6), Counter::SYMBOL_ERRORS, 11)).unwrap();
    let readings = client.run(switch()).unwrap();
    assert_eq!(readings.total(guid(2)).unwrap().get(Counter::SYMBOL_ERRORS).unwrap().value(), 21);
    assert_eq!(value(&readings, key(2, 6), Counter::SYMBOL_ERRORS), Some(11));
}

#[test]
fn details_are_read_where_their_counter_has_counted() {
    let (sim, mut client, fabric) = subnet();
    sim.apply(SetCounter(key(2, 2), Counter::XMIT_DISCARDS, 9)).unwrap();
    sim.apply(SetCounter(key(2, 2), Counter::HOQ_LIFETIME_DISCARDS, 4)).unwrap();
    let readings = client.run(Sweep::new(&fabric).counters(Counter::all())).unwrap();
    assert_eq!(value(&readings, key(2, 2), Counter::HOQ_LIFETIME_DISCARDS), Some(4));
    assert_eq!(value(&readings, key(2, 2), Counter::LOOPING_ERRORS), None);
    assert_eq!(value(&readings, key(2, 3), Counter::HOQ_LIFETIME_DISCARDS), None);
}

#[test]
fn only_what_was_asked_is_cleared_and_the_next_delta_says_reset() {
    let (sim, mut client, fabric) = subnet();
    let counters = [Counter::SYMBOL_ERRORS, Counter::LINK_DOWNED, Counter::XMIT_DATA];
    counters.iter().for_each(|&counter| sim.apply(SetCounter(key(2, 2), counter, 5)).unwrap());
    let before = client.run(Sweep::new(&fabric)).unwrap();
    client.run(before.clear(&fabric, [Counter::SYMBOL_ERRORS])).unwrap();
    let after = client.run(Sweep::new(&fabric)).unwrap();
    let (_, deltas) = after.since(&before).find(|(port, _)| *port == key(2, 2)).unwrap();
    let expected =
        [CounterChange::Reset, CounterChange::Unchanged, CounterChange::Unchanged].map(Some);
    assert_eq!(counters.map(|counter| deltas.get(counter)), expected);
}

#[test]
fn a_port_that_was_not_read_is_not_cleared() {
    let (sim, mut client, fabric) = subnet();
    sim.apply(SetCounter(key(2, 2), Counter::SYMBOL_ERRORS, 5)).unwrap();
    let mut deaf =
        tapped(&sim, |_, header, data| header.attribute_id() == ClassPortInfo::ID || data[1] != 2);
    let readings = deaf.run(Sweep::new(&fabric)).unwrap();
    client.run(readings.clear(&fabric, Counter::all())).unwrap();
    assert_eq!(
        readings.failures().map(|(port, _)| port).collect::<Vec<_>>(),
        [key(2, 2), key(3, 2)]
    );
    assert_eq!(readings.iter().count(), 10);
    assert_eq!(
        value(&client.run(Sweep::new(&fabric)).unwrap(), key(2, 2), Counter::SYMBOL_ERRORS),
        Some(5)
    );
}

#[test]
fn a_silent_switch_costs_one_request_and_no_other_node() {
    let (sim, mut client, fabric) = subnet();
    sim.apply(Silence(guid(2))).unwrap();
    let readings = client.run(Sweep::new(&fabric).check_identity(false)).unwrap();
    assert_eq!(
        (readings.iter().count(), readings.failures().len(), client.stats().timeouts),
        (3, 9, 1)
    );
    assert!(readings.failures().all(|(_, error)| error.kind() == ErrorKind::Timeout));
}

#[test]
fn the_sum_of_all_ports_never_passes_for_port_255() {
    let sim = Simulator::new(&cabled(&[(1, 1), (2, 255)], &[(0, 1, 1, 1)]));
    let fabric = client(&sim).run(Discovery::new()).unwrap();
    let readings = client(&sim).run(Sweep::new(&fabric)).unwrap();
    assert_eq!((readings.get(key(2, 254)).is_some(), readings.get(key(2, 255))), (true, None));
    assert_eq!(readings.failures().map(|(port, _)| port).collect::<Vec<_>>(), [key(2, 255)]);
}

#[test]
fn requests_take_the_service_level_of_their_path() {
    let (sim, _, fabric) = subnet();
    let (sender, seen) = mpsc::channel();
    let mut client = tapped(&sim, move |peer, header, _| {
        header.class() == Class::PERFORMANCE && sender.send((peer.lid(), peer.sl())).is_ok()
    });
    let switch: Lid = fabric.node(guid(2)).unwrap().lid().unwrap();
    assert_eq!(
        client
            .run(Sweep::new(&fabric).check_identity(false).service_levels([(switch, 3)]))
            .unwrap()
            .iter()
            .count(),
        12
    );
    assert!(seen.try_iter().all(|(lid, sl)| sl == if lid == Some(switch) { 3 } else { 0 }));
}
