//! A job's links by their errors, waiting and load.

use ibmad::{Error, Operation};

use super::Job;
use crate::survey::ticks::{QUANTUM_TICK_BYTES, Ticks};
use crate::survey::{Load, Usage, Waiting};
use crate::{Link, Observation, Port};

/// What one link went through between two observations. [`Job::rank`] gives it.
#[derive(Clone, Copy, Debug)]
pub struct LinkUse<'a> {
    link: Link<'a>,
    usage: Usage,
    wait: Option<Waiting<'a>>,
    load: Option<Load<'a>>,
}

impl<'a> LinkUse<'a> {
    /// The link, in the fabric of the later observation.
    pub fn link(&self) -> Link<'a> {
        self.link
    }

    /// Its sums, seen from its first end.
    pub fn usage(&self) -> &Usage {
        &self.usage
    }

    /// The errors and discards that both ends counted, each second. If an end could not be read
    /// twice, and the other counted none, that is not known.
    pub fn errors_per_second(&self) -> Option<f64> {
        let errors = self.usage.errors_per_second()?;
        (errors > 0.0 || !self.usage.has_unread_end()).then_some(errors)
    }

    /// Whether an error counter is stuck at its maximum, so that there may be more errors.
    pub fn is_saturated(&self) -> bool {
        self.usage.are_errors_saturated()
    }

    /// The end that waited longer to send, and the growth of its PortXmitWait each second.
    pub fn waiting(&self) -> Option<(Port<'a>, f64)> {
        self.wait.map(|wait| (wait.sender(), wait.ticks_per_second()))
    }

    /// The part of the time that this end had data and could not send, where 1 is all of it. It is
    /// known if the end did not wait, or its agent tells the length of a tick.
    pub fn stalled(&self) -> Option<f64> {
        self.wait?.stalled()
    }

    /// The traffic in the busier direction.
    pub fn load(&self) -> Option<Load<'a>> {
        self.load
    }

    fn rank(&self) -> [f64; 5] {
        let [own, other] = self.usage.errors();
        let wait = self.wait.map_or(0.0, weight);
        let load = self.load.and_then(|load| load.share()).unwrap_or(0.0);
        [own.per_second, u8::from(own.is_saturated).into(), other.per_second, wait, load]
    }
}

/// Only to put it in order, a tick of unknown length counts as the shortest of today's switches.
fn weight(waiting: Waiting<'_>) -> f64 {
    let share = waiting.stalled().or_else(|| waiting.share(QUANTUM_TICK_BYTES));
    share.unwrap_or(waiting.ticks_per_second())
}

/// The end of a link that waited longer.
fn longer(ends: [Option<Waiting<'_>>; 2]) -> Option<Waiting<'_>> {
    let longer = ends.into_iter().flatten().max_by(|&a, &b| weight(a).total_cmp(&weight(b)))?;
    // That one end did not wait says nothing of the other.
    let are_both_known = ends.iter().all(Option::is_some);
    (longer.ticks_per_second() > 0.0 || are_both_known).then_some(longer)
}

impl Job {
    /// The job's links between two of its [surveys](Self::survey), the worst first: by the errors
    /// that a cable causes, then by other errors and discards, then by waiting, then by load.
    ///
    /// It asks for the length of each tick that the later survey lacks.
    pub fn rank<'a>(
        &self,
        earlier: &Observation,
        later: &'a Observation,
    ) -> impl Operation<Output = Vec<LinkUse<'a>>, Error = Error> + use<'a> {
        let measured = self.measure(earlier, later);
        Ticks::complete(later).map(move |ticks| order(measured, &ticks))
    }

    /// As [`rank`](Self::rank), for observations that were saved. It asks nothing.
    pub fn rank_saved<'a>(
        &self,
        earlier: &Observation,
        later: &'a Observation,
    ) -> Vec<LinkUse<'a>> {
        order(self.measure(earlier, later), &later.readings().ticks)
    }

    fn measure<'a>(&self, earlier: &Observation, later: &'a Observation) -> Vec<Measured<'a>> {
        let (before, now) = (earlier.readings(), later.readings());
        let mut measured = Vec::new();
        for link in self.part.links() {
            let end = later.fabric().port(link.ends()[0].key());
            let Some(link) = end.and_then(Port::link) else { continue };
            let usage = later.usage(earlier, [link.ends()[0]]);
            let used = LinkUse { link, usage, wait: None, load: Load::busier(link, before, now) };
            measured.push((used, link.ends().map(|end| Waiting::between(end, before, now))));
        }
        measured
    }
}

/// A link, and the waiting at each of its ends, which only their ticks make comparable.
type Measured<'a> = (LinkUse<'a>, [Option<Waiting<'a>>; 2]);

fn order<'a>(measured: Vec<Measured<'a>>, ticks: &Ticks) -> Vec<LinkUse<'a>> {
    let timed = |it: Waiting<'a>| it.timed_by(ticks);
    let mut uses = Vec::new();
    for (used, ends) in measured {
        uses.push(LinkUse { wait: longer(ends.map(|end| end.map(timed))), ..used });
    }
    // The bits of numbers that are not negative are in their order.
    uses.sort_by_cached_key(|used| std::cmp::Reverse(used.rank().map(f64::to_bits)));
    uses
}
