//! `ibhealth` with plans by name, and its work list.

use crate::scratch::Scratch;

const FOUND: &str = "Switch 40 \"MF0;leaf-1:MQM8700/U1\"\n[1] \"gpu-1 mlx5_0\"[1]\n\
                     [5] \"spine-2\"[1]\n[6] \"spine-1\"[1]\n\nCa 1 \"gpu-1 mlx5_0\"\n\n\
                     Switch 40 \"spine-1\"\n\nSwitch 40 \"spine-2\"\n";
const HOSTS: &str = "Hall 2\r\nStart Device;Start Port;End Device;End Port;Length\r\n\
                     GPU-1;mlx5_0;LEAF-1;Port 1;3 m\r\nGPU-2;mlx5_0;LEAF-1;Port 2;5 m\r\n";
const UPLINKS: &str = "MQM8700 leaf-1\n P5 -> MQM8700 spine-1 P1\n P6 -> MQM8700 spine-2 P1\n";

fn site() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("found.topo", FOUND);
    scratch.write("hosts.csv", HOSTS);
    scratch.write("uplinks.topo", UPLINKS);
    scratch
}

#[test]
fn several_plans_give_one_work_list() {
    let scratch = site();
    for plans in ["hosts.csv uplinks.topo", "hosts.csv --expect uplinks.topo"] {
        let line = format!("ibhealth --load-cache found.topo --expect {plans} --worklist work.csv");
        let (screen, _) = scratch.exits(2, &line);
        assert!(screen.contains("planned at hosts.csv:4 (Length: 5 m)"), "{screen}");
        let work = scratch.read("work.csv");
        let mut rows: Vec<_> = work
            .lines()
            .skip(1)
            .map(|row| Vec::from_iter(row.split(',').take(9)).join(","))
            .collect();
        rows.sort();
        assert_eq!(
            rows,
            [
                "connect,,,,,GPU-2 mlx5_0,,leaf-1,2",
                "move,leaf-1,5,spine-2,1,leaf-1,6,spine-2,1",
                "move,leaf-1,6,spine-1,1,leaf-1,5,spine-1,1",
            ]
        );
    }
}

#[test]
fn bad_cables_are_listed_without_a_plan() {
    let scratch = Scratch::new();
    scratch.exits(1, "ibhealth --sim --worklist work.csv");
    let work = scratch.read("work.csv");
    assert!(work.lines().any(|row| row.starts_with("reseat,") && row.contains(",gpu-3 mlx5_2,1,")));
}

#[test]
fn a_work_list_replaces_no_plan_and_costs_no_report() {
    let scratch = site();
    let check = "ibhealth --load-cache found.topo --expect hosts.csv --worklist";
    let (_, errors) = scratch.exits(3, &format!("{check} ./hosts.csv"));
    assert!(errors.contains("also the file of") && scratch.read("hosts.csv") == HOSTS, "{errors}");
    let (screen, errors) = scratch.exits(3, &format!("{check} absent/work.csv"));
    assert!(screen.starts_with("CRITICAL") && errors.contains("absent/work.csv"), "{errors}");
}

#[test]
fn a_rate_may_be_expected_of_a_whole_fabric_and_stays_in_its_saved_look() {
    let scratch = Scratch::new();
    let is_too_slow = |line: &str| scratch.exits(1, line).0.contains("800 Gb/s is expected");
    assert!(is_too_slow("ibhealth --sim --expect-rate 800 --save look"));
    assert!(is_too_slow("ibhealth --load-cache look"));
    assert!(!scratch.exits(1, "ibhealth --sim --expect-rate 25").0.contains("is expected"));
}
