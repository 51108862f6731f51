//! Reads the partitions of a fabric: from its ports, or from the SA.

use std::collections::BTreeMap;
use std::time::Duration;

use foldhash::HashMap;
use ibmad::op::{Batch, Boxed, Progress, Reply, Request, Token, ready};
use ibmad::sa::Table;
use ibmad::transport::LocalPort;
use ibmad::wire::sa::PKeyTableRecord;
use ibmad::wire::smp::{NodeInfo, PKeyTable, PortInfo, SwitchInfo};
use ibmad::wire::{Address, Layout};
use ibmad::{Error, ErrorKind, Operation};

use super::{Membership, Partitions, PortSecurity, edge_of, end_ports};
use crate::types::{Lid, PKey};
use crate::{Fabric, Port, PortKey};

const KEYS_PER_BLOCK: u16 = 32;
/// The SA sends every block of every port.
const TABLE_TIMEOUT: Duration = Duration::from_secs(3);

type Read = (PortKey, Result<PortSecurity, Error>);

/// An [`Operation`] that gives [`Partitions`], from [`Partitions::read`]. It only reads.
///
/// Of each end port, and of each switch port with a host on it, it reads the PortInfo and the
/// blocks that its P_Key table has room for. That is 7 SMPs for a usual adapter. Links between
/// switches carry every partition, and are left out. A port that fails costs the others nothing.
#[derive(Debug)]
#[must_use = "an operation does nothing until a client runs it"]
pub struct ReadPartitions {
    visits: Vec<Visit>,
    is_from_sa: bool,
    checks_identity: bool,
    /// What need not be read again.
    kept: Vec<Read>,
    running: Option<Boxed<'static, Vec<Read>>>,
}

/// One end port and, on a switch, the ports that hosts hang on.
#[derive(Debug)]
struct Visit {
    end_port: PortKey,
    address: Option<Address>,
    lid: Option<Lid>,
    /// The size of the end port's table, and of an external port's, where the fabric has them.
    capacity: Option<u16>,
    edge_capacity: Option<u16>,
    edges: Vec<u8>,
    /// For a fabric from the SA: the PortInfo of the end port, and then of each edge.
    infos: Vec<Option<PortInfo>>,
}

impl ReadPartitions {
    pub(super) fn new(fabric: &Fabric) -> Self {
        let visits = end_ports(fabric).map(Visit::of).collect();
        let is_from_sa = fabric.is_from_sa();
        Self { visits, is_from_sa, checks_identity: true, kept: Vec::new(), running: None }
    }

    /// Whether to ask first who is at the end of each route, so that a cable which has moved does
    /// not give one host the table of another. It is on by default, and takes one SMP for each end
    /// port. A fabric that has only just been discovered can do without.
    pub fn check_identity(self, check: bool) -> Self {
        Self { checks_identity: check, ..self }
    }

    /// Reads only the ports that `earlier` lacks or has not seen configured, and keeps the rest
    /// from there. `None` changes nothing.
    pub fn keeping<'a>(mut self, earlier: impl Into<Option<&'a Partitions>>) -> Self {
        let Some(earlier) = earlier.into() else { return self };
        let known = |port| earlier.port(port).filter(|it| it.is_configured()).cloned();
        self.visits.retain(|visit| {
            let ports = visit.ports().map(|port| Some((port, Ok(known(port)?))));
            let Some(all) = ports.collect::<Option<Vec<_>>>() else { return true };
            self.kept.extend(all);
            false
        });
        self
    }
}

impl Visit {
    fn of(port: Port<'_>) -> Self {
        let node = port.node();
        let hosts = node.ports().filter_map(Port::peer).filter(|_| node.is_switch());
        let edges = Vec::from_iter(hosts.filter_map(edge_of));
        let ports = [port].into_iter().chain(edges.iter().copied());
        let listed = ports.filter(|_| node.fabric().is_from_sa());
        Self {
            end_port: port.key(),
            address: port.route().map(Address::from).or(port.lid().map(Address::from)),
            lid: port.lid(),
            capacity: node.node_info().map(NodeInfo::partition_cap),
            edge_capacity: node.switch_info().map(SwitchInfo::partition_enforcement_cap),
            infos: listed.map(|port| port.port_info().copied()).collect(),
            edges: edges.iter().map(|edge| edge.number()).collect(),
        }
    }

    fn ports(&self) -> impl Iterator<Item = PortKey> {
        let edges = self.edges.iter().map(|&number| PortKey::new(self.end_port.node(), number));
        [self.end_port].into_iter().chain(edges)
    }

    fn failed(&self, error: &Error) -> Vec<Read> {
        self.ports().map(|port| (port, Err(error.clone()))).collect()
    }

