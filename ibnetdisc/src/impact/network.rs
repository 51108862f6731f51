//! A fabric as ways up to its top tier, with and without an outage.
//!
//! Its switches are chips, so each plane of an XDR fabric is a network of its own, and a director's
//! boards have their capacity like any cable. Tables have an entry for each node of the fabric.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};

use super::fair::{self, Way};
use super::{Fate, Outage, ROUNDING};
use crate::fabric::{Groups, LinkKind};
use crate::structure::Structure;
use crate::structure::usual::commonest;
use crate::types::Rate;
use crate::{Fabric, Link, Node, Port};

pub(super) struct Network<'o, 'a> {
    fabric: &'a Fabric,
    outage: &'o Outage<'a>,
    has_tiers: bool,
    /// What a link counts as whose rate is not known: the commonest.
    usual_rate: f64,
    trunks: Vec<Trunk<'a>>,
    /// The links of switches to adapters and routers, each with its switch.
    feeders: Vec<(Node<'a>, Rates)>,
    tiers: Vec<Option<usize>>,
    is_top: Vec<bool>,
    /// Whether a switch still belongs to the rest of the fabric.
    is_connected: Vec<bool>,
    /// Whether it would, if what was not seen were a switch that forwards.
    may_be_connected: Vec<bool>,
    /// The part of its hosts' demand that a switch passes on, before the outage and with it.
    parts: [Vec<f64>; 2],
}

/// A link's rate in Gb/s, before the outage and with it.
type Rates = [f64; 2];

struct Trunk<'a> {
    /// The lower tier first.
    ends: [Node<'a>; 2],
    rates: Rates,
    is_inside: bool,
}

impl<'o, 'a> Network<'o, 'a> {
    pub(super) fn new(structure: &Structure<'a>, outage: &'o Outage<'a>) -> Self {
        let fabric = structure.fabric();
        let tier = |node| structure.switch(node)?.tier();
        let mut network = Self {
            fabric,
            outage,
            has_tiers: !structure.tiers().is_empty(),
            usual_rate: usual_rate(fabric),
            trunks: Vec::new(),
            feeders: Vec::new(),
            tiers: fabric.nodes().map(tier).collect(),
            is_top: Vec::new(),
            is_connected: Vec::new(),
            may_be_connected: Vec::new(),
            parts: Default::default(),
        };
        network.gather_links();
        let subnets = network.leaders(network.islands(0));
        network.is_top = network.find_top(&subnets);
        let islands = network.leaders(network.islands(1));
        network.is_connected = network.find_rest(&subnets, &islands, &network.is_top);
        network.may_be_connected = network.find_rest_at_best(&subnets);
        network.parts = [0, 1].map(|when| network.divide(when));
        network
    }

    pub(super) fn has_tiers(&self) -> bool {
        self.has_tiers
    }

    fn is_connected(&self, switch: Node<'a>) -> bool {
        self.is_connected[switch.index()]
    }

    pub(super) fn fate_of_switch(&self, switch: Node<'a>) -> Fate {
        if self.is_connected(switch) {
            Fate::Untouched
        } else if self.may_be_connected[switch.index()] {
            Fate::Unknown
        } else {
            Fate::CutOff
        }
    }

    pub(super) fn is_measured(&self) -> bool {
        let loses = |[before, after]: Rates| after < before;
        let lacks_tier = |node: &Node<'a>| self.tiers[node.index()].is_none();
        let mut trunks = self.trunks.iter().filter(|trunk| loses(trunk.rates));
        let loses_feeder = self.feeders.iter().any(|&(_, rates)| loses(rates));
        !trunks.any(|trunk| trunk.ends.iter().any(lacks_tier)) && (self.has_tiers || !loses_feeder)
    }

    /// What becomes of an adapter's port with all its planes, if it has a link.
    pub(super) fn fate(&self, adapter: Port<'a>) -> Option<Fate> {
        let (mut nominal, mut sent) = ([0.0; 2], [0.0; 2]);
        let mut may_have_way = false;
        for plane in adapter.planes() {
            let (Some(link), Some(peer)) = (plane.link(), plane.peer()) else { continue };
            let [before, mut after] = self.rates(link);
            let switch = peer.node();
            // Two adapters may be cabled back to back.
            if switch.is_switch() && !self.is_connected(switch) {
                may_have_way |= after > 0.0 && self.may_be_connected[switch.index()];
                after = 0.0;
            }
            for (when, rate) in [before, after].into_iter().enumerate() {
                nominal[when] += rate;
                sent[when] += rate * self.parts[when][switch.index()];
            }
        }
        if nominal[0] == 0.0 {
            return None;
        }
        // An adapter that had no way up anyway is judged by its own links.
        let [before, after] = if sent[0] > ROUNDING { sent } else { nominal };
        Some(match after / before {
            _ if nominal[1] == 0.0 && may_have_way => Fate::Unknown,
            _ if nominal[1] == 0.0 => Fate::CutOff,
            share if share < 1.0 - ROUNDING => Fate::Slowed(share),
            _ => Fate::Untouched,
        })
    }

