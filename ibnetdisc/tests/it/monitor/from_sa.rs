//! A first look that takes the fabric from the SA.

use ibmad::types::{Lid, LinkSpeed};
use ibmad::wire::Class;
use ibmad::wire::sa::{LinkRecord, PortInfoRecord};
use ibnetdisc::Discovery;
use ibnetdisc::monitor::{Monitor, Settings, Watcher};
use ibnetdisc::sim::{Shape, Simulator};

use super::{INTERVAL, NOTHING, Rig, settings, small};
use crate::fabrics::{client, tapped};
use crate::from_sa::editing;

fn from_sa() -> Settings {
    settings().start_from_sa(true)
}

impl Rig {
    /// Its next look is a first one, by a monitor that remembers what this one does.
    fn restart(&mut self, settings: Settings) {
        self.monitor = Monitor::with_memory(settings, self.monitor.memory().clone());
    }

    fn assert_discovered_because(&self, words: &str) {
        let reason = self.monitor.sa_rejection().expect("the SA's view was taken");
        assert!(reason.contains(words), "{reason}");
        assert!(!self.fabric().is_from_sa());
    }
}

/// It sees at once that a link has slowed, although no counter shows that.
fn always_discovering() -> Rig {
    Rig::of(Simulator::new(&small()), settings().discovery_interval(INTERVAL))
}

fn xdr() -> Simulator {
    Simulator::new(&Shape::rail_optimised(8, 2).speed(LinkSpeed::XDR).build().unwrap())
}

#[test]
fn the_first_look_sends_no_smp_and_the_discovery_after_it_has_no_news() {
    for make in [|| Simulator::new(&small()), Simulator::demo, xdr] {
        let (mut usual, mut rig) = (Rig::of(make(), settings()), Rig::of(make(), from_sa()));
        // Each rig has also discovered the fabric for the test.
        let mut other = client(&rig.sim);
        other.run(Discovery::new()).unwrap();
        let discovery = other.stats().smps;
        assert_eq!(rig.client.stats().smps, discovery);
        assert!(usual.client.stats().smps > 2 * discovery);

        assert!(rig.fabric().is_from_sa() && rig.monitor.sa_rejection().is_none());
        assert_eq!(rig.ids(), usual.ids());
        let ports_read = |rig: &Rig| rig.monitor.observation().unwrap().readings().iter().count();
        assert_eq!(ports_read(&rig), ports_read(&usual));

        assert_eq!(rig.lines(""), NOTHING);
        assert_eq!(usual.lines(""), NOTHING);
        assert!(!rig.fabric().is_from_sa() && rig.monitor.earlier().is_some());
        assert_eq!(rig.monitor.report(), usual.monitor.report());
        assert_eq!(rig.lines(""), NOTHING);
        assert_eq!(rig.monitor.discoveries().count, 2);
    }
}

#[test]
fn what_happens_after_it_is_told_as_after_a_discovery() {
    let changes = [
        "cut leaf-1-2 5",
        "cut leaf-1-2 5;restore",
        "power-off spine-1-1",
        "silence leaf-2-2",
        "set leaf-2-1 2 PortRcvErrors 4",
    ];
    for change in changes {
        for quiet_looks in [0, 2] {
            let [usual, told] = [settings(), from_sa()].map(|settings| {
                let mut rig = Rig::of(Simulator::new(&small()), settings);
                (0..quiet_looks).for_each(|_| assert_eq!(rig.lines(""), NOTHING));
                rig.lines(change)
            });
            assert!(!told.is_empty(), "{change}");
            assert_eq!(told, usual, "{change}");
        }
    }
}

#[test]
fn a_notice_brings_the_discovery_forward() {
    let mut rig = Rig::of(Simulator::new(&small()), from_sa());
    assert_eq!(rig.monitor.due_in(rig.now), INTERVAL);
    rig.notify("leaf-1-2");
    assert_eq!(rig.monitor.due_in(rig.now), INTERVAL / 10);
}

