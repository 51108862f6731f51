//! The registers of NVIDIA's devices that tell of cables, bit error rates, firmware and sensors.
//!
//! A register with several pages has one table for each. Fields have the names that `mstreg`
//! prints, and methods beside them give real units. [`Device`](crate::op::register::Device) shows a read.
//!
//! The layouts are those of the register database in NVIDIA's mstflint. They are checked against
//! recordings of its tools, **not against firmware**.

mod codes;
mod counters;
mod device;
mod link;
mod module;
mod ports;
mod sensors;

use core::fmt;

pub use super::vendor::has_vendor_registers;
use super::{Field, Layout};
use crate::types::Text;
pub use codes::{BerMonitor, Blame, CableType, DownReason, Feature, FecMode, FormFactor, PhyState};
pub use counters::{
    Ber, Ppbmp, PpcntHistogram, PpcntPhysical, PpcntRetransmission, PpcntStatistics, Pphcr,
};
pub(super) use device::general_info;
pub use device::{FirmwareVersion, Mgir, Mtmp, Pcam};
pub use link::{PddrLinkDown, PddrOperational, PddrTroubleshooting};
pub use module::{PddrModule, PowerUnit};
pub use ports::{Plib, Pllp, Pmlp};
pub use sensors::{Fore, Mcam, Mfcr, Mfsl, Mfsm, Msgi, Msps, Mtcap, Mtwe, SupplyStatus};

/// A register, or one page of it. Only this crate has any, so that no read has a side effect.
pub trait Register: Layout + Copy + Default + fmt::Debug + sealed::Sealed {
    /// The register's number.
    const ID: u16;
}

mod sealed {
    pub trait Sealed {}
}

macro_rules! registers {
    ($($id:literal: $($name:ident)*;)*) => {$($(
        impl sealed::Sealed for $name {}

        impl Register for $name {
            const ID: u16 = $id;
        }
    )*)*};
}

registers! {
    0x5002: Pmlp;
    0x5008: PpcntPhysical PpcntStatistics PpcntRetransmission PpcntHistogram;
    0x500a: Plib;
    0x5031: PddrOperational PddrTroubleshooting PddrModule PddrLinkDown;
    0x503e: Pphcr;
    0x504a: Pllp;
    0x5051: Ppbmp;
    0x507f: Pcam;
    0x9001: Mfcr;
    0x9003: Mfsm;
    0x9004: Mfsl;
    0x9007: Fore;
    0x9009: Mtcap;
    0x900a: Mtmp;
    0x900b: Mtwe;
    0x900d: Msps;
    0x9020: Mgir;
    0x9021: Msgi;
    0x907f: Mcam;
}

/// A port, by a number of up to 10 bits. On a switch the two numberings differ.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum PortNumber {
    /// The chip's own number, which [`Plib`] or [`Pllp`] tells. NVIDIA's tools use only this.
    Local(u16),
    /// The number that InfiniBand knows. Whether firmware takes it is not known.
    InfiniBand(u16),
}

/// A field of characters, without the blanks and NULs that pad it on either side.
pub(super) fn text<L: Layout>(field: Field<L>, layout: &L) -> Text<'_> {
    let bytes = &layout.bytes()[field.offset() / 8..][..field.width() / 8];
    let padding = bytes.iter().take_while(|&&byte| byte == 0).count();
    Text::new(Text::until_nul(&bytes[padding..]).as_bytes().trim_ascii())
}

/// A bit of a mask that has its most significant word first.
fn is_set(mask: [u32; 4], bit: usize) -> bool {
    mask.iter().rev().nth(bit / 32).is_some_and(|word| word >> (bit % 32) & 1 != 0)
}
