mod client;
mod host;
mod lean;
mod metrics;
mod outages;
mod phy;
mod server;

use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use ibmad::transport::{Event, LocalPort};
use ibmad::types::{Counter, Guid};
use ibmad::wire::Address;
use ibmad::{Client, Error, ErrorKind, Transport};
use ibnetdisc::monitor::{Monitor, Settings, Watcher};
use ibnetdisc::sim::{Attachment, Simulator};
use ibtools::tools::ibexporter::Exporter;

const ADMIN: Guid = Guid::new(0x0002_c903_0010_0010);
const LEAF_1: Guid = Guid::new(0x0002_c903_00a0_0010);
const LEAF_4: Guid = Guid::new(0x0002_c903_00a0_0040);

/// What passes through the local port, and what is wrong with it.
#[derive(Default)]
struct Wire {
    /// The method, class and attribute of each MAD.
    sent: Vec<(u8, u8, u16)>,
    is_device_gone: bool,
    lost_attribute: Option<u16>,
}

struct Tap(Attachment, Arc<Mutex<Wire>>);

impl Transport for Tap {
    fn send(&mut self, to: &Address, mad: &[u8], timeout: Option<Duration>) -> Result<(), Error> {
        let mut wire = self.1.lock().unwrap();
        let attribute = u16::from_be_bytes([mad[16], mad[17]]);
        wire.sent.push((mad[3], mad[1], attribute));
        if wire.is_device_gone {
            return Err(Error::new(ErrorKind::Io, "no such device"));
        }
        self.0.send(to, mad, timeout.filter(|_| wire.lost_attribute != Some(attribute)))
    }

    fn recv(&mut self, deadline: Instant) -> Result<Option<Event<'_>>, Error> {
        self.0.recv(deadline)
    }

    fn local_port(&mut self) -> LocalPort {
        self.0.local_port()
    }

    fn now(&self) -> Instant {
        self.0.now()
    }
}

/// An exporter that keeps its topology for an hour.
fn watch(sim: &Simulator) -> (Exporter, Arc<Mutex<Wire>>) {
    let (sim, wire) = (sim.clone(), Arc::<Mutex<Wire>>::default());
    let tapped = Arc::clone(&wire);
    let monitor = Monitor::new(Settings::new().counters(Counter::all()));
    let connect = move || Ok(Client::new(Tap(sim.attach_origin()?, Arc::clone(&tapped))));
    (Exporter::new().fabric(Watcher::new(monitor, connect)), wire)
}

fn sweep(exporter: &mut Exporter) -> String {
    exporter.sweep().to_string()
}

#[track_caller]
fn assert_lines(metrics: &str, lines: &[&str]) {
    for line in lines {
        assert!(metrics.lines().any(|it| it == *line), "no {line} in:\n{metrics}");
    }
}
