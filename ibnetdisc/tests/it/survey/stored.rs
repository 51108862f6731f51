//! Observations in files.

use ibnetdisc::format;
use ibnetdisc::ibmad::wire::pma::Capabilities;
use ibnetdisc::sim::Change;

use super::*;

/// Never edit it: a new version gets a new file.
const PINNED: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/data/observation-v1.json");

/// It has a sum, narrow and wide counts, a moved port, a failure and two managers, one silent.
fn eventful() -> Observation {
    let sim = subnet();
    let managers = [(key(1, 1), SmState::MASTER, 14), (key(4, 1), SmState::STANDBY, 1)];
    sim.set_subnet_managers(managers).unwrap();
    sim.set_performance_capabilities(guid(3), Capabilities::empty()).unwrap();
    sim.apply(Change::SetCounter(key(3, 1), Counter::LINK_DOWNED, 300)).unwrap();
    sim.apply(Change::SetCounter(key(2, 2), Counter::SYMBOL_ERRORS, u64::MAX - 1)).unwrap();
    let kept = client(&sim).run(Survey::new()).unwrap();
    sim.apply(Change::MoveLid(key(3, 2), Lid::new(77))).unwrap();
    sim.apply(Change::Silence(guid(4))).unwrap();
    client(&sim).run(Survey::again(&kept).only_errors(Thresholds::new())).unwrap()
}

fn contents(found: &Observation) -> Vec<String> {
    let readings = found.readings();
    let counts =
        readings.iter().map(|(port, it)| format!("{port} {:?}", Vec::from_iter(it.iter())));
    let failures = readings.failures().map(|(port, error)| format!("{port} {:?}", error.kind()));
    let managers = found.managers().unwrap().iter().map(|(port, info)| {
        let info = info.map(|info| (info.guid(), info.sm_state(), info.priority()));
        format!("{port} {:?}", info.map_err(|error| error.kind()))
    });
    let rest = [
        format!("{:?} {:?}", readings.total(guid(2)), readings.capabilities(guid(2))),
        format!("{:?}", Vec::from_iter(readings.moved())),
        format!("{:?}", Vec::from_iter(found.service_levels().iter())),
    ];
    let links = found.fabric().links().map(|link| link.to_string());
    counts.chain(failures).chain(managers).chain(rest).chain(links).collect()
}

fn load(text: impl AsRef<[u8]>) -> Result<Observation, format::FormatError> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, text).unwrap();
    Observation::load(&file)
}

#[test]
fn an_observation_comes_back_whole() {
    let (found, file) = (eventful(), tempfile::NamedTempFile::new().unwrap());
    found.save(&file).unwrap();
    let back = Observation::load(&file).unwrap();
    assert_eq!(contents(&back), contents(&found));
    assert!(found.time().duration_since(back.time()).unwrap() < Duration::from_micros(1));
}

#[test]
fn a_file_that_is_read_as_it_comes_is_checked_as_any_other() {
    let text = serde_json::to_string(&eventful()).unwrap();
    assert!(
        load(format!("$ cat look\r\n{text}\r\n$ ")).is_ok()
            && load(format!("{text}\r\n\r\n")).is_ok()
    );
    for (damaged, cause) in [
        (text.replacen("\"version\":1", "\"version\":2", 1), "of version 2; upgrade"),
        (text[..text.len() / 2].to_owned(), "no whole observation"),
        (text.replacen("\"layout\":0", "\"layout\":9", 1), "is damaged"),
        (format!("{text}\n$ cat other\n{text}"), "more follows the observation"),
    ] {
        let error = load(damaged).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn the_first_version_still_loads() {
    let found = Observation::load(PINNED).unwrap();
    let readings = found.readings();
    assert_eq!(symbol_errors(readings, key(2, 2)), Some(u64::MAX - 1));
    assert!(readings.get(key(3, 1)).unwrap().get(Counter::LINK_DOWNED).unwrap().is_saturated());
    assert!(readings.total(guid(2)).is_some() && readings.time().is_some());
    assert_eq!(Vec::from_iter(readings.moved()), [(key(3, 2), Lid::new(77))]);
    let failures = readings.failures().map(|(port, error)| (port, error.kind()));
    assert_eq!(Vec::from_iter(failures), [(key(4, 1), ErrorKind::Timeout)]);
    let managers = found.managers().unwrap().iter().map(|(_, it)| it.ok().map(|it| it.priority()));
    assert_eq!(Vec::from_iter(managers), [Some(14), None]);
    assert_eq!((found.service_levels().iter().count(), found.fabric().links().count()), (5, 4));
}

#[test]
fn rates_reach_back_to_a_saved_observation() {
    let text = std::fs::read_to_string(PINNED).unwrap();
    let mut later: serde_json::Value = serde_json::from_str(&text).unwrap();
    let time = &mut later["readings"]["time_us"];
    *time = (time.as_u64().unwrap() + 10_000_000).into();
    later["readings"]["nodes"][0]["ports"]["1"]["counts"]["SymbolErrorCounter"] = 25.into();
    let (earlier, later) = (load(text).unwrap(), load(format!("{later:#}")).unwrap());
    let rates = later.readings().rates(key(1, 1), earlier.readings()).unwrap();
    assert_eq!(rates.elapsed(), Duration::from_secs(10));
    assert_eq!(rates.per_second(Counter::SYMBOL_ERRORS), Some(2.5));
}

#[test]
fn a_file_that_is_something_else_says_what() {
    let text = std::fs::read_to_string(PINNED).unwrap();
    let mut snapshot = Vec::new();
    format::snapshot::write(eventful().fabric(), &mut snapshot).unwrap();
    for (damaged, cause) in [
        (text.replacen("\"version\":1", "\"version\":2", 1), "of version 2; upgrade"),
        (String::from_utf8(snapshot).unwrap(), "no observation, but `ibnetdisc-snapshot`"),
        (text[..text.len() / 2].to_owned(), "no whole observation"),
        (text.replacen("\"layout\":0", "\"layout\":9", 1), "fit no layout"),
        (text.replacen("\"port_count\":8", "\"port_count\":7", 1), "a port past its last"),
    ] {
        let error = load(damaged).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
    assert!(load(format!("\u{feff}{}", text.replace('\n', "\r\n"))).is_ok());
}
