//! Whether each switch routes adaptively, and which of its ports the firmware has given up on.

use std::collections::BTreeMap;
use std::fmt;

use ibmad::op::{Batch, Reply, Request, Token};
use ibmad::types::Guid;
use ibmad::wire::Address;
use ibmad::wire::adaptive::{ArInfo, UnhealthyReason, VendorCapabilities};
use ibmad::wire::smp::NodeInfo;
use ibmad::wire::vendor::MlnxExtPortInfo;
use ibmad::{Error, ErrorKind, Operation};

use super::read::address;
use crate::{Fabric, PortKey};

/// The part of NVIDIA's GeneralInfo that has the capabilities.
const CAPABILITIES: u32 = 4;

/// The service levels whose packets a switch routes adaptively. It prints as `off`, `on` or
/// `on for SL 0,1`, and serializes as a mask in which bit 0 is SL 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(transparent))]
pub struct AdaptiveLevels(u16);

impl AdaptiveLevels {
    /// Whether any level has it.
    pub const fn is_on(self) -> bool {
        self.0 != 0
    }

    /// The levels that have it.
    pub fn iter(self) -> impl Iterator<Item = u8> {
        (0..16).filter(move |level| self.0 >> level & 1 != 0)
    }
}

impl fmt::Display for AdaptiveLevels {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            0 => f.write_str("off"),
            u16::MAX => f.write_str("on"),
            _ => {
                let levels = Vec::from_iter(self.iter().map(|level| level.to_string()));
                write!(f, "on for SL {}", levels.join(","))
            }
        }
    }
}

/// What NVIDIA's switches say of adaptive routing.
///
/// The attributes are laid out as in NVIDIA's OpenSM. **No tool and no firmware has confirmed
/// them.** The groups of ports among which a switch chooses cannot be read.
///
/// ```
/// use ibnetdisc::routes::AdaptiveRouting;
/// use ibnetdisc::{Discovery, ibmad::Client, sim::Simulator};
///
/// let sim = Simulator::demo();
/// sim.perform("adaptive-routing leaf-2 off")?;
/// let mut client = Client::new(sim.attach_origin()?);
/// let fabric = client.run(Discovery::new())?;
/// let adaptive = client.run(AdaptiveRouting::read(&fabric))?;
/// let levels = fabric.switches().filter_map(|switch| adaptive.levels(switch.guid()));
/// assert_eq!(levels.filter(|levels| !levels.is_on()).count(), 1);
/// # Ok::<(), ibnetdisc::ibmad::Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(transparent))]
pub struct AdaptiveRouting(BTreeMap<Guid, Told>);

/// What one switch told.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
struct Told {
    levels: Option<AdaptiveLevels>,
    /// Whether it told the health of each of its ports.
    has_health: bool,
    /// The number of each port that is unhealthy, and the code of the reason.
    unhealthy: Vec<(u8, u8)>,
}

impl AdaptiveRouting {
    /// Asks each of NVIDIA's switches what it offers, and then for that alone: three SMPs for each
    /// switch, and one for each port. A switch that does not answer stays unknown.
    pub fn read(fabric: &Fabric) -> impl Operation<Output = Self, Error = Error> + use<> {
        Self::ask(fabric, true)
    }

    /// As [`read`](Self::read), without the health of the ports.
    pub fn read_levels(fabric: &Fabric) -> impl Operation<Output = Self, Error = Error> + use<> {
        Self::ask(fabric, false)
    }

    fn ask(
        fabric: &Fabric,
        wants_health: bool,
    ) -> impl Operation<Output = Self, Error = Error> + use<> {
        let mut readers = Vec::new();
        for switch in fabric.switches().filter(|switch| switch.owns_guid()) {
            let (Some(address), true) = (address(switch), crate::phy::is_nvidia(switch)) else {
                continue;
            };
            readers.push(Reader {
                guid: switch.guid(),
                address,
                last_port: if wants_health { switch.port_count() } else { 0 },
                step: Step::Identity,
                is_waiting: false,
                told: Told::default(),
            });
        }
        Batch::new(readers).map(|outcomes| Self(outcomes.into_iter().flatten().collect()))
    }

