use std::sync::Arc;
use std::time::SystemTime;

use ibmad::types::Counter;

use super::parts::Parts;
use super::{Managers, ServiceLevels};
use crate::{Fabric, Readings, Sweep};

/// All that one [`Survey`](super::Survey) read.
///
/// With the feature `snapshot` it has a serde form, with a version, that every later release reads.
///
/// ```
/// # let mut client = ibnetdisc::ibmad::Client::new(ibnetdisc::sim::Simulator::demo().attach_origin()?);
/// let found = client.run(ibnetdisc::Survey::new())?;
/// let local = found.fabric().origin().unwrap();
/// assert!(found.readings().get(local.key()).is_some());
/// assert_eq!(found.managers().map(|managers| managers.iter().count()), Some(2));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Observation {
    pub(super) fabric: Arc<Fabric>,
    pub(super) service_levels: ServiceLevels,
    pub(super) managers: Option<Managers>,
    pub(crate) readings: Readings,
    pub(crate) parts: Parts,
    pub(super) time: SystemTime,
}

impl Observation {
    /// The fabric, as it was discovered or given.
    pub fn fabric(&self) -> &Fabric {
        &self.fabric
    }

    /// The fabric, to keep without a copy.
    pub fn shared_fabric(&self) -> Arc<Fabric> {
        Arc::clone(&self.fabric)
    }

    /// The service levels that the counters were read on.
    pub fn service_levels(&self) -> &ServiceLevels {
        &self.service_levels
    }

    /// What the subnet managers said, if they were asked.
    pub fn managers(&self) -> Option<&Managers> {
        self.managers.as_ref()
    }

    /// The counters, and the ports that could not be read.
    pub fn readings(&self) -> &Readings {
        &self.readings
    }

    /// When the survey began.
    pub fn time(&self) -> SystemTime {
        self.time
    }

    /// [`Readings::clear`], with this fabric and these service levels. It sends Sets.
    pub fn clear(&self, counters: impl IntoIterator<Item = Counter>) -> Sweep {
        self.readings.clear(&self.fabric, counters).service_levels(self.service_levels.iter())
    }
}
