//! Rates against their own past.

use ibnetdisc::Survey;
use ibnetdisc::health::{Check, Checkup, Memory, Report, Severity};
use ibnetdisc::phy::{ErrorHistory, Stage};
use ibnetdisc::types::Guid;

use super::checks::found;
use super::*;

const HOUR: Duration = Duration::from_secs(3600);

/// A site of which `leaf-1-2` and its hosts are read now and then.
struct Watched {
    site: Site,
    history: ErrorHistory,
}

impl Watched {
    fn new() -> Self {
        let mut watched = Self { site: Site::new(), history: ErrorHistory::default() };
        assert_eq!(found(&watched.after(Duration::ZERO)), []);
        watched
    }

    fn set(&self, rates: &str) {
        self.site.sim.perform(&format!("error-rates leaf-1-2 3 {rates}")).unwrap();
    }

    fn after(&mut self, time: Duration) -> Report {
        self.site.sim.advance(time);
        let leaf = self.site.node("leaf-1-2");
        let sweep = PhySweep::of_nodes([leaf]).topics([Topic::Link, Topic::Errors, Topic::Module]);
        let phy = client(&self.site.sim).run(sweep).unwrap();
        self.history.take(&phy);
        Checkup::new(&self.site.fabric).phy(&phy).phy_history(&self.history).run()
    }
}

const RISING: [(Check, Severity); 1] = [(Check::BerRising, Severity::Info)];

#[test]
fn a_hundredfold_rise_is_a_note_until_it_is_mended_or_accepted() {
    let mut watched = Watched::new();
    watched.set("2e-7 0 0");
    assert_eq!(found(&watched.after(HOUR)), []);
    watched.set("3e-6 0 0");
    // A bad week does not become the yardstick.
    for _ in 0..14 {
        let report = watched.after(12 * HOUR);
        assert_eq!(found(&report), RISING);
        assert!(report.findings()[0].evidence()[0].contains("e-6 at leaf-1-2 port 3"));
        assert!(report.work_list().tasks().is_empty());
    }
    let mut accepted = Watched {
        site: Site { sim: watched.site.sim.clone(), fabric: watched.site.fabric.clone() },
        history: watched.history.clone(),
    };
    assert!(accepted.history.accept(accepted.site.key("leaf-1-2", 3)));
    assert_eq!([HOUR; 2].map(|time| found(&accepted.after(time))), [[], []]);

    watched.set("5e-9 0 0");
    let findings = [3 * HOUR; 3].map(|time| found(&watched.after(time)).len());
    assert_eq!(findings, [1, 1, 0]);
}

#[test]
fn a_slow_creep_is_found_too() {
    let mut watched = Watched::new();
    watched.after(30 * 24 * HOUR);
    let mut first_note = None;
    for step in 1..=12 {
        watched.set(&format!("{:e} 0 0", 5e-9 * 2f64.powi(step)));
        let notes = [24 * HOUR; 4].map(|time| found(&watched.after(time)).len());
        first_note = first_note.or((notes[3] == 1).then_some(step));
    }
    assert!(matches!(first_note, Some(7 | 8)), "{first_note:?}");
}

#[test]
fn effective_errors_after_a_clean_past_need_more_than_a_burst() {
    let mut watched = Watched::new();
    watched.after(90 * 24 * HOUR);
    [3 * HOUR; 3].into_iter().for_each(|time| drop(watched.after(time)));
    // 150 errors in a second.
    watched.set("5e-9 4e-10 0");
    assert_eq!(found(&watched.after(Duration::from_secs(1))), []);
    watched.set("5e-9 1e-12 0");
    assert_eq!(found(&watched.after(HOUR)), RISING);
    let trend = watched.history.trend(watched.site.key("leaf-1-2", 3)).unwrap();
    assert_eq!((trend.stage, trend.past_ber.get()), (Stage::Effective, 0.0));
}

