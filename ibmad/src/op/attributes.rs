//! The `get` and `set` of each attribute, which know what its modifier means.

use super::{Get, Request, Set};
use crate::wire::adaptive::{ArInfo, VendorCapabilities};
use crate::wire::cc::*;
use crate::wire::pma::*;
use crate::wire::smp::*;
use crate::wire::vendor::MlnxExtPortInfo;
use crate::wire::{Address, Attribute, Class, ClassPortInfo, Key, Layout, MadHeader, Method};

/// One row for each attribute: its arguments, the modifier that they make, and its operations.
macro_rules! operations {
    ($($(#[$doc:meta])* $name:ident $arguments:tt => $modifier:expr, $($operation:ident)*;)*) => {$(
        operations!(@each [$(#[$doc])*] $name $arguments $modifier, $($operation)*);
    )*};
    (@each $doc:tt $name:ident $arguments:tt $modifier:expr, $($operation:ident)*) => {
        impl $name {$(operations!(@$operation $doc $arguments $modifier);)*}
    };
    (@get [$($doc:tt)*] ($($argument:ident: $type:ty),*) $modifier:expr) => {
        /// Reads it.
        $($doc)*
        pub fn get(address: impl Into<Address>, $($argument: $type),*) -> Get<Self> {
            Get::new(address, $modifier)
        }
    };
    (@set [$($doc:tt)*] ($($argument:ident: $type:ty),*) $modifier:expr) => {
        /// Writes it.
        $($doc)*
        pub fn set(&self, address: impl Into<Address>, $($argument: $type),*) -> Set<Self> {
            Set::new(address, $modifier, self)
        }
    };
}

fn halves(high: impl Into<u32>, low: impl Into<u32>) -> u32 {
    high.into() << 16 | low.into()
}

operations! {
    NodeInfo() => 0, get;
    NodeDescription() => 0, get set;
    SwitchInfo() => 0, get set;
    SmInfo() => 0, get;
    /// On a CA or router, port 0 means the port that the request comes in by.
    PortInfo(port: u8) => port.into(), get;
    PortInfoExtended(port: u8) => port.into(), get set;
    MlnxExtPortInfo(port: u8) => port.into(), get set;
    VendorCapabilities() => 4, get;
    ArInfo() => 0, get;
    GuidInfo(block: u8) => block.into(), get set;
    /// Only switches heed `port`.
    PKeyTable(port: u8, block: u16) => halves(port, block), get set;
    /// Only switches heed the ports.
    SlToVlMappingTable(input: u8, output: u8) => u16::from_be_bytes([input, output]).into(), get set;
    /// Blocks 1 and 2 are the low-priority table, 3 and 4 the high-priority one.
    VlArbitrationTable(port: u8, block: u8) => halves(block, port), get set;
    LinearForwardingTable(block: u16) => block.into(), get set;
    /// The masks are those of the 16 ports among which `port` falls.
    MulticastForwardingTable(block: u16, port: u8) => u32::from(port / 16) << 28 | u32::from(block), get set;
    /// This asks the performance agent.
    ClassPortInfo() => 0, get;
    PortSamplesControl(mechanism: u8) => mechanism.into(), set;
    PortSamplesResult(mechanism: u8) => mechanism.into(), get;
}

impl PortInfo {
    /// Writes it. A Set acts on both state fields, so put `NO_CHANGE` in those that should stay.
    ///
    /// The extended speeds are written too, if this says that the port supports any.
    pub fn set(&self, address: impl Into<Address>, port: u8) -> Set<Self> {
        let knows_extended_speeds = self.link_speed_ext_supported() != 0;
        Set::new(address, u32::from(knows_extended_speeds) << 31 | u32::from(port), self)
    }
}

impl ClassPortInfo {
    /// Reads it from the agent of any class whose header has no OUI.
    pub fn get_for(class: Class, address: impl Into<Address>) -> Get<Self> {
        Get::from_request(Self::request_for(class, address.into()))
    }

    pub(crate) fn request_for(class: Class, address: Address) -> Request {
        let mut request = Request::get::<Self>(address, 0);
        if let Ok(header) = MadHeader::from_bytes_mut(request.mad_mut()) {
            header.set_class(class);
            header.set_class_version(class.version());
        }
        request
    }
}

/// For the attributes that name their port in the data.
macro_rules! port_selected {
    (get: $($name:ident)*) => {$(
        impl $name {
            /// Reads it for `port`.
            pub fn get(address: impl Into<Address>, port: u8) -> Get<Self> {
                let mut data = Self::default();
                data.set_port_select(port);
                Get::from_request(Request::new(address, Method::GET, 0, &data))
            }
        }
    )*};
    (get, set: $($name:ident)*) => {$(
        port_selected!(get: $name);

        impl $name {
            /// Writes it, which clears the counters that it selects on the port that it selects.
            pub fn set(&self, address: impl Into<Address>) -> Set<Self> {
                Set::new(address, 0, self)
            }
        }
    )*};
}

port_selected!(get: PortSamplesControl);
port_selected! {
    get, set:
    PortCounters PortCountersExtended PortRcvErrorDetails PortXmitDiscardDetails
    PortExtendedSpeedsCounters PortExtendedSpeedsCountersRsFec PortXmitDataSl PortRcvDataSl
    PortOpRcvCounters PortFlowCtlCounters PortVlOpPackets PortVlOpData
    PortVlXmitFlowCtlUpdateErrors PortVlXmitWaitCounters SwPortVlCongestion PortRcvConCtrl
    PortSlRcvFecn PortSlRcvBecn PortXmitConCtrl PortVlXmitTimeCong
}

/// For congestion control, whose requests carry a key of their own.
macro_rules! congestion {
    ($($name:ident $block:tt: $($operation:ident)*;)*) => {$(
        impl $name {$(congestion!(@$operation $block);)*}
    )*};
    (@get ($($block:ident)?)) => {
        /// Reads it, showing the node's CC_Key.
        pub fn get(address: impl Into<Address>, $($block: u8,)? key: Key) -> Get<Self> {
            let modifier = 0 $(+ u32::from($block))?;
            Get::from_request(with_cc_key(address.into(), Method::GET, modifier, &Self::default(), key))
        }
    };
    (@set ($($block:ident)?)) => {
        /// Writes it, showing the node's CC_Key.
        pub fn set(&self, address: impl Into<Address>, $($block: u8,)? key: Key) -> Set<Self> {
            let modifier = 0 $(+ u32::from($block))?;
            Set(Get::from_request(with_cc_key(address.into(), Method::SET, modifier, self, key)))
        }
    };
}

fn with_cc_key(
    address: Address,
    method: Method,
    modifier: u32,
    data: &impl Attribute,
    key: Key,
) -> Request {
    let mut request = Request::new(address, method, modifier, data);
    if let Ok(header) = CcHeader::from_bytes_mut(request.mad_mut()) {
        header.set_cc_key(key);
    }
    request
}

congestion! {
    CongestionInfo(): get;
    CongestionKeyInfo(): get set;
    CongestionLog(): get;
    SwitchCongestionSetting(): get set;
    SwitchPortCongestionSetting(block): get set;
    CaCongestionSetting(): get set;
    CongestionControlTable(block): get set;
    Timestamp(): get;
}
