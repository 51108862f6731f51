//! What a save does to the file that was there.
#![cfg(target_os = "linux")]

use std::fs::{self, File, Permissions};
use std::io::{self, Write};
use std::os::fd::AsRawFd;
use std::os::unix::fs::{MetadataExt, PermissionsExt, chown, symlink};

use ibnetdisc::format::{self, FormatErrorKind, NameMap, cache, ports, snapshot};

use super::random::{Flaws, discovered};
use super::{SAMPLE, listings, written};

#[test]
fn a_save_keeps_links_permissions_owner_and_group() {
    let folder = tempfile::tempdir().unwrap();
    let (target, link) = (folder.path().join("target"), folder.path().join("link"));
    symlink("target", &link).unwrap();
    format::save(&link, |out| out.write_all(b"old")).unwrap();
    fs::set_permissions(&target, Permissions::from_mode(0o640)).unwrap();
    // Only root can give a file away. For others, the file stays their own.
    if target.metadata().unwrap().uid() == 0 {
        chown(&target, Some(12), Some(34)).unwrap();
    }
    let access = || target.metadata().map(|it| (it.mode(), it.uid(), it.gid())).unwrap();
    let before = access();
    format::save(&link, |out| out.write_all(b"new")).unwrap();
    assert_eq!((fs::read(&target).unwrap(), access()), (b"new".to_vec(), before));
    assert!(link.is_symlink());
}

#[test]
fn a_save_lets_nobody_else_read_the_file() {
    use rustix::fs::{XattrFlags, getxattr, setxattr};
    const ACCESS: &str = "system.posix_acl_access";

    // The kernel's form of `u::rw,u:0:r,g::-,m::r,o::-`: a version, then each tag, rights and id.
    let mut acl = vec![2, 0, 0, 0];
    for (tag, rights, id) in [(1, 6, !0), (2, 4, 0), (4, 0, !0), (0x10, 4, !0), (0x20, 0, !0_u32)] {
        acl.extend([tag, 0, rights, 0].into_iter().chain(id.to_le_bytes()));
    }
    let folder = tempfile::tempdir().unwrap();
    let (guarded, plain) = (folder.path().join("guarded"), folder.path().join("plain"));
    for path in [&guarded, &plain] {
        fs::write(path, "old").unwrap();
    }
    setxattr(&guarded, ACCESS, &acl, XattrFlags::empty()).unwrap();
    let acl_after_save = |path| {
        format::save(path, |out| out.write_all(b"new")).unwrap();
        let mut found = [0; 64];
        getxattr(path, ACCESS, &mut found).ok().map(|length| found[..length].to_vec())
    };
    assert_eq!(acl_after_save(&guarded).as_ref(), Some(&acl));

    setxattr(folder.path(), "system.posix_acl_default", &acl, XattrFlags::empty()).unwrap();
    assert_eq!(acl_after_save(&plain), None);
}

#[test]
fn a_read_only_file_is_refused() {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::set_permissions(&file, Permissions::from_mode(0o444)).unwrap();
    let error = format::save(&file, |out| out.write_all(b"new")).unwrap_err();
    assert_eq!(error.kind(), FormatErrorKind::Io(io::ErrorKind::PermissionDenied));
    assert_eq!(fs::read(&file).unwrap(), b"");
}

#[test]
fn an_open_descriptor_is_added_to() {
    let log = tempfile::NamedTempFile::new().unwrap();
    let mut open = File::options().append(true).open(&log).unwrap();
    open.write_all(SAMPLE.as_bytes()).unwrap();
    let path = format!("/dev/fd/{}", open.as_raw_fd());
    assert!(!format::holds_fabric(&path));
    format::save(&path, |out| out.write_all(b"new\n")).unwrap();
    open.write_all(b"last\n").unwrap();
    assert_eq!(fs::read_to_string(&log).unwrap(), format!("{SAMPLE}new\nlast\n"));
}

#[test]
fn a_signal_during_a_save_cannot_leave_a_file() {
    let folder = tempfile::tempdir().unwrap();
    let term_is_held = || {
        let status = fs::read_to_string("/proc/thread-self/status").unwrap();
        let mask = status.lines().find_map(|line| line.strip_prefix("SigBlk:")).unwrap();
        u64::from_str_radix(mask.trim(), 16).unwrap() & 1 << 14 != 0
    };
    let write = |out: &mut dyn Write| {
        out.write_all(&[0; 100_000])?;
        assert!(fs::read_dir(&folder)?.count() == 0 || term_is_held());
        io::Result::Ok(())
    };
    format::save(folder.path().join("new"), write).unwrap();
    assert_eq!((fs::read_dir(&folder).unwrap().count(), term_is_held()), (1, false));
}

#[test]
fn every_saved_fabric_is_told_from_a_report() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let holds_fabric = |bytes: &[u8]| {
        fs::write(&file, bytes).unwrap();
        format::holds_fabric(&file)
    };
    let fabric = discovered(3, Flaws::None);
    let texts =
        [SAMPLE, &SAMPLE[..200], listings::LINK_INFO, listings::LINES, listings::SUBNET_LIST];
    for saved in texts.map(Vec::from).into_iter().chain([
        written(|out| cache::write(&fabric, out)),
        written(|out| snapshot::write(&fabric, out)),
        written(|out| ports::write(&fabric, &NameMap::new(), out)),
    ]) {
        assert!(holds_fabric(&saved), "{}", saved.escape_ascii());
    }
    let diff = SAMPLE.replace("\n[21]", "\n< [21]");
    for report in ["", "{\n \"changes\": []}", "Switch\t : 0x10 ports 8 \"a\"", "<html>", &diff] {
        assert!(!holds_fabric(report.as_bytes()), "{report}");
    }
}
