#![cfg(unix)]

use std::collections::BTreeMap;
use std::fs::{self, File, Permissions};
use std::io::Write;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::os::unix::process::ExitStatusExt;
use std::path::PathBuf;
use std::process::Command;

use flate2::read::GzDecoder;
use flate2::write::GzEncoder;
use serde_json::Value;
use tempfile::TempDir;

/// A host's files, in a folder that also receives the bundle and its unpacked form.
struct Host(TempDir);

impl Host {
    fn new() -> Self {
        let host = Self(TempDir::new().unwrap());
        for folder in ["root/sys/class", "bin", "out"] {
            fs::create_dir_all(host.path(folder)).unwrap();
        }
        host
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), bytes).unwrap();
    }

    fn program(&self, name: &str, script: &str) {
        // Another thread's child could inherit a file that we write, which makes it busy.
        let mut shell = Command::new("sh");
        shell.args([
            "-c",
            r#"printf '#!/bin/sh\nPATH=/usr/bin:/bin\n%s\n' "$1" >"$0" && chmod +x "$0""#,
        ]);
        assert!(shell.arg(self.path("bin").join(name)).arg(script).status().unwrap().success());
    }

    fn command(&self) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_ibcollect"));
        command.current_dir(&self.0).env("PATH", self.path("bin"));
        command.args([
            "--sim",
            "--json",
            "--root",
            "root",
            "--sysfs",
            "root/sys",
            "-o",
            "out/a.tar.gz",
        ]);
        command
    }

    /// Unpacks the bundle, and gives each item's outcome and note.
    fn collect(&self, args: &[&str]) -> BTreeMap<String, String> {
        let run = self.command().args(args).output().unwrap();
        assert!(run.status.success(), "{run:?}");
        let archive = GzDecoder::new(File::open(self.path("out/a.tar.gz")).unwrap());
        tar::Archive::new(archive).unpack(&self.0).unwrap();
        assert_eq!(self.taken("manifest.json").as_bytes(), run.stdout);
        let manifest: Value = serde_json::from_slice(&run.stdout).unwrap();
        let items = manifest["items"].as_array().unwrap().iter().map(|item| {
            let [name, outcome, note] =
                ["name", "outcome", "note"].map(|key| item[key].as_str().unwrap_or(""));
            (name.to_owned(), format!("{outcome} {note}").trim().to_owned())
        });
        items.collect()
    }

    fn taken(&self, name: &str) -> String {
        fs::read_to_string(self.path("ibcollect").join(name)).unwrap()
    }
}

fn output(tool: &str, host: &Host, args: &[&str]) -> String {
    let run = Command::new(tool).current_dir(&host.0).args(args).output().unwrap();
    assert!(!run.stdout.is_empty(), "{run:?}");
    String::from_utf8(run.stdout).unwrap()
}

