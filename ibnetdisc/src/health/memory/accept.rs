//! Takes a loss as intended, or the past of a cable as mended.

use super::known::Loss;
use super::{Fault, Memory, Repeats};
use crate::PortKey;
use crate::health::symptom::Figures;
use crate::health::{Check, Finding, Place};

/// The checks whose findings are about the past, or about a loss.
const ACCEPTABLE: [Check; 12] = [
    Check::MissingNode,
    Check::MissingCable,
    Check::MissingSwitch,
    Check::MissingUplink,
    Check::MissingAdapter,
    Check::NoAnswer,
    Check::NoStandbySm,
    Check::SwitchRebooting,
    Check::LinkFlap,
    Check::HighBer,
    Check::CounterGrowing,
    Check::CounterThreshold,
];

impl Memory {
    /// Takes a loss as intended, or the past flaps and errors of a cable as mended, its totals too.
    /// The fault with this [id](Fault::id) then closes with the next look, unless it has other
    /// symptoms. The acceptance of a loss ends when the thing returns.
    ///
    /// Gives whether there was any such thing to accept. There is none in a fault that the next
    /// look would find again, such as a slow link, a stuck counter or a cable that a plan lists.
    pub fn accept(&mut self, id: &str) -> bool {
        let mut faults = self.faults.open.iter().chain(&self.faults.pending);
        let fault = faults.find(|fault| fault.id().eq_ignore_ascii_case(id));
        let finding = fault.map(Fault::finding).cloned();
        if finding.as_ref().is_some_and(|finding| !is_acceptable(finding)) {
            return false;
        }
        let id = id.to_lowercase();
        if let Some(cable) = id.strip_prefix("cable:") {
            return cable.parse().is_ok_and(|cable| self.accept_cable(cable));
        }
        if id.starts_with("node:") && self.accept_switch(&id) {
            return true;
        }
        match finding {
            Some(finding) if finding.check() == Check::NoStandbySm => self.managers.accept(),
            Some(finding) if finding.check() != Check::NoAnswer => self.retire_ports(&finding),
            _ => false,
        }
    }

    fn accept_cable(&mut self, cable: PortKey) -> bool {
        let mut has_accepted = false;
        for link in self.known.links.values_mut().filter(|link| link.cable() == cable) {
            // A node that hangs on a link that is up is found by every look.
            if link.lost.is_some_and(|loss| loss.is_silent) {
                return false;
            }
            has_accepted |= accept_loss(&mut link.lost);
            has_accepted |= forgive(&mut link.downs_mut().flaps);
            for counts in &mut link.counts {
                has_accepted |= counts.accept();
            }
            for end in link.ends {
                has_accepted |= self.bit_errors.accept(end);
            }
        }
        has_accepted
    }

    fn accept_switch(&mut self, id: &str) -> bool {
        let known = &self.known;
        let mut nodes = Vec::new();
        for cause in known.lost_switches() {
            if cause.switches().first().is_some_and(|&chip| known.switch_id(chip) == id) {
                nodes.extend(cause.nodes());
            }
        }
        let rebooting = known.nodes.iter().filter(|(_, node)| !node.reboots.is_empty());
        nodes.extend(rebooting.map(|(&chip, _)| chip).filter(|&it| known.switch_id(it) == id));
        let mut has_accepted = false;
        for guid in nodes {
            if let Some(node) = self.known.nodes.get_mut(&guid) {
                has_accepted |= accept_loss(&mut node.gone) | forgive(&mut node.reboots);
            }
        }
        has_accepted
    }

    /// A loss from before the first look is known only by the empty ports that its finding names.
    fn retire_ports(&mut self, finding: &Finding) -> bool {
        let mut has_retired = false;
        for port in finding.places().filter_map(Place::key) {
            if self.known.link_in(port).is_none_or(|link| link.is_lost()) {
                has_retired |= self.retired.insert(port);
            }
        }
        has_retired
    }
}

fn is_acceptable(finding: &Finding) -> bool {
    let is_planned =
        finding.symptoms().iter().any(|it| matches!(it.figures(), Figures::Cabling(_)));
    ACCEPTABLE.contains(&finding.check()) && !is_planned
}

/// Gives whether there was a loss that had not been accepted.
fn accept_loss(loss: &mut Option<Loss>) -> bool {
    loss.as_mut().is_some_and(|loss| !std::mem::replace(&mut loss.is_accepted, true))
}

/// Gives whether they were a fault.
fn forgive(repeats: &mut Repeats) -> bool {
    std::mem::take(repeats).is_fault()
}
