use super::*;

#[test]
fn guids_parse_in_every_usual_form() {
    let guid = Guid::new(0x0002_c903_00a0_0010);
    for text in ["0x0002c90300a00010", "2C90300A00010", " 0X2c90300a00010\n", "0002:c903:00a0:0010"]
    {
        assert_eq!(text.parse(), Ok(guid), "{text}");
    }
    assert_eq!(guid.to_string(), "0x0002c90300a00010");
    for text in ["", "0x", "2:c903:a0:10", "0x10002c90300a00010", "0xXXXX", "-1"] {
        assert!(text.parse::<Guid>().is_err(), "{text}");
    }
    assert_eq!((Guid::new(0).assigned(), guid.assigned()), (None, Some(guid)));
}

#[test]
fn lids_know_their_kind_and_range() {
    let kinds = [0, 1, 0xbfff, 0xc000, 0xfffe, 0xffff].map(Lid::new);
    assert_eq!(kinds.map(Lid::is_unicast), [false, true, true, false, false, false]);
    assert_eq!(kinds.map(Lid::is_multicast), [false, false, false, true, true, false]);
    assert!(Lid::new(8).range(2).eq([8, 9, 10, 11].map(Lid::new)));
    assert_eq!(Lid::MAX_UNICAST.range(7).count(), 1);
    assert_eq!(Lid::PERMISSIVE.range(7).count(), 0);
    assert_eq!("0x10".parse(), Ok(Lid::new(16)));
    assert!("65536".parse::<Lid>().is_err() && "-1".parse::<Lid>().is_err());
}

#[test]
fn gids_and_partition_keys_split_into_their_parts() {
    let gid: Gid = "fe80:0000:0000:0000:0002:c903:00a0:0010".parse().unwrap();
    assert_eq!(gid, Gid::from_parts(Gid::DEFAULT_PREFIX, Guid::new(0x0002_c903_00a0_0010)));
    assert_eq!(Gid::from_parts(gid.prefix(), gid.guid()).to_string(), "fe80::2:c903:a0:10");
    let (full, limited) = (PKey::new(0x8012), PKey::new(0x0012));
    assert_eq!((full.partition(), full.is_full_member()), (0x12, true));
    assert_eq!((limited.partition(), limited.is_full_member()), (0x12, false));
}

#[test]
fn every_code_survives_printing_and_parsing() {
    for code in 0..=u8::MAX {
        assert_eq!(PortState::new(code).to_string().parse(), Ok(PortState::new(code)));
        assert_eq!(PhysState::new(code).to_string().parse(), Ok(PhysState::new(code)));
        assert_eq!(NodeType::new(code).to_string().parse(), Ok(NodeType::new(code)));
        assert_eq!(LinkWidth::new(code).to_string().parse(), Ok(LinkWidth::new(code)));
    }
    assert_eq!(" ACTIVE ".parse(), Ok(PortState::ACTIVE));
}

#[test]
fn widths_are_ordered_by_lanes() {
    assert!(LinkWidth::X1 < LinkWidth::X2 && LinkWidth::X2 < LinkWidth::X4);
    assert_eq!((LinkWidths::X2 | LinkWidths::X4).widest(), Some(LinkWidth::X4));
    assert_eq!(LinkWidths::from_bits_retain(0x80).widest(), None);
}

#[test]
fn speeds_give_the_rates_that_sysfs_shows() {
    let rate = |speed: LinkSpeed, width| speed.rate(width).map(|rate| rate.to_string());
    assert_eq!(rate(LinkSpeed::SDR, LinkWidth::X1).unwrap(), "2.5 Gb/s");
    assert_eq!(rate(LinkSpeed::FDR, LinkWidth::X4).unwrap(), "56 Gb/s");
    assert_eq!(rate(LinkSpeed::XDR, LinkWidth::X4).unwrap(), "800 Gb/s");
    assert_eq!(rate(LinkSpeed::HDR, LinkWidth::new(3)), None);

    let near = LinkSpeeds::from_iter([LinkSpeed::QDR, LinkSpeed::FDR10, LinkSpeed::XDR]);
    let far = LinkSpeeds::from_iter([LinkSpeed::QDR, LinkSpeed::FDR10, LinkSpeed::FDR]);
    assert_eq!(near.intersection(far).fastest(), Some(LinkSpeed::FDR10));
}

