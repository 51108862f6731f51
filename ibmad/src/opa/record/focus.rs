use super::ImageId;
use crate::opa::{Lid, Mtu, Name, PortStatus, StaticRate};
use crate::types::Guid;

layout! {
    /// A link that a [`Focus`](crate::opa::Focus) picked.
    #[doc(alias = "STL_FOCUS_PORTS_RSP", alias = "STL_PA_VF_FOCUS_PORTS_RSP")]
    pub struct FocusPort[192] {
        /// The image.
        image, set_image, IMAGE: ImageId, 0, 128, "ImageID", BareHex;
        /// The LID of the near node.
        lid, set_lid, LID: Lid, 16 * 8, 32, "NodeLID", Hex;
        /// The near port.
        port, set_port, PORT: u8, 20 * 8, 8, "PortNumber", Decimal;
        /// The rate of the link.
        rate, set_rate, RATE: StaticRate, 21 * 8, 8, "Rate", Decimal;
        /// The largest MTU of its lanes.
        mtu, set_mtu, MTU: Mtu, 22 * 8, 8, "MaxVLMTU", Decimal;
        /// Whether the near port was read.
        status, set_status?, STATUS: PortStatus, 23 * 8, 4, "LocalStatus", Decimal;
        /// Whether the far port was read.
        neighbor_status, set_neighbor_status?, NEIGHBOR_STATUS: PortStatus,
            23 * 8 + 4, 4, "NeighborStatus", Decimal;
        /// The near port's value, in the focus's [`unit`](crate::opa::Focus::unit).
        value, set_value, VALUE: u64, 24 * 8, 64, "Value", Decimal;
        /// The GUID of the near node.
        guid, set_guid, GUID: Guid, 32 * 8, 64, "NodeGUID", Hex;
        /// The description of the near node.
        description, set_description, DESCRIPTION: Name, 40 * 8, 512, "NodeDesc", Text;
        /// The LID of the far node.
        neighbor_lid, set_neighbor_lid, NEIGHBOR_LID: Lid, 104 * 8, 32, "NeighborLID", Hex;
        /// The far port.
        neighbor_port, set_neighbor_port, NEIGHBOR_PORT: u8,
            108 * 8, 8, "NeighborPortNumber", Decimal;
        /// The far port's value.
        neighbor_value, set_neighbor_value, NEIGHBOR_VALUE: u64,
            112 * 8, 64, "NeighborValue", Decimal;
        /// The GUID of the far node.
        neighbor_guid, set_neighbor_guid, NEIGHBOR_GUID: Guid, 120 * 8, 64, "NeighborGUID", Hex;
        /// The description of the far node.
        neighbor_description, set_neighbor_description, NEIGHBOR_DESCRIPTION: Name,
            128 * 8, 512, "NeighborNodeDesc", Text;
    }
}

layout! {
    /// A link that met a set of [`Condition`](crate::opa::Condition)s.
    #[doc(alias = "STL_FOCUS_PORTS_MULTISELECT_RSP")]
    pub struct MultiFocusPort[304] {
        /// The image.
        image, set_image, IMAGE: ImageId, 0, 128, "ImageID", BareHex;
        /// The LID of the near node.
        lid, set_lid, LID: Lid, 16 * 8, 32, "NodeLID", Hex;
        /// The near port.
        port, set_port, PORT: u8, 20 * 8, 8, "PortNumber", Decimal;
        /// The rate of the link.
        rate, set_rate, RATE: StaticRate, 21 * 8, 8, "Rate", Decimal;
        /// The largest MTU of its lanes.
        mtu, set_mtu, MTU: Mtu, 22 * 8, 8, "MaxVLMTU", Decimal;
        /// Whether the near port was read.
        status, set_status?, STATUS: PortStatus, 23 * 8, 4, "LocalStatus", Decimal;
        /// Whether the far port was read.
        neighbor_status, set_neighbor_status?, NEIGHBOR_STATUS: PortStatus,
            23 * 8 + 4, 4, "NeighborStatus", Decimal;
        /// The near port's value for each condition, in their order.
        values, set_values, VALUES: [u64; 8], 24 * 8, 512, "Value", BareHex;
        /// The GUID of the near node.
        guid, set_guid, GUID: Guid, 88 * 8, 64, "NodeGUID", Hex;
        /// The description of the near node.
        description, set_description, DESCRIPTION: Name, 96 * 8, 512, "NodeDesc", Text;
        /// The LID of the far node.
        neighbor_lid, set_neighbor_lid, NEIGHBOR_LID: Lid, 160 * 8, 32, "NeighborLID", Hex;
        /// The far port.
        neighbor_port, set_neighbor_port, NEIGHBOR_PORT: u8,
            164 * 8, 8, "NeighborPortNumber", Decimal;
        /// The far port's value for each condition.
        neighbor_values, set_neighbor_values, NEIGHBOR_VALUES: [u64; 8],
            168 * 8, 512, "NeighborValue", BareHex;
        /// The GUID of the far node.
        neighbor_guid, set_neighbor_guid, NEIGHBOR_GUID: Guid, 232 * 8, 64, "NeighborGUID", Hex;
        /// The description of the far node.
        neighbor_description, set_neighbor_description, NEIGHBOR_DESCRIPTION: Name,
            240 * 8, 512, "NeighborNodeDesc", Text;
    }
}

impl MultiFocusPort {
    /// The link with the values of one condition, counted from 0.
    pub fn for_condition(&self, index: usize) -> Option<FocusPort> {
        // Without the other conditions' values, the two layouts are the same.
        let (near, far) = (Self::VALUES.offset() / 8, Self::NEIGHBOR_VALUES.offset() / 8);
        let value = |start: usize| self.0[start..][..64].chunks(8).nth(index);
        let (head, middle, tail) = (&self.0[..near], &self.0[near + 64..far], &self.0[far + 64..]);
        let bytes = [head, value(near)?, middle, value(far)?, tail].concat();
        bytes.try_into().ok().map(FocusPort)
    }
}
