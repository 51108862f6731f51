//! Which bit of the component mask stands for which field.

use super::Query;
use crate::types::{CapabilityMask, Gid, Guid, Lid, NodeType, PKey};
use crate::wire::sa::*;
use crate::wire::smp::SmState;
use crate::wire::{Attribute, Field, Mtu};

/// An attribute of the SA that a [`Query`] can ask for.
pub trait Record: Attribute {
    /// The fields that a query can match, each with its bits of the component mask.
    const COMPONENTS: &'static [(Field<Self>, u64)];
}

/// Each row is `FIELD = first bit [..= last bit] [=> builder: Type]`.
macro_rules! components {
    ($($record:ident {
        $($field:ident = $first:literal $(..= $last:literal)? $(=> $builder:ident: $type:ty)?;)*
    })*) => {$(
        impl Record for $record {
            const COMPONENTS: &'static [(Field<Self>, u64)] =
                &[$((Self::$field, bit_range(&[$first $(, $last)?]))),*];
        }

        impl $record {
            /// A query for records of this type, to be narrowed field by field.
            pub fn query() -> Query<Self> {
                Query::new()
            }
        }

        impl Query<$record> {$($(
            #[doc = concat!("Matches [`", stringify!($record), "::", stringify!($builder), "`].")]
            pub fn $builder(self, value: $type) -> Self {
                let _same_type_as_getter: fn(&$record) -> $type = $record::$builder;
                self.with($record::$field, value)
            }
        )?)*}
    )*};
}

/// The bits from the first of `ends` to the last.
const fn bit_range(ends: &[u32]) -> u64 {
    (2 << ends[ends.len() - 1]) - (1 << ends[0])
}

components! {
    NodeRecord {
        LID = 0 => lid: Lid;
        BASE_VERSION = 2;
        CLASS_VERSION = 3;
        NODE_TYPE = 4 => node_type: NodeType;
        NUM_PORTS = 5 => num_ports: u8;
        SYSTEM_IMAGE_GUID = 6 => system_image_guid: Guid;
        NODE_GUID = 7 => node_guid: Guid;
        PORT_GUID = 8 => port_guid: Guid;
        PARTITION_CAP = 9;
        DEVICE_ID = 10 => device_id: u16;
        REVISION = 11 => revision: u32;
        LOCAL_PORT_NUM = 12 => local_port_num: u8;
        VENDOR_ID = 13 => vendor_id: u32;
        NODE_DESCRIPTION = 14;
    }
    PathRecord {
        SERVICE_ID = 0..=1 => service_id: u64;
        DGID = 2 => dgid: Gid;
        SGID = 3 => sgid: Gid;
        DLID = 4 => dlid: Lid;
        SLID = 5 => slid: Lid;
        RAW_TRAFFIC = 6 => raw_traffic: bool;
        FLOW_LABEL = 8 => flow_label: u32;
        HOP_LIMIT = 9 => hop_limit: u8;
        TRAFFIC_CLASS = 10 => traffic_class: u8;
        REVERSIBLE = 11 => reversible: bool;
        NUMB_PATH = 12 => numb_path: u8;
        PKEY = 13 => pkey: PKey;
        QOS_CLASS = 14 => qos_class: u16;
        SL = 15 => sl: u8;
        MTU_SELECTOR = 16;
        MTU = 17;
        RATE_SELECTOR = 18;
        RATE = 19;
        PACKET_LIFE_TIME_SELECTOR = 20;
        PACKET_LIFE_TIME = 21;
    }
    McMemberRecord {
        MGID = 0 => mgid: Gid;
        PORT_GID = 1 => port_gid: Gid;
        Q_KEY = 2 => q_key: u32;
        MLID = 3 => mlid: Lid;
        MTU_SELECTOR = 4;
        MTU = 5;
        TRAFFIC_CLASS = 6 => traffic_class: u8;
        PKEY = 7 => pkey: PKey;
        RATE_SELECTOR = 8;
        RATE = 9;
        PACKET_LIFE_TIME_SELECTOR = 10;
        PACKET_LIFE_TIME = 11;
        SL = 12 => sl: u8;
        FLOW_LABEL = 13 => flow_label: u32;
        HOP_LIMIT = 14 => hop_limit: u8;
        SCOPE = 15 => scope: u8;
        JOIN_STATE = 16 => join_state: u8;
        PROXY_JOIN = 17;
        OPENSM_PROXY_JOIN = 17;
    }
    ServiceRecord {
        SERVICE_ID = 0 => service_id: u64;
        SERVICE_GID = 1 => service_gid: Gid;
        SERVICE_PKEY = 2 => service_pkey: PKey;
        SERVICE_LEASE = 4 => service_lease: u32;
        SERVICE_KEY = 5 => service_key: [u8; 16];
        SERVICE_NAME = 6;
        SERVICE_DATA = 7..=36 => service_data: [u8; 64];
    }
    InformInfoRecord {
        SUBSCRIBER_GID = 0 => subscriber_gid: Gid;
        SUBSCRIBER_ENUM = 1 => subscriber_enum: u16;
    }
    LinkRecord {
        FROM_LID = 0 => from_lid: Lid;
        FROM_PORT = 1 => from_port: u8;
        TO_PORT = 2 => to_port: u8;
        TO_LID = 3 => to_lid: Lid;
    }
    GuidInfoRecord {
        LID = 0 => lid: Lid;
        BLOCK_NUM = 1 => block_num: u8;
        GUID0 = 4;
        GUID1 = 5;
        GUID2 = 6;
        GUID3 = 7;
        GUID4 = 8;
        GUID5 = 9;
        GUID6 = 10;
        GUID7 = 11;
    }
    PortInfoRecord {
        LID = 0 => lid: Lid;
        PORT_NUM = 1 => port_num: u8;
        OPTIONS = 2 => options: u8;
        CAPABILITY_MASK = 7;
    }
    SwitchInfoRecord {
        LID = 0 => lid: Lid;
    }
    SmInfoRecord {
        LID = 0 => lid: Lid;
        GUID = 2 => guid: Guid;
        PRIORITY = 5 => priority: u8;
        SM_STATE = 6 => sm_state: SmState;
    }
    SlToVlRecord {
        LID = 0 => lid: Lid;
        INPUT_PORT_NUM = 1 => input_port_num: u8;
        OUTPUT_PORT_NUM = 2 => output_port_num: u8;
    }
    VlArbitrationRecord {
        LID = 0 => lid: Lid;
        PORT_NUM = 1 => port_num: u8;
        BLOCK_NUM = 2 => block_num: u8;
    }
    PKeyTableRecord {
        LID = 0 => lid: Lid;
        BLOCK_NUM = 1 => block_num: u16;
        PORT_NUM = 2 => port_num: u8;
    }
    LinearForwardingRecord {
        LID = 0 => lid: Lid;
        BLOCK_NUM = 1 => block_num: u16;
    }
    MulticastForwardingRecord {
        LID = 0 => lid: Lid;
        POSITION = 1 => position: u8;
        BLOCK_NUM = 3 => block_num: u16;
    }
}

