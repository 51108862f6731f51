use ibnetdisc::format::FormatErrorKind;
use ibnetdisc::health::Verdict;
use ibnetdisc::plan::{Expected, Plan};

use super::{HEADER, assert_findings, checkup, fabric, plan, tasks};

const FOUND: &str = "leaf-1,1,gpu-1 mlx5_0,1\nleaf-1,6,spine-1,1";
const MOVE: &str = "move leaf-1 port 6 <-> spine-1 port 1 to leaf-1 port 5 <-> spine-1 port 1";

#[track_caller]
fn assert_reads(text: &str, line_of_uplink: usize) {
    let plan = Plan::parse(text).unwrap();
    let report = checkup(&fabric(FOUND)).plan(&plan).run();
    assert_eq!((plan.len(), tasks(&report)), (2, vec![MOVE.to_owned()]), "{text}");
    assert_eq!(report.work_list().tasks()[0].row().unwrap().line(), line_of_uplink, "{text}");
}

fn refusal(text: &str) -> String {
    Plan::parse(text).unwrap_err().to_string()
}

#[test]
fn a_sheet_reads_however_it_was_saved() {
    let clean = format!("{HEADER}\nleaf-1,1,gpu-1 mlx5_0,1\nleaf-1,5,spine-1,1\n");
    assert_reads(&clean, 3);
    assert_reads(&clean.replace(',', ";").replace('\n', "\r\n"), 3);
    assert_reads(&clean.replace(',', "\t").to_uppercase(), 3);
    assert_reads(&clean.replace(',', " , ").replace('\n', "\n\n,,,\n"), 7);
    assert_reads(
        &format!("\u{feff}sep=,\n\"Hall 2, as ordered\",,\n\n#Fields:{clean}Total,,,\n"),
        6,
    );
    assert_reads(&format!("{clean}# leaf-1,9,gone,1\nleaf-1,9,,\nleaf-1,10,spare,\n{clean}"), 3);
    assert_reads(
        "Note,to_port,To,From device,Port (from)\n\"two\nlines\",1.0,gpu-1,leaf-1,1\n,1,spine-1,leaf-1,5",
        4,
    );
}

#[test]
fn the_plans_of_ibdiagnet_and_of_ibsim_read_alike() {
    let ibdiagnet = "# hall 2\nMQM8700 leaf-1 CFG: main=4x\n  P1 -> HCA gpu-1 U1/P1\n\
                     \tP5 -4x-50G-> MQM8700 spine-1 P1 # long\n\nMQM8700 spine-1\n P1 -> MQM8700 leaf-1 P5";
    assert_reads(ibdiagnet, 4);
    let ibsim = "Switch 40 \"sw\" # \"leaf-1\"\n[1] \"gpu-1 mlx5_0\"[1]\n[5] \"spine-1\"[1]\n\n\
                 Switch 40 \"spine-1\"\n[1] \"sw\"[5]\n";
    assert_reads(ibsim, 3);
}

#[test]
fn a_planned_rate_is_a_minimum() {
    let report = |rate: &str| {
        let plan =
            Plan::parse(&format!("SW leaf-1\nP1 -{rate}-> HCA gpu-1 P1\nP6 -> SW spine-1 P1"));
        checkup(&fabric(FOUND)).plan(&plan.unwrap()).run()
    };
    assert_findings(
        &report("4x-100G"),
        &["runs at 4x HDR (200 Gb/s); 4x NDR is planned; planned at line 2"],
    );
    assert_eq!(report("4x-25G").verdict(), Verdict::Healthy);
}

#[test]
fn a_port_has_one_cable_even_across_files() {
    let twice = "leaf-1,1,gpu-1,mlx5_0\nGPU-1 mlx5_0,1,MF0;leaf-1:MQM8700/U1,Port 1\n";
    assert_eq!(Plan::parse(&format!("{HEADER}\n{}", twice)).unwrap().len(), 1);
    assert_eq!(
        refusal(&format!("{HEADER}\n{twice}Leaf-1,P1,gpu-2,mlx5_0")),
        "line 4: Leaf-1 port 1 is planned for two cables: to gpu-2 mlx5_0 here, and to gpu-1 \
         mlx5_0 at line 2"
    );
    assert!(plan(twice).join(plan("leaf-1,1,gpu-1,mlx5_1")).is_err());
    assert_eq!(plan(twice).join(plan("leaf-1,2,gpu-1,mlx5_1")).unwrap().len(), 2);
}

#[test]
fn damage_is_refused_with_its_line_and_cause() {
    for (rows, cause) in [
        ("leaf-1,seven,gpu-1,1", "line 2: expected a port such as"),
        ("leaf-1,0,gpu-1,1", "line 2: expected a port such as"),
        ("leaf-1,300,gpu-1,1", "line 2: expected a port such as"),
        ("leaf-1,1-4,gpu-1,1", "line 2: expected a port such as"),
        ("\nleaf-1,1/4/2002,gpu-1,1", "turns 1/4/2 into a date"),
        ("leaf-1,04-Jan,gpu-1,1", "turns 1/4/2 into a date"),
        ("leaf-1,1,gpu-1,1\n,2,gpu-2,1", "line 3: a port has no device"),
        ("leaf-1,1,gpu-1,1\nleaf-1,2", "line 3: the row ends before"),
        ("leaf-1,1,gpu-1,1,\"3 m\nleaf-1,2,gpu-2,1,5 m", "line 2: a quote opens here"),
        ("", "the plan lists no cable"),
    ] {
        let message = refusal(&format!("{HEADER}\n{rows}"));
        assert!(message.contains(cause), "{message}");
    }
    for (text, cause) in [
        ("StartDevice,EndDevice,EndPort\na,b,1", "line 1: the header has no StartPort column"),
        ("Start Port,Source Port,StartDevice,EndDevice,EndPort", "both `Start Port` and"),
        ("leaf-1,1,gpu-1,1", "a plan needs a header such as"),
        ("SW leaf-1\nP1 -> HCA gpu-1 P1\nP2 -> HCA gpu-2", "line 3: expected `PORT -> TYPE"),
        ("SW leaf-1\nP1 -4x-7G-> HCA gpu-1 P1", "line 2: expected a width or a speed"),
        ("P1 -> HCA gpu-1 P1", "line 1: a cable comes before"),
    ] {
        assert!(refusal(text).contains(cause), "{}", refusal(text));
    }
}

#[test]
fn a_file_is_a_saved_fabric_only_if_it_has_guids() {
    let folder = tempfile::tempdir().unwrap();
    let load = |text: &str| {
        let path = folder.path().join("expected");
        std::fs::write(&path, text).unwrap();
        Expected::load(path)
    };
    assert!(matches!(load("Switch 8 \"S-0002c90300a00010\""), Ok(Expected::Fabric(_))));
    assert!(matches!(load("Switch 8 \"leaf\"\n[1] \"host\"[1]"), Ok(Expected::Plan(_))));
    assert!(matches!(load(&format!("{HEADER}\n0x10,1,0x20,1")), Ok(Expected::Plan(_))));
    assert_eq!(load("Dear all,").unwrap_err().kind(), FormatErrorKind::NoNodes);
    let error = load(&format!("{HEADER}\na,1,b,1\na,1,c,1")).unwrap_err();
    assert!(error.to_string().ends_with("expected:2") && error.line() == Some(3), "{error}");
}
