//! The time and memory that a fabric takes to build and to load, at two sizes.
//!
//! `cargo bench -p ibbenches --bench saved_fabrics` prints a table, and fails if a fabric of
//! 200,000 ports is over its memory budget. With a folder as argument, it also leaves the larger
//! fabric's files there, to time other programs on.

use std::error::Error;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use ibmad::types::{CapabilityMask, Guid, Lid, LinkWidth, NodeType, PhysState, PortState};
use ibmad::wire::smp::{NodeInfo, PortInfo, SwitchInfo};
use ibnetdisc::fabric::NodeId;
use ibnetdisc::format::{self, NameMap, Reader, cache, ports, snapshot, topology};
use ibnetdisc::{Fabric, FabricBuilder};
use peak_alloc::PeakAlloc;

#[global_allocator]
static HEAP: PeakAlloc = PeakAlloc;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const BUDGET_MB: f64 = 40.0;
const RUNS: usize = 7;
/// A pod has this many leaves and spines, and each leaf has this many hosts.
const HALF: u8 = 32;

fn main() -> Result<()> {
    let folder = std::env::args().skip(1).find(|word| !word.starts_with('-')).map(PathBuf::from);
    println!("source      nodes    ports  file MB       ms  ns/port  peak MB  kept MB");
    for pods in [4, 40] {
        let (fabric, peak) = measure("builder", 0, || pod_ring(pods))?;
        if peak > BUDGET_MB {
            return Err(format!("the fabric took {peak:.1} MB, over {BUDGET_MB} MB").into());
        }
        for (name, bytes) in saved_forms(&fabric)? {
            let (again, _) = measure(name, bytes.len(), || Ok(Reader::new().read(&bytes[..])?))?;
            assert_eq!(again.links().count(), fabric.links().count());
            if let Some(folder) = &folder {
                format::save(folder.join(name), |out| out.write_all(&bytes))?;
            }
        }
    }
    Ok(())
}

/// Prints the best time of several runs and the heap that one takes. Returns the peak in MB.
fn measure(name: &str, size: usize, make: impl Fn() -> Result<Fabric>) -> Result<(Fabric, f64)> {
    let mut best = Duration::MAX;
    for _ in 0..RUNS {
        let start = Instant::now();
        let _fabric = make()?;
        best = best.min(start.elapsed());
    }
    let before = HEAP.current_usage();
    HEAP.reset_peak_usage();
    let fabric = make()?;
    let [size, peak, kept] =
        [size, HEAP.peak_usage() - before, HEAP.current_usage() - before].map(|it| it as f64 / 1e6);
    let (nodes, ports) = (fabric.nodes().count(), fabric.ports().count());
    let (ms, each) = (best.as_secs_f64() * 1e3, best.as_nanos() / ports as u128);
    println!("{name:8} {nodes:8} {ports:8} {size:8.1} {ms:8.1} {each:8} {peak:8.1} {kept:8.1}");
    Ok((fabric, peak))
}

fn saved_forms(fabric: &Fabric) -> Result<[(&'static str, Vec<u8>); 4]> {
    let [mut text, mut listing, mut binary, mut json] = [const { Vec::new() }; 4];
    topology::Writer::new().write(fabric, &mut text)?;
    ports::write(fabric, &NameMap::new(), &mut listing)?;
    cache::write(fabric, &mut binary)?;
    snapshot::write(fabric, &mut json)?;
    Ok([("topology", text), ("ports", listing), ("cache", binary), ("snapshot", json)])
}

/// Two-level pods whose spines join those of the next pod: 5,120 ports each, all linked, and all
/// with raw attributes.
fn pod_ring(pods: usize) -> Result<Fabric> {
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
