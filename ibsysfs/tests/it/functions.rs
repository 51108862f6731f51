use std::fs;
use std::os::unix::fs::symlink;
use std::path::Path;

use ibsysfs::Function::{Management, Physical, Virtual};
use ibsysfs::{Function, Snapshot};

use crate::tree::Tree;

const BRIDGE: &str = "../../devices/bridge";
const MARK: (&str, &str) = ("vpd", "\0VA MLX:MODL=C7010Z:SMDL=SW_MNG SN MT2400X");

/// Adds a device whose `device` leads to a function under a bridge, as the kernel has it.
fn plug(tree: &Tree, name: &str, address: &str, files: &[(&str, &str)]) {
    tree.add(name, 1, 1, &[]);
    let (function, uevent) = (format!("{BRIDGE}/{address}"), format!("PCI_SLOT_NAME={address}"));
    tree.write(&function, &[("class", "0x020700"), ("uevent", &uevent)]).write(&function, files);
    symlink(tree.path(&function), tree.path(name).join("device")).unwrap();
}

fn plug_virtual(tree: &Tree, name: &str, address: &str) {
    plug(tree, name, address, &[("current_link_width", "0"), ("current_link_speed", "Unknown")]);
    symlink("../not-in-this-pod", tree.path(name).join("device/physfn")).unwrap();
}

fn functions(snapshot: &Snapshot) -> Vec<Option<Function>> {
    snapshot.devices.iter().map(|device| device.function).collect()
}

fn adapters(tree: &Tree) -> Vec<String> {
    tree.sysfs().adapter_snapshot().unwrap().devices.into_iter().map(|d| d.name).collect()
}

#[test]
fn one_mark_makes_the_whole_slot_management() {
    let tree = Tree::new();
    plug(&tree, "mlx5_0", "0000:05:00.0", &[MARK]);
    plug(&tree, "mlx5_1", "0000:05:00.1", &[("vpd", "MODL=C7010Z")]);
    plug(&tree, "mlx5_2", "0000:06:00.0", &[("vpd", "MODL=CX755106A")]);
    plug_virtual(&tree, "mlx5_3", "0000:06:00.1");
    let expected = [Management, Management, Physical, Virtual].map(Some);
    assert_eq!(functions(&tree.sysfs().snapshot().unwrap()), expected);
    assert_eq!(adapters(&tree), ["mlx5_2"]);
}

#[test]
fn without_the_product_data_only_a_crowded_slot_is_in_doubt() {
    let tree = Tree::new();
    let add = |number: u8| {
        plug(&tree, &format!("mlx5_{number}"), &format!("0000:05:00.{number}"), &[]);
        tree.spoil(&format!("mlx5_{number}/device/vpd"));
    };
    (0..2).for_each(add);
    plug_virtual(&tree, "mlx5_7", "0000:05:00.7");
    let snapshot = tree.sysfs().snapshot().unwrap();
    assert_eq!(functions(&snapshot), [Physical, Physical, Virtual].map(Some));
    assert_eq!(snapshot.failures().count(), 0);

    (2..4).for_each(add);
    let snapshot = tree.sysfs().snapshot().unwrap();
    assert_eq!(functions(&snapshot), [None, None, None, None, Some(Virtual)]);
    assert!(snapshot.devices[0].failures[0].path().unwrap().ends_with("vpd"));
}

#[test]
fn a_virtual_function_is_an_adapter_until_its_parent_may_be_there() {
    let tree = Tree::new();
    assert_eq!(adapters(&tree), [""; 0]);
    plug_virtual(&tree, "vf0", "0000:05:00.2");
    plug_virtual(&tree, "vf1", "0000:06:00.2");
    tree.write("vf1/ports/1", &[("link_layer", "Ethernet")]);
    assert_eq!(adapters(&tree), ["vf0", "vf1"]);
    tree.add("roce", 1, 1, &[("link_layer", "Ethernet")]);
    assert_eq!(adapters(&tree), ["roce", "vf0"]);
    tree.write("recovering", &[("ports", "")]);
    assert_eq!(adapters(&tree), ["recovering", "roce"]);
}

