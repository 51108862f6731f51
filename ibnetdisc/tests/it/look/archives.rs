//! Folders and archives: of ibdiagnet2's files, and bundles.

use std::fs;
use std::io::{Cursor, Write};
use std::path::Path;

use flate2::Compression;
use flate2::write::GzEncoder;
use ibnetdisc::Survey;
use ibnetdisc::format::FormatErrorKind;
use ibnetdisc::health::{Check, Verdict};
use ibnetdisc::look::{Look, Source};
use ibnetdisc::sim::Simulator;

use super::bytes_of;
use super::ibdiagnet::{DATABASE, NET_DUMP};
use crate::fabrics::client;

type Files<'a> = [(&'a str, &'a [u8])];

/// The routes of the sample, but its spine drops what is for LID 7.
fn tables() -> String {
    let mut text = "# This file is made up.\n".to_owned();
    for (switch, exits) in [
        (0x10, [0, 1, 1, 2, 3, 3, 255]),
        (0x20, [3, 0, 1, 2, 3, 3, 4]),
        (0x50, [3, 3, 3, 4, 0, 1, 2]),
    ] {
        text += &format!("osm_ucast_mgr_dump_ucast_routes: Switch 0xa088c203000000{switch:x}\n");
        text += "PLFT_NUM: 0\nLID    : Port : Hops : Optimal\n";
        for (lid, exit) in (1..).zip(exits) {
            text += &match exit {
                255 => format!("{lid:#06x} : UNREACHABLE\n"),
                _ => format!("{lid:#06x} : {exit:03}  : 00   : yes\n"),
            };
        }
        text += "\n";
    }
    text
}

fn tar(files: &Files<'_>) -> Vec<u8> {
    let mut archive = tar::Builder::new(Vec::new());
    for (name, content) in files {
        let mut header = tar::Header::new_gnu();
        header.set_size(content.len() as u64);
        archive.append_data(&mut header, name, *content).unwrap();
    }
    archive.into_inner().unwrap()
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut packer = GzEncoder::new(Vec::new(), Compression::fast());
    packer.write_all(bytes).unwrap();
    packer.finish().unwrap()
}

fn zip(files: &Files<'_>) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in files {
        archive.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
        archive.write_all(content).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

/// Hands over the files as a folder and as each kind of archive.
fn in_each_form(files: &Files<'_>, check: impl Fn(&Path)) {
    let scratch = tempfile::tempdir().unwrap();
    for (name, content) in files {
        let path = scratch.path().join("folder").join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }
    check(&scratch.path().join("folder"));
    for (name, bytes) in
        [("a.tar", tar(files)), ("a.tgz", gzip(&tar(files))), ("a.zip", zip(files))]
    {
        fs::write(scratch.path().join(name), bytes).unwrap();
        check(&scratch.path().join(name));
    }
    assert_eq!(fs::read_dir(scratch.path()).unwrap().count(), 4);
}

#[test]
fn the_tables_beside_a_database_are_judged_with_it() {
    let tables = tables();
    let files: &Files<'_> = &[
        ("ibdiagnet2/ibdiagnet2.fdbs", tables.as_bytes()),
        ("ibdiagnet2/ibdiagnet2.mcfdbs", b"# no groups\n\n"),
        ("ibdiagnet2/ibdiagnet2.lst", b"{ damaged, and not needed"),
        ("ibdiagnet2/._ibdiagnet2.db_csv", b"\0\x05\x16\x07"),
        ("ibdiagnet2/ibdiagnet2.db_csv", DATABASE.as_bytes()),
        ("ibdiagnet2/ibdiagnet2.net_dump", NET_DUMP.as_bytes()),
    ];
    in_each_form(files, |path| {
        let look = Look::load(path).unwrap();
        assert_eq!((look.source(), Vec::from_iter(look.warnings())), (Source::Ibdiagnet, vec![]));
        let report = look.checkup().run();
        assert!(
            report.findings().iter().any(|it| it.check() == Check::RouteUnreachable),
            "{report}"
        );
    });
    assert!(Look::read(&zip(files)[..]).unwrap().observation().routing().is_some());
}

