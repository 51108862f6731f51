//! The files of ibdiagnet2. The samples are made up after public descriptions.

use ibnetdisc::format::{FormatError, Reader};
use ibnetdisc::health::{Check, Severity, Verdict};
use ibnetdisc::look::{Look, Source};
use ibnetdisc::types::{Counter, Guid, LinkSpeed, PortState};
use ibnetdisc::{Fabric, PortKey};

use super::{assert_same_when_loaded, bytes_of, conclusions};

pub(super) const DATABASE: &str = include_str!("../../data/ibdiagnet2.db_csv");
pub(super) const NET_DUMP: &str = include_str!("../../data/ibdiagnet2.net_dump");

const SPINE_1: PortKey = PortKey::new(Guid::new(0xa088_c203_0000_0010), 1);
const LEAF_2: PortKey = PortKey::new(Guid::new(0xa088_c203_0000_0050), 2);

fn read(text: &str) -> Result<Look, FormatError> {
    Look::read(text.as_bytes())
}

/// The sample without its two faults.
fn sound() -> String {
    DATABASE.replace(",16,19,19,", ",2,19,19,").replace(",4321,", ",0,")
}

fn verdict(text: &str) -> Verdict {
    read(text).map_or(Verdict::Unknown, |look| look.checkup().run().verdict())
}

#[test]
fn the_database_has_ports_counters_and_cables() {
    let look = read(DATABASE).unwrap();
    let (fabric, readings) = (look.fabric(), look.observation().readings());
    assert_eq!(
        (fabric.switches().count(), fabric.cas().count(), fabric.links().count()),
        (3, 4, 8)
    );
    assert!(fabric.links().all(|link| link.speed() == Some(LinkSpeed::NDR)));
    assert_eq!((look.source(), look.time()), (Source::Ibdiagnet, None));
    let count = |counter| readings.count(LEAF_2, counter).map(|it| (it.value(), it.bits()));
    assert_eq!(count(Counter::SYMBOL_ERRORS), Some((4321, 16)));
    assert_eq!(count(Counter::XMIT_DATA), Some((0xa1b2c3, 64)));
    assert_eq!(count(Counter::XMIT_WAIT), None);
    let cables = look.observation().phy().unwrap();
    let module = cables.port(SPINE_1).unwrap().module.as_ref().unwrap();
    assert_eq!((module.serial.as_deref(), module.celsius().unwrap().value), (Some("SN0001"), 45.0));
    assert_eq!(cables.ports().len(), 1);

    let report = look.checkup().run();
    let faults = report.findings().iter().filter(|it| it.severity() > Severity::Info);
    let mut checks = Vec::from_iter(faults.map(|it| it.check()));
    checks.sort_by_key(|check| check.to_string());
    assert_eq!(checks, [Check::CounterThreshold, Check::LinkDegraded]);
    assert_eq!(verdict(&sound()), Verdict::Healthy);
    let with_phy = read(&sound()).unwrap().require([Check::ModuleLight]);
    assert_eq!(with_phy.checkup().run().verdict(), Verdict::Unknown);
    assert_same_when_loaded(&look);
}

#[test]
fn the_m_key_is_dropped() {
    let bytes = bytes_of(&read(DATABASE).unwrap());
    let json = std::io::read_to_string(flate2::read::GzDecoder::new(&bytes[..])).unwrap();
    assert!(DATABASE.contains("5ec2e7a1") && !json.contains("5ec2e7a1"));
}

#[test]
fn a_database_as_a_spreadsheet_saves_it_gives_the_same() {
    let mut sections = Vec::from_iter(DATABASE.split("\n\n"));
    sections.reverse();
    let clean = conclusions(&read(DATABASE).unwrap().checkup().run());
    for text in [
        DATABASE.replace('\n', ",,,\r\n"),
        DATABASE.replace(',', ";"),
        DATABASE.replace(',', "\t"),
        DATABASE.replace("NodeGuid", "NODEGUID").replace("START_", "start_"),
        format!("\u{feff}Last night's run\n{DATABASE}See you\n"),
        sections.join("\n"),
    ] {
        assert_eq!(conclusions(&read(&text).unwrap().checkup().run()), clean, "{text:.200}");
    }
}

