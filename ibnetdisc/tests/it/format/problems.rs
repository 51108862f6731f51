//! What a discovery could not see stays known in every saved form.

use ibnetdisc::format::{NameMap, cache, ports};
use ibnetdisc::ibmad::Client;
use ibnetdisc::ibmad::wire::Status;
use ibnetdisc::sim::{Shape, Simulator};
use ibnetdisc::types::Guid;
use ibnetdisc::{Discovery, Fabric, Problem, ProblemKind};

use super::{read, text_of, written};

/// The file stays as it is for good: every release must read it.
const PINNED: &str = include_str!("../../data/problems.topo");

fn listing_of(fabric: &Fabric) -> String {
    String::from_utf8(written(|out| ports::write(fabric, &NameMap::new(), out))).unwrap()
}

fn kinds(fabric: &Fabric) -> Vec<ProblemKind> {
    fabric.problems().map(Problem::kind).collect()
}

fn unexplored(fabric: &Fabric) -> Vec<(Option<Guid>, u8)> {
    let ports = fabric.ports().filter(|port| port.is_unexplored());
    let mut ports = Vec::from_iter(ports.map(|port| (port.guid(), port.number())));
    ports.sort();
    ports
}

fn discovered(silent: Option<&str>, discovery: Discovery) -> Fabric {
    let simulator = Simulator::new(&Shape::fat_tree(16).radix(8).build().unwrap());
    if let Some(node) = silent {
        simulator.perform(&format!("silence {node}")).unwrap();
    }
    Client::new(simulator.attach_origin().unwrap()).run(discovery).unwrap()
}

#[test]
fn the_pinned_comments_load_and_are_written_again() {
    let fabric = read(PINNED).unwrap();
    let expected = [
        ProblemKind::InvalidReply,
        ProblemKind::NoAnswer,
        ProblemKind::BadStatus(Status::INVALID_VALUE),
        ProblemKind::DuplicateNodeGuid(Guid::new(0x0002_c903_0010_0010)),
        ProblemKind::HopLimit,
    ];
    assert_eq!(kinds(&fabric), expected);
    assert_eq!(Vec::from_iter(unexplored(&fabric).iter().map(|port| port.1)), [2, 3, 4, 5]);
    assert_eq!(text_of(&fabric), PINNED);
    assert_eq!(kinds(&read(listing_of(&fabric)).unwrap()), expected);
}

#[test]
fn a_silent_node_is_not_taken_for_an_absent_one() {
    // The first leaf leaves only the local adapter, whose port has a GUID of its own.
    for silent in ["spine-1-2", "node-9", "leaf-1-1"] {
        let fabric = discovered(Some(silent), Discovery::new());
        assert_ne!(unexplored(&fabric), []);
        assert!(read(text_of(&fabric)).unwrap().problems().eq(fabric.problems()), "{silent}");
        let cache = written(|out| cache::write(&fabric, out));
        for saved in [text_of(&fabric).into_bytes(), listing_of(&fabric).into_bytes(), cache] {
            let again = read(saved).unwrap();
            assert_eq!((kinds(&again), unexplored(&again)), (kinds(&fabric), unexplored(&fabric)));
        }
    }
}

#[test]
fn a_whole_fabric_gets_no_comment_and_no_problem() {
    let fabric = discovered(None, Discovery::new());
    assert_eq!(text_of(&fabric).lines().filter(|line| line.starts_with('#')).count(), 1);
    assert!(!listing_of(&fabric).contains('#'));
    assert_eq!(kinds(&read(written(|out| cache::write(&fabric, out))).unwrap()), []);
    assert!(!read(text_of(&fabric)).unwrap().is_from_sa());
}

#[test]
fn the_managers_view_reads_back_as_such() {
    assert!(read(text_of(&discovered(None, Discovery::from_sa()))).unwrap().is_from_sa());
}

#[test]
fn a_damaged_comment_is_an_error_and_a_persons_own_is_none() {
    for (old, new, cause) in
        [("no_answer", "no_ans", "a kind of problem"), ("port 2", "port 256", "a port number")]
    {
        let error = read(PINNED.replace(old, new)).unwrap_err().to_string();
        assert!(error.contains("12") && error.contains(cause), "{error}");
    }
    let expected = kinds(&read(PINNED).unwrap());
    for text in [
        format!("{PINNED}# Discovery problem: spine 3 was off\n"),
        format!("{PINNED}# Problem: the cable in port 7 is too short\n"),
        format!("{PINNED}# Discovery problem: no_answer node 0x99 port 1\n"),
        PINNED.replace("port 5", "port 5 colour red"),
        PINNED.replace("Discovery problem: no_answer node", "DISCOVERY  PROBLEM:\tNO_ANSWER NODE"),
    ] {
        assert_eq!(kinds(&read(&text).unwrap()), expected, "{text}");
    }
}
