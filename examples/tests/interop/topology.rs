//! `ibnetdiscover`, `iblinkinfo` and the node lists.

use crate::lab::Lab;

const NAMES: &str = "--node-name-map {data}/names.map";

fn same_with_each(lab: &mut Lab, tool: &str, flags: &[&str]) {
    for flags in flags {
        let line = format!("{tool} {flags}");
        assert_ne!(lab.same(&line).stdout, "", "{line}");
    }
}

#[test]
fn ibnetdiscover() {
    let flags =
        ["", "-f", "-p", "-l", "-H", "-S", "-R", "-l -S", "-g", "-o 1 -C ibsim0 -P 1", NAMES];
    same_with_each(&mut Lab::start(), "ibnetdiscover", &flags);
}

#[test]
fn iblinkinfo() {
    let mut lab = Lab::start();
    let whole = ["", "-l", "-d", "-p", "-l -p", "--switches-only", "--cas-only", NAMES];
    same_with_each(&mut lab, "iblinkinfo", &whole);
    same_with_each(&mut lab, "iblinkinfo", &["-D 0", "-D 0,1,7"]);
    // Debian's version scans from a GUID by combined routes, on which ibsim hangs.
    let by_guid = lab.ours("iblinkinfo -S 0x2c90300a00020");
    assert_eq!(by_guid.stdout, lab.theirs("iblinkinfo -D 0,1,7").stdout);
}

#[test]
fn node_lists() {
    let mut lab = Lab::start();
    lab.ours("ibnetdiscover ours.topo");
    for tool in ["ibhosts", "ibswitches", "ibrouters", "ibnodes"] {
        same_with_each(&mut lab, tool, &["", "ours.topo"]);
    }
}

#[test]
fn failures() {
    let mut lab = Lab::start();
    for line in [
        "ibnetdiscover -C mlx5_9",
        "ibnetdiscover -t 0",
        "ibnetdiscover --diffcheck colour",
        "ibnetdiscover --load-cache absent",
        "iblinkinfo -C mlx5_9",
        "iblinkinfo --load-cache absent",
        "ibhosts absent",
    ] {
        assert_ne!(lab.same(line).status, 0, "{line}");
    }
}

#[test]
fn caches_and_diffs() {
    let mut lab = Lab::start();
    lab.theirs("ibnetdiscover --cache theirs");
    lab.ours("ibnetdiscover --cache ours");
    for tool in ["ibnetdiscover", "iblinkinfo"] {
        same_with_each(&mut lab, tool, &["--load-cache theirs", "--load-cache ours"]);
    }

    lab.rewire(r#"Unlink "S-0002c90300a00020"[5]"#);
    lab.rewire(r#"Unlink "H-0002c90300100020"[2]"#);
    lab.ours("ibnetdiscover --cache smaller");
    let both_ways = ["--diff theirs", "--diff smaller --load-cache ours"];
    same_with_each(&mut lab, "ibnetdiscover", &both_ways);
    same_with_each(&mut lab, "ibnetdiscover --diff theirs", &["-f", "--diffcheck ca,port"]);
    same_with_each(&mut lab, "iblinkinfo", &both_ways);
    same_with_each(&mut lab, "iblinkinfo --diff theirs", &["-l", "--diffcheck state"]);
    same_with_each(&mut lab, "iblinkinfo", &["-d --filterdownports theirs"]);
}

#[test]
fn the_links_of_iblinkinfo_and_of_opensm_load_as_those_of_ibnetdiscover() {
    let mut lab = Lab::configured("log_flags 0x43\ndump_files_dir .\n");
    let ports = |saved: &str| {
        let fabric = ibnetdisc::format::Reader::new().read(saved.as_bytes()).unwrap();
        let mut ports = Vec::from_iter(fabric.ports().filter_map(|port| {
            let (node, peer) = (port.node(), port.peer()?);
            let near =
                (port.guid(), port.number(), port.lid(), node.is_switch(), node.description());
            let link = (port.width(), port.speed());
            Some(format!("{near:?} {link:?} {:?} {}", peer.guid(), peer.number()))
        }));
        ports.sort();
        ports
    };
    let expected = ports(&lab.theirs("ibnetdiscover").stdout);
    assert_eq!(expected.len(), 20);
    for line in ["iblinkinfo", "iblinkinfo -l -p"] {
        assert_eq!(ports(&lab.theirs(line).stdout), expected, "{line}");
    }
    assert_eq!(ports(&std::fs::read_to_string(lab.path("opensm-subnet.lst")).unwrap()), expected);
}

#[test]
fn text_with_problems_serves_ibsim_and_the_scripts_of_rdma_core() {
    let mut lab = Lab::start();
    lab.stop_manager();
    lab.console(r#"Error "S-0002c90300a00030" 100"#);
    lab.ours("ibnetdiscover -t 50 partial.topo");
    let text = std::fs::read_to_string(lab.path("partial.topo")).unwrap();
    assert!(text.contains("\n# Discovery problem: no_answer"), "{text}");
    let nodes = lab.same("ibnodes partial.topo").stdout;
    assert!(nodes.contains("leaf-b") && !nodes.contains("edge"), "{nodes}");
    let served = Lab::serve(&lab.path("partial.topo")).theirs("ibnodes").stdout;
    assert_eq!(served.lines().count(), nodes.lines().count(), "{served}");
}
