//! Each format gives back all that it promises to hold, for seeded random fabrics.

use std::collections::BTreeSet;

use ibnetdisc::format::ibdiscover::Cabling;
use ibnetdisc::format::{FormatErrorKind, NameMap, cache, ports, snapshot};
use ibnetdisc::ibmad::wire::Layout;
use ibnetdisc::types::{Guid, Lid, LinkSpeed};
use ibnetdisc::{Fabric, Node, Port, PortKey, ProblemKind};

use super::random::{Flaws, discovered, made, recipes};
use super::{read, text_of, written};
use crate::fabrics::for_all;

const CASES: u32 = 100;

/// One line for each node and port, in the fabric's order. Positions tell twin peers apart.
fn outline(
    fabric: &Fabric,
    of_node: impl Fn(Node<'_>) -> String,
    of_port: impl Fn(Port<'_>) -> String,
) -> Vec<String> {
    let mut lines = Vec::new();
    for node in fabric.nodes() {
        let identity = (node.guid(), node.node_type(), node.port_count(), node.system_image_guid());
        let model = (node.vendor_id(), node.device_id(), node.enhanced_port0());
        lines.push(format!("{identity:?} {model:?} {}", of_node(node)));
        for port in node.port(0).into_iter().chain(node.ports()) {
            let peer = port.peer().map(|peer| (peer.key(), position(fabric, peer.node())));
            lines.push(format!("{:?} {peer:?} {}", port.guid(), of_port(port)));
        }
    }
    lines
}

fn position(fabric: &Fabric, node: Node<'_>) -> Option<usize> {
    fabric.nodes().position(|other| other == node)
}

fn everything(fabric: &Fabric) -> Vec<String> {
    fn raw(layout: Option<&impl Layout>) -> Option<&[u8]> {
        layout.map(Layout::bytes)
    }
    let of_node = |node: Node<'_>| {
        let raw = (raw(node.node_info()), raw(node.switch_info()));
        format!("{:?}", (node.description(), node.route(), raw))
    };
    outline(fabric, of_node, |port| {
        let link = (port.state(), port.phys_state(), port.width(), port.speed());
        let raw = (raw(port.port_info()), raw(port.mlnx_ext_port_info()));
        format!("{:?}", (port.reported_lid(), port.lmc(), link, raw))
    })
}

fn printed(node: Node<'_>) -> String {
    node.description().unwrap_or_default().to_string()
}

#[test]
fn a_snapshot_keeps_everything() {
    for_all(CASES, recipes(), |recipe| {
        let fabric = made(&recipe, Flaws::Any);
        let again = read(written(|out| snapshot::write(&fabric, out))).unwrap();
        assert_eq!(everything(&again), everything(&fabric));
        assert!(again.problems().eq(fabric.problems()));
    });
}

#[test]
fn a_cache_keeps_raw_attributes_and_gaps() {
    for_all(CASES, recipes(), |recipe| {
        let fabric = made(&recipe, Flaws::Gaps);
        let again = read(written(|out| cache::write(&fabric, out))).unwrap();
        assert_eq!(everything(&again), everything(&fabric));
        let switch_ports = again.ports().filter(|port| port.node().is_switch());
        assert!(switch_ports.filter(|port| port.peer().is_none()).all(Port::is_unexplored));
    });
}

#[test]
fn a_cache_is_refused_for_duplicate_guids() {
    let mut fabrics = (0..100).map(|seed| discovered(seed, Flaws::Any));
    let is_twin = |kind| matches!(kind, ProblemKind::DuplicateNodeGuid(_));
    let twins = fabrics.find(|it| it.problems().any(|problem| is_twin(problem.kind()))).unwrap();
    let mut bytes = Vec::new();
    assert_eq!(cache::write(&twins, &mut bytes).unwrap_err().kind(), FormatErrorKind::Unsupported);
    assert!(bytes.is_empty());
}

#[test]
fn text_keeps_structure_and_facts() {
    let facts = |fabric: &Fabric| {
        outline(fabric, printed, |port| {
            let address = (port.lid(), port.lmc().unwrap_or(0));
            // A line shows the far end's rate if the near end's is unknown.
            let rate =
                |peer: Port<'_>| (port.width().or(peer.width()), port.speed().or(peer.speed()));
            format!("{:?}", (address, port.peer().map(rate)))
        })
    };
    for_all(CASES, recipes(), |recipe| {
        let fabric = made(&recipe, Flaws::Any);
        let again = read(text_of(&fabric)).unwrap();
        assert_eq!(facts(&again), facts(&fabric));
    });
}

#[test]
fn a_listing_keeps_each_linked_port() {
    let rows = |fabric: &Fabric| -> BTreeSet<String> {
        let end = |port: Port<'_>| (port.guid(), port.number(), port.lid(), printed(port.node()));
        let row = |port: Port<'_>| {
            Some(format!("{:?}", (end(port), port.width(), port.speed(), end(port.peer()?))))
        };
        fabric.ports().filter_map(row).collect()
    };
    for_all(CASES, recipes(), |recipe| {
        let fabric = made(&recipe, Flaws::Gaps);
        let again = read(written(|out| ports::write(&fabric, &NameMap::new(), out))).unwrap();
        assert_eq!(rows(&again), rows(&fabric));
    });
}

