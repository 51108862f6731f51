//! Topology text and port listings.

#![no_main]

libfuzzer_sys::fuzz_target!(|file: &[u8]| ibfuzz::fabric::load(file));
