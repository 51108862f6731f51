//! What earlier looks saw, and the rules for reboots, flaps and losses.
//!
//! A look passes through these files in order:
//!
//! 1. `changes` compares its fabric with the nodes and links that are `known`.
//! 2. `counting` takes its counters: `downs` tells flaps from reboots, and `errors` holds bursts.
//! 3. `telling` makes one event of each cause, and `managers` adds its own.
//! 4. The checkup runs. `health::remembered` makes findings of the `losses`, flaps and reboots.
//! 5. `faults` compares the report with the one before, and `history` keeps the events.

mod accept;
mod changes;
mod counting;
mod downs;
mod errors;
mod event;
mod faults;
mod history;
mod known;
mod losses;
mod managers;
#[cfg(feature = "snapshot")]
mod requests;
mod rules;
#[cfg(feature = "snapshot")]
mod state_file;
#[cfg(feature = "serde")]
mod stored;
mod telling;
pub(crate) mod time;
mod violations;

use std::collections::BTreeSet;
use std::fmt;
use std::time::SystemTime;

use super::{Checkup, Report};
use crate::PortKey;
use crate::phy::{ErrorHistory, PhyReadings};
use crate::types::Guid;
use changes::Changes;
pub(super) use downs::{Repeats, reboots_among};
pub(super) use errors::Counts;
use event::Told;
pub use event::{Event, EventKind};
pub use faults::Fault;
use faults::Faults;
use history::History;
use known::Known;
pub(super) use known::KnownLink;
pub(super) use losses::{Losses, LostCable, LostSwitch};
use managers::KnownManagers;
pub use rules::Rules;
#[cfg(feature = "snapshot")]
pub use state_file::StateFile;
use time::Clock;
pub(super) use violations::{Counted, PortHistory, ViolationHistory};

/// What earlier looks at a fabric saw: its nodes and cables, their counters, and its faults.
///
/// One look cannot tell a flap from a reboot, or name a switch that is gone. A memory can, so a
/// monitor, a burn-in and a job from cron all [judge](Self::judge) their looks with one.
///
/// ```
/// use ibnetdisc::health::{Check, Checkup, EventKind, Memory};
/// use ibnetdisc::{Survey, ibmad::Client, sim::Simulator};
///
/// let sim = Simulator::demo();
/// let mut client = Client::new(sim.attach_origin()?);
/// let mut memory = Memory::new();
/// let before = client.run(Survey::new())?;
/// memory.judge(Checkup::of(&before), before.time());
///
/// sim.perform("power-off spine-2")?;
/// let now = client.run(Survey::new())?;
/// let (report, events) = memory.judge(Checkup::of(&now), now.time());
/// assert_eq!(events[0].kind, EventKind::NodeGone);
/// assert_eq!(report.findings()[0].check(), Check::MissingNode);
/// assert_eq!(report.findings()[0].ends()[0].name(), "spine-2");
/// # Ok::<(), ibnetdisc::ibmad::Error>(())
/// ```
///
/// It does no I/O and reads no clock. Its serde form has a version, and a `StateFile` keeps it.
#[derive(Clone, Default)]
pub struct Memory {
    rules: Rules,
    clock: Clock,
    known: Known,
    /// Empty ports whose cables were accepted as gone, or forgotten.
    retired: BTreeSet<PortKey>,
    managers: KnownManagers,
    faults: Faults,
    history: History,
    pub(super) violations: ViolationHistory,
    bit_errors: ErrorHistory,
    /// Whether there has been a look after the first.
    has_compared: bool,
    /// Whether the last look read only links.
    is_between_sweeps: bool,
}

/// What a look has read anew.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Fresh {
    /// The links, the counters and the managers.
    All,
    /// The counters and the managers, of a fabric that is known to be as it was.
    Counters,
    /// Only links, as after a notice.
    Links,
}

impl<'a> Checkup<'a> {
    /// Also reports what has vanished, flaps or has counted errors lately.
    ///
    /// The memory must have taken in this look, as [`Memory::judge`] has it do. Call this only to
    /// judge that look once more, such as with other checks.
    pub fn memory(self, memory: impl Into<Option<&'a Memory>>) -> Self {
        Self { memory: memory.into().or(self.memory), ..self }
    }
}

impl Memory {
    /// A memory that has seen nothing, with the default rules.
    pub fn new() -> Self {
        Self::default()
    }

    /// Judges by these rules from now on. They are not stored.
    #[must_use]
    pub fn with_rules(self, rules: Rules) -> Self {
        Self { rules, ..self }
    }

    /// Takes in the look that `checkup` is of, and runs the checkup with all that it remembers.
    /// Gives the report, and what has happened since the look before.
    ///
    /// A look that saw nothing beyond the local port changes nothing, so the faults stay.
    pub fn judge(&mut self, checkup: Checkup<'_>, now: SystemTime) -> (Report, Vec<Event>) {
        self.judge_fresh(checkup, now, Fresh::All)
    }

    pub(crate) fn judge_fresh(
        &mut self,
        checkup: Checkup<'_>,
        now: SystemTime,
        fresh: Fresh,
    ) -> (Report, Vec<Event>) {
        if super::is_blind(checkup.fabric) {
            return (checkup.memory(&*self).run(), Vec::new());
        }
        let mut told = self.take_in(&checkup, now, fresh);
        let report = checkup.memory(&*self).run();
        self.faults.follow(&report, &self.known, now, &mut told);
        (report, self.record(told))
    }

