//! What a word on a command line stands for: nodes, ports or a list of hosts.

use ibmad::{Error, ErrorKind};

use super::directory::ambiguous;
use super::{Directory, HostList, HostListErrorKind, NamedNode, Selection};
use crate::{Fabric, Node, Port};

/// A whole node, or one of its ports.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Target<'a> {
    /// A switch's chip, an adapter or a router.
    Node(Node<'a>),
    /// A port that was given by its number.
    Port(Port<'a>),
}

impl<'a> Target<'a> {
    /// The node, or the node of the port.
    pub fn node(self) -> Node<'a> {
        match self {
            Self::Node(node) => node,
            Self::Port(port) => port.node(),
        }
    }
}

impl Directory {
    /// The nodes that `word` means, if they are one thing or a [host list](HostList).
    ///
    /// One thing is a node, a host with all its adapters or a chassis with all its chips. Unlike
    /// [`find`](Self::find), it refuses nodes that merely share a name, as unmanaged switches do.
    pub fn select(&self, word: &str) -> Result<Selection<&NamedNode>, Error> {
        let unknown = match self.find(word) {
            Ok(nodes) if is_one_thing(&nodes) => return Ok(Selection::whole(nodes)),
            Ok(nodes) => return Err(ambiguous(&nodes)),
            Err(unknown) => unknown,
        };
        let is_list = word.contains(['[', ',']);
        match HostList::parse(word).and_then(|list| list.find_nodes(self)) {
            // `gpu-1 mlx5_9` is an adapter that is not there, and not all of gpu-1.
            Ok(nodes) if is_list || nodes.absent().is_empty() => Ok(nodes),
            Err(error) if is_list => {
                let is_unknown = error.kind() == HostListErrorKind::Unknown;
                let kind = if is_unknown { ErrorKind::NotFound } else { ErrorKind::InvalidRequest };
                Err(Error::new(kind, error.to_string()))
            }
            _ => Err(unknown),
        }
    }

    /// The nodes or ports that `word` means in `fabric`, which this directory is [of](Self::of).
    ///
    /// It takes what [`select`](Self::select) does, and a port as `leaf-1/28`. That of an XDR
    /// switch is the port on each of its planes.
    ///
    /// ```
    /// use ibnetdisc::names::{Directory, NameMap, Target};
    /// # use ibnetdisc::{Discovery, ibmad::Client, sim::Simulator};
    /// # let fabric = Client::new(Simulator::demo().attach_origin()?).run(Discovery::new())?;
    ///
    /// let directory = Directory::of(&fabric, &NameMap::new());
    /// let port = directory.targets(&fabric, "leaf-1/2")?;
    /// assert!(matches!(port[..], [Target::Port(port)] if port.number() == 2));
    ///
    /// let adapters = directory.targets(&fabric, "gpu-[1-2,99]")?;
    /// assert_eq!((adapters.len(), adapters.absent()), (8, &["gpu-99".to_owned()][..]));
    /// # Ok::<(), ibnetdisc::ibmad::Error>(())
    /// ```
    pub fn targets<'a>(
        &self,
        fabric: &'a Fabric,
        word: &str,
    ) -> Result<Selection<Target<'a>>, Error> {
        // A node's own name may end as a port does, and goes first.
        if let Some((node, number)) = split_port(word).filter(|_| self.find(word).is_err()) {
            let ports = self.ports(fabric, node, number)?;
            return Ok(ports.with(ports.iter().copied().map(Target::Port).collect()));
        }
        let nodes = self.select(word)?;
        let found = nodes.iter().map(|named| node_in(fabric, named).map(Target::Node));
        Ok(nodes.with(found.collect::<Result<_, _>>()?))
    }

    /// The port with this number on each node that `word` [selects](Self::select).
    pub fn ports<'a>(
        &self,
        fabric: &'a Fabric,
        word: &str,
        number: u8,
    ) -> Result<Selection<Port<'a>>, Error> {
        let nodes = self.select(word)?;
        let mut ports = Vec::new();
        for named in &nodes {
            let node = node_in(fabric, named)?;
            // One port number is on many boards of a director.
            if nodes.len() > 1 && node.chassis().is_director() {
                return Err(ambiguous(&nodes));
            }
            let Some(port) = node.port(number).filter(|_| number != 0) else {
                let message = format!("{node} has ports 1 to {}, not {number}", node.port_count());
                return Err(Error::new(ErrorKind::NotFound, message));
            };
            ports.push(port);
        }
        Ok(nodes.with(ports))
    }
}

/// The node and the number of `leaf-1/28`.
pub(crate) fn split_port(word: &str) -> Option<(&str, u8)> {
    let (node, number) = word.rsplit_once('/')?;
    Some((node, number.trim().parse().ok()?))
}

/// Whether these are one node, or all in one host or chassis.
pub(super) fn is_one_thing(nodes: &[&NamedNode]) -> bool {
    let housing = |node: &NamedNode| node.housing().map(|name| name.to_lowercase());
    let [first, others @ ..] = nodes else { return true };
    let first = housing(first);
    others.iter().all(|node| first.is_some() && housing(node) == first)
}

fn node_in<'a>(fabric: &'a Fabric, named: &NamedNode) -> Result<Node<'a>, Error> {
    let gone = || Error::new(ErrorKind::NotFound, format!("{named} is not in this fabric"));
    fabric.node(named.guid()).ok_or_else(gone)
}
