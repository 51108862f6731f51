//! The page of `ibhealth` in Chromium, used as an operator would.

mod browser;
mod culprits;

use std::collections::BTreeMap;
use std::fs;
use std::process::Command;

use serde_json::json;
use tempfile::TempDir;

use self::browser::Browser;

const AWKWARD: &str = "=1+1</script><img/src=x>&lt;'y'";
const DESKTOP: (u32, u32) = (1280, 800);
const PHONE: (u32, u32) = (390, 740);

/// Three groups of 12 hosts on four rails, so 12 leaves, under four spines. Each cable is the
/// name and port of its ends, and its width and speed.
fn cables() -> Vec<([(String, u32); 2], &'static str)> {
    let mut cables = Vec::new();
    for leaf in 0..12 {
        let name = format!("MF0;leaf-{}:MQM8700/U1", leaf + 1);
        for port in 1..=12 {
            let adapter = format!("gpu{} mlx5_{}", leaf / 4 * 12 + port, leaf % 4);
            cables.push(([(name.clone(), port), (adapter, 1)], "4xHDR"));
        }
        for spine in 1..=4 {
            let spine_end = (format!("hall-2-row-14-rack-07-spine-{spine}"), leaf + 1);
            cables.push(([(name.clone(), 12 + spine), spine_end], "4xHDR"));
        }
    }
    cables
}

/// Every GUID has a 9 in it. A node keeps its GUID whichever cables there are.
fn topology(cables: &[([(String, u32); 2], &str)]) -> String {
    let all: Vec<_> = self::cables().into_iter().flat_map(|(ends, _)| ends).collect();
    let id = |name: &str| {
        let index = all.iter().position(|(known, _)| known == name).unwrap();
        let kind = if name.starts_with("gpu") { 'H' } else { 'S' };
        format!("\"{kind}-0002c903{index:07x}0\"")
    };
    let mut nodes: BTreeMap<&str, String> = BTreeMap::new();
    for ([a, b], mode) in cables {
        for ((name, port), (peer, peer_port)) in [(a, b), (b, a)] {
            let line = format!("[{port}] {}[{peer_port}] # \"{peer}\" {mode}\n", id(peer));
            nodes.entry(name).or_default().push_str(&line);
        }
    }
    let nodes = nodes.into_iter().map(|(name, ports)| {
        let kind = if name.starts_with("gpu") { "Ca 1" } else { "Switch 20" };
        format!("{kind} {} # \"{name}\"\n{ports}\n", id(name))
    });
    nodes.collect()
}

/// The page of `ibhealth FLAGS`, in a folder with these files.
fn open(files: &[(&str, String)], flags: &str, (width, height): (u32, u32)) -> Browser {
    let folder = TempDir::new().unwrap();
    for (name, text) in files {
        fs::write(folder.path().join(name), text).unwrap();
    }
    let mut command = Command::new(env!("CARGO_BIN_EXE_ibhealth"));
    command.args(flags.split(' ')).args(["--html", "page.html"]).current_dir(&folder);
    let output = command.output().unwrap();
    assert!(matches!(output.status.code(), Some(1 | 2)), "{output:?}");
    Browser::open(&folder.path().join("page.html"), width, height)
}

/// The fabric without the cable from port 14 of leaf-11 to the second spine.
fn lacking_an_uplink(size: (u32, u32)) -> Browser {
    let mut cables = cables();
    cables.retain(|([(leaf, port), _], _)| !(leaf.contains("leaf-11") && *port == 14));
    open(&[("fabric.topo", topology(&cables))], "--load-cache fabric.topo", size)
}

/// Gives what the page says of the search, which must be in view.
#[track_caller]
fn search(page: &mut Browser, query: &str) -> String {
    page.click("#search");
    page.press("Control+a");
    page.write(query);
    assert!(page.shows("#found h2"));
    let heading = page.texts("#found h2").remove(0);
    heading.split_once("”: ").unwrap().1.to_owned()
}

fn focus(page: &mut Browser) -> String {
    let name =
        page.eval("{ const it = document.activeElement; it.title || it.id || it.innerText }");
    name.as_str().unwrap().split(',').next().unwrap().to_owned()
}

