//! The PHY sweep and its checks. Replies are edited at the offsets of NVIDIA's register database.

mod adaptive;
mod checks;
mod history;
mod records;
mod sensors;
mod sweep;

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use ibnetdisc::ibmad::transport::{Event, LocalPort};
use ibnetdisc::ibmad::wire::Address;
use ibnetdisc::ibmad::{Client, Error, Transport};
use ibnetdisc::phy::{PhyReadings, PhySweep, Topic};
use ibnetdisc::sim::{Attachment, Shape, Simulator};
use ibnetdisc::types::Lid;
use ibnetdisc::{Discovery, Fabric, Node, PortKey};

use crate::fabrics::client;

const GENERAL_INFO: u16 = 0;
const PMLP: u16 = 0x5002;
const PPCNT: u16 = 0x5008;
const PLIB: u16 = 0x500a;
const PDDR: u16 = 0x5031;
const PLLP: u16 = 0x504a;
const PPBMP: u16 = 0x5051;
const PCAM: u16 = 0x507f;

const NO_SUCH_REGISTER: u8 = 0x14;
const BAD_PARAMETER: u8 = 0x1c;

/// `leaf-1-1` to `leaf-1-3` with `node-1` to `node-11` on their ports 1 to 4, and two spines.
struct Site {
    sim: Simulator,
    fabric: Fabric,
}

impl Site {
    fn new() -> Self {
        Self::of(&Shape::fat_tree(11).radix(8).build().unwrap())
    }

    fn of(fabric: &Fabric) -> Self {
        let sim = Simulator::new(fabric);
        Self { fabric: client(&sim).run(Discovery::new()).unwrap(), sim }
    }

    /// After these changes, as a new discovery sees it.
    fn after(self, changes: &[&str]) -> Self {
        changes.iter().for_each(|words| self.sim.perform(words).unwrap());
        Self { fabric: client(&self.sim).run(Discovery::new()).unwrap(), ..self }
    }

    fn node(&self, name: &str) -> Node<'_> {
        let is_called = |node: &Node<'_>| {
            node.description().unwrap().to_string().split(' ').next() == Some(name)
        };
        self.fabric.nodes().find(is_called).unwrap()
    }

    fn lid(&self, name: &str) -> Lid {
        self.node(name).lid().unwrap()
    }

    fn key(&self, name: &str, port: u8) -> PortKey {
        PortKey::new(self.node(name).guid(), port)
    }

    /// Of the fabric as it has just been discovered.
    fn sweep(&self) -> PhySweep {
        PhySweep::new(&self.fabric).check_identity(false)
    }

    fn read(&self) -> PhyReadings {
        client(&self.sim).run(self.sweep()).unwrap()
    }

    /// Runs `sweep`, and gives its requests of the vendor class too. `edit` may change each reply,
    /// or lose it by returning false.
    fn spy(
        &self,
        sweep: PhySweep,
        edit: impl FnMut(Asked, &mut [u8]) -> bool + Send + 'static,
    ) -> (PhyReadings, Vec<Asked>) {
        let (inner, log) = (self.sim.attach_origin().unwrap(), Arc::default());
        let spy =
            Spy { inner, edit, log: Arc::clone(&log), open: HashMap::new(), reply: Vec::new() };
        let readings = Client::new(spy).run(sweep).unwrap();
        let asked = log.lock().unwrap().clone();
        (readings, asked)
    }

    fn watch(&self, sweep: PhySweep) -> (PhyReadings, Vec<Asked>) {
        self.spy(sweep, |_, _| true)
    }
}

#[derive(Clone, Copy, Debug)]
struct Asked {
    lid: Lid,
    register: u16,
    block: u8,
    local: u8,
    /// The first two words of the register.
    index: [u8; 8],
}

impl Asked {
    fn is_group(self, group: u8) -> bool {
        (self.register, self.index[3] & 0x3f) == (PPCNT, group)
    }

    fn is_page(self, page: u8) -> bool {
        (self.register, self.index[7]) == (PDDR, page)
    }
}

fn refuse(mad: &mut [u8], status: u8) {
    mad[5] = status;
}

/// Overwrites the register from byte `offset`, in the reply with its first block.
fn put(mad: &mut [u8], offset: usize, bytes: &[u8]) {
    mad[36 + offset..][..bytes.len()].copy_from_slice(bytes);
}

fn count(asked: &[Asked], test: impl Fn(Asked) -> bool) -> usize {
    asked.iter().filter(|&&asked| test(asked)).count()
}

/// It also holds every test to the rules: no writing, no clearing, and one at a time for a device.
struct Spy<F> {
    inner: Attachment,
    edit: F,
    log: Arc<Mutex<Vec<Asked>>>,
    open: HashMap<Lid, Asked>,
    reply: Vec<u8>,
}

impl<F: FnMut(Asked, &mut [u8]) -> bool + Send> Transport for Spy<F> {
    fn send(&mut self, to: &Address, mad: &[u8], timeout: Option<Duration>) -> Result<(), Error> {
        // Without blocks, the chip's temperature is a TLV with the operation "read".
        assert!(mad[3] == 1 || mad[36..39] == [0x90, 0x0a, 1], "it writes");
        if mad[1] == 0x0a {
            let (lid, register) = (to.lid().unwrap(), u16::from_be_bytes([mad[22], mad[23]]));
            let index = mad[36..44].try_into().unwrap();
            let asked = Asked { lid, register, block: mad[33], local: mad[37], index };
            assert!(register != PPCNT || mad[40] & 0x80 == 0, "it clears");
            // A request that the simulator ignores is repeated before its timeout is reported.
            let other = self
                .open
                .insert(lid, asked)
                .filter(|it| (it.register, it.index) != (register, index));
            assert!(other.is_none(), "two requests at once");
            self.log.lock().unwrap().push(asked);
        }
        self.inner.send(to, mad, timeout)
    }

    fn recv(&mut self, deadline: Instant) -> Result<Option<Event<'_>>, Error> {
        while let Some(event) = self.inner.recv(deadline)? {
            let (peer, is_timeout) = (*event.peer(), event.is_timeout());
            self.reply = event.mad().to_vec();
            let asked =
                peer.lid().filter(|_| self.reply[1] == 0x0a).and_then(|it| self.open.remove(&it));
            if !is_timeout && asked.is_none_or(|asked| (self.edit)(asked, &mut self.reply)) {
                return Ok(Some(Event::received(peer, &self.reply)));
            }
        }
        Ok(None)
    }

    fn local_port(&mut self) -> LocalPort {
        self.inner.local_port()
    }

    fn now(&self) -> Instant {
        self.inner.now()
    }
}
