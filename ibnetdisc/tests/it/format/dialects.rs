//! Topology text as people save it gives the same fabric as clean text.

use ibnetdisc::format::{FormatErrorKind, NameMap, Reader, ports, topology};
use ibnetdisc::types::{Guid, Lid, LinkSpeed};
use ibnetdisc::{PortKey, ProblemKind};

use super::{SAMPLE, read, text_of, written};

#[test]
fn clean_text_is_written_back_as_it_came() {
    let fabric = read(SAMPLE).unwrap();
    assert_eq!(text_of(&fabric), SAMPLE);
    assert_eq!((fabric.links().count(), fabric.problems().len()), (4, 0));
    let port = fabric.port_by_lid(Lid::new(5)).unwrap();
    assert_eq!((port.speed(), port.state()), (Some(LinkSpeed::HDR), None));
}

#[test]
fn terminals_editors_and_other_tools_change_nothing() {
    let noise = "=~=~= PuTTY log =~=~=\n[root@admin ~]# ibnetdiscover\n[1]+ Done\nswitch1 # \nSW 2 is new\n\
        {admin}$ \nDR path slid 0; dlid 0; 0,1 -> new Switch {0002c90300a00010} portnum 0 \"x\"\n\
        ibwarn: [7] mad_rpc: failed\ndo PerformanceSet \"S-0002c90300a00010\"[1] X.Y=1\n";
    let grouped = topology::Writer::new().grouped(true);
    let grouped = written(|out| grouped.write(&read(SAMPLE).unwrap(), out));
    let grouped = String::from_utf8(grouped).unwrap();
    assert!(grouped.contains("\nChassis 1 (guid 0x2c90300a00010)\n\n# Spine Nodes\n"));
    for text in [
        format!("\u{feff}{}", SAMPLE.trim_end()),
        format!("{noise}{}{noise}", SAMPLE.replace("\n[39]", &format!("\n{noise}[39]"))),
        SAMPLE.replace('\n', "\r\n"),
        SAMPLE.replace('\n', "\r\r\n"),
        SAMPLE.replace('\n', "\r"),
        SAMPLE.replace('\n', "  \n    "),
        SAMPLE.replace("\n\n", "\n"),
        SAMPLE.replace('\t', ""),
        SAMPLE.replace('\t', "    "),
        SAMPLE.replace('\t', "\u{a0}"),
        SAMPLE.replace("2c9", "2C9").replace("Switch", "SWITCH").replace("xHDR", "Xhdr"),
        SAMPLE.replace("DR\n", "DR s=4 w=2 v=4 e=4\n"),
        SAMPLE.replace("[21]", "[21][ext 3]"),
        format!("\x1b]0;title\n{}", SAMPLE.replace("Switch", "\x1b[01;31mSwitch\x1b[m")),
        // ibdiagnet
        SAMPLE.replace("[21]", "[21](21)").replace("[39]", "[39](1/20/1)"),
        SAMPLE.replace("switchguid=0x2c90300a00010(2c90300a00010)", "switchguid=0x99(99)"),
        grouped,
    ] {
        assert_eq!(text_of(&read(&text).unwrap()), SAMPLE, "{text}");
    }
    let utf16 = format!("\u{feff}{SAMPLE}");
    let utf16 = Vec::from_iter(utf16.encode_utf16().flat_map(u16::to_le_bytes));
    assert_eq!(text_of(&read(utf16).unwrap()), SAMPLE);
}

#[test]
fn the_earliest_text_has_no_quotes_around_descriptions() {
    let fabric = read("Switch 8 \"S-0002c90300a00010\" # Old Leaf port 0 lid 6").unwrap();
    let leaf = fabric.nodes().next().unwrap();
    assert_eq!(leaf.description().unwrap(), "Old Leaf");
    assert_eq!((leaf.lid(), leaf.enhanced_port0()), (Some(Lid::new(6)), None));
}

