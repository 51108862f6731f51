//! The MADs of the PA class: building a request, and checking a reply.

use super::{Capabilities, ErrorKind, Image, OpaError};
use crate::op::Request;
use crate::types::Text;
use crate::wire::{Address, Class, Layout, MadHeader, Method};

pub(super) const CLASS: Class = Class::new(0x32);
/// Both the base version and the class version.
pub(super) const VERSION: u8 = 0x80;
pub(super) const HEADER_SIZE: usize = 56;
pub(super) const INTEL_OUI: [u8; 3] = [0x00, 0x06, 0x6a];
const OUI_AT: usize = 37;
const STRIDE_AT: usize = 44;
const RMPP_AT: usize = 24;
const NAME_SIZE: usize = 64;

const SEGMENT_SIZE: usize = 2048;
/// The header that the kernel takes a vendor class to have, and strips from later segments.
const KERNEL_HEADER_SIZE: usize = 40;

/// How MADs reach the PA.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Route {
    InBand(Address),
    OutOfBand,
}

/// A request being put together. It remembers what it needs, and the first argument that is bad.
#[derive(Debug)]
pub(super) struct Draft {
    name: &'static str,
    id: u16,
    method: Method,
    data: Result<Vec<u8>, OpaError>,
    needs: Capabilities,
}

impl Draft {
    pub(super) fn new(name: &'static str, id: u16, method: Method, size: usize) -> Self {
        Self { name, id, method, data: Ok(vec![0; size]), needs: Capabilities::empty() }
    }

    pub(super) fn put(mut self, offset: usize, bytes: impl AsRef<[u8]>) -> Self {
        if let Ok(data) = &mut self.data {
            data[offset..][..bytes.as_ref().len()].copy_from_slice(bytes.as_ref());
        }
        self
    }

    pub(super) fn text(self, offset: usize, text: Text<'_>) -> Self {
        let bytes = text.as_bytes();
        if bytes.len() >= NAME_SIZE || bytes.contains(&0) {
            return self
                .refuse(OpaError::bad_request("a name must have at most 63 bytes and no NUL"));
        }
        self.put(offset, bytes)
    }

    pub(super) fn image(self, offset: usize, image: Image) -> Self {
        match image.encode() {
            Ok(id) => self.put(offset, id.bytes()).needs(image.needs()),
            Err(error) => self.refuse(error),
        }
    }

    pub(super) fn needs(self, capabilities: Capabilities) -> Self {
        Self { needs: self.needs | capabilities, ..self }
    }

    pub(super) fn refuse(self, error: OpaError) -> Self {
        Self { data: self.data.and(Err(error)), ..self }
    }

    pub(super) fn build(self, route: Route, offered: Capabilities) -> Result<Request, OpaError> {
        let data = self.data?;
        if let Some((name, missing)) = self.needs.difference(offered).iter_names().next() {
            let message = format!("{}: the manager lacks the capability {name}", self.name);
            return Err(OpaError::new(ErrorKind::MissingCapability(missing), message));
        }
        let mut header = MadHeader::default();
        header.set_base_version(VERSION);
        header.set_class(CLASS);
        header.set_class_version(VERSION);
        header.set_method(self.method).map_err(crate::Error::from)?;
        header.set_attribute_id(self.id);
        let mut mad = header.bytes().to_vec();
        mad.resize(HEADER_SIZE, 0);
        mad[OUI_AT..][..INTEL_OUI.len()].copy_from_slice(&INTEL_OUI);
        mad.extend(data);
        Ok(match route {
            Route::InBand(address) => {
                mad.resize(mad.len().next_multiple_of(8), 0);
                Request::raw(address, self.name, mad)?
            }
            // A stream loses nothing, so a second copy would only queue behind the first.
            Route::OutOfBand => {
                Request::raw(Address::SUBNET_MANAGER, self.name, mad)?.repeatable(false)
            }
        })
    }
}

