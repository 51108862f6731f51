//! The rate that a plan asks of a cable, as people write it.

use std::fmt;

use crate::fabric::Cable;
use crate::types::{LinkSpeed, LinkWidth, Rate};

/// Words beside a rate that add nothing to it.
const FILLERS: [&str; 7] = ["infiniband", "ib", "cable", "link", "s", "ps", "sec"];

/// The least that a cable is to run at. At least one part is known.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct PlannedRate {
    width: Option<LinkWidth>,
    speed: Option<LinkSpeed>,
    total: Option<Rate>,
}

impl PlannedRate {
    /// Reads `4xNDR`, `NDR`, `4x`, `HDR100`, `400G`, `400 Gb/s` and `200000`.
    pub(super) fn parse(text: &str) -> Option<Self> {
        let lower = text.to_lowercase().replace('×', "x");
        let mut rate = Self::default();
        let mut words = words(&lower).peekable();
        while let Some(word) = words.next() {
            let Some(number) = number(word) else {
                rate.take_speed(word, &mut words)?;
                continue;
            };
            // The x of `4xNDR` begins the next word, but that of `800 XDR` belongs to it.
            if let Some(rest) = words.next_if(|next| next.starts_with('x') && *next != "xdr") {
                rate.width = Some(format!("{word}x").parse().ok()?);
                rate.take_speed(&rest[1..], &mut words)?;
            } else {
                let unit = words.next_if(|next| unit(next).is_some()).and_then(unit);
                let bits = number * unit.or_else(|| likely_unit(number))?;
                rate.total = Some(Rate::from_bits_per_second(bits.round() as u64));
            }
        }
        // `2x400G` is a module with two ports, each of 400 Gb/s on any number of lanes.
        if rate.total.is_some() && rate.speed.is_none() {
            rate.width = None;
        }
        Some(rate).filter(|rate| *rate != Self::default())
    }

    /// `None` for a word that is neither a speed nor a filler.
    fn take_speed<'w>(
        &mut self,
        word: &str,
        rest: &mut std::iter::Peekable<impl Iterator<Item = &'w str>>,
    ) -> Option<()> {
        if word == "fdr" && rest.next_if_eq(&"10").is_some() {
            self.speed = Some(LinkSpeed::FDR10);
        } else if !word.is_empty() && !FILLERS.contains(&word) {
            self.speed = Some(word.parse().ok()?);
        }
        Some(())
    }

    /// What that comes to for this cable. A width or a speed that is not planned is the cable's
    /// own, and the lanes of all its planes count.
    pub(crate) fn of(self, cable: Cable<'_>) -> Option<Rate> {
        if self.width.is_none() && self.speed.is_none() {
            return self.total;
        }
        let lanes = match self.width {
            Some(width) => u64::from(width.lanes()?),
            None => cable
                .links()
                .map(|link| Some(u64::from(link.width()?.lanes()?)))
                .sum::<Option<u64>>()?,
        };
        let lane = self.speed.or(cable.link().speed())?.rate(LinkWidth::X1)?;
        let rate = Rate::from_bits_per_second(lanes * lane.bits_per_second());
        Some(self.total.map_or(rate, |total| total.max(rate)))
    }
}

impl fmt::Display for PlannedRate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let parts = [
            self.width.map(|width| width.to_string()),
            self.speed.map(|speed| speed.to_string()),
            self.total.map(|total| total.to_string()),
        ];
        f.write_str(&Vec::from_iter(parts.into_iter().flatten()).join(" "))
    }
}

/// A width and a speed as [`PlannedRate::parse`] reads them. It is empty if there is neither.
pub(super) fn text(width: Option<LinkWidth>, speed: Option<LinkSpeed>) -> String {
    PlannedRate { width, speed, total: None }.to_string()
}

/// The runs of letters, and the numbers with their points and commas.
fn words(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        text = text.trim_start_matches(|c: char| !c.is_alphanumeric());
        let is_number = text.chars().next()?.is_numeric();
        let goes_on = |c: char| {
            if is_number { c.is_numeric() || ".,".contains(c) } else { c.is_alphabetic() }
        };
        let (word, rest) = text.split_at(text.find(|c| !goes_on(c)).unwrap_or(text.len()));
        text = rest;
        Some(word)
    })
}

/// `200,000` and `200.000` are thousands, and `2.5` and `2,5` are not.
fn number(word: &str) -> Option<f64> {
    if !word.starts_with(|c: char| c.is_ascii_digit()) {
        return None;
    }
    let has_thousands = word.split(['.', ',']).skip(1).all(|group| group.len() == 3);
    if has_thousands { word.replace(['.', ','], "") } else { word.replace(',', ".") }.parse().ok()
}

/// The bits a second of `G`, `Gb`, `Gbps` or `Gbit`, and their like.
fn unit(word: &str) -> Option<f64> {
    let (prefix, rest) = word.split_at_checked(1)?;
    let factors = [("k", 1e3), ("m", 1e6), ("g", 1e9), ("t", 1e12)];
    let (_, factor) = factors.into_iter().find(|&(known, _)| known == prefix)?;
    ["", "b", "bs", "bps", "bit", "bits"].contains(&rest).then_some(factor)
}

/// Links run at 2.5 to 2,400 Gb/s, so a bare number fits at most one unit. UFM counts in Mb/s and
/// NetBox in kb/s.
fn likely_unit(number: f64) -> Option<f64> {
    [1e9, 1e6, 1e3, 1.0].into_iter().find(|unit| (2.5e9..=2.4e12).contains(&(number * unit)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rate_has_many_spellings() {
        for (texts, meant) in [
            (&["4xNDR", "4X ndr", "NDR 4x", "InfiniBand 4×NDR"][..], "4x NDR"),
            (&["4xXDR", "4x XDR"], "4x XDR"),
            (&["400", "400G", "400 Gb/s", "400Gbps", "400000", "400,000", "400.0"], "400 Gb/s"),
            (&["400000000", "0.4 Tb/s", "400000 Mbit/s", "2x400G"], "400 Gb/s"),
            (&["HDR100", "100G HDR cable"], "HDR 100 Gb/s"),
            (&["800 XDR"], "XDR 800 Gb/s"),
            (&["FDR10", "fdr-10"], "FDR10"),
        ] {
            for text in texts {
                assert_eq!(PlannedRate::parse(text).unwrap().to_string(), meant, "{text}");
            }
        }
        for text in ["fast", "3xNDR", "0", "1", "NDR or better", "-", "½"] {
            assert_eq!(PlannedRate::parse(text), None, "{text}");
        }
    }
}