#[test]
fn only_active_infiniband_ports_are_asked_and_their_subnet_once() {
    let host = Host::new();
    for (file, text) in [
        ("mlx5_0/ports/1/state", "4: ACTIVE"),
        ("mlx5_0/ports/2/state", "4: ACTIVE"),
        ("mlx5_0/ports/2/link_layer", "InfiniBand"),
        ("mlx5_1/ports/1/state", "4: ACTIVE"),
        ("mlx5_1/ports/1/link_layer", "Ethernet"),
        ("mlx5_2/ports/1/state", "1: DOWN"),
        ("mlx5_3/ports/1/state/unreadable", ""),
        ("irdma0/node_type", "4: RNIC"),
        ("irdma0/ports/1/state", "4: ACTIVE"),
        ("hfi1_0/ports/1/state", "4: ACTIVE"),
        ("opap59s0/ports/1/state", "4: ACTIVE"),
        ("opap59s0/device/uevent", "DRIVER=hfi1"),
    ] {
        host.write(&format!("root/sys/class/infiniband/{file}"), text);
    }
    let items = host.collect(&[]);
    assert_eq!(items["ports/mlx5_1/1"], "skipped its link layer is Ethernet");
    assert_eq!(items["ports/mlx5_2/1"], "skipped its state is Down");
    assert_eq!(items["ports/irdma0/1"], "skipped it is an iWARP port");
    assert_eq!(
        [&items["ports/hfi1_0/1"], &items["ports/opap59s0/1"]],
        ["skipped it is an Omni-Path port"; 2]
    );
    assert!(
        items["ports/mlx5_3/1"]
            .starts_with("failed root/sys/class/infiniband/mlx5_3/ports/1/state")
    );
    assert_eq!(items.keys().filter(|name| name.ends_with("fabric.json")).count(), 1);

    for (name, tool) in [
        ("ports/mlx5_0/1/ibhosts", env!("CARGO_BIN_EXE_ibhosts")),
        ("ports/mlx5_0/2/iblinkinfo", env!("CARGO_BIN_EXE_iblinkinfo")),
        ("ports/mlx5_0/2/sminfo", env!("CARGO_BIN_EXE_sminfo")),
        ("ports/mlx5_0/2/perfquery", env!("CARGO_BIN_EXE_perfquery")),
        ("subnets/1/ibqueryerrors", env!("CARGO_BIN_EXE_ibqueryerrors")),
        ("subnets/1/ibswitches", env!("CARGO_BIN_EXE_ibswitches")),
    ] {
        assert_eq!(host.taken(name), output(tool, &host, &["--sim"]), "{name}");
    }
    let links = output(
        env!("CARGO_BIN_EXE_iblinkinfo"),
        &host,
        &["--load-cache", "ibcollect/subnets/1/fabric.json"],
    );
    assert_eq!(links, host.taken("subnets/1/iblinkinfo"));
    let ibstat = output(env!("CARGO_BIN_EXE_ibstat"), &host, &["--sysfs", "ibcollect/sys"]);
    assert!(ibstat.contains("'mlx5_2'") && host.taken("host/ibstat").starts_with(&ibstat[..100]));
}

#[test]
fn files_lose_their_keys_and_logs_their_beginning() {
    let host = Host::new();
    host.write("root/etc/opensm/opensm.conf", "m_key 0xc0ffee\nsm_priority 14\n");
    host.write("root/etc/opensm/guid2mkey", "0x0002c90300a00011 0xc0ffee\n");
    host.write("root/etc/rdma/modules/rdma.conf", "ib_umad\n");
    host.write(
        "root/var/log/opensm.log",
        "the first line\n".to_owned() + &" ".repeat(8 << 20) + "0xc0ffee\nSUBNET UP\n",
    );
    host.write("root/var/log/opensm.log.2.xz", "0xc0ffee");
    host.write("root/var/log/opensm.log.3.gz", "not gzip");
    host.write("root/var/log/syslog", "private");
    let mut rotated = GzEncoder::new(Vec::new(), Default::default());
    rotated.write_all(b"Loading Cached Option:sm_key = 0xc0ffee\n").unwrap();
    host.write("root/var/log/opensm.log.1.gz", rotated.finish().unwrap());
    host.write("outside", "private");
    symlink(host.path("outside"), host.path("root/etc/rdma/escape")).unwrap();
    symlink("..", host.path("root/etc/rdma/modules/loop")).unwrap();
    host.write("out/a.tar.gz", "an older bundle");
    fs::set_permissions(host.path("out/a.tar.gz"), Permissions::from_mode(0o644)).unwrap();

    let items = host.collect(&[]);
    assert_eq!(host.taken("etc/opensm/opensm.conf"), "m_key REDACTED\nsm_priority 14\n");
    assert_eq!(host.taken("etc/rdma/modules/rdma.conf"), "ib_umad\n");
    assert_eq!(host.taken("var/log/opensm.log"), "SUBNET UP\n");
    assert_eq!(
        host.taken("var/log/opensm.log.1.gz.txt"),
        "Loading Cached Option:sm_key = REDACTED\n"
    );
    assert_eq!(items["var/log/opensm.log"], "taken only the last 8 MiB");
    assert!(items["var/log/opensm.log.3.gz"].starts_with("failed"));
    for name in [
        "etc/ofed/openib.conf",
        "etc/opensm/guid2mkey",
        "etc/rdma/escape",
        "etc/rdma/modules/loop",
        "var/log/opensm.log.2.xz",
    ] {
        assert!(
            items[name].starts_with("skipped") && !host.path("ibcollect").join(name).exists(),
            "{name}"
        );
    }
    assert!(!items.contains_key("var/log/syslog"));
    assert_eq!(host.path("out/a.tar.gz").metadata().unwrap().permissions().mode() & 0o777, 0o600);
}