#[test]
fn an_adapter_snapshot_leaves_costly_files_alone() {
    let tree = Tree::new();
    tree.add("ib", 1, 1, &[("counters/symbol_error", "3")]);
    tree.add("roce", 1, 1, &[("link_layer", "Ethernet"), ("hw_counters/packet_seq_err", "4")]);
    for file in ["ib/ports/1/pkeys/0", "ib/ports/1/gids/1", "ib/ports/1/counters/port_rcv_data"] {
        tree.spoil(file);
    }
    tree.spoil("roce/ports/1/counters/symbol_error");
    assert_eq!(tree.sysfs().snapshot().unwrap().failures().count(), 4);
    let snapshot = tree.sysfs().adapter_snapshot().unwrap();
    assert_eq!(snapshot.failures().next(), None);
    assert_eq!(snapshot.devices[0].ports[0].counters.counters()["symbol_error"], 3);
    assert_eq!(snapshot.devices[1].ports[0].counters.hw_counters()["packet_seq_err"], 4);
}

fn with_pcie(current: [&str; 2], slot: [&str; 2]) -> Tree {
    let tree = Tree::new();
    let files = [
        ("current_link_width", current[0]),
        ("current_link_speed", current[1]),
        ("max_link_width", "16"),
        ("max_link_speed", "32.0 GT/s PCIe"),
    ];
    plug(&tree, "mlx5_0", "0000:05:00.0", &files);
    tree.write(BRIDGE, &[("max_link_width", slot[0]), ("max_link_speed", slot[1])]);
    tree
}

#[test]
fn a_pcie_link_is_degraded_only_below_both_its_ends() {
    let (gen5, gen4, invented) = (["16", "32.0 GT/s PCIe"], ["16", "16 GT/s"], ["1", "2.5 GT/s"]);
    for (current, slot, expected) in [
        (gen5, gen5, Some(("x16 at 32 GT/s", 504, false))),
        (["8", gen5[1]], gen5, Some(("x8 at 32 GT/s", 252, true))),
        (["16", "2.5 GT/s PCIe"], gen4, Some(("x16 at 2.5 GT/s", 32, true))),
        (gen4, gen4, Some(("x16 at 16 GT/s", 252, false))),
        (gen4, invented, Some(("x16 at 16 GT/s", 252, true))),
        (gen4, ["255", "Unknown"], Some(("x16 at 16 GT/s", 252, true))),
        (["0", gen5[1]], gen5, None),
        (["63", gen5[1]], gen5, None),
        (["16", "Unknown speed"], gen5, None),
    ] {
        let snapshot = with_pcie(current, slot).sysfs().snapshot().unwrap();
        let seen = snapshot.devices[0].pcie.map(|pcie| {
            let gigabits = pcie.current.rate().gigabits_per_second() as u32;
            (pcie.current.to_string(), gigabits, pcie.is_degraded())
        });
        assert_eq!(seen, expected.map(|(text, rate, is)| (text.to_owned(), rate, is)));
        assert_eq!(snapshot.failures().next(), None);
    }
}

fn copy_of(host: &Tree) -> Tree {
    let copy = Tree::new();
    let sink = |path: &Path, bytes: Result<&[u8], _>| {
        assert!(!path.to_str().unwrap().contains(".."));
        assert!(!String::from_utf8_lossy(bytes.as_ref().unwrap()).contains("MT2400X"));
        let path = copy.sysfs().root().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes.unwrap()).unwrap();
    };
    host.sysfs().export(sink).unwrap();
    copy
}

#[test]
fn an_export_keeps_functions_and_links_but_no_serial_number() {
    let host = with_pcie(["8", "16 GT/s"], ["8", "16 GT/s"]);
    plug(&host, "mlx5_1", "0000:06:00.0", &[MARK]);
    plug(&host, "mlx5_2", "0000:06:00.1", &[]);
    plug_virtual(&host, "mlx5_3", "0000:05:00.1");
    let copy = copy_of(&host);
    let [original, loaded] = [&host, &copy].map(|tree| tree.sysfs().snapshot().unwrap());
    assert_eq!(functions(&loaded), [Physical, Management, Management, Virtual].map(Some));
    assert!(original.devices[0].pcie.unwrap().slot.is_some());
    assert_eq!(loaded.devices[0].pcie, original.devices[0].pcie);
}

