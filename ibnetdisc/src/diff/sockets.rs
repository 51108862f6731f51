//! The ports by which cables are compared.
//!
//! An XDR plug serves a port on each of several planes. One of them, its socket, stands for all,
//! so that a cable has two ends like any other.

use crate::Port;
use crate::fabric::Cable;

/// The socket that `port` is part of: its [connector](Port::connector), unless a switch has several
/// planes on one chip, which only the cable in them shows.
pub(crate) fn socket(port: Port<'_>) -> Port<'_> {
    let has_planes = |port: Port<'_>| port.node().chassis().has_planes() || port.plane().is_some();
    if !has_planes(port) && !port.peer().is_some_and(has_planes) {
        return port;
    }
    let Some([a, b]) = port.cable().map(Cable::ends) else { return port.connector() };
    match [a, b].map(|end| end.node() == port.node()) {
        [true, false] => a.connector(),
        [false, true] => b.connector(),
        _ => port.connector(),
    }
}

/// The sockets of a cable, a switch's first.
pub(crate) fn sockets(cable: Cable<'_>) -> [Port<'_>; 2] {
    cable.ends().map(Port::connector)
}

/// The socket that a socket leads to, on any of its planes.
pub(crate) fn far_socket(near: Port<'_>) -> Option<Port<'_>> {
    near.peer().or_else(|| near.connector_ports().find_map(Port::peer)).map(socket)
}
