//! One line for each event or fault, as text or JSON.

use std::fmt::Display;
use std::io::{self, Write};
use std::time::SystemTime;

use ibmad::types::Text;
use ibnetdisc::health::{Event, EventKind, Fault};

pub(super) fn event(out: &mut impl Write, json: bool, event: &Event) -> io::Result<()> {
    if json {
        return json_line(out, event);
    }
    line(out, event.clock(), event)
}

/// As [`event`], with the date.
pub(super) fn past_event(out: &mut impl Write, json: bool, event: &Event) -> io::Result<()> {
    if json { json_line(out, event) } else { line(out, date(event.time), event) }
}

fn date(time: SystemTime) -> String {
    format!("{:.0}", jiff::Timestamp::try_from(time).unwrap_or_default())
}

fn line(out: &mut impl Write, time: impl Display, event: &Event) -> io::Result<()> {
    write!(out, "{time} {event}")?;
    if let Some(fault) = &event.opens {
        // Such an event has said how bad it is.
        let severity =
            Some(fault.finding().severity()).filter(|_| event.kind != EventKind::FindingOpened);
        let severity = severity.map(|severity| format!("{severity} ")).unwrap_or_default();
        write!(out, " [{severity}{}]", Text::from(fault.id()))?;
    }
    if let Some(fault) = &event.closes {
        write!(out, " [closes {}]", Text::from(fault.id()))?;
    }
    writeln!(out)
}

pub(super) fn fault(
    out: &mut impl Write,
    json: bool,
    fault: &Fault,
    pending: bool,
) -> io::Result<()> {
    #[derive(serde::Serialize)]
    struct Listed<'a> {
        #[serde(flatten)]
        fault: &'a Fault,
        pending: bool,
    }
    if json {
        return json_line(out, &Listed { fault, pending });
    }
    writeln!(out, "{}{}", if pending { "pending " } else { "" }, describe(fault))
}

pub(super) fn describe(fault: &Fault) -> String {
    let line = format!("{} since {}, {}", fault.id(), date(fault.since()), fault.finding());
    Text::from(line.as_str()).to_string()
}

pub(super) fn json_line(out: &mut impl Write, value: &impl serde::Serialize) -> io::Result<()> {
    serde_json::to_writer(&mut *out, value)?;
    writeln!(out)
}
