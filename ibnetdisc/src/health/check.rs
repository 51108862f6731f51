//! The checks, and how much a finding matters.

use std::fmt;
use std::str::FromStr;

use crate::types::ParseError;

/// How much a finding matters, from least to most.
///
/// These are the levels of a monitoring plugin, so there will be no others.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "lowercase"))]
pub enum Severity {
    /// Worth knowing, and possibly by design.
    Info,
    /// Something is slower, less reliable or less visible than it should be.
    Warning,
    /// Traffic is being lost, or something that is expected is not there.
    Critical,
}

impl Severity {
    /// `info`, `warning` or `critical`.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Info => "info",
            Self::Warning => "warning",
            Self::Critical => "critical",
        }
    }
}

impl fmt::Display for Severity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

macro_rules! checks {
    ($($variant:ident, $name:literal, $summary:literal;)*) => {
        /// One kind of fault. It prints as its [name](Self::name), and parses from it.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[non_exhaustive]
        #[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
        pub enum Check {
            $(
                #[doc = concat!("`", $name, "`: ", $summary, ".")]
                #[cfg_attr(feature = "serde", serde(rename = $name))]
                $variant
            ),*
        }

        impl Check {
            /// Every check, from that of the most far-reaching fault to the least.
            pub fn all() -> impl Iterator<Item = Self> + Clone {
                [$(Self::$variant),*].into_iter()
            }

            /// The name, which never changes.
            pub const fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name),*
                }
            }

            /// The fault that it looks for, in a few words.
            pub const fn summary(self) -> &'static str {
                match self {
                    $(Self::$variant => $summary),*
                }
            }
        }
    };
}

// Findings of one severity come in this order, from the most far-reaching fault to the least.
checks! {
    NoMasterSm, "no-master-sm", "no subnet manager is master";
    SeveralMasterSms, "several-master-sms", "several subnet managers are master";
    DuplicateGuid, "duplicate-guid", "two nodes or ports have one GUID";
    DuplicateLid, "duplicate-lid", "two ports answer to one LID";
    TenantsJoined, "tenants-joined", "tenants reach each other through the default partition";
    PartitionMismatch, "partition-mismatch", "a port has other partitions than expected";
    RouteLoop, "route-loop", "packets go round in a circle";
    RouteUnreachable, "route-unreachable", "a switch cannot reach a LID";
    CreditLoop, "credit-loop", "the routes can deadlock";
    MulticastTree, "multicast-tree", "a multicast group has a loop, or misses a member";
    MissingNode, "missing-node", "an expected node is gone";
    MissingSwitch, "missing-switch", "ports that are down show that a switch is gone";
    MissingCable, "missing-cable", "an expected cable is gone";
    MissingDevice, "missing-device", "an expected adapter of this host is gone";
    MissingPort, "missing-port", "an expected port of this host is not active";
    UnreadableDevice, "unreadable-device", "an adapter of this host cannot be read";
    NoAnswer, "no-answer", "a node does not answer";
    LinkInactive, "link-inactive", "a link is up but not active";
    NoLid, "no-lid", "a port has no LID";
    SwitchRebooting, "switch-rebooting", "a switch keeps rebooting";
    NoStandbySm, "no-standby-sm", "the last standby subnet manager is gone";
    LinkFlap, "link-flap", "a link keeps going down";
    HighBer, "high-ber", "a link's bit error rate is over its limit";
    CounterGrowing, "counter-growing", "errors are being counted now";
    MissingAdapter, "missing-adapter", "a host has fewer adapters than its peers";
    WrongRail, "wrong-rail", "an adapter is on the leaf of another rail";
    MissingUplink, "missing-uplink", "a switch has fewer cables upwards than its peers";
    WrongUplink, "wrong-uplink", "an uplink leads elsewhere than those of its peers";
    PortUnhealthy, "port-unhealthy", "firmware has marked a port as unhealthy";
    FanSpeed, "fan-speed", "a switch's fan is outside its limits";
    PowerSupply, "power-supply", "a switch's power supply gives no power";
    DeviceTemperature, "device-temperature", "a chip or a switch is over its temperature limit";
    ModuleLight, "module-light", "a module's light is outside its limits";
    ModuleTemperature, "module-temperature", "a module's temperature is outside its limits";
    LinkDegraded, "link-degraded", "a link is slower than both ends have enabled";
    PcieDegraded, "pcie-degraded", "a PCIe link is below its best width or speed";
    SlowerThanExpected, "slower-than-expected", "a link is slower than expected";
    SlowerThanSiblings, "slower-than-siblings", "a link is slower than its like on the switch";
    LinkMismatch, "link-mismatch", "the ends of a link disagree";
    CounterSaturated, "counter-saturated", "an error counter is stuck at its maximum";
    CounterThreshold, "counter-threshold", "an error counter is over its threshold";
    CongestionRoot, "congestion-root", "a port stalls although it carries little, and holds up others";
    BerRising, "ber-rising", "a link's bit error rate has risen a hundredfold";
    AdaptiveRouting, "adaptive-routing", "switches differ in adaptive routing, or have it off";
    MixedTenants, "mixed-tenants", "a host's adapters are in different tenants";
    PartitionUnenforced, "partition-unenforced", "a switch port does not hold its host to its partitions";
    WeakMKey, "weak-m-key", "a port has no M_Key, or answers without it";
    KeyViolations, "key-violations", "packets with a wrong key are arriving";
    RouteImbalance, "route-imbalance", "routes crowd on some links, or take detours";
    MovedCable, "moved-cable", "a cable is in another port than expected";
    ExtraCable, "extra-cable", "a cable or node is not expected";
    UnclearPlan, "unclear-plan", "a line of the plan fits several nodes, or no port";
    ReplacedNode, "replaced-node", "a node with a new GUID took over the cables";
    FirmwareMismatch, "firmware-mismatch", "devices of one type differ in firmware";
    DuplicateDescription, "duplicate-description", "two hosts have one description";
    UnnamedAdapter, "unnamed-adapter", "an adapter still has its factory name";
    SelfCable, "self-cable", "a switch is cabled to itself";
    LinkLimited, "link-limited", "a link is configured below what both ends support";
    Custom, "custom", "what a check of the caller's own looks for";
    Incomplete, "incomplete", "part of the fabric was not seen";
}

impl fmt::Display for Check {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Check {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        let text = text.trim().replace('_', "-");
        let found = Self::all().find(|check| check.name().eq_ignore_ascii_case(&text));
        found.ok_or(ParseError::expected("the name of a check, such as link-degraded"))
    }
}
