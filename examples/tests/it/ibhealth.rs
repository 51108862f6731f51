mod over_time;

use serde_json::json;

use crate::scratch::Scratch;

/// What whoever runs a host may call it.
const AWKWARD: &str = "</script><b>\"x\" 'y' &lt; \\N\nz\\";

/// Saves the demo fabric as `demo.json`, and as `awkward.json` with a faulty switch renamed.
fn saved_demo() -> Scratch {
    let scratch = Scratch::new();
    let snapshot = scratch.stdout("ibnetdiscover --sim --json");
    scratch.write("awkward.json", snapshot.replace("\"leaf-3\"", &json!(AWKWARD).to_string()));
    scratch.write("demo.json", snapshot);
    scratch
}

#[test]
fn the_demo_shows_its_planted_faults_and_nothing_else() {
    let (report, _) = Scratch::new().exits(1, "ibhealth --sim --routes --json");
    let report: serde_json::Value = serde_json::from_str(&report).unwrap();
    let findings = report["findings"].as_array().unwrap();
    assert_eq!(
        findings.iter().map(|finding| &finding["id"]).collect::<Vec<_>>(),
        [
            "link-degraded:0x0002c90300230020/1",
            "link-degraded:0x0002c90300a00020/11",
            "counter-saturated:0x0002c90300300020/1",
            "counter-threshold:0x0002c90300250030/1",
        ]
    );
    let host = json!({"name": "gpu-3 mlx5_2", "guid": "0x0002c90300230020", "port": 1, "node": "0x0002c90300230020"});
    assert_eq!(findings[0]["ends"][1], host);
    assert_eq!(report["congestion"][0]["wait_ticks"], 2_914_003_417_u64);
}

#[test]
fn the_exit_status_and_first_line_are_a_monitoring_plugins() {
    let scratch = saved_demo();
    let quiet = "--ignore link-degraded,slower-than-siblings";
    for (status, start, flags) in [
        (0, "OK: no fault found (6 switches,", &*format!("--load-cache demo.json {quiet}")),
        (1, "WARNING: 2 warnings", "--load-cache demo.json"),
        (2, "CRITICAL: ", "--sim=mixed.topo --expect demo.json"),
        (3, "", "--sim=mixed.topo --expect demo.json mixed.topo"),
        (3, "UNKNOWN: could not check", &format!("--load-cache demo.json --routes {quiet}")),
        (3, "", "--load-cache absent"),
        (3, "", "--sim --ignore no-such-check"),
        (3, "", "--no-such-flag"),
    ] {
        let (out, errors) = scratch.exits(status, &format!("ibhealth {flags}"));
        assert!(out.starts_with(start) && out.is_empty() != errors.is_empty(), "{out}{errors}");
    }
}

#[test]
fn the_host_is_checked_from_sysfs() {
    let scratch = Scratch::new();
    let port = "class/infiniband/mlx5_0/ports/1";
    std::fs::create_dir_all(scratch.path(port)).unwrap();
    scratch.write(&format!("{port}/state"), "4: ACTIVE\n");
    scratch.write(&format!("{port}/rate"), "200 Gb/sec (4X HDR)\n");
    for (status, flags) in [
        (0, "--expect-ports 1 --expect-rate 200"),
        (2, "--expect-rate 400Gb/s"),
        (2, "--expect-ports 2"),
        (2, "--expect-ports 1 -C mlx5_1"),
        (3, "-C mlx5_1"),
    ] {
        scratch.exits(status, &format!("ibhealth --host --sysfs . {flags}"));
    }
}

#[test]
fn a_description_stays_text() {
    let (scratch, shown) = (saved_demo(), AWKWARD.replace('\n', " "));
    let (text, _) = scratch.exits(1, "ibhealth --load-cache awkward.json");
    assert!(text.contains(&format!("warning link-degraded: {shown} port 3")), "{text}");

    let (report, _) = scratch.exits(1, "ibhealth --load-cache awkward.json --json --html a.html");
    let report: serde_json::Value = serde_json::from_str(&report).unwrap();
    assert_eq!(report["findings"][0]["ends"][0]["name"], shown);
    let page = scratch.read("a.html");
    assert_eq!((page.matches("</script>").count(), page.contains("<b>\"x")), (2, false));
}

#[test]
fn a_state_file_makes_each_error_news_once() {
    let scratch = Scratch::new();
    let run =
        "ibhealth --sim --state state.json --brief --ignore link-degraded,slower-than-siblings";
    let first = "WARNING: counter-saturated storage-2 mlx5_0/1; counter-threshold leaf-4/5; not checked: error growth (--interval), bit errors (--phy), routes (--routes)\n";
    assert_eq!(scratch.exits(1, run).0, first);
    let second = scratch.exits(1, run).0;
    assert!(second.starts_with("WARNING: counter-saturated storage-2 mlx5_0/1; not"), "{second}");

    // A local port that sees nothing must not make the old errors new again.
    let state = scratch.read("state.json");
    scratch.write("alone.topo", "Ca 1 \"H-0000000000000010\"\n");
    scratch.exits(2, "ibhealth --sim=alone.topo --state state.json");
    assert_eq!(scratch.read("state.json"), state);
}

#[test]
fn a_state_file_that_is_something_else_is_refused_and_kept() {
    let scratch = saved_demo();
    scratch.write("cut.json", "{\"format\":");
    for name in ["demo.json", "cut.json"] {
        let before = scratch.read(name);
        let (_, errors) = scratch.exits(3, &format!("ibhealth --sim --state {name}"));
        assert!(errors.contains(name), "{errors}");
        assert_eq!(scratch.read(name), before);
    }
}

#[test]
fn the_first_line_says_what_was_not_looked_at_and_which_flag_would() {
    let scratch = saved_demo();
    for (flags, gaps) in [
        ("--sim", "error growth (--interval), bit errors (--phy), routes (--routes)"),
        ("--sim --interval 0.01 --routes", "bit errors (--phy)"),
        (
            "--load-cache demo.json",
            "error counters, error growth, bit errors, routes (--route-file)",
        ),
    ] {
        let (text, _) = scratch.exits(1, &format!("ibhealth {flags}"));
        let headline = text.lines().next().unwrap();
        assert!(headline.contains(&format!("; not checked: {gaps}")), "{headline}");
        assert!(!text.contains("Skipped") && text.ends_with("; -v lists them\n"), "{text}");
    }
    let (text, log) = scratch.exits(1, "ibhealth --sim -v");
    assert!(text.contains("Skipped, as no forwarding tables were read: route-loop"), "{text}");
    assert!(!log.contains('{'), "{log}");
}

#[test]
fn the_hosts_of_a_dead_leaf_are_listed_in_the_order_of_their_numbers() {
    let site = "ibsimulate --rail-optimised 64 --do 'power-off leaf-1-3'";
    let line = format!("{site} -- '{}'", env!("CARGO_BIN_EXE_ibhealth"));
    let report = Scratch::new().exits(2, &line).0;
    assert!(report.contains("32 hosts have lost mlx5_2 on rail 3: node-[1-32]\n"), "{report}");
}

#[test]
fn the_first_line_counts_boxes_and_the_json_chips() {
    let tool = env!("CARGO_BIN_EXE_ibhealth");
    let line = format!("ibsimulate --fat-tree 16 --radix 8 --speed XDR -- {tool} --json");
    let report = Scratch::new().json(&line);
    assert!(report["headline"].as_str().unwrap().contains("(6 switches, 16 adapters"), "{report}");
    assert_eq!(report["fabric"]["switches"], 24);
}
