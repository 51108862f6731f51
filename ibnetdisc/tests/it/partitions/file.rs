use ibnetdisc::partitions::PartitionFile;
use ibnetdisc::types::{Guid, NodeType};

fn held(text: &str, guid: u64) -> String {
    let file: PartitionFile = text.parse().unwrap();
    file.membership(Guid::new(guid), NodeType::CA, false).to_string()
}

#[test]
fn a_rule_means_what_it_does_to_opensm() {
    for (text, expected) in [
        ("a=0x10 : 0x5;", "0x0010, 0x7fff"),
        ("a=0x8010 : 0x5;", "0x0010, 0x7fff"),
        ("a=0x10, ipoib, mtu=5, defmember=full : 0x5;", "0x8010, 0x7fff"),
        ("a=0x10, def=f : 0x5=lim, 0x6;", "0x0010, 0x7fff"),
        ("a=0x10 : 0x5=both", "0x8010, 0x7fff"),
        ("a=0x10 : 0x5=full, ALL;", "0x0010, 0x7fff"),
        ("a=0x10 : ALL; b=0x10 : 5=full;", "0x8010, 0x7fff"),
        ("a=0x10 : ALL_SWITCHES=full, ALL_ROUTERS, SELF, NONE, 0x6;", "0x7fff"),
        ("Default : ALL_CAS=full;", "0xffff"),
        ("020 : 05;", "0x0010, 0x7fff"),
        ("a=1 : ; b : 0x6; c : 0x5; b : 0x5=full;", "0x8002, 0x0003, 0x7fff"),
        ("a=0x10 :\n mgid=ff12:401b::1, sl=1 # why\n 0x6\n 0x5=full ;", "0x8010, 0x7fff"),
    ] {
        assert_eq!(held(text, 5), expected, "{text}");
    }
    let file: PartitionFile = "a=0x10 : SELF; b=0x10 : ;".parse().unwrap();
    assert_eq!(file.membership(Guid::new(5), NodeType::CA, true).to_string(), "0x0010, 0xffff");
    assert_eq!(file.name(0x10), Some("a"));
    let stored = serde_json::to_string(&file).unwrap();
    assert_eq!(serde_json::from_str::<PartitionFile>(&stored).unwrap(), file);
}

#[test]
fn a_file_as_people_save_it_reads_the_same() {
    const CLEAN: &str = "Default=0x7fff : ALL=limited;\nred=0x1a : 0x5a=full;\n";
    for text in [
        CLEAN.replace('\n', "\r\n"),
        CLEAN.replace('=', " = ").replace(';', " ;;"),
        CLEAN.replace("ALL", "all").replace("0x5a", "0X5A"),
        format!("\u{feff}root@sm:~# cat partitions.conf\n\n{CLEAN}"),
    ] {
        assert_eq!(held(&text, 0x5a), held(CLEAN, 0x5a), "{text}");
    }
}

#[test]
fn an_error_names_the_line_and_the_cause() {
    for (text, expected) in [
        ("\nred=0x10\n: 0x5;", "line 2: expected a rule"),
        ("red=0x10 : 0x5\nblue=0x20 : 0x6;", "line 2: expected a port GUID"),
        ("red=0x10 : 0002c90300a1;", "line 1: expected a port GUID"),
        ("red=0x10 : 0x5 0x6;", "line 1: expected a port GUID"),
        ("red=0x10010 : 0x5;", "line 1: expected a P_Key"),
        ("red=0x10 : 0x5=Full;", "line 1: expected full, limited or both"),
        ("red=0x10, DefMember=full : 0x5;", "line 1: expected `defmember`"),
        ("# nothing yet", "there is no rule"),
    ] {
        let error = text.parse::<PartitionFile>().unwrap_err().to_string();
        assert!(error.starts_with(expected), "{text}: {error}");
    }
}
