use crate::lab::Lab;

#[test]
fn reports() {
    let mut lab = Lab::start();
    std::fs::write(lab.path("limits"), "SymbolErrorCounter=100\nPortRcvErrors=17\n").unwrap();
    for flags in [
        "",
        "-r",
        "-c -s PortXmitWait,SymbolErrorCounter",
        "--data",
        "--counters -r",
        "--switch --router",
        "--ca --skip-sl",
        "-D 0,1,7",
        "-r --node-name-map {data}/names.map",
        "--threshold-file limits",
    ] {
        assert!(
            lab.same(&format!("ibqueryerrors {flags}")).stdout.contains("   GUID 0x"),
            "{flags}"
        );
    }
}

#[test]
fn clearing() {
    let mut lab = Lab::start();
    lab.ours("ibqueryerrors -K");
    assert!(lab.theirs("ibqueryerrors").stdout.contains(" 7 ports have errors"));
    lab.ours("ibqueryerrors --ca -k");
    assert!(lab.theirs("ibqueryerrors").stdout.contains(" 6 ports have errors"));
    assert_eq!(lab.ours("ibqueryerrors -k").status, 1);
    assert_eq!(lab.same("ibqueryerrors").status, 0);
}

/// rdma-core's own `-G` hangs on ibsim.
#[test]
fn a_guid_gives_what_its_route_gives() {
    let mut lab = Lab::start();
    let by_route = lab.theirs("ibqueryerrors -r -D 0,1,7").stdout;
    assert_eq!(lab.ours("ibqueryerrors -r -G 0x2c90300a00020").stdout, by_route);
}
