//! The adapters and ports of the local host.

mod counters;
mod devices;
mod pcie;
mod pkeys;
mod ports;
mod scope;
#[cfg(feature = "snapshot")]
mod state;

use std::collections::BTreeSet;

use ibsysfs::{HostEvent, Snapshot};
#[cfg(feature = "snapshot")]
pub use state::HostState;

use self::scope::{LocalPort, Named};
use super::tally::Tally;
use super::{Check, Place, Report, symptoms};
use crate::format::Thresholds;
use crate::types::{PKey, Rate};

const CHECKS: [Check; 9] = [
    Check::MissingDevice,
    Check::MissingPort,
    Check::UnreadableDevice,
    Check::LinkInactive,
    Check::NoLid,
    Check::SlowerThanExpected,
    Check::PcieDegraded,
    Check::FirmwareMismatch,
    Check::PartitionMismatch,
];

/// The checks of the local host's InfiniBand adapters.
///
/// A port that is down may be so by design, so it is a fault only if it is expected, or has been
/// up. Management functions are left out, and so are virtual ones beside a physical one.
///
/// ```no_run
/// use ibnetdisc::health::HostCheckup;
/// use ibnetdisc::types::Rate;
///
/// let snapshot = ibsysfs::Sysfs::new().adapter_snapshot()?;
/// let ndr = Rate::from_bits_per_second(400_000_000_000);
/// for finding in HostCheckup::new(&snapshot).expect_ports(8).expect_rate(ndr).run().findings() {
///     println!("{finding}");
/// }
/// # Ok::<(), ibsysfs::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use = "a checkup does nothing until it is run"]
pub struct HostCheckup<'a> {
    snapshot: &'a Snapshot,
    earlier: Option<&'a Snapshot>,
    thresholds: Option<&'a Thresholds>,
    ports: Option<usize>,
    rate: Option<Rate>,
    named: Vec<Named>,
    pkeys: Vec<PKey>,
    only_new: bool,
    ignored: BTreeSet<Check>,
    required: BTreeSet<Check>,
}

impl<'a> HostCheckup<'a> {
    /// Checks the states, PCIe links, firmware and counters of the adapters in `snapshot`.
    pub fn new(snapshot: &'a Snapshot) -> Self {
        Self {
            snapshot,
            earlier: None,
            thresholds: None,
            ports: None,
            rate: None,
            named: Vec::new(),
            pkeys: Vec::new(),
            only_new: false,
            ignored: BTreeSet::new(),
            required: BTreeSet::new(),
        }
    }

    /// Also checks that at least so many ports are active.
    pub fn expect_ports(self, count: impl Into<Option<usize>>) -> Self {
        Self { ports: count.into().or(self.ports), ..self }
    }

    /// Also checks that this device is there, and that `port` or else any of its ports is active.
    ///
    /// It is checked whatever its function and link layer. Ports that no call names may be down.
    pub fn expect_device(mut self, name: &str, port: impl Into<Option<u8>>) -> Self {
        let named = Named { device: name.to_owned(), port: port.into() };
        if !self.named.contains(&named) {
            self.named.push(named);
        }
        self
    }

    /// Also checks that active ports have at least this rate, and a PCIe path that carries it: all
    /// ports, or those that are expected.
    pub fn expect_rate(self, rate: impl Into<Option<Rate>>) -> Self {
        Self { rate: rate.into().or(self.rate), ..self }
    }

    /// Also checks that active ports hold these keys: all, or those that are expected. The key of
    /// a limited member is satisfied by that of a full one. The snapshot must
    /// [have the tables](ibsysfs::Sysfs::add_pkeys).
    pub fn expect_pkeys(mut self, keys: impl IntoIterator<Item = PKey>) -> Self {
        self.pkeys.extend(keys);
        self
    }

    /// Also checks how the counters grew since this earlier snapshot, and what went down, slowed
    /// or vanished.
    pub fn since(self, earlier: impl Into<Option<&'a Snapshot>>) -> Self {
        Self { earlier: earlier.into().or(self.earlier), ..self }
    }

    /// Passes over the errors that the [earlier snapshot](Self::since) had counted already. All of
    /// a total is new on a port that it lacks, after a reboot or a reset, and if there is none.
    pub fn only_new(self, only_new: bool) -> Self {
        Self { only_new, ..self }
    }

    /// As [`Checkup::thresholds`](super::Checkup::thresholds).
    pub fn thresholds(self, thresholds: impl Into<Option<&'a Thresholds>>) -> Self {
        Self { thresholds: thresholds.into().or(self.thresholds), ..self }
    }

    /// Turns these checks off.
    pub fn ignore(mut self, checks: impl IntoIterator<Item = Check>) -> Self {
        self.ignored.extend(checks);
        self
    }

    /// As [`Checkup::require`](super::Checkup::require).
    pub fn require(mut self, checks: impl IntoIterator<Item = Check>) -> Self {
        self.required.extend(checks);
        self
    }

    /// Runs the checks.
    pub fn run(&self) -> Report {
        let now = scope::adapters(self.snapshot, &self.named);
        let earlier = self.earlier.map(|earlier| scope::adapters(earlier, &self.named));
        let mut exam = HostExam {
            given: self,
            now: &now,
            earlier: earlier.as_ref(),
            ports: scope::ports(&now).collect(),
            events: earlier.as_ref().map(|earlier| now.events_since(earlier)).unwrap_or_default(),
            missed: BTreeSet::new(),
            tally: Tally::new(CHECKS.into_iter().chain(symptoms::CHECKS), &self.ignored),
        };
        exam.tally.require(self.required.iter().copied().chain(self.implied()));
        exam.check_presence();
        exam.check_readability();
        exam.check_count();
        exam.check_named_ports();
        exam.check_lost_ports();
        exam.check_down_ports();
        exam.check_states();
        exam.check_rates();
        exam.check_pkeys();
        exam.check_pcie();
        exam.check_firmware();
        exam.check_counters();
        exam.tally.finish()
    }

    /// What was expected must be checked, and without an expectation some link must be seen.
    fn implied(&self) -> impl Iterator<Item = Check> {
        let is_expected = self.ports.is_some() || !self.named.is_empty();
        let ports = if is_expected { Check::MissingPort } else { Check::LinkInactive };
        self.rate.map(|_| Check::SlowerThanExpected).into_iter().chain([ports])
    }
}

/// One run of a host's checkup. The snapshots hold only what is to be judged.
struct HostExam<'a> {
    given: &'a HostCheckup<'a>,
    now: &'a Snapshot,
    earlier: Option<&'a Snapshot>,
    ports: Vec<LocalPort<'a>>,
    events: Vec<HostEvent>,
    /// The ports that a finding already says are not active.
    missed: BTreeSet<Place>,
    tally: Tally,
}

impl HostExam<'_> {
    /// Whether devices were named, and this is none of them.
    fn is_unnamed(&self, device: &str, port: Option<u8>) -> bool {
        let named = &self.given.named;
        !named.is_empty() && !named.iter().any(|named| named.covers(device, port))
    }

    /// Whether the host has all that is expected of it without this device or port.
    fn is_spare(&self, device: &str, port: Option<u8>) -> bool {
        let is_unnamed = self.is_unnamed(device, port);
        match self.given.ports {
            Some(count) => self.active() >= count && (is_unnamed || self.given.named.is_empty()),
            None => is_unnamed,
        }
    }

    fn active(&self) -> usize {
        self.ports.iter().filter(|local| local.is_infiniband() && local.port.is_active()).count()
    }
}
