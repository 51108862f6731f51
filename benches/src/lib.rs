//! The large fabric that the benchmarks share.

use ibmad::types::{CapabilityMask, Guid, Lid, LinkWidth, NodeType, PhysState, PortState};
use ibmad::wire::smp::{NodeInfo, PortInfo, SwitchInfo};
use ibnetdisc::fabric::NodeId;
use ibnetdisc::{Fabric, FabricBuilder};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// A pod has this many leaves and spines, and each leaf has this many hosts.
const HALF: u8 = 32;

/// Two-level pods whose spines join those of the next pod: 5,120 ports each, all linked, and all
/// with raw attributes.
pub fn pod_ring(pods: usize) -> Result<Fabric> {
    let mut builder = FabricBuilder::new();
    let mut lid = 0;
    let mut add = |builder: &mut FabricBuilder, node_type| {
        lid += 1;
        add_node(builder, node_type, lid)
    };
    let mut spines = Vec::new();
    for _ in 0..pods {
        let first = spines.len();
        for _ in 0..HALF {
            spines.push(add(&mut builder, NodeType::SWITCH)?);
        }
        for position in 1..=HALF {
            let leaf = add(&mut builder, NodeType::SWITCH)?;
            for (port, &spine) in (1..).zip(&spines[first..]) {
                let host = add(&mut builder, NodeType::CA)?;
                builder.link((leaf, port), (host, 1))?;
                builder.link((leaf, HALF + port), (spine, position))?;
                builder.set_origin(host, 1)?;
            }
        }
    }
    for (&spine, &next) in spines.iter().zip(spines.iter().cycle().skip(HALF.into())) {
        for port in HALF + 1..=HALF + HALF / 2 {
            builder.link((spine, port), (next, port + HALF / 2))?;
        }
    }
    Ok(builder.build())
}

fn add_node(builder: &mut FabricBuilder, node_type: NodeType, lid: u16) -> Result<NodeId> {
    let is_switch = node_type == NodeType::SWITCH;
    let guid = Guid::new(0x0002_c903_0000_0000 + u64::from(lid));
    let mut info = NodeInfo::default();
    info.set_node_type(node_type);
    info.set_node_guid(guid);
    info.set_port_guid(guid);
    info.set_system_image_guid(guid);
    info.set_num_ports(if is_switch { 2 * HALF } else { 1 });
    info.set_local_port_num(1);
    let node = builder.add_node_info(&info)?;
    builder.node_mut(node).description(&*format!("device-{lid} mlx5_0"));
    if is_switch {
        let mut info = SwitchInfo::default();
        info.set_enhanced_port0(true);
        builder.node_mut(node).switch_info(&info);
    }

    let mut port = PortInfo::default();
    port.set_lid(Lid::new(lid));
    port.set_capability_mask(CapabilityMask::EXTENDED_SPEEDS);
    port.set_link_width_active(LinkWidth::X4);
    port.set_link_speed_ext_active(4)?;
    port.set_port_state(PortState::ACTIVE)?;
    port.set_port_physical_state(PhysState::LINK_UP)?;
    for number in u8::from(!is_switch)..=info.num_ports() {
        builder.port_mut(node, number)?.port_info(&port);
    }
    Ok(node)
}