#[test]
fn a_silent_sa_gives_a_discovery_and_one_warning() {
    let sim = Simulator::new(&small());
    let connect = move || Ok(tapped(&sim, |_, header, _| header.class() != Class::SUBNET_ADMIN));
    let mut watcher = Watcher::new(Monitor::new(from_sa()), connect);
    watcher.look();
    watcher.look();
    let fabric = watcher.monitor().observation().unwrap().fabric();
    assert!(!fabric.is_from_sa() && fabric.links().count() == small().links().count());
    let warnings = watcher.take_warnings();
    assert!(matches!(&warnings[..], [it] if it.contains("SwitchInfoRecord")), "{warnings:?}");
}

#[test]
fn a_view_with_a_gap_is_not_taken() {
    let mut rig = Rig::new();
    let hidden = rig.node("node-4 mlx5_0").lid().unwrap();
    rig.client = editing(&rig.sim, move |link: &mut LinkRecord| {
        if [link.from_lid(), link.to_lid()].contains(&hidden) {
            link.set_to_lid(Lid::new(0));
        }
    });
    rig.monitor = Monitor::new(from_sa());
    assert_eq!(rig.lines(""), NOTHING);
    rig.assert_discovered_because("incomplete");
}

#[test]
fn a_link_at_fdr10_does_not_seem_to_change_its_speed() {
    let sim = Simulator::new(&Shape::fat_tree(8).radix(4).speed(LinkSpeed::FDR10).build().unwrap());
    let mut rig = Rig::of(sim.clone(), from_sa());
    rig.assert_discovered_because("FDR10");
    assert_eq!(rig.lines(""), NOTHING);
    // A monitor that takes it for QDR anyway loses nothing.
    assert!(Rig::of(sim, from_sa().mlnx_ext_port_info(false)).fabric().is_from_sa());
}

#[test]
fn remembered_faults_stay_open_across_it() {
    let mut rig = always_discovering();
    rig.events("power-off spine-1-2;cut leaf-2-2 6;degrade leaf-1-1 5 1xHDR");
    let ids = rig.ids().join(" ");
    rig.restart(from_sa());
    assert_eq!(rig.lines(""), NOTHING);
    assert!(rig.fabric().is_from_sa(), "{:?}", rig.monitor.sa_rejection());
    assert_eq!(rig.lines(""), NOTHING);
    assert!(rig.ids().len() >= 3 && rig.ids().join(" ") == ids, "{ids}");
}

#[test]
fn a_manager_that_is_behind_makes_no_news() {
    let mut rig = always_discovering();
    rig.events("degrade leaf-1-1 5 1xHDR");
    // The SA answers for a subnet in which that link still has its full rate.
    let mut behind = client(&Simulator::new(&small()));
    let old = behind.run(PortInfoRecord::query().options(0x80)).unwrap();
    rig.client = editing(&rig.sim, move |record: &mut PortInfoRecord| {
        let place = |it: &PortInfoRecord| (it.lid(), it.port_num());
        *record = *old.iter().find(|it| place(it) == place(record)).unwrap();
    });
    rig.restart(from_sa());
    assert_eq!(rig.lines(""), NOTHING);
    rig.assert_discovered_because("faster");
}

#[test]
fn what_the_sa_cannot_know_is_read_from_the_devices() {
    let mut rig = Rig::new();
    rig.events("silence node-4 mlx5_0");
    assert_eq!(rig.checks(), ["no-answer"]);
    rig.restart(from_sa());
    assert_eq!(rig.lines(""), NOTHING);
    rig.assert_discovered_because("no-answer");

    let rig = Rig::of(Simulator::new(&small()), from_sa().security_interval(INTERVAL));
    rig.assert_discovered_because("keys");
    assert!(rig.monitor.observation().unwrap().partitions().is_some());
}
