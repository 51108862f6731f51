//! `iblinkinfo`'s output and OpenSM's link list, and the files that are no fabric.

use ibnetdisc::Fabric;
use ibnetdisc::format::{FormatErrorKind, Reader};
use ibnetdisc::types::{Guid, NodeType, PhysState, PortState};

use super::read;

pub(super) const LINK_INFO: &str = r#"CA: gpu-1 "a":
      0x0002c90300100011      4    1[  ] ==( 2X        53.125 Gbps Active/  LinkUp)==>      10    1[  ] "leaf: a" (Could be 4X )
Switch: 0x0002c90300a00010 leaf: a:
          10    1[  ] ==( 2X        53.125 Gbps Active/  LinkUp)==>       4    1[  ] "gpu-1 "a"" (Could be 4X )
          10    2[  ] ==(                Down/Disabled)==>             [  ] "" ( )
          10    3[ 7] ==( 4X  10.0 Gbps (FDR10) Initialize/  LinkUp) (HOQ:16 VL_Stall:7)==>       0    2[  ] "gpu-2" ( )
CA: gpu-2:
      0x0002c90300100022      0    2[  ] ==( 4X  10.0 Gbps (FDR10) Initialize/  LinkUp)==>      10    3[ 7] "leaf: a" ( )
"#;

pub(super) const LINES: &str = r#"0x0002c90300100011 "    gpu-1 "a""      4    1[  ] ==( 2X        53.125 Gbps Active/  LinkUp)==>  0x0002c90300a00010     10    1[  ] "leaf: a" (Could be 4X )
0x0002c90300a00010 "      leaf: a"     10    1[  ] ==( 2X        53.125 Gbps Active/  LinkUp)==>  0x0002c90300100011      4    1[  ] "gpu-1 "a"" (Could be 4X )
0x0002c90300a00010 "      leaf: a"     10    2[  ] ==(                Down/Disabled)==>             [  ] "" ( )
0x0002c90300a00010 "      leaf: a"     10    3[  ] ==( 4X  10.0 Gbps (FDR10) Initialize/  LinkUp)==>  0x0002c90300100022      0    2[  ] "gpu-2" ( )
0x0002c90300100022 "        gpu-2"      0    2[  ] ==( 4X  10.0 Gbps (FDR10) Initialize/  LinkUp)==>  0x0002c90300a00010     10    3[  ] "leaf: a" ( )
"#;

pub(super) const SUBNET_LIST: &str = "\
{ CA-SM Ports:02 SystemGUID:0002c90300100013 NodeGUID:0002c90300100010 PortGUID:0002c90300100011 VenID:0002C9 DevID:101B Rev:000000A1 {gpu {1}} LID:0004 PN:01 } \
{ SW Ports:28 SystemGUID:0002c90300a00010 NodeGUID:0002c90300a00010 PortGUID:0002c90300a00010 VenID:000002C9 DevID:D2F00000 Rev:000000A1 {leaf} LID:001A PN:10 } PHY=2x LOG=ARM SPD=50
{ SW Ports:28 SystemGUID:0002c90300a00010 NodeGUID:0002c90300a00010 PortGUID:0002c90300a00010 VenID:0002C9 DevID:D2F0 Rev:000000A1 {leaf} LID:001A PN:10 } \
{ CA-SM Ports:02 SystemGUID:0002c90300100013 NodeGUID:0002c90300100010 PortGUID:0002c90300100011 VenID:000002C9 DevID:101B0000 Rev:000000A1 {gpu {1}} LID:0004 PN:01 } PHY=2x LOG=ACT SPD=50
";

/// One line for each port that the file says something about.
fn ports(fabric: &Fabric) -> Vec<String> {
    let known = fabric.ports().filter(|port| port.peer().or(port.state().map(|_| *port)).is_some());
    let show = |it: Option<String>| it.unwrap_or("-".into());
    let mut lines = Vec::from_iter(known.map(|port| {
        let (node, peer) = (port.node(), port.peer().map(|peer| peer.node().guid().to_string()));
        let rate = port.width().zip(port.speed()).map(|(width, speed)| format!("{width}{speed}"));
        let (lid, state) = (port.reported_lid().unwrap(), port.state().map(|it| it.to_string()));
        let (kind, name) = (node.node_type(), node.description().unwrap());
        format!(
            "{kind} {name} {lid}/{} {} {} {}",
            port.number(),
            show(state),
            show(rate),
            show(peer)
        )
    }));
    lines.sort();
    lines
}

