//! Each check has a planted fault that it must find, and a look-alike that it must leave alone.

mod cabling;
mod capacity;
mod congestion;
mod counters;
mod data;
mod host;
mod hosts;
mod identity;
mod links;
mod management;
mod routing;
mod verdict;

use ibnetdisc::health::{Check, Checkup, Outcome, Report};
use ibnetdisc::ibmad::wire::smp::PortInfo;
use ibnetdisc::routes::Routing;
use ibnetdisc::sim::Simulator;
use ibnetdisc::survey::Managers;
use ibnetdisc::types::{Lid, LinkSpeed, LinkWidth, NodeType};
use ibnetdisc::{Discovery, Fabric, FabricBuilder, PortKey, Sweep};

use crate::fabrics::{client, guid};

const LEAF_1: u64 = 101;
const LEAF_2: u64 = 102;
const SPINE_1: u64 = 201;
const SPINE_2: u64 = 202;

/// A fabric to be altered before it is built. An end of a link is the id of a node, and a port.
struct Plan {
    nodes: Vec<PlannedNode>,
    links: Vec<[(u64, u8); 2]>,
}

struct PlannedNode {
    /// Its LID and the number of its GUID, unless a test changes those.
    id: u64,
    guid: u64,
    name: String,
    device: u16,
    speed: LinkSpeed,
}

impl Plan {
    /// Hosts 1 to 5 on those ports of leaf 1, hosts 6 to 10 on leaf 2, and two spines on ports 11
    /// to 14. Host 1 is the origin.
    fn new() -> Self {
        let mut plan = Self { nodes: Vec::new(), links: Vec::new() };
        for host in 1..=10 {
            plan.add(host, &format!("host-{host} mlx5_0"));
            let leaf = LEAF_1 + (host - 1) / 5;
            plan.links.push([(host, 1), (leaf, (host as u8 - 1) % 5 + 1)]);
        }
        for (number, leaf, spine) in [(1, LEAF_1, SPINE_1), (2, LEAF_2, SPINE_2)] {
            plan.add(leaf, &format!("leaf-{number}"));
            plan.add(spine, &format!("spine-{number}"));
            for uplink in 0..4 {
                let far = (SPINE_1 + u64::from(uplink / 2), 2 * number - 1 + uplink % 2);
                plan.links.push([(leaf, 11 + uplink), far]);
            }
        }
        plan
    }

    fn add(&mut self, id: u64, name: &str) -> &mut PlannedNode {
        let (name, speed) = (name.to_owned(), LinkSpeed::HDR);
        self.nodes.push(PlannedNode { id, guid: id, name, device: 0x101b, speed });
        self.node(id)
    }

    fn node(&mut self, id: u64) -> &mut PlannedNode {
        self.nodes.iter_mut().find(|node| node.id == id).unwrap()
    }

    fn with(mut self, change: impl FnOnce(&mut Self)) -> Self {
        change(&mut self);
        self
    }

    /// Moves the plug that is in `from`.
    fn replug(&mut self, from: (u64, u8), to: (u64, u8)) {
        *self.links.iter_mut().flatten().find(|end| **end == from).unwrap() = to;
    }

    /// As a topology file gives it: no states and no raw attributes.
    fn build(&self) -> Fabric {
        let mut builder = FabricBuilder::new();
        let mut ids = std::collections::HashMap::new();
        for node in &self.nodes {
            let (kind, ports) =
                if node.id > 100 { (NodeType::SWITCH, 16) } else { (NodeType::CA, 1) };
            let id = builder.add_node(guid(node.guid), kind, ports).unwrap();
            builder.node_mut(id).description(&*node.name).device_id(node.device);
            builder.port_mut(id, 1).unwrap().lid(Lid::new(node.id as u16));
            ids.insert(node.id, (id, node.speed));
        }
        for link in &self.links {
            let speed = link.iter().map(|(node, _)| ids[node].1).min().unwrap();
            let [a, b] = link.map(|(node, number)| (ids[&node].0, number));
            builder.link(a, b).unwrap();
            for (node, number) in [a, b] {
                builder.port_mut(node, number).unwrap().width(LinkWidth::X4).speed(speed);
            }
        }
        builder.set_origin(ids[&1].0, 1).unwrap();
        builder.build()
    }

