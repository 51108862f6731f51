//! An acceptance test: many looks, and one verdict at the end.

use std::time::{Duration, Instant, SystemTime};

use super::{Checkup, Event, Memory, Report, Rules};

/// A burn-in looks about so often, but with pauses between these two.
const LOOKS: u32 = 20;
const SHORTEST_PAUSE: Duration = Duration::from_secs(1);
const LONGEST_PAUSE: Duration = Duration::from_secs(30);

/// Says when to look at a fabric under test, and remembers what each look saw.
///
/// The fabric is judged as it is at the last look. Errors, flaps and reboots count whenever they
/// happened, even if someone has cleared the counters since.
///
/// ```
/// use std::time::{Duration, Instant};
///
/// use ibnetdisc::health::{BurnIn, Check, Checkup};
/// use ibnetdisc::{Survey, ibmad::Client, sim::Simulator};
///
/// let sim = Simulator::demo();
/// let mut client = Client::new(sim.attach_origin()?);
/// let mut look = client.run(Survey::new())?;
/// let mut burn_in = BurnIn::new(Duration::from_millis(10), Instant::now());
/// sim.perform("cut leaf-2 9")?;
/// loop {
///     burn_in.observe(&Checkup::of(&look), look.time());
///     std::thread::sleep(burn_in.due_in(Instant::now()));
///     let is_last = burn_in.is_over(Instant::now());
///     look = client.run(Survey::new())?;
///     if is_last {
///         break;
///     }
/// }
/// let report = burn_in.judge(Checkup::of(&look), look.time());
/// assert_eq!(report.findings()[0].check(), Check::MissingCable);
/// assert!(burn_in.looks() >= 2);
/// # Ok::<(), ibnetdisc::ibmad::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct BurnIn {
    length: Duration,
    start: Instant,
    memory: Memory,
    looks: usize,
    /// Why there is no last look.
    failure: Option<String>,
}

impl BurnIn {
    /// One that lasts for `length` from `start`, which is when its first look ended.
    pub fn new(length: Duration, start: Instant) -> Self {
        let memory = Memory::new().with_rules(Rules::burn_in());
        Self { length, start, memory, looks: 0, failure: None }
    }

    /// How long to wait for the next look. There are about twenty, between 1 s and 30 s apart, and
    /// the last is at the very end.
    pub fn due_in(&self, now: Instant) -> Duration {
        let pause = (self.length / LOOKS).clamp(SHORTEST_PAUSE, LONGEST_PAUSE);
        let left = self.length.saturating_sub(self.elapsed(now));
        // Two looks in quick succession would only load the agents.
        if left < pause + pause / 2 { left } else { pause }
    }

    /// How long it has run.
    pub fn elapsed(&self, now: Instant) -> Duration {
        now.saturating_duration_since(self.start)
    }

    /// Whether a look that begins now is the last.
    pub fn is_over(&self, now: Instant) -> bool {
        self.elapsed(now) >= self.length
    }

    /// Takes in a look other than the last, and gives what has happened since the one before.
    pub fn observe(&mut self, look: &Checkup<'_>, time: SystemTime) -> Vec<Event> {
        self.looks += 1;
        self.memory.observe(look, time)
    }

    /// Notes that the last look failed. [`judge`](Self::judge) the one before once more, in its
    /// place. The verdict is then not healthy.
    pub fn fail(&mut self, cause: impl ToString) {
        self.failure = Some(cause.to_string());
    }

    /// Takes in the last look, and gives the verdict. It may come early.
    pub fn judge(&mut self, last: Checkup<'_>, time: SystemTime) -> Report {
        let (report, _) = self.memory.judge(last, time);
        match &self.failure {
            Some(cause) => report.outdated(cause),
            None => {
                self.looks += 1;
                report
            }
        }
    }

    /// How many looks it has taken in.
    pub fn looks(&self) -> usize {
        self.looks
    }

    /// What they saw. With it, [`Checkup::memory`] judges the last look again.
    pub fn memory(&self) -> &Memory {
        &self.memory
    }
}
