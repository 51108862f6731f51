//! A job's hosts, and their adapters in one fabric or the next.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};
use ibmad::types::Guid;

use super::Keys;
use super::paths::Source;
use crate::names::{HostList, NameMap, Selection};
use crate::structure::{Host, Structure, Switch};
use crate::{Fabric, Node, Port, PortKey};

#[derive(Clone, Debug)]
pub(super) struct Hosts {
    pub(super) names: Vec<String>,
    /// The names in the list that no host of the fabric has.
    pub(super) absent: Vec<String>,
    pub(super) map: NameMap,
    /// Which of the hosts each adapter is in.
    pub(super) adapters: BTreeMap<Guid, usize>,
    pub(super) leaves: usize,
    pub(super) pods: Option<usize>,
    pub(super) rail_groups: Option<usize>,
    /// The leaves on which an adapter may hang that one of the hosts seems to lack.
    pub(super) searched: Vec<Guid>,
    /// The switches whose dark ports may show a loss, although it has left them off the job's paths.
    pub(super) beside: Vec<Guid>,
}

impl Hosts {
    pub(super) fn new<'a>(
        structure: &Structure<'a>,
        hosts: &Selection<&Host<'a>>,
        map: &NameMap,
    ) -> Self {
        let names = hosts.iter().map(|host| host.name().to_owned()).collect();
        let adapters = hosts.iter().zip(0..).flat_map(|(host, index)| guids(host, index)).collect();
        let (absent, map, searched) = (hosts.absent().to_vec(), map.clone(), Vec::new());
        let mut found = Self {
            names,
            absent,
            map,
            adapters,
            leaves: 0,
            pods: None,
            rail_groups: None,
            searched,
            beside: Vec::new(),
        };
        found.place(structure);
        found
    }

    /// The same hosts in a later fabric. An adapter that has lost its name stays with its host, and
    /// so does one that is not there. The error is a host whose adapters now name another.
    pub(super) fn again(&self, fabric: &Fabric, structure: &Structure<'_>) -> Result<Self, &str> {
        let wanted: HashMap<_, _> =
            self.names.iter().map(|it| it.to_lowercase()).zip(0..).collect();
        let index = |host: &Host<'_>| wanted.get(&host.name().to_lowercase()).copied();
        let named = structure.hosts().iter().filter_map(|host| Some(guids(host, index(host)?)));
        let mut adapters: BTreeMap<_, _> = named.flatten().collect();
        let present: HashSet<usize> = adapters.values().copied().collect();
        for (&guid, &host) in &self.adapters {
            match fabric.node(guid).and_then(|node| structure.host_of(node)) {
                None => drop(adapters.insert(guid, host)),
                Some(_) if present.contains(&host) => {}
                Some(_) => return Err(&self.names[host]),
            }
        }
        let mut hosts = Self { adapters, ..self.clone() };
        hosts.add_returned(structure);
        Ok(hosts)
    }

    /// Takes in those of the absent hosts that are there now.
    fn add_returned(&mut self, structure: &Structure<'_>) {
        let list = HostList::from_names(&self.absent);
        let Ok(returned) = list.select(structure.hosts(), Host::name) else { return };
        for host in &returned {
            self.adapters.extend(guids(host, self.names.len()));
            self.names.push(host.name().to_owned());
        }
        self.absent = returned.absent().to_vec();
    }

    /// Works out where the hosts are in a whole fabric.
    pub(super) fn place(&mut self, structure: &Structure<'_>) {
        let is_own = |host: &&Host<'_>| guids(host, 0).any(|it| self.adapters.contains_key(&it.0));
        let hosts: Vec<_> = structure.hosts().iter().filter(is_own).collect();
        let own: HashSet<usize> = hosts.iter().flat_map(|host| host.leaves()).collect();
        let leaves = || own.iter().map(|&leaf| &structure.switches()[leaf]);
        let count = |groups: HashSet<usize>| Some(groups.len()).filter(|&count| count > 0);
        self.leaves = own.len();
        self.pods = count(leaves().filter_map(Switch::pod).collect());
        self.rail_groups = count(leaves().filter_map(Switch::rail_group).collect());

        // The most adapters that a host of each rail group has, or of the job outside them.
        let mut most: HashMap<Option<usize>, usize> = HashMap::default();
        let in_groups = structure.hosts().iter().filter(|host| host.rail_group().is_some());
        for host in in_groups.chain(hosts.iter().copied()) {
            let most = most.entry(host.rail_group()).or_default();
            *most = host.adapters().len().max(*most);
        }
        let short = hosts.iter().filter(|host| host.adapters().len() < most[&host.rail_group()]);
        let groups: HashSet<_> = short.map(|host| host.rail_group()).collect();
        let searched = structure.switches().iter().zip(0..).filter(|(switch, index)| {
            groups.contains(&switch.rail_group())
                && (switch.rail_group().is_some() || own.contains(index))
        });
        self.searched =
            searched.flat_map(|(switch, _)| switch.chassis().chips()).map(Node::guid).collect();

        let beside = structure.witnesses(&hosts).into_iter();
        let beside = beside.map(|index| &structure.switches()[index]);
        // Only the other spines and the cores tell what a spine without uplinks has lost.
        let has_stranded = structure.switches().iter().any(|switch| structure.is_stranded(switch));
        let uppers = structure.switches().iter().filter(|it| has_stranded && it.tier() > Some(1));
        let chips = beside.chain(uppers).flat_map(|switch| switch.chassis().chips());
        self.beside = chips.map(Node::guid).collect();
    }

    /// The ports of the hosts that have a link, each with its host.
    pub(super) fn linked<'a>(&self, fabric: &'a Fabric) -> impl Iterator<Item = (Port<'a>, usize)> {
        let ports = |(&guid, &host): (&Guid, &usize)| {
            fabric.node(guid).into_iter().flat_map(Node::ports).map(move |port| (port, host))
        };
        self.adapters.iter().flat_map(ports).filter(|(port, _)| port.peer().is_some())
    }

    pub(super) fn ports<'a>(&self, fabric: &'a Fabric) -> impl Iterator<Item = Port<'a>> {
        self.linked(fabric).map(|(port, _)| port)
    }

    /// The switches at which the hosts' traffic enters.
    pub(super) fn sources(&self, fabric: &Fabric) -> Vec<Source> {
        let mut sources: BTreeMap<Guid, Option<usize>> = BTreeMap::new();
        for (port, host) in self.linked(fabric) {
            if let Some(leaf) = port.peer().map(Port::node).filter(|node| node.is_switch()) {
                let only = sources.entry(leaf.guid()).or_insert(Some(host));
                *only = only.filter(|&only| only == host);
            }
        }
        sources.into_iter().map(|(leaf, only_host)| Source { leaf, only_host }).collect()
    }

    /// The ports behind which nothing answers, and which may be the job's: those next to its
    /// trunks, and those on the leaves where a host seems to lack an adapter.
    pub(super) fn unexplored(&self, fabric: &Fabric, trunks: &Keys) -> Vec<PortKey> {
        let searched: HashSet<_> = self.searched.iter().copied().collect();
        let is_beside_trunk = |port: Port<'_>| {
            let linked = |number| port.node().port(number).filter(|it| it.peer().is_some());
            let below = (1..port.number()).rev().find_map(linked);
            let above = (port.number()..=port.node().port_count()).find_map(linked);
            below.into_iter().chain(above).any(|port| trunks.contains(&port.key()))
        };
        let ports = fabric.switches().flat_map(Node::ports).filter(|port| port.is_unexplored());
        let ports = ports.filter(|&it| searched.contains(&it.node().guid()) || is_beside_trunk(it));
        ports.map(Port::key).collect()
    }
}

fn guids(host: &Host<'_>, index: usize) -> impl Iterator<Item = (Guid, usize)> {
    host.adapters().iter().map(move |adapter| (adapter.port().node().guid(), index))
}
