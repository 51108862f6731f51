//! Finding hosts, and writing them for Slurm.

use std::collections::BTreeMap;

use ibnetdisc::format::NameMap;
use ibnetdisc::names::HostListErrorKind;
use ibnetdisc::structure::{GroupId, Structure};

use super::plain;
use super::site::{Design, FACTORY_NAME, FIRST_UPLINK, Site};

#[test]
fn hosts_are_found_in_any_case_and_domain() {
    let mut site = plain(Design::SMALL);
    let leaf = site.units[0][0];
    for (name, port) in [("Login.a.example", 20), ("oss.a.example", 21), ("oss.b.example", 22)] {
        site.plug(name, (leaf, port));
    }
    let fabric = site.build();
    let structure = Structure::of(&fabric);
    let hosts = structure.find_hosts("GPU[10,08-10].example login,oss.b.example").unwrap();
    let names: Vec<_> = hosts.iter().map(|host| host.name()).collect();
    assert_eq!(names, ["gpu10", "gpu08", "gpu09", "Login.a.example", "oss.b.example"]);
    assert_eq!((hosts[0].rail_group(), hosts[1].rail_group()), (Some(2), Some(1)));

    let error = |list| structure.find_hosts(list).unwrap_err();
    assert_eq!(error("oss").kind(), HostListErrorKind::Ambiguous);
    assert_eq!(error("gpu[1").kind(), HostListErrorKind::Invalid);
    let unknown = "no host is called gpu[8-9]; the nearest names are gpu08, gpu18, gpu28";
    assert_eq!(error("gpu[8-9]").to_string(), unknown);
    let some = structure.find_hosts("gpu[8-12],oss.c.example").unwrap();
    let warning = "not in the fabric, and left out: gpu[8-9],oss.c.example; did you mean gpu08?";
    assert_eq!((some.len(), some.warning().unwrap().as_str()), (3, warning));
    assert!(!error("\x1b[2J]").to_string().contains('\x1b'));
}

#[test]
fn the_name_map_names_a_host() {
    let mut site = plain(Design::SMALL);
    let adapter = site.plug(FACTORY_NAME, (site.units[0][0], 20));
    let fabric = site.build();
    assert_eq!(Structure::of(&fabric).unnamed_adapters().len(), 1);
    let names = NameMap::parse(&format!("{} \"nas HCA-1\"", Site::guid(adapter))).unwrap();
    let structure = Structure::with_names(&fabric, &names);
    let host = structure.host_of(fabric.node(Site::guid(adapter)).unwrap()).unwrap();
    assert_eq!((host.name(), host.adapters()[0].name()), ("nas", Some("HCA-1")));
}

/// Slurm's lines without comments, and with a count from 1 in place of each GUID.
fn numbered(text: impl ToString) -> Vec<String> {
    let text = text.to_string();
    let mut lines =
        Vec::from_iter(text.lines().filter(|it| !it.starts_with('#')).map(str::to_owned));
    let mut counts = BTreeMap::new();
    for name in text.lines().filter_map(|line| line.split_once("Name=")?.1.split(' ').next()) {
        let kind = name.split('-').next().unwrap();
        let count = counts.entry(kind).and_modify(|count| *count += 1).or_insert(1);
        lines.iter_mut().for_each(|line| *line = line.replace(name, &format!("{kind}{count}")));
    }
    lines
}

fn tree(site: &Site) -> Vec<String> {
    let fabric = site.build();
    let structure = Structure::of(&fabric);
    numbered(structure.slurm(structure.hosts()))
}

fn ids(site: &Site) -> BTreeMap<String, Vec<GroupId>> {
    let fabric = site.build();
    let structure = Structure::of(&fabric);
    let groups = structure.groups();
    structure
        .hosts()
        .iter()
        .map(|host| (host.name().to_owned(), groups.of(host).collect()))
        .collect()
}

const TWO_PODS: Design = Design { pods: 2, units: 2, rails: 2, adapters: 2, ..Design::SMALL };

