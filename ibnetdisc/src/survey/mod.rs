//! One look at a subnet: its fabric, managers and counters, and if asked its registers and routes.
//!
//! A [`Survey`] decides in which order all that is read, and an [`Observation`] holds it.
//!
//! ```
//! use ibnetdisc::Survey;
//! use ibnetdisc::ibmad::Client;
//! use ibnetdisc::sim::Simulator;
//!
//! let mut client = Client::new(Simulator::demo().attach_origin()?);
//! let before = client.run(Survey::new())?;
//! assert_eq!(before.fabric().switches().count(), 6);
//!
//! // A while later, without another discovery:
//! let now = client.run(Survey::again(&before))?;
//! for load in now.loads(&before).iter().take(3) {
//!     println!("{load}");
//! }
//! # Ok::<(), ibnetdisc::ibmad::Error>(())
//! ```

use std::sync::Arc;

use ibmad::op::{Boxed, Progress, Reply, Request, Token};
use ibmad::transport::LocalPort;
use ibmad::types::{Counter, NodeType};
use ibmad::{Error, Operation};

use crate::sweep::Thresholds;
use crate::{Discovery, Fabric, Port};

mod assemble;
mod congestion;
#[cfg(all(feature = "snapshot", feature = "health"))]
mod file;
mod levels;
mod load;
mod managers;
mod observation;
#[cfg_attr(not(feature = "health"), path = "no_parts.rs")]
mod parts;
#[cfg(feature = "monitor")]
pub(crate) mod resurvey;
mod run;
#[cfg(feature = "serde")]
mod stored;
pub(crate) mod ticks;
mod usage;

pub use congestion::CongestionTree;
pub use levels::ServiceLevels;
pub use load::{Load, Waiting};
pub use managers::Managers;
pub use observation::Observation;
use run::{Found, Run};
use ticks::Ticks;
pub use usage::Usage;

/// An [`Operation`] that gives an [`Observation`]. It only reads.
///
/// It reads a node's counters as soon as the node and its service level are known, while discovery
/// goes on. Then come the [registers](Self::phy) and the [routes](Self::routes), if they are asked
/// for. It fails only as [`Discovery`] does; whatever else goes wrong is in the observation.
///
/// ```
/// use ibnetdisc::health::{Check, Checkup};
/// use ibnetdisc::{Survey, ibmad::Client, sim::Simulator};
///
/// let mut client = Client::new(Simulator::demo().attach_origin()?);
/// let found = client.run(Survey::new().phy(true).routes(true))?;
/// assert!(found.phy().is_some() && found.routing().is_some());
///
/// let report = Checkup::of(&found).run();
/// assert!(report.findings().iter().any(|finding| finding.check() == Check::HighBer));
/// # Ok::<(), ibnetdisc::ibmad::Error>(())
/// ```
#[derive(Debug)]
#[must_use = "an operation does nothing until a client runs it"]
pub struct Survey {
    first: Run,
    parts: parts::Wanted,
    /// Both of those in turn, once it has started.
    running: Option<Boxed<'static, Observation>>,
}

impl Survey {
    /// Discovers the whole fabric, and reads its managers and counters.
    pub fn new() -> Self {
        let parts = parts::Wanted::default();
        let survey = Self { first: Run::new(), parts, running: None };
        survey.discovery(Discovery::new())
    }

    /// Takes a fabric that was saved or kept, and so
    /// [checks identities](crate::Sweep::check_identity).
    pub fn of(fabric: impl Into<Arc<Fabric>>) -> Self {
        let mut survey = Self::new();
        survey.first.keep(fabric.into());
        survey
    }

    /// As [`of`](Self::of), with the fabric and the service levels of an earlier observation. What to
    /// read is not taken over. A fabric [from the SA](Fabric::is_from_sa) is fetched anew, since
    /// checking its LIDs would take SMPs.
    pub fn again(earlier: &Observation) -> Self {
        let mut survey = Self::of(earlier.shared_fabric()).service_levels(false);
        survey.first.levels = earlier.service_levels.clone().without_failure();
        survey.parts.earlier = earlier.parts.clone();
        survey.discovery(earlier.fabric.is_from_sa().then(Discovery::from_sa))
    }

