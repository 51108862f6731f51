//! A MAD on the wire, from the record that one program writes to the one that another reads.

use ibmad::types::{Gid, Lid};
use ibmad::wire::sa::{RmppHeader, RmppType};
use ibmad::wire::{Class, DirectedSmp, Layout, MAD_SIZE, MadHeader, Method};
use rustix::io::Errno;

use super::file::{Agent, File, LONG_HEADER, bytes_at};
use crate::sim::delivery::{self, Arrival};
use crate::sim::state::{PortId, Subnet, fitting};

/// The header before each MAD on the device, as `ib_user_mad_hdr` lays it out.
#[derive(Clone, Copy)]
pub(super) struct RecordHeader(pub(super) [u8; LONG_HEADER]);

impl RecordHeader {
    const AGENT: usize = 0;
    const STATUS: usize = 4;
    const TIMEOUT: usize = 8;
    const RETRIES: usize = 12;
    const LENGTH: usize = 16;
    const QUEUE_PAIR: usize = 20;
    const LID: usize = 28;
    const SL: usize = 30;
    const PATH_BITS: usize = 31;
    const HAS_GRH: usize = 32;
    const HOP_LIMIT: usize = 34;
    const GID: usize = 36;
    const PKEY_INDEX: usize = 56;

    fn word(&self, offset: usize) -> u32 {
        u32::from_ne_bytes(bytes_at(&self.0, offset))
    }

    fn put(&mut self, offset: usize, bytes: &[u8]) {
        self.0[offset..][..bytes.len()].copy_from_slice(bytes);
    }

    pub(super) fn agent(&self) -> usize {
        self.word(Self::AGENT) as usize
    }

    pub(super) fn timeout_ms(&self) -> u32 {
        self.word(Self::TIMEOUT)
    }

    pub(super) fn retries(&self) -> u32 {
        self.word(Self::RETRIES)
    }

    pub(super) fn timed_out(mut self) -> Self {
        self.put(Self::STATUS, &Errno::TIMEDOUT.raw_os_error().to_ne_bytes());
        self
    }
}

/// A record that the kernel would accept, but for its transaction id.
#[derive(Clone)]
pub(super) struct Outgoing {
    pub(super) record: RecordHeader,
    pub(super) agent: Agent,
    pub(super) header: MadHeader,
    source: PortId,
    pub(super) mad: Vec<u8>,
}

/// Whether the kernel matches this with a request, and so leaves its transaction id alone.
pub(super) fn is_reply(header: &MadHeader) -> bool {
    header.is_response() || header.method() == Method::TRAP_REPRESS
}

impl Outgoing {
    /// The preload library foretells the verdict: what decides it must be in its `Likeness`.
    pub(super) fn new(subnet: &Subnet, file: &File, bytes: &[u8]) -> Result<Self, Errno> {
        let (head, mad) = bytes.split_at_checked(file.header_size).ok_or(Errno::INVAL)?;
        let mut record = RecordHeader([0; LONG_HEADER]);
        record.put(0, head);
        let rmpp = RmppHeader::from_bytes(mad).map_err(|_| Errno::INVAL)?;
        let agent = file.agents.get(record.agent()).ok_or(Errno::INVAL)?.ok_or(Errno::IO)?;
        let mut header = *MadHeader::from_bytes(mad).map_err(|_| Errno::INVAL)?;
        let (class, source) = (header.class(), file.device.port);
        let is_transfer = agent.has_kernel_rmpp && rmpp.flags() & RmppHeader::ACTIVE != 0;
        if (class.has_rmpp() && mad.len() < class.data_offset())
            || (agent.has_rmpp && !class.has_rmpp())
            || (mad.len() > MAD_SIZE && !is_transfer)
        {
            return Err(Errno::INVAL);
        }
        let mut mad = mad.to_vec();
        if is_transfer {
            mark_first_segment(class, &mut mad);
        } else {
            mad.resize(MAD_SIZE, 0);
        }
        if class == Class::SUBNET_DIRECTED && !can_leave(subnet, source, &mad) {
            return Err(Errno::INVAL);
        }
        if !is_reply(&header) {
            let low = header.transaction_id() & u64::from(u32::MAX);
            header.set_transaction_id(u64::from(agent.number) << 32 | low);
            mad[..size_of::<MadHeader>()].copy_from_slice(header.bytes());
        }
        Ok(Self { record, agent, header, source, mad })
    }

    /// Sends a copy, and gives it as it arrives.
    pub(super) fn send(&self, subnet: &mut Subnet) -> Option<Packet> {
        let (record, is_smp) = (&self.record.0, self.header.class().is_smp());
        let queue_pair = u32::from_be_bytes(bytes_at(record, RecordHeader::QUEUE_PAIR));
        if self.agent.is_smi != is_smp || (!is_smp && queue_pair != 1) {
            return None;
        }
        let pkey_index = u16::from_ne_bytes(bytes_at(record, RecordHeader::PKEY_INDEX));
        let lid = Lid::new(u16::from_be_bytes(bytes_at(record, RecordHeader::LID)));
        let mut packet = Packet::send(subnet, self.source, lid, self.mad.clone())?;
        packet.sl = record[RecordHeader::SL] & 0x0f;
        packet.source_bits = record[RecordHeader::PATH_BITS];
        packet.has_grh = record[RecordHeader::HAS_GRH] != 0;
        if !is_smp {
            let index = subnet.pass_partitions(self.source, pkey_index, packet.arrival.entry)?;
            (packet.source_pkey_index, packet.pkey_index) = (pkey_index, index);
        }
        Some(packet)
    }
}

