use crate::types::{Gid, Lid, PKey, Rate};
use crate::wire::bits::number;
use crate::wire::{Address, Grh, Mtu};

code! {
    /// How a query compares the MTU, rate or packet lifetime that follows it.
    pub struct Selector(u8) {
        /// More than the value.
        GREATER_THAN = 0, "greater than";
        /// Less than the value.
        LESS_THAN = 1, "less than";
        /// The value. Answers carry this.
        EXACTLY = 2, "exactly";
        /// The largest MTU or rate, or the shortest lifetime, whatever the value.
        BEST = 3, "best";
    }
}

/// The rate of a path or a multicast group, as a code. The codes are not in order of speed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct PathRate(u8);

impl PathRate {
    const FIRST_CODE: u8 = 2;
    const MEGABITS: [u64; 23] = [
        2_500, 10_000, 30_000, 5_000, 20_000, 40_000, 60_000, 80_000, 120_000, 14_000, 56_000,
        112_000, 168_000, 25_000, 100_000, 200_000, 300_000, 28_000, 50_000, 400_000, 600_000,
        800_000, 1_200_000,
    ];

    /// Wraps a code, known or not.
    pub const fn new(code: u8) -> Self {
        Self(code)
    }

    /// The code as it travels on the wire.
    pub const fn get(self) -> u8 {
        self.0
    }

    /// The code of exactly this nominal rate, if there is one.
    pub fn from_rate(rate: Rate) -> Option<Self> {
        let codes = (Self::FIRST_CODE..).take(Self::MEGABITS.len());
        codes.map(Self).find(|code| code.rate() == Some(rate))
    }

    /// The nominal rate, if the code is known.
    pub fn rate(self) -> Option<Rate> {
        let megabits = Self::MEGABITS.get(usize::from(self.0.checked_sub(Self::FIRST_CODE)?))?;
        Some(Rate::from_bits_per_second(megabits * 1_000_000))
    }
}

number! {
    Selector: u8, Selector::new, Selector::get;
    PathRate: u8, PathRate::new, PathRate::get;
}

