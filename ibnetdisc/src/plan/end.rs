//! One end of a planned cable: a device and a port, as people write them.

use std::fmt;

use crate::format::Error;
use crate::names::spelling::{as_guid, exact, loose, node_without_domain, tokens};
use crate::names::{host_and_adapter, short_name};
use crate::types::Text;
use crate::{Node, Port};

/// Twice a node description.
const MAX_NAME: usize = 128;
const QUANTUM: u16 = 0xd2f0;
const MONTHS: [&str; 12] =
    ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];

/// It prints as `leaf-1 port 7`.
#[derive(Clone, Debug)]
pub(crate) struct End {
    /// The device, with the adapter or chip that the port's cell may name.
    pub(crate) name: String,
    pub(super) label: Label,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Label {
    /// An adapter is often named without its port.
    Unstated,
    Number(u8),
    /// Numbers such as `1/4/2`, whose meaning depends on the model.
    Path(Vec<u8>),
    /// An old director's `L1/P3`, which only the maker's netlist ties to a chip.
    Panel(String),
}

/// Text from a file, safe to print and with single spaces.
pub(super) fn clean(text: &str) -> String {
    let text = Vec::from_iter(text.split_whitespace()).join(" ");
    Text::from(text.as_str()).to_string()
}

impl End {
    pub(super) fn numbered(device: &str, number: u8) -> Self {
        Self { name: clean(device), label: Label::Number(number) }
    }

    pub(super) fn parse(device: &str, port: &str) -> Result<Self, Error> {
        if device.contains(char::REPLACEMENT_CHARACTER) {
            return Err(Error::invalid("a name is not in UTF-8: save the file as UTF-8"));
        }
        let (device, port) = (clean(device), clean(port));
        if device.is_empty() || device.chars().count().max(port.chars().count()) > MAX_NAME {
            let what = format!("a device and a port of up to {MAX_NAME} characters each");
            return Err(Error::expected(&what, &format!("{device} {port}")));
        }
        // UFM repeats the host before its adapter.
        let own = port.split_at_checked(device.len()).and_then(|(start, rest)| {
            let is_repeated = start.eq_ignore_ascii_case(&device);
            is_repeated.then_some(
                rest.strip_prefix([' ', '/', ':']).or(Some(rest).filter(|rest| rest.is_empty()))?,
            )
        });
        let (part, label) = port_cell(own.unwrap_or(&port))?;
        let is_named = |part: &str| exact(&device).ends_with(&format!(" {}", exact(part)));
        let name = match part {
            Part::Chip(chip) if !is_named(&chip) => format!("{}/{chip}", short_name(&device)),
            Part::Adapter(adapter) if !is_named(adapter) => format!("{device} {adapter}"),
            _ => device,
        };
        Ok(Self { name, label })
    }

    /// The port's number, if that is how the plan gives it.
    pub(crate) fn number(&self) -> Option<u8> {
        if let Label::Number(number) = self.label { Some(number) } else { None }
    }

    /// The host and its adapter, if the name has both.
    pub(super) fn host_and_adapter(&self) -> Option<(&str, &str)> {
        let (host, adapter) = host_and_adapter(&self.name)?;
        Some((host, adapter.filter(|adapter| is_adapter(adapter))?))
    }

    /// The host or director that the device is part of, or else the device.
    pub(crate) fn housing(&self) -> String {
        match self.host_and_adapter() {
            Some((host, _)) => host.to_owned(),
            None => short_name(&self.name).split('/').next().unwrap_or_default().to_owned(),
        }
    }

    /// Equal for two ends that are surely one port.
    pub(super) fn identity(&self) -> (String, Label) {
        let label = if self.label == Label::Unstated { &Label::Number(1) } else { &self.label };
        (exact(&short_name(&self.name)), label.clone())
    }

    /// Whether some fabric could show the two to be one port.
    pub(super) fn may_be(&self, other: &Self) -> bool {
        let [a, b] = [self, other].map(|end| loose(&node_without_domain(&short_name(&end.name))));
        let is_in =
            |part: &Self, whole: &str| loose(&node_without_domain(&part.housing())) == whole;
        let has_guid = as_guid(&self.name).is_some() != as_guid(&other.name).is_some();
        let may_be_one_port = match (&self.label, &other.label) {
            (Label::Number(a), Label::Number(b)) => a == b,
            (Label::Path(a), Label::Path(b)) if a.len() == b.len() => a == b,
            _ => true,
        };
        may_be_one_port && (a == b || has_guid || is_in(self, &b) || is_in(other, &a))
    }

    /// A director's `5/2/20` is port 20 of chip 2 on leaf 5.
    pub(super) fn on_director(&self) -> Option<Self> {
        let Label::Path(path) = &self.label else { return None };
        let (leaf, chip, label) = match path[..] {
            [leaf, chip, port] => (leaf, chip, Label::Path(vec![1, port])),
            [leaf, chip, port, half] => (leaf, chip, Label::Path(vec![1, port, half])),
            _ => return None,
        };
        Some(Self { name: format!("{}/L{leaf:02}/U{chip}", self.name), label })
    }

    /// The port that is meant, given the node.
    pub(super) fn port_of<'a>(&self, node: Node<'a>) -> Result<Port<'a>, String> {
        let number = match &self.label {
            Label::Number(number) => Some(*number),
            Label::Path(path) => cage_port(path, node),
            Label::Unstated if node.is_switch() => {
                return Err(format!("{} is a switch, and needs a port", self.name));
            }
            Label::Unstated => {
                Some(node.ports().find(|port| port.peer().is_some()).map_or(1, Port::number))
            }
            Label::Panel(_) => return Err(self.needs_chip()),
        };
        let port = number.filter(|&number| number != 0).and_then(|number| node.port(number));
        port.ok_or_else(|| format!("there is no {self}: its last port is {}", node.port_count()))
    }

    pub(super) fn needs_chip(&self) -> String {
        format!("{self} does not say which chip it is on, as L01/U1/P3 does")
    }
}

