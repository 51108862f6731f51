//! Real units. The expected values are what mstlink printed for the same bytes.

use ibmad::types::LinkSpeed;
use ibmad::wire::Layout;
use ibmad::wire::register::*;
use ibmad::wire::vendor::GeneralInfo;

use super::replies;

fn recorded<R: Register>(case: &str) -> R {
    let start = if size_of::<R>() > 204 { 36 } else { 52 };
    let bytes: Vec<u8> = replies(case).iter().flat_map(|mad| mad[start..].to_vec()).collect();
    *R::from_bytes(&bytes).unwrap()
}

#[test]
fn a_module_reads_as_mstlink_shows_it() {
    let (module, unit) = (recorded::<PddrModule>("pddr_module_uw"), PowerUnit::Microwatts);
    assert_eq!(module.cable_identifier(), FormFactor::OSFP);
    assert_eq!(module.cable_type(), CableType::OPTICAL_MODULE);
    assert_eq!(module.technology(), Some("1310 nm EML"));
    // mstlink drops the blank.
    assert_eq!(module.vendor(), "ACME Photonics");
    assert_eq!(module.part_number(), "PN-0123456789abc");
    assert_eq!(module.serial_number(), "SN2417FT01938");
    assert_eq!((module.revision(), module.made()), ("A7".into(), "24071305".into()));
    assert_eq!(module.firmware().unwrap().to_string(), "46.140.17");
    assert_eq!(module.length_metres(), Some(30.0));
    assert_eq!(module.celsius().map(f64::trunc), Some(47.0));
    assert_eq!(module.celsius_limits(), Some(-10.0..=80.0));
    assert_eq!((module.volts(), module.volts_limits()), (Some(3.2871), Some(3.1..=3.5)));
    assert_eq!(module.rx_milliwatts(unit).unwrap()[..2], [0.7, 0.797]);
    assert_eq!(module.tx_milliwatts(unit).unwrap()[6..], [2.093, 2.19]);
    assert_eq!(module.rx_limits(unit), Some(0.126..=3.162));
    assert_eq!(module.tx_limits(unit), Some(0.251..=5.012));
    assert_eq!(format!("{:.2?}", &module.bias_milliamps().unwrap()[..2]), "[194.22, 233.58]");
    assert_eq!(module.bias_limits(), Some(192.116..=208.704));

    let module = recorded::<PddrModule>("pddr_module_dbm");
    let dbm = |milliwatts: f64| (milliwatts.log10() * 1e7).round() / 1e6;
    assert_eq!(module.rx_milliwatts(PowerUnit::Dbm).unwrap().map(dbm)[4..], [-5., -4., -3., -2.]);
    assert_eq!(module.tx_milliwatts(PowerUnit::Dbm).unwrap().map(dbm)[4..], [5., 6., 7., 8.]);
    let limits = module.rx_limits(PowerUnit::Dbm).unwrap();
    assert_eq!([*limits.start(), *limits.end()].map(dbm), [-12.0, 10.0]);
}

#[test]
fn lengths_follow_the_form_factor() {
    let mut module = PddrModule::default();
    for (form, code, metres) in
        [(0, 94, 94.), (8, 25, 2.5), (8, 94, 30.), (8, 133, 50.), (8, 194, 200.)]
    {
        module.set_cable_identifier(FormFactor::new(form));
        module.set_cable_length(code);
        assert_eq!(module.length_metres(), Some(metres));
    }
}

#[test]
fn what_a_module_does_not_measure_is_absent() {
    let mut module = recorded::<PddrModule>("pddr_module_uw");
    module.set_monitor_cap_mask(0b01001);
    let unit = PowerUnit::Microwatts;
    assert!(module.celsius().is_some() && module.rx_milliwatts(unit).is_some());
    assert_eq!((module.volts(), module.volts_limits()), (None, None));
    assert_eq!((module.tx_milliwatts(unit), module.bias_milliamps()), (None, None));
    module.set_rx_power_high_th(0);
    module.set_rx_power_low_th(0);
    assert_eq!((module.rx_limits(unit), module.rx_limits(PowerUnit::Dbm)), (None, None));
    let empty = PddrModule::default();
    assert_eq!((empty.length_metres(), empty.firmware(), empty.vendor()), (None, None, "".into()));
}

#[test]
fn a_link_reads_as_mstlink_shows_it() {
    let link = recorded::<PddrOperational>("pddr_operational");
    assert_eq!((link.phy_mngr_fsm_state(), link.speed()), (PhyState::ACTIVE, Some(LinkSpeed::NDR)));
    assert_eq!(link.fec_mode_active().to_string(), "RS(544,514) + PLR");
    let advice = recorded::<PddrTroubleshooting>("pddr_troubleshooting").message().to_string();
    assert!(advice.starts_with("Mock text: xhut") && advice.ends_with("vcfzlbnkp"), "{advice}");

    let down = recorded::<PddrLinkDown>("pddr_link_down");
    assert_eq!(down.down_blame(), Blame::LOCAL);
    assert_eq!(down.local_reason_opcode(), DownReason::UNPLUGGED);
    assert_eq!(down.remote_reason_opcode(), DownReason::PEER_DISABLED);
    let last = [down.last_raw_ber(), down.last_effective_ber(), down.last_symbol_ber()];
    assert_eq!(last.map(|ber| ber.to_string()), ["4E-176", "6E-66", "13E-230"]);

    let errors = recorded::<PpcntStatistics>("ppcnt_statistical");
    let rates = [errors.raw_ber(), errors.effective_ber(), errors.symbol_ber()];
    assert_eq!(rates.map(Ber::rate), [Some(3e-7), Some(2e-13), Some(4e-17)]);
    let lanes = errors.lane_ber().map(|ber| ber.to_string());
    assert_eq!(lanes[..4], ["9E-108", "10E-188", "6E-18", "11E-175"]);
    assert_eq!([Ber::NO_ERRORS, Ber::new(0, 0)].map(Ber::rate), [Some(0.0), None]);
}

