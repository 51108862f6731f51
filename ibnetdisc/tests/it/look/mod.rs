//! Saved looks: whoever loads one gets the verdict of the run that saved it.

use ibnetdisc::format::{self, FormatErrorKind, NameMap, Thresholds};
use ibnetdisc::health::{Check, Report, Verdict};
use ibnetdisc::ibmad::Config;
use ibnetdisc::ibmad::wire::Key;
use ibnetdisc::job::Job;
use ibnetdisc::look::{Look, Source};
use ibnetdisc::sim::{Change, Simulator};
use ibnetdisc::types::{Counter, LinkSpeed, LinkWidth};
use ibnetdisc::{Discovery, Fabric, Port, Survey};
use proptest::collection::vec;
use proptest::prelude::any;
use proptest::sample::Index;

use crate::fabrics::{client, for_all};

mod archives;
mod ibdiagnet;

fn bytes_of(look: &Look) -> Vec<u8> {
    let mut bytes = Vec::new();
    look.write(&mut bytes).unwrap();
    bytes
}

/// All that a report concludes. Its sentences may differ in a rate's last digit, since a stored
/// reading goes by the wall clock.
fn conclusions(report: &Report) -> (Verdict, Vec<String>, Vec<String>) {
    let findings = report.findings().iter();
    let findings = findings.map(|it| format!("{} {} {:?}", it.id(), it.severity(), it.affected()));
    let outcomes = report.outcomes().map(|outcome| format!("{outcome:?}"));
    (report.verdict(), findings.collect(), outcomes.collect())
}

#[track_caller]
fn assert_same_when_loaded(live: &Look) {
    let loaded = Look::read(&bytes_of(live)[..]).unwrap();
    assert_eq!(conclusions(&loaded.checkup().run()), conclusions(&live.checkup().run()));
}

fn fault(sim: &Simulator, fabric: &Fabric, kind: u8, place: Index) {
    let ports = Vec::from_iter(fabric.switches().flat_map(|it| it.ports()).filter_map(Port::peer));
    let (port, far) = (place.get(&ports).key(), *place.get(&ports));
    let is_near =
        fabric.origin().is_some_and(|it| it.node() == far.node() || it.peer() == Some(far));
    let change = match kind {
        _ if is_near => return,
        0 => Change::Cut(port),
        1 => Change::Degrade(port, LinkWidth::X1, LinkSpeed::EDR),
        2 => Change::PowerOff(port.node()),
        3 => Change::Silence(port.node()),
        4 => Change::SetCounter(port, Counter::SYMBOL_ERRORS, 5000),
        5 => Change::SetCounter(port, Counter::LINK_DOWNED, u64::MAX),
        6 => Change::Light(port, 20),
        7 => Change::Heat(port, 95),
        8 => Change::Registers(port.node(), false),
        _ => {
            return sim
                .perform(&format!("bit-errors {} {} 1e-10", port.node(), port.number()))
                .unwrap();
        }
    };
    sim.apply(change).unwrap();
}

#[test]
fn the_verdict_from_a_saved_look_is_the_live_one() {
    let faults = || vec((0..10_u8, any::<Index>()), 0..4);
    for_all(24, (faults(), faults(), any::<[bool; 4]>()), |(before, during, flags)| {
        let [phy, routes, has_interval, has_expected] = flags;
        let sim = Simulator::demo();
        let mut client = client(&sim);
        let sound = client.run(Discovery::new()).unwrap();
        before.iter().for_each(|&(kind, place)| fault(&sim, &sound, kind, place));
        let Ok(earlier) = client.run(Survey::new().phy(phy)) else { return };
        during.iter().for_each(|&(kind, place)| fault(&sim, &sound, kind, place));
        let now = client.run(Survey::new().phy(phy).routes(routes)).unwrap();

        let look = Look::new(now).since(has_interval.then_some(earlier));
        assert_same_when_loaded(&look.with_expected(has_expected.then_some(sound)));
    });
}

#[test]
fn a_look_keeps_what_its_site_judges_by() {
    let sim = Simulator::demo();
    let found = client(&sim).run(Survey::new()).unwrap();
    let mut names = NameMap::new();
    for (number, switch) in found.fabric().switches().enumerate() {
        names.insert(switch.guid(), &format!("rack {number}"));
    }
    let thresholds = Thresholds::parse("PortXmitWait=1").unwrap();
    let plain = Look::new(found);
    let look = plain.clone().with_names(&names).with_thresholds(thresholds.clone());
    let look = look.ignore([Check::LinkDegraded]).require([Check::HighBer]);
    assert_ne!(conclusions(&look.checkup().run()), conclusions(&plain.checkup().run()));
    assert_same_when_loaded(&look);

    let loaded = Look::read(&bytes_of(&look)[..]).unwrap();
    assert_eq!((loaded.names(), loaded.thresholds()), (&names, Some(&thresholds)));
}

#[test]
fn the_look_of_a_job_remembers_the_link_that_it_lost() {
    let sim = Simulator::demo();
    let mut client = client(&sim);
    let kept = client.run(Discovery::new()).unwrap();
    sim.perform("cut gpu-2/mlx5_1 1").unwrap();
    let job = client.run(Job::new(kept, "gpu-[1-2]").unwrap().refresh()).unwrap();
    let job = client.run(job.follow_tables()).unwrap();
    let look = Look::new(client.run(job.survey().phy(true)).unwrap()).with_job(job);
    assert!(look.checkup().run().verdict() != Verdict::Healthy);
    assert_same_when_loaded(&look);
}

