//! Our opapaquery beside Intel's, on random replies from a server on the loopback address.

#[path = "../../../ibmad/tests/opa/server.rs"]
mod server;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use fastrand::Rng;
use server::{ALL_CAPABILITIES, Server, attribute, manager, reply, with};

const ROUNDS: u64 = 20;

/// Unpacked, not installed: the package would bring a cron job that probes the fabric.
static INTEL: LazyLock<PathBuf> = LazyLock::new(|| {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("opa-fastfabric");
    let tool = folder.join("usr/sbin/opapaquery");
    std::fs::create_dir_all(&folder).unwrap();
    if !tool.exists() {
        let unpack = "apt-get -qq download opa-fastfabric && dpkg -x opa-fastfabric_*.deb .";
        let status = Command::new("sh").args(["-c", unpack]).current_dir(&folder).status();
        assert!(status.unwrap().success(), "cannot fetch Debian's opa-fastfabric");
    }
    let tls_off = "<SslSecurityEnabled>0</SslSecurityEnabled>";
    let settings = format!("<SslSecurityParameters>{tls_off}</SslSecurityParameters>");
    std::fs::write(tool.with_extension("xml"), settings).unwrap();
    tool
});

/// Standard output, exit status and requests.
type Outcome = (String, Option<i32>, Vec<Vec<u8>>);

fn compare<A>(flags: &str, label: &str, answer: impl Fn() -> A) -> Outcome
where
    A: FnMut(&[u8]) -> Vec<u8> + Send + 'static,
{
    let [theirs, ours] = [&*INTEL, Path::new(env!("CARGO_BIN_EXE_opapaquery"))].map(|tool| {
        let server = Server::new(answer());
        let mut command = Command::new(tool);
        command.args(["-b", "127.0.0.1", "-p", &server.port.to_string(), "--timeout", "20000"]);
        command.arg("-T").arg(INTEL.with_extension("xml")).args(shlex::split(flags).unwrap());
        let done = command.env("TZ", "EST5EDT,M3.2.0,M11.1.0").env("LC_ALL", "C").output().unwrap();
        let mut requests = server.requests();
        // Intel's client leaves the two times of a moved freeze uninitialised.
        for mad in requests.iter_mut().filter(|mad| tool == *INTEL && attribute(mad) == 0xac) {
            *mad = with(with(mad.clone(), 56 + 12, [0; 4]), 56 + 28, [0; 4]);
        }
        (String::from_utf8(done.stdout).unwrap(), done.status.code(), requests)
    });
    for (their_line, our_line) in theirs.0.lines().zip(ours.0.lines()) {
        assert_eq!(their_line, our_line, "{flags} ({label})");
    }
    assert_eq!(theirs, ours, "{flags} ({label})");
    ours
}

/// The stride of an attribute's records, and where they hold names.
fn shape(attribute: u16) -> (usize, &'static [usize]) {
    match attribute {
        0x01 => (80, &[]),
        0xa0 | 0xad => (64, &[0]),
        0xb7 | 0xb8 => (80, &[0]),
        0xa1 => (688, &[0]),
        0xae => (352, &[0]),
        0xa2 | 0xaf => (96, &[24]),
        0xb5 => (128, &[24]),
        0xb0 => (224, &[24]),
        0xaa | 0xb2 => (192, &[40, 128]),
        0xb4 => (304, &[96, 240]),
        0xab => (232, &[88, 168]),
        0xa3 => (248, &[]),
        0xa6 | 0xb1 => (104, &[]),
        _ => (32, &[]),
    }
}

