//! The JSON of the vocabulary. Saved files hold it, so none of these forms may change.

use std::fmt::Debug;

use ibsysfs::types::*;
use serde::{Serialize, de::DeserializeOwned};

#[track_caller]
fn pinned<T: Serialize + DeserializeOwned + PartialEq + Debug>(value: T, json: &str) {
    assert_eq!(serde_json::to_string(&value).unwrap(), json);
    assert_eq!(serde_json::from_str::<T>(json).unwrap(), value);
}

#[test]
fn every_type_reads_back_from_its_pinned_form() {
    pinned(Guid::new(0x2_c903_00a0_0010), r#""0x0002c90300a00010""#);
    pinned(Lid::new(7), "7");
    pinned(PKey::DEFAULT, r#""0xffff""#);
    pinned(Gid::from_parts(Gid::DEFAULT_PREFIX, Guid::new(1)), r#""fe80::1""#);
    pinned((NodeType::CA, PortState::ACTIVE, PhysState::new(9)), r#"["CA","Active","9"]"#);
    pinned((LinkWidth::X2, LinkSpeed::XDR), r#"["2x","XDR"]"#);
    pinned(LinkWidths::from_bits_retain(0x93), r#"["1x","2x","4x","128"]"#);
    pinned(LinkSpeeds::from_iter([LinkSpeed::NDR, LinkSpeed::SDR]), r#"["SDR","NDR"]"#);
    pinned(Rate::from_bits_per_second(2_500_000_000), "2500000000");
    pinned((CapabilityMask::from_bits_retain(3), CapabilityMask2::LINK_SPEED_XDR), "[3,4096]");
    pinned(Unit::Words, r#""words""#);
    pinned([CounterChange::Grew(2), CounterChange::Reset], r#"[{"grew":2},"reset"]"#);
    let counts =
        [(Counter::LINK_DOWNED, Count::new(255, 8)), (Counter::RCV_DATA, Count::new(0, 64))];
    pinned(
        Counters::from_iter(counts),
        r#"{"LinkDownedCounter":{"value":255,"bits":8},"PortRcvData":{"value":0,"bits":64}}"#,
    );
}

#[test]
fn a_count_that_does_not_fit_its_width_is_refused() {
    for (value, bits) in [(256, 8), (0, 0), (1, 65)] {
        let error = serde_json::from_str::<Count>(&format!(r#"{{"value":{value},"bits":{bits}}}"#));
        let expected = format!("no counter of {bits} bits holds {value}");
        assert!(error.unwrap_err().to_string().starts_with(&expected));
    }
}
