//! A port as JSON reports name it.

use ibnetdisc::PortKey;
use ibnetdisc::names::Labels;
use ibnetdisc::types::Guid;
use serde::Serialize;

/// A port in a JSON report, with its node's label and GUID.
#[derive(Debug, PartialEq, Serialize)]
pub struct Place {
    pub(crate) name: String,
    guid: Guid,
    pub(crate) port: u8,
}

impl Place {
    /// A port of the fabric that `labels` are of.
    pub fn new(labels: &Labels, port: PortKey) -> Self {
        Self { name: labels.of(port.node()).to_owned(), guid: port.node(), port: port.number() }
    }
}
