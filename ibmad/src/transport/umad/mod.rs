use std::fmt;
use std::time::{Duration, Instant};

use ibsysfs::{Endpoint, PortSelector, Sysfs};

use self::channel::{Channel, Service};
use super::{Event, LocalPort, Transport};
use crate::types::{Lid, PKey, PortState};
use crate::wire::{Address, Class, Layout, MadHeader, Method};
use crate::{Error, ErrorKind};

mod channel;
mod record;
mod sys;
#[cfg(test)]
mod tests;

/// The largest single MAD, which is Omni-Path's.
const JUMBO_MAD_SIZE: usize = 2048;
/// How long a port that had no LID is left alone: each look costs its firmware several commands.
const RECHECK: Duration = Duration::from_secs(1);

/// The transport of a local port, through Linux's `/dev/infiniband/umadN`.
///
/// It registers an agent for a class when the first MAD of that class is sent. The kernel splits
/// and reassembles RMPP transfers, so one event can hold megabytes; to send one, set the RMPP
/// header's Active flag and pass all the data at once. On a multi-plane adapter each class goes to
/// the right one of the two devices.
///
/// Most programs use [`Client::open`](crate::Client::open), and a server
/// [`Handle::listen`](crate::Handle::listen). This one answers without a client:
///
/// ```no_run
/// use std::time::{Duration, Instant};
///
/// use ibmad::ping::Pong;
/// use ibmad::serve::Incoming;
/// use ibmad::transport::{Transport, Umad};
///
/// let (mut port, pong) = (Umad::open("mlx5_0:1".parse()?)?, Pong::local()?);
/// Pong::service().claim(&mut port)?;
/// while let Some(event) = port.recv(Instant::now() + Duration::from_secs(60))? {
///     if let Some(request) = Incoming::of(&event) {
///         pong.reply_to(&request).send(&mut port)?;
///     }
/// }
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Umad {
    endpoint: Endpoint,
    main: Channel,
    /// Only where subnet management has a device of its own.
    split_smi: Option<Channel>,
    /// When the port was last looked at, and whether it could send by LID.
    lid_check: Option<(Instant, Result<(), Error>)>,
    outgoing: Vec<u8>,
    incoming: Vec<u8>,
}

impl Umad {
    /// Opens the port that [`Sysfs::select`] chooses. It usually takes root.
    #[doc(alias = "umad_open_port", alias = "umad_open_smi_port")]
    pub fn open(selector: PortSelector) -> Result<Self, Error> {
        Self::open_in(&Sysfs::new(), &selector)
    }

    fn open_in(sysfs: &Sysfs, selector: &PortSelector) -> Result<Self, Error> {
        Self::open_endpoint(sysfs.select(selector)?)
    }

    pub(crate) fn open_endpoint(endpoint: Endpoint) -> Result<Self, Error> {
        let split_smi = endpoint.smi().filter(|&smi| smi != endpoint.gsi());
        log::debug!("opening {}", endpoint.gsi());
        Ok(Self {
            main: Channel::open(endpoint.gsi())?,
            split_smi: split_smi.map(Channel::open).transpose()?,
            endpoint,
            lid_check: None,
            outgoing: Vec::new(),
            incoming: vec![0; sys::LONG_HEADER + JUMBO_MAD_SIZE],
        })
    }

    /// The port that was chosen.
    pub fn endpoint(&self) -> &Endpoint {
        &self.endpoint
    }

    /// From now on, [`recv`](Transport::recv) also returns the requests of this class and version
    /// that have one of `methods`. The vendor classes 0x30 to 0x4f need an `oui`.
    ///
    /// Only one program on a port can claim a method. [`Incoming`](crate::serve::Incoming)
    /// makes the answers.
    #[doc(alias = "umad_register", alias = "umad_register_oui", alias = "mad_register_server")]
    #[doc(alias = "umad_register2", alias = "mad_register_server_via")]
    pub fn listen(
        &mut self,
        class: Class,
        version: u8,
        oui: Option<u32>,
        methods: &[Method],
    ) -> Result<(), Error> {
        let mask = methods.iter().fold(0, |mask, method| mask | 1 << (method.get() & 0x7f));
        let service = Service { class, version, oui: oui.filter(|_| class.has_oui()).unwrap_or(0) };
        self.channel_for(class)?.0.register(service, mask).map(drop)
    }

    fn channel_for(&mut self, class: Class) -> Result<(&mut Channel, &mut Vec<u8>), Error> {
        if class.is_smp() && self.endpoint.smi().is_none() {
            return Err(channel::no_subnet_management(self.endpoint.gsi()));
        }
        let split = self.split_smi.as_mut().filter(|_| class.is_smp());
        Ok((split.unwrap_or(&mut self.main), &mut self.outgoing))
    }

    /// Once the port has had a LID this costs nothing; if it loses it, requests time out.
    fn require_lid(&mut self) -> Result<(), Error> {
        match &self.lid_check {
            Some((when, verdict)) if verdict.is_ok() || when.elapsed() < RECHECK => verdict.clone(),
            _ => self.lid_check.insert((Instant::now(), check_lid(self.endpoint.gsi()))).1.clone(),
        }
    }

