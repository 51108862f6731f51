//! An open device: a socket, whose own name says which file of the server it is.

use std::collections::VecDeque;
use std::ffi::{c_int, c_ulong, c_void};
use std::os::fd::{AsRawFd, IntoRawFd};
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::SystemTime;
use std::{process, slice};

use crate::libc::*;
use crate::protocol::{self, HEAD};
use crate::server;

/// Starts the name of a device's socket, in the abstract namespace. Nothing can connect to it.
const MARK: &[u8; 14] = b"\0ibsimulate-fd";
const ADDRESS_SIZE: u32 = size_of::<SocketAddress>() as u32;
const MAD_SIZE: usize = 256;
/// So many bytes of unread records keep a program busy while the server pauses.
const BACKLOG: usize = 16 * (HEAD + 64 + MAD_SIZE);
const DIRECTED_ROUTE: u8 = 0x81;

pub(crate) fn open(name: &[u8], flags: c_int) -> Result<c_int, c_int> {
    static OPENED: AtomicU32 = AtomicU32::new(0);
    let time = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_micros() as u64;
    let serial = u64::from(OPENED.fetch_add(1, Ordering::Relaxed) % 1024);
    let file = time << 32 | serial << 22 | u64::from(process::id());
    let mut address = SocketAddress { family: 1, name: [0; 22] };
    address.name.copy_from_slice(&[&MARK[..], &file.to_ne_bytes()].concat());

    let stream = server::connect()?;
    // SAFETY: the length is that of the address.
    server::checked(unsafe { bind(stream.as_raw_fd(), &address, ADDRESS_SIZE) })
        .map_err(|_| errno())?;
    let is_blocking = flags & O_NONBLOCK == 0;
    let fields = if is_blocking { &[name][..] } else { &[name, b""] };
    server::checked(server::ask(&stream, protocol::OPEN, file, &server::at_node(fields))?.0)?;
    stream.set_nonblocking(!is_blocking).map_err(|_| EIO)?;
    // SAFETY: F_SETFD takes an integer.
    unsafe { fcntl(stream.as_raw_fd(), F_SETFD, c_int::from(flags & O_CLOEXEC != 0)) };
    Ok(stream.into_raw_fd())
}

#[derive(Clone, Copy)]
struct Device {
    fd: c_int,
    file: u64,
}

/// The agent, the class, and how a directed route starts.
type Likeness = ([u8; 4], u8, [u8; 6]);

/// The agent, the class and the low half of the transaction id. The server refuses a second request
/// with these while the first is open.
type Transaction = ([u8; 4], u8, u32);

/// What a file has sent so far, from which the server's verdict on its next record can be foretold.
struct Precedent {
    file: u64,
    header_size: usize,
    /// Of records that the server accepted since the last ioctl, the latest last.
    accepted: VecDeque<Likeness>,
    highest_id: u32,
    /// Requests whose end has been read, the latest last. Each block of a register repeats the id of
    /// the one before.
    ended: VecDeque<Transaction>,
    /// Whether a [`BACKLOG`] was waiting at the last read.
    is_behind: bool,
}

/// The most that is remembered of files, and of each kind of thing in a file.
const REMEMBERED: usize = 256;

fn remember<T>(list: &mut VecDeque<T>, item: T) {
    if list.len() == REMEMBERED {
        list.pop_front();
    }
    list.push_back(item);
}

impl Precedent {
    /// Whether the server is sure to accept `record`: it is like an earlier one, and its transaction
    /// cannot be open.
    fn vouches_for(&self, record: &[u8]) -> bool {
        let is_free = |request: Transaction| {
            request.2 > self.highest_id || self.ended.iter().rev().any(|&ended| ended == request)
        };
        likeness(record, self.header_size).is_some_and(|like| self.accepted.contains(&like))
            && self.opened_by(record).is_none_or(is_free)
    }

    fn note_sent(&mut self, record: &[u8]) {
        if let Some(like) = likeness(record, self.header_size)
            && !self.accepted.contains(&like)
        {
            remember(&mut self.accepted, like);
        }
        let Some(request) = self.opened_by(record) else { return };
        if request.2 > self.highest_id {
            self.highest_id = request.2;
        } else {
            self.ended.retain(|&ended| ended != request);
        }
    }

    fn note_read(&mut self, record: &[u8]) {
        if is_reply(record, self.header_size)
            && let Some(request) = transaction(record, self.header_size)
        {
            remember(&mut self.ended, request);
        }
    }

    /// A reply carries the id of another's request, and opens nothing.
    fn opened_by(&self, record: &[u8]) -> Option<Transaction> {
        transaction(record, self.header_size).filter(|_| !is_reply(record, self.header_size))
    }
}

/// The files that this process last wrote to, the latest first.
static PRECEDENTS: Mutex<Vec<Precedent>> = Mutex::new(Vec::new());
/// Held while a record is taken off a socket.
static READING: Mutex<()> = Mutex::new(());

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Whether the MAD is a response or a TrapRepress.
fn is_reply(record: &[u8], header_size: usize) -> bool {
    matches!(record.get(header_size + 3), Some(0x07 | 0x80..))
}

