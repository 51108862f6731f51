use std::fs;
use std::time::Duration;

use ibsysfs::ErrorKind;
use ibsysfs::types::{Counter, CounterChange};

use crate::tree::Tree;

const PORT: &str = "mlx5_0/ports/1";

fn tree(files: &[(&str, &str)]) -> Tree {
    let tree = Tree::new();
    tree.add("mlx5_0", 1, 1, files);
    tree
}

#[test]
fn an_unreadable_counter_is_unavailable_with_its_errno() {
    let tree = tree(&[("counters/link_downed", "3"), ("hw_counters/out_of_buffer", "7")]);
    tree.spoil(&format!("{PORT}/counters/symbol_error"));
    let reading = tree.port("mlx5_0", 1).counters();
    assert_eq!(reading.standard().get(Counter::SYMBOL_ERRORS), None);
    assert_eq!(reading.standard().get(Counter::LINK_DOWNED).unwrap().value(), 3);
    assert_eq!(reading.hw_counters()["out_of_buffer"], 7);
    let [error] = reading.failures() else { panic!("{reading:?}") };
    assert_eq!((error.kind(), error.raw_os_error()), (ErrorKind::Unreadable, Some(libc::EISDIR)));
    assert!(error.path().unwrap().ends_with("counters/symbol_error"));
}

#[test]
fn no_pma_is_absent_and_no_error() {
    let reading = tree(&[("counters/port_rcv_data", "N/A (no PMA)")]).port("mlx5_0", 1).counters();
    assert_eq!((reading.standard().iter().count(), reading.counters().len()), (0, 0));
    assert_eq!(reading.failures(), []);
}

#[test]
fn a_poller_leaves_a_failed_file_alone_until_told() {
    let tree = tree(&[]);
    let file = format!("{PORT}/counters/symbol_error");
    tree.spoil(&file);
    let mut poller = tree.port("mlx5_0", 1).poller();
    let first = poller.read();
    fs::remove_dir(tree.path(&file)).unwrap();
    tree.write(PORT, &[("counters/symbol_error", "9")]);

    let second = poller.read();
    assert_eq!((second.failures().len(), second.counters().len()), (1, 0));
    assert_eq!(second.failures(), first.failures());
    poller.retry_failed();
    assert_eq!(poller.read().counters()["symbol_error"], 9);
}

#[test]
fn a_poller_tries_a_failed_file_again_after_a_while() {
    let tree = tree(&[("counters/symbol_error", "?")]);
    let mut poller = tree.port("mlx5_0", 1).poller().retry_after(Duration::from_millis(1));
    assert_eq!(poller.read().failures().len(), 1);
    tree.write(PORT, &[("counters/symbol_error", "9")]);
    std::thread::sleep(Duration::from_millis(2));
    assert_eq!(poller.read().counters()["symbol_error"], 9);
}

#[test]
fn a_poller_says_that_its_device_vanished_and_reads_it_when_it_is_back() {
    let tree = tree(&[("counters/symbol_error", "?")]);
    let port = tree.port("mlx5_0", 1);
    let mut pollers = [port.poller(), port.device().poller()];
    assert_eq!(pollers.each_mut().map(|poller| poller.read().failures().len()), [1, 0]);
    fs::remove_dir_all(tree.path("mlx5_0")).unwrap();
    for reading in pollers.each_mut().map(|poller| poller.read()) {
        let [error] = reading.failures() else { panic!("{reading:?}") };
        assert_eq!(error.kind(), ErrorKind::Vanished);
    }
    tree.add("mlx5_0", 1, 1, &[("counters/symbol_error", "9")]);
    let reading = pollers[0].read();
    assert_eq!((reading.counters()["symbol_error"], reading.failures()), (9, &[][..]));
}

#[test]
fn a_poller_reads_only_what_was_asked_for() {
    let tree = tree(&[("counters_ext/port_rcv_data_64", "5"), ("hw_counters/rx_pkts", "6")]);
    tree.spoil(&format!("{PORT}/counters/symbol_error"));
    tree.spoil(&format!("{PORT}/hw_counters/tx_pkts"));
    let reading = tree.port("mlx5_0", 1).poller().only(&[Counter::RCV_DATA], &["rx_pkts"]).read();
    assert_eq!(reading.failures(), []);
    assert_eq!(reading.standard().bytes(Counter::RCV_DATA), Some(20));
    assert_eq!(reading.hw_counters()["rx_pkts"], 6);
}

#[test]
fn the_widest_file_wins_and_decides_saturation() {
    let count = |files: &[(&str, &str)]| {
        let reading = tree(files).port("mlx5_0", 1).counters();
        let count = reading.standard().get(Counter::RCV_DATA).unwrap();
        (count.value(), count.is_saturated())
    };
    let latched = ("counters/port_rcv_data", "4294967295");
    assert_eq!(count(&[latched]), (4_294_967_295, true));
    assert_eq!(count(&[latched, ("counters/unicast_rcv_packets", "1")]), (4_294_967_295, false));
    assert_eq!(
        count(&[latched, ("counters_ext/port_rcv_data_64", "9000000000")]),
        (9_000_000_000, false)
    );
    assert_eq!(count(&[("counters/port_rcv_data", "18446744073709551615")]), (u64::MAX, true));
}

#[test]
fn driver_counters_come_by_name_on_port_and_device() {
    let tree = tree(&[("hw_counters/TxFlitVL0", "4"), ("hw_counters/lifespan", "12")]);
    tree.write("mlx5_0", &[("hw_counters/submitted_cmds", "8")]);
    let port = tree.port("mlx5_0", 1);
    assert_eq!(*port.counters().hw_counters(), [("TxFlitVL0".into(), 4)].into());
    assert_eq!(*port.device().counters().hw_counters(), [("submitted_cmds".into(), 8)].into());
}

#[test]
fn an_interval_has_rates_only_where_growth_is_known() {
    let files = [
        "counters/port_xmit_data",
        "counters/link_downed",
        "counters/symbol_error",
        "hw_counters/rx",
    ];
    let tree = tree(&files.map(|file| (file, "100")));
    let mut poller = tree.port("mlx5_0", 1).poller();
    let before = poller.read();
    tree.write(PORT, &files.into_iter().zip(["350", "2", "65535", "110"]).collect::<Vec<_>>());
    let after = poller.read();

    let interval = after.since(&before);
    let seconds = interval.elapsed().as_secs_f64();
    assert_eq!(interval.bytes_per_second(Counter::XMIT_DATA), Some(1000.0 / seconds));
    assert_eq!(interval.hw_per_second("rx"), Some(10.0 / seconds));
    assert_eq!(interval.change(Counter::LINK_DOWNED), Some(CounterChange::Reset));
    assert_eq!(interval.change(Counter::SYMBOL_ERRORS), Some(CounterChange::Saturated));
    for counter in [Counter::LINK_DOWNED, Counter::SYMBOL_ERRORS, Counter::RCV_DATA] {
        assert_eq!(interval.per_second(counter), None);
    }
    assert_eq!(before.since(&after).hw_per_second("rx"), None);
}