#[test]
fn a_hanging_verbs_tool_is_stopped() {
    let host = Host::new();
    host.program("ibv_devinfo", "exec tail -f /dev/null");
    let items = host.collect(&["--time-limit", "0"]);
    assert_eq!(items["host/ibv_devices"], "skipped it is not installed");
    assert!(items["host/ibv_devinfo"].starts_with("failed stopped after 0 s"));
}

#[test]
fn the_output_of_a_failing_verbs_tool_is_kept() {
    let host = Host::new();
    host.program("ibv_devinfo", "echo flags $1; exit 3");
    assert!(host.collect(&[])["host/ibv_devinfo"].starts_with("failed exit status: 3"));
    assert_eq!(host.taken("host/ibv_devinfo"), "flags -v\n");
}

#[test]
fn an_interrupted_run_leaves_nothing() {
    let host = Host::new();
    // Its parent is ibcollect, which has begun the archive by then.
    host.program("ibv_devices", "kill -TERM $PPID");
    assert_eq!(host.command().output().unwrap().status.signal(), Some(15));
    assert_eq!(host.path("out").read_dir().unwrap().count(), 0);
}

#[test]
fn only_a_plain_file_is_replaced() {
    let host = Host::new();
    symlink("elsewhere", host.path("out/a.tar.gz")).unwrap();
    let run = host.command().output().unwrap();
    assert!(String::from_utf8_lossy(&run.stderr).contains("is not a plain file"), "{run:?}");
}

#[test]
fn a_key_that_any_file_tells_of_is_in_none() {
    let host = Host::new();
    host.write(
        "root/etc/rdma/a.sh",
        "A=0xC0FFEE01 B=c0ffee02 C=3237998083 D=0xc0ffee04 E=0xc0ffee05\n",
    );
    host.write("root/etc/opensm/opensm.conf", "m_key 0x00000000c0ffee01\n");
    host.write("root/etc/infiniband-diags/ibdiag.conf", "sa_key=0xc0ffee02\n");
    host.write("root/var/cache/opensm/guid2mkey", "0x0002c90300a00010 0xc0ffee03\n");
    host.write("root/var/log/opensm.log", "refused 0xc0ffee03 from 0x0002c90300a00010\n");
    host.collect(&["-y", "0xc0ffee04"]);
    let script = host.taken("etc/rdma/a.sh");
    assert_eq!(script, "A=REDACTED B=REDACTED C=REDACTED D=REDACTED E=0xc0ffee05\n");
    assert_eq!(host.taken("var/log/opensm.log"), "refused REDACTED from 0x0002c90300a00010\n");
}

#[test]
fn the_bundle_replaces_no_file_that_it_collects() {
    let host = Host::new();
    host.write("root/etc/rdma/site.conf", "kept");
    let run = host.command().args(["-o", "root/etc/rdma/site.conf"]).output().unwrap();
    assert!(String::from_utf8_lossy(&run.stderr).contains("one of the files to collect"));
    assert_eq!(fs::read(host.path("root/etc/rdma/site.conf")).unwrap(), b"kept");
}
