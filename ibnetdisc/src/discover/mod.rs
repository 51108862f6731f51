//! Finds a fabric by directed route.
//!
//! ```
//! use ibnetdisc::ibmad::Client;
//! use ibnetdisc::Discovery;
//!
//! fn print_links(client: &mut Client) -> Result<(), ibnetdisc::ibmad::Error> {
//!     let fabric = client.run(Discovery::new())?;
//!     fabric.links().for_each(|link| println!("{link}"));
//!     fabric.problems().for_each(|problem| eprintln!("incomplete: {problem}"));
//!     Ok(())
//! }
//! ```

use std::collections::HashSet;
use std::sync::Arc;

use ibmad::op::{Progress, Reply, Request, Token};
use ibmad::transport::LocalPort;
use ibmad::types::{Guid, Lid};
use ibmad::wire::DrPath;
use ibmad::{Error, ErrorKind, Operation};

use crate::{Fabric, Port, PortKey};

mod complete;
mod identity;
mod locate;
#[cfg(feature = "monitor")]
pub(crate) mod refresh;
mod tables;
mod task;
mod walk;

pub(crate) use complete::Complete;
pub(crate) use locate::{Locate, Target};
use tables::Tables;
use walk::{Settings, Walk};
pub(crate) use walk::{cause, is_sane};

/// Telling two switches with one GUID apart takes a second pass, which can uncover more.
const MAX_PASSES: u8 = 4;

/// An [`Operation`] that walks a subnet and gives its [`Fabric`]. It only reads.
///
/// It fails only if the start node cannot be found or asked. Whatever else goes wrong is among the
/// fabric's [`problems`](Fabric::problems). It needs no subnet manager.
///
/// ```
/// use ibnetdisc::{Discovery, ibmad::Client, sim::Simulator};
///
/// let mut client = Client::new(Simulator::demo().attach_origin()?);
/// let fabric = client.run(Discovery::new())?;
/// assert_eq!((fabric.switches().count(), fabric.problems().count()), (6, 0));
///
/// // Only the local adapter and its switch.
/// assert_eq!(client.run(Discovery::new().max_hops(1))?.node_count(), 2);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
#[must_use = "an operation does nothing until a client runs it"]
#[doc(alias = "ibnd_discover_fabric")]
pub struct Discovery {
    settings: Settings,
    only: Option<Arc<HashSet<PortKey>>>,
    target: Option<Target>,
    stage: Stage,
    passes: u8,
}

#[derive(Debug)]
enum Stage {
    Unstarted,
    /// Follows the subnet manager's routes to the start node.
    Locate(Locate),
    /// Walks the whole fabric in search of the start node, since those routes led nowhere.
    Search(Box<Walk>, Target),
    Walk(Box<Walk>),
    Tables(Box<Tables>),
    Failed(Error),
}

impl Discovery {
    /// The whole fabric, from the local port.
    pub fn new() -> Self {
        Self::from_route(DrPath::LOCAL)
    }

    /// Starts at the end of a directed route.
    pub fn from_route(start: DrPath) -> Self {
        let settings =
            Settings { start, max_hops: u8::MAX, vendor_port_info: true, both_ends: true };
        Self { settings, only: None, target: None, stage: Stage::Unstarted, passes: 1 }
    }

    /// Starts at the port that answers to this LID.
    pub fn from_lid(lid: Lid) -> Self {
        Self { target: Some(Target::Lid(lid)), ..Self::new() }
    }

    /// Starts at the port, or else the node, with this GUID.
    pub fn from_guid(guid: Guid) -> Self {
        Self { target: Some(Target::Guid(guid)), ..Self::new() }
    }

    /// The whole fabric as its subnet manager last saw it: four queries to the SA, and no SMP. The
    /// other settings do not apply.
    ///
    /// It fails unless all four tables arrive whole. The result [says where it is
    /// from](Fabric::is_from_sa), and what the SA holds back is among its problems, as
    /// [`Unlisted`](crate::ProblemKind::Unlisted). FDR10 shows as QDR.
    pub fn from_sa() -> Self {
        Self { stage: Stage::Tables(Box::new(Tables::new())), ..Self::new() }
    }

    /// Goes at most so many links from the start node. With 0, it reads that node alone.
    /// `None` changes nothing.
    pub fn max_hops(mut self, hops: impl Into<Option<u8>>) -> Self {
        self.settings.max_hops = hops.into().unwrap_or(self.settings.max_hops);
        self
    }

    /// Whether to tell FDR10 from QDR on devices that have MlnxExtPortInfo. It is on by default.
    /// `None` changes nothing.
    #[doc(alias = "IBND_CONFIG_MLX_EPI")]
    pub fn mlnx_ext_port_info(mut self, ask: impl Into<Option<bool>>) -> Self {
        self.settings.vendor_port_info = ask.into().unwrap_or(self.settings.vendor_port_info);
        self
    }

