//! `ibhealth --host` with its state file, and the prolog of its page.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::{Command, Stdio};

use crate::scratch::{Scratch, streams};

const CHECK: &str = "ibhealth --host --sysfs . --brief";
const REMEMBER: &str = "ibhealth --host --sysfs . --brief --state state";

fn set(host: &Scratch, device: u8, file: &str, text: &str) {
    let path = host.path(&format!("class/infiniband/mlx5_{device}/ports/1/{file}"));
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, text).unwrap();
}

/// Sound adapters that have counted errors long ago.
fn host(adapters: u8) -> Scratch {
    let host = clean_host(adapters);
    for device in 0..adapters {
        set(&host, device, "counters/symbol_error", "40");
    }
    host
}

fn clean_host(adapters: u8) -> Scratch {
    let host = Scratch::new();
    for device in 0..adapters {
        set(&host, device, "state", "4: ACTIVE");
        set(&host, device, "rate", "400 Gb/sec (4X NDR)");
        set(&host, device, "counters/symbol_error", "0");
    }
    host
}

#[test]
fn errors_count_once_and_a_loss_until_it_is_mended() {
    let host = host(2);
    host.exits(1, CHECK);
    host.exits(0, &format!("{CHECK} --interval 0.001"));
    host.exits(1, REMEMBER);
    host.exits(0, REMEMBER);
    set(&host, 1, "counters/symbol_error", "500");
    let grown = host.exits(2, &format!("{REMEMBER} --interval 0.001")).0;
    assert_eq!(grown, "CRITICAL: counter-growing mlx5_1/1\n");
    host.exits(0, REMEMBER);

    set(&host, 1, "state", "1: DOWN");
    for _ in 0..2 {
        assert_eq!(host.exits(2, REMEMBER).0, "CRITICAL: missing-port mlx5_1/1 (Down)\n");
    }
    set(&host, 1, "state", "4: ACTIVE");
    host.exits(0, REMEMBER);

    fs::remove_dir_all(host.path("class/infiniband/mlx5_1")).unwrap();
    for _ in 0..2 {
        assert_eq!(host.exits(2, REMEMBER).0, "CRITICAL: missing-device mlx5_1\n");
    }
    fs::remove_file(host.path("state")).unwrap();
    host.exits(1, REMEMBER);
}

#[test]
fn no_total_is_remembered_before_it_was_judged() {
    for first in ["", "--interval 0.001", "-C mlx5_0"] {
        let host = clean_host(2);
        set(&host, 1, "counters/symbol_error", "5000");
        let mut line = format!("{REMEMBER} {first}");
        if first.starts_with("-C") {
            host.exits(0, &line);
            line = REMEMBER.to_owned();
        }
        assert_eq!(host.exits(1, &line).0, "WARNING: counter-threshold mlx5_1/1\n", "{first}");
        host.exits(0, REMEMBER);
    }
}

#[test]
fn the_drain_reason_tells_init_from_down_and_says_when_there_is_no_adapter() {
    let host = host(2);
    set(&host, 0, "state", "2: INIT");
    set(&host, 0, "counters/symbol_error", "0");
    set(&host, 1, "state", "1: DOWN");
    for expected in ["--expect-ports 2", "--expect-devices mlx5_0,mlx5_1"] {
        let reason = host.exits(2, &format!("{CHECK} {expected}")).0;
        assert_eq!(reason, "CRITICAL: missing-port mlx5_0/1 (Initialize), mlx5_1/1 (Down)\n");
    }
    for device in ["mlx5_0", "mlx5_1"] {
        fs::remove_dir_all(host.path(&format!("class/infiniband/{device}"))).unwrap();
    }
    for (status, expected) in [(3, ""), (3, "--expect-rate 400"), (2, "--expect-ports 8")] {
        let reason = host.exits(status, &format!("{CHECK} {expected}")).0;
        assert!(reason.contains("there is no InfiniBand adapter"), "{reason}");
    }
}

#[test]
fn a_narrowed_run_neither_misses_nor_forgets_the_rest() {
    let host = clean_host(2);
    set(&host, 0, "../2/state", "4: ACTIVE");
    host.exits(0, REMEMBER);
    set(&host, 1, "state", "1: DOWN");
    for narrowed in ["-C mlx5_0", "-C mlx5_0 -P 1", "-P 2 --ignore counter-growing"] {
        host.exits(0, &format!("{REMEMBER} {narrowed}"));
    }
    assert_eq!(host.exits(2, REMEMBER).0, "CRITICAL: missing-port mlx5_1/1 (Down)\n");
}

