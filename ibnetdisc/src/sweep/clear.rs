//! Clears counters after their readings have been shown or saved.

use std::collections::HashSet;

use ibmad::types::{Counter, Counters};

use super::plan::{Plan, Source};
use super::readings::finder;
use super::{Agent, Readings, Sweep};
use crate::Fabric;

impl Readings {
    /// Clears these counters on the ports of `fabric` that were read in full. This sends Sets.
    ///
    /// Run it once the readings are safe, so that an interruption loses nothing. It always
    /// [checks identities](Sweep::check_identity), and leaves alone what was read as 0. The readings
    /// that it gives hold only [failures](Self::failures).
    pub fn clear(&self, fabric: &Fabric, counters: impl IntoIterator<Item = Counter>) -> Sweep {
        let mut sweep = Sweep::empty();
        sweep.plan.to_clear = counters.into_iter().collect();
        let plan = Plan { to_clear: sweep.plan.to_clear, ..Plan::default() };
        let failed: HashSet<_> = self.failures.iter().map(|it| (it.port, it.twin)).collect();
        let narrow = |mut agent: Agent| {
            let (guid, twin) = (agent.end_port.node(), agent.twin);
            let capabilities = self.capabilities(guid).unwrap_or_default();
            let needs_clearing = |counters: Counters| {
                let left = plan.left_to_clear(&counters);
                Source::ALL.iter().any(|source| !left.and(source.offered(capabilities)).is_empty())
            };
            let was_asked = |port| self.packed(port).is_some() || failed.contains(&(port, twin));
            agent.is_whole &= !agent.ports.iter().any(|&number| was_asked(agent.key(number)));
            if agent.is_whole {
                return self.total(guid).is_some_and(needs_clearing).then_some(agent);
            }
            agent.narrowed(|port| {
                !failed.contains(&(port, twin)) && self.get(port).is_some_and(needs_clearing)
            })
        };
        let mut find = finder(fabric);
        sweep.add_nodes(self.nodes.iter().filter_map(|node| find(node.guid, node.twin)), narrow);
        sweep.run.shown = Some(Box::new(self.clone()));
        sweep
    }
}
