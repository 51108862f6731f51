//! Runs the tools in a folder of their own.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use tempfile::TempDir;

/// A small fabric with one of everything.
pub(crate) const MIXED: &str = include_str!("../data/mixed.topo");

/// A working folder that starts with `mixed.topo` in it.
pub(crate) struct Scratch(TempDir);

impl Scratch {
    pub(crate) fn new() -> Self {
        let scratch = Self(TempDir::new().unwrap());
        scratch.write("mixed.topo", MIXED);
        scratch
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub(crate) fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::write(self.path(name), content).unwrap();
    }

    pub(crate) fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub(crate) fn command(&self, line: &str) -> Command {
        let words = shlex::split(line).unwrap();
        let tool = Path::new(env!("CARGO_BIN_EXE_ibnetdiscover")).with_file_name(&words[0]);
        let mut command = Command::new(tool);
        command.args(&words[1..]).current_dir(self.0.path());
        command
    }

    /// Gives standard output and standard error of a command line that must exit with `status`.
    #[track_caller]
    pub(crate) fn exits(&self, status: i32, line: &str) -> (String, String) {
        streams(status, self.command(line).output().unwrap())
    }

    /// Gives standard output of a command line that must succeed.
    #[track_caller]
    pub(crate) fn stdout(&self, line: &str) -> String {
        self.exits(0, line).0
    }

    #[track_caller]
    pub(crate) fn json(&self, line: &str) -> serde_json::Value {
        serde_json::from_str(&self.stdout(line)).unwrap()
    }
}

#[track_caller]
pub(crate) fn streams(status: i32, output: Output) -> (String, String) {
    let [stdout, stderr] = [output.stdout, output.stderr].map(|b| String::from_utf8(b).unwrap());
    assert_eq!(output.status.code(), Some(status), "{stdout}{stderr}");
    (stdout, stderr)
}