fn transaction(record: &[u8], header_size: usize) -> Option<Transaction> {
    let mad = record.get(header_size..)?;
    let id = u32::from_be_bytes(*mad.get(12..)?.first_chunk()?);
    Some((*record.first_chunk()?, mad[1], id))
}

/// If the record holds exactly one MAD, all the bytes but its id by which the server may refuse it.
fn likeness(record: &[u8], header_size: usize) -> Option<Likeness> {
    let mad = record.get(header_size..).filter(|mad| mad.len() == MAD_SIZE)?;
    let class = mad[1];
    let [direction, pointer, hops, high, low, exit] = match class {
        DIRECTED_ROUTE => [mad[4] >> 7, mad[6], mad[7], mad[32], mad[33], mad[129]],
        _ => [0; 6],
    };
    let route = [direction, pointer, hops.min(1) + hops / 64, high, low, exit];
    Some((*record.first_chunk()?, class, route))
}

impl Device {
    /// Asking the kernel each time costs little, and no table can go stale.
    fn behind(fd: c_int) -> Option<Self> {
        let (mut address, mut size) = (SocketAddress { family: 0, name: [0; 22] }, ADDRESS_SIZE);
        let before = errno();
        // SAFETY: the size is that of the address.
        unsafe { getsockname(fd, &mut address, &mut size) };
        set_errno(before);
        let file = address.name.strip_prefix(MARK).filter(|_| size == ADDRESS_SIZE)?;
        Some(Self { fd, file: u64::from_ne_bytes(file.try_into().ok()?) })
    }

    fn ask(self, kind: u32, payload: &[u8]) -> Result<(c_int, Vec<u8>), c_int> {
        server::ask(&server::connect().map_err(|_| EIO)?, kind, self.file, payload)
    }

    /// Waiting for the server's word takes a connection of its own, and so costs several times what
    /// the MAD does. A record that is sure to be accepted is only posted.
    fn write(self, record: &[u8]) -> Result<usize, c_int> {
        let mut precedents = lock(&PRECEDENTS);
        let place = precedents.iter().position(|precedent| precedent.file == self.file);
        if let Some(known) = place.map(|place| &mut precedents[place])
            && known.vouches_for(record)
            && let kind = if known.is_behind { protocol::POST_AT_LEISURE } else { protocol::POST }
            // So small a message is queued whole or not at all.
            && send(self.fd, &protocol::request(kind, self.file, record), MSG_DONTWAIT).is_ok()
        {
            known.note_sent(record);
            return Ok(record.len());
        }
        let header_size = server::checked(self.ask(protocol::WRITE, record)?.0)?;
        let mut known = match place {
            Some(place) => precedents.remove(place),
            None => Precedent {
                file: self.file,
                header_size,
                accepted: VecDeque::new(),
                highest_id: 0,
                ended: VecDeque::new(),
                is_behind: false,
            },
        };
        known.note_sent(record);
        precedents.insert(0, known);
        precedents.truncate(REMEMBERED);
        Ok(record.len())
    }

    fn read(self, buffer: &mut [u8]) -> Result<usize, c_int> {
        loop {
            match self.take(buffer) {
                // This waits, or fails, as the flags of the descriptor say.
                Err(EAGAIN) => recv(self.fd, &mut [0], MSG_PEEK).map_err(removal)?,
                outcome => return outcome,
            };
        }
    }

    fn take(self, buffer: &mut [u8]) -> Result<usize, c_int> {
        let _alone = lock(&READING);
        let mut start = [0; BACKLOG];
        let (length, least, waiting) = loop {
            let count = recv(self.fd, &mut start, MSG_PEEK | MSG_DONTWAIT).map_err(removal)?;
            let (length, least) = protocol::split_head(*start.first_chunk().ok_or(EIO)?);
            if count >= HEAD + least as usize {
                break (length, least as usize, count);
            }
            self.await_rest()?;
        };
        buffer.get_mut(..least).ok_or(EINVAL)?.copy_from_slice(&start[HEAD..][..least]);
        let rest = buffer.get_mut(least..length).ok_or(ENOSPC)?;
        for mut part in [&mut start[..HEAD + least], rest] {
            while !part.is_empty() {
                match recv(self.fd, part, MSG_DONTWAIT) {
                    Ok(count @ 1..) => part = &mut part[count..],
                    _ => self.await_rest()?,
                }
            }
        }
        if let Some(known) = lock(&PRECEDENTS).iter_mut().find(|known| known.file == self.file) {
            known.note_read(&buffer[..length]);
            known.is_behind = waiting == BACKLOG && length < BACKLOG;
        }
        Ok(length)
    }

    /// A part of a record is here, and the server is about to send more, unless it has ended.
    fn await_rest(self) -> Result<(), c_int> {
        // SAFETY: there is one entry.
        if unsafe { poll(&mut PollFd(self.fd, POLLRDHUP, 0), 1, 1) } > 0 {
            Err(EIO)
        } else {
            Ok(())
        }
    }