/// Zeros, small codes and any bytes in changing shares, so that numbers come in all widths.
fn random_record(rng: &mut Rng, attribute: u16) -> Vec<u8> {
    let (stride, names) = shape(attribute);
    let (zeros, small) = (rng.choice([0, 40, 70, 90, 98]).unwrap(), rng.choice([20, 255]).unwrap());
    let mut byte = || if rng.u8(..100) < zeros { 0 } else { rng.u8(..=small) };
    let mut record: Vec<u8> = (0..stride).map(|_| byte()).collect();
    for &offset in names {
        // Only a node's description can fill its field.
        let longest = if offset == 0 || attribute == 0xb0 { 63 } else { 64 };
        let length = rng.choice([0, 1, 12, 40, longest]).unwrap();
        let name = (0..64).map(|index| if index < length { rng.u8(b' '..=b'~') } else { 0 });
        record = with(record, offset, name.collect::<Vec<_>>());
    }
    match attribute {
        // Intel's client overruns its buffer on a long list of ports.
        0xb5 => with(record, 121 + rng.usize(..2), [0, 0xff, 0, 0xff, 0]),
        // Intel's tool prints a speed that it does not know as the lowest, and ours as unknown.
        0xb6 => with(record, 26, [rng.u8(..16) << 4 | rng.u8(1..=3)]),
        // A sweep starts before the year 10000.
        0xab => with(record, 16, [0, 0, 0, rng.u8(..50)]),
        _ => record,
    }
}

fn random_replies(seed: u64) -> impl FnMut(&[u8]) -> Vec<u8> + Send + 'static {
    let mut rng = Rng::with_seed(seed);
    move |request| {
        let (id, count) =
            (attribute(request), if request[3] == 0x12 { rng.usize(1..5) } else { 1 });
        let records: Vec<u8> = (0..count).flat_map(|_| random_record(&mut rng, id)).collect();
        reply(request, shape(id).0, &records)
    }
}

/// In these, `$` stands for a way to choose an image and `#` for a LID.
const QUERIES: &[&str] = &[
    "-o pmConfig",
    "$",
    "-o VFLIST $",
    "-o groupInfo -g All $",
    "-v -o vfInfo -V Default $",
    "-o groupConfig -g 'two words' $",
    "--output vfConfig --vfName 0123456789012345678901234567890123456789012345678901234567890123456 $",
    "-o groupNodeInfo -g All $",
    "-o groupNodeInfo -g All -l # -G 017 -D node $",
    "-o groupLinkInfo -g All -l # $",
    "-o groupLinkInfo -g All -P 255 $",
    "-o portCounters -l # -P 0 $",
    "-v -o portCounters -l # -P 255 -U",
    "-o portCounters -l # -P 1 -d 1 -j '2021-07-04 14:40' $",
    "-o portCounters -l # -P 1 -j 06/30/2015 -q '1.7.2015 1:02:03' $",
    "-o portCounters -l # -P 1 -q 2021-1-2 $",
    "-o vfPortCounters -V a -l # -P 3 -d 1 $",
    "-o vfPortCounters -V a -l # -P 3 -d 1 -j 2021-01-01 -q 2021-01-02",
    "-o vfPortCounters -V a -l # -P 3 -U -j 2021-01-01",
    "-o clrPortCounters -l # -P 3 -s 0xffffffff",
    "-o clrAllPortCounters -s 31",
    "-o clrVfPortCounters -V a -l # -P 3 -s 0xffffffff",
    "-o imageInfo $",
    "-o freezeImage -n 7 $",
    "-o renewImage -n 7 $",
    "-o releaseImage -n 7 $",
    "-o moveFreeze -n 7 -m 0 -M 0x10 $",
    "-o focusPorts -g All -f utillow -S 0 -r 10 $",
    "-o focusPorts -g All -f smacongestion -S 998 -r 0x10 $",
    "-o focusPorts -g All -f norespport -S -2 -r -1",
    "-o focusPorts -g All -S 998 -r 9 -Z AND -Q Utilization:ge:0x20 -Q bubbles:lt:10 $",
    "-o focusPorts -g All -S 0 -r 9 -Z or -Q routing:LE:18446744073709551615",
    "-o vfFocusPorts -V a -f utilhigh -S 0 -r 10 $",
    "-o vfFocusPorts -V a -f unexpclrport -S 7 -r 10",
];

