//! One directory: a word means the same to plans, the simulator and the tools.

use ibnetdisc::health::Checkup;
use ibnetdisc::ibmad::{Client, ErrorKind};
use ibnetdisc::job::Job;
use ibnetdisc::names::{Directory, Labels, NameMap, Target};
use ibnetdisc::sim::Simulator;
use ibnetdisc::types::{Guid, Lid, NodeType};
use ibnetdisc::{Discovery, Fabric, FabricBuilder};

const UNMANAGED: &str = "Quantum Mellanox Technologies";

/// Nodes with the GUIDs 0x100, 0x200 and so on, and the LIDs 1, 2 and so on.
fn nodes(descriptions: &[&str]) -> Fabric {
    let mut builder = FabricBuilder::new();
    for (&text, number) in descriptions.iter().zip(1_u16..) {
        let is_switch = text.starts_with("MF0") || text.starts_with("leaf") || text == UNMANAGED;
        let (kind, ports) = if is_switch {
            (NodeType::SWITCH, if text.contains("Q3400") { 148 } else { 40 })
        } else {
            (NodeType::CA, 1)
        };
        let guid = u64::from(number) << 8;
        let node = builder.add_node(Guid::new(guid), kind, ports).unwrap();
        builder.node_mut(node).description(text);
        let port = builder.port_mut(node, u8::from(!is_switch)).unwrap();
        port.guid(Guid::new(guid + u64::from(!is_switch))).lid(Lid::new(number));
    }
    builder.build()
}

/// The numbers, from 1, of the nodes that a word means, each with its port.
fn meaning(fabric: &Fabric, names: &str, word: &str) -> Result<String, ErrorKind> {
    let directory = Directory::of(fabric, &NameMap::parse(names).unwrap());
    let targets = directory.targets(fabric, word).map_err(|error| error.kind())?;
    let words = targets.iter().map(|&target| match target {
        Target::Node(node) => node.lid().unwrap().to_string(),
        Target::Port(port) => format!("{}/{}", port.lid().unwrap(), port.number()),
    });
    Ok(Vec::from_iter(words).join(" "))
}

fn discover(simulator: &Simulator) -> Fabric {
    Client::new(simulator.attach_origin().unwrap()).run(Discovery::new()).unwrap()
}

#[test]
fn each_kind_of_word_finds_its_nodes() {
    let fabric = nodes(&[
        "MF0;leaf-1:MQM8700/U1",
        "gpu-1.example.org mlx5_0",
        "gpu-1.example.org mlx5_1",
        "gpu-2",
        "gpu-2 HCA-2",
        "MF0;xdr:Q3400_RA/U1",
        "MF0;xdr:Q3400_RA/U2",
        "MF0;core:MCS8500/L01/U1",
        "MF0;core:MCS8500/L02/U1",
        UNMANAGED,
        UNMANAGED,
    ]);
    for (words, meant) in [
        (
            &["leaf-1", "Leaf 01", " LEAF_1 ", "MF0;leaf-1:MQM8700/U1", "leaf-1.example.org"][..],
            "1",
        ),
        (&["1", "0x100", "S-0000000000000100", "0000:0000:0000:0100"], "1"),
        (&["leaf-1/28", "Leaf 01/28", "0x100/28", "1/28"], "1/28"),
        (&["gpu-1/mlx5_0", "gpu-1 mlx5_0", "gpu-1_mlx5_0", "GPU01:mlx5_0", "0x201"], "2"),
        (&["gpu-1", "GPU-1.example.org", "gpu 001"], "2 3"),
        (&["gpu-2", "gpu-2.example.org"], "4 5"),
        (&["gpu-[1-3]", "gpu-1,gpu-2", "gpu-1 gpu-2"], "2 3 4 5"),
        (&["xdr"], "6 7"),
        (&["xdr/U1"], "6"),
        (&["xdr/9"], "6/9 7/9"),
        (&["core"], "8 9"),
        (&["core/L2/U1/9"], "9/9"),
    ] {
        for word in words {
            assert_eq!(meaning(&fabric, "", word).as_deref(), Ok(meant), "{word}");
        }
    }
    for word in ["gpu-1 mlx5_9", "gpu-1.example.net", "gpu-[7-9]", "leaf-1/41", "99", "", "/"] {
        assert_eq!(meaning(&fabric, "", word), Err(ErrorKind::NotFound), "{word}");
    }
    for word in [UNMANAGED, "core/9", "gpu-[1"] {
        assert_eq!(meaning(&fabric, "", word), Err(ErrorKind::InvalidRequest), "{word}");
    }
}