#[test]
fn a_bad_state_file_is_named_and_left_as_it_is() {
    let host = clean_host(1);
    host.exits(0, REMEMBER);
    let good = host.read("state");
    for (text, cause) in [
        (&good[..good.len() / 2], "no whole state of a host"),
        (&good.replace("baseline", "b"), "is damaged"),
        (&good.replacen("\"version\": 1", "\"version\": 2", 1), "of version 2; upgrade"),
        ("{\"nodes\": []}", "no state of a host"),
    ] {
        host.write("state", text);
        let (_, error) = host.exits(3, REMEMBER);
        assert!(error.contains("state: ") && error.contains(cause), "{error}");
        assert_eq!((error.lines().count(), host.read("state").as_str()), (1, text));
    }
}

#[test]
fn a_state_that_cannot_be_saved_hides_no_fault_and_is_not_ok() {
    let host = host(1);
    for (status, ports) in [(3, 1), (2, 2)] {
        let line = format!("{CHECK} --state absent/state --expect-ports {ports}");
        assert!(host.exits(status, &line).1.contains("absent/state"));
    }
}

#[test]
fn runs_at_once_share_a_state() {
    let host = clean_host(8);
    let start = |_| host.command(REMEMBER).stdout(Stdio::piped()).spawn().unwrap();
    for run in (0..12).map(start).collect::<Vec<_>>() {
        streams(0, run.wait_with_output().unwrap());
    }
    set(&host, 7, "state", "1: DOWN");
    host.exits(2, REMEMBER);
}

#[test]
fn a_list_of_devices_is_taken_as_people_type_it() {
    let host = clean_host(3);
    set(&host, 1, "state", "1: DOWN");
    for (status, list) in
        [(0, "'mlx5_0, mlx5_2:1'"), (2, "mlx5_0,mlx5_1"), (2, "mlx5_9"), (3, "''"), (3, "mlx5_0:x")]
    {
        host.exits(status, &format!("{REMEMBER} --expect-devices {list}"));
    }
}

#[test]
fn a_virtual_function_is_read_only_if_it_is_named() {
    let host = clean_host(2);
    set(&host, 1, "../../device/physfn", "");
    host.exits(0, REMEMBER);
    assert!(!host.read("state").contains("mlx5_1"));
    host.exits(0, &format!("{REMEMBER} --expect-devices mlx5_1"));
    assert!(host.read("state").contains("mlx5_1"));
}

#[test]
fn the_documented_prolog_drains_a_broken_node_and_no_other() {
    let page = include_str!("../../../docs/tools/ibhealth-host.md");
    let prolog = &page[page.find("#!/bin/sh").unwrap()..];
    let tools = Path::new(env!("CARGO_BIN_EXE_ibhealth")).parent().unwrap();
    let prolog = (prolog[..prolog.find("```").unwrap()].replace("/var/lib/", ""))
        .replace("--host", "--host --sysfs .")
        .replace("PATH=", &format!("PATH=.:'{}':", tools.display()));
    let host = host(8);
    for program in ["scontrol", "logger"] {
        host.write(program, "#!/bin/sh\nprintf '%s|' \"$@\"\n");
        fs::set_permissions(host.path(program), fs::Permissions::from_mode(0o755)).unwrap();
    }
    let run = |status| {
        let mut shell = Command::new("sh");
        shell.args(["-c", &prolog]).env("SLURMD_NODENAME", "gpu-1").current_dir(host.path(""));
        streams(status, shell.output().unwrap()).0
    };
    assert!(run(0).starts_with("-t|ibhealth|WARNING: counter-threshold"), "logged once");
    assert_eq!(run(0), "");
    set(&host, 2, "counters/symbol_error", "41");
    assert_eq!(run(0), "-t|ibhealth|WARNING: counter-growing mlx5_2/1|");
    set(&host, 7, "state", "1: DOWN");
    assert_eq!(
        run(1),
        "update|NodeName=gpu-1|State=DRAIN|Reason=CRITICAL: missing-port mlx5_7/1 (Down)|"
    );
}

#[test]
fn a_prolog_checks_its_own_partitions() {
    let host = host(2);
    let line = format!("{CHECK} --ignore counter-threshold --expect-pkey");
    let check = |status, keys: &str| host.exits(status, &format!("{line} {keys}")).0;
    assert!(check(3, "0x8010").starts_with("UNKNOWN"), "the tables cannot be read");
    for (device, tenant) in [(0, "0x8010"), (1, "0x0010")] {
        for (index, key) in ["0x7fff", "0x0000", tenant].into_iter().enumerate() {
            set(&host, device, &format!("pkeys/{index}"), key);
        }
    }
    check(0, "0x10");
    let limited = check(2, "0x8010");
    assert!(limited.contains("mlx5_1") && !limited.contains("mlx5_0"), "{limited}");
    check(0, "0x8010 --expect-devices mlx5_0");
    assert!(check(2, "0x10,0x20").contains("partition-mismatch"));
}
