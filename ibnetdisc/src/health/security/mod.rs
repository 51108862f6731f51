//! Whether tenants are apart, and what guards that.
//!
//! A finding here has its ports as affected places, and no ends. It is about a setting of the
//! subnet manager, and must not be taken for a fault of a cable.

mod adapters;
mod guards;
mod isolation;
mod tenants;

use std::collections::BTreeMap;

use super::symptom::SecuritySymptom;
use super::{Check, Checkup, Exam, Finding, Place, Severity};
use crate::partitions::{Membership, PartitionFile, Partitions, edge_of, end_ports};
use tenants::Tenants;

const OF_END_PORTS: [Check; 3] = [Check::TenantsJoined, Check::MixedTenants, Check::WeakMKey];
const CHECKS: [Check; 6] = [
    Check::TenantsJoined,
    Check::PartitionMismatch,
    Check::MixedTenants,
    Check::PartitionUnenforced,
    Check::WeakMKey,
    Check::KeyViolations,
];

/// What a checkup is given about partitions.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Given<'a> {
    pub(super) now: Option<&'a Partitions>,
    earlier: Option<&'a Partitions>,
    file: Option<&'a PartitionFile>,
}

impl<'a> Checkup<'a> {
    /// Also checks that tenants are apart, that the switches enforce that, and that an M_Key guards
    /// it. A tenant is a partition that only some hosts are in. Without one, all findings are notes.
    ///
    /// ```
    /// use ibnetdisc::health::{Check, Checkup};
    /// use ibnetdisc::{Survey, ibmad::Client, sim::Simulator};
    ///
    /// let sim = Simulator::demo();
    /// // Two tenants, whose hosts are still full members of the default partition.
    /// sim.perform("join gpu-[2-3] 0x8010")?;
    /// sim.perform("join gpu-4 0x8020")?;
    /// let found = Client::new(sim.attach_origin()?).run(Survey::new().partitions(true))?;
    /// assert_eq!(Checkup::of(&found).run().findings()[0].check(), Check::TenantsJoined);
    /// # Ok::<(), ibnetdisc::ibmad::Error>(())
    /// ```
    pub fn partitions(mut self, partitions: impl Into<Option<&'a Partitions>>) -> Self {
        self.security.now = partitions.into().or(self.security.now);
        self
    }

    /// Also checks whether key violations have grown since these earlier
    /// [partitions](Self::partitions).
    pub fn partitions_since(mut self, earlier: impl Into<Option<&'a Partitions>>) -> Self {
        self.security.earlier = earlier.into().or(self.security.earlier);
        self
    }

    /// Also checks that each port has the [partitions](Self::partitions) that this file gives it.
    pub fn partition_file(mut self, file: impl Into<Option<&'a PartitionFile>>) -> Self {
        self.security.file = file.into().or(self.security.file);
        self
    }
}

impl Exam<'_> {
    pub(super) fn check_security(&mut self) {
        let (fabric, given) = (self.given.fabric, self.given.security);
        // One port that was not seen may be the one that is in every tenant.
        self.tally.require_whole(given.now.map(|_| Check::TenantsJoined));
        self.tally.require_whole(given.file.map(|_| Check::PartitionMismatch));
        let Some(partitions) = given.now else {
            return self.tally.skip(&CHECKS, "no partitions were read");
        };
        if self.given.job.is_some() {
            return self.tally.skip(&CHECKS, "only the partitions of the whole fabric can show it");
        }
        let lack = match partitions.failures().next() {
            Some((_, error)) => format!("the partitions could not be read ({error})"),
            None => "the partitions were not read".to_owned(),
        };
        let is_read = |port: crate::Port<'_>| partitions.port(port.key()).is_some();
        self.tally.cover(&OF_END_PORTS, end_ports(fabric).map(is_read), "port", &lack);
        let edges = end_ports(fabric).filter_map(edge_of).map(is_read);
        self.tally.cover(&[Check::PartitionUnenforced], edges, "switch port", &lack);

        let tenants = Tenants::of(fabric, partitions, self.given.name_map());
        let severity = if tenants.exist() { Severity::Warning } else { Severity::Info };
        self.check_isolation(&tenants);
        self.check_tenants_of_hosts(&tenants, severity);
        self.check_enforcement(partitions, severity);
        self.check_protection(partitions, severity);
        self.check_violations(partitions, given.earlier, severity);
        match given.file {
            Some(file) => {
                let ports = end_ports(fabric).map(is_read);
                self.tally.cover(&[Check::PartitionMismatch], ports, "port", &lack);
                self.check_file(partitions, file);
            }
            None => self.tally.skip(&[Check::PartitionMismatch], "no partitions.conf was given"),
        }
    }

    /// Ports that differ in the same way make one finding, as one line of the file is the cause.
    fn check_file(&mut self, partitions: &Partitions, file: &PartitionFile) {
        let mut alike: BTreeMap<(Membership, Membership), Vec<_>> = BTreeMap::new();
        for port in end_ports(self.given.fabric) {
            let Some((held, guid)) = partitions.membership(port).zip(port.guid()) else { continue };
            let is_master = partitions.port(port.key()).is_some_and(|it| it.is_master());
            let meant = file.membership(guid, port.node().node_type(), is_master);
            if *held != meant {
                let difference = (held.beyond(&meant), meant.beyond(held));
                alike.entry(difference).or_default().push(self.given.port(port));
            }
        }
        for ((extra, lacking), places) in alike {
            let severity = if extra.is_empty() { Severity::Warning } else { Severity::Critical };
            let advice = "check that the subnet manager has this file, and has read it without an \
                          error; after one, OpenSM opens the default partition to all";
            self.tally.add(mismatch(extra, lacking, places, severity, advice));
        }
    }
}

/// The finding of ports that hold `extra` beyond what is expected of them, and lack `lacking`.
pub(super) fn mismatch(
    extra: Membership,
    lacking: Membership,
    places: Vec<Place>,
    severity: Severity,
    advice: &'static str,
) -> Finding {
    let subject = format!("+{extra}-{lacking}").replace(' ', "");
    let symptom = SecuritySymptom::Unexpected { ports: places.len(), extra, lacking };
    let finding = Finding::new(Check::PartitionMismatch, severity, symptom, advice);
    finding.about(subject).weighing(places.len() as u64).affecting(places)
}

/// The advice of a finding that is only a note where there are no tenants.
fn advice_for(severity: Severity, advice: &'static str) -> &'static str {
    if severity == Severity::Info { "nothing, unless hosts are to be kept apart" } else { advice }
}