#[test]
fn counters_parse_from_each_of_their_names() {
    for counter in Counter::all() {
        assert_eq!(counter.name().to_lowercase().parse(), Ok(counter));
        assert!(counter.file_name().is_none_or(|file| file.parse() == Ok(counter)));
    }
    assert_eq!("RcvSwRelayErrors".parse(), Ok(Counter::RCV_SWITCH_RELAY_ERRORS));
    assert!("Symbol".parse::<Counter>().is_err());
}

#[test]
fn details_name_the_counter_that_they_explain() {
    let details = |of| Counter::all().filter(|counter| counter.detail_of() == Some(of)).count();
    let explained = [Counter::RCV_ERRORS, Counter::RCV_SWITCH_RELAY_ERRORS, Counter::XMIT_DISCARDS];
    assert_eq!(explained.map(details), [3, 3, 4]);
    assert_eq!(Counter::LOOPING_ERRORS.detail_of(), Some(Counter::RCV_SWITCH_RELAY_ERRORS));
}

#[test]
fn a_count_saturates_at_its_own_width() {
    for (value, bits) in [(15, 4), (255, 8), (65_535, 16), (u32::MAX.into(), 32), (u64::MAX, 64)] {
        assert!(Count::new(value, bits).is_saturated());
        assert!(!Count::new(value - 1, bits).is_saturated());
    }
    assert!(!Count::new(65_535, 64).is_saturated());
    assert_eq!([0, 8, 200].map(|bits| Count::new(256, bits).bits()), [64; 3]);
}

#[test]
fn growth_is_unknown_across_a_reset_or_at_the_limit() {
    let change = |earlier, later| Count::new(later, 8).since(Count::new(earlier, 8));
    assert_eq!(change(3, 3).growth(), Some(0));
    assert_eq!(change(3, 10), CounterChange::Grew(7));
    assert_eq!([change(10, 3), change(255, 254)], [CounterChange::Reset; 2]);
    assert_eq!([change(3, 255), change(255, 255)], [CounterChange::Saturated; 2]);
    assert_eq!([CounterChange::Reset.growth(), CounterChange::Saturated.growth()], [None; 2]);
}

#[test]
fn absent_counters_stay_absent_and_data_counts_words() {
    let earlier = Counters::from_iter([(Counter::XMIT_DATA, Count::new(0, 64))]);
    let mut later = Counters::from_iter([(Counter::XMIT_DATA, Count::new(1 << 63, 64))]);
    later.insert(Counter::RCV_PACKETS, Count::new(0, 32));
    assert_eq!(later.bytes(Counter::XMIT_DATA), Some(1 << 65));
    assert_eq!([Counter::RCV_DATA, Counter::RCV_PACKETS].map(|c| later.bytes(c)), [None; 2]);
    assert!(later.since(&earlier).iter().eq([(Counter::XMIT_DATA, CounterChange::Grew(1 << 63))]));
}

#[test]
fn text_prints_safely_and_keeps_its_columns() {
    assert_eq!(Text::until_nul(b"node\0old"), "node");
    assert_eq!(Text::from("n\u{153}ud\u{202e}\u{9b}\r").to_string(), "n\u{153}ud   ");
    let (clean, dirty) = (Text::from("a b"), Text::new(b"a\xffb"));
    for text in [clean, dirty] {
        assert_eq!(format!("{text:.>5}|{text:.<5}|{text:.^6}|{text:.1}"), "..a b|a b..|.a b..|a");
    }
}
