//! A Fabric Executive on the loopback address. It is written from the protocol's byte offsets,
//! and uses nothing of the library.

use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::mpsc::{self, Receiver};

pub(crate) const CLASS_PORT_INFO: u16 = 0x01;
pub(crate) const ALL_CAPABILITIES: u16 = 0x3d00;

/// Serves one connection.
pub(crate) struct Server {
    pub(crate) port: u16,
    requests: Receiver<Vec<u8>>,
}

impl Server {
    /// Answers each request MAD with the MAD that `answer` makes.
    pub(crate) fn new(mut answer: impl FnMut(&[u8]) -> Vec<u8> + Send + 'static) -> Self {
        Self::raw(move |request, stream| stream.write_all(&frame(&answer(request))))
    }

    /// Leaves the writing to `answer`. An error closes the connection.
    pub(crate) fn raw(
        mut answer: impl FnMut(&[u8], &mut TcpStream) -> std::io::Result<()> + Send + 'static,
    ) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let port = listener.local_addr().unwrap().port();
        let (log, requests) = mpsc::channel();
        std::thread::spawn(move || -> std::io::Result<()> {
            let (mut stream, _) = listener.accept()?;
            stream.set_nodelay(true)?;
            loop {
                let mut bytes = vec![0; 24];
                stream.read_exact(&mut bytes)?;
                assert_eq!((word(&bytes, 0), word(&bytes, 8)), (0x31e0_cc01, 0x80));
                bytes.resize(word(&bytes, 4), 0);
                stream.read_exact(&mut bytes[24..])?;
                let _ = log.send(unframe(&bytes).to_vec());
                answer(unframe(&bytes), &mut stream)?;
            }
        });
        Self { port, requests }
    }

    /// The MADs received since the last call, with their transaction ids blanked.
    pub(crate) fn requests(&self) -> Vec<Vec<u8>> {
        self.requests.try_iter().map(|mad| with(mad, 8, [0; 8])).collect()
    }
}

fn word(bytes: &[u8], offset: usize) -> usize {
    u32::from_be_bytes(bytes[offset..][..4].try_into().unwrap()) as usize
}

pub(crate) fn frame(mad: &[u8]) -> Vec<u8> {
    let size = mad.len() as u32;
    [[0x31e0_cc01, 24 + size, 0x80, size, 0, 0].map(u32::to_be_bytes).as_flattened(), mad].concat()
}

pub(crate) fn unframe(frame: &[u8]) -> &[u8] {
    &frame[24..][..word(frame, 12)]
}

pub(crate) fn attribute(mad: &[u8]) -> u16 {
    u16::from_be_bytes([mad[16], mad[17]])
}

/// `bytes`, overwritten at `offset`.
pub(crate) fn with(mut bytes: Vec<u8>, offset: usize, patch: impl AsRef<[u8]>) -> Vec<u8> {
    bytes[offset..][..patch.as_ref().len()].copy_from_slice(patch.as_ref());
    bytes
}

/// A good reply. `stride` counts only if a table was asked for.
pub(crate) fn reply(request: &[u8], stride: usize, data: &[u8]) -> Vec<u8> {
    let mad = [&request[..56], data].concat();
    if request[3] != 0x12 {
        return with(mad, 3, [0x81]);
    }
    let mad = with(with(mad, 3, [0x92]), 24, [1, 1, 0xff, 0, 0, 0, 0, 1]);
    let mad = with(mad, 32, (data.len() as u32 + 20).to_be_bytes());
    with(mad, 44, (stride as u16 / 8).to_be_bytes())
}

/// Answers ClassPortInfo with `capabilities`, and leaves the rest to `answer`.
pub(crate) fn manager(
    capabilities: u16,
    mut answer: impl FnMut(&[u8]) -> Vec<u8> + Send + 'static,
) -> impl FnMut(&[u8]) -> Vec<u8> + Send + 'static {
    move |request| match attribute(request) {
        CLASS_PORT_INFO => reply(request, 0, &with(vec![0; 80], 2, capabilities.to_be_bytes())),
        _ => answer(request),
    }
}
