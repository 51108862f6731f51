//! Keys by destination, and what an error says about a request.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use ibmad::agent::{PortAction, PortChange, SubnetAgent};
use ibmad::op::Get;
use ibmad::transport::LocalPort;
use ibmad::types::{Lid, NodeType};
use ibmad::wire::cc::CongestionInfo;
use ibmad::wire::pma::PortCounters;
use ibmad::wire::sa::NodeRecord;
use ibmad::wire::smp::{NodeInfo, PKeyTable, PortInfo};
use ibmad::wire::{Address, DrPath, Key, Layout, Method, Smp, Status};
use ibmad::{Config, ErrorKind, KeyKind, KeySource};

use crate::agents::{QUICK, Sent, client};

/// Has M_Keys only, and none for LID 13. Each key is the LID plus 100 for each operation so far.
struct ByLid(Arc<AtomicU64>);

impl KeySource for ByLid {
    fn covers(&self, kind: KeyKind) -> bool {
        kind == KeyKind::Management
    }

    fn key(&self, _: KeyKind, to: &Address, _: &LocalPort) -> Option<Key> {
        let lid = u64::from(to.lid()?.get());
        (lid != 13).then(|| Key::new(lid + self.0.load(Ordering::Relaxed)))
    }

    fn refresh(&self) {
        self.0.fetch_add(100, Ordering::Relaxed);
    }
}

#[test]
fn each_destination_gets_its_own_key_and_one_without_gets_nothing() {
    let config = Config::new().m_key(Key::new(1)).cc_key(Key::new(2)).keys(ByLid(Arc::default()));
    let (client, log) = client(Sent::answer);
    let mut client = client.with_config(config);
    client.run(NodeInfo::get(Lid::new(5))).unwrap();
    client.run(NodeInfo::get(Lid::new(6))).unwrap();
    client.run(CongestionInfo::get(Lid::new(13), Key::default())).unwrap();
    let error = client.run(NodeInfo::get(Lid::new(13))).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::NoKey);
    assert_eq!(error.to_string(), "NodeInfo at LID 13: not sent, because its M_Key is not known");
    let key = |sent: &Sent| Smp::from_bytes(&sent.mad).unwrap().m_key().reveal();
    assert_eq!(Vec::from_iter(log.sent().iter().map(key)), [105, 206, 2]);
}

#[test]
fn silence_names_the_key_that_can_be_its_cause() {
    let (mut client, _) = client(|_| Ok(vec![]));
    let mut text = |to: Address| client.run(NodeInfo::get(to)).unwrap_err().to_string();
    assert!(text(DrPath::LOCAL.into()).contains("M_Key"));
    assert_eq!(text(DrPath::new(&[1]).unwrap().into()), "NodeInfo at route 0,1: no answer");
    assert!(client.run(NodeRecord::query()).unwrap_err().to_string().contains("sa_key"));
}

#[test]
fn an_error_names_the_method_and_the_port() {
    let (mut client, _) = client(|sent| Ok(vec![(QUICK, sent.reply(Status::INVALID_VALUE))]));
    let route = DrPath::new(&[1, 49]).unwrap();
    let error = client.run(PortInfo::default().set(route, 3)).unwrap_err();
    assert!(error.to_string().starts_with("Set of PortInfo for port 3 at route 0,1,49: refused"));
    assert_eq!((error.method(), error.port()), (Some(Method::SET), Some(3)));
    assert_eq!(client.run(PKeyTable::get(route, 7, 2)).unwrap_err().port(), Some(7));
    assert_eq!(client.run(PortCounters::get(Lid::new(4), 9)).unwrap_err().port(), Some(9));
    assert_eq!(client.run(Get::<NodeInfo>::new(route, 5)).unwrap_err().port(), None);
}

fn two_port_adapter() -> SubnetAgent {
    let mut node = NodeInfo::default();
    node.set_node_type(NodeType::CA);
    node.set_num_ports(2);
    node.set_local_port_num(1);
    node.set_partition_cap(32);
    SubnetAgent::new(Lid::new(5), node)
}

#[test]
fn an_adapter_is_not_asked_for_the_tables_of_its_other_port() {
    let ((mut client, log), agent) = (client(Sent::answer), two_port_adapter());
    let errors = [
        client.run(agent.pkeys(2)).unwrap_err(),
        client.run(agent.sl_to_vl(2)).unwrap_err(),
        client.run(agent.vl_arbitration(2)).unwrap_err(),
    ];
    for error in errors {
        assert!(error.to_string().contains("leads to port 1"), "{error}");
    }
    assert!(log.sent().is_empty());
    for port in [0, 1] {
        assert_eq!(client.run(agent.pkeys(port)).unwrap().len(), 32);
    }
    // PortInfo names its port in the request, and an adapter heeds that.
    client.run(agent.port(2)).unwrap();
}

#[test]
fn a_known_port_is_changed_with_one_set_that_never_clears_its_key() {
    let blanked = PortInfo::default();
    let port = two_port_adapter().known_port(1, blanked, blanked).unwrap();
    let arm = PortChange::new().action(PortAction::Arm);
    let (mut client, log) = client(Sent::answer);
    client.run(port.apply(&arm).unwrap()).unwrap();
    assert_eq!(log.sent().len(), 1);

    let mut client = client.with_config(Config::new().m_key(Key::new(7)));
    let error = client.run(port.apply(&arm).unwrap()).unwrap_err();
    assert_eq!((error.kind(), log.sent().len()), (ErrorKind::InvalidRequest, 1));
    let mut with_key = arm.clone();
    with_key.set(PortInfo::M_KEY, 7).unwrap();
    let info = client.run(port.apply(&with_key).unwrap()).unwrap().unwrap();
    let again = client.run(port.updated(info).apply(&arm).unwrap()).unwrap().unwrap();
    assert_eq!(again.m_key(), Key::new(7));
}
