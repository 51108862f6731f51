//! opapaquery against recordings of Intel's, replayed on the loopback address.

#[path = "../../../ibmad/tests/opa/server.rs"]
mod server;

use std::path::Path;
use std::process::{Command, Output};

use serde_json::{Value, json};
use server::{ALL_CAPABILITIES, Server, attribute, manager, reply, unframe, with};

const TLS_OFF: &str = "<P><SslSecurityEnabled>0</SslSecurityEnabled></P>";

fn recording(file: &str) -> Vec<u8> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/data/omni-path");
    std::fs::read(folder.join(file)).expect(file)
}

fn run_with_tls(server: &Server, flags: &str, settings: &str) -> Output {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, settings).unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_opapaquery"));
    command.args(["-b", "127.0.0.1", "-p", &server.port.to_string(), "--timeout", "60000"]);
    command.arg("-T").arg(file.path()).args(shlex::split(flags).unwrap());
    command.env("TZ", "UTC").output().unwrap()
}

fn run(server: &Server, flags: &str) -> Output {
    run_with_tls(server, flags, TLS_OFF)
}

/// Answers from the first of these cases that has the attribute.
fn replay(cases: &[&str]) -> Server {
    let usual = ["classPortInfo", "pmConfig"];
    let files = cases.iter().chain(&usual).map(|case| recording(&format!("{case}.response.bin")));
    let replies: Vec<_> = files.map(|frame| unframe(&frame).to_vec()).collect();
    Server::new(move |request| {
        let recorded = replies.iter().find(|reply| attribute(reply) == attribute(request));
        with(recorded.unwrap().clone(), 8, &request[8..16])
    })
}

fn json_of(server: &Server, flags: &str) -> Value {
    serde_json::from_slice(&run(server, &format!("--json {flags}")).stdout).expect(flags)
}

#[test]
fn every_recording_has_the_same_request_text_and_status() {
    let index = String::from_utf8(recording("index.tsv")).unwrap();
    assert_eq!(index.lines().count(), 1 + 45);
    for line in index.lines().skip(1) {
        let [name, .., status, prefer, flags] = line.split('\t').collect::<Vec<_>>()[..] else {
            panic!("{line}");
        };
        let cases = [name, if prefer == "-" { name } else { prefer }];
        let server = replay(&cases);
        let done = run(&server, flags);
        let text = String::from_utf8(recording(&format!("{name}.txt"))).unwrap();
        assert_eq!(String::from_utf8(done.stdout).unwrap(), text, "{name}");
        assert_eq!(done.status.code(), status.parse().ok(), "{name}");
        let request = unframe(&recording(&format!("{name}.request.bin"))).to_vec();
        assert_eq!(server.requests().pop(), Some(with(request, 8, [0; 8])), "{name}");
        if status == "0" {
            let report = json_of(&replay(&cases), flags);
            assert!(report.is_array() || report.is_object(), "{name}");
        }
    }
}

#[test]
fn json_has_the_values_that_intel_prints() {
    let links = json_of(&replay(&["focusPorts_util"]), "-o focusPorts -g a -f utilhigh -S 0 -r 2");
    let expected = json!({
        "image": { "number": "0x3dc", "offset": 590, "time": "2022-02-06T17:32:19Z" },
        "rate": 100.0, "mtu": 10240,
        "lid": 0x273, "port": 200, "guid": "0x000000000000021a", "value": 98.7,
        "description": "nodeDesc-1-0b27", "status": "PMA Ignore",
        "neighbor_lid": 0x281, "neighbor_port": 60, "neighbor_guid": "0x00000000000001ee",
        "neighbor_value": 5.5, "neighbor_description": "neighborNodeDesc-1-aa4e",
        "neighbor_status": "PMA Failure",
    });
    assert_eq!(links[0], expected);

    let port = json_of(&replay(&["portCounters_small"]), "-o portCounters -l 0x1234 -P 7 -U");
    let counters = port["counters"].as_object().unwrap();
    assert_eq!((counters.len(), &counters["xmit_data"]), (27, &json!(1_249_999)));
    assert_eq!((&port["flags"], &port["reset"]), (&json!(["user_counters"]), &Value::Null));
}

