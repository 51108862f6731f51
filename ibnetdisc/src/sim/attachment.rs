//! The transport: a local port of the simulated subnet, with a clock of its own.

use std::collections::{BTreeMap, HashMap};
use std::fmt;
use std::time::{Duration, Instant};

use ibmad::transport::{Event, LocalPort};
use ibmad::types::Gid;
use ibmad::wire::{Address, Layout, MadHeader};
use ibmad::{Error, ErrorKind, Transport};

use super::subnet::PortId;
use super::{Simulator, delivery};

const ROUND_TRIP: Duration = Duration::from_micros(50);
/// An agent serves one MAD at a time.
const SERVICE: Duration = Duration::from_micros(200);

/// A local port of a [`Simulator`]. Give it to a client in place of a real port.
pub struct Attachment {
    simulator: Simulator,
    port: PortId,
    clock: Instant,
    /// When each node's agent will have served all that it has been sent.
    idle_at: HashMap<u32, Instant>,
    /// By when they are due, then in the order sent.
    pending: BTreeMap<(Instant, u64), Pending>,
    sent: u64,
    current: Vec<u8>,
}

struct Pending {
    peer: Address,
    mad: Vec<u8>,
    timed_out: bool,
}

impl Attachment {
    pub(super) fn new(simulator: Simulator, port: PortId) -> Self {
        Self {
            simulator,
            port,
            clock: Instant::now(),
            idle_at: HashMap::new(),
            pending: BTreeMap::new(),
            sent: 0,
            current: Vec::new(),
        }
    }
}

impl Transport for Attachment {
    fn send(&mut self, to: &Address, mad: &[u8], timeout: Option<Duration>) -> Result<(), Error> {
        let header = *MadHeader::from_bytes(mad)
            .map_err(|short| Error::new(ErrorKind::InvalidRequest, short.to_string()))?;
        let answer = delivery::exchange(&mut self.simulator.subnet(), self.port, to, header, mad);
        let Some(timeout) = timeout else { return Ok(()) };
        let (due, pending) = match answer {
            Some((node, mad)) => {
                let idle_at = self.idle_at.entry(node.0).or_insert(self.clock);
                *idle_at = self.clock.max(*idle_at) + SERVICE;
                (Some(*idle_at + ROUND_TRIP), Pending { peer: *to, mad, timed_out: false })
            }
            None => {
                let pending = Pending { peer: *to, mad: header.bytes().to_vec(), timed_out: true };
                (self.clock.checked_add(timeout), pending)
            }
        };
        self.sent += 1;
        self.pending.extend(due.map(|due| ((due, self.sent), pending)));
        Ok(())
    }

    fn recv(&mut self, deadline: Instant) -> Result<Option<Event<'_>>, Error> {
        let latest = self.clock.max(deadline);
        let Some(next) = self.pending.first_entry().filter(|next| next.key().0 <= latest) else {
            self.clock = latest;
            return Ok(None);
        };
        let ((due, _), Pending { peer, mad, timed_out }) = next.remove_entry();
        self.clock = self.clock.max(due);
        self.current = mad;
        let event = if timed_out { Event::timed_out } else { Event::received };
        Ok(Some(event(peer, &self.current)))
    }

    fn local_port(&mut self) -> LocalPort {
        let subnet = self.simulator.subnet();
        let port = &subnet[self.port];
        let manager = Some(port.info.master_sm_lid()).filter(|lid| lid.is_unicast());
        let mut local = LocalPort::default();
        local.number = Some(port.number);
        local.lid = subnet.lid(self.port);
        local.gid = Some(Gid::from_parts(port.info.gid_prefix(), port.guid));
        local.subnet_manager =
            manager.map(|lid| Address::from(lid).with_sl(port.info.master_sm_sl()));
        local
    }

    fn now(&self) -> Instant {
        self.clock
    }
}

impl fmt::Debug for Attachment {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Attachment").field("sent", &self.sent).finish_non_exhaustive()
    }
}
