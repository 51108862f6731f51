//! vendstat, beside rdma-core's.

use ibmad::types::{Guid, Lid, NodeType};
use ibnetdisc::FabricBuilder;
use ibnetdisc::sim::Simulator;

use super::subnet::Subnet;

/// A host at LID 1, and a row of switches with these models at the LIDs from 2.
fn row(models: &[u16]) -> Subnet {
    let mut builder = FabricBuilder::new();
    let mut last = (builder.add_node(Guid::new(0x100), NodeType::CA, 1).unwrap(), 1);
    builder.port_mut(last.0, 1).unwrap().lid(Lid::new(1));
    builder.set_origin(last.0, 1).unwrap();
    for (&model, lid) in models.iter().zip(2..) {
        let switch =
            builder.add_node(Guid::new(u64::from(lid) << 8), NodeType::SWITCH, 24).unwrap();
        builder.node_mut(switch).device_id(model);
        builder.port_mut(switch, 0).unwrap().lid(Lid::new(lid));
        builder.link(last, (switch, 1)).unwrap();
        last = (switch, 2);
    }
    Subnet::serve(Simulator::new(&builder.build()))
}

/// The screens of both, without the uptime, which moves between them.
fn general_info(subnet: &Subnet, rest: &str) -> [Vec<String>; 2] {
    let line = format!("vendstat -N {rest}");
    let runs = [subnet.theirs(&line), subnet.ours(&line)];
    let uptimes = runs.each_ref().map(|run| {
        assert_eq!(run.status, 0, "{line}: {}", run.stderr);
        let digits = run.stdout.lines().find_map(|line| line.strip_prefix("hw_uptime:   0x"));
        u32::from_str_radix(digits.filter(|digits| digits.len() == 8).unwrap(), 16).unwrap()
    });
    assert!((uptimes[0]..uptimes[0] + 130).contains(&uptimes[1]), "{uptimes:?}");
    runs.map(|run| {
        run.stdout.lines().filter(|line| !line.contains("uptime")).map(String::from).collect()
    })
}

#[test]
fn general_info_agrees_up_to_the_models_that_rdma_core_knows() {
    let subnet = row(&[0xd2f0, 0xcb20, 0xc738, 0xb924, 0xd2f2]);
    for rest in ["", "1", "2", "-G 0x300", "-L 4", "5"] {
        let [theirs, ours] = general_info(&subnet, rest);
        assert_eq!((ours.len(), &ours), (8, &theirs));
    }
    let [theirs, ours] = general_info(&subnet, "6");
    let differing: Vec<_> =
        theirs.iter().zip(&ours).filter(|(theirs, ours)| theirs != ours).collect();
    let ours_alone: Vec<_> = differing.iter().map(|(_, ours)| ours.as_str()).collect();
    // A later rdma-core may have learnt where Quantum-2 keeps its versions.
    assert!(ours.contains(&"fw_version:  31.2012.1068".into()), "{ours:?}");
    assert!(ours_alone.iter().all(|line| line.contains("w_version")), "{differing:?}");
}

#[test]
fn each_reads_what_the_other_wrote() {
    let subnet = row(&[0xb924, 0xbd36]);
    assert_eq!(subnet.theirs("vendstat -W 10113c,0xbeef -W 11813c,1ff,f0 2").status, 0);
    assert_eq!(subnet.ours("vendstat -W 0x11113c,7 -W 10113c,0,f 2").status, 0);
    assert_eq!(
        subnet.same("vendstat -w 2"),
        "Port 4: PortXmitWait 0xbee0\nPort 21: PortXmitWait 0x7\nPort 4: PortXmitWait 0xf0\n"
    );
    let run = subnet.ours("vendstat --json -w 2");
    assert!(run.stderr.contains("may be off by one"), "{}", run.stderr);
    let report: serde_json::Value = serde_json::from_str(&run.stdout).unwrap();
    for (slot, address, count) in [(0, 0x10_113c, 0xbee0), (23, 0x11_813c, 0xf0)] {
        let expected = serde_json::json!({"port": null, "address": address, "count": count});
        assert_eq!(report["xmit_wait"][slot], expected);
    }
    assert!(subnet.same("vendstat -R 10113c,ff00 --Read 11113c 2").contains("0x10113c: 0xbe00"));
    subnet.same("vendstat -R 10113c -W 20,5,6 2");
    subnet.same(&format!("vendstat {} 2", "-R 11113c ".repeat(18)));

    assert!(subnet.same("vendstat -i 3 12").contains("group1 mask 0x106"));
    subnet.same("vendstat -i");
    subnet.same("vendstat -c 2,8 3 12");
    for line in ["vendstat 2", "vendstat -w 3", "vendstat -t 20 -N 9", "vendstat -c 1 3"] {
        let (theirs, ours) = (subnet.theirs(line), subnet.ours(line));
        assert!(theirs.status != 0 && ours.status != 0 && ours.stdout.is_empty(), "{line}");
    }
}

/// The simulator shares our idea of these attributes, so the requests are compared as well.
#[test]
fn the_requests_are_rdma_cores() {
    use std::sync::{Arc, Mutex};

    use ibmad::wire::{Class, Status};

    let (subnet, seen) = (row(&[0xbd36]), Arc::new(Mutex::new(Vec::new())));
    let log = seen.clone();
    let record = move |request: &mut ibnetdisc::sim::VendorRequest<'_>| {
        let mad = request.mad();
        log.lock().unwrap().push([&mad[..8], &mad[16..]].concat());
        Some(Status::OK)
    };
    subnet.sim.set_agent(Class::MELLANOX, record).unwrap();
    for line in ["vendstat -c 2,8 2 12", "vendstat -i", "vendstat -R 1,2 -R 3 -W 4,5,6 -W 7,8 2"] {
        if line.contains("-c") {
            // This agent keeps nothing, which only ours minds.
            assert_eq!(subnet.theirs(line).status, 0);
            let run = subnet.ours(line);
            assert!(run.status == 255 && run.stderr.contains("groups 0 and 0"), "{}", run.stderr);
        } else {
            subnet.same(line);
        }
        let requests = std::mem::take(&mut *seen.lock().unwrap());
        let (theirs, ours) = requests.split_at(requests.len() / 2);
        assert!(!ours.is_empty() && ours == theirs, "{line}: {requests:02x?}");
    }
}
