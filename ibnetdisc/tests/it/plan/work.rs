use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;
use ibnetdisc::health::{Action, Place, Report};
use ibnetdisc::plan::Plan;
use ibnetdisc::sim::{Change, Simulator};
use ibnetdisc::types::{Counter, LinkSpeed, LinkWidth};
use ibnetdisc::{Discovery, PortKey, Sweep};

use super::{HEADER, SMALL, builder, check, checkup, fabric, findings, guid, plan, tasks, without};
use crate::fabrics::client;

type End = (String, u8);

/// The far end of each port that has a cable.
#[derive(Clone, Debug, Default, PartialEq)]
struct Wiring(BTreeMap<End, End>);

impl Wiring {
    /// Switches with parallel cables and loops, and hosts with up to three adapters.
    fn random(rng: &mut Rng) -> (Self, Vec<String>) {
        let switches =
            Vec::from_iter((0..rng.usize(2..7)).map(|n| format!("MF0;sw-{n}:MQM8700/U1")));
        let mut wiring = Self::default();
        for near in 1..3 * switches.len() {
            let a = wiring.free_port(&switches[near % switches.len()..][..1], rng);
            wiring.0.insert(a.clone(), a.clone());
            let b = wiring.free_port(&switches, rng);
            wiring.connect(a, b);
        }
        for host in 0..rng.usize(2..10) {
            for adapter in 0..rng.usize(1..4) {
                wiring.connect(
                    (format!("n{host} mlx5_{adapter}"), 1),
                    wiring.free_port(&switches, rng),
                );
            }
        }
        (wiring, switches)
    }

    fn free_port(&self, switches: &[String], rng: &mut Rng) -> End {
        let mut ends =
            std::iter::repeat_with(|| (rng.choice(switches).unwrap().clone(), rng.u8(1..=40)));
        ends.find(|end| !self.0.contains_key(end)).unwrap()
    }

    fn connect(&mut self, a: End, b: End) {
        self.0.extend([(a.clone(), b.clone()), (b, a)]);
    }

    fn unplug(&mut self, end: &End) -> End {
        let far = self.0.remove(end).unwrap();
        self.0.remove(&far);
        far
    }

    /// Pulls a cable, adds one, moves a plug, or passes plugs round.
    fn miswire(&mut self, switches: &[String], rng: &mut Rng) {
        let mut ends = Vec::from_iter(
            self.0.iter().filter(|(a, b)| a < b).map(|(a, b)| [a, b][rng.usize(..2)].clone()),
        );
        rng.shuffle(&mut ends);
        let free = self.free_port(switches, rng);
        match rng.u8(..5) {
            0 => drop(self.unplug(&ends[0])),
            1 => {
                self.0.insert(free.clone(), free.clone());
                self.connect(self.free_port(switches, rng), free);
            }
            2 => {
                let far = self.unplug(&ends[0]);
                self.connect(far, free);
            }
            _ => {
                ends.truncate(rng.usize(2..5));
                let mut far = Vec::from_iter(ends.iter().map(|end| self.unplug(end)));
                far.rotate_left(1);
                ends.into_iter().zip(far).for_each(|(a, b)| self.connect(a, b));
            }
        }
    }

    /// Each cable from both its ends.
    fn rows(&self) -> String {
        self.0.iter().map(|((a, m), (b, n))| format!("{a},{m},{b},{n}\n")).collect()
    }

    /// Does what the list says, and checks that it touches only what it may.
    fn carry_out(&mut self, report: &Report) {
        let end = |place: &Place| (place.name().to_owned(), place.port().unwrap());
        let work = report.work_list();
        for [a, b] in work.tasks().iter().filter_map(|task| task.present().first_chunk()) {
            assert_eq!(self.unplug(&end(a)), end(b));
        }
        for [a, b] in work.tasks().iter().filter_map(|task| task.wanted().first_chunk()) {
            assert!(!self.0.contains_key(&end(a)) && !self.0.contains_key(&end(b)), "{a} or {b}");
            self.connect(end(a), end(b));
        }
    }
}