impl fmt::Display for End {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)?;
        match &self.label {
            Label::Unstated => Ok(()),
            Label::Number(number) => write!(f, " port {number}"),
            Label::Path(path) => {
                write!(f, " port {}", Vec::from_iter(path.iter().map(u8::to_string)).join("/"))
            }
            Label::Panel(label) => write!(f, " port {label}"),
        }
    }
}

/// A label is the chip, the cage, the port in the cage on Quantum-2, and the half of a split port.
/// The number of ports tells whether a switch is set up for splitting.
fn cage_port(path: &[u8], node: Node<'_>) -> Option<u8> {
    let within = |pair: u8, which: u8| pair.checked_mul(2)?.checked_sub(2_u8.checked_sub(which)?);
    match (node.port_count(), path) {
        (128 | 129, &[1, cage, port, half]) => within(within(cage, port)?, half),
        (128 | 129, &[1, cage, port] | &[cage, port]) => within(within(cage, port)?, 1),
        (80 | 81, &[1, cage]) => within(cage, 1),
        (_, &[1, port]) => Some(port),
        (..=41, _) if node.device_id() == Some(QUANTUM) => None,
        (_, &[1, cage, port]) | (64 | 65 | 80 | 81, &[cage, port]) => within(cage, port),
        _ => None,
    }
}

enum Part<'a> {
    None,
    Chip(String),
    Adapter(&'a str),
}

fn port_cell(cell: &str) -> Result<(Part<'_>, Label), Error> {
    // A spreadsheet may show 7 as 7.0 or 7,00.
    let decimals =
        cell.split_once(['.', ',']).filter(|(_, zeros)| zeros.bytes().all(|b| b == b'0'));
    let lower = decimals.map_or(cell, |(whole, _)| whole).to_lowercase();
    // `ib0` is an interface, and `IB 1` or `IB1/4/2` a port.
    let is_interface = lower.strip_prefix("ib").is_some_and(|rest| rest.parse::<u8>().is_ok());
    let is_filler =
        |word: &&str| ["port", "p", "no"].contains(word) || (*word == "ib" && !is_interface);
    let words: Vec<_> = tokens(&lower).filter(|word| !is_filler(word)).collect();
    let number = |word: &str| word.parse::<u8>().ok().filter(|&number| number != 0);
    let is_digits = |word: &&str| word.starts_with(|c: char| c.is_ascii_digit());
    let refusal = || {
        let is_date = words.iter().any(|word| MONTHS.contains(word))
            || words.iter().any(|word| word.len() >= 4 && is_digits(word));
        let hint =
            if is_date { " (a spreadsheet turns 1/4/2 into a date unless it is text)" } else { "" };
        Error::expected(&format!("a port such as 7, 1/4/2 or mlx5_0{hint}"), cell)
    };
    let numbered = |word| number(word).map(Label::Number).ok_or_else(refusal);
    Ok(match words[..] {
        [] if cell.is_empty() => (Part::None, Label::Unstated),
        [port] if !cell.starts_with('-') => (Part::None, numbered(port)?),
        [_, _] | [_, _, _] | [_, _, _, _] if words.iter().all(is_digits) => {
            let is_label = lower.matches('/').count() == words.len() - 1;
            let path = words.iter().map(|word| number(word)).collect::<Option<_>>();
            (Part::None, Label::Path(path.filter(|_| is_label).ok_or_else(refusal)?))
        }
        ["u", chip, port] => (Part::Chip(format!("U{chip}")), numbered(port)?),
        [board @ ("blade" | "leaf" | "l" | "spine" | "s"), slot, chip, port]
        | [board @ ("l" | "s"), slot, "u", chip, port]
            if [slot, chip].iter().all(is_digits) =>
        {
            let board = if board.starts_with('s') { 'S' } else { 'L' };
            (Part::Chip(format!("{board}{slot:0>2}/U{chip}")), numbered(port)?)
        }
        ["blade" | "leaf" | "l" | "s", _, _] | ["m", _] => {
            (Part::None, Label::Panel(cell.to_owned()))
        }
        _ if words.iter().any(|word| MONTHS.contains(word)) => return Err(refusal()),
        _ => {
            let (adapter, port) = adapter_and_port(cell).ok_or_else(refusal)?;
            (Part::Adapter(adapter), port.map_or(Ok(Label::Unstated), numbered)?)
        }
    })
}

/// Splits `mlx5_0`, `mlx5_0/1` or `HCA-1 port 2`.
fn adapter_and_port(cell: &str) -> Option<(&str, Option<&str>)> {
    let cuts = cell.match_indices([' ', '/', ':']).map(|(at, _)| cell.split_at(at));
    let mut splits = cuts.filter_map(|(adapter, rest)| {
        let is_filler = |word: &&str| ["port", "p"].iter().any(|it| word.eq_ignore_ascii_case(it));
        let [port] = Vec::from_iter(tokens(rest).filter(|word| !is_filler(word)))[..] else {
            return None;
        };
        is_adapter(adapter).then_some((adapter, Some(port)))
    });
    splits.next().or(is_adapter(cell).then_some((cell, None)))
}

/// A name such as `mlx5_0`, `ibp11s0f0` or `HCA 1`.
fn is_adapter(text: &str) -> bool {
    let is_digit = |c: char| c.is_ascii_digit();
    let (word, number) = text.split_once(' ').unwrap_or((text, ""));
    word.starts_with(char::is_alphabetic)
        && word.contains(is_digit) == number.is_empty()
        && number.chars().all(is_digit)
}
