//! What a query asks for.

use std::time::SystemTime;

use super::{Capabilities, CounterFlags, ImageId, Lid, MovedFreeze, Name, OpaError};
use crate::types::Guid;

/// The sweep that a query should read.
///
/// ```
/// use std::time::{Duration, SystemTime};
///
/// use ibmad::opa::Image;
///
/// let previous = Image::LIVE.offset(-1);
/// let an_hour_ago = Image::at(SystemTime::now() - Duration::from_secs(3600));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Image {
    base: Base,
    offset: i32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Base {
    Number(u64),
    Time(SystemTime),
}

impl Image {
    /// The latest sweep.
    pub const LIVE: Self = Self::number(0);

    /// The image that the manager gave this number.
    pub const fn number(number: u64) -> Self {
        Self { base: Base::Number(number), offset: 0 }
    }

    /// The image that covers `time`. It needs [`Capabilities::ABS_TIME`].
    pub const fn at(time: SystemTime) -> Self {
        Self { base: Base::Time(time), offset: 0 }
    }

    /// The image that many sweeps after the one named; negative for before it.
    pub const fn offset(self, sweeps: i32) -> Self {
        Self { offset: sweeps, ..self }
    }

    pub(super) fn needs(self) -> Capabilities {
        match self.base {
            Base::Number(_) => Capabilities::empty(),
            Base::Time(_) => Capabilities::ABS_TIME,
        }
    }

    pub(super) fn encode(self) -> Result<ImageId, OpaError> {
        let mut id = ImageId::default();
        id.set_offset(self.offset);
        match self.base {
            Base::Number(number) => id.set_number(number),
            Base::Time(time) => {
                let seconds = time.duration_since(SystemTime::UNIX_EPOCH).ok();
                let seconds = seconds.and_then(|since| since.as_secs().try_into().ok());
                let outside = || OpaError::bad_request("an image's time must be from 1970 to 2106");
                id.set_number(u64::MAX);
                id.set_unix_time(seconds.ok_or_else(outside)?);
            }
        }
        Ok(id)
    }
}

impl From<ImageId> for Image {
    fn from(id: ImageId) -> Self {
        Self::number(id.number()).offset(id.offset())
    }
}

/// An image that the manager keeps, so that several queries see one sweep.
///
/// Dropping it sends nothing. The manager then keeps the image until its lease ends, which
/// [`PmConfig::lease_seconds`](super::PmConfig::lease_seconds) gives.
#[derive(Debug, PartialEq, Eq)]
#[must_use = "a frozen image takes one of the manager's few slots until it is released"]
pub struct Frozen(ImageId);

impl Frozen {
    /// Takes charge of an image that was frozen before, for instance by another process.
    pub const fn adopt(id: ImageId) -> Self {
        Self(id)
    }

    /// What the manager calls it.
    pub const fn id(&self) -> ImageId {
        self.0
    }

    /// The image, for a query.
    pub fn image(&self) -> Image {
        self.0.into()
    }
}

impl From<MovedFreeze> for Frozen {
    fn from(moved: MovedFreeze) -> Self {
        Self(moved.new_image())
    }
}

/// Which of a port's values a counter query reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Reading {
    /// The manager's running totals.
    Total,
    /// The growth over the image's interval.
    Delta,
    /// The totals since a user last cleared them. Only the live image has them.
    User,
}

impl Reading {
    pub(super) fn flags(self) -> CounterFlags {
        match self {
            Self::Total => CounterFlags::empty(),
            Self::Delta => CounterFlags::DELTA,
            Self::User => CounterFlags::USER_COUNTERS,
        }
    }
}

/// Which nodes of a group to list. The default is all of them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct NodeFilter {
    pub(super) lid: Option<Lid>,
    pub(super) guid: Option<Guid>,
    pub(super) description: Option<Name>,
}

impl NodeFilter {
    /// Only the node with this LID.
    pub fn lid(self, lid: impl Into<Option<Lid>>) -> Self {
        Self { lid: lid.into().or(self.lid), ..self }
    }

    /// Only the node with this GUID.
    pub fn guid(self, guid: impl Into<Option<Guid>>) -> Self {
        Self { guid: guid.into().or(self.guid), ..self }
    }

    /// Only nodes with this description.
    pub fn description(self, description: impl Into<Option<Name>>) -> Self {
        Self { description: description.into().or(self.description), ..self }
    }
}

/// Which links of a group to list.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LinkFilter {
    pub(super) lid: Lid,
    pub(super) port: u8,
}

impl LinkFilter {
    /// All of them.
    pub const ALL: Self = Self::port(Lid::new(0), 0);

    /// The links of one node.
    pub const fn node(lid: Lid) -> Self {
        Self::port(lid, u8::MAX)
    }

    /// The link of one port.
    pub const fn port(lid: Lid, port: u8) -> Self {
        Self { lid, port }
    }
}

