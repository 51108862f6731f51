//! What every fabric must survive, wherever it came from.

use std::fmt::Debug;
use std::sync::LazyLock;

use ibmad::Client;
use ibnetdisc::diff::diff;
use ibnetdisc::format::ibdiscover::Cabling;
use ibnetdisc::format::{self, NameMap, Reader, cache, ports, snapshot, topology};
use ibnetdisc::health::Checkup;
use ibnetdisc::job::Job;
use ibnetdisc::names::Directory;
use ibnetdisc::routes::{ReadTables, Routing};
use ibnetdisc::sim::Simulator;
use ibnetdisc::structure::Structure;
use ibnetdisc::survey::Managers;
use ibnetdisc::{Discovery, Fabric, Sweep};

use crate::{accept, inspect, show, show_lines};

/// Three switches in a ring, with a dual-port host, a second host and a router.
pub static SAMPLE: LazyLock<Fabric> = LazyLock::new(|| {
    let plan = topology::parse(include_str!("../seeds/topology/ring.topo")).unwrap();
    let port = Simulator::new(&plan).attach_origin().unwrap();
    Client::new(port).run(Discovery::new()).unwrap()
});

/// Reads a file of any format, and exercises the fabric if it loads.
pub fn load(file: &[u8]) {
    let loaded = accept(Reader::new().read(file));
    if let Some(fabric) = loaded.or_else(|| accept(Reader::new().assign_guids(true).read(file))) {
        exercise(&fabric);
    }
}

/// Walks, saves, rereads, compares, checks and simulates a fabric.
pub fn exercise(fabric: &Fabric) {
    walk(fabric);
    save_and_reread(fabric);
    compare(fabric, &SAMPLE);
    check(&Checkup::new(fabric).expected(&*SAMPLE));
    check(&Checkup::new(&SAMPLE).expected(fabric));
    simulate(fabric);
}

/// Runs a checkup and prints its report.
pub fn check(checkup: &Checkup<'_>) {
    let report = checkup.run();
    for finding in report.findings() {
        show_lines(finding);
        show(finding.id());
        show(finding.advice());
        finding.evidence().iter().for_each(show);
        finding.ends().iter().chain(finding.affected()).for_each(show);
    }
    inspect(report.congestion());
}

fn walk(fabric: &Fabric) {
    fabric.problems().for_each(show);
    inspect((fabric.identifier_faults(), fabric.unidentified_ports().count()));
    for node in fabric.nodes() {
        show(node);
        assert!(fabric.node(node.guid()).is_some());
        inspect(node.route().map(|route| fabric.port_by_route(route)));
    }
    for link in fabric.links() {
        let [near, far] = link.ends();
        assert_eq!((near.peer(), far.peer()), (Some(far), Some(near)));
        show(link);
        inspect((link.rate(), link.best_enabled_width(), link.best_supported_speed()));
    }
}

fn written<E: Debug>(write: impl FnOnce(&mut Vec<u8>) -> Result<(), E>) -> Vec<u8> {
    let mut file = Vec::new();
    write(&mut file).unwrap();
    file
}

#[track_caller]
fn reread(file: &[u8]) -> Fabric {
    let fabric = Reader::new().read(file);
    fabric.unwrap_or_else(|error| panic!("{error}, in:\n{}", String::from_utf8_lossy(file)))
}

fn size(fabric: &Fabric) -> (usize, usize) {
    (fabric.nodes().count(), fabric.links().count())
}

/// Unlike [`size`], this survives text, which cannot say which of two twins a cable leads to.
fn ends(fabric: &Fabric) -> (usize, usize) {
    (fabric.nodes().count(), fabric.ports().filter_map(|port| port.peer()).count())
}

fn save_and_reread(fabric: &Fabric) {
    let json = written(|out| snapshot::write(fabric, out));
    let again = reread(&json);
    assert_eq!(size(&again), size(fabric));
    let json_again = written(|out| snapshot::write(&again, out));
    assert_eq!(str::from_utf8(&json_again).unwrap(), str::from_utf8(&json).unwrap());
    let changes = diff(fabric, &again);
    assert!(changes.iter().all(|change| change.is_unknown()), "{changes:?}");

    for writer in [topology::Writer::new(), topology::Writer::new().full(true).grouped(true)] {
        let text = written(|out| writer.write(fabric, out));
        show_lines(str::from_utf8(&text).unwrap());
        let again = reread(&text);
        assert_eq!(ends(&again), ends(fabric), "{}", String::from_utf8_lossy(&text));
        compare(fabric, &again);
    }

    let mut file = Vec::new();
    match cache::write(fabric, &mut file) {
        Ok(()) => assert_eq!(size(&reread(&file)), size(fabric)),
        Err(error) => assert_eq!(error.kind(), format::FormatErrorKind::Unsupported),
    }

    // A listing names ports by their GUIDs, so one with missing or doubled GUIDs may be refused.
    let listing = written(|out| ports::write(fabric, &NameMap::new(), out));
    show_lines(str::from_utf8(&listing).unwrap());
    if let Some(again) = accept(Reader::new().read(&*listing)) {
        compare(fabric, &again);
    }

    let cabling = Cabling::of(fabric);
    let text = written(|out| cabling.write(out));
    assert_eq!(Cabling::parse(str::from_utf8(&text).unwrap()).unwrap(), cabling);
}

fn compare(a: &Fabric, b: &Fabric) {
    diff(a, b).into_iter().chain(diff(b, a)).for_each(show);
}

fn simulate(fabric: &Fabric) {
    let Some(port) = accept(Simulator::new(fabric).attach_origin()) else { return };
    let mut client = Client::new(port);
    let Some(found) = accept(client.run(Discovery::new())) else { return };
    compare(fabric, &found);
    let readings = client.run(Sweep::new(&found)).unwrap();
    let managers = client.run(Managers::get(&found)).unwrap();
    // High LIDs would make each run read hundreds of empty blocks.
    let low_lids = ibmad::types::Lid::new(0)..=ibmad::types::Lid::new(127);
    let tables = client.run(ReadTables::new(&found).lids(low_lids)).unwrap();
    let checkup = Checkup::new(&found).expected(fabric);
    check(&checkup.readings(&readings).managers(&managers).routing(&Routing::from(&tables)));
    check_job(&mut client, fabric);
}

/// A job on the first hosts of the file, which the simulator may not match.
fn check_job(client: &mut Client, kept: &Fabric) {
    let structure = Structure::of(kept);
    let hosts: Vec<_> = structure.hosts().iter().take(3).map(|host| host.name()).collect();
    let list = hosts.join(",");
    inspect(accept(Directory::of(kept, &NameMap::new()).find_one(&list)));
    let Some(job) = accept(Job::new(kept.clone(), &list)) else { return };
    let Some(job) = accept(client.run(job.refresh())) else { return };
    let Some(job) = accept(client.run(job.follow_tables())) else { return };
    let before = client.run(job.survey()).unwrap();
    let now = client.run(job.survey_again(&before)).unwrap();
    inspect(client.run(job.rank(&before, &now)).unwrap());
    check(&Checkup::of(&now).since(before.readings()).job(&job));
}
