//! The subnet management agent.

use ibmad::types::{PhysState, PortState};
use ibmad::wire::adaptive::{ArInfo, VendorCapabilities};
use ibmad::wire::smp::{
    GuidInfo, LinearForwardingTable, MulticastForwardingTable, NodeDescription, NodeInfo,
    PKeyTable, PortInfo, PortInfoExtended, SlToVlMappingTable, SmInfo, SwitchInfo,
    VlArbitrationTable,
};
use ibmad::wire::vendor::MlnxExtPortInfo;
use ibmad::wire::{Attribute, Field, Key, Layout, Smp, Status};

use super::call::{Call, Refusal};
use super::mellanox;
use crate::sim::state::{PortId, Subnet, Table, fitting};

/// What a Set writes as it is given.
const WRITABLE: [Field<PortInfo>; 23] = [
    PortInfo::M_KEY,
    PortInfo::GID_PREFIX,
    PortInfo::LID,
    PortInfo::LMC,
    PortInfo::MASTER_SM_LID,
    PortInfo::MASTER_SM_SL,
    PortInfo::M_KEY_LEASE_PERIOD,
    PortInfo::M_KEY_PROTECT_BITS,
    PortInfo::NEIGHBOR_MTU,
    PortInfo::VL_HIGH_LIMIT,
    PortInfo::VL_STALL_COUNT,
    PortInfo::HOQ_LIFE,
    PortInfo::SUBNET_TIMEOUT,
    PortInfo::INIT_TYPE_REPLY,
    PortInfo::PARTITION_ENFORCEMENT_INBOUND,
    PortInfo::PARTITION_ENFORCEMENT_OUTBOUND,
    PortInfo::FILTER_RAW_INBOUND,
    PortInfo::FILTER_RAW_OUTBOUND,
    PortInfo::M_KEY_VIOLATIONS,
    PortInfo::PKEY_VIOLATIONS,
    PortInfo::Q_KEY_VIOLATIONS,
    PortInfo::LOCAL_PHY_ERRORS,
    PortInfo::OVERRUN_ERRORS,
];
/// What a Set writes unless it gives 0.
const OPTIONAL: [Field<PortInfo>; 2] =
    [PortInfo::LINK_DOWN_DEFAULT_STATE, PortInfo::OPERATIONAL_VLS];
/// Each mask of what is enabled, with the mask of what it may hold.
const ENABLED: [(Field<PortInfo>, Field<PortInfo>); 4] = [
    (PortInfo::LINK_WIDTH_ENABLED, PortInfo::LINK_WIDTH_SUPPORTED),
    (PortInfo::LINK_SPEED_ENABLED, PortInfo::LINK_SPEED_SUPPORTED),
    (PortInfo::LINK_SPEED_EXT_ENABLED, PortInfo::LINK_SPEED_EXT_SUPPORTED),
    (PortInfo::LINK_SPEED_EXT_ENABLED2, PortInfo::LINK_SPEED_EXT_SUPPORTED2),
];
/// In LinkSpeedExtEnabled, turns the extended speeds off.
const NO_EXTENDED_SPEEDS: u64 = 30;

