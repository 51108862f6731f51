//! ibsim has no RMPP, so each query here has an answer that fits the intact part of one MAD.

use std::env;

use ibmad::Client;
use ibmad::op::{Get, Request};
use ibmad::sa::Record;
use ibmad::types::{Lid, PKey};
use ibmad::wire::sa::{InformInfoRecord, LinkRecord, McMemberRecord, SaHeader, ServiceRecord};
use ibmad::wire::{Address, Field, Layout, MadHeader, Method};

use crate::lab::Lab;

const ADMIN: &str = "fe80::2:c903:10:11";
const SLOW: &str = "fe80::11:7500:70:51";

/// Each line must print the same with both tools, and print something.
fn all_same(lab: &mut Lab, lines: &[&str]) {
    for line in lines {
        let run = lab.same(&format!("saquery {line}"));
        assert!(run.status == 0 && !run.stdout.is_empty(), "{line}: {run:?}");
    }
}

#[test]
fn records_print_as_in_the_c_tool() {
    let lines = [
        "-c",
        "CPI",
        "NR 5",
        "noderecord 0xb",
        "NR 7",
        "5",
        "'admin mlx5_0'",
        "NR 5 --node-name-map {data}/names.map",
        "PIR 5",
        "PIR 11/5",
        "-K PIR 3/2",
        "SWIR 11",
        "SWIR",
        "LR 11/5",
        "LR 10 11",
        "-x 10/7 11/7",
        "LR 'admin mlx5_0/1'",
        "LFTR 11/0",
        "LFTR 12",
        "GIR 5/0",
        "SL2VL 5",
        "SL2VL 11/1/2",
        "VLAR 11/1/1",
        "VLAR 5/1/3",
        "--smkey 1 PKTR 5",
        "-s",
        "-g",
        "MCMR",
        "-O 1",
        "-U 0x2c90300100011",
        "-N 'admin mlx5_0'",
        "-L 'admin mlx5_0'",
        "-l 'admin mlx5_0'",
        "-G 'admin mlx5_0'",
    ];
    let mut lab = Lab::start();
    all_same(&mut lab, &lines);
    assert!(lab.ours("saquery SMIR").stdout.contains("GUID..................0x0002c90300100011"));
}

#[test]
fn each_filter_selects_as_in_the_c_tool() {
    let mut lab = Lab::start();
    let by_gid =
        [format!("--sgid-to-dgid {ADMIN}-{SLOW}"), format!("PR --sgid {ADMIN} --dgid {SLOW}")];
    all_same(
        &mut lab,
        &["--src-to-dst 1:6", "--src-to-dst 'admin mlx5_0:5'", &by_gid[0], &by_gid[1]],
    );

    // One value that the record has, and one that it lacks.
    let path = "saquery -p --slid 1 --dlid 5";
    let group = "saquery MCMR";
    for (query, flag, present, absent) in [
        (path, "--pkey", "0xffff", "0x8005"),
        (path, "-M", "0x84", "0x05"),
        (path, "-R", "0x02", "0x42"),
        (path, "--pkt_lifetime", "0x92", "0x3f"),
        (group, "--mlid", "0xc000", "0xc001"),
        (group, "--mgid", "ff12:401b:ffff::ffff:ffff", "ff12::1"),
        (group, "--qkey", "0xb1b", "7"),
        (group, "--pkey", "0xffff", "0x8005"),
        (group, "--sl", "0", "3"),
        (group, "-M", "0x84", "0x85"),
        (group, "-R", "0x83", "0x86"),
        (group, "-T", "0", "4"),
        (group, "-F", "0", "9"),
        (group, "-H", "0", "9"),
        (group, "-X", "0", "1"),
        (group, "--scope", "2", "5"),
    ] {
        assert_ne!(lab.same(&format!("{query} {flag} {present}")).stdout, "", "{flag} {present}");
        assert_eq!(lab.same(&format!("{query} {flag} {absent}")).stdout, "", "{flag} {absent}");
    }
    for flags in
        ["--sl 3", "-r 1", "-r 0", "-n 1", "-Q 2", "--service_id 0x1234", "-T 4", "-F 9", "-H 2"]
    {
        lab.same(&format!("{path} {flags}"));
    }
}

#[test]
fn failures_exit_as_in_the_c_tool() {
    let mut lab = Lab::start();
    for (line, status) in [
        ("NR 999", 0),
        ("PIR 999", 0),
        ("PKTR 5", 5),
        ("--smkey 7 -t 100 NR 5", 110),
        ("NR 0", 22),
        ("IIR nonsense", 22),
        ("NR nobody", 64),
        ("-L", 2),
        ("-O 0", 2),
        ("--sgid 5", 2),
        ("--src-to-dst 1", 2),
        ("-C mlx5_9", 255),
    ] {
        assert_eq!(lab.same(&format!("saquery {line}")).status, status, "{line}");
    }
}

