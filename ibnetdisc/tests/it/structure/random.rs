//! Untidy fabrics of many shapes and naming schemes: sound, with a planted fault, or half seen.

use std::collections::BTreeSet;

use fastrand::Rng;
use ibnetdisc::health::{Action, Check, Checkup};
use ibnetdisc::sim::{Change, Simulator};
use ibnetdisc::structure::Structure;
use ibnetdisc::types::{Guid, NodeType};
use ibnetdisc::{Discovery, FabricBuilder};

use super::faults;
use super::site::{Design, End, FIRST_UPLINK, Site};
use crate::fabrics::client;

/// Each comes with its design, the rest of its random numbers, and a line that names it.
fn sites(
    count: u64,
    wanted: fn(&Design) -> bool,
) -> impl Iterator<Item = (Site, Design, Rng, String)> {
    (0..count).map(move |seed| {
        let mut random = Rng::with_seed(seed);
        let design = std::iter::repeat_with(|| Design::random(&mut random)).find(wanted).unwrap();
        let mut site = design.site(&mut random);
        site.make_untidy(design, &mut random);
        (site, design, random, format!("seed {seed}, {design:?}"))
    })
}

fn key((device, port): End) -> (Guid, Option<u8>) {
    (Site::guid(device), Some(port))
}

#[test]
fn a_sound_fabric_has_its_tiers_and_rails_and_no_fault() {
    for (site, design, _, case) in sites(40, |_| true) {
        let fabric = site.build();
        assert_eq!(faults(&fabric), [], "{case}");
        let structure = Structure::of(&fabric);
        let switch = |device| structure.switch(fabric.node(Site::guid(device)).unwrap()).unwrap();
        for (index, device) in site.devices.iter().enumerate().filter(|(_, it)| it.tier > 0) {
            assert_eq!(switch(index).tier(), Some(device.tier), "{case}: {device:?}");
        }
        let pod = |(leaves, spines): &(Vec<usize>, Vec<usize>)| {
            let pods: BTreeSet<_> =
                leaves.iter().chain(spines).map(|&it| switch(it).pod()).collect();
            assert_eq!(pods.len(), 1, "{case}");
            pods.first().unwrap().unwrap()
        };
        assert_eq!(site.pods.iter().map(pod).collect::<BTreeSet<_>>().len(), design.pods, "{case}");
        for (&leaf, rail) in site.units.iter().flat_map(|leaves| leaves.iter().zip(1..)) {
            assert_eq!(switch(leaf).rail(), (design.rails > 1).then_some(rail), "{case}");
        }
    }
}

#[test]
fn each_pulled_uplink_is_found_with_both_its_ports() {
    for (mut site, design, mut random, case) in sites(25, |_| true) {
        let mut lower = site.units.concat();
        lower.extend(site.pods.iter().flat_map(|pod| &pod.1).filter(|_| design.pods > 2));
        random.shuffle(&mut lower);
        // Two peers that lack the same cable of three would be the pattern.
        let ports = FIRST_UPLINK..FIRST_UPLINK + 2;
        let pull = |(switch, port)| (key((switch, port)), key(site.cut((switch, port))));
        let pulled: BTreeSet<_> = lower.into_iter().zip(ports).map(pull).collect();

        let fabric = site.build();
        let found = Structure::of(&fabric).missing_cables().into_iter().map(|it| {
            ((it.lower().guid(), it.lower_port()), (it.upper().unwrap().guid(), it.upper_port()))
        });
        assert_eq!(found.collect::<BTreeSet<_>>(), pulled, "{case}");
        let faults = faults(&fabric);
        let named = faults.iter().flat_map(|it| it.ends().iter().chain(it.affected()));
        let named: BTreeSet<_> = named.map(|place| (place.node().unwrap(), place.port())).collect();
        assert_eq!(named, pulled.iter().flat_map(|cable| [cable.0, cable.1]).collect(), "{case}");
    }
}