    /// Whether to read the PortInfo at both ends of each link. It is on by default.
    ///
    /// Turning it off saves about a fifth of the SMPs on a fat tree. All nodes, links and LIDs are
    /// still found, and each [`Link`](crate::Link) has its width and speed; but of most links
    /// between switches, only one [`Port`](crate::Port) has facts.
    pub fn both_ends(mut self, read: bool) -> Self {
        self.settings.both_ends = read;
        self
    }

    /// Reads and follows only these ports of switches. Of the others, the fabric says nothing.
    pub fn only_ports(mut self, ports: impl IntoIterator<Item = PortKey>) -> Self {
        self.only = Some(Arc::new(ports.into_iter().collect()));
        self
    }

    /// Hands over each end port whose address was read since the last call. A later pass gives it
    /// again. Its fabric is still being built, and has none of its indexes yet.
    pub(crate) fn drain_addressed(&mut self, mut take: impl FnMut(Port<'_>)) {
        let Stage::Walk(walk) = &mut self.stage else { return };
        while let Some(end) = walk.addressed.pop_front() {
            if let Some(port) = walk.port(end) {
                take(port);
            }
        }
    }

    fn walk_from(&self, start: DrPath) -> Stage {
        let walk = Walk::new(Settings { start, ..self.settings }, HashSet::new());
        Stage::Walk(Box::new(walk.only(self.only.clone())))
    }

    /// Moves on from a stage that has ended. Returns whether there is more to do.
    fn advance(&mut self) -> bool {
        self.stage = match std::mem::replace(&mut self.stage, Stage::Unstarted) {
            Stage::Unstarted => self.walk_from(self.settings.start),
            Stage::Locate(locate) => match locate.finish() {
                Ok(route) => self.walk_from(route),
                Err(target) => {
                    let Self { settings, .. } =
                        Self::new().both_ends(false).mlnx_ext_port_info(false);
                    Stage::Search(Box::new(Walk::new(settings, HashSet::new())), target)
                }
            },
            Stage::Search(walk, target) => match walk.finish().and_then(|f| target.route_in(&f)) {
                Ok(route) => self.walk_from(route),
                Err(error) => Stage::Failed(error),
            },
            Stage::Walk(walk) => match walk.again().filter(|_| self.passes < MAX_PASSES) {
                Some(again) => {
                    self.passes += 1;
                    Stage::Walk(Box::new(again.only(self.only.clone())))
                }
                None => {
                    self.stage = Stage::Walk(walk);
                    return false;
                }
            },
            last @ (Stage::Tables(_) | Stage::Failed(_)) => {
                self.stage = last;
                return false;
            }
        };
        true
    }
}

impl Default for Discovery {
    fn default() -> Self {
        Self::new()
    }
}

impl Operation for Discovery {
    type Output = Fabric;
    type Error = Error;

    fn start(&mut self, local: &LocalPort) {
        if let Err(error) = local.require_infiniband() {
            self.stage = Stage::Failed(error);
        } else if let Stage::Tables(tables) = &mut self.stage {
            tables.local = *local;
        } else if let Some(target) = self.target {
            self.stage = Stage::Locate(Locate::new(target, local));
        }
    }

    fn poll_request(&mut self) -> Option<(Token, Request)> {
        loop {
            let (request, is_waiting) = match &mut self.stage {
                Stage::Locate(locate) => (locate.poll_request(), locate.is_waiting()),
                Stage::Search(walk, _) | Stage::Walk(walk) => {
                    (walk.poll_request(), walk.is_waiting())
                }
                Stage::Tables(tables) => return tables.poll_request(),
                Stage::Unstarted | Stage::Failed(_) => (None, false),
            };
            if is_waiting || !self.advance() {
                return request;
            }
        }
    }

    fn handle_reply(&mut self, token: Token, reply: Result<Reply<'_>, Error>) {
        match &mut self.stage {
            Stage::Locate(locate) => locate.handle_reply(reply),
            Stage::Search(walk, _) | Stage::Walk(walk) => walk.handle_reply(token, reply),
            Stage::Tables(tables) => tables.handle_reply(token, reply),
            Stage::Unstarted | Stage::Failed(_) => {}
        }
    }

    fn finish(self) -> Result<Fabric, Error> {
        match self.stage {
            Stage::Walk(walk) => walk.finish(),
            Stage::Tables(tables) => tables.finish(),
            Stage::Failed(error) => Err(error),
            _ => Err(Error::new(ErrorKind::Closed, "the discovery has not run to its end")),
        }
    }

    fn progress(&self) -> Option<Progress> {
        match &self.stage {
            Stage::Search(walk, _) | Stage::Walk(walk) => Some(walk.progress()),
            _ => None,
        }
    }
}
