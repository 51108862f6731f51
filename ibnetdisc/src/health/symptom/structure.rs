//! What the fabric lacks of what it was built with.

use crate::health::Place;
use crate::health::tally::plural;
use crate::names::short_name;
use crate::types::Rate;

/// One uplink that a switch lacks, as far as its ends are known.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Uplink {
    /// The port of the switch that lacks it.
    pub port: Option<u8>,
    /// The switch that it should reach, and the port there.
    pub upper: Option<Place>,
}

symptoms! {
    /// What the fabric lacks of what it was built with. A `rate` is that of all the cables together.
    StructureSymptom {
        /// so many `switches` of one `tier` are gone, with so many `cables`, and `in_doubt` more may
        /// be. If they are a `whole_rail`, every rail group has lost one.
        LostSwitches = "lost-switches" {
            tier: usize,
            switches: usize,
            in_doubt: usize,
            cables: usize,
            rate: Option<Rate>,
            whole_rail: bool,
        },
        /// one switch is gone, and these `ports` led to it. Unless it `is_sure`, they may have led to
        /// hosts that are off.
        LostSwitch = "lost-switch" {
            tier: Option<usize>,
            pod: Option<usize>,
            rail_group: Option<usize>,
            rail: Option<usize>,
            ports: Vec<Place>,
            is_sure: bool,
        },
        /// the ports that seem to have led to leaves may have led to a higher tier.
        MayBeAbove = "lost-tier-above" {},
        /// these `hosts`, so many in `count`, have lost the `adapter` that was on a lost leaf.
        LostRail = "lost-rail" { hosts: String, count: usize, adapter: Option<String>, rail: Option<usize> },
        /// these `hosts`, so many in `count`, have lost half their rails with the lost leaves, unless
        /// those had hosts of their own.
        MayHaveLostRails = "may-have-lost-rails" { hosts: String, count: usize },
        /// the switch has no cable to another, and these `ports` are down and were in use.
        NoTrunks = "no-trunks" { ports: Vec<u8> },
        /// so many `ports` that led to other switches are down, in a fabric without tiers.
        LostTrunks = "lost-trunks" { ports: usize },
        /// a director has lost so many `chips` of its line cards, with so many `cables`.
        LostLineCards = "lost-line-cards" { chips: usize, left: usize, cables: usize },
        /// a director has lost so many `chips` of its spine boards.
        LostSpineBoards = "lost-spine-boards" { chips: usize, left: usize },
        /// the links on these `ports` inside a director are down.
        InnerLinksDown = "inner-links-down" { ports: Vec<Place> },
        /// so many `switches` of one `tier` lack so many `uplinks`.
        ManyShort = "switches-short" { tier: usize, switches: usize, uplinks: usize, rate: Option<Rate> },
        /// the switch lacks these `uplinks`, of the `expected`. Among many, it goes by this `name`.
        Short = "missing-uplinks" {
            name: Option<String>,
            uplinks: Vec<Uplink>,
            expected: usize,
            rate: Option<Rate>,
        },
        /// these `ports` are all those of one `cage`, and all have lost their links.
        DeadModule = "dead-module" { name: String, cage: u8, ports: Vec<u8> },
        /// these `ports` are disabled, which takes so many `cables` out of use.
        Disabled = "ports-disabled" { ports: Vec<Place>, cables: usize, rate: Option<Rate> },
        /// the switch with this `name` has no uplink, and reaches the fabric through `via`.
        Hanging = "hangs-on-neighbour" { name: String, via: Place },
        /// a cable joins these two `ends` in one tier, in place of uplinks.
        Sideways = "cable-within-tier" { ends: [Place; 2] },
        /// this `host` is in the `socket` where an uplink of `switch` belongs.
        HostInTheWay = "host-in-uplink-port" { host: String, socket: Place, switch: String },
        /// the uplink in this `port` leads to `present`, and its peers have that cable to `wanted`.
        WrongUpper = "wrong-upper" { port: Place, present: Place, wanted: Place },
        /// the host has so many `adapters`, and its like have the `expected`.
        FewAdapters = "few-adapters" { adapters: usize, expected: usize },
        /// this `adapter` is missing from a `rail`, and belongs in this `socket`.
        MissingAdapter = "missing-adapter" {
            adapter: Option<String>,
            rail: Option<usize>,
            socket: Option<Place>,
        },
        /// these `hosts`, so many in `count`, lack the `adapter` that belongs on one `leaf`.
        MissingOnLeaf = "missing-on-leaf" {
            hosts: String,
            count: usize,
            adapter: Option<String>,
            rail: Option<usize>,
            leaf: Place,
        },
        /// these `hosts`, so many in `count`, have lost an adapter, unless
        /// they were built so and the dark ports beside them led to hosts that are off.
        MayLackAdapters = "may-lack-adapters" { hosts: String, count: usize },
        /// these `hosts`, so many in `count`, have one rail and their like two. They were built so,
        /// or have lost a leaf that left no trace.
        OneRail = "one-rail" { hosts: String, count: usize },
        /// two `adapters` of a `host` are on each other's rails, in these `sockets`.
        CrossedRails = "crossed-rails" { host: String, adapters: [String; 2], sockets: [Place; 2] },
        /// the `adapter` is on one `rail`, and its like on the `usual_rail`. Its plug is in
        /// `present`, and belongs in `wanted` unless that leaf is missing.
        WrongRail = "wrong-rail" {
            adapter: String,
            rail: usize,
            usual_rail: usize,
            present: Place,
            wanted: Option<Place>,
        },
        /// so many `adapters` name no host, and have a description like this `example`.
        Unnamed = "unnamed-adapters" { adapters: usize, example: String },
        /// the port has a loopback plug.
        Loopback = "loopback-plug" {},
        /// the switch is cabled to itself.
        SelfCable = "self-cable" {},
    }
}

