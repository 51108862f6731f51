//! One look at a subnet: its fabric, service levels, managers and counters.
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

use std::fmt;
use std::sync::Arc;

use ibmad::types::{Counter, NodeType};

use crate::format::Thresholds;
use crate::{Discovery, Fabric, Port, Sweep};

mod assemble;
#[cfg(feature = "snapshot")]
mod file;
mod levels;
mod load;
mod managers;
mod observation;
mod part;
mod run;
#[cfg(feature = "serde")]
mod stored;
mod usage;

pub use levels::ServiceLevels;
pub use load::{Load, Waiting};
pub use managers::Managers;
pub use observation::Observation;
use run::Run;
pub use usage::Usage;

type Choice = Box<dyn FnOnce(&Fabric) -> Vec<Port<'_>> + Send + Sync>;

/// An [`Operation`](ibmad::Operation) that gives an [`Observation`]. It only reads.
///
/// It reads a node's counters as soon as the node and its service level are known, while discovery
/// goes on. It fails only as [`Discovery`] does; whatever else goes wrong is in the observation.
#[must_use = "an operation does nothing until a client runs it"]
pub struct Survey {
    sweep: Sweep,
    node_types: Option<Vec<NodeType>>,
    choice: Option<Choice>,
    asks_levels: bool,
    asks_managers: bool,
    completes_links: bool,
    run: Run,
}

impl Survey {
    /// Discovers the whole fabric, and asks for everything.
    pub fn new() -> Self {
        Self {
            sweep: Sweep::empty(),
            node_types: None,
            choice: None,
            asks_levels: true,
            asks_managers: true,
            completes_links: false,
            run: Run::discovering(Discovery::new(), ServiceLevels::default()),
        }
    }

    /// Takes a fabric that was saved or kept, and so [checks identities](Sweep::check_identity).
    pub fn of(fabric: impl Into<Arc<Fabric>>) -> Self {
        let sweep = Sweep::empty().check_identity(true);
        Self { sweep, run: Run::keeping(fabric.into(), ServiceLevels::default()), ..Self::new() }
    }

    /// As [`of`](Self::of), with the fabric and the service levels of an earlier observation. What to
    /// read is not taken over. A fabric [from the SA](Fabric::is_from_sa) is fetched anew, since
    /// checking its LIDs would take SMPs.
    pub fn again(earlier: &Observation) -> Self {
        let mut survey = Self::of(Arc::clone(&earlier.fabric)).service_levels(false);
        survey.run.levels = earlier.service_levels.clone().without_failure();
        if earlier.fabric.is_from_sa() { survey.discovery(Discovery::from_sa()) } else { survey }
    }

    /// Finds the fabric by this discovery, in place of another or of a kept fabric.
    pub fn discovery(self, discovery: Discovery) -> Self {
        let sweep = self.sweep.check_identity(false);
        Self { sweep, run: Run::discovering(discovery, self.run.levels), ..self }
    }

    /// Reads only these counters, as [`Sweep::counters`] does. With none, there is no sweep.
    pub fn counters(self, counters: impl IntoIterator<Item = Counter>) -> Self {
        Self { sweep: self.sweep.counters(counters), ..self }
    }

    /// Reads only what a report of errors needs, as [`Sweep::only_errors`] does.
    pub fn only_errors(self, thresholds: impl Into<Option<Thresholds>>) -> Self {
        let sweep = thresholds.into().into_iter().fold(self.sweep, Sweep::only_errors);
        Self { sweep, ..self }
    }

    /// Whether to read the PortInfo at both ends of each link that has
    /// [errors](Self::only_errors), where a discovery [of one end](Discovery::both_ends) has not.
    pub fn both_ends_of_errors(self, read: bool) -> Self {
        Self { completes_links: read, ..self }
    }

    /// Reads the counters only of nodes of these types.
    pub fn node_types(self, types: impl IntoIterator<Item = NodeType>) -> Self {
        Self { node_types: Some(types.into_iter().collect()), ..self }
    }

    /// Reads the counters only of the ports that `choose` picks, once the whole fabric is known.
    pub fn ports(
        self,
        choose: impl FnOnce(&Fabric) -> Vec<Port<'_>> + Send + Sync + 'static,
    ) -> Self {
        Self { choice: Some(Box::new(choose)), ..self }
    }

    /// Whether to ask the SA for the service level of each path. If it is not asked or does not
    /// answer, those of an [earlier observation](Self::again) serve, or else SL 0.
    pub fn service_levels(self, ask: bool) -> Self {
        Self { asks_levels: ask, ..self }
    }

    /// Whether to ask each subnet manager for its state.
    pub fn managers(self, ask: bool) -> Self {
        Self { asks_managers: ask, ..self }
    }

    /// Whether it has a fabric yet to discover.
    pub fn discovers(&self) -> bool {
        self.run.is_discovering()
    }
}

impl Default for Survey {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for Survey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Survey").field("run", &self.run).finish_non_exhaustive()
    }
}
