//! No count is shown or cleared under another port's name.

use ibnetdisc::ibmad::wire::Key;
use ibnetdisc::sim::Change;

use super::*;

const SICK: PortKey = PortKey::new(ibnetdisc::types::Guid::new(4 << 8), 1);

/// Host 4 has 777 errors, and has exchanged LIDs with port 1 of host 3 since the observation.
fn swapped() -> (Simulator, Observation) {
    let sim = subnet();
    sim.apply(Change::SetCounter(SICK, Counter::SYMBOL_ERRORS, 777)).unwrap();
    sim.apply(Change::SetCounter(key(3, 1), Counter::SYMBOL_ERRORS, 1)).unwrap();
    let kept = client(&sim).run(Survey::new()).unwrap();
    sim.apply(Change::SwapLids(SICK, key(3, 1))).unwrap();
    (sim, kept)
}

fn truth(sim: &Simulator) -> [Option<u64>; 2] {
    both(client(sim).run(Survey::new()).unwrap().readings())
}

fn both(readings: &Readings) -> [Option<u64>; 2] {
    [SICK, key(3, 1)].map(|port| symbol_errors(readings, port))
}

#[test]
fn a_port_that_moved_is_read_at_its_new_lid() {
    let lock = |node| Change::Protect(guid(node), Key::new(7), 2);
    let obstacles: [&[Change]; 4] = [
        &[],
        &[Change::LidRoutedSmps(false)],
        &[Change::Silence(guid(2))],
        &[lock(2), lock(3), lock(4)],
    ];
    for changes in obstacles {
        let (sim, kept) = swapped();
        changes.iter().for_each(|&change| sim.apply(change).unwrap());
        let found = client(&sim).run(Survey::again(&kept)).unwrap();
        assert_eq!(both(found.readings()), [Some(777), Some(1)], "{changes:?}");
        let old_lid = |port| kept.fabric().port(port).unwrap().lid().unwrap();
        let moved = [(key(3, 1), old_lid(SICK)), (SICK, old_lid(key(3, 1)))];
        assert_eq!(Vec::from_iter(found.readings().moved()), moved);
    }
}

#[test]
fn a_bare_sweep_checks_too_and_asks_only_the_sa_about_a_fabric_from_there() {
    let (sim, kept) = swapped();
    assert_eq!(both(&client(&sim).run(Sweep::new(kept.fabric())).unwrap()), [Some(777), Some(1)]);

    let mut client = client(&sim);
    let listed = client.run(ibnetdisc::Discovery::from_sa()).unwrap();
    sim.apply(Change::SwapLids(SICK, key(3, 1))).unwrap();
    assert_eq!(both(&client.run(Sweep::new(&listed)).unwrap()), [Some(777), Some(1)]);
    assert_eq!(client.stats().smps, 0);
}

#[test]
fn a_port_that_cannot_be_found_is_a_named_failure() {
    let (sim, kept) = swapped();
    sim.apply(Change::Cut(SICK)).unwrap();
    let found = client(&sim).run(Survey::again(&kept)).unwrap();
    assert_eq!(both(found.readings()), [None, Some(1)]);
    let failures: Vec<_> = found.readings().failures().collect();
    let [(SICK, error)] = failures[..] else { panic!("{failures:?}") };
    assert!(error.to_string().contains("leads to another port, with GUID 0x0000000000000301"));
}

#[test]
fn a_sweep_that_clears_always_checks() {
    let (sim, kept) = swapped();
    let one = Sweep::of_ports(kept.fabric().port(key(3, 1)));
    let shown = client(&sim).run(one).unwrap();
    client(&sim).run(shown.clear(kept.fabric(), Counter::all())).unwrap();
    assert_eq!(truth(&sim), [Some(777), Some(0)]);
}

#[test]
fn clearing_afterwards_finds_the_ports_that_were_shown() {
    let sim = subnet();
    sim.apply(Change::SetCounter(key(3, 1), Counter::SYMBOL_ERRORS, 1)).unwrap();
    sim.apply(Change::SetCounter(key(2, 5), Counter::SYMBOL_ERRORS, 2)).unwrap();
    let tolerant = Thresholds::parse("SymbolErrorCounter=5").unwrap();
    let shown = client(&sim).run(Survey::new().only_errors(tolerant)).unwrap();
    sim.apply(Change::SwapLids(SICK, key(3, 1))).unwrap();
    sim.apply(Change::SetCounter(SICK, Counter::SYMBOL_ERRORS, 777)).unwrap();
    sim.apply(Change::SetCounter(key(3, 1), Counter::LINK_DOWNED, 3)).unwrap();

    let clear = shown.clear([Counter::SYMBOL_ERRORS, Counter::LINK_DOWNED]);
    let mut client = client(&sim);
    assert_eq!(client.run(clear).unwrap().failures().len(), 0);
    let after = client.run(Survey::new()).unwrap();
    assert_eq!(both(after.readings()), [Some(777), Some(0)]);
    assert_eq!(symbol_errors(after.readings(), key(2, 5)), Some(0));
    let downs = after.readings().get(key(3, 1)).unwrap().get(Counter::LINK_DOWNED);
    assert_eq!(downs.unwrap().value(), 3, "counted after the reading, and never shown");
}

