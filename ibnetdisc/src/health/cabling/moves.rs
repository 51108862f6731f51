//! Cables that are in other ports than they should be.

use foldhash::HashMap;

use crate::health::symptom::CablingSymptom;
use crate::health::{Check, Exam, Finding, Place, Severity, Symptom};
use crate::plan::Row;

/// One cable. Each end goes from its present place to the wanted one.
pub(super) struct Moved {
    pub(super) present: [Place; 2],
    pub(super) wanted: [Place; 2],
    pub(super) row: Option<Row>,
    /// The cables of unplanned devices that are in the wanted ports, each by that port, its far
    /// end, and a port that is free for it.
    pub(super) obstacles: Vec<(Place, Place, Option<Place>)>,
}

impl Moved {
    /// Where the plug is and where it belongs, if only one is wrong.
    fn plug(&self) -> Option<(&Place, &Place)> {
        let mut wrong = self.present.iter().zip(&self.wanted).filter(|(is, wanted)| is != wanted);
        wrong.next().filter(|_| wrong.next().is_none())
    }

    fn add_to(&self, finding: Finding) -> Finding {
        let finding = finding.moving(self.present.clone(), self.wanted.clone());
        let mut finding = finding.by_row(self.row.clone());
        for (port, far, free) in self.obstacles.iter().cloned() {
            finding.push(Symptom::at(port.clone(), CablingSymptom::InTheWay { peer: far.clone() }));
            finding = match free {
                Some(free) => finding.moving([port, far.clone()], [free, far]),
                None => finding.removing([port, far]),
            };
        }
        finding
    }
}

impl Exam<'_> {
    /// A swap is one finding.
    pub(super) fn add_moves(&mut self, moves: &[Moved], advice: &'static str) {
        let by_plug: HashMap<_, _> = moves.iter().filter_map(|it| Some((it.plug()?, it))).collect();
        for one in moves {
            let swapped = one.plug().and_then(|(is, wanted)| by_plug.get(&(wanted, is)));
            let symptom = match (one.plug(), swapped) {
                // The other of the two reports it.
                (Some((is, wanted)), Some(_)) if wanted < is => continue,
                (Some((is, other)), Some(_)) => {
                    Symptom::at(is.clone(), CablingSymptom::PlugsSwapped { other: other.clone() })
                }
                (Some((is, wanted)), None) => Symptom::at(
                    is.clone(),
                    CablingSymptom::PlugMisplaced { wanted: wanted.clone() },
                ),
                (None, _) => CablingSymptom::CableMisplaced { wanted: one.wanted.clone() }.into(),
            };
            let finding = Finding::new(Check::MovedCable, Severity::Warning, symptom, advice)
                .at(one.present.clone())
                .affecting(swapped.into_iter().flat_map(|other| other.present.clone()));
            let mut finding = one.add_to(finding);
            if let Some(other) = swapped {
                finding = other.add_to(finding);
            }
            self.tally.add(finding);
        }
    }
}
