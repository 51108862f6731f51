//! The audit, which works for each destination, against one that follows each pair.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use fastrand::Rng;
use ibnetdisc::routes::{ReadTables, RouteErrorKind, Routing};
use ibnetdisc::sim::Simulator;
use ibnetdisc::{Node, Port, PortKey};

use super::super::discover;
use crate::fabrics::{client, random};

fn girth(waits: &BTreeSet<(PortKey, PortKey)>) -> Option<usize> {
    let back_to = |start: PortKey| {
        let (mut queue, mut seen) = (VecDeque::from([(start, 1)]), BTreeSet::new());
        while let Some((at, length)) = queue.pop_front() {
            for &(_, next) in waits.iter().filter(|(from, _)| *from == at) {
                if next == start {
                    return Some(length);
                }
                queue.extend(seen.insert(next).then_some((next, length + 1)));
            }
        }
        None
    };
    waits.iter().filter_map(|&(start, _)| back_to(start)).min()
}

#[test]
fn counts_loads_and_the_shortest_loop_are_those_of_following_each_pair() {
    let (mut loops, mut cuts) = (0, 0);
    for seed in 0..300 {
        let rng = &mut Rng::with_seed(seed);
        let sim = Simulator::new(&random(rng));
        let fabric = discover(&sim);
        let ends = fabric.nodes().filter(|node| !node.is_switch()).flat_map(Node::ports);
        let hosts = Vec::from_iter(ends.filter(|it| it.peer().is_some() && it.lid().is_some()));
        for (switch, host) in fabric.switches().flat_map(|it| hosts.iter().map(move |h| (it, h))) {
            let exits = Vec::from_iter(switch.ports().filter(|port| port.peer().is_some()));
            if rng.u8(..4) == 0 {
                let exit = rng.choice(exits).map(Port::number).filter(|_| rng.u8(..9) > 0);
                sim.set_route(switch.guid(), host.lid().unwrap(), exit).unwrap();
            }
        }
        let tables = client(&sim).run(ReadTables::new(&fabric)).unwrap();
        let routing = Routing::from(&tables);

        let (mut pairs, mut cut, mut waits) = (0, 0, BTreeSet::new());
        let mut loads = BTreeMap::<PortKey, BTreeSet<_>>::new();
        for (&from, &to) in hosts.iter().flat_map(|a| hosts.iter().map(move |b| (a, b))) {
            let path = routing.trace(from, to.lid().unwrap());
            pairs += u64::from(from != to);
            cut += u64::from(path.is_err());
            let hops = match &path {
                Err(error) if error.kind() == RouteErrorKind::Loop => continue,
                Err(error) => error.hops(),
                Ok(hops) => hops,
            };
            let is_switch = |key| fabric.port(key).unwrap().node().is_switch();
            let trunks = hops.iter().filter(|hop| is_switch(hop.exit()) && is_switch(hop.entry()));
            let exits = Vec::from_iter(trunks.map(|hop| hop.exit()));
            exits.iter().for_each(|&exit| _ = loads.entry(exit).or_default().insert(to.lid()));
            waits.extend(exits.windows(2).map(|turn| (turn[0], turn[1])));
        }

        let audit = routing.audit(&fabric);
        assert_eq!((audit.pairs(), audit.cut_off_pairs()), (pairs, cut), "seed {seed}");
        for port in fabric.ports() {
            let load = loads.get(&port.key()).map_or(0, BTreeSet::len);
            assert_eq!(audit.load(port).unwrap_or(0) as usize, load, "seed {seed}: {port}");
        }
        let cycle = audit.credit_loop().map(|it| Vec::from_iter(it.ports().map(Port::key)));
        assert_eq!(cycle.as_ref().map(Vec::len), girth(&waits), "seed {seed}");
        if let Some(cycle) = &cycle {
            let mut turns = cycle.iter().zip(cycle.iter().cycle().skip(1));
            assert!(turns.all(|(&from, &to)| waits.contains(&(from, to))), "seed {seed}");
        }
        loops += usize::from(cycle.is_some());
        cuts += usize::from(cut > 0);
    }
    assert!(loops >= 5 && cuts >= 50, "{loops} fabrics with credit loops, {cuts} with cuts");
}
