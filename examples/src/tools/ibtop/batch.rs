//! One table after the other, as text or as a line of JSON.

use std::io::{self, Write};

use ibmad::types::Rate;
use ibnetdisc::monitor::Event;
use serde_json::{Value, json};

use super::Args;
use super::feed::{Feed, Message};
use super::table::Row;
use super::view::View;
use crate::app;

/// Gives the signal that ended it, if one did.
pub(super) fn run(
    feed: &Feed,
    mut view: View,
    args: &Args,
    out: &mut impl Write,
) -> anyhow::Result<Option<i32>> {
    let (mut events, mut printed) = (Vec::new(), 0);
    loop {
        events.append(&mut view.update.events);
        view.update.warnings.drain(..).for_each(app::warn);
        match feed.next()? {
            Message::Signal(signal) => return Ok(Some(signal)),
            Message::Update(update) => view.take(update),
            _ => continue,
        }
        if !view.update.has_swept {
            continue;
        }
        events.append(&mut view.update.events);
        let most = if args.rows == 0 { usize::MAX } else { args.rows };
        let rows = &view.rows[..view.rows.len().min(most)];
        match args.common.json {
            true => write_json(out, &view, rows, &events)?,
            false => write_text(out, &view, rows, &events)?,
        }
        out.flush()?;
        events.clear();
        printed += 1;
        if args.count == Some(printed) {
            view.update.warnings.drain(..).for_each(app::warn);
            return view.update.failure.map_or(Ok(None), |cause| Err(anyhow::anyhow!(cause)));
        }
    }
}

fn write_text(out: &mut impl Write, view: &View, rows: &[Row], events: &[Event]) -> io::Result<()> {
    writeln!(out, "{}", view.headline())?;
    let lines = view.excuse().map_or_else(|| view.lines(rows, usize::MAX), |excuse| vec![excuse]);
    lines.iter().try_for_each(|line| writeln!(out, "{line}"))?;
    events.iter().try_for_each(|event| writeln!(out, "{} {event}", event.clock()))?;
    writeln!(out)
}

fn write_json(out: &mut impl Write, view: &View, rows: &[Row], events: &[Event]) -> io::Result<()> {
    let time = jiff::Timestamp::try_from(view.update.now.time()).unwrap_or_default();
    let table = json!({
        "time": format!("{time:.3}"),
        "by": view.group,
        "sort": view.order,
        "faults": view.update.faults,
        "failure": view.update.failure,
        "rows": rows.iter().map(row).collect::<Vec<_>>(),
        "events": events,
    });
    writeln!(out, "{table}")
}

fn row(Row { name, peer, ends, usage, root }: &Row) -> Value {
    let ends = ends.map(|ends| ends.map(|end| json!({ "guid": end.node(), "port": end.number() })));
    json!({
        "name": name,
        "peer": peer,
        "ends": ends,
        "root": root,
        "links": usage.links(),
        "measured_links": usage.measured_links(),
        "sent_gbps": usage.sent().map(Rate::gigabits_per_second),
        "received_gbps": usage.received().map(Rate::gigabits_per_second),
        "sent_share": usage.sent_share(),
        "received_share": usage.received_share(),
        "peak_share": usage.peak_share(),
        "wait_ticks_per_second": usage.waiting_per_second(),
        "errors_per_second": usage.errors_per_second(),
        "wait_partial": usage.is_waiting_partial(),
        "errors_partial": usage.are_errors_partial(),
    })
}
