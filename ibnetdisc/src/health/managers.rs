//! Whether exactly one subnet manager is master, and whether its standby is still there.

use ibmad::wire::smp::{SmInfo, SmState};

use super::symptom::ManagerSymptom;
use super::{Check, Exam, Finding, Managers, Severity, Symptom, addressable};
use crate::types::CapabilityMask;
use crate::{Fabric, Node, Port};

fn claimants(fabric: &Fabric) -> impl Iterator<Item = Port<'_>> {
    let ports = fabric.nodes().flat_map(Node::end_ports);
    ports.filter(|port| port.capability_mask().is_some_and(|m| m.contains(CapabilityMask::IS_SM)))
}

impl Exam<'_> {
    pub(super) fn check_managers(&mut self) {
        const BOTH: [Check; 2] = [Check::NoMasterSm, Check::SeveralMasterSms];
        let (given, fabric) = (self.given, self.given.fabric);
        self.check_standby();
        if given.job.is_some() {
            return self.tally.skip(&BOTH, "only one job was looked at");
        }
        let is_whole = addressable(fabric).all(|port| port.capability_mask().is_some())
            && !fabric.ports().any(Port::is_unexplored);
        if fabric.links().next().is_none() {
            return self.tally.skip(&BOTH, "the fabric has no links");
        }
        if given.managers.is_none() && (!is_whole || claimants(fabric).next().is_some()) {
            return self.tally.skip(&BOTH, "the subnet managers were not asked");
        }
        let answers = given.managers.into_iter().flat_map(Managers::iter);
        let states: Vec<_> = answers
            .filter_map(|(key, answer)| Some((fabric.port(key)?, answer.ok())))
            .map(|(port, info)| (given.port(port), info.map(SmInfo::sm_state)))
            .collect();
        let masters = states.iter().filter(|(_, state)| *state == Some(SmState::MASTER));
        let masters: Vec<_> = masters.map(|(place, _)| place.clone()).collect();
        let has_answered = states.iter().map(|(_, state)| state.is_some());
        if states.is_empty() && is_whole {
            self.tally.looked(&BOTH);
        } else {
            self.tally.cover(&BOTH, has_answered, "manager", "no state is known");
        }
        if masters.len() > 1 {
            let symptom = ManagerSymptom::SeveralMasters { masters: masters.len() };
            let advice =
                "stop all but one; if they do not yield to each other, compare their SM_Keys";
            let finding =
                Finding::new(Check::SeveralMasterSms, Severity::Critical, symptom, advice);
            self.tally.add(finding.affecting(masters));
            return;
        }
        if masters.len() == 1 {
            return;
        }
        // The master may be one that did not answer, or be in a part that was not seen.
        let is_certain = is_whole && states.iter().all(|(_, state)| state.is_some());
        let symptom = ManagerSymptom::NoMaster { managers: states.len(), is_certain };
        let of_each = states.iter().map(|(place, state)| {
            let state = state.map(|state| state.to_string());
            Symptom::at(place.clone(), ManagerSymptom::State { state })
        });
        let severity = if is_certain { Severity::Critical } else { Severity::Warning };
        let advice = "start or restart the subnet manager; until then, new links stay inactive";
        let finding = Finding::new(Check::NoMasterSm, severity, symptom, advice).with(of_each);
        self.is_unmanaged = self.tally.admit(Check::NoMasterSm) && is_certain;
        self.tally.add(finding.affecting(states.into_iter().map(|(place, _)| place)));
    }

    /// Many fabrics have no standby, so only the loss of one is a fault.
    fn check_standby(&mut self) {
        let given = self.given;
        let Some(memory) = given.memory.filter(|memory| memory.has_compared()) else {
            return self.tally.skip(&[Check::NoStandbySm], "there is no earlier look");
        };
        if given.managers.is_none() {
            return self.tally.skip(&[Check::NoStandbySm], "the subnet managers were not asked");
        }
        self.tally.looked(&[Check::NoStandbySm]);
        // Without a master, that is the finding.
        if let Some(port) = memory.lost_standby().filter(|_| memory.master().is_some()) {
            let advice = "start a second subnet manager, or nothing takes over when the master fails; \
                          if one is enough, accept that";
            let symptom = ManagerSymptom::StandbyLost {};
            let finding = Finding::new(Check::NoStandbySm, Severity::Warning, symptom, advice);
            self.tally.add(finding.at([memory.known().place(port)]).about("all"));
        }
    }
}