#[test]
fn a_trickle_of_symbol_errors_adds_up_between_runs() {
    let mut watched = Watched::new();
    watched.after(300 * 24 * HOUR);
    // 13 errors in five minutes tell nothing, and vanish in the average of a year.
    watched.set("5e-9 1e-13 1e-13");
    let worst = [HOUR / 12; 6].map(|time| watched.after(time).worst());
    assert!(worst[0] < Some(Severity::Warning) && worst[5] >= Some(Severity::Warning), "{worst:?}");
}

#[test]
fn a_clearing_loses_no_past_and_another_module_has_its_own() {
    let mut watched = Watched::new();
    watched.set("1e-8 0 0");
    watched.after(HOUR);
    // The simulator counts a mended cable anew.
    watched.site.sim.perform("restore leaf-1-2 3").unwrap();
    watched.set("9e-6 0 0");
    assert_eq!(found(&watched.after(HOUR)), RISING);

    let (phy, _) = watched.site.spy(watched.site.sweep(), |it, mad| {
        if it.is_page(3) && it.block == 0 {
            put(mad, 0x44, b"ANOTHER         ");
        }
        true
    });
    watched.history.take(&phy);
    assert_eq!(watched.history.trend(watched.site.key("leaf-1-2", 3)), None);
}

#[test]
fn the_record_is_bounded_and_comes_back_from_its_stored_form() {
    let mut watched = Watched::new();
    let mut size_after = |readings: usize| {
        (0..readings).for_each(|_| drop(watched.after(3 * HOUR)));
        serde_json::to_string(&watched.history).unwrap().len()
    };
    let (early, late) = (size_after(4), size_after(60));
    assert!(late < early + early / 10, "{early} {late}");
    let text = serde_json::to_string(&watched.history).unwrap();
    let back: ErrorHistory = serde_json::from_str(&text).unwrap();
    let factor = |history: &ErrorHistory| {
        format!("{:.6}", history.trend(watched.site.key("leaf-1-2", 3)).unwrap().factor)
    };
    assert_eq!(factor(&back), factor(&watched.history));
}

/// The sample is what a release wrote into the state of a monitor, and is never edited.
#[test]
fn the_pinned_history_loads_whole() {
    let text = include_str!("../../data/bit-errors-v1.json");
    let history: ErrorHistory = serde_json::from_str(text).unwrap();
    let pinned: serde_json::Value = serde_json::from_str(text).unwrap();
    assert_eq!(serde_json::to_value(&history).unwrap(), pinned);
    let [risen, mended] = [1, 2].map(|port| PortKey::new(Guid::new(0x0002_c903_00a0_0010), port));
    let trend = history.trend(risen).unwrap();
    assert_eq!(
        (trend.has_risen, trend.factor.round(), history.is_accepted(mended)),
        (true, 459.0, true)
    );
}

#[test]
fn a_memory_keeps_the_record_and_ends_the_fault_of_a_cable_that_is_accepted() {
    let (site, mut memory) = (Site::new(), Memory::new());
    let look = |memory: &mut Memory| {
        site.sim.advance(HOUR);
        let seen = client(&site.sim).run(Survey::new().phy(true)).unwrap();
        let (report, _) = memory.judge(Checkup::of(&seen), seen.time());
        *memory = serde_json::from_str(&serde_json::to_string(&memory).unwrap()).unwrap();
        found(&report)
    };
    assert_eq!(look(&mut memory), []);
    site.sim.perform("error-rates leaf-1-2 3 3e-6 0 0").unwrap();
    assert_eq!(look(&mut memory), RISING);

    let high = [(Check::HighBer, Severity::Critical)];
    site.sim.perform("error-rates leaf-1-2 3 3e-6 1e-10 1e-11").unwrap();
    assert_eq!(look(&mut memory), high);
    site.sim.perform("error-rates leaf-1-2 3 0 0 0").unwrap();
    assert_eq!(look(&mut memory), high);
    let id = memory.faults()[0].id().to_owned();
    assert!(memory.accept(&id));
    assert_eq!([(); 2].map(|()| look(&mut memory)), [[], []]);
    site.sim.perform("error-rates leaf-1-2 3 0 1e-10 1e-11").unwrap();
    assert_eq!(look(&mut memory), high);
}