#[test]
fn carrying_out_the_moves_mends_the_rails() {
    for (mut site, design, mut random, case) in sites(25, |design| design.rails > 1) {
        let sound: BTreeSet<_> = site.cables.iter().copied().collect();
        // Between two rails, of one host or of two.
        let unit = random.usize(..site.units.len() - 1);
        let hosts: Vec<_> = site.machines.iter().filter(|it| it.unit == unit).cloned().collect();
        let [a, b] = [(); 2].map(|()| &hosts[random.usize(..hosts.len())]);
        let half = design.adapters / 2;
        let (a, b) =
            (a.adapters[random.usize(..half)].1, b.adapters[half + random.usize(..half)].1);
        site.swap(a, b);

        let fabric = site.build();
        assert!(faults(&fabric).iter().all(|it| it.check() == Check::WrongRail), "{case}");
        let device = |guid: Option<Guid>| (0..).find(|&it| Some(Site::guid(it)) == guid).unwrap();
        let work = Checkup::new(&fabric).run().work_list();
        for task in work.tasks().iter().filter(|task| task.action() == Action::Move) {
            let [socket, adapter] = [0, 1]
                .map(|end| (device(task.wanted()[end].node()), task.wanted()[end].port().unwrap()));
            site.cut(adapter);
            site.cables.push([adapter, socket]);
        }
        assert!(site.cables.iter().copied().collect::<BTreeSet<_>>() == sound, "{case}: {work:?}");
    }
}

#[test]
fn a_lost_adapter_is_found_on_its_host() {
    for (mut site, design, mut random, case) in sites(25, |design| design.adapters > 1) {
        let machine = site.machines[random.usize(..site.machines.len())].clone();
        site.switch_off(machine.adapters[random.usize(..design.adapters)].0);
        let faults = faults(&site.build());
        let found: Vec<_> = faults.iter().map(|it| (it.check(), it.ends()[0].name())).collect();
        assert_eq!(found, [(Check::MissingAdapter, machine.name.as_str())], "{case}");
    }
}

#[test]
fn a_lost_leaf_is_one_finding() {
    for (mut site, design, mut random, case) in sites(25, |design| design.rails > 2) {
        let unit = random.usize(..site.units.len());
        site.switch_off(site.units[unit][random.usize(..design.rails)]);
        let faults = faults(&site.build());
        assert_eq!(faults.len(), 1, "{case}: {faults:#?}");
        assert!(faults[0].evidence()[0].starts_with("a leaf is gone"), "{case}: {faults:#?}");
        let hosts = site.machines.iter().filter(|it| it.unit == unit).map(|it| it.name.as_str());
        let affected: Vec<_> = faults[0].affected().iter().map(|it| it.name()).collect();
        assert_eq!(affected, hosts.collect::<Vec<_>>(), "{case}");
    }
}

#[test]
fn what_was_not_seen_is_not_missing() {
    for (site, _, mut random, case) in sites(5, |_| true) {
        let sim = Simulator::new(&site.build());
        for hops in 1..=5 {
            let part = client(&sim).run(Discovery::new().max_hops(hops)).unwrap();
            assert_eq!(faults(&part), [], "{case}, {hops} hops");
        }
        let machine = &site.machines[random.usize(1..site.machines.len())];
        let leaf = *site.units.last().unwrap().last().unwrap();
        for silent in [machine.adapters[0].0, leaf, site.pods[0].1[1]] {
            sim.apply(Change::Silence(Site::guid(silent))).unwrap();
            let part = client(&sim).run(Discovery::new()).unwrap();
            assert_eq!(faults(&part), [], "{case}, {:?}", site.devices[silent]);
        }
    }
}

#[test]
fn any_tangle_is_taken_calmly() {
    for seed in 0..300 {
        let mut random = Rng::with_seed(seed);
        let mut builder = FabricBuilder::new();
        let (switches, count) = (random.usize(..12), random.usize(12..80));
        let add = |index| {
            let (kind, ports) =
                if index < switches { (NodeType::SWITCH, 16) } else { (NodeType::CA, 2) };
            let id = builder.add_node(Guid::new(random.u64(1..500)), kind, ports).unwrap();
            let name = format!("n{} mlx5_{}", random.usize(..count / 3), random.u8(..4));
            builder.node_mut(id).description(&*name).system_image_guid(Guid::new(random.u64(..9)));
            id
        };
        let nodes: Vec<_> = (0..count).map(add).collect();
        for _ in 0..random.usize(..400) {
            let far = if random.bool() { switches.max(1) } else { count };
            let near = (nodes[random.usize(..=switches)], random.u8(1..=16));
            let _ =
                builder.link(near, (nodes[random.usize(..far)], random.u8(1..=far.min(3) as u8)));
        }
        let fabric = builder.build();
        let structure = Structure::of(&fabric);
        let slurm = structure.slurm(structure.hosts());
        let text = slurm.to_string();
        let lists = text.lines().filter_map(|line| Some(line.split_once(" Nodes=")?.1));
        let placed: usize = lists.map(|list| structure.find_hosts(list).unwrap().len()).sum();
        assert_eq!(placed + slurm.left_out().len(), structure.hosts().len(), "seed {seed}");
        assert!(faults(&fabric).iter().all(|it| !it.evidence()[0].is_empty()));
    }
}
