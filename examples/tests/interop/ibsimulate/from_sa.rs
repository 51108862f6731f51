//! `--from-sa` on OpenSM's tables.

use ibnetdisc::sim::Simulator;

use super::subnet::Subnet;
use super::{UP, load};

/// Whether rdma-core's discovery and our reading of the tables print the same.
fn agrees(subnet: &Subnet, line: &str) -> bool {
    let lines = |text: String| {
        let mut lines: Vec<_> = text.lines().map(str::to_owned).collect();
        lines.retain(|line| !line.starts_with('#'));
        lines.sort();
        lines
    };
    let ours = subnet.ours(&format!("{line} --from-sa"));
    assert!(ours.stderr.contains("the subnet manager's view"), "{}", ours.stderr);
    ours.stderr.lines().count() == 1 && lines(ours.stdout) == lines(subnet.theirs(line).stdout)
}

#[test]
fn opensms_tables_give_the_fabric_that_discovery_finds() {
    let mut subnet = Subnet::unconfigured();
    subnet.start_opensm("lmc 1\n", UP);
    subnet.move_to("gpu-2 mlx5_1");
    for line in ["ibnetdiscover -f", "iblinkinfo -l", "ibqueryerrors -r"] {
        assert!(agrees(&subnet, line), "{line}");
    }
    let health = subnet.ours("ibhealth --from-sa --interval 0.01 -v");
    assert!(health.stderr.contains(" 0 SMPs") && health.stdout.contains("1834"), "{health:?}");
    assert!(!health.stdout.contains("master"), "{}", health.stdout);

    let job = subnet.ours("ibhealth --from-sa --nodes gpu-[4-5] --interval 0.01 -v");
    let mut totals = job.stderr.lines().filter(|line| line.contains(" SMPs"));
    assert!(totals.next_back().unwrap().contains(" 0 SMPs"), "{job:?}");
    assert!(job.stdout.contains("1834") && job.stdout.contains("manager's view"), "{job:?}");
    assert_eq!(subnet.ours("ibidsverify --from-sa").status, 255);

    subnet.sim.perform("power-off leaf-4").unwrap();
    subnet.wait_until("the tables to follow", || agrees(&subnet, "iblinkinfo -l"));
}

#[test]
fn opensms_tables_give_routers_and_adapters_with_two_ports() {
    let sim = Simulator::new(&load("mixed.topo"));
    sim.unconfigure();
    let mut subnet = Subnet::serve(sim);
    subnet.start_opensm("", UP);
    let [listed, found] = ["ibnetdiscover --from-sa", "ibnetdiscover"].map(|line| {
        let text = subnet.ours(line).stdout.replace("FDR10", "QDR");
        text.lines().filter(|line| !line.starts_with('#')).map(str::to_owned).collect::<Vec<_>>()
    });
    assert!(found.len() > 50);
    assert_eq!(listed, found);
}

#[test]
fn a_limited_member_is_told_that_it_sees_only_a_part() {
    let mut subnet = Subnet::unconfigured();
    subnet.write("partitions", "Default=0x7fff : ALL=limited, ALL_SWITCHES=full, SELF=full;\n");
    subnet.start_opensm("partition_config_file partitions\n", UP);
    subnet.move_to("gpu-2 mlx5_1");
    let hosts = subnet.ours("ibhosts --from-sa");
    assert!(hosts.stdout.lines().count() < subnet.ours("ibhosts").stdout.lines().count());
    assert!(hosts.stderr.contains("the SA does not list it"), "{}", hosts.stderr);
    assert!(subnet.ours("ibhealth --from-sa").stdout.contains("warning incomplete"));
}