#[test]
fn a_whole_look_can_be_narrowed_to_a_job() {
    let sim = Simulator::demo();
    sim.perform("set leaf-1 5 SymbolErrorCounter 4321").unwrap();
    let whole = Look::new(client(&sim).run(Survey::new()).unwrap());
    let says = |look: &Look| format!("{:?}", look.checkup().run().findings()).contains("4321");
    let of = |hosts| whole.clone().with_job(Job::new(whole.fabric().clone(), hosts).unwrap());
    assert_eq!([&whole, &of("gpu-[4-5]"), &of("gpu-[1-2]")].map(says), [true, true, false]);
}

#[test]
fn no_key_is_in_a_look() {
    let (sim, key) = (Simulator::demo(), Key::new(0x5ec2_e7a1_5ec2_e7a1));
    let fabric = client(&sim).run(Discovery::new()).unwrap();
    fabric.nodes().for_each(|node| sim.apply(Change::Protect(node.guid(), key, 2)).unwrap());
    let mut client = client(&sim).with_config(Config::new().m_key(key));
    let look = Look::new(client.run(Survey::new().phy(true).routes(true)).unwrap());
    assert_eq!(look.fabric().nodes().count(), fabric.nodes().count());
    let json = std::io::read_to_string(flate2::read::GzDecoder::new(&bytes_of(&look)[..])).unwrap();
    assert!(!json.contains("5ec2e7a1") && !json.contains(&key.reveal().to_string()));
}

#[test]
fn a_look_that_is_cut_short_or_of_a_later_version_is_refused() {
    let sim = Simulator::demo();
    let bytes = bytes_of(&Look::new(client(&sim).run(Survey::new()).unwrap()));
    for length in (0..bytes.len()).rev().step_by(499) {
        assert!(Look::read(&bytes[..length]).is_err(), "{length}");
    }
    let error = Look::read(&bytes[..bytes.len() / 2]).unwrap_err();
    assert_eq!(error.to_string(), "the file is cut short");

    let json = std::io::read_to_string(flate2::read::GzDecoder::new(&bytes[..])).unwrap();
    assert_eq!(Look::read(json.as_bytes()).unwrap().source(), Source::Survey);
    let later = json.replacen("\"version\":1", "\"version\":2", 1);
    assert_eq!(Look::read(later.as_bytes()).unwrap_err().kind(), FormatErrorKind::Unsupported);
}

/// Never edit the sample: a new version gets a new file.
#[test]
fn a_look_of_version_1_opens_whole() {
    let look = Look::read(&include_bytes!("../../data/look-v1.json.gz")[..]).unwrap();
    let (now, earlier) = (look.observation(), look.earlier().unwrap());
    assert!(now.phy().is_some() && now.routing().is_some() && earlier.phy().is_some());
    assert_eq!(look.thresholds().unwrap().get(Counter::SYMBOL_ERRORS), 100);
    assert_eq!(look.names().iter().next().unwrap().1, "rack-1");
    let report = look.checkup().run();
    let ids = Vec::from_iter(report.findings().iter().map(|it| it.id().to_string()));
    assert_eq!(ids, ["high-ber:0x0002c90300100010/1", "moved-cable:0x0002c90300100020/1"]);
}

#[test]
fn an_observation_and_a_saved_fabric_load_as_looks() {
    let data = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/data");
    let observation = Look::load(format!("{data}/observation-v1.json")).unwrap();
    assert!(
        observation.observation().readings().iter().count() > 0 && observation.time().is_some()
    );
    let snapshot = Look::load(format!("{data}/snapshot-v1.json")).unwrap();
    assert_eq!((snapshot.source(), snapshot.time()), (Source::Topology, None));
}

#[test]
fn a_report_is_not_written_over_a_look() {
    let (sim, file) = (Simulator::demo(), tempfile::NamedTempFile::new().unwrap());
    Look::new(client(&sim).run(Survey::new()).unwrap()).save(file.path()).unwrap();
    assert!(format::holds_fabric(file.path()));
}

#[test]
fn random_damage_never_panics_or_reaches_a_terminal() {
    let sim = Simulator::new(Look::read(ibdiagnet::DATABASE.as_bytes()).unwrap().fabric());
    let look = Look::new(client(&sim).run(Survey::new().phy(true).routes(true)).unwrap());
    let json = std::io::read_to_string(flate2::read::GzDecoder::new(&bytes_of(&look)[..])).unwrap();
    let mut rng = fastrand::Rng::with_seed(1);
    for clean in [ibdiagnet::DATABASE, ibdiagnet::NET_DUMP, &json] {
        let (mut judged, mut refused) = (0, 0);
        let digits = Vec::from_iter(clean.match_indices(char::is_numeric).map(|(at, _)| at));
        for round in 0..200 {
            let mut bytes = clean.as_bytes().to_vec();
            for _ in 0..rng.usize(1..4) {
                // Other digits get past the syntax, and so reach the checks.
                if round % 2 == 0 {
                    bytes[*rng.choice(&digits).unwrap()] = rng.u8(b'0'..=b'9');
                } else {
                    bytes[rng.usize(..clean.len())] = *rng.choice(b"\0\x1b\xff\n\",:#x ").unwrap();
                }
            }
            match Look::read(&bytes[..]) {
                Ok(look) => judged += usize::from(look.checkup().run().outcomes().count() > 0),
                Err(error) => {
                    assert!(!error.to_string().contains(char::is_control), "{error:?}");
                    refused += 1;
                }
            }
        }
        assert!(judged > 10 && refused > 10, "{judged} judged, {refused} refused");
    }
}
