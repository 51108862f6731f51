use super::ImageId;
use crate::opa::{Lid, Mtu, Name, PortSet, PortStatus, StaticRate};
use crate::types::{Guid, NodeType};

/// A group or a virtual fabric in a list.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[doc(alias = "STL_PA_GROUP_LIST", alias = "STL_PA_GROUP_LIST2")]
#[doc(alias = "STL_PA_VF_LIST", alias = "STL_PA_VF_LIST2")]
pub struct ListEntry {
    pub(crate) name: Name,
    pub(crate) image: Option<ImageId>,
}

impl ListEntry {
    /// Its name.
    pub const fn name(&self) -> Name {
        self.name
    }

    /// The image. A manager without [`IMAGE_LISTS`](crate::opa::Capabilities::IMAGE_LISTS) does
    /// not say.
    pub const fn image(&self) -> Option<ImageId> {
        self.image
    }
}

layout! {
    /// A port of a group or a virtual fabric.
    #[doc(alias = "STL_PA_PM_GROUP_CFG_RSP", alias = "STL_PA_VF_CFG_RSP")]
    pub struct Member[96] {
        /// The image.
        image, set_image, IMAGE: ImageId, 0, 128, "ImageID", BareHex;
        /// The GUID of its node.
        guid, set_guid, GUID: Guid, 16 * 8, 64, "NodeGUID", Hex;
        /// The description of its node.
        description, set_description, DESCRIPTION: Name, 24 * 8, 512, "NodeDesc", Text;
        /// The LID of its node.
        lid, set_lid, LID: Lid, 88 * 8, 32, "NodeLID", Hex;
        /// Its number.
        port, set_port, PORT: u8, 92 * 8, 8, "PortNumber", Decimal;
    }
}

layout! {
    /// A node with ports in a group.
    #[doc(alias = "STL_PA_GROUP_NODEINFO_RSP")]
    pub struct Node[128] {
        /// The image.
        image, set_image, IMAGE: ImageId, 0, 128, "ImageID", BareHex;
        /// Its GUID.
        guid, set_guid, GUID: Guid, 16 * 8, 64, "NodeGUID", Hex;
        /// Its description.
        description, set_description, DESCRIPTION: Name, 24 * 8, 512, "NodeDesc", Text;
        /// Its LID.
        lid, set_lid, LID: Lid, 88 * 8, 32, "NodeLID", Hex;
        /// What it is. A host's fabric interface has the code of a channel adapter.
        node_type, set_node_type, NODE_TYPE: NodeType, 92 * 8, 8, "NodeType", Decimal;
        /// Its ports that are in the group.
        ports, set_ports, PORTS: PortSet, 96 * 8, 256, "PortSelectMask", BareHex;
    }
}

layout! {
    /// A link of a group.
    #[doc(alias = "STL_PA_GROUP_LINKINFO_RSP")]
    pub struct Link[32] {
        /// The image.
        image, set_image, IMAGE: ImageId, 0, 128, "ImageID", BareHex;
        /// The LID of the near node.
        lid, set_lid, LID: Lid, 16 * 8, 32, "FromLID", Hex;
        /// The LID of the far node.
        neighbor_lid, set_neighbor_lid, NEIGHBOR_LID: Lid, 20 * 8, 32, "ToLID", Hex;
        /// The near port.
        port, set_port, PORT: u8, 24 * 8, 8, "FromPort", Decimal;
        /// The far port.
        neighbor_port, set_neighbor_port, NEIGHBOR_PORT: u8, 25 * 8, 8, "ToPort", Decimal;
        /// The MTU.
        mtu, set_mtu?, MTU: Mtu, 26 * 8, 4, "MTU", Decimal;
        /// The speed of a lane: 1 for 12.5 Gb/s, 2 for 25.
        speed_code, set_speed_code?, SPEED_CODE: u8, 26 * 8 + 4, 4, "ActiveSpeed", Decimal;
        /// The lanes that transmit: 1, 2, 4 or 8 for one to four.
        tx_width_code, set_tx_width_code?, TX_WIDTH_CODE: u8,
            27 * 8, 4, "TxLinkWidthDowngradeActive", Decimal;
        /// The lanes that receive, likewise.
        rx_width_code, set_rx_width_code?, RX_WIDTH_CODE: u8,
            27 * 8 + 4, 4, "RxLinkWidthDowngradeActive", Decimal;
        /// Whether the near port was read.
        status, set_status?, STATUS: PortStatus, 28 * 8, 4, "LocalStatus", Decimal;
        /// Whether the far port was read.
        neighbor_status, set_neighbor_status?, NEIGHBOR_STATUS: PortStatus,
            28 * 8 + 4, 4, "NeighborStatus", Decimal;
    }
}

impl Link {
    /// The rate from the near port, if its speed and width are known.
    pub fn tx_rate(&self) -> Option<StaticRate> {
        self.rate(self.tx_width_code())
    }

    /// The rate to the near port, if its speed and width are known.
    pub fn rx_rate(&self) -> Option<StaticRate> {
        self.rate(self.rx_width_code())
    }

    fn rate(&self, width: u8) -> Option<StaticRate> {
        Some(match (self.speed_code(), width) {
            (1, 1) => StaticRate::GBPS_12_5,
            (1, 2) | (2, 1) => StaticRate::GBPS_25,
            (1, 4) => StaticRate::GBPS_37_5,
            (1, 8) | (2, 2) => StaticRate::GBPS_50,
            (2, 4) => StaticRate::GBPS_75,
            (2, 8) => StaticRate::GBPS_100,
            _ => return None,
        })
    }
}
