//! When the subnet manager's view may stand in for a monitor's first discovery.
//!
//! The next look is a discovery, and whatever the view had wrong or lacked would then seem to have
//! just happened. So the view is taken only if there is no sign that a discovery would differ.

use std::sync::Arc;
use std::time::SystemTime;

use super::{EventKind, Settings};
use crate::health::{Check, Checkup, Memory, is_blind};
use crate::{Fabric, Port};

/// Faults that the SA's tables cannot show, and that would therefore seem to be mended.
const HIDDEN: [Check; 3] = [Check::DuplicateGuid, Check::DuplicateLid, Check::NoAnswer];

/// What the SA's fabric has to agree with.
pub(super) struct SaCheck {
    pub(super) settings: Arc<Settings>,
    pub(super) memory: Memory,
    pub(super) now: SystemTime,
}

impl SaCheck {
    /// Why the SA need not even be asked.
    pub(super) fn before_asking(&self) -> Result<(), String> {
        if self.settings.security_interval.is_some() {
            return Err("it does not show the keys of the ports".to_owned());
        }
        let mut checks = self.memory.faults().iter().map(|fault| fault.finding().check());
        match checks.find(|check| HIDDEN.contains(check)) {
            Some(check) => Err(format!("it cannot show whether {check} still holds")),
            None => Ok(()),
        }
    }

    /// Gives `fabric` back, or why the devices have to be asked.
    pub(super) fn pass(mut self, fabric: Fabric) -> Result<Fabric, String> {
        if let Some(problem) = fabric.problems().next() {
            return Err(format!("it is incomplete: {problem}"));
        }
        if fabric.origin().is_none() || is_blind(&fabric) {
            return Err("it has no link from the local port".to_owned());
        }
        if self.settings.asks_vendor && fabric.ports().any(Port::may_be_fdr10) {
            return Err("it cannot tell FDR10 from QDR".to_owned());
        }
        if self.memory.is_empty() {
            return Ok(fabric);
        }
        // The manager may be behind, so only the devices can say that something has changed.
        let checkup = Checkup::new(&fabric).names(&*self.settings.names).ignore(Check::all());
        let (_, events) = self.memory.judge(checkup, self.now);
        let is_of_checks =
            |kind| matches!(kind, EventKind::FindingOpened | EventKind::FindingClosed);
        match events.iter().find(|event| !is_of_checks(event.kind)) {
            Some(event) => Err(format!("it differs from what is remembered: {event}")),
            None => Ok(fabric),
        }
    }
}
