//! Fabrics to discover, and a tap on the simulator's wire.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use fastrand::Rng;
use ibnetdisc::fabric::NodeId;
use ibnetdisc::ibmad::transport::{Event, LocalPort};
use ibnetdisc::ibmad::wire::{Address, Layout, MadHeader};
use ibnetdisc::ibmad::{Client, Error, Transport};
use ibnetdisc::sim::{Attachment, Simulator};
use ibnetdisc::types::{Guid, LinkSpeed, LinkWidth, NodeType};
use ibnetdisc::{Fabric, FabricBuilder, PortKey};
use proptest::collection::vec;
use proptest::prelude::{Just, Strategy, any, prop_oneof};
use proptest::sample::{Index, select};
use proptest::strategy::ValueTree;
use proptest::test_runner::{Config, RngSeed, TestRunner};

pub(crate) fn guid(number: u64) -> Guid {
    Guid::new(number << 8)
}

pub(crate) fn key(node: u64, port: u8) -> PortKey {
    PortKey::new(guid(node), port)
}

/// A fabric from `(GUID number, ports)` nodes and `(node, port, node, port)` links, where a node
/// is a position in the first list. Nodes of one or two ports are hosts; the first is the origin.
pub(crate) fn cabled(nodes: &[(u64, u8)], links: &[(usize, u8, usize, u8)]) -> Fabric {
    let mut builder = FabricBuilder::new();
    let mut add = |(index, &(number, ports)): (usize, &(u64, u8))| {
        let node_type = if ports > 2 { NodeType::SWITCH } else { NodeType::CA };
        let node = builder.add_node(guid(number), node_type, ports).unwrap();
        builder.node_mut(node).description(format!("node {index}").as_str());
        node
    };
    let ids: Vec<NodeId> = nodes.iter().enumerate().map(&mut add).collect();
    for &(a, a_port, b, b_port) in links {
        builder.link((ids[a], a_port), (ids[b], b_port)).unwrap();
    }
    builder.set_origin(ids[0], 1).unwrap();
    builder.build()
}

/// A host, then a line of switches.
pub(crate) fn chain(switches: usize) -> Fabric {
    let nodes: Vec<_> =
        (0..=switches).map(|n| (n as u64 + 1, if n == 0 { 1 } else { 4 })).collect();
    let links: Vec<_> = (0..switches).map(|n| (n, if n == 0 { 1 } else { 2 }, n + 1, 1)).collect();
    cabled(&nodes, &links)
}

/// Runs `check` on so many values, the same ones each time. A failure is shrunk before it is shown.
#[track_caller]
pub(crate) fn for_all<S: Strategy>(cases: u32, values: S, check: impl Fn(S::Value)) {
    let outcome = runner(cases, 1).run(&values, |value| {
        check(value);
        Ok(())
    });
    if let Err(failure) = outcome {
        panic!("{failure}");
    }
}

/// One value of a strategy, chosen by `seed`.
pub(crate) fn sample<S: Strategy>(values: S, seed: u64) -> S::Value {
    values.new_tree(&mut runner(1, seed)).unwrap().current()
}

fn runner(cases: u32, seed: u64) -> TestRunner {
    let rng_seed = RngSeed::Fixed(seed);
    TestRunner::new(Config { cases, rng_seed, failure_persistence: None, ..Config::default() })
}

/// A connected fabric with parallel cables, loops, loopback plugs, dual-port hosts, routers and
/// 255-port switches, at every width and speed. Each `Index` picks one of the ports that are free
/// by then, so the design still holds when shrinking takes parts out of it.
#[derive(Clone, Debug)]
pub(crate) struct Design {
    /// Each switch's number of ports, and its cable to the switches before it.
    switches: Vec<(u8, Wiring)>,
    plugs: Vec<(Plug, Wiring)>,
    origin: Index,
}

#[derive(Clone, Copy, Debug)]
struct Wiring {
    ends: [Index; 2],
    width: LinkWidth,
    speed: LinkSpeed,
}

/// What a free port of a switch leads to.
#[derive(Clone, Copy, Debug)]
enum Plug {
    Endpoint { node_type: NodeType, port: u8, is_dual: bool },
    Trunk,
    Loopback,
}

pub(crate) fn designs() -> impl Strategy<Value = Design> {
    use {LinkSpeed as S, LinkWidth as W};
    let wiring = || {
        let widths = select(&[W::X4, W::X1, W::X2, W::X8, W::X12]);
        let speeds = select(&[S::SDR, S::QDR, S::FDR10, S::FDR, S::HDR, S::NDR, S::XDR]);
        (any::<[Index; 2]>(), widths, speeds).prop_map(|(ends, width, speed)| Wiring {
            ends,
            width,
            speed,
        })
    };
    let ports = prop_oneof![11 => 4..13_u8, 1 => Just(255)];
    let node_type = prop_oneof![4 => Just(NodeType::CA), 1 => Just(NodeType::ROUTER)];
    let endpoint = (node_type, 1..=2_u8, any::<bool>())
        .prop_map(|(node_type, port, is_dual)| Plug::Endpoint { node_type, port, is_dual });
    let plug = prop_oneof![5 => endpoint, 4 => Just(Plug::Trunk), 1 => Just(Plug::Loopback)];
    (vec((ports, wiring()), 1..12), vec((plug, wiring()), 0..30), any::<Index>())
        .prop_map(|(switches, plugs, origin)| Design { switches, plugs, origin })
}

