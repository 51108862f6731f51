use std::fmt;
use std::time::{Duration, Instant};

use crate::error::Subject;
use crate::wire::pma::PortSamplesResult;
use crate::wire::smp::{
    PKeyTable, PortInfo, PortInfoExtended, SlToVlMappingTable, VlArbitrationTable,
};
use crate::wire::vendor::MlnxExtPortInfo;
use crate::wire::{Address, Attribute, Class, ClassPortInfo, Layout, MAD_SIZE, MadHeader, Method};
use crate::{Error, ErrorKind};

const HEADER_SIZE: usize = size_of::<MadHeader>();
const OUI: std::ops::Range<usize> = 37..40;

/// One MAD to send, and where to.
///
/// The client fills in the transaction id, the directed route, and any key that is still zero.
#[derive(Clone)]
#[doc(alias = "ib_rpc_t", alias = "mad_build_pkt", alias = "mad_encode")]
pub struct Request {
    pub(crate) address: Address,
    /// Never shorter than a header.
    pub(crate) mad: Vec<u8>,
    pub(crate) name: &'static str,
    pub(crate) timeout: Option<Duration>,
    pub(crate) least_timeout: Duration,
    pub(crate) repeatable: bool,
    pub(crate) any_status: bool,
    /// Its bytes were given whole, so nothing is known of what they mean.
    is_raw: bool,
    /// See [`Query::optional`](crate::sa::Query::optional).
    pub(crate) is_optional: bool,
    /// It writes a PortInfo whose M_Key was blanked, and so would take the key from a port that has
    /// one.
    pub(crate) lacks_m_key: bool,
    /// The transaction id of an answered request, which the first attempt of this one repeats.
    pub(crate) continues: Option<u32>,
}

impl Request {
    /// A Get of the attribute `A`, with no data.
    pub fn get<A: Attribute>(address: impl Into<Address>, modifier: u32) -> Self {
        Self::new(address, Method::GET, modifier, &A::new_zeroed())
    }

    /// A request that carries `attribute`. An SMP takes the class that suits its address.
    pub fn new<A: Attribute>(
        address: impl Into<Address>,
        method: Method,
        modifier: u32,
        attribute: &A,
    ) -> Self {
        let mut header = MadHeader::default();
        header.set_base_version(1);
        header.set_class(A::CLASS);
        header.set_class_version(A::CLASS_VERSION);
        // Methods have seven bits. With the eighth, this is a response, which is refused unsent.
        let is_response = header.set_method(method).is_err();
        header.set_response(is_response);
        header.set_attribute_id(A::ID);
        header.set_modifier(modifier);

        let end = A::DATA_OFFSET + size_of::<A>();
        let mut mad = vec![0; end.max(MAD_SIZE)];
        mad[A::DATA_OFFSET..end].copy_from_slice(attribute.bytes());
        mad[..HEADER_SIZE].copy_from_slice(header.bytes());
        if A::CLASS.has_oui() {
            mad[OUI].copy_from_slice(&A::OUI.to_be_bytes()[1..]);
        }
        Self::with_defaults(address.into(), A::NAME, method, mad)
    }

    /// A MAD that you built yourself. `name` stands for it in errors.
    pub fn raw(
        address: impl Into<Address>,
        name: &'static str,
        mad: Vec<u8>,
    ) -> Result<Self, Error> {
        let header = MadHeader::from_bytes(&mad)
            .map_err(|short| Error::new(ErrorKind::InvalidRequest, short.to_string()))?;
        let method = header.method();
        Ok(Self { is_raw: true, ..Self::with_defaults(address.into(), name, method, mad) })
    }

    fn with_defaults(address: Address, name: &'static str, method: Method, mad: Vec<u8>) -> Self {
        Self {
            address,
            mad,
            name,
            timeout: None,
            least_timeout: Duration::ZERO,
            repeatable: method.is_read_only(),
            any_status: false,
            is_raw: false,
            is_optional: false,
            lacks_m_key: false,
            continues: None,
        }
    }

    /// Waits this long for each attempt, instead of the client's timeout. `None` changes nothing.
    pub fn timeout(self, timeout: impl Into<Option<Duration>>) -> Self {
        Self { timeout: timeout.into().or(self.timeout), ..self }
    }

