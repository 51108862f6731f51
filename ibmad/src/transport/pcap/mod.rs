use std::io::{BufWriter, Write};
use std::time::{Duration, Instant, SystemTime};

use pcap_file::DataLink;
use pcap_file::pcap::{PcapHeader, PcapPacket, PcapWriteError, PcapWriter};

use super::{Event, LocalPort, Transport};
use crate::types::{Gid, Lid};
use crate::wire::{Address, Class, MAD_SIZE, Method};
use crate::{Error, ErrorKind};

mod capture;
mod frame;
mod keys;
mod note;
mod places;
mod replay;
#[cfg(test)]
mod tests;

use frame::Direction;
use note::Note;
pub use replay::Replay;

/// Records the MADs of another transport in a capture file that Wireshark reads, and from which
/// [`Replay`] can answer.
///
/// Management keys are zeroed in the file. The headers below the MAD are rebuilt from its address,
/// with zero checksums, and a transfer of several MADs is cut back into segments; its
/// acknowledgements are the kernel's and do not show. Each MAD is flushed at once, so the file
/// is whole wherever the program stops. A failed write fails the transport.
///
/// ```
/// use ibmad::transport::{self, LocalPort, Pcap};
///
/// let port = transport::from_fn(LocalPort::default(), |_, _| None);
/// let file = std::io::sink();
/// let client = ibmad::Client::new(Pcap::new(port, file)?);
/// # Ok::<(), ibmad::Error>(())
/// ```
#[doc(alias = "umad_dump", alias = "madrpc_save_mad")]
pub struct Pcap<T> {
    inner: T,
    recorder: Recorder,
}

struct Recorder {
    file: PcapWriter<BufWriter<Box<dyn Write + Send>>>,
    local: LocalPort,
    /// The local port as the file last gave it.
    noted: Option<LocalPort>,
    /// One moment on the transport's clock, which may be virtual, and since 1970.
    origin: (Instant, Duration),
    /// The last MAD received, with its keys.
    current: Vec<u8>,
}

impl<T: Transport> Pcap<T> {
    /// Wraps `inner`, and writes the file's header.
    pub fn new(mut inner: T, file: impl Write + Send + 'static) -> Result<Self, Error> {
        let header = PcapHeader { datalink: DataLink::ERF, ..PcapHeader::default() };
        let file: Box<dyn Write + Send> = Box::new(file);
        let mut file =
            PcapWriter::with_header(BufWriter::new(file), header).map_err(write_failed)?;
        file.flush().map_err(write_failed)?;
        let origin = (inner.now(), SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default());
        let local = inner.local_port();
        Ok(Self {
            inner,
            recorder: Recorder { file, local, noted: None, origin, current: Vec::new() },
        })
    }
}

impl Recorder {
    fn record(
        &mut self,
        now: Instant,
        direction: Direction,
        peer: &Address,
        mad: &[u8],
    ) -> Result<(), PcapWriteError> {
        let mut note = Note {
            local: (self.noted.replace(self.local) != Some(self.local)).then_some(self.local),
            had_m_key: keys::shows_m_key(mad),
            length: (mad.len() < MAD_SIZE || frame::is_lone_segment(mad)).then_some(mad.len()),
        };
        let mut mad = mad.to_vec();
        keys::zero(&mut mad);
        let local = frame::End {
            lid: self.local.lid.unwrap_or(Lid::new(0)),
            gid: self.local.gid.unwrap_or(Gid::new(0)),
        };
        let time = self.origin.1 + now.saturating_duration_since(self.origin.0);
        for segment in frame::segments(&mad) {
            let packet = frame::packet(direction, local, peer, &segment);
            let packet = frame::erf_record(time, &packet, &std::mem::take(&mut note).to_bytes());
            let length = u32::try_from(packet.len()).unwrap_or(u32::MAX);
            self.file.write_packet(&PcapPacket::new(time, length, &packet)?)?;
        }
        self.file.flush()
    }
}

fn write_failed(cause: PcapWriteError) -> Error {
    Error::new(ErrorKind::Io, "cannot write the capture").with_source(cause)
}

impl<T: Transport> Transport for Pcap<T> {
    fn send(&mut self, to: &Address, mad: &[u8], timeout: Option<Duration>) -> Result<(), Error> {
        let now = self.inner.now();
        self.inner.send(to, mad, timeout)?;
        self.recorder.record(now, Direction::Sent, to, mad).map_err(write_failed)
    }

    fn recv(&mut self, deadline: Instant) -> Result<Option<Event<'_>>, Error> {
        let Some(event) = self.inner.recv(deadline)? else { return Ok(None) };
        // The event borrows the transport, whose clock is needed.
        let (peer, timed_out) = (*event.peer(), event.is_timeout());
        let mut mad = std::mem::take(&mut self.recorder.current);
        event.mad().clone_into(&mut mad);
        if !timed_out {
            let now = self.inner.now();
            self.recorder.record(now, Direction::Received, &peer, &mad).map_err(write_failed)?;
        }
        self.recorder.current = mad;
        let event = if timed_out { Event::timed_out } else { Event::received };
        Ok(Some(event(peer, &self.recorder.current)))
    }

    fn listen(
        &mut self,
        class: Class,
        version: u8,
        oui: Option<u32>,
        methods: &[Method],
    ) -> Result<(), Error> {
        self.inner.listen(class, version, oui, methods)
    }

    fn local_port(&mut self) -> LocalPort {
        self.recorder.local = self.inner.local_port();
        self.recorder.local
    }

    fn now(&self) -> Instant {
        self.inner.now()
    }
}

impl<T> std::fmt::Debug for Pcap<T> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Pcap").finish_non_exhaustive()
    }
}