fn fill_in(query: &str, seed: u64) -> String {
    let images = ["", "-n 0x20000000d02", "-n 5 -O -2", "-O 1", "-y '2021-11-08 01:30' -O -1"];
    let lids = ["1", "0xbfff", "0xc000", "4294967295"];
    query.replace('$', images[seed as usize % 5]).replace('#', lids[seed as usize % 4])
}

#[test]
fn random_replies_print_alike() {
    for query in QUERIES {
        for seed in 0..ROUNDS {
            let answer = || manager(ALL_CAPABILITIES, random_replies(seed));
            let (_, status, _) = compare(&fill_in(query, seed), &format!("seed {seed}"), answer);
            assert_eq!(status, Some(0), "{query}");
        }
    }
}

#[test]
fn class_port_info_prints_alike_with_every_response_time() {
    for seed in 0..4 * 32 {
        compare("-o classPortInfo", &format!("seed {seed}"), || {
            let mut answer = random_replies(seed);
            move |request: &[u8]| with(answer(request), 56 + 7, [seed as u8 % 32])
        });
    }
}

#[test]
fn a_focus_on_virtual_fabrics_depends_on_the_managers_settings() {
    let mut statuses = std::collections::BTreeSet::new();
    for focus in ["vfutilhigh", "vfutillow", "vfpktrate", "vfcongestion", "vfbubbles"] {
        for (seed, query) in (0..12).zip(["vfFocusPorts -V a", "focusPorts -g a"].iter().cycle()) {
            let flags = format!("-o {query} -f {focus} -S 0 -r 5");
            let answer = || manager(ALL_CAPABILITIES, random_replies(seed));
            statuses.insert(compare(&flags, &format!("seed {seed}"), answer).1);
        }
    }
    assert_eq!(statuses, [Some(0), Some(1)].into());
}

#[test]
fn old_managers_empty_tables_and_refusals_end_alike() {
    for query in QUERIES {
        let flags = fill_in(query, 0);
        compare(&flags, "old manager", || manager(0, random_replies(1)));
        compare(&flags, "refusal", || {
            manager(ALL_CAPABILITIES, |request| with(reply(request, 0, &[]), 4, [0x0f, 0]))
        });
        for stride in [0, 688] {
            let empty = move |request: &[u8]| match request[3] {
                // For a missing ImageInfo, Intel's tool prints zeros and ours fails.
                0x12 if attribute(request) != 0xab => reply(request, stride, &[]),
                _ => random_replies(2)(request),
            };
            compare(&flags, "empty", || manager(ALL_CAPABILITIES, empty));
        }
    }
}

#[test]
fn bad_command_lines_are_refused_alike() {
    for flags in [
        "-o nothing",
        "-o groupInfo",
        "-o portCounters -l 1",
        "-o portCounters -l 0 -P 1",
        "-o portCounters -l 1 -P 256",
        "-o portCounters -l 1 -P 1 -d 2",
        "-o portCounters -l 1 -P 1 -U -O 0",
        "-o portCounters -l 1 -P 1 -j 2021-01-02 -q 2021-01-02",
        "-o imageInfo -y 2021-02-30",
        "-o freezeImage",
        "-o moveFreeze -n 1",
        "-o clrAllPortCounters",
        "-o groupNodeInfo -g All -D ''",
        "-o focusPorts -g All -f integrity -r 1",
        "-o focusPorts -g All -S 0 -r 1 -f routing -Q routing:GT:1",
        "-o focusPorts -g All -S 0 -r 1 -Q routing:GT:1 -Q bubbles:GT:1",
        "-o focusPorts -g All -S 0 -r 1 -Q routing:EQ:1",
        "stray",
    ] {
        let outcome = compare(flags, "usage", || random_replies(0));
        assert_eq!(outcome, (String::new(), Some(2), Vec::new()), "{flags}");
    }
}