impl Design {
    pub(crate) fn build(&self) -> Fabric {
        let mut builder = FabricBuilder::new();
        let (mut free, mut links, mut origins) = (Vec::new(), Vec::new(), Vec::new());
        let mut count = 0;
        let mut add = |node_type, ports| {
            count += 1;
            let node = builder.add_node(guid(count), node_type, ports).unwrap();
            builder.node_mut(node).description(format!("node {count}").as_str());
            node
        };
        for &(ports, wiring) in &self.switches {
            let switch = add(NodeType::SWITCH, ports);
            let mut own: Vec<_> = (1..=ports).map(|number| (switch, number)).collect();
            match take(&mut free, wiring.ends[0]) {
                Some(far) => links.push((take(&mut own, wiring.ends[1]).unwrap(), far, wiring)),
                None => origins.push((switch, 0)),
            }
            free.append(&mut own);
        }
        for &(plug, wiring) in &self.plugs {
            let Some(near) = take(&mut free, wiring.ends[0]) else { break };
            match plug {
                Plug::Loopback => links.push((near, near, wiring)),
                Plug::Trunk => {
                    if let Some(far) = take(&mut free, wiring.ends[1]) {
                        links.push((near, far, wiring));
                    }
                }
                Plug::Endpoint { node_type, port, is_dual } => {
                    let node = add(node_type, 2);
                    links.push((near, (node, port), wiring));
                    origins.push((node, port));
                    if is_dual && let Some(other) = take(&mut free, wiring.ends[1]) {
                        links.push((other, (node, 3 - port), wiring));
                    }
                }
            }
        }
        for (a, b, wiring) in links {
            builder.link(a, b).unwrap();
            for (node, number) in [a, b] {
                builder.port_mut(node, number).unwrap().width(wiring.width).speed(wiring.speed);
            }
        }
        let &(node, number) = self.origin.get(&origins);
        builder.set_origin(node, number).unwrap();
        builder.build()
    }
}

fn take(free: &mut Vec<(NodeId, u8)>, which: Index) -> Option<(NodeId, u8)> {
    (!free.is_empty()).then(|| free.swap_remove(which.index(free.len())))
}

/// The fabric of a [`Design`], for a test that draws more than the fabric from `rng`.
pub(crate) fn random(rng: &mut Rng) -> Fabric {
    sample(designs(), rng.u64(..)).build()
}

/// The links by the descriptions of their nodes, which differ even where GUIDs do not.
pub(crate) fn cabling(fabric: &Fabric) -> BTreeSet<[String; 2]> {
    let name = |port: ibnetdisc::Port<'_>| {
        format!("{}/{}", port.node().description().unwrap(), port.number())
    };
    let ends = fabric.links().map(|link| link.ends().map(name));
    ends.map(|[a, b]| if a <= b { [a, b] } else { [b, a] }).collect()
}

pub(crate) fn client(sim: &Simulator) -> Client {
    Client::new(sim.attach_origin().unwrap())
}

/// A client whose replies pass `tap`, which may change each one, or drop it by returning false.
pub(crate) fn tapped(
    sim: &Simulator,
    tap: impl FnMut(&Address, MadHeader, &mut [u8]) -> bool + Send + 'static,
) -> Client {
    Client::new(Tap { inner: sim.attach_origin().unwrap(), tap, current: Vec::new() })
}

struct Tap<F> {
    inner: Attachment,
    tap: F,
    current: Vec<u8>,
}

impl<F: FnMut(&Address, MadHeader, &mut [u8]) -> bool + Send> Transport for Tap<F> {
    fn send(&mut self, to: &Address, mad: &[u8], timeout: Option<Duration>) -> Result<(), Error> {
        self.inner.send(to, mad, timeout)
    }

    fn recv(&mut self, deadline: Instant) -> Result<Option<Event<'_>>, Error> {
        while let Some(event) = self.inner.recv(deadline)? {
            let (peer, header) = (*event.peer(), *MadHeader::from_bytes(event.mad())?);
            self.current = event.mad().to_vec();
            if !event.is_timeout() && (self.tap)(&peer, header, &mut self.current[64..]) {
                return Ok(Some(Event::received(peer, &self.current)));
            }
        }
        Ok(None)
    }

    fn local_port(&mut self) -> LocalPort {
        self.inner.local_port()
    }

    fn now(&self) -> Instant {
        self.inner.now()
    }
}
