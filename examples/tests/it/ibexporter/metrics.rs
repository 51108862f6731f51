use std::collections::{BTreeSet, HashSet};

use ibmad::types::{Counter, Guid, Lid, LinkSpeed, LinkWidth, NodeType};
use ibmad::wire::pma::Capabilities;
use ibnetdisc::sim::{Change, Simulator};
use ibnetdisc::{FabricBuilder, PortKey};

use super::client::values;
use super::{LEAF_1, assert_lines, sweep, watch};
use crate::scratch::Scratch;

#[test]
fn names_labels_and_units_are_those_of_infiniband_exporter() {
    let metrics = Scratch::new().stdout("ibexporter --once --no-host --sim=mixed.topo");
    assert_lines(
        &metrics,
        &[
            r#"infiniband_switch_info{guid="0x0002c90300a00010",switch="leaf-a",lid="10"} 1"#,
            r#"infiniband_hca_info{guid="0x0002c90300100022",hca="storage-1 mlx5_0",lid="3"} 1"#,
            concat!(
                r#"infiniband_switch_uplink_info{guid="0x0002c90300a00020",port="2",switch="leaf-b","#,
                r#"uplink="storage-1 mlx5_0",uplink_guid="0x0002c90300100022",uplink_type="CA","#,
                r#"uplink_port="2",uplink_lid="3"} 1"#
            ),
            r#"infiniband_hca_port_symbol_error_total{guid="0x0002c90300100022",port="2"} 0"#,
            // 4x EDR, 1x SDR and 2x HDR.
            r#"infiniband_switch_port_rate_bytes_per_second{guid="0x0002c90300a00020",port="2"} 12500000000"#,
            r#"infiniband_hca_raw_rate_bytes_per_second{guid="0x0002c90300100022"} 12890625000"#,
            r#"infiniband_hca_rate_bytes_per_second{guid="0x0011750000700051"} 250000000"#,
            r#"infiniband_hca_rate_bytes_per_second{guid="0x0002c90300100041"} 12500000000"#,
        ],
    );
    assert_eq!(values(&metrics, "infiniband_switch_port_state_id{").len(), 8 + 8 + 4);
    assert_eq!(values(&metrics, "infiniband_router_port_link_downed_total{"), [0.0]);
}