#[test]
fn an_exact_spelling_goes_before_a_loose_one() {
    let fabric = nodes(&["leaf-1", "leaf-01", "leaf1-2", "leaf1", "1"]);
    for (word, meant) in [("leaf-1", "1"), ("leaf-01", "2"), ("leaf1/2", "4/2"), ("1", "5")] {
        assert_eq!(meaning(&fabric, "", word).as_deref(), Ok(meant), "{word}");
    }
    assert_eq!(meaning(&fabric, "", "Leaf 001"), Err(ErrorKind::InvalidRequest));
    assert!(Directory::of(&fabric, &NameMap::new()).find("leaf1/2").is_err());
    assert_eq!(meaning(&fabric, "", "leaf[1,2]").as_deref(), Ok("4"));
}

#[test]
fn a_host_is_whole_whichever_of_its_adapters_the_map_names() {
    let fabric = nodes(&["gpu-1 mlx5_0", "gpu-1 mlx5_1", "localhost mlx5_0", "old mlx5_3"]);
    let map = "0x100 \"gpu-1 rail0\"\n0x300 \"GPU-1 rail2\"\n0x400 gpu-1";
    assert_eq!(meaning(&fabric, map, "gpu-1").unwrap().len(), "1 2 3 4".len());
    assert_eq!(meaning(&fabric, map, "gpu-1/mlx5_3").as_deref(), Ok("4"));
    assert_eq!(meaning(&fabric, map, "old").as_deref(), Ok("4"));
    let names = NameMap::parse(map).unwrap();
    assert!(fabric.nodes().all(|node| names.host(node).unwrap().key() == "gpu-1"));
}

#[test]
fn namesakes_are_labelled_by_their_guids() {
    let fabric = nodes(&["MF0;leaf-1:MQM8700/U1", UNMANAGED, UNMANAGED, ""]);
    let labels = Labels::new(&fabric, &NameMap::new());
    let directory = Directory::of(&fabric, &NameMap::new());
    assert_eq!(labels.of(Guid::new(0x100)), "leaf-1");
    for node in fabric.nodes() {
        assert_eq!(directory.find_one(labels.of(node.guid())).unwrap().guid(), node.guid());
    }
}

#[test]
fn the_simulator_takes_the_same_words() {
    let whole = discover(&Simulator::demo());
    for (line, nodes, links) in [
        ("power-off gpu-2/mlx5_0", 1, 1),
        ("power-off GPU 02", 4, 4),
        ("power-off gpu-[2,4].example.org", 8, 8),
        ("cut Leaf 01 2", 1, 1),
        ("cut leaf-1/2", 1, 1),
    ] {
        let simulator = Simulator::demo();
        simulator.perform(line).unwrap();
        let left = discover(&simulator);
        let lost = |count: fn(&Fabric) -> usize| count(&whole) - count(&left);
        assert_eq!((lost(|it| it.nodes().count()), lost(|it| it.links().count())), (nodes, links));
    }
    let error = Simulator::demo().perform("power-off gpu-[2,99]").unwrap_err();
    assert!(error.to_string().contains("gpu-99"), "{error}");
}

#[test]
fn a_job_goes_on_without_a_host_that_is_off_and_finds_it_when_it_is_back() {
    let simulator = Simulator::demo();
    simulator.perform("power-off gpu-2").unwrap();
    let job = Job::new(discover(&simulator), "gpu-[1-3]").unwrap();
    assert_eq!((job.hosts().len(), Vec::from_iter(job.absent_hosts())), (2, vec!["gpu-2"]));
    let report = Checkup::new(job.fabric()).job(&job).run();
    assert_eq!(report.findings()[0].id(), "missing-node:gpu-2");

    simulator.perform("power-on gpu-2").unwrap();
    let job = Client::new(simulator.attach_origin().unwrap()).run(job.refresh()).unwrap();
    assert_eq!((job.hosts().len(), job.absent_hosts().len()), (3, 0));
}
