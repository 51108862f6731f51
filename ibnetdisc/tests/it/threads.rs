//! Every operation runs through a `Handle`, and what it gives can be shared between threads.

use ibmad::agent::{PerformanceAgent, PortStatus, SubnetAgent};
use ibmad::sa::{Resolve, Table};
use ibmad::types::{Counter, Lid, PortState};
use ibmad::wire::pma::PortCounters;
use ibmad::wire::sa::NodeRecord;
use ibmad::wire::smp::{NodeDescription, NodeInfo};
use ibmad::{Client, Handle, Operation};
use ibnetdisc::health::Report;
use ibnetdisc::routes::{ForwardingTables, ReadTables, RouteError, Trace, Traced, identify};
use ibnetdisc::sim::Simulator;
use ibnetdisc::survey::Managers;
use ibnetdisc::{Discovery, Fabric, Link, Readings, Sweep, format};

const LEAF: Lid = Lid::new(2);

const _: () = {
    const fn is_shared<T: Send + Sync>() {}
    is_shared::<(ibsysfs::Port, ibsysfs::Poller, ibsysfs::Snapshot, ibsysfs::Error)>();
    is_shared::<(Handle, Table<NodeRecord>, PortStatus, ibmad::Error)>();
    is_shared::<(Fabric, Link<'_>, Readings, ForwardingTables, Traced, Report, Simulator)>();
    is_shared::<(format::NameMap, format::Thresholds, format::FormatError, RouteError)>();
};

fn demo() -> Handle {
    Client::new(Simulator::demo().attach_origin().unwrap()).spawn().unwrap()
}

fn run<O>(port: &Handle, operation: O) -> O::Output
where
    O: Operation<Output: Send, Error = ibmad::Error> + Send + 'static,
{
    port.run(operation).wait().unwrap()
}

#[test]
fn combined_operations_run_on_another_thread() {
    let port = demo();
    let name = Resolve::name("leaf-1").and_then(|address| Ok(NodeDescription::get(address)));
    let (name, ports) = run(&port, name.join(NodeInfo::get(LEAF).map(|info| info.num_ports())));
    assert_eq!(name.unwrap().text(), "leaf-1");
    assert_eq!(ports.unwrap(), run(&port, NodeRecord::query().lid(LEAF).one()).num_ports());
}

#[test]
fn the_operations_of_agents_run_on_another_thread() {
    let port = demo();
    let subnet = run(&port, SubnetAgent::get(LEAF));
    assert_eq!(run(&port, subnet.port(7)).info().port_state(), PortState::ACTIVE);
    assert_eq!(*run(&port, subnet.counting_ports()).end(), subnet.node_info().num_ports());
    assert_eq!(run(&port, subnet.pkeys(0))[0].get(), 0xffff);
    assert_eq!(run(&port, subnet.guids())[0], Some(subnet.node_info().port_guid()));
    assert!(!run(&port, subnet.sl_to_vl(7)).is_empty());
    assert!(run(&port, subnet.vl_arbitration(7)).is_some());
    assert_eq!(run(&port, subnet.port_info_extended(7)).unwrap().fec_mode_active(), 0);

    let performance = run(&port, PerformanceAgent::get(LEAF));
    let wait = || run(&port, performance.counters(7)).get(Counter::XMIT_WAIT).unwrap().value();
    let sum = run(&port, performance.sum::<PortCounters>(&[7]));
    assert_eq!(wait(), u64::from(sum.port_xmit_wait()));
    run(&port, performance.clear::<PortCounters>(7, &[Counter::XMIT_WAIT]));
    assert_eq!(wait(), 0);
    assert!(!run(&port, performance.counts_rs_fec(7)));
}

#[test]
fn the_operations_of_a_fabric_do_not_borrow_it() {
    let port = demo();
    let fabric = run(&port, Discovery::new());
    let lids: Vec<_> = fabric.switches().filter_map(|switch| switch.lid()).collect();
    let (sweep, tables) = (Sweep::new(&fabric), ReadTables::new(&fabric));
    let (managers, switches) = (Managers::get(&fabric), identify(&lids));
    drop((fabric, lids));

    assert_eq!(run(&port, sweep).failures().len(), 0);
    assert_eq!(run(&port, tables).iter().count(), 6);
    assert_eq!(run(&port, managers).iter().count(), 2);
    assert_eq!(run(&port, switches).switches().count(), 6);
    assert_eq!(run(&port, Trace::new(Lid::new(1), LEAF)).path().unwrap().len(), 1);
}
