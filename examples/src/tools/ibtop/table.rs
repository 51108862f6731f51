//! The rows: which ports each stands for, and its cells.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashSet};

use ibmad::types::{Guid, Rate};
use ibnetdisc::names::Labels;
use ibnetdisc::structure::{Level, Structure};
use ibnetdisc::survey::{CongestionTree, Usage};
use ibnetdisc::{Link, Node, Port, PortKey};

use super::feed::Update;

/// What a row stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Group {
    /// A link, from the end that sends more
    Link,
    /// The links of a host
    Host,
    /// The links of a switch
    Switch,
    /// The links between two tiers, from the lower one
    Tier,
}

/// What comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Order {
    /// The share of the nominal rate, in the busier direction
    Load,
    /// The growth of PortXmitWait
    #[value(alias = "wait")]
    Waiting,
    /// The growth of errors and discards
    Errors,
}

pub(super) struct Row {
    pub(super) name: String,
    /// The other end of a link, or the upper of two tiers.
    pub(super) peer: Option<String>,
    pub(super) ends: Option<[PortKey; 2]>,
    pub(super) usage: Usage,
    pub(super) root: Option<Root>,
}

/// Why congestion begins at a link, the lesser cause first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Root {
    /// It carries all that it can.
    Full,
    /// It waits although it carries little.
    Stalled,
}

/// The rows, in the fabric's order. With `adapters`, only those that concern one of them.
pub(super) fn rows(update: &Update, group: Group, adapters: Option<&HashSet<Guid>>) -> Vec<Row> {
    let (Some(earlier), None) = (&update.earlier, &update.failure) else { return Vec::new() };
    let (now, fabric) = (&update.now, update.now.fabric());
    let is_chosen = |node: Node<'_>| adapters.is_none_or(|chosen| chosen.contains(&node.guid()));
    let links = fabric.links().filter(|link| link.carries_data()).map(Link::ends);
    let links = links.filter(|ends| ends.iter().any(|end| is_chosen(end.node())));
    let mut roots = BTreeMap::new();
    // Stalled roots come first, and go before a full one in the other direction.
    for tree in CongestionTree::all(fabric, earlier.readings(), now.readings()) {
        let root = if tree.is_full() { Root::Full } else { Root::Stalled };
        for end in tree.root().link().into_iter().flat_map(Link::ends) {
            roots.entry(end.key()).or_insert(root);
        }
    }
    let root =
        |ports: &[Port<'_>]| ports.iter().filter_map(|it| roots.get(&it.key())).max().copied();
    let row = |name: &str, ports: Vec<Port<'_>>| Row {
        name: name.to_owned(),
        peer: None,
        ends: None,
        root: root(&ports),
        usage: now.usage(earlier, ports),
    };
    let structure = || Structure::with_names(fabric, &update.names);
    let labels = Labels::new(fabric, &update.names);
    match group {
        Group::Link => Vec::from_iter(links.map(|[a, b]| {
            let name =
                |port: Port<'_>| format!("{}/{}", labels.of(port.node().guid()), port.number());
            let usage = now.usage(earlier, [a]);
            let (ends, usage) = match usage.received() > usage.sent() {
                true => ([b, a], now.usage(earlier, [b])),
                false => ([a, b], usage),
            };
            Row {
                name: name(ends[0]),
                peer: Some(name(ends[1])),
                ends: Some(ends.map(Port::key)),
                root: root(&ends),
                usage,
            }
        })),
        Group::Host => {
            let mut hosts = structure().ports_by_host();
            hosts.retain(|(_, ports)| ports.iter().any(|port| is_chosen(port.node())));
            hosts.into_iter().map(|(name, ports)| row(&name, ports)).collect()
        }
        Group::Switch => {
            let touched: HashSet<_> = links.flatten().map(Port::node).collect();
            let switches = fabric.nodes().filter(|it| it.is_switch() && touched.contains(it));
            switches.map(|switch| row(labels.of(switch.guid()), switch.ports().collect())).collect()
        }
        Group::Tier => {
            let levels = structure().links_by_level(links.filter_map(|[end, _]| end.link()));
            let between = |([lower, upper], ports): ([Level; 2], _)| Row {
                peer: Some(upper.to_string()),
                ..row(&lower.to_string(), ports)
            };
            levels.into_iter().map(between).collect()
        }
    }
}

