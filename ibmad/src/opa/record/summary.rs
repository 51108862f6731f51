use super::ImageId;
use crate::opa::{Name, Permille, StaticRate};

layout! {
    /// The traffic of a set of ports over one sweep. Minimum, average and maximum are per port.
    #[doc(alias = "STL_PA_PM_UTIL_STATS")]
    pub struct Utilization[88] {
        /// The data of all ports, in MiB/s.
        total_mibps, set_total_mibps, TOTAL_MIBPS: u64, 0, 64, "TotalMBps", Decimal;
        /// The packets of all ports, in 1,024 a second.
        total_kipps, set_total_kipps, TOTAL_KIPPS: u64, 8 * 8, 64, "TotalKPps", Decimal;
        /// The average data, in MiB/s.
        avg_mibps, set_avg_mibps, AVG_MIBPS: u32, 16 * 8, 32, "AvgMBps", Decimal;
        /// The least data, in MiB/s.
        min_mibps, set_min_mibps, MIN_MIBPS: u32, 20 * 8, 32, "MinMBps", Decimal;
        /// The most data, in MiB/s.
        max_mibps, set_max_mibps, MAX_MIBPS: u32, 24 * 8, 32, "MaxMBps", Decimal;
        /// How many buckets the manager uses.
        bucket_count, set_bucket_count, BUCKET_COUNT: u32, 28 * 8, 32, "NumBWBuckets", Decimal;
        /// How many ports ran at 0 to 10% of their rate, at 10 to 20%, and so on.
        buckets, set_buckets, BUCKETS: [u32; 10], 32 * 8, 320, "BWBuckets", BareHex;
        /// The average packets, in 1,024 a second.
        avg_kipps, set_avg_kipps, AVG_KIPPS: u32, 72 * 8, 32, "AvgKPps", Decimal;
        /// The fewest packets, in 1,024 a second.
        min_kipps, set_min_kipps, MIN_KIPPS: u32, 76 * 8, 32, "MinKPps", Decimal;
        /// The most packets, in 1,024 a second.
        max_kipps, set_max_kipps, MAX_KIPPS: u32, 80 * 8, 32, "MaxKPps", Decimal;
        /// How many ports are missing because their agent did not answer.
        no_response_ports, set_no_response_ports, NO_RESPONSE_PORTS: u16,
            84 * 8, 16, "PmaNoRespPorts", Decimal;
        /// How many ports are missing because the topology did not cover them.
        topology_incomplete_ports, set_topology_incomplete_ports, TOPOLOGY_INCOMPLETE_PORTS: u16,
            86 * 8, 16, "TopoIncompPorts", Decimal;
    }
}

layout! {
    /// One number for each category of trouble.
    #[doc(alias = "STL_PM_CATEGORY_BUCKET", alias = "STL_PM_CATEGORY_THRESHOLDS")]
    pub struct Categories[24] {
        /// Bad signals.
        integrity, set_integrity, INTEGRITY: u32, 0, 32, "Integrity", Decimal;
        /// Congestion on data lanes.
        congestion, set_congestion, CONGESTION: u32, 4 * 8, 32, "Congestion", Decimal;
        /// Congestion on the management lane.
        sma_congestion, set_sma_congestion, SMA_CONGESTION: u32,
            8 * 8, 32, "SmaCongestion", Decimal;
        /// Idle flits within packets.
        bubble, set_bubble, BUBBLE: u32, 12 * 8, 32, "Bubble", Decimal;
        /// Packets that broke a partition rule.
        security, set_security, SECURITY: u32, 16 * 8, 32, "Security", Decimal;
        /// Packets that a switch could not relay.
        routing, set_routing, ROUTING: u32, 20 * 8, 32, "Routing", Decimal;
    }
}

layout! {
    /// The trouble on a set of ports over one sweep.
    #[doc(alias = "STL_PM_CATEGORY_STATS")]
    pub struct CategoryStats[160] {
        /// The worst port's value in each category.
        maximums, set_maximums, MAXIMUMS: Categories, 0, 192, "CategoryMaximums", BareHex;
        /// The utilisation of the busiest port.
        max_utilization, set_max_utilization, MAX_UTILIZATION: Permille,
            24 * 8, 16, "UtilizationPct10", Decimal;
        /// The highest share of discarded packets.
        max_discards, set_max_discards, MAX_DISCARDS: Permille,
            26 * 8, 16, "DiscardsPct10", Decimal;
        /// How many ports were at 0 to 25% of a category's threshold, at 25 to 50%, and so on.
        /// The last bucket holds those above it.
        buckets, set_buckets, BUCKETS: [Categories; 5], 40 * 8, 960, "Ports", BareHex;
    }
}

