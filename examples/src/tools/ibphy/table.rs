//! One line for each link, worst first.

use std::cmp::{Ordering, Reverse};
use std::io::{self, Write};

use ibnetdisc::health::Check;
use ibnetdisc::phy::{Ber, BitErrors, Module, Trend, dbm};
use ibnetdisc::{Link, Port};

use super::view::{View, shown};

const TITLES: [&str; 11] = [
    "Port",
    "Peer",
    "Link",
    "Symbol BER",
    "Effective BER",
    "Raw BER",
    "Trend",
    "Rx dBm",
    "°C",
    "m",
    "Finding",
];

/// The column that only `--state` fills.
const TREND: usize = 6;

pub(super) fn write(out: &mut impl Write, view: &View<'_>) -> io::Result<()> {
    let links = view.fabric.links().filter(|link| link.carries_data());
    let mut links = Vec::from_iter(links.map(Link::ends));
    let count = links.len();
    links.retain(|ends| ends.iter().any(|&end| view.phy.of_port(end).is_some()));
    for ends in &mut links {
        ends.sort_by(|&a, &b| worse_first(view, a, b));
    }
    // Each sort keeps the order of the one before in a tie: findings, then trends, then rates.
    links.sort_by(|a, b| worse_first(view, a[0], b[0]));
    links.sort_by_cached_key(|&ends| Reverse(steepest(view, ends).map(|it| it.factor.to_bits())));
    links.sort_by_cached_key(|ends| view.rank(ends[0]).unwrap_or(usize::MAX));

    let found = links.iter().filter(|ends| view.rank(ends[0]).is_some()).count();
    let span = if view.recent.is_some() { "in the interval" } else { "since the last clearing" };
    writeln!(out, "Links read: {} of {count}; with a finding: {found}.", links.len())?;
    writeln!(out, "Pairs are port / peer. Rates are {span}, and Rx is the weakest lane.\n")?;
    let rows = [TITLES.map(str::to_owned)].into_iter().chain(links.iter().map(|&it| row(view, it)));
    let mut rows = Vec::from_iter(rows);
    if view.history.is_none() {
        rows.iter_mut().for_each(|row| row[TREND].clear());
    }
    write_columns(out, &rows)?;

    let notes = notes(view);
    if !notes.is_empty() {
        writeln!(out, "\n{}", notes.join("\n"))?;
    }
    Ok(())
}

fn errors<'a>(view: &'a View<'_>, port: Port<'_>) -> Option<&'a BitErrors> {
    match view.recent {
        Some(_) => view.recent(port),
        None => view.phy.of_port(port)?.errors.as_ref(),
    }
}

/// The trend of the end that has risen more.
fn steepest(view: &View<'_>, ends: [Port<'_>; 2]) -> Option<Trend> {
    let trends = ends.into_iter().filter_map(|end| view.trend(end));
    trends.max_by(|a, b| a.factor.total_cmp(&b.factor))
}

fn worse_first(view: &View<'_>, a: Port<'_>, b: Port<'_>) -> Ordering {
    let rates = |port| errors(view, port).map(|it| [it.symbol_ber, it.effective_ber, it.raw_ber]);
    let order = |port| rates(port).map(|rates| rates.map(|rate| rate.map(|it| it.get().to_bits())));
    // The bits of a number that is not negative are ordered as it is.
    order(b).cmp(&order(a))
}

fn row(view: &View<'_>, ends: [Port<'_>; 2]) -> [String; TITLES.len()] {
    let ports = ends.map(|end| view.phy.of_port(end));
    let modules = ports.map(|port| port?.module.as_deref());
    let rates = |rate: fn(&BitErrors) -> Option<Ber>| {
        ends.map(|end| shown(errors(view, end).and_then(rate))).join(" / ")
    };
    let gauges = |gauge: fn(&Module) -> Option<String>| {
        modules.map(|module| shown(module.and_then(gauge))).join(" / ")
    };
    let [port, peer] =
        ends.map(|end| format!("{} port {}", view.name(end.node().guid()), end.number()));
    let link = ports.iter().flatten().find_map(|port| port.width.zip(port.speed));
    let finding = view.finding(ends[0]);
    [
        port,
        peer,
        shown(link.map(|(width, speed)| format!("{width} {speed}"))),
        rates(|errors| errors.symbol_ber),
        rates(|errors| errors.effective_ber),
        rates(|errors| errors.raw_ber),
        shown(steepest(view, ends).map(|trend| format!("{:.1}x {}", trend.factor, trend.stage))),
        gauges(|module| {
            let lanes = module.lanes().filter_map(|lane| Some(lane.rx_milliwatts?.value));
            lanes.reduce(f64::min).map(|weakest| format!("{:.1}", dbm(weakest)))
        }),
        gauges(|module| Some(format!("{:.0}", module.celsius()?.value))),
        shown(modules.iter().flatten().find_map(|module| module.length_metres)),
        finding.map(|it| format!("{} {}", it.severity(), it.name())).unwrap_or_default(),
    ]
}

/// What has no row: ports that stay down, firmware, and what could not be judged.
fn notes(view: &View<'_>) -> Vec<String> {
    let mut notes = Vec::new();
    for port in view.phy.ports().filter(|port| !port.is_up && port.module.is_some()) {
        let advice = port.advice.as_ref().and_then(|advice| advice.text.as_ref());
        let advice = advice.map(|text| format!(": {text}")).unwrap_or_default();
        notes.push(format!(
            "{} port {} has a module and no link{advice}",
            view.name(port.guid),
            port.port
        ));
    }
    let rowless = view.report.findings().iter().filter(|finding| finding.ends().len() != 2);
    notes.extend(rowless.map(ToString::to_string));
    let checks =
        [Check::HighBer, Check::ModuleLight, Check::ModuleTemperature, Check::FirmwareMismatch];
    notes.extend(unjudged(view, checks.into_iter().chain(view.history.map(|_| Check::BerRising))));
    notes
}

/// A line for each of these checks that had to leave something out.
pub(super) fn unjudged(view: &View<'_>, checks: impl IntoIterator<Item = Check>) -> Vec<String> {
    let line = |check| Some(format!("Not judged by {check}: {}", view.report.reason(check)?));
    checks.into_iter().filter_map(line).collect()
}

/// A column with nothing in it is left out.
pub(super) fn write_columns<const N: usize>(
    out: &mut impl Write,
    rows: &[[String; N]],
) -> io::Result<()> {
    let widest = |column: usize| rows.iter().map(|row| row[column].chars().count()).max();
    let widths: [usize; N] = std::array::from_fn(|column| widest(column).unwrap_or(0));
    for row in rows {
        let cells = row.iter().zip(widths).filter(|&(_, width)| width > 0);
        let cells = cells.map(|(cell, width)| format!("{cell:width$}"));
        writeln!(out, "{}", Vec::from_iter(cells).join("  ").trim_end())?;
    }
    Ok(())
}
