//! OpenSM and rdma-core on our simulator: they judge it, and then our tools on modern fabrics.

mod congestion;
mod from_sa;
mod isolation;
mod notices;
mod partitions;
mod small_tools;
mod subnet;
mod vendstat;
mod watch;

use std::path::Path;

use ibmad::types::LinkSpeed;
use ibnetdisc::sim::{Shape, Simulator};
use ibnetdisc::{Fabric, format};

use subnet::Subnet;

const UP: &str = "SUBNET UP";
const LEAF_4: &str = "0x0002c90300a00040";

fn load(name: &str) -> Fabric {
    format::load(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/data").join(name)).unwrap()
}

/// Each linked port with its peer, width and speed.
fn cables(fabric: &Fabric) -> Vec<String> {
    let describe = |port: ibnetdisc::Port<'_>| {
        Some(format!("{} {} {:?} {:?}", port.key(), port.peer()?.key(), port.width(), port.speed()))
    };
    let mut cables: Vec<_> = fabric.ports().filter_map(describe).collect();
    cables.sort();
    cables
}

fn lid_of(subnet: &Subnet, guid: &str) -> u16 {
    let address = subnet.theirs(&format!("ibaddr -L -G {guid}")).stdout;
    address.split_whitespace().nth(2).unwrap_or_else(|| panic!("{address:?}")).parse().unwrap()
}

