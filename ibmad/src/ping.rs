//! The echo protocol of `ibping`: a vendor Get that a program on the far port answers.
//!
//! ```
//! use ibmad::ping::Pong;
//! use ibmad::transport::{self, LocalPort};
//! use ibmad::types::Lid;
//!
//! let server = Pong::new("gpu-1")?;
//! let port = transport::from_fn(LocalPort::default(), move |_, mad| server.answer(mad));
//! let pong = ibmad::Client::new(port).run(Pong::get(Lid::new(5)))?;
//! assert_eq!(pong.name(), "gpu-1");
//! # Ok::<(), ibmad::Error>(())
//! ```

use crate::op::{Get, Request};
use crate::types::Text;
use crate::wire::vendor::VendorHeader;
use crate::wire::{Address, Attribute, Class, Layout, MadHeader, Method, RangeError};

layout! {
    /// The answer to a ping.
    #[doc(alias = "IB_VENDOR_OPENIB_PING_CLASS")]
    pub struct Pong[216] {
        /// The name of the host, padded with NULs: see [`Self::name`].
        host, set_host, HOST: [u8; 216], 0, 1728, "Host", Text;
    }
}

impl Attribute for Pong {
    const CLASS: Class = Class::new(0x32);
    const ID: u16 = 0;
    const OUI: u32 = 0x00_1405;
}

impl Pong {
    /// The answer of the host with this name.
    pub fn new<'a>(name: impl Into<Text<'a>>) -> Result<Self, RangeError> {
        let mut pong = Self::default();
        Self::HOST.set_bytes(&mut pong, name.into().as_bytes())?;
        Ok(pong)
    }

    /// The name that the answering host gives itself.
    pub fn name(&self) -> Text<'_> {
        Text::until_nul(&self.0)
    }

    /// Pings a port. The request is sent once, so that a loss shows.
    pub fn get(address: impl Into<Address>) -> Get<Self> {
        Get::from_request(Self::request(address.into()))
    }

    /// Pings a server that listens under another OUI, of 24 bits.
    pub fn get_with_oui(address: impl Into<Address>, oui: u32) -> Result<Get<Self>, RangeError> {
        let mut request = Self::request(address.into());
        VendorHeader::from_bytes_mut(request.mad_mut()).map_or(Ok(()), |mad| mad.set_oui(oui))?;
        Ok(Get::from_request(request))
    }

    /// The MAD to send back, if `request` is a ping.
    #[doc(alias = "mad_respond_via")]
    pub fn answer(&self, request: &[u8]) -> Option<Vec<u8>> {
        let mut reply = request.get(..Self::DATA_OFFSET)?.to_vec();
        let header = MadHeader::from_bytes_mut(&mut reply).ok()?;
        let asked = (header.class(), header.method(), header.attribute_id());
        if header.is_response() || asked != (Self::CLASS, Method::GET, Self::ID) {
            return None;
        }
        header.set_response(true);
        reply.extend(self.bytes());
        Some(reply)
    }

    fn request(address: Address) -> Request {
        Request::get::<Self>(address, 0).repeatable(false)
    }
}
