//! Units, lanes, intervals and the stored form.

use ibnetdisc::format::NameMap;
use ibnetdisc::phy::{Ber, Blame, DownReason, Gauge, PortPhy, dbm};

use super::*;

/// Never edit them: a new version gets a new file.
const PINNED: [&str; 2] =
    [include_str!("../../data/phy-v1.json"), include_str!("../../data/phy-v2.json")];

fn edited(edit: impl Fn(Asked, &mut [u8]) + Send + 'static) -> PortPhy {
    let site = Site::new();
    let (phy, _) = site.spy(PhySweep::of_nodes([site.node("node-2")]), move |it, mad| {
        if it.block == 0 {
            edit(it, mad);
        }
        true
    });
    phy.ports().next().unwrap().clone()
}

fn words(values: &[u16]) -> Vec<u8> {
    values.iter().flat_map(|value| value.to_be_bytes()).collect()
}

fn without_feature(bit: usize, asked: Asked, mad: &mut [u8]) {
    if asked.register == PCAM {
        mad[36 + 0x28 + 15 - bit / 8] &= !(1 << (bit % 8));
    }
}

#[test]
fn a_port_has_its_own_lanes_of_a_twin_module() {
    let port = edited(|it, mad| {
        if it.register == PMLP {
            // Separate receive lanes 7 to 4, and send lanes 4 to 7.
            mad[36] |= 0x80;
            put(mad, 4, &[7, 4, 0, 0, 6, 5, 0, 0, 5, 6, 0, 0, 4, 7, 0, 0]);
        } else if it.is_page(3) {
            put(
                mad,
                0x58,
                &words(&[1, 2, 3, 4, 500, 600, 700, 800, 1, 2, 3, 4, 1500, 1600, 1700, 1800]),
            );
            put(mad, 0x90, &words(&[3162, 126]));
            put(mad, 0x44, b"A\x1b[2JB           ");
        }
    });
    let module = port.module.unwrap();
    let microwatts = |gauge: Option<Gauge>| (gauge.unwrap().value * 1e3).round();
    let lanes = module.lanes().map(|it| [it.rx_milliwatts, it.tx_milliwatts].map(microwatts));
    assert_eq!(Vec::from_iter(lanes), [[800., 1500.], [700., 1600.], [600., 1700.], [500., 1800.]]);
    let rx = module.lanes().next().unwrap().rx_milliwatts.unwrap();
    assert_eq!([rx.low, rx.high].map(|limit| dbm(limit.unwrap()).round()), [-9.0, 5.0]);
    assert_eq!(module.serial.as_deref(), Some("A [2JB"));
}

#[test]
fn without_microwatts_power_is_asked_and_read_in_dbm() {
    let port = edited(|it, mad| {
        without_feature(66, it, mad);
        if it.is_page(3) {
            assert_eq!(it.index[4] >> 5 & 3, 0);
            put(mad, 0x58, &words(&[-3i16 as u16; 8]));
        }
    });
    assert_eq!(
        dbm(port.module.unwrap().lanes().next().unwrap().rx_milliwatts.unwrap().value).round(),
        -3.0
    );
}

#[test]
fn a_field_without_its_feature_is_absent() {
    let errors =
        edited(|it, mad| [51, 54].into_iter().for_each(|bit| without_feature(bit, it, mad)));
    let errors = errors.errors.unwrap();
    assert_eq!((errors.symbol_ber, errors.effective_errors), (None, None));
    assert!(errors.raw_ber.is_some() && errors.effective_ber.is_some());
    let port = edited(|it, mad| without_feature(43, it, mad));
    assert!(port.module.is_none() && port.fec.is_none() && port.errors.is_some());
    let port = edited(|it, mad| without_feature(0, it, mad));
    assert!(port.module.is_some() && port.errors.is_none());
}

#[test]
fn rates_are_the_firmware_s_own() {
    let port = edited(|it, mad| {
        if it.is_group(0x16) {
            put(mad, 0x68, &[0, 0, 7, 3, 0, 0, 13, 2, 0, 0, 255, 15]);
        }
    });
    let errors = port.errors.unwrap();
    let rates = [errors.raw_ber, errors.effective_ber, errors.symbol_ber].map(Option::unwrap);
    assert_eq!(rates.map(Ber::get), [3e-7, 2e-13, 0.0]);
    assert_eq!(rates.map(|rate| rate.to_string()), ["3e-7", "2e-13", "0"]);
    assert_eq!((errors.lanes.len(), Ber::new(1.26e-9).to_string().as_str()), (4, "1.3e-9"));
}

