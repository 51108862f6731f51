//! Adaptive routing and the health of ports.

use ibnetdisc::Survey;
use ibnetdisc::format::topology;
use ibnetdisc::health::{Check, Checkup, Report, Severity};
use ibnetdisc::routes::{AdaptiveRouting, Routing};

use super::checks::found;
use super::*;

const ALL: &str = "leaf-1-[1-3],spine-1-[1-2]";

impl Site {
    fn audit(&self) -> Report {
        Checkup::of(&client(&self.sim).run(Survey::new().routes(true)).unwrap()).run()
    }
}

#[test]
fn a_switch_that_differs_from_its_peers_is_a_warning() {
    let report = Site::new().audit();
    assert_eq!((found(&report), report.reason(Check::AdaptiveRouting)), (vec![], None));
    for (change, words) in
        [("off", "is off on 1 switch, and on on 4"), ("0,2", "is on for SL 0,2 on 1")]
    {
        let report = Site::new().after(&[&format!("adaptive-routing leaf-1-2 {change}")]).audit();
        assert_eq!(found(&report), [(Check::AdaptiveRouting, Severity::Warning)]);
        let line = report.findings()[0].to_string();
        assert!(line.contains("leaf-1-2: ") && line.contains(words), "{line}");
    }
    assert_eq!(found(&Site::new().after(&[&format!("adaptive-routing {ALL} 0,2")]).audit()), []);
}

#[test]
fn off_everywhere_is_a_note_only_on_a_gpu_fabric() {
    assert_eq!(found(&Site::new().after(&[&format!("adaptive-routing {ALL} off")]).audit()), []);
    let site = Site::of(&Shape::rail_optimised(4, 4).radix(8).build().unwrap());
    for switch in site.fabric.switches() {
        site.sim.perform(&format!("adaptive-routing {} off", switch.guid())).unwrap();
    }
    assert_eq!(found(&site.audit()), [(Check::AdaptiveRouting, Severity::Info)]);
}

#[test]
fn uneven_tables_are_only_a_note_where_it_is_on() {
    let site = Site::new();
    let leaf = site.node("leaf-1-1");
    for host in site
        .fabric
        .cas()
        .filter(|host| host.ports().filter_map(|port| port.peer()).all(|it| it.node() != leaf))
    {
        site.sim.set_route(leaf.guid(), host.lid().unwrap(), Some(5)).unwrap();
    }
    assert_eq!(found(&site.audit()), [(Check::RouteImbalance, Severity::Info)]);
    let site = site.after(&[&format!("adaptive-routing {ALL} off")]);
    assert_eq!(found(&site.audit()), [(Check::RouteImbalance, Severity::Warning)]);
}

#[test]
fn a_port_that_firmware_has_marked_says_why() {
    for (code, words, tasks) in
        [(6, "for symbol BER", 1), (2, "for credit watchdog", 0), (9, "for reason 9", 0)]
    {
        let report = Site::new().after(&[&format!("unhealthy leaf-1-2 3 {code}")]).audit();
        assert_eq!(found(&report), [(Check::PortUnhealthy, Severity::Warning)]);
        assert!(report.findings()[0].evidence()[0].contains(words), "{report:?}");
        assert_eq!(report.work_list().tasks().len(), tasks);
    }
}

#[test]
fn a_switch_is_asked_only_for_what_it_offers_and_one_that_is_silent_is_unknown() {
    let smps = |site: &Site| {
        let mut client = client(&site.sim);
        let adaptive = client.run(AdaptiveRouting::read(&site.fabric)).unwrap();
        let told = site.fabric.switches().filter_map(|it| adaptive.levels(it.guid())).count();
        (client.stats().smps, told)
    };
    let site = Site::new();
    assert_eq!(smps(&site), (5 * (3 + 8), 5));
    let mut text = Vec::new();
    topology::Writer::new().write(&site.fabric, &mut text).unwrap();
    let text = String::from_utf8(text).unwrap();
    let old = Site::of(&topology::parse(&text.replace("devid=0xd2f2", "devid=0xcf08")).unwrap());
    assert_eq!(smps(&old), (5 * 2, 0));
    assert_eq!(
        old.audit().reason(Check::AdaptiveRouting),
        Some("nothing was told of adaptive routing")
    );

    site.sim.perform("silence leaf-1-3").unwrap();
    let routing = client(&site.sim).run(Routing::read(&site.fabric)).unwrap();
    let report = Checkup::new(&site.fabric).routing(&routing).run();
    let reason = "nothing was told of adaptive routing for 1 switch";
    assert_eq!(report.reason(Check::AdaptiveRouting), Some(reason));
}

#[test]
fn it_is_stored_with_the_routes() {
    let site = Site::new().after(&["adaptive-routing leaf-1-2 1", "unhealthy leaf-1-2 3 4"]);
    let routing = client(&site.sim).run(Routing::read(&site.fabric)).unwrap();
    let back: Routing = serde_json::from_str(&serde_json::to_string(&routing).unwrap()).unwrap();
    assert_eq!(
        (back.adaptive(), back.adaptive().unhealthy_ports().count()),
        (routing.adaptive(), 1)
    );
}
