//! Finding hosts, and writing them for Slurm.

use ibnetdisc::format::NameMap;
use ibnetdisc::names::HostListErrorKind;
use ibnetdisc::structure::Structure;

use super::plain;
use super::site::{Design, FACTORY_NAME, Site};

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

#[test]
fn slurm_gets_each_host_once() {
    let mut site = plain(Design { pods: 2, units: 2, rails: 2, adapters: 2, ..Design::SMALL });
    site.plug("ufm.example mlx5_0", (site.pods[0].1[0], 60));
    site.plug("a=b[1] mlx5_0", (site.units[0][0], 20));
    site.devices[site.units[0][1]].name = "zed\nSwitchName=x \\".into();
    let fabric = site.build();
    let structure = Structure::of(&fabric);
    let slurm = structure.slurm(structure.hosts());
    let tree = "\
# topology.conf for TopologyPlugin=topology/tree
# leaf-1-1, zed SwitchName=x /
SwitchName=leaf1 Nodes=gpu[01-08]
# leaf-2-1, leaf-2-2
SwitchName=leaf2 Nodes=gpu[09-16]
# leaf-3-1, leaf-3-2
SwitchName=leaf3 Nodes=gpu[17-24]
# leaf-4-1, leaf-4-2
SwitchName=leaf4 Nodes=gpu[25-32]
# spine-1
SwitchName=leaf5 Nodes=ufm
SwitchName=pod1 Switches=leaf[1-2]
SwitchName=pod2 Switches=leaf[3-4]
SwitchName=root Switches=leaf5,pod[1-2]
";
    assert_eq!(slurm.to_string(), tree);
    assert_eq!(slurm.left_out(), ["a=b[1]"]);

    let blocks = structure.slurm(structure.find_hosts("gpu[15-17]").unwrap()).blocks().to_string();
    let lines: Vec<_> = blocks.lines().filter(|line| !line.starts_with('#')).collect();
    assert_eq!(lines, ["BlockName=block1 Nodes=gpu[15-16]", "BlockName=block2 Nodes=gpu17"]);
}

#[test]
fn the_pods_of_one_host_s_rails_are_one_for_slurm() {
    let fabric = plain(Design { pods: 4, pod_by_rail: true, ..Design::SMALL }).build();
    let structure = Structure::of(&fabric);
    let tree = structure.slurm(structure.hosts()).to_string();
    assert!(tree.ends_with("gpu[25-32]\nSwitchName=pod1 Switches=leaf[1-4]\n"), "{tree}");
}