layout! {
    /// The summary of a group. A port is internal if its neighbour is in the group too.
    #[doc(alias = "STL_PA_PM_GROUP_INFO_DATA")]
    pub struct GroupInfo[684] {
        /// The group.
        name, set_name, NAME: Name, 0, 512, "GroupName", Text;
        /// The image.
        image, set_image, IMAGE: ImageId, 64 * 8, 128, "ImageID", BareHex;
        /// The number of internal ports.
        internal_ports, set_internal_ports, INTERNAL_PORTS: u32,
            80 * 8, 32, "NumInternalPorts", Decimal;
        /// The number of external ports.
        external_ports, set_external_ports, EXTERNAL_PORTS: u32,
            84 * 8, 32, "NumExternalPorts", Decimal;
        /// Traffic within the group.
        internal_utilization, set_internal_utilization, INTERNAL_UTILIZATION: Utilization,
            88 * 8, 704, "InternalUtilStats", BareHex;
        /// Traffic that leaves the group.
        send_utilization, set_send_utilization, SEND_UTILIZATION: Utilization,
            176 * 8, 704, "SendUtilStats", BareHex;
        /// Traffic that enters the group.
        receive_utilization, set_receive_utilization, RECEIVE_UTILIZATION: Utilization,
            264 * 8, 704, "RecvUtilStats", BareHex;
        /// Trouble on internal ports.
        internal_categories, set_internal_categories, INTERNAL_CATEGORIES: CategoryStats,
            352 * 8, 1280, "InternalCategoryStats", BareHex;
        /// Trouble on external ports.
        external_categories, set_external_categories, EXTERNAL_CATEGORIES: CategoryStats,
            512 * 8, 1280, "ExternalCategoryStats", BareHex;
        /// The rate of the fastest internal port.
        max_internal_rate, set_max_internal_rate, MAX_INTERNAL_RATE: StaticRate,
            672 * 8, 8, "MaxInternalRate", Decimal;
        /// The rate of the slowest internal port.
        min_internal_rate, set_min_internal_rate, MIN_INTERNAL_RATE: StaticRate,
            673 * 8, 8, "MinInternalRate", Decimal;
        /// The rate of the fastest external port.
        max_external_rate, set_max_external_rate, MAX_EXTERNAL_RATE: StaticRate,
            674 * 8, 8, "MaxExternalRate", Decimal;
        /// The rate of the slowest external port.
        min_external_rate, set_min_external_rate, MIN_EXTERNAL_RATE: StaticRate,
            675 * 8, 8, "MinExternalRate", Decimal;
        /// What the fastest internal port can carry, in MiB/s.
        max_internal_mibps, set_max_internal_mibps, MAX_INTERNAL_MIBPS: u32,
            676 * 8, 32, "MaxInternalMBps", Decimal;
        /// What the fastest external port can carry, in MiB/s.
        max_external_mibps, set_max_external_mibps, MAX_EXTERNAL_MIBPS: u32,
            680 * 8, 32, "MaxExternalMBps", Decimal;
    }
}

layout! {
    /// The summary of a virtual fabric.
    #[doc(alias = "STL_PA_VF_INFO_DATA")]
    pub struct VfInfo[346] {
        /// The virtual fabric.
        name, set_name, NAME: Name, 0, 512, "VFName", Text;
        /// The image.
        image, set_image, IMAGE: ImageId, 72 * 8, 128, "ImageID", BareHex;
        /// The number of its ports.
        ports, set_ports, PORTS: u32, 88 * 8, 32, "NumPorts", Decimal;
        /// Its traffic.
        utilization, set_utilization, UTILIZATION: Utilization,
            92 * 8, 704, "InternalUtilStats", BareHex;
        /// Its trouble.
        categories, set_categories, CATEGORIES: CategoryStats,
            180 * 8, 1280, "InternalCategoryStats", BareHex;
        /// The rate of the fastest port.
        max_rate, set_max_rate, MAX_RATE: StaticRate, 340 * 8, 8, "MaxInternalRate", Decimal;
        /// The rate of the slowest port.
        min_rate, set_min_rate, MIN_RATE: StaticRate, 341 * 8, 8, "MinInternalRate", Decimal;
        /// What the fastest port can carry, in MiB/s.
        max_mibps, set_max_mibps, MAX_MIBPS: u32, 342 * 8, 32, "MaxInternalMBps", Decimal;
    }
}