code! {
    /// What to pick and sort ports by. Unless it says otherwise, the highest value comes first.
    #[doc(alias = "STL_PA_SELECT")]
    pub struct Focus(u32) {
        /// Ports that someone else cleared, by LID.
        UNEXPECTED_CLEAR = 0x0001_0101, "Unexpected Clear";
        /// Ports that did not answer, by LID.
        NO_RESPONSE = 0x0001_0102, "No Response Ports";
        /// Ports that were left out, by LID.
        SKIPPED = 0x0001_0103, "Skipped Ports";
        /// Utilisation.
        HIGH_UTILIZATION = 0x0002_0001, "High Utilization";
        /// Packets a second.
        PACKET_RATE = 0x0002_0082, "Packet Rate";
        /// A virtual fabric's utilisation.
        VF_HIGH_UTILIZATION = 0x0002_0083, "VF High Utilization";
        /// A virtual fabric's packets a second.
        VF_PACKET_RATE = 0x0002_0084, "VF Packet Rate";
        /// Utilisation, lowest first.
        LOW_UTILIZATION = 0x0002_0101, "Low Utilization";
        /// A virtual fabric's utilisation, lowest first.
        VF_LOW_UTILIZATION = 0x0002_0103, "VF Low Utilization";
        /// The integrity category.
        INTEGRITY = 0x0003_0001, "Integrity Errors";
        /// The congestion category.
        CONGESTION = 0x0003_0002, "Congestion";
        /// The category of congestion on the management lane.
        SMA_CONGESTION = 0x0003_0003, "SMA Congestion";
        /// The bubble category.
        BUBBLE = 0x0003_0004, "Bubble";
        /// The security category.
        SECURITY = 0x0003_0005, "Security Errors";
        /// The routing category.
        ROUTING = 0x0003_0006, "Routing Errors";
        /// A virtual fabric's congestion category.
        VF_CONGESTION = 0x0003_0007, "VF Congestion";
        /// A virtual fabric's bubble category.
        VF_BUBBLE = 0x0003_0008, "VF Bubble";
    }
}

/// What the value of a focus port counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum FocusUnit {
    /// Tenths of a percent of the link's rate.
    Permille,
    /// The manager's measure of packet rate.
    PacketRate,
    /// A category's weighted sum, to compare with its threshold.
    Category,
}

impl Focus {
    /// The unit of the values. `None` where ports are only listed, and for an unknown code.
    pub const fn unit(self) -> Option<FocusUnit> {
        match self {
            Self::HIGH_UTILIZATION
            | Self::LOW_UTILIZATION
            | Self::VF_HIGH_UTILIZATION
            | Self::VF_LOW_UTILIZATION => Some(FocusUnit::Permille),
            Self::PACKET_RATE | Self::VF_PACKET_RATE => Some(FocusUnit::PacketRate),
            Self(0x0003_0001..=0x0003_0008) => Some(FocusUnit::Category),
            _ => None,
        }
    }

    pub(super) const fn needs(self) -> Capabilities {
        match self {
            Self::UNEXPECTED_CLEAR | Self::NO_RESPONSE | Self::SKIPPED => {
                Capabilities::EXT_FOCUS_TYPES
            }
            Self::VF_HIGH_UTILIZATION
            | Self::VF_LOW_UTILIZATION
            | Self::VF_PACKET_RATE
            | Self::VF_CONGESTION
            | Self::VF_BUBBLE => Capabilities::VF_FOCUS_TYPES,
            _ => Capabilities::empty(),
        }
    }
}

code! {
    /// How a [`Condition`] compares a port's value with its limit.
    pub struct Comparator(u8) {
        /// Above the limit.
        GREATER = 1, "greater than";
        /// Below the limit.
        LESS = 2, "less than";
        /// The limit or more.
        AT_LEAST = 3, "greater than or equal to";
        /// The limit or less.
        AT_MOST = 4, "less than or equal to";
    }
}

code! {
    /// How [`Condition`]s combine.
    pub struct Operator(u8) {
        /// A port must meet all.
        AND = 1, "AND";
        /// A port must meet one.
        OR = 2, "OR";
    }
}

/// A test of one value of a port.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[doc(alias = "STL_FOCUS_PORT_TUPLE")]
pub struct Condition {
    focus: Focus,
    comparator: Comparator,
    limit: u64,
}

impl Condition {
    /// The most conditions that one query can hold.
    pub const MAX: usize = 8;

    /// Compares the value of `focus` with `limit`.
    pub const fn new(focus: Focus, comparator: Comparator, limit: u64) -> Self {
        Self { focus, comparator, limit }
    }

    /// The value that is tested.
    pub const fn focus(self) -> Focus {
        self.focus
    }

    /// The comparison.
    pub const fn comparator(self) -> Comparator {
        self.comparator
    }

    /// What the value is compared with.
    pub const fn limit(self) -> u64 {
        self.limit
    }
}

/// The part of a sorted list to return.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Window {
    start: u32,
    count: u32,
}

impl Window {
    /// The first `count` entries.
    pub const fn first(count: u32) -> Self {
        Self { start: 0, count }
    }

    /// As many entries, from the one at `start`. Intel documents only a start of 0.
    pub const fn starting_at(self, start: u32) -> Self {
        Self { start, ..self }
    }

    pub(super) fn encode(self) -> [u8; 8] {
        (u64::from(self.start) << 32 | u64::from(self.count)).to_be_bytes()
    }
}
