//! What the links at some ports went through between two observations.

use foldhash::HashSet;
use ibmad::types::{Counter, Rate};

use super::load::{capacity, own_rates};
use super::{Load, Observation, Waiting};
use crate::Port;
use crate::sweep::Rates;
use crate::sweep::thresholds::is_watched;

/// The errors that a link causes itself. The others may come from anywhere on a packet's way.
const LINK_ERRORS: [Counter; 6] = [
    Counter::SYMBOL_ERRORS,
    Counter::LINK_ERROR_RECOVERIES,
    Counter::LINK_DOWNED,
    Counter::RCV_ERRORS,
    Counter::LOCAL_LINK_INTEGRITY_ERRORS,
    Counter::EXCESSIVE_BUFFER_OVERRUNS,
];

/// The traffic, waiting and errors on the links at some ports, such as those of one host.
///
/// Each figure sums up the links for which it is known, and is `None` if there is no such link.
/// [`Observation::usage`] gives it.
#[derive(Clone, Copy, Debug, Default)]
pub struct Usage {
    links: usize,
    measured: usize,
    sent: Flow,
    received: Flow,
    peak: Option<f64>,
    waiting: Option<f64>,
    is_waiting_partial: bool,
    /// Whether any error counter was read twice, and whether some end was not.
    has_errors: bool,
    has_unread_end: bool,
    link_errors: Errors,
    other_errors: Errors,
}

/// The sum of some error counters.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Errors {
    pub(crate) per_second: f64,
    pub(crate) is_saturated: bool,
    was_cleared: bool,
}

/// One direction, in bits a second.
#[derive(Clone, Copy, Debug, Default)]
struct Flow {
    rate: Option<f64>,
    /// The rate and the capacity of the links whose capacity is known too.
    rated: f64,
    capacity: f64,
}

impl Flow {
    fn add(&mut self, load: Option<Load<'_>>) {
        let Some(load) = load else { return };
        let rate = load.rate().bits_per_second() as f64;
        *self.rate.get_or_insert(0.0) += rate;
        if let Some(capacity) = capacity(load.sender()) {
            self.rated += rate;
            self.capacity += capacity.bits_per_second() as f64;
        }
    }

    fn rate(self) -> Option<Rate> {
        self.rate.map(|bits| Rate::from_bits_per_second(bits as u64))
    }

    fn share(self) -> Option<f64> {
        (self.capacity > 0.0).then(|| self.rated / self.capacity)
    }
}

impl Usage {
    /// How many of the ports have a link.
    pub fn links(&self) -> usize {
        self.links
    }

    /// For how many of those the traffic is known, in both directions.
    pub fn measured_links(&self) -> usize {
        self.measured
    }

    /// The data that left the ports.
    pub fn sent(&self) -> Option<Rate> {
        self.sent.rate()
    }

    /// The data that reached them.
    pub fn received(&self) -> Option<Rate> {
        self.received.rate()
    }

    /// The part of the links' data rate that was [sent](Self::sent), where 1 is all of it.
    pub fn sent_share(&self) -> Option<f64> {
        self.sent.share()
    }

    /// The same for what was [received](Self::received).
    pub fn received_share(&self) -> Option<f64> {
        self.received.share()
    }

    /// The share of the busiest link, in its busier direction.
    pub fn peak_share(&self) -> Option<f64> {
        self.peak
    }

    /// The ticks of PortXmitWait each second, at both ends. A tick's length depends on the device.
    pub fn waiting_per_second(&self) -> Option<f64> {
        self.waiting
    }

    /// The errors and discards each second, at both ends.
    pub fn errors_per_second(&self) -> Option<f64> {
        self.has_errors.then_some(self.link_errors.per_second + self.other_errors.per_second)
    }

