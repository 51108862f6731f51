//! The serde form of partitions. It is part of an observation, which has the version.

use ibmad::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{Membership, Partitions, PortSecurity};
use crate::PortKey;
use crate::types::PKey;

#[derive(Serialize, Deserialize)]
struct Stored<S, E> {
    ports: Vec<Read<S>>,
    failures: Vec<Failure<E>>,
}

#[derive(Serialize, Deserialize)]
struct Read<S> {
    port: PortKey,
    #[serde(flatten)]
    security: S,
}

#[derive(Serialize, Deserialize)]
struct Failure<E> {
    port: PortKey,
    error: E,
}

impl Serialize for Partitions {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let ports = self.iter().map(|(port, security)| Read { port, security }).collect();
        let failures = self.failures().map(|(port, error)| Failure { port, error }).collect();
        Stored { ports, failures }.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Partitions {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let stored = Stored::<PortSecurity, Error>::deserialize(deserializer)?;
        let read = stored.ports.into_iter().map(|it| (it.port, Ok(it.security)));
        let failed = stored.failures.into_iter().map(|it| (it.port, Err(it.error)));
        Ok(Self { ports: read.chain(failed).collect() })
    }
}

/// Lookups rely on the order of the keys, which a file need not have.
impl<'de> Deserialize<'de> for Membership {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(Vec::<PKey>::deserialize(deserializer)?.into_iter().collect())
    }
}
