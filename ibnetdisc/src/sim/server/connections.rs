//! The server's thread: one loop over the sockets of all programs, none of which can hold it up.

use std::io::{self, Read};
use std::os::fd::OwnedFd;
use std::os::unix::ffi::OsStringExt;
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::task::Wake;
use std::time::Duration;
use std::{mem, thread};

use foldhash::HashMap;
use rustix::buffer::spare_capacity;
use rustix::event::epoll::{self, EventData, EventFlags};
use rustix::event::{EventfdFlags, Timespec, eventfd};
use rustix::io::Errno;
use slab::Slab;

use super::devices;
use super::file::{File, bytes_at};
use super::kernel::Kernel;
use super::protocol::{self, MAX_PAYLOAD, SOCKET};
use super::sysfs::Trees;
use crate::sim::state::{NodeId, PortId, Subnet};
use crate::sim::words;
use crate::sim::world::{Shared, World};

/// A change in words. A failure's reply is its message.
pub(super) const PERFORM: u32 = 6;
/// The name of a node. The reply is a name that is quicker to look up, or a message.
pub(super) const FIND: u32 = 7;
/// Before the index of a node, in such a name.
const INDEX_MARK: char = '#';

const REQUEST_HEAD: usize = 16;
/// Waking the server costs more than serving a MAD. So while every sender has replies to read, it
/// lets requests gather for this long.
const GATHERING: Duration = Duration::from_micros(100);
const LISTENER: u64 = u64::MAX;
const BELL: u64 = u64::MAX - 1;

/// Gets the thread's attention.
pub(super) struct Bell {
    event: OwnedFd,
    pub(super) is_closing: AtomicBool,
}

