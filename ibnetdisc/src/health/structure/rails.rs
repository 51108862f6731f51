//! `wrong-rail`.

use crate::health::symptom::{StructureSymptom, Symptom};
use crate::health::{Check, Exam, Finding, Severity};
use crate::structure::strays::Stray;
use crate::structure::uplinks::End;
use crate::structure::{Host, Structure};

const CHECK: Check = Check::WrongRail;
const ADVICE: &str = "move the plugs: traffic within a rail should not have to cross a spine";

impl<'a> Exam<'a> {
    pub(super) fn check_rails(&mut self, structure: &Structure<'a>) {
        if structure.switches().iter().all(|switch| switch.rail().is_none()) {
            return self.tally.skip(&[CHECK], "the fabric has no rails");
        }
        if !structure.has_named_rails() {
            return self.tally.skip(&[CHECK], "the descriptions do not tell adapters apart");
        }
        self.tally.looked(&[CHECK]);
        for (host, mut strays) in structure.strays() {
            if !self.given.covers_host(host) {
                continue;
            }
            self.tally.admit(CHECK);
            strays.retain(|stray| !self.unplugged.contains(&stray.adapter.port().key()));
            if let Some(finding) = self.of_strays(structure, host, &strays) {
                self.tally.add(finding);
            }
        }
    }

    fn of_strays(
        &self,
        structure: &Structure<'a>,
        host: &Host<'a>,
        strays: &[Stray<'_, 'a>],
    ) -> Option<Finding> {
        let given = self.given;
        let (first, others) = strays.split_first()?;
        let symptoms: Vec<Symptom> = match strays {
            [a, b] if a.port == Some(b.plug) && b.port == Some(a.plug) => {
                let figures = StructureSymptom::CrossedRails {
                    host: host.name().to_owned(),
                    adapters: [a, b].map(name),
                    sockets: [a, b].map(|stray| self.label_port(structure, stray.plug)),
                };
                vec![figures.into()]
            }
            _ => strays.iter().map(|stray| self.misplacement(structure, stray)).collect(),
        };
        let mut symptoms = symptoms.into_iter();
        let mut finding = Finding::new(CHECK, Severity::Warning, symptoms.next()?, ADVICE)
            .at(given.ends(first.plug))
            .with(symptoms)
            .affecting(others.iter().flat_map(|stray| given.ends(stray.plug)))
            .about(strays.iter().map(|stray| stray.adapter.port().key()).min()?);
        for stray in strays {
            if let Some(wanted) = wanted(stray) {
                let adapter = given.port(stray.adapter.port());
                finding = finding.moving(
                    [given.port(stray.plug), adapter.clone()],
                    [given.end(wanted), adapter],
                );
            }
        }
        Some(finding)
    }

    fn misplacement(&self, structure: &Structure<'a>, stray: &Stray<'_, 'a>) -> Symptom {
        let figures = StructureSymptom::WrongRail {
            adapter: name(stray),
            rail: stray.is_on,
            usual_rail: stray.rail,
            present: self.label_port(structure, stray.plug),
            wanted: wanted(stray).map(|end| self.given.label(structure, end)),
        };
        Symptom::at(self.given.port(stray.adapter.port()), figures)
    }
}

fn wanted<'a>(stray: &Stray<'_, 'a>) -> Option<End<'a>> {
    Some(End { node: stray.leaf?, port: stray.port })
}

fn name(stray: &Stray<'_, '_>) -> String {
    let (port, name) = (stray.adapter.port(), stray.adapter.name().unwrap_or("the adapter"));
    if port.node().port_count() == 1 || port.plane().is_some() {
        name.to_owned()
    } else {
        format!("{name} port {}", port.number())
    }
}
