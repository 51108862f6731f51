//! The Omni-Path client, against a server on the loopback address and a scripted transport.

mod faults;
mod in_band;
mod queries;
mod server;

use std::time::Duration;

use ibmad::opa::{FabricExecutive, Pa};
use ibmad::{Client, Config};
use server::{ALL_CAPABILITIES, Server, manager};

/// Never reached in a test that passes, however busy the machine is.
const PATIENCE: Duration = Duration::from_secs(60);

fn client(server: &Server) -> Client {
    let executive = FabricExecutive::connect(("127.0.0.1", server.port), PATIENCE).unwrap();
    Client::new(executive).with_config(Config::new().timeout(PATIENCE))
}

/// The server's log starts after the greeting.
fn connect_with(
    capabilities: u16,
    answer: impl FnMut(&[u8]) -> Vec<u8> + Send + 'static,
) -> (Server, Client, Pa) {
    let server = Server::new(manager(capabilities, answer));
    let mut client = client(&server);
    let pa = client.run(Pa::out_of_band()).unwrap();
    assert_eq!(server.requests().len(), 1);
    (server, client, pa)
}

fn connect(answer: impl FnMut(&[u8]) -> Vec<u8> + Send + 'static) -> (Server, Client, Pa) {
    connect_with(ALL_CAPABILITIES, answer)
}

/// Group members whose LIDs count from 1, with no zero byte that could hide a shift.
fn members(count: u32) -> Vec<u8> {
    let mut data = vec![0xee; count as usize * 96];
    for (lid, record) in (1u32..).zip(data.chunks_mut(96)) {
        record[88..92].copy_from_slice(&lid.to_be_bytes());
    }
    data
}
