use crate::lab::Lab;

#[test]
fn every_flag_prints_as_in_the_c_tool() {
    let mut lab = Lab::start();
    for flags in [
        "",
        "5",
        "0xb",
        "11 5",
        "-g",
        "-l 5",
        "-L 11",
        "-g -L 3",
        "-l -L 3",
        "-D 0",
        "-D 0,1,7",
        "-G 0x2c90300100022",
        "-G 783964676554786",
        "-s 1 -G 0x11750000700051",
        "--Lid_show 7",
    ] {
        assert_eq!(lab.same(&format!("ibaddr {flags}")).status, 0, "{flags}");
    }
    for flags in
        ["0", "999", "0xc000", "nobody", "-G 0x1234", "-D 0,1,4", "-s 5 -G 0x2c90300100022"]
    {
        assert_eq!(lab.same(&format!("ibaddr {flags}")).status, 255, "{flags}");
    }
}

#[test]
fn opensm_resolves_gids_and_descriptions() {
    let mut lab = Lab::start();
    let expected = lab.theirs("ibaddr 6").stdout;
    for address in ["fe80::11:7500:70:51", "'slow-1 qib0'", "-G 0011:7500:0070:0051"] {
        assert_eq!(lab.ours(&format!("ibaddr {address}")).stdout, expected, "{address}");
    }
}
