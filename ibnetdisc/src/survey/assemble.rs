//! An observation from parts, for a resurvey.

use std::sync::Arc;
use std::time::SystemTime;

use ibmad::op::ready;
use ibmad::sa::Table;
use ibmad::types::Lid;
use ibmad::wire::sa::PathRecord;
use ibmad::{Error, Operation};

use super::{Managers, Observation, ServiceLevels, levels};
use crate::{Fabric, Readings};

pub(super) type Paths = Result<Table<PathRecord>, Error>;

impl Observation {
    pub(crate) fn from_parts(
        fabric: Arc<Fabric>,
        service_levels: ServiceLevels,
        managers: Option<Managers>,
        readings: Readings,
        time: SystemTime,
    ) -> Self {
        Self { fabric, service_levels, managers, readings, parts: Default::default(), time }
    }

    /// The same counters, as far as a later fabric has their nodes.
    pub(crate) fn with_fabric(&self, fabric: Arc<Fabric>) -> Self {
        let mut later = Self { fabric, ..self.clone() };
        later.readings.arrange(&later.fabric);
        later
    }
}

impl ServiceLevels {
    /// Asks for the path to each port, or to one. The SA's failure is a result too.
    pub(crate) fn ask(only: Option<Lid>) -> impl Operation<Output = Paths, Error = Error> {
        levels::query(only).map(Ok).or_else(|error| Ok(ready(Ok(Err(error)))))
    }

    pub(crate) fn take_in(&mut self, paths: Paths) {
        self.failure = None;
        self.learn(paths);
    }
}
