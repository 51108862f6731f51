//! The summary, and the table of some hosts' adapters.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::io::{self, Write};

use ibnetdisc::routes::AdaptiveRouting;
use ibnetdisc::structure::{Host, Structure, Switch};
use ibnetdisc::{Cable, Fabric};

/// How many sorts of a thing a line of the summary names.
const SORTS: usize = 4;

pub(super) fn write_summary(
    out: &mut impl Write,
    fabric: &Fabric,
    structure: &Structure<'_>,
    adaptive: Option<&AdaptiveRouting>,
) -> io::Result<()> {
    let (switches, hosts) = (structure.switches(), structure.hosts());
    let sizes = |group: fn(&Switch<'_>) -> Option<usize>, tier: Option<usize>| {
        let members = switches.iter().filter(|switch| tier.is_none() || switch.tier() == tier);
        counts(members.filter_map(group))
    };
    let spines = sizes(|it| it.pod(), Some(2));
    let pods = sorts(sizes(|it| it.pod(), Some(1)).into_iter().map(|(pod, leaves)| {
        let spines = spines.get(&pod).copied().unwrap_or(0);
        format!(
            "of {} and {}",
            counted(leaves, "leaf", "leaves"),
            counted(spines, "spine", "spines")
        )
    }));
    let chips = switches.iter().map(|switch| switch.chassis().chips().len());
    let chips = chips.filter(|&count| count > 1).map(|count| format!("of {count} chips"));
    let planes =
        Some(sizes(|it| Some(it.plane()), None).into_values()).filter(|planes| planes.len() > 1);
    let planes =
        planes.into_iter().flatten().map(|n| format!("of {}", counted(n, "switch", "switches")));
    let adapters = hosts.iter().map(|host| host.adapters().len());
    let adapters = adapters.map(|count| format!("with {}", counted(count, "adapter", "adapters")));
    let groups = counts(hosts.iter().filter_map(Host::rail_group)).into_values();
    let groups = sorts(groups.map(|count| format!("of {}", counted(count, "host", "hosts"))));
    let rails = switches.iter().filter_map(Switch::rail).max();
    let cables = fabric.cables().map(|cable| format!("at {}", mode(cable)));
    let some = |count: usize, what: &str| (count > 0).then(|| format!("{count} {what}"));
    let unexplored =
        switches.iter().flat_map(|it| it.chassis().connectors()).filter(|it| it.is_unexplored());
    let routing = adaptive.and_then(|adaptive| {
        sorts(switches.iter().map(|switch| {
            match adaptive.levels(switch.chassis().first_node().guid()) {
                Some(levels) => format!("with adaptive routing {levels}"),
                None => "without a word on adaptive routing".to_owned(),
            }
        }))
    });

    let lines = [
        ("Switches", Some(switches.len().to_string())),
        ("Chassis", sorts(chips)),
        ("Planes", sorts(planes)),
        ("Pods", pods),
        ("Hosts", sorts(adapters).or(Some("none with a name".to_owned()))),
        (
            "Unnamed",
            some(structure.unnamed_adapters().len(), "of the adapters, which are in no host"),
        ),
        ("Rails", Some(rails.map_or("none".to_owned(), |rails| rails.to_string()))),
        ("Rail groups", groups),
        ("Routing", routing),
        ("Cables", sorts(cables)),
        ("Missing", some(structure.missing_cables().len(), "of the uplinks; ibhealth says which")),
        ("Unexplored", some(unexplored.count(), "of the ports, so there may be more")),
    ];
    for (label, text) in lines {
        text.iter().try_for_each(|text| writeln!(out, "{label:13}{text}"))?;
    }
    writeln!(out)?;
    write_tiers(out, structure)
}