#[test]
fn search_counts_and_lists_what_it_finds() {
    let page = &mut lacking_an_uplink(DESKTOP);
    // Not gpu30 to gpu36.
    assert_eq!(search(page, "GPU3"), "1 host, 4 adapters, 4 cables, no finding");
    let leaves = [1, 2, 3, 4].map(|leaf| format!("leaf-{leaf} port 3 rail {leaf}"));
    assert_eq!(page.texts("#found td:nth-child(2)"), leaves);
    assert_eq!(
        page.each(".switch.match", "it.title.split(',')[0]"),
        ["leaf-1", "leaf-2", "leaf-3", "leaf-4"]
    );
    assert!(search(page, "gp").starts_with("36 hosts, 144 adapters"));
    assert_eq!(search(page, "gpu99"), "no match");
    assert_eq!(search(page, "(["), "no match");
    assert_eq!(page.texts("#findings h2"), ["Findings 0 of 1, matching “([”"]);

    assert_eq!(search(page, "leaf-3 port 9"), "1 switch, 1 cable, no finding");
    assert!(page.texts("#found td")[1].starts_with("gpu9 mlx5_2 port 1"));
    assert_eq!(search(page, "leaf-11 port 9"), "1 switch, 1 cable, no finding");
    assert_eq!(search(page, "leaf-11 port 14"), "1 switch, 1 cable, 1 cable to touch, 1 finding");
    assert_eq!(search(page, "leaf-1 port 20"), "1 switch, no cable at that port, no finding");
    assert_eq!(search(page, "c9"), "no match");
    for guid in ["0x0002c90300000010", "0002:C903:0000:0010"] {
        assert_eq!(search(page, guid), "1 host, 1 adapter, 1 cable, no finding");
    }

    assert_eq!(search(page, "missing-uplink"), "1 check, 1 cable to touch, 1 finding");
    assert_eq!(search(page, "self-cable"), "1 check, no finding");
    assert_eq!(page.texts("#found dl"), ["Passed self-cable"]);
}

#[test]
fn the_keyboard_reaches_the_map_and_comes_back() {
    let page = &mut lacking_an_uplink(DESKTOP);
    page.press("Tab Tab Tab Tab");
    assert_eq!(focus(page), "hall-2-row-14-rack-07-spine-1");
    page.press("ArrowDown");
    assert!(focus(page).starts_with("leaf-"));
    page.press("ArrowUp ArrowLeft ArrowLeft ArrowLeft ArrowRight Enter");
    assert_eq!(focus(page), "hall-2-row-14-rack-07-spine-2");
    let ports = page.texts("#chosen li");
    assert_eq!(ports[9..11], ["10 leaf-10 port 14 4x HDR", "11 leaf-11 port 14 missing warning"]);

    let width = |page: &mut Browser| page.eval("document.activeElement.offsetWidth").as_u64();
    let near = width(page);
    page.press("- - -");
    assert!(width(page) < near);
    page.press("+ + + Escape");
    assert_eq!((width(page), focus(page)), (near, "hall-2-row-14-rack-07-spine-2".into()));

    // One Tab leaves the map.
    page.press("Tab");
    assert_eq!(focus(page), "Show on map");
    page.press("Enter");
    assert_eq!(focus(page), "leaf-11");
    assert!(page.shows(".switch.match, #chosen p"));
    page.press("Escape");
    assert_eq!(focus(page), "Show on map");
    page.press("/");
    assert_eq!((focus(page), page.eval("search.value")), ("search".into(), json!("")));
}

#[test]
fn the_map_shows_rails_and_missing_cables_and_hides_no_switch() {
    let page = &mut lacking_an_uplink(DESKTOP);
    let group = "leaf-9 rail 1 leaf-10 rail 2 leaf-11 rail 3 leaf-12 rail 4 Rail group 3";
    assert_eq!(page.texts(".group")[2], group);
    assert_eq!(page.texts(".switch")[3], "hall-2-row-14-rack-07-spine-4");
    let is_cut = "it.scrollWidth > it.clientWidth";
    assert_eq!(page.each(".switch", is_cut), [false; 16]);
    for _ in 0..4 {
        assert!(page.shows(".switch"));
        assert_eq!(page.each("path.absent.warning", "it.getTotalLength() > 0"), [true]);
        // Wherever a line runs, the pointer gets to what is under it.
        let is_hit = "{ const { x, y } = it.getPointAtLength(it.getTotalLength() / 2).matrixTransform(it.getScreenCTM());
            return document.elementFromPoint(x, y) === it }";
        assert!(!page.each("path", is_hit).contains(&json!(true)));
        page.click("#zoom-out");
    }
}

