//! `--switches`: one line for each switch, worst first.

use std::io::{self, Write};

use ibnetdisc::health::Check;
use ibnetdisc::phy::{NodePhy, Supply};

use super::detail::span;
use super::table::{unjudged, write_columns};
use super::view::{View, shown};

const TITLES: [&str; 9] =
    ["Switch", "Part", "Serial", "Firmware", "Up", "°C", "Fans, rpm", "Supplies", "Finding"];

pub(super) fn write(
    out: &mut impl Write,
    view: &View<'_>,
    chosen: Option<usize>,
) -> io::Result<()> {
    let switches = worst_first(view);
    let found = switches.iter().filter(|it| view.box_findings(it.guid).next().is_some()).count();
    let count = chosen.unwrap_or_else(|| view.fabric.switches().count());
    writeln!(out, "Switches read: {} of {count}; with a finding: {found}.", switches.len())?;
    writeln!(out, "Fans are their number, then the slowest and the fastest.\n")?;
    let rows = switches.iter().map(|switch| row(view, switch));
    write_columns(out, &Vec::from_iter([TITLES.map(str::to_owned)].into_iter().chain(rows)))?;

    let mut notes = Vec::from_iter(view.report.findings().iter().map(ToString::to_string));
    if chosen.is_none() {
        notes.extend(unjudged(view, [Check::FanSpeed, Check::PowerSupply]));
    }
    if !notes.is_empty() {
        writeln!(out, "\n{}", notes.join("\n"))?;
    }
    Ok(())
}

/// Those with a finding, and then the hottest.
fn worst_first<'a>(view: &View<'a>) -> Vec<&'a NodePhy> {
    let is_switch = |read: &&NodePhy| view.fabric.node(read.guid).is_some_and(|it| it.is_switch());
    let mut switches = Vec::from_iter(view.phy.nodes().filter(is_switch));
    let heat = |switch: &NodePhy| switch.celsius.unwrap_or(f64::MIN);
    switches.sort_by(|a, b| heat(b).total_cmp(&heat(a)));
    switches
        .sort_by_cached_key(|it| view.box_ranks(it.guid).first().copied().unwrap_or(usize::MAX));
    switches
}

fn row(view: &View<'_>, switch: &NodePhy) -> [String; TITLES.len()] {
    let speeds = switch.fans.iter().filter_map(|fan| fan.rpm);
    let range = speeds.clone().min().zip(speeds.max());
    let supplies = Vec::from_iter(switch.supplies.iter().map(supply));
    let findings =
        view.box_findings(switch.guid).map(|it| format!("{} {}", it.severity(), it.name()));
    [
        view.name(switch.guid).to_owned(),
        shown(switch.part.as_ref()),
        shown(switch.serial.as_ref()),
        shown(switch.firmware.as_ref()),
        shown(switch.uptime_seconds.map(|seconds| span(seconds as f64))),
        shown(switch.celsius.map(|celsius| format!("{celsius:.0}"))),
        shown(range.map(|(least, most)| format!("{}: {least}-{most}", switch.fans.len()))),
        shown((!supplies.is_empty()).then(|| supplies.join(" / "))),
        Vec::from_iter(findings).join(", "),
    ]
}

pub(super) fn supply(supply: &Supply) -> String {
    match (supply.has_power, supply.watts) {
        (Some(true), Some(watts)) => format!("{watts} W"),
        (Some(true), None) => "on".to_owned(),
        (Some(false), _) => "no power".to_owned(),
        (None, _) => "unknown".to_owned(),
    }
}
