//! `ibhealth --nodes`, and nodes by their short names.

use serde_json::{Value, json};

use crate::scratch::Scratch;

const NAMED: &str = r#"
Switch 8 "S-0002c90300a00010" # "MF0;leaf1-2:MQM8700/U1" enhanced port 0 lid 2 lmc 0
[1] "H-0002c90300100010"[1](2c90300100011) # "admin" lid 1 4xHDR
[2] "H-0002c90300200010"[1](2c90300200011) # "gpu09.example.org mlx5_0" lid 3 4xHDR
[3] "H-0002c90300200020"[1](2c90300200021) # "gpu09.example.org mlx5_1" lid 4 4xHDR
[4] "H-0002c90300300010"[1](2c90300300011) # "gpu24 HCA-1 " lid 5 4xHDR
[5] "H-0002c90300400010"[1](2c90300400011) # "clone mlx5_0" lid 6 4xHDR
[6] "H-0002c90300400020"[1](2c90300400021) # "clone mlx5_0" lid 7 4xHDR
"#;

fn named() -> Scratch {
    let scratch = Scratch::new();
    let mut text = NAMED.to_owned();
    // Each adapter gets the record that says the same from its end.
    for line in NAMED.lines().filter(|line| line.starts_with('[')) {
        let parts: Vec<_> = line.split('"').collect();
        let (port, node, name) = (parts[0].trim(), parts[1], parts[3]);
        let own = parts[2].trim_end_matches([' ', '#']);
        let lid = parts[4].trim().trim_end_matches(" 4xHDR");
        text += &format!("\nCa 1 \"{node}\" # \"{name}\"\n");
        text += &format!(
            "{own} \"S-0002c90300a00010\"{port} # {lid} lmc 0 \"MF0;leaf1-2:MQM8700/U1\" lid 2 4xHDR\n"
        );
    }
    scratch.write("named.topo", text);
    scratch
}

#[test]
fn a_job_is_judged_and_ranked_by_its_own_links() {
    let scratch = Scratch::new();
    scratch.write("demo.json", scratch.stdout("ibnetdiscover --sim --json"));
    for source in ["--sim", "--sim --load-cache demo.json"] {
        let line = format!("ibhealth {source} --nodes 'gpu-[4-5]' --interval 0.01 --json");
        let report: Value = serde_json::from_str(&scratch.exits(1, &line).0).unwrap();
        let findings = report["findings"].as_array().unwrap();
        assert_eq!(
            findings.iter().map(|finding| &finding["id"]).collect::<Vec<_>>(),
            ["link-degraded:0x0002c90300a00020/11", "counter-threshold:0x0002c90300250030/1"]
        );
        let job = &report["job"];
        assert_eq!(
            [&job["hosts"], &job["leaves"], &job["pods"], &job["paths"]],
            [&json!(["gpu-4", "gpu-5"]), &json!(4), &json!(1), &json!("shortest")]
        );
        assert_eq!(job["links"].as_array().unwrap().len(), 8 + 16);
        assert_eq!(job["links"][0]["errors_per_second"], 0.0);
    }
    let report = scratch.stdout("ibhealth --sim --nodes gpu-1 --routes");
    let headline = "OK: no fault found (1 host on 4 leaves in 1 pod, 1 rail group; 4 switches,";
    assert!(report.starts_with(headline), "{report}");
    let (report, _) = scratch.exits(2, "ibhealth --sim --nodes 'gpu-[5-7]'");
    assert!(report.contains("gpu-7 is not in the fabric"), "{report}");
    let (_, error) = scratch.exits(3, "ibhealth --sim --nodes gpu-7");
    assert!(error.contains("no host is called gpu-7; the nearest names are gpu-1"), "{error}");
}

#[test]
fn a_job_follows_saved_routes_as_it_does_the_switches() {
    let scratch = Scratch::new();
    let links = |flags: &str| {
        let line = format!(
            "ibhealth --sim --nodes gpu-1,gpu-2 --ignore link-degraded,slower-than-siblings --json {flags}"
        );
        let output = scratch.command(&line).output().unwrap();
        let report: Value = serde_json::from_slice(&output.stdout).unwrap();
        [&report["verdict"], &report["job"]["paths"], &report["fabric"]["links"]].map(Value::clone)
    };
    scratch.write("all", scratch.stdout("dump_fts --sim"));
    scratch.write("one", scratch.stdout("ibroute --sim 2"));
    assert_eq!(links("--route-file all"), links("--routes"));
    assert_eq!(links("--routes")[..2], [json!("healthy"), json!("tables")]);
    assert_eq!(links("--route-file one"), [json!("unknown"), json!("shortest"), json!(24)]);
}

#[test]
fn a_job_whose_links_cannot_be_read_is_not_healthy() {
    let scratch = named();
    let line = "ibhealth --load-cache named.topo -C no-such-device --nodes gpu09,gpu24";
    let (report, warning) = scratch.exits(3, line);
    assert!(report.starts_with("UNKNOWN: could not check: no counters were read (2 hosts"));
    assert!(warning.contains("only the saved fabric is checked"), "{warning}");
}

