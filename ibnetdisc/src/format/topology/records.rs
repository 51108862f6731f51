//! Gathers lines into one record for each node.

use ibmad::types::Guid;

use super::line::{self, Cable, Header, Line, Setting};
use super::words::{Word, Words};
use crate::Problem;
use crate::fabric::make_room;
use crate::format::{FormatError, text};

#[derive(Default)]
pub(super) struct Records {
    pub(super) words: Words,
    pub(super) nodes: Vec<NodeRecord>,
    pub(super) cables: Vec<CableRecord>,
    /// The node GUID and port GUID where discovery started.
    pub(super) origin: Option<(Guid, Guid)>,
    pub(super) is_from_sa: bool,
    pub(super) problems: Vec<Problem>,
    /// The sum of the port counts.
    pub(super) ports: usize,
    /// How many lines were taken.
    lines: usize,
    /// Settings that wait for their header, and the line of the first.
    pending: Option<(usize, Settings)>,
}

pub(super) struct NodeRecord {
    pub(super) line: usize,
    pub(super) settings: Settings,
    pub(super) header: Header<Word>,
}

pub(super) struct CableRecord {
    pub(super) line: u32,
    /// The position of the node's record.
    pub(super) node: u32,
    pub(super) cable: Cable<Word>,
}

#[derive(Default)]
pub(super) struct Settings {
    pub(super) vendor_id: Option<u32>,
    pub(super) device_id: Option<u16>,
    pub(super) system_image: Option<Guid>,
    pub(super) node_guid: Option<Guid>,
    pub(super) port_guid: Option<Guid>,
}

impl Records {
    /// Takes the next whole lines.
    pub(super) fn take(&mut self, text: &str) -> Result<(), FormatError> {
        for (number, text) in text::lines(text) {
            let number = self.lines + number;
            let added = line::parse(text).and_then(|line| self.add(number, line));
            added.map_err(|error| error.at_line(number))?;
        }
        self.lines += text.bytes().filter(|&byte| byte == b'\n').count();
        Ok(())
    }

    /// Call it after the last line.
    pub(super) fn close(&mut self) -> Result<(), FormatError> {
        self.words.close();
        self.check_nothing_pending()?;
        if self.nodes.is_empty() { Err(FormatError::no_nodes()) } else { Ok(()) }
    }

    fn add(&mut self, line: usize, content: Line<'_>) -> Result<(), FormatError> {
        match content {
            Line::Title if !self.nodes.is_empty() => {
                return Err(FormatError::invalid("a second topology starts here: keep only one"));
            }
            Line::Title | Line::Other => {}
            Line::Origin { node, port } => self.origin = Some((node, port)),
            Line::FromSa => self.is_from_sa = true,
            Line::Problem(problem) => self.problems.push(*problem),
            Line::Setting(setting) => {
                if !self.pending.get_or_insert((line, Settings::default())).1.add(setting) {
                    self.check_nothing_pending()?;
                }
            }
            Line::Header(header) => {
                let settings = self.pending.take().unwrap_or_default().1;
                self.ports += usize::from(header.port_count);
                let header = header.map(|text| self.words.add(text));
                make_room(&mut self.nodes, 1);
                self.nodes.push(NodeRecord { line, settings, header });
            }
            Line::Cable(cable) => {
                self.check_nothing_pending()?;
                let orphan =
                    || FormatError::invalid("a port line comes before any Switch, Ca or Rt line");
                let node = self.nodes.len().checked_sub(1).ok_or_else(orphan)?;
                let cable = cable.map(|text| self.words.add(text));
                let line = u32::try_from(line).unwrap_or(u32::MAX);
                make_room(&mut self.cables, 1);
                self.cables.push(CableRecord { line, node: node as u32, cable });
            }
        }
        FormatError::check_size(self.nodes.len(), self.ports.max(self.cables.len()))
    }

    fn check_nothing_pending(&self) -> Result<(), FormatError> {
        let Some((line, _)) = self.pending else { return Ok(()) };
        Err(FormatError::invalid("the record that starts here has no Switch, Ca or Rt line")
            .at_line(line))
    }
}

impl Settings {
    /// Whether the setting is the first of its kind. A second means that a header went missing.
    fn add(&mut self, setting: Setting) -> bool {
        match setting {
            Setting::VendorId(id) => self.vendor_id.replace(id).is_none(),
            Setting::DeviceId(id) => self.device_id.replace(id).is_none(),
            Setting::SystemImage(guid) => self.system_image.replace(guid).is_none(),
            Setting::Guids { node, port } => {
                self.port_guid = port;
                self.node_guid.replace(node).is_none()
            }
        }
    }
}
