//! Who suffers if some cables, switches or hosts are taken away or slow down.
//!
//! It sends nothing, so it serves to plan work as well as to weigh a fault.
//!
//! ```
//! use ibnetdisc::impact::{Impact, Loss, Outage};
//! use ibnetdisc::structure::Structure;
//! # use ibnetdisc::{Discovery, ibmad::Client, sim::Simulator};
//! # let fabric = Client::new(Simulator::demo().attach_origin()?).run(Discovery::new())?;
//!
//! let structure = Structure::of(&fabric);
//! let leaf = structure.switches().iter().find(|it| it.name() == "leaf-2").unwrap();
//! let impact = Impact::of(&structure, &Outage::new().without(leaf.node().chassis()));
//!
//! assert_ne!(impact.loss(), Loss::Nothing);
//! for host in impact.cut_off() {
//!     println!("{} is cut off", host.name());
//! }
//! for host in impact.slowed() {
//!     println!("{} keeps {:.0}%", host.name(), 100.0 * host.share());
//! }
//! # Ok::<(), ibnetdisc::ibmad::Error>(())
//! ```
//!
//! # What a share is
//!
//! Every host sends at once, as fast as it can, up to the top tier. Where that does not fit, those
//! behind a narrow place divide it in proportion to their links. An adapter's share is what it gets
//! with the outage, over what it gets without, and a host's is the mean of its adapters'.
//!
//! So a leaf that loses one of 8 uplinks leaves each adapter 7/8, and a host with four rails 0.969.
//! A leaf with more uplinks than its hosts can fill loses nothing at first. The figure is for the
//! best routes that the cables allow, which a manager has to find anew after the change.
//!
//! Only the links that were seen count. If a switch did not answer but still forwards, hosts may
//! keep more than their share says, and those that have no other way are
//! [in doubt](Impact::in_doubt).

mod fair;
mod flow;
mod network;
mod outage;

use foldhash::HashMap;

pub use outage::{Outage, Part};

use crate::structure::Structure;
use crate::{Node, Port};
use network::Network;

/// Sums of rates differ by less than this through rounding alone.
const ROUNDING: f64 = 1e-6;

/// What an [`Outage`] costs. The [module's front page](self) has an example.
#[derive(Clone, Debug)]
pub struct Impact<'a> {
    cut_off: Vec<AffectedHost<'a>>,
    in_doubt: Vec<AffectedHost<'a>>,
    slowed: Vec<AffectedHost<'a>>,
    /// The end ports that lose anything: those of switches, and each plane of an adapter.
    ports: HashMap<Port<'a>, Fate>,
    out_of_reach: Vec<Node<'a>>,
    is_measured: bool,
}

/// The worst that an [`Outage`] does, from least to most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Loss {
    /// Every host keeps all its bandwidth.
    Nothing,
    /// Some hosts lose bandwidth, but all stay connected.
    Bandwidth,
    /// Some hosts are cut off, unless a switch that was not seen connects them.
    Unknown,
    /// Some hosts are cut off.
    Hosts,
}

/// What becomes of one port.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fate {
    /// It stays connected, and loses nothing that could be [measured](Impact::is_measured).
    Untouched,
    /// It stays connected, with this share of its bandwidth.
    Slowed(f64),
    /// It has no way to the rest that was seen, but may have one through what did not answer.
    Unknown,
    /// It no longer reaches the rest of the fabric.
    CutOff,
}

/// A host that loses something. An adapter that names no host, or a router, stands for itself.
#[derive(Clone, Debug)]
pub struct AffectedHost<'a> {
    name: String,
    is_named: bool,
    adapters: Vec<Port<'a>>,
    share: f64,
}

impl<'a> Impact<'a> {
    /// Works out what `outage` does to the fabric of `structure`.
    pub fn of(structure: &Structure<'a>, outage: &Outage<'a>) -> Self {
        let fabric = structure.fabric();
        let network = Network::new(structure, outage);
        let mut impact = Self {
            cut_off: Vec::new(),
            in_doubt: Vec::new(),
            slowed: Vec::new(),
            ports: HashMap::default(),
            out_of_reach: network.out_of_reach(),
            is_measured: network.is_measured(),
        };
        for switch in fabric.switches() {
            let fate = network.fate_of_switch(switch);
            if fate != Fate::Untouched {
                impact.ports.extend(switch.port(0).map(|port| (port, fate)));
            }
        }
        for host in structure.hosts() {
            let adapters = host.adapters().iter().map(|adapter| adapter.port());
            impact.weigh(&network, host.name(), true, adapters);
        }
        let unnamed = structure.unnamed_adapters().iter().map(|port| port.node());
        for node in unnamed.chain(fabric.routers()) {
            let plugs = node.ports().filter(|&port| port.connector() == port);
            impact.weigh(&network, &node.guid().to_string(), false, plugs);
        }
        impact.slowed.sort_by(|a, b| a.share.total_cmp(&b.share));
        impact
    }

