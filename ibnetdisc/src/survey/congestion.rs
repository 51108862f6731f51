//! Where waiting begins.
//!
//! A port waits when the far end has no room. If that end is a switch, it has none because one of
//! its own ports cannot send fast enough. So the waiting is followed downstream, from switch to
//! switch, to a port behind which nothing explains it. That port is the root of a tree.

use std::collections::{BTreeMap, HashSet, VecDeque};

use ibmad::types::Counter;

use super::{Load, Waiting};
use crate::{Fabric, Node, Port, Readings};

/// A port that waits for less of the time is not held up.
const HELD_UP: f64 = 0.05;
/// A port that waits for this part of the time is stalled.
const STALLED: f64 = 0.2;
/// A port that carries this part of its rate is full. Real traffic never quite reaches the rate.
const FULL: f64 = 0.75;

/// The port at which congestion begins, and the ports that wait because of it.
///
/// ```
/// use std::time::Duration;
///
/// use ibnetdisc::survey::CongestionTree;
/// use ibnetdisc::{Survey, ibmad::Client, sim::Simulator};
///
/// let sim = Simulator::demo();
/// let mut client = Client::new(sim.attach_origin()?);
/// let before = client.run(Survey::new())?;
/// sim.advance(Duration::from_secs(10));
/// let now = client.run(Survey::again(&before))?;
/// for tree in CongestionTree::all(now.fabric(), before.readings(), now.readings()) {
///     println!("{} holds up {} ports", tree.root(), tree.victims().len());
/// }
/// # Ok::<(), ibnetdisc::ibmad::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct CongestionTree<'a> {
    root: Exit<'a>,
    victims: Vec<Port<'a>>,
}

/// How a port spent its time, as parts of 1.
#[derive(Clone, Copy, Debug)]
struct Exit<'a> {
    port: Port<'a>,
    stalled: f64,
    load: Option<f64>,
}

/// Two sweeps of one fabric.
struct Interval<'r> {
    earlier: &'r Readings,
    later: &'r Readings,
}

impl<'a> CongestionTree<'a> {
    /// The trees between two sweeps, those whose root is not [full](Self::is_full) first.
    ///
    /// A port that waits for several roots belongs to the nearest. Waiting that leads to a switch
    /// with unread ports has no root there, as one of those may be the cause.
    pub fn all(fabric: &'a Fabric, earlier: &Readings, later: &Readings) -> Vec<Self> {
        let interval = Interval { earlier, later };
        // The ports that are held up, by the node that they wait for.
        let mut queues: BTreeMap<Node<'a>, Vec<Exit<'a>>> = BTreeMap::new();
        for port in fabric.ports().filter(|&port| interval.has_waited(port)) {
            if let Some((exit, peer)) = interval.exit(port).zip(port.peer())
                && exit.stalled >= HELD_UP
            {
                queues.entry(peer.node()).or_default().push(exit);
            }
        }
        let mut roots = Vec::new();
        for (&node, waiting) in &queues {
            if node.is_switch() {
                roots.extend(interval.roots_at(node, waiting));
            } else {
                roots.extend(waiting.iter().filter(|exit| exit.stalled >= STALLED));
            }
        }
        roots.sort_by_key(|root: &Exit<'_>| (root.is_full(), root.port.key()));
        roots.dedup_by_key(|root| root.port);
        grow(roots, &queues)
    }

    /// The port that sends to the slow receiver, or over the bad or full link.
    pub fn root(&self) -> Port<'a> {
        self.root.port
    }

    /// The part of the time that the root [waited](Waiting::stalled).
    pub fn stalled(&self) -> f64 {
        self.root.stalled
    }

    /// The [part of its rate](Load::share) that the root carried.
    pub fn load(&self) -> Option<f64> {
        self.root.load
    }

    /// Whether the root carried about all that its link can. That is load, and no fault.
    pub fn is_full(&self) -> bool {
        self.root.is_full()
    }