    fn subnet_manager(&self) -> Option<Address> {
        let port = self.endpoint.gsi();
        let lid = port.sm_lid().ok().filter(|lid| lid.is_unicast())?;
        Some(Address::from(lid).with_sl(port.sm_sl().unwrap_or(0)))
    }

    fn at_subnet_manager(&mut self, to: &Address) -> Result<Address, Error> {
        self.require_lid()?;
        let manager =
            self.subnet_manager().and_then(|sm| Some(to.with_lid(sm.lid()?).with_sl(sm.sl())));
        manager.ok_or_else(|| no_subnet_manager(self.endpoint.gsi(), "knows no subnet manager"))
    }
}

fn no_subnet_manager(port: &ibsysfs::Port, what: &str) -> Error {
    let advice = "start one, such as opensm, or use a directed route";
    Error::new(ErrorKind::NoSubnetManager, format!("{port} {what}; {advice}"))
}

/// Reads no more of the table than it must, since each entry can cost a firmware command.
fn default_pkey(port: &ibsysfs::Port) -> Option<(u16, PKey)> {
    let entry = |index| Some((index, port.read(&format!("pkeys/{index}")).ok()?.parse().ok()?));
    let mut limited = None;
    for (index, key) in (0..=u16::MAX).map_while(entry) {
        if key == PKey::DEFAULT {
            return Some((index, key));
        }
        if key == PKey::new(PKey::DEFAULT.partition()) {
            limited.get_or_insert((index, key));
        }
    }
    limited
}

/// Refuses only what sysfs shows to be hopeless.
fn check_lid(port: &ibsysfs::Port) -> Result<(), Error> {
    if port.is_infiniband() == Ok(false) {
        Err(channel::not_infiniband(port))
    } else if port.state() == Ok(PortState::DOWN) {
        let message =
            format!("{port} is down; check its cable and switch port, or choose another port");
        Err(Error::new(ErrorKind::PortDown, message))
    } else if port.lid().is_ok_and(|lid| !lid.is_unicast()) {
        Err(no_subnet_manager(port, "has no LID yet from a subnet manager"))
    } else {
        Ok(())
    }
}

fn service_of(mad: &[u8]) -> Result<Service, Error> {
    let too_short = || Error::new(ErrorKind::InvalidRequest, "the MAD is shorter than its header");
    let header = MadHeader::from_bytes(mad).map_err(|_| too_short())?;
    let oui = match mad.get(37..40) {
        _ if !header.class().has_oui() => 0,
        Some(&[high, middle, low]) => u32::from_be_bytes([0, high, middle, low]),
        _ => return Err(too_short()),
    };
    Ok(Service { class: header.class(), version: header.class_version(), oui })
}

impl Transport for Umad {
    fn send(&mut self, to: &Address, mad: &[u8], timeout: Option<Duration>) -> Result<(), Error> {
        let service = service_of(mad)?;
        let resolved;
        let to = match to.lid() {
            None => {
                resolved = self.at_subnet_manager(to)?;
                &resolved
            }
            Some(Lid::PERMISSIVE) => to,
            Some(_) if to.grh().is_some() => to,
            Some(_) => self.require_lid().map(|()| to)?,
        };
        let (channel, scratch) = self.channel_for(service.class)?;
        channel.send(service, to, mad, timeout, scratch)
    }

    /// Reads before it waits, so that a busy port costs one system call for each MAD.
    fn recv(&mut self, deadline: Instant) -> Result<Option<Event<'_>>, Error> {
        loop {
            for channel in self.split_smi.iter().chain([&self.main]) {
                if let Some((header_end, end)) = channel.read(&mut self.incoming)? {
                    let (header, mad) = self.incoming[..end].split_at(header_end);
                    return Ok(Some(record::event(header, mad)));
                }
            }
            let left = deadline.saturating_duration_since(Instant::now());
            if left.is_zero() {
                return Ok(None);
            }
            self.main.wait(self.split_smi.as_ref(), left);
        }
    }

    fn listen(
        &mut self,
        class: Class,
        version: u8,
        oui: Option<u32>,
        methods: &[Method],
    ) -> Result<(), Error> {
        Umad::listen(self, class, version, oui, methods)
    }

    fn local_port(&mut self) -> LocalPort {
        let port = self.endpoint.gsi();
        let is_up = port.state() != Ok(PortState::DOWN);
        LocalPort {
            number: Some(port.number()),
            lid: port.lid().ok().filter(|lid| is_up && lid.is_unicast()),
            gid: port.gid(0).ok().filter(|gid| gid.guid().assigned().is_some()),
            subnet_manager: self.subnet_manager().filter(|_| is_up),
            multi_plane: self.split_smi.is_some(),
            default_pkey: default_pkey(port),
            omni_path: self.endpoint.is_omni_path(),
        }
    }
}

/// Leaves out the buffers, which may hold a key.
impl fmt::Debug for Umad {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Umad").field("endpoint", &self.endpoint).finish_non_exhaustive()
    }
}
