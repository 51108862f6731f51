//! What the forwarding tables do wrong.

use ibmad::wire::adaptive::UnhealthyReason;

use crate::health::Place;
use crate::health::tally::plural;
use crate::routes::AdaptiveLevels;
use crate::types::Lid;

symptoms! {
    /// What the forwarding tables do wrong.
    ///
    /// Where packets are lost, `lids` are their destinations, `owner` is the port that has the first
    /// of them, and `switches` counts the switches at fault.
    RouteSymptom {
        /// the packets go round in a circle.
        Loop = "route-loop" { lids: Vec<Lid>, owner: Option<Place>, switches: usize },
        /// the packets have no route.
        Missing = "route-missing" { lids: Vec<Lid>, owner: Option<Place>, switches: usize },
        /// the packets go to a port that is not active, which is `exit` if it is always the same.
        Inactive = "route-inactive" {
            lids: Vec<Lid>,
            owner: Option<Place>,
            switches: usize,
            exit: Option<u8>,
        },
        /// the packets leave by `exit`, and reach a node that they are not for.
        Misdelivered = "route-misdelivered" {
            lids: Vec<Lid>,
            owner: Option<Place>,
            switches: usize,
            exit: Option<u8>,
        },
        /// so many `pairs` of hosts, `of` all, cannot reach each other.
        CutOff = "pairs-cut-off" { pairs: u64, of: u64 },
        /// the lost packets are those between the hosts of the job.
        OfJob = "job-packets-lost" {},
        /// so many `routes` are missing on so many `switches`, but no host's packets need them.
        Unused = "routes-unused" { routes: usize, switches: usize },
        /// so many `links` wait for each other in a circle.
        CreditLoop = "credit-loop" { links: usize },
        /// the service levels of the paths are not known, so all were taken to share a lane.
        LevelsAssumed = "levels-assumed" {},
        /// the SL-to-VL tables are not known, so each level was taken to have its own lane.
        LanesAssumed = "lanes-assumed" {},
        /// a loop leads from this port `to` that one, on this virtual `lane` if it is known.
        Hop = "loop-hop" { to: Place, lane: Option<u8> },
        /// the packets of these multicast `groups` go round in a circle.
        GroupLoop = "multicast-loop" { groups: Vec<Lid> },
        /// the trees of these `groups` part so many `members` from the rest.
        GroupBroken = "multicast-broken" { groups: Vec<Lid>, members: usize },
        /// the trees of these `groups` lack so many `members` that the SA lists.
        GroupLacks = "multicast-lacks" { groups: Vec<Lid>, members: usize },
        /// this port carries so many `destinations`, and the `idlest_port` of its `siblings`
        /// carries `idlest`. Each could have a `share`.
        Crowded = "routes-crowded" {
            destinations: u32,
            idlest_port: u8,
            idlest: u32,
            siblings: usize,
            share: u32,
        },
        /// so many `sets` of like ports are uneven, and `unused` of the `ports` between switches
        /// carry nothing.
        Uneven = "routes-uneven" { sets: usize, unused: usize, ports: usize },
        /// so many `pairs` of hosts, `of` all, have a longer path than they need.
        Detours = "detours" { pairs: u64, of: u64 },
        /// the path from this switch `to` that port has so many `switches`, where `needed` do.
        Detour = "detour" { to: Place, switches: u32, needed: u32 },
        /// so many `switches` have it for these `levels`, and so many `others` for the `usual` ones.
        AdaptiveDiffers = "adaptive-routing-differs" {
            levels: AdaptiveLevels,
            switches: usize,
            usual: AdaptiveLevels,
            others: usize,
        },
        /// all of so many `switches` that could have it on have it off.
        AdaptiveOff = "adaptive-routing-off" { switches: usize },
        /// it is on where the static tables are uneven.
        AdaptiveEvens = "adaptive-routing-evens" {},
        /// the firmware has marked the port as unhealthy, with this `code`, which means `reason`.
        Unhealthy = "port-unhealthy" { code: u8, reason: Option<String> },
    }
}

