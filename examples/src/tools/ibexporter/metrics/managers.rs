//! The subnet managers.

use std::fmt;

use ibmad::wire::smp::SmState;
use ibnetdisc::Observation;
use ibnetdisc::names::NameMap;

use super::Writer;
use super::writer::Label;

const STATES: [(SmState, &str); 4] = [
    (SmState::MASTER, "master"),
    (SmState::STANDBY, "standby"),
    (SmState::DISCOVERING, "discovering"),
    (SmState::NOT_ACTIVE, "not-active"),
];

pub(super) fn write(out: &mut Writer<'_>, last: &Observation, names: &NameMap) -> fmt::Result {
    let Some(managers) = last.managers() else { return Ok(()) };
    let (mut facts, mut activity) = (Vec::new(), Vec::new());
    for (key, answer) in managers.iter() {
        let Some(port) = last.fabric().port(key) else { continue };
        let info = answer.ok();
        let state = STATES.iter().find(|(state, _)| info.is_some_and(|it| it.sm_state() == *state));
        let place = [("node_guid", Label::from(key.node())), ("port", key.number().into())];
        facts.push([
            place[0],
            place[1],
            ("node", Label::Text(names.name(port.node()))),
            ("state", state.map_or("unknown", |&(_, word)| word).into()),
            ("priority", info.map(|info| info.priority()).into()),
        ]);
        if let Some(info) = info {
            activity.push((place, u64::from(info.act_count()).into()));
        }
    }
    let counts = STATES.map(|(state, word)| {
        let answers = managers.iter().filter_map(|(_, answer)| answer.ok());
        ([("state", word.into())], answers.filter(|info| info.sm_state() == state).count())
    });
    out.gauges("infiniband_subnet_managers", "How many subnet managers are in a state.", counts)?;
    out.facts("infiniband_subnet_manager_info", "A port that runs a subnet manager.", facts)?;
    let help = "A subnet manager's count of its own work. It starts again with the manager.";
    out.counters("infiniband_subnet_manager_activity", help, activity)
}
