//! Each reason why a port cannot be used. The device itself is tested on ibsim and a real kernel.

use std::path::Path;
use std::{fs, io};

use ibsysfs::Sysfs;

use super::{Umad, channel, check_lid};
use crate::{Error, ErrorKind};

fn write(root: &Path, file: &str, text: &str) {
    let path = root.join("class").join(file);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, text).unwrap();
}

#[track_caller]
fn assert_advice(error: Error, kind: ErrorKind, advice: &str) {
    let message = error.to_string();
    assert_eq!(error.kind(), kind, "{message}");
    assert!(message.contains(advice) && !message.contains('\n'), "{message}");
}

#[test]
fn opening_says_what_to_do() {
    let root = tempfile::tempdir().unwrap();
    let set = |file, text| write(root.path(), file, text);
    let open = || Umad::open_in(&Sysfs::at(&root), &Default::default()).unwrap_err();
    assert_advice(open(), ErrorKind::NoDevice, "load its driver");
    set("infiniband/mlx5_0/ports/1/link_layer", "Ethernet");
    assert_advice(open(), ErrorKind::NotInfiniBand, "link type");
    set("infiniband/mlx5_0/ports/1/link_layer", "InfiniBand");
    set("infiniband/mlx5_0/ports/1/state", "1: DOWN");
    assert_advice(open(), ErrorKind::PortDown, "check the cable");
    set("infiniband/mlx5_0/ports/1/state", "4: ACTIVE");
    assert_advice(open(), ErrorKind::UmadNotLoaded, "modprobe ib_umad");
    set("infiniband_mad/umad-missing/ibdev", "mlx5_0");
    set("infiniband_mad/umad-missing/port", "1");
    assert_advice(open(), ErrorKind::NoDevice, "in a container");

    let denied = channel::open_error(Path::new("umad0"), &io::ErrorKind::PermissionDenied.into());
    assert_advice(denied, ErrorKind::PermissionDenied, "run as root");
}

#[test]
fn sending_by_lid_says_what_to_do() {
    let root = tempfile::tempdir().unwrap();
    let set = |file, text| write(root.path(), &format!("infiniband/mlx5_0/ports/1/{file}"), text);
    set("state", "1: DOWN");
    let port = Sysfs::at(&root).device("mlx5_0").unwrap().port(1).unwrap();
    assert_advice(check_lid(&port).unwrap_err(), ErrorKind::PortDown, "check its cable");
    set("state", "2: INIT");
    for unassigned in ["0x0", "0xffff"] {
        set("lid", unassigned);
        assert_advice(check_lid(&port).unwrap_err(), ErrorKind::NoSubnetManager, "opensm");
    }
    set("lid", "0x5");
    check_lid(&port).unwrap();
}