#[test]
fn what_was_not_read_is_not_cleared_afterwards() {
    let sim = subnet();
    (1..=2)
        .for_each(|n| sim.apply(Change::SetCounter(key(2, n), Counter::SYMBOL_ERRORS, 5)).unwrap());
    let mut deaf =
        tapped(&sim, |_, header, data| header.class() != Class::PERFORMANCE || data[1] != 2);
    let shown = deaf.run(Survey::new().only_errors(Thresholds::new())).unwrap();
    client(&sim).run(shown.clear(Counter::all())).unwrap();
    let after = client(&sim).run(Survey::new()).unwrap();
    assert_eq!([1, 2].map(|n| symbol_errors(after.readings(), key(2, n))), [Some(0), Some(5)]);
}

#[test]
fn of_two_ports_on_one_lid_only_the_one_that_answers_is_read() {
    let (sim, kept) = swapped();
    sim.apply(Change::MoveLid(key(3, 1), kept.fabric().port(key(3, 1)).unwrap().lid().unwrap()))
        .unwrap();
    let found = client(&sim).run(Survey::new()).unwrap();
    let counts = both(found.readings());
    assert!(counts == [Some(777), None] || counts == [None, Some(1)], "{counts:?}");
    assert_eq!(found.readings().failures().len(), 1);
}

#[test]
fn the_check_takes_one_smp_for_each_lid_and_on_xdr_none_by_lid() {
    let smps = |sim: &Simulator| {
        let kept = client(sim).run(Survey::new()).unwrap();
        let (_, answers) = watched(sim, Survey::again(&kept).managers(false));
        [Class::SUBNET, Class::SUBNET_DIRECTED].map(|class| count(&answers, class))
    };
    assert_eq!(smps(&Simulator::demo()), [35, 0]);
    assert_eq!(smps(&Simulator::new(&planes())), [0, 2 * 3]);
}

#[test]
fn where_no_smp_travels_by_lid_the_check_soon_stops_trying() {
    let sim = tree();
    let mut client = client(&sim);
    let kept = client.run(Survey::new()).unwrap();
    sim.apply(Change::LidRoutedSmps(false)).unwrap();
    let found = client.run(Survey::again(&kept)).unwrap();
    assert_eq!(found.readings().iter().count(), kept.readings().iter().count());
    assert!(client.stats().timeouts < 200, "{:?}", client.stats());
}

/// Host 1, leaf 2, spines 3 and 4, then leaves 5 to 7 with 200 hosts each.
fn tree() -> Simulator {
    let mut nodes = vec![(1, 1), (2, 8), (3, 8), (4, 8), (5, 202), (6, 202), (7, 202)];
    let mut links = vec![(0, 1, 1, 1), (1, 2, 2, 1), (1, 3, 3, 1)];
    for leaf in 4..7 {
        links.extend([(2, leaf as u8, leaf, 201), (3, leaf as u8, leaf, 202)]);
        for port in 1..=200 {
            links.push((leaf, port, nodes.len(), 1));
            nodes.push((nodes.len() as u64 + 1, 1));
        }
    }
    Simulator::new(&cabled(&nodes, &links))
}

#[test]
fn a_dead_switch_on_the_kept_routes_costs_few_timeouts() {
    let sim = tree();
    let mut client = client(&sim);
    let kept = client.run(Survey::new()).unwrap();
    sim.apply(Change::PowerOff(guid(3))).unwrap();
    let found = client.run(Survey::again(&kept)).unwrap();
    assert!(found.readings().failures().all(|(port, _)| port.node() == guid(3)));
    assert_eq!(found.readings().iter().count() + 9, kept.readings().iter().count());
    assert!(client.stats().timeouts < 300, "{:?}", client.stats());
}

#[test]
fn a_silent_sa_is_not_asked_for_each_lost_host() {
    let sim = tree();
    let kept = client(&sim).run(Survey::new()).unwrap();
    sim.apply(Change::PowerOff(guid(7))).unwrap();
    let (sender, asked) = mpsc::channel();
    let mut client = tapped(&sim, move |_, header, _| {
        header.class() != Class::SUBNET_ADMIN || sender.send(()).is_err()
    });
    let found = client.run(Survey::again(&kept)).unwrap();
    assert_eq!(found.readings().failures().len(), 203 + 200);
    assert!((1..10).contains(&asked.try_iter().count()));
}
