//! The counters of a fabric's ports.

use std::collections::HashMap;

use super::memory::{Counts, reboots_among};
use super::symptoms::{CHECKS, CountedPort, Earlier, FEW, Limits, Symptoms, has_counted};
use super::{Check, Checkup, Exam};
use crate::types::{Counter, Counters, LinkSpeed, LinkWidth};
use crate::{Link, Node, Port, PortKey, Readings};

impl<'a> Limits<'a> {
    pub(super) fn of_port(
        look: &Checkup<'a>,
        port: PortKey,
        link: Option<(LinkWidth, LinkSpeed)>,
    ) -> Self {
        let registers = look.phy.now.and_then(|phy| phy.port(port));
        Self { thresholds: look.thresholds, link, registers }
    }
}

impl<'a> Exam<'a> {
    pub(super) fn check_counters(&mut self) {
        let given = self.given;
        let mut symptoms = Symptoms::new(given.only_new);
        match given.readings {
            Some(readings) => self.check_readings(readings, &mut symptoms),
            None => self.tally.skip(&CHECKS, "no counters were read"),
        }
        self.check_past_errors(&mut symptoms);
        symptoms.finish(&mut self.tally);
    }

    fn check_readings(&mut self, readings: &'a Readings, symptoms: &mut Symptoms) {
        let given = self.given;
        self.cover_counters(readings);
        let mut totals = DownTotals { readings, reboots: HashMap::new() };
        for (key, now) in readings.iter().filter(|(_, counters)| has_counted(counters)) {
            let Some(port) = given.fabric.port(key) else { continue };
            // A job reads the empty ports of its switches only to tell what was on them.
            if given.job.is_some() && port.state().is_none() && port.peer().is_none() {
                continue;
            }
            // Under a LID that two ports have, the answer may be the other's.
            let is_doubtful = self.unreachable.contains(&port.end_port().key());
            let is_explained = self.unplugged.contains(&key) || given.is_vacant(key);
            let remembered = self.counts_of(key);
            let is_left_to_memory =
                port.peer().is_none() && remembered.is_some_and(Counts::has_grown);
            if is_doubtful || (port.is_down() && is_explained) || is_left_to_memory {
                continue;
            }
            let before = given.earlier.and_then(|earlier| earlier.get(key));
            let earlier = match (remembered, &before) {
                (Some(counts), _) => Earlier::Remembered(counts),
                // What a port without a link has counted lately is the end of its link.
                (None, Some(_)) if port.peer().is_none() => Earlier::Reading(&now, None),
                (None, Some(before)) => Earlier::Reading(before, None),
                (None, None) => Earlier::Nothing,
            };
            let counted = CountedPort {
                place: given.port(port),
                ends: given.ends(port),
                now,
                earlier,
                limits: Limits::of_port(given, key, port.width().zip(port.speed())),
                is_down: port.is_down(),
                unexplained_downs: totals.unexplained(port),
            };
            symptoms.examine(&counted, &mut self.tally);
        }
    }

    fn counts_of(&self, port: PortKey) -> Option<&'a Counts> {
        Some(self.given.memory?.link_in(port)?.counts_at(port))
    }

    /// Errors still count on a port that has since been cleared, lost its link or gone out of sight.
    fn check_past_errors(&mut self, symptoms: &mut Symptoms) {
        let given = self.given;
        let Some(known) = given.memory.map(|memory| memory.known()) else { return };
        for link in known.all_links() {
            for end in link.ends.into_iter().filter(|&end| link.counts_at(end).has_grown()) {
                let port = given.fabric.port(end).filter(|port| port.peer().is_some());
                let counters = given.readings.and_then(|readings| readings.get(end));
                let is_judged = port.is_some() && counters.is_some_and(|it| has_counted(&it));
                if is_judged || !self.is_in_scope(link) {
                    continue;
                }
                let counted = CountedPort {
                    place: known.place(end),
                    ends: self.ends_of(link),
                    now: Counters::default(),
                    earlier: Earlier::Remembered(link.counts_at(end)),
                    limits: Limits::of_port(given, end, None),
                    is_down: link.is_lost(),
                    unexplained_downs: 0,
                };
                symptoms.examine(&counted, &mut self.tally);
            }
        }
    }

    /// Counts the ends of links whose counters are missing or cannot be trusted.
    fn cover_counters(&mut self, readings: &Readings) {
        let given = self.given;
        let (mut is_read, mut is_compared) = (Vec::new(), Vec::new());
        for port in given.fabric.links().filter(|link| link.carries_data()).flat_map(Link::ends) {
            let has_counters = readings.has_counters(port.key());
            let is_trusted = has_counters && !self.unreachable.contains(&port.end_port().key());
            is_read.push(is_trusted);
            if is_trusted {
                is_compared.push(self.counts_of(port.key()).is_some_and(Counts::is_compared));
            }
        }
        self.tally.cover(&CHECKS, is_read, "port", "no counters were read");
        let lack = "the counters were read only once";
        self.tally.cover(&[Check::CounterGrowing], is_compared, "port", lack);
    }
}

/// Tells flaps from reboots in the totals of LinkDowned, by the rule that a memory has for its
/// growth: a node that reboots starts its own counts at 0.
struct DownTotals<'a> {
    readings: &'a Readings,
    /// How often each switch that was asked about has rebooted.
    reboots: HashMap<Node<'a>, u64>,
}

impl<'a> DownTotals<'a> {
    fn total(&self, port: Port<'_>) -> Option<u64> {
        Some(self.readings.count(port.key(), Counter::LINK_DOWNED)?.value())
    }

    fn unexplained(&mut self, port: Port<'a>) -> u64 {
        let own = self.total(port).unwrap_or(0);
        match port.peer() {
            Some(peer) if own > FEW && peer.node().is_switch() => {
                own.saturating_sub(self.reboots_of(peer.node()))
            }
            Some(peer) => own.min(self.total(peer).unwrap_or(0)),
            None => 0,
        }
    }

    fn reboots_of(&mut self, switch: Node<'a>) -> u64 {
        if let Some(&reboots) = self.reboots.get(&switch) {
            return reboots;
        }
        let (mut trunks, mut host_links) = (Vec::new(), Vec::new());
        for port in switch.ports() {
            let Some(peer) = port.peer() else { continue };
            let Some(at_peer) = self.total(peer) else { continue };
            let lead = at_peer.saturating_sub(self.total(port).unwrap_or(0));
            if peer.node().is_switch() { trunks.push(lead) } else { host_links.push(lead) }
        }
        *self.reboots.entry(switch).or_insert(reboots_among(&trunks, &host_links))
    }
}
