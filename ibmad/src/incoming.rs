//! A request from another port, and the response to it.

use std::fmt;

use crate::op::Reply;
use crate::transport::Event;
use crate::wire::sa::RmppHeader;
use crate::wire::vendor::VendorHeader;
use crate::wire::{Address, Attribute, Class, Layout, MAD_SIZE, MadHeader, Method, Status};
use crate::{Error, Transport};

/// The requests that a program takes. Only one program on a port can take each method of a class.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Service {
    class: Class,
    version: u8,
    oui: Option<u32>,
    methods: Vec<Method>,
}

impl Service {
    /// The Gets and Sets of a class. The vendor classes 0x30 to 0x4f also need an
    /// [`oui`](Self::oui).
    pub fn new(class: Class, version: u8) -> Self {
        Self { class, version, oui: None, methods: vec![Method::GET, Method::SET] }
    }

    /// The Gets and Sets of the class that `A` belongs to, whatever their attribute.
    pub fn of<A: Attribute>() -> Self {
        Self::new(A::CLASS, A::CLASS_VERSION).oui(A::OUI)
    }

    /// Only those of this vendor. Classes without an OUI ignore it.
    pub fn oui(self, oui: impl Into<Option<u32>>) -> Self {
        Self { oui: oui.into().or(self.oui).filter(|_| self.class.has_oui()), ..self }
    }

    /// These methods in place of Get and Set.
    pub fn methods(self, methods: &[Method]) -> Self {
        Self { methods: methods.to_vec(), ..self }
    }

    /// Claims these requests on a transport that has no client.
    pub fn claim(&self, port: &mut (impl Transport + ?Sized)) -> Result<(), Error> {
        port.listen(self.class, self.version, self.oui, &self.methods)
    }

    /// Whether `mad` is one of these requests.
    pub fn takes(&self, mad: &[u8]) -> bool {
        let Ok(header) = MadHeader::from_bytes(mad) else { return false };
        let oui = VendorHeader::from_bytes(mad).ok().map(VendorHeader::oui);
        !header.is_response()
            && (header.class(), header.class_version()) == (self.class, self.version)
            && self.methods.contains(&header.method())
            && (self.oui.is_none() || self.oui == oui)
    }

    /// Whether some request would be one of both.
    pub fn overlaps(&self, other: &Self) -> bool {
        (self.class, self.version, self.oui) == (other.class, other.version, other.oui)
            && self.methods.iter().any(|method| other.methods.contains(method))
    }
}

/// A request from another port.
///
/// ```
/// use ibmad::serve::Incoming;
/// use ibmad::transport::{self, LocalPort};
/// use ibmad::types::Lid;
/// use ibmad::wire::smp::NodeDescription;
///
/// // An agent that keeps whatever it is given.
/// let agent = transport::from_fn(LocalPort::default(), |peer, mad| {
///     let request = Incoming::new(*peer, mad)?;
///     Some(request.reply(request.attribute::<NodeDescription>().ok()?).into_mad())
/// });
/// let name = NodeDescription::new("gpu-1")?;
/// assert_eq!(ibmad::Client::new(agent).run(name.set(Lid::new(5)))?, name);
/// # Ok::<(), ibmad::Error>(())
/// ```
#[derive(Clone)]
pub struct Incoming {
    peer: Address,
    header: MadHeader,
    /// Never shorter than a MAD.
    mad: Vec<u8>,
}

impl Incoming {
    /// The request in `mad`, unless that is a response or lacks a header.
    pub fn new(peer: Address, mad: &[u8]) -> Option<Self> {
        let header = *MadHeader::from_bytes(mad).ok().filter(|header| !header.is_response())?;
        let mut mad = mad.to_vec();
        mad.resize(mad.len().max(MAD_SIZE), 0);
        Some(Self { peer, header, mad })
    }

    /// The request that a transport has received, if the event is one.
    pub fn of(event: &Event<'_>) -> Option<Self> {
        if event.is_timeout() { None } else { Self::new(*event.peer(), event.mad()) }
    }