#[test]
fn data_is_in_bytes_and_a_stuck_counter_is_marked() {
    let sim = Simulator::demo();
    sim.apply(Change::SetCounter(PortKey::new(LEAF_1, 1), Counter::XMIT_DATA, 25)).unwrap();
    sim.apply(Change::SetCounter(PortKey::new(LEAF_1, 1), Counter::RCV_DATA, 1 << 63)).unwrap();
    let metrics = sweep(&mut watch(&sim).0);
    let of = |name| {
        values(&metrics, &format!(r#"infiniband_switch_port_{name}{{guid="{LEAF_1}",port="1"}}"#))
    };
    assert_eq!(of("transmit_data_bytes_total"), [100.0]);
    assert_eq!(of("receive_data_bytes_total"), [2_f64.powi(65)]);
    let stuck: Vec<_> = metrics.lines().filter(|it| it.contains("_saturated{")).collect();
    assert!(matches!(stuck[..], [it] if it.contains(r#"counter="LinkErrorRecoveryCounter"}"#)));
}

#[test]
fn an_unknown_value_has_no_sample() {
    let sim = Simulator::demo();
    sim.set_performance_capabilities(LEAF_1, Capabilities::empty()).unwrap();
    sim.apply(Change::Cut(PortKey::new(LEAF_1, 2))).unwrap();
    let metrics = sweep(&mut watch(&sim).0);
    let of =
        |name| values(&metrics, &format!(r#"infiniband_switch_{name}{{guid="{LEAF_1}",port="2""#));
    assert_eq!((of("port_link_downed_total"), of("port_state_id")), (vec![1.0], vec![1.0]));
    for name in ["port_transmit_wait_total", "port_rate_bytes_per_second", "uplink_info"] {
        assert_eq!(of(name), [0.0; 0], "{name}");
    }
    assert!(!metrics.contains(r#"check="missing-cable""#));
}

#[test]
fn findings_name_both_ends_and_can_be_ignored() {
    let scratch = Scratch::new();
    let metrics = scratch.stdout("ibexporter --once --no-host --sim");
    let ends = [r#"check="link-degraded""#, r#"node="leaf-3""#, r#"peer="gpu-3 mlx5_2""#];
    assert!(metrics.lines().any(|line| ends.iter().all(|it| line.contains(it))), "{metrics}");
    assert_eq!(values(&metrics, r#"infiniband_findings{check="duplicate-lid""#), [0.0; 3]);
    let metrics = scratch.stdout("ibexporter --once --no-host --sim --ignore link-degraded");
    assert!(!metrics.contains("link-degraded"));
}

#[test]
fn a_description_stays_text() {
    let mut builder = FabricBuilder::new();
    let host = builder.add_node(Guid::new(0x10), NodeType::CA, 1).unwrap();
    let switch = builder.add_node(Guid::new(0x20), NodeType::SWITCH, 2).unwrap();
    builder.node_mut(switch).description("</script>\"} 1\nforged{a=\"\\");
    builder.link((host, 1), (switch, 1)).unwrap();
    let metrics = sweep(&mut watch(&Simulator::new(&builder.build())).0);
    assert!(metrics.contains(r#",switch="</script>\"} 1 forged{a=\"\\",lid="#), "{metrics}");
    assert!(metrics.lines().all(|it| it.starts_with("# ") || it.starts_with("infiniband_")));
}

#[test]
fn two_ports_with_one_guid_do_not_repeat_a_series() {
    let scratch = Scratch::new();
    let twins = scratch.read("mixed.topo").replace("2c90300100041", "2c90300100022");
    scratch.write("twins.topo", twins);
    let metrics = scratch.stdout("ibexporter --once --no-host --sim=twins.topo");
    assert!(metrics.lines().any(|it| it.starts_with("infiniband_finding{id=\"duplicate-guid")));
    let mut seen = HashSet::new();
    for sample in metrics.lines().filter(|line| !line.starts_with('#')) {
        assert!(seen.insert(sample.rsplit_once(' ').unwrap().0), "{sample}");
    }
}

#[test]
fn each_plane_has_its_counters_and_the_rate_is_their_sum() {
    let mut builder = FabricBuilder::new();
    let host = builder.add_node(Guid::new(1), NodeType::CA, 4).unwrap();
    let switch = builder.add_node(Guid::new(9), NodeType::SWITCH, 4).unwrap();
    for plane in 1..=4 {
        let port = builder.port_mut(host, plane).unwrap().guid(Guid::new(1)).lid(Lid::new(7));
        port.width(LinkWidth::X1).speed(LinkSpeed::XDR);
        builder.link((host, plane), (switch, plane)).unwrap();
    }
    builder.set_origin(host, 1).unwrap();
    let sim = Simulator::new(&builder.build());
    sim.apply(Change::SetCounter(PortKey::new(Guid::new(1), 3), Counter::SYMBOL_ERRORS, 5))
        .unwrap();
    let metrics = sweep(&mut watch(&sim).0);
    assert_eq!(values(&metrics, "infiniband_hca_port_symbol_error_total{"), [0.0, 0.0, 5.0, 0.0]);
    assert_eq!(values(&metrics, "infiniband_hca_rate_bytes_per_second{"), [100e9]);
    assert_eq!(values(&metrics, "infiniband_hca_uplink_info{").len(), 4);
}

#[test]
fn only_gets_are_sent_and_the_topology_is_kept() {
    const GET: u8 = 0x01;
    const GET_TABLE: u8 = 0x12;
    const NODE_DESCRIPTION: (u8, u8, u16) = (GET, 0x81, 0x10);
    const TICK: (u8, u8, u16) = (GET, 0x04, 0x10);
    let (mut exporter, wire) = watch(&Simulator::demo());
    sweep(&mut exporter);
    let first = std::mem::take(&mut wire.lock().unwrap().sent);
    let metrics = sweep(&mut exporter);
    let second = &wire.lock().unwrap().sent;

    let methods: BTreeSet<_> = first.iter().chain(second).map(|mad| mad.0).collect();
    assert_eq!(methods, [GET, GET_TABLE].into());
    let names = |sent: &[_]| sent.iter().filter(|&&mad| mad == NODE_DESCRIPTION).count();
    assert!(names(&first) == 33 && names(second) < 33 / 4, "{}", names(second));
    assert!(first.contains(&TICK) && !second.contains(&TICK));
    assert_lines(
        &metrics,
        &["infiniband_exporter_sweeps_total 2", "infiniband_exporter_discoveries_total 1"],
    );
}

#[test]
fn once_can_replace_a_file() {
    let scratch = Scratch::new();
    scratch.write("ib.prom", "old");
    assert_eq!(scratch.stdout("ibexporter --once --no-host --sim --output ib.prom"), "");
    assert_lines(&scratch.read("ib.prom"), &["infiniband_exporter_stale 0"]);
}

#[test]
fn bad_flags_are_refused() {
    for (status, flags, cause) in [
        (255, "--interval 0", "seconds above 0"),
        (255, "--listen 9315", "an address and a port"),
        (255, "--once --ignore nothing", "the checks are no-master-sm"),
        (255, "--once --expect absent.topo", "absent.topo"),
        (255, "--once --json", "no JSON form"),
        (2, "--no-fabric", "cannot be used with"),
        (2, "--phy-interval 60", "--phy"),
        (2, "--output ib.prom", "--once"),
    ] {
        let (_, errors) =
            Scratch::new().exits(status, &format!("ibexporter --sim --no-host {flags}"));
        assert!(errors.contains(cause), "{flags}: {errors}");
    }
}
