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

use std::time::Duration;

use crate::incoming::{Incoming, Response, Service};
use crate::op::{Get, Request};
use crate::types::Text;
use crate::wire::{Address, Attribute, Class, Method, RangeError, Status};
use crate::{Error, ErrorKind, vendor_service};

/// What counts as a lost ping. With no server on a port, its kernel answers with a bad status.
const LOSSES: [ErrorKind; 3] = [ErrorKind::Timeout, ErrorKind::Status, ErrorKind::InvalidReply];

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

    /// The answer of the host that this program runs on: its name and domain, from `/proc`.
    pub fn local() -> Result<Self, Error> {
        Ok(Self::new(vendor_service::host_name()?.as_str())?)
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
        vendor_service::set_oui(&mut request, oui)?;
        Ok(Get::from_request(request))
    }

    /// The requests that a server of pings takes.
    pub fn service() -> Service {
        Service::of::<Self>().methods(&[Method::GET])
    }

    /// The answer to one of them.
    pub fn reply_to(&self, request: &Incoming) -> Response {
        if request.is::<Self>(Method::GET) {
            request.reply(self)
        } else {
            request.refuse(Status::UNSUPPORTED_ATTRIBUTE)
        }
    }

    /// The same in bytes, for a simulated port. There is none unless `mad` is a Get of this class.
    pub fn answer(&self, mad: &[u8]) -> Option<Vec<u8>> {
        Some(self.reply_to(&vendor_service::get_of(Self::CLASS, mad)?).into_mad())
    }

    fn request(address: Address) -> Request {
        Request::get::<Self>(address, 0).repeatable(false)
    }
}

/// What the pings to one port have shown so far.
#[derive(Clone, Debug, Default)]
pub struct Statistics {
    first: Option<Pong>,
    sent: u64,
    received: u64,
    /// The shortest and the longest round trip.
    extremes: Option<(Duration, Duration)>,
    sum: Duration,
}

impl Statistics {
    /// Counts one ping, and gives its answer or `None` if it was lost. An error of the local port
    /// says nothing of the far one, so it is handed back and not counted.
    pub fn count(
        &mut self,
        outcome: Result<Pong, Error>,
        round_trip: Duration,
    ) -> Result<Option<Pong>, Error> {
        let answer = match outcome {
            Ok(pong) => Some(pong),
            Err(error) if !LOSSES.contains(&error.kind()) => return Err(error),
            Err(lost) => {
                log::warn!("{lost}");
                None
            }
        };
        self.sent += 1;
        if let Some(pong) = answer {
            self.first.get_or_insert(pong);
            self.received += 1;
            self.sum = self.sum.saturating_add(round_trip);
            let (least, most) = self.extremes.unwrap_or((round_trip, round_trip));
            self.extremes = Some((least.min(round_trip), most.max(round_trip)));
        }
        Ok(answer)
    }

    /// The name in the first answer.
    pub fn name(&self) -> Option<Text<'_>> {
        self.first.as_ref().map(Pong::name)
    }

    /// How many pings were counted.
    pub fn sent(&self) -> u64 {
        self.sent
    }

    /// How many of them were answered.
    pub fn received(&self) -> u64 {
        self.received
    }

    /// The shortest, the mean and the longest round trip of those.
    pub fn round_trips(&self) -> Option<[Duration; 3]> {
        let (least, most) = self.extremes?;
        let mean = self.sum.as_nanos() / u128::from(self.received);
        Some([least, Duration::from_nanos(mean.try_into().unwrap_or(u64::MAX)), most])
    }
}
