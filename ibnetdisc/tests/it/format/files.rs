//! Loading and saving by path, and the small files that people type.

use std::{fs, io};

use ibnetdisc::format::ibdiscover::{self, Cabling};
use ibnetdisc::format::{self, FormatErrorKind, NameMap};
use ibnetdisc::types::Guid;

#[test]
fn errors_name_the_file() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.topo");
    assert_eq!(
        format::load(&path).unwrap_err().kind(),
        FormatErrorKind::Io(io::ErrorKind::NotFound)
    );
    fs::write(&path, "\n\r\r\nvendid=zz").unwrap();
    let message = format::load(&path).unwrap_err().to_string();
    assert!(message.starts_with(&format!("{}:3: expected a vendor id", path.display())));
}

#[test]
fn a_file_over_the_limit_is_refused_unread() {
    let file = tempfile::NamedTempFile::new().unwrap();
    file.as_file().set_len(format::MAX_FILE_SIZE + 1).unwrap();
    assert_eq!(format::load(file.path()).unwrap_err().kind(), FormatErrorKind::TooLarge);
}

#[test]
fn a_failed_save_leaves_the_old_file_and_nothing_else() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a.topo");
    format::save(&path, |out| out.write_all(b"old")).unwrap();
    let failure = format::save(&path, |out| {
        out.write_all(&[0; 100_000])?;
        Err(io::Error::other("disk full"))
    });
    assert_eq!(failure.unwrap_err().path(), Some(&*path));
    assert_eq!(fs::read(&path).unwrap(), b"old");
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
}

#[test]
fn a_name_map_takes_the_forms_that_people_type() {
    for line in [
        "0x2c90300a00010 \"rack 4\"",
        "\u{feff}# names\r\n  0X0002C90300A00010\track 4  # moved\r\n",
        "0002c90300a00010\"rack 4\"\n0x2c90300a00010 \"second\"",
        "783964685991952 \"rack 4\" since May",
        "[root@admin ~]# cat map\n0x2c90300a00010 \"rack 4\"\nops@admin:~$ \n$ ",
        "0002:c903:00a0:0010 rack 4\n0x99\n",
    ] {
        let names = NameMap::parse(line).unwrap();
        assert_eq!(names.get(Guid::new(0x2c90300a00010)).unwrap(), "rack 4", "{line}");
    }
    for line in ["#\nface 0x12", "#\n0x12 \"open", "#\nleaf 0x12", "#\n0x1 \"a\"b\""] {
        assert_eq!(NameMap::parse(line).unwrap_err().line(), Some(2), "{line}");
    }
}

#[test]
fn ibdiscover_files_take_any_guid_and_name_a_bad_line() {
    let guid = Guid::new(0xb8e9_2403_009c_a838);
    for line in ["b8e92403009ca838|2|\"a|b\"|# c", " 0xB8E92403009CA838 | 2 | \"a|b\"\r\n"] {
        assert_eq!(ibdiscover::parse_map(line).unwrap().get(guid).unwrap(), "a|b");
    }
    assert_eq!(ibdiscover::parse_map("\n12|\"a\"").unwrap_err().line(), Some(2));
    let cabling = Cabling::parse(" 1 | b8e92403009ca838 | 7 | 10 # new\r\n").unwrap();
    let text = super::written(|out| cabling.write(out));
    assert_eq!(text, b"7|10|1|b8e92403009ca838\n1|b8e92403009ca838|7|10\n");
    assert_eq!(Cabling::parse("1|a|2|b\n1|a|2").unwrap_err().line(), Some(2));
}
