//! Finds a directed route to a LID or GUID by following the switches' forwarding tables.
//!
//! SMPs routed by LID would be simpler, but they are not sure to work on XDR fabrics.

use ibmad::op::{Reply, Request, Token};
use ibmad::sa::Resolve;
use ibmad::transport::LocalPort;
use ibmad::types::{Guid, Lid, NodeType};
use ibmad::wire::DrPath;
use ibmad::wire::smp::{LinearForwardingTable, NodeInfo, PortInfo};
use ibmad::{Error, ErrorKind, Operation};

use crate::{Fabric, Port};

#[derive(Clone, Copy, Debug)]
pub(crate) enum Target {
    Lid(Lid),
    Guid(Guid),
}

impl Target {
    pub(super) fn route_in(self, fabric: &Fabric) -> Result<DrPath, Error> {
        let (route, what) = match self {
            Self::Lid(lid) => (fabric.port_by_lid(lid).and_then(Port::route), format!("LID {lid}")),
            Self::Guid(guid) => {
                let to_port = fabric.port_by_guid(guid).and_then(Port::route);
                (to_port.or_else(|| fabric.node(guid)?.route()), format!("GUID {guid}"))
            }
        };
        route.ok_or_else(|| {
            Error::new(ErrorKind::NotFound, format!("no port that answers has {what}"))
        })
    }
}

#[derive(Debug)]
pub(crate) struct Locate {
    target: Target,
    step: Step,
    is_waiting: bool,
}

#[derive(Debug)]
enum Step {
    AskSa(Box<Resolve>),
    Identify(Lid, DrPath),
    ReadTable(Lid, DrPath),
    Confirm(Lid, DrPath, u8),
    Found(DrPath),
    Lost,
}

impl Locate {
    pub(crate) fn new(target: Target, local: &LocalPort) -> Self {
        let step = match target {
            Target::Lid(lid) => Step::Identify(lid, DrPath::LOCAL),
            Target::Guid(guid) => {
                let mut resolve = Resolve::guid(guid);
                resolve.start(local);
                Step::AskSa(Box::new(resolve))
            }
        };
        Self { target, step, is_waiting: false }
    }

    pub(super) fn is_waiting(&self) -> bool {
        self.is_waiting
    }

    pub(crate) fn poll_request(&mut self) -> Option<(Token, Request)> {
        if self.is_waiting {
            return None;
        }
        let request = match self.step {
            Step::AskSa(ref mut resolve) => resolve.poll_request().map(|(_, request)| request),
            Step::Identify(_, route) => Some(Request::get::<NodeInfo>(route, 0)),
            Step::ReadTable(lid, route) => {
                let block = LinearForwardingTable::block_of(lid);
                Some(Request::get::<LinearForwardingTable>(route, block.into()))
            }
            Step::Confirm(_, route, port) => Some(Request::get::<PortInfo>(route, port.into())),
            Step::Found(_) | Step::Lost => None,
        };
        self.is_waiting = request.is_some();
        Some((Token::default(), request?))
    }

    pub(crate) fn handle_reply(&mut self, reply: Result<Reply<'_>, Error>) {
        self.is_waiting = false;
        let step = std::mem::replace(&mut self.step, Step::Lost);
        self.step = self.after(step, reply).unwrap_or(Step::Lost);
    }

    pub(crate) fn finish(self) -> Result<DrPath, Target> {
        if let Step::Found(route) = self.step { Ok(route) } else { Err(self.target) }
    }

    fn after(&self, step: Step, reply: Result<Reply<'_>, Error>) -> Option<Step> {
        Some(match step {
            Step::AskSa(mut resolve) => {
                resolve.handle_reply(Token::default(), reply);
                Step::Identify(resolve.finish().ok()?.lid()?, DrPath::LOCAL)
            }
            Step::Identify(lid, route) => {
                let info: &NodeInfo = reply.ok()?.attribute().ok()?;
                if matches!(self.target, Target::Guid(guid) if guid == info.port_guid()) {
                    Step::Found(route)
                } else if info.node_type() == NodeType::SWITCH {
                    Step::ReadTable(lid, route)
                } else {
                    Step::Confirm(lid, route, info.local_port_num())
                }
            }
            Step::ReadTable(lid, route) => {
                match reply.ok()?.attribute::<LinearForwardingTable>().ok()?.port(lid)? {
                    0 => Step::Confirm(lid, route, 0),
                    exit => Step::Identify(lid, route.then(exit)?),
                }
            }
            Step::Confirm(lid, route, port) => {
                let info: &PortInfo = reply.ok()?.attribute().ok()?;
                let has_lid = info.lid().range(info.lmc()).any(|own| own == lid);
                match self.target {
                    Target::Lid(_) if has_lid => Step::Found(route),
                    _ if route == DrPath::LOCAL && port != 0 => {
                        Step::Identify(lid, route.then(port)?)
                    }
                    _ => Step::Lost,
                }
            }
            Step::Found(_) | Step::Lost => step,
        })
    }
}