fn write_tiers(out: &mut impl Write, structure: &Structure<'_>) -> io::Result<()> {
    let rows = structure.tiers().iter().rev().map(|tier| {
        let role = ["leaves", "spines"].get(tier.number() - 1).unwrap_or(&"cores");
        [
            format!("{} {role}", tier.number()),
            tier.switch_count().to_string(),
            tier.downlink_count().to_string(),
            tier.uplink_count().to_string(),
            tier.oversubscription().map_or("-".to_owned(), |ratio| format!("{ratio:.2}:1")),
        ]
    });
    let others = structure.switches().iter().filter(|switch| switch.tier().is_none()).count();
    match (rows.len(), others) {
        (0, 0) => writeln!(out, "No tiers: there is no switch."),
        (0, _) => writeln!(
            out,
            "No tiers: the switches form no tree above their hosts, as in a torus, mesh, dragonfly or chain."
        ),
        _ => {
            write_table(
                out,
                ["Tier", "Switches", "Downlinks", "Uplinks", "Oversubscription"],
                rows,
            )?;
            let others = (others > 0).then(|| counted(others, "switch is", "switches are"));
            others.iter().try_for_each(|others| writeln!(out, "{others} in no tier."))
        }
    }
}

pub(super) fn write_hosts<'a>(
    out: &mut impl Write,
    structure: &Structure<'a>,
    hosts: &[&Host<'a>],
) -> io::Result<()> {
    let adapters = hosts.iter().flat_map(|host| host.adapters().iter().map(move |it| (host, it)));
    let rows = adapters.map(|(host, adapter)| {
        let (port, peer) = (adapter.port(), adapter.port().peer());
        let name = adapter.name().map_or(port.node().guid().to_string(), str::to_owned);
        let switch = peer.and_then(|peer| structure.switch(peer.node()));
        [
            Some(host.name().to_owned()),
            Some(if port.node().port_count() > 1 {
                format!("{name}/{}", port.number())
            } else {
                name
            }),
            adapter.rail().map(|rail| rail.to_string()),
            switch.map(|switch| switch.name().to_owned()),
            peer.map(|peer| peer.number().to_string()),
            port.cable().map(mode),
            switch.map(|switch| switch.node().guid().to_string()),
        ]
        .map(|cell| cell.unwrap_or("-".to_owned()))
    });
    write_table(out, ["Host", "Adapter", "Rail", "Switch", "Port", "Link", "Switch GUID"], rows)
}

fn write_table<const N: usize>(
    out: &mut impl Write,
    header: [&str; N],
    rows: impl Iterator<Item = [String; N]>,
) -> io::Result<()> {
    let rows: Vec<_> = [header.map(str::to_owned)].into_iter().chain(rows).collect();
    let widest = |column: usize| rows.iter().map(|row| row[column].chars().count()).max();
    let widths: [usize; N] = std::array::from_fn(|column| widest(column).unwrap_or(0));
    rows.iter().try_for_each(|row| {
        let cells = row.iter().zip(widths).map(|(cell, width)| format!("{cell:width$}  "));
        writeln!(out, "{}", cells.collect::<String>().trim_end())
    })
}

/// As `4x HDR`. The lanes of all planes count together.
fn mode(cable: Cable<'_>) -> String {
    let lanes =
        cable.links().map(|link| link.width()?.lanes().map(usize::from)).sum::<Option<usize>>();
    let mode = lanes.zip(cable.links().filter_map(|link| link.speed()).min());
    mode.map_or("an unknown speed".to_owned(), |(lanes, speed)| format!("{lanes}x {speed}"))
}

/// As `20: 18 with 8 adapters, 2 with 1 adapter`, the commonest first.
fn sorts(things: impl Iterator<Item = String>) -> Option<String> {
    let mut sorts: Vec<_> = counts(things).into_iter().collect();
    sorts.sort_by_key(|&(_, count)| Reverse(count));
    let sum = |sorts: &[(String, usize)]| sorts.iter().map(|(_, count)| count).sum::<usize>();
    let (named, rest) = sorts.split_at(sorts.len().min(SORTS));
    let mut parts: Vec<_> = named.iter().map(|(sort, count)| format!("{count} {sort}")).collect();
    parts.extend((!rest.is_empty()).then(|| format!("{} more", sum(rest))));
    match parts.len() {
        0 | 1 => parts.pop(),
        _ => Some(format!("{}: {}", sum(&sorts), parts.join(", "))),
    }
}

fn counts<T: Ord>(things: impl Iterator<Item = T>) -> BTreeMap<T, usize> {
    things.fold(BTreeMap::new(), |mut counts, thing| {
        *counts.entry(thing).or_default() += 1;
        counts
    })
}

fn counted(count: usize, one: &str, many: &str) -> String {
    format!("{count} {}", if count == 1 { one } else { many })
}
