//! Who is master, and who stands by.

use std::time::SystemTime;

use ibmad::wire::smp::SmState;

use super::event::Told;
use super::known::Known;
use super::{Event, EventKind, Memory};
use crate::PortKey;
use crate::health::Check;
use crate::survey::Managers;

#[derive(Clone, Debug, Default)]
pub(super) struct KnownManagers {
    pub(super) master: Option<Master>,
    pub(super) standbys: Vec<PortKey>,
    /// The last standby that there was, while there is none and that has not been accepted.
    pub(super) last_standby: Option<PortKey>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(super) struct Master {
    port: PortKey,
    /// It grows while the manager runs.
    activity: u32,
}

impl Memory {
    /// Where a manager last stood by, if now none does.
    pub(in crate::health) fn lost_standby(&self) -> Option<PortKey> {
        self.managers.last_standby
    }

    /// The port of the master at the last look.
    pub(crate) fn master(&self) -> Option<PortKey> {
        self.managers.master.map(|master| master.port)
    }
}

impl KnownManagers {
    /// Takes the answers of a look, and tells what is news.
    pub(super) fn follow(
        &mut self,
        answers: &Managers,
        known: &Known,
        now: SystemTime,
    ) -> Vec<Told> {
        let (mut masters, mut standbys) = (Vec::new(), Vec::new());
        for (port, info) in answers.iter() {
            match info.map(|info| (info.sm_state(), info.act_count())) {
                Ok((SmState::MASTER, activity)) => masters.push(Master { port, activity }),
                Ok((SmState::STANDBY, _)) => standbys.push(port),
                _ => {}
            }
        }
        // Of several masters, the one that is known stays the one that is followed.
        let old = self.master;
        let is_new = |master: &Master| old.is_none_or(|old| old.port != master.port);
        self.master = masters.into_iter().min_by_key(|master| (is_new(master), master.port));

        let mut told = Vec::from_iter(tell_master(old, self.master, known, now));
        let mut tell = |port: PortKey, remark: &str| {
            let event = Event::new(now, EventKind::ManagerChanged, [known.place(port)]);
            told.push(event.saying(remark).explaining(format!("{}:all", Check::NoStandbySm)));
        };
        for &port in self.standbys.iter().filter(|port| !standbys.contains(port)) {
            self.last_standby = Some(port);
            if self.master.is_none_or(|master| master.port != port) {
                tell(port, "no longer stands by");
            }
        }
        for &port in standbys.iter().filter(|port| !self.standbys.contains(port)) {
            tell(port, "stands by");
        }
        if !standbys.is_empty() {
            self.last_standby = None;
        }
        self.standbys = standbys;
        told
    }

    /// Takes it as intended that no manager stands by.
    pub(super) fn accept(&mut self) -> bool {
        self.last_standby.take().is_some()
    }
}

fn tell_master(
    old: Option<Master>,
    new: Option<Master>,
    known: &Known,
    now: SystemTime,
) -> Option<Told> {
    let event = |at: Master| Event::new(now, EventKind::ManagerChanged, [known.place(at.port)]);
    let event = match (old, new) {
        (None, None) => return None,
        (None, Some(new)) => event(new).saying("is master"),
        (Some(old), None) => event(old).saying("is no longer master, and no other is"),
        (Some(old), Some(new)) if old.port != new.port => {
            let old = known.place(old.port);
            let event = event(new).saying(format_args!("is master in place of {}", old.name()));
            event.affecting(vec![old])
        }
        (Some(old), Some(new)) => {
            // The count also wraps round.
            let may_have_wrapped = old.activity >= u32::MAX / 8 * 7;
            if new.activity >= old.activity || may_have_wrapped {
                return None;
            }
            event(new).saying("has restarted")
        }
    };
    Some(event.explaining(format!("{}:all", Check::NoMasterSm)))
}
