//! Links that are slow, or whose ends disagree.

use std::fmt;

use super::Symptom;
use crate::Link;
use crate::health::tally::plural;
use crate::types::{LinkSpeed, LinkWidth, Rate};

/// A width and a speed that a link runs at, or could. It prints as `4x NDR (400 Gb/s)`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct LinkMode {
    /// The nominal rate.
    pub rate: Rate,
    /// The width.
    pub width: LinkWidth,
    /// The speed.
    pub speed: LinkSpeed,
}

impl LinkMode {
    pub(in crate::health) fn new(
        width: Option<LinkWidth>,
        speed: Option<LinkSpeed>,
    ) -> Option<Self> {
        Some(Self { rate: speed?.rate(width?)?, width: width?, speed: speed? })
    }

    pub(in crate::health) fn active(link: Link<'_>) -> Option<Self> {
        Self::new(link.width(), link.speed())
    }

    /// The percentage of `better`'s rate that this falls short by, if it does.
    pub(in crate::health) fn shortfall(self, better: Self) -> Option<u64> {
        let (rate, better) = (self.rate.bits_per_second(), better.rate.bits_per_second());
        (rate < better).then(|| 100 - 100 * rate / better)
    }
}

impl fmt::Display for LinkMode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {} ({})", self.width, self.speed, self.rate)
    }
}

symptoms! {
    /// Links that are slow, or whose ends disagree.
    ///
    /// Of a cable with planes, the modes are those of its slowest plane.
    LinkSymptom {
        /// it runs in the `active` mode, and both ends have more `enabled`.
        Degraded = "link-slow" { active: LinkMode, enabled: LinkMode },
        /// it runs in the `active` mode, and so many `siblings` on its switch in the `usual` one.
        /// Someone may have set it so, and then it `is_limited`.
        Straggler = "link-slower-than-siblings" {
            active: LinkMode,
            usual: LinkMode,
            siblings: usize,
            is_limited: bool,
        },
        /// so many of the cable's `planes` are `slow`.
        SlowPlanes = "planes-slow" { slow: usize, planes: usize },
        /// so many of the switch's `cables` are `slow`, and this is the `worst`.
        SlowSwitch = "switch-slow" { slow: usize, cables: usize, worst: Box<Symptom> },
        /// so many `links` are slower than their siblings, perhaps by design.
        ManyStragglers = "links-slower-than-siblings" { links: usize, worst: Box<Symptom> },
        /// it runs in the `active` mode, which is half of what is enabled.
        HalfRate = "half-rate" { active: LinkMode },
        /// so many `adapters` run at half of what is enabled.
        ManyHalfRate = "half-rate-adapters" { adapters: usize },
        /// it is `allowed` less than what is `supported` at both ends.
        Limited = "link-limited" { allowed: LinkMode, supported: LinkMode },
        /// so many `links` are limited alike.
        ManyLimited = "links-limited" { links: usize, allowed: LinkMode, supported: LinkMode },
        /// only so many of the cable's `planes` are `up`, which leaves it this `rate`.
        PlanesDown = "planes-down" { up: usize, planes: usize, rate: Option<Rate> },
        /// so many `cables` lack a plane.
        ManyPlanesDown = "cables-with-planes-down" { cables: usize, worst: Box<Symptom> },
        /// only so many `chips` of the switch are there, for its `planes`, so its `cables` all lack one.
        ChipGone = "plane-chip-gone" { chips: usize, planes: usize, cables: usize },
        /// its ends disagree. Each field that is set has the value of both: the `mtu` in bytes, and
        /// `vls` as the code for the operational virtual lanes.
        Mismatch = "link-mismatch" {
            width: Option<[LinkWidth; 2]>,
            speed: Option<[LinkSpeed; 2]>,
            mtu: Option<[u16; 2]>,
            vls: Option<[u8; 2]>,
        },
    }
}

impl LinkSymptom {
    pub(super) fn sentence(&self, _place: &str) -> String {
        match self {
            Self::Degraded { active, enabled } => {
                format!("runs at {active}; both ends have {enabled} enabled")
            }
            Self::Straggler { active, usual, siblings, is_limited } => {
                let how = if *is_limited { "is set to" } else { "runs at" };
                format!("{how} {active}; {siblings} like it on the switch run at {usual}")
            }
            Self::SlowPlanes { slow, planes } => {
                format!("that is on {slow} of its {planes} planes")
            }
            Self::SlowSwitch { slow, cables, worst } => {
                format!("{slow} of its {cables} cables are slow; the worst {worst}")
            }
            Self::ManyStragglers { links, worst } => {
                format!("{} are slower than their like; the worst {worst}", plural(*links, "link"))
            }
            Self::HalfRate { active } => format!("runs at {active}, half of what is enabled"),
            Self::ManyHalfRate { adapters } => {
                let adapters = plural(*adapters, "adapter");
                format!("{adapters} run at half of what is enabled, as their like do")
            }
            Self::Limited { allowed, supported } => {
                format!("limited to {allowed}; both ends support {supported}")
            }
            Self::ManyLimited { links, allowed, supported } => {
                let links = plural(*links, "link");
                format!("{links} are limited to {allowed}; both ends support {supported}")
            }
            Self::PlanesDown { up, planes, rate } => {
                let rate = rate.map(|rate| format!(", at {rate}")).unwrap_or_default();
                format!("runs on {up} of its {planes} planes{rate}")
            }
            Self::ManyPlanesDown { cables, worst } => {
                format!("{} lack a plane; the worst {worst}", plural(*cables, "cable"))
            }
            Self::ChipGone { chips, planes, cables } => {
                let cables = plural(*cables, "cable");
                format!(
                    "only {chips} of its {planes} chips are there, so its {cables} lack a plane"
                )
            }
            Self::Mismatch { width, speed, mtu, vls } => {
                let differences = [
                    both("width", width),
                    both("speed", speed),
                    both("MTU", mtu),
                    both("the code for VLs", vls),
                ];
                let differences = Vec::from_iter(differences.into_iter().flatten());
                format!("the ends disagree on {}", differences.join(", and on "))
            }
        }
    }
}

fn both<T: fmt::Display>(what: &str, values: &Option<[T; 2]>) -> Option<String> {
    values.as_ref().map(|[a, b]| format!("{what}: {a} and {b}"))
}
