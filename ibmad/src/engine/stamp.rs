//! Completes a request with what only the client knows: keys, the route and the local port.

use std::ops::Range;

use crate::op::Request;
use crate::transport::LocalPort;
use crate::types::{Gid, Lid};
use crate::wire::{Address, Class, DirectedSmp, DrPath, Key, Layout, MadHeader};
use crate::{Config, Error, ErrorKind, KeyKind};

/// Most classes have their key right after the common header.
const KEY: Range<usize> = 24..32;
const SA_KEY: Range<usize> = 36..44;

pub(super) fn stamp(
    request: &mut Request,
    config: &Config,
    local: &LocalPort,
) -> Result<(), Error> {
    let invalid = |cause| Err(Error::new(ErrorKind::InvalidRequest, cause));
    if request.header().is_response() {
        return invalid("a response cannot be sent as a request");
    }
    if request.address.sl() > 15 {
        return invalid("service levels go from 0 to 15");
    }
    if request.address.lid().is_none() {
        request.address = subnet_manager(request.address, local)?;
    }

    let (class, address) = (request.class(), request.address);
    if !class.is_smp() {
        if address.route().is_some() {
            return invalid("only subnet management can take a directed route; use a LID");
        }
        match class {
            Class::SUBNET_ADMIN => fill(&mut request.mad, SA_KEY, config.sa_key),
            Class::MELLANOX => sign(request, KeyKind::Vendor, config, local)?,
            Class::CONGESTION => sign(request, KeyKind::Congestion, config, local)?,
            _ => {}
        }
        let default = local.default_pkey.map_or(0, |(index, _)| index);
        let index = address.pkey_index().or(config.pkey_index).unwrap_or(default);
        request.address = address.with_pkey_index(index);
        return Ok(());
    }
    // The LID of a path to another subnet is the router's, which would answer in its place.
    if address.grh().is_some_and(|grh| is_in_another_subnet(grh.gid(), local)) {
        return invalid("subnet management cannot reach another subnet");
    }
    request.address = address.for_subnet_management();
    sign(request, KeyKind::Management, config, local)?;
    // Without a key the Set succeeds only at a port that has none to lose.
    if request.lacks_m_key && !is_blank(&request.mad, KEY) {
        return invalid(
            "the PortInfo is without its M_Key, which this would clear; set the key, or read the port",
        );
    }
    let Some(route) = address.route() else { return Ok(()) };
    let source = match address.lid() {
        Some(Lid::PERMISSIVE) => Lid::PERMISSIVE,
        _ => local.lid.ok_or_else(no_subnet_manager)?,
    };
    direct(&mut request.mad, route, source).map_or_else(|| invalid("an SMP has 256 bytes"), Ok)
}

fn is_in_another_subnet(gid: Gid, local: &LocalPort) -> bool {
    gid.prefix() != Gid::DEFAULT_PREFIX && local.gid.is_some_and(|own| own.prefix() != gid.prefix())
}

fn subnet_manager(asked: Address, local: &LocalPort) -> Result<Address, Error> {
    let manager = local.subnet_manager.ok_or_else(no_subnet_manager)?;
    Ok(asked.pkey_index().map_or(manager, |index| manager.with_pkey_index(index)))
}

fn no_subnet_manager() -> Error {
    let advice = "the local port knows no subnet manager; check that it is up and one is running";
    Error::new(ErrorKind::NoSubnetManager, advice)
}

/// Gives a request the key of its destination, unless it has one of its own.
fn sign(
    request: &mut Request,
    kind: KeyKind,
    config: &Config,
    local: &LocalPort,
) -> Result<(), Error> {
    if !is_blank(&request.mad, KEY) {
        return Ok(());
    }
    let key = match &config.keys {
        Some(source) if source.covers(kind) => {
            source.key(kind, &request.address, local).ok_or_else(|| {
                Error::new(ErrorKind::NoKey, format!("not sent, because its {kind} is not known"))
            })?
        }
        _ => match kind {
            KeyKind::Management => config.m_key,
            KeyKind::Vendor => config.vendor_key,
            KeyKind::Congestion => config.cc_key,
        },
    };
    fill(&mut request.mad, KEY, key);
    Ok(())
}

fn is_blank(mad: &[u8], place: Range<usize>) -> bool {
    mad.get(place).is_some_and(|slot| slot == [0; 8])
}

fn fill(mad: &mut [u8], place: Range<usize>, key: Key) {
    if is_blank(mad, place.clone()) {
        mad[place].copy_from_slice(&key.reveal().to_be_bytes());
    }
}

fn direct(mad: &mut [u8], route: &DrPath, source: Lid) -> Option<()> {
    MadHeader::from_bytes_mut(mad).ok()?.set_class(Class::SUBNET_DIRECTED);
    let smp = DirectedSmp::from_bytes_mut(mad).ok()?;
    let mut path = [0; 64];
    path[1..=route.hops()].copy_from_slice(route.ports());
    smp.set_initial_path(path);
    smp.set_hop_count(route.hops() as u8);
    smp.set_source_lid(source);
    smp.set_destination_lid(Lid::PERMISSIVE);
    Some(())
}