    fn control(self, number: u8, argument: &mut [u8]) -> Result<usize, c_int> {
        let mut precedents = lock(&PRECEDENTS);
        // An agent may go, and another get its number.
        if let Some(known) = precedents.iter_mut().find(|known| known.file == self.file) {
            known.accepted.clear();
            known.ended.clear();
        }
        let (result, changed) = self.ask(protocol::IOCTL, &[&[number], &*argument].concat())?;
        if changed.len() == argument.len() {
            argument.copy_from_slice(&changed);
        }
        server::checked(result)
    }
}

/// A server that has ended is a device that was removed.
fn removal(code: c_int) -> c_int {
    const ECONNRESET: c_int = 104;
    if code == ECONNRESET { EIO } else { code }
}

fn finish(outcome: Result<usize, c_int>) -> isize {
    outcome.map_or_else(Failure::with_errno, |count| count as isize)
}

/// # Safety
/// `start` is null, or points at `length` bytes that nothing else uses meanwhile.
unsafe fn bytes<'a>(start: *mut u8, length: usize) -> Result<&'a mut [u8], c_int> {
    match (start.is_null(), length.min(isize::MAX as usize)) {
        (_, 0) => Ok(&mut []),
        (true, _) => Err(EFAULT),
        // SAFETY: the caller's promise.
        (false, length) => Ok(unsafe { slice::from_raw_parts_mut(start, length) }),
    }
}

/// As [`bytes`], for those that are only read.
unsafe fn given<'a>(start: *const u8, length: usize) -> Result<&'a [u8], c_int> {
    match start.is_null() || length > protocol::MAX_PAYLOAD {
        true => Err(EINVAL),
        // SAFETY: the caller's promise.
        false => Ok(unsafe { slice::from_raw_parts(start, length) }),
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn read(fd: c_int, buffer: *mut u8, length: usize) -> isize {
    match Device::behind(fd) {
        // SAFETY: libc asks the same of the buffer.
        Some(device) => finish(unsafe { bytes(buffer, length) }.and_then(|to| device.read(to))),
        None => pass_on!(
            read(fd, buffer, length) as unsafe extern "C" fn(c_int, *mut u8, usize) -> isize
        ),
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn __read_chk(fd: c_int, buffer: *mut u8, length: usize, room: usize) -> isize {
    type Checked = unsafe extern "C" fn(c_int, *mut u8, usize, usize) -> isize;
    match length <= room {
        // SAFETY: the same contract.
        true => unsafe { read(fd, buffer, length) },
        false => pass_on!(__read_chk(fd, buffer, length, room) as Checked),
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn write(fd: c_int, record: *const u8, length: usize) -> isize {
    match Device::behind(fd) {
        // SAFETY: libc asks the same of the buffer.
        Some(device) => finish(unsafe { given(record, length) }.and_then(|it| device.write(it))),
        None => pass_on!(
            write(fd, record, length) as unsafe extern "C" fn(c_int, *const u8, usize) -> isize
        ),
    }
}

/// As in the kernel, a slot is a record, and it goes on only while each is used in full.
macro_rules! vectored {
    ($name:ident, $single:ident) => {
        #[unsafe(no_mangle)]
        unsafe extern "C" fn $name(fd: c_int, slots: *const IoVec, count: c_int) -> isize {
            if Device::behind(fd).is_none() || slots.is_null() || count <= 0 {
                type Vectored = unsafe extern "C" fn(c_int, *const IoVec, c_int) -> isize;
                return pass_on!($name(fd, slots, count) as Vectored);
            }
            let mut total = 0;
            // SAFETY: libc asks for `count` slots.
            for &IoVec(start, length) in unsafe { slice::from_raw_parts(slots, count as usize) } {
                // SAFETY: and for a buffer in each.
                match unsafe { $single(fd, start, length) } {
                    ..0 => return if total == 0 { -1 } else { total },
                    done if done as usize == length => total += done,
                    done => return total + done,
                }
            }
            total
        }
    };
}

vectored!(readv, read);
vectored!(writev, write);

/// The argument is optional in C, and travels as a fixed one would: see the note on `open`.
#[unsafe(no_mangle)]
unsafe extern "C" fn ioctl(fd: c_int, request: c_ulong, argument: *mut u8) -> c_int {
    const UMAD: u8 = 0x1b;
    let (number, kind, size) =
        (request as u8, (request >> 8) as u8, (request >> 16) as usize & 0x1fff);
    match (kind == UMAD).then(|| Device::behind(fd)).flatten() {
        Some(device) => {
            // SAFETY: the request's number states the size of its argument.
            let argument = unsafe { bytes(argument, size) };
            finish(argument.and_then(|argument| device.control(number, argument))) as c_int
        }
        None => pass_on!(
            ioctl(fd, request, argument) as unsafe extern "C" fn(c_int, c_ulong, ...) -> c_int
        ),
    }
}