    /// As [`judge`](Self::judge), for a look whose verdict nobody asks for. No fault opens or
    /// closes.
    pub(super) fn observe(&mut self, checkup: &Checkup<'_>, now: SystemTime) -> Vec<Event> {
        if super::is_blind(checkup.fabric) {
            return Vec::new();
        }
        let told = self.take_in(checkup, now, Fresh::All);
        self.record(told)
    }

    /// The memory of a checkup that has only earlier readings: two looks at the same fabric.
    pub(super) fn of_two_readings(checkup: &Checkup<'_>) -> Option<Self> {
        let (earlier, later) = (checkup.earlier?, checkup.readings?);
        let start = SystemTime::UNIX_EPOCH;
        let pause = later.time_since(earlier).unwrap_or_default();
        let mut memory = Self::new().with_rules(Rules::burn_in());
        memory.take_in(&Checkup { readings: Some(earlier), ..checkup.clone() }, start, Fresh::All);
        memory.take_in(checkup, start.checked_add(pause)?, Fresh::Counters);
        Some(memory)
    }

    fn take_in(&mut self, look: &Checkup<'_>, now: SystemTime, fresh: Fresh) -> Vec<Told> {
        let is_first = self.is_empty();
        self.clock.advance(now);
        (self.has_compared, self.is_between_sweeps) = (!is_first, fresh == Fresh::Links);
        let mut changes = Changes::default();
        if fresh != Fresh::Counters {
            self.compare(look, fresh != Fresh::Links, &mut changes);
        }
        let mut managers = Vec::new();
        if fresh != Fresh::Links {
            self.count(look, &mut changes);
            if let Some(answers) = look.managers {
                managers = self.managers.follow(answers, &self.known, now);
            }
        }
        if let Some(registers) = look.phy.now {
            self.take_bit_errors(registers);
        }
        if let Some(partitions) = look.security.now {
            self.violations.take(partitions, self.clock.now(), self.rules.hold);
        }
        let mut told = self.tell(&changes);
        told.append(&mut managers);
        self.forget_old_losses();
        // To the first look everything is new, and nothing is news.
        if is_first { Vec::new() } else { told }
    }

    fn record(&mut self, told: Vec<Told>) -> Vec<Event> {
        let events: Vec<_> = told.into_iter().map(|told| told.event).collect();
        self.history.add(&events, self.known.links.len());
        events
    }

    /// What the looks that read PHY registers have shown of each port's bit errors.
    pub fn bit_errors(&self) -> &ErrorHistory {
        &self.bit_errors
    }

    /// Takes in the bit errors of a reading that is no whole look. No fault opens or closes.
    pub fn take_bit_errors(&mut self, readings: &PhyReadings) {
        self.bit_errors.take(readings);
    }

    /// Whether it has yet to see a fabric.
    pub fn is_empty(&self) -> bool {
        self.known.nodes.is_empty()
    }

    /// When the last look was.
    pub fn time(&self) -> Option<SystemTime> {
        self.clock.last_look()
    }

    /// What was wrong at the last look, worst first.
    pub fn faults(&self) -> &[Fault] {
        &self.faults.open
    }

    /// The links of hosts that are down, and become faults when their
    /// [grace](Rules::host_grace) is over.
    pub fn pending(&self) -> &[Fault] {
        &self.faults.pending
    }

    /// The link that is, or last was, in a port.
    pub(super) fn link_in(&self, port: PortKey) -> Option<&KnownLink> {
        self.known.link_in(port)
    }

    pub(super) fn has_compared(&self) -> bool {
        self.has_compared
    }

    /// Whether a port's link has come up since the last sweep.
    pub(super) fn is_starting(&self, port: PortKey) -> bool {
        self.is_between_sweeps && self.link_in(port).is_some_and(KnownLink::is_starting)
    }

    pub(super) fn known(&self) -> &Known {
        &self.known
    }

    /// How long it is from a moment on the memory's clock to the last look.
    pub(super) fn age(&self, then: time::Moment) -> std::time::Duration {
        self.clock.now().since(then)
    }

    /// For each link that is gone, the ports at which its return would show.
    pub(crate) fn lost_links(&self) -> impl Iterator<Item = [PortKey; 2]> {
        self.known.lost_links().map(|link| link.ends)
    }

    /// The adapters whose links came up within `time` before the last look.
    pub(crate) fn adapters_up_within(
        &self,
        time: std::time::Duration,
    ) -> impl Iterator<Item = Guid> {
        let is_recent =
            move |link: &&KnownLink| link.up_since.is_some_and(|it| self.age(it) < time);
        let recent = self.known.all_links().filter(is_recent);
        recent.map(|link| link.ends[1].node()).filter(|&node| !self.known.is_switch(node))
    }
}

impl fmt::Debug for Memory {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut memory = f.debug_struct("Memory");
        memory.field("nodes", &self.known.nodes.len()).field("faults", &self.faults.open);
        memory.finish_non_exhaustive()
    }
}
