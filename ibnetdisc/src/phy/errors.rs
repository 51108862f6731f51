//! What a port's receiver got wrong, before and after correction.

use std::cmp::Ordering;
use std::fmt;

use super::packed::Packed;
use crate::sweep::Growth;
use crate::types::Count;

/// NVIDIA's cluster bring-up procedure takes a rate at its face value after this time.
pub(crate) const SETTLED_SECONDS: f64 = 125.0 * 60.0;

/// A bit error rate: errors for each bit received. It prints as `3e-7`, and as `0` for no errors.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(from = "f64", into = "f64"))]
pub struct Ber(Packed);

impl Ber {
    /// Wraps a rate.
    pub const fn new(rate: f64) -> Self {
        // Adding 0 leaves only one kind of zero.
        Self(Packed::new(rate + 0.0))
    }

    /// The rate.
    pub const fn get(self) -> f64 {
        self.0.get()
    }

    /// The rate of so many errors in so many bits, if any bits passed.
    pub(crate) fn of(errors: u64, bits: u64) -> Option<Self> {
        (bits > 0).then(|| Self::new(errors as f64 / bits as f64))
    }
}

impl PartialOrd for Ber {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        self.get().partial_cmp(&other.get())
    }
}

impl From<f64> for Ber {
    fn from(rate: f64) -> Self {
        Self::new(rate)
    }
}

impl From<Ber> for f64 {
    fn from(rate: Ber) -> Self {
        rate.get()
    }
}

impl fmt::Display for Ber {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.get() {
            0.0 => f.pad("0"),
            rate => f.pad(&format!("{rate:.1e}").replace(".0e", "e")),
        }
    }
}

/// Where in a receiver errors are counted. It prints as `raw`, `effective` or `symbol`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "lowercase"))]
pub enum Stage {
    /// Before forward error correction (FEC).
    Raw,
    /// After FEC.
    Effective,
    /// After FEC and retransmission. These errors cost packets.
    Symbol,
}

impl Stage {
    /// How many errors come together. One codeword that FEC cannot repair has some 16 bad symbols,
    /// of 10 bits each.
    pub(super) fn burst(self) -> f64 {
        if self == Self::Symbol { 16.0 } else { 160.0 }
    }

    /// Whether so many errors are more than bad luck gives a link from which `expected` are due.
    ///
    /// It is the bursts that fall at random. The margin is three standard deviations of their
    /// number, and three bursts more.
    pub(crate) fn is_beyond_chance(self, errors: f64, expected: f64) -> bool {
        errors > expected + 3.0 * (self.burst() * expected).sqrt() + 3.0 * self.burst()
    }
}

impl fmt::Display for Stage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Raw => "raw",
            Self::Effective => "effective",
            Self::Symbol => "symbol",
        })
    }
}

/// Who says that a bit error rate is too high.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "lowercase"))]
#[non_exhaustive]
pub enum LimitSource {
    /// The port's firmware.
    Port,
    /// NVIDIA, for links of this kind.
    Published,
    /// NVIDIA, but for NDR. It has published none for HDR or XDR.
    Ndr,
}

record! {
    /// The errors that a port received since its counters were cleared, or [over an
    /// interval](Self::since).
    pub struct BitErrors {
        /// The time that the counts span.
        pub seconds: f64,
        /// The bits received. At 400 Gb/s the count wraps after 534 days.
        pub bits: u64,
        /// The rate before forward error correction (FEC). A sound NDR link has 1e-8 or so.
        pub raw_ber: Option<Ber>,
        /// The rate after FEC.
        pub effective_ber: Option<Ber>,
        /// The rate after FEC and retransmission. These errors cost packets.
        pub symbol_ber: Option<Ber>,
        /// The errors before FEC.
        pub raw_errors: Option<u64>,
        /// The errors after FEC.
        pub effective_errors: Option<u64>,
        /// The errors after FEC and retransmission.
        pub symbol_errors: Option<u64>,
        /// The errors before FEC, for each lane in use.
        pub lanes: Vec<LaneErrors>,
    }

    /// The errors of one lane, before FEC.
    pub struct LaneErrors {
        /// Their rate.
        pub raw_ber: Option<Ber>,
        /// Their number.
        pub raw_errors: u64,
    }

