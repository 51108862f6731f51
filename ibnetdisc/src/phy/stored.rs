//! The serde form of readings.

use ibmad::Error;
use ibmad::types::Guid;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use super::{Blame, CableType, DownReason, FecMode, FormFactor, NodePhy, PhyReadings, PortPhy};
use crate::PortKey;
use crate::format::stored::{Form, Name, UnixMicros, Version};

impl Form for PhyReadings {
    const NAME: &str = "ibnetdisc-phy";
    const VERSION: u32 = 2;
    const NOUN: &str = "set of PHY readings";
}

/// A code of the firmware. Its name is for people, and is not read back.
#[derive(Serialize, Deserialize)]
pub(super) struct Code {
    code: u16,
    name: Option<String>,
}

pub(super) trait Coded: Copy {
    fn store(self) -> Code;
    fn restore<E: de::Error>(code: Code) -> Result<Self, E>;
}

macro_rules! coded {
    ($($name:ident),*) => {$(
        impl Coded for $name {
            fn store(self) -> Code {
                Code { code: self.get().into(), name: self.name().map(str::to_owned) }
            }

            fn restore<E: de::Error>(code: Code) -> Result<Self, E> {
                code.code.try_into().map(Self::new).map_err(E::custom)
            }
        }
    )*};
}

coded!(Blame, CableType, DownReason, FecMode, FormFactor);

pub(super) mod code {
    use super::{Code, Coded, Deserialize, Deserializer, Serialize, Serializer};

    pub(crate) fn serialize<S: Serializer>(code: &impl Coded, to: S) -> Result<S::Ok, S::Error> {
        code.store().serialize(to)
    }

    pub(crate) fn deserialize<'de, T: Coded, D: Deserializer<'de>>(from: D) -> Result<T, D::Error> {
        T::restore(Code::deserialize(from)?)
    }
}

/// A value in an `Arc`, stored as itself.
pub(super) mod shared {
    use std::sync::Arc;

    use super::{Deserialize, Deserializer, Serialize, Serializer};

    pub(crate) fn serialize<S: Serializer>(
        value: &Arc<impl Serialize>,
        to: S,
    ) -> Result<S::Ok, S::Error> {
        value.as_ref().serialize(to)
    }

    pub(crate) fn deserialize<'de, T: Deserialize<'de>, D: Deserializer<'de>>(
        from: D,
    ) -> Result<Arc<T>, D::Error> {
        T::deserialize(from).map(Arc::new)
    }
}

pub(super) mod optional_code {
    use super::{Coded, Deserialize, Deserializer, Serialize, Serializer};

    pub(crate) fn serialize<S: Serializer>(
        code: &Option<impl Coded>,
        to: S,
    ) -> Result<S::Ok, S::Error> {
        code.map(Coded::store).serialize(to)
    }

    pub(crate) fn deserialize<'de, T: Coded, D: Deserializer<'de>>(
        from: D,
    ) -> Result<Option<T>, D::Error> {
        Option::deserialize(from)?.map(T::restore).transpose()
    }
}

#[derive(Serialize, Deserialize)]
struct Stored<Node, Port> {
    /// The first release wrote none.
    #[serde(default)]
    format: Name<PhyReadings>,
    version: Version<PhyReadings>,
    time_us: Option<UnixMicros>,
    nodes: Vec<Node>,
    ports: Vec<Port>,
    failures: Vec<Failure>,
}

#[derive(Serialize, Deserialize)]
struct Failure {
    guid: Guid,
    port: u8,
    error: Error,
}

impl Serialize for PhyReadings {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let failure = |(port, error): (PortKey, &Error)| Failure {
            guid: port.node(),
            port: port.number(),
            error: error.clone(),
        };
        let stored = Stored {
            format: Name::default(),
            version: Version::default(),
            time_us: self.time.map(UnixMicros::of),
            nodes: self.nodes().collect(),
            ports: self.ports().collect(),
            failures: self.failures().map(failure).collect(),
        };
        stored.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for PhyReadings {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let Stored { time_us, nodes, ports, failures, .. } =
            Stored::<Box<NodePhy>, Box<PortPhy>>::deserialize(deserializer)?;
        let mut readings = Self::default();
        nodes.into_iter().for_each(|node| readings.add_node(node));
        ports.into_iter().for_each(|port| readings.add_port(port));
        readings.time = time_us.map(UnixMicros::time).transpose().map_err(de::Error::custom)?;
        let failures = failures.into_iter().map(|it| (PortKey::new(it.guid, it.port), it.error));
        readings.failures = failures.collect();
        Ok(readings)
    }
}
