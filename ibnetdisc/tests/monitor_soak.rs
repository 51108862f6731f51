//! Thousands of random changes, with loss and manager restarts. It is a program of its own because
//! it counts allocations. `IBNETDISC_SEEDS=200` runs it on more fabrics.

#[allow(dead_code)]
#[path = "it/fabrics.rs"]
mod fabrics;

use std::collections::BTreeSet;
use std::time::{Duration, SystemTime};

use fastrand::Rng;
use ibmad::Client;
use ibmad::transport::Faulty;
use ibmad::types::{Counter, Lid, LinkSpeed, LinkWidth};
use ibmad::wire::notice::Notice;
use ibmad::wire::smp::SmState;
use ibnetdisc::monitor::{Monitor, Settings};
use ibnetdisc::sim::{Change, Shape, Simulator};
use ibnetdisc::{Discovery, Fabric, Node, Observation, Port, PortKey};

const INTERVAL: Duration = Duration::from_secs(30);
const TAG: Counter = Counter::XMIT_DATA;

/// A count that no other port has.
fn tag(port: PortKey) -> u64 {
    (port.node().get() & 0xf_ffff) << 8 | u64::from(port.number())
}

fn all_ports(node: Node<'_>) -> impl Iterator<Item = Port<'_>> {
    node.port(0).into_iter().chain(node.ports())
}

/// All that is known of a fabric, apart from the routes by which it was asked.
fn facts(fabric: &Fabric) -> BTreeSet<String> {
    let nodes = fabric.nodes().map(|it| format!("{} {:?}", it.guid(), it.description()));
    let switches = fabric.switches().map(|it| format!("{} {:?}", it.guid(), it.switch_info()));
    let ports = fabric.nodes().flat_map(all_ports).map(|port| {
        let (peer, link) =
            (port.peer().map(|it| it.key()), (port.state(), port.width(), port.speed()));
        let address = (port.guid(), port.reported_lid(), port.capability_mask());
        let manager = port.port_info().filter(|_| port.number() == 0).map(|it| it.master_sm_lid());
        format!("{} {peer:?} {link:?} {address:?} {manager:?}", port.key())
    });
    let problems = fabric.problems().map(|it| format!("{:?} {:?}", it.kind(), it.port()));
    nodes.chain(switches).chain(ports).chain(problems).collect()
}

struct Soak {
    rng: Rng,
    sim: Simulator,
    whole: Fabric,
    monitor: Monitor,
    now: SystemTime,
    /// What would undo the changes so far.
    cures: Vec<Change>,
    changes: usize,
    next_lid: u16,
}

impl Soak {
    fn new(seed: u64) -> Self {
        let mut rng = Rng::with_seed(seed);
        let fabric = match seed % 3 {
            0 => Shape::rail_optimised(6, 2).radix(8).build().unwrap(),
            1 => Shape::fat_tree(12).radix(4).build().unwrap(),
            _ => std::iter::repeat_with(|| fabrics::random(&mut rng))
                .find(|it| (40..120).contains(&it.ports().count()))
                .unwrap(),
        };
        let sim = Simulator::new(&fabric);
        let whole = fabrics::client(&sim).run(Discovery::new()).unwrap();
        whole
            .nodes()
            .flat_map(all_ports)
            .for_each(|it| sim.apply(Change::SetCounter(it.key(), TAG, tag(it.key()))).unwrap());
        let settings = Settings::new().interval(INTERVAL).discovery_interval(None).counters([TAG]);
        let (monitor, now) = (Monitor::new(settings), SystemTime::UNIX_EPOCH);
        Self { rng, sim, whole, monitor, now, cures: Vec::new(), changes: 0, next_lid: 1000 }
    }

    /// Half of the changes fall into the middle of the next look.
    fn change(&mut self) {
        let (rng, origin) = (&mut self.rng, self.whole.origin().unwrap());
        let links: Vec<_> = self.whole.links().filter(|it| !it.ends().contains(&origin)).collect();
        let ends = rng.choice(links).unwrap().ends();
        let (port, node) = (ends[rng.usize(..2)].key(), ends[1].node());
        let addressed: Vec<_> =
            self.whole.nodes().flat_map(Node::end_ports).filter(|it| it.lid().is_some()).collect();
        let [one, other] = [(); 2].map(|()| rng.choice(&addressed).unwrap().key());
        let is_remote = node != origin.node() && Some(node) != origin.peer().map(|it| it.node());
        let (change, cure) = match rng.u8(..20) {
            _ if self.cures.len() > rng.usize(..8) => {
                (self.cures.swap_remove(rng.usize(..self.cures.len())), None)
            }
            0..6 => (Change::Cut(port), Some(Change::Restore(port))),
            6..9 if is_remote => {
                (Change::PowerOff(node.guid()), Some(Change::PowerOn(node.guid())))
            }
            9 if is_remote => (Change::Silence(node.guid()), Some(Change::Revive(node.guid()))),
            10 => {
                (Change::Degrade(port, LinkWidth::X1, LinkSpeed::SDR), Some(Change::Restore(port)))
            }
            11 => {
                let count = |count| Change::SetCounter(port, Counter::LINK_DOWNED, count);
                (count(u64::MAX), Some(count(0)))
            }
            12 | 13 => {
                let managers = [(origin.key(), SmState::MASTER, 1)];
                self.sim
                    .set_subnet_managers(managers.into_iter().filter(|_| rng.u8(..3) > 0))
                    .unwrap();
                self.changes += 1;
                return;
            }
            14..17 => (Change::SwapLids(one, other), None),
            _ => {
                self.next_lid += 1;
                (Change::MoveLid(one, Lid::new(self.next_lid)), None)
            }
        };
        self.cures.extend(cure);
        let delay = Duration::from_micros(if rng.bool() { 0 } else { rng.u64(..30_000) });
        // One that makes no sense, such as a second cut of a cable, is refused.
        self.changes += usize::from(self.sim.apply_after(delay, change).is_ok());
        if let Change::PowerOn(node) = change {
            for port in all_ports(self.whole.node(node).unwrap()).map(|port| port.key()) {
                self.sim.apply_after(delay, Change::SetCounter(port, TAG, tag(port))).unwrap();
            }
        }
    }

    fn look(&mut self, client: &mut Client, pause: Duration) {
        self.now += pause;
        let sight = client.run(self.monitor.look(self.now));
        self.monitor.handle_sight(self.now, sight);
        self.sim.advance(pause);
        for (port, counters) in
            self.monitor.observation().iter().flat_map(|it| it.readings().iter())
        {
            let count = counters.get(TAG).map(|count| count.value());
            assert!(count.is_none_or(|it| it == tag(port)), "{port} has {count:x?}");
        }
    }

    fn notify(&mut self) {
        let switches = Vec::from_iter(self.whole.switches());
        let lid = self.rng.choice(switches).and_then(Node::lid).unwrap();
        let (mut notice, mut details) = (Notice::default(), [0; 54]);
        details[..2].copy_from_slice(&lid.get().to_be_bytes());
        notice.set_generic(true);
        notice.set_trap_number(128);
        notice.set_data_details(details);
        self.monitor.handle_notice(self.now, &notice);
    }

    /// Changes under loss, and then sweeps until all is as it should be. Gives
    /// how many of them the nodes, links and ports took.
    fn storm(&mut self, intervals: usize) -> usize {
        let lossy = Faulty::new(self.sim.attach_origin().unwrap(), self.rng.u64(..));
        let lossy = lossy.drop_percent(self.rng.u8(..20)).duplicate_percent(2);
        let mut client = Client::new(lossy);
        for _ in 0..intervals {
            (0..self.rng.usize(1..16)).for_each(|_| self.change());
            if self.rng.u8(..3) == 0 {
                self.notify();
                self.look(&mut client, Duration::from_secs(1));
            }
            self.look(&mut client, INTERVAL);
        }
        let origin = self.whole.origin().unwrap().key();
        self.sim.set_subnet_managers([(origin, SmState::MASTER, 1)]).unwrap();
        let mut client = fabrics::client(&self.sim);
        let fresh = client.run(ibnetdisc::Survey::new()).unwrap();
        let truth = facts(fresh.fabric());
        let (mut wrong, mut caught_up) = (Vec::new(), None);
        for sweeps in 1..=CATCH_UP {
            self.look(&mut client, INTERVAL);
            let kept = self.monitor.observation().unwrap();
            wrong = facts(kept.fabric()).symmetric_difference(&truth).cloned().collect();
            if wrong.iter().all(|fact| fact.contains("SwitchInfo")) {
                caught_up.get_or_insert(sweeps);
            }
            if wrong.is_empty() {
                let read = |it: &Observation| Vec::from_iter(it.readings().iter().map(|it| it.0));
                assert_eq!(read(kept), read(&fresh));
                break;
            }
        }
        assert!(wrong.is_empty(), "{wrong:#?}");
        caught_up.unwrap()
    }
}

/// What changes with no trace in the counters waits for its turn: in these small fabrics, one or
/// two facts of each kind are read in a sweep.
const CATCH_UP: usize = 40;

fn seeds() -> u64 {
    std::env::var("IBNETDISC_SEEDS").map_or(6, |seeds| seeds.parse().unwrap())
}

#[test]
fn the_fabric_ends_as_a_discovery_finds_it_and_no_counter_strays() {
    let seeds = seeds();
    let (mut changes, mut sweeps, mut discoveries) = (0, Vec::new(), 0);
    for seed in 0..seeds {
        println!("seed {seed}");
        let mut soak = Soak::new(seed);
        soak.look(&mut fabrics::client(&soak.sim.clone()), INTERVAL);
        sweeps.extend((0..3).map(|_| soak.storm(16)));
        changes += soak.changes;
        discoveries += soak.monitor.discoveries().count - 1;
    }
    let (storms, at_once) = (sweeps.len(), sweeps.iter().filter(|&&it| it == 1).count());
    println!(
        "{changes} changes; nodes, links and ports right after one sweep in {at_once} of {storms} storms, and at worst after {:?}; {discoveries} rediscoveries",
        sweeps.iter().max()
    );
    assert!(changes >= 300 * seeds as usize && 2 * at_once >= storms);
    assert!(discoveries <= storms as u64, "discovery must not be what keeps it right");
}

#[test]
fn memory_stays_flat() {
    let mut soak = Soak::new(0);
    let mut held = 0;
    let mut peak = |storms: usize| {
        let levels = (0..storms).map(|_| {
            held += allocation_counter::measure(|| _ = soak.storm(12)).bytes_current;
            held
        });
        levels.max().unwrap()
    };
    let (early, late) = (peak(8), peak(seeds() as usize));
    println!("at most {early} bytes in the first storms, and {late} in the rest");
    assert!(late <= early + early / 4, "from {early} to {late} bytes");
}
