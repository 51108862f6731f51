//! Takes a request to its agent, and makes a reply of what the agent says.

use ibmad::ping::Pong;
use ibmad::types::Lid;
use ibmad::wire::{
    Address, Attribute, Class, DirectedSmp, Layout, MAD_SIZE, MadHeader, Method, Status,
};

use super::subnet::{NodeId, PortId, Subnet};
use super::{pma, sa, sma};

/// A request at the node that it was sent to.
pub(super) struct Call {
    pub(super) header: MadHeader,
    /// The port that it came in by. For a GMP to a switch this is port 0.
    pub(super) entry: PortId,
    /// The request, at least [`MAD_SIZE`] long, which the agent turns into the reply.
    pub(super) mad: Vec<u8>,
}

/// Why an agent gives no attribute.
pub(super) enum Refusal {
    Status(Status),
    Silence,
}

impl From<Status> for Refusal {
    fn from(status: Status) -> Self {
        Self::Status(status)
    }
}

impl Call {
    /// The attribute in the request.
    pub(super) fn attribute<A: Attribute + Copy>(&self) -> Result<A, Status> {
        let data = &self.mad[self.header.class().data_offset()..];
        A::from_bytes(data).copied().map_err(|_| Status::INVALID_VALUE)
    }

    /// Puts `attribute` in the reply.
    pub(super) fn reply(&mut self, attribute: &impl Attribute) -> Result<(), Refusal> {
        let offset = self.header.class().data_offset();
        self.mad[offset..][..attribute.bytes().len()].copy_from_slice(attribute.bytes());
        Ok(())
    }

    /// Whether this is a Set. Anything but a Get or a Set is refused.
    pub(super) fn is_set(&self) -> Result<bool, Status> {
        match self.header.method() {
            Method::GET => Ok(false),
            Method::SET => Ok(true),
            _ => Err(Status::UNSUPPORTED_METHOD),
        }
    }
}

/// The reply to a MAD from the port `source`, and the node that gave it.
pub(super) fn exchange(
    subnet: &mut Subnet,
    source: PortId,
    to: &Address,
    mut header: MadHeader,
    request: &[u8],
) -> Option<(NodeId, Vec<u8>)> {
    let mut mad = request.to_vec();
    mad.resize(mad.len().max(MAD_SIZE), 0);
    let class = header.class();
    let entry = match class {
        Class::SUBNET_DIRECTED => by_route(subnet, source, to.lid()?, &mut mad)?,
        _ => by_lid(subnet, source, to.lid()?, class)?,
    };
    let node = subnet[entry].node;
    if subnet[node].silent || header.is_response() {
        return None;
    }

    let mut call = Call { header, entry, mad };
    let status = match serve(subnet, &mut call) {
        Ok(()) => Status::OK,
        Err(Refusal::Status(status)) => status,
        Err(Refusal::Silence) => return None,
    };
    let mut mad = call.mad;
    header.set_response(true);
    header.set_status(status);
    if header.method() == Method::SET {
        header.set_method(Method::GET).ok()?;
    }
    *MadHeader::from_bytes_mut(&mut mad).ok()? = header;
    if class == Class::SUBNET_DIRECTED {
        DirectedSmp::from_bytes_mut(&mut mad).ok()?.set_returning(true);
    }
    Some((node, mad))
}

fn serve(subnet: &mut Subnet, call: &mut Call) -> Result<(), Refusal> {
    let agent = match call.header.class() {
        Class::SUBNET | Class::SUBNET_DIRECTED => sma::serve,
        Class::PERFORMANCE => pma::serve,
        Class::SUBNET_ADMIN => sa::serve,
        Pong::CLASS => answer_ping,
        _ => return Err(Refusal::Silence),
    };
    if call.header.class_version() != call.header.class().version() {
        return Err(Status::BAD_VERSION.into());
    }
    agent(subnet, call)
}

fn answer_ping(subnet: &mut Subnet, call: &mut Call) -> Result<(), Refusal> {
    let node = subnet[call.entry].node;
    let pong = Pong::new(subnet[node].description.text()).ok().filter(|_| !subnet.is_switch(node));
    call.mad = pong.and_then(|pong| pong.answer(&call.mad)).ok_or(Refusal::Silence)?;
    Ok(())
}

fn by_lid(subnet: &Subnet, source: PortId, lid: Lid, class: Class) -> Option<PortId> {
    let entry = if class.is_smp() {
        subnet.follow_tables(source, lid)?
    } else {
        let target = subnet.destination(source, lid)?;
        (subnet.is_active(source) && subnet.is_active(target)).then_some(target)?
    };
    subnet.has_way_back(subnet.end_port(entry), source).then_some(entry)
}

/// Follows a directed route, which starts where `lid` leads, and notes the way back in the MAD.
fn by_route(subnet: &Subnet, source: PortId, lid: Lid, mad: &mut [u8]) -> Option<PortId> {
    let smp = DirectedSmp::from_bytes_mut(mad).ok()?;
    let mut entry = match smp.source_lid() {
        Lid::PERMISSIVE => source,
        _ => by_lid(subnet, source, lid, Class::SUBNET)?,
    };
    let (path, mut way_back) = (smp.initial_path(), [0; 64]);
    for (hop, &number) in path.get(..=usize::from(smp.hop_count()))?.iter().enumerate().skip(1) {
        let node = subnet[entry].node;
        let exit = subnet.port(node, number)?;
        // It is the agent that passes a directed route on, and only a switch's agent.
        let passes =
            if subnet.is_switch(node) { !subnet[node].silent } else { hop == 1 && exit == source };
        entry = subnet.peer(exit).filter(|_| passes)?;
        way_back[hop] = subnet[entry].number;
    }
    smp.set_return_path(way_back);
    Some(entry)
}
