//! Our simulator as a lab, for what ibsim cannot show.

use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};
use std::{env, thread};

use ibnetdisc::sim::Simulator;
use ibnetdisc::sim::server::{Access, Server};
use tempfile::TempDir;

use crate::compare::comparable;
use crate::lab::Run;

/// A served simulator, and the OpenSMs on it.
pub(super) struct Subnet {
    pub(super) sim: Simulator,
    /// Where programs run.
    pub(super) place: Access,
    managers: Vec<Child>,
    folder: TempDir,
    _server: Server,
}

impl Subnet {
    pub(super) fn serve(sim: Simulator) -> Self {
        let (server, folder) = (Server::start(&sim).unwrap(), TempDir::new().unwrap());
        Self { sim, place: server.access().clone(), managers: Vec::new(), folder, _server: server }
    }

    /// The demo fabric with no manager yet.
    pub(super) fn unconfigured() -> Self {
        let sim = Simulator::demo();
        sim.unconfigure();
        Self::serve(sim)
    }

    pub(super) fn move_to(&mut self, node: &str) {
        self.place = self.place.at(node).unwrap();
    }

    pub(super) fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub(super) fn write(&self, name: &str, content: &str) {
        fs::write(self.folder.path().join(name), content).unwrap();
    }

    /// Starts one more OpenSM, which never sweeps by the clock, and waits for it to log `ready`.
    pub(super) fn start_opensm(&mut self, settings: &str, ready: &str) {
        let own = self.folder.path().join(self.managers.len().to_string());
        fs::create_dir(&own).unwrap();
        fs::write(own.join("conf"), settings).unwrap();
        let mut opensm = self.place.command("/usr/sbin/opensm");
        opensm.arg("-F").arg(own.join("conf")).args(["-f", "stdout", "-d2", "-s0"]);
        opensm.env("OSM_CACHE_DIR", &own).env("OSM_TMP_DIR", &own).current_dir(self.folder.path());
        opensm.stdin(Stdio::null()).stdout(File::create(own.join("log")).unwrap());
        self.managers.push(opensm.spawn().expect("no OpenSM; try: apt-get install opensm"));
        self.await_log(self.managers.len() - 1, ready);
    }

    pub(super) fn kill_opensm(&mut self, index: usize) {
        self.managers[index].kill().and_then(|()| self.managers[index].wait()).unwrap();
    }

    pub(super) fn log(&self, index: usize) -> String {
        fs::read_to_string(self.folder.path().join(format!("{index}/log"))).unwrap()
    }

    #[track_caller]
    pub(super) fn await_log(&self, index: usize, text: &str) {
        self.wait_until(text, || self.log(index).contains(text));
    }

    #[track_caller]
    pub(super) fn wait_until(&self, what: &str, has_come: impl Fn() -> bool) {
        let deadline = Instant::now() + Duration::from_secs(120);
        while !has_come() {
            assert!(
                Instant::now() < deadline,
                "waited for {what}:\n{}",
                self.log(self.managers.len() - 1)
            );
            thread::sleep(Duration::from_millis(20));
        }
    }

    /// Asserts that both tools succeed and print the same, and gives that.
    #[track_caller]
    pub(super) fn same(&self, line: &str) -> String {
        let (theirs, ours) = (self.theirs(line), self.ours(line));
        let [want, got] = [&theirs, &ours].map(|run| comparable(line, &run.stdout));
        assert!(
            want == got && theirs.status == ours.status && !want.is_empty(),
            "{line}\n--- theirs, exit {}\n{want}\n{}\n--- ours, exit {}\n{got}\n{}",
            theirs.status,
            theirs.stderr,
            ours.status,
            ours.stderr,
        );
        ours.stdout
    }

    pub(super) fn ours(&self, line: &str) -> Run {
        self.run(&our_folder(), line)
    }

    pub(super) fn theirs(&self, line: &str) -> Run {
        self.run(&their_folder(), line)
    }

    /// The command that runs a program of `folder` for at most a minute.
    pub(super) fn command(&self, folder: &Path, line: &str) -> Command {
        let words = shlex::split(line).unwrap();
        let mut command = self.place.command("timeout");
        command.arg("60").arg(tool_in(folder, &words[0])).args(&words[1..]);
        command.current_dir(self.folder.path()).stdin(Stdio::null());
        command
    }

    fn run(&self, folder: &Path, line: &str) -> Run {
        let output = self.command(folder, line).output().unwrap();
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into());
        Run { status: output.status.code().unwrap_or(128), stdout, stderr }
    }
}

/// A program that serves until it is dropped.
pub(super) struct Daemon(Child);

impl Daemon {
    /// Waits until one of the `ready` texts shows on its standard error.
    pub(super) fn start(mut command: Command, ready: &[&str]) -> Self {
        let mut own = Self(command.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap());
        let mut log = BufReader::new(own.0.stderr.take().unwrap()).lines().map_while(Result::ok);
        assert!(log.any(|line| ready.iter().any(|text| line.contains(text))), "{command:?}");
        thread::spawn(move || log.count());
        own
    }
}

impl Drop for Daemon {
    /// SIGTERM, which `timeout` passes on.
    fn drop(&mut self) {
        let _ = Command::new("kill").arg(self.0.id().to_string()).status();
        let _ = self.0.wait();
    }
}

pub(super) fn our_folder() -> PathBuf {
    Path::new(env!("CARGO_BIN_EXE_ibtools")).parent().unwrap().into()
}

/// `IBTOOLS_REFERENCE` names a folder of C tools to use instead of Debian's.
pub(super) fn their_folder() -> PathBuf {
    env::var_os("IBTOOLS_REFERENCE").unwrap_or("/usr/sbin".into()).into()
}

/// Outside Debian, a script keeps its ending.
pub(super) fn tool_in(folder: &Path, name: &str) -> PathBuf {
    let mut paths = ["", ".sh", ".pl"].into_iter().map(|end| folder.join([name, end].concat()));
    paths.find(|path| path.exists()).unwrap_or_else(|| panic!("no {name} in {}", folder.display()))
}

impl Drop for Subnet {
    fn drop(&mut self) {
        for manager in &mut self.managers {
            let _ = manager.kill().and_then(|()| manager.wait());
        }
    }
}
