//! Slurm's host lists, such as `gpu[09-24],login1`: finding their hosts, and writing them.

use std::fmt::{self, Write};

use foldhash::{HashMap, HashSet};

use super::without_domain;
use crate::Fabric;
use crate::types::Text;

/// How many names an error shows.
const SHOWN: usize = 3;
/// A node description has no room for more.
const LONGEST_NAME: usize = 255;

/// A host list that cannot be read, or that names a host that the fabric lacks.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct HostListError {
    kind: HostListErrorKind,
    message: String,
}

/// The cause of a [`HostListError`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum HostListErrorKind {
    /// It is not a host list, or it has more names than a fabric has [nodes](Fabric::MAX_NODES).
    Invalid,
    /// No host has one of its names. The message suggests near ones.
    Unknown,
    /// Hosts of several domains have one of its names.
    Ambiguous,
}

impl HostListError {
    /// The cause.
    pub fn kind(&self) -> HostListErrorKind {
        self.kind
    }
}

impl fmt::Display for HostListError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Text::from(self.message.as_str()).fmt(f)
    }
}

impl std::error::Error for HostListError {}

/// The `hosts` that a list names, in its order and each once.
pub(crate) fn find<'h, H>(
    list: &str,
    all: &'h [H],
    name_of: impl Fn(&'h H) -> &'h str + Copy,
) -> Result<Vec<&'h H>, HostListError> {
    let error = |kind, message| HostListError { kind, message };
    let names = expand(list).map_err(|cause| {
        error(HostListErrorKind::Invalid, format!("\"{list:.80}\" is no host list: {cause}"))
    })?;
    let mut index: HashMap<String, Vec<&H>> = HashMap::default();
    for host in all {
        index.entry(without_domain(name_of(host)).to_lowercase()).or_default().push(host);
    }
    let (mut hosts, mut seen, mut unknown) = (Vec::new(), HashSet::default(), Vec::new());
    for name in &names {
        let fits = index.get(&without_domain(name).to_lowercase()).map_or(&[][..], Vec::as_slice);
        match (fits.iter().find(|host| name_of(host).eq_ignore_ascii_case(name)), fits) {
            (Some(&host), _) | (None, &[host]) => {
                hosts.extend(seen.insert(name_of(host)).then_some(host));
            }
            (None, []) => unknown.push(name.as_str()),
            (None, _) => {
                let fits = host_list(fits.iter().map(|host| name_of(host)));
                let message = format!("{name} may be any of {fits}");
                return Err(error(HostListErrorKind::Ambiguous, message));
            }
        }
    }
    let Some(first) = unknown.first() else { return Ok(hosts) };
    let mut message = format!("no host is called {:.200}", host_list(unknown.iter().copied()));
    match near_names(first, all.iter().map(name_of))[..] {
        [] if all.is_empty() => message += "; no adapter's description names a host",
        [] => {}
        ref near => message += &format!("; the nearest names are {}", near.join(", ")),
    }
    Err(error(HostListErrorKind::Unknown, message))
}

/// The few of the `known` names that are most like `name`.
pub(super) fn near_names<'k>(name: &str, known: impl IntoIterator<Item = &'k str>) -> Vec<&'k str> {
    let name = without_domain(name).to_lowercase();
    let scored = known.into_iter().filter(|_| name.len() <= LONGEST_NAME).map(|known| {
        let other = without_domain(known).to_lowercase();
        let is_padded = other.replace('0', "") == name.replace('0', "");
        (distance(name.as_bytes(), other.as_bytes()), !is_padded, known)
    });
    let mut near: Vec<_> = scored.filter(|&(distance, ..)| 2 * distance <= name.len()).collect();
    near.sort_by_key(|&(distance, is_other, _)| (is_other, distance));
    near.into_iter().take(SHOWN).map(|(.., name)| name).collect()
}

/// How many bytes must be added, dropped or changed to make one text the other.
fn distance(a: &[u8], b: &[u8]) -> usize {
    let mut row: Vec<usize> = (0..=b.len()).collect();
    for x in a {
        let mut diagonal = row[0];
        row[0] += 1;
        for (at, y) in b.iter().enumerate() {
            let changed = diagonal + usize::from(x != y);
            diagonal = row[at + 1];
            row[at + 1] = changed.min(row[at] + 1).min(diagonal + 1);
        }
    }
    row[b.len()]
}

