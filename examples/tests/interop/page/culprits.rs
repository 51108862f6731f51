//! Each kind of fault on one site: the map marks its culprit, and the culprit lists it.

use std::process::Command;

use ibnetdisc::Fabric;
use ibnetdisc::format::snapshot;
use ibnetdisc::sim::Shape;
use tempfile::TempDir;

use super::browser::Browser;
use super::{DESKTOP, search};

/// Four groups of 8 hosts on four rails. Ports 9 to 16 of `leaf-GROUP-RAIL` lead to the 8 spines.
fn rails() -> Fabric {
    Shape::rail_optimised(32, 4).radix(16).build().unwrap()
}

/// Writes the page of `ibhealth FLAGS` after these changes, which `;` parts.
fn page_of(fabric: &Fabric, changes: &str, flags: &str) -> TempDir {
    let folder = TempDir::new().unwrap();
    snapshot::write(fabric, std::fs::File::create(folder.path().join("site.json")).unwrap())
        .unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_ibsimulate"));
    command.arg("site.json").current_dir(&folder);
    command.args(changes.split(';').filter(|it| !it.is_empty()).flat_map(|it| ["--do", it]));
    command.args(["--", env!("CARGO_BIN_EXE_ibhealth"), "--html", "page.html"]);
    let output = command.args(flags.split_whitespace()).output().unwrap();
    assert!(matches!(output.status.code(), Some(0..=2)), "{changes}: {output:?}");
    folder
}

fn open(fabric: &Fabric, changes: &str, flags: &str) -> (Browser, TempDir) {
    let folder = page_of(fabric, changes, flags);
    (Browser::open(&folder.path().join("page.html"), DESKTOP.0, DESKTOP.1), folder)
}

fn labels(page: &mut Browser, selector: &str) -> Vec<String> {
    serde_json::from_value(page.each(selector, "it.title.split(',')[0]").into()).unwrap()
}

#[test]
fn search_takes_what_the_tools_take_and_survives_a_reload() {
    let (mut page, _folder) =
        open(&rails(), "degrade leaf-2-1 9 1xNDR;set leaf-2-1 9 PortRcvErrors 99", "");
    for (query, found) in [
        ("leaf-2-1/9", "1 switch, 1 cable, 1 cable to touch, 1 finding"),
        ("0x0002c903010007c1", "1 host, 1 adapter, 1 cable, no finding"),
        ("node-25.example.org", "1 host, 4 adapters, 4 cables, no finding"),
        ("node-25/mlx5_3", "1 host, 1 adapter, 1 cable, no finding"),
        ("node-[1-3],node-9", "4 hosts, 16 adapters, 16 cables, 1 finding"),
        ("counter-threshold", "1 check, 1 cable to touch, 1 finding"),
        ("rail 3", "4 switches, 64 cables, no finding"),
        ("spine-1-1", "1 switch, 16 cables, 1 cable to touch, 1 finding"),
    ] {
        assert_eq!(search(&mut page, query), found, "{query}");
    }
    page.click("#findings td .link");
    let before = page.texts("#found h2, #chosen h3");
    page.reload();
    assert_eq!(page.texts("#found h2, #chosen h3"), before);
    assert_eq!(labels(&mut page, ".switch.match"), ["spine-1-1", "leaf-2-1"]);
}

#[test]
fn a_box_with_planes_is_one_switch_that_opens() {
    let xdr =
        Shape::fat_tree(144).speed(ibnetdisc::types::LinkSpeed::XDR).radix(72).build().unwrap();
    let (mut page, _folder) = open(&xdr, "", "");
    let boxes = xdr.chassis().filter(|chassis| chassis.is_switch()).count();
    assert_eq!((page.texts(".switch.box").len(), xdr.switches().count()), (boxes, 4 * boxes));
    page.click(".switch");
    assert!(page.texts("#chosen li")[0].contains("4 planes of 1x XDR"));
    assert_eq!(page.texts("#chosen .labelled .line").len(), 4);
}

#[test]
fn the_work_list_and_the_record_print_alone() {
    let changes = "degrade leaf-2-1 9 1xNDR;traffic leaf-1-1 9 200";
    let (mut page, _folder) = open(&rails(), changes, "--phy --interval 0.2");
    // The dialog cannot open here, so the test prints in its place.
    page.eval("window.print = () => {}");
    let advice = page.texts("#findings td:last-child").remove(0);
    page.click("#print-work");
    let paper = page.print();
    for part in ["warning reseat", &advice, "8 hosts: node-[9-16]"] {
        assert!(paper.contains(part), "{part}: {paper}");
    }
    assert!(!paper.contains("Findings") && !paper.contains("Pod 1"), "{paper}");
}
