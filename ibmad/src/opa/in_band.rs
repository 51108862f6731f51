//! Reaching the PA through a local port.

use std::time::{Duration, Instant};

use super::mad::{INTEL_OUI, VERSION};
use super::{Lid, OpaError, Pa};
use crate::transport::{Event, LocalPort};
use crate::types::{self, PKey};
use crate::wire::sa::{PathRecord, ServiceRecord};
use crate::wire::smp::NodeInfo;
use crate::wire::{Address, DrPath, Grh, Layout, MadHeader};
use crate::{Operation, Transport, sa};

const SERVICE_ID: u64 = 0x1100_d03c_3484_5555;
const MASTER: u8 = 1;
const MAX_PATHS: u8 = 32;
/// The management partition, as a full and as a limited member.
const FULL: PKey = PKey::DEFAULT;
const LIMITED: PKey = PKey::new(FULL.partition());

/// Opens a local Omni-Path port for [`Pa::in_band`].
///
/// The client sends everything in the management partition, of which the port must be a full member.
#[cfg(target_os = "linux")]
#[doc(alias = "omgt_open_port", alias = "omgt_open_port_by_num")]
pub fn open(selector: crate::PortSelector) -> Result<crate::Client, crate::Error> {
    let endpoint = ibsysfs::Sysfs::new().select_omni_path(&selector)?;
    let umad = crate::transport::Umad::open_endpoint(endpoint)?;
    let port = umad.endpoint().gsi().clone();
    let keys = port.pkeys()?.into_iter().flatten().map(|entry| (entry.index(), entry.key()));
    let transport = ManagementPartition::new(umad, &keys.collect::<Vec<_>>()).ok_or_else(|| {
        let advice = "use a node that is allowed to manage, or ask out of band";
        let message = format!("{port} lacks P_Key 0xffff, which the PA demands; {advice}");
        crate::Error::new(crate::ErrorKind::PermissionDenied, message)
    })?;
    Ok(crate::Client::new(transport))
}

/// On Omni-Path the first P_Key is an application's, and even SMPs need a management one.
struct ManagementPartition<T> {
    inner: T,
    smp_index: u16,
    gmp_index: u16,
}

impl<T> ManagementPartition<T> {
    fn new(inner: T, table: &[(u16, PKey)]) -> Option<Self> {
        let index_of = |wanted| table.iter().find(|(_, key)| *key == wanted).map(|entry| entry.0);
        let gmp_index = index_of(FULL)?;
        Some(Self { inner, smp_index: index_of(LIMITED).unwrap_or(gmp_index), gmp_index })
    }
}

impl<T: Transport> Transport for ManagementPartition<T> {
    fn send(
        &mut self,
        to: &Address,
        mad: &[u8],
        timeout: Option<Duration>,
    ) -> Result<(), crate::Error> {
        let is_smp = MadHeader::from_bytes(mad)?.class().is_smp();
        let index = if is_smp { self.smp_index } else { self.gmp_index };
        self.inner.send(&to.with_pkey_index(index), mad, timeout)
    }

    fn recv(&mut self, deadline: Instant) -> Result<Option<Event<'_>>, crate::Error> {
        self.inner.recv(deadline)
    }

    fn local_port(&mut self) -> LocalPort {
        self.inner.local_port()
    }

    fn now(&self) -> Instant {
        self.inner.now()
    }
}

impl Pa {
    /// The master PA of the local port's fabric, as the SA names it. Run it on a client from
    /// [`open`](super::open).
    #[doc(alias = "omgt_pa_service_connect")]
    pub fn in_band() -> impl Operation<Output = Self, Error = OpaError> {
        NodeInfo::get(DrPath::LOCAL)
            .and_then(|node| match node.base_version() {
                VERSION => Ok(ServiceRecord::query()),
                _ => Err(crate::Error::new(crate::ErrorKind::Unsupported, "not an Omni-Path port")),
            })
            .and_then(|services| paths_to_master(&services))
            .and_then(|paths| {
                let in_partition = |path: &&PathRecord| path.pkey().partition() == LIMITED.get();
                let path = paths.iter().rfind(in_partition).or(paths.iter().next());
                let path = path.ok_or_else(|| not_found("the SA knows no path to the PA"))?;
                Ok(Self::at(address_of(path)))
            })
    }
}

fn not_found(message: &str) -> crate::Error {
    crate::Error::new(crate::ErrorKind::NotFound, message)
}

fn paths_to_master(
    services: &sa::Table<ServiceRecord>,
) -> Result<sa::Query<PathRecord>, crate::Error> {
    // A standby has the same id. The first two bytes of data are the version and the role.
    let is_master = |service: &&ServiceRecord| {
        service.service_id() == SERVICE_ID
            && matches!(service.service_data(), [1..=u8::MAX, MASTER, ..])
    };
    let master = services.iter().find(is_master);
    let master = master.ok_or_else(|| not_found("no master performance manager is registered"))?;
    let to_master = PathRecord::query().service_id(SERVICE_ID).dgid(master.service_gid());
    Ok(to_master.numb_path(MAX_PATHS).local_source())
}

/// A LID of 32 bits does not fit a path record, so it travels in a GID with Intel's OUI.
fn address_of(path: &PathRecord) -> Address {
    let interface = path.dgid().guid().get();
    let direct = Address::from(path.dlid()).with_sl(path.sl());
    if !interface.to_be_bytes().starts_with(&INTEL_OUI) {
        return direct;
    }
    let address = direct.with_lid(types::Lid::new(interface as u16));
    if Lid::new(interface as u32).is_extended() {
        address.with_grh(Grh::new(path.dgid()).with_hop_limit(1))
    } else {
        address
    }
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc;

    use super::*;
    use crate::transport::from_fn;
    use crate::wire::Class;

    fn table(keys: &[u16]) -> Vec<(u16, PKey)> {
        (0..).zip(keys.iter().copied().map(PKey::new)).collect()
    }

    #[test]
    fn smps_go_as_a_limited_member_and_the_rest_as_a_full_one() {
        let (sender, indices) = mpsc::channel();
        let spy = from_fn(LocalPort::default(), move |to, _| {
            sender.send(to.pkey_index()).unwrap();
            None
        });
        let mut port = ManagementPartition::new(spy, &table(&[0x8001, 0x7fff, 0xffff])).unwrap();
        for class in [Class::SUBNET_DIRECTED, Class::SUBNET_ADMIN, Class::new(0x32)] {
            let mut header = MadHeader::default();
            header.set_class(class);
            port.send(&Address::SUBNET_MANAGER.with_pkey_index(0), header.bytes(), None).unwrap();
        }
        assert_eq!(indices.try_iter().collect::<Vec<_>>(), [Some(1), Some(2), Some(2)]);
    }

    #[test]
    fn limited_membership_is_not_enough() {
        assert!(ManagementPartition::new((), &table(&[0x8001, 0x7fff])).is_none());
    }
}