    /// A directed route passes any link between switches, also one that carries no data.
    pub(super) fn out_of_reach(&self) -> Vec<Node<'a>> {
        let Some(origin) = self.fabric.origin() else { return Vec::new() };
        let [before, after] = [0, 1].map(|when| {
            let mut is_reached = vec![false; self.fabric.node_count()];
            is_reached[origin.node().index()] = true;
            let mut open = vec![origin.node()];
            while let Some(node) = open.pop() {
                for port in node.ports().filter(|&port| node.is_switch() || port == origin) {
                    let Some(peer) = port.peer().map(Port::node) else { continue };
                    let is_new = peer.is_switch() && !is_reached[peer.index()];
                    if is_new && port.link().is_some_and(|link| self.rates(link)[when] > 0.0) {
                        is_reached[peer.index()] = true;
                        open.push(peer);
                    }
                }
            }
            is_reached
        });
        let is_lost = |node: &Node<'a>| before[node.index()] && !after[node.index()];
        self.fabric.switches().filter(|node| is_lost(node) && !self.outage.takes(*node)).collect()
    }

    fn rates(&self, link: Link<'a>) -> Rates {
        let before = link.rate().map_or(self.usual_rate, gigabits);
        [before, self.outage.limit_of(link).map_or(before, |limit| gigabits(limit).min(before))]
    }

    fn gather_links(&mut self) {
        for link in self.fabric.links().filter(|link| link.carries_data()) {
            let mut ends = link.switch_first().map(Port::node);
            let rates = self.rates(link);
            if ends[1].is_switch() {
                ends.sort_by_key(|end| self.tiers[end.index()]);
                let is_inside = link.kind() == LinkKind::InsideChassis;
                self.trunks.push(Trunk { ends, rates, is_inside });
            } else if ends[0].is_switch() {
                self.feeders.push((ends[0], rates));
            }
        }
    }

    /// The switches that can send data to each other.
    fn islands(&self, when: usize) -> Groups {
        let mut islands = Groups::new(self.fabric.node_count());
        for trunk in self.trunks.iter().filter(|trunk| trunk.rates[when] > 0.0) {
            islands.join(trunk.ends[0], trunk.ends[1]);
        }
        islands
    }

    /// For each node, the first of its group.
    fn leaders(&self, mut groups: Groups) -> Vec<usize> {
        self.fabric.nodes().map(|node| groups.leader(node)).collect()
    }

    fn leads_up(&self, trunk: &Trunk<'a>) -> bool {
        let [lower, upper] = trunk.ends.map(|end| self.tiers[end.index()]);
        !trunk.is_inside && lower.is_some() && lower < upper
    }

    /// The boxes that have a cable to a higher tier.
    fn boxes_with_uplinks(&self) -> HashSet<usize> {
        let uplinks = self.trunks.iter().filter(|trunk| self.leads_up(trunk));
        uplinks.map(|trunk| trunk.ends[0].chassis().index()).collect()
    }