#[test]
fn a_table_that_ibsim_cuts_short_is_reported() {
    let mut lab = Lab::start();
    for line in ["saquery", "saquery -N", "saquery -D"] {
        assert!(lab.same(line).stderr.contains("cut short after 1 of its records"), "{line}");
    }
    assert!(lab.ours("saquery --json SL2VL 11").stdout.contains("\"complete\": false"));
    assert!(lab.ours("saquery --json LR").stdout.contains("\"complete\": true"));
    assert_eq!(lab.ours("saquery -L 'storage-1 mlx5_0'").stdout.lines().count(), 1);
    assert_eq!(lab.ours("saquery -O 6").stdout, "slow-1 qib0\n");
}

#[test]
fn what_we_register_with_opensm_reads_back_alike() {
    let mut lab = Lab::start();
    let program = env::current_exe().unwrap();
    let name = program.file_name().unwrap().to_str().unwrap();
    let line = format!("{name} --ignored --exact saquery::register");
    for host in ["H-0002c90300100010", "H-0002c90300100040"] {
        let run = lab.command_in(program.parent().unwrap(), &line).env("SIM_HOST", host).output();
        assert!(
            String::from_utf8_lossy(&run.as_ref().unwrap().stdout).contains("1 passed"),
            "{run:?}"
        );
    }
    assert!((0..1000).any(|_| lab.ours("saquery MFTR 11/0/0").stdout.contains("0xc000\t0x0082")));

    let member = format!("--smkey 1 MCMR --gid {ADMIN} -J 1");
    all_same(
        &mut lab,
        &[
            "--smkey 1 -m",
            "MFTR 10/0/0",
            "--smkey 1 -m 0xc000",
            "--smkey 1 -m --node-name-map {data}/names.map",
            &member,
            "--smkey 1 -I",
            "--smkey 1 -K IIR",
        ],
    );
    assert!(lab.ours("saquery --smkey 1 -m").stdout.contains("admin mlx5_0"));
    // ibsim garbles the last bytes of a record this long.
    let intact = |text: String| text.split("ServiceData64.2").next().unwrap().to_owned();
    for line in ["saquery -S", "saquery --smkey 1 -K SR"] {
        let ours = intact(lab.ours(line).stdout);
        assert_eq!(ours, intact(lab.theirs(line).stdout));
        assert!(ours.contains("ServiceName.............echo\n"), "{ours}");
    }
}

#[test]
#[ignore = "a step of what_we_register_with_opensm_reads_back_alike, which runs it on its subnet"]
fn register() {
    assert!(env::var_os("IBSIM_SOCKNAME").is_some(), "not on a simulated subnet");
    let mut client = Client::open(Default::default()).unwrap();
    let own = client.local_port().gid.unwrap();

    let mut member = McMemberRecord::default();
    member.set_mgid("ff12:401b:ffff::ffff:ffff".parse().unwrap());
    member.set_port_gid(own);
    member.set_join_state(1).unwrap();
    let fields = [McMemberRecord::MGID, McMemberRecord::PORT_GID, McMemberRecord::JOIN_STATE];
    assert_eq!(set(&mut client, &member, &fields).mlid(), Lid::new(0xc000));
    if own.to_string() != ADMIN {
        return;
    }

    let mut service = ServiceRecord::default();
    service.set_service_id(0x1122_3344_5566_7788);
    service.set_service_gid(own);
    service.set_service_pkey(PKey::DEFAULT);
    service.set_service_lease(u32::MAX);
    service.set_service_key([0xab; 16]);
    ServiceRecord::SERVICE_NAME.set_bytes(&mut service, b"echo").unwrap();
    service.set_service_data(std::array::from_fn(|index| index as u8 + 1));
    set(&mut client, &service, ServiceRecord::FIELDS);
    assert_eq!(client.run(ServiceRecord::query().name("echo")).unwrap().len(), 1);
    assert_eq!(client.run(ServiceRecord::query().name("ohce")).unwrap().len(), 0);

    // An InformInfo is the end of its record, and is set as attribute 3.
    let mut subscription = InformInfoRecord::default();
    subscription.set_lid_range_begin(Lid::PERMISSIVE);
    subscription.set_is_generic(1);
    subscription.set_subscribe(1);
    subscription.set_trap_type(0xffff);
    subscription.set_trap_number(64);
    subscription.set_qpn(1).unwrap();
    subscription.set_resp_time_value(18).unwrap();
    subscription.set_producer_type(4).unwrap();
    let mut request = Request::new(Address::SUBNET_MANAGER, Method::SET, 0, &subscription);
    request.mad_mut().copy_within(80..140, 56);
    MadHeader::from_bytes_mut(request.mad_mut()).unwrap().set_attribute_id(3);
    // Only its status matters, and any record that is short enough can hold the reply.
    client.run(Get::<LinkRecord>::from_request(request)).unwrap();
}

fn set<R: Record>(client: &mut Client, record: &R, fields: &[Field<R>]) -> R {
    let given = R::COMPONENTS.iter().filter(|(field, _)| fields.contains(field));
    let mut request = Request::new(Address::SUBNET_MANAGER, Method::SET, 0, record);
    let header = SaHeader::from_bytes_mut(request.mad_mut()).unwrap();
    header.set_component_mask(given.fold(0, |mask, (_, bits)| mask | bits));
    client.run(Get::from_request(request)).unwrap()
}