    /// Waits this long for each attempt, or for the client's timeout if that is longer.
    pub fn timeout_at_least(self, timeout: Duration) -> Self {
        Self { least_timeout: timeout, ..self }
    }

    /// Whether to send it again when no answer comes. By default only reads are sent again.
    /// A read that is not repeatable fails after one timeout.
    pub fn repeatable(self, repeatable: bool) -> Self {
        Self { repeatable, ..self }
    }

    /// Takes a refusal as a reply, not as an error, for a tool that shows what came back.
    pub fn any_status(self) -> Self {
        Self { any_status: true, ..self }
    }

    /// Where it goes.
    pub fn address(&self) -> &Address {
        &self.address
    }

    /// The MAD, to fill in class-specific headers.
    pub fn mad_mut(&mut self) -> &mut [u8] {
        &mut self.mad
    }

    /// The common header.
    pub fn header(&self) -> MadHeader {
        MadHeader::from_bytes(&self.mad).copied().unwrap_or_default()
    }

    pub(crate) fn class(&self) -> Class {
        Class::new(self.mad[1])
    }

    /// How an error speaks of it.
    pub(crate) fn subject(&self) -> Subject {
        let (method, port) =
            if self.is_raw { (None, None) } else { (Some(self.header().method()), self.port()) };
        Subject { attribute: self.name, address: self.address, method, port }
    }

    /// The port that it is about. Each attribute has its own place for that.
    fn port(&self) -> Option<u8> {
        let (class, header) = (self.class(), self.header());
        let [_, high, _, low] = header.modifier().to_be_bytes();
        if class == Class::PERFORMANCE {
            let is_of_node =
                matches!(header.attribute_id(), ClassPortInfo::ID | PortSamplesResult::ID);
            let port_select = self.mad.get(class.data_offset() + 1);
            return port_select.copied().filter(|_| !is_of_node);
        }
        match header.attribute_id() {
            _ if !class.is_smp() => None,
            PortInfo::ID | PortInfoExtended::ID | MlnxExtPortInfo::ID => Some(low),
            SlToVlMappingTable::ID | VlArbitrationTable::ID => Some(low),
            PKeyTable::ID => Some(high),
            _ => None,
        }
    }
}

/// Leaves out the bytes, which may hold a key.
impl fmt::Debug for Request {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let header = self.header();
        write!(f, "{}({}, {}) to {}", header.method(), self.name, header.modifier(), self.address)
    }
}

/// A successful answer to a [`Request`], borrowed from the transport's buffer.
#[derive(Clone, Copy)]
pub struct Reply<'a> {
    header: &'a MadHeader,
    mad: &'a [u8],
    pub(crate) asked_at: Option<Instant>,
}

impl<'a> Reply<'a> {
    /// Wraps a MAD, for instance to test an operation without a client.
    pub fn new(mad: &'a [u8]) -> Result<Self, Error> {
        Ok(Self { header: MadHeader::from_bytes(mad)?, mad, asked_at: None })
    }

    /// The common header.
    pub fn header(&self) -> &'a MadHeader {
        self.header
    }

    /// When the attempt that this answers was sent, by the transport's clock. A reply from
    /// [`Reply::new`] has no time.
    pub fn asked_at(&self) -> Option<Instant> {
        self.asked_at
    }

    /// The whole MAD, or the whole transfer if it took several.
    pub fn mad(&self) -> &'a [u8] {
        self.mad
    }

    /// The attribute that the reply carries.
    pub fn attribute<A: Attribute>(&self) -> Result<&'a A, Error> {
        let offset = Self::offset_of::<A>(self.header.class());
        Ok(A::from_bytes(self.mad.get(offset..).unwrap_or_default())?)
    }

    /// ClassPortInfo and Notice travel in every class, at that class's offset.
    pub(crate) fn offset_of<A: Attribute>(class: Class) -> usize {
        if class == A::CLASS { A::DATA_OFFSET } else { class.data_offset() }
    }
}

/// Leaves out the bytes, which may hold a key.
impl fmt::Debug for Reply<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Reply").field("header", self.header).finish_non_exhaustive()
    }
}
