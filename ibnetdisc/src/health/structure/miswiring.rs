//! `wrong-uplink`.

use super::uplinks::ends;
use crate::health::symptom::{StructureSymptom, Symptom};
use crate::health::{Check, Exam, Finding, Severity};
use crate::structure::Structure;
use crate::structure::loss::{Displacement, Losses, Misspread, SidewaysCable};
use crate::structure::usual::grouped;

const CHECK: Check = Check::WrongUplink;

impl<'a> Exam<'a> {
    pub(super) fn report_miswiring(&mut self, structure: &Structure<'a>, losses: &Losses<'_, 'a>) {
        let given = self.given;
        // All the cables by which one leaf hangs on others are one fault.
        let cause = |it: &SidewaysCable<'_, 'a>| match it.hanging {
            Some(switch) => (Some(switch.node()), None),
            None => (None, Some(it.cable.key())),
        };
        for cables in grouped(losses.sideways.iter().map(|it| (cause(it), it))).into_values() {
            let switches = cables[0].cable.ends().map(|end| structure.switch(end.node()));
            if switches.into_iter().flatten().any(|switch| given.covers_switch(switch)) {
                self.tally.add(self.of_sideways(structure, &cables));
            }
        }
        for displacement in &losses.displacements {
            if given.goes_up_from(structure, displacement.switch) {
                self.tally.add(self.of_displacement(structure, displacement));
            }
        }
        let felt = losses.misspread.iter().filter(|it| given.goes_up_from(structure, it.switch));
        for (tier, switches) in grouped(felt.map(|it| (it.switch.tier().unwrap_or(0), it))) {
            if let Some(finding) = self.of_misspread(structure, &switches) {
                self.tally.add(finding.about(format!("tier-{tier}")));
            }
        }
    }

    fn of_sideways(&self, structure: &Structure<'a>, cables: &[&SidewaysCable<'_, 'a>]) -> Finding {
        let (given, first) = (self.given, cables[0]);
        let [a, b] = first.cable.ends();
        let symptom = match first.hanging {
            Some(switch) => {
                let via = if a.node().chassis() == switch.chassis() { b } else { a };
                let (name, via) =
                    (given.name_of(structure, switch), self.label_port(structure, via));
                StructureSymptom::Hanging { name, via }
            }
            None => {
                StructureSymptom::Sideways { ends: [a, b].map(|it| self.label_port(structure, it)) }
            }
        };
        let (severity, advice) = if cables.iter().all(|it| it.is_to_edge) {
            (
                Severity::Info,
                "none, if its hosts need no more bandwidth; else cable it to the tier above",
            )
        } else {
            (
                Severity::Warning,
                "cable these ports to the tier above, as on the other switches of their tier",
            )
        };
        let others = cables[1..].iter().flat_map(|it| given.link(it.cable.link()));
        let mut finding = Finding::new(CHECK, severity, symptom, advice)
            .at(given.link(first.cable.link()))
            .affecting(others);
        for sideways in cables {
            // Unplugging the only way to a leaf would cut its hosts off.
            if sideways.hanging.is_none() {
                finding = finding.removing(given.link(sideways.cable.link()));
                for uplink in &sideways.displaced {
                    finding = finding.connecting(ends(uplink).map(|end| given.end(end)));
                }
            }
        }
        finding
    }

    fn of_displacement(&self, structure: &Structure<'a>, it: &Displacement<'_, 'a>) -> Finding {
        let given = self.given;
        let [socket, adapter] = it.cable.ends();
        let symptom = StructureSymptom::HostInTheWay {
            host: given.node(adapter.node()).name,
            socket: self.label_port(structure, socket),
            switch: given.name_of(structure, it.switch),
        };
        let advice = "move the host to a host port of its leaf, and plug the uplink in";
        let others = ends(&it.uplink).filter(|end| end.port != Some(socket.connector()));
        Finding::new(CHECK, Severity::Warning, symptom, advice)
            .at(given.link(it.cable.link()))
            .affecting(others.map(|end| given.end(end)))
            .removing(given.link(it.cable.link()))
            .connecting(ends(&it.uplink).map(|end| given.end(end)))
    }

    fn of_misspread(
        &self,
        structure: &Structure<'a>,
        switches: &[&Misspread<'_, 'a>],
    ) -> Option<Finding> {
        let given = self.given;
        let (mut symptoms, mut moves) = (Vec::new(), Vec::new());
        for &(port, wanted) in switches.iter().flat_map(|it| &it.moves) {
            let present = port.peer()?;
            let figures = StructureSymptom::WrongUpper {
                port: self.label_port(structure, port),
                present: self.label_port(structure, present),
                wanted: given.label(structure, wanted),
            };
            symptoms.push(Symptom::at(given.port(port), figures));
            moves.push([given.port(port), given.port(present), given.end(wanted)]);
        }
        let advice = "move the plugs: with uplinks spread unevenly, some routes get less bandwidth";
        let mut symptoms = symptoms.into_iter();
        let places = moves.iter().flat_map(|[near, present, _]| [near.clone(), present.clone()]);
        let mut finding = Finding::new(CHECK, Severity::Warning, symptoms.next()?, advice)
            .with(symptoms)
            .affecting(places);
        for [near, present, wanted] in moves {
            finding = finding.moving([near.clone(), present], [near, wanted]);
        }
        Some(finding)
    }
}
