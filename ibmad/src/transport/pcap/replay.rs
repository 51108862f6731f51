use std::collections::BTreeMap;
use std::fmt;
use std::io::Read;
use std::time::{Duration, Instant};

use foldhash::HashMap;

use super::capture::{Capture, route};
use super::keys;
use super::places::{Place, Places};
use crate::transport::{Event, LocalPort, Transport};
use crate::types::Lid;
use crate::wire::smp::{NodeInfo, PortInfo};
use crate::wire::{Address, Attribute, Class, Layout, MAD_SIZE, MadHeader};
use crate::{Error, ErrorKind};

/// A transport that answers from a capture of [`Pcap`](super::Pcap), on a virtual clock. It turns
/// one run on a real fabric into a test.
///
/// A request gets the answer that the same one got in the capture, after the same time, or the same
/// silence. One that is asked again gets the next answer, and after the last, that one again. Keys
/// are not compared, and a directed route may take another way to the same node.
///
/// A request that the capture lacks ends the operation with an error of the kind
/// [`Closed`](ErrorKind::Closed). Silence in its place would look like a fault of the fabric.
///
/// ```
/// use ibmad::ping::Pong;
/// use ibmad::transport::{self, Pcap, Replay};
/// use ibmad::{Client, types::Lid};
///
/// # let host = Pong::new("gpu-1")?;
/// # let port = transport::from_fn(Default::default(), move |_, mad| host.answer(mad));
/// let file = tempfile::NamedTempFile::new()?;
/// Client::new(Pcap::new(port, file.reopen()?)?).run(Pong::get(Lid::new(5)))?;
///
/// let mut client = Client::new(Replay::new(file.reopen()?)?);
/// assert_eq!(client.run(Pong::get(Lid::new(5)))?.name(), "gpu-1");
/// let error = client.run(Pong::get(Lid::new(6))).unwrap_err();
/// assert_eq!(error.to_string(), "Pong at LID 6: the capture has no such request");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Replay {
    capture: Capture,
    places: Places,
    attempts: HashMap<Question, Attempts>,
    /// How far the replay has come: the exchange after the latest that was used.
    position: usize,
    /// The moment of the capture's first record.
    origin: Instant,
    clock: Instant,
    /// Replies by when they are due, then in the order of their requests.
    pending: BTreeMap<(Instant, u64), (Address, Vec<u8>)>,
    sent: u64,
    current: Vec<u8>,
}

/// A request without what differs from run to run.
#[derive(PartialEq, Eq, Hash)]
enum Question {
    Exact(Lid, Vec<u8>),
    /// An SMP without its route.
    At(Place, Vec<u8>),
}

#[derive(Default)]
struct Attempts {
    /// Indices of exchanges. Never empty.
    recorded: Vec<usize>,
    used: usize,
}

impl Replay {
    /// Reads a capture of up to 2 GiB to its end.
    pub fn new(file: impl Read) -> Result<Self, Error> {
        let capture = Capture::read(file)?;
        let places = Places::of(&capture.exchanges);
        let mut attempts = HashMap::<_, Attempts>::default();
        for (index, exchange) in capture.exchanges.iter().enumerate() {
            let by_place = by_place(&places, exchange.to, &exchange.request).map(|(it, _)| it);
            for question in by_place.into_iter().chain([exact(exchange.to, &exchange.request)]) {
                attempts.entry(question).or_default().recorded.push(index);
            }
        }
        let (now, pending, current) = (Instant::now(), BTreeMap::new(), Vec::new());
        Ok(Self {
            capture,
            places,
            attempts,
            position: 0,
            origin: now,
            clock: now,
            pending,
            sent: 0,
            current,
        })
    }

    fn next_attempt(&mut self, question: &Question) -> Option<usize> {
        let attempts = self.attempts.get_mut(question)?;
        attempts.used += 1;
        attempts.recorded.get(attempts.used - 1).or(attempts.recorded.last()).copied()
    }

    /// The exchange that stands for a request, and the port by which the request comes in if that
    /// differs from the recorded one.
    fn find(&mut self, to: Lid, mad: &[u8]) -> Option<(usize, Option<u8>)> {
        if let Some(index) = self.next_attempt(&exact(to, mad)) {
            return Some((index, None));
        }
        let (question, entry) = by_place(&self.places, to, mad)?;
        Some((self.next_attempt(&question)?, entry))
    }
}