    /// Finds the fabric by this discovery, in place of another or of a kept fabric. `None` changes
    /// nothing.
    pub fn discovery(mut self, discovery: impl Into<Option<Discovery>>) -> Self {
        if let Some(discovery) = discovery.into() {
            self.first.discover(discovery);
        }
        self
    }

    /// Reads only these counters, as [`Sweep::counters`](crate::Sweep::counters) does. With none,
    /// there is no sweep.
    pub fn counters(mut self, counters: impl IntoIterator<Item = Counter>) -> Self {
        self.first.sweep = self.first.sweep.counters(counters);
        self
    }

    /// Reads only what a report of errors needs, as
    /// [`Sweep::only_errors`](crate::Sweep::only_errors) does. `None` changes nothing.
    pub fn only_errors(mut self, thresholds: impl Into<Option<Thresholds>>) -> Self {
        self.first.sweep = self.first.sweep.only_errors(thresholds);
        self
    }

    /// Whether to read the PortInfo at both ends of each link that has
    /// [errors](Self::only_errors), where a discovery [of one end](Discovery::both_ends) has not.
    pub fn both_ends_of_errors(mut self, read: bool) -> Self {
        self.first.settings.completes_links = read;
        self
    }

    /// Reads the counters only of nodes of these types.
    pub fn node_types(mut self, types: impl IntoIterator<Item = NodeType>) -> Self {
        self.first.settings.node_types = Some(types.into_iter().collect());
        self
    }

    /// Reads the counters and registers only of the ports that `choose` picks, once the whole
    /// fabric is known.
    pub fn ports(
        mut self,
        choose: impl FnOnce(&Fabric) -> Vec<Port<'_>> + Send + Sync + 'static,
    ) -> Self {
        self.first.settings.choice = Some(Box::new(choose));
        self
    }

    /// Whether to ask the SA for the service level of each path. If it is not asked or does not
    /// answer, those of an [earlier observation](Self::again) serve, or else SL 0.
    pub fn service_levels(mut self, ask: bool) -> Self {
        self.first.settings.asks_levels = ask;
        self
    }

    /// Whether to ask each subnet manager for its state.
    pub fn managers(mut self, ask: bool) -> Self {
        self.first.settings.asks_managers = ask;
        self
    }

    /// Whether it has a fabric yet to discover.
    pub fn discovers(&self) -> bool {
        self.first.is_discovering()
    }
}

impl Default for Survey {
    fn default() -> Self {
        Self::new()
    }
}

impl Operation for Survey {
    type Output = Observation;
    type Error = Error;

    fn start(&mut self, local: &LocalPort) {
        let mut first = std::mem::replace(&mut self.first, Run::new());
        let parts = std::mem::take(&mut self.parts);
        first.settings.levels_are_needed_later = parts.need_levels();
        // A report of errors has no use for the time that ports waited.
        let asks_ticks = !first.sweep.reads_only_errors();
        let counting = first.and_then(move |mut found: Found| {
            let ticks = asks_ticks.then(|| Ticks::complete(&found.observation));
            Ok(Operation::map(ticks, move |ticks| {
                found.observation.readings.ticks = ticks.unwrap_or_default();
                found
            }))
        });
        self.running = Some(counting.and_then(|found| Ok(parts.read(found))).boxed());
        self.running.start(local);
    }

    fn poll_request(&mut self) -> Option<(Token, Request)> {
        self.running.poll_request()
    }

    fn handle_reply(&mut self, token: Token, reply: Result<Reply<'_>, Error>) {
        self.running.handle_reply(token, reply);
    }

    fn finish(self) -> Result<Observation, Error> {
        self.running.finish()?.ok_or_else(Error::unfinished)
    }

    fn progress(&self) -> Option<Progress> {
        self.running.progress()
    }
}
