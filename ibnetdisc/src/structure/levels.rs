//! A fabric's links by host and by tier, to sum up what they carry.

use std::collections::BTreeMap;
use std::fmt;

use super::Structure;
use crate::{Link, Port};

/// Where a node is in a fabric, from the hosts up. It prints as `hosts`, `tier 2` or `switches`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Level {
    /// Adapters and routers.
    Hosts,
    /// The switches of one [tier](super::Switch::tier).
    Tier(usize),
    /// The switches of a fabric that is no tree.
    Switches,
}

impl fmt::Display for Level {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Hosts => f.write_str("hosts"),
            Self::Tier(tier) => write!(f, "tier {tier}"),
            Self::Switches => f.write_str("switches"),
        }
    }
}

impl<'a> Structure<'a> {
    /// The name of each host with the ports of all its adapters, every plane included. An adapter
    /// that names no host comes last, under its GUID.
    pub fn ports_by_host(&self) -> Vec<(String, Vec<Port<'a>>)> {
        let mut hosts = Vec::new();
        for host in &self.hosts {
            let ports = host.adapters().iter().flat_map(|adapter| adapter.port().planes());
            hosts.push((host.name().to_owned(), ports.collect()));
        }
        for node in self.unnamed.iter().map(|port| port.node()) {
            hosts.push((node.guid().to_string(), node.ports().collect()));
        }
        hosts
    }

    /// Sorts links by the two levels that they join, the lower first, and gives their lower ends.
    ///
    /// ```
    /// use ibnetdisc::structure::{Level, Structure};
    /// # use ibnetdisc::{Discovery, ibmad::Client, sim::Simulator};
    /// # let fabric = Client::new(Simulator::demo().attach_origin()?).run(Discovery::new())?;
    ///
    /// let levels = Structure::of(&fabric).links_by_level(fabric.links());
    /// let uplinks = &levels[&[Level::Tier(1), Level::Tier(2)]];
    /// assert!(uplinks.iter().all(|port| port.node().is_switch()));
    /// # Ok::<(), ibnetdisc::ibmad::Error>(())
    /// ```
    pub fn links_by_level(
        &self,
        links: impl IntoIterator<Item = Link<'a>>,
    ) -> BTreeMap<[Level; 2], Vec<Port<'a>>> {
        let level = |port: &Port<'a>| match self.switch(port.node()) {
            Some(switch) => switch.tier().map_or(Level::Switches, Level::Tier),
            None => Level::Hosts,
        };
        let mut levels = BTreeMap::<_, Vec<_>>::new();
        // A link within a box joins no two levels.
        for link in links.into_iter().filter(|link| link.cable().is_some()) {
            let mut ends = link.ends();
            ends.sort_by_key(level);
            levels.entry(ends.each_ref().map(level)).or_default().push(ends[0]);
        }
        levels
    }
}
