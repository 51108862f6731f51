//! The `read` of each register, which knows the fields that select what is read.

use super::{Device, ReadRegister};
use crate::wire::Field;
use crate::wire::register::*;

/// In PPCNT, unless a bit says otherwise.
const ALL_PORTS: u16 = 255;

impl<R: Register> ReadRegister<R> {
    fn local_port(self, [low, high]: [Field<R>; 2], number: u16) -> Self {
        self.select(low, number & 0xff).select(high, number >> 8)
    }

    fn port(self, [low, high, numbering]: [Field<R>; 3], port: PortNumber) -> Self {
        match port {
            PortNumber::Local(number) => self.local_port([low, high], number),
            PortNumber::InfiniBand(number) => {
                self.local_port([low, high], number).select(numbering, true)
            }
        }
    }
}

macro_rules! of_port {
    ($device:ident, $port:ident) => {
        ReadRegister::new($device).port([Self::LOCAL_PORT, Self::LP_MSB, Self::PNAT], $port)
    };
}

macro_rules! pages {
    ($($name:ident = $page:literal)*) => {$(
        impl $name {
            /// Reads it for `port`.
            pub fn read(device: Device, port: PortNumber) -> ReadRegister<Self> {
                of_port!(device, port).select(Self::PAGE_SELECT, $page)
            }
        }
    )*};
}

pages!(PddrOperational = 0u8 PddrTroubleshooting = 1u8 PddrLinkDown = 6u8);

impl PddrModule {
    /// Reads it for `port`, with optical power in `unit`.
    pub fn read(device: Device, port: PortNumber, unit: PowerUnit) -> ReadRegister<Self> {
        let page = of_port!(device, port).select(Self::PAGE_SELECT, 3u8);
        page.select(Self::MODULE_INFO_EXT, unit == PowerUnit::Microwatts)
    }
}

macro_rules! groups {
    ($($name:ident = $group:literal)*) => {$(
        impl $name {
            /// Reads it for `port`, without clearing it.
            pub fn read(device: Device, port: PortNumber) -> ReadRegister<Self> {
                let (PortNumber::Local(number) | PortNumber::InfiniBand(number)) = port;
                let group = of_port!(device, port).select(Self::GRP, $group);
                group.select(Self::LP_GL, number == ALL_PORTS)
            }
        }
    )*};
}

groups! {
    PpcntPhysical = 0x12u8 PpcntStatistics = 0x16u8 PpcntRetransmission = 0x22u8
    PpcntHistogram = 0x23u8
}

impl Pphcr {
    /// Reads it for `port`.
    pub fn read(device: Device, port: PortNumber) -> ReadRegister<Self> {
        of_port!(device, port)
    }
}

impl Ppbmp {
    /// Reads the limits of one rate of `port`.
    pub fn read(device: Device, port: PortNumber, monitor: BerMonitor) -> ReadRegister<Self> {
        of_port!(device, port).select(Self::MONITOR_GROUP, monitor.get())
    }
}

macro_rules! port_maps {
    ($($name:ident)*) => {$(
        impl $name {
            /// Reads it for the port that the chip numbers so.
            pub fn read(device: Device, local_port: u16) -> ReadRegister<Self> {
                ReadRegister::new(device).local_port([Self::LOCAL_PORT, Self::LP_MSB], local_port)
            }
        }
    )*};
}

port_maps!(Plib Pllp Pmlp);

macro_rules! of_devices {
    ($($name:ident)*) => {$(
        impl $name {
            /// Reads it.
            pub fn read(device: Device) -> ReadRegister<Self> {
                ReadRegister::new(device)
            }
        }
    )*};
}

of_devices!(Mgir Mcam Msgi Mfcr Fore Mtcap Mtwe Msps);

macro_rules! of_fans {
    ($($name:ident)*) => {$(
        impl $name {
            /// Reads it for one of the [tachometers](Mfcr::tachometers).
            pub fn read(device: Device, tachometer: u8) -> ReadRegister<Self> {
                ReadRegister::new(device).select(Self::TACHO, tachometer)
            }
        }
    )*};
}

of_fans!(Mfsm Mfsl);

impl Pcam {
    /// Reads the first 128 registers and features.
    pub fn read(device: Device) -> ReadRegister<Self> {
        ReadRegister::new(device)
    }
}

impl Mtmp {
    /// Reads a sensor, and leaves its maximum as it is. 0 is the chip, and modules count from 64.
    pub fn read(device: Device, sensor: u16) -> ReadRegister<Self> {
        ReadRegister::new(device).select(Self::SENSOR_INDEX, sensor)
    }
}

/// The parts of an index that are 0 unless they are given.
macro_rules! options {
    ($(#[doc = $doc:literal] $method:ident, $field:ident: $($name:ident)*;)*) => {$($(
        impl ReadRegister<$name> {
            #[doc = $doc]
            pub fn $method(self, number: u8) -> Self {
                self.select($name::$field, number)
            }
        }
    )*)*};
}

options! {
    /// Asks about one plane of an XDR port, from 1.
    plane, PLANE_IND: PddrOperational PddrTroubleshooting PddrModule PddrLinkDown PpcntPhysical
        PpcntStatistics PpcntRetransmission PpcntHistogram Pphcr Pmlp;
    /// Asks about another side of the port than the network's, such as that of a gearbox.
    port_type, PORT_TYPE: PddrOperational PddrTroubleshooting PddrModule PddrLinkDown PpcntPhysical
        PpcntStatistics PpcntRetransmission PpcntHistogram Pphcr;
    /// Asks about the bins of another code than the active one.
    histogram_type, HIST_TYPE: Pphcr;
    /// Asks about a sensor on a line card.
    slot, SLOT_INDEX: Mtmp;
    /// Asks about a sensor of another chip.
    chip, ASIC_INDEX: Mtmp;
    /// Asks about another 128 features.
    feature_group, FEATURE_GROUP: Pcam;
    /// Asks about another 128 registers.
    register_group, ACCESS_REG_GROUP: Pcam;
}
