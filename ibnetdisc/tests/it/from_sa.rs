//! A fabric from the SA's tables, beside one that was discovered.

use std::collections::BTreeSet;
use std::time::Duration;

use fastrand::Rng;
use ibnetdisc::health::{Check, Checkup, Outcome, Verdict};
use ibnetdisc::ibmad::wire::sa::{LinkRecord, NodeRecord, PortInfoRecord, SaHeader, SaStatus};
use ibnetdisc::ibmad::wire::{Attribute, Layout, MadHeader};
use ibnetdisc::ibmad::{Client, ErrorKind, Transport, transport};
use ibnetdisc::sim::{Shape, Simulator};
use ibnetdisc::types::{Counter, Lid, NodeType};
use ibnetdisc::{Discovery, Fabric, FabricBuilder, Port, ProblemKind, Survey, format};

use crate::fabrics::{client, guid, random};

/// All that both ways can know. The SA has no MlnxExtPortInfo.
fn facts(fabric: &Fabric) -> Vec<String> {
    let of = |port: Port<'_>| {
        let (node, peer) = (port.node(), port.peer().map(Port::key));
        let about = (node.route(), node.device_id(), node.enhanced_port0(), port.guid());
        let mut info = port.port_info().copied();
        info.iter_mut().for_each(|info| info.set_local_port_num(0));
        format!(
            "{port} {peer:?} {about:?} {:?} {:?}",
            port.plane(),
            info.as_ref().map(Layout::bytes)
        )
    };
    let ports = fabric.nodes().flat_map(|node| node.port(0).into_iter().chain(node.ports()));
    ports.map(of).chain(fabric.problems().map(ToString::to_string)).collect()
}

/// Two adapters, each with one port of two planes.
fn two_planes() -> Fabric {
    let mut builder = FabricBuilder::new();
    let chips = [1, 2].map(|number| builder.add_node(guid(number), NodeType::SWITCH, 4).unwrap());
    for number in [1, 2] {
        let host = builder.add_node(guid(10 + u64::from(number)), NodeType::CA, 2).unwrap();
        for (plane, chip) in (1..).zip(chips) {
            let port = builder.port_mut(host, plane).unwrap();
            port.guid(guid(20 + u64::from(number))).lid(Lid::new(20 + u16::from(number)));
            builder.link((host, plane), (chip, number)).unwrap();
        }
        builder.set_origin(host, 1).unwrap();
    }
    builder.link((chips[0], 4), (chips[1], 4)).unwrap();
    builder.build()
}

fn sound() -> Simulator {
    Simulator::new(&Shape::fat_tree(8).radix(4).build().unwrap())
}

/// A client whose answers from the SA pass `tap`.
fn tapped(sim: &Simulator, tap: impl Fn(MadHeader, &mut [u8]) -> bool + Send + 'static) -> Client {
    let mut port = sim.attach_origin().unwrap();
    Client::new(transport::from_fn(port.local_port(), move |to, request| {
        let second = Duration::from_secs(1);
        port.send(to, request, Some(second)).unwrap();
        let mut mad = port.recv(port.now() + second).unwrap()?.mad().to_vec();
        tap(*MadHeader::from_bytes(&mad).unwrap(), &mut mad).then_some(mad)
    }))
}

/// A client whose SA changes each record of one type.
pub(crate) fn editing<R: Attribute>(
    sim: &Simulator,
    edit: impl Fn(&mut R) + Send + 'static,
) -> Client {
    tapped(sim, move |header, mad| {
        if (header.class(), header.attribute_id()) == (R::CLASS, R::ID) {
            let slots = mad[size_of::<SaHeader>()..].chunks_mut(size_of::<R>().next_multiple_of(8));
            slots.for_each(|slot| edit(R::from_bytes_mut(slot).unwrap()));
        }
        true
    })
}

#[test]
fn four_queries_give_what_discovery_finds() {
    let fabrics = (0..40).map(|seed| random(&mut Rng::with_seed(seed)));
    let sims = fabrics.chain([two_planes()]).map(|it| Simulator::new(&it));
    for (number, sim) in sims.chain([Simulator::demo()]).enumerate() {
        let mut client = client(&sim);
        let listed = client.run(Discovery::from_sa()).unwrap();
        assert_eq!((client.stats().smps, client.stats().gmps), (0, 4));
        let found = client.run(Discovery::new()).unwrap();
        assert!(listed.is_from_sa() && !found.is_from_sa());
        let (listed, found) = (facts(&listed), facts(&found));
        assert_eq!(listed.iter().zip(&found).find(|(a, b)| a != b), None, "{number}");
        assert_eq!(listed.len(), found.len(), "{number}");
    }
}

