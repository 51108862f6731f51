//! When two spellings are one name, and in which order names come.

use std::borrow::Cow;
use std::cmp::Ordering;

use crate::types::Guid;

/// A node description has no room for more.
pub(super) const LONGEST_NAME: usize = 255;
/// How many near names an error suggests.
const SUGGESTIONS: usize = 3;

/// A name without its letter case, and with one space for whatever joins its parts.
pub(crate) fn exact(name: &str) -> String {
    let parts = name.split(|c: char| c.is_whitespace() || c == '/' || c == ':');
    joined(parts.filter(|part| !part.is_empty()), name.len())
}

/// Only the words and numbers of a name, so that `Leaf 01` is `leaf-1`.
pub(crate) fn loose(name: &str) -> String {
    let words = tokens(name).map(|word| match word.trim_start_matches('0') {
        "" => "0",
        word => word,
    });
    joined(words, name.len())
}

/// The words in lower case, with spaces between them.
fn joined<'a>(words: impl Iterator<Item = &'a str>, capacity: usize) -> String {
    let mut text = String::with_capacity(capacity);
    for word in words {
        if !text.is_empty() {
            text.push(' ');
        }
        text.push_str(word);
    }
    text.make_ascii_lowercase();
    if text.is_ascii() { text } else { text.to_lowercase() }
}

/// The runs of letters and of digits.
pub(crate) fn tokens(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        text = text.trim_start_matches(|c: char| !c.is_alphanumeric());
        let is_number = text.chars().next()?.is_ascii_digit();
        let end = text.find(|c: char| !c.is_alphanumeric() || c.is_ascii_digit() != is_number);
        let (token, rest) = text.split_at(end.unwrap_or(text.len()));
        text = rest;
        Some(token)
    })
}

/// `gpu09` for `gpu09.example.org`. An address, or a name such as `leaf1.2`, stays whole.
pub(crate) fn without_domain(host: &str) -> &str {
    let Some((name, domain)) = host.split_once('.') else { return host };
    let top_level = domain.trim_end_matches('.').rsplit('.').next().unwrap_or_default();
    if top_level.starts_with(char::is_alphabetic) && !name.is_empty() { name } else { host }
}

/// `gpu-1 mlx5_0` for `gpu-1.example.org mlx5_0`.
pub(crate) fn node_without_domain(name: &str) -> Cow<'_, str> {
    let (host, rest) = name.split_at(name.find([' ', '/', ':']).unwrap_or(name.len()));
    match without_domain(host) {
        bare if bare == host => name.into(),
        bare => format!("{bare}{rest}").into(),
    }
}

/// The GUID that a word is, if it cannot be a short name or a LID that only looks like hex.
pub(crate) fn as_guid(word: &str) -> Option<Guid> {
    // Topology files put the kind of node before a GUID.
    let word = ["S-", "H-", "R-"].iter().find_map(|kind| word.strip_prefix(kind)).unwrap_or(word);
    let is_plain = word.len() >= 16 || word.starts_with("0x") || word.starts_with("0X");
    if is_plain { word.parse().ok() } else { None }
}

/// The order of people: `leaf-2` comes before `leaf-10`.
pub(crate) fn natural_order(a: &str, b: &str) -> Ordering {
    fn parts(text: &str) -> impl Iterator<Item = (usize, &[u8])> {
        let runs = text.as_bytes().chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit());
        runs.map(|run| match run.iter().position(|&byte| byte != b'0') {
            Some(_) if !run[0].is_ascii_digit() => (usize::MAX, run),
            Some(zeros) => (run.len() - zeros, &run[zeros..]),
            None => (0, &[][..]),
        })
    }
    parts(a).cmp(parts(b)).then_with(|| a.cmp(b))
}

/// Without the crates for text, an error suggests nothing.
#[cfg(not(feature = "format"))]
pub(super) fn near_names<'k>(_: &str, _: impl IntoIterator<Item = &'k str>) -> Vec<&'k str> {
    Vec::new()
}

/// The few of the `known` names that are most like `name`, the best first.
#[cfg(feature = "format")]
pub(super) fn near_names<'k>(name: &str, known: impl IntoIterator<Item = &'k str>) -> Vec<&'k str> {
    if name.len() > LONGEST_NAME {
        return Vec::new();
    }
    let name = without_domain(name).to_lowercase();
    let without_zeros = name.replace('0', "");
    let mut near = Vec::new();
    for known in known {
        let other = without_domain(known).to_lowercase();
        let distance = strsim::levenshtein(&name, &other);
        if 2 * distance <= name.len() {
            // Forgotten padding, `gpu8` for `gpu08`, is the likeliest slip.
            let differs_in_more = other.replace('0', "") != without_zeros;
            near.push(((differs_in_more, distance), known));
        }
    }
    near.sort_by(|a, b| a.0.cmp(&b.0).then_with(|| natural_order(a.1, b.1)));
    near.dedup();
    near.into_iter().take(SUGGESTIONS).map(|(_, name)| name).collect()
}
