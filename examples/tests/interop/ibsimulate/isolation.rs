//! No program reaches the host's own devices. Each test has a private `/dev` with a stand-in.

use std::process::Command;

use tempfile::TempDir;

use super::subnet::our_folder;

/// Nothing outside the test's own namespace sees any of this.
const HOST: &str = "
mkdir dev; mount -t tmpfs none dev; mkdir dev/infiniband dev/char dev/pts
echo REAL > dev/infiniband/umad0; ln -s ../infiniband/umad0 dev/char/231:0
for name in null urandom; do touch dev/$name; mount --bind /dev/$name dev/$name; done
mount --rbind dev /dev; mount --make-rshared /
mount -t tmpfs none /sys/class; mkdir /sys/class/infiniband; echo REAL > /sys/class/infiniband/name
";

/// The same user without any right, who must make a user namespace.
const UNPRIVILEGED: &str = "unshare --user --map-user=1000 --map-group=1000";

/// Runs `script` beside the stand-in, and gives all that it printed. `$as` starts a program as `user`.
fn beside_a_device(user: &str, script: &str) -> String {
    let folder = TempDir::new().unwrap();
    let mut shell = Command::new("unshare");
    shell.args(["--map-root-user", "--mount", "bash", "-ec"]);
    shell.arg(format!("exec 2>&1; {HOST} set +e; {script}"));
    shell.env("PATH", format!("{}:/usr/bin:/bin", our_folder().display())).env("as", user);
    let output = shell.current_dir(&folder).output().unwrap();
    String::from_utf8([output.stdout, output.stderr].concat()).unwrap()
}

/// Asserts that `attempt`, which reads the stand-in, does so unless `$sim` starts it under ibsimulate.
#[track_caller]
fn assert_is_kept_away(attempt: &str) {
    assert!(beside_a_device("", &format!("sim=env; {attempt}")).contains("REAL"), "{attempt}");
    for user in ["", UNPRIVILEGED] {
        let printed =
            beside_a_device(user, &format!("sim=\"$as ibsimulate --demo --\"; {attempt}"));
        assert!(!printed.contains("REAL") && printed.contains("cat: "), "{attempt}: {printed}");
    }
}

#[test]
fn no_path_leads_to_a_device_without_the_preload_library() {
    assert_is_kept_away("$sim env -i cat /dev/infiniband/umad0");
    assert_is_kept_away("$sim env -i cat /sys/class/infiniband/name");
    assert_is_kept_away("$sim cat /dev/char/231:0");
    assert_is_kept_away("cd /dev; $sim cat infiniband/umad0");
    assert_is_kept_away("cd /dev/infiniband; $sim cat umad0");
}

#[test]
fn nor_does_one_after_the_command_has_ended() {
    assert_is_kept_away(
        "mkfifo go; { $sim sh -c '(read word < go; cat /dev/infiniband/umad0) &'; echo > go; } | cat",
    );
}

#[test]
fn nor_to_a_device_whose_driver_is_loaded_later() {
    assert_is_kept_away(
        "rm -r /dev/infiniband; mkfifo started go
         $sim env -i sh -c 'echo > started; read word < go; cat /dev/infiniband/umad0' &
         read word < started; mkdir /dev/infiniband; echo REAL > /dev/infiniband/umad0
         echo > go; wait",
    );
}

#[test]
fn a_program_that_joins_is_kept_away_and_the_host_keeps_its_device() {
    let script = "
        mkfifo folder; $as ibsimulate --demo --serve > folder & read folder < folder
        $as ibsimulate --join $folder -- sh -c 'id -u; env -i cat /dev/infiniband/umad0 2>/dev/null
            ibsimulate --at leaf-2 -- smpquery -D nodedesc 0 | grep -o leaf-2'
        kill $!; wait; cat /dev/infiniband/umad0";
    assert_eq!(beside_a_device("", script), "0\nleaf-2\nREAL\n");
    assert_eq!(beside_a_device(UNPRIVILEGED, script), "1000\nleaf-2\nREAL\n");
}

#[test]
fn without_a_namespace_only_a_host_with_no_device_will_do() {
    // The limit holds within the test's own user namespace alone.
    let script = "
        mkfifo folder; ibsimulate --demo --serve > folder & read folder < folder
        echo 0 > /proc/sys/user/max_mnt_namespaces
        $as ibsimulate --demo -- echo started; echo $?
        $as ibsimulate --join $folder -- echo started; echo $?
        kill $!; wait; rm /dev/infiniband/umad0
        $as ibsimulate --demo -- id -u";
    let printed = beside_a_device(UNPRIVILEGED, script);
    let lines: Vec<&str> = printed.lines().collect();
    let [new, "125", joined, "125", "1000"] = lines[..] else { panic!("{printed}") };
    assert!(new == joined && new.contains("real devices in /dev/infiniband"), "{printed}");
}

#[test]
fn the_other_devices_and_terminals_still_work() {
    let script =
        "import os; print(os.ttyname(os.openpty()[1]), len(open('/dev/urandom', 'rb').read(3)))";
    let mut command = Command::new(our_folder().join("ibsimulate"));
    let output = command.args(["--demo", "--", "python3", "-c", script]).output().unwrap();
    let printed = String::from_utf8_lossy(&output.stdout);
    assert!(printed.contains("/pts/") && printed.ends_with(" 3\n"), "{output:?}");
}