impl RouteSymptom {
    pub(super) fn sentence(&self, place: &str) -> String {
        match self {
            Self::Loop { lids, owner, switches } => {
                format!("{} circle among {}", packets(lids, owner), plural(*switches, "switch"))
            }
            Self::Missing { lids, owner, switches } => {
                format!("{}{} have no route", on(*switches), packets(lids, owner))
            }
            Self::Inactive { lids, owner, switches, exit } => {
                let exit = match exit {
                    Some(port) => format!("port {port}, which is not active"),
                    None => "ports that are not active".to_owned(),
                };
                format!("{}{} go to {exit}", on(*switches), packets(lids, owner))
            }
            Self::Misdelivered { lids, owner, switches, exit } => {
                let exit = exit.map_or("ports".to_owned(), |port| format!("port {port}"));
                let packets = packets(lids, owner);
                format!("{}{packets} go to {exit}, and the wrong node", on(*switches))
            }
            Self::CutOff { pairs, of } => format!("this cuts off {pairs} of {of} pairs of hosts"),
            Self::OfJob {} => "the job's packets are lost".to_owned(),
            Self::Unused { routes, switches } => {
                let (routes, switches) = (plural(*routes, "route"), plural(*switches, "switch"));
                format!("{routes} missing on {switches}, but on no host's path")
            }
            Self::CreditLoop { links } => {
                format!("{} wait for each other in a circle", plural(*links, "link"))
            }
            Self::LevelsAssumed {} => "assumed: all paths share one lane. Their service levels \
                are not known, and lash, dfsssp, nue and torus-2QoS break such loops with them"
                .to_owned(),
            Self::LanesAssumed {} => "assumed: each service level has the lane of its number. \
                The SL-to-VL tables are not known, and torus-2QoS breaks such loops with them"
                .to_owned(),
            Self::Hop { to, lane: Some(lane) } => format!("{place} -> {to}, on VL {lane}"),
            Self::Hop { to, lane: None } => format!("{place} -> {to}"),
            Self::GroupLoop { groups } => {
                format!("the packets of {} go round in a circle", named(groups))
            }
            Self::GroupBroken { groups, members } => {
                let (groups, members) = (named(groups), plural(*members, "member"));
                format!("the tree of {groups} is broken, and parts {members} from the rest")
            }
            Self::GroupLacks { groups, members } => {
                let (groups, members) = (named(groups), plural(*members, "member"));
                format!("the tree of {groups} lacks {members} that the SA lists")
            }
            Self::Crowded { destinations, idlest_port, idlest, siblings, share } => format!(
                "{place} carries {} and port {idlest_port} carries {idlest}, where {siblings} like \
                 ports could have {share} each",
                plural(*destinations as usize, "destination"),
            ),
            Self::Uneven { sets, unused, ports } => format!(
                "in all, {} of like ports {} uneven, and {unused} of {ports} ports between \
                 switches carry nothing",
                plural(*sets, "set"),
                if *sets == 1 { "is" } else { "are" },
            ),
            Self::Detours { pairs, of } => {
                format!("the path of {pairs} of {of} pairs of hosts is longer than it need be")
            }
            Self::Detour { to, switches, needed } => {
                format!("from {place} to {to} it has {switches} switches, where {needed} do")
            }
            Self::AdaptiveDiffers { levels, switches, usual, others } => format!(
                "adaptive routing is {levels} on {}, and {usual} on {}",
                plural(*switches, "switch"),
                plural(*others, "other")
            ),
            Self::AdaptiveOff { switches } => {
                format!(
                    "adaptive routing is off on all {} that have it",
                    plural(*switches, "switch")
                )
            }
            Self::AdaptiveEvens {} => {
                "adaptive routing is on there, and should spread the load".to_owned()
            }
            Self::Unhealthy { code, .. } => {
                let reason = UnhealthyReason::new(*code);
                format!("the firmware has marked {place} as unhealthy, for {reason}")
            }
        }
    }
}

/// A finding at one switch has named it already.
fn on(switches: usize) -> String {
    if switches > 1 { format!("on {switches} switches, ") } else { String::new() }
}

fn packets(lids: &[Lid], owner: &Option<Place>) -> String {
    let Some((first, others)) = lids.split_first() else { return "packets".to_owned() };
    let owner = owner.as_ref().map_or_else(String::new, |owner| format!(" ({owner})"));
    format!("packets for LID {first}{owner}{}", and_more(others.len()))
}

fn named(groups: &[Lid]) -> String {
    let Some((first, others)) = groups.split_first() else { return "no group".to_owned() };
    format!("group {first:#x}{}", and_more(others.len()))
}

fn and_more(count: usize) -> String {
    if count == 0 { String::new() } else { format!(" and {count} more") }
}
