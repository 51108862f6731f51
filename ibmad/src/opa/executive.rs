//! The out-of-band transport.

use std::collections::HashMap;
use std::io::{self, Read, Write};
use std::net::{TcpStream, ToSocketAddrs};
use std::time::{Duration, Instant};

use zerocopy::big_endian::U32;
use zerocopy::{FromBytes, Immutable, IntoBytes};

use super::mad;
use crate::transport::{Event, LocalPort};
use crate::types::Lid;
use crate::wire::{Address, Class, Layout, MadHeader};
use crate::{Error, ErrorKind, Transport};

const MAGIC: u32 = 0x31e0_cc01;
const VERSION: u32 = 0x80;
const FRAME_HEADER_SIZE: usize = size_of::<FrameHeader>();
/// Sockets take no timeout of zero.
const SHORTEST_WAIT: Duration = Duration::from_micros(1);
/// For a MAD that wants no reply, and so comes without a timeout.
const DEFAULT_WRITE_WAIT: Duration = Duration::from_secs(1);

#[derive(FromBytes, IntoBytes, Immutable)]
#[repr(C)]
struct FrameHeader {
    magic: U32,
    frame_size: U32,
    version: U32,
    mad_size: U32,
    reserved: [u8; 8],
}

/// A connection to a fabric manager's Fabric Executive, which relays MADs to the SA and the PA.
///
/// Frames, and the headers of the MADs in them, are checked. After a bad one, or once the stream
/// has failed, every request fails with that error: connect again. A reply that is merely late
/// fails its own request and no other.
#[derive(Debug)]
#[doc(alias = "omgt_oob_connect")]
pub struct FabricExecutive<S = TcpStream> {
    stream: S,
    set_timeout: fn(&mut S, Duration) -> io::Result<()>,
    /// The class and attribute of each unanswered request, by transaction id.
    unanswered: HashMap<u64, (Class, u16)>,
    /// What has been read. It grows with the bytes that arrive, never by a frame's word.
    inbox: Vec<u8>,
    /// The size of the frame at the start of the inbox, once it has been handed out.
    delivered: usize,
    failure: Option<Error>,
}

impl FabricExecutive {
    /// The port that a Fabric Executive listens on by default.
    pub const PORT: u16 = 3245;
    /// The largest frame that is accepted: 256 MiB, or 880,000 of the widest records in a list.
    pub const MAX_FRAME_SIZE: usize = 256 << 20;

    /// Connects over plain TCP, waiting `timeout` for each address that `peer` resolves to.
    pub fn connect(peer: impl ToSocketAddrs, timeout: Duration) -> Result<Self, Error> {
        let failed = |error| io_failure("cannot connect to the Fabric Executive", error);
        let mut stream = Err(io::ErrorKind::AddrNotAvailable.into());
        for address in peer.to_socket_addrs().map_err(failed)? {
            stream = stream.or_else(|_| TcpStream::connect_timeout(&address, timeout));
        }
        let stream = stream.map_err(failed)?;
        stream.set_nodelay(true).map_err(failed)?;
        Ok(Self::new(stream, |stream, timeout| {
            stream.set_read_timeout(Some(timeout))?;
            stream.set_write_timeout(Some(timeout))
        }))
    }
}

impl<S: Read + Write + Send> FabricExecutive<S> {
    /// Speaks over any blocking stream, such as a TLS session.
    ///
    /// `set_timeout` is called before each read and write, with the longest that it may block.
    pub fn new(stream: S, set_timeout: fn(&mut S, Duration) -> io::Result<()>) -> Self {
        let (unanswered, inbox) = (HashMap::new(), Vec::new());
        Self { stream, set_timeout, unanswered, inbox, delivered: 0, failure: None }
    }

    /// Runs `step`, unless the connection has failed before. Its error is the last word.
    fn unless_failed<T>(
        &mut self,
        step: impl FnOnce(&mut Self) -> Result<T, Error>,
    ) -> Result<T, Error> {
        if let Some(failure) = &self.failure {
            return Err(failure.clone());
        }
        step(self).inspect_err(|error| self.failure = Some(error.clone()))
    }

    fn write_frame(&mut self, mad: &[u8], timeout: Duration) -> io::Result<()> {
        let size = |bytes: usize| u32::try_from(bytes).map(U32::new).map_err(io::Error::other);
        let header = FrameHeader {
            magic: MAGIC.into(),
            frame_size: size(FRAME_HEADER_SIZE + mad.len())?,
            version: VERSION.into(),
            mad_size: size(mad.len())?,
            reserved: [0; 8],
        };
        (self.set_timeout)(&mut self.stream, timeout.max(SHORTEST_WAIT))?;
        self.stream.write_all(&[header.as_bytes(), mad].concat())?;
        self.stream.flush()
    }

