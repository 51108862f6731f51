//! What the tests of `ibexporter` share: a running server, an HTTP client, and a look at samples.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, ChildStderr, Command, Stdio};
use std::thread;
use std::time::{Duration, Instant};

/// Only a test that fails waits this long.
const PATIENCE: Duration = Duration::from_secs(60);

/// A program that listens on a port of its own choice, until this is dropped.
pub(crate) struct Daemon {
    pub(crate) address: String,
    child: Child,
    _log: BufReader<ChildStderr>,
}

impl Daemon {
    /// Takes the address from the first line of standard error that holds `announcement`.
    pub(crate) fn start(mut command: Command, announcement: &str) -> Self {
        let child = command.stdin(Stdio::null()).stderr(Stdio::piped()).spawn();
        let mut child = child.unwrap_or_else(|error| panic!("{command:?}: {error}"));
        let (mut log, mut text) = (BufReader::new(child.stderr.take().unwrap()), String::new());
        while !text.contains(announcement) {
            assert_ne!(log.read_line(&mut text).unwrap(), 0, "{command:?} ended:\n{text}");
        }
        let rest = text.split_once(announcement).unwrap().1;
        let address = rest.split(['/', '\n']).next().unwrap().to_owned();
        Self { address, child, _log: log }
    }

    pub(crate) fn exporter(command: Command) -> Self {
        Self::start(command, "serving http://")
    }

    pub(crate) fn scrape(&self) -> String {
        get(&self.address, "/metrics")
    }

    /// Scrapes until the metrics are as wanted.
    #[track_caller]
    pub(crate) fn scrape_until(&self, is_wanted: impl Fn(&str) -> bool) -> String {
        eventually(|| self.scrape(), is_wanted)
    }
}

impl Drop for Daemon {
    /// SIGTERM, because `timeout` passes that on.
    fn drop(&mut self) {
        let _ = Command::new("sh").arg("-c").arg(format!("kill {}", self.child.id())).status();
        let _ = self.child.wait();
    }
}

#[track_caller]
pub(crate) fn eventually(fetch: impl Fn() -> String, is_wanted: impl Fn(&str) -> bool) -> String {
    let deadline = Instant::now() + PATIENCE;
    loop {
        let text = fetch();
        if is_wanted(&text) {
            return text;
        }
        assert!(Instant::now() < deadline, "it stayed at:\n{text}");
        thread::sleep(Duration::from_millis(50));
    }
}

pub(crate) fn send(address: &str, request: &str) -> TcpStream {
    let mut stream = TcpStream::connect(address).unwrap();
    stream.set_read_timeout(Some(PATIENCE)).unwrap();
    stream.write_all(request.as_bytes()).unwrap();
    stream
}

/// The head and the body of an answer.
pub(crate) fn receive(mut stream: TcpStream) -> (String, Vec<u8>) {
    let mut bytes = Vec::new();
    stream.read_to_end(&mut bytes).unwrap();
    let body = bytes.split_off(bytes.windows(4).position(|it| it == b"\r\n\r\n").unwrap() + 4);
    (String::from_utf8(bytes).unwrap(), body)
}

pub(crate) fn get(address: &str, path: &str) -> String {
    String::from_utf8(receive(send(address, &format!("GET {path} HTTP/1.0\r\n\r\n"))).1).unwrap()
}

/// The values of the samples that start with `prefix`.
pub(crate) fn values(metrics: &str, prefix: &str) -> Vec<f64> {
    let samples = metrics.lines().filter(|line| line.starts_with(prefix));
    samples.map(|line| line.rsplit_once(' ').unwrap().1.parse().unwrap()).collect()
}
