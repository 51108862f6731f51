//! What an outage costs, as a screen and as JSON.

use std::fmt;

use ibnetdisc::impact::{AffectedHost, Fate, Impact, Loss};
use ibnetdisc::names::host_list;
use ibnetdisc::{Fabric, Port};
use serde::Serialize;

/// The answer first, then the hosts.
#[derive(Debug, Serialize)]
pub struct Report {
    loss: &'static str,
    summary: String,
    cut_off: Vec<String>,
    in_doubt: Vec<String>,
    hosts: Vec<Share>,
    /// Whether `hosts` has all that lose bandwidth.
    measured: bool,
    /// How many switch ports lead to something that was not seen.
    unexplored_ports: usize,
    manager: Option<PortFate>,
    local_port: Option<PortFate>,
    #[serde(skip)]
    lists: Vec<(String, String)>,
}

#[derive(Debug, Serialize)]
struct Share {
    name: String,
    share: f64,
}

#[derive(Debug, Serialize)]
struct PortFate {
    guid: String,
    port: u8,
    cut_off: Option<bool>,
    share: Option<f64>,
}

impl Report {
    /// The report of an impact on `fabric`.
    pub fn new<'a>(fabric: &'a Fabric, impact: &Impact<'a>) -> Self {
        let fate = |port: Port<'a>| {
            let fate = impact.fate(port);
            let share = match fate {
                Fate::Untouched => Some(1.0),
                Fate::Slowed(share) => Some(share),
                Fate::Unknown => None,
                Fate::CutOff => Some(0.0),
            };
            let cut_off = (fate != Fate::Unknown).then_some(fate == Fate::CutOff);
            let guid = port.node().guid().to_string();
            PortFate { guid, port: port.number(), cut_off, share }
        };
        let share =
            |host: &AffectedHost<'_>| Share { name: host.name().into(), share: host.share() };
        let switch_ports = fabric.switches().flat_map(|switch| switch.ports());
        Self {
            loss: match impact.loss() {
                Loss::Nothing => "nothing",
                Loss::Bandwidth => "bandwidth",
                Loss::Unknown => "unknown",
                Loss::Hosts => "hosts",
            },
            summary: summary(impact),
            cut_off: impact.cut_off().iter().map(|host| host.name().to_owned()).collect(),
            in_doubt: impact.in_doubt().iter().map(|host| host.name().to_owned()).collect(),
            hosts: impact.slowed().iter().map(share).collect(),
            measured: impact.is_measured(),
            unexplored_ports: switch_ports.filter(|port| port.is_unexplored()).count(),
            manager: manager(fabric).map(fate),
            local_port: fabric.origin().map(fate),
            lists: lists(impact),
        }
    }

    /// Whether hosts may hang on ports that were not explored.
    pub fn is_partial(&self) -> bool {
        self.unexplored_ports > 0
    }
}

/// The master that the local port was configured by.
fn manager(fabric: &Fabric) -> Option<Port<'_>> {
    fabric.port_by_lid(fabric.origin()?.port_info()?.master_sm_lid())
}

/// One sentence, such as `8 hosts lose bandwidth, and keep 96.9% or more`.
pub fn summary(impact: &Impact<'_>) -> String {
    let mut parts = Vec::new();
    match impact.cut_off().len() {
        0 => {}
        1 => parts.push("1 host is cut off".to_owned()),
        count => parts.push(format!("{count} hosts are cut off")),
    }
    if let count @ 1.. = impact.in_doubt().len() {
        let hosts = if count == 1 { "host" } else { "hosts" };
        parts.push(format!("{count} {hosts} may be cut off, as part of the fabric did not answer"));
    }
    match impact.slowed() {
        [] => {}
        [only] => parts.push(format!("1 host keeps {} of its bandwidth", percent(only.share()))),
        all @ [worst, .., best] => {
            let (count, worst, best) = (all.len(), percent(worst.share()), percent(best.share()));
            let range = if worst == best { worst } else { format!("{worst} to {best}") };
            parts.push(format!("{count} hosts keep {range} of their bandwidth"));
        }
    }
    if !impact.is_measured() {
        parts.push("bandwidth is lost, but without tiers there is no telling whose".to_owned());
    }
    if parts.is_empty() {
        parts.push("no host loses anything".to_owned());
    }
    parts.join("; ")
}

/// A loss never reads as 100%.
fn percent(share: f64) -> String {
    format!("{:.1}%", (100.0 * share).min(99.9))
}

/// A heading and a host list for the hosts that are cut off, and for those of each share.
fn lists(impact: &Impact<'_>) -> Vec<(String, String)> {
    let mut groups = vec![("cut off".to_owned(), impact.cut_off())];
    groups.push(("may be cut off".to_owned(), impact.in_doubt()));
    for alike in impact.slowed().chunk_by(|a, b| percent(a.share()) == percent(b.share())) {
        groups.push((format!("keep {}", percent(alike[0].share())), alike));
    }
    let mut lists = Vec::new();
    for (heading, hosts) in groups {
        let (named, unnamed): (Vec<_>, Vec<_>) = hosts.iter().partition(|host| host.is_named());
        if !named.is_empty() {
            lists.push((heading.clone(), host_list(named.iter().map(|host| host.name()))));
        }
        if !unnamed.is_empty() {
            let guids: Vec<_> = unnamed.iter().map(|host| host.name()).collect();
            lists.push((format!("{heading}, and name no host"), guids.join(" ")));
        }
    }
    lists
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}", self.summary)?;
        for (heading, list) in &self.lists {
            writeln!(f, "  {heading}: {list}")?;
        }
        let ports =
            [("The subnet manager", &self.manager), ("This host's way in", &self.local_port)];
        for (name, fate) in ports {
            match fate {
                Some(PortFate { cut_off: Some(true), .. }) => writeln!(f, "{name} is cut off.")?,
                Some(PortFate { cut_off: None, .. }) => writeln!(f, "{name} may be cut off.")?,
                Some(PortFate { share: Some(share), .. }) if *share < 1.0 => {
                    writeln!(f, "{name} stays connected, at {}.", percent(*share))?;
                }
                _ => {}
            }
        }
        if self.manager.is_none() {
            writeln!(f, "The subnet manager's place is not known.")?;
        }
        if self.is_partial() {
            let count = self.unexplored_ports;
            writeln!(
                f,
                "The loss may be greater or smaller: what hangs on {count} of the switches' ports \
                 was not seen."
            )?;
        }
        Ok(())
    }
}