impl StructureSymptom {
    pub(super) fn sentence(&self, _place: &str) -> String {
        match self {
            Self::LostSwitches { tier, switches, in_doubt, cables, rate, whole_rail } => {
                let lost = format!("{}{}", plural(*cables, "cable"), in_brackets(*rate));
                lost_switches(*tier, *switches, *in_doubt, &lost, *whole_rail)
            }
            Self::LostSwitch { ports, .. } => led_to_it(ports),
            Self::MayBeAbove {} => {
                "or these ports led to a higher tier, and this pod is cut off from the rest".into()
            }
            Self::LostRail { hosts, count, adapter, rail } => {
                let what = adapter_on_rail(adapter.as_deref(), *rail);
                format!("{} lost {what}: {hosts}", have(*count, "host"))
            }
            Self::MayHaveLostRails { hosts, count } => format!(
                "either other hosts are cut off, or {} lost half the rails: {hosts}",
                have(*count, "host")
            ),
            Self::NoTrunks { ports } => format!(
                "it has no link to another switch, and {} were in use and are down: either it has \
                 lost all its uplinks and its hosts are cut off, or the hosts on those ports are off",
                port_list(ports)
            ),
            Self::LostTrunks { ports } => format!(
                "{} that led to other switches are down, so cables or a switch are gone",
                plural(*ports, "port")
            ),
            Self::LostLineCards { chips, left, cables } => {
                let with = if *cables > 0 {
                    format!(", with {}", plural(*cables, "uplink"))
                } else {
                    String::new()
                };
                format!(
                    "{} of its {} line card chips {} gone{with}",
                    chips,
                    chips + left,
                    is(*chips)
                )
            }
            Self::LostSpineBoards { chips, left } => {
                format!("{} of its {} spine board chips {} gone", chips, chips + left, is(*chips))
            }
            Self::InnerLinksDown { ports } => {
                let links = plural(ports.len(), "link");
                format!(
                    "{links} between its boards {} down, at {}",
                    is(ports.len()),
                    some_of(ports)
                )
            }
            Self::ManyShort { tier, switches, uplinks, rate } => {
                let uplinks = plural(*uplinks, "uplink");
                format!("{} lack {uplinks}{}", of_tier(*switches, *tier), in_brackets(*rate))
            }
            Self::Short { name, uplinks, expected, rate } => {
                let (name, count) = (name.as_deref().unwrap_or("it"), uplinks.len());
                let routes = Vec::from_iter(uplinks.iter().filter_map(Uplink::route));
                let colon = if routes.is_empty() { "" } else { ": " };
                let (lost, routes) = (in_brackets(*rate), routes.join(", "));
                format!("{name} lacks {count} of {expected} uplinks{lost}{colon}{routes}")
            }
            Self::DeadModule { name, cage, ports } => {
                format!(
                    "{} of {name} share the module in cage {cage}, so check that first",
                    port_list(ports)
                )
            }
            Self::Disabled { ports, cables, rate } => {
                let (lost, rate) = (plural(*cables, "uplink"), in_brackets(*rate));
                format!("{} {} disabled, which costs {lost}{rate}", some_of(ports), is(ports.len()))
            }
            Self::Hanging { name, via } => {
                format!("{name} has no uplink, and reaches the fabric only through {}", brief(via))
            }
            Self::Sideways { ends: [a, b] } => {
                format!(
                    "{} is cabled to {} of its own tier, in place of an uplink",
                    brief(a),
                    brief(b)
                )
            }
            Self::HostInTheWay { host, socket, switch } => {
                format!(
                    "{host} is plugged into {}, where an uplink of {switch} belongs",
                    brief(socket)
                )
            }
            Self::WrongUpper { port, present, wanted } => format!(
                "{} leads to {}, and by its peers it belongs on {}",
                brief(port),
                brief(present),
                brief(wanted)
            ),
            Self::FewAdapters { adapters, expected } => {
                format!("it has {adapters} of the {expected} adapters of its peers")
            }
            Self::MissingAdapter { adapter, rail, socket } => {
                let mut sentence = format!("{} is missing", adapter.as_deref().unwrap_or("one"));
                if let Some(rail) = rail {
                    sentence += &format!(" from rail {rail}");
                }
                if let Some(socket) = socket {
                    sentence += &format!("; it belongs on {}", brief(socket));
                }
                sentence
            }
            Self::MissingOnLeaf { hosts, count, adapter, rail, leaf } => {
                let what = adapter_on_rail(adapter.as_deref(), *rail);
                format!("{count} hosts lack {what}, all on {}: {hosts}", brief(leaf))
            }
            Self::MayLackAdapters { hosts, count } => format!(
                "either {} lost an adapter, or the ports where it belongs led to other hosts that \
                 are off: {hosts}",
                have(*count, "host")
            ),
            Self::OneRail { hosts, count } => format!(
                "{} one rail where their like have two, and no port shows that a leaf is gone: {hosts}",
                have(*count, "host")
            ),
            Self::CrossedRails { host, adapters: [one, other], sockets: [a, b] } => format!(
                "{one} and {other} of {host} are on each other's rails: swap the plugs in {} and {}",
                brief(a),
                brief(b)
            ),
            Self::WrongRail { adapter, rail, usual_rail, present, wanted } => {
                let cure = match wanted {
                    Some(wanted) => {
                        format!("move the plug in {} to {}", brief(present), brief(wanted))
                    }
                    None => "the leaf of that rail is missing".to_owned(),
                };
                format!(
                    "{adapter} is on rail {rail}, and its like are on rail {usual_rail}: {cure}"
                )
            }
            Self::Unnamed { adapters, example } => format!(
                "no host is named by {}, but a default such as \"{example}\"",
                plural(*adapters, "adapter")
            ),
            Self::Loopback {} => "the port has a loopback plug".to_owned(),
            Self::SelfCable {} => {
                "the switch is cabled to itself, so the cable carries nothing".to_owned()
            }
        }
    }
}