/// What may hide errors or waiting comes before a plain 0. A root of congestion comes before its
/// victims, which wait longer.
pub(super) fn sort(rows: &mut [Row], order: Order) {
    rows.sort_by_cached_key(|Row { usage, root, .. }| {
        let load =
            [usage.sent_share(), usage.received_share()].into_iter().flatten().reduce(f64::max);
        let (figure, is_doubtful) = match order {
            Order::Load => (None, false),
            Order::Waiting => (usage.waiting_per_second(), usage.is_waiting_partial()),
            Order::Errors => (usage.errors_per_second(), usage.are_errors_partial()),
        };
        // The bits of numbers that are not negative are in their order.
        let root = root.filter(|_| order == Order::Waiting);
        Reverse((root, figure.unwrap_or(0.0).to_bits(), is_doubtful, load.map(f64::to_bits)))
    });
}

/// The headings of the names, and of the figures.
pub(super) fn headings(group: Group) -> (Vec<&'static str>, Vec<&'static str>) {
    let (names, [sent, received]) = match group {
        Group::Link => (vec!["FROM", "TO"], ["Gb/s", "BACK"]),
        Group::Host => (vec!["HOST"], ["OUT Gb/s", "IN Gb/s"]),
        Group::Switch => (vec!["SWITCH"], ["OUT Gb/s", "IN Gb/s"]),
        Group::Tier => (vec!["FROM", "TO"], ["UP Gb/s", "DOWN Gb/s"]),
    };
    let of_several = ["LINKS", "PEAK"].into_iter().filter(|_| group != Group::Link);
    (names, of_several.chain([sent, "%", received, "%", "WAIT/s", "ERR/s"]).collect())
}

impl Row {
    /// One for each of the [`headings`].
    pub(super) fn cells(&self) -> Vec<String> {
        let usage = &self.usage;
        let known = |text: Option<String>| text.unwrap_or_else(|| "-".to_owned());
        let rate =
            |rate: Option<Rate>| known(rate.map(|it| format!("{:.1}", it.gigabits_per_second())));
        let percent = |share: Option<f64>| known(share.map(|it| format!("{:.0}%", it * 100.0)));
        let mut cells = Vec::from_iter([&self.name].into_iter().chain(&self.peer).cloned());
        match self.root {
            Some(Root::Stalled) => cells[0].insert_str(0, "ROOT "),
            Some(Root::Full) => cells[0].insert_str(0, "full "),
            None => {}
        }
        if self.ends.is_none() {
            let links = match (usage.measured_links(), usage.links()) {
                (measured, all) if measured < all => format!("{measured}/{all}"),
                (_, all) => all.to_string(),
            };
            cells.extend([links, percent(usage.peak_share())]);
        }
        let count = |figure: Option<f64>, is_partial| {
            known(figure.map(|it| abridged(it) + if is_partial { "+" } else { "" }))
        };
        cells.extend([
            rate(usage.sent()),
            percent(usage.sent_share()),
            rate(usage.received()),
            percent(usage.received_share()),
            count(usage.waiting_per_second(), usage.is_waiting_partial()),
            count(usage.errors_per_second(), usage.are_errors_partial()),
        ]);
        cells
    }
}

/// Nothing above 0 shows as 0.
fn abridged(figure: f64) -> String {
    let units = [(1e12, "T"), (1e9, "G"), (1e6, "M"), (1e3, "k"), (1.0, "")];
    let (size, unit) = units.into_iter().find(|&(size, _)| figure >= size).unwrap_or((1.0, ""));
    match figure / size {
        0.0 => "0".to_owned(),
        small @ ..9.95 => format!("{:.1}{unit}", small.max(0.1)),
        large => format!("{large:.0}{unit}"),
    }
}