#[test]
fn a_node_goes_by_its_short_names() {
    let scratch = named();
    for (name, lid) in [
        ("leaf1-2", 2),
        ("LEAF1-2", 2),
        ("'Leaf 01-2'", 2),
        ("gpu24", 5),
        ("gpu24.example.org", 5),
        ("'gpu24  hca-1'", 5),
        ("gpu09/mlx5_1", 4),
        ("'gpu09.example.org mlx5_0'", 3),
    ] {
        let found = scratch.json(&format!("ibaddr --sim=named.topo --json {name}"));
        assert_eq!(found["lid_start"], lid, "{name}");
    }
    assert!(scratch.stdout("perfquery --sim=named.topo leaf1-2 4").contains("Lid 2 port 4"));
    assert_eq!(scratch.stdout("saquery --sim=named.topo -L gpu09"), "3\n4\n");
    for (name, cause) in [
        ("gpu09", r#""gpu09.example.org mlx5_0" (LID 3), "gpu09.example.org mlx5_1" (LID 4)"#),
        ("'clone mlx5_0'", r#"2 nodes have that name: "clone mlx5_0" (LID 6), "clone"#),
        ("gpu90", "the nearest are gpu09"),
        ("leaf1-2.5", "no node is called"),
        ("gpu09.example.net", "no node is called"),
    ] {
        let (_, error) = scratch.exits(255, &format!("perfquery --sim=named.topo {name}"));
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn a_path_starts_at_a_hosts_first_adapter_or_keeps_to_a_rail() {
    let scratch = named();
    let (path, note) = scratch.exits(0, "ibtracert --sim=named.topo gpu09 gpu24");
    assert_eq!(path, scratch.stdout("ibtracert --sim=named.topo 3 5"));
    assert!(note.contains(r#"gpu09 has 2 adapters; using "gpu09.example.org mlx5_0""#), "{note}");
    let path = scratch.json("ibtracert --sim --json gpu-1 gpu-2/mlx5_3");
    assert_eq!(path["paths"][0]["source"]["name"], "gpu-1 mlx5_3");
    scratch.exits(255, "ibtracert --sim=named.topo clone gpu24");
    scratch.write("names", "0x0002c90300a00010 \"top\"\n");
    let path = scratch.stdout("ibtracert --sim=named.topo --node-name-map names admin top");
    assert!(path.contains("To switch"), "{path}");
}

#[test]
fn a_ports_file_keeps_quoted_names_whole() {
    let scratch = Scratch::new();
    scratch.write("pairs", "\"gpu-1 mlx5_0\"\t'gpu-6 mlx5_3' # it's slow\r\n8 \"gpu-6 mlx5_3\"\n");
    let path = scratch.stdout("ibtracert --sim 8 31");
    let both = format!("{path}{path}2 lid/guid pairs processed from pairs\n");
    assert_eq!(scratch.stdout("ibtracert --sim --ports-file pairs"), both);
    scratch.write("pairs", "8 31\n\"gpu-1 mlx5_0 31\n");
    let (_, error) = scratch.exits(255, "ibtracert --sim --ports-file pairs");
    assert!(error.contains("pairs:2: a \" is not closed"), "{error}");
}

#[test]
fn each_hop_shows_its_rate_and_errors() {
    let scratch = Scratch::new();
    let path = scratch.stdout("ibtracert --sim --rates gpu-3/mlx5_2 gpu-5/mlx5_3");
    let links: Vec<_> = path.lines().filter_map(|line| line.strip_prefix("    ")).collect();
    assert_eq!(
        links,
        [
            "2x NDR, 200 Gb/s of 400 enabled; no errors",
            "4x NDR, 400 Gb/s; no errors",
            "4x NDR, 400 Gb/s; no errors",
            "4x NDR, 400 Gb/s; sender: PortRcvErrors 212, SymbolErrorCounter 1834",
        ]
    );
    let path = scratch.json("ibtracert --sim --rates --json gpu-5/mlx5_3 leaf-4");
    assert_eq!(path["paths"][0]["hops"][0]["link"]["entry_errors"]["PortRcvErrors"], 212);
}

#[test]
fn host_lists_add_up() {
    let line = "ibhealth --sim --brief --nodes gpu-5 --nodes gpu-1";
    assert!(Scratch::new().exits(1, line).0.contains("counter-threshold leaf-4/5"));
}

#[test]
fn a_host_that_is_absent_stops_no_tool() {
    for tool in ["ibtopo --slurm", "ibphy", "ibtop -n 1 --interval 0.01"] {
        let (out, warning) = Scratch::new().exits(0, &format!("{tool} --sim 'gpu-[1-2,7]'"));
        assert!(out.contains("gpu-") && warning.contains("left out: gpu-7"), "{tool}: {warning}");
    }
}
