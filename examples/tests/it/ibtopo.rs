//! `ibtopo`.

use std::fmt::Write;

use crate::scratch::Scratch;

/// Two groups of three hosts on two rails, under two spines. `leaf-4` lacks an uplink.
fn rails() -> String {
    let mut text = String::new();
    for leaf in 1..=4 {
        writeln!(text, "Switch 8 \"S-{:016x}\" # \"MF0;leaf-{leaf}:MQM9700/U1\"", 0x100 + leaf)
            .unwrap();
        for port in 1..=3 {
            let (host, rail) = ((leaf - 1) / 2 * 3 + port, (leaf - 1) % 2);
            let guid = 0x1000 * host + rail;
            writeln!(
                text,
                "[{port}] \"H-{guid:016x}\"[1] # \"gpu0{host} mlx5_{rail}\" lid 0 4xNDR"
            )
            .unwrap();
        }
        for spine in 1..=if leaf == 4 { 1 } else { 2 } {
            let guid = 0x200 + spine;
            writeln!(
                text,
                "[{}] \"S-{guid:016x}\"[{leaf}] # \"spine-{spine}\" lid 0 4xNDR",
                6 + spine
            )
            .unwrap();
        }
    }
    for spine in 1..=2 {
        writeln!(text, "Switch 8 \"S-{:016x}\" # \"spine-{spine}\"", 0x200 + spine).unwrap();
    }
    for (host, rail) in (1..=6).flat_map(|host| [(host, 0), (host, 1)]) {
        writeln!(text, "Ca 1 \"H-{:016x}\" # \"gpu0{host} mlx5_{rail}\"", 0x1000 * host + rail)
            .unwrap();
    }
    text
}

fn scratch() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("rails.topo", rails());
    scratch
}

#[test]
fn the_summary_fits_a_screen() {
    let summary = "\
Switches     6
Pods         1 of 4 leaves and 2 spines
Hosts        6 with 2 adapters
Rails        2
Rail groups  2 of 3 hosts
Cables       19 at 4x NDR
Missing      1 of the uplinks; ibhealth says which

Tier      Switches  Downlinks  Uplinks  Oversubscription
2 spines  2         7          0        -
1 leaves  4         12         7        1.71:1
";
    assert_eq!(scratch().stdout("ibtopo --load-cache rails.topo"), summary);
    assert!(scratch().stdout("ibtopo --sim").contains("1 leaves"));
}

#[test]
fn a_host_list_shows_each_adapter() {
    let table = "\
Host   Adapter  Rail  Switch  Port  Link    Switch GUID
gpu03  mlx5_0   1     leaf-1  3     4x NDR  0x0000000000000101
gpu03  mlx5_1   2     leaf-2  3     4x NDR  0x0000000000000102
gpu04  mlx5_0   1     leaf-3  1     4x NDR  0x0000000000000103
gpu04  mlx5_1   2     leaf-4  1     4x NDR  0x0000000000000104
";
    let scratch = scratch();
    assert_eq!(scratch.stdout("ibtopo --load-cache rails.topo 'gpu[03-04]'"), table);
    assert_eq!(scratch.stdout("ibtopo --load-cache rails.topo GPU03 gpu04"), table);
    let (_, error) = scratch.exits(255, "ibtopo --load-cache rails.topo gpu3");
    assert!(error.contains("no host is called gpu3; the nearest names are gpu03"), "{error}");
    let (_, error) = scratch.exits(255, "ibtopo --sim rails.topo");
    assert!(error.contains("--load-cache"), "{error}");
}

#[test]
fn json_has_the_switches_the_hosts_and_the_missing_cables() {
    let report = scratch().json("ibtopo --load-cache rails.topo --json");
    let leaf = serde_json::json!({
        "name": "leaf-4", "guid": "0x0000000000000104", "tier": 1, "pod": 1,
        "rail": 2, "rail_group": 2, "chassis": null, "plane": 1,
    });
    assert_eq!(report["switches"][3], leaf);
    assert_eq!(report["hosts"][5]["name"], "gpu06");
    assert_eq!(report["hosts"][5]["adapters"][1]["switch"]["name"], "leaf-4");
    assert_eq!(report["missing_cables"][0]["lower"]["port"], 8);
    assert_eq!(report["missing_cables"][0]["upper"]["name"], "spine-2");
}