    /// The levels for which a switch has it on. `None` if it has no adaptive routing, or did not tell.
    pub fn levels(&self, switch: Guid) -> Option<AdaptiveLevels> {
        self.0.get(&switch)?.levels
    }

    /// Whether a switch told the health of each of its ports.
    pub fn knows_health(&self, switch: Guid) -> bool {
        self.0.get(&switch).is_some_and(|told| told.has_health)
    }

    /// The ports that firmware has marked as unhealthy, and why.
    pub fn unhealthy_ports(&self) -> impl Iterator<Item = (PortKey, UnhealthyReason)> {
        self.0.iter().flat_map(|(&switch, told)| {
            let ports = told.unhealthy.iter();
            ports.map(move |&(port, code)| (PortKey::new(switch, port), UnhealthyReason::new(code)))
        })
    }

    pub(super) fn join(&mut self, other: Self) {
        self.0.extend(other.0);
    }
}

/// Asks one switch, with one request at a time.
struct Reader {
    guid: Guid,
    address: Address,
    /// 0 if the health of the ports is not to be asked.
    last_port: u8,
    step: Step,
    is_waiting: bool,
    told: Told,
}

#[derive(Clone, Copy)]
enum Step {
    /// The fabric may be old, and its route lead to another maker's switch by now.
    Identity,
    Capabilities,
    Levels,
    Health(u8),
    Done,
}

impl Reader {
    fn take(&mut self, reply: Reply<'_>) -> Result<Step, Error> {
        Ok(match self.step {
            Step::Identity if reply.attribute::<NodeInfo>()?.node_guid() == self.guid => {
                Step::Capabilities
            }
            Step::Capabilities => {
                let offered = reply.attribute::<VendorCapabilities>()?;
                if !offered.has_ext_port_info() {
                    self.last_port = 0;
                }
                if offered.has_adaptive_routing() { Step::Levels } else { self.after_port(0) }
            }
            Step::Levels => {
                self.told.levels =
                    Some(AdaptiveLevels(reply.attribute::<ArInfo>()?.adaptive_levels()));
                self.after_port(0)
            }
            Step::Health(port) => {
                let info = reply.attribute::<MlnxExtPortInfo>()?;
                // Firmware that tells nothing of its first port tells nothing of the others.
                if port == 1 && !info.tells_health() {
                    return Ok(Step::Done);
                }
                self.told.unhealthy.extend(info.unhealthy_reason().map(|it| (port, it.get())));
                self.told.has_health = port == self.last_port;
                self.after_port(port)
            }
            Step::Identity | Step::Done => Step::Done,
        })
    }

    fn after_port(&self, port: u8) -> Step {
        if port < self.last_port { Step::Health(port + 1) } else { Step::Done }
    }
}

impl Operation for Reader {
    type Output = (Guid, Told);
    type Error = Error;

    fn poll_request(&mut self) -> Option<(Token, Request)> {
        let request = match self.step {
            _ if self.is_waiting => return None,
            Step::Identity => Request::get::<NodeInfo>(self.address, 0),
            Step::Capabilities => Request::get::<VendorCapabilities>(self.address, CAPABILITIES),
            Step::Levels => Request::get::<ArInfo>(self.address, 0),
            Step::Health(port) => Request::get::<MlnxExtPortInfo>(self.address, port.into()),
            Step::Done => return None,
        };
        self.is_waiting = true;
        Some((Token(0), request))
    }

    fn handle_reply(&mut self, _: Token, reply: Result<Reply<'_>, Error>) {
        self.is_waiting = false;
        self.step = match (reply.and_then(|reply| self.take(reply)), self.step) {
            (Ok(next), _) => next,
            (Err(error), _) if error.kind() == ErrorKind::Timeout => Step::Done,
            // A refusal costs little, and need not hold for what comes next.
            (Err(_), Step::Levels) => self.after_port(0),
            (Err(_), Step::Health(port @ 2..)) => {
                self.told.has_health = port == self.last_port;
                self.after_port(port)
            }
            (Err(_), _) => Step::Done,
        };
    }

    fn finish(self) -> Result<(Guid, Told), Error> {
        Ok((self.guid, self.told))
    }
}
