//! Dumps of routes, as people save them.

use ibnetdisc::health::{Check, Coverage, Verdict};
use ibnetdisc::routes::Routing;
use ibnetdisc::types::Lid;

use super::super::{LEAF_1, Plan, SPINE_1, SPINE_2, assert_findings};
use super::{fdbs, judge, parse, read};
use crate::fabrics::guid;

const DUMP_FTS: &str = "\
Unicast lids [0x0-0x4] of switch DR path slid 0; dlid 0; 0,1 guid 0x0000000000006500 (leaf guid):
  Lid  Out   Destination
       Port     Info 
0x0001 001 : (Channel Adapter portguid 0x0000000000000101: 'host-1 mlx5_0')
0x0002 012 : (path #2 out of 2: portguid 0x0000000000000101)
0x0004 000 
3 valid lids dumped 
";
const LFTS: &str = "\
Unicast lids [0-4] of switch Lid 101 guid 0x0000000000006500 ('leaf-1'):
0x0001 001 # Channel Adapter portguid 0x0000000000000101: 'host-1 mlx5_0'
0x0002 012 # unknown node and type
0x0004 000 # Switch portguid 0x0000000000006500: 'leaf-1'
4 lids dumped
";
const FDBS: &str = "\
osm_ucast_mgr_dump_ucast_routes: Switch 0x0000000000006500
LID    : Port : Hops : Optimal
0x0001 : 001  : 01   : yes
0x0002 : 012  : 04   : No 2 hop path possible via port 11!
0x0003 : UNREACHABLE
0x0004 : 000  : HOPS UNKNOWN
";

/// What leaf 1 does with the LIDs 1 to 5.
fn entries(file: &[u8]) -> [Option<u8>; 5] {
    let (fabric, routing) = (Plan::new().build(), Routing::from_reader(file).unwrap());
    let leaf = fabric.node(guid(LEAF_1)).unwrap();
    [1, 2, 3, 4, 5].map(|lid| routing.entry(leaf, Lid::new(lid)).map(|entry| entry.raw()))
}

fn error(text: &str) -> String {
    Routing::from_reader(text.as_bytes()).unwrap_err().to_string()
}

#[test]
fn each_format_gives_the_same_however_it_was_saved() {
    for clean in [DUMP_FTS, LFTS, FDBS] {
        let wide = format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect();
        let texts = [
            clean.to_owned(),
            clean.replace('\n', "\r\n"),
            clean.replace('\n', "\r"),
            clean.replace('\n', "\n\n  ").replace(' ', "\t"),
            clean.to_uppercase(),
            clean.trim_end().replace("0x0002", "\x1b[31m0x0002\x1b[m"),
            format!("[root@admin ~]# cat dump\nibwarn: [7] recv failed\n{clean}{clean}$ "),
        ];
        for file in texts.map(String::into_bytes).into_iter().chain([wide]) {
            let text = String::from_utf8_lossy(&file);
            assert_eq!(entries(&file), [Some(1), Some(12), Some(255), Some(0), None], "{text}");
        }
    }
}

#[test]
fn a_long_file_is_read_whole_and_its_lines_keep_their_numbers() {
    for end in ["\n", "\r\n", "\r"] {
        let long = FDBS.repeat(3000).replace('\n', end);
        assert_eq!(entries(long.as_bytes())[1], Some(12));
        assert!(error(&(long + "0x0005 : many")).starts_with("line 18001: expected a port"));
    }
}

#[test]
fn what_was_not_dumped_is_unknown() {
    let cut = &DUMP_FTS[..DUMP_FTS.find("0x0004").unwrap()];
    assert_eq!(entries(cut.as_bytes()), [Some(1), Some(12), None, None, None]);
    let part = "Unicast lids [0x3-0x4] of switch guid 0x6500\n0x0004 000\n1 valid lids dumped";
    assert_eq!(entries(part.as_bytes()), [None, None, Some(255), Some(0), None]);
}

#[test]
fn damage_and_other_files_are_refused_with_their_cause() {
    let twice = format!("{LFTS}{}", LFTS.replace("012", "011"));
    let columns = "Multicast mlids [0xc000-0xc001] of switch guid 0x6500\n0xc000 x x";
    for (text, cause) in [
        (&*DUMP_FTS.replace("0x0004 000", ""), "line 7: 3 LIDs are counted, but 2 are listed"),
        (&LFTS.replace("012", "256"), "line 3: expected a port number"),
        (&LFTS.replace("0x0004", "0xc000"), "line 4: expected a LID from 0x0 to 0xbfff"),
        (&LFTS.replace("0x0004", "0x0002"), "line 4: LID 2 has two routes"),
        (&FDBS[..FDBS.find("2  : 04").unwrap()], "line 4: expected a port number"),
        (&twice, "line 10: switch 0x0000000000006500 has two tables that differ"),
        (columns, "line 2: expected marks in their columns"),
        ("0x0000000000000100 5 16", "line 1: expected a number from 0 to 15"),
        ("Switch 8 \"leaf\"\n[1] \"host\"[1]\n", "this is a saved fabric, not a dump of routes"),
        ("0x0000000000006500 \"leaf-1\"\n", "this is a node-name map, not a dump of routes"),
        ("\0\0\0", "not a text file"),
        (&"x".repeat(600_000), "a line is too long"),
    ] {
        assert!(error(text).starts_with(cause), "{}", error(text));
    }
}

#[test]
fn files_that_lack_routes_or_fit_another_fabric_never_give_ok() {
    let (fabric, live) = read(&Plan::new().sim());
    let whole = fdbs(&fabric, &live);
    assert_eq!(judge(&fabric, &parse(&whole)).verdict(), Verdict::Healthy);

    let other_lid = fabric.port_by_lid(Lid::new(2)).unwrap().guid().unwrap();
    let moved = whole.replacen(": yes", &format!("# portguid {other_lid}:"), 1);
    for (text, cause) in [
        (&whole[..whole.rfind("dump_ucast").unwrap()], "the route files lack entries"),
        (&whole[..whole.rfind("0x0003").unwrap()], "the route files lack entries"),
        (&FDBS.replace("6500", "7700"), "the route files have no switch of this fabric"),
        (&moved, "the route files and the fabric give LIDs to different ports"),
        ("", "no unicast forwarding tables"),
    ] {
        let report = judge(&fabric, &parse(text));
        assert_findings(&report, &[]);
        assert_eq!(report.verdict(), Verdict::Unknown);
        assert!(report.reason(Check::RouteUnreachable).unwrap().starts_with(cause), "{cause}");
    }
}

#[test]
fn a_note_does_not_make_a_part_of_a_dump_pass() {
    // Up/down routing leaves these holes between the spines, which give a note.
    let sim = Plan::new().sim();
    for (switch, lid) in [(SPINE_1, SPINE_2), (SPINE_2, SPINE_1)] {
        sim.set_route(guid(switch), Lid::new(lid as u16), None).unwrap();
    }
    let (fabric, live) = read(&sim);
    let whole = fdbs(&fabric, &live);
    let report = judge(&fabric, &parse(&whole));
    assert_eq!(report.to_string(), "OK: no fault found, 1 note");
    assert_eq!(report.coverage(Check::RouteUnreachable), Coverage::Whole);

    let tables = Vec::from_iter(whole.split("dump_ucast").skip(1));
    for left_out in &tables {
        let part = whole.replace(&format!("dump_ucast{left_out}"), "");
        let report = judge(&fabric, &parse(&part));
        assert_eq!(report.verdict(), Verdict::Unknown, "{report}");
        assert!(report.coverage(Check::RouteUnreachable) < Coverage::Whole);
    }
}

#[test]
fn lids_that_a_topology_without_lmcs_does_not_show_keep_the_verdict_from_ok() {
    let fabric = ibnetdisc::format::topology::parse(
        r#"Switch 2 "S-0000000000000010" # "leaf" base port 0 lid 1
           [1] "H-0000000000000020"[1](21) # "a" lid 2 4xHDR
           [2] "H-0000000000000030"[1](31) # "b" lid 4 4xHDR
           Ca 1 "H-0000000000000020"
           [1](21) "S-0000000000000010"[1]
           Ca 1 "H-0000000000000030"
           [1](31) "S-0000000000000010"[2]"#,
    );
    let fabric = fabric.unwrap();
    let verdict = |more: &str| {
        let table = "dump_ucast_routes: Switch 0x0000000000000010\n\
                     0x0001 : 000\n0x0002 : 001\n0x0004 : 002\n";
        let report = judge(&fabric, &parse(&format!("{table}{more}")));
        (report.verdict(), report.reason(Check::RouteUnreachable).unwrap().contains("no LMCs"))
    };
    assert_eq!(verdict(""), (Verdict::Healthy, false));
    assert_eq!(verdict("0x0005 : 002\n"), (Verdict::Unknown, true));
}
