//! Keeps work to what a technician can touch: whole cables, and none inside a box.

use super::{BOARD_ADVICE, Step};
use crate::diff::sockets::socket;
use crate::health::{Checkup, Finding, Place};
use crate::{Fabric, Node, Port};

impl Checkup<'_> {
    /// A node as a technician knows it: the planes of an XDR switch have the name of their box.
    pub(in crate::health) fn device(&self, node: Node<'_>) -> Place {
        let place = self.node(node);
        if node.is_switch() && node.chassis().has_planes() {
            return Place { name: self.name_map().chassis_name(node.chassis()), ..place };
        }
        place
    }

    /// A [socket], on such a device.
    pub(in crate::health) fn cable_end(&self, socket: Port<'_>) -> Place {
        Place { port: Some(socket.number()), ..self.device(socket.node()) }
    }
}

impl Finding {
    /// Moves each step from a plane's ports to the sockets of its cable, so that the work list has
    /// one task for all planes. A step for a link inside a chassis is dropped.
    pub(in crate::health) fn keep_to_cables(&mut self, given: &Checkup<'_>) {
        let (fabric, had_work) = (given.whole(), !self.work.0.is_empty());
        self.work.0.retain(|step| !is_inside_a_box(step, fabric));
        if had_work && self.work.0.is_empty() {
            self.advice = BOARD_ADVICE.into();
        }
        for step in &mut self.work.0 {
            for place in step.present.iter_mut().chain(&mut step.wanted) {
                if let Some(port) = place.key().and_then(|key| fabric.port(key)) {
                    *place = given.cable_end(socket(port));
                }
            }
        }
    }
}

fn is_inside_a_box(step: &Step, fabric: &Fabric) -> bool {
    let node = |place: &Place| fabric.node(place.node?);
    match step.ends() {
        [a, b] => node(a).zip(node(b)).is_some_and(|(a, b)| a != b && a.chassis() == b.chassis()),
        [end] => end.key().and_then(|key| fabric.port(key)).is_some_and(|port| !port.takes_cable()),
        _ => false,
    }
}
