//! The files of a secured fabric. The first byte picks the kind.

#![no_main]

use std::fs;

use ibfuzz::{accept, show, with_file};
use ibmad::transport::LocalPort;
use ibmad::types::{Gid, Guid, Lid, NodeType};
use ibmad::wire::{Address, DrPath};
use ibmad::{KeyKind, KeySource};
use ibnetdisc::format::KeyFolder;
use ibnetdisc::partitions::{DEFAULT_PARTITION, PartitionFile, Partitions};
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

fn partition_file(content: &[u8]) {
    let Some(file) = with_file(content, |path| accept(PartitionFile::load(path))) else { return };
    let held = file.membership(Guid::new(5), NodeType::CA, false);
    assert!(held.key(DEFAULT_PARTITION).is_some());
    for name in held.keys().iter().filter_map(|key| file.name(key.partition())) {
        show(name);
    }
    let stored = serde_json::to_string(&file).unwrap();
    assert_eq!(serde_json::from_str::<PartitionFile>(&stored).unwrap(), file);
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| match input {
    [b'k', content @ ..] => key_folder(content),
    [b'p', content @ ..] => partition_file(content),
    [b's', content @ ..] => drop(serde_json::from_slice::<Partitions>(content)),
    _ => {}
});