    /// A node is asked one thing first, so that one which hangs costs one request's attempts.
    fn run(self, checks_identity: bool) -> Boxed<'static, Vec<Read>> {
        let Some(address) = self.address else {
            let error = Error::new(ErrorKind::NotFound, "no route or LID leads to the port");
            return ready(Ok(self.failed(&error))).boxed();
        };
        let (end_port, ports) = (self.end_port, Vec::from_iter(self.ports()));
        let first = greet(address, end_port, checks_identity || self.capacity.is_none());
        let lacks_capacity = self.edge_capacity.is_none() && !self.edges.is_empty();
        let first = first.and_then(move |(node, info)| {
            let switch = lacks_capacity.then(|| SwitchInfo::get(address));
            Ok(Operation::map(switch, move |switch| (node, info, switch)))
        });
        let tables = first.and_then(move |(node, info, switch)| {
            let capacity = node.map(|node| node.partition_cap()).or(self.capacity).unwrap_or(0);
            let edge_capacity =
                switch.map(|it| it.partition_enforcement_cap()).or(self.edge_capacity);
            let own = table(address, 0, capacity)
                .map(move |pkeys| PortSecurity::of_end_port(&info, pkeys, true));
            let edges = self.edges.into_iter().map(move |number| {
                PortInfo::get(address, number)
                    .try_join(table(address, number, edge_capacity.unwrap_or(0)))
                    .map(|(info, pkeys)| PortSecurity::of_edge(&info, pkeys))
            });
            Ok(own.join(Batch::new(edges)))
        });
        let settled =
            tables.try_map(|(own, edges)| Ok(Vec::from_iter([own].into_iter().chain(edges?))));
        let count = ports.len();
        let settled =
            settled.or_else(move |error| Ok(ready::<_, Error>(Ok(vec![Err(error); count]))));
        settled.map(move |read| ports.into_iter().zip(read).collect()).boxed()
    }

    /// Its ports as the SA lists them.
    fn listed(&self, tables: &HashMap<(Lid, u8), Vec<PKey>>) -> Vec<Read> {
        let read = |port: PortKey, info: Option<PortInfo>| {
            let keys = tables.get(&(self.lid?, port.number()))?;
            let pkeys = keys.iter().copied().collect();
            Some(if port == self.end_port {
                PortSecurity::of_end_port(&info?, pkeys, false)
            } else {
                PortSecurity::of_edge(&info?, pkeys)
            })
        };
        let unlisted = || Error::new(ErrorKind::NotFound, "the SA does not list its P_Keys");
        let ports = self.ports().zip(&self.infos);
        ports.map(|(port, &info)| (port, read(port, info).ok_or_else(unlisted))).collect()
    }
}

/// The PortInfo of an end port, and before that its NodeInfo if it is `wanted`.
fn greet(
    address: Address,
    port: PortKey,
    wanted: bool,
) -> impl Operation<Output = (Option<NodeInfo>, PortInfo), Error = Error> {
    Operation::and_then(wanted.then(|| NodeInfo::get(address)), move |node| {
        if let Some(node) = node {
            let is_that_port = port.number() == 0 || port.number() == node.local_port_num();
            // A port listing has no node GUIDs, so port GUIDs stand in for them.
            if !(node.node_guid() == port.node() && is_that_port) && node.port_guid() != port.node()
            {
                let cause =
                    format!("{address} leads to another port, with GUID {}", node.port_guid());
                return Err(Error::new(ErrorKind::NotFound, cause));
            }
        }
        Ok(PortInfo::get(address, 0).map(move |info| (node, info)))
    })
}

/// Every block is read, since a manager leaves holes where it takes keys out.
fn table(
    address: Address,
    port: u8,
    capacity: u16,
) -> impl Operation<Output = Membership, Error = Error> {
    let blocks = (0..capacity.div_ceil(KEYS_PER_BLOCK)).map(|it| PKeyTable::get(address, port, it));
    Batch::new(blocks)
        .all()
        .map(move |blocks| blocks.iter().flat_map(PKeyTable::pkeys).take(capacity.into()).collect())
}

fn from_sa(visits: Vec<Visit>) -> Boxed<'static, Vec<Read>> {
    let query = PKeyTableRecord::query().timeout_at_least(TABLE_TIMEOUT).optional();
    let answer = query.map(Ok).or_else(|error| Ok(ready::<_, Error>(Ok(Err(error)))));
    let sort = move |answer: Result<Table<PKeyTableRecord>, Error>| match answer {
        Ok(records) => {
            let mut tables = HashMap::<_, Vec<_>>::default();
            for record in &records {
                let keys = record.table().pkeys().into_iter().filter(|key| key.partition() != 0);
                tables.entry((record.lid(), record.port_num())).or_default().extend(keys);
            }
            visits.iter().flat_map(|visit| visit.listed(&tables)).collect()
        }
        Err(error) => {
            let cause =
                format!("{error}; a {} is given only for the sa_key", PKeyTableRecord::NAME);
            let error =
                if error.status().is_some() { Error::new(error.kind(), cause) } else { error };
            visits.iter().flat_map(|visit| visit.failed(&error)).collect()
        }
    };
    answer.map(sort).boxed()
}

impl Operation for ReadPartitions {
    type Output = Partitions;
    type Error = Error;

    fn start(&mut self, local: &LocalPort) {
        let visits = std::mem::take(&mut self.visits);
        self.running = Some(if self.is_from_sa && !visits.is_empty() {
            from_sa(visits)
        } else {
            let visits = visits.into_iter().map(|visit| visit.run(self.checks_identity));
            Batch::new(visits).all().map(|read| read.into_iter().flatten().collect()).boxed()
        });
        self.running.start(local);
    }

    fn poll_request(&mut self) -> Option<(Token, Request)> {
        self.running.poll_request()
    }

    fn handle_reply(&mut self, token: Token, reply: Result<Reply<'_>, Error>) {
        self.running.handle_reply(token, reply);
    }

    fn finish(self) -> Result<Partitions, Error> {
        let read = self.running.finish()?.ok_or_else(Error::unfinished)?;
        Ok(Partitions { ports: BTreeMap::from_iter(self.kept.into_iter().chain(read)) })
    }

    fn progress(&self) -> Option<Progress> {
        self.running.progress()
    }
}