#[test]
fn firmware_is_taken_from_where_the_model_has_it() {
    assert_eq!(recorded::<Mgir>("mgir").firmware().to_string(), "31.2014.2084");
    let mut info = *GeneralInfo::from_bytes(&replies("general_info_ndr")[0][32..]).unwrap();
    assert_eq!(
        (info.firmware(), info.software()),
        ("31.2014.2084".parse().unwrap(), [88, 253, 125])
    );
    assert!(info.has_block_access());
    // On InfiniScale III, vendstat's reading of these bytes is the right one.
    info.set_device_id(0xb924);
    assert_eq!((info.firmware(), info.software()), ("43.179.22".parse().unwrap(), [0, 0, 31]));
    assert!(!info.has_block_access());
}

#[test]
fn masks_count_from_their_last_word() {
    let mut features = Pcam::default();
    features.set_feature_cap_mask([0, 1 << 2, 0, 1]);
    features.set_port_access_reg_cap_mask([0, 0, 1 << 0x11, 0]);
    assert!(features.has(Feature::MICROWATTS) && features.has(Feature::STATISTICS));
    assert!(!features.has(Feature::PDDR) && !features.has(Feature::new(200)));
    assert!(features.has_register::<PddrModule>() && !features.has_register::<Plib>());

    let mut sensor = Mtmp::default();
    sensor.set_temperature(-20);
    assert_eq!(sensor.celsius(), -2.5);
}

#[test]
fn the_masks_of_a_switch_name_its_fans_and_sensors() {
    let fans = Vec::from_iter(recorded::<Mfcr>("mfcr").tachometers());
    assert_eq!(fans, [1, 2, 3, 4, 6, 7, 8, 9, 11, 12, 14]);
    let alarms = recorded::<Fore>("fore");
    assert_eq!(alarms.too_slow(), 1 << 2 | 1 << 7 | 1 << 11);
    assert_eq!(alarms.too_fast(), 1 << 3 | 1 << 4 | 1 << 14);
    assert_eq!(Vec::from_iter(recorded::<Mtcap>("mtcap").sensors()), [0, 1, 2, 33]);
    let warnings = recorded::<Mtwe>("mtwe");
    assert_eq!(Vec::from_iter((0..=255).filter(|&n| warnings.warns_of(n))), [0, 2, 33, 70, 127]);
    let offered = recorded::<Mcam>("mcam");
    assert!(offered.has_register::<Mfcr>() && offered.has_register::<Msgi>());
    assert!(!offered.has_register::<Pcam>() && !Mcam::default().has_register::<Mfcr>());
    let label = recorded::<Msgi>("msgi");
    assert_eq!((label.part(), label.revision()), ("PN9790-NS2F-01234567".into(), "B7".into()));
}

#[test]
fn a_code_of_a_supply_that_nobody_has_seen_is_unknown() {
    let [good, dead] = recorded::<Msps>("msps").supplies();
    assert_eq!((good.has_power(), good.watts(), good.is_fan_good()), (Some(true), Some(154), true));
    assert_eq!((dead.is_present(), dead.has_power()), (true, Some(false)));
    for words in [[0x5000_0031_u32, 2, 0], [0x4000_0001, 2, 0], [0x5000_0001, 2, 0x8000_0050]] {
        let mut register = Msps::default();
        register.bytes_mut()[..12].copy_from_slice(words.map(u32::to_be_bytes).as_flattened());
        let [odd, blank] = register.supplies();
        assert_eq!((odd.has_power(), blank.is_blank()), (None, true), "{words:x?}");
    }
}

/// No tool has confirmed these, so the bytes are laid out by hand from NVIDIA's header.
#[test]
fn adaptive_routing_is_on_for_all_levels_or_for_some() {
    use ibmad::wire::adaptive::{ArInfo, VendorCapabilities};

    for (start, levels) in [([0, 0], 0), ([0x10, 0], 0), ([0, 1], 0xffff), ([0x10, 1], 0x8003)] {
        let mut info = ArInfo::default();
        info.bytes_mut()[..10].copy_from_slice(&[start[0], 0, 0, start[1], 0, 0, 0, 0, 0x80, 3]);
        assert_eq!(info.adaptive_levels(), levels);
    }
    let mut offered = VendorCapabilities::default();
    offered.bytes_mut()[3] = 0x02;
    assert!(offered.has_adaptive_routing() && !offered.has_ext_port_info());
    offered.bytes_mut()[2] = 0x02;
    assert!(offered.has_ext_port_info());
}
