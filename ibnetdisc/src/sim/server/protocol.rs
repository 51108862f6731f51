//! What the preload library and the server say to each other. Both compile this file.
//!
//! An open device file is a connection: it starts with [`OPEN`], and then carries [`POST`]s one way
//! and the records for `read` the other. Every other request has a connection of its own.

use std::io::{self, Read};
use std::os::unix::net::UnixStream;

/// Names the server's folder.
pub(crate) const FOLDER_VARIABLE: &str = "IBSIMULATE_FOLDER";
/// Names the node that a program runs on. Without it, that is the origin.
pub(crate) const NODE_VARIABLE: &str = "IBSIMULATE_AT";
pub(crate) const SOCKET: &str = "socket";

/// Opens the device `NODE\0NAME`, without waiting if a third field follows.
pub(crate) const OPEN: u32 = 1;
/// A record that the server is sure to accept, so that nobody waits for its word.
pub(crate) const POST: u32 = 2;
/// The same from a program that has many replies yet to read, and so is in no hurry.
pub(crate) const POST_AT_LEISURE: u32 = 8;
/// Any other record. The reply is the size of the file's record header.
pub(crate) const WRITE: u32 = 3;
/// The number of an ioctl, as one byte, and its argument, which comes back in the reply.
pub(crate) const IOCTL: u32 = 4;
/// Brings `NODE\0PATH` up to date. The reply is the folder that stands for the node's root.
pub(crate) const LOOK: u32 = 5;

/// The longest record, in either direction.
pub(crate) const MAX_PAYLOAD: usize = 256 << 20;

/// Starts a reply or a record: the payload's length, and a word. In a reply that is a result or a
/// negated errno. In a record it is the smallest buffer that `read` accepts.
pub(crate) const HEAD: usize = 8;

/// A request starts with the payload's length, its kind, and the number of the file.
pub(crate) fn request(kind: u32, file: u64, payload: &[u8]) -> Vec<u8> {
    let length = (payload.len() as u32).to_ne_bytes();
    [&length[..], &kind.to_ne_bytes(), &file.to_ne_bytes(), payload].concat()
}

pub(crate) fn split_head(head: [u8; HEAD]) -> (usize, i32) {
    let [a, b, c, d, e, f, g, h] = head;
    (u32::from_ne_bytes([a, b, c, d]) as usize, i32::from_ne_bytes([e, f, g, h]))
}

pub(crate) fn read_reply(mut stream: &UnixStream) -> io::Result<(i32, Vec<u8>)> {
    let mut head = [0; HEAD];
    stream.read_exact(&mut head)?;
    let (length, result) = split_head(head);
    let mut payload = vec![0; length.min(MAX_PAYLOAD)];
    stream.read_exact(&mut payload)?;
    Ok((result, payload))
}
