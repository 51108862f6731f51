//! What counts as the same output.

use std::sync::LazyLock;

use regex_lite::Regex;

/// The tools that print a record for each node. The order of nodes is no part of their format.
const FABRIC_WIDE: [&str; 7] = [
    "ibhosts",
    "iblinkinfo",
    "ibnetdiscover",
    "ibnodes",
    "ibqueryerrors",
    "ibrouters",
    "ibswitches",
];

static RECORD_START: LazyLock<Regex> = LazyLock::new(|| {
    let starts = concat!(
        r"(?m)^(?:[<>] )?(?:vendid=|(?:CA|Switch|Router):|Errors for|Data Counters for|## Summary",
        r"|0x[0-9a-f]{16} |(?:Ca|Switch|Router|Rt)\t ?:|(?:CA|SW|RT) )",
    );
    Regex::new(starts).unwrap()
});

/// No part of a result: errors that rdma-core prints on standard output, the time, and counts
/// that the queries themselves raise.
static VOLATILE: LazyLock<[(Regex, &str); 5]> = LazyLock::new(|| {
    [
        (r"(?m)^\S+: iberror: .*\n+|^ibpanic: .*\n+", ""),
        (r"(generated on ).*", "${1}DATE"),
        (r"(activity count )\d+", "${1}N"),
        (r"(Port(?:Xmit|Rcv)(?:Data|Pkts)(?::\.+| == ))\d+", "${1}N"),
        (r"(== N \()\d+\.\d{3}[KMGTPE]?(B?)\)", "${1}N${2})"),
    ]
    .map(|(pattern, replacement)| (Regex::new(pattern).unwrap(), replacement))
});

/// The fields of PortInfo that came with XDR, after Debian's version of the C tools.
static XDR_FIELDS: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?m)^\t*LinkSpeedExt\w+2:.*\n").unwrap());

/// The output of the command `line`, in a form that two correct runs share.
pub(crate) fn comparable(line: &str, output: &str) -> String {
    let is_debian = std::env::var_os("IBTOOLS_REFERENCE").is_none();
    let output = if is_debian { XDR_FIELDS.replace_all(output, "") } else { output.into() };
    let text = VOLATILE.iter().fold(output.into_owned(), |text, (pattern, replacement)| {
        pattern.replace_all(&text, *replacement).into_owned()
    });
    if !line.split(' ').next().is_some_and(|tool| FABRIC_WIDE.contains(&tool)) {
        return text;
    }
    let starts = RECORD_START.find_iter(&text).map(|start| start.start());
    let cuts: Vec<usize> = [0].into_iter().chain(starts).chain([text.len()]).collect();
    let records = cuts.windows(2).map(|cut| text[cut[0]..cut[1]].trim_matches('\n'));
    let mut records: Vec<&str> = records.filter(|record| !record.is_empty()).collect();
    records.sort_unstable();
    records.join("\n")
}
