//! The transport: a local port of the simulated subnet, on its virtual clock.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use foldhash::HashMap;
use ibmad::serve::Service;
use ibmad::transport::{Event, LocalPort};
use ibmad::types::{Gid, Lid};
use ibmad::wire::{Address, Class, Layout, MAD_SIZE, MadHeader, Method};
use ibmad::{Error, ErrorKind, Transport};

use super::state::{NodeId, PortId};
use super::world::Shared;
use super::world::post::{Letter, Mailbox};
use super::{agents, delivery};

const ROUND_TRIP: Duration = Duration::from_micros(50);
/// An agent serves one MAD at a time.
const SERVICE: Duration = Duration::from_micros(200);

/// A local port of a [`Simulator`](super::Simulator). Give it to a client in place of a real port.
///
/// It can [listen](ibmad::Handle::listen) for a vendor class, in place of any agent that the
/// simulator has for that. A program takes real time to answer, so an attachment waits in real time
/// while it listens, or awaits the answer of one that does.
///
/// ```
/// use ibnetdisc::ibmad::{Client, ping::Pong};
/// use ibnetdisc::sim::Simulator;
///
/// let sim = Simulator::demo();
/// let server = Client::new(sim.attach_origin()?).spawn()?;
/// let mut requests = server.listen(Pong::service()).wait()?;
///
/// let client = Client::new(sim.attach_origin()?).spawn()?;
/// let ping = client.run(Pong::get(server.local_port().lid.unwrap()));
/// let request = requests.recv_timeout(std::time::Duration::from_secs(60))?.unwrap();
/// requests.respond(Pong::new("mine")?.reply_to(&request));
/// assert_eq!(ping.wait()?.name(), "mine");
/// # Ok::<(), ibnetdisc::ibmad::Error>(())
/// ```
pub struct Attachment {
    world: Shared,
    port: PortId,
    /// It stands still while replies are due, however long other attachments wait.
    clock: Mutex<Instant>,
    /// When each node's agent will have served all that it has been sent.
    idle_at: HashMap<NodeId, Instant>,
    /// By when they are due, then in the order sent.
    pending: BTreeMap<(Instant, u64), Pending>,
    sent: u64,
    current: Vec<u8>,
    mailbox: Arc<Mailbox>,
    listens: bool,
    /// Its number at the post, once it has asked a listener.
    asker: Option<u32>,
    /// The requests that a listener has, by transaction id, each with its timeout in `pending`.
    awaited: HashMap<u32, (Instant, u64)>,
}

/// What becomes of a request.
enum Fate {
    Answered(Instant, Vec<u8>),
    /// A listener has it, and its answer would find the way back.
    Posted,
}

struct Pending {
    peer: Address,
    mad: Vec<u8>,
    timed_out: bool,
}

impl Attachment {
    pub(super) fn new(world: Shared, port: PortId, now: Instant) -> Self {
        Self {
            world,
            port,
            clock: Mutex::new(now),
            idle_at: HashMap::default(),
            pending: BTreeMap::new(),
            sent: 0,
            current: Vec::new(),
            mailbox: Arc::default(),
            listens: false,
            asker: None,
            awaited: HashMap::default(),
        }
    }

    /// Delivers a MAD. It gives `None` if nothing will come back.
    fn exchange(&mut self, to: &Address, header: MadHeader, request: &[u8]) -> Option<Fate> {
        let world = &mut *self.world.lock();
        let clock = self.clock();
        let own = Address::from(world.subnet.lid(self.port).unwrap_or(Lid::PERMISSIVE));
        if header.is_response() {
            let asker = world.post.asker((header.transaction_id() >> 32) as u32)?;
            asker.put((own, request.to_vec()));
            return None;
        }
        let mut mad = request.to_vec();
        mad.resize(mad.len().max(MAD_SIZE), 0);
        let arrival =
            delivery::carry(&world.subnet, self.port, to.lid()?, header.class(), &mut mad)?;
        let entry = arrival.entry;
        if !header.class().is_smp() {
            world.subnet.pass_partitions(self.port, to.pkey_index().unwrap_or(0), entry)?;
        }
        if let Some(listener) = world.post.listener(entry, &mad) {
            let asker = *self.asker.get_or_insert_with(|| world.post.enrol(&self.mailbox));
            let id = u64::from(asker) << 32 | u64::from(header.transaction_id() as u32);
            MadHeader::from_bytes_mut(&mut mad).ok()?.set_transaction_id(id);
            listener.put((own.with_sl(to.sl()), mad));
            return arrival.has_way_back.then_some(Fate::Posted);
        }
        agents::answer(&mut world.subnet, &mut world.vendors, entry, &mut mad)
            .ok()
            .filter(|()| arrival.has_way_back)?;
        let node = world.subnet[entry].node;
        let idle_at = self.idle_at.entry(node).or_insert(clock);
        *idle_at = clock.max(*idle_at) + world.subnet[node].service_time.unwrap_or(SERVICE);
        Some(Fate::Answered(*idle_at + ROUND_TRIP, mad))
    }

