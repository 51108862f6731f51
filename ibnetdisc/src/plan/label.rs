//! A port as people write it, and which port of a chip that is.

use crate::format::FormatError;
use crate::names::spelling::tokens;
use crate::{Node, Port};

const QUANTUM: u16 = 0xd2f0;
const MONTHS: [&str; 12] =
    ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Label {
    /// An adapter is often named without its port.
    Unstated,
    Number(u8),
    /// Numbers such as `1/4/2`, whose meaning depends on the model. Zeros fill the rest.
    Path([u8; 4]),
    /// An old director's `L1/P3`, which only the maker's netlist ties to a chip.
    Panel {
        kind: u8,
        board: u16,
        port: u16,
    },
}

impl Label {
    pub(super) fn path(numbers: &[u8]) -> Self {
        Self::Path(std::array::from_fn(|at| numbers.get(at).copied().unwrap_or(0)))
    }

    /// Whether some fabric could show the two to be one port of a device.
    pub(super) fn may_be(self, other: Self) -> bool {
        match (self, other) {
            (Self::Number(a), Self::Number(b)) => a == b,
            (Self::Path(a), Self::Path(b)) => a == b || a.map(|n| n == 0) != b.map(|n| n == 0),
            _ => true,
        }
    }
}

/// What a port's cell says.
#[derive(Clone, Debug)]
pub(super) struct PortCell {
    pub(super) part: Part,
    pub(super) label: Label,
}

/// The part of the device that a port's cell names too.
#[derive(Clone, Debug)]
pub(super) enum Part {
    None,
    Chip(String),
    Adapter(String),
}

impl PortCell {
    pub(super) fn parse(cell: &str) -> Result<Self, FormatError> {
        // A spreadsheet may show 7 as 7.0 or 7,00.
        let decimals =
            cell.split_once(['.', ',']).filter(|(_, zeros)| zeros.bytes().all(|b| b == b'0'));
        let lower = decimals.map_or(cell, |(whole, _)| whole).to_lowercase();
        // `ib0` is an interface, and `IB 1` or `IB1/4/2` a port.
        let is_interface = lower.strip_prefix("ib").is_some_and(|rest| rest.parse::<u8>().is_ok());
        let is_filler =
            |word: &&str| ["port", "p", "no"].contains(word) || (*word == "ib" && !is_interface);
        let words: Vec<_> = tokens(&lower).filter(|word| !is_filler(word)).collect();
        let Some((part, label)) = read_words(cell, &words) else {
            let is_date = words.iter().any(|word| MONTHS.contains(word))
                || words.iter().any(|word| word.len() >= 4 && is_digits(word));
            let hint = " (a spreadsheet turns 1/4/2 into a date unless it is text)";
            let hint = if is_date { hint } else { "" };
            return Err(FormatError::expected(
                &format!("a port such as 7, 1/4/2 or mlx5_0{hint}"),
                cell,
            ));
        };
        Ok(Self { part, label })
    }

    /// Whether the cell is a label on the box, which a technician finds sooner than the number.
    pub(super) fn is_printed_on_box(&self) -> bool {
        let is_on_board = matches!(&self.part, Part::Chip(chip) if chip.contains('/'));
        is_on_board || matches!(self.label, Label::Path(_) | Label::Panel { .. })
    }
}

