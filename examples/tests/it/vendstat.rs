//! vendstat, where it does more than rdma-core's.

use crate::scratch::Scratch;

#[test]
fn firmware_of_an_ndr_switch_shows_on_the_screen_and_in_json() {
    let scratch = Scratch::new();
    assert!(scratch.stdout("vendstat --sim -N leaf-1").contains("fw_version:  31.2012.1068\n"));
    let report = scratch.json("vendstat --sim --json -N");
    let info = &report["general_info"];
    assert_eq!([&info["firmware"], &info["date"]], ["28.39.1002", "2024-03-18"]);
    assert!(info["uptime_seconds"] == 14_400 && report["config_space"].is_null());
    let words = scratch.json("vendstat --sim --json -R 10 -W '0X10, FF, 0f' 2");
    assert_eq!(
        [0, 1].map(|index| words["config_space"][index]["data"].as_u64()),
        [Some(0), Some(15)]
    );
}

#[test]
fn failures_name_their_cause_and_keep_what_was_read() {
    let scratch = Scratch::new();
    let too_many = "-R 0 ".repeat(19);
    for (rest, cause) in [
        ("2", "at least one of -N"),
        ("-i 99", "vs_key"),
        ("-i -W 10,1 2", "only one of these"),
        ("-c 0,1 2 200", "invalid value"),
        ("-c 0,256 2", "0 to 255"),
        ("-W 10 2", "a value"),
        ("-R 100000000 2", "32 bits"),
        ("-N -D 0,1", "use a LID"),
        (&too_many, "up to 18"),
    ] {
        let (stdout, stderr) = scratch.exits(255, &format!("vendstat --sim {rest}"));
        assert!(stdout.is_empty() && stderr.contains(cause), "{rest}: {stdout}{stderr}");
    }
    let (stdout, stderr) = scratch.exits(255, "vendstat --sim -N -w 2");
    assert!(stdout.contains("fw_psid") && stderr.contains("InfiniScale III"), "{stdout}{stderr}");
}

#[test]
fn the_vendor_key_comes_from_the_configuration() {
    let scratch = Scratch::new();
    scratch.write("keys.conf", "vs_key=0x5ec2e7\n");
    let run = |status, flags: &str| {
        let tool = env!("CARGO_BIN_EXE_vendstat");
        let line =
            format!("ibsimulate --demo --do 'vendor-key leaf-1 0x5ec2e7' -- {tool} {flags} -N 2");
        scratch.exits(status, &line)
    };
    run(255, "-t 20");
    let (stdout, stderr) = run(0, "-z keys.conf -ddd");
    assert!(stdout.contains("fw_psid") && !stderr.contains("5ec2e7"), "{stderr}");
}