pub(super) fn serve(subnet: &mut Subnet, call: &mut Call) -> Result<(), Refusal> {
    let is_set = call.is_set()?;
    let may_see_key = check_key(subnet, call, is_set)?;
    let (node, modifier) = (subnet[call.entry].node, call.header.modifier());
    match call.header.attribute_id() {
        PortInfo::ID => {
            let port = addressed_port(subnet, call)?;
            if is_set {
                set_port_info(subnet, port, &call.attribute()?)?;
            }
            let mut info = subnet[port].info;
            info.set_local_port_num(subnet[call.entry].number);
            if !may_see_key {
                info.set_m_key(Key::default());
            }
            call.reply(&info)
        }
        MlnxExtPortInfo::ID => mlnx_ext_port_info(subnet, call),
        mellanox::TLV_ACCESS => Ok(mellanox::tlv(subnet, call)?),
        SmInfo::ID => call.reply(&sm_info(subnet, call.entry)?),
        SwitchInfo::ID => {
            let info = subnet[node].switch_info.as_mut().ok_or(Status::UNSUPPORTED_ATTRIBUTE)?;
            if is_set {
                set_switch_info(info, &call.attribute()?)?;
            }
            call.reply(&subnet.switch_info(node).unwrap_or_default())
        }
        LinearForwardingTable::ID => {
            if is_set {
                subnet.set_linear_block(node, modifier, &call.attribute()?)?;
            }
            call.reply(&subnet.linear_block(node, modifier)?)
        }
        SlToVlMappingTable::ID => {
            if is_set {
                subnet.set_sl_to_vl(call.entry, modifier, &call.attribute()?)?;
            }
            call.reply(&subnet.sl_to_vl(call.entry, modifier)?)
        }
        GuidInfo::ID => {
            if modifier == 0 {
                // The first GUID cannot be changed.
                let mut block = call.attribute::<GuidInfo>()?;
                let mut guids = block.guids();
                guids[0] = subnet[subnet.end_port(call.entry)].guid;
                block.set_guids(guids);
                call.reply(&block)?;
            }
            table::<GuidInfo>(subnet, call)
        }
        MulticastForwardingTable::ID => table::<MulticastForwardingTable>(subnet, call),
        PKeyTable::ID => table::<PKeyTable>(subnet, call),
        VlArbitrationTable::ID => table::<VlArbitrationTable>(subnet, call),
        _ if is_set => Err(Status::UNSUPPORTED_ATTRIBUTE.into()),
        NodeInfo::ID => call.reply(&subnet.node_info(call.entry)),
        NodeDescription::ID => call.reply(&subnet[node].description),
        VendorCapabilities::ID => mellanox::adaptive::capabilities(subnet, call),
        ArInfo::ID => mellanox::adaptive::info(subnet, call),
        PortInfoExtended::ID => {
            addressed_port(subnet, call)?;
            call.reply(&PortInfoExtended::default())
        }
        _ => Err(Status::UNSUPPORTED_ATTRIBUTE.into()),
    }
}

fn table<T: Table>(subnet: &mut Subnet, call: &mut Call) -> Result<(), Refusal> {
    if call.is_set()? {
        subnet.set_block(call.entry, call.header.modifier(), &call.attribute::<T>()?)?;
    }
    call.reply(&subnet.block::<T>(call.entry, call.header.modifier())?)
}

fn set_switch_info(info: &mut SwitchInfo, wanted: &SwitchInfo) -> Result<(), Status> {
    if wanted.linear_fdb_top().get() >= info.linear_fdb_cap().max(1) {
        return Err(Status::INVALID_VALUE);
    }
    info.set_linear_fdb_top(wanted.linear_fdb_top());
    info.set_multicast_fdb_top(wanted.multicast_fdb_top());
    info.set_default_port(wanted.default_port());
    info.set_default_multicast_primary_port(wanted.default_multicast_primary_port());
    info.set_default_multicast_not_primary_port(wanted.default_multicast_not_primary_port());
    info.set_port_state_change(info.port_state_change() && !wanted.port_state_change());
    fitting(|| info.set_life_time_value(wanted.life_time_value()));
    Ok(())
}

/// Only a manager answers. It takes no orders, and its activity count grows with each question.
fn sm_info(subnet: &mut Subnet, entry: PortId) -> Result<SmInfo, Refusal> {
    let manager = subnet.manager_at(entry).ok_or(Refusal::NoAgent)?;
    subnet.manager_activity = subnet.manager_activity.wrapping_add(1);
    Ok(subnet.sm_info(manager))
}

/// Drops and counts a request that the M_Key forbids. Otherwise, tells whether its sender may see the key.
fn check_key(subnet: &mut Subnet, call: &Call, is_set: bool) -> Result<bool, Refusal> {
    let port = subnet.end_port(call.entry);
    subnet.review_lease(port);
    let (own, level) = (subnet[port].info.m_key(), subnet[port].info.m_key_protect_bits());
    let given = Smp::from_bytes(call.mad).map_err(|_| Refusal::Silence)?.m_key();
    if own == given || own == Key::default() {
        subnet.end_lease(port);
        Ok(true)
    } else if level < 2 && !is_set {
        Ok(level == 0)
    } else {
        subnet.note_wrong_m_key(port);
        Err(Refusal::Silence)
    }
}

