//! What ibsim cannot show of `ibqueryerrors`, and what it adds to rdma-core's.

use serde_json::json;

use crate::scratch::Scratch;

const LEAF_4: &str = "0x2c90300a00040";

#[test]
fn one_node_is_chosen_by_guid_or_route() {
    let scratch = Scratch::new();
    scratch.write("demo.json", scratch.stdout("ibnetdiscover --sim --json"));
    let expected = "\
Errors for 0x2c90300a00040 \"leaf-4\"
   GUID 0x2c90300a00040 port ALL: [SymbolErrorCounter == 1834 (1.791K)] [PortRcvErrors == 212 (212.000)]
   GUID 0x2c90300a00040 port 5: [SymbolErrorCounter == 1834 (1.791K)] [PortRcvErrors == 212 (212.000)]

## Summary: 1 nodes checked, 1 bad nodes found
";
    for flags in ["-G", "-S", "--load-cache demo.json -G", "--skip-sl --port-guid"] {
        let (stdout, stderr) = scratch.exits(1, &format!("ibqueryerrors --sim {flags} {LEAF_4}"));
        assert!(stdout.starts_with(expected) && stderr.is_empty(), "{flags}: {stdout}{stderr}");
    }
    let (adapter, _) = scratch.exits(1, "ibqueryerrors --sim -r -G 0x2c90300300021");
    assert!(adapter.contains("7[  ] \"leaf-3\""), "{adapter}");
}

#[test]
fn a_node_that_is_not_there_is_an_error() {
    let scratch = Scratch::new();
    let (stdout, stderr) = scratch.exits(255, "ibqueryerrors --sim -G 0x99");
    assert!(stdout.is_empty() && stderr.contains("GUID 0x0000000000000099"), "{stderr}");
    assert!(scratch.exits(255, "ibqueryerrors --sim -D 0,1,99").1.contains("route 0,1,99"));
}

#[test]
fn old_flags_and_names_still_work() {
    let scratch = Scratch::new();
    let old = "SymbolErrors,RcvErrors,LinkRecovers,XmtWait,RcvSwRelayErrors";
    let (stdout, stderr) = scratch.exits(0, &format!("ibqueryerrors --sim --all -R -s {old}"));
    let new = "SymbolErrorCounter PortRcvErrors LinkErrorRecoveryCounter PortXmitWait";
    assert!(
        stdout.ends_with(&format!("## Suppressed: {new} PortRcvSwitchRelayErrors\n")),
        "{stdout}"
    );
    assert_eq!(stderr, "");
}

#[test]
fn an_unknown_counter_gets_the_nearest_name() {
    let scratch = Scratch::new();
    scratch.write("limits", "# site\nLinkDownCounter=3\n");
    let (_, stderr) =
        scratch.exits(1, "ibqueryerrors --sim -s PortXmitWiat --threshold-file limits");
    assert_eq!(
        stderr,
        "ibqueryerrors: warning: limits:2: no counter is called `LinkDownCounter`; the nearest is LinkDownedCounter\n\
         ibqueryerrors: warning: no counter is called `PortXmitWiat`; the nearest is PortXmitWait\n"
    );
}

#[test]
fn each_error_gets_a_line_of_advice() {
    let (stdout, _) = Scratch::new().exits(1, "ibqueryerrors --sim -a");
    let advised =
        stdout.lines().filter_map(|line| line.trim().strip_prefix("Advice on ")?.split_once(": "));
    let counters: Vec<_> =
        advised.filter(|(_, advice)| !advice.is_empty()).map(|(name, _)| name).collect();
    assert_eq!(
        counters,
        ["PortXmitWait", "SymbolErrorCounter", "PortRcvErrors", "LinkErrorRecoveryCounter"]
    );
}

#[test]
fn nodes_that_have_gone_since_the_cache_are_counted_and_named() {
    let scratch = Scratch::new();
    scratch.write("lone.topo", "Ca 1 \"H-0002c90300100010\"\n[1] \"S-0002c90300a00010\"[1]\n");
    let (stdout, stderr) =
        scratch.exits(255, "ibqueryerrors --sim=lone.topo --load-cache mixed.topo --router");
    assert!(stdout.contains("##          2 PMA query failures\n"), "{stdout}");
    assert!(stderr.contains("\"gateway\": NodeInfo at LID 7: no answer"), "{stderr}");
}