#[test]
fn both_forms_of_iblinkinfo_give_the_same_fabric() {
    for text in [LINK_INFO, LINES, &LINES.replace(' ', "\u{a0}")] {
        let fabric = read(text).unwrap();
        assert_eq!(
            ports(&fabric),
            [
                "CA gpu-1 \"a\" 4/1 Active 2xHDR 0x0002c90300a00010",
                "CA gpu-2 0/2 Initialize 4xFDR10 0x0002c90300a00010",
                "Switch leaf: a 10/1 Active 2xHDR 0x0002c90300100011",
                "Switch leaf: a 10/2 Down - -",
                "Switch leaf: a 10/3 Initialize 4xFDR10 0x0002c90300100022",
            ]
        );
        let down = fabric.switches().next().unwrap().port(2).unwrap();
        assert_eq!((down.phys_state(), fabric.problems().len()), (Some(PhysState::DISABLED), 0));
    }
}

#[test]
fn a_peer_without_a_line_is_undefined_and_gets_no_guid_unasked() {
    let cut = &LINK_INFO[..LINK_INFO.rfind("CA:").unwrap()];
    let error = read(cut).unwrap_err();
    assert_eq!((error.kind(), error.line()), (FormatErrorKind::NoGuid, Some(6)));
    let assigned = Reader::new().assign_guids(true).read(cut.as_bytes()).unwrap();
    for fabric in [assigned, read(LINES.trim_end().rsplit_once('\n').unwrap().0).unwrap()] {
        let undefined = Vec::from_iter(fabric.nodes().filter(|node| node.is_undefined()));
        assert!(matches!(undefined[..], [node] if node.description().unwrap() == "gpu-2"));
        assert_eq!((fabric.links().count(), fabric.problems().len()), (2, 1));
    }
}

#[test]
fn peers_without_lids_or_names_of_their_own_are_told_apart_by_their_cables() {
    let link = "==( 4X 25.78125 Gbps Initialize/ LinkUp)==>";
    let pair = |leaf: u8, port: u8| {
        format!(
            "Switch: 0x{leaf} leaf:\n0 {port}[ ] {link} 0 1[ ] \"host\" ( )\n\
             CA: host:\n0x{leaf}{port} 0 1[ ] {link} 0 {port}[ ] \"leaf\" ( )\n"
        )
    };
    let fabric = read(pair(1, 5) + &pair(2, 6)).unwrap();
    let peer = fabric.node(Guid::new(2)).unwrap().port(6).unwrap().peer().unwrap();
    assert_eq!(peer.node().guid(), Guid::new(0x26));
    let error = read(pair(1, 5) + &pair(2, 5)).unwrap_err().to_string();
    assert!(error.starts_with("line 2: \"host\" with LID 0 fits several nodes; save"), "{error}");
}

#[test]
fn the_planes_of_an_adapter_do_not_make_it_a_switch() {
    let row = |plane| {
        format!(
            "0x9 \"gpu\" 9 {plane}[ ] ==( 1X 212.5 Gbps Active/ LinkUp)==> 0x{plane} {plane} 33[ ] \"leaf\" ( )\n"
        )
    };
    let fabric = read(String::from_iter((1..=4).map(row))).unwrap();
    assert_eq!(fabric.node(Guid::new(9)).unwrap().node_type(), NodeType::CA);
    assert_eq!(fabric.switches().count(), 4);
}

#[test]
fn a_subnet_list_has_node_guids_and_hex_numbers() {
    let fabric = read(SUBNET_LIST).unwrap();
    let leaf = fabric.switches().next().unwrap();
    assert_eq!(
        ports(&fabric),
        [
            "CA gpu {1} 4/1 Armed 2xHDR 0x0002c90300a00010",
            "Switch leaf 26/16 Active 2xHDR 0x0002c90300100010"
        ]
    );
    assert_eq!((leaf.port_count(), leaf.device_id()), (40, Some(0xd2f0)));
    let earliest = read(SUBNET_LIST.replace(" SPD=50", "")).unwrap();
    let port = earliest.cas().next().unwrap().port(1).unwrap();
    assert_eq!((port.speed(), port.state()), (None, Some(PortState::ARMED)));
}

#[test]
fn a_listing_that_is_cut_short_is_not_taken_for_whole() {
    let first = SUBNET_LIST.lines().next().unwrap();
    let error = read(first).unwrap_err().to_string();
    assert!(error.starts_with("line 1: the list is cut short"), "{error}");
    let lost_a_digit = read(SUBNET_LIST.strip_suffix("0\n").unwrap()).unwrap();
    assert_eq!(lost_a_digit.links().next().unwrap().speed().unwrap().name(), "HDR");
    // Other programs list each link once.
    let once = read(first.replace("DevID:101B ", "DevID:101B0000 ")).unwrap();
    assert_eq!((once.links().count(), once.problems().len()), (1, 0));

    // Every node has a line here, but the last one has lost that of its port 3.
    let lines = Vec::from_iter(LINES.lines());
    let cut = read([lines[0], lines[4], lines[1], lines[2]].join("\n")).unwrap();
    let problems = Vec::from_iter(cut.problems().map(ToString::to_string));
    assert!(matches!(&problems[..], [it] if it.contains("3: linked to, but not")), "{problems:?}");
    assert!(cut.nodes().all(|node| !node.is_undefined()));
}