#[test]
fn a_port_that_is_down_has_a_reason_and_advice_and_no_rates() {
    let site = Site::new().after(&["cut leaf-1-2 6"]);
    let phy = site.read();
    let port = phy.port(site.key("leaf-1-2", 6)).unwrap();
    assert!(!port.is_up && port.errors.is_none() && port.fec.is_none() && port.module.is_none());
    assert_eq!(port.advice.as_ref().unwrap().code, 1024);
    let down = port.last_down.as_ref().unwrap();
    assert_eq!(
        (down.reason, down.blame, port.link_downs),
        (DownReason::new(23), Blame::LOCAL, Some(1))
    );
    assert!(phy.ports().filter(|port| port.is_up).all(|port| port.advice.is_none()));
}

#[test]
fn an_interval_survives_a_wrap_and_after_a_clearing_all_is_new() {
    let mut before = edited(|_, _| {}).errors.unwrap();
    (before.bits, before.symbol_errors) = (u64::MAX - 999_999_999_999, Some(10));
    let mut now = before.clone();
    (now.seconds, now.bits, now.symbol_errors) =
        (before.seconds + 10.0, 3_000_000_000_000, Some(18));
    now.lanes[2].raw_errors += 1_000_000;
    let recent = now.since(&before).unwrap();
    assert_eq!((recent.bits, recent.symbol_ber), (4_000_000_000_000, Some(Ber::new(2e-12))));
    assert_eq!(recent.lanes[2].raw_ber, Some(Ber::new(1e-6)));

    assert_eq!(before.since(&now).as_ref(), Some(&before));
    assert_eq!(now.since(&now), None);
    // Cleared, and then counting for longer than before, but with less time up.
    before.bits = 2 * now.bits;
    assert_eq!(now.since(&before).as_ref(), Some(&now));
    (before.bits, before.symbol_errors) = (1, Some(19));
    assert_eq!(now.since(&before).as_ref(), Some(&now));
}

#[test]
fn readings_come_back_from_their_stored_form() {
    let site = Site::new().after(&["cut leaf-1-2 6", "bit-errors leaf-1-2 3 1e-9"]);
    site.sim.perform("silence node-3").unwrap();
    let phy = site.read();
    let text = serde_json::to_string(&phy).unwrap();
    let back: PhyReadings = serde_json::from_str(&text).unwrap();
    assert!(back.nodes().eq(phy.nodes()) && back.time().is_some());
    assert_eq!((back.ports().len(), back.failures().len()), (50, 1));
    let (key, shown) = (site.key("leaf-1-2", 6), |it: &PortPhy| format!("{it:.9?}"));
    assert!(back.ports().map(shown).eq(phy.ports().map(shown)));
    assert_eq!(back.port(key), phy.port(key));
    let later = text.replacen("\"version\":2", "\"version\":3", 1);
    let refusal = serde_json::from_str::<PhyReadings>(&later).unwrap_err().to_string();
    assert!(refusal.contains("version 3"), "{refusal}");
}

#[test]
fn the_pinned_readings_load_whole() {
    for text in PINNED {
        let phy: PhyReadings = serde_json::from_str(text).unwrap();
        assert_eq!((phy.nodes().len(), phy.ports().len(), phy.failures().len()), (1, 2, 1));
        assert_holds(&serde_json::to_value(&phy).unwrap(), &serde_json::from_str(text).unwrap());
    }
}

/// Later releases may add keys, and reword the name of a code.
fn assert_holds(value: &serde_json::Value, pinned: &serde_json::Value) {
    match pinned {
        serde_json::Value::Object(fields) => {
            let kept =
                fields.iter().filter(|(key, _)| !["name", "version"].contains(&key.as_str()));
            kept.for_each(|(key, field)| assert_holds(&value[key], field));
        }
        serde_json::Value::Array(items) => {
            items.iter().enumerate().for_each(|(index, item)| assert_holds(&value[index], item));
        }
        _ => assert_eq!(value, pinned),
    }
}

#[test]
fn the_inventory_has_each_module_and_keeps_text_text() {
    let site = Site::new().after(&["registers node-3 off"]);
    let (phy, _) = site.spy(site.sweep(), |it, mad| {
        if it.is_page(3) && it.block == 0 {
            put(mad, 0x2c, b"=SUM(A1,A2)     ");
        }
        true
    });
    let mut csv = Vec::new();
    phy.write_inventory(&site.fabric, &NameMap::new(), &mut csv).unwrap();
    let csv = String::from_utf8(csv).unwrap();
    assert_eq!(csv.matches("\"'=SUM(A1,A2)\"").count(), 45, "{csv}");
    let port = phy.port(site.key("leaf-1-2", 3)).unwrap();
    let row = csv.lines().find(|row| row.starts_with("leaf-1-2,3,node-7 mlx5_0,1,")).unwrap();
    let firmware = phy.node(port.guid).unwrap().firmware.as_ref().unwrap();
    assert!(
        row.contains(port.module.as_ref().unwrap().serial.as_ref().unwrap())
            && row.contains(firmware)
    );
    assert!(csv.lines().any(|row| row.starts_with("node-3 mlx5_0,,")), "{csv}");
}
