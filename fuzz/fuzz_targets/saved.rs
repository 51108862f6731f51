//! Caches and snapshots. The reader is that of `topology`; the seeds and the dictionary differ.

#![no_main]

libfuzzer_sys::fuzz_target!(|file: &[u8]| ibfuzz::fabric::load(file));
