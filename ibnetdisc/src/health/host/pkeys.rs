//! Whether the host's ports are in the partitions that are expected of it.

use std::collections::BTreeMap;

use super::HostExam;
use super::scope::LocalPort;
use crate::health::security::mismatch;
use crate::health::{Check, Severity};
use crate::partitions::{DEFAULT_PARTITION, Membership};

const CHECK: Check = Check::PartitionMismatch;

impl HostExam<'_> {
    pub(super) fn check_pkeys(&mut self) {
        let expected = Membership::from_iter(self.given.pkeys.iter().copied());
        if expected.is_empty() {
            return self.tally.skip(&[CHECK], "no P_Key is expected");
        }
        self.tally.require_whole([CHECK]);
        let is_judged = |local: &LocalPort<'_>| {
            let is_unnamed = self.is_unnamed(&local.device.name, Some(local.port.number));
            local.is_infiniband() && local.port.is_active() && !is_unnamed
        };
        let ports = Vec::from_iter(self.ports.iter().copied().filter(is_judged));
        let lack = if ports.is_empty() { "no port is active" } else { "the P_Keys were not read" };
        self.tally.cover(&[CHECK], ports.iter().map(|&local| is_read(local)), "port", lack);

        let mut alike: BTreeMap<(Membership, Membership), Vec<_>> = BTreeMap::new();
        for local in ports.into_iter().filter(|&local| is_read(local)) {
            let held = Membership::from_iter(local.port.pkeys.iter().map(|entry| entry.key()));
            let others = held.keys().iter().copied().filter(|key| {
                key.partition() != DEFAULT_PARTITION && expected.key(key.partition()).is_none()
            });
            let (extra, lacking) = (Membership::from_iter(others), expected.beyond(&held));
            if !extra.is_empty() || !lacking.is_empty() {
                alike.entry((extra, lacking)).or_default().push(local.place());
            }
        }
        for ((extra, lacking), places) in alike {
            let (severity, advice) = if lacking.is_empty() {
                (Severity::Info, "nothing, if it is a shared partition, such as that of storage")
            } else {
                (Severity::Critical, "add the port's GUID to the partition in the subnet manager")
            };
            self.tally.add(mismatch(extra, lacking, places, severity, advice));
        }
    }
}

/// An active port holds at least the default key, so an empty table is one that was not read.
fn is_read(local: LocalPort<'_>) -> bool {
    let mut failed = local.port.failures.iter().filter_map(|error| error.path());
    !local.port.pkeys.is_empty() && !failed.any(|path| path.iter().any(|part| part == "pkeys"))
}
