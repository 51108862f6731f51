//! Between an [`Address`] and the header that precedes each MAD on the device.

use std::time::Duration;

use ibmad_sys::ib_user_mad_hdr;

use super::sys::{self, LONG_HEADER};
use crate::transport::Event;
use crate::types::{Gid, Lid};
use crate::wire::{Address, Class, Grh};

/// The well-known Q_Key of queue pair 1.
const GSI_QKEY: u32 = 0x8001_0000;

/// The kernel does not retry, so that each attempt has its own transaction id.
pub(super) fn header(
    agent: u32,
    class: Class,
    to: &Address,
    timeout: Option<Duration>,
) -> ib_user_mad_hdr {
    let usual = if class.is_smp() { (0, 0) } else { (1, GSI_QKEY) };
    let (queue_pair, qkey) = to.queue_pair().unwrap_or(usual);
    // With 0 the kernel would drop the reply, and it keeps the value in an `int`.
    let milliseconds = |t: Duration| t.as_nanos().div_ceil(1_000_000).clamp(1, i32::MAX as u128);
    let mut header = ib_user_mad_hdr {
        id: agent,
        timeout_ms: timeout.map_or(0, milliseconds) as u32,
        qpn: queue_pair.to_be(),
        qkey: qkey.to_be(),
        lid: to.lid().map_or(0, Lid::get).to_be(),
        sl: to.sl(),
        path_bits: to.path_bits(),
        pkey_index: to.pkey_index().unwrap_or(0),
        ..Default::default()
    };
    if let Some(grh) = to.grh() {
        header.grh_present = 1;
        header.gid = grh.gid().get().to_be_bytes();
        header.gid_index = grh.gid_index();
        header.hop_limit = grh.hop_limit();
        header.traffic_class = grh.traffic_class();
        header.flow_label = grh.flow_label().to_be();
    }
    header
}

/// `bytes` is a header of either size.
pub(super) fn parse_header(bytes: &[u8]) -> ib_user_mad_hdr {
    let mut long = [0; LONG_HEADER];
    long[..bytes.len()].copy_from_slice(bytes);
    sys::header_from_bytes(long)
}

pub(super) fn event<'a>(header: &[u8], mad: &'a [u8]) -> Event<'a> {
    let has_pkey_index = header.len() == LONG_HEADER;
    let header = parse_header(header);
    let queue_pair = u32::from_be(header.qpn);
    let mut peer = Address::from(Lid::new(u16::from_be(header.lid)))
        .with_sl(header.sl)
        .with_path_bits(header.path_bits)
        .with_queue_pair(queue_pair, if queue_pair == 0 { 0 } else { GSI_QKEY });
    if has_pkey_index {
        peer = peer.with_pkey_index(header.pkey_index);
    }
    if header.grh_present != 0 {
        let grh = Grh::new(Gid::new(u128::from_be_bytes(header.gid)))
            .with_gid_index(header.gid_index)
            .with_hop_limit(header.hop_limit)
            .with_traffic_class(header.traffic_class)
            .with_flow_label(u32::from_be(header.flow_label));
        peer = peer.with_grh(grh);
    }
    if header.status == 0 { Event::received(peer, mad) } else { Event::timed_out(peer, mad) }
}
