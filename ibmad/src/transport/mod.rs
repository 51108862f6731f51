//! What carries MADs: the kernel's device, a simulator, or a wrapper around either.

use std::time::{Duration, Instant};

use crate::types::{Gid, Lid, PKey};
use crate::wire::{Address, Class, Method};
use crate::{Error, ErrorKind};

mod faulty;
mod from_fn;
#[cfg(feature = "pcap")]
mod pcap;
#[cfg(target_os = "linux")]
mod umad;

pub use faulty::Faulty;
pub use from_fn::from_fn;
#[cfg(feature = "pcap")]
pub use pcap::{Pcap, Replay};
#[cfg(target_os = "linux")]
pub use umad::Umad;

/// Sends and receives whole MADs. It neither retries nor matches replies to requests.
///
/// A transport that wraps another must forward every method. If it leaves
/// [`local_port`](Self::local_port) to the default, the client knows no subnet manager and no
/// partition. If it leaves out [`now`](Self::now), deadlines refer to the wrong clock, and requests
/// to a simulator time out late or never. Only a subscription or a server needs [`listen`](Self::listen).
///
/// ```
/// use std::time::{Duration, Instant};
///
/// use ibmad::transport::{Event, LocalPort};
/// use ibmad::{Error, Transport, wire::Address};
///
/// struct Logged<T>(T);
///
/// impl<T: Transport> Transport for Logged<T> {
///     fn send(&mut self, to: &Address, mad: &[u8], wait: Option<Duration>) -> Result<(), Error> {
///         println!("{} bytes to {to}", mad.len());
///         self.0.send(to, mad, wait)
///     }
///
///     fn recv(&mut self, deadline: Instant) -> Result<Option<Event<'_>>, Error> {
///         self.0.recv(deadline)
///     }
///
///     fn local_port(&mut self) -> LocalPort {
///         self.0.local_port()
///     }
///
///     fn now(&self) -> Instant {
///         self.0.now()
///     }
/// }
/// ```
pub trait Transport: Send {
    /// Sends one MAD. With a `timeout`, it is a request whose reply is wanted for that long.
    ///
    /// The directed route of `to` is already in the MAD. An error of the kind
    /// [`Io`](crate::ErrorKind::Io) or [`Closed`](crate::ErrorKind::Closed) ends the operation;
    /// any other fails this request alone.
    #[doc(alias = "umad_send")]
    #[doc(alias = "mad_send", alias = "mad_send_via", alias = "mad_respond")]
    #[doc(alias = "mad_respond_via")]
    fn send(&mut self, to: &Address, mad: &[u8], timeout: Option<Duration>) -> Result<(), Error>;

    /// Waits for the next event, or returns `None` once `deadline` has come.
    ///
    /// An event that is ready is returned even if the deadline has passed. Any error ends the
    /// operation.
    #[doc(alias = "umad_recv", alias = "umad_poll")]
    #[doc(alias = "mad_receive", alias = "mad_receive_via")]
    fn recv(&mut self, deadline: Instant) -> Result<Option<Event<'_>>, Error>;

    /// From now on, [`recv`](Self::recv) also returns the requests of this class and version that
    /// have one of `methods`. The vendor classes 0x30 to 0x4f need an `oui`. By default it fails.
    fn listen(
        &mut self,
        class: Class,
        version: u8,
        oui: Option<u32>,
        methods: &[Method],
    ) -> Result<(), Error> {
        let _ = (version, oui, methods);
        let message = format!("this transport cannot take requests of class {class}");
        Err(Error::new(ErrorKind::Unsupported, message))
    }

    /// What the local port knows of its place in the subnet, as of now.
    fn local_port(&mut self) -> LocalPort {
        LocalPort::default()
    }

    /// The clock that deadlines refer to. A simulator jumps it forward instead of waiting.
    fn now(&self) -> Instant {
        Instant::now()
    }
}

impl<T: Transport + ?Sized> Transport for Box<T> {
    fn send(&mut self, to: &Address, mad: &[u8], timeout: Option<Duration>) -> Result<(), Error> {
        (**self).send(to, mad, timeout)
    }

    fn recv(&mut self, deadline: Instant) -> Result<Option<Event<'_>>, Error> {
        (**self).recv(deadline)
    }

    fn listen(
        &mut self,
        class: Class,
        version: u8,
        oui: Option<u32>,
        methods: &[Method],
    ) -> Result<(), Error> {
        (**self).listen(class, version, oui, methods)
    }

    fn local_port(&mut self) -> LocalPort {
        (**self).local_port()
    }

    fn now(&self) -> Instant {
        (**self).now()
    }
}

/// A MAD that arrived, or word that a request will never be answered.
#[derive(Clone, Copy)]
pub struct Event<'a> {
    peer: Address,
    mad: &'a [u8],
    timed_out: bool,
}

impl<'a> Event<'a> {
    /// A MAD, or a whole multi-MAD transfer, from `peer`.
    pub fn received(peer: Address, mad: &'a [u8]) -> Self {
        Self { peer, mad, timed_out: false }
    }

    /// A request to `peer` timed out. `header` holds at least its first 24 bytes.
    pub fn timed_out(peer: Address, header: &'a [u8]) -> Self {
        Self { peer, mad: header, timed_out: true }
    }

    /// The other side.
    #[doc(alias = "umad_get_mad_addr")]
    pub fn peer(&self) -> &Address {
        &self.peer
    }

    /// The MAD, or the header of the request that timed out.
    #[doc(alias = "umad_get_mad")]
    pub fn mad(&self) -> &'a [u8] {
        self.mad
    }

    /// Whether this reports a timeout.
    #[doc(alias = "umad_status")]
    pub fn is_timeout(&self) -> bool {
        self.timed_out
    }
}

/// Leaves out the bytes, which may hold a key.
impl std::fmt::Debug for Event<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let mut out = f.debug_struct("Event");
        out.field("peer", &self.peer).field("timed_out", &self.timed_out).finish_non_exhaustive()
    }
}

/// The addresses of the port that a transport sends from. What is not known is `None`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct LocalPort {
    /// The port's number on its device.
    pub number: Option<u8>,
    /// Its base LID.
    pub lid: Option<Lid>,
    /// Its first GID.
    pub gid: Option<Gid>,
    /// The LID and SL of the master subnet manager.
    pub subnet_manager: Option<Address>,
    /// Its key to the default partition, and where that is in its P_Key table: 0xffff for a full
    /// member, or else 0x7fff.
    pub default_pkey: Option<(u16, PKey)>,
    /// Whether it is known to have several planes, as on an XDR adapter. SMPs may then fail by LID,
    /// so prefer directed routes.
    pub multi_plane: bool,
    /// Whether it is known to be an Omni-Path port.
    pub omni_path: bool,
}

impl LocalPort {
    /// Fails on an Omni-Path port, with advice. Its subnet management is not InfiniBand's.
    pub fn require_infiniband(&self) -> Result<(), Error> {
        let message = "the local port is an Omni-Path port; query its fabric with opapaquery, \
                       or choose an InfiniBand port";
        if self.omni_path { Err(Error::new(ErrorKind::NotInfiniBand, message)) } else { Ok(()) }
    }
}
