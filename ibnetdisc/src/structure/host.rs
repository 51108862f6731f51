//! Hosts: the adapters whose descriptions give one name.

use foldhash::HashMap;

use super::Structure;
use crate::names::spelling::tokens;
use crate::names::{NameMap, natural_order};
use crate::{Node, Port};

/// No machine has more connections to one fabric.
const MOST_ADAPTERS: usize = 32;

/// A machine, known by the name that its adapters' descriptions give.
///
/// ```
/// use ibnetdisc::structure::Structure;
/// # let mut client = ibnetdisc::ibmad::Client::new(ibnetdisc::sim::Simulator::demo().attach_origin()?);
/// # let fabric = client.run(ibnetdisc::Discovery::new())?;
///
/// let structure = Structure::of(&fabric);
/// let host = structure.hosts().iter().find(|host| host.name() == "gpu-1").unwrap();
/// let names = Vec::from_iter(host.adapters().iter().filter_map(|adapter| adapter.name()));
/// assert_eq!(names, ["mlx5_0", "mlx5_1", "mlx5_2", "mlx5_3"]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Host<'a> {
    name: String,
    pub(super) adapters: Vec<Adapter<'a>>,
    pub(super) rail_group: Option<usize>,
    pub(crate) stem: String,
}

/// One connection of a [`Host`]. A card with two cables is two; one cable of several planes is one.
#[derive(Clone, Debug)]
pub struct Adapter<'a> {
    port: Port<'a>,
    /// That of its connector, which stays the same while a plane is down.
    number: u8,
    name: Option<String>,
    pub(super) rail: Option<usize>,
    /// The switch that it hangs on.
    pub(super) leaf: Option<usize>,
}

/// What tells an adapter from the others of its host: its name and its port's number.
pub(super) type Label<'s> = (Option<&'s str>, u8);

/// A host's name without its numbers, which hosts of one kind share.
pub(crate) fn stem(name: &str) -> String {
    name.to_lowercase().replace(|c: char| c.is_ascii_digit(), "")
}

impl<'a> Host<'a> {
    /// The name, as its adapters spell it. It is safe to print.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The adapters that the fabric shows, by name. There is at least one.
    pub fn adapters(&self) -> &[Adapter<'a>] {
        &self.adapters
    }

    /// The [rail group](super::Switch::rail_group) whose leaves it hangs on.
    pub fn rail_group(&self) -> Option<usize> {
        self.rail_group
    }

    /// The words of its name, without the lone letters that may count racks: `gpu-a-01` and
    /// `gpu-b-01` are of one family. Such a letter may as well tell kinds apart, so no fault rests on it.
    pub(super) fn family(&self) -> Vec<&str> {
        let mut words = tokens(&self.stem);
        words.next().into_iter().chain(words.filter(|word| word.len() > 1)).collect()
    }

    /// Whether it can be one machine. A name that came with an image is on many.
    pub(super) fn is_one(&self) -> bool {
        self.adapters.len() <= MOST_ADAPTERS
    }

    pub(crate) fn leaves(&self) -> impl Iterator<Item = usize> {
        self.adapters.iter().filter_map(|adapter| adapter.leaf)
    }

    /// The labels of its adapters, unless some are alike.
    pub(super) fn scheme(&self) -> Option<Vec<Label<'_>>> {
        let labels: Vec<_> = self.adapters.iter().map(Adapter::label).collect();
        labels.windows(2).all(|pair| pair[0] != pair[1]).then_some(labels)
    }

    /// Whether `other` has each label that this one has.
    pub(super) fn is_part_of(&self, other: &Host<'_>) -> bool {
        let is_there = |label| other.adapters.iter().any(|theirs| theirs.label() == label);
        self.adapters.iter().all(|adapter| is_there(adapter.label()))
    }

    /// Whether it has the same model of adapter as `other`.
    pub(super) fn is_made_as(&self, other: &Host<'_>) -> bool {
        let device = |host: &Host<'_>| host.adapters[0].port.node().device_id();
        device(self) == device(other)
    }

    /// The number of the switch ports that it hangs on, if they all have one.
    pub(super) fn slot(&self) -> Option<u8> {
        let mut numbers = self.adapters.iter().filter_map(|it| it.port.peer()).map(Port::number);
        numbers.next().filter(|&first| numbers.all(|number| number == first))
    }
}

impl<'a> Adapter<'a> {
    /// The adapter's port. Its [peer](Port::peer) is the port of the switch.
    pub fn port(&self) -> Port<'a> {
        self.port
    }

    /// What the host calls it, such as `mlx5_4`. It is safe to print.
    pub fn name(&self) -> Option<&str> {
        self.name.as_deref()
    }

    /// The rail of the leaf that it hangs on.
    pub fn rail(&self) -> Option<usize> {
        self.rail
    }

    pub(super) fn label(&self) -> Label<'_> {
        (self.name(), self.number)
    }
}

impl<'a> Structure<'a> {
    pub(super) fn gather_hosts(&mut self, names: &NameMap) {
        let mut positions: HashMap<String, usize> = HashMap::default();
        for node in self.fabric.nodes().filter(|node| node.is_adapter()) {
            let connections = self.connections(node);
            let Some(&(first, _)) = connections.first() else { continue };
            let Some(name) = names.host(node) else {
                self.unnamed.push(first);
                continue;
            };
            let position = *positions.entry(name.key()).or_insert_with_key(|lower| {
                self.hosts.push(Host {
                    name: name.name().to_owned(),
                    adapters: Vec::with_capacity(connections.len()),
                    rail_group: None,
                    stem: stem(lower),
                });
                self.hosts.len() - 1
            });
            let host = &mut self.hosts[position];
            host.adapters.extend(connections.into_iter().map(|(port, leaf)| Adapter {
                port,
                number: port.connector().number(),
                name: name.adapter().map(str::to_owned),
                rail: None,
                leaf,
            }));
        }
        self.unnamed.sort_by_key(|port| port.key());
        self.hosts.sort_unstable_by(|a, b| natural_order(&a.name, &b.name));
        for (index, host) in self.hosts.iter_mut().enumerate() {
            host.adapters.sort_by(|a, b| {
                natural_order(a.name().unwrap_or(""), b.name().unwrap_or(""))
                    .then((a.number, a.port.key()).cmp(&(b.number, b.port.key())))
            });
            for adapter in &host.adapters {
                self.places[adapter.port.node().chassis().index()] = Some(index as u32);
            }
        }
    }

    /// A port for each cable of an adapter, and its switch. With no cable, its first port.
    fn connections(&self, node: Node<'a>) -> Vec<(Port<'a>, Option<usize>)> {
        let cables =
            node.ports().filter(|port| port.cable().is_some_and(|it| it.ends().contains(port)));
        let leaf = |port: Port<'a>| self.switch_index(port.peer()?.node());
        let mut found: Vec<_> = cables.map(|port| (port, leaf(port))).collect();
        if found.is_empty() {
            found.extend(node.ports().next().map(|port| (port, None)));
        }
        found
    }
}