/// The port in the attribute modifier. On an adapter, 0 is the port that the request came in by.
fn addressed_port(subnet: &Subnet, call: &Call) -> Result<PortId, Status> {
    // The top bits only say which speeds the sender understands.
    match u8::try_from(call.header.modifier() & 0x3fff_ffff) {
        Ok(0) => Ok(subnet.end_port(call.entry)),
        Ok(number) => subnet.port(subnet[call.entry].node, number).ok_or(Status::INVALID_VALUE),
        Err(_) => Err(Status::INVALID_VALUE),
    }
}

fn mlnx_ext_port_info(subnet: &mut Subnet, call: &mut Call) -> Result<(), Refusal> {
    let port = addressed_port(subnet, call)?;
    let node = subnet[port].node;
    let is_known = subnet[node].info.has_mlnx_ext_port_info()
        || mellanox::adaptive::has_adaptive_routing(subnet, node);
    let info = match &mut subnet[port].mlnx_info {
        Some(info) => {
            if call.is_set()? {
                let wanted = call.attribute::<MlnxExtPortInfo>()?.link_speed_enabled();
                info.set_link_speed_enabled(wanted & info.link_speed_supported());
            }
            **info
        }
        None if is_known => MlnxExtPortInfo::default(),
        None => return Err(Status::UNSUPPORTED_ATTRIBUTE.into()),
    };
    call.reply(&mellanox::adaptive::with_health(subnet, port, info))
}

/// Changes nothing unless the whole request is valid.
fn set_port_info(subnet: &mut Subnet, port: PortId, wanted: &PortInfo) -> Result<(), Status> {
    let info = with_settings(subnet[port].info, wanted).ok_or(Status::INVALID_VALUE)?;
    let next = match (info.port_state(), wanted.port_state()) {
        (now, PortState::NO_CHANGE | PortState::DOWN) => now,
        (PortState::INIT, next @ PortState::ARMED)
        | (PortState::ARMED, next @ PortState::ACTIVE) => next,
        _ => return Err(Status::INVALID_VALUE),
    };
    let physical = match wanted.port_physical_state() {
        PhysState::NO_CHANGE => None,
        state @ (PhysState::SLEEP | PhysState::POLLING | PhysState::DISABLED) => Some(state),
        _ => return Err(Status::INVALID_VALUE),
    };
    let restarts = physical.is_some() || wanted.port_state() == PortState::DOWN;
    if restarts && subnet[port].number == 0 {
        return Err(Status::INVALID_VALUE);
    }
    let physical = physical.unwrap_or(info.port_physical_state());
    subnet[port].info = info;
    subnet[port].enter(next, physical);
    subnet.reroute();
    if restarts {
        subnet.take_down(port);
        subnet.train(port);
    }
    Ok(())
}

fn with_settings(mut info: PortInfo, wanted: &PortInfo) -> Option<PortInfo> {
    let given = |field: Field<PortInfo>| field.get(wanted).as_number();
    let optional = OPTIONAL.into_iter().filter(|&field| given(field) != Some(0));
    for field in WRITABLE.into_iter().chain(optional) {
        field.set(&mut info, given(field)?).ok()?;
    }
    for (enabled, supported) in ENABLED {
        let supported = supported.get(&info).as_number()?;
        let mask = match given(enabled)? {
            0 => continue,
            all if all == (1 << enabled.width()) - 1 => supported,
            NO_EXTENDED_SPEEDS if enabled == PortInfo::LINK_SPEED_EXT_ENABLED => NO_EXTENDED_SPEEDS,
            mask if mask & !supported == 0 => mask,
            _ => return None,
        };
        enabled.set(&mut info, mask).ok()?;
    }
    Some(info)
}
