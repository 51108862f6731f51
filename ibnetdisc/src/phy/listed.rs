//! Readings that no sweep gave: the cables that a file lists, and a part of other readings.

use super::PhyReadings;
#[cfg(feature = "look")]
use super::{Module, PortPhy};
#[cfg(feature = "look")]
use crate::{Port, PortKey};

/// The form of a module of which a file does not tell it. No firmware has this code.
pub(crate) const UNKNOWN_FORM: super::FormFactor = super::FormFactor::new(u8::MAX);

impl PhyReadings {
    /// Readings that have nothing but the module in each of these ports.
    #[cfg(feature = "look")]
    pub(crate) fn of_modules(modules: Vec<(Port<'_>, Module)>) -> Self {
        let mut readings = Self::default();
        for (port, module) in modules {
            if readings.port(port.key()).is_none() {
                readings.add_port(PortPhy { module: Some(Box::new(module)), ..PortPhy::new(port) });
            }
        }
        readings
    }

    /// Whether they only name cables, and no register was ever asked for.
    pub(crate) fn list_only_modules(&self) -> bool {
        let has_errors = self.ports().any(|port| port.errors.is_some());
        self.time.is_none() && self.ports().len() > 0 && !has_errors
    }

    /// What they hold of the ports that `is_wanted` accepts. Port 0 stands for a node.
    #[cfg(feature = "look")]
    pub(crate) fn of_ports(&self, is_wanted: impl Fn(PortKey) -> bool) -> Self {
        let mut part = Self::default();
        for node in self.nodes().filter(|node| is_wanted(PortKey::new(node.guid, 0))) {
            part.add_node(node.clone());
        }
        for port in self.ports().filter(|port| is_wanted(port.key())) {
            part.add_port(port.clone());
        }
        part.failures = self.failures.iter().filter(|it| is_wanted(it.0)).cloned().collect();
        part.time = self.time;
        part
    }
}
