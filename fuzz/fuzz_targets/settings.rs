//! The files that operators write, and the values that they type. The first byte picks the kind.

#![no_main]

use std::fmt::{Debug, Display};
use std::str::FromStr;

use ibfuzz::fabric::{SAMPLE, check};
use ibfuzz::{accept, inspect, show, with_file};
use ibmad::types::{
    Counter, Gid, Guid, Lid, LinkSpeed, LinkWidth, NodeType, PKey, PhysState, PortState,
};
use ibmad::wire::{DrPath, Key};
use ibnetdisc::PortKey;
use ibnetdisc::format::ibdiscover::{self, Cabling};
use ibnetdisc::format::{NameMap, Reader, Thresholds, topology};
use ibnetdisc::health::{Check, Checkup};
use ibsysfs::{PortRate, PortSelector};

// The reader is private to the tools, and reports through `app::warn`.
#[path = "../../examples/src/flags/conf.rs"]
mod conf;
mod app {
    pub(crate) use ibfuzz::show as warn;

    /// An empty file, so that no run depends on the host's own.
    pub(crate) const SITE_CONF: &str = "/dev/null";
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
    with_file(content, |file| match kind {
        b'n' => accept(NameMap::load(file).map(use_names)),
        b'm' => accept(ibdiscover::load_map(file).map(use_names)),
        b't' => accept(Thresholds::load(file).map(use_thresholds)),
        b'c' => accept(Cabling::load(file).map(use_cabling)),
        b'd' => accept(conf::Conf::load(Some(file)).map(inspect)),
        _ => None,
    });
});
