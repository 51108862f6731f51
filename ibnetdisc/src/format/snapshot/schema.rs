//! The objects of version 1. Keys may be added; none may change its meaning.

use ibmad::types::{Guid, Lid, LinkSpeed, LinkWidth, NodeType, PhysState, PortState};
use ibmad::wire::smp::{NodeInfo, PortInfo, SwitchInfo};
use ibmad::wire::vendor::MlnxExtPortInfo;
use ibmad::wire::{DrPath, Layout, Status};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use super::list::List;
use crate::format::FormatError;
use crate::format::maybe::Maybe;
use crate::{Fabric, PortKey, Problem, ProblemKind};

pub(super) const MAX_PROBLEMS: usize = Fabric::MAX_PORTS;

/// Defines an object whose optional keys are left out when they have no value.
macro_rules! object {
    ($(#[$meta:meta])* $name:ident {
        $($(#[$key_meta:meta])* $key:ident: $type:ty,)*
    } optional {
        $($(#[$optional_meta:meta])* $optional:ident: $optional_type:ty,)*
    } $(then { $last:ident: $last_type:ty })?) => {
        $(#[$meta])*
        #[derive(Serialize, Deserialize)]
        pub(super) struct $name {
            $($(#[$key_meta])* pub(super) $key: $type,)*
            $(
                $(#[$optional_meta])*
                #[serde(skip_serializing_if = "Option::is_none")]
                pub(super) $optional: Option<$optional_type>,
            )*
            $(pub(super) $last: $last_type,)?
        }
    };
}

object! {
    NodeObject {
        guid: Guid,
        #[serde(rename = "type")]
        node_type: NodeType,
        port_count: u8,
    } optional {
        description: String,
        /// The exact bytes, where they are not all printable.
        description_hex: String,
        system_image_guid: Guid,
        vendor_id: u32,
        device_id: u16,
        enhanced_port0: bool,
        node_info: Hex<NodeInfo>,
        switch_info: Hex<SwitchInfo>,
    } then {
        ports: List<PortObject, 256>
    }
}

object! {
    PortObject {
        number: u8,
    } optional {
        guid: Guid,
        lid: Lid,
        lmc: u8,
        state: PortState,
        phys_state: PhysState,
        width: LinkWidth,
        speed: LinkSpeed,
        peer: PortRef,
        port_info: Hex<PortInfo>,
        mlnx_ext_port_info: Hex<MlnxExtPortInfo>,
    }
}

object! {
    #[derive(Clone, Copy)]
    PortRef {
        node: Guid,
        port: u8,
    } optional {
        /// The node's position in `nodes`, where an earlier node has the same GUID.
        index: usize,
    }
}

object! {
    ProblemObject {
        kind: Kind,
    } optional {
        status: u16,
        guid: Guid,
        lid: Lid,
        node: Guid,
        port: u8,
        route: Route,
        attribute: u16,
        other: PortRef,
        /// For people; it is not read back.
        message: String,
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Kind {
    NoAnswer,
    BadStatus,
    InvalidReply,
    HopLimit,
    DuplicateNodeGuid,
    DuplicatePortGuid,
    DuplicateLid,
    UndefinedPeer,
    SizeLimit,
    Unlisted,
    NoKey,
}

impl From<&Problem> for ProblemObject {
    fn from(problem: &Problem) -> Self {
        let (mut status, mut guid, mut lid) = (None, None, None);
        match problem.kind() {
            ProblemKind::BadStatus(it) => status = Some(it.get()),
            ProblemKind::DuplicateNodeGuid(it) | ProblemKind::DuplicatePortGuid(it) => {
                guid = Some(it)
            }
            ProblemKind::DuplicateLid(it) => lid = Some(it),
            _ => {}
        }
        let kind = match problem.kind() {
            ProblemKind::NoAnswer => Kind::NoAnswer,
            ProblemKind::BadStatus(_) => Kind::BadStatus,
            ProblemKind::InvalidReply => Kind::InvalidReply,
            ProblemKind::HopLimit => Kind::HopLimit,
            ProblemKind::DuplicateNodeGuid(_) => Kind::DuplicateNodeGuid,
            ProblemKind::DuplicatePortGuid(_) => Kind::DuplicatePortGuid,
            ProblemKind::DuplicateLid(_) => Kind::DuplicateLid,
            ProblemKind::UndefinedPeer => Kind::UndefinedPeer,
            ProblemKind::SizeLimit => Kind::SizeLimit,
            ProblemKind::Unlisted => Kind::Unlisted,
            ProblemKind::NoKey => Kind::NoKey,
        };
        let other = |key: PortKey| PortRef { node: key.node(), port: key.number(), index: None };
        Self {
            kind,
            status,
            guid,
            lid,
            node: problem.node(),
            port: problem.port().map(PortKey::number),
            route: problem.route().map(Route),
            attribute: problem.attribute(),
            other: problem.other().map(other),
            message: Some(problem.to_string()),
        }
    }
}

impl TryFrom<ProblemObject> for Problem {
    type Error = FormatError;

    fn try_from(object: ProblemObject) -> Result<Self, FormatError> {
        let missing = |key| FormatError::invalid(format_args!("missing field `{key}`"));
        let status = || object.status.map(Status::new).ok_or_else(|| missing("status"));
        let guid = || object.guid.ok_or_else(|| missing("guid"));
        let lid = || object.lid.ok_or_else(|| missing("lid"));
        let problem = Self::new(match object.kind {
            Kind::NoAnswer => ProblemKind::NoAnswer,
            Kind::BadStatus => ProblemKind::BadStatus(status()?),
            Kind::InvalidReply => ProblemKind::InvalidReply,
            Kind::HopLimit => ProblemKind::HopLimit,
            Kind::DuplicateNodeGuid => ProblemKind::DuplicateNodeGuid(guid()?),
            Kind::DuplicatePortGuid => ProblemKind::DuplicatePortGuid(guid()?),
            Kind::DuplicateLid => ProblemKind::DuplicateLid(lid()?),
            Kind::UndefinedPeer => ProblemKind::UndefinedPeer,
            Kind::SizeLimit => ProblemKind::SizeLimit,
            Kind::Unlisted => ProblemKind::Unlisted,
            Kind::NoKey => ProblemKind::NoKey,
        });
        let other = object.other.map(|other| PortKey::new(other.node, other.port));
        Ok(match (object.node, object.port) {
            (Some(node), Some(port)) => problem.at_port(PortKey::new(node, port)),
            (Some(node), None) => problem.at_node(node),
            (None, _) => problem,
        }
        .maybe(object.route.map(|route| route.0), Self::with_route)
        .maybe(object.attribute, Self::with_attribute)
        .maybe(other, Self::with_other))
    }
}

/// An attribute's bytes, in hex.
pub(super) struct Hex<L>(pub(super) L);

impl<L: Layout> Serialize for Hex<L> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&hex::encode(self.0.bytes()))
    }
}

impl<'de, L: Layout + Default> Deserialize<'de> for Hex<L> {
    fn deserialize<D: Deserializer<'de>>(source: D) -> Result<Self, D::Error> {
        let mut layout = L::default();
        hex::decode_to_slice(String::deserialize(source)?, layout.bytes_mut()).map_err(|_| {
            de::Error::custom(format_args!(
                "expected {} in {} hex digits",
                L::NAME,
                2 * size_of::<L>()
            ))
        })?;
        Ok(Self(layout))
    }
}

pub(super) struct Route(pub(super) DrPath);

impl Serialize for Route {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(&self.0)
    }
}

impl<'de> Deserialize<'de> for Route {
    fn deserialize<D: Deserializer<'de>>(source: D) -> Result<Self, D::Error> {
        String::deserialize(source)?.parse().map(Self).map_err(de::Error::custom)
    }
}
