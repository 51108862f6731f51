//! A job's links by their errors, waiting and load.

use foldhash::{HashMap, HashSet};
use ibmad::op::Batch;
use ibmad::types::{Guid, LinkSpeed, Rate};
use ibmad::wire::Address;
use ibmad::wire::pma::PortSamplesControl;
use ibmad::{Error, Operation};

use super::Job;
use crate::survey::{Load, QUANTUM_TICK_BYTES, Usage, Waiting};
use crate::{Link, Observation, Port};

const NVIDIA: u32 = 0x02c9;

/// What one link went through between two observations. [`Job::rank`] gives it.
#[derive(Clone, Copy, Debug)]
pub struct LinkUse<'a> {
    link: Link<'a>,
    usage: Usage,
    wait: Option<Wait<'a>>,
    load: Option<Load<'a>>,
}

/// The waiting of one end, and the part of the time that it is, once the tick is known.
#[derive(Clone, Copy, Debug)]
struct Wait<'a> {
    waiting: Waiting<'a>,
    share: Option<f64>,
}

/// The ports of one node at one rate have one tick.
type Clock = (Guid, Option<Rate>);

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
        self.wait.map(|wait| (wait.waiting.sender(), wait.waiting.ticks_per_second()))
    }

    /// The part of the time that this end had data and could not send, where 1 is all of it. It is
    /// known if the end did not wait, or its agent tells the length of a tick.
    pub fn stalled(&self) -> Option<f64> {
        self.wait?.share
    }

    /// The traffic in the busier direction.
    pub fn load(&self) -> Option<Load<'a>> {
        self.load
    }

    fn rank(&self) -> [f64; 5] {
        let [own, other] = self.usage.errors();
        let wait = self.wait.map_or(0.0, Wait::weight);
        let load = self.load.and_then(|load| load.share()).unwrap_or(0.0);
        [own.per_second, u8::from(own.is_saturated).into(), other.per_second, wait, load]
    }
}

impl<'a> Wait<'a> {
    fn new(waiting: Waiting<'a>, tick: Option<u8>) -> Self {
        if waiting.ticks_per_second() == 0.0 {
            return Self { waiting, share: Some(0.0) };
        }
        let bytes = tick.and_then(|tick| bytes_per_tick(waiting.sender(), tick));
        let share = bytes.and_then(|bytes| waiting.share(bytes));
        // Far more than all the time shows that the device counts otherwise.
        Self { waiting, share: share.filter(|&share| share < 1.1).map(|share| share.min(1.0)) }
    }

    /// The share or, only to order it, what that would be with the tick of today's switches.
    fn weight(self) -> f64 {
        let share = self.share.or_else(|| self.waiting.share(QUANTUM_TICK_BYTES));
        share.unwrap_or(self.waiting.ticks_per_second())
    }

    /// The end of a link that waited longer.
    fn longer(ends: [Option<Self>; 2]) -> Option<Self> {
        let longer = ends.into_iter().flatten().max_by(|a, b| a.weight().total_cmp(&b.weight()))?;
        // That one end did not wait says nothing of the other.
        let are_both_known = ends.iter().all(Option::is_some);
        (longer.waiting.ticks_per_second() > 0.0 || are_both_known).then_some(longer)
    }
}

/// A tick is so many times, plus one, the time that a lane takes for a byte.
fn bytes_per_tick(port: Port<'_>, tick: u8) -> Option<u32> {
    let (link, bytes) = (port.link()?, u32::from(tick) + 1);
    match bytes {
        // An agent that cannot sample leaves the field empty.
        1 if link.speed() != Some(LinkSpeed::SDR) => None,
        QUANTUM_TICK_BYTES if port.node().vendor_id() == Some(NVIDIA) => Some(bytes),
        _ => Some(bytes * u32::from(link.width()?.lanes()?)),
    }
}

fn clock(port: Port<'_>) -> Clock {
    (port.node().guid(), port.link().and_then(Link::rate))
}

impl Job {
    /// The job's links between two of its [surveys](Self::survey), the worst first: by the errors
    /// that a cable causes, then by other errors and discards, then by waiting, then by load.
    ///
    /// It asks each node that waited for the length of its tick.
    pub fn rank<'a>(
        &self,
        earlier: &Observation,
        later: &'a Observation,
    ) -> impl Operation<Output = Vec<LinkUse<'a>>, Error = Error> + use<'a> {
        let measured = self.measure(earlier, later);
        let waits = measured.iter().flat_map(|(_, ends)| ends.iter().flatten());
        let senders = waits.filter(|it| it.ticks_per_second() > 0.0).map(Waiting::sender);
        ticks(senders.collect(), later).map(move |ticks| order(measured, &ticks))
    }

    /// As [`rank`](Self::rank), for observations that were saved. It asks nothing, so the share of
    /// the time that a port was [stalled](LinkUse::stalled) is not known.
    pub fn rank_saved<'a>(
        &self,
        earlier: &Observation,
        later: &'a Observation,
    ) -> Vec<LinkUse<'a>> {
        order(self.measure(earlier, later), &HashMap::default())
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

fn order<'a>(measured: Vec<Measured<'a>>, ticks: &HashMap<Clock, u8>) -> Vec<LinkUse<'a>> {
    let timed = |it: Waiting<'a>| Wait::new(it, ticks.get(&clock(it.sender())).copied());
    let mut uses = Vec::new();
    for (used, ends) in measured {
        uses.push(LinkUse { wait: Wait::longer(ends.map(|end| end.map(timed))), ..used });
    }
    // The bits of numbers that are not negative are in their order.
    uses.sort_by_cached_key(|used| std::cmp::Reverse(used.rank().map(f64::to_bits)));
    uses
}

/// Asks for the tick of these ports, once for each clock.
fn ticks(
    ports: Vec<Port<'_>>,
    found: &Observation,
) -> impl Operation<Output = HashMap<Clock, u8>, Error = Error> + use<> {
    let moved: HashMap<_, _> = found.readings().moved().collect();
    let mut asked = HashSet::default();
    let (mut clocks, mut questions) = (Vec::new(), Vec::new());
    for port in ports {
        let lid = moved.get(&port.end_port().key()).copied().or(port.lid());
        if let Some(lid) = lid
            && asked.insert(clock(port))
        {
            let to = Address::from(lid).with_sl(found.service_levels().get(lid).unwrap_or(0));
            clocks.push(clock(port));
            questions.push(PortSamplesControl::get(to, port.number()));
        }
    }
    Batch::new(questions).map(move |answers| {
        let answers = clocks.into_iter().zip(answers);
        answers.filter_map(|(clock, answer)| Some((clock, answer.ok()?.tick()))).collect()
    })
}