    /// The rates at which a port's own firmware takes its link for bad. A monitor that is off has
    /// none.
    #[derive(Copy, Default)]
    pub struct BerLimits {
        /// Before FEC.
        pub raw: Option<BerLimit>,
        /// After FEC.
        pub effective: Option<BerLimit>,
        /// After FEC and retransmission.
        pub symbol: Option<BerLimit>,
    }

    /// The two limits of one rate.
    #[derive(Copy)]
    pub struct BerLimit {
        /// Above this, the link is suspect.
        pub warning: Option<Ber>,
        /// Above this, it is bad.
        pub alarm: Option<Ber>,
    }

    /// The codewords in which FEC met a certain number of bad symbols. A link that fills its
    /// higher bins is near to losing data.
    pub struct Bin {
        /// The fewest bad symbols that this bin counts.
        pub fewest: u8,
        /// The most.
        pub most: u8,
        /// The codewords.
        pub codewords: u64,
    }

    /// The codewords of physical layer retransmission (PLR), which repeats what FEC cannot repair.
    pub struct Retransmissions {
        /// Received.
        pub received: u64,
        /// Received with an error.
        pub received_with_errors: u64,
        /// Received beyond repair.
        pub uncorrectable: u64,
        /// Sent.
        pub sent: u64,
        /// Sent again.
        pub resent: u64,
        /// How often the port began to send again.
        pub events: u64,
    }
}

impl BerLimits {
    /// Those of one stage.
    pub fn of(&self, stage: Stage) -> Option<BerLimit> {
        match stage {
            Stage::Raw => self.raw,
            Stage::Effective => self.effective,
            Stage::Symbol => self.symbol,
        }
    }
}

impl BitErrors {
    /// The errors of one stage.
    pub fn count(&self, stage: Stage) -> Option<u64> {
        match stage {
            Stage::Raw => self.raw_errors,
            Stage::Effective => self.effective_errors,
            Stage::Symbol => self.symbol_errors,
        }
    }

    /// The rate of one stage: the firmware's, or else that of its count.
    pub fn rate(&self, stage: Stage) -> Option<Ber> {
        let given = match stage {
            Stage::Raw => self.raw_ber,
            Stage::Effective => self.effective_ber,
            Stage::Symbol => self.symbol_ber,
        };
        given.or_else(|| Ber::of(self.count(stage)?, self.bits))
    }

    /// The errors since an earlier reading of the same port, with no need to clear it. `None` if it
    /// has received nothing since. If it was cleared in between, all that it shows now is new, as
    /// with [any counter](Growth).
    pub fn since(&self, earlier: &Self) -> Option<Self> {
        let (seconds, bits) =
            (self.seconds - earlier.seconds, self.bits.wrapping_sub(earlier.bits));
        let stages = [Stage::Raw, Stage::Effective, Stage::Symbol];
        let counts = stages.map(|stage| Some(growth(earlier.count(stage)?, self.count(stage)?)));
        // A count of bits that fell has wrapped only if a link could carry the difference.
        let have_bits_fallen = self.bits < earlier.bits && bits as f64 > seconds * FASTEST_LINK;
        if seconds < 0.0 || have_bits_fallen || counts.iter().flatten().any(|it| it.was_cleared()) {
            return (self.bits > 0).then(|| self.clone());
        }
        if bits == 0 {
            return None;
        }
        let mut errors = Self::of_counts(seconds, bits, counts.map(|it| Some(it?.at_least())));
        for (now, before) in self.lanes.iter().zip(&earlier.lanes) {
            let raw_errors = growth(before.raw_errors, now.raw_errors).at_least();
            let raw_ber = Ber::of(raw_errors, bits / self.lanes.len() as u64);
            errors.lanes.push(LaneErrors { raw_ber, raw_errors });
        }
        Some(errors)
    }

    /// With the rates that the raw, effective and symbol counts make, and no lanes.
    pub(super) fn of_counts(seconds: f64, bits: u64, counts: [Option<u64>; 3]) -> Self {
        let [raw_errors, effective_errors, symbol_errors] = counts;
        let [raw_ber, effective_ber, symbol_ber] = counts.map(|count| Ber::of(count?, bits));
        Self {
            seconds,
            bits,
            raw_ber,
            effective_ber,
            symbol_ber,
            raw_errors,
            effective_errors,
            symbol_errors,
            lanes: Vec::new(),
        }
    }
}

fn growth(earlier: u64, later: u64) -> Growth {
    Growth::between(Count::new(earlier, 64), Count::new(later, 64))
}

/// Bits a second, with room to spare.
const FASTEST_LINK: f64 = 4e12;
