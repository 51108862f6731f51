//! The Debian package, installed beside infiniband-diags in a root of its own.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;
use std::process::Command;

use ibtools::TOOLS;

const PACKAGING: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/packaging");

#[track_caller]
fn stdout(status: i32, command: &mut Command) -> String {
    let output = command.output().unwrap();
    let [stdout, stderr] = [output.stdout, output.stderr].map(|b| String::from_utf8(b).unwrap());
    assert_eq!(output.status.code(), Some(status), "{command:?}: {stdout}{stderr}");
    stdout
}

fn their_files() -> String {
    stdout(0, Command::new("dpkg-query").args(["--listfiles", "infiniband-diags"]))
}

fn listed_twins() -> Vec<String> {
    let list = fs::read_to_string(format!("{PACKAGING}/infiniband-diags.list")).unwrap();
    list.lines().filter(|line| !line.starts_with('#')).map(str::to_owned).collect()
}

#[test]
fn every_program_of_infiniband_diags_has_a_twin() {
    let (files, twins) = (their_files(), listed_twins());
    let theirs =
        BTreeSet::from_iter(files.lines().filter_map(|file| file.strip_prefix("/usr/sbin/")));
    assert_eq!(theirs, twins.iter().filter_map(|twin| twin.split('.').next()).collect());
    let ours = TOOLS.iter().map(|tool| tool.name).collect();
    assert_eq!(&theirs - &ours, BTreeSet::new());
}

/// dpkg on a root that has this host's list of packages, and the files of infiniband-diags.
fn dpkg_beside_infiniband_diags(root: &Path) -> impl Fn(&[&str]) -> String {
    let database = root.join("var/lib/dpkg");
    for folder in ["info", "updates"] {
        fs::create_dir_all(database.join(folder)).unwrap();
    }
    for file in
        ["status", "info/format", "info/infiniband-diags.list", "info/infiniband-diags.md5sums"]
    {
        fs::copy(Path::new("/var/lib/dpkg").join(file), database.join(file)).unwrap();
    }
    for file in their_files().lines().filter(|file| Path::new(file).is_file()) {
        let copy = root.join(&file[1..]);
        fs::create_dir_all(copy.parent().unwrap()).unwrap();
        fs::copy(file, copy).unwrap();
    }
    move |words| {
        let mut dpkg = Command::new("dpkg");
        dpkg.arg("--root").arg(root).arg("--log").arg(root.join("log"));
        // A container's dpkg may be set to leave out manual pages.
        dpkg.args(["--force-not-root", "--force-bad-path", "--path-include=*"]);
        stdout(0, dpkg.args(words))
    }
}

#[test]
fn the_package_installs_beside_infiniband_diags_and_does_the_main_job() {
    let folder = tempfile::tempdir().unwrap();
    let root = &folder.path().join("root");
    let mut build = Command::new(format!("{PACKAGING}/build-deb"));
    build.arg(folder.path()).arg(env!("CARGO_BIN_EXE_ibtools"));
    let package = stdout(
        0,
        build.env("DPKG_DEB_COMPRESSOR_TYPE", "gzip").env("DPKG_DEB_COMPRESSOR_LEVEL", "1"),
    );
    stdout(0, Command::new("lintian").args(["--fail-on", "error,warning", package.trim()]));

    let dpkg = dpkg_beside_infiniband_diags(root);
    let before = dpkg(&["--verify", "infiniband-diags"]);
    dpkg(&["--install", package.trim()]);
    assert_eq!(dpkg(&["--verify", "ibtools"]), "");
    assert_eq!(dpkg(&["--verify", "infiniband-diags"]), before);
    let files = dpkg(&["--listfiles", "ibtools"]);
    for file in files.lines() {
        let target = root.join(&file[1..]).canonicalize().expect(file);
        assert!(target.starts_with(root.canonicalize().unwrap()), "{file} leads to {target:?}");
    }

    // A twin shadows nothing until its folder is put in PATH.
    let has = |file: &str| files.lines().any(|own| own == file);
    let twins = listed_twins();
    for name in TOOLS.iter().map(|tool| tool.name) {
        let twin = twins.iter().find(|twin| twin.split('.').next() == Some(name));
        assert!(has(&format!("/usr/lib/ibtools/bin/{name}")), "{name}");
        assert!(has(&format!("/usr/lib/ibtools/share/man/man8/{name}.8.gz")), "{name}");
        assert!(twin.is_none_or(|twin| has(&format!("/usr/lib/ibtools/bin/{twin}"))), "{name}");
        let is_ours_alone = twin.is_none() && name != "opapaquery";
        assert_eq!(has(&format!("/usr/bin/{name}")), is_ours_alone, "{name}");
    }
    for file in [
        "doc/ibtools/changelog.gz",
        "doc/ibtools/crate-licences.gz",
        "man/man8/ibtools.8.gz",
        "man/man8/ibhealth.8.gz",
        "bash-completion/completions/ibhealth",
        "fish/vendor_completions.d/ibhealth.fish",
        "zsh/vendor-completions/_ibhealth",
    ] {
        assert!(has(&format!("/usr/share/{file}")), "{file}");
    }
    for file in fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/prometheus")).unwrap() {
        let name = file.unwrap().file_name().into_string().unwrap();
        assert!(
            name.ends_with(".service") || has(&format!("/usr/share/ibtools/prometheus/{name}"))
        );
    }
    let unit = fs::read_to_string(root.join("lib/systemd/system/ibexporter.service")).unwrap();
    let start = unit.lines().find_map(|line| line.strip_prefix("ExecStart=")).unwrap();
    assert!(has(start.split(' ').next().unwrap()), "{start}");

    let run = |status, path: &str, line: &str| {
        let path = std::env::join_paths(path.split(':').map(|folder| root.join(folder))).unwrap();
        stdout(status, Command::new("/bin/sh").args(["-c", line]).env("PATH", path))
    };
    assert!(run(1, "usr/bin", "ibsimulate --demo -- ibhealth").contains("leaf-4"));
    for (path, is_ours) in [("usr/bin:usr/sbin", false), ("usr/lib/ibtools/bin:usr/sbin", true)] {
        assert_eq!(
            run(0, path, "ibqueryerrors -V 2>&1").contains(env!("CARGO_PKG_VERSION")),
            is_ours
        );
        let errors = run(1, path, "ibsimulate --demo -- ibqueryerrors");
        assert!(errors.contains("SymbolErrorCounter == 1834"), "{errors}");
    }

    dpkg(&["--purge", "ibtools"]);
    assert!(!root.join("usr/lib/ibtools").exists() && !root.join("usr/bin/ibtools").exists());
    assert_eq!(dpkg(&["--verify", "infiniband-diags"]), before);
}
