//! The packets that a MAD travels in.

use std::time::Duration;

use crate::types::{Gid, Lid, PKey};
use crate::wire::sa::{RmppData, RmppHeader, RmppType};
use crate::wire::{Address, Class, Grh, Layout, MAD_SIZE, MadHeader};

const UD_SEND_ONLY: u8 = 0x64;
const GSI_Q_KEY: u32 = 0x8001_0000;
const MANAGEMENT_VL: u8 = 15;
/// The local route header's code for what follows it.
const NEXT_IS_TRANSPORT: u8 = 2;
const NEXT_IS_GLOBAL: u8 = 3;
/// The global route header's code for the same.
const GRH_NEXT_IS_TRANSPORT: u8 = 0x1b;
const ERF_SIZE: usize = 16;
const ERF_INFINIBAND: u8 = 21;
const LRH_SIZE: usize = 8;
const GRH_SIZE: usize = 40;
/// The base and datagram transport headers.
const TRANSPORT_SIZE: usize = 20;
const ICRC_SIZE: usize = 4;
const VCRC_SIZE: usize = 2;

#[derive(Clone, Copy)]
pub(super) enum Direction {
    Sent,
    Received,
}

impl Direction {
    fn source_and_destination<T>(self, local: T, peer: T) -> (T, T) {
        match self {
            Self::Sent => (local, peer),
            Self::Received => (peer, local),
        }
    }
}

/// The addresses of the local port.
#[derive(Clone, Copy)]
pub(super) struct End {
    pub(super) lid: Lid,
    pub(super) gid: Gid,
}

/// The MADs that carry a message: itself, padded, or the segments that the kernel joined.
pub(super) fn segments(message: &[u8]) -> Vec<Vec<u8>> {
    let padded = |mut mad: Vec<u8>| {
        mad.resize(mad.len().max(MAD_SIZE).next_multiple_of(4), 0);
        mad
    };
    let header = MadHeader::from_bytes(message).copied().unwrap_or_default();
    if message.len() <= MAD_SIZE || header.base_version() != 1 || !header.class().has_rmpp() {
        return vec![padded(message.to_vec())];
    }
    let (headers, data) = message.split_at(header.class().data_offset());
    let chunks = data.chunks(MAD_SIZE - headers.len());
    let (count, repeated) = (chunks.len(), headers.len() - size_of::<RmppHeader>());
    let segment = |(chunk, number): (&[u8], usize)| {
        let (flags, payload) = match number {
            1 => (RmppHeader::FIRST, data.len() + count * repeated),
            last if last == count => (RmppHeader::LAST, chunk.len() + repeated),
            _ => (0, 0),
        };
        let mut mad = padded([headers, chunk].concat());
        if let Ok(rmpp) = RmppHeader::from_bytes_mut(&mut mad) {
            rmpp.set_version(1);
            rmpp.set_rmpp_type(RmppType::DATA);
            let _three_bits_fit = rmpp.set_flags(RmppHeader::ACTIVE | flags);
        }
        if let Ok(rmpp) = RmppData::from_bytes_mut(&mut mad) {
            rmpp.set_segment_number(number as u32);
            rmpp.set_payload_length(payload as u32);
        }
        mad
    };
    chunks.zip(1..).map(segment).collect()
}

/// One MAD as an unreliable datagram, from its local route header to its checksums.
pub(super) fn packet(direction: Direction, local: End, peer: &Address, mad: &[u8]) -> Vec<u8> {
    let class = MadHeader::from_bytes(mad).map_or(Class::new(0), MadHeader::class);
    let (vl, own_qp, q_key) =
        if class.is_smp() { (MANAGEMENT_VL, 0, 0) } else { (0, 1, GSI_Q_KEY) };
    let (peer_qp, q_key) = peer.queue_pair().unwrap_or((own_qp, q_key));
    let peer_lid = peer.lid().unwrap_or(Lid::new(0));
    let own_lid = match peer_lid {
        Lid::PERMISSIVE => Lid::PERMISSIVE,
        _ => Lid::new(local.lid.get() | u16::from(peer.path_bits())),
    };
    let (slid, dlid) = direction.source_and_destination(own_lid, peer_lid);
    let (source_qp, destination_qp) = direction.source_and_destination(own_qp, peer_qp);
    let payload = TRANSPORT_SIZE + mad.len() + ICRC_SIZE;
    let (next, grh_size) =
        peer.grh().map_or((NEXT_IS_TRANSPORT, 0), |_| (NEXT_IS_GLOBAL, GRH_SIZE));
    let words = (LRH_SIZE + grh_size + payload) / 4;

    let mut packet = vec![vl << 4, peer.sl() << 4 | next];
    packet.extend([dlid.get(), words as u16, slid.get()].map(u16::to_be_bytes).as_flattened());
    if let Some(grh) = peer.grh() {
        packet.extend(global_route(direction, local.gid, grh, payload));
    }
    packet.extend([UD_SEND_ONLY, 0]);
    packet.extend(PKey::DEFAULT.get().to_be_bytes());
    let sequence_number = 0;
    let words = [destination_qp, sequence_number, q_key, source_qp];
    packet.extend(words.map(u32::to_be_bytes).as_flattened());
    packet.extend(mad);
    packet.extend([0; ICRC_SIZE + VCRC_SIZE]);
    packet
}

