//! Which columns hold the ends of a cable.
//!
//! A title names an end's device or port with a word for the side and one for the thing, in either
//! order, as `StartDevice`, `Port (to)` and `side_a_name` do. In NVIDIA's point-to-point sheet the
//! titles name no side, and come once for each end.

use csv::StringRecord;

use crate::format::FormatError;
use crate::plan::end::clean;

/// The titles that we write, and ask for.
pub(super) const TITLES: [&str; 4] = ["StartDevice", "StartPort", "EndDevice", "EndPort"];

const SIDES: [&[&str]; 2] = [
    &["start", "source", "src", "from", "local", "a", "sidea", "aside", "aend", "switch", ""],
    &[
        "end",
        "destination",
        "dest",
        "dst",
        "to",
        "remote",
        "peer",
        "b",
        "sideb",
        "bside",
        "bend",
        "z",
        "sidez",
        "zside",
        "zend",
        "host",
    ],
];
const THINGS: [&[&str]; 2] = [
    &[
        "device",
        "devicename",
        "node",
        "nodename",
        "name",
        "switch",
        "host",
        "hostname",
        "system",
        "systemname",
        "",
    ],
    &["port", "portnumber", "portnum", "portname", "interface", "termination", "hcaport"],
];
/// The titles of NetBox and Nautobot that those words would get wrong or miss, with their roles.
const OWN_TITLES: [(&str, usize); 4] =
    [("sideaname", 1), ("sidebname", 3), ("terminationaparent", 0), ("terminationbparent", 2)];
const SPEEDS: [&str; 9] = [
    "speed",
    "rate",
    "linkspeed",
    "linkrate",
    "activespeed",
    "cablespeed",
    "portspeed",
    "datarate",
    "bandwidth",
];
const WIDTHS: [&str; 3] = ["width", "linkwidth", "activewidth"];
/// The columns that may say that a cable is not for InfiniBand.
const KINDS: [&str; 5] = ["protocol", "sideatype", "sidebtype", "type", "cabletype"];

const MAX_COLUMNS: usize = 256;
const MAX_TITLE: usize = 64;
const SHOWN_TITLES: usize = 24;

pub(super) struct Header {
    /// The column for each of the [`TITLES`].
    pub(super) ends: [usize; 4],
    /// The columns of a link's width and speed.
    pub(super) rates: Vec<usize>,
    pub(super) kinds: Vec<usize>,
    /// The titled columns that a row carries along: all but the devices.
    pub(super) carried: Vec<(usize, String)>,
}

/// For each of the [`TITLES`], the columns that may be it, each with how plainly it says so.
type Candidates = [Vec<(usize, usize)>; 4];

impl Header {
    /// `None` if the record is no header at all.
    pub(super) fn parse(record: &StringRecord) -> Option<Result<Self, FormatError>> {
        let mut candidates = Candidates::default();
        for (column, title) in record.iter().enumerate() {
            if let Some((rank, role)) = role(title) {
                candidates[role].push((rank, column));
            }
        }
        if let Some(ends) = repeated(&candidates) {
            return Some(Self::with_ends(record, ends));
        }
        let found = candidates.iter().filter(|columns| !columns.is_empty()).count();
        (found >= 3).then(|| Self::with_ends(record, choose(record, &candidates)?))
    }

    fn with_ends(record: &StringRecord, ends: [usize; 4]) -> Result<Self, FormatError> {
        let mut carried: Vec<(usize, String)> = Vec::new();
        for column in (0..record.len()).filter(|&column| column != ends[0] && column != ends[2]) {
            let title = shown(&record[column]);
            if title.is_empty() {
                continue;
            } else if carried.len() == MAX_COLUMNS {
                let cause = format!("the header is over the limit of {MAX_COLUMNS} columns");
                return Err(FormatError::invalid(cause));
            }
            // Each end may have a column for its rack, with one title.
            let names =
                (1..).map(|n| if n == 1 { title.clone() } else { format!("{title} ({n})") });
            let mut free = names.filter(|name| carried.iter().all(|(_, known)| known != name));
            let name = free.next().unwrap_or_default();
            carried.push((column, name));
        }
        let titled = |titles: &[&str]| -> Vec<usize> {
            // A unit may follow, as in `Speed (Gb/s)`.
            let word =
                |column: usize| letters(record[column].split(['(', '[']).next().unwrap_or(""));
            carried.iter().map(|it| it.0).filter(|&it| titles.contains(&&*word(it))).collect()
        };
        let rates = [titled(&WIDTHS), titled(&SPEEDS)];
        let rates = rates.iter().filter_map(|columns| columns.first().copied()).collect();
        Ok(Self { ends, rates, kinds: titled(&KINDS), carried })
    }
}