#[test]
fn json_names_both_ends_and_what_is_saturated() {
    let (stdout, _) = Scratch::new().exits(1, "ibqueryerrors --sim --json --ca");
    let report: serde_json::Value = serde_json::from_str(&stdout).unwrap();
    let port = &report["ports"][0];
    assert_eq!(
        (&port["node"]["name"], &port["peer"]["node"]["name"]),
        (&json!("storage-2 mlx5_0"), &json!("leaf-3"))
    );
    assert_eq!(port["counters"]["LinkErrorRecoveryCounter"], 255);
    assert_eq!(port["saturated"], json!(["LinkErrorRecoveryCounter"]));
    assert_eq!((&report["summary"]["bad_ports"], &report["failures"]), (&json!(1), &json!([])));
}

#[test]
fn a_host_whose_lid_has_changed_keeps_its_own_errors() {
    let scratch = Scratch::new();
    let saved = scratch.stdout("ibnetdiscover --sim");
    let swapped = saved.replace("lid 34 ", "lid ? ").replace("lid 35 ", "lid 34 ");
    scratch.write("old.topo", swapped.replace("lid ? ", "lid 35 "));
    let (stdout, stderr) = scratch.exits(1, "ibqueryerrors --sim --load-cache old.topo");
    assert_eq!(stdout, scratch.exits(1, "ibqueryerrors --sim").0);
    assert!(stderr.contains("out of date: 2 of its LIDs have changed"), "{stderr}");
}

#[test]
fn verbose_is_silent_on_a_fabric_that_answers() {
    let flags = "--verbose --details --suppress-common --data --report-port --switch --ca";
    assert_eq!(Scratch::new().exits(1, &format!("ibqueryerrors --sim {flags}")).1, "");
}

#[test]
fn of_two_nodes_with_one_guid_the_one_that_was_not_read_is_named() {
    let scratch = Scratch::new();
    scratch.write("twins.json", crate::routes::twin_switches());
    let (_, stderr) = scratch.exits(255, "ibqueryerrors --sim=twins.json");
    let unread = stderr.lines().find(|line| line.contains("not read"));
    assert!(unread.is_some_and(|line| line.contains("\"second\"")), "{stderr}");
}

#[test]
fn a_fabric_that_was_not_checked_whole_does_not_pass() {
    let (scratch, tool) = (Scratch::new(), env!("CARGO_BIN_EXE_ibqueryerrors"));
    let run = |status, changes: &str, flags: &str| {
        let line = format!("ibsimulate --fat-tree 16 --radix 8 {changes} -- {tool} -t 20 {flags}");
        let (stdout, stderr) = scratch.exits(status, &line);
        assert!(!stdout.contains("not checked"), "{stdout}");
        stdout + &stderr
    };
    let (silent, errors) = ("--do 'silence leaf-1-2'", "--do 'set leaf-1-3 1 symbol_error 9'");
    assert!(!run(0, "", "").contains("not checked"));
    assert!(run(255, silent, "").contains(" 4 ports lead to nodes that were not checked\n"));
    assert!(run(255, silent, "--json").contains("unexplored_ports"));
    run(1, &format!("{silent} {errors}"), "");
    // This spine was read whole, although its neighbour is silent.
    run(0, silent, "-r -D 0,1,5");
}

/// The report is larger than a pipe, so the switch falls silent before anything is cleared.
#[test]
fn a_clearing_that_fails_shows_in_the_status() {
    let (scratch, tools) = (Scratch::new(), env!("CARGO_BIN_EXE_ibtools"));
    for (change, status) in [("revive", "0"), ("silence", "255")] {
        let clear = format!("{tools} ibqueryerrors -t 50 --counters --json -K; echo $? > status");
        let meanwhile = format!("head -c 1; {tools} ibsimulate --do '{change} leaf-1-2'; cat");
        scratch.write("script", format!("({clear}) | ({meanwhile})"));
        let line = "ibsimulate --fat-tree 128 --do 'set leaf-1-2 1 PortXmitData 9' -- sh script";
        let stderr = scratch.exits(0, line).1;
        assert_eq!(scratch.read("status").trim(), status, "{stderr}");
        assert_eq!(stderr.contains("were not cleared"), status != "0", "{stderr}");
    }
}
