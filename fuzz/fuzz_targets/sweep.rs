//! Counters, managers, forwarding tables, traces and PHY registers against damaged replies, and their checkup.
//!
//! The input is the operation's number, two LIDs, and a script of edits.

#![no_main]

use ibfuzz::fabric::{SAMPLE, check};
use ibfuzz::tamper::Tampered;
use ibfuzz::{accept, inspect, show};
use ibmad::Client;
use ibmad::types::{Counter, Lid};
use ibnetdisc::format::{NameMap, Thresholds};
use ibnetdisc::health::Checkup;
use ibnetdisc::phy::{ErrorHistory, PhyReadings, PhySweep};
use ibnetdisc::routes::{ForwardingTables, ReadTables, Routing, Traces, identify};
use ibnetdisc::sim::{Shape, Simulator};
use ibnetdisc::survey::Managers;
use ibnetdisc::{Discovery, Sweep};

const GROUP: Lid = Lid::new(0xc000);

fn counters(client: &mut Client, sweep: impl Fn(Sweep) -> Sweep) -> Option<()> {
    let earlier = accept(client.run(sweep(Sweep::new(&SAMPLE))))?;
    let readings = accept(client.run(sweep(Sweep::new(&SAMPLE))))?;
    readings.failures().for_each(|(_, error)| show(error));
    assert!(readings.since(&earlier).all(|(port, _)| SAMPLE.port(port).is_some()));
    SAMPLE.switches().for_each(|switch| inspect(readings.total(switch.guid())));
    check(&Checkup::new(&SAMPLE).readings(&readings));
    check(&Checkup::new(&SAMPLE).readings(&readings).since(&earlier));
    Some(())
}

fn tables(client: &mut Client, read: ReadTables, [from, to]: [Lid; 2]) -> Option<()> {
    let tables: ForwardingTables = accept(client.run(read))?;
    tables.failures().for_each(show);
    for table in tables.iter() {
        inspect((table, table.entries().count(), table.groups().count(), table.entry(to)));
    }
    check(&Checkup::new(&SAMPLE).routing(&Routing::from(&tables)));
    let from = SAMPLE.port_by_lid(from)?;
    inspect(accept(Routing::from(&tables).trace(from, to)));
    accept(tables.trace_multicast(from, GROUP, SAMPLE.port_by_lid(to)?)).map(inspect)
}

fn registers(edits: &[u8]) -> Option<()> {
    let sim = Simulator::new(&Shape::fat_tree(2).radix(4).build().unwrap());
    let fabric = Client::new(sim.attach_origin().unwrap()).run(Discovery::new()).unwrap();
    let mut client = Client::new(Tampered::new(sim.attach_origin().unwrap(), edits));
    let earlier = accept(client.run(PhySweep::new(&fabric)))?;
    let again = PhySweep::new(&fabric).remembering(&earlier).check_identity(true);
    let phy = accept(client.run(again))?;
    phy.failures().for_each(|(_, error)| show(error));
    let mut history = ErrorHistory::default();
    history.take(&earlier);
    history.take(&phy);
    check(&Checkup::new(&fabric).phy(&phy).phy_since(&earlier).phy_history(&history));
    let mut csv = Vec::new();
    phy.write_inventory(&fabric, &NameMap::new(), &mut csv).unwrap();
    str::from_utf8(&csv).unwrap().lines().for_each(show);
    serde_json::from_str::<PhyReadings>(&serde_json::to_string(&phy).unwrap()).unwrap();
    Some(())
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let &[number, from, to, ref edits @ ..] = input else { return };
    if number == b'P' {
        registers(edits);
        return;
    }
    let lids @ [from, to] = [from, to].map(|lid| Lid::new(u16::from(lid % 12)));
    let port = Simulator::new(&SAMPLE).attach_origin().unwrap();
    let client = &mut Client::new(Tampered::new(port, edits));
    match number % 10 {
        0 => counters(client, |sweep| sweep),
        1 => counters(client, |sweep| sweep.only_errors(Thresholds::new())),
        2 => counters(client, |sweep| sweep.counters(Counter::all())),
        3 => tables(client, ReadTables::new(&SAMPLE), lids),
        4 => tables(client, ReadTables::new(&SAMPLE).multicast(), lids),
        5 => tables(client, ReadTables::at(from).lids(from..=to).past_top(true), lids),
        6 => tables(client, ReadTables::at(from).multicast().past_top(true), lids),
        7 => accept(client.run(Traces::new([(from, to), (to, from)]))).map(|all| {
            all.into_iter().filter_map(accept).for_each(|it| inspect(accept(it.path())));
        }),
        8 => accept(client.run(identify(&Vec::from_iter((0..12).map(Lid::new))))).map(inspect),
        _ => accept(client.run(Managers::get(&SAMPLE)))
            .map(|managers| check(&Checkup::new(&SAMPLE).managers(&managers))),
    };
});
