//! Tells files apart by their content.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use super::scan::Scanner;
use super::{cache, link_info, net_dump, ports, save, subnet_list, text, topology};

/// The name of the format of a saved look. It also stands in the header of its gzip file.
pub(crate) const LOOK: &str = "ibnetdisc-look";

/// The text formats of a saved fabric.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Format {
    Topology,
    Ports,
    Json,
    LinkInfo,
    SubnetList,
    NetDump,
}

impl Format {
    /// In a terminal's log of several commands, the formats that say more win.
    pub(super) fn of(text: &str) -> Option<Self> {
        let first = |test: fn(&str) -> Option<Self>| text::lines(text).find_map(|(_, it)| test(it));
        let rich = first(|line| match line {
            _ if topology::starts_record(line) => Some(Self::Topology),
            _ if ports::is_row(line) && line.contains("0x") => Some(Self::Ports),
            _ => opens_json(line).then_some(Self::Json),
        });
        rich.or_else(|| {
            first(|line| match line {
                _ if link_info::is_row(line) => Some(Self::LinkInfo),
                _ if net_dump::is_header(line) => Some(Self::NetDump),
                _ => subnet_list::is_row(line).then_some(Self::SubnetList),
            })
        })
    }
}

/// Tells the start of a JSON object from a prompt such as `{root@host}`.
pub(super) fn opens_json(line: &str) -> bool {
    let rest = line.strip_prefix('{').map(str::trim_start);
    rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('"'))
}

/// Whether [`save`](super::save) at `path` would replace a saved fabric, whole or damaged.
///
/// Only the start of the file is read. A program asks this before it writes a report.
pub fn holds_fabric(path: impl AsRef<Path>) -> bool {
    const START: u64 = 256 << 10;
    let path = path.as_ref();
    let mut start = Vec::new();
    let read = || File::open(path)?.take(START).read_to_end(&mut start);
    if !save::is_plain_file(path) || { read }().is_err() {
        return false;
    }
    let holds_fabric = |text: &str| match Format::of(text) {
        Some(Format::Json) => text.contains("\"ibnetdisc-snapshot\""),
        Some(_) => !is_comparison(text),
        None => false,
    };
    let is_look = start.get(10..).is_some_and(|comment| comment.starts_with(LOOK.as_bytes()));
    is_look
        || start.starts_with(&cache::MAGIC)
        || text::decode(&start).is_ok_and(|text| holds_fabric(&text))
}

pub(super) const COMPARISON: &str = "the output of `--diff`";

/// Whether lines of a fabric are marked as old or new.
pub(super) fn is_comparison(text: &str) -> bool {
    let mut marked = text::lines(text).filter_map(|(_, line)| line.strip_prefix(['<', '>']));
    marked.any(|line| {
        let line = line.trim_start();
        let is_port = line.starts_with('[') && line.contains("\"[");
        is_port
            || line.starts_with("numports")
            || topology::starts_record(line)
            || link_info::is_row(line)
    })
}

/// How a line starts, what else it holds, and what such a file is. Letter case does not matter.
const SIGNS: [(&str, &str, &str); 27] = [
    ("", "dump_ucast_routes", "a dump of forwarding tables"),
    ("Unicast lids", "", "a dump of forwarding tables"),
    ("Multicast mlids", "", "a dump of multicast tables"),
    ("LID", ": out port(s)", "a dump of multicast tables"),
    ("Switch: guid", "", "OpenSM's table of hop counts"),
    ("", "] 0x03 -> ", "OpenSM's log"),
    ("CA '", "", "the output of `ibstat`"),
    ("Infiniband device '", "", "the output of `ibstatus`"),
    ("hca_id:", "", "the output of `ibv_devinfo`"),
    ("# Port", "counters:", "the output of `perfquery`"),
    ("# ", " info: ", "the output of `smpquery`"),
    ("", "record dump:", "the output of `saquery`"),
    ("Errors for ", "", "the output of `ibqueryerrors`"),
    ("## Summary:", "", "the output of `ibqueryerrors`"),
    ("From ", "portnum", "the output of `ibtracert`"),
    ("Switch", " ports ", NODE_LIST),
    ("Ca", " ports ", NODE_LIST),
    ("START_NODES", "", "ibdiagnet's database"),
    ("SwitchName=", "", "Slurm's topology.conf"),
    ("", "startdevice", "a cabling plan"),
    ("", "start device", "a cabling plan"),
    ("P", "-> ", "a cabling plan"),
    ("# HELP ", "", "a page of Prometheus metrics"),
    ("<!doctype html", "", "a web page"),
    ("digraph ", "{", "a graph for Graphviz"),
    ("graph ", "{", "a graph for Graphviz"),
    ("0x", " \"", "a node-name map"),
];

const NODE_LIST: &str = "a list of nodes without their links";

/// What a file is that operators keep beside their saved fabrics, as in "this is ...".
pub(crate) fn recognise(text: &str) -> Option<&'static str> {
    let by_line = |line: &str| {
        let lower = line.to_ascii_lowercase();
        let fits =
            |(start, part, _): &&(&str, &str, _)| Scanner(line).eat(start) && lower.contains(part);
        SIGNS.iter().find(fits).map(|&(.., what)| what)
    };
    let known = text::lines(text).take(200).find_map(|(_, line)| by_line(line));
    known.or_else(|| is_comparison(text).then_some(COMPARISON))
}
