//! Each kind of fault on one site: the map marks its culprit, and the culprit lists it.

use std::process::Command;

use ibnetdisc::Fabric;
use ibnetdisc::format::snapshot;
use ibnetdisc::sim::Shape;
use ibnetdisc::types::{PhysState, PortState};
use tempfile::TempDir;

use super::browser::Browser;
use super::{DESKTOP, search};

/// Four groups of 8 hosts on four rails. Ports 9 to 16 of `leaf-GROUP-RAIL` lead to the 8 spines.
fn rails() -> Fabric {
    Shape::rail_optimised(32, 4).radix(16).build().unwrap()
}

/// Takes out the cable of each port, as `leaf-2-1/9`, and lays one for each pair, as `a/1=b/2`.
fn recabled(edits: &str) -> Fabric {
    let fabric = rails();
    let mut builder = fabric.clone().into_builder();
    for edit in edits.split(',') {
        let ends = Vec::from_iter(edit.split('=').map(|end| {
            let (name, port) = end.trim().split_once('/').unwrap();
            let node = fabric.nodes().find(|node| node.description().unwrap() == name).unwrap();
            (builder.find(node.guid()).unwrap(), port.parse().unwrap())
        }));
        ends.iter().for_each(|&(node, port)| builder.unlink(node, port).unwrap());
        if let [a, b] = ends[..] {
            builder.link(a, b).unwrap();
            for (node, port) in [a, b] {
                let port = builder.port_mut(node, port).unwrap();
                port.state(PortState::ACTIVE).phys_state(PhysState::LINK_UP);
            }
        }
    }
    builder.build()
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

/// The worst finding must mark a switch whose label starts with `culprit`, and no more than `most`.
#[track_caller]
fn assert_marks(page: &mut Browser, folder: &TempDir, culprit: &str, most: usize, case: &str) {
    page.go(&folder.path().join("page.html"));
    let advice = page.texts("#findings td:last-child").remove(0);
    page.click("#findings td .link");
    let marked = labels(page, ".switch.match");
    let found = marked.iter().find(|label| label.starts_with(culprit));
    assert!(
        found.is_some() && marked.len() <= most,
        "{case}: {marked:?} {:?}",
        page.texts("#findings tr, #chosen")
    );
    page.click(&format!(".switch[title^='{},']", found.unwrap()));
    assert!(page.texts("#findings h2")[0].ends_with(&format!("at {}", found.unwrap())), "{case}");
    assert!(page.texts("#findings td:last-child").contains(&advice), "{case}");
}

/// A change for each of these numbers, with the number in place of `#`.
fn each(change: &str, numbers: impl IntoIterator<Item = u8>) -> String {
    numbers.into_iter().map(|number| change.replace('#', &number.to_string()) + ";").collect()
}

#[test]
fn the_map_marks_the_culprit_of_each_kind_of_fault() {
    let every_leaf = |change: &str| each(&each(change, 1..=4).replace('@', "#"), 1..=4);
    let cleared = every_leaf("set leaf-#-@ 11 LinkDownedCounter 0");
    let cases = [
        ("cut leaf-2-1 12", "", "leaf-2-1", 1),
        (&each("cut leaf-2-1 #", 11..=12), "", "leaf-2-1", 1),
        (&each("cut leaf-2-1 #", [9, 11, 13, 15]), "", "leaf-2-1", 1),
        (&each("cut leaf-2-1 #", 10..=16), "", "leaf-2-1", 1),
        (&every_leaf("cut leaf-#-@ 10"), "", "lost spine", 1),
        (&each("cut leaf-2-# 9;cut leaf-2-# 10", 2..=3), "", "leaf-2-", 2),
        (&each("cut leaf-1-1 #", 9..=16), "", "leaf-1-1", 1),
        ("power-off spine-1-3", "", "lost spine", 1),
        (&each("power-off spine-1-#", [1, 3, 5, 7]), "", "lost spine", 4),
        (&format!("power-off spine-1-3;{cleared}"), "--phy", "lost spine", 1),
        ("power-off leaf-2-3", "", "lost leaf", 1),
        ("power-off leaf-1-2;power-off leaf-4-3", "", "lost leaf", 2),
        (&each("power-off leaf-#-3", 1..=4), "", "lost leaf", 4),
        ("cut leaf-2-2 7", "", "leaf-2-2", 1),
        ("degrade leaf-2-1 9 2xNDR", "", "leaf-2-1", 2),
        (&each("degrade leaf-2-1 # 2xNDR", 9..=16), "", "leaf-2-1", 1),
        ("degrade node-12 mlx5_3 1 2xNDR", "", "leaf-2-4", 1),
        (&each("degrade leaf-2-2 # 2xNDR", 1..=8), "", "leaf-2-2", 1),
        ("silence leaf-1-3", "-t 50", "lost leaf", 1),
        ("silence spine-1-2", "-t 50", "lost spine", 1),
        ("grow leaf-2-1 9 PortRcvErrors 200", "--interval 0.2", "leaf-2-1", 2),
        (&"cut leaf-2-1 11;restore leaf-2-1 11;".repeat(12), "", "leaf-2-1", 2),
        ("bit-errors leaf-2-1 9 1e-10", "--phy", "leaf-2-1", 2),
        ("move-lid node-3 mlx5_0 1 124", "-t 50", "leaf-4-4", 2),
        ("congest node-11 mlx5_2 1 40", "--interval 0.2", "leaf-2-3", 1),
    ];
    let (mut page, _sound) = open(&rails(), "", "");
    for (changes, flags, culprit, most) in cases {
        assert_marks(&mut page, &page_of(&rails(), changes, flags), culprit, most, changes);
    }
    let three_tiers = Shape::fat_tree(64).radix(8).build().unwrap();
    let folder = page_of(&three_tiers, "power-off core-2-1", "");
    assert_marks(&mut page, &folder, "lost core", 1, "a core is off");
}

#[test]
fn the_map_marks_the_culprit_of_each_kind_of_wrong_cabling() {
    let on_its_neighbour = each("leaf-2-1/#", 10..=16).replace(';', ",") + "leaf-2-1/9=leaf-2-2/9";
    let (mut page, _sound) = open(&rails(), "", "");
    for (edits, culprit, most) in [
        ("leaf-2-1/12", "leaf-2-1", 2),
        ("leaf-1-2/9,leaf-2-1/12,leaf-2-4/16,leaf-3-3/10,leaf-4-1/12", "leaf-", 5),
        ("node-12 mlx5_1/1=leaf-2-3/4,node-12 mlx5_2/1=leaf-2-2/4", "leaf-2-", 2),
        ("leaf-2-1/9=spine-1-8/6,leaf-2-2/16=spine-1-1/5", "leaf-2-", 4),
        ("leaf-2-1/9=leaf-2-2/9", "leaf-2-", 2),
        (each("leaf-2-1/#", 9..=16).replace(';', ",").trim_end_matches(','), "lost leaf", 1),
        (&on_its_neighbour, "leaf-2-1", 2),
        ("node-12 mlx5_3/1=spine-1-1/8", "", 2),
    ] {
        assert_marks(&mut page, &page_of(&recabled(edits), "", ""), culprit, most, edits);
    }
}

#[test]
fn a_lost_switch_keeps_its_place_and_its_cables() {
    let (mut page, _folder) = open(&rails(), "silence leaf-2-3", "-t 50");
    let group = "leaf-2-1 rail 1 leaf-2-2 rail 2 lost leaf rail 3 leaf-2-4 rail 4 Rail group 2";
    assert_eq!(page.texts(".group")[1], group);
    assert_eq!(labels(&mut page, ".switch:is(.critical, .warning)"), ["lost leaf"]);
    assert_eq!(page.each("#cables path.absent", "1").len(), 8);
    assert!(search(&mut page, "node-12").ends_with("1 finding"));

    let folder = page_of(&rails(), "power-off spine-1-3;degrade leaf-4-1 9 1xNDR", "");
    page.go(&folder.path().join("page.html"));
    assert_eq!(labels(&mut page, ".switch")[1..4], ["spine-1-2", "lost spine", "spine-1-4"]);
    // The cable of the other finding is dimmed.
    page.click("#findings tr:last-child .link");
    let colours = page.each("#cables path", "getComputedStyle(it).stroke");
    assert!(colours.iter().all(|colour| *colour == colours[0]), "{colours:?}");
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

    page.click("#print-record");
    let paper = page.print();
    let idle = "511 of 512 ports sent less than 1%";
    for part in ["From 20", "To 20", idle, "Firmware", "Symbol errors", "dBm", "For the vendor"] {
        assert!(paper.contains(part), "{part}: {paper}");
    }
    assert!(!paper.contains("Work list"), "{paper}");
    assert!(page.shows("#print-record") && page.texts("#record details[open]").is_empty());
}
