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

/// A connected fabric with parallel cables, loops, loopback plugs, dual-port hosts, routers and
/// 255-port switches, at every width and speed.
pub(crate) fn random(rng: &mut Rng) -> Fabric {
    use {LinkSpeed as S, LinkWidth as W};
    let mut builder = FabricBuilder::new();
    let mut free: Vec<(NodeId, u8)> = Vec::new();
    let mut links = Vec::new();
    let mut count = 0;
    let mut add = |node_type, ports| {
        count += 1;
        let node = builder.add_node(guid(count), node_type, ports).unwrap();
        builder.node_mut(node).description(format!("node {count}").as_str());
        node
    };
    let mut first_switch = None;
    for _ in 0..rng.usize(1..12) {
        let ports = if rng.u8(..12) == 0 { 255 } else { rng.u8(4..13) };
        let switch = add(NodeType::SWITCH, ports);
        first_switch.get_or_insert((switch, 0));
        let mut own: Vec<_> = (1..=ports).map(|number| (switch, number)).collect();
        rng.shuffle(&mut own);
        links.extend(free.pop().and_then(|far| Some((own.pop()?, far))));
        free.append(&mut own);
        rng.shuffle(&mut free);
    }
    let mut origins = Vec::from_iter(first_switch);
    for _ in 0..rng.usize(..free.len().min(40)) {
        let Some(near) = free.pop() else { break };
        match rng.u8(..10) {
            0 => links.push((near, near)),
            1..=4 => links.extend(free.pop().map(|far| (near, far))),
            kind => {
                let node = add(if kind == 5 { NodeType::ROUTER } else { NodeType::CA }, 2);
                let port = rng.u8(1..=2);
                links.push((near, (node, port)));
                links.extend(free.pop_if(|_| rng.bool()).map(|other| (other, (node, 3 - port))));
                origins.push((node, port));
            }
        }
    }
    for (a, b) in links {
        builder.link(a, b).unwrap();
        let width = rng.choice([W::X1, W::X2, W::X4, W::X8, W::X12]).unwrap();
        let speed = rng.choice([S::SDR, S::QDR, S::FDR10, S::FDR, S::HDR, S::NDR, S::XDR]).unwrap();
        for (node, number) in [a, b] {
            builder.port_mut(node, number).unwrap().width(width).speed(speed);
        }
    }
    let (node, number) = rng.choice(origins).unwrap();
    builder.set_origin(node, number).unwrap();
    builder.build()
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
