//! What a regular fabric's own pattern says is missing or misplaced.

mod adapters;
mod rails;
mod uplinks;

use super::tally::plural;
use super::{Check, Checkup, Exam, Finding, Place, Severity};
use crate::format::NameMap;
use crate::structure::{Host, Structure};
use crate::{Node, Port};

impl Exam<'_> {
    pub(super) fn check_structure(&mut self) {
        let none = NameMap::new();
        let structure =
            Structure::with_names(self.given.whole(), self.given.names.unwrap_or(&none));
        self.check_uplinks(&structure);
        self.check_rails(&structure);
        self.check_adapters(&structure);
        self.check_adapter_names(&structure);
        self.check_self_cables();
    }

    fn check_adapter_names(&mut self, structure: &Structure<'_>) {
        let given = self.given;
        let adapters = given.fabric.cas().filter(|node| !node.is_aggregation_node());
        let is_seen = adapters.map(|node| node.description().is_some());
        self.tally.cover(&[Check::UnnamedAdapter], is_seen, "adapter", "no description is known");

        let unnamed = structure.unnamed_adapters().iter().copied();
        let unnamed = unnamed.filter(|port| given.covers(port.node().guid()));
        let unnamed: Vec<_> = unnamed.filter(|port| port.node().description().is_some()).collect();
        let Some(example) = unnamed.first().and_then(|port| port.node().description()) else {
            return;
        };
        let evidence = format!(
            "no host is named by {}, but a default such as \"{}\"",
            plural(unnamed.len(), "adapter"),
            example.to_string().trim()
        );
        let advice = "give the host its name, and enable the service rdma-ndd of rdma-core on it";
        // They all have one name, so show where they hang.
        let mut places: Vec<_> =
            unnamed.iter().map(|&port| given.port(port.peer().unwrap_or(port))).collect();
        places.sort();
        let finding = Finding::new(Check::UnnamedAdapter, Severity::Info, evidence, advice);
        self.tally.add(finding.affecting(places));
    }

    fn check_self_cables(&mut self) {
        self.tally.looked(&[Check::SelfCable]);
        for link in self.given.fabric.links() {
            let [near, far] = link.ends();
            if near.node() == far.node() && near.node().is_switch() {
                let evidence = match near == far {
                    true => "the port has a loopback plug",
                    false => "the switch is cabled to itself, so the cable carries nothing",
                };
                let advice = "unless it is there for a test, remove it or plug it where it belongs";
                let finding = Finding::new(Check::SelfCable, Severity::Info, evidence, advice);
                self.tally.add(finding.at(self.given.link(link)));
            }
        }
    }

    /// Whether the comparison with what is expected has a finding about this port or, if the port
    /// is not known, about an empty one of the switch.
    fn is_unplugged(&self, switch: Node<'_>, port: Option<u8>) -> bool {
        let fits = |it: &Port<'_>| port.map_or(it.peer().is_none(), |port| it.number() == port);
        let mut known = self.given.vacant.into_iter().chain([&self.unplugged]);
        known.any(|known| switch.ports().filter(fits).any(|port| known.contains(&port.key())))
    }
}

impl Checkup<'_> {
    fn covers_host(&self, host: &Host<'_>) -> bool {
        host.adapters().iter().any(|adapter| self.covers(adapter.port().node().guid()))
    }

    /// A switch, or its port if that is known.
    fn socket(&self, switch: Node<'_>, port: Option<u8>) -> Place {
        Place { port, ..self.node(switch) }
    }
}

/// As `leaf-1 port 7`. Switches that share a name go by their GUIDs.
fn describe<'a>(structure: &Structure<'a>, node: Node<'a>, port: Option<u8>) -> String {
    let mut text = match structure.switch(node) {
        Some(switch) if switch.is_name_shared => node.guid().to_string(),
        Some(switch) if switch.chassis().is_director() && port.is_some() => {
            NameMap::new().short_name(node)
        }
        Some(switch) => switch.name().to_owned(),
        None => node.to_string(),
    };
    text.extend(port.map(|port| format!(" port {port}")));
    text
}
