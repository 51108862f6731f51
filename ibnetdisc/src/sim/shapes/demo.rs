//! The demo fabric.

use std::error::Error;

use ibmad::types::{Counter, Guid, Lid, LinkSpeed, LinkWidth, NodeType};
use ibmad::wire::pma::Capabilities;
use ibmad::wire::register::Ber;
use ibmad::wire::smp::SmState;

use crate::fabric::{BuildError, NodeId};
use crate::sim::{Change, Simulator};
use crate::{Fabric, FabricBuilder, PortKey};

const SPINES: u8 = 2;
/// One for each adapter of a GPU server.
const LEAVES: u8 = 4;
const SERVERS: u8 = 6;
const STORAGE_PORT: u8 = 7;
const ADMIN_PORT: u8 = 8;
const FIRST_UPLINK: u8 = 9;

const QUANTUM_2: u16 = 0xd2f2;
const CONNECTX_7: u16 = 0x1021;
const CONNECTX_6: u16 = 0x101b;

const fn guid(series: u64, number: u8) -> Guid {
    Guid::new(0x0002_c903_0000_0000 | series << 16 | (number as u64) << 4)
}

const ADMIN: Guid = guid(0x10, 1);

const fn gpu(server: u8, rail: u8) -> Guid {
    guid(0x20 + server as u64, rail)
}

const fn storage(number: u8) -> Guid {
    guid(0x30, number)
}

const fn leaf(number: u8) -> Guid {
    guid(0xa0, number)
}

const fn spine(number: u8) -> Guid {
    guid(0xb0, number)
}

impl Simulator {
    /// An NDR fat tree of 33 nodes: 2 spines, 4 leaves, 6 GPU servers with 4 adapters each, 2 HDR
    /// storage servers and the origin, `admin`. It has traffic counts, and these faults:
    ///
    /// | Port | Fault |
    /// |---|---|
    /// | `leaf-3` port 3, to `gpu-3 mlx5_2` | 2x instead of 4x |
    /// | `leaf-2` port 11, to `spine-2` | HDR instead of NDR |
    /// | `leaf-4` port 5, to `gpu-5 mlx5_3` | symbol and receive errors, from a lane with too little light |
    /// | `leaf-1` port 9, to `spine-1` | a high bit error rate, which only registers show |
    /// | `storage-2` port 1 | a saturated LinkErrorRecoveryCounter |
    /// | `leaf-1` port 7, to `storage-1` | congestion |
    ///
    /// `admin` has LID 1, the leaves 2 to 5, the spines 6 and 7, and the servers 8 to 35.
    pub fn demo() -> Self {
        simulator().expect("the demo names only nodes and ports that it has")
    }
}

fn simulator() -> Result<Simulator, Box<dyn Error>> {
    let fabric = fabric()?;
    let sim = Simulator::new(&fabric);
    add_traffic(&sim, &fabric)?;
    sim.set_subnet_managers([
        (PortKey::new(ADMIN, 1), SmState::MASTER, 15),
        (PortKey::new(spine(1), 0), SmState::STANDBY, 1),
    ])?;
    // The storage servers are a generation older, which is no fault.
    for port in [storage(1), storage(2)]
        .into_iter()
        .filter_map(|guid| fabric.node(guid))
        .flat_map(|node| node.ports())
    {
        sim.apply(Change::Degrade(port.key(), LinkWidth::X4, LinkSpeed::HDR))?;
        sim.set_performance_capabilities(
            port.node().guid(),
            Capabilities::EXTENDED_WIDTH | Capabilities::XMIT_WAIT,
        )?;
    }

    sim.apply(Change::Degrade(PortKey::new(gpu(3, 2), 1), LinkWidth::X2, LinkSpeed::NDR))?;
    sim.apply(Change::Degrade(PortKey::new(leaf(2), 11), LinkWidth::X4, LinkSpeed::HDR))?;
    for (node, port, counter, value) in [
        (leaf(4), 5, Counter::SYMBOL_ERRORS, 1_834),
        (leaf(4), 5, Counter::RCV_ERRORS, 212),
        (leaf(4), 5, Counter::LOCAL_PHYSICAL_ERRORS, 212),
        (storage(2), 1, Counter::LINK_ERROR_RECOVERIES, 255),
        (leaf(1), STORAGE_PORT, Counter::XMIT_WAIT, 2_914_003_417),
    ] {
        sim.apply(Change::SetCounter(PortKey::new(node, port), counter, value))?;
    }
    sim.apply(Change::BitErrors(PortKey::new(leaf(4), 5), Ber::new(4, 13)))?;
    sim.apply(Change::Light(PortKey::new(leaf(4), 5), 63))?;
    sim.apply(Change::BitErrors(PortKey::new(leaf(1), FIRST_UPLINK), Ber::new(2, 13)))?;
    Ok(sim)
}

