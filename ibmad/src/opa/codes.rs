//! Enumerations and flag sets.

use bitflags::bitflags;

use crate::types::Rate;
use crate::wire::bits::number;

code! {
    /// The data rate of a link. Codes 7, 9, 11 and 12 differ from InfiniBand's.
    pub struct StaticRate(u8) {
        /// No particular rate.
        ANY = 0, "any";
        /// 1 Gb/s.
        GBPS_1 = 1, "1g";
        /// 2.5 Gb/s.
        GBPS_2_5 = 2, "2.5g";
        /// 10 Gb/s.
        GBPS_10 = 3, "10g";
        /// 30 Gb/s.
        GBPS_30 = 4, "30g";
        /// 5 Gb/s.
        GBPS_5 = 5, "5g";
        /// 20 Gb/s.
        GBPS_20 = 6, "20g";
        /// 37.5 Gb/s.
        GBPS_37_5 = 7, "37.5g";
        /// 60 Gb/s.
        GBPS_60 = 8, "60g";
        /// 75 Gb/s.
        GBPS_75 = 9, "75g";
        /// 120 Gb/s.
        GBPS_120 = 10, "120g";
        /// 12.5 Gb/s.
        GBPS_12_5 = 11, "12.5g";
        /// 50 Gb/s.
        GBPS_50 = 12, "50g";
        /// 112 Gb/s.
        GBPS_112 = 13, "112g";
        /// 168 Gb/s.
        GBPS_168 = 14, "168g";
        /// 25 Gb/s.
        GBPS_25 = 15, "25g";
        /// 100 Gb/s.
        GBPS_100 = 16, "100g";
        /// 200 Gb/s.
        GBPS_200 = 17, "200g";
        /// 300 Gb/s.
        GBPS_300 = 18, "300g";
    }
}

impl StaticRate {
    /// The rate, if the code names one. Compare these: codes are not in order.
    pub fn rate(self) -> Option<Rate> {
        const MEGABITS: [u32; 18] = [
            1_000, 2_500, 10_000, 30_000, 5_000, 20_000, 37_500, 60_000, 75_000, 120_000, 12_500,
            50_000, 112_000, 168_000, 25_000, 100_000, 200_000, 300_000,
        ];
        let megabits = MEGABITS.get(usize::from(self.0).checked_sub(1)?)?;
        Some(Rate::from_bits_per_second(u64::from(*megabits) * 1_000_000))
    }
}

code! {
    /// The largest payload of a packet.
    pub struct Mtu(u8) {
        /// 256 bytes.
        B256 = 1, "256";
        /// 512 bytes.
        B512 = 2, "512";
        /// 1,024 bytes.
        B1024 = 3, "1024";
        /// 2,048 bytes.
        B2048 = 4, "2048";
        /// 4,096 bytes.
        B4096 = 5, "4096";
        /// 8,192 bytes.
        B8192 = 6, "8192";
        /// 10,240 bytes.
        B10240 = 7, "10240";
    }
}

impl Mtu {
    /// The size, if the code names one.
    pub const fn bytes(self) -> Option<u16> {
        match self.0 {
            1..=6 => Some(128 << self.0),
            7 => Some(10240),
            _ => None,
        }
    }
}

code! {
    /// Whether the manager could read a port in a sweep.
    pub struct PortStatus(u8) {
        /// It was read.
        OK = 0, "OK";
        /// It was left out on purpose.
        PMA_IGNORE = 1, "PMA Ignore";
        /// Its agent did not answer.
        PMA_FAILURE = 2, "PMA Failure";
        /// The manager's topology did not cover it.
        TOPO_FAILURE = 3, "Topo Failure";
        /// Someone else cleared its counters.
        UNEXPECTED_CLEAR = 4, "Unexp Clear";
    }
}

bitflags! {
    /// What a manager's PA can do.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    #[doc(alias = "STL_PA_CLASS_PORT_INFO_CAPABILITY_MASK")]
    pub struct Capabilities: u16 {
        /// It sends traps.
        const TRAP = 0x0001;
        /// It keeps notices.
        const NOTICE = 0x0002;
        /// The second capability mask is valid.
        const CAP_MASK2 = 0x0004;
        /// Images can be chosen by time.
        const ABS_TIME = 0x0100;
        /// Focus on cleared, silent or skipped ports, and on several conditions at once.
        const EXT_FOCUS_TYPES = 0x0400;
        /// The nodes and links of a group.
        const TOPOLOGY_INFO = 0x0800;
        /// Focus on a virtual fabric's share of a port.
        const VF_FOCUS_TYPES = 0x1000;
        /// The groups and virtual fabrics of an earlier image.
        const IMAGE_LISTS = 0x2000;
        const _ = !0;
    }

    /// What a set of counters stands for.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub struct CounterFlags: u32 {
        /// The growth over one sweep, not the running total.
        const DELTA = 0x01;
        /// Someone other than the manager cleared the port.
        const UNEXPECTED_CLEAR = 0x02;
        /// Other virtual fabrics use the same virtual lane, and are counted too.
        const SHARED_VL = 0x04;
        /// The totals that users can clear, not the manager's own.
        const USER_COUNTERS = 0x08;
        /// The manager could not clear the port. The values hold.
        const CLEAR_FAILED = 0x10;
        const _ = !0;
    }

    /// What the performance manager reads and clears.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub struct PmFlags: u32 {
        /// It reads the counters of each virtual lane.
        const PROCESS_VL_COUNTERS = 0x01;
        /// It reads the counters of hosts.
        const PROCESS_HFI_COUNTERS = 0x02;
        /// It clears data counters.
        const CLEAR_DATA_COUNTERS = 0x04;
        /// It clears 64-bit error counters.
        const CLEAR_64_BIT_ERRORS = 0x08;
        /// It clears 32-bit error counters.
        const CLEAR_32_BIT_ERRORS = 0x10;
        /// It clears 8-bit error counters.
        const CLEAR_8_BIT_ERRORS = 0x20;
        /// It reads the details of errors.
        const PROCESS_ERROR_INFO = 0x40;
        const _ = !0;
    }
}

number! {
    StaticRate: u8, StaticRate::new, StaticRate::get;
    Mtu: u8, Mtu::new, Mtu::get;
    PortStatus: u8, PortStatus::new, PortStatus::get;
    Capabilities: u16, Capabilities::from_bits_retain, |flags: Capabilities| flags.bits();
    CounterFlags: u32, CounterFlags::from_bits_retain, |flags: CounterFlags| flags.bits();
    PmFlags: u32, PmFlags::from_bits_retain, |flags: PmFlags| flags.bits();
}
