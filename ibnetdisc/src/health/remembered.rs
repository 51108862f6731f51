//! What a monitor, which remembers, adds to a checkup and takes out of it.

use std::collections::hash_map::Entry;
use std::collections::{HashMap, HashSet};

use super::{Check, Checkup, Finding, Place, Report, Severity, silence};
use crate::format::NameMap;
use crate::types::{Guid, Text};
use crate::{Fabric, Node, PortKey};

/// Whether nothing beyond the local port was seen.
pub(crate) fn is_blind(fabric: &Fabric) -> bool {
    silence::blindness(fabric).is_some()
}

impl<'a> Checkup<'a> {
    /// Names the ports whose missing cables are reported already.
    pub(crate) fn vacant(self, ports: &'a HashSet<PortKey>) -> Self {
        Self { vacant: Some(ports), ..self }
    }
}

impl Place {
    /// What a checkup calls a node.
    pub(crate) fn name_of(node: Node<'_>, mapped: Option<Text<'_>>) -> String {
        Self::named(node, mapped.or(node.description())).name
    }

    pub(crate) fn remembered(node: Guid, port: Option<u8>, name: &str) -> Self {
        Self { node: Some(node), port, name: name.to_owned() }
    }
}

impl Finding {
    pub(crate) fn remembered(
        check: Check,
        severity: Severity,
        evidence: String,
        advice: &'static str,
    ) -> Self {
        Self::new(check, severity, evidence, advice)
    }

    /// Puts each of these cables on the work list.
    pub(crate) fn reconnecting(self, cables: impl IntoIterator<Item = [Place; 2]>) -> Self {
        cables.into_iter().fold(self, Self::connecting)
    }

    pub(crate) fn with_reseating(self) -> Self {
        self.reseating()
    }

    /// The first evidence alone, with a remark.
    pub(crate) fn recalled(&self, remark: &str) -> Self {
        let first = self.evidence.iter().take(1).map(|first| format!("{first}{remark}"));
        Self { evidence: first.collect(), ..self.clone() }
    }

    /// Calls its nodes as a checkup with these names does.
    pub(crate) fn renamed(mut self, fabric: &Fabric, names: &NameMap) -> Self {
        for place in self.ends.iter_mut().chain(&mut self.affected) {
            if let Some(node) = place.node.and_then(|guid| fabric.node(guid))
                && let Some(name) = names.get(node.guid())
            {
                place.name = Place::name_of(node, Some(name));
            }
        }
        self
    }

    /// Gives it other ends, and leaves its id.
    pub(crate) fn set_ends(&mut self, ends: Vec<Place>) {
        self.ends = ends;
    }
}

impl Report {
    /// The same findings, from a time since which the fabric has been out of sight.
    pub(crate) fn outdated(&self, cause: impl ToString) -> Self {
        Self { blindness: Some(cause.to_string()), ..self.clone() }
    }

    pub(crate) fn retain(&mut self, keep: impl FnMut(&mut Finding) -> bool) {
        self.findings.retain_mut(keep);
    }

    /// Makes one finding of those that have one cause, led by the worst.
    pub(crate) fn merge(&mut self, cause: impl Fn(&Finding) -> Option<String>) {
        let mut leads = HashMap::new();
        for finding in std::mem::take(&mut self.findings) {
            match cause(&finding).map(|cause| leads.entry(cause)) {
                Some(Entry::Occupied(lead)) => {
                    let lead: &mut Finding = &mut self.findings[*lead.get()];
                    if lead.check != finding.check {
                        lead.work.append(finding.work);
                    }
                    lead.evidence.extend(finding.evidence);
                }
                vacant => {
                    vacant.map(|slot| slot.or_insert(self.findings.len()));
                    self.findings.push(finding);
                }
            }
        }
    }
}
