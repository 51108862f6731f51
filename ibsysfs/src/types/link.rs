use core::cmp::Ordering;
use core::fmt;
use core::str::FromStr;

use super::ParseError;

code! {
    /// How many lanes a link uses. Widths are ordered by lanes, not by code.
    LinkWidth, "a link width such as 4x" {
        /// One lane.
        X1 = 1, "1x";
        /// Two lanes.
        X2 = 16, "2x";
        /// Four lanes.
        X4 = 2, "4x";
        /// Eight lanes.
        X8 = 4, "8x";
        /// Twelve lanes.
        X12 = 8, "12x";
    }
}

impl LinkWidth {
    const NARROWEST_FIRST: [Self; 5] = [Self::X1, Self::X2, Self::X4, Self::X8, Self::X12];

    /// The number of lanes, if the code is a known width.
    pub const fn lanes(self) -> Option<u8> {
        match self {
            Self::X1 => Some(1),
            Self::X2 => Some(2),
            Self::X4 => Some(4),
            Self::X8 => Some(8),
            Self::X12 => Some(12),
            _ => None,
        }
    }
}

impl Ord for LinkWidth {
    fn cmp(&self, other: &Self) -> Ordering {
        (self.lanes(), self.0).cmp(&(other.lanes(), other.0))
    }
}

impl PartialOrd for LinkWidth {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

bitflags::bitflags! {
    /// The widths that a port supports or has enabled, as PortInfo encodes them.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
    pub struct LinkWidths: u8 {
        /// One lane.
        const X1 = 1;
        /// Two lanes.
        const X2 = 16;
        /// Four lanes.
        const X4 = 2;
        /// Eight lanes.
        const X8 = 4;
        /// Twelve lanes.
        const X12 = 8;
        const _ = !0;
    }
}

impl LinkWidths {
    /// The known widths in the set, narrowest first.
    pub fn widths(self) -> impl DoubleEndedIterator<Item = LinkWidth> {
        LinkWidth::NARROWEST_FIRST.into_iter().filter(move |&width| self.contains(width.into()))
    }

    /// The width with the most lanes.
    pub fn widest(self) -> Option<LinkWidth> {
        self.widths().next_back()
    }
}

impl From<LinkWidth> for LinkWidths {
    fn from(width: LinkWidth) -> Self {
        Self::from_bits_retain(width.0)
    }
}

/// The signalling generation of a link, ordered from slowest to fastest.
///
/// This is no wire code: it is worked out from several PortInfo fields and a vendor attribute.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct LinkSpeed(u8);

/// Name, nominal Mb/s per lane, and signalling kb/s per lane.
const SPEEDS: [(&str, u32, u32); 9] = [
    ("SDR", 2_500, 2_500_000),
    ("DDR", 5_000, 5_000_000),
    ("QDR", 10_000, 10_000_000),
    ("FDR10", 10_000, 10_312_500),
    ("FDR", 14_000, 14_062_500),
    ("EDR", 25_000, 25_781_250),
    ("HDR", 50_000, 53_125_000),
    ("NDR", 100_000, 106_250_000),
    ("XDR", 200_000, 212_500_000),
];

impl LinkSpeed {
    /// 2.5 Gb/s per lane.
    pub const SDR: Self = Self(0);
    /// 5 Gb/s per lane.
    pub const DDR: Self = Self(1);
    /// 10 Gb/s per lane, with 8b/10b encoding.
    pub const QDR: Self = Self(2);
    /// 10 Gb/s per lane, with 64b/66b encoding; a Mellanox extension.
    pub const FDR10: Self = Self(3);
    /// 14 Gb/s per lane.
    pub const FDR: Self = Self(4);
    /// 25 Gb/s per lane.
    pub const EDR: Self = Self(5);
    /// 50 Gb/s per lane.
    pub const HDR: Self = Self(6);
    /// 100 Gb/s per lane.
    pub const NDR: Self = Self(7);
    /// 200 Gb/s per lane.
    pub const XDR: Self = Self(8);

    fn all() -> impl DoubleEndedIterator<Item = Self> {
        (0..SPEEDS.len() as u8).map(Self)
    }