    /// Whether there may have been more errors: an end was not read both times, or has a counter
    /// that was cleared in between or is stuck at its maximum.
    pub fn are_errors_partial(&self) -> bool {
        let was_cleared = self.link_errors.was_cleared || self.other_errors.was_cleared;
        self.has_unread_end || was_cleared || self.are_errors_saturated()
    }

    /// Whether an error counter is stuck at its maximum.
    pub fn are_errors_saturated(&self) -> bool {
        self.link_errors.is_saturated || self.other_errors.is_saturated
    }

    /// Whether there may have been more waiting, which some ports do not count at all.
    pub fn is_waiting_partial(&self) -> bool {
        self.is_waiting_partial
    }

    /// The errors that the links cause themselves, and all others.
    pub(crate) fn errors(&self) -> [Errors; 2] {
        [self.link_errors, self.other_errors]
    }

    pub(crate) fn has_unread_end(&self) -> bool {
        self.has_unread_end
    }

    fn add_link(&mut self, sent: Option<Load<'_>>, received: Option<Load<'_>>) {
        self.links += 1;
        self.measured += usize::from(sent.is_some() && received.is_some());
        self.sent.add(sent);
        self.received.add(received);
        for share in [sent, received].iter().flatten().filter_map(Load::share) {
            self.peak = Some(self.peak.map_or(share, |peak| peak.max(share)));
        }
    }

    fn add_end(&mut self, end: Port<'_>, rates: Option<&Rates>) {
        let waiting = rates.and_then(|rates| Waiting::of(end, rates));
        self.is_waiting_partial |= waiting.is_none_or(|waiting| !waiting.is_exact());
        if let Some(waiting) = waiting {
            *self.waiting.get_or_insert(0.0) += waiting.ticks_per_second();
        }

        let Some(rates) = rates else {
            self.has_unread_end = true;
            return;
        };
        for counter in Counter::all().filter(|&it| is_watched(it) && it != Counter::XMIT_WAIT) {
            let Some(growth) = rates.growth(counter) else { continue };
            let is_own = LINK_ERRORS.contains(&counter);
            let errors = if is_own { &mut self.link_errors } else { &mut self.other_errors };
            errors.per_second += rates.at_least_per_second(counter).unwrap_or(0.0);
            errors.is_saturated |= growth.is_saturated();
            errors.was_cleared |= growth.was_cleared();
            self.has_errors = true;
        }
    }
}

impl Observation {
    /// What the links at these ports of its fabric went through since an earlier observation.
    ///
    /// ```
    /// use std::time::Duration;
    ///
    /// use ibnetdisc::{Survey, ibmad::Client, sim::Simulator};
    ///
    /// let sim = Simulator::demo();
    /// let mut client = Client::new(sim.attach_origin()?);
    /// sim.perform("traffic admin 1 100")?;
    /// let before = client.run(Survey::new())?;
    /// sim.advance(Duration::from_secs(10));
    /// let now = client.run(Survey::again(&before))?;
    ///
    /// let usage = now.usage(&before, now.fabric().origin());
    /// assert_eq!(usage.sent_share().map(|share| (share * 100.0).round()), Some(25.0));
    /// # Ok::<(), ibnetdisc::ibmad::Error>(())
    /// ```
    pub fn usage<'a>(&self, earlier: &Self, ports: impl IntoIterator<Item = Port<'a>>) -> Usage {
        let (mut usage, mut counted) = (Usage::default(), HashSet::default());
        for port in ports {
            let Some(peer) = port.peer() else { continue };
            let near = own_rates(port, &earlier.readings, &self.readings);
            let far = own_rates(peer, &earlier.readings, &self.readings);
            let (near, far) = (near.as_ref(), far.as_ref());
            usage.add_link(Load::of(port, near, far), Load::of(peer, far, near));
            // Both ends of a link may be among the ports.
            for (end, rates) in [(port, near), (peer, far)] {
                if counted.insert(end) {
                    usage.add_end(end, rates);
                }
            }
        }
        usage
    }
}
