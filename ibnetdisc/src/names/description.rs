//! What a node's description says: a switch's short name, or a host and its adapter.

use std::borrow::Cow;

/// Words of the descriptions that adapters have until their host sets one.
const FACTORY_WORDS: [&str; 9] = [
    "mellanox",
    "connectx",
    "connectib",
    "bluefield",
    "infinihost",
    "nvidia",
    "qlogic",
    "infinipath",
    "voltaire",
];
/// What a host is called until it has a name.
const NAMELESS: [&str; 5] = ["localhost", "localhost.localdomain", "(none)", "@", "%h"];
/// How the names of devices begin. A number follows.
const DEVICES: [&str; 6] = ["hca-", "mlx5_", "mlx4_", "mthca", "hfi1_", "qib"];

/// The parts of a managed switch's description, as in `MF0;core-1:MCS8500/L05/U1`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct SwitchName<'a> {
    /// `core-1`, which the chips of a director share.
    pub(crate) system: &'a str,
    /// `MCS8500`.
    pub(crate) model: &'a str,
    /// `L05/U1`, or `U1` in a switch of one chip. It may be empty.
    pub(crate) chip: &'a str,
}

impl<'a> SwitchName<'a> {
    pub(crate) fn parse(description: &'a str) -> Option<Self> {
        let (prefix, rest) = description.trim().split_once(';')?;
        let (system, product) = rest.rsplit_once(':').unwrap_or((rest, ""));
        let (model, chip) = product.split_once('/').unwrap_or((product, ""));
        let is_managed = strip_prefix(prefix, "mf").is_some_and(is_number) && !system.is_empty();
        is_managed.then_some(Self { system, model, chip })
    }
}

/// A switch's description as people say it. Any other text comes back trimmed.
///
/// ```
/// use ibnetdisc::names::short_name;
///
/// assert_eq!(short_name("MF0;leaf-1:MQM8700/U1"), "leaf-1");
/// assert_eq!(short_name("MF0;core-1:MCS8500/L05/U2"), "core-1/L05/U2");
/// assert_eq!(short_name("gpu09 mlx5_0 "), "gpu09 mlx5_0");
/// ```
pub fn short_name(description: &str) -> Cow<'_, str> {
    match SwitchName::parse(description) {
        Some(SwitchName { system, chip: "" | "U1", .. }) => system.into(),
        Some(SwitchName { system, chip, .. }) => format!("{system}/{chip}").into(),
        None => description.trim().into(),
    }
}

/// The host that an adapter's description names, and what that host calls the adapter.
///
/// A factory's description names no host, and nor does `localhost`.
///
/// ```
/// use ibnetdisc::names::host_and_adapter;
///
/// assert_eq!(host_and_adapter("gpu09 mlx5_4"), Some(("gpu09", Some("mlx5_4"))));
/// assert_eq!(host_and_adapter("gpu09"), Some(("gpu09", None)));
/// assert_eq!(host_and_adapter("MT4129 ConnectX7   Mellanox Technologies"), None);
/// ```
pub fn host_and_adapter(description: &str) -> Option<(&str, Option<&str>)> {
    let description = description.trim();
    let (first, rest) = match description.split_once(char::is_whitespace) {
        Some((first, rest)) => (first, rest.trim_start()),
        None => split_joined(description),
    };
    let (host, adapter) = if is_device(first) { (rest, first) } else { (first, rest) };
    let is_default = host.is_empty()
        || is_among(host, &NAMELESS)
        || is_among(host, &FACTORY_WORDS)
        || strip_prefix(host, "infinipath_").is_some()
        || is_factory_text(first, rest);
    (!is_default).then_some((host, Some(adapter).filter(|adapter| !adapter.is_empty())))
}

/// Splits `gpu09/mlx5_0` and its like.
fn split_joined(word: &str) -> (&str, &str) {
    let mut cuts = word.match_indices(['/', ':', '_', '-']).map(|(at, _)| at);
    let cut = cuts.find(|&at| is_device(&word[at + 1..]));
    cut.map_or((word, ""), |at| (&word[..at], &word[at + 1..]))
}

/// A maker's words, after a part number or before `Technologies`. A site may also put the model
/// after a host's name.
fn is_factory_text(first: &str, rest: &str) -> bool {
    let is_factory_word = |word: &str| {
        is_among(word.trim_end_matches(|c: char| c.is_ascii_digit() || c == '-'), &FACTORY_WORDS)
    };
    let words = || rest.split_whitespace();
    let is_whole = strip_prefix(first, "mt").is_some_and(is_number)
        || words().any(|word| is_among(word, &["technologies", "corporation"]));
    is_whole && words().any(is_factory_word)
        || words().any(|word| word.eq_ignore_ascii_case("infiniband")) && !first.contains(is_digit)
}

fn is_device(word: &str) -> bool {
    DEVICES.iter().any(|device| strip_prefix(word, device).is_some_and(is_number))
}

fn is_among(word: &str, words: &[&str]) -> bool {
    words.iter().any(|known| known.eq_ignore_ascii_case(word))
}

fn is_digit(c: char) -> bool {
    c.is_ascii_digit()
}

fn is_number(text: &str) -> bool {
    !text.is_empty() && text.chars().all(is_digit)
}

/// In any letter case.
fn strip_prefix<'a>(text: &'a str, prefix: &str) -> Option<&'a str> {
    let (start, rest) = text.split_at_checked(prefix.len())?;
    start.eq_ignore_ascii_case(prefix).then_some(rest)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_host_is_found_however_it_is_joined_to_its_adapter() {
        for text in ["gpu-9 mlx5_4 ", "gpu-9/mlx5_4", "gpu-9_mlx5_4", "mlx5_4  gpu-9"] {
            assert_eq!(host_and_adapter(text), Some(("gpu-9", Some("mlx5_4"))), "{text}");
        }
        assert_eq!(host_and_adapter("n1 ConnectX-6"), Some(("n1", Some("ConnectX-6"))));
        assert_eq!(host_and_adapter("mt01 HCA-1"), Some(("mt01", Some("HCA-1"))));
        assert_eq!(host_and_adapter("nvidia-7 ibp24s0"), Some(("nvidia-7", Some("ibp24s0"))));
    }

    #[test]
    fn a_default_names_no_host() {
        for text in [
            "",
            " HCA-1",
            "mlx5_0",
            "@ HCA-1",
            "LOCALHOST mlx5_0",
            "MT25408 ConnectX Mellanox Technologies",
            "MT4113 ConnectIB Mellanox Technologies",
            "Mellanox Technologies Aggregation Node",
            "QLogic Infiniband HCA",
            "Intel Infiniband HCA",
            "InfiniPath_QLE7340",
        ] {
            assert_eq!(host_and_adapter(text), None, "{text}");
        }
    }

    #[test]
    fn only_a_managed_switch_has_a_shorter_name() {
        assert_eq!(short_name("MF0;sw-1:Q3400_RA/U3"), "sw-1/U3");
        assert_eq!(short_name("MF0;sw-1"), "sw-1");
        for text in ["Quantum Mellanox Technologies", "rack 1; top: left", "MF0;:SX6036/U1"] {
            assert_eq!(short_name(text), text);
        }
    }
}