#[test]
fn a_printout_and_a_copy_are_whole() {
    let mut slow = cables();
    slow.retain(|([(leaf, port), _], _)| !(leaf.contains("leaf-11") && *port == 14));
    slow.iter_mut().filter(|([(_, port), _], _)| *port <= 12).for_each(|cable| cable.1 = "4xEDR");
    let files = [("now.topo", topology(&slow)), ("then.topo", topology(&cables()))];
    let page = &mut open(&files, "--load-cache now.topo --expect then.topo", DESKTOP);
    assert_eq!(page.texts("#findings .fold:not([hidden])"), ["3 of 144 shown. Show all"]);

    page.click("#copy");
    let copy = page.paste();
    let rows: Vec<Vec<_>> = copy.lines().map(|row| row.split('\t').take(9).collect()).collect();
    assert_eq!(rows.len(), 1 + 145);
    assert_eq!(rows[1][..5], ["connect", "", "", "", ""]);
    assert!(rows[1].contains(&"leaf-11") && rows[1].contains(&"hall-2-row-14-rack-07-spine-2"));

    page.click(".switch[title^='leaf-3,']");
    let paper = page.print();
    assert!(paper.contains("Findings 1 of 2, at leaf-3"));
    assert!(
        paper
            .contains("Not complete: only what is at leaf-3 is here. That hides 1 finding and 133")
    );
    page.press("Control+a Control+c");
    assert!(page.paste().contains("\n9 gpu9 mlx5_2 port 1 4x EDR"));
    page.press("Escape");

    let paper = page.print();
    let (top, lists) = paper.split_once("Findings 2").unwrap();
    let (findings, work) = lists.split_once("Work list 145").unwrap();
    assert!(top.contains("now.topo (last changed") && top.contains("then.topo (last changed"));
    for leaf in 1..=12 {
        assert!(paper.contains(&format!("leaf-{leaf} rail")), "leaf-{leaf} is not on the map");
    }
    for adapter in (0..144).map(|n| format!("gpu{} mlx5_{} port 1", n / 4 + 1, n % 4)) {
        assert!(findings.contains(&adapter) && work.contains(&adapter), "{adapter}");
    }
    assert!(!paper.contains("shown"));

    // Printing leaves the lists folded.
    assert_eq!(page.texts("#findings .fold:not([hidden])"), ["3 of 144 shown. Show all"]);

    search(page, "slower-than-expected");
    page.click("#findings h2");
    page.press("Control+a Control+c");
    assert!(page.paste().matches("mlx5_").count() >= 2 * 144);
}

#[test]
fn a_phone_shows_the_advice_and_the_chosen_fault() {
    let page = &mut lacking_an_uplink(PHONE);
    assert!(page.each("header", "it.offsetHeight")[0].as_u64() < Some(u64::from(PHONE.1) / 7));
    let is_wider = "it.getBoundingClientRect().right > innerWidth";
    for _ in 0..4 {
        page.click("#zoom-in");
        assert!(!page.each("main *", is_wider).contains(&json!(true)));
    }
    page.click("#findings td:last-child");
    assert!(page.shows("#findings td") && !page.shows("header"));
    page.click("#findings td .link");
    assert_eq!(page.texts(".switch.match"), ["leaf-11 rail 3"]);
    assert!(page.shows(".switch.match, #chosen p"));
    page.click("#chosen .link");
    assert!(page.shows("#findings td .link"));
}

#[test]
fn text_is_legible_and_a_description_stays_text() {
    let names = format!("0x0002c90300a00030 \"{AWKWARD}\"\n");
    let page = &mut open(&[("<b>.map", names)], "--sim --node-name-map <b>.map", DESKTOP);
    assert!(search(page, AWKWARD).starts_with("1 switch, 11 cables"));
    page.click(".switch.match");
    for part in
        ["#found .link", ".switch.match", "#chosen h3", "#findings td + td", "#work td + td"]
    {
        assert!(page.texts(part)[0].contains(AWKWARD), "{part}");
    }
    assert!(page.texts("img, #plain").is_empty());
    let sources = page.texts("#sources span");
    assert!(sources[1].starts_with("Data taken 20") && sources[2].starts_with("Names <b>.map"));
    assert!(!page.texts("#checks")[0].contains("no subnet manager is master"));
    page.click("#copy");
    assert!(page.paste().contains(&format!("\t'{AWKWARD}\t")));

    let contrast = r"{
        const light = (colour) => colour.match(/\d+/g).slice(0, 3).map((part) => part / 255)
            .map((part) => (part <= 0.04045 ? part / 12.92 : ((part + 0.055) / 1.055) ** 2.4))
            .reduce((sum, part, index) => sum + part * [0.2126, 0.7152, 0.0722][index], 0.05);
        let back = it;
        while (getComputedStyle(back).backgroundColor.startsWith('rgba')) back = back.parentNode;
        const ratio = light(getComputedStyle(it).color) / light(getComputedStyle(back).backgroundColor);
        return it.innerText && Math.max(ratio, 1 / ratio) < 4.5 ? it.outerHTML : null }";
    for scheme in ["light", "dark"] {
        let features = json!({"features": [{"name": "prefers-color-scheme", "value": scheme}]});
        page.call("Emulation.setEmulatedMedia", features);
        let faint = page.each("main *", contrast).into_iter().find(|it| !it.is_null());
        assert_eq!(faint, None, "{scheme}");
    }
}
