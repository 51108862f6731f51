use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::thread;

use regex_lite::Regex;

use crate::lab::Lab;

/// `ibping -S` on the host with LID 5.
struct Server(Child);

impl Server {
    fn start(lab: &mut Lab, folder: &Path, flags: &str) -> Self {
        let mut command = lab.command_in(folder, &format!("ibping -S -ddd {flags}"));
        // ibsim hands requests only to a client that has claimed the port as a manager would.
        command.env("SIM_HOST", "H-0002c90300100040").env("SIM_SET_ISSM", "1");
        let mut server = Self(
            command
                .stdin(Stdio::null())
                .stdout(Stdio::null())
                .stderr(Stdio::piped())
                .spawn()
                .unwrap(),
        );
        // The preload library crashes on a request that comes before its class is registered.
        // At this debug level, both servers tell when they wait for requests.
        let mut log =
            BufReader::new(server.0.stderr.take().unwrap()).split(b'\n').map_while(Result::ok);
        let is_ready = |line: Vec<u8>| {
            ["serving as", "umad_recv: fd"]
                .iter()
                .any(|it| String::from_utf8_lossy(&line).contains(it))
        };
        assert!(log.any(is_ready), "no server; its status is {:?}", server.0.wait());
        thread::spawn(move || log.count());
        server
    }
}

impl Drop for Server {
    /// SIGTERM, which `timeout` passes on.
    fn drop(&mut self) {
        let _ = Command::new("kill").arg(self.0.id().to_string()).status();
        let _ = self.0.wait();
    }
}

/// Asserts that both clients print the same but for times, and gives that.
fn same_but_for_times(lab: &mut Lab, line: &str) -> String {
    let times = Regex::new(r"\d+\.\d{3}|\d+( ms)").unwrap();
    let [theirs, ours] = [lab.theirs(line), lab.ours(line)]
        .map(|run| (times.replace_all(&run.stdout, "T$1").into_owned(), run.status));
    // rdma-core exits with 0 even if every ping was lost.
    let is_lost = theirs.0.contains(" 0 received");
    assert_eq!(ours, (theirs.0, if is_lost { 1 } else { theirs.1 }), "{line}");
    ours.0
}

#[test]
fn both_clients_ping_both_servers_alike() {
    let ours = Path::new(env!("CARGO_BIN_EXE_ibping")).parent().unwrap();
    let theirs = PathBuf::from(std::env::var_os("IBTOOLS_REFERENCE").unwrap_or("/usr/sbin".into()));
    let screens = [ours, &theirs].map(|folder| {
        let mut lab = Lab::start();
        assert!(
            same_but_for_times(&mut lab, "ibping -c 1 -f -G 0x2c90300100041").contains("(Lid 5)")
        );
        // OpenSM would ask the server for its SMInfo, which crashes ibsim's preload library.
        lab.stop_manager();
        let _server = Server::start(&mut lab, folder, "-o 0x123456");
        ["-c 2 5", "-c 50 -f -L 5", "-c 3 -f 6"]
            .map(|flags| same_but_for_times(&mut lab, &format!("ibping -o 0x123456 {flags}")))
    });
    assert_eq!(screens[0], screens[1]);
    assert_eq!(screens[0][0].matches("Pong from").count(), 2);
    assert!(screens[0][1].contains("50 packets transmitted, 50 received, 0% packet loss"));
    assert!(screens[0][2].contains("3 packets transmitted, 0 received, 100% packet loss"));
}
