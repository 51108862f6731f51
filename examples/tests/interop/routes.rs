//! ibroute, dump_fts and ibtracert.

use std::{env, fs};

use ibmad::Client;
use ibmad::types::{Lid, PhysState, PortState};
use ibmad::wire::DrPath;
use ibmad::wire::smp::{LinearForwardingTable, MulticastForwardingTable, PortInfo, SwitchInfo};

use crate::lab::Lab;

fn all_same(lab: &mut Lab, tool: &str, flags: &[&str]) {
    for flags in flags {
        lab.same(&format!("{tool} {flags}"));
    }
}

#[test]
fn tables_and_paths_print_alike() {
    let mut lab = Lab::start();
    assert!(lab.same("ibroute 11").stdout.ends_with("10 valid lids dumped \n"));
    let map = "--node-name-map {data}/names.map";
    let ranges = ["-a 12", "-n 11 2 6", "11 20", "11 5 3", "-a -n 11 0 0", "11 0x3 0x1000"];
    all_same(&mut lab, "ibroute", &ranges);
    all_same(&mut lab, "ibroute", &["-D 0,1,7", "-G 0x2c90300a00020", &format!("{map} 10")]);
    all_same(&mut lab, "ibroute", &["1", "99", "0", "-D 0"]);
    all_same(&mut lab, "dump_fts", &["", "-a", "-n", "3 7", map]);

    assert_eq!(lab.same("ibtracert 1 6").stdout.lines().count(), 6);
    all_same(&mut lab, "ibtracert", &["-n 4 2", "2 3", "5 5", "10 12", "12 1", "11 11", "6 7"]);
    all_same(&mut lab, "ibtracert", &["-G 0x2c90300100011 0x2c90300100041", &format!("{map} 1 6")]);
    all_same(&mut lab, "ibtracert", &["1 99", "99 1", "-f 1 8", "-f 11 8"]);
    fs::write(lab.path("pairs"), "# hosts\n1 6\n\n  4 2\n").unwrap();
    lab.same("ibtracert --ports-file pairs");

    // ibsim cuts the SA's table of nodes short, so this name is found by discovery.
    assert_eq!(lab.ours("ibtracert 1 GPU-1/mlx5_2").stdout, lab.theirs("ibtracert 1 5").stdout);
    let rates = lab.ours("ibtracert --rates 1 6").stdout;
    assert_eq!(rates.matches(" Gb/s").count(), 4, "{rates}");
}

/// The subnet as [`rewrite_tables`] leaves it.
fn rewritten() -> Lab {
    let lab = Lab::start();
    let program = env::current_exe().unwrap();
    let name = program.file_name().unwrap().to_str().unwrap();
    let line = format!("{name} --ignored --exact routes::rewrite_tables");
    let run = lab.command_in(program.parent().unwrap(), &line).output().unwrap();
    assert!(String::from_utf8_lossy(&run.stdout).contains("1 passed"), "{run:?}");
    lab
}

#[test]
fn lmc_multicast_and_broken_routes_print_alike() {
    let mut lab = rewritten();
    // Not up to LID 20, since ibsim hands a looping packet to whichever switch has it last.
    assert!(lab.same("ibroute 10 0 19").stdout.contains("(path #4 out of 4: portguid"));
    all_same(&mut lab, "ibroute", &["-a 10 15 19", "-a 11 0 19", "10 17 19"]);
    all_same(&mut lab, "dump_fts", &["-a", "17"]);
    assert!(lab.same("ibtracert 1 19").stdout.contains("lid 16-19"));

    assert!(lab.same("ibroute -M 11").stdout.ends_with("1 valid mlids dumped \n"));
    all_same(&mut lab, "ibroute -M", &["-n 11", "-v 10", "-a 11 0xc01e 0xc023", "-a -n 12"]);
    all_same(&mut lab, "dump_fts -M", &["", "-n", "-a 0xc020 0xc022"]);

    assert!(lab.same("ibtracert -f 1 18").stderr.contains("LID 18 has no route at"));
    let looped = lab.ours("ibtracert -f 1 20");
    assert_eq!(looped.status, 255);
    assert!(looped.stderr.contains("loop through 0x0002c90300a00010"), "{looped:?}");
}

/// This needs Debian's ibtracert: that of rdma-core 65 crashes.
#[test]
fn multicast_paths_print_alike() {
    let mut lab = rewritten();
    assert_eq!(lab.same("ibtracert -m 0xc021 1 4").stdout.lines().count(), 6);
    all_same(&mut lab, "ibtracert -m 0xc021", &["-n 1 4", "4 1", "1 5", "1 6"]);
}

/// Gives `gpu-1` the LIDs 16 to 19, with no route for 18 on `leaf-b`. Sends LID 20 to and fro
/// between the leaves, and the group 0xc021 from `admin` to `old-1`.
#[test]
#[ignore = "a step of other tests, which run it on their subnets"]
fn rewrite_tables() {
    assert!(env::var_os("IBSIM_SOCKNAME").is_some(), "not on a simulated subnet");
    let mut client = Client::open(Default::default()).unwrap();
    let route = |text: &str| text.parse::<DrPath>().unwrap();

    let mut host = client.run(PortInfo::get(route("0,1,7,1"), 1)).unwrap();
    host.set_lid(Lid::new(16));
    host.set_lmc(2).unwrap();
    host.set_port_state(PortState::NO_CHANGE).unwrap();
    host.set_port_physical_state(PhysState::NO_CHANGE).unwrap();
    client.run(host.set(route("0,1,7,1"), 1)).unwrap();

    for (switch, exits, members) in [
        (route("0,1"), [7, 8, 7, 8, 7], [1, 8]),
        (route("0,1,7"), [1, 1, 255, 1, 8], [5, 8]),
        (route("0,1,7,5"), [4, 4, 4, 4, 4], [1, 4]),
    ] {
        let mut linear = client.run(LinearForwardingTable::get(switch, 0)).unwrap();
        let mut ports = linear.ports();
        ports[5] = LinearForwardingTable::NO_ROUTE;
        ports[16..=20].copy_from_slice(&exits);
        linear.set_ports(ports);
        client.run(linear.set(switch, 0)).unwrap();

        let (mut multicast, mut masks) = (MulticastForwardingTable::default(), [0; 32]);
        masks[1] = members.iter().map(|port| 1 << port).sum();
        multicast.set_port_masks(masks);
        client.run(multicast.set(switch, 1, 0)).unwrap();

        let mut info = client.run(SwitchInfo::get(switch)).unwrap();
        info.set_linear_fdb_top(Lid::new(20));
        info.set_multicast_fdb_top(Lid::new(0xc021));
        client.run(info.set(switch)).unwrap();
    }
}

#[test]
fn a_table_with_gaps_is_a_failure() {
    let mut lab = Lab::start();
    lab.stop_manager();
    // The switch drops every request for a block of its table, which is attribute 25.
    lab.console(r#"Error "S-0002c90300a00020" 100 25"#);
    for line in ["ibroute -t 50 -D 0,1,7", "dump_fts -t 50"] {
        let run = lab.ours(line);
        assert_eq!(run.status, 255, "{line}");
        assert!(run.stdout.contains("(leaf-b):"), "{line}: {}{}", run.stdout, run.stderr);
    }
}
