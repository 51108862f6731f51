//! A monitor on the simulator, with a clock that the test turns.

mod agreement;
mod budget;
mod events;
mod faults;
mod from_sa;
mod history;
mod reboots;
mod spawned;
mod state;

use std::time::{Duration, SystemTime};

use ibmad::Client;
use ibmad::wire::notice::Notice;
use ibnetdisc::monitor::{Event, Monitor, Settings};
use ibnetdisc::sim::{Shape, Simulator};
use ibnetdisc::{Fabric, Node, PortKey};

use crate::fabrics::client;

const INTERVAL: Duration = Duration::from_secs(30);
/// 2026-01-01T10:00:00Z.
const START: Duration = Duration::from_secs(1_767_261_600);
const NOTHING: [&str; 0] = [];

struct Rig {
    sim: Simulator,
    client: Client,
    monitor: Monitor,
    now: SystemTime,
    /// The fabric at the start.
    whole: Fabric,
}

/// Four leaves of 8 ports under two spines, and 8 hosts with two adapters each. Ports 5 and 6 of
/// a leaf lead to `spine-1-1`, and 7 and 8 to `spine-1-2`.
fn small() -> Fabric {
    Shape::rail_optimised(8, 2).radix(8).build().unwrap()
}

fn settings() -> Settings {
    Settings::new().interval(INTERVAL).discovery_interval(None)
}

impl Rig {
    fn new() -> Self {
        Self::of(Simulator::new(&small()), settings())
    }

    /// It has had its first look.
    fn of(sim: Simulator, settings: Settings) -> Self {
        let (mut client, now) = (client(&sim), SystemTime::UNIX_EPOCH + START);
        let whole = client.run(ibnetdisc::Discovery::new()).unwrap();
        let mut rig = Self { sim, client, monitor: Monitor::new(settings), now, whole };
        rig.look();
        rig
    }

    fn look(&mut self) -> Vec<Event> {
        let sight = self.client.run(self.monitor.look(self.now));
        self.monitor.handle_sight(self.now, sight)
    }

    /// Makes changes that `;` separates.
    fn perform(&self, changes: &str) {
        for change in changes.split(';').filter(|change| !change.is_empty()) {
            self.sim.perform(change).unwrap();
        }
    }

    /// The events of the next sweep.
    fn events(&mut self, changes: &str) -> Vec<Event> {
        self.perform(changes);
        self.now += INTERVAL;
        self.sim.advance(INTERVAL);
        self.look()
    }

    fn lines(&mut self, changes: &str) -> Vec<String> {
        self.events(changes).iter().map(Event::to_string).collect()
    }

    /// The events of one sweep so many minutes later.
    fn after(&mut self, minutes: u64) -> Vec<String> {
        self.now += Duration::from_secs(60 * minutes) - INTERVAL;
        self.lines("")
    }

    fn node(&self, name: &str) -> Node<'_> {
        self.whole.nodes().find(|node| node.description().unwrap() == name).expect(name)
    }

    fn cable(&self, name: &str, port: u8) -> String {
        format!("cable:{}", PortKey::new(self.node(name).guid(), port))
    }

    fn ids(&self) -> Vec<&str> {
        self.monitor.faults().iter().map(|fault| fault.id()).collect()
    }

    fn checks(&self) -> Vec<&str> {
        self.monitor.faults().iter().map(|fault| fault.finding().name()).collect()
    }

    fn fabric(&self) -> &Fabric {
        self.monitor.observation().unwrap().fabric()
    }

    /// Hands over trap 128 of a switch.
    fn notify(&mut self, switch: &str) {
        let (mut notice, mut details) = (Notice::default(), [0; 54]);
        details[..2].copy_from_slice(&self.node(switch).lid().unwrap().get().to_be_bytes());
        notice.set_generic(true);
        notice.set_trap_number(128);
        notice.set_data_details(details);
        self.monitor.handle_notice(self.now, &notice);
    }

    /// The events of the looks that fall due within a second.
    fn hurried(&mut self) -> Vec<String> {
        let mut lines = Vec::new();
        while self.monitor.due_in(self.now) < Duration::from_secs(1) {
            self.now += self.monitor.due_in(self.now);
            lines.extend(self.look().iter().map(Event::to_string));
        }
        lines
    }
}