/// `words` are those of the cell in lower case, without fillers such as `port`.
fn read_words(cell: &str, words: &[&str]) -> Option<(Part, Label)> {
    let number = |word: &str| word.parse::<u8>().ok().filter(|&number| number != 0);
    let panel = |kind: &str, board: &str, port: &str| {
        let (board, port) = (board.parse().ok()?, port.parse().ok()?);
        Some(Label::Panel { kind: kind.as_bytes()[0], board, port })
    };
    Some(match *words {
        [] if cell.is_empty() => (Part::None, Label::Unstated),
        [port] if !cell.starts_with('-') => (Part::None, Label::Number(number(port)?)),
        [_, _] | [_, _, _] | [_, _, _, _] if words.iter().all(|word| is_digits(word)) => {
            let path: Vec<_> = words.iter().map(|word| number(word)).collect::<Option<_>>()?;
            let has_slashes = cell.matches('/').count() == words.len() - 1;
            (Part::None, has_slashes.then(|| Label::path(&path))?)
        }
        // NVOS writes the cage and its port as `sw17p1`, and a half of that as `sw17p1s2`.
        ["sw", cage, port] => (Part::None, Label::path(&[1, number(cage)?, number(port)?])),
        ["sw", cage, port, "s", half] => {
            (Part::None, Label::path(&[1, number(cage)?, number(port)?, number(half)?]))
        }
        ["u", chip, port] => (Part::Chip(format!("U{chip}")), Label::Number(number(port)?)),
        [board @ ("blade" | "leaf" | "l" | "spine" | "s"), slot, chip, port]
        | [board @ ("l" | "s"), slot, "u", chip, port]
            if is_digits(slot) && is_digits(chip) =>
        {
            let board = if board.starts_with('s') { 'S' } else { 'L' };
            (Part::Chip(format!("{board}{slot:0>2}/U{chip}")), Label::Number(number(port)?))
        }
        [kind @ ("blade" | "leaf" | "l" | "s"), board, port] => {
            (Part::None, panel(kind, board, port)?)
        }
        ["m", port] => (Part::None, panel("m", "0", port)?),
        _ if words.iter().any(|word| MONTHS.contains(word)) => return None,
        _ => match adapter_and_port(cell)? {
            (name, Some(port)) => (Part::Adapter(name.to_owned()), Label::Number(number(port)?)),
            (name, None) => (Part::Adapter(name.to_owned()), Label::Unstated),
        },
    })
}

fn is_digits(word: &str) -> bool {
    word.starts_with(|c: char| c.is_ascii_digit())
}

/// The number of the port that a [path](Label::Path) means on a chip.
///
/// A path is the chip, the cage, the port in a cage that has two, and the half of a split port.
/// The number of ports tells whether a switch is set up for splitting.
pub(super) fn cage_port(path: [u8; 4], node: Node<'_>) -> Option<u8> {
    let within = |pair: u8, which: u8| pair.checked_mul(2)?.checked_sub(2_u8.checked_sub(which)?);
    let length = path.iter().take_while(|&&number| number != 0).count();
    match (node.port_count(), &path[..length]) {
        (128 | 129, &[1, cage, port, half]) => within(within(cage, port)?, half),
        (128 | 129, &[1, cage, port] | &[cage, port]) => within(within(cage, port)?, 1),
        (80 | 81, &[1, cage]) => within(cage, 1),
        (_, &[1, port]) => Some(port),
        (..=41, _) if node.device_id() == Some(QUANTUM) => None,
        (_, &[1, cage, port]) | (64 | 65 | 80 | 81 | 144.., &[cage, port]) => within(cage, port),
        _ => None,
    }
}

/// What the front panel calls a port, where that is not its number: `1/25/2`, or `sw25p2` in XDR.
pub(crate) fn panel_label(port: Port<'_>) -> Option<String> {
    // A director's labels also name the board, which only its description tells.
    let cage = port.cage().filter(|_| !port.node().chassis().is_director())?;
    let position = cage.ports().position(|other| other.number() == port.number())?;
    let (number, port_count) = (cage.number(), port.node().port_count());
    Some(match port_count {
        144.. => format!("sw{number}p{}", position + 1),
        128.. => format!("1/{number}/{}/{}", position / 2 + 1, position % 2 + 1),
        _ => format!("1/{number}/{}", position + 1),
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
pub(super) fn is_adapter(text: &str) -> bool {
    let is_digit = |c: char| c.is_ascii_digit();
    let (word, number) = text.split_once(' ').unwrap_or((text, ""));
    word.starts_with(char::is_alphabetic)
        && word.contains(is_digit) == number.is_empty()
        && number.chars().all(is_digit)
}