fn fabric() -> Result<Fabric, BuildError> {
    let mut plan = Plan { builder: FabricBuilder::new(), last_lid: 0 };
    let admin = plan.add(ADMIN, NodeType::CA, 1, CONNECTX_7, "admin mlx5_0")?;
    plan.builder.set_origin(admin, 1)?;
    let mut switch =
        |guid, ports, name: String| plan.add(guid, NodeType::SWITCH, ports, QUANTUM_2, &name);
    let leaves: Vec<NodeId> =
        (1..=LEAVES).map(|n| switch(leaf(n), 12, format!("leaf-{n}"))).collect::<Result<_, _>>()?;
    let spines: Vec<NodeId> = (1..=SPINES)
        .map(|n| switch(spine(n), 8, format!("spine-{n}")))
        .collect::<Result<_, _>>()?;

    plan.builder.link((admin, 1), (leaves[0], ADMIN_PORT))?;
    for (&leaf, rail) in leaves.iter().zip(0..) {
        for uplink in 0..2 * SPINES {
            let spine = (spines[usize::from(uplink / 2)], 2 * rail + uplink % 2 + 1);
            plan.builder.link((leaf, FIRST_UPLINK + uplink), spine)?;
        }
    }
    for server in 1..=SERVERS {
        for (&leaf, rail) in leaves.iter().zip(0..) {
            let name = format!("gpu-{server} mlx5_{rail}");
            let adapter = plan.add(gpu(server, rail), NodeType::CA, 1, CONNECTX_7, &name)?;
            plan.builder.link((adapter, 1), (leaf, server))?;
        }
    }
    for (pair, number) in leaves.chunks(2).zip(1..) {
        let name = format!("storage-{number} mlx5_0");
        let adapter = plan.add(storage(number), NodeType::CA, 2, CONNECTX_6, &name)?;
        for (&leaf, port) in pair.iter().zip(1..) {
            plan.builder.link((adapter, port), (leaf, STORAGE_PORT))?;
        }
    }
    Ok(plan.builder.build())
}

struct Plan {
    builder: FabricBuilder,
    last_lid: u16,
}

impl Plan {
    fn add(
        &mut self,
        guid: Guid,
        kind: NodeType,
        ports: u8,
        device: u16,
        name: &str,
    ) -> Result<NodeId, BuildError> {
        let node = self.builder.add_node(guid, kind, ports)?;
        self.builder.node_mut(node).description(name).device_id(device);
        let speed = if device == CONNECTX_6 { LinkSpeed::HDR } else { LinkSpeed::NDR };
        for number in 1..=ports {
            self.last_lid += u16::from(number == 1 || kind == NodeType::CA);
            self.builder.port_mut(node, number)?.speed(speed).lid(Lid::new(self.last_lid));
        }
        Ok(node)
    }
}

/// Gives each link its own amount of traffic. What one end sent, the other received.
fn add_traffic(sim: &Simulator, fabric: &Fabric) -> Result<(), ibmad::Error> {
    const WORDS_PER_PACKET: u64 = 913;
    for (port, index) in fabric.ports().zip(1u64..) {
        let Some(peer) = port.peer() else { continue };
        let packets = 4_000_000_007 + index * 2_654_435_761 % 3_000_000_019;
        let multicast = packets / 100_003;
        for (sent, received, value) in [
            (Counter::XMIT_DATA, Counter::RCV_DATA, packets * WORDS_PER_PACKET),
            (Counter::XMIT_PACKETS, Counter::RCV_PACKETS, packets),
            (Counter::UNICAST_XMIT_PACKETS, Counter::UNICAST_RCV_PACKETS, packets - multicast),
            (Counter::MULTICAST_XMIT_PACKETS, Counter::MULTICAST_RCV_PACKETS, multicast),
        ] {
            sim.apply(Change::SetCounter(port.key(), sent, value))?;
            sim.apply(Change::SetCounter(peer.key(), received, value))?;
        }
    }
    Ok(())
}