#[test]
fn carrying_out_the_work_list_restores_the_plan() {
    let mut actions = BTreeSet::new();
    for seed in 0..400 {
        let mut rng = Rng::with_seed(seed);
        let (planned, switches) = Wiring::random(&mut rng);
        let mut found = planned.clone();
        (0..rng.usize(1..6)).for_each(|_| found.miswire(&switches, &mut rng));
        let (rows, fabric_found) = (planned.rows(), fabric(&found.rows()));
        let by_name = checkup(&fabric_found).plan(&plan(&rows)).run();
        let by_guid = checkup(&fabric_found).expected(&fabric(&rows)).run();
        for report in [by_name, by_guid] {
            let mut mended = found.clone();
            mended.carry_out(&report);
            assert!(mended == planned, "seed {seed}: {:#?}", findings(&report));
            let is_right = |end: &Place| {
                let end = (end.name().to_owned(), end.port().unwrap());
                found.0.get(&end) == planned.0.get(&end)
            };
            for task in report.work_list().tasks() {
                assert!(!task.present().iter().any(is_right), "seed {seed}: {task}");
                actions.insert(task.action());
            }
        }
    }
    assert_eq!(Vec::from_iter(actions), [Action::Remove, Action::Move, Action::Connect]);
}

#[test]
fn a_bad_cable_is_one_task_and_congestion_is_none() {
    let key = |name, number| PortKey::new(guid(name), number);
    let mut sound = builder(SMALL);
    sound.set_origin(sound.find(guid("gpu-1 mlx5_0")).unwrap(), 1).unwrap();
    let sim = Simulator::new(&sound.build());
    sim.apply(Change::Degrade(key("leaf-1", 5), LinkWidth::X1, LinkSpeed::HDR)).unwrap();
    sim.apply(Change::SetCounter(key("leaf-1", 5), Counter::SYMBOL_ERRORS, 500)).unwrap();
    sim.apply(Change::SetCounter(key("leaf-2", 6), Counter::LINK_DOWNED, 50)).unwrap();
    sim.apply(Change::SetCounter(key("leaf-2", 7), Counter::XMIT_DISCARDS, 0xffff)).unwrap();
    let fabric = client(&sim).run(Discovery::new()).unwrap();
    let readings = client(&sim).run(Sweep::new(&fabric)).unwrap();

    let report = checkup(&fabric).readings(&readings).run();
    let flapping = "reseat leaf-2 port 6 <-> spine-2 port 2";
    let degraded = "reseat leaf-1 port 5 <-> spine-1 port 1";
    assert_eq!(report.findings().len(), 3, "{:#?}", findings(&report));
    let sorted = |task: &String| BTreeSet::from_iter(task.split(' ').map(str::to_owned));
    assert_eq!(
        Vec::from_iter(tasks(&report).iter().map(sorted)),
        [flapping, degraded].map(|task| sorted(&task.to_owned()))
    );

    let planned = plan(&SMALL.replace("leaf-1,5", "leaf-1,9"));
    let work = checkup(&fabric).readings(&readings).plan(&planned).run().work_list();
    let [moved, flapping] = work.tasks() else { panic!("{work:?}") };
    assert_eq!((moved.action(), moved.findings().len()), (Action::Move, 2));
    assert!(moved.reason().contains("runs at 1x") && moved.reason().contains("SymbolError"));
    assert_eq!(flapping.row().unwrap().line(), 10);
}

#[test]
fn the_sheet_has_both_ends_twice_and_no_formula() {
    let text = format!("{HEADER},=Length\nleaf-1,5,=evil(),1,+3 m\nleaf-1,1,x;@y,1,");
    let fabric = fabric("leaf-1,6,=evil(),1\nleaf-1,2,x;@y,1");
    let report = checkup(&fabric).plan(&Plan::parse(&text).unwrap()).run();
    let mut csv = Vec::new();
    report.work_list().write_csv(&mut csv).unwrap();
    let csv = String::from_utf8(csv).unwrap();
    assert!(csv.starts_with("Action,Now A device,Now A port,Now B device,Now B port,Should be A"));
    assert!(csv.contains("\nmove,leaf-1,6,'=evil(),1,leaf-1,5,'=evil(),1,warning,"), "{csv}");
    assert!(csv.contains(",line 2,'+3 m,") && csv.contains(",Plan,'=Length,"), "{csv}");
    assert!(!csv.contains(";@") && csv.lines().count() == 3, "{csv}");
}

#[test]
fn a_stored_report_keeps_its_work() {
    let report = check(SMALL, &without("leaf-2"));
    let stored: Report = serde_json::from_str(&serde_json::to_string(&report).unwrap()).unwrap();
    assert_eq!((stored.work_list(), tasks(&stored).len()), (report.work_list(), 5));
}
