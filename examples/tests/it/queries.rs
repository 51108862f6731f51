//! perfquery, sminfo, smpquery, smpdump and ibportstate, on what ibsim cannot show.

use ibmad::Client;
use ibmad::agent::PerformanceAgent;
use ibmad::types::{Guid, Lid};
use ibmad::wire::pma::{Capabilities, PortCounters, PortCountersExtended};
use ibmad::wire::smp::{PortInfo, SmInfo, SmState};
use ibmad::wire::{Layout, MadHeader, Method};
use ibnetdisc::sim::Simulator;
use serde_json::json;

use crate::scratch::{MIXED, Scratch, streams};

/// The Sets in the capture that the last command wrote to `mads`.
fn sets(scratch: &Scratch) -> Vec<(MadHeader, Vec<u8>)> {
    // The headers of the file; of a record; and of ERF, the link, the transport and the datagram.
    let (file_header, record_header, packet_headers) = (24, 16, 16 + 8 + 12 + 8);
    let capture = std::fs::read(scratch.path("mads")).unwrap();
    let (mut rest, mut mads) = (&capture[file_header..], Vec::new());
    while !rest.is_empty() {
        let length = u32::from_ne_bytes(rest[8..12].try_into().unwrap()) as usize;
        let mad = &rest[record_header + packet_headers..record_header + length];
        mads.push((*MadHeader::from_bytes(mad).unwrap(), mad[64..].to_vec()));
        rest = &rest[record_header + length..];
    }
    assert!(!mads.is_empty() && mads.iter().all(|(header, _)| header.base_version() == 1));
    mads.retain(|(header, _)| header.method() == Method::SET);
    mads
}

#[track_caller]
fn sets_of(scratch: &Scratch, status: i32, line: &str) -> Vec<(MadHeader, Vec<u8>)> {
    scratch.exits(status, &format!("{line} --sim --pcap mads"));
    sets(scratch)
}

#[test]
fn only_the_words_that_ask_for_a_set_send_one() {
    let scratch = Scratch::new();
    for (status, line, count) in [
        (0, "perfquery 2 1 0xffff", 0),
        (0, "perfquery -c -R 2 1", 0),
        (0, "perfquery -r 2 1", 1),
        (0, "perfquery -R -l -a 2", 13),
        (0, "perfquery -R -X 2 1", 1),
        (255, "perfquery -r 2 1,99,2", 2),
        (255, "perfquery -r -a 2 1,99,2", 0),
        (0, "sminfo -p 3 -s 0 1", 0),
        (0, "sminfo 1 0", 0),
        (0, "smpdump 1 0x15", 0),
        (0, "ibportstate 2 1", 0),
        (0, "ibportstate 2 1 query", 0),
        (0, "ibportstate 2 1 on", 0),
        (255, "ibportstate 2 1 on width 1", 0),
        (255, "ibportstate 2 1 mkeyprot 1", 0),
        (255, "ibportstate 2 1 fdr10 1 disable", 0),
        (0, "ibportstate 2 1 width 1 reset", 1),
    ] {
        assert_eq!(sets_of(&scratch, status, line).len(), count, "{line}");
    }
}

#[test]
fn counters_whose_values_reach_nobody_are_not_cleared() {
    let scratch = Scratch::new();
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let mut tool = scratch.command("perfquery -r 2 1 --sim --pcap mads");
    streams(141, tool.stdout(writer).output().unwrap());
    assert!(sets(&scratch).is_empty());
}

#[test]
fn a_mask_clears_only_the_wide_counters_that_it_names() {
    let scratch = Scratch::new();
    for (mask, expected) in [("", (0xff, 0x3fff)), ("0x3", (3, 0)), ("0x10000", (0, 1))] {
        let sets = sets_of(&scratch, 0, &format!("perfquery -x -R 5 5 {mask}"));
        let sent = PortCountersExtended::from_bytes(&sets[0].1).unwrap();
        assert_eq!((sent.counter_select(), sent.counter_select2()), expected, "{mask}");
    }
}

