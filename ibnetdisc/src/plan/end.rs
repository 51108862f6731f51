//! One end of a planned cable: a device and a port, as people write them.

use std::borrow::Cow;
use std::fmt;

use super::label::{Label, cage_port, is_adapter};
use crate::names::spelling::{as_guid, loose, node_without_domain};
use crate::names::{host_and_adapter, short_name};
use crate::types::Text;
use crate::{Node, Port};

/// It prints as `leaf-1 port 7`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct End<'a> {
    /// The device, with the adapter or chip that the port's cell may name.
    pub(crate) name: &'a str,
    pub(super) label: Label,
    /// The port as the plan writes it, if that is a label on the box, such as `1/25/2`.
    pub(crate) written: Option<&'a str>,
}

/// Text from a file, safe to print and with single spaces.
pub(super) fn clean(text: &str) -> Cow<'_, str> {
    let text = text.trim();
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b" -_./:;".contains(&byte);
    if text.bytes().all(is_plain) && !text.contains("  ") {
        return text.into();
    }
    let text = Vec::from_iter(text.split_whitespace()).join(" ");
    Text::from(text.as_str()).to_string().into()
}

impl<'a> End<'a> {
    /// The port's number, if that is how the plan gives it.
    pub(crate) fn number(self) -> Option<u8> {
        if let Label::Number(number) = self.label { Some(number) } else { None }
    }

    /// The host and its adapter, if the name has both.
    pub(super) fn host_and_adapter(self) -> Option<(&'a str, &'a str)> {
        let (host, adapter) = host_and_adapter(self.name)?;
        Some((host, adapter.filter(|adapter| is_adapter(adapter))?))
    }

    /// The host or chassis that the device is part of, or else the device, in any spelling.
    pub(super) fn housing(self) -> String {
        let short = short_name(self.name);
        let name = match self.host_and_adapter() {
            Some((host, _)) => host,
            None => short.split('/').next().unwrap_or_default(),
        };
        loose(&node_without_domain(name))
    }

    /// Whether some fabric could show the two to be one port.
    pub(super) fn may_be(self, other: Self) -> bool {
        let [a, b] = [self, other].map(|end| loose(&node_without_domain(&short_name(end.name))));
        let is_one_a_guid = as_guid(self.name).is_some() != as_guid(other.name).is_some();
        // A host's port 2 may be its second adapter, whatever that one's port is.
        let is_one_a_part = a != b && (self.housing() == b || other.housing() == a);
        is_one_a_part || (self.label.may_be(other.label) && (a == b || is_one_a_guid))
    }

    /// The port that is meant, given the node.
    pub(super) fn port_of<'f>(self, node: Node<'f>) -> Result<Port<'f>, String> {
        let number = match self.label {
            Label::Number(number) => Some(number),
            Label::Path(path) => cage_port(path, node),
            Label::Unstated if node.is_switch() => {
                return Err(format!("{} is a switch, and needs a port", self.name));
            }
            Label::Unstated => {
                Some(node.ports().find(|port| port.peer().is_some()).map_or(1, Port::number))
            }
            Label::Panel { .. } => return Err(self.needs_chip()),
        };
        let port = number.filter(|&number| number != 0).and_then(|number| node.port(number));
        port.ok_or_else(|| format!("there is no {self}: its last port is {}", node.port_count()))
    }

    pub(super) fn needs_chip(self) -> String {
        format!("{self} does not say which chip it is on, as L01/U1/P3 does")
    }
}

impl fmt::Display for End<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.number(), self.written) {
            (Some(number), _) => write!(f, "{} port {number}", self.name),
            (None, Some(written)) => write!(f, "{} port {written}", self.name),
            (None, None) => f.write_str(self.name),
        }
    }
}
