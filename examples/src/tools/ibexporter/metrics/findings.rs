//! The verdict of the health checks.

use std::collections::BTreeMap;
use std::fmt;

use ibnetdisc::health::{Check, Finding, Outcome, Place, Report, Severity};
use ibnetdisc::monitor::Fault;

use super::Writer;
use super::writer::{Label, Labels};

pub(super) fn write(out: &mut Writer<'_>, report: &Report) -> fmt::Result {
    let ran = report.outcomes().filter(|(_, it)| matches!(it, Outcome::Passed | Outcome::Found));
    let severities = [Severity::Info, Severity::Warning, Severity::Critical];
    let mut counts: BTreeMap<_, u64> =
        ran.flat_map(|(check, _)| severities.map(|severity| ((check, severity), 0))).collect();
    for finding in report.findings() {
        *counts.entry((finding.check(), finding.severity())).or_default() += 1;
    }
    out.gauges(
        "infiniband_findings",
        "How many findings a check has. A check that did not run has no sample.",
        counts.into_iter().map(|((check, severity), count)| {
            ([("check", check.name().into()), ("severity", severity.name().into())], count)
        }),
    )?;

    // Nodes with one GUID can give two findings one id. The worse stays.
    let by_id: BTreeMap<_, _> = report.findings().iter().rev().map(|it| (it.id(), it)).collect();
    out.facts(
        "infiniband_finding",
        "A fault, with both ends of its link where it has any.",
        by_id.iter().map(|(id, finding)| labels(id, finding)),
    )
}

pub(super) fn write_faults(out: &mut Writer<'_>, faults: &[Fault]) -> fmt::Result {
    out.facts(
        "infiniband_fault",
        "A warning or critical finding, by its cause: a cable keeps its id whatever its symptoms.",
        faults.iter().map(|fault| labels(fault.id(), fault.finding())),
    )?;
    let texts: Vec<_> = faults.iter().map(|fault| (fault.id(), text(fault.finding()))).collect();
    out.facts(
        "infiniband_fault_info",
        "What a fault is and where, in words for an alert.",
        texts.iter().map(|(id, text)| [("id", Label::from(*id)), ("text", text.as_str().into())]),
    )
}

/// It has no figures, since each new text is a new series.
fn text(finding: &Finding) -> String {
    const NAMED: usize = 4;
    let mut text = finding.name().to_owned();
    let (places, between) = match finding.ends() {
        [] => (finding.culprits(), ", "),
        ends => (ends, " and "),
    };
    for (index, place) in places.iter().take(NAMED).enumerate() {
        text += &format!("{}{place}", if index == 0 { " at " } else { between });
    }
    if places.len() > NAMED {
        text += " and others";
    }
    if finding.check() != Check::Custom {
        text += &format!(": {}", finding.check().summary());
    }
    text
}

fn labels<'a>(id: &'a str, finding: &'a Finding) -> Labels<'a, 9> {
    let (near, far) = (finding.ends().first(), finding.ends().get(1));
    [
        ("id", Label::from(id)),
        ("check", finding.check().name().into()),
        ("severity", finding.severity().name().into()),
        ("node", near.map(Place::name).into()),
        ("node_guid", near.and_then(Place::node).into()),
        ("port", near.and_then(Place::port).into()),
        ("peer", far.map(Place::name).into()),
        ("peer_guid", far.and_then(Place::node).into()),
        ("peer_port", far.and_then(Place::port).into()),
    ]
}
