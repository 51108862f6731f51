//! The vendor class of Mellanox and NVIDIA, and the registers that it and SMPs carry.

pub(super) mod adaptive;
mod counters;
mod model;
mod module;
mod registers;
mod saved;
mod sensors;

use ibmad::wire::register::Mgir;
use ibmad::wire::vendor::GeneralInfo;
use ibmad::wire::{Attribute, Class, ClassPortInfo, Key, Layout, Smp, Status};

use super::call::{Call, Refusal};
use crate::sim::state::{NodeId, Subnet};
use model::Model;
use registers::Fault;

pub(in crate::sim) use counters::ber;

const CONFIG_SPACE: u16 = 0x0050;
const BLOCK_ACCESS: u16 = 0x0051;
const COUNTER_GROUP_INFO: u16 = 0x0090;
const COUNTER_GROUP_CONFIG: u16 = 0x0091;
pub(super) const TLV_ACCESS: u16 = 0xff52;

/// After the common header and the key.
const BODY: usize = 32;
const BLOCK_SIZE: usize = 220;
const TLV_SIZE: usize = 20;

pub(super) fn serve(subnet: &mut Subnet, call: &mut Call) -> Result<(), Refusal> {
    let node = subnet[call.entry].node;
    if !subnet[node].info.has_vendor_registers() {
        return Err(Refusal::NoAgent);
    }
    let key = subnet.chip(node).vendor_key;
    if key != Key::default() && Smp::from_bytes(call.mad).is_ok_and(|mad| mad.m_key() != key) {
        return Err(Refusal::Silence);
    }
    call.check_version()?;
    match (call.header.attribute_id(), call.is_set()?) {
        (ClassPortInfo::ID, false) => {
            let mut info = ClassPortInfo::default();
            info.set_base_version(1);
            info.set_class_version(1);
            put(call, info.bytes());
        }
        (GeneralInfo::ID, false) => put(call, general_info(subnet, node).bytes()),
        (BLOCK_ACCESS, false) => block(subnet, call)?,
        (TLV_ACCESS, _) => tlv(subnet, call)?,
        (CONFIG_SPACE, is_set) => config_space(subnet, call, is_set)?,
        // Two groups, each with a mask of the counters that it can hold.
        (COUNTER_GROUP_INFO, false) => put(call, &[0, 0, 0, 2, 0, 0, 0, 0x07, 0, 0, 0x01, 0x06]),
        (COUNTER_GROUP_CONFIG, is_set) => counter_groups(subnet, call, is_set)?,
        _ => return Err(Status::UNSUPPORTED_ATTRIBUTE.into()),
    }
    Ok(())
}

fn put(call: &mut Call, body: &[u8]) {
    call.mad[BODY..][..body.len()].copy_from_slice(body);
}

fn has_registers(subnet: &Subnet, node: NodeId) -> bool {
    Model::of(subnet, node).has_registers && !subnet.chip(node).lacks_registers
}

fn general_info(subnet: &Subnet, node: NodeId) -> GeneralInfo {
    let mut info = GeneralInfo::default();
    info.bytes_mut()[..size_of::<Mgir>()].copy_from_slice(registers::mgir(subnet, node).bytes());
    info.set_capability_mask(u32::from(has_registers(subnet, node)) << 20);
    info
}

fn block(subnet: &mut Subnet, call: &mut Call) -> Result<(), Status> {
    if !has_registers(subnet, subnet[call.entry].node) {
        return Err(Status::UNSUPPORTED_ATTRIBUTE);
    }
    let id = u16::try_from(call.header.modifier()).unwrap_or_default();
    let number = u16::from_be_bytes([call.mad[BODY], call.mad[BODY + 1]]);
    let data = &mut call.mad[BODY + 4..][..BLOCK_SIZE];
    let register = registers::read(subnet, call.entry, id, data).map_err(|fault| match fault {
        Fault::NoRegister => Status::new(0x0014),
        Fault::BadParameter => Status::INVALID_VALUE,
    })?;
    let part = register.chunks(BLOCK_SIZE).nth(number.into()).ok_or(Status::INVALID_VALUE)?;
    data.fill(0);
    data[..part.len()].copy_from_slice(part);
    Ok(())
}

/// Answers a TLV in either class. It carries its own status.
pub(super) fn tlv(subnet: &mut Subnet, call: &mut Call) -> Result<(), Status> {
    if !has_registers(subnet, subnet[call.entry].node) {
        return Err(Status::UNSUPPORTED_ATTRIBUTE);
    }
    let place = if call.header.class() == Class::MELLANOX { BODY..256 } else { 64..128 };
    let (head, data) = call.mad[place].split_at_mut(TLV_SIZE);
    let (id, is_read) = (u16::from_be_bytes([head[4], head[5]]), head[6] == 1);
    let outcome = is_read.then(|| registers::read(subnet, call.entry, id, data));
    head[6] |= 0x80;
    head[2] = match outcome {
        Some(Ok(register)) if register.len() <= data.len() => {
            data[..register.len()].copy_from_slice(&register);
            0
        }
        Some(Ok(_)) => 0x24,
        Some(Err(Fault::NoRegister)) => 4,
        Some(Err(Fault::BadParameter)) => 7,
        None => 6,
    };
    Ok(())
}

/// Plain memory, which starts as zeros. A record is an address, its data and a mask.
fn config_space(subnet: &mut Subnet, call: &mut Call, is_set: bool) -> Result<(), Status> {
    let (node, count) = (subnet[call.entry].node, call.header.modifier() as usize >> 16 & 0x3f);
    let records = call.mad[BODY..256].get_mut(..count * 12).ok_or(Status::INVALID_VALUE)?;
    for record in records.chunks_exact_mut(12) {
        let [address, data, mask] =
            [0, 4, 8].map(|at| u32::from_be_bytes([0, 1, 2, 3].map(|byte| record[at + byte])));
        let mut word = subnet.physical.memory.get(&(node, address)).copied().unwrap_or(0);
        if is_set {
            word = word & !mask | data & mask;
            subnet.physical.memory.insert((node, address), word);
        }
        record[4..8].copy_from_slice(&word.to_be_bytes());
    }
    Ok(())
}

/// The choice is kept, but changes no counter.
fn counter_groups(subnet: &mut Subnet, call: &mut Call, is_set: bool) -> Result<(), Status> {
    let number = u8::try_from(call.header.modifier()).ok();
    let port = number.and_then(|number| subnet.port(subnet[call.entry].node, number));
    let chosen =
        subnet.physical.counter_groups.entry(port.ok_or(Status::INVALID_VALUE)?).or_default();
    let place = &mut call.mad[BODY + 4..][..chosen.len()];
    if is_set {
        chosen.copy_from_slice(place);
    }
    place.copy_from_slice(chosen);
    Ok(())
}