#[test]
fn names_get_guids_only_on_request_and_always_the_same() {
    let (leaf, host) = ("Switch 8 \"leaf\"\n[3] \"a\"[2] w=4 # uplink\n", "Hca 2 \"a\"\n");
    let error = read(format!("{leaf}{host}")).unwrap_err();
    assert_eq!((error.kind(), error.line()), (FormatErrorKind::NoGuid, Some(1)));
    for text in [format!("{leaf}{host}"), format!("{host}{leaf}")] {
        let fabric = Reader::new().assign_guids(true).read(text.as_bytes()).unwrap();
        let peer = fabric.port(PortKey::new(Guid::new(0x02dc_4c86_01ec_8c00), 2)).unwrap().peer();
        assert_eq!(peer.unwrap().node().description().unwrap(), "leaf");
    }
    let fabric = read("caguid=0x42\nHca 2 \"a\"").unwrap();
    assert_eq!(fabric.node(Guid::new(0x42)).unwrap().description().unwrap(), "a");
}

#[test]
fn a_peer_with_no_record_keeps_its_link_and_is_reported() {
    let trimmed = &SAMPLE[..SAMPLE.rfind("\nvendid").unwrap()];
    let fabric = read(trimmed).unwrap();
    let router = fabric.routers().next().unwrap();
    assert!(router.is_undefined());
    assert_eq!((fabric.links().count(), router.lid()), (4, Some(Lid::new(7))));
    let problems = Vec::from_iter(fabric.problems().map(|it| (it.kind(), it.node())));
    assert_eq!(problems, [(ProblemKind::UndefinedPeer, Some(router.guid()))]);
    assert_eq!(text_of(&fabric), trimmed);
}

#[test]
fn a_listing_gives_links_but_no_speed_for_a_port_without_a_peer() {
    let listing = "\
SW    10  2 0x0002c90300a00010 4x SDR                                    'a' - 'b'
SW    10  1 0x0002c90300a00010 4x HDR - CA     4  1 0x0002c90300100011 ( 'a' - 'b' - 'n #1' )
CA     4  1 0x0002c90300100011 4x HDR - SW    10  1 0x0002c90300a00010 ( 'n #1' - 'a' - 'b' )
";
    let fabric = read(format!("$ ibnetdiscover -p\n{listing}")).unwrap();
    assert_eq!(
        Vec::from_iter(fabric.ports().map(|port| port.speed().is_some())),
        [true, false, true]
    );
    let again = written(|out| ports::write(&fabric, &NameMap::new(), out));
    let mut lines = Vec::from_iter(str::from_utf8(&again).unwrap().lines());
    lines.rotate_left(1);
    assert_eq!(lines, Vec::from_iter(listing.replace("4x SDR", "?? ???").lines()));
}

#[test]
fn a_name_map_renames_peers_and_switches() {
    let names = NameMap::parse("0x2c90300a00010 \"rack 4\"\n0x2c90300b00010 gw").unwrap();
    let (fabric, writer) = (read(SAMPLE).unwrap(), topology::Writer::new().names(&names));
    let leaf = fabric.switches().next().unwrap();
    assert!(writer.node_line(leaf).to_string().contains("# \"rack 4\" enhanced"));
    let line = |number| Some(writer.port_line(leaf.port(number)?)?.to_string());
    assert!(line(21).unwrap().ends_with("# \"gw\" lid 7 12xXDR"));
    assert_eq!(line(22), None);
}

#[test]
fn twins_that_are_joined_port_to_like_port_have_no_loopback_plugs() {
    let twin = "Switch 4 \"S-0000000000000001\"\n[2] \"S-0000000000000001\"[2]\n";
    let fabric = ibnetdisc::format::topology::parse(&twin.repeat(2)).unwrap();
    let ends: Vec<_> = fabric.links().map(|link| link.ends()).collect();
    assert!(matches!(ends[..], [[a, b]] if a.node() != b.node()), "{ends:?}");
}

#[test]
fn ibsim_may_give_a_rate_without_a_comment() {
    let read = |rest: &str| {
        let text = format!("Switch 8 \"sw\"\n[1] \"n1\"[1]{rest}\n\nHca 1 \"n1\"\n");
        let fabric = Reader::new().assign_guids(true).read(text.as_bytes())?;
        Ok::<_, ibnetdisc::format::FormatError>(fabric.links().next().unwrap().rate())
    };
    for rest in [" 4xDDR", "\t4XDDR # to rack 2", " 4xDDR#"] {
        assert_eq!(read(rest).unwrap().unwrap().to_string(), "20 Gb/s", "{rest}");
    }
    assert!(read(" 4xDDR fast").is_err() && read(" fast").is_err());
}