    /// The answer in one word.
    pub fn loss(&self) -> Loss {
        if !self.cut_off.is_empty() {
            Loss::Hosts
        } else if !self.in_doubt.is_empty() {
            Loss::Unknown
        } else if !self.slowed.is_empty() || !self.is_measured {
            Loss::Bandwidth
        } else {
            Loss::Nothing
        }
    }

    /// The hosts that no longer reach the rest of the fabric by any adapter, by name.
    ///
    /// The rest is the largest part that stays together and, in a fabric with tiers, still has a
    /// switch of the top tier. A host that is itself taken away is among these.
    pub fn cut_off(&self) -> &[AffectedHost<'a>] {
        &self.cut_off
    }

    /// The hosts that are cut off as far as was seen, but may still reach the rest through
    /// [unexplored](Port::is_unexplored) ports, by name.
    pub fn in_doubt(&self) -> &[AffectedHost<'a>] {
        &self.in_doubt
    }

    /// The other hosts that lose bandwidth, worst first.
    pub fn slowed(&self) -> &[AffectedHost<'a>] {
        &self.slowed
    }

    /// Whether [`slowed`](Self::slowed) is the whole story. It is not if links are lost among
    /// switches that have no tiers, as in a torus: there is no way up to measure.
    pub fn is_measured(&self) -> bool {
        self.is_measured
    }

    /// What becomes of an adapter's port, or of a switch by its port 0. Use it for the subnet
    /// manager's port, or for the [local one](crate::Fabric::origin).
    pub fn fate(&self, port: Port<'a>) -> Fate {
        self.ports.get(&port).copied().unwrap_or(Fate::Untouched)
    }

    /// The switch chips that stay, but that no directed route from the [local port](crate::Fabric::origin)
    /// reaches any more. Nothing sent from here could then change them back.
    pub fn out_of_reach(&self) -> &[Node<'a>] {
        &self.out_of_reach
    }

    fn weigh(
        &mut self,
        network: &Network<'_, 'a>,
        name: &str,
        is_named: bool,
        adapters: impl Iterator<Item = Port<'a>>,
    ) {
        let (mut count, mut connected, mut sum) = (0_u32, 0, 0.0);
        let (mut touched, mut is_in_doubt) = (Vec::new(), false);
        for adapter in adapters {
            let Some(fate) = network.fate(adapter) else { continue };
            count += 1;
            connected += u32::from(matches!(fate, Fate::Untouched | Fate::Slowed(_)));
            is_in_doubt |= fate == Fate::Unknown;
            sum += match fate {
                Fate::Untouched => 1.0,
                Fate::Slowed(share) => share,
                Fate::Unknown | Fate::CutOff => 0.0,
            };
            if fate != Fate::Untouched {
                self.ports.extend(adapter.planes().map(|plane| (plane, fate)));
                touched.push(adapter);
            }
        }
        if touched.is_empty() {
            return;
        }
        let share = sum / f64::from(count);
        let host = AffectedHost { name: name.to_owned(), is_named, adapters: touched, share };
        if connected == 0 && is_in_doubt {
            self.in_doubt.push(host);
        } else if connected == 0 {
            self.cut_off.push(host);
        } else if network.has_tiers() {
            self.slowed.push(host);
        }
    }
}

impl<'a> AffectedHost<'a> {
    /// The host's name, or else the node's GUID. It is safe to print.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Whether its [name](Self::name) is that of a host, as a scheduler knows it.
    pub fn is_named(&self) -> bool {
        self.is_named
    }

    /// Those of its adapters that lose anything.
    pub fn adapters(&self) -> &[Port<'a>] {
        &self.adapters
    }

    /// The [share](self#what-a-share-is) of its bandwidth that stays, from 0 to below 1.
    pub fn share(&self) -> f64 {
        self.share
    }
}