#[test]
fn wide_error_counters_are_shown_and_summed() {
    let scratch = Scratch::new();
    let screen = scratch.stdout("perfquery --sim -x 5 5");
    assert!(screen.contains("CapMask2: 0x0000002)\n"), "{screen}");
    assert!(screen.contains("\nSymbolErrorCounter:..............1834\n"), "{screen}");

    let fields = |flags: &str| {
        let report = scratch.json(&format!("perfquery --sim --json -x {flags}"));
        Vec::from_iter(report["readings"].as_array().unwrap().iter().map(|it| it["fields"].clone()))
    };
    let (each, sum) = (fields("-l 5 1-6"), fields("-a 5 1-6"));
    for name in ["SymbolErrorCounter", "PortXmitData"] {
        let total: u64 = each.iter().map(|port| port[name].as_u64().unwrap()).sum();
        assert!(total > 0 && sum[0][name] == total, "{name}");
    }
    let narrow = scratch.json("perfquery --sim --json 5 5");
    assert_eq!(narrow["readings"][0]["saturated"][0], "PortXmitData");
}

#[test]
fn qp1_dropped_is_the_real_count_where_the_agent_has_one() {
    let mut counters = PortCounters::default();
    counters.set_qp1_dropped(2);
    counters.set_vl15_dropped(5);
    let (sim, node) = (Simulator::demo(), Guid::new(0x0002_c903_00a0_0010));
    let mut client = Client::new(sim.attach_origin().unwrap());
    for (has, shown, known) in
        [(Capabilities::QP1_DROPPED, 2, json!(2)), (Capabilities::empty(), 5, json!(null))]
    {
        sim.set_performance_capabilities(node, has).unwrap();
        let agent = client.run(PerformanceAgent::get(Lid::new(2))).unwrap();
        let mut report = ibtools::tools::perfquery::screen::Report::new(&agent);
        report.add_counters(1, &counters);
        assert!(
            report.to_string().contains(&format!("QP1Dropped:......................{shown}\n"))
        );
        assert_eq!(json!(report)["readings"][0]["fields"]["QP1Dropped"], known);
        assert_eq!(report.warning().is_some(), known.is_null());
    }
}

#[test]
fn one_bad_port_does_not_lose_the_others() {
    let (screen, errors) = Scratch::new().exits(255, "perfquery --sim 2 99,1-2");
    assert_eq!(screen.matches("# Port counters").count(), 2);
    assert!(errors.contains("cannot read port 99"), "{errors}");
}

#[test]
fn an_order_to_a_manager_carries_the_flags() {
    let scratch = Scratch::new();
    let sets = sets_of(&scratch, 0, "sminfo -p 9 -s 3 -a 77 1 4");
    let (header, sent) = (sets[0].0, SmInfo::from_bytes(&sets[0].1).unwrap());
    let got = (header.modifier(), sent.priority(), sent.sm_state(), sent.act_count());
    assert_eq!(got, (4, 9, SmState::MASTER, 77));
    assert_eq!(scratch.json("sminfo --sim --json")["state_name"], "Master");
}

#[test]
fn combined_routes_reach_the_neighbour_of_a_switch() {
    let scratch = Scratch::new();
    let screen = scratch.stdout("smpquery --sim=mixed.topo -c portinfo 11 0,5 4");
    assert!(screen.starts_with("# Port info: Lid 11 DR path slid 1; dlid 65535; 0,5 port 4\n"));
    let name = scratch.json("smpquery --sim=mixed.topo --json -c nd 11 0,5,2");
    assert_eq!(name, json!({"lid": 11, "route": "0,5,2", "description": "slow-1 qib0"}));

    let link = scratch.json("ibportstate --sim=mixed.topo --json 12 1");
    let peer = ["node_guid", "number", "speed"].map(|key| link["peer"][key].clone());
    assert_eq!(peer, [json!("0x0002c90300100030"), json!(2), json!("FDR10")]);
    assert_eq!(link["warnings"], json!([]));
}

#[test]
fn a_link_below_what_both_ends_allow_is_a_warning() {
    let scratch = Scratch::new();
    assert!(scratch.exits(0, "ibportstate --sim 4 3").1.contains("runs at 2x; both ends have 4x"));
    assert!(scratch.exits(0, "ibportstate --sim 3 11").1.contains("at HDR; both ends have NDR"));
}