impl Wake for Bell {
    fn wake(self: Arc<Self>) {
        // It fails only if it is ringing already.
        let _ = rustix::io::write(&self.event, &1u64.to_ne_bytes());
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Role {
    /// It has opened no device, and may ask questions.
    Caller,
    Umad(u64),
    Issm(PortId),
    /// Its `open` waits for another to close the issm file.
    Waiting(PortId),
}

struct Connection {
    stream: UnixStream,
    role: Role,
    /// The start of a request.
    partial: Vec<u8>,
    outgoing: Vec<u8>,
    sent: usize,
    waits_for_room: bool,
}

impl Connection {
    fn reply(&mut self, result: Result<usize, Errno>, payload: &[u8]) {
        let result = result.map_or_else(|errno| -errno.raw_os_error(), |value| value as i32);
        self.outgoing.extend((payload.len() as u32).to_ne_bytes());
        self.outgoing.extend(result.to_ne_bytes());
        self.outgoing.extend(payload);
    }
}

pub(super) struct Connections {
    epoll: OwnedFd,
    listener: UnixListener,
    pub(super) bell: Arc<Bell>,
    all: Slab<Connection>,
    by_file: HashMap<u64, usize>,
    kernel: Kernel,
    trees: Trees,
    /// Spare buffers. Serving one connection can mean catching up with another.
    buffers: Vec<Vec<u8>>,
    /// Whether all the requests of this turn were posted at leisure, if there were any.
    is_at_leisure: Option<bool>,
}

impl Connections {
    pub(super) fn listen(folder: &Path) -> io::Result<Self> {
        let listener = UnixListener::bind(folder.join(SOCKET))?;
        listener.set_nonblocking(true)?;
        let event = eventfd(0, EventfdFlags::CLOEXEC | EventfdFlags::NONBLOCK)?;
        let epoll = epoll::create(epoll::CreateFlags::CLOEXEC)?;
        epoll::add(&epoll, &listener, EventData::new_u64(LISTENER), EventFlags::IN)?;
        epoll::add(&epoll, &event, EventData::new_u64(BELL), EventFlags::IN | EventFlags::ET)?;
        Ok(Self {
            epoll,
            listener,
            bell: Arc::new(Bell { event, is_closing: AtomicBool::new(false) }),
            all: Slab::new(),
            by_file: HashMap::default(),
            kernel: Kernel::default(),
            trees: Trees::new(folder),
            buffers: Vec::new(),
            is_at_leisure: None,
        })
    }

    pub(super) fn run(mut self, shared: &Shared) {
        let mut events = Vec::with_capacity(1024);
        while !self.bell.is_closing.load(Ordering::Relaxed) {
            let pause = self.turn(&mut shared.lock(), &events);
            // Any pause that fits an `int` of milliseconds works on every kernel.
            let pause =
                pause.and_then(|pause| Timespec::try_from(pause.min(Duration::from_secs(60))).ok());
            events.clear();
            if self.is_at_leisure.take() == Some(true) {
                thread::sleep(GATHERING);
            }
            match epoll::wait(&self.epoll, spare_capacity(&mut events), pause.as_ref()) {
                Ok(_) | Err(Errno::INTR) => {}
                Err(_) => return,
            }
        }
    }

    /// Serves what is ready, and tells how long nothing is due.
    fn turn(&mut self, world: &mut World, events: &[epoll::Event]) -> Option<Duration> {
        let mut has_callers = false;
        for &epoll::Event { flags, data } in events {
            match data.u64() {
                BELL => {}
                LISTENER => has_callers = true,
                index => {
                    let has_ended = flags.intersects(EventFlags::HUP | EventFlags::ERR);
                    self.serve(world, index as usize, has_ended);
                }
            }
        }
        // Last, so that no index is used again while an event still names it.
        if has_callers {
            self.accept();
        }
        let timer = self.kernel.run_timers(world);
        while let Some(file) = self.kernel.woken.pop() {
            self.by_file.get(&file).copied().into_iter().for_each(|index| self.flush(index));
        }
        let next = timer.into_iter().chain(world.schedule.keys().next().copied()).min();
        next.map(|due| due.saturating_sub(world.subnet.now))
    }

    fn accept(&mut self) {
        let stream = match self.listener.accept() {
            Ok((stream, _)) => stream,
            // Out of descriptors: the caller waits until another has left.
            Err(_) => return thread::sleep(Duration::from_millis(1)),
        };
        let place = self.all.vacant_entry();
        let data = EventData::new_u64(place.key() as u64);
        if stream.set_nonblocking(true).is_ok()
            && epoll::add(&self.epoll, &stream, data, EventFlags::IN).is_ok()
        {
            let (partial, outgoing) = (Vec::new(), Vec::new());
            place.insert(Connection {
                stream,
                role: Role::Caller,
                partial,
                outgoing,
                sent: 0,
                waits_for_room: false,
            });
        }
    }

    /// Reads once or, with `to_the_end`, until nothing is left.
    fn serve(&mut self, world: &mut World, index: usize, to_the_end: bool) {
        let mut buffer = self.buffers.pop().unwrap_or_else(|| vec![0; 64 << 10]);
        while let Some(connection) = self.all.get_mut(index) {
            let is_sound = match connection.stream.read(&mut buffer) {
                Ok(count @ 1..) => self.take_in(world, index, &buffer[..count]),
                Err(error) if error.kind() == io::ErrorKind::WouldBlock => break,
                _ => false,
            };
            if !is_sound {
                self.close(&mut world.subnet, index);
            } else if !to_the_end {
                break;
            }
        }
        self.buffers.push(buffer);
        self.flush(index);
    }

    /// Tells whether the bytes keep to the protocol.
    fn take_in(&mut self, world: &mut World, index: usize, bytes: &[u8]) -> bool {
        let mut joined = mem::take(&mut self.all[index].partial);
        if !joined.is_empty() {
            joined.extend_from_slice(bytes);
        }
        let all = if joined.is_empty() { bytes } else { &joined };
        let mut rest = all;
        while let Some((head, after)) = rest.split_first_chunk::<REQUEST_HEAD>() {
            let [length, kind] = [0, 4].map(|offset| u32::from_ne_bytes(bytes_at(head, offset)));
            if length as usize > MAX_PAYLOAD {
                return false;
            }
            let Some((payload, after)) = after.split_at_checked(length as usize) else { break };
            if !self.answer(world, index, kind, u64::from_ne_bytes(bytes_at(head, 8)), payload) {
                return false;
            }
            rest = after;
        }
        self.all[index].partial = if rest.len() == joined.len() { joined } else { rest.to_vec() };
        true
    }

    fn answer(
        &mut self,
        world: &mut World,
        index: usize,
        kind: u32,
        file: u64,
        payload: &[u8],
    ) -> bool {
        *self.is_at_leisure.get_or_insert(true) &= kind == protocol::POST_AT_LEISURE;
        match self.all[index].role {
            Role::Umad(own) if matches!(kind, protocol::POST | protocol::POST_AT_LEISURE) => {
                // Nobody waits for the verdict.
                let _ = self.kernel.write(world, own, payload);
                return true;
            }
            // One that asks on without reading would fill the memory.
            Role::Caller if self.all[index].outgoing.len() < 1 << 20 => {}
            _ => return false,
        }
        // What the program posted before it asked comes first.
        if let Some(&device) = self.by_file.get(&file) {
            self.serve(world, device, true);
        }
        let text = || String::from_utf8_lossy(&payload[..payload.len().min(8192)]);
        let in_words = |outcome: Result<String, ibmad::Error>| match outcome {
            Ok(text) => (Ok(0), text.into_bytes()),
            Err(error) if error.kind() == ibmad::ErrorKind::NotFound => {
                (Err(Errno::NOENT), error.to_string().into())
            }
            Err(error) => (Err(Errno::INVAL), error.to_string().into()),
        };
        let (result, reply) = match (kind, payload) {
            (protocol::OPEN, _) => match self.open(&mut world.subnet, index, file, &text()) {
                Ok(Role::Waiting(_)) => return true,
                opened => (opened.map(|_| 0), Vec::new()),
            },
            (protocol::WRITE, _) => (self.kernel.write(world, file, payload), Vec::new()),
            (protocol::IOCTL, [number, argument @ ..]) => {
                let mut argument = argument.to_vec();
                (
                    self.kernel.control(&world.subnet, file, *number, &mut argument).map(|()| 0),
                    argument,
                )
            }
            (protocol::LOOK, _) => match self.look(&mut world.subnet, &text()) {
                Ok(root) => (Ok(0), root),
                Err(errno) => (Err(errno), Vec::new()),
            },
            (PERFORM, _) => in_words(world.perform(&text()).map(|()| String::new())),
            (FIND, _) => in_words(
                words::node(&world.subnet, &text()).map(|node| format!("{INDEX_MARK}{}", node.0)),
            ),
            _ => return false,
        };
        // So that the program finds its answer there as soon as it goes on.
        self.by_file
            .get(&file)
            .copied()
            .into_iter()
            .filter(|&device| device != index)
            .for_each(|device| self.flush(device));
        self.all[index].reply(result, &reply);
        true
    }

    fn look(&mut self, subnet: &mut Subnet, fields: &str) -> Result<Vec<u8>, Errno> {
        let (node, path) = fields.split_once('\0').ok_or(Errno::INVAL)?;
        let root = self.trees.refresh(subnet, host(subnet, node)?, path);
        Ok(root
            .map_err(|error| Errno::from_io_error(&error).unwrap_or(Errno::IO))?
            .into_os_string()
            .into_vec())
    }

    fn open(
        &mut self,
        subnet: &mut Subnet,
        index: usize,
        file: u64,
        fields: &str,
    ) -> Result<Role, Errno> {
        let mut fields = fields.split('\0');
        let node = host(subnet, fields.next().unwrap_or_default())?;
        let (name, may_wait) = (fields.next().unwrap_or_default(), fields.next().is_none());
        let mut ports = devices::ports_of(subnet, node).into_iter().enumerate();
        let has_name =
            |(index, port): &(usize, _)| devices::node_names(*index, port).any(|own| own == name);
        let (_, device) = ports.find(has_name).ok_or(Errno::NOENT)?;
        let role = if name.starts_with("umad") {
            if self.by_file.contains_key(&file) {
                return Err(Errno::BUSY);
            }
            self.by_file.insert(file, index);
            self.kernel.files.insert(file, File::new(device));
            Role::Umad(file)
        } else if self.find(Role::Issm(device.port)).is_none() {
            self.kernel.set_is_sm(subnet, device.port, true);
            Role::Issm(device.port)
        } else if may_wait {
            Role::Waiting(device.port)
        } else {
            return Err(Errno::AGAIN);
        };
        self.all[index].role = role;
        Ok(role)
    }

    fn find(&self, role: Role) -> Option<usize> {
        self.all.iter().find(|(_, connection)| connection.role == role).map(|(index, _)| index)
    }

    fn close(&mut self, subnet: &mut Subnet, index: usize) {
        let connection = self.all.remove(index);
        // A child that is being started may hold the socket for a moment longer.
        let _ = epoll::delete(&self.epoll, &connection.stream);
        match connection.role {
            Role::Umad(file) => {
                self.by_file.remove(&file);
                self.kernel.close(file);
            }
            Role::Issm(port) => {
                let heir = self.find(Role::Waiting(port));
                self.kernel.set_is_sm(subnet, port, heir.is_some());
                if let Some(heir) = heir {
                    self.all[heir].role = Role::Issm(port);
                    self.all[heir].reply(Ok(0), &[]);
                    self.flush(heir);
                }
            }
            Role::Caller | Role::Waiting(_) => {}
        }
    }

    /// Sends as much as fits. If the program has gone, the next read tells.
    fn flush(&mut self, index: usize) {
        let Some(connection) = self.all.get_mut(index) else { return };
        let waits_for_room = loop {
            if connection.sent == connection.outgoing.len() {
                connection.sent = 0;
                connection.outgoing.clear();
                connection.outgoing.shrink_to(64 << 10);
                let Role::Umad(file) = connection.role else { break false };
                match self.kernel.files.get_mut(&file).filter(|file| !file.unread.is_empty()) {
                    Some(file) => mem::swap(&mut file.unread, &mut connection.outgoing),
                    None => break false,
                }
            }
            match io::Write::write(&mut connection.stream, &connection.outgoing[connection.sent..])
            {
                Ok(count) => connection.sent += count,
                Err(error) => break error.kind() == io::ErrorKind::WouldBlock,
            }
        };
        if mem::replace(&mut connection.waits_for_room, waits_for_room) != waits_for_room {
            let flags =
                if waits_for_room { EventFlags::IN | EventFlags::OUT } else { EventFlags::IN };
            let _ = epoll::modify(
                &self.epoll,
                &connection.stream,
                EventData::new_u64(index as u64),
                flags,
            );
        }
    }
}

/// The node that a program says it runs on.
fn host(subnet: &Subnet, name: &str) -> Result<NodeId, Errno> {
    let index = name.strip_prefix(INDEX_MARK).and_then(|index| index.parse().ok());
    let node = match index {
        Some(index) => Some(NodeId(index)).filter(|_| (index as usize) < subnet.nodes.len()),
        None if name.is_empty() => subnet.origin.map(|port| subnet[port].node),
        None => words::node(subnet, name).ok(),
    };
    node.ok_or(Errno::NOENT)
}