impl Uplink {
    pub(in crate::health) fn new(port: Option<u8>, upper: Option<Place>) -> Self {
        Self { port, upper }
    }

    /// As `port 28 to spine-8 port 1`.
    fn route(&self) -> Option<String> {
        match (self.port, &self.upper) {
            (Some(port), Some(upper)) => Some(format!("port {port} to {}", brief(upper))),
            (None, Some(upper)) => Some(format!("one to {}", brief(upper))),
            (port, None) => Some(format!("port {}", port?)),
        }
    }
}

fn lost_switches(tier: usize, sure: usize, in_doubt: usize, lost: &str, is_rail: bool) -> String {
    if sure == 0 {
        let switches = of_tier(in_doubt, tier);
        return format!(
            "either {switches} {} gone, with {lost}, or hosts were on these ports and are all off",
            is(in_doubt)
        );
    }
    let mut sentence = format!("{} {} gone", of_tier(sure, tier), is(sure));
    if is_rail {
        sentence += ", a whole rail";
    }
    // In a saved topology only the hosts may show it.
    if !lost.starts_with('0') {
        sentence += &format!(", with {lost}");
    }
    if in_doubt > 0 {
        sentence += &format!(
            "; so {} {in_doubt} more, unless hosts were on those ports and are all off",
            is(in_doubt)
        );
    }
    sentence
}

