//! Every file that people save gets the same treatment.

use std::fs;
use std::path::Path;

use ibnetdisc::format::ibdiscover::{self, Cabling};
use ibnetdisc::format::{self, FormatError, FormatErrorKind, NameMap, Thresholds, text};
use ibnetdisc::types::Guid;

use super::listings::{LINES, LINK_INFO, SUBNET_LIST};

const PROMPTS: [&str; 11] = [
    "[root@admin ~]# cat saved",
    "ops@admin:~/ib$ cat \"saved\" | tee a,b",
    "(base) ops@admin:~$",
    "admin:~ # cat saved",
    "admin:/etc/rdma> cat saved",
    "ops@laptop ib % cat saved",
    "-bash-4.2# cat saved",
    "PS C:\\Users\\ops> type saved",
    "$ cat saved",
    "% cat saved",
    "\x1b]0;ops@admin\x07\x1b[01;32mops@admin\x1b[00m:\x1b[01;34m~\x1b[00m$ cat saved",
];

/// `clean` as terminals and editors leave it.
fn saved_forms(clean: &str) -> Vec<Vec<u8>> {
    let utf16 = |order: fn(u16) -> [u8; 2]| {
        format!("\u{feff}{clean}").encode_utf16().flat_map(order).collect()
    };
    let coloured = format!("\x1b[1m{}\x1b[m", clean.replace('\n', "\x1b[m\x1b[K\n\x1b[31m"));
    let ends = ["\r\n", "\r", "\r\r\n"].map(|end| clean.replace('\n', end));
    let pasted = PROMPTS.map(|prompt| format!("{prompt}\n{clean}\n{prompt}"));
    let texts = [coloured, format!("\u{feff}{clean}")].into_iter().chain(ends).chain(pasted);
    texts.map(Vec::from).chain([utf16(u16::to_le_bytes), utf16(u16::to_be_bytes)]).collect()
}

fn assert_all_forms_agree<T: PartialEq + std::fmt::Debug>(
    clean: &str,
    load: impl Fn(&Path) -> Result<T, FormatError>,
) {
    let file = tempfile::NamedTempFile::new().unwrap();
    let load = |bytes: &[u8]| {
        fs::write(&file, bytes).unwrap();
        load(file.path())
    };
    let expected = load(clean.as_bytes()).unwrap();
    for form in saved_forms(clean) {
        assert_eq!(load(&form).unwrap(), expected, "{}", form.escape_ascii());
    }
    let error = load(b"\x1f\x8b\x08\0\0\0\0\0").unwrap_err().to_string();
    assert!(error.ends_with(": not a text file; unpack it, or save it as UTF-8"), "{error}");
}

#[test]
fn every_reader_takes_every_saved_form() {
    assert_all_forms_agree("0x10\t\"räck 4\"\n0x20 spine\n", |path| NameMap::load(path));
    assert_all_forms_agree("10|2|\"a\"\n20|2|\"b\"\n", |path| ibdiscover::load_map(path));
    assert_all_forms_agree("1|10|2|20\n2|10|3|20\n", |path| Cabling::load(path));
    assert_all_forms_agree("VL15Dropped=2\nPortXmitWait=5\n", |path| Thresholds::load(path));
    let fabric = super::read(super::SAMPLE).unwrap();
    let json = super::written(|out| format::snapshot::write(&fabric, out));
    let listing = super::written(|out| format::ports::write(&fabric, &NameMap::new(), out));
    let texts = [super::SAMPLE, LINK_INFO, LINES, SUBNET_LIST].map(str::as_bytes);
    for saved in texts.into_iter().chain([&json[..], &listing]) {
        let load = |path: &Path| format::load(path).map(|fabric| super::text_of(&fabric));
        assert_all_forms_agree(str::from_utf8(saved).unwrap(), load);
    }
}

#[test]
fn data_that_looks_like_a_prompt_is_kept() {
    for line in [
        "gpu@rack1,1,leaf,2,rack #4",
        "gpu@rack1\t1\tleaf\t2\track #4",
        "0002:c903:00a0:0010 # ask ops@example.org",
        "m_key=$KEY # ops@admin",
        "sh-leaf 1 # uplink",
        "P1 -4x-> MT23108 H-1 P1",
        "fe80::2:c903:10:11 7 # slow",
        "# cat saved",
    ] {
        assert_eq!(text::read(line.as_bytes(), 100).unwrap(), line);
    }
}

#[test]
fn lines_keep_their_numbers_and_a_garbled_name_is_found() {
    let text = text::read(&b"$ cat a\r\r\n# f\xfcr\r\rr\xe4ck\n"[..], 100).unwrap();
    assert_eq!(text, "\n# f\u{fffd}r\n\nr\u{fffd}ck\n");

    let names = NameMap::parse("0x10 \"r\u{fffd}ck\"\n0x20 räck # f\u{fffd}r").unwrap();
    assert_eq!(Vec::from_iter(names.garbled().map(|(guid, _)| guid)), [Guid::new(0x10)]);
}

#[test]
fn an_endless_stream_is_refused_at_the_limit() {
    let error = text::read(std::io::repeat(b'a'), 64 << 10).unwrap_err();
    assert_eq!(error.kind(), FormatErrorKind::TooLarge);
    assert_eq!(error.to_string(), "the file is over the limit of 64 KiB");
    assert_eq!(text::read(&b"abc"[..], 3).unwrap(), "abc");
}
