//! The files of a secured fabric.

#![no_main]

use std::fs;

use ibfuzz::accept;
use ibmad::transport::LocalPort;
use ibmad::types::{Gid, Lid};
use ibmad::wire::{Address, DrPath};
use ibmad::{KeyKind, KeySource};
use ibnetdisc::format::KeyFolder;
use tempfile::TempDir;

/// A `%` ends each of three files.
fn key_folder(content: &[u8]) {
    thread_local! {
        static FOLDER: TempDir = TempDir::new().unwrap();
    }
    let mut files = content.split(|&byte| byte == b'%');
    let keys = FOLDER.with(|folder| {
        for name in ["guid2mkey", "guid2lid", "neighbors"] {
            fs::write(folder.path().join(name), files.next().unwrap_or_default()).unwrap();
        }
        accept(KeyFolder::open(folder))
    });
    let Some(keys) = keys else { return };
    let mut local = LocalPort::default();
    local.gid = Some(Gid::new(1));
    let route = DrPath::new(&[1, 2]).unwrap();
    for to in [route.into(), Lid::new(2).into(), Address::combined(Lid::new(2), route)] {
        let key = keys.key(KeyKind::Management, &to, &local).unwrap_or_default();
        assert!(key.reveal() == 0 || keys.secrets().contains(&key));
    }
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    if let [b'k', content @ ..] = input {
        key_folder(content);
    }
});