impl Query<PortInfoRecord> {
    /// Matches ports that have all of these capabilities, whatever others they have.
    pub fn with_capabilities(self, wanted: CapabilityMask) -> Self {
        const MATCH_SET_BITS_ONLY: u32 = 1 << 31;
        self.with(PortInfoRecord::CAPABILITY_MASK, wanted).modifier(MATCH_SET_BITS_ONLY)
    }
}

impl Query<McMemberRecord> {
    /// Matches [`McMemberRecord::proxy_join`], in whichever of its two bits the SA reads.
    pub fn proxy_join(self, value: bool) -> Self {
        self.with(McMemberRecord::PROXY_JOIN, value).with(McMemberRecord::OPENSM_PROXY_JOIN, value)
    }
}

impl Query<NodeRecord> {
    /// Matches the whole of [`NodeRecord::description`].
    pub fn description(self, text: impl AsRef<[u8]>) -> Self {
        self.with_text(NodeRecord::NODE_DESCRIPTION, text.as_ref())
    }
}

impl Query<ServiceRecord> {
    /// Matches the whole of [`ServiceRecord::name`].
    pub fn name(self, text: impl AsRef<[u8]>) -> Self {
        self.with_text(ServiceRecord::SERVICE_NAME, text.as_ref())
    }
}

/// A value without its selector would be taken as "exactly", so the builders set both.
macro_rules! selectors {
    ($($record:ident),*) => {$(
        impl Query<$record> {
            /// Compares the MTU with this one.
            pub fn mtu(self, selector: Selector, mtu: Mtu) -> Self {
                self.with($record::MTU_SELECTOR, selector).with($record::MTU, mtu)
            }

            /// Compares the rate with this one.
            pub fn rate(self, selector: Selector, rate: PathRate) -> Self {
                self.with($record::RATE_SELECTOR, selector).with($record::RATE, rate)
            }

            /// Compares the packet lifetime with 4.096 µs times two to this power.
            pub fn packet_life_time(self, selector: Selector, exponent: u8) -> Self {
                self.with($record::PACKET_LIFE_TIME_SELECTOR, selector)
                    .with($record::PACKET_LIFE_TIME, exponent)
            }
        }
    )*};
}

selectors!(PathRecord, McMemberRecord);