#[test]
fn ibdiscover_topo_has_a_line_for_each_end() {
    for_all(CASES, recipes(), |recipe| {
        let fabric = made(&recipe, Flaws::None);
        let text = String::from_utf8(written(|out| Cabling::of(&fabric).write(out))).unwrap();
        assert_eq!(text.lines().count(), 2 * fabric.links().count());
        assert_eq!(Cabling::parse(&text).unwrap(), Cabling::of(&fabric));
    });
}

/// The file stays as it is for good: every release must read it.
#[test]
fn a_version_1_snapshot_loads() {
    let fabric = read(include_bytes!("../../data/snapshot-v1.json")).unwrap();
    assert_eq!((fabric.nodes().count(), fabric.links().count()), (4, 3));
    let host = fabric.port_by_lid(Lid::new(5)).unwrap();
    assert_eq!((fabric.origin(), host.speed()), (Some(host), Some(LinkSpeed::FDR10)));
    assert_eq!(host.node().description().unwrap().as_bytes(), b"node-1\n");
    assert_eq!(host.port_info().unwrap().lid(), Lid::new(4));
    let leaf = Guid::new(0x0002_c903_00a0_0010);
    assert!(fabric.port(PortKey::new(leaf, 4)).unwrap().is_unexplored());
    assert_eq!(
        Vec::from_iter(fabric.problems().map(|problem| problem.kind())),
        [ProblemKind::DuplicateNodeGuid(Guid::new(0x0002_c903_0010_0020)), ProblemKind::NoAnswer]
    );
}

#[test]
fn serde_gives_and_takes_the_snapshot() {
    let pinned = include_str!("../../data/snapshot-v1.json");
    let json = |fabric: &Fabric| written(|out| snapshot::write(fabric, out));
    let fabrics = (0..10).map(|seed| discovered(seed, Flaws::Any));
    for fabric in fabrics.chain([read(pinned).unwrap()]) {
        let embedded = serde_json::to_vec(&[&fabric]).unwrap();
        let mut on_one_line = json(&fabric);
        on_one_line.retain(|&byte| byte != b'\n');
        assert_eq!(embedded, [b"[", &on_one_line[..], b"]"].concat());
        let [again]: [Fabric; 1] = serde_json::from_reader(&embedded[..]).unwrap();
        assert_eq!(json(&again), json(&fabric));
    }
    let later = pinned.replace("\"version\":1", "\"version\":2").replace("\"guid\"", "\"id\"");
    let error = serde_json::from_str::<Fabric>(&later).unwrap_err().to_string();
    assert!(error.starts_with("the snapshot is of version 2; upgrade"), "{error}");
}
