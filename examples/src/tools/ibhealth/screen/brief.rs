//! The report in one line, as the reason for draining a node.

use std::io::{self, Write};

use ibnetdisc::health::symptom::Figures;
use ibnetdisc::health::{Finding, Place, Severity, Verdict};

use super::Summary;

/// How many places a check names.
const PLACES: usize = 8;

impl Summary<'_> {
    /// Prints each check that found a fault, with its places.
    pub fn write_brief(&self, out: &mut impl Write) -> io::Result<()> {
        let faults = self.findings.iter().filter(|finding| finding.severity() > Severity::Info);
        let mut checks: Vec<(&str, Vec<String>)> = Vec::new();
        for finding in faults {
            match checks.iter_mut().find(|(check, _)| *check == finding.name()) {
                Some((_, places)) => places.extend(places_of(finding)),
                None => checks.push((finding.name(), places_of(finding))),
            }
        }
        let gist = match self.verdict {
            Verdict::Healthy | Verdict::Unknown => self.headline.clone(),
            _ => {
                let faults = checks.iter().map(|(check, all)| list(check, all));
                Vec::from_iter(faults.chain(self.unchecked.clone())).join("; ")
            }
        };
        writeln!(out, "{}: {gist}", self.verdict)
    }
}

/// A cable is told by the end that shows the fault, and a fault that has no place by its evidence.
fn places_of(finding: &Finding) -> Vec<String> {
    let name = |place: &Place| {
        let port = place.port().map(|port| format!("/{port}")).unwrap_or_default();
        // Down means a cable, and Init a subnet manager.
        let mut here = finding.symptoms().iter().filter(|it| it.place() == Some(place));
        let state = here.find_map(|symptom| match symptom.figures() {
            Figures::Host(figures) => figures.port_state(),
            _ => None,
        });
        let state = state.map(|state| format!(" ({state})")).unwrap_or_default();
        format!("{}{port}{state}", place.name())
    };
    let seen_at = finding.symptoms().first().and_then(|symptom| symptom.place());
    let end = seen_at.filter(|place| finding.ends().contains(place)).or(finding.ends().first());
    match (end, finding.culprits()) {
        (Some(end), _) => vec![name(end)],
        (None, []) => finding.evidence().iter().take(1).cloned().collect(),
        (None, culprits) => culprits.iter().map(name).collect(),
    }
}

fn list(check: &str, places: &[String]) -> String {
    let (shown, rest) = places.split_at(places.len().min(PLACES));
    let more = if rest.is_empty() { String::new() } else { format!(" and {} more", rest.len()) };
    format!("{check} {}{more}", shown.join(", "))
}
