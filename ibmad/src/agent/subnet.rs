use std::ops::RangeInclusive;

use crate::op::{Either, ready};
use crate::types::{CapabilityMask2, NodeType, PortState};
use crate::wire::Address;
use crate::wire::smp::{NodeInfo, PortInfo, PortInfoExtended, SwitchInfo};
use crate::{Error, ErrorKind, Operation};

/// The subnet management agent of one node: its ports and their tables.
///
/// On a CA or router, port 0 means the port that the address leads to. A port that the node does
/// not have gives an error of the kind [`NotFound`](ErrorKind::NotFound). So does a table of
/// another port than the one that the address leads to, since an adapter would give that one's;
/// see [`at_port`](Self::at_port).
///
/// ```
/// use ibmad::agent::SubnetAgent;
/// use ibmad::types::Lid;
///
/// fn print_port(client: &mut ibmad::Client, switch: Lid, number: u8) -> Result<(), ibmad::Error> {
///     let agent = client.run(SubnetAgent::get(switch))?;
///     println!("it is {}", client.run(agent.port(number))?.info().port_state());
///     for key in client.run(agent.pkeys(number))?.iter().filter(|key| key.partition() != 0) {
///         println!("it lets {key} pass");
///     }
///     Ok(())
/// }
/// ```
#[derive(Clone, Copy, Debug)]
pub struct SubnetAgent {
    pub(super) address: Address,
    pub(super) node: NodeInfo,
    pub(super) asks_vendor: bool,
}

impl SubnetAgent {
    /// Asks the node at `address` what it is.
    pub fn get(address: impl Into<Address>) -> impl Operation<Output = Self, Error = Error> {
        let address = address.into();
        NodeInfo::get(address).map(move |node| Self::new(address, node))
    }

    /// The agent that has already given `node` when it was asked at `address`.
    pub fn new(address: impl Into<Address>, node: NodeInfo) -> Self {
        Self { address: address.into(), node, asks_vendor: true }
    }

    /// Whether to ask for vendor attributes where the device is known to have them, as is the
    /// default. Without them, FDR10 looks like QDR.
    pub fn mlnx_ext_port_info(self, ask: bool) -> Self {
        Self { asks_vendor: ask, ..self }
    }

    /// Where the node is.
    pub fn address(&self) -> &Address {
        &self.address
    }

    /// What the node said that it is.
    pub fn node_info(&self) -> &NodeInfo {
        &self.node
    }

    /// The ports that have counters: the physical ones, and a switch's port 0 if it is enhanced.
    pub fn counting_ports(self) -> impl Operation<Output = RangeInclusive<u8>, Error = Error> {
        self.switch_info(true).map(move |switch| {
            let first = if switch.is_some_and(|switch| switch.enhanced_port0()) { 0 } else { 1 };
            first..=self.node.num_ports()
        })
    }

    /// A port's error correction, or `None` if its capabilities say that it cannot tell.
    pub fn port_info_extended(
        self,
        port: u8,
    ) -> impl Operation<Output = Option<PortInfoExtended>, Error = Error> {
        let masks = PortInfo::get(self.address, if self.is_switch() { 0 } else { port });
        self.having(port, masks).and_then(move |masks| {
            let can_tell = masks.has_capability2(CapabilityMask2::PORT_INFO_EXTENDED);
            Ok(can_tell.then(|| PortInfoExtended::get(self.address, port)))
        })
    }

    /// The same node's agent at an address that leads to `port`, and so gives that port's tables.
    ///
    /// For an adapter's other port that is its own LID, which takes two requests. It fails if that
    /// port is on another subnet, or on none.
    pub fn at_port(self, port: u8) -> impl Operation<Output = Self, Error = Error> {
        if self.leads_to(port) {
            return Either::Left(ready(Ok(self)));
        }
        let elsewhere = move || {
            let cause =
                format!("port {port} of the adapter at {} is not on this subnet", self.address);
            Error::new(ErrorKind::NotFound, cause)
        };
        let other = self.having(port, PortInfo::get(self.address, port)).and_then(move |info| {
            let is_up = info.lid().is_unicast() && info.port_state() != PortState::DOWN;
            is_up.then(|| Self::get(info.lid())).ok_or_else(elsewhere)
        });
        // A LID of another subnet may be anyone's here.
        Either::Right(other.try_map(move |other| {
            if other.node.node_guid() != self.node.node_guid() || !other.leads_to(port) {
                return Err(elsewhere());
            }
            Ok(other.mlnx_ext_port_info(self.asks_vendor))
        }))
    }

    fn leads_to(&self, port: u8) -> bool {
        self.is_switch() || port == 0 || port == self.node.local_port_num()
    }

    /// Whether this port has a LID and an M_Key of its own: on a switch, only port 0 has.
    pub fn is_end_port(&self, port: u8) -> bool {
        port == 0 || !self.is_switch()
    }

    pub(super) fn is_switch(&self) -> bool {
        self.node.node_type() == NodeType::SWITCH
    }

    /// SwitchInfo, if it is `wanted` and the node has it.
    pub(super) fn switch_info(
        self,
        wanted: bool,
    ) -> impl Operation<Output = Option<SwitchInfo>, Error = Error> {
        (wanted && self.is_switch()).then(|| SwitchInfo::get(self.address))
    }

    /// Runs `operation` only if the node has `port`.
    pub(super) fn having<O: Operation<Error = Error>>(
        self,
        port: u8,
        operation: O,
    ) -> impl Operation<Output = O::Output, Error = Error> {
        ready(self.require_port(port)).and_then(|()| Ok(operation))
    }

    /// Runs `operation` only if the node will answer it with a table of `port`.
    pub(super) fn having_tables_of<O: Operation<Error = Error>>(
        self,
        port: u8,
        operation: O,
    ) -> impl Operation<Output = O::Output, Error = Error> {
        let (address, entry) = (self.address, self.node.local_port_num());
        let reached = self.require_port(port).and_then(|()| {
            if self.leads_to(port) {
                return Ok(());
            }
            let message = format!(
                "{address} leads to port {entry} of an adapter, which gives only that port's \
                 tables; ask port {port} by its own LID or route"
            );
            Err(Error::new(ErrorKind::NotFound, message))
        });
        ready(reached).and_then(|()| Ok(operation))
    }

    pub(super) fn require_port(&self, port: u8) -> Result<(), Error> {
        let last = self.node.num_ports();
        if port > last {
            let message = format!("{} has no port {port}; its last is {last}", self.address);
            return Err(Error::new(ErrorKind::NotFound, message));
        }
        Ok(())
    }
}