    /// The ports that waited because of the root, the nearest first.
    pub fn victims(&self) -> &[Port<'a>] {
        &self.victims
    }
}

impl Exit<'_> {
    fn is_full(&self) -> bool {
        self.load.is_some_and(|load| load >= FULL)
    }
}

impl Waiting<'_> {
    /// Whether the port waited for a fifth of the time or more.
    pub fn is_stalled(&self) -> bool {
        self.stalled().is_some_and(|share| share >= STALLED)
    }

    /// Whether it is known if the port was held up. A few ticks are harmless at any length.
    #[cfg(feature = "health")]
    pub(crate) fn can_be_judged(&self) -> bool {
        /// The largest `Tick`, on the widest link.
        const LONGEST_TICK_BYTES: u32 = 256 * 12;
        self.stalled().is_some() || self.share(LONGEST_TICK_BYTES).is_some_and(|it| it < HELD_UP)
    }
}

impl Interval<'_> {
    /// A quick test, which most ports fail.
    fn has_waited(&self, port: Port<'_>) -> bool {
        let growth = self.later.growth(port.key(), Counter::XMIT_WAIT, self.earlier);
        growth.is_some_and(|growth| growth.at_least() > 0)
    }

    fn exit<'a>(&self, port: Port<'a>) -> Option<Exit<'a>> {
        let stalled = Waiting::between(port, self.earlier, self.later)?.stalled()?;
        let load = Load::between(port, self.earlier, self.later).and_then(|load| load.share());
        Some(Exit { port, stalled, load })
    }

    /// The roots that the ports which wait for a switch lead to, short of the next switch.
    fn roots_at<'a>(&self, switch: Node<'a>, waiting: &[Exit<'a>]) -> Vec<Exit<'a>> {
        let carries_data = |port: &Port<'a>| port.link().is_some_and(|link| link.carries_data());
        let read = Vec::from_iter(switch.ports().filter(carries_data).map(|port| self.exit(port)));
        let is_all_known = read.iter().all(|exit| exit.is_some_and(|exit| exit.load.is_some()))
            && !switch.ports().any(|port| port.is_unexplored());
        let mut roots = Vec::new();
        for entry in waiting.iter().filter(|entry| entry.stalled >= STALLED) {
            // No packet leaves by the link that it came in on.
            let exits = read.iter().flatten().filter(|exit| exit.port.peer() != Some(entry.port));
            if exits.clone().any(|exit| exit.stalled >= STALLED) {
                continue;
            }
            roots.extend(exits.clone().filter(|exit| exit.is_full()));
            // Bursts fill an exit for a while, and hold up the entry about as long. So the switch
            // is innocent only if no exit was busy for even half of that time, and all together
            // did not wait as long.
            let busiest = exits.clone().filter_map(|exit| exit.load).fold(0.0, f64::max);
            let waited: f64 = exits.map(|exit| exit.stalled).sum();
            if is_all_known && busiest + waited < entry.stalled / 2.0 {
                roots.push(*entry);
            }
        }
        roots
    }
}

/// Walks upstream from all roots at once, so that each port is visited once.
fn grow<'a>(
    roots: Vec<Exit<'a>>,
    queues: &BTreeMap<Node<'a>, Vec<Exit<'a>>>,
) -> Vec<CongestionTree<'a>> {
    let mut taken: HashSet<Port<'a>> = roots.iter().map(|root| root.port).collect();
    let mut open: VecDeque<_> = roots.iter().map(|root| root.port).enumerate().collect();
    let mut trees =
        Vec::from_iter(roots.into_iter().map(|root| CongestionTree { root, victims: Vec::new() }));
    while let Some((tree, exit)) = open.pop_front() {
        // An adapter passes nothing on.
        let waiting = queues.get(&exit.node()).filter(|_| exit.node().is_switch());
        for entry in waiting.into_iter().flatten() {
            if exit.peer() != Some(entry.port) && taken.insert(entry.port) {
                trees[tree].victims.push(entry.port);
                open.push_back((tree, entry.port));
            }
        }
    }
    trees
}
