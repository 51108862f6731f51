//! `ibtopo --slurm`, as Slurm's controller reads it.

use std::fmt::Write;
use std::fs;
use std::net::TcpListener;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::thread::sleep;
use std::time::{Duration, Instant};

const INSTALL: &str = "apt-get install slurmctld";

/// Two pods of two groups of three hosts on two rails. No switch has a name that Slurm could take.
fn topology() -> String {
    let (mut text, mut adapters) = (String::new(), String::new());
    let mut switch = |guid: u32, links: Vec<(char, u32, u32)>| {
        writeln!(text, "Switch 8 \"S-{guid:016x}\" # \"MF0;rack=[1], #2 \\:MQM9700/U1\"").unwrap();
        for ((kind, peer, far), port) in links.into_iter().zip(1..) {
            writeln!(text, "[{port}] \"{kind}-{peer:016x}\"[{far}]").unwrap();
        }
    };
    for leaf in 0..8 {
        let hosts = (7..10).map(|slot| (leaf / 2 * 3 + slot, leaf % 2));
        let hosts = hosts.map(|(host, rail)| {
            let guid = 0x1000 * host + rail;
            writeln!(adapters, "Ca 1 \"H-{guid:016x}\" # \"gpu{host}.site mlx5_{rail}\"").unwrap();
            ('H', guid, 1)
        });
        let spines = (0..2).map(|spine| ('S', 0x200 + leaf / 4 * 2 + spine, 5 + leaf % 4));
        switch(0x100 + leaf, hosts.chain(spines).collect());
    }
    for spine in 0..4 {
        switch(0x200 + spine, (0..2).map(|core| ('S', 0x300 + core, 1 + spine)).collect());
    }
    (0..2).for_each(|core| switch(0x300 + core, Vec::new()));
    text + &adapters
}

/// The Slurm that is installed, or else one that is unpacked under this root with its libraries.
struct Slurm(Option<PathBuf>);

impl Slurm {
    fn current() -> Self {
        let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("slurm");
        let script = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/interop/current-slurm");
        stdout(Command::new(script).arg(&folder));
        Self(Some(folder.join("root")))
    }

    fn libraries(&self) -> Option<PathBuf> {
        Some(self.0.as_ref()?.join(format!("usr/lib/{}-linux-gnu", std::env::consts::ARCH)))
    }

    /// `program` is relative to `/usr`, and `folder` has its `slurm.conf`.
    fn command(&self, program: &str, folder: &Path) -> Command {
        let root = self.0.as_deref().unwrap_or(Path::new("/"));
        let mut command = Command::new(root.join("usr").join(program));
        if let Some(libraries) = self.libraries() {
            command.env("LD_LIBRARY_PATH", format!("{0}:{0}/slurm-wlm", libraries.display()));
        }
        command.env("SLURM_CONF", folder.join("slurm.conf"));
        command
    }

    /// Has a controller read what `ibtopo` writes into `file`, and gives what `scontrol` shows.
    fn show(&self, form: &str, file: &str, topology_name: Option<&str>) -> Vec<String> {
        let folder = tempfile::tempdir().unwrap();
        let path = |name| folder.path().join(name);
        fs::write(path("fabric.topo"), topology()).unwrap();
        let mut ibtopo = Command::new(env!("CARGO_BIN_EXE_ibtopo"));
        ibtopo.arg(format!("--slurm={form}")).arg("--load-cache").arg(path("fabric.topo"));
        fs::write(path(file), stdout(&mut ibtopo)).unwrap();

        let plugin = if form == "block" { "block" } else { "tree" };
        let _controller = Controller::start(self, folder.path(), plugin);
        let mut scontrol = self.command("bin/scontrol", folder.path());
        let shown = stdout(scontrol.args(["show", "topology"]).args(topology_name));
        let log = log(folder.path());
        assert!(!log.contains("TOPOLOGY") && !log.contains("Invalid"), "{log}");
        // Without the link speed, whose default differs between versions, and the GUIDs' zeros.
        let short = |line: &str| {
            let words = line.split_whitespace().filter(|word| !word.starts_with("LinkSpeed="));
            Vec::from_iter(words).join(" ").replace("0000000000000", "")
        };
        shown.lines().map(short).collect()
    }
}

