//! A damaged file is an error that names the place, never a smaller fabric or a panic.

use ibnetdisc::Fabric;
use ibnetdisc::format::{FormatErrorKind, NameMap, cache, ports, snapshot};

use super::random::{Flaws, discovered};
use super::{SAMPLE, listings, read, written};

#[test]
fn damaged_text_names_its_line_and_cause() {
    for (old, new, message) in [
        ("lid 7 12x", "lid -7 12x", "line 10: expected a LID from 0 to 65535, but found `-7`"),
        ("\"R-0002c90300b00010\"[", "\"R-0002c903xxxxxxxx\"[", "line 10: expected a GUID in hex"),
        ("\"R-0002c90300b00010\"[", "\"R-REDACTED\"[", "line 10: expected a GUID in hex"),
        (
            "\"R-0002c90300b00010\"[",
            "\"S-0002c90300b00010\"[",
            "line 10: node 0x0002c90300b00010 has",
        ),
        ("(2c90300b00011) \t\t", "(xxxx) \t\t", "line 10: expected a GUID in hex"),
        ("\"gateway\" lid", "\"gate\nway\" lid", "line 10: the description has no closing quote"),
        ("12xXDR", "12xXD", "line 10: expected a link speed"),
        ("[21]\t", "[42]\t", "line 10: node 0x0002c90300a00010 has no physical port 42"),
        ("[21]\t", "[256]\t", "line 10: expected a port number up to 255"),
        ("[21]\t", "21]\t", "line 10: expected a node or port line"),
        ("[21]\t", "[2]\t", "line 10: port 2 of node 0x0002c90300a00010 is already linked"),
        ("lmc 1", "lmc 8", "line 19: expected an LMC from 0 to 7"),
        ("Ca\t2", "C a\t2", "line 18: expected a node or port line"),
        ("Ca\t2", "Ca\t", "line 18: expected a port count"),
        ("Ca\t2", "#Ca\t2", "line 14: the record that starts here has no Switch, Ca or Rt line"),
        ("devid=0xc839", "devid=0x1c839", "line 23: expected a device id"),
        ("rtguid", "# Topology file: again\nrtguid", "line 24: a second topology starts here"),
    ] {
        let error = read(SAMPLE.replacen(old, new, 1)).expect_err(new).to_string();
        assert!(error.starts_with(message), "{error}");
    }
}

#[test]
fn a_file_with_no_node_is_an_error() {
    for text in ["", "#\n# Topology file\n#\n", "ibwarn: cannot open port\n", "\0\u{1}"] {
        assert_eq!(read(text).unwrap_err().kind(), FormatErrorKind::NoNodes);
    }
}

#[test]
fn text_cut_short_is_an_error_or_reports_what_is_missing() {
    for length in 0..SAMPLE.len() {
        let Ok(fabric) = read(&SAMPLE[..length]) else { continue };
        let lone_header = fabric.links().next().is_none();
        let whole = fabric.links().count() == 4 && fabric.nodes().count() == 3;
        assert!(lone_header || whole || fabric.problems().len() > 0, "{}", &SAMPLE[..length]);
    }
}

#[test]
fn a_cache_or_snapshot_of_the_wrong_length_is_an_error() {
    let fabric = discovered(3, Flaws::None);
    let cache = written(|out| cache::write(&fabric, out));
    let json = written(|out| snapshot::write(&fabric, out));
    for bytes in [&cache[..], json.trim_ascii_end()] {
        assert!((0..bytes.len()).rev().step_by(37).all(|length| read(&bytes[..length]).is_err()));
        assert!(read([bytes, b"\n", bytes].concat()).is_err());
    }
    let mut vast = cache.clone();
    vast[8..16].fill(0xff);
    assert_eq!(read(vast).unwrap_err().kind(), FormatErrorKind::Invalid);
}

#[test]
fn a_damaged_snapshot_names_its_line() {
    let json = written(|out| snapshot::write(&read(SAMPLE).unwrap(), out));
    let json = format!("$ ibnetdiscover --json\n{}$ ", str::from_utf8(&json).unwrap());
    assert_eq!(read(&json).unwrap().links().count(), 4);
    for (old, new, message) in [
        ("XDR", "ZZZ", "line 5: expected a link speed such as HDR"),
        ("b00010\",\"port", "b00099\",\"port", "line 5: node 0x0002c90300b00099 is not in `nodes`"),
        ("\"version\":1", "\"version\":2", "the snapshot is of version 2; upgrade to read it"),
        (
            "\"format\"",
            "\"findings\"",
            "this JSON is no snapshot: `ibnetdiscover --json` writes one",
        ),
    ] {
        assert_eq!(read(json.replacen(old, new, 1)).unwrap_err().to_string(), message);
    }
}

#[test]
fn a_fabric_over_the_port_limit_is_refused_before_the_rest_is_read() {
    let nodes = 1..=Fabric::MAX_PORTS / 255 + 1;
    let lines = |line: &dyn Fn(usize) -> String| String::from_iter(nodes.clone().map(line));
    let end = |node| {
        format!(
            "{{ SW Ports:FF SystemGUID:0 NodeGUID:{node} PortGUID:0 VenID:0 DevID:0 Rev:0 {{}} LID:0 PN:1 }}"
        )
    };
    let json = |nodes: &str| {
        format!(r#"{{"format":"ibnetdisc-snapshot","version":1,"nodes":[{nodes}0]}}"#)
    };
    let switch = |node, ports: &str| {
        format!(r#"{{"guid":"0x{node}","type":"Switch","port_count":255,"ports":[{ports}]}},"#)
    };
    // Damage follows the limit, so an error about size shows that reading stopped there.
    for text in [
        lines(&|node| format!("Switch 255 \"S-{node:016}\"\n")) + "vendid=zz",
        lines(&|node| format!("SW 1 255 0x{node} 4x SDR 'a'\n")) + "SW 1 zz 0x",
        lines(&|node| format!("0x{node} \"a\" 1 255[ ] ==( Down/ Polling)==> [ ]\n")),
        lines(&|node| format!("{0} {0} PHY=4x LOG=ACT\n", end(node))) + "{ SW Ports:zz",
        json(&lines(&|node| switch(node, ""))),
        json(&switch(1, &(r#"{"number":1},"#.repeat(257) + "0"))),
    ] {
        let error = read(&text).unwrap_err();
        assert_eq!(error.kind(), FormatErrorKind::TooLarge, "{error} in {text:.80}");
    }
}

#[test]
fn random_damage_never_panics_or_reaches_a_terminal() {
    let fabric = discovered(3, Flaws::None);
    let mut rng = fastrand::Rng::with_seed(1);
    for clean in [
        SAMPLE.into(),
        listings::LINK_INFO.into(),
        listings::LINES.into(),
        listings::SUBNET_LIST.into(),
        written(|out| ports::write(&fabric, &NameMap::new(), out)),
        written(|out| cache::write(&fabric, out)),
        written(|out| snapshot::write(&fabric, out)),
    ] {
        let mut refused = 0;
        for _ in 0..300 {
            let mut bytes = clean.clone();
            for _ in 0..rng.usize(1..6) {
                bytes[rng.usize(..clean.len())] =
                    *rng.choice(b"\0\x1b\xff\n\"'[]()#-09x ").unwrap();
            }
            if let Err(error) = read(bytes) {
                assert!(!error.to_string().contains(char::is_control), "{error:?}");
                refused += 1;
            }
        }
        assert!(refused > 30);
    }
}
