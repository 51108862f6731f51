//! Tenants that reach each other through a partition that is not theirs.

use std::collections::{BTreeMap, BTreeSet};

use super::tenants::{Host, Tenants};
use crate::health::symptom::SecuritySymptom;
use crate::health::{Check, Exam, Finding, Severity};
use crate::partitions::{DEFAULT_PARTITION, Membership};
use crate::types::PKey;

/// The hosts that hold the same keys. A fabric has about as many of these as it has tenants.
struct Group<'a> {
    /// Of all the adapters of one host together, since a host is one machine.
    pkeys: Membership,
    tenants: BTreeSet<u16>,
    hosts: Vec<&'a Host<'a>>,
}

impl Group<'_> {
    /// Whether it is in no tenant, and not only because its hosts run subnet managers.
    fn is_of_no_tenant(&self) -> bool {
        self.tenants.is_empty() && self.hosts.iter().any(|host| !host.runs_manager)
    }

    fn is_full_in(&self, partition: u16) -> bool {
        self.pkeys.key(partition).is_some_and(PKey::is_full_member)
    }

    /// Whether the two are different tenants that their own partitions keep apart.
    fn is_apart_from(&self, other: &Self) -> bool {
        let is_own = |partition| self.tenants.contains(&partition);
        let are_tenants = !self.tenants.is_empty() && !other.tenants.is_empty();
        are_tenants
            && self.tenants != other.tenants
            && !self.pkeys.shared_with(&other.pkeys).any(is_own)
    }

    /// Whether it opens `partition` to a tenant that it is otherwise kept apart from.
    fn opens(&self, partition: u16, groups: &[Self]) -> bool {
        let is_joined =
            |other: &Self| other.pkeys.key(partition).is_some() && self.is_apart_from(other);
        self.is_full_in(partition) && !self.tenants.is_empty() && groups.iter().any(is_joined)
    }
}

fn groups<'a>(tenants: &'a Tenants<'a>) -> Vec<Group<'a>> {
    let mut by_keys: BTreeMap<Membership, Vec<&Host<'_>>> = BTreeMap::new();
    for host in &tenants.hosts {
        let pkeys = host.adapters.iter().flat_map(|adapter| adapter.pkeys.keys());
        by_keys.entry(pkeys.copied().collect()).or_default().push(host);
    }
    let group = |(pkeys, hosts): (_, Vec<&'a Host<'a>>)| Group {
        pkeys,
        tenants: hosts[0].tenants(),
        hosts,
    };
    by_keys.into_iter().map(group).collect()
}

impl Exam<'_> {
    pub(super) fn check_isolation(&mut self, tenants: &Tenants<'_>) {
        if !tenants.exist() {
            return;
        }
        let groups = groups(tenants);
        let open = Vec::from_iter(groups.iter().filter(|it| it.opens(DEFAULT_PARTITION, &groups)));
        if !open.is_empty() {
            let own = BTreeSet::from_iter(open.iter().flat_map(|group| &group.tenants).copied());
            let symptom =
                SecuritySymptom::OpenDefault { hosts: names(&open), tenants: Vec::from_iter(own) };
            let advice = "make hosts limited members: in partitions.conf, \
                          `Default=0x7fff : ALL=limited, SELF=full, ALL_SWITCHES=full;`";
            let finding = Finding::new(Check::TenantsJoined, Severity::Critical, symptom, advice);
            return self.add_at_full_members(finding.about("default"), &open);
        }

        // Hosts that manage or watch the fabric are full members by design.
        let of_no_tenant = groups.iter().filter(|group| group.is_of_no_tenant());
        let (outsiders, insiders): (Vec<_>, Vec<_>) =
            of_no_tenant.partition(|group| group.is_full_in(DEFAULT_PARTITION));
        if !outsiders.is_empty() {
            let symptom = SecuritySymptom::ReachAll { hosts: names(&outsiders) };
            let advice = "nothing, if they are the operator's own";
            let finding = Finding::new(Check::TenantsJoined, Severity::Info, symptom, advice);
            self.add_at_full_members(finding.about("outsiders"), &outsiders);
        }

        // If all hosts of red have joined blue, blue is everyone's, and its hosts are in no tenant.
        let has_insiders = !insiders.is_empty();
        let is_open = |&partition: &u16| {
            groups.iter().any(|group| {
                let is_tenant = !group.tenants.is_empty();
                group.opens(partition, &groups)
                    || (has_insiders && is_tenant && group.is_full_in(partition))
            })
        };
        let partitions = Vec::from_iter(tenants.common.iter().copied().filter(is_open));
        if !partitions.is_empty() {
            let symptom = SecuritySymptom::OpenPartitions { partitions };
            let advice = "nothing, if that is meant; otherwise make only its servers full members";
            let finding = Finding::new(Check::TenantsJoined, Severity::Info, symptom, advice);
            self.tally.add(finding.about("shared"));
        }
    }

    /// Adds a finding at the adapters of `groups` that are full members of the default partition.
    fn add_at_full_members(&mut self, finding: Finding, groups: &[&Group<'_>]) {
        let adapters = groups.iter().flat_map(|group| &group.hosts).flat_map(|host| &host.adapters);
        let full = adapters.filter(|adapter| adapter.pkeys.includes(PKey::DEFAULT));
        self.tally.add(finding.affecting(full.map(|adapter| self.given.port(adapter.port))));
    }
}

fn names(groups: &[&Group<'_>]) -> Vec<String> {
    groups.iter().flat_map(|group| &group.hosts).map(|host| host.name.clone()).collect()
}