/// The names of a list. Its size is checked before it is spelt out.
fn expand(list: &str) -> Result<Vec<String>, String> {
    let mut is_inside = false;
    let is_separator = |c: char| {
        is_inside = c == '[' || is_inside && c != ']';
        !is_inside && (c == ',' || c.is_whitespace())
    };
    let mut all = Vec::new();
    for mut rest in list.split(is_separator).filter(|term| !term.is_empty()) {
        let mut names = vec![String::new()];
        while !rest.is_empty() {
            let (text, after) = rest.split_at(rest.find('[').unwrap_or(rest.len()));
            let bracket = after.strip_prefix('[').map(|after| after.split_once(']'));
            if text.contains(']') || bracket == Some(None) {
                return Err("its brackets do not pair".to_owned());
            }
            let room = (Fabric::MAX_NODES - all.len()) / names.len();
            let (endings, after) = match bracket.flatten() {
                Some((ranges, after)) => (numbers(ranges, room)?, after),
                None => (vec![String::new()], ""),
            };
            if names[0].len() + text.len() + endings[0].len() > LONGEST_NAME {
                return Err(format!("a name is longer than {LONGEST_NAME} bytes"));
            }
            let longer = |name| endings.iter().map(move |ending| format!("{name}{text}{ending}"));
            names = names.iter().flat_map(longer).collect();
            rest = after;
        }
        all.append(&mut names);
        if all.len() >= Fabric::MAX_NODES {
            return Err(too_many());
        }
    }
    if all.is_empty() { Err("it is empty".to_owned()) } else { Ok(all) }
}

/// Spells out `01-03,7`.
fn numbers(ranges: &str, room: usize) -> Result<Vec<String>, String> {
    let mut numbers = Vec::new();
    for range in ranges.split(',').map(str::trim) {
        let (first, last) = range.split_once('-').unwrap_or((range, range));
        let [first, last] = [first, last].map(str::trim);
        let bounds = number(first).zip(number(last)).filter(|(first, last)| first <= last);
        let (from, to) = bounds.ok_or(format!("\"{range:.40}\" is no number or rising range"))?;
        if to - from >= (room - numbers.len()) as u64 {
            return Err(too_many());
        }
        numbers.extend((from..=to).map(|number| format!("{number:00$}", first.len())));
    }
    Ok(numbers)
}

fn too_many() -> String {
    format!("it has {} names or more", Fabric::MAX_NODES)
}

/// Slurm holds a number in 64 bits.
fn number(digits: &str) -> Option<u64> {
    digits.parse().ok().filter(|_| digits.len() < 19 && !digits.starts_with('+'))
}

/// Writes names as a Slurm host list, in their order.
///
/// Those that follow each other and differ in a last number share a range.
///
/// ```
/// use ibnetdisc::names::host_list;
///
/// assert_eq!(host_list(["gpu09", "gpu10", "gpu12", "login"]), "gpu[09-10,12],login");
/// ```
pub fn host_list<'n>(names: impl IntoIterator<Item = &'n str>) -> String {
    let split = |name: &'n str| {
        let (prefix, digits) =
            name.split_at(name.trim_end_matches(|c: char| c.is_ascii_digit()).len());
        number(digits).map_or((name, "", 0), |value| (prefix, digits, value))
    };
    let names: Vec<_> = names.into_iter().map(split).collect();
    let mut list = String::new();
    for kin in names.chunk_by(|a, b| a.0 == b.0 && !a.1.is_empty() && !b.1.is_empty()) {
        let runs = kin.chunk_by(|a, b| format!("{:01$}", a.2 + 1, a.1.len()) == b.1);
        let runs = runs.map(|run| match run {
            [first, .., last] => format!("{}-{}", first.1, last.1),
            _ => run[0].1.to_owned(),
        });
        let (prefix, runs) = (kin[0].0, runs.collect::<Vec<_>>().join(","));
        let _ = match kin {
            [_] => write!(list, "{prefix}{runs},"),
            _ => write!(list, "{prefix}[{runs}],"),
        };
    }
    list.pop();
    list
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_list_is_spelt_out_as_slurm_does() {
        assert_eq!(expand("gpu[09-10, 7],a b").unwrap(), ["gpu09", "gpu10", "gpu7", "a", "b"]);
        assert_eq!(expand("r[1-2]n[9-10]x").unwrap(), ["r1n9x", "r1n10x", "r2n9x", "r2n10x"]);
    }

    #[test]
    fn a_bad_list_is_refused_with_its_cause() {
        for (list, cause) in [
            (" ,", "empty"),
            ("gpu[1-2", "brackets"),
            ("gpu1]", "brackets"),
            ("gpu[]", "no number"),
            ("gpu[3-1]", "rising"),
            ("gpu[1-99999999999999999]", "250000"),
            ("a[1-999]b[1-999]", "250000"),
            (&"[1]".repeat(300), "longer"),
        ] {
            assert!(expand(list).unwrap_err().contains(cause), "{list}");
        }
    }

    #[test]
    fn a_written_list_reads_back() {
        assert_eq!(host_list(["a", "n8", "n9", "n10", "n012", "x1"]), "a,n[8-10,012],x1");
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..300 {
            let name = |_| {
                let (prefix, width) = (["n", "n1x", ""][random.usize(..3)], random.usize(..4));
                format!("{prefix}{:0width$}", random.u8(7..13))
            };
            let mut names: Vec<_> = (0..20).map(name).collect();
            names.sort();
            assert_eq!(expand(&host_list(names.iter().map(String::as_str))).unwrap(), names);
        }
    }
}