    /// The next request or awaited answer from another attachment, if one comes by `until`.
    fn take_letter(&mut self, until: Instant) -> Option<Letter> {
        while self.listens || !self.awaited.is_empty() {
            let start = Instant::now();
            let (peer, mad) = self.mailbox.take(until.saturating_duration_since(self.clock()))?;
            self.wait_until(until.min(self.clock() + start.elapsed()));
            let header = MadHeader::from_bytes(&mad).ok()?;
            if !header.is_response() {
                return Some((peer, mad));
            }
            if let Some(timeout) = self.awaited.remove(&(header.transaction_id() as u32)) {
                self.pending.remove(&timeout);
                return Some((peer, mad));
            }
        }
        None
    }

    fn clock(&self) -> Instant {
        *self.clock.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Attachments that wait side by side do not add up their time.
    fn wait_until(&mut self, time: Instant) {
        if time > self.clock() {
            let mut world = self.world.lock();
            let since = time - world.epoch;
            world.advance_to(since);
            self.clock = Mutex::new(time);
        }
    }
}

impl Transport for Attachment {
    fn send(&mut self, to: &Address, mad: &[u8], timeout: Option<Duration>) -> Result<(), Error> {
        let header = *MadHeader::from_bytes(mad)
            .map_err(|short| Error::new(ErrorKind::InvalidRequest, short.to_string()))?;
        let fate = self.exchange(to, header, mad);
        let Some(timeout) = timeout else { return Ok(()) };
        self.sent += 1;
        match fate {
            // As the kernel does, drop a reply that comes too late.
            Some(Fate::Answered(due, mad)) if due - self.clock() <= timeout => {
                self.pending.insert((due, self.sent), Pending { peer: *to, mad, timed_out: false });
            }
            _ => {
                let Some(due) = self.clock().checked_add(timeout) else { return Ok(()) };
                let pending = Pending { peer: *to, mad: header.bytes().to_vec(), timed_out: true };
                self.pending.insert((due, self.sent), pending);
                if matches!(fate, Some(Fate::Posted)) {
                    self.awaited.insert(header.transaction_id() as u32, (due, self.sent));
                }
            }
        }
        Ok(())
    }

    fn recv(&mut self, deadline: Instant) -> Result<Option<Event<'_>>, Error> {
        let latest = self.clock().max(deadline);
        let next_due = self.pending.first_key_value().map_or(latest, |(key, _)| key.0.min(latest));
        if let Some((peer, mad)) = self.take_letter(next_due) {
            self.current = mad;
            return Ok(Some(Event::received(peer, &self.current)));
        }
        let Some(next) = self.pending.first_entry().filter(|next| next.key().0 <= latest) else {
            self.wait_until(latest);
            return Ok(None);
        };
        let (key, Pending { peer, mad, timed_out }) = next.remove_entry();
        self.awaited.retain(|_, timeout| *timeout != key);
        self.wait_until(key.0);
        self.current = mad;
        let event = if timed_out { Event::timed_out } else { Event::received };
        Ok(Some(event(peer, &self.current)))
    }

    fn listen(
        &mut self,
        class: Class,
        version: u8,
        oui: Option<u32>,
        methods: &[Method],
    ) -> Result<(), Error> {
        if !class.is_vendor() {
            let message = format!("a simulated port takes only vendor classes, not {class}");
            return Err(Error::new(ErrorKind::Unsupported, message));
        }
        let service = Service::new(class, version).oui(oui).methods(methods);
        self.world.lock().post.claim(self.port, service, &self.mailbox)?;
        self.listens = true;
        Ok(())
    }

    fn local_port(&mut self) -> LocalPort {
        let subnet = &self.world.lock().subnet;
        let port = &subnet[self.port];
        let manager = Some(port.info.master_sm_lid()).filter(|lid| lid.is_unicast());
        let mut local = LocalPort::default();
        local.number = Some(port.number);
        local.lid = subnet.lid(self.port);
        local.gid = Some(Gid::from_parts(port.info.gid_prefix(), port.guid));
        local.default_pkey = subnet.default_pkey(self.port);
        local.subnet_manager =
            manager.map(|lid| Address::from(lid).with_sl(port.info.master_sm_sl()));
        local
    }

    fn now(&self) -> Instant {
        let mut clock = self.clock.lock().unwrap_or_else(PoisonError::into_inner);
        if self.pending.is_empty() {
            *clock = self.world.lock().instant().max(*clock);
        }
        *clock
    }
}

impl fmt::Debug for Attachment {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Attachment").field("sent", &self.sent).finish_non_exhaustive()
    }
}
