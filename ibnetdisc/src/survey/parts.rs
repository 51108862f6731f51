//! What a survey reads once it has the fabric and its counters: one part after the other.
//!
//! To add a part, give it a field in [`Wanted`] and in [`Parts`], a setter and a getter here, a
//! step in [`Wanted::read`], and a line in `Checkup::of`. It is then saved with the rest.

use std::sync::Arc;

use ibmad::op::Boxed;
use ibmad::{Error, Operation};

use super::run::Found;
use super::{Observation, Survey};
use crate::partitions::Partitions;
use crate::phy::{PhyReadings, PhySweep, Topic};
use crate::routes::Routing;

/// What neither a check nor its evidence needs.
const UNCHECKED: [Topic; 2] = [Topic::Histogram, Topic::Retransmissions];

/// The parts to read.
#[derive(Debug, Default)]
pub(super) struct Wanted {
    phy: Vec<Topic>,
    routes: bool,
    partitions: bool,
    /// What the survey before this one read, which may save requests.
    pub(super) earlier: Parts,
}

/// The parts that were read. They are large, so the copies of an observation share them.
#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "snapshot", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Parts {
    #[cfg_attr(feature = "snapshot", serde(default, with = "shared"))]
    pub(crate) phy: Option<Arc<PhyReadings>>,
    #[cfg_attr(feature = "snapshot", serde(default, with = "shared"))]
    pub(crate) routing: Option<Arc<Routing>>,
    #[cfg_attr(feature = "snapshot", serde(default, with = "shared"))]
    pub(crate) partitions: Option<Arc<Partitions>>,
}

impl Survey {
    /// Whether to read NVIDIA's registers too: all that a [checkup](crate::health::Checkup) needs
    /// to judge bit error rates, modules and firmware.
    pub fn phy(self, read: bool) -> Self {
        self.phy_topics(Topic::all().filter(|topic| read && !UNCHECKED.contains(topic)))
    }

    /// As [`phy`](Self::phy), for just these topics.
    pub fn phy_topics(mut self, topics: impl IntoIterator<Item = Topic>) -> Self {
        self.parts.phy = topics.into_iter().collect();
        self
    }

    /// Whether to read the forwarding tables of every switch too, as [`Routing::read`] does.
    pub fn routes(mut self, read: bool) -> Self {
        self.parts.routes = read;
        self
    }

    /// Whether to read the [partitions](crate::partitions) and the protection of every port too.
    pub fn partitions(mut self, read: bool) -> Self {
        self.parts.partitions = read;
        self
    }
}

impl Observation {
    /// NVIDIA's registers, if they were [asked for](Survey::phy).
    pub fn phy(&self) -> Option<&PhyReadings> {
        self.parts.phy.as_deref()
    }

    /// The forwarding tables, if they were [asked for](Survey::routes).
    pub fn routing(&self) -> Option<&Routing> {
        self.parts.routing.as_deref()
    }

    /// The partitions, if they were [asked for](Survey::partitions).
    pub fn partitions(&self) -> Option<&Partitions> {
        self.parts.partitions.as_deref()
    }

    /// Adds routes from elsewhere, such as OpenSM's dumps. They [take the place](Routing::join) of
    /// the tables that it has of the same switches. `None` changes nothing.
    #[must_use]
    pub fn with_routing(mut self, routing: impl Into<Option<Routing>>) -> Self {
        let Some(mut routing) = routing.into() else { return self };
        if let Some(own) = self.parts.routing.take() {
            routing = Arc::unwrap_or_clone(own).join(routing);
        }
        self.parts.routing = Some(Arc::new(routing));
        self
    }
}

impl Wanted {
    /// Whether a part is read by LID, and so needs the service level of each path.
    pub(super) fn need_levels(&self) -> bool {
        !self.phy.is_empty()
    }

    /// The registers come first, so that they are of nearly the same moment as the counters.
    pub(super) fn read(self, found: Found) -> Boxed<'static, Observation> {
        let phy = self.phy_sweep(&found);
        let routes = self.routes.then(|| Routing::gather(found.observation.shared_fabric()));
        let fabric = found.observation.fabric();
        let partitions =
            self.partitions.then(|| Partitions::read(fabric).check_identity(found.is_kept));

        let reading = add(found.observation, phy, |parts| &mut parts.phy);
        let reading = reading.and_then(|so_far| Ok(add(so_far, routes, |it| &mut it.routing)));
        let reading =
            reading.and_then(|so_far| Ok(add(so_far, partitions, |it| &mut it.partitions)));
        reading.boxed()
    }

    fn phy_sweep(&self, found: &Found) -> Option<PhySweep> {
        if self.phy.is_empty() {
            return None;
        }
        let fabric = found.observation.fabric();
        let sweep = match &found.chosen {
            Some(chosen) => PhySweep::of_ports(chosen.iter().filter_map(|&key| fabric.port(key))),
            None => PhySweep::new(fabric),
        };
        let sweep = sweep
            .topics(self.phy.iter().copied())
            .remembering(self.earlier.phy.as_deref())
            .service_levels(found.observation.service_levels().iter())
            .check_identity(found.is_kept);
        Some(sweep)
    }
}

/// Reads one part, if it is wanted, into its place in the observation.
fn add<O: Operation<Error = Error>>(
    mut observation: Observation,
    part: Option<O>,
    place: fn(&mut Parts) -> &mut Option<Arc<O::Output>>,
) -> impl Operation<Output = Observation, Error = Error> {
    Operation::map(part, move |read| {
        *place(&mut observation.parts) = read.map(Arc::new);
        observation
    })
}

/// Stores a shared part as the part itself.
#[cfg(feature = "snapshot")]
mod shared {
    use std::sync::Arc;

    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    pub(super) fn serialize<T: Serialize, S: Serializer>(
        part: &Option<Arc<T>>,
        to: S,
    ) -> Result<S::Ok, S::Error> {
        part.as_deref().serialize(to)
    }

    pub(super) fn deserialize<'de, T: Deserialize<'de>, D: Deserializer<'de>>(
        from: D,
    ) -> Result<Option<Arc<T>>, D::Error> {
        Ok(Option::deserialize(from)?.map(Arc::new))
    }
}