    /// The name, such as `HDR`.
    pub const fn name(self) -> &'static str {
        SPEEDS[self.0 as usize].0
    }

    /// The nominal rate of a link of this speed and `width`, as sysfs shows it.
    pub fn rate(self, width: LinkWidth) -> Option<Rate> {
        let megabits = u64::from(SPEEDS[usize::from(self.0)].1) * u64::from(width.lanes()?);
        Some(Rate::from_bits_per_second(megabits * 1_000_000))
    }

    /// The data that such a link can carry in each direction, which is what the line code leaves.
    ///
    /// That is 80% of the [nominal rate](Self::rate) up to QDR, 54.5 Gb/s of 4x FDR's 56, and all
    /// of it for the other speeds.
    pub fn data_rate(self, width: LinkWidth) -> Option<Rate> {
        let (data_bits, code_bits) = match self {
            Self::SDR | Self::DDR | Self::QDR => (8, 10),
            Self::FDR => (64, 66),
            _ => return self.rate(width),
        };
        let lane = self.lane_signalling_rate().bits_per_second() * data_bits / code_bits;
        Some(Rate::from_bits_per_second(lane * u64::from(width.lanes()?)))
    }

    /// The signalling rate of one lane, encoding included: 53.125 Gb/s for HDR.
    #[doc(alias = "ibnd_dump_agg_linkspeedext", alias = "ibnd_dump_agg_linkspeedexten")]
    #[doc(alias = "ibnd_dump_agg_linkspeedextsup", alias = "ibnd_dump_agg_linkspeedext_bits")]
    pub const fn lane_signalling_rate(self) -> Rate {
        Rate::from_bits_per_second(SPEEDS[self.0 as usize].2 as u64 * 1_000)
    }
}

impl fmt::Display for LinkSpeed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for LinkSpeed {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        Self::all()
            .find(|speed| speed.name().eq_ignore_ascii_case(text.trim()))
            .ok_or(ParseError::expected("a link speed such as HDR"))
    }
}

debug_as_display!(LinkSpeed);
serde_as_text!(LinkSpeed);

/// The speeds that a port supports or has enabled.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct LinkSpeeds(u16);

impl LinkSpeeds {
    /// Whether `speed` is in the set.
    pub const fn contains(self, speed: LinkSpeed) -> bool {
        self.0 & (1 << speed.0) != 0
    }

    /// The speeds that are in both sets.
    pub const fn intersection(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }

    /// The speeds in the set, slowest first.
    pub fn speeds(self) -> impl DoubleEndedIterator<Item = LinkSpeed> {
        LinkSpeed::all().filter(move |&speed| self.contains(speed))
    }

    /// The fastest speed in the set.
    pub fn fastest(self) -> Option<LinkSpeed> {
        self.speeds().next_back()
    }
}

impl FromIterator<LinkSpeed> for LinkSpeeds {
    fn from_iter<I: IntoIterator<Item = LinkSpeed>>(speeds: I) -> Self {
        Self(speeds.into_iter().fold(0, |bits, speed| bits | 1 << speed.0))
    }
}

impl fmt::Debug for LinkSpeeds {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self.speeds()).finish()
    }
}

/// A data rate. It prints as `2.5 Gb/s`, and serializes as bits per second.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(transparent))]
pub struct Rate(u64);

impl Rate {
    /// A rate of so many bits per second.
    pub const fn from_bits_per_second(bits: u64) -> Self {
        Self(bits)
    }

    /// Bits per second.
    pub const fn bits_per_second(self) -> u64 {
        self.0
    }

    /// Bytes per second.
    pub const fn bytes_per_second(self) -> u64 {
        self.0 / 8
    }

    /// Decimal gigabits per second.
    pub const fn gigabits_per_second(self) -> f64 {
        self.0 as f64 / 1e9
    }
}

/// The sum stops at the highest rate, and does not wrap.
impl core::iter::Sum for Rate {
    fn sum<I: Iterator<Item = Self>>(rates: I) -> Self {
        Self(rates.fold(0, |sum, rate| sum.saturating_add(rate.0)))
    }
}

impl fmt::Display for Rate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} Gb/s", self.gigabits_per_second())
    }
}

debug_as_display!(Rate);
