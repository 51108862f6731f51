//! Congestion control: what one side sets, the other reads.

use ibnetdisc::sim::Simulator;

use super::subnet::{Daemon, Subnet};
use super::{UP, lid_of, load};
use crate::lab::Run;

/// For the switch at LID 10 and the host at LID 5 of `mixed.topo`, with the query that shows each.
fn settings() -> [(String, &'static str, &'static str); 7] {
    let delays =
        |count| Vec::from_iter((0..count).map(|n| format!("{}:{}", n % 4, n * 255))).join(" ");
    [
        ("SS 10 0x1f 0x1fe 0xabc000000000000000001 0xf 8 3 2:300 77".into(), "SS 10", "0x812c"),
        ("switchcongestionsetting 10 0x10 0 0 0 0 0 0:0 4321".into(), "SS 10", ".4321"),
        ("SP 10 7 1 1 9 200 60000".into(), "SP 10", ".60000"),
        ("CS 5 1 0x8005 1500 3 4 5".into(), "CS 5", ".1500"),
        (format!("CT 5 63 0 {}", delays(64)), "CT 5", ".16065"),
        (format!("CT 5 70 1 {}", delays(7)), "CT 5", "Entry:...........................70"),
        (
            "CK 5 0x1122334455667788 1 600 0".into(),
            "-c 0x1122334455667788 CK 5",
            "0x1122334455667788",
        ),
    ]
}

/// The screen that both tools print. rdma-core's always shows the key, and has no `-K`.
fn same_with_keys(subnet: &Subnet, query: &str) -> String {
    let theirs = subnet.theirs(&format!("ibccquery {query}"));
    let ours = subnet.ours(&format!("ibccquery -K {query}"));
    assert_eq!((ours.status, &ours.stdout), (theirs.status, &theirs.stdout), "{query}");
    ours.stdout
}

#[test]
fn each_side_reads_what_the_other_sets() {
    let writers: [fn(&Subnet, &str) -> Run; 2] = [Subnet::theirs, Subnet::ours];
    let screens = writers.map(|write| {
        let subnet = Subnet::serve(Simulator::new(&load("mixed.topo")));
        settings().map(|(setting, query, shown)| {
            let run = write(&subnet, &format!("ibccconfig {setting}"));
            assert_eq!((run.status, &*run.stdout), (0, ""), "{setting}: {}", run.stderr);
            let screen = same_with_keys(&subnet, query);
            assert!(screen.contains(shown), "{setting}: {screen}");
            screen
        })
    });
    assert_eq!(screens[0], screens[1]);
}

#[test]
fn the_other_screens_agree() {
    let subnet = Subnet::serve(Simulator::new(&load("mixed.topo")));
    for query in ["CP 10", "ci 5", "CongestionInfo 10", "SP 10 8", "CT 5", "-G CS 0x2c90300100041"]
    {
        subnet.same(&format!("ibccquery {query}"));
    }
    let clock = regex_lite::Regex::new(r"(?i)(timestamp:\.+)\d+").unwrap();
    for line in ["ibccquery TI 5", "ibccquery CL 5", "ibccquery CL 10"] {
        let [theirs, ours] = [subnet.theirs(line), subnet.ours(line)].map(|run| run.stdout);
        assert!(clock.is_match(&theirs), "{line}: {theirs}");
        assert_eq!(clock.replace(&theirs, "$1"), clock.replace(&ours, "$1"));
    }
    for line in ["ibccquery SP 5", "ibccquery SS 5", "ibccquery SP 10 9", "ibccconfig CS 5 0"] {
        assert_eq!([subnet.theirs(line).status, subnet.ours(line).status], [255; 2], "{line}");
    }
}

/// The simulator logs no events, and leaves many fields zero.
#[test]
fn the_screens_agree_on_random_answers() {
    let subnet = Subnet::serve(Simulator::new(&load("mixed.topo")));
    for (log_type, event) in [("1", "SLID"), ("2", "Local_QP_CN_Entry")] {
        let mut agent = subnet.place.at("gpu-1").unwrap().command("python3");
        agent.arg(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/interop/ibsimulate/random_agent.py"));
        agent.arg(log_type);
        let _agent = Daemon::start(agent, &["serving"]);
        assert!(subnet.same("ibccquery CL 5").matches(event).count() > 9);
        for query in ["CP", "CI", "CK", "SS", "CS", "CT", "TI"] {
            same_with_keys(&subnet, &format!("{query} 5"));
        }
    }
}

#[test]
fn both_read_what_opensm_sets() {
    let mut subnet = Subnet::unconfigured();
    let settings = "congestion_control TRUE\n\
        cc_sw_cong_setting_control_map 0x15\ncc_sw_cong_setting_victim_mask 0x106\n\
        cc_sw_cong_setting_threshold 0xe\ncc_sw_cong_setting_marking_rate 321\n\
        cc_ca_cong_setting_control_map 0x4\ncc_ca_cong_setting_ccti_timer 2 654\n\
        cc_cct 0:1,1:20,3:987\n";
    subnet.start_opensm(settings, UP);
    let [switch, host] = [super::LEAF_4, "0x0002c90300260031"].map(|guid| lid_of(&subnet, guid));
    let ours = |query: &str, lid| subnet.ours(&format!("ibccquery {query} {lid}")).stdout;
    for (query, lid, shown) in
        [("SS", switch, ".321\n"), ("CS", host, ".654\n"), ("CT", host, ".987\n")]
    {
        subnet.wait_until(shown, || ours(query, lid).contains(shown));
        subnet.same(&format!("ibccquery {query} {lid}"));
    }
    assert!(ours("SS", switch).contains("000106\nCredit_Mask"));
}