#[test]
fn damaged_tables_lose_nothing_else_and_do_not_pass() {
    let sound = DATABASE.replace(",16,19,19,", ",2,19,19,").replace(",4321,", ",0,");
    let tables = tables().replace("0x0003 : 001", "0x0003 : 0x1z");
    let files: &Files<'_> = &[
        ("ibdiagnet2.db_csv.gz", &gzip(sound.as_bytes())),
        ("ibdiagnet2.fdbs", tables.as_bytes()),
    ];
    in_each_form(files, |path| {
        let look = Look::load(path).unwrap();
        assert!(look.warnings().any(|it| it.contains("ibdiagnet2.fdbs:7: ")));
        assert_eq!(look.checkup().run().verdict(), Verdict::Unknown);
    });
}

#[test]
fn of_several_runs_one_has_to_be_chosen() {
    let files: &Files<'_> = &[
        ("monday/ibdiagnet2.db_csv", DATABASE.as_bytes()),
        ("friday/ibdiagnet2.net_dump", NET_DUMP.as_bytes()),
    ];
    in_each_form(files, |path| {
        let error = Look::load(path).unwrap_err().to_string();
        assert!(error.contains(&format!("one of {}/friday, ", path.display())), "{error}");
        let switches = |day| Look::load(path.join(day)).unwrap().fabric().switches().count();
        assert_eq!(["monday", "friday"].map(switches), [3, 2]);
    });
}

#[test]
fn a_bundle_gives_its_first_subnet_and_names_the_others() {
    let look = Look::new(client(&Simulator::demo()).run(Survey::new()).unwrap());
    let snapshot = include_bytes!("../../data/snapshot-v1.json");
    let files: &Files<'_> = &[
        ("ibcollect/files/var/log/opensm.fdbs", b"not read"),
        ("ibcollect/subnets/1/look.json.gz", &bytes_of(&look)),
        ("ibcollect/subnets/1/fabric.json", snapshot),
        ("ibcollect/subnets/2/fabric.json", snapshot),
    ];
    in_each_form(files, |path| {
        let first = Look::load(path).unwrap();
        assert_eq!(first.source(), Source::Survey);
        let other = path.join("ibcollect/subnets/2");
        assert!(first.warnings().any(|it| it.ends_with(other.to_str().unwrap())));
        assert_eq!(Look::load(other).unwrap().source(), Source::Topology);
    });
}

#[test]
fn an_archive_that_is_cut_short_is_refused() {
    let tables = tables();
    let files: &Files<'_> =
        &[("ibdiagnet2.db_csv", DATABASE.as_bytes()), ("ibdiagnet2.fdbs", tables.as_bytes())];
    let whole = tar(files);
    for length in (256..whole.len() - 1024 + 1).step_by(256) {
        assert!(Look::read(&whole[..length]).is_err(), "{length}");
    }
    for packed in [gzip(&whole), zip(files)] {
        for length in (0..packed.len()).rev().step_by(53) {
            assert!(Look::read(&packed[..length]).is_err(), "{length}");
        }
    }
}

#[test]
fn what_is_too_large_or_packed_otherwise_is_refused_at_once() {
    let mut header = tar::Header::new_gnu();
    header.set_path("ibdiagnet2.db_csv").unwrap();
    header.set_size(5 << 30);
    header.set_cksum();
    assert_eq!(Look::read(&header.as_bytes()[..]).unwrap_err().kind(), FormatErrorKind::TooLarge);
    let error = Look::read(&b"\xfd7zXZ\0\0\x04"[..]).unwrap_err().to_string();
    assert_eq!(error, "only gzip and zip are unpacked; run `xz -d` on it first");
    assert_eq!(
        Look::read(&tar(&[("notes.txt", b"")])[..]).unwrap_err().kind(),
        FormatErrorKind::NoNodes
    );
}
