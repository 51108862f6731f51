//! Modules, switches and firmware as a spreadsheet.

use std::io::{self, Write};

use foldhash::HashSet;

use super::{Module, NodePhy, PhyReadings, PortPhy};
use crate::Fabric;
use crate::names::NameMap;
use crate::plan::sheet::Writer;
use crate::types::Guid;

const TITLES: [&str; 18] = [
    "Device",
    "Port",
    "Peer device",
    "Peer port",
    "Vendor",
    "Part",
    "Serial",
    "Revision",
    "Type",
    "Form",
    "Technology",
    "Length (m)",
    "Module firmware",
    "Device firmware",
    "PSID",
    "GUID",
    "Peer GUID",
    "Product",
];

impl PhyReadings {
    /// Writes a header, and a row for each port with a module: where it leads, the module, and the
    /// firmware of its node. Then comes a row without a port for each switch, with its own part and
    /// serial number, and for each other node that showed no module.
    ///
    /// A cell that a spreadsheet would take for a formula gets an apostrophe in front.
    pub fn write_inventory(
        &self,
        fabric: &Fabric,
        names: &NameMap,
        out: impl Write,
    ) -> io::Result<()> {
        let name = |guid| Some(names.short_name(fabric.node(guid)?));
        let row = |guid: Guid, port: Option<&PortPhy>| {
            let peer = port.and_then(|port| fabric.port(port.key())?.peer());
            let peer_guid = peer.map(|peer| peer.node().guid());
            let module = port.and_then(|port| port.module.as_deref());
            let of_module = |field: fn(&Module) -> Option<String>| module.and_then(field);
            let of_node = |field: fn(&NodePhy) -> Option<String>| self.node(guid).and_then(field);
            let of_box = |field| of_node(field).filter(|_| port.is_none());
            let cells: [_; TITLES.len()] = [
                name(guid),
                port.map(|port| port.port.to_string()),
                peer_guid.and_then(name),
                peer.map(|peer| peer.number().to_string()),
                of_module(|it| it.vendor.clone()),
                of_module(|it| it.part.clone()).or(of_box(|it| it.part.clone())),
                of_module(|it| it.serial.clone()).or(of_box(|it| it.serial.clone())),
                of_module(|it| it.revision.clone()).or(of_box(|it| it.revision.clone())),
                of_module(|it| Some(it.kind.to_string()))
                    .or(of_box(|it| is_labelled(it).then(|| "switch".to_owned()))),
                of_module(|it| (it.form != super::UNKNOWN_FORM).then(|| it.form.to_string())),
                of_module(|it| it.technology.clone()),
                of_module(|it| it.length_metres.map(|metres| metres.to_string())),
                of_module(|it| it.firmware.clone()),
                of_node(|it| it.firmware.clone()),
                of_node(|it| it.psid.clone()),
                Some(guid.to_string()),
                peer_guid.map(|guid| guid.to_string()),
                of_box(|it| it.product.clone()),
            ];
            cells.map(Option::unwrap_or_default)
        };
        let mut sheet = Writer::new(out);
        sheet.row(TITLES.map(str::to_owned))?;
        let mut listed = HashSet::default();
        for port in self.ports().filter(|port| port.module.is_some()) {
            listed.insert(port.guid);
            sheet.row(row(port.guid, Some(port)))?;
        }
        for node in self.nodes().filter(|node| is_labelled(node) || !listed.contains(&node.guid)) {
            sheet.row(row(node.guid, None))?;
        }
        sheet.finish()
    }
}

/// Only switches have a label.
fn is_labelled(node: &NodePhy) -> bool {
    node.part.is_some() || node.serial.is_some()
}