/// A `slurmctld` on loopback, whose nodes all have the address of a socket that never answers.
struct Controller {
    daemon: Child,
    _nodes: TcpListener,
}

impl Controller {
    fn start(slurm: &Slurm, folder: &Path, plugin: &str) -> Self {
        let [free, silent] = [(); 2].map(|()| TcpListener::bind("127.0.0.1:0").unwrap());
        let [port, node_port] = [&free, &silent].map(|it| it.local_addr().unwrap().port());
        let user = Command::new("id").arg("-un").output().unwrap().stdout;
        let (user, place) = (String::from_utf8(user).unwrap(), folder.display());
        let addresses = ["127.0.0.1"; 12].join(",");
        let mut conf = format!(
            "ClusterName=test\nSlurmctldHost=localhost(127.0.0.1)\nSlurmctldPort={port}\n\
             SlurmdPort={node_port}\nCommunicationParameters=NoCtldInAddrAny\nSlurmUser={user}\
             AuthType=auth/none\nCredType=cred/none\nMailProg=/bin/true\nStateSaveLocation={place}\n\
             SlurmctldPidFile={place}/pid\nSlurmctldLogFile={place}/log\n\
             TopologyPlugin=topology/{plugin}\nNodeName=gpu[7-18] NodeAddr={addresses}\n\
             PartitionName=all Nodes=ALL\n"
        );
        if let Some(libraries) = slurm.libraries() {
            writeln!(conf, "PluginDir={}/slurm-wlm", libraries.display()).unwrap();
        }
        fs::write(folder.join("slurm.conf"), conf).unwrap();
        drop(free);
        let mut command = slurm.command("sbin/slurmctld", folder);
        command.arg("-D").stderr(Stdio::null());
        let controller = Self { daemon: command.spawn().expect(INSTALL), _nodes: silent };
        let start = Instant::now();
        while !log(folder).contains("Running as primary controller") {
            assert!(start.elapsed() < Duration::from_secs(60), "{}", log(folder));
            sleep(Duration::from_millis(50));
        }
        controller
    }
}

impl Drop for Controller {
    fn drop(&mut self) {
        let _ = self.daemon.kill();
        let _ = self.daemon.wait();
    }
}

fn log(folder: &Path) -> String {
    fs::read_to_string(folder.join("log")).unwrap_or_default()
}

fn stdout(command: &mut Command) -> String {
    let output = command.output().expect(INSTALL);
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap()
}

const TREE: [&str; 7] = [
    "SwitchName=leaf-100 Level=0 Nodes=gpu[7-9]",
    "SwitchName=leaf-102 Level=0 Nodes=gpu[10-12]",
    "SwitchName=leaf-104 Level=0 Nodes=gpu[13-15]",
    "SwitchName=leaf-106 Level=0 Nodes=gpu[16-18]",
    "SwitchName=pod-200 Level=1 Nodes=gpu[7-12] Switches=leaf-100,leaf-102",
    "SwitchName=pod-202 Level=1 Nodes=gpu[13-18] Switches=leaf-104,leaf-106",
    "SwitchName=core-300 Level=2 Nodes=gpu[7-18] Switches=pod-200,pod-202",
];

#[test]
fn slurmctld_reads_the_tree() {
    assert_eq!(Slurm(None).show("tree", "topology.conf", None), TREE);
}

#[test]
#[ignore = "it downloads the Slurm of Debian unstable, which changes from day to day"]
fn a_current_slurmctld_reads_every_form_and_joins_no_blocks_across_pods() {
    let slurm = Slurm::current();
    assert_eq!(slurm.show("tree", "topology.conf", None), TREE);
    assert_eq!(slurm.show("yaml", "topology.yaml", None), TREE);
    for (form, file, name) in
        [("block", "topology.conf", None), ("yaml", "topology.yaml", Some("ib-block"))]
    {
        let shown = slurm.show(form, file, name);
        let nodes = shown.iter().filter_map(|line| line.split_once("Nodes=")?.1.split(' ').next());
        let blocks =
            ["gpu[7-9]", "gpu[10-12]", "gpu[13-15]", "gpu[16-18]", "gpu[7-12]", "gpu[13-18]"];
        assert_eq!(Vec::from_iter(nodes), blocks, "{shown:#?}");
    }
}
