//! A fabric as a value in another document.

use serde::de::Error as _;
use serde::ser::SerializeMap;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::assemble::Assembly;
use super::list::{self, List};
use super::schema::{MAX_PROBLEMS, PortRef, ProblemObject, Route};
use super::write::{node_object, port_ref};
use crate::Fabric;
use crate::format::FormatError;
use crate::format::stored::{Form, Name, Version};

/// Serializes as a [snapshot](crate::format::snapshot).
impl Serialize for Fabric {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let origin = self.origin().map(port_ref);
        let route = self.origin().and_then(|origin| origin.node().route()).map(Route);
        let optional = [self.is_from_sa(), origin.is_some(), route.is_some()];
        let keys = 4 + optional.map(usize::from).iter().sum::<usize>();
        let mut map = serializer.serialize_map(Some(keys))?;
        map.serialize_entry("format", Self::NAME)?;
        map.serialize_entry("version", &Self::VERSION)?;
        if self.is_from_sa() {
            map.serialize_entry("from_sa", &true)?;
        }
        origin.iter().try_for_each(|origin| map.serialize_entry("origin", origin))?;
        route.iter().try_for_each(|route| map.serialize_entry("origin_route", route))?;
        map.serialize_entry("nodes", &Lazy(|| self.nodes().map(node_object)))?;
        map.serialize_entry("problems", &Lazy(|| self.problems().map(ProblemObject::from)))?;
        map.end()
    }
}

/// An array whose items exist one at a time.
struct Lazy<F>(F);

impl<F: Fn() -> I, I: Iterator<Item: Serialize>> Serialize for Lazy<F> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0())
    }
}

/// Deserializes from a [snapshot](crate::format::snapshot) of this or any earlier version.
impl<'de> Deserialize<'de> for Fabric {
    fn deserialize<D: Deserializer<'de>>(source: D) -> Result<Self, D::Error> {
        Document::deserialize(source)?.into_fabric().map_err(D::Error::custom)
    }
}

#[derive(Deserialize)]
struct Document {
    #[serde(rename = "format")]
    _format: Name<Fabric>,
    /// It comes before the nodes, which another version may spell otherwise.
    #[serde(rename = "version")]
    _version: Version<Fabric>,
    from_sa: Option<bool>,
    origin: Option<PortRef>,
    origin_route: Option<Route>,
    #[serde(deserialize_with = "nodes")]
    nodes: Assembly,
    problems: Option<List<ProblemObject, MAX_PROBLEMS>>,
}

impl Document {
    fn into_fabric(self) -> Result<Fabric, FormatError> {
        let mut assembly = self.nodes;
        assembly.add_cables().map_err(|(_, error)| error)?;
        if let Some(origin) = self.origin {
            assembly.set_origin(origin)?;
        }
        if let Some(Route(route)) = self.origin_route {
            assembly.builder.set_origin_route(route);
        }
        for problem in self.problems.unwrap_or_default().0 {
            assembly.builder.add_problem(problem.try_into()?);
        }
        assembly.builder.set_from_sa(self.from_sa == Some(true));
        Ok(assembly.builder.build())
    }
}

fn nodes<'de, D: Deserializer<'de>>(source: D) -> Result<Assembly, D::Error> {
    let mut assembly = Assembly::default();
    list::for_each(source, Fabric::MAX_NODES, |node| assembly.add_node(&node))?;
    Ok(assembly)
}
