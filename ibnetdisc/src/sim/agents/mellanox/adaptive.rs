//! NVIDIA's subnet management attributes for adaptive routing and the health of ports.

use ibmad::wire::adaptive::{ArInfo, VendorCapabilities};
use ibmad::wire::vendor::MlnxExtPortInfo;
use ibmad::wire::{Layout, Status};

use crate::sim::agents::call::{Call, Refusal};
use crate::sim::state::{NodeId, PortId, Subnet};

/// The switches from Quantum on.
pub(in crate::sim::agents) fn has_adaptive_routing(subnet: &Subnet, node: NodeId) -> bool {
    subnet.is_switch(node) && matches!(subnet[node].info.device_id(), 0xd2f0 | 0xd2f2 | 0xd2f4)
}

pub(in crate::sim::agents) fn capabilities(
    subnet: &Subnet,
    call: &mut Call,
) -> Result<(), Refusal> {
    let node = subnet[call.entry].node;
    if !has_adaptive_routing(subnet, node) {
        return Err(Status::UNSUPPORTED_ATTRIBUTE.into());
    }
    if call.header.modifier() != 4 {
        return Err(Status::INVALID_VALUE.into());
    }
    let mut offered = VendorCapabilities::default();
    offered.set_capability_mask([1 << 1 | 1 << 9, 0, 0, 0]);
    call.reply(&offered)
}

pub(in crate::sim::agents) fn info(subnet: &Subnet, call: &mut Call) -> Result<(), Refusal> {
    let node = subnet[call.entry].node;
    if !has_adaptive_routing(subnet, node) {
        return Err(Status::UNSUPPORTED_ATTRIBUTE.into());
    }
    // The built-in manager turns it on. One from outside, such as OpenSM, does not know how.
    let levels = subnet.chip(node).adaptive_levels;
    let levels = levels.unwrap_or(if subnet.is_programmed { 0 } else { u16::MAX });
    let mut info = ArInfo::default();
    info.set_enabled(levels != 0);
    info.set_by_sl(levels != 0 && levels != u16::MAX);
    info.set_sl_mask(if info.by_sl() { levels } else { 0 });
    call.reply(&info)
}

/// Adds the port's health to `info`, if its switch tells any.
pub(in crate::sim::agents) fn with_health(
    subnet: &Subnet,
    port: PortId,
    mut info: MlnxExtPortInfo,
) -> MlnxExtPortInfo {
    if has_adaptive_routing(subnet, subnet[port].node) && subnet[port].number != 0 {
        // 1 says that it is healthy.
        info.bytes_mut()[6] = subnet.receiver(port).unhealthy.unwrap_or(1);
    }
    info
}
