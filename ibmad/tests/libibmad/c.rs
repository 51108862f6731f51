//! The installed libibmad, behind safe calls.

#![allow(unsafe_code)]

use std::ffi::{CStr, c_char, c_int};
use std::os::fd::AsRawFd;
use std::{env, fs};

/// A whole MAD, which holds any field and any field's value.
pub(crate) type Buffer = [u8; 256];

#[link(name = "ibmad")]
unsafe extern "C" {
    fn mad_field_name(field: c_int) -> *const c_char;
    fn mad_decode_field(buffer: *const u8, field: c_int, value: *mut u64);
    fn mad_encode_field(buffer: *mut u8, field: c_int, value: *const u64);
    fn mad_dump_field(field: c_int, text: *mut u8, size: c_int, value: *const u64)
    -> *const c_char;
}

/// A named member of `enum MAD_FIELDS`.
pub(crate) struct CField {
    index: c_int,
    pub(crate) constant: String,
    pub(crate) name: String,
}

fn header() -> String {
    let path = env::var("IBMAD_HEADER").unwrap_or("/usr/include/infiniband/mad.h".into());
    fs::read_to_string(&path).unwrap_or_else(|error| panic!("{path}: {error}"))
}

/// The value of an enum member that the header gives in hex.
pub(crate) fn constant(name: &str) -> u16 {
    let header = header();
    let (_, rest) = header.split_once(&format!("{name} = 0x")).expect(name);
    u16::from_str_radix(rest.split(',').next().unwrap(), 16).unwrap()
}

/// Every field that the header lists and the library names.
pub(crate) fn fields() -> Vec<CField> {
    let header = header();
    let members = header.split_once("enum MAD_FIELDS {").unwrap().1;
    let members = members.split_once("IB_FIELD_LAST_").unwrap().0.lines().map(str::trim);
    // A member with `=` is a second name for the one before it.
    let members = members.filter(|line| line.starts_with("IB_") && !line.contains('='));
    let fields = members.zip(0..).map(|(line, index)| {
        // SAFETY: the index is below IB_FIELD_LAST_, and each row holds a string.
        let name = unsafe { CStr::from_ptr(mad_field_name(index)) };
        let constant = line.split(',').next().unwrap().to_owned();
        CField { index, constant, name: name.to_str().unwrap().to_owned() }
    });
    fields.filter(|field| !field.name.is_empty()).collect()
}

/// libibmad warns about every undefined code that it prints. Test failures go to standard output.
pub(crate) fn silence_warnings() {
    let null = fs::File::options().write(true).open("/dev/null").unwrap();
    // SAFETY: both descriptors are open.
    unsafe { libc::dup2(null.as_raw_fd(), libc::STDERR_FILENO) };
}

impl CField {
    /// The value as C holds it: a native `u32` or `u64`, or bytes, followed by zeros.
    pub(crate) fn get(&self, buffer: &Buffer) -> Buffer {
        let mut value = [0u64; 32];
        // SAFETY: the field lies within a MAD, and so its value fits in one.
        unsafe { mad_decode_field(buffer.as_ptr(), self.index, value.as_mut_ptr()) };
        zerocopy::transmute!(value)
    }

    pub(crate) fn set(&self, buffer: &mut Buffer, value: Buffer) {
        let value: [u64; 32] = zerocopy::transmute!(value);
        // SAFETY: as in `get`.
        unsafe { mad_encode_field(buffer.as_mut_ptr(), self.index, value.as_ptr()) };
    }

    pub(crate) fn dump(&self, value: Buffer) -> String {
        let value: [u64; 32] = zerocopy::transmute!(value);
        let mut text = [0; 4096];
        // SAFETY: the longest dump, a full capability mask, takes a third of `text`.
        unsafe { mad_dump_field(self.index, text.as_mut_ptr(), 4096, value.as_ptr()) };
        CStr::from_bytes_until_nul(&text).unwrap().to_str().unwrap().to_owned()
    }
}
