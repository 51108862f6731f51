use std::fmt;
use std::iter::FusedIterator;
use std::marker::PhantomData;
use std::slice::ChunksExact;

use crate::wire::sa::{RmppData, SaHeader};
use crate::wire::{Layout, MAD_SIZE};
use crate::{Error, ErrorKind};

const HEADERS: usize = size_of::<SaHeader>();
/// What RMPP counts as payload in one segment, and how much of that repeats the SA's header.
const SEGMENT_PAYLOAD: usize = MAD_SIZE - size_of::<RmppData>();
const SEGMENT_OVERHEAD: usize = HEADERS - size_of::<RmppData>();

/// The records of one answer, in one buffer. Iterating borrows them in place.
///
/// Records are as far apart as the SA says, so an SA whose records have grown is understood.
#[derive(Clone)]
#[doc(alias = "sa_query_result", alias = "sa_get_query_rec")]
pub struct Table<R> {
    data: Vec<u8>,
    /// Never 0, nor less than a record.
    stride: usize,
    complete: bool,
    record: PhantomData<fn() -> R>,
}

impl<R: Layout> Table<R> {
    /// `data` is whole rows, and `stride` at least a record.
    #[cfg(feature = "opa")]
    pub(crate) fn from_rows(data: Vec<u8>, stride: usize) -> Self {
        Self { data, stride, complete: true, record: PhantomData }
    }

    /// Reads a GetTable response as the kernel delivers it: the headers once, then all data.
    pub fn from_mad(mad: &[u8]) -> Result<Self, Error> {
        let stride = usize::from(SaHeader::from_bytes(mad)?.attribute_offset()) * 8;
        let received = &mad[HEADERS..];
        let announced = announced_length(RmppData::from_bytes(mad)?);
        if received.is_empty() || (stride == 0 && received.iter().all(|&byte| byte == 0)) {
            let complete = announced.is_none_or(|length| length <= received.len());
            let stride = size_of::<R>().max(1);
            return Ok(Self { data: Vec::new(), stride, complete, record: PhantomData });
        }
        if stride < size_of::<R>().max(1) {
            let size = size_of::<R>();
            let message = format!("records of {size} bytes cannot be {stride} bytes apart");
            return Err(Error::new(ErrorKind::InvalidReply, message));
        }

        let (data, all_arrived) = match announced {
            // Only a lone MAD can still have its padding.
            Some(length) if mad.len() == MAD_SIZE && length <= received.len() => {
                (&received[..length], true)
            }
            Some(length) => (received, length <= received.len()),
            // A transfer of one segment always states its length. So a full MAD that does not
            // has bypassed RMPP, and there is no telling what followed it.
            None => (received, mad.len() != MAD_SIZE),
        };
        // The last record needs no padding.
        let rest = data.len() % stride;
        let count = data.len() / stride + usize::from(rest >= size_of::<R>() && all_arrived);
        let complete = all_arrived && count * stride >= data.len();
        let mut data = data.to_vec();
        data.resize(count * stride, 0);
        Ok(Self { data, stride, complete, record: PhantomData })
    }

    /// The table if it is complete, else an error that says so.
    pub(super) fn complete(self) -> Result<Self, Error> {
        if self.complete {
            return Ok(self);
        }
        let message = format!("the table was cut short after {} of its records", self.len());
        Err(Error::new(ErrorKind::InvalidReply, message))
    }

    /// Whether the whole table arrived. Without RMPP, as under ibsim, only its first MAD does.
    pub fn is_complete(&self) -> bool {
        self.complete
    }

    /// The number of records.
    pub fn len(&self) -> usize {
        self.data.len() / self.stride
    }

    /// Whether there is no record.
    pub fn is_empty(&self) -> bool {
        self.data.is_empty()
    }

    /// The records, in the SA's order.
    pub fn iter(&self) -> Records<'_, R> {
        Records { slots: self.data.chunks_exact(self.stride), record: PhantomData }
    }
}

/// The bytes of records that the sender announced in its first segment, if it did.
fn announced_length(rmpp: &RmppData) -> Option<usize> {
    let payload = usize::try_from(rmpp.payload_length()).ok()?;
    let overhead = payload.div_ceil(SEGMENT_PAYLOAD).max(1) * SEGMENT_OVERHEAD;
    payload.checked_sub(overhead)
}

impl<R> fmt::Debug for Table<R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let records = self.data.len() / self.stride;
        f.debug_struct("Table").field("len", &records).field("complete", &self.complete).finish()
    }
}

impl<'a, R: Layout> IntoIterator for &'a Table<R> {
    type Item = &'a R;
    type IntoIter = Records<'a, R>;

    fn into_iter(self) -> Records<'a, R> {
        self.iter()
    }
}

/// The records of a [`Table`].
#[derive(Clone)]
pub struct Records<'a, R> {
    slots: ChunksExact<'a, u8>,
    record: PhantomData<fn() -> R>,
}

impl<'a, R: Layout> Iterator for Records<'a, R> {
    type Item = &'a R;

    fn next(&mut self) -> Option<&'a R> {
        R::from_bytes(self.slots.next()?).ok()
    }

    fn nth(&mut self, n: usize) -> Option<&'a R> {
        R::from_bytes(self.slots.nth(n)?).ok()
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.slots.size_hint()
    }
}

impl<'a, R: Layout> DoubleEndedIterator for Records<'a, R> {
    fn next_back(&mut self) -> Option<&'a R> {
        R::from_bytes(self.slots.next_back()?).ok()
    }
}

impl<R: Layout> ExactSizeIterator for Records<'_, R> {}

impl<R: Layout> FusedIterator for Records<'_, R> {}

/// Leaves out the bytes, which may hold a key.
impl<R> fmt::Debug for Records<'_, R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Records").field("len", &self.slots.len()).finish()
    }
}