/// Whether a directed route starts by the port that it is written to.
fn can_leave(subnet: &Subnet, source: PortId, mad: &[u8]) -> bool {
    DirectedSmp::from_bytes(mad).is_ok_and(|smp| {
        let (hops, own) = (smp.hop_count(), subnet[source].number);
        let is_ours = hops == 0 || own == 0 || smp.initial_path()[1] == own;
        hops < 64
            && (smp.is_returning()
                || smp.source_lid() != Lid::PERMISSIVE
                || (smp.hop_pointer() == 0 && is_ours))
    })
}

/// A transfer is read with the RMPP header of its first segment.
fn mark_first_segment(class: Class, mad: &mut [u8]) {
    let (length, room) = (mad.len() - class.data_offset(), MAD_SIZE - class.data_offset());
    let segments = length.div_ceil(room).max(1);
    let repeated = class.data_offset() - size_of::<RmppHeader>();
    let Ok(rmpp) = RmppHeader::from_bytes_mut(mad) else { return };
    let last = if segments == 1 { RmppHeader::LAST } else { 0 };
    rmpp.set_version(1);
    rmpp.set_rmpp_type(RmppType::DATA);
    fitting(|| rmpp.set_flags(RmppHeader::ACTIVE | RmppHeader::FIRST | last));
    rmpp.set_data1(1);
    rmpp.set_data2((length + segments * repeated) as u32);
}

/// A MAD or a whole transfer, at the port where it ends.
pub(super) struct Packet {
    pub(super) arrival: Arrival,
    pub(super) header: MadHeader,
    pub(super) mad: Vec<u8>,
    source: PortId,
    source_bits: u8,
    source_pkey_index: u16,
    path_bits: u8,
    pkey_index: u16,
    sl: u8,
    has_grh: bool,
}

impl Packet {
    pub(super) fn send(
        subnet: &Subnet,
        source: PortId,
        lid: Lid,
        mut mad: Vec<u8>,
    ) -> Option<Self> {
        let header = *MadHeader::from_bytes(&mad).ok()?;
        let arrival = delivery::carry(subnet, source, lid, header.class(), &mut mad)?;
        let (source_bits, source_pkey_index, pkey_index, sl, has_grh) = (0, 0, 0, 0, false);
        let path_bits = lid.get() as u8;
        Some(Self {
            arrival,
            header,
            mad,
            source,
            source_bits,
            source_pkey_index,
            path_bits,
            pkey_index,
            sl,
            has_grh,
        })
    }

    /// Takes the MAD, which an agent has made a reply, back to where it came from.
    pub(super) fn back(self) -> Option<Self> {
        self.arrival.has_way_back.then_some(Self {
            arrival: Arrival { entry: self.source, has_way_back: true },
            header: *MadHeader::from_bytes(&self.mad).ok()?,
            source: self.arrival.entry,
            source_bits: self.path_bits,
            source_pkey_index: self.pkey_index,
            path_bits: self.source_bits,
            pkey_index: self.source_pkey_index,
            ..self
        })
    }

    pub(super) fn oui(&self) -> u32 {
        let [high, middle, low] = bytes_at(&self.mad, 37);
        if self.header.class().has_oui() { u32::from_be_bytes([0, high, middle, low]) } else { 0 }
    }

    /// Queues the packet for the agent with this id.
    pub(super) fn hand_to(mut self, subnet: &Subnet, file: &mut File, id: usize) {
        let class = self.header.class();
        if !file.agents[id].is_some_and(|agent| agent.has_kernel_rmpp) {
            self.mad.resize(MAD_SIZE, 0);
        }
        let (sender, receiver) = (&subnet[subnet.end_port(self.source)], &subnet[file.device.port]);
        let low_bits = |lmc: u8| (1u8 << lmc) - 1;
        let mut lid =
            sender.info.lid().get() | u16::from(self.source_bits & low_bits(sender.info.lmc()));
        if class == Class::SUBNET_DIRECTED
            && let Ok(smp) = DirectedSmp::from_bytes_mut(&mut self.mad)
        {
            lid = Lid::PERMISSIVE.get();
            if !smp.is_returning() {
                smp.set_hop_pointer(smp.hop_count() + 1);
            }
        }
        let mut record = RecordHeader([0; LONG_HEADER]);
        record.put(RecordHeader::AGENT, &(id as u32).to_ne_bytes());
        record
            .put(RecordHeader::LENGTH, &((file.header_size + self.mad.len()) as u32).to_ne_bytes());
        record.put(RecordHeader::QUEUE_PAIR, &u32::from(!class.is_smp()).to_be_bytes());
        record.put(RecordHeader::LID, &lid.to_be_bytes());
        record.put(RecordHeader::SL, &[self.sl, self.path_bits & low_bits(receiver.info.lmc())]);
        record.put(RecordHeader::PKEY_INDEX, &self.pkey_index.to_ne_bytes());
        if self.has_grh {
            record.put(RecordHeader::HAS_GRH, &[1]);
            record.put(RecordHeader::HOP_LIMIT, &[u8::MAX]);
            let gid = Gid::from_parts(sender.info.gid_prefix(), sender.guid);
            record.put(RecordHeader::GID, &gid.get().to_be_bytes());
        }
        file.queue(&record.0, &self.mad);
    }
}