#[test]
fn the_device_behaves_as_the_kernel_does() {
    let subnet = Subnet::serve(Simulator::demo());
    let mut python = subnet.place.command("python3");
    python.arg(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/interop/ibsimulate/device.py"));
    let output = python.output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}

#[test]
fn opensm_brings_up_a_fabric_that_rdma_core_gives_back() {
    for fabric in [load("mixed.topo"), Shape::rail_optimised(20, 2).radix(8).build().unwrap()] {
        let sim = Simulator::new(&fabric);
        sim.unconfigure();
        let mut subnet = Subnet::serve(sim);
        let before = subnet.same("ibstat");
        assert!(
            before.contains("State: Initializing") && before.contains("Base lid: 0"),
            "{before}"
        );
        subnet.start_opensm(
            "transaction_timeout 20000\nqos TRUE\nqos_sl2vl 3,2,1,0,3,2,1,0,3,2,1,0,3,2,1,0\n",
            UP,
        );
        assert!(!subnet.log(0).contains("ERR "), "{}", subnet.log(0));
        let found =
            format::Reader::new().read(subnet.theirs("ibnetdiscover").stdout.as_bytes()).unwrap();
        assert_eq!(cables(&found), cables(&fabric));
        assert!(!subnet.same("iblinkinfo").contains("Initialize"));
        assert!(subnet.same("smpquery -D sl2vl 0,1 1").contains("| 3| 2| 1| 0| 3|"));
        subnet.same("dump_fts");
    }
}

#[test]
fn opensm_reroutes_on_the_trap_alone() {
    let mut subnet = Subnet::unconfigured();
    subnet.start_opensm("", UP);
    let far = lid_of(&subnet, "0x0002c90300260031");
    let exit = || {
        let entry = subnet.theirs(&format!("ibroute -n -D 0,1 {far} {far}")).stdout;
        let line = entry.lines().find(|line| line.starts_with("0x"))?;
        line.split_whitespace().nth(1)?.parse::<u8>().ok()
    };
    let first = exit().unwrap();
    subnet.sim.perform(&format!("cut leaf-1 {first}")).unwrap();
    subnet.await_log(0, "num:128 (Link state change)");
    subnet.wait_until("another route", || exit().is_some_and(|port| port != first));
    let counters = || subnet.theirs(&format!("perfquery -t 100 {far} 1")).stdout;
    subnet.wait_until("an answer", || counters().contains("LinkDownedCounter:...............0"));

    subnet.sim.perform("power-off leaf-4").unwrap();
    subnet.wait_until("the route to go", || exit().is_none());
    subnet.sim.perform("power-on leaf-4").unwrap();
    subnet.wait_until("an answer", || counters().contains("LinkDownedCounter:...............1"));
}

#[test]
fn a_standby_opensm_takes_over_from_a_killed_one() {
    let mut subnet = Subnet::unconfigured();
    subnet.start_opensm("sm_priority 9\n", UP);
    subnet.move_to("gpu-6 mlx5_3");
    subnet.start_opensm("sminfo_polling_timeout 500\npolling_retry_number 2\n", "Entering STANDBY");
    assert!(subnet.same("sminfo").contains("priority 9 state 3"));
    subnet.kill_opensm(0);
    subnet.await_log(1, UP);
    assert!(subnet.same("sminfo").contains("guid 0x2c90300260031"));
}

#[test]
fn the_tools_agree_on_ndr_wide_counters_and_combined_routes() {
    let subnet = Subnet::serve(Simulator::demo());
    subnet.sim.perform("set leaf-4 2 PortRcvErrors 5000000000").unwrap();
    assert!(subnet.same("ibnetdiscover").contains("4xNDR"));
    assert!(subnet.same("perfquery -x 5 2").contains("5000000000"));
    assert!(subnet.same(&format!("ibqueryerrors -G {LEAF_4}")).contains("5000000000"));
    assert!(subnet.same("smpquery -c nodedesc 6 0,7,6").contains("gpu-6 mlx5_3"));
    for line in
        ["iblinkinfo", "ibstat", "smpquery portinfo 2 1", "ibqueryerrors", "ibportstate 3 11 query"]
    {
        subnet.same(line);
    }
}

#[test]
#[ignore = "Debian's tools lack XDR: set IBTOOLS_REFERENCE to those of rdma-core 65"]
fn the_tools_agree_on_xdr_and_on_a_split_device() {
    let tree = Shape::fat_tree(6).radix(4).speed(LinkSpeed::XDR).planes(1).build().unwrap();
    for (fabric, host) in [(tree, 6), (load("planes.topo"), 11)] {
        let subnet = Subnet::serve(Simulator::new(&fabric));
        assert!(subnet.same("ibnetdiscover").contains("xXDR"));
        assert!(subnet.same("iblinkinfo").contains("212.5 Gbps"));
        for line in
            ["ibstat", "smpquery portinfo 1 1", "ibportstate -D 0,1 1 query", "saquery", "sminfo"]
        {
            subnet.same(line);
        }
        subnet.same(&format!("perfquery -x {host} 1"));
    }
}

#[test]
fn saquery_agrees_on_whole_tables_from_opensm() {
    let mut subnet = Subnet::unconfigured();
    subnet.start_opensm("", UP);
    subnet.move_to("gpu-2 mlx5_1");
    assert_eq!(subnet.same("saquery").matches("NodeRecord dump").count(), 35);
    assert_eq!(subnet.same("saquery -p").matches("PathRecord dump").count(), 35 * 35);
    for table in ["PIR", "LR", "SWIR", "LFTR", "PKTR", "SL2VL", "VLAR", "GIR", "-s", "--list"] {
        subnet.same(&format!("saquery --smkey 1 {table}"));
    }
    subnet.same("saquery -g");
}

#[test]
fn our_tools_work_under_an_m_key() {
    let mut subnet = Subnet::unconfigured();
    subnet.start_opensm("m_key 0x5ec2e7\nm_key_protection_level 2\n", UP);
    assert_ne!(subnet.ours("smpquery -t 20 -D nodedesc 0,1").status, 0);
    assert!(
        subnet
            .same("smpquery -y 0x5ec2e7 -D portinfo 0,1 0")
            .contains("ProtectBits:.....................2")
    );
    assert_eq!(subnet.same("ibnetdiscover -y 0x5ec2e7").matches("vendid=").count(), 33);
    assert!(subnet.same("ibqueryerrors -y 0x5ec2e7").contains("SymbolErrorCounter == 1834"));
    subnet.same("dump_fts -y 0x5ec2e7");
}

#[test]
fn our_tools_find_the_default_partition_away_from_index_0() {
    let mut subnet = Subnet::unconfigured();
    let tenant = "tenant=0x12, indx0 : 0x0002c90300220011=full;";
    subnet.write("partitions", &format!("Default=0x7fff : ALL=full;\n{tenant}\n"));
    subnet.start_opensm("partition_config_file partitions\n", UP);
    subnet.move_to("gpu-2 mlx5_1");
    assert!(subnet.same("smpquery -D pkeys 0").contains("0: 0x8012 0xffff"));
    assert_eq!(subnet.ours("saquery").stdout.matches("NodeRecord dump").count(), 35);
    assert!(subnet.ours("ibqueryerrors").stdout.contains("SymbolErrorCounter == 1834"));
    // rdma-core sends with index 0, which shows that the partition is enforced.
    assert_ne!(subnet.theirs("perfquery -t 20 1 1").status, 0);
    assert_eq!(subnet.ours("perfquery 1 1").status, 0);
}