/// The first bytes of a request, up to `end`, without its transaction id and trailing zeros.
fn essence(mad: &[u8], end: usize) -> Vec<u8> {
    let mut bytes = mad[..end.min(mad.len())].to_vec();
    if let Ok(header) = MadHeader::from_bytes_mut(&mut bytes) {
        header.set_transaction_id(0);
    }
    let length = bytes.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1);
    bytes[..length].to_vec()
}

fn exact(to: Lid, mad: &[u8]) -> Question {
    Question::Exact(to, essence(mad, mad.len()))
}

fn by_place(places: &Places, to: Lid, mad: &[u8]) -> Option<(Question, Option<u8>)> {
    const HOP_COUNT: usize = 7;
    const PATH: usize = 128;
    let (place, entry) = places.find(&route(to, mad)?)?;
    let mut bytes = essence(mad, PATH);
    *bytes.get_mut(HOP_COUNT)? = 0;
    Some((Question::At(place, bytes), entry))
}

/// Two attributes tell by which port their request came in.
fn set_entry(reply: &mut [u8], entry: u8) -> Option<()> {
    let header = *MadHeader::from_bytes(reply).ok()?;
    let data = reply.get_mut(Class::SUBNET.data_offset()..)?;
    match header.attribute_id() {
        NodeInfo::ID => NodeInfo::from_bytes_mut(data).ok()?.set_local_port_num(entry),
        PortInfo::ID => PortInfo::from_bytes_mut(data).ok()?.set_local_port_num(entry),
        _ => {}
    }
    Some(())
}

impl Transport for Replay {
    fn send(&mut self, to: &Address, mad: &[u8], timeout: Option<Duration>) -> Result<(), Error> {
        let Some(timeout) = timeout else { return Ok(()) };
        self.clock = self.now();
        let id = MadHeader::from_bytes(mad)?.transaction_id();
        let mut request = mad.to_vec();
        request.resize(request.len().max(MAD_SIZE), 0);
        keys::zero(&mut request);
        let (index, entry) = self
            .find(to.lid().unwrap_or(Lid::new(0)), &request)
            .ok_or_else(|| Error::new(ErrorKind::Closed, "the capture has no such request"))?;
        self.position = self.position.max(index + 1);

        let exchange = &self.capture.exchanges[index];
        let Some((came, mut reply)) = exchange.reply.clone() else { return Ok(()) };
        let round_trip = came.saturating_sub(exchange.sent);
        if round_trip <= timeout {
            MadHeader::from_bytes_mut(&mut reply)?.set_transaction_id(id);
            if let Some(entry) = entry {
                set_entry(&mut reply, entry);
            }
            self.sent += 1;
            self.pending.insert((self.clock + round_trip, self.sent), (*to, reply));
        }
        Ok(())
    }

    fn recv(&mut self, deadline: Instant) -> Result<Option<Event<'_>>, Error> {
        self.clock = self.now();
        let latest = self.clock.max(deadline);
        let Some(next) = self.pending.first_entry().filter(|next| next.key().0 <= latest) else {
            self.clock = latest;
            return Ok(None);
        };
        self.clock = self.clock.max(next.key().0);
        let peer;
        (peer, self.current) = next.remove();
        Ok(Some(Event::received(peer, &self.current)))
    }

    fn local_port(&mut self) -> LocalPort {
        let locals = &self.capture.locals;
        let reached = locals.partition_point(|&(from, _)| from <= self.position);
        locals[reached.saturating_sub(1)].1
    }

    /// While no reply is on its way, the clock skips the pauses that the recorded program made, so
    /// that counters grow at the rates that it saw.
    fn now(&self) -> Instant {
        match self.capture.exchanges.get(self.position) {
            Some(next) if self.pending.is_empty() => self.clock.max(self.origin + next.sent),
            _ => self.clock,
        }
    }
}

impl fmt::Debug for Replay {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Replay").field("position", &self.position).finish_non_exhaustive()
    }
}
