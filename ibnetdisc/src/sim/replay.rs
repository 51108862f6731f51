//! A subnet as it was when someone looked at it.

use std::sync::Arc;

use super::Simulator;
use super::state::Subnet;
use super::world::Shared;
use crate::Observation;

impl Simulator {
    /// The subnet that an observation shows, faults included. Any program then finds in it what the
    /// survey found: port states, counters, subnet managers and, if they were read, bit error rates,
    /// modules, sensors, partitions and forwarding tables.
    ///
    /// Registers that were not read are refused, not made up. Tables are the observed ones until a
    /// link or a LID changes, and from then on the built-in manager's.
    ///
    /// ```
    /// use ibnetdisc::health::Checkup;
    /// use ibnetdisc::sim::Simulator;
    /// use ibnetdisc::{Survey, ibmad::Client};
    ///
    /// let survey = |sim: Simulator| Client::new(sim.attach_origin()?).run(Survey::new().phy(true));
    /// let last_night = survey(Simulator::demo())?;
    /// let again = survey(Simulator::replay(&last_night))?;
    /// let findings = |seen| Checkup::of(seen).run().findings().len();
    /// assert_eq!(findings(&again), findings(&last_night));
    /// # Ok::<(), ibnetdisc::ibmad::Error>(())
    /// ```
    pub fn replay(observation: &Observation) -> Self {
        Self::replay_since(observation, None)
    }

    /// As [`replay`](Self::replay), where the counters go on growing as they did since `earlier`.
    pub fn replay_since<'a>(
        observation: &Observation,
        earlier: impl Into<Option<&'a Observation>>,
    ) -> Self {
        let mut subnet = Subnet::new(observation.fabric());
        subnet.load_managers(observation.fabric(), observation.managers());
        subnet.load_counters(observation.readings());
        subnet.load_ticks(observation.fabric(), observation.readings());
        if let Some(earlier) = earlier.into() {
            subnet.load_growth(earlier.readings(), observation.readings());
        }
        subnet.load_phy(observation.phy().cloned().map(Arc::new).unwrap_or_default());
        if let Some(partitions) = observation.partitions() {
            subnet.load_partitions(partitions);
        }
        // Last, because any change to the subnet lets the manager route anew.
        if let Some(routing) = observation.routing() {
            subnet.load_routes(observation.fabric(), routing);
        }
        Self(Shared::new(subnet))
    }

    /// The subnet of any saved file. A look is [replayed](Self::replay_since). A bare topology has
    /// nothing to replay, and gets sound devices as from [`new`](Self::new).
    #[cfg(feature = "look")]
    pub fn of_look(look: &crate::look::Look) -> Self {
        match look.source() {
            crate::look::Source::Topology => Self::new(look.fabric()),
            _ => Self::replay_since(look.observation(), look.earlier()),
        }
    }
}
