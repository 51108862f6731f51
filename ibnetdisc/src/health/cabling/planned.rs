//! The cables, against those of a plan by name.
//!
//! A [`Comparison`] has sorted every cable of the plan and of the fabric into one of its lists.
//! This file only words them, and keeps one rule: **each cable that differs is in exactly one
//! finding, with exactly one step of work, and doing all steps gives the planned fabric.** A cable
//! that could not be checked gets no step. It makes `moved-cable` count as skipped instead, so that
//! the verdict is not healthy.

use foldhash::HashSet;

use super::moves::Moved;
use super::{ADAPTER_ADVICE, CHECKS, MISSING_ADVICE};
use crate::diff::sockets::far_socket;
use crate::fabric::Island;
use crate::health::symptom::CablingSymptom;
use crate::health::{Check, Exam, Finding, Place, Severity};
use crate::plan::Plan;
use crate::plan::compare::{Comparison, EndId, Miswired, Planned, Spot};

/// Devices that are absent with fewer cables than this, and have none to the fabric, are more
/// likely a few stray rows than a device that is off.
const FEWEST_CABLES_OF_A_DEVICE: usize = 4;
const SHOWN_ROWS: usize = 20;

impl<'a> Exam<'a> {
    /// Gives the comparison, unless the plan is of another fabric.
    pub(super) fn check_plan(&mut self, plan: &'a Plan) -> Option<Comparison<'a>> {
        let Some(found) = Comparison::new(plan, self.given.fabric, self.given.name_map()) else {
            self.add_unrelated(plan);
            return None;
        };
        for island in &found.absent {
            self.add_absent(&found, island);
        }
        for cable in &found.missing {
            self.add_missing(&found, cable);
        }
        let moves = Vec::from_iter(found.miswired.iter().map(|one| self.moved(&found, one)));
        self.add_moves(&moves, "move it or, if that is intended, correct the plan");
        self.add_extra(&found);
        self.add_renamed(&found);
        self.add_unclear(&found);
        self.add_unconfirmed(&found);
        self.add_uncovered(&found);
        Some(found)
    }

    fn add_unrelated(&mut self, plan: &Plan) {
        self.tally.skip(&CHECKS, "no device of the plan is in the fabric");
        if plan.is_empty() {
            return;
        }
        let first = plan.cable(0);
        let symptom =
            CablingSymptom::PlanUnrelated { name: first.end(0).name.to_owned(), row: first.row() };
        let advice = "check that the plan is of this fabric; nodes without names need a name map";
        self.tally.add(Finding::new(Check::UnclearPlan, Severity::Info, symptom, advice));
    }

    /// Where the ends of a cable belong. An absent device has only its planned name.
    fn places(&self, found: &Comparison<'_>, cable: &Planned<'_>) -> [Place; 2] {
        cable.spots.map(|spot| match spot {
            Spot::Port(port) => self.given.cable_end(port),
            Spot::Absent(end) => Place { port: found.end(end).number(), ..device(found, end) },
        })
    }

    fn unplug_planned(&mut self, cable: &Planned<'_>) {
        for port in cable.spots.into_iter().filter_map(Spot::port) {
            self.unplug(port);
        }
    }

    /// Completes a finding that is about one lost cable.
    fn of_one_cable(
        &mut self,
        finding: Finding,
        found: &Comparison<'_>,
        cable: &Planned<'_>,
    ) -> Finding {
        self.unplug_planned(cable);
        let ends = self.places(found, cable);
        let sockets = Vec::from_iter(cable.spots.into_iter().filter_map(Spot::port));
        let finding = self.reconnect(finding.at(ends.clone()), ends, &sockets);
        let mut finding = finding.by_row(Some(found.cable(cable.index).row()));
        self.label_absent_ends(&mut finding, found, cable);
        finding
    }

    /// On an absent device, the plan's label is all that is known of a port.
    fn label_absent_ends(
        &self,
        finding: &mut Finding,
        found: &Comparison<'_>,
        cable: &Planned<'_>,
    ) {
        for (spot, place) in cable.spots.into_iter().zip(self.places(found, cable)) {
            if let Spot::Absent(end) = spot
                && let Some(label) = found.end(end).written
            {
                finding.set_label(place, label);
            }
        }
    }

    fn add_missing(&mut self, found: &Comparison<'_>, cable: &Planned<'_>) {
        let symptom = CablingSymptom::CableAbsent { is_planned: true };
        let new = |advice| Finding::new(Check::MissingCable, Severity::Critical, symptom, advice);
        let finding = if cable.spots.iter().any(|spot| spot.port().is_some()) {
            new(MISSING_ADVICE)
        } else {
            new("check that both are on and have these names, then the cable")
                .with([CablingSymptom::BothDevicesAbsent {}])
        };
        let finding = self.of_one_cable(finding, found, cable);
        self.tally.add(finding);
    }

    /// A switch with all that hangs on it, or the adapters of a host, are one finding.
    fn add_absent(&mut self, found: &Comparison<'_>, island: &Island<EndId, Planned<'_>>) {
        let mut cables = Vec::from_iter(island.border().iter().chain(island.inner()));
        cables.sort_by_key(|cable| cable.index);
        if island.border().is_empty() && cables.len() < FEWEST_CABLES_OF_A_DEVICE {
            for cable in cables {
                self.add_missing(found, cable);
            }
            return;
        }
        let [first, others @ ..] = island.nodes() else { return };
        let first = device(found, *first);
        let name = first.name.clone();
        let symptom =
            CablingSymptom::DeviceAbsent { name, devices: others.len(), cables: cables.len() };
        let new = |advice| Finding::new(Check::MissingNode, Severity::Critical, symptom, advice);

        let finding = if let [only] = cables[..] {
            self.of_one_cable(new(ADAPTER_ADVICE), found, only)
        } else {
            let mut affected = Vec::from_iter(others.iter().map(|&end| device(found, end)));
            let live_ports = cables.iter().flat_map(|cable| cable.spots).filter_map(Spot::port);
            affected.extend(live_ports.map(|port| self.given.cable_end(port)));
            // The first row is enough to find the device in the plan.
            let row = found.cable(cables[0].index).row();
            let mut finding = new("check that it is on and has this name, then its cables")
                .at([first.clone()])
                .affecting(affected)
                .with([CablingSymptom::Planned { row }]);
            for cable in cables {
                self.unplug_planned(cable);
                finding = finding.connecting(self.places(found, cable));
                finding.set_row(found.cable(cable.index).row());
                self.label_absent_ends(&mut finding, found, cable);
            }
            finding
        };
        self.tally.add(finding.about(&first.name).weighing(island.nodes().len() as u64));
    }

    fn moved(
        &mut self,
        found: &Comparison<'a>,
        Miswired { planned, present }: &Miswired<'a>,
    ) -> Moved {
        self.unplug_planned(planned);
        let given = self.given;
        let mut obstacles = Vec::new();
        for (spot, &vacated) in planned.spots.iter().zip(present) {
            if let Some(port) = spot.port().filter(|port| found.blocked.contains(port))
                && let Some(far) = far_socket(port)
            {
                // What is in the way stays on the fabric, if it can take the port that comes free.
                let can_swap = vacated.node() == port.node() && found.planned_in(vacated).is_none();
                let free = can_swap.then(|| given.cable_end(vacated));
                obstacles.push((given.cable_end(port), given.cable_end(far), free));
            }
        }
        let mut is = present.map(|port| given.cable_end(port));
        let mut wanted = self.places(found, planned);
        if !present[0].node().is_switch() && present[1].node().is_switch() {
            is.reverse();
            wanted.reverse();
        }
        Moved { present: is, wanted, row: Some(found.cable(planned.index).row()), obstacles }
    }

    fn add_extra(&mut self, found: &Comparison<'_>) {
        for sockets in &found.extra {
            let ends = sockets.map(|port| self.given.cable_end(port));
            let symptom = CablingSymptom::CableUnexpected { is_planned: true };
            let advice = "take it out or, if it is intended, add it to the plan";
            let finding = Finding::new(Check::ExtraCable, Severity::Warning, symptom, advice);
            self.tally.add(finding.at(ends.clone()).removing(ends));
        }
    }

    fn add_renamed(&mut self, found: &Comparison<'_>) {
        for &(end, node) in &found.renamed {
            let (name, row) = (found.end(end).name.to_owned(), found.cable(end.cable()).row());
            let symptom = CablingSymptom::SwitchRenamed { name, row };
            let advice = "correct its name, the plan or the name map";
            let finding = Finding::new(Check::ReplacedNode, Severity::Warning, symptom, advice);
            self.tally.add(finding.at([self.given.device(node)]));
        }
    }

    fn add_unclear(&mut self, found: &Comparison<'_>) {
        let mut rows = found.unclear.iter().take(SHOWN_ROWS).map(|(index, reason)| {
            CablingSymptom::RowUnclear { row: found.cable(*index).row(), reason: reason.clone() }
        });
        let Some(first) = rows.next() else { return };
        self.tally.skip(&[Check::MovedCable], "some rows of the plan are unclear");
        let advice = "correct these rows, whose cables went unchecked; a GUID is always clear";
        let mut finding =
            Finding::new(Check::UnclearPlan, Severity::Warning, first, advice).with(rows);
        if found.unclear.len() > SHOWN_ROWS {
            finding
                .push(CablingSymptom::MoreRowsUnclear { rows: found.unclear.len() - SHOWN_ROWS });
        }
        self.tally.add(finding);
    }

    fn add_unconfirmed(&mut self, found: &Comparison<'_>) {
        let Some(first) = found.unconfirmed.iter().map(|cable| cable.index).min() else { return };
        self.tally.skip(&[Check::MovedCable], "some planned cables could not be confirmed");
        let mut places = Vec::new();
        for cable in &found.unconfirmed {
            // The switch's end is the one that is known.
            let is_switch = |spot: &Spot<'_>| spot.port().is_some_and(|it| it.node().is_switch());
            let side = cable.spots.iter().position(is_switch).unwrap_or(0);
            places.push(self.places(found, cable)[side].clone());
        }
        let symptom =
            CablingSymptom::Unconfirmed { cables: places.len(), row: found.cable(first).row() };
        let advice = "see that those nodes answer, and name them as the plan does or in a name map";
        let finding = Finding::new(Check::Incomplete, Severity::Info, symptom, advice);
        self.tally.add(finding.about("unconfirmed").affecting(places));
    }

    fn add_uncovered(&mut self, found: &Comparison<'a>) {
        if found.uncovered.is_empty() {
            return;
        }
        let (mut places, mut seen) = (Vec::new(), HashSet::default());
        for node in found.uncovered.iter().flatten().map(|port| port.node()) {
            if !found.has_node(node) && seen.insert(node.chassis()) {
                places.push(self.given.device(node));
            }
        }
        let symptom =
            CablingSymptom::Uncovered { cables: found.uncovered.len(), devices: places.len() };
        let advice = "none, if it is meant to cover only part of the fabric";
        let finding = Finding::new(Check::Incomplete, Severity::Info, symptom, advice);
        self.tally.add(finding.about("plan").affecting(places));
    }
}

/// A device that only the plan has.
fn device(found: &Comparison<'_>, end: EndId) -> Place {
    Place { node: None, port: None, name: found.end(end).name.to_owned() }
}
