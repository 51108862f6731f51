//! A capture read back: each request with what became of it.

use std::io::Read;
use std::time::Duration;

use foldhash::HashMap;
use pcap_file::DataLink;
use pcap_file::pcap::PcapReader;

use super::note::Note;
use super::{frame, keys};
use crate::transport::LocalPort;
use crate::types::{Gid, Lid};
use crate::wire::smp::{NodeInfo, PortInfo};
use crate::wire::{Address, Attribute, Class, DirectedSmp, Key, Layout, MadHeader};
use crate::{Error, ErrorKind};

/// A day of monitoring is no test. One look at the largest fabric takes a third of this.
const MAX_SIZE: u64 = 2 << 30;
/// Longer than anything is recorded for, and short enough for any clock.
const LONGEST: Duration = Duration::from_secs(365 * 24 * 3600);
/// Stands for an M_Key that the capture does not hold, so that the port still has one.
const SOME_KEY: Key = Key::new(1);

/// One attempt at a request. Times count from the first record.
pub(super) struct Exchange {
    pub(super) to: Lid,
    pub(super) request: Vec<u8>,
    pub(super) sent: Duration,
    /// When it came, and its bytes.
    pub(super) reply: Option<(Duration, Vec<u8>)>,
}

impl Exchange {
    /// Its answer, if it was a Get of NodeInfo by directed route that succeeded.
    pub(super) fn node_info(&self) -> Option<&NodeInfo> {
        let (_, reply) = self.reply.as_ref()?;
        let header = MadHeader::from_bytes(reply).ok()?;
        let what = (header.class(), header.attribute_id(), header.outcome().get());
        NodeInfo::from_bytes(reply.get(NodeInfo::DATA_OFFSET..)?)
            .ok()
            .filter(|_| what == (Class::SUBNET_DIRECTED, NodeInfo::ID, 0))
    }
}

/// The ports that a request leaves by, if it goes by directed route all the way.
pub(super) fn route(to: Lid, request: &[u8]) -> Option<Vec<u8>> {
    let class = MadHeader::from_bytes(request).ok()?.class();
    let smp = DirectedSmp::from_bytes(request).ok()?;
    let ports = smp.initial_path().get(1..=smp.hop_count().into())?.to_vec();
    (class == Class::SUBNET_DIRECTED && to == Lid::PERMISSIVE).then_some(ports)
}

#[derive(Default)]
pub(super) struct Capture {
    /// In the order in which they were sent.
    pub(super) exchanges: Vec<Exchange>,
    /// Each state of the local port, with the first exchange that it holds for. Never empty.
    pub(super) locals: Vec<(usize, LocalPort)>,
}

impl Capture {
    pub(super) fn read(file: impl Read) -> Result<Self, Error> {
        let invalid = |cause: &str| Error::new(ErrorKind::InvalidRequest, cause);
        let mut file = file.take(MAX_SIZE + 1);
        let mut reader = PcapReader::new(&mut file)
            .map_err(|cause| invalid("this is no capture in the pcap format").with_source(cause))?;
        if reader.header().datalink != DataLink::ERF {
            return Err(invalid("this capture holds no InfiniBand packets"));
        }
        let mut assembly = Assembly::default();
        let (mut start, mut count) = (None, 0);
        while let Some(packet) = reader.next_packet() {
            let packet = match packet {
                Ok(packet) => packet,
                // A program that is killed may leave half a record. What it lacks fails later.
                Err(cause) => {
                    log::warn!("the capture is damaged after {count} packets: {cause}");
                    break;
                }
            };
            count += 1;
            let time = packet.timestamp();
            let time = time.saturating_sub(*start.get_or_insert(time)).min(LONGEST);
            if let Some(packet) = frame::unpack(packet.data()) {
                assembly.add(time, &packet)?;
            }
        }
        if file.limit() == 0 {
            return Err(invalid("the capture is over the limit of 2 GiB"));
        }
        let Assembly { mut capture, mut evident, .. } = assembly;
        if capture.locals.is_empty() {
            let is_local =
                |it: &&Exchange| route(it.to, &it.request).is_some_and(|it| it.is_empty());
            if let Some(own) =
                capture.exchanges.iter().filter(is_local).find_map(Exchange::node_info)
            {
                evident.number = Some(own.local_port_num());
                evident.gid = Some(Gid::from_parts(Gid::DEFAULT_PREFIX, own.port_guid()));
            }
            capture.locals.push((0, evident));
        }
        Ok(capture)
    }
}

#[derive(Default)]
struct Assembly {
    capture: Capture,
    /// The segments so far. Those of one message follow each other.
    message: Vec<u8>,
    /// The latest exchange with each class and id. The kernel owns the upper half of the id.
    open: HashMap<(Class, u32), usize>,
    /// What the packets show of the local port, for a capture that has no notes.
    evident: LocalPort,
}

impl Assembly {
    fn add(&mut self, time: Duration, packet: &frame::Unpacked<'_>) -> Result<(), Error> {
        let (note, exchanges) = (Note::from_bytes(packet.note)?, &mut self.capture.exchanges);
        if let Some(local) = note.local {
            self.capture.locals.push((exchanges.len(), local));
        }
        let mut mad = match note.length {
            Some(length) => packet.mad[..length.min(packet.mad.len())].to_vec(),
            None if frame::join(&mut self.message, packet.mad) => std::mem::take(&mut self.message),
            None => return Ok(()),
        };
        let Ok(&header) = MadHeader::from_bytes(&mad) else { return Ok(()) };
        let id = (header.class(), header.transaction_id() as u32);
        if !header.is_response() {
            if header.class() == Class::SUBNET_ADMIN && self.evident.subnet_manager.is_none() {
                self.evident.subnet_manager =
                    Some(Address::from(packet.destination).with_sl(packet.sl));
            }
            if packet.source.is_unicast() {
                self.evident.lid.get_or_insert(packet.source);
            }
            // Another program's capture still has its keys.
            keys::zero(&mut mad);
            self.open.insert(id, exchanges.len());
            exchanges.push(Exchange {
                to: packet.destination,
                request: mad,
                sent: time,
                reply: None,
            });
        } else if let Some(index) = self.open.remove(&id) {
            let data = mad.get_mut(PortInfo::DATA_OFFSET..).unwrap_or_default();
            if let (true, Ok(info)) = (note.had_m_key, PortInfo::from_bytes_mut(data)) {
                info.set_m_key(SOME_KEY);
            }
            exchanges[index].reply = Some((time, mad));
        }
        Ok(())
    }
}
