//! Wireshark's dissector, which shares no table with us, reads our captures.

use std::path::Path;
use std::process::Command;

use crate::lab::Lab;

/// One line for each packet that passes `filter`, with these fields of the InfiniBand dissector.
fn decode(capture: &Path, filter: &str, fields: &[&str]) -> Vec<String> {
    let mut tshark = Command::new("tshark");
    tshark.arg("-r").arg(capture).args(["-Y", filter, "-Tfields", "-Eseparator=/s"]);
    tshark.args(fields.iter().map(|field| format!("-einfiniband.{field}")));
    let output = tshark.output().expect("no tshark; try: apt-get install tshark");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap().lines().map(str::to_owned).collect()
}

#[test]
fn a_directed_route_decodes_without_its_key() {
    let mut lab = Lab::start();
    assert_eq!(lab.ours("ibaddr --pcap dr.pcap -y 0x1122334455667788 -D 0,1,7 5").status, 0);
    let capture = lab.path("dr.pcap");
    let fields = [
        "lrh.vl",
        "lrh.dlid",
        "bth.destqp",
        "mad.method",
        "mad.attributemodifier",
        "smpdirected.hopcount",
        "smplid.mkey",
    ];
    assert_eq!(
        decode(&capture, "infiniband.mad.attributeid == 0x15", &fields),
        [
            "0x0f 65535 0x000000 0x01 0x00000005 0x02 0x0000000000000000",
            "0x0f 65535 0x000000 0x81 0x00000005 0x02 0x0000000000000000"
        ],
    );
    let node = decode(
        &capture,
        "infiniband.nodeinfo.numports == 8",
        &["nodeinfo.nodeguid", "smpdirected.initialpath"],
    );
    assert_eq!(node, [format!("0x0002c90300a00020 {:0<128}", "000107")]);
    assert_eq!(decode(&capture, "_ws.malformed", &["lrh.dlid"]), [""; 0]);
}

#[test]
fn a_path_query_decodes_field_by_field() {
    let mut lab = Lab::start();
    let filters = "--slid 1 --dlid 6 -F 0x12345 -H 9 -T 7 -r 1 -n 3 --pkey 0xffff --sl 2 -M 0x44 -R 0xc3 --pkt_lifetime 0x92";
    lab.ours(&format!("saquery -p --pcap path.pcap --smkey 1 {filters}"));
    let expected = [
        ("deth.q_key", "0x0000000080010000"),
        ("sa.smkey", "0x0000000000000000"),
        ("sa.componentmask", "0x00000000003fbf30"),
        ("pathrecord.slid", "0x0001"),
        ("pathrecord.dlid", "0x0006"),
        ("pathrecord.flowlabel", "0x012345"),
        ("pathrecord.hoplimit", "0x09"),
        ("pathrecord.tclass", "0x07"),
        ("pathrecord.reversible", "0x01"),
        ("pathrecord.numbpath", "0x03"),
        ("pathrecord.p_key", "0xffff"),
        ("pathrecord.sl", "0x0002"),
        ("pathrecord.mtuselector", "0x01"),
        ("pathrecord.mtu", "0x04"),
        ("pathrecord.rateselector", "0x03"),
        ("pathrecord.rate", "0x03"),
        ("pathrecord.packetlifetimeselector", "0x02"),
        ("pathrecord.packetlifetime", "0x12"),
    ];
    let found = decode(
        &lab.path("path.pcap"),
        "infiniband.mad.method == 0x12",
        &expected.map(|(field, _)| field),
    );
    assert_eq!(found, [expected.map(|(_, value)| value).join(" ")]);
}

#[test]
fn a_long_table_decodes_as_segments() {
    let folder = tempfile::tempdir().unwrap();
    let capture = folder.path().join("table.pcap");
    let mut saquery = Command::new(env!("CARGO_BIN_EXE_saquery"));
    saquery.arg(concat!("--sim=", env!("CARGO_MANIFEST_DIR"), "/tests/data/mixed.topo"));
    assert!(saquery.arg("--pcap").arg(&capture).output().unwrap().status.success());
    // Ten node records, 112 bytes apart, take five full segments and 120 bytes of a sixth.
    let fields = ["rmpp.segmentnumber", "rmpp.rmppflags", "rmpp.payloadlength"];
    let segments = decode(&capture, "infiniband.mad.method == 0x92", &fields);
    assert_eq!(segments.len(), 6);
    assert_eq!(segments[0], "0x00000001 0x03 0x000004d8");
    assert_eq!(segments[5], "0x00000006 0x05 0x0000008c");
}