/// A reply whose header has been checked.
pub(super) struct Answer<'a> {
    pub(super) route: Route,
    name: &'static str,
    stride: usize,
    mad: &'a [u8],
}

impl<'a> Answer<'a> {
    /// `asked` is the method of the request.
    pub(super) fn check(
        mad: &'a [u8],
        route: Route,
        name: &'static str,
        asked: Method,
    ) -> Result<Self, OpaError> {
        let wrong = |what: &str| OpaError::bad_reply(format!("{name}: the reply has {what}"));
        let bytes = mad.first_chunk::<HEADER_SIZE>().ok_or_else(|| wrong("a short header"))?;
        let header = MadHeader::from_bytes(bytes).map_err(crate::Error::from)?;
        let is_table = asked == Method::GET_TABLE;
        let stride = usize::from(u16::from_be_bytes([bytes[STRIDE_AT], bytes[STRIDE_AT + 1]])) * 8;
        // Version, type, flags and status: either no RMPP at all, or data that was not aborted.
        let rmpp_is_sound = matches!(bytes[RMPP_AT..], [0, 0, _, 0, ..] | [1, 1, _, 0, ..]);
        let checks = [
            (header.base_version() == VERSION, "another base version"),
            (header.class_version() == VERSION, "another class version"),
            (header.method() == if is_table { asked } else { Method::GET }, "another method"),
            (bytes[OUI_AT..].starts_with(&INTEL_OUI), "another vendor's OUI"),
            (rmpp_is_sound, "a bad RMPP header"),
            (is_table || stride == 0, "the stride of a table"),
        ];
        match checks.into_iter().find(|(passed, _)| !passed) {
            Some((_, fault)) => Err(wrong(fault)),
            None => Ok(Self { route, name, stride, mad }),
        }
    }

    /// The record of a reply that is not a table.
    pub(super) fn record<R: Layout + Copy>(self) -> Result<R, OpaError> {
        let short = |error| OpaError::bad_reply(format!("{}: short reply: {error}", self.name));
        R::from_bytes(&self.mad[HEADER_SIZE..]).copied().map_err(short)
    }

    /// Whole records of at least `size` bytes, and the distance between them.
    pub(super) fn rows(&self, size: usize) -> Result<(Vec<u8>, usize), OpaError> {
        let Self { name, stride, .. } = *self;
        if stride == 0 {
            return Ok((Vec::new(), size));
        }
        let mut data = self.data();
        if stride < size && !data.is_empty() {
            let message = format!("{name}: short records: {stride} bytes each, but need {size}");
            return Err(OpaError::bad_reply(message));
        }
        let whole = data.len() / stride * stride;
        if data[whole..].iter().any(|&byte| byte != 0) {
            let (number, found) = (whole / stride + 1, data.len() - whole);
            let message = format!("{name}: short record {number}: {found} bytes of {stride}");
            return Err(OpaError::bad_reply(message));
        }
        data.truncate(whole);
        Ok((data, stride))
    }

    /// The first record of a table that should hold one.
    pub(super) fn only_row<R: Layout + Copy>(self) -> Result<R, OpaError> {
        let empty = |_| OpaError::new(ErrorKind::EmptyReply, format!("{}: no record", self.name));
        R::from_bytes(&self.rows(size_of::<R>())?.0).copied().map_err(empty)
    }

    /// In band, the kernel leaves the last 16 bytes of every segment's header in the transfer.
    fn data(&self) -> Vec<u8> {
        if self.route == Route::OutOfBand {
            return self.mad[HEADER_SIZE..].to_vec();
        }
        let mut data = Vec::with_capacity(self.mad.len());
        for segment in self.mad[KERNEL_HEADER_SIZE..].chunks(SEGMENT_SIZE - KERNEL_HEADER_SIZE) {
            data.extend(segment.get(HEADER_SIZE - KERNEL_HEADER_SIZE..).unwrap_or_default());
        }
        data
    }
}
