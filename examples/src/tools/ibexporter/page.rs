//! The metrics of one sweep, ready to send.

use std::io::{self, Cursor, Read, Write};
use std::pin::Pin;
use std::task::{Context, Poll};

use flate2::Compression;
use flate2::bufread::GzDecoder;
use flate2::write::GzEncoder;
use hyper::body::{Body, Bytes, Frame};

use super::Metrics;

const CHUNK_BYTES: u64 = 32 << 10;

/// Metrics as compressed text, which all clients share. A large fabric's plain text takes hundreds
/// of megabytes, so it is never held.
#[derive(Clone, Debug)]
pub struct Page(Bytes);

impl Page {
    /// Writes and compresses the metrics.
    pub fn new(metrics: &Metrics) -> io::Result<Self> {
        let mut gzip = GzEncoder::new(Vec::new(), Compression::new(2));
        write!(gzip, "{metrics}")?;
        Ok(Self(gzip.finish()?.into_boxed_slice().into()))
    }

    /// The text in gzip format.
    pub fn gzip(&self) -> Bytes {
        self.0.clone()
    }

    pub(super) fn plain(&self) -> PlainText {
        PlainText(GzDecoder::new(Cursor::new(self.gzip())))
    }
}

/// Unpacks a page as fast as its client reads.
pub(super) struct PlainText(GzDecoder<Cursor<Bytes>>);

impl Body for PlainText {
    type Data = Bytes;
    type Error = io::Error;

    fn poll_frame(
        mut self: Pin<&mut Self>,
        _: &mut Context<'_>,
    ) -> Poll<Option<io::Result<Frame<Bytes>>>> {
        let mut chunk = Vec::with_capacity(CHUNK_BYTES as usize);
        let length = (&mut self.0).take(CHUNK_BYTES).read_to_end(&mut chunk)?;
        Poll::Ready((length > 0).then(|| Ok(Frame::data(chunk.into()))))
    }
}
