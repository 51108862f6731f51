//! Where MADs carry secrets.

use std::ops::Range;

use crate::wire::sa::{
    InformInfoRecord, PortInfoRecord, RmppHeader, SaHeader, ServiceRecord, SmInfoRecord,
};
use crate::wire::smp::{PortInfo, SmInfo};
use crate::wire::{Attribute, Class, Field, Layout, MadHeader, Smp};

const NOTICE: u16 = 0x0002;
const B_KEY_INFO: u16 = 0x0010;
const CONGESTION_KEY_INFO: u16 = 0x0012;
const SERVICE_ASSOCIATION_RECORD: u16 = 0x003b;
/// The traps that quote a refused key: M_Key and B_Key violations.
const KEY_TRAPS: [u16; 2] = [256, 259];

/// Zeroes the keys in a MAD or a whole transfer, however short or malformed it is.
pub(super) fn zero(mad: &mut [u8]) {
    let Ok(&header) = MadHeader::from_bytes(mad) else { return };
    let class = header.class();
    if let Some(key) = header_key(class) {
        clear(mad, key);
    }
    let stride = match (class, SaHeader::from_bytes(mad)) {
        (Class::SUBNET_ADMIN, Ok(sa)) => usize::from(sa.attribute_offset()) * 8,
        _ => 0,
    };
    let data = mad.get_mut(class.data_offset()..).unwrap_or_default();
    if let Some(key) = attribute_key(class, header.attribute_id(), data) {
        // A stride too small for the record is not believed, and would skip the key.
        let stride = if stride < key.end { data.len().max(1) } else { stride };
        data.chunks_mut(stride).for_each(|record| clear(record, key.clone()));
    }
}

/// Whether this is a PortInfo with an M_Key.
pub(super) fn shows_m_key(mad: &[u8]) -> bool {
    let Ok(header) = MadHeader::from_bytes(mad) else { return false };
    let info = PortInfo::from_bytes(mad.get(PortInfo::DATA_OFFSET..).unwrap_or_default());
    header.class().is_smp()
        && header.attribute_id() == PortInfo::ID
        && info.is_ok_and(|info| info.m_key().reveal() != 0)
}

fn header_key(class: Class) -> Option<Range<usize>> {
    // Mellanox's vendor-specific, aggregation and node-to-node classes.
    const MELLANOX: std::ops::RangeInclusive<u8> = 0x0a..=0x0c;
    let follows_common_header = class.is_smp()
        || matches!(class, Class::PERFORMANCE | Class::BASEBOARD | Class::CONGESTION)
        || MELLANOX.contains(&class.get());
    match class {
        Class::SUBNET_ADMIN => Some(bytes(SaHeader::SM_KEY)),
        Class::DEVICE => Some(size_of::<RmppHeader>()..class.data_offset()),
        _ => follows_common_header.then_some(bytes(Smp::M_KEY)),
    }
}

fn attribute_key(class: Class, attribute: u16, data: &[u8]) -> Option<Range<usize>> {
    let class = if class.is_smp() { Class::SUBNET } else { class };
    Some(match (class, attribute) {
        (Class::SUBNET, PortInfo::ID) => bytes(PortInfo::M_KEY),
        (Class::SUBNET, SmInfo::ID) => bytes(SmInfo::SM_KEY),
        (Class::SUBNET_ADMIN, PortInfoRecord::ID) => 4..12,
        (Class::SUBNET_ADMIN, SmInfoRecord::ID) => bytes(SmInfoRecord::SM_KEY),
        (Class::SUBNET_ADMIN, ServiceRecord::ID) => bytes(ServiceRecord::SERVICE_KEY),
        (Class::SUBNET_ADMIN, InformInfoRecord::ID) => bytes(InformInfoRecord::QPN),
        (Class::SUBNET_ADMIN, SERVICE_ASSOCIATION_RECORD) => 0..16,
        (Class::BASEBOARD, B_KEY_INFO) | (Class::CONGESTION, CONGESTION_KEY_INFO) => 0..8,
        // The details of a notice start at byte 10, and each trap puts the key elsewhere in them.
        (Class::CONGESTION, NOTICE) => 10..64,
        (Class::SUBNET | Class::SUBNET_ADMIN | Class::BASEBOARD, NOTICE) => {
            let trap = u16::from_be_bytes(*data.get(4..)?.first_chunk()?);
            KEY_TRAPS.contains(&trap).then_some(10..64)?
        }
        _ => return None,
    })
}

fn bytes<L>(field: Field<L>) -> Range<usize> {
    field.offset() / 8..(field.offset() + field.width()) / 8
}

fn clear(bytes: &mut [u8], range: Range<usize>) {
    bytes.iter_mut().take(range.end).skip(range.start).for_each(|byte| *byte = 0);
}
