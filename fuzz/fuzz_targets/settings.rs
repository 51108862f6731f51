//! The files that operators write, and the values that they type. The first byte picks the kind.

#![no_main]

use std::fmt::{Debug, Display};
use std::str::FromStr;

use ibfuzz::fabric::{SAMPLE, check};
use ibfuzz::{accept, inspect, show};
use ibmad::types::{
    Counter, Gid, Guid, Lid, LinkSpeed, LinkWidth, NodeType, PKey, PhysState, PortState,
};
use ibmad::wire::{DrPath, Key};
use ibnetdisc::PortKey;
use ibnetdisc::format::ibdiscover::{self, Cabling};
use ibnetdisc::format::{NameMap, Reader, Thresholds, topology};
use ibnetdisc::health::{Check, Checkup};
use ibsysfs::{PortRate, PortSelector};
use tempfile::NamedTempFile;

// The reader is private to the tools, and reports through `warn`.
#[path = "../../examples/src/app/conf.rs"]
mod conf;
use show as warn;

thread_local! {
    static FILE: NamedTempFile = NamedTempFile::new().unwrap();
}

/// No name may break the text that it is written into.
fn use_names(names: NameMap) {
    let mut text = Vec::new();
    topology::Writer::new().names(&names).write(&SAMPLE, &mut text).unwrap();
    assert_eq!(Reader::new().read(&*text).unwrap().links().count(), SAMPLE.links().count());
    check(&Checkup::new(&SAMPLE).names(&names));
}

fn use_thresholds(thresholds: Thresholds) {
    thresholds.unknown_names().for_each(|(_, name)| show(name));
    assert!(thresholds.iter().all(|(counter, limit)| !thresholds.is_exceeded(counter, limit)));
}

fn use_cabling(cabling: Cabling) {
    let mut text = Vec::new();
    cabling.write(&mut text).unwrap();
    assert_eq!(Cabling::parse(str::from_utf8(&text).unwrap()).unwrap(), cabling);
}

/// What parses must print as text that parses to the same.
fn round_trip<T: FromStr<Err: Display + Debug> + Display + Debug + PartialEq>(text: &str) {
    if let Some(value) = accept(text.parse::<T>()) {
        assert_eq!(value.to_string().parse::<T>().unwrap(), value);
    }
}

fn values(text: &str) {
    macro_rules! each {
        ($($type:ty)*) => { $(round_trip::<$type>(text);)* };
    }
    each!(Guid Gid Lid PKey Counter LinkSpeed LinkWidth NodeType PhysState PortState);
    each!(DrPath PortKey Check PortRate PortSelector);
    inspect(accept(text.parse::<Key>()));
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let [kind, content @ ..] = input else { return };
    if *kind == b'v' {
        return values(&String::from_utf8_lossy(content));
    }
    FILE.with(|file| {
        // Writing in place spares the flush that some file systems make after a truncation to 0.
        std::os::unix::fs::FileExt::write_all_at(file.as_file(), content, 0).unwrap();
        file.as_file().set_len(content.len() as u64).unwrap();
        match kind {
            b'n' => accept(NameMap::load(file).map(use_names)),
            b'm' => accept(ibdiscover::load_map(file).map(use_names)),
            b't' => accept(Thresholds::load(file).map(use_thresholds)),
            b'c' => accept(Cabling::load(file).map(use_cabling)),
            b'd' => accept(conf::Conf::load(Some(file.path())).map(inspect)),
            _ => None,
        }
    });
});