/// The columns of a header whose titles name no side: two ports, each after its device.
fn repeated(candidates: &Candidates) -> Option<[usize; 4]> {
    let [first_devices, ports, second_devices, second_ports] = candidates;
    let (&[(_, first), (_, second)], []) = (&ports[..], &second_ports[..]) else { return None };
    let devices = first_devices.iter().chain(second_devices).map(|&(_, column)| column);
    let last_in =
        |columns: std::ops::Range<usize>| devices.clone().filter(|it| columns.contains(it)).max();
    Some([last_in(0..first)?, first, last_in(first..second)?, second])
}

fn choose(record: &StringRecord, candidates: &Candidates) -> Result<[usize; 4], FormatError> {
    let mut ends = [0; 4];
    for (role, (columns, wanted)) in candidates.iter().zip(TITLES).enumerate() {
        let best = columns.iter().map(|&(rank, _)| rank).max();
        let mut best = columns.iter().filter(|(rank, _)| Some(*rank) == best);
        ends[role] = match (best.next(), best.next()) {
            (Some(&(_, column)), None) => column,
            (Some(&(_, a)), Some(&(_, b))) => {
                let (a, b) = (shown(&record[a]), shown(&record[b]));
                let cause = format!("both `{a}` and `{b}` may be the {wanted}: rename one");
                return Err(FormatError::invalid(cause));
            }
            _ => {
                let cause = format!("the header has no {wanted} column; {}", advice(record));
                return Err(FormatError::invalid(cause));
            }
        };
    }
    Ok(ends)
}

/// Lists the columns of a row that is no good header, and says how to make it one.
pub(super) fn advice(record: &StringRecord) -> String {
    let titles = record.iter().map(shown).filter(|title| !title.is_empty());
    let mut titles =
        Vec::from_iter(titles.take(SHOWN_TITLES + 1).map(|title| format!("`{title}`")));
    if let Some(last) = titles.get_mut(SHOWN_TITLES) {
        *last = "and more".to_owned();
    }
    let [a, b, c, d] = TITLES;
    format!(
        "the columns are {}: call those of one end's device and port {a} and {b}, and those of \
         the other's {c} and {d}",
        titles.join(", ")
    )
}

fn shown(title: &str) -> String {
    format!("{:.MAX_TITLE$}", clean(title))
}

fn letters(title: &str) -> String {
    title.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "")
}

/// How plainly a title names one of the [`TITLES`], and which.
pub(super) fn role(title: &str) -> Option<(usize, usize)> {
    if title.len() > MAX_TITLE {
        return None;
    }
    let title = letters(title);
    // UFM writes `#Fields:StartDevice`.
    let title = title.strip_prefix("fields").unwrap_or(&title);
    if let Some(&(_, role)) = OWN_TITLES.iter().find(|(own, _)| *own == title) {
        return Some((3, role));
    }
    // A bare `A` or `B` is more likely a spreadsheet's own letter.
    if title.len() <= 1 {
        return None;
    }
    let mut best = None;
    for (side, word) in (0..2).flat_map(|side| SIDES[side].iter().map(move |word| (side, word))) {
        for rest in title.strip_prefix(word).into_iter().chain(title.strip_suffix(word)) {
            if let Some(thing) = THINGS.iter().position(|words| words.contains(&rest)) {
                let rank = 2 * usize::from(!word.is_empty()) + usize::from(!rest.is_empty());
                best = best.max(Some((rank, 2 * side + thing)));
            }
        }
    }
    best
}
