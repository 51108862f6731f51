//! Works out facts from raw attributes, once all of them have arrived.

use super::store::Slot;
use super::{Fabric, Port};
use crate::types::PortState;

pub(super) fn derive(fabric: &mut Fabric) {
    let store = &mut fabric.store;
    for facts in store.nodes.0.iter_mut().map(|node| &mut node.facts) {
        if let Some(info) = facts.node_info.map(|slot| &store.node_infos[slot]) {
            facts.system_image_guid = info.system_image_guid().assigned();
            facts.vendor_id = Some(info.vendor_id());
            facts.device_id = Some(info.device_id());
        }
        if let Some(info) = facts.switch_info.map(|slot| &store.switch_infos[slot]) {
            facts.enhanced_port0 = Some(info.enhanced_port0());
        }
    }
    for slot in (0..store.ports.0.len()).map(Slot::new) {
        derive_port(fabric, slot);
    }
}

fn derive_port(fabric: &mut Fabric, slot: Slot) {
    let speeds = Port::new(fabric, slot).speeds();
    let port = &mut fabric.store.ports[slot];
    if let Some(info) = port.port_info.map(|slot| &fabric.store.port_infos[slot]) {
        port.lid = Some(info.lid());
        port.lmc = Some(info.lmc());
        port.state = Some(info.port_state());
        port.phys_state = Some(info.port_physical_state());
        port.width = Some(info.link_width_active()).filter(|width| width.lanes().is_some());
    }
    if let Some(speeds) = speeds {
        port.speed = speeds.active();
    }
    if port.state == Some(PortState::DOWN) {
        (port.width, port.speed) = (None, None);
    }
}