/// Wireshark reads InfiniBand packets only inside these records, which `ibdump` writes too. It
/// takes what follows the packet for padding, so that is where a `note` goes.
pub(super) fn erf_record(since_1970: Duration, packet: &[u8], note: &[u8]) -> Vec<u8> {
    const VARYING_LENGTH: u8 = 0x04;
    let fixed_point_seconds = ((since_1970.as_nanos() << 32) / 1_000_000_000) as u64;
    let (record_length, lost, wire_length) =
        (ERF_SIZE + packet.len() + note.len(), 0, packet.len());
    let counts = [record_length, lost, wire_length].map(|count| (count as u16).to_be_bytes());
    [
        &fixed_point_seconds.to_le_bytes()[..],
        &[ERF_INFINIBAND, VARYING_LENGTH],
        counts.as_flattened(),
        packet,
        note,
    ]
    .concat()
}

fn global_route(direction: Direction, local: Gid, grh: &Grh, payload: usize) -> Vec<u8> {
    const IP_VERSION: u32 = 6;
    let (sgid, dgid) = direction.source_and_destination(local, grh.gid());
    let first =
        IP_VERSION << 28 | u32::from(grh.traffic_class()) << 20 | grh.flow_label() & 0xfffff;
    let mut header = first.to_be_bytes().to_vec();
    header.extend((payload as u16).to_be_bytes());
    header.extend([GRH_NEXT_IS_TRANSPORT, grh.hop_limit()]);
    header.extend([sgid, dgid].map(|gid| gid.get().to_be_bytes()).as_flattened());
    header
}

/// What one ERF record holds.
pub(super) struct Unpacked<'a> {
    pub(super) source: Lid,
    pub(super) destination: Lid,
    pub(super) sl: u8,
    pub(super) mad: &'a [u8],
    pub(super) note: &'a [u8],
}

/// Undoes [`erf_record`] and [`packet`]. It gives `None` for any other packet.
pub(super) fn unpack(record: &[u8]) -> Option<Unpacked<'_>> {
    let (erf, rest) = record.split_first_chunk::<ERF_SIZE>()?;
    let (packet, note) = rest.split_at_checked(u16::from_be_bytes([erf[14], erf[15]]).into())?;
    let (lrh, rest) = packet.split_first_chunk::<LRH_SIZE>()?;
    let rest = if lrh[1] & 3 == NEXT_IS_GLOBAL { rest.get(GRH_SIZE..)? } else { rest };
    let mad = rest.get(TRANSPORT_SIZE..rest.len().checked_sub(ICRC_SIZE + VCRC_SIZE)?)?;
    let is_mad = erf[8] == ERF_INFINIBAND && rest[0] == UD_SEND_ONLY && mad.len() >= MAD_SIZE;
    let lid = |at: usize| Lid::new(u16::from_be_bytes([lrh[at], lrh[at + 1]]));
    is_mad.then(|| Unpacked { source: lid(6), destination: lid(2), sl: lrh[1] >> 4, mad, note })
}

/// The RMPP flags of a MAD that is part of a transfer.
fn rmpp_flags(mad: &[u8]) -> Option<u8> {
    let header = MadHeader::from_bytes(mad).ok()?;
    let flags = RmppHeader::from_bytes(mad).ok()?.flags();
    let has_rmpp = header.base_version() == 1 && header.class().has_rmpp();
    (has_rmpp && flags & RmppHeader::ACTIVE != 0).then_some(flags)
}

/// Whether a whole message could be taken for a segment, as a table that was cut short can.
pub(super) fn is_lone_segment(message: &[u8]) -> bool {
    message.len() == MAD_SIZE && rmpp_flags(message).is_some()
}

/// Undoes [`segments`]: adds one MAD to a message, and returns whether that is whole.
pub(super) fn join(message: &mut Vec<u8>, mad: &[u8]) -> bool {
    let header = MadHeader::from_bytes(mad).copied().unwrap_or_default();
    let flags = rmpp_flags(mad);
    let is_last = flags.is_none_or(|flags| flags & RmppHeader::LAST != 0);
    let follows = flags.is_some_and(|flags| flags & RmppHeader::FIRST == 0)
        && message.starts_with(header.bytes());
    if !follows {
        mad.clone_into(message);
        return is_last || flags.is_some_and(|flags| flags & RmppHeader::FIRST == 0);
    }
    // The last segment says how much it has after the RMPP header.
    let payload = RmppData::from_bytes(mad).map_or(0, RmppData::payload_length) as usize;
    let end = if is_last { size_of::<RmppHeader>().saturating_add(payload) } else { mad.len() };
    message.extend(mad.get(header.class().data_offset()..end.min(mad.len())).unwrap_or_default());
    is_last
}
