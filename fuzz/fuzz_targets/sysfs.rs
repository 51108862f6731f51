//! A sysfs tree in a temporary folder. Each part of the input, between bytes of 0xfe, is the
//! number of a file and then its new content.

#![no_main]

use std::fs;
use std::path::Path;

use ibfuzz::{accept, inspect, show, show_lines};
use ibnetdisc::health::HostCheckup;
use ibsysfs::types::Counter;
use ibsysfs::{PortSelector, Snapshot, Sysfs};
use tempfile::TempDir;

const FILES: &[(&str, &str)] = &[
    ("node_type", "1: CA"),
    ("node_guid", "0002:c903:0010:0010"),
    ("sys_image_guid", "0002:c903:0010:0010"),
    ("node_desc", "node-1 mlx5_0"),
    ("fw_ver", "20.39.1002"),
    ("board_id", "MT_0000000223"),
    ("hca_type", "MT4123"),
    ("hw_rev", "0x0"),
    ("device/numa_node", "0"),
    ("device/uevent", "DRIVER=mlx5_core\nPCI_SLOT_NAME=0000:3b:00.0"),
    ("device/net/ib0/type", "32"),
    ("device/net/ib0/dev_port", "0"),
    ("device/net/ib0/dev_id", "0x0"),
    ("ports/1/state", "4: ACTIVE"),
    ("ports/1/phys_state", "5: LinkUp"),
    ("ports/1/link_layer", "InfiniBand"),
    ("ports/1/rate", "200 Gb/sec (4X HDR)"),
    ("ports/1/lid", "0x12a"),
    ("ports/1/lid_mask_count", "0"),
    ("ports/1/sm_lid", "0x1"),
    ("ports/1/sm_sl", "0"),
    ("ports/1/cap_mask", "0xa651e848"),
    ("ports/1/gids/0", "fe80:0000:0000:0000:0002:c903:0010:0011"),
    ("ports/1/gid_attrs/types/0", "IB/RoCE v1"),
    ("ports/1/gid_attrs/ndevs/0", "ib0"),
    ("ports/1/pkeys/0", "0xffff"),
    ("ports/1/counters/symbol_error", "3"),
    ("ports/1/counters/link_downed", "0"),
    ("ports/1/counters/port_rcv_data", "1000"),
    ("ports/1/counters_ext/port_rcv_data_64", "1000"),
    ("ports/1/hw_counters/out_of_buffer", "7"),
    ("../../infiniband_mad/umad0/ibdev", "mlx5_0"),
    ("../../infiniband_mad/umad0/port", "1"),
];

fn write(root: &Path, file: &str, content: &[u8]) {
    let path = root.join("class/infiniband/mlx5_0").join(file);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    // A new file, since some file systems flush one that was truncated.
    fs::remove_file(&path).ok();
    fs::write(path, [content, b"\n"].concat()).unwrap();
}

thread_local! {
    /// The tree, and how it reads when it is sound.
    static TREE: (TempDir, Snapshot) = {
        let root = TempDir::new().unwrap();
        FILES.iter().for_each(|(file, content)| write(root.path(), file, content.as_bytes()));
        let sound = Sysfs::at(&root).snapshot().unwrap();
        (root, sound)
    };
}

fn read(sysfs: &Sysfs, sound: &Snapshot) {
    let snapshot = sysfs.snapshot().unwrap();
    snapshot.failures().for_each(show);
    inspect(serde_json::to_string(&snapshot).unwrap());

    // No bad value loses the device or its port.
    let (device, port) = (&snapshot.devices[0], &snapshot.devices[0].ports[0]);
    let identity = [&device.description, &device.firmware_version, &device.board_id];
    let hardware = [&device.hca_type, &device.hardware_revision, &device.driver];
    let rest = [&device.pci_address, &port.state_text, &port.phys_state_text];
    identity.into_iter().chain(hardware).chain(rest).flatten().for_each(show);
    port.gids.iter().flat_map(|gid| [gid.gid_type(), gid.interface()]).flatten().for_each(show);
    port.live_rate().into_iter().for_each(show);

    let interval = port.counters.since(&sound.devices[0].ports[0].counters);
    inspect(interval.bytes_per_second(Counter::RCV_DATA));
    inspect(interval.hw_per_second("out_of_buffer"));
    for finding in HostCheckup::new(&snapshot).since(sound).expect_ports(1).run().findings() {
        show_lines(finding);
        finding.evidence().iter().for_each(show);
    }
    inspect(accept(sysfs.select(&PortSelector::default())));
    inspect(port.guid.map(|guid| accept(sysfs.select(&guid.into()))));
}

libfuzzer_sys::fuzz_target!(|input: &[u8]| TREE.with(|(root, sound)| {
    let parts = input.split(|&byte| byte == 0xfe).take(6).filter_map(<[u8]>::split_first);
    let parts = parts.map(|(&number, content)| (FILES[usize::from(number) % FILES.len()], content));
    parts.clone().for_each(|((file, _), content)| write(root.path(), file, content));
    read(&Sysfs::at(root), sound);
    parts.for_each(|((file, content), _)| write(root.path(), file, content.as_bytes()));
}));