#[test]
fn slurm_gets_a_tree_or_blocks() {
    let scratch = scratch();
    let tree = scratch.stdout("ibtopo --load-cache rails.topo --slurm");
    let pod =
        "SwitchName=pod-0000000000000201 Switches=leaf-0000000000000101,leaf-0000000000000103";
    assert!(tree.ends_with(&format!("=leaf-0000000000000103 Nodes=gpu[04-06]\n{pod}\n")), "{tree}");
    let blocks = scratch.stdout("ibtopo --load-cache rails.topo --slurm=block 'gpu[02-03]'");
    assert!(
        blocks.ends_with("=block-0000000000000101 Nodes=gpu[02-03]\nBlockSizes=2\n"),
        "{blocks}"
    );
    let (yaml, warning) =
        scratch.exits(0, "ibtopo --load-cache rails.topo --slurm=yaml 'gpu[01-04]'");
    assert!(yaml.contains("block_sizes: [1,2]") && warning.contains("blocks of gpu04 are small"));
    scratch.write("bare.topo", rails().replace("gpu0", "localhost "));
    let (out, error) = scratch.exits(255, "ibtopo --load-cache bare.topo --slurm");
    assert!(out.is_empty() && error.contains("no host with a name"), "{error}");
}

#[test]
fn kubernetes_gets_a_command_for_each_host_whose_name_is_safe() {
    let scratch = scratch();
    scratch.write("odd.topo", rails().replace("gpu01", "$(reboot)").replace("gpu02", "GPU02"));
    let (commands, warning) = scratch.exits(0, "ibtopo --load-cache odd.topo --kubernetes");
    let first = "kubectl label node gpu02 --overwrite \
        network.topology.nvidia.com/leaf=leaf-0000000000000101 \
        network.topology.nvidia.com/spine=pod-0000000000000201 \
        fabric.topograph.run/tier-0=leaf-0000000000000101 \
        fabric.topograph.run/tier-1=pod-0000000000000201";
    assert_eq!((commands.lines().count(), commands.lines().next()), (5, Some(first)));
    assert!(warning.contains("$(reboot) is left out"), "{warning}");
    let report = scratch.json("ibtopo --load-cache odd.topo --json GPU02");
    assert_eq!(report["hosts"][0]["groups"][1], "pod-0000000000000201");
}

#[test]
fn the_written_plan_shows_a_cable_that_was_pulled_since() {
    let scratch = scratch();
    scratch.write("plan.csv", scratch.stdout("ibtopo --load-cache rails.topo --plan"));
    let check = "--expect plan.csv --ignore no-lid,missing-uplink";
    scratch.exits(0, &format!("ibhealth --load-cache rails.topo {check}"));
    let pulled: String =
        rails().split_inclusive('\n').filter(|it| !it.contains("201\"[2]")).collect();
    scratch.write("pulled.topo", pulled);
    let (report, _) = scratch.exits(2, &format!("ibhealth --load-cache pulled.topo {check}"));
    assert!(report.contains("missing-cable"), "{report}");
}

#[test]
fn adaptive_routing_is_shown_when_it_is_asked_for() {
    let scratch = Scratch::new();
    assert!(!scratch.stdout("ibtopo --sim").contains("adaptive"));
    let subnet = "ibsimulate --fat-tree 11 --radix 8 --do 'adaptive-routing leaf-1-2 off' --";
    let screen = scratch.stdout(&format!("{subnet} {} --routes", env!("CARGO_BIN_EXE_ibtopo")));
    assert!(screen.contains("4 with adaptive routing on, 1 with adaptive routing off"), "{screen}");
    let json = scratch.json("ibtopo --sim --routes --json");
    assert_eq!(json["switches"][0]["adaptive_levels"].as_array().unwrap().len(), 16);
}