#[test]
fn a_survey_sends_no_smp_and_its_checkup_says_what_it_could_not_see() {
    let sim = sound();
    let mut client = client(&sim);
    let before = client.run(Survey::new().discovery(Discovery::from_sa())).unwrap();
    sim.perform("swap-lids node-2 1 and node-3 1").unwrap();
    sim.perform("set node-3 1 PortXmitWait 77").unwrap();
    let now = client.run(Survey::again(&before)).unwrap();
    assert_eq!(client.stats().smps, 0);
    let waited = now.readings().iter().filter(|(_, counters)| {
        counters.get(Counter::XMIT_WAIT).is_some_and(|it| it.value() == 77)
    });
    let names = waited.map(|(port, _)| now.fabric().port(port).unwrap().to_string());
    assert!(matches!(&names.collect::<Vec<_>>()[..], [name] if name.contains("node-3")));

    let report = Checkup::of(&now).run();
    assert_eq!(report.verdict(), Verdict::Healthy, "{:?}", report.findings());
    assert!(report.reason(Check::DuplicateGuid).unwrap().contains("the subnet manager's view"));
    assert!(report.outcomes().any(|outcome| outcome == (Check::NoMasterSm, Outcome::Passed)));

    let mut saved = Vec::new();
    format::snapshot::write(now.fabric(), &mut saved).unwrap();
    assert!(format::Reader::new().read(&saved[..]).unwrap().is_from_sa());
    let embedded = serde_json::to_string(now.fabric()).unwrap();
    assert!(serde_json::from_str::<Fabric>(&embedded).unwrap().is_from_sa());
}

#[test]
fn what_the_tables_leave_open_is_a_problem_and_never_a_guess() {
    let sim = sound();
    let whole = client(&sim).run(Discovery::new()).unwrap();
    let hosts: Vec<_> = whole.cas().skip(1).take(2).map(|host| host.port(1).unwrap()).collect();
    let [one, other] = [0, 1].map(|index| hosts[index].lid().unwrap());
    let unlisted = |fabric: &Fabric| {
        let problems = fabric.problems().filter(|it| it.kind() == ProblemKind::Unlisted);
        problems.filter_map(|problem| problem.port()).collect::<BTreeSet<_>>()
    };
    let ends = |hosts: &[Port<'_>]| {
        hosts.iter().flat_map(|host| [host.key(), host.peer().unwrap().key()]).collect()
    };

    let mut hiding = editing(&sim, move |link: &mut LinkRecord| {
        if [link.from_lid(), link.to_lid()].contains(&one) {
            link.set_to_lid(Lid::new(0));
        }
    });
    let fabric = hiding.run(Discovery::from_sa()).unwrap();
    assert_eq!(unlisted(&fabric), ends(&hosts[..1]));
    assert_eq!(Checkup::new(&fabric).run().verdict(), Verdict::Warning);

    let mut confusing = editing(&sim, move |node: &mut NodeRecord| {
        node.set_lid(if node.lid() == one { other } else { node.lid() });
    });
    let fabric = confusing.run(Discovery::from_sa()).unwrap();
    assert_eq!(unlisted(&fabric), ends(&hosts));
    assert!(fabric.problems().any(|problem| problem.kind() == ProblemKind::DuplicateLid(other)));
    assert_eq!(fabric.links().count(), whole.links().count() - 2);

    let mut garbling = editing(&sim, move |node: &mut NodeRecord| {
        node.set_node_type(if node.lid() == one { NodeType::new(22) } else { node.node_type() });
    });
    let fabric = garbling.run(Discovery::from_sa()).unwrap();
    assert_eq!(fabric.nodes().count(), whole.nodes().count() - 1);
    assert_eq!(unlisted(&fabric), [hosts[0].peer().unwrap().key()].into());
}

#[test]
fn a_table_that_is_refused_or_an_sa_that_is_away_fails_it() {
    let sim = sound();
    let mut refusing = tapped(&sim, |header, mad| {
        if header.attribute_id() == PortInfoRecord::ID {
            MadHeader::from_bytes_mut(mad).unwrap().set_status(SaStatus::DENIED.into());
        }
        true
    });
    let error = refusing.run(Discovery::from_sa()).unwrap_err().to_string();
    assert!(error.starts_with("PortInfoRecord") && error.contains("request denied"), "{error}");

    let mut silent = tapped(&sim, |_, _| false);
    assert_eq!(silent.run(Discovery::from_sa()).unwrap_err().kind(), ErrorKind::Timeout);
    assert_eq!(silent.stats().gmps - silent.stats().retries, 1);
}