/// As `it was on ports 33-34 of leaf-1 and 31 other switches`.
fn led_to_it(ports: &[Place]) -> String {
    let switches = Vec::from_iter(ports.chunk_by(|a, b| a.node == b.node));
    let Some(first) = switches.first() else { return "no port tells where it was".to_owned() };
    let numbers = Vec::from_iter(first.iter().filter_map(|place| place.port));
    let mut sentence =
        format!("it was on {} of {}", port_list(&numbers), short_name(&first[0].name));
    if switches.len() > 1 {
        sentence += &format!(", and on {}", plural(switches.len() - 1, "other switch"));
    }
    sentence
}

/// As `3 spines`.
fn of_tier(count: usize, tier: usize) -> String {
    match (count, tier) {
        (1, 1) => "a leaf".to_owned(),
        (_, 1) => format!("{count} leaves"),
        (1, 2) => "a spine".to_owned(),
        (_, 2) => format!("{count} spines"),
        (1, _) => "a core switch".to_owned(),
        _ => format!("{count} core switches"),
    }
}

fn is(count: usize) -> &'static str {
    if count == 1 { "is" } else { "are" }
}

fn have(count: usize, noun: &str) -> String {
    format!("{} {}", plural(count, noun), if count == 1 { "has" } else { "have" })
}

fn in_brackets(rate: Option<Rate>) -> String {
    rate.map(|rate| format!(" ({rate})")).unwrap_or_default()
}

fn adapter_on_rail(adapter: Option<&str>, rail: Option<usize>) -> String {
    match (adapter, rail) {
        (Some(adapter), Some(rail)) => format!("{adapter} on rail {rail}"),
        (Some(adapter), None) => adapter.to_owned(),
        (None, Some(rail)) => format!("rail {rail}"),
        (None, None) => "a rail".to_owned(),
    }
}

/// As `leaf-1 port 7`.
fn brief(place: &Place) -> String {
    let name = short_name(&place.name);
    place.port.map_or_else(|| name.to_string(), |port| format!("{name} port {port}"))
}

/// The first few places, and how many follow.
fn some_of(places: &[Place]) -> String {
    const SHOWN: usize = 4;
    let shown = Vec::from_iter(places.iter().take(SHOWN).map(brief)).join(", ");
    match places.len().saturating_sub(SHOWN) {
        0 => shown,
        more => format!("{shown} and {more} more"),
    }
}

/// As `ports 1-4, 7`.
fn port_list(ports: &[u8]) -> String {
    let rows = ports.chunk_by(|a, b| a.checked_add(1) == Some(*b)).map(|row| match row {
        [first, .., last] => format!("{first}-{last}"),
        _ => row[0].to_string(),
    });
    let noun = if ports.len() == 1 { "port" } else { "ports" };
    format!("{noun} {}", Vec::from_iter(rows).join(", "))
}