#[test]
fn xdr_is_shown_and_can_be_set() {
    let scratch = Scratch::new();
    scratch.write("xdr.topo", MIXED.replace("4xHDR", "4xXDR"));
    let active = "\nLinkSpeedExtActive2:.............212.5 Gbps\n";
    assert!(scratch.stdout("smpquery --sim=xdr.topo portinfo 10 7").contains(active));
    assert_eq!(scratch.stdout("ibportstate --sim=xdr.topo 10 7").matches(active).count(), 2);
    assert!(!scratch.stdout("ibportstate --sim=mixed.topo 10 7").contains("Active2"));
    assert_eq!(scratch.json("ibportstate --sim=xdr.topo --json 10 7")["peer"]["speed"], "XDR");

    scratch.stdout("ibportstate --sim=xdr.topo --pcap mads 10 7 espeed2 1");
    let sets = sets(&scratch);
    assert_eq!(PortInfo::from_bytes(&sets[0].1).unwrap().link_speed_ext_enabled2(), 1);
}

#[test]
fn keys_are_shown_only_on_request() {
    let scratch = Scratch::new();
    for format in ["", "--json"] {
        let line = format!("ibportstate --sim {format} 8 1 mkey 0x5ec2e7");
        assert!(!scratch.stdout(&line).contains("5ec2e7"));
        assert!(scratch.stdout(&format!("{line} -K")).contains("0x00000000005ec2e7"));
    }
    assert!(scratch.json("smpquery --sim --json pi 8")["fields"]["Mkey"].is_null());

    let mut header = MadHeader::default();
    for (attribute, hidden) in [(0x15, "xxxx xxxx xxxx xxxx 4141 "), (0x20, "4141 xxxx xxxx")] {
        header.set_attribute_id(attribute);
        let dump = |as_text, show_keys| {
            ibtools::tools::smpdump::screen::Report::new(&header, [0x41; 64], as_text, show_keys)
                .to_string()
        };
        assert!(dump(false, false).contains(hidden) && dump(true, false).contains("xxxxxxxxAAAA"));
        assert!(!dump(false, true).contains('x'));
    }
}

#[test]
fn bad_words_name_their_cause() {
    let scratch = Scratch::new();
    for (line, cause) in [
        ("ibportstate 2 1 speed fast", "bad speed \"fast\""),
        ("ibportstate 2 1 disable lid 0xc000", "Lid takes 1 to 49151"),
        ("ibportstate 2 1 speed 16", "LinkSpeedEnabled takes 0 to 15"),
        ("ibportstate 2 1 width 32", "takes 0 to 31, or 255"),
        ("ibportstate 2 1 mkeyprot 1", "M_Key on port 0 only"),
        ("ibportstate 2 1 disabel", "unknown word \"disabel\""),
        ("perfquery 2 1-300", "ports are numbers up to 255"),
        ("perfquery -D -r 5 1-4", "take one port"),
        ("perfquery 8 255", "-a does it here"),
        ("smpquery -c ni 2", "-c needs a directed route"),
        ("smpquery pkeys 2 13", "no port 13; its last is 12"),
        ("sminfo -p 16 1 1", "SmPriority"),
        ("smpdump 999 0x11", "no answer"),
    ] {
        let (stdout, stderr) = scratch.exits(255, &format!("{line} --sim"));
        assert!(stdout.is_empty() && stderr.contains(cause), "{line}: {stderr}");
    }
}

#[test]
fn a_change_gives_an_unconfigured_port_no_lid() {
    let (scratch, tool) = (Scratch::new(), env!("CARGO_BIN_EXE_ibportstate"));
    let run = |status, words: &str| {
        scratch.exits(status, &format!("ibsimulate --fat-tree 4 --no-sm -- {tool} {words}"))
    };
    for (words, lids) in [
        ("0 1 mtu 4", [0, 0]),
        ("0,1 0 mtu 4", [0, 0]),
        ("0,1 2 reset", [0, 0]),
        ("0 1 mtu 4 lid 7 smlid 9", [7, 9]),
    ] {
        let report = run(0, &format!("--json -D {words}")).0;
        let report: serde_json::Value = serde_json::from_str(&report).unwrap();
        let after = &report["port_info_after"];
        assert_eq!([&after["Lid"], &after["SMLid"]], lids, "{words}");
    }
    // A port cannot go from Initialize to Active, so the agent refuses these.
    assert!(run(255, "-D 0 1 active").1.contains("add `lid LID smlid LID`"));
    assert!(run(255, "-D 0,1 1 active").1.contains("the change was not made"));
}
