//! Partitions: reading them, the file that sets them, and the checks of a secured fabric.

mod checks;
mod file;
mod reading;
mod simulator;
mod watching;

use ibnetdisc::ibmad::wire::Key;
use ibnetdisc::ibmad::{Client, Config};
use ibnetdisc::names::{Directory, NameMap};
use ibnetdisc::sim::{Shape, Simulator};
use ibnetdisc::{Fabric, Observation, Port, Survey};

const M_KEY: u64 = 0x5ec2e7;

/// Sixteen hosts with so many adapters, and nothing set up. The manager is on node-1.
fn open(rails: u8) -> Simulator {
    Simulator::new(&Shape::rail_optimised(16, rails).build().unwrap())
}

fn perform(sim: &Simulator, changes: &[&str]) {
    for change in changes {
        sim.perform(change).unwrap_or_else(|error| panic!("{change}: {error}"));
    }
}

/// Gives every node an M_Key at this level.
fn protect(sim: &Simulator, level: u8) {
    for node in look(sim).fabric().nodes() {
        sim.perform(&format!("protect {} {M_KEY} {level}", node.guid())).unwrap();
    }
}

/// Red has the hosts 2 to 8, and blue 9 to 16. All is as it should be.
fn tenants(rails: u8) -> Simulator {
    let sim = open(rails);
    perform(
        &sim,
        &["join node-[2-16] 0x7fff", "join node-[2-8] 0x8010", "join node-[9-16] 0x8020"],
    );
    protect(&sim, 2);
    sim
}

fn client(sim: &Simulator) -> Client {
    Client::new(sim.attach_origin().unwrap()).with_config(Config::new().m_key(Key::new(M_KEY)))
}

fn look(sim: &Simulator) -> Observation {
    client(sim).run(Survey::new().partitions(true)).unwrap()
}

fn ports<'a>(fabric: &'a Fabric, word: &str) -> Vec<Port<'a>> {
    let targets = Directory::of(fabric, &NameMap::new()).targets(fabric, word).unwrap();
    targets.iter().flat_map(|target| target.node().end_ports()).collect()
}