#[test]
fn slurm_gets_each_host_once() {
    let mut site = plain(TWO_PODS);
    site.plug("ufm.example mlx5_0", (site.pods[0].1[0], 60));
    site.plug("a=b[1] mlx5_0", (site.units[0][0], 20));
    site.devices[site.units[0][1]].name = "zed\nSwitchName=x \\".into();
    let fabric = site.build();
    let structure = Structure::of(&fabric);
    let slurm = structure.slurm(structure.hosts());
    let tree = [
        "SwitchName=leaf1 Nodes=gpu[01-08]",
        "SwitchName=leaf2 Nodes=gpu[09-16]",
        "SwitchName=leaf3 Nodes=ufm",
        "SwitchName=leaf4 Nodes=gpu[17-24]",
        "SwitchName=leaf5 Nodes=gpu[25-32]",
        "SwitchName=pod1 Switches=leaf1,leaf2,leaf3",
        "SwitchName=pod2 Switches=leaf4,leaf5",
        "SwitchName=core1 Switches=pod1,pod2",
    ];
    assert!(slurm.to_string().contains("\n# leaf-1-1, zed SwitchName=x /\n"), "{slurm}");
    assert_eq!(numbered(slurm.to_string().replace("SwitchName=x", "")), tree);
    assert_eq!(slurm.left_out(), ["a=b[1]"]);
}

#[test]
fn no_run_of_blocks_crosses_from_one_pod_to_the_next() {
    let fabric = plain(Design { units: 4, ..TWO_PODS }).build();
    let structure = Structure::of(&fabric);
    for (list, sizes) in [
        ("gpu[01-64]", &[8, 32][..]),
        ("gpu[01-40]", &[8, 32]),
        ("gpu[17-64]", &[8, 16]),
        ("gpu[09-64]", &[8]),
        ("gpu[03-24]", &[6, 24]),
    ] {
        assert_eq!(
            structure.slurm(structure.find_hosts(list).unwrap()).block_sizes(),
            sizes,
            "{list}"
        );
    }
    let blocks = numbered(structure.slurm(structure.find_hosts("gpu[15-17]").unwrap()).blocks());
    assert_eq!(
        blocks,
        ["BlockName=block1 Nodes=gpu[15-16]", "BlockName=block2 Nodes=gpu17", "BlockSizes=1,2"]
    );
}

#[test]
fn the_pods_of_one_host_s_rails_are_one_for_slurm() {
    let tree = tree(&plain(Design { pods: 4, pod_by_rail: true, ..Design::SMALL }));
    assert_eq!(tree[4], "SwitchName=pod1 Switches=leaf1,leaf2,leaf3,leaf4");
}

#[test]
fn ids_stay_while_hosts_come_and_go() {
    for design in [Design::SMALL, TWO_PODS, Design { rails: 1, adapters: 1, ..TWO_PODS }] {
        let mut site = plain(design);
        let before = ids(&site);
        site.plug("admin mlx5_0", (site.pods[0].1[0], 60));
        site.plug("aaa mlx5_0", (*site.units.last().unwrap().first().unwrap(), 30));
        // A whole unit, and all but one host of the next.
        for machine in site.machines.clone().iter().take(2 * design.hosts - 1) {
            machine.adapters.iter().for_each(|&(device, _)| site.switch_off(device));
        }
        for (host, now) in ids(&site).iter().filter(|(host, _)| host.starts_with("gpu")) {
            assert_eq!(*now, before[host], "{host} in {design:?}");
        }
    }
}

#[test]
fn a_storage_leaf_that_all_hosts_share_merges_no_leaves() {
    for (rails, adapter) in [(1, "mlx5_9"), (1, "HCA-1"), (2, "mlx5_9"), (4, "mlx5_9")] {
        let mut site = plain(Design { units: 3, rails, adapters: rails, ..Design::SMALL });
        let alone = tree(&site);
        let storage = site.add(1, "a-storage-leaf");
        for (spine, port) in site.pods[0].1.clone().into_iter().zip(FIRST_UPLINK..) {
            site.cables.push([(storage, port), (spine, 63)]);
        }
        for (machine, port) in site.machines.clone().iter().zip(1..) {
            site.plug(&format!("{} {adapter}", machine.name), (storage, port));
        }
        assert_eq!(tree(&site), alone, "{rails} rails, {adapter}");
    }
}

#[test]
fn two_subnets_have_no_common_root() {
    let mut site = plain(TWO_PODS);
    let is_core = Vec::from_iter(site.devices.iter().map(|device| device.tier == 3));
    site.cables.retain(|ends| ends.iter().all(|end| !is_core[end.0]));
    let pods = ["SwitchName=pod1 Switches=leaf1,leaf2", "SwitchName=pod2 Switches=leaf3,leaf4"];
    assert_eq!(tree(&site)[4..], pods);
}
