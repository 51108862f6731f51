//! Hosts whose adapters are in different tenants.
//!
//! A host's usual tenants are those of most of its adapters, and an adapter with others is odd.
//! Many hosts have an odd adapter by design, for storage. Nothing on the wire says what an adapter
//! is for, so one is left alone if its peers have the same, and it enters no partition of hosts
//! that look like its own.

use std::collections::{BTreeSet, HashMap};

use super::advice_for;
use super::tenants::{Adapter, Host, Tenants};
use crate::health::symptom::SecuritySymptom;
use crate::health::{Check, Exam, Finding, Severity, Symptom};

/// A host, with its adapters told apart.
struct Sorted<'a> {
    host: &'a Host<'a>,
    usual: &'a [u16],
    /// How many adapters have the usual tenants.
    size: usize,
    odd: Vec<&'a Adapter<'a>>,
}

impl<'a> Sorted<'a> {
    fn new(host: &'a Host<'a>, popularity: &HashMap<&[u16], usize>) -> Self {
        let count =
            |tenants: &[u16]| host.adapters.iter().filter(|it| it.tenants == tenants).count();
        let mut usual = &host.adapters[0].tenants[..];
        for tenants in host.adapters.iter().map(|adapter| &adapter.tenants[..]) {
            // Between red and red with blue, the rarer is the slip. Between red and storage, the
            // first adapter decides, so that all hosts of one build agree.
            let overlaps = tenants.iter().any(|partition| usual.contains(partition));
            let wins_tie =
                usual.is_empty() || (overlaps && popularity[tenants] > popularity[usual]);
            if count(tenants) > count(usual) || (count(tenants) == count(usual) && wins_tie) {
                usual = tenants;
            }
        }
        let odd = host.adapters.iter().filter(|adapter| adapter.tenants != usual).collect();
        Self { host, usual, size: count(usual), odd }
    }

    /// The tenants that an adapter has beyond the usual ones.
    fn extra(&self, adapter: &Adapter<'_>) -> Vec<u16> {
        adapter.tenants.iter().copied().filter(|it| !self.usual.contains(it)).collect()
    }
}

/// How many adapters of some kind there are, and how many of them are odd.
#[derive(Clone, Copy, Default)]
struct Share {
    all: usize,
    odd: usize,
}

/// What is usual in this fabric, among the hosts that are in a tenant.
#[derive(Default)]
struct Habits<'a> {
    hosts: usize,
    by_name: HashMap<&'a str, Share>,
    /// By the usual tenants of the host, and the adapter's name.
    among_peers: HashMap<(&'a [u16], &'a str), Share>,
    /// The odd adapters by the same, and then by their own tenants.
    alike: HashMap<(&'a [u16], &'a str, &'a [u16]), usize>,
    /// For each partition, the sizes of the hosts whose usual tenant it is, in order.
    residents: HashMap<u16, Vec<usize>>,
    /// For each partition, how many hosts enter it with odd adapters alone.
    visitors: HashMap<u16, usize>,
}

impl<'a> Habits<'a> {
    fn of(hosts: &[Sorted<'a>]) -> Self {
        let mut habits = Self::default();
        for sorted in hosts.iter().filter(|it| !it.usual.is_empty() || !it.odd.is_empty()) {
            habits.hosts += 1;
            for adapter in &sorted.host.adapters {
                let (name, is_odd) = (&adapter.name[..], adapter.tenants != sorted.usual);
                let among_peers = habits.among_peers.entry((sorted.usual, name)).or_default();
                for share in [habits.by_name.entry(name).or_default(), among_peers] {
                    share.all += 1;
                    share.odd += usize::from(is_odd);
                }
                *habits.alike.entry((sorted.usual, name, &adapter.tenants)).or_default() += 1;
            }
            for &partition in sorted.usual {
                habits.residents.entry(partition).or_default().push(sorted.size);
            }
            for partition in BTreeSet::from_iter(sorted.odd.iter().flat_map(|it| sorted.extra(it)))
            {
                *habits.visitors.entry(partition).or_default() += 1;
            }
        }
        for sizes in habits.residents.values_mut() {
            sizes.sort_unstable();
        }
        habits
    }

    fn is_by_design(&self, sorted: &Sorted<'a>, adapter: &'a Adapter<'a>) -> bool {
        let (name, extra) = (&adapter.name[..], sorted.extra(adapter));
        if extra.is_empty() {
            // A storage adapter that needs only the default partition is so in every tenant.
            let share = self.by_name[name];
            return self.hosts > 1 && 4 * share.odd >= 3 * share.all;
        }
        let peers = self.among_peers[&(sorted.usual, name)];
        let has_twin = self.alike[&(sorted.usual, name, &adapter.tenants[..])] > 1;
        let is_habit = 2 * peers.odd > peers.all && (has_twin || peers.all == 1);
        is_habit && extra.iter().all(|&partition| self.is_service(partition, sorted.size))
    }

    /// Whether a partition is one that hosts of this size visit, and not one that they live in.
    /// Storage has a few servers, or servers with far fewer adapters than a compute host.
    fn is_service(&self, partition: u16, size: usize) -> bool {
        let sizes = self.residents.get(&partition).map_or(&[][..], Vec::as_slice);
        let similar = sizes.len() - sizes.partition_point(|&other| 2 * other < size);
        self.visitors[&partition] > 2 * similar
    }
}

impl Exam<'_> {
    pub(super) fn check_tenants_of_hosts(&mut self, tenants: &Tenants<'_>, severity: Severity) {
        let mut popularity = HashMap::new();
        for adapter in tenants.hosts.iter().flat_map(|host| &host.adapters) {
            *popularity.entry(&adapter.tenants[..]).or_default() += 1;
        }
        let hosts = Vec::from_iter(tenants.hosts.iter().map(|host| Sorted::new(host, &popularity)));
        let habits = Habits::of(&hosts);

        let mut in_several = Vec::new();
        for sorted in &hosts {
            let (mut places, mut symptoms) = (Vec::new(), Vec::new());
            for adapter in sorted.odd.iter().filter(|it| !habits.is_by_design(sorted, it)) {
                let (own, others) = (adapter.tenants.clone(), sorted.usual.to_vec());
                let place = self.given.port(adapter.port);
                symptoms
                    .push(Symptom::at(place.clone(), SecuritySymptom::OddAdapter { own, others }));
                places.push(place);
            }
            let mut symptoms = symptoms.into_iter();
            if let Some(first) = symptoms.next() {
                let advice = "list every port GUID of the host in the same partitions";
                let finding = Finding::new(
                    Check::MixedTenants,
                    severity,
                    first,
                    advice_for(severity, advice),
                );
                let subject = sorted.host.adapters[0].port.node().guid();
                self.tally.add(finding.with(symptoms).about(subject).affecting(places));
            } else if sorted.usual.len() > 1 {
                in_several.push(sorted.host);
            }
        }
        if !in_several.is_empty() {
            let hosts = in_several.iter().map(|host| host.name.clone()).collect();
            let symptom = SecuritySymptom::SeveralTenants { hosts };
            let advice = "nothing, if they are storage or management hosts";
            let adapters = in_several.iter().flat_map(|host| &host.adapters);
            let finding = Finding::new(Check::MixedTenants, Severity::Info, symptom, advice);
            self.tally.add(
                finding.about("several").affecting(adapters.map(|it| self.given.port(it.port))),
            );
        }
    }
}
