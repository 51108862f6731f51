//! The performance management agent.

use ibmad::wire::pma::{
    self, ALL_PORTS, Capabilities, CounterAttribute, PortCounters, PortCountersExtended,
    PortRcvErrorDetails, PortXmitDiscardDetails,
};
use ibmad::wire::{Attribute, ClassPortInfo, Layout, Status};

use super::call::{Call, Refusal};
use crate::sim::state::fitting;
use crate::sim::state::{PortId, Subnet};

/// The bytes that start an attribute about a port: one reserved, PortSelect and CounterSelect.
const SELECTORS: usize = 4;
/// The optional attributes about a port, in which nothing is ever counted.
const IDLE: [u16; 15] = [
    pma::PortExtendedSpeedsCounters::ID,
    pma::PortXmitDataSl::ID,
    pma::PortRcvDataSl::ID,
    pma::PortOpRcvCounters::ID,
    pma::PortFlowCtlCounters::ID,
    pma::PortVlOpPackets::ID,
    pma::PortVlOpData::ID,
    pma::PortVlXmitFlowCtlUpdateErrors::ID,
    pma::PortVlXmitWaitCounters::ID,
    pma::SwPortVlCongestion::ID,
    pma::PortRcvConCtrl::ID,
    pma::PortSlRcvFecn::ID,
    pma::PortSlRcvBecn::ID,
    pma::PortXmitConCtrl::ID,
    pma::PortVlXmitTimeCong::ID,
];

pub(super) fn serve(subnet: &mut Subnet, call: &mut Call) -> Result<(), Refusal> {
    let capabilities = subnet[subnet[call.entry].node].performance;
    let is_set = call.is_set()?;
    match call.header.attribute_id() {
        ClassPortInfo::ID if !is_set => call.reply(&class_port_info(capabilities)),
        PortCounters::ID => counters::<PortCounters>(subnet, call),
        PortCountersExtended::ID => counters::<PortCountersExtended>(subnet, call),
        PortRcvErrorDetails::ID => counters::<PortRcvErrorDetails>(subnet, call),
        PortXmitDiscardDetails::ID => counters::<PortXmitDiscardDetails>(subnet, call),
        pma::PortSamplesControl::ID => {
            selected_ports(subnet, call)?;
            let mut reply = pma::PortSamplesControl::default();
            reply.bytes_mut()[..2].copy_from_slice(&call.attribute::<PortCounters>()?.bytes()[..2]);
            reply.set_tick(subnet[subnet[call.entry].node].tick);
            call.reply(&reply)
        }
        id if IDLE.contains(&id) => {
            selected_ports(subnet, call)?;
            call.reply(&blank(&call.attribute::<PortCounters>()?))
        }
        _ => Err(Status::UNSUPPORTED_ATTRIBUTE.into()),
    }
}

fn class_port_info(capabilities: Capabilities) -> ClassPortInfo {
    let mut info = ClassPortInfo::default();
    info.set_base_version(1);
    info.set_class_version(1);
    info.set_capability_mask(capabilities.bits() as u16);
    fitting(|| {
        info.set_capability_mask2((capabilities.bits() >> 16) as u32 & ((1 << 27) - 1))?;
        info.set_resp_time_value(18)
    });
    info
}

/// The ports that a request's PortSelect stands for.
fn selected_ports(subnet: &Subnet, call: &Call) -> Result<Vec<PortId>, Status> {
    let node = subnet[call.entry].node;
    let can_select_all = subnet[node].performance.contains(Capabilities::ALL_PORT_SELECT);
    let port = match (call.attribute::<PortCounters>()?.port_select(), subnet[node].switch_info) {
        (ALL_PORTS, _) if can_select_all => return Ok(subnet.physical_ports(node).collect()),
        (0, None) => Some(call.entry),
        (0, Some(switch)) if !switch.enhanced_port0() => None,
        (number, _) => subnet.port(node, number),
    };
    Ok(vec![port.ok_or(Status::INVALID_VALUE)?])
}

/// A reply that repeats the selectors of `request`, and is zero after them.
fn blank<A: CounterAttribute>(request: &A) -> A {
    let mut reply = A::default();
    reply.bytes_mut()[..SELECTORS].copy_from_slice(&request.bytes()[..SELECTORS]);
    reply
}

/// Reads counters, after clearing those that a Set selects. All widths share one count.
fn counters<A: CounterAttribute>(subnet: &mut Subnet, call: &mut Call) -> Result<(), Refusal> {
    let capabilities = subnet[subnet[call.entry].node].performance;
    if A::offered(capabilities).next().is_none() {
        return Err(Status::UNSUPPORTED_ATTRIBUTE.into());
    }
    let (request, ports) = (call.attribute::<A>()?, selected_ports(subnet, call)?);
    match ports.iter().find_map(|port| subnet.unread_counters.get(port)) {
        Some(true) => return Err(Refusal::Silence),
        Some(false) => return Err(Status::INVALID_VALUE.into()),
        None => {}
    }
    for &port in &ports {
        let counts = subnet.counts_mut(port);
        if call.is_set()? {
            counts.retain(|&counter, _| !request.selected().any(|c| c == counter));
        }
    }
    let mut reply = blank(&request);
    let counting: Vec<_> = ports
        .iter()
        .map(|&port| &subnet[port].counts)
        .filter(|counts| !counts.is_empty())
        .collect();
    if !counting.is_empty() {
        for counter in A::offered(capabilities) {
            let counts = counting.iter().filter_map(|counts| counts.get(&counter).copied());
            reply.set_counter(counter, counts.fold(0, u64::saturating_add));
        }
    }
    call.reply(&reply)
}