#[test]
fn a_database_that_is_cut_short_never_passes() {
    let sound = sound();
    let needed = sound.find("END_PM_INFO").unwrap() + "END_PM_INFO".len();
    let line_ends = sound.match_indices('\n').map(|(at, _)| at + 1);
    for length in (0..needed).step_by(41).chain(line_ends.filter(|&at| at < needed)) {
        assert_eq!(verdict(&sound[..length]), Verdict::Unknown, "{length}");
    }
    let announced = format!("# INDEX_TABLE offset: 9000, line: 80\n{sound}");
    assert_eq!(verdict(&announced), Verdict::Unknown);
    let whole = format!("{announced}START_INDEX_TABLE\nName\nEND_INDEX_TABLE\n");
    assert_eq!(verdict(&whole), Verdict::Healthy);
}

#[test]
fn an_unclear_value_is_unknown_or_an_error_with_its_line() {
    let unknown_speed = read(&DATABASE.replace(",2052,", ",0x1000004,")).unwrap();
    assert_eq!(unknown_speed.fabric().port(SPINE_1).unwrap().speed(), None);
    let unread = read(&DATABASE.replace(",4321,", ",N/A,")).unwrap();
    assert_eq!(unread.observation().readings().count(LEAF_2, Counter::SYMBOL_ERRORS), None);
    let fewer_columns = read(&DATABASE.replace("LinkWidthEn", "Other")).unwrap();
    let port = fewer_columns.fabric().port(SPINE_1).unwrap();
    assert_eq!((port.enabled_widths(), port.speed()), (None, Some(LinkSpeed::NDR)));

    for (old, new, cause) in [
        (",4321,", ",4.3E+3,", "expected a number"),
        (",4321,", ",4,321,", "the row has 10 cells, and its header 9"),
        ("0050,2,0xa088c20300000070", "0050,2,0xa088c20300000071", "is not among the NODES"),
        ("0050,2,0xa088c20300000070", "0050,7,0xa088c20300000070", "no physical port 7"),
        ("PortNum1", "Port1", "there is no column PortNum1"),
        ("END_LINKS", "END_PORTS", "expected END_LINKS"),
        ("START_RUN_INFO", "START_LINKS", "LINKS comes again"),
    ] {
        let line = DATABASE[..DATABASE.find(old).unwrap()].matches('\n').count() + 1;
        let error = read(&DATABASE.replacen(old, new, 1)).unwrap_err();
        assert!(error.line() == Some(line) && error.to_string().contains(cause), "{error}");
    }
}

#[test]
fn a_port_that_is_up_and_leads_nowhere_is_a_fault() {
    let text = sound().replace("0xa088c20300000010,2,0xa088c20300000020,4\n", "");
    assert_eq!(read(&text).unwrap().fabric().problems().len(), 2);
    assert_ne!(verdict(&text), Verdict::Healthy);
}

fn net_dump(text: &str) -> Result<Fabric, FormatError> {
    Reader::new().read(text.as_bytes())
}

#[test]
fn a_net_dump_finds_the_far_port_by_its_label() {
    let fabric = net_dump(NET_DUMP).unwrap();
    let leaf = fabric.node(Guid::new(0x0002_c903_0010_0010)).unwrap();
    let far =
        |number| leaf.port(number).unwrap().peer().map(|it| (it.number(), it.lid().unwrap().get()));
    assert_eq!([1, 2, 3].map(far), [Some((1, 3)), None, Some((6, 2))]);
    assert_eq!(leaf.port(2).unwrap().state(), Some(PortState::DOWN));
    assert_eq!(leaf.port(3).unwrap().link().unwrap().rate().unwrap().gigabits_per_second(), 200.0);
    assert_eq!(fabric.cas().next().unwrap().description().unwrap(), "gpu1 mlx5_0");
    assert_eq!((fabric.switches().count(), fabric.problems().len()), (2, 0));
}

#[test]
fn a_net_dump_that_lost_a_switch_or_half_a_row_does_not_pass() {
    let uplink = NET_DUMP.find("1/2/1").unwrap();
    for length in uplink + 1..NET_DUMP.len() - 1 {
        let cut = &NET_DUMP[..length];
        assert!(net_dump(cut).is_err(), "{cut}");
    }
}