#[test]
fn a_management_function_is_the_default_port_only_on_a_host_without_adapters() {
    let chosen = |tree: &Tree, selector: &str| {
        let endpoint = tree.sysfs().select(&selector.parse().unwrap());
        endpoint.map(|endpoint| endpoint.gsi().to_string()).map_err(|error| error.kind())
    };
    for is_root in [true, false] {
        let tree = Tree::new();
        for number in 0..4 {
            plug(&tree, &format!("mlx5_{number}"), &format!("0000:05:00.{number}"), &[MARK]);
            if !is_root {
                tree.spoil(&format!("mlx5_{number}/device/vpd"));
            }
        }
        assert_eq!(chosen(&tree, "").unwrap(), "mlx5_0:1");
        plug(&tree, "mlx5_4", "0000:18:00.0", &[]);
        for state in ["4: ACTIVE", "2: INIT"] {
            tree.write("mlx5_4/ports/1", &[("state", state)]);
            assert_eq!(chosen(&tree, "").unwrap(), "mlx5_4:1");
            assert_eq!(chosen(&tree, ":1").unwrap(), "mlx5_4:1");
        }
        tree.write("mlx5_4/ports/1", &[("state", "1: DOWN")]);
        assert_eq!(chosen(&tree, ""), Err(ibsysfs::ErrorKind::PortDown));
        assert_eq!(chosen(&tree, "mlx5_2").unwrap(), "mlx5_2:1");
    }
}

#[test]
fn the_links_above_a_device_are_read_up_to_the_root_port_and_copied() {
    let (host, mut folder) = (Tree::new(), "../../devices/pci0000:00".to_owned());
    // A root port, two switches of two bridges each, and the adapter.
    for (bus, lanes) in ["4", "4", "8", "8", "16", "16"].into_iter().enumerate() {
        let address = format!("0000:0{bus}:00.0");
        folder = format!("{folder}/{address}");
        host.write(&folder, &[("uevent", &format!("PCI_SLOT_NAME={address}"))]);
        host.write(&folder, &[("current_link_width", lanes), ("max_link_width", "16")]);
        host.write(&folder, &[("current_link_speed", "32 GT/s"), ("max_link_speed", "32 GT/s")]);
    }
    host.add("mlx5_0", 1, 1, &[]);
    symlink(host.path(&folder), host.path("mlx5_0/device")).unwrap();
    host.write("../../bus/pci/devices/0000:65:00.0", &[("class", "0x020700")]);
    let snapshot = host.sysfs().snapshot().unwrap();
    let uplinks = snapshot.devices[0].pcie_uplinks.iter();
    let seen = uplinks.map(|it| (it.address.as_deref().unwrap(), it.pcie.current.lanes));
    assert_eq!(Vec::from_iter(seen), [("0000:03:00.0", 8), ("0000:01:00.0", 4)]);

    let loaded = copy_of(&host).sysfs().snapshot().unwrap();
    assert_eq!(loaded.devices[0].pcie_uplinks, snapshot.devices[0].pcie_uplinks);
    assert_eq!((loaded.unclaimed.len(), &loaded.unclaimed), (1, &snapshot.unclaimed));
}

#[test]
fn only_a_controller_that_should_have_a_device_is_unclaimed() {
    let tree = Tree::new();
    let functions: [&[(&str, &str)]; 9] = [
        &[],
        &[("uevent", "DRIVER=mlx5_core"), ("driver_override", "(null)")],
        &[("class", "0x020000")],
        &[("uevent", "DRIVER=vfio-pci")],
        &[("driver_override", "vfio-pci")],
        &[("physfn", "")],
        &[("infiniband/.in-another-namespace", "")],
        &[],
        &[],
    ];
    for (bus, files) in functions.into_iter().enumerate() {
        let folder = format!("../../bus/pci/devices/0000:0{bus}:00.0");
        tree.write(&folder, &[("class", "0x020700")]).write(&folder, files);
    }
    let driver = tree.path("../../bus/pci/devices/0000:07:00.0/driver");
    symlink("../../../bus/pci/drivers/mlx5_vfio_pci", driver).unwrap();
    plug(&tree, "mlx5_0", "0000:08:00.0", &[]);
    let unclaimed = tree.sysfs().adapter_snapshot().unwrap().unclaimed;
    let seen = Vec::from_iter(unclaimed.iter().map(|it| (&*it.address, it.driver.as_deref())));
    assert_eq!(seen, [("0000:00:00.0", None), ("0000:01:00.0", Some("mlx5_core"))]);
}