#[test]
fn a_fabric_that_is_cut_short_is_not_healthy() {
    use ibnetdisc::health::{Checkup, Verdict};
    let switch = "Switch 8 \"S-0002c90300a00010\"\n[1] \"H-0002c90300100010\"[1]\n";
    let host = "\nCa 1 \"H-0002c90300100010\"\n[1] \"S-0002c90300a00010\"[1]\n";
    let report = |text: &str| Checkup::new(&read(text).unwrap()).run();
    assert_eq!(report(&format!("{switch}{host}")).verdict(), Verdict::Healthy);
    let cut = report(switch);
    assert_eq!(cut.verdict(), Verdict::Unknown);
    assert!(cut.summary().contains("the file is cut short"), "{}", cut.summary());
}

#[test]
fn damage_names_its_line() {
    for (text, message) in [
        (LINK_INFO.replace("CA: gpu-2:\n", ""), "line 7: this port has no `Switch:`"),
        (LINK_INFO.replace("Switch:", "witch:"), "line 4: this port has no `Switch:`"),
        (LINK_INFO.replacen("==>  ", "==>\n", 2), "line 2: expected a LID"),
        (LINK_INFO.replacen("Gbps Active", "Gbps\nActive", 1), "line 2: expected `LID port"),
        (LINK_INFO.repeat(2), "line 10: port 1 of 0x0002c90300100011 is listed again"),
        (LINES.replacen("0x0002c90300a00010", "0x0002c903xxxxxxxx", 1), "line 1: expected a GUID"),
        (LINES.replacen("0x0002c90300a00010", "0x30 [ ]", 1), "line 1: expected a LID"),
        (SUBNET_LIST.replace(" PHY", "\nPHY"), "line 1: expected `PHY=`"),
        (SUBNET_LIST.replace("PN:10", "PN:29"), "line 1: node 0x0002c90300a00010 has no physical"),
        (format!("{SUBNET_LIST}{}", &SUBNET_LIST[..30]), "line 3: expected `NodeGUID:`"),
    ] {
        let error = read(&text).expect_err(&text).to_string();
        assert!(error.starts_with(message), "{error}");
    }
}

#[test]
fn a_known_file_of_another_kind_is_named() {
    for (text, what) in [
        ("osm_ucast_mgr_dump_ucast_routes: Switch 0x10\n", "a dump of forwarding tables"),
        ("$ dump_fts\nUnicast lids [0x0-0xc] of switch Lid 2:", "a dump of forwarding tables"),
        ("\nSwitch 0x10\nLID    : Out Port(s)\n", "a dump of multicast tables"),
        ("CA 'mlx5_0'\n\tCA type: MT4129\n", "the output of `ibstat`"),
        ("Infiniband device 'mlx5_0' port 1 status:\n", "the output of `ibstatus`"),
        ("# Port extended counters: Lid 2 port 1\n", "the output of `perfquery`"),
        (
            "Errors for \"a\"\n  Link info: 2 1[ ] ==( Down/ Polling)==>",
            "the output of `ibqueryerrors`",
        ),
        ("Switch\t: 0x10 ports 8 \"leaf\" base port 0", "a list of nodes without their links"),
        ("rack,StartDevice,StartPort,EndDevice,EndPort\n", "a cabling plan"),
        ("MTS2400 leaf\n P1 -4x-> MT23108 gpu P1\n", "a cabling plan"),
        ("0x0002c90300a00010 \"leaf\"\n", "a node-name map"),
    ] {
        let error = read(text).unwrap_err();
        assert_eq!(error.to_string(), format!("this is {what}, not a saved fabric"));
        assert_eq!(error.kind(), FormatErrorKind::NoNodes);
    }
    for diff in [super::SAMPLE.replace("\n[21]", "\n< [21]"), LINES.replace("\n0x", "\n> 0x")] {
        let error = read(diff).unwrap_err().to_string();
        assert_eq!(error, "this is the output of `--diff`, not a saved fabric");
    }
}

#[test]
fn a_log_of_several_commands_gives_its_topology() {
    let log = format!("CA 'mlx5_0'\n{LINES}{}", super::SAMPLE);
    assert_eq!(super::text_of(&read(log).unwrap()), super::SAMPLE);
}