    /// The chips at which traffic has arrived. A switch without a tier is one, as nothing is known
    /// to lie above it.
    fn find_top(&self, subnets: &[usize]) -> Vec<bool> {
        // A subnet's top is its lowest tier where most switches have no uplink. That passes over a
        // spine whose uplinks are dead, and a stray switch above the cores.
        let with_uplinks = self.boxes_with_uplinks();
        let mut margins: BTreeMap<(usize, usize), i32> = BTreeMap::new();
        for switch in self.fabric.switches() {
            if let Some(tier) = self.tiers[switch.index()] {
                let has_uplinks = with_uplinks.contains(&switch.chassis().index());
                *margins.entry((subnets[switch.index()], tier)).or_default() +=
                    if has_uplinks { -1 } else { 1 };
            }
        }
        let mut tops = HashMap::default();
        for ((subnet, tier), margin) in margins {
            if margin > 0 {
                tops.entry(subnet).or_insert(tier);
            }
        }

        // In a director, traffic has to pass the boards that take no cables.
        let mut is_cabled = vec![false; self.fabric.node_count()];
        let trunks = self.trunks.iter().filter(|trunk| !trunk.is_inside);
        for node in trunks.flat_map(|it| it.ends).chain(self.feeders.iter().map(|it| it.0)) {
            is_cabled[node.index()] = true;
        }
        let inner_ends = self.trunks.iter().filter(|it| it.is_inside).flat_map(|it| it.ends);
        let with_boards: HashSet<usize> = inner_ends
            .filter(|chip| !is_cabled[chip.index()])
            .map(|chip| chip.chassis().index())
            .collect();

        let mut is_top = vec![false; self.fabric.node_count()];
        for switch in self.fabric.switches() {
            let at = switch.index();
            let is_line_card = is_cabled[at] && with_boards.contains(&switch.chassis().index());
            is_top[at] = match (self.tiers[at], tops.get(&subnets[at])) {
                (Some(tier), Some(&top)) => tier >= top && !is_line_card,
                _ => true,
            };
        }
        is_top
    }

    /// In each subnet, the island that keeps a top switch and the most links to hosts.
    fn find_rest(&self, subnets: &[usize], islands: &[usize], is_top: &[bool]) -> Vec<bool> {
        let mut hosts = vec![0_usize; islands.len()];
        for (switch, _) in self.feeders.iter().filter(|(_, rates)| rates[1] > 0.0) {
            hosts[islands[switch.index()]] += 1;
        }
        // Switches come nearest first, so of two equal islands the nearer is the rest.
        let mut rests: HashMap<usize, usize> = HashMap::default();
        for switch in self.fabric.switches() {
            let (at, island) = (switch.index(), islands[switch.index()]);
            if is_top[at] && !self.outage.takes(switch) {
                let rest = rests.entry(subnets[at]).or_insert(island);
                if hosts[island] > hosts[*rest] {
                    *rest = island;
                }
            }
        }
        (0..islands.len()).map(|at| rests.get(&subnets[at]) == Some(&islands[at])).collect()
    }

    /// The rest, if all that was not seen of a subnet is one switch of the top tier. A spine whose
    /// agent hangs may well forward data.
    fn find_rest_at_best(&self, subnets: &[usize]) -> Vec<bool> {
        let (mut islands, mut is_top) = (self.islands(1), self.is_top.clone());
        let mut first_open = HashMap::default();
        for switch in self.fabric.switches().filter(|&switch| !self.outage.takes(switch)) {
            if !switch.ports().any(Port::is_unexplored) {
                continue;
            }
            // It takes two: what hangs on one island alone is a way to nowhere.
            let first = *first_open.entry(subnets[switch.index()]).or_insert(switch);
            if islands.leader(first) != islands.leader(switch) {
                islands.join(first, switch);
                is_top[switch.index()] = true;
            }
        }
        self.find_rest(subnets, &self.leaders(islands), &is_top)
    }

    fn divide(&self, when: usize) -> Vec<f64> {
        let mut demands = vec![0.0; self.fabric.node_count()];
        for (switch, rates) in &self.feeders {
            demands[switch.index()] += rates[when];
        }
        let with_uplinks = self.boxes_with_uplinks();
        let mut ways = Vec::new();
        for trunk in &self.trunks {
            let [lower, upper] = trunk.ends;
            if when == 1 && !self.is_connected(lower) {
                continue;
            }
            // Routes go sideways only inside a box, or from a switch that hangs on its like.
            let is_level = self.tiers[lower.index()] == self.tiers[upper.index()];
            let goes_sideways = |from: Node<'a>| {
                trunk.is_inside || (is_level && !with_uplinks.contains(&from.chassis().index()))
            };
            let way = |from: Node<'a>, to: Node<'a>| Way {
                from: from.index(),
                to: to.index(),
                capacity: trunk.rates[when],
            };
            if !is_level || goes_sideways(lower) {
                ways.push(way(lower, upper));
            }
            if goes_sideways(upper) {
                ways.push(way(upper, lower));
            }
        }
        fair::parts(&demands, &self.is_top, ways)
    }
}

fn gigabits(rate: Rate) -> f64 {
    rate.bits_per_second() as f64 / 1e9
}

/// Of rates that are equally common, the fastest.
fn usual_rate(fabric: &Fabric) -> f64 {
    let rates = fabric.links().filter_map(Link::rate).map(Reverse);
    commonest(rates).map_or(1.0, |(Reverse(rate), _)| gigabits(rate))
}
