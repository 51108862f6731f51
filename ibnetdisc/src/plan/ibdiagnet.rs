//! ibdiagnet's topology file: a line `TYPE NAME` for each system, and then a line
//! `PORT -4x-50G-> TYPE NAME PORT` for each of its cables.

use std::path::Path;

use super::builder::{Builder, NewCable};
use super::label::PortCell;
use super::row::Source;
use super::{Plan, rate};
use crate::format::{FormatError, text};
use crate::types::{LinkSpeed, LinkWidth};

/// In Gb/s for each lane.
const SPEEDS: [(&str, LinkSpeed); 8] = [
    ("2.5", LinkSpeed::SDR),
    ("5", LinkSpeed::DDR),
    ("10", LinkSpeed::QDR),
    ("14", LinkSpeed::FDR),
    ("25", LinkSpeed::EDR),
    ("50", LinkSpeed::HDR),
    ("100", LinkSpeed::NDR),
    ("200", LinkSpeed::XDR),
];

/// `None` if no line lists a cable in this way.
pub(super) fn parse(text: &str, path: Option<&Path>) -> Option<Result<Plan, FormatError>> {
    let lines = || {
        let lines = text::entries(text);
        lines.map(|(number, line)| (number, line.split('#').next().unwrap_or(line).trim_end()))
    };
    lines().find(|(_, line)| port_line(line).is_some_and(|it| PortCell::parse(it.port).is_ok()))?;

    let mut plan = Builder::default();
    plan.begin(Source::new(path));
    // Only a cable shows that the line above it is a system's, and no title.
    let mut heading = None;
    let read = lines().try_for_each(|(number, line)| {
        let Some(cable) = port_line(line) else {
            let first = line.split_whitespace().next().unwrap_or(line);
            if line.contains("->") || (heading.is_some() && is_port(first)) {
                return Err(FormatError::expected("`PORT -> TYPE NAME PORT`", line).at_line(number));
            }
            heading = Some((number, line));
            return Ok(());
        };
        let orphan =
            || FormatError::invalid("a cable comes before any `TYPE NAME` line").at_line(number);
        let (heading_number, heading) = heading.ok_or_else(orphan)?;
        let system = system(heading).map_err(|error| error.at_line(heading_number))?;
        cable.add_to(&mut plan, system, number).map_err(|error| error.at_line(number))
    });
    Some(read.map(|()| plan.finish()))
}

fn is_port(word: &str) -> bool {
    let last = word.rsplit('/').next().unwrap_or(word);
    last.strip_prefix(['P', 'p']).is_some_and(|number| number.parse::<u8>().is_ok())
}

fn system(heading: &str) -> Result<&str, FormatError> {
    let mut words = heading.split_whitespace();
    let (name, rest) = (words.nth(1), words.next());
    let name = name.filter(|_| rest.is_none_or(|rest| rest.to_uppercase().starts_with("CFG")));
    name.ok_or_else(|| FormatError::expected("`TYPE NAME`", heading))
}

struct PortLine<'a> {
    port: &'a str,
    /// What stands in the arrow, as `4x-50G`.
    rate: &'a str,
    peer: &'a str,
    peer_port: &'a str,
}

fn port_line(line: &str) -> Option<PortLine<'_>> {
    let (near, far) = line.split_once("->")?;
    let (port, rate) = near.split_once(char::is_whitespace).unwrap_or((near, ""));
    let [_, peer, peer_port] = Vec::from_iter(far.split_whitespace())[..] else { return None };
    let rate = rate.trim();
    (rate.is_empty() || rate.starts_with('-')).then_some(PortLine { port, rate, peer, peer_port })
}

impl PortLine<'_> {
    fn add_to(&self, plan: &mut Builder, system: &str, line: usize) -> Result<(), FormatError> {
        let ends = [plan.end(system, self.port)?, plan.end(self.peer, self.peer_port)?];
        let (mut width, mut speed) = (None, None);
        for word in self.rate.split('-').map(str::trim).filter(|word| !word.is_empty()) {
            let unknown = || FormatError::expected("a width or a speed, as in `-4x-50G->`", word);
            if word.ends_with(['x', 'X']) {
                width = Some(word.parse::<LinkWidth>().map_err(|_| unknown())?);
            } else {
                let number = word.trim_end_matches(['G', 'g']);
                let known = SPEEDS.iter().find(|(known, _)| *known == number).map(|known| known.1);
                speed = Some(known.or_else(|| number.parse().ok()).ok_or_else(unknown)?);
            }
        }
        plan.add(NewCable { ends, rate: &rate::text(width, speed), line, columns: "" })
    }
}