    /// Who asks.
    pub fn peer(&self) -> &Address {
        &self.peer
    }

    /// The method, the attribute and its modifier.
    pub fn header(&self) -> &MadHeader {
        &self.header
    }

    /// The whole MAD, or the whole transfer if it took several.
    pub fn mad(&self) -> &[u8] {
        &self.mad
    }

    /// Whether it asks this method of the attribute `A`.
    pub fn is<A: Attribute>(&self, method: Method) -> bool {
        let class = self.header.class();
        (class == A::CLASS || (class.is_smp() && A::CLASS.is_smp()))
            && (self.header.attribute_id(), self.header.method()) == (A::ID, method)
    }

    /// The attribute that it carries, as a Set does.
    pub fn attribute<A: Attribute>(&self) -> Result<&A, Error> {
        Reply::new(&self.mad)?.attribute()
    }

    /// The answer that carries `attribute`. To a Set, that is what the agent holds afterwards.
    #[doc(alias = "mad_respond", alias = "mad_respond_via")]
    pub fn reply<A: Attribute>(&self, attribute: &A) -> Response {
        self.response(Status::OK, Reply::offset_of::<A>(self.header.class()), attribute.bytes())
    }

    /// The answer that has `data` after the headers of its class. In a class that has RMPP, it may
    /// be longer than one MAD.
    pub fn reply_with_bytes(&self, data: &[u8]) -> Response {
        self.response(Status::OK, self.header.class().data_offset(), data)
    }

    /// The answer that says why there is no attribute.
    pub fn refuse(&self, status: Status) -> Response {
        self.response(status, self.header.class().data_offset(), &[])
    }

    fn response(&self, status: Status, offset: usize, data: &[u8]) -> Response {
        const SMP_DATA_END: usize = 128;
        let class = self.header.class();
        let mut mad = self.mad[..MAD_SIZE].to_vec();
        // A directed route has its way back after the data.
        let data_end = if class.is_smp() { SMP_DATA_END } else { MAD_SIZE };
        mad[offset.min(data_end)..data_end].fill(0);
        mad.resize(MAD_SIZE.max(offset + data.len()), 0);
        mad[offset..][..data.len()].copy_from_slice(data);
        if class.has_rmpp() {
            // The kernel cuts an active transfer into segments. A table is always one.
            let mut rmpp = RmppHeader::default();
            if mad.len() > MAD_SIZE || self.header.method() == Method::GET_TABLE {
                rmpp.set_version(1);
                let _three_bits_fit = rmpp.set_flags(RmppHeader::ACTIVE);
            }
            mad[..size_of::<RmppHeader>()].copy_from_slice(rmpp.bytes());
        }
        mad[..size_of::<MadHeader>()].copy_from_slice(self.header.reply(status).bytes());
        Response { to: self.peer, mad }
    }
}

/// Leaves out the bytes, which may hold a key.
impl fmt::Debug for Incoming {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut out = f.debug_struct("Incoming");
        out.field("peer", &self.peer).field("header", &self.header).finish_non_exhaustive()
    }
}

/// The answer to an [`Incoming`] request.
#[derive(Clone)]
#[must_use = "the asker hears nothing until it is sent"]
pub struct Response {
    to: Address,
    mad: Vec<u8>,
}

impl Response {
    /// Sends it on a transport that has no client. With one, use
    /// [`Requests::respond`](crate::serve::Requests::respond).
    pub fn send(&self, port: &mut (impl Transport + ?Sized)) -> Result<(), Error> {
        port.send(&self.to, &self.mad, None)
    }

    /// Its bytes, as [`transport::from_fn`](crate::transport::from_fn) takes them.
    pub fn into_mad(self) -> Vec<u8> {
        self.mad
    }
}

/// Leaves out the bytes, which may hold a key.
impl fmt::Debug for Response {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Response").field("to", &self.to).finish_non_exhaustive()
    }
}