#[test]
fn what_intels_text_cannot_show_gets_a_warning_and_is_in_the_json() {
    let serving = |record: Vec<u8>| {
        Server::new(manager(ALL_CAPABILITIES, move |request| reply(request, record.len(), &record)))
    };
    let warning = |record: &Vec<u8>, flags| {
        String::from_utf8(run(&serving(record.clone()), flags).stderr).unwrap()
    };
    let flags = "-o groupNodeInfo -g All";
    let [port_64, port_65] = [1, 2].map(|bit| with(vec![0; 128], 119, [bit]));
    assert_eq!(warning(&port_64, flags), "");
    assert!(warning(&port_65, flags).contains("ports above 64 of 1 of the nodes"));
    assert_eq!(json_of(&serving(port_65), flags)[0]["ports"], json!([65]));

    let flags = "-o groupLinkInfo -g All";
    let [known, unknown] = [2, 4].map(|speed| with(vec![0; 32], 26, [speed, 0x88]));
    assert_eq!(warning(&known, flags), "");
    assert!(warning(&unknown, flags).contains("1 of the links is unknown"));
    let text = String::from_utf8(run(&serving(unknown.clone()), flags).stdout).unwrap();
    assert!(text.contains("txRate:  ??? rxRate:  ???"), "{text}");
    assert!(json_of(&serving(unknown), flags)[0]["tx_rate"].is_null());
}

#[test]
fn an_interval_is_the_growth_between_two_images() {
    const FLAGS: &str = "-o portCounters -l 1 -P 1 -j 01/01/2021 -q '2021-01-01 00:10'";
    let start = || {
        Server::new(manager(ALL_CAPABILITIES, |request| {
            let time = u32::from_be_bytes(request[56 + 36..][..4].try_into().unwrap());
            let counters = with(vec![0; 248], 56, (3 * u64::from(time)).to_be_bytes());
            reply(request, 0, &with(counters, 239, [if time == 1_609_459_200 { 9 } else { 2 }]))
        }))
    };
    let done = run(&start(), FLAGS);
    let text = String::from_utf8(done.stdout).unwrap();
    assert!(text.contains("Xmit Pkts                             1800\n"), "{text}");
    assert!(text.contains("Link Downed                    2\n"), "{text}");
    assert!(String::from_utf8(done.stderr).unwrap().contains("link_downed"));
    assert_eq!(json_of(&start(), FLAGS)["reset"], json!(["link_downed"]));
}

#[test]
fn names_from_the_wire_cannot_drive_the_terminal() {
    let entry = with(vec![0; 80], 0, b"a\x1b[2J\n Group 2: b\xff");
    let server = Server::new(manager(ALL_CAPABILITIES, move |request| reply(request, 80, &entry)));
    let text = String::from_utf8(run(&server, "").stdout).unwrap();
    assert_eq!(text.lines().nth(1), Some(" Group 1: a [2J  Group 2: b "));
}

#[test]
fn nothing_is_sent_unless_tls_is_clearly_off() {
    let server = replay(&["groupList2"]);
    for (settings, status) in [
        ("<P><SslSecurityEnabled>1</SslSecurityEnabled></P>", 1),
        ("<P><sslsecurityenable> <!-- 0 --> 1 </sslsecurityenable></P>", 1),
        (
            "<P><SslSecurityEnabled>0</SslSecurityEnabled><SslSecurityEnable>1</SslSecurityEnable></P>",
            1,
        ),
        ("<P><SslSecurityEnabled>yes</SslSecurityEnabled></P>", 2),
        ("<P><SslEnabled>1</SslEnabled></P>", 2),
        ("<P><SslSecurityEnabled>0", 2),
    ] {
        let done = run_with_tls(&server, "", settings);
        assert_eq!(done.status.code(), Some(status), "{settings}");
        assert!(String::from_utf8(done.stderr).unwrap().contains("TLS"));
    }
    assert!(server.requests().is_empty());
    assert!(run_with_tls(&server, "", &format!("\u{feff}\r\n{TLS_OFF}\r\n")).status.success());
}