    fn sim(&self) -> Simulator {
        Simulator::new(&self.build())
    }
}

fn discover(sim: &Simulator) -> Fabric {
    client(sim).run(Discovery::new()).unwrap()
}

/// Reads all that a checkup can use.
fn examine(sim: &Simulator, expected: Option<&Fabric>) -> Report {
    let (fabric, mut client) = (discover(sim), client(sim));
    let readings = client.run(Sweep::new(&fabric)).unwrap();
    let managers = client.run(Managers::get(&fabric)).unwrap();
    let routing = client.run(Routing::read(&fabric)).unwrap();
    let checkup = Checkup::new(&fabric).readings(&readings).managers(&managers).routing(&routing);
    checkup.expected(expected).run()
}

/// The report on the plain fabric, with the PortInfo of `ports` changed.
fn with_port_infos(ports: &[PortKey], change: impl Fn(&mut PortInfo)) -> Report {
    let (fabric, mut builder) = (discover(&Plan::new().sim()), FabricBuilder::new());
    for node in fabric.nodes() {
        let id = builder.add_node_info(node.node_info().unwrap()).unwrap();
        builder.node_mut(id).description(node.description().unwrap());
        for port in node.end_ports().chain(node.ports()) {
            let mut info = *port.port_info().unwrap();
            if ports.contains(&port.key()) {
                change(&mut info);
            }
            builder.port_mut(id, port.number()).unwrap().port_info(&info);
        }
    }
    for link in fabric.links() {
        let [a, b] = link.ends().map(|p| (builder.find(p.node().guid()).unwrap(), p.number()));
        builder.link(a, b).unwrap();
    }
    Checkup::new(&builder.build()).run()
}

/// Asserts that the findings, in order, start with these texts.
#[track_caller]
fn assert_findings(report: &Report, starts: &[&str]) {
    let lines: Vec<_> = report.findings().iter().map(ToString::to_string).collect();
    let agree = lines.iter().zip(starts).all(|(line, start)| line.starts_with(start));
    assert!(agree && lines.len() == starts.len(), "{lines:#?}");
}

fn outcome(report: &Report, check: Check) -> Outcome {
    report.outcomes().find(|&(known, _)| known == check).unwrap().1
}

#[test]
fn a_sound_fabric_passes_every_check_that_has_its_data() {
    let report = examine(&Plan::new().sim(), Some(&Plan::new().build()));
    assert_findings(&report, &[]);
    let open = report.outcomes().filter(|(_, it)| *it != Outcome::Passed);
    let unread = [Some("the PHY registers were not read"), Some("no partitions were read")];
    let is_unread = |check| unread.contains(&report.reason(check));
    let open: Vec<_> = open.map(|(check, _)| check).filter(|&check| !is_unread(check)).collect();
    let of_memory = [Check::SwitchRebooting, Check::NoStandbySm];
    let open: Vec<_> = open.into_iter().filter(|check| !of_memory.contains(check)).collect();
    assert_eq!(
        open,
        [
            Check::CounterGrowing,
            Check::WrongRail,
            Check::PortUnhealthy,
            Check::CongestionRoot,
            Check::AdaptiveRouting
        ]
    );
}

#[test]
fn a_topology_file_passes_only_what_it_can_show() {
    let report = Checkup::new(&Plan::new().build()).run();
    let passed = report.outcomes().filter(|(_, it)| *it == Outcome::Passed);
    let passed: Vec<_> = passed.map(|(check, _)| check.name()).collect();
    assert_eq!(
        passed.join(" "),
        "duplicate-guid duplicate-lid no-lid missing-adapter missing-uplink wrong-uplink slower-than-siblings \
         link-mismatch duplicate-description unnamed-adapter self-cable incomplete"
    );
}

#[test]
fn a_part_of_a_fabric_is_noted_and_is_no_fault() {
    let part = client(&Plan::new().sim()).run(Discovery::new().max_hops(1)).unwrap();
    let report = Checkup::new(&part).expected(&Plan::new().build()).run();
    assert_findings(&report, &["info incomplete: the fabric goes on unseen at 8 places"]);
}

#[test]
fn names_parse_back() {
    assert!(Check::all().all(|check| check.name().to_uppercase().parse() == Ok(check)));
}