    /// Reads until the inbox starts with a whole frame, and gives the size of its MAD.
    fn read_frame(&mut self, deadline: Instant) -> Result<Option<usize>, Error> {
        self.inbox.drain(..std::mem::take(&mut self.delivered));
        let mut is_late = false;
        loop {
            if let Ok((header, _)) = FrameHeader::read_from_prefix(&self.inbox) {
                let (frame_size, mad_size) = header.check()?;
                if self.inbox.len() >= frame_size {
                    self.check_reply()?;
                    self.delivered = frame_size;
                    return Ok(Some(mad_size));
                }
            }
            if is_late {
                return Ok(None);
            }
            self.read_some(deadline.saturating_duration_since(Instant::now()))?;
            is_late = Instant::now() >= deadline;
        }
    }

    fn read_some(&mut self, timeout: Duration) -> Result<(), Error> {
        use io::ErrorKind::{Interrupted, TimedOut, WouldBlock};

        let mut chunk = [0; 1 << 16];
        let armed = (self.set_timeout)(&mut self.stream, timeout.max(SHORTEST_WAIT));
        match armed.and_then(|()| self.stream.read(&mut chunk)) {
            Ok(0) => Err(Error::new(ErrorKind::Io, "the Fabric Executive closed the connection")),
            Ok(count) => {
                self.inbox.extend_from_slice(&chunk[..count]);
                Ok(())
            }
            Err(error) if matches!(error.kind(), Interrupted | TimedOut | WouldBlock) => Ok(()),
            Err(error) => Err(io_failure("cannot read from the Fabric Executive", error)),
        }
    }

    /// A fabric has stray packets, but a stream has none: a reply to nothing is the peer's fault.
    fn check_reply(&mut self) -> Result<(), Error> {
        let header = MadHeader::from_bytes(&self.inbox[FRAME_HEADER_SIZE..])?;
        let fault = match self.unanswered.remove(&header.transaction_id()) {
            None => "an unknown transaction id",
            Some((class, _)) if class != header.class() => "another class",
            Some((_, attribute)) if attribute != header.attribute_id() => "another attribute",
            Some(_) if !header.is_response() => "the method of a request",
            Some(_) => return Ok(()),
        };
        Err(bad_frame(format_args!("a reply with {fault}")))
    }
}

impl FrameHeader {
    /// Gives the sizes of the frame and of its MAD.
    fn check(&self) -> Result<(usize, usize), Error> {
        const LIMIT: usize = FabricExecutive::MAX_FRAME_SIZE;
        let (frame, mad) = (self.frame_size.get() as usize, self.mad_size.get() as usize);
        if self.magic != MAGIC {
            Err(bad_frame(format_args!("no frame, but bytes that start {:#010x}", self.magic)))
        } else if self.version != VERSION {
            Err(bad_frame(format_args!("a frame of version {:#x}", self.version)))
        } else if frame > LIMIT {
            Err(bad_frame(format_args!("a frame of {frame} bytes; the limit is {LIMIT}")))
        } else if mad < mad::HEADER_SIZE || mad > frame.saturating_sub(FRAME_HEADER_SIZE) {
            Err(bad_frame(format_args!("a MAD of {mad} bytes in a frame of {frame}")))
        } else {
            Ok((frame, mad))
        }
    }
}

/// Addresses mean nothing here, since the Fabric Executive routes by class.
const PEER: Address = Address::SUBNET_MANAGER.with_lid(Lid::PERMISSIVE);

impl<S: Read + Write + Send> Transport for FabricExecutive<S> {
    fn send(&mut self, _: &Address, mad: &[u8], timeout: Option<Duration>) -> Result<(), Error> {
        let header = MadHeader::from_bytes(mad)?;
        if !matches!(header.class(), mad::CLASS | Class::SUBNET_ADMIN) {
            let message = "a Fabric Executive relays only to the SA and the PA";
            return Err(Error::new(ErrorKind::Unsupported, message));
        }
        self.unless_failed(|this| {
            this.write_frame(mad, timeout.unwrap_or(DEFAULT_WRITE_WAIT))
                .map_err(|error| io_failure("cannot write to the Fabric Executive", error))
        })?;
        self.unanswered.insert(header.transaction_id(), (header.class(), header.attribute_id()));
        Ok(())
    }

    fn recv(&mut self, deadline: Instant) -> Result<Option<Event<'_>>, Error> {
        let size = self.unless_failed(|this| this.read_frame(deadline))?;
        Ok(size.map(|size| Event::received(PEER, &self.inbox[FRAME_HEADER_SIZE..][..size])))
    }

    fn local_port(&mut self) -> LocalPort {
        LocalPort { subnet_manager: Some(PEER), ..LocalPort::default() }
    }
}

fn bad_frame(what: std::fmt::Arguments<'_>) -> Error {
    Error::new(ErrorKind::InvalidReply, format!("the Fabric Executive sent {what}"))
}

fn io_failure(message: &str, cause: io::Error) -> Error {
    Error::new(ErrorKind::Io, message).with_source(cause)
}