layout! {
    /// A way from one port to another.
    #[doc(alias = "ib_path_rec_t")]
    pub struct PathRecord[64]: SUBNET_ADMIN, 0x0035 {
        /// The service that the path is for.
        service_id, set_service_id, SERVICE_ID: u64, 0, 64, "PathRecServiceID", Hex;
        /// The destination's GID.
        #[doc(alias = "IB_SA_PR_DGID_F")]
        dgid, set_dgid, DGID: Gid, 64, 128, "PathRecDGid", BareHex;
        /// The source's GID.
        #[doc(alias = "IB_SA_PR_SGID_F")]
        sgid, set_sgid, SGID: Gid, 192, 128, "PathRecSGid", BareHex;
        /// The destination's LID.
        #[doc(alias = "IB_SA_PR_DLID_F")]
        dlid, set_dlid, DLID: Lid, 320, 16, "PathRecDLid", Decimal;
        /// The source's LID.
        #[doc(alias = "IB_SA_PR_SLID_F")]
        slid, set_slid, SLID: Lid, 336, 16, "PathRecSLid", Decimal;
        /// Whether the path is for raw packets.
        raw_traffic, set_raw_traffic, RAW_TRAFFIC: bool, 352, 1, "PathRecRawTraffic", Decimal;
        /// The flow label for a global route header.
        flow_label, set_flow_label?, FLOW_LABEL: u32, 356, 20, "PathRecFlowLabel", Decimal;
        /// The hop limit for a global route header. Above 1, the path leaves the subnet.
        hop_limit, set_hop_limit, HOP_LIMIT: u8, 376, 8, "PathRecHopLimit", Decimal;
        /// The traffic class for a global route header.
        traffic_class, set_traffic_class, TRAFFIC_CLASS: u8, 384, 8, "PathRecTClass", Decimal;
        /// Whether the path works in both directions.
        reversible, set_reversible, REVERSIBLE: bool, 392, 1, "PathRecReversible", Decimal;
        /// In a query, the most paths wanted for each pair of ports.
        #[doc(alias = "IB_SA_PR_NPATH_F")]
        numb_path, set_numb_path?, NUMB_PATH: u8, 393, 7, "PathRecNumPath", Decimal;
        /// The partition.
        pkey, set_pkey, PKEY: PKey, 400, 16, "PathRecPkey", Hex;
        /// The quality-of-service class.
        qos_class, set_qos_class?, QOS_CLASS: u16, 416, 12, "PathRecQoSClass", Decimal;
        /// The service level.
        #[doc(alias = "IB_SA_PR_SL_F")]
        sl, set_sl?, SL: u8, 428, 4, "PathRecSL", Decimal;
        /// How a query compares the MTU.
        mtu_selector, set_mtu_selector?, MTU_SELECTOR: Selector, 432, 2, "PathRecMTUSelector", Decimal;
        /// The largest payload.
        mtu, set_mtu?, MTU: Mtu, 434, 6, "PathRecMTU", Decimal;
        /// How a query compares the rate.
        rate_selector, set_rate_selector?, RATE_SELECTOR: Selector, 440, 2, "PathRecRateSelector", Decimal;
        /// The rate of the slowest link.
        rate, set_rate?, RATE: PathRate, 442, 6, "PathRecRate", Decimal;
        /// How a query compares the packet lifetime.
        packet_life_time_selector, set_packet_life_time_selector?, PACKET_LIFE_TIME_SELECTOR: Selector,
            448, 2, "PathRecPktLifeSelector", Decimal;
        /// How long a packet can be under way: 4.096 µs times two to this power.
        packet_life_time, set_packet_life_time?, PACKET_LIFE_TIME: u8, 450, 6, "PathRecPktLife", Decimal;
        /// The rank among the paths of one answer; 0 is the best.
        preference, set_preference, PREFERENCE: u8, 456, 8, "PathRecPreference", Decimal;
    }
}

impl PathRecord {
    /// Where to send MADs along this path: its LID and SL, and a GRH if it leaves the subnet.
    pub fn address(&self) -> Address {
        let address = Address::from(self.dlid()).with_sl(self.sl());
        if self.hop_limit() <= 1 {
            return address;
        }
        let grh = Grh::new(self.dgid()).with_hop_limit(self.hop_limit());
        address.with_grh(
            grh.with_traffic_class(self.traffic_class()).with_flow_label(self.flow_label()),
        )
    }
}

layout! {
    /// The start of a request for paths between several ports, up to the first of its GIDs.
    pub struct MultiPathRecord[40]: SUBNET_ADMIN, 0x003a {
        /// Whether the paths have to work in both directions.
        reversible, set_reversible, REVERSIBLE: bool, 40, 1, "MultiPathReversible", Decimal;
        /// The most paths wanted.
        #[doc(alias = "IB_SA_MP_NPATH_F")]
        numb_path, set_numb_path?, NUMB_PATH: u8, 41, 7, "MultiPathNumPath", Decimal;
        /// The partition.
        pkey, set_pkey, PKEY: PKey, 48, 16, "MultiPathPkey", Hex;
        /// How many of the GIDs are sources.
        #[doc(alias = "IB_SA_MP_NSRC_F")]
        sgid_count, set_sgid_count, SGID_COUNT: u8, 120, 8, "MultiPathNumSrc", Decimal;
        /// How many destinations follow the sources.
        #[doc(alias = "IB_SA_MP_NDEST_F")]
        dgid_count, set_dgid_count, DGID_COUNT: u8, 128, 8, "MultiPathNumDest", Decimal;
        /// The first source. The other GIDs follow the record.
        #[doc(alias = "IB_SA_MP_GID0_F")]
        first_gid, set_first_gid, FIRST_GID: Gid, 192, 128, "MultiPathGid", BareHex;
    }
}
