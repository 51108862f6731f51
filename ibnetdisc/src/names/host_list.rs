//! Slurm's host lists, such as `gpu[09-24],login1`: finding their hosts, and writing them.

use std::fmt::{self, Write};

use foldhash::HashSet;

use super::index::Index;
use super::spelling::{LONGEST_NAME, exact, loose, near_names};
use super::target::is_one_thing;
use super::{Directory, NamedNode, Selection};
use crate::Fabric;
use crate::types::Text;

/// A host list that cannot be read, or that names nothing in the fabric.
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
    /// No host has any of its names. The message suggests near ones.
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

/// The names of a Slurm host list, such as `gpu[09-24],login1`. [`host_list`] writes one.
///
/// ```
/// use ibnetdisc::names::HostList;
///
/// let list = HostList::parse("GPU[09-11],login1")?;
/// assert_eq!(list.names(), ["GPU09", "GPU10", "GPU11", "login1"]);
///
/// let running = ["gpu09.example.org", "gpu11.example.org", "login1", "login2"];
/// let found = list.select(&running, |name| name)?;
/// assert_eq!((found.len(), found.absent()), (3, &["GPU10".to_owned()][..]));
/// # Ok::<(), ibnetdisc::names::HostListError>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct HostList {
    names: Vec<String>,
}

impl HostList {
    /// Spells a list out. Commas or spaces separate its parts.
    pub fn parse(list: &str) -> Result<Self, HostListError> {
        match expand(list) {
            Ok(names) => {
                let safe = names.iter().map(|name| Text::from(name.as_str()).to_string());
                Ok(Self { names: safe.collect() })
            }
            Err(cause) => {
                let message = format!("\"{list:.80}\" is no host list: {cause}");
                Err(HostListError { kind: HostListErrorKind::Invalid, message })
            }
        }
    }

    /// A list of names that come from another list.
    pub(crate) fn from_names(names: &[String]) -> Self {
        Self { names: names.to_vec() }
    }

    /// Its names, in its order. They are safe to print.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// Those of the `hosts` that it names, in its order and each once.
    ///
    /// A name matches in any letter case, with or without its domain. Zeros count, as they do for
    /// Slurm: `gpu8` is not `gpu08`. It is an error if no name matches.
    pub fn select<'h, H>(
        &self,
        hosts: &'h [H],
        name_of: impl Fn(&'h H) -> &'h str,
    ) -> Result<Selection<&'h H>, HostListError> {
        let mut index: Index<Vec<u32>> = Index::new(exact);
        for (host, number) in hosts.iter().zip(0..) {
            index.insert(name_of(host), |bearers| bearers.push(number));
        }
        let host = |number: u32| &hosts[number as usize];
        let look_up = |name: &str| match index.get(name).map_or(&[][..], Vec::as_slice) {
            several @ [_, _, ..] => Err(host_list(several.iter().map(|&it| name_of(host(it))))),
            found => Ok(found.to_vec()),
        };
        let found = self.search(look_up, hosts.iter().map(&name_of))?;
        Ok(found.with(found.iter().map(|&number| host(number)).collect()))
    }

    /// As [`select`](Self::select), for all nodes of the hosts or switches that it names.
    pub(super) fn find_nodes<'d>(
        &self,
        directory: &'d Directory,
    ) -> Result<Selection<&'d NamedNode>, HostListError> {
        let nodes = |numbers: &[u32]| Vec::from_iter(numbers.iter().map(|&it| directory.node(it)));
        let look_up = |name: &str| {
            let numbers = directory.all_named(name);
            let named = nodes(&numbers);
            if is_one_thing(&named) { Ok(numbers) } else { Err(format!("{} nodes", named.len())) }
        };
        let found = self.search(look_up, directory.known_names())?;
        Ok(found.with(nodes(&found)))
    }

    /// `look_up` gives the numbers of what a name means, or says between what it cannot choose.
    fn search<'k>(
        &self,
        look_up: impl Fn(&str) -> Result<Vec<u32>, String>,
        known: impl Iterator<Item = &'k str>,
    ) -> Result<Selection<u32>, HostListError> {
        let mut selection = Selection::whole(Vec::new());
        let (mut seen_names, mut seen) = (HashSet::default(), HashSet::default());
        for name in self.names.iter().filter(|name| seen_names.insert(name.to_lowercase())) {
            let numbers = look_up(name).map_err(|choices| HostListError {
                kind: HostListErrorKind::Ambiguous,
                message: format!("{name} may be any of {choices}"),
            })?;
            if numbers.is_empty() {
                selection.absent.push(name.clone());
            }
            selection.found.extend(numbers.into_iter().filter(|&number| seen.insert(number)));
        }
        let Some(first) = selection.absent.first() else { return Ok(selection) };
        let mut known = known.peekable();
        let has_no_names = known.peek().is_none();
        let mut near = near_names(first, known);
        if !selection.found.is_empty() {
            // A host that is off has many near names. Only another spelling of its own is a hint.
            near.retain(|name| loose(name) == loose(first));
            selection.near = near.into_iter().map(str::to_owned).collect();
            return Ok(selection);
        }
        let absent = host_list(selection.absent.iter().map(String::as_str));
        let mut message = format!("no host is called {absent:.200}");
        if has_no_names {
            message += "; no adapter's description names a host";
        } else if !near.is_empty() {
            message += &format!("; the nearest names are {}", near.join(", "));
        }
        Err(HostListError { kind: HostListErrorKind::Unknown, message })
    }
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
