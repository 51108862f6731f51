//! The processor time of the engine, discovery, sweeps and surveys. Waiting is left out: the clock is
//! virtual. The simulator's own work is included.

use criterion::{Criterion, Throughput, criterion_main};
use ibmad::Client;
use ibmad::op::Batch;
use ibmad::transport::{self, LocalPort};
use ibmad::types::Lid;
use ibmad::wire::smp::NodeInfo;
use ibmad::wire::{Layout, MadHeader};
use ibnetdisc::sim::Simulator;
use ibnetdisc::survey::Survey;
use ibnetdisc::{Discovery, Sweep};

const REQUESTS: u16 = 10_000;

fn engine(criterion: &mut Criterion) {
    let mut client = Client::new(transport::from_fn(LocalPort::default(), |_, request| {
        let mut reply = request.to_vec();
        MadHeader::from_bytes_mut(&mut reply).ok()?.set_response(true);
        Some(reply)
    }));
    let mut group = criterion.benchmark_group("engine");
    group.throughput(Throughput::Elements(REQUESTS.into())).bench_function("gets", |bencher| {
        let gets = || Batch::new((1..=REQUESTS).map(|lid| NodeInfo::get(Lid::new(lid))));
        bencher.iter(|| client.run(gets()).unwrap());
    });
}

fn fabric(criterion: &mut Criterion) {
    let fabric = ibbenches::pod_ring(40).unwrap();
    let mut client = Client::new(Simulator::new(&fabric).attach_origin().unwrap());
    let mut group = criterion.benchmark_group("204800 ports");
    group.sample_size(10).throughput(Throughput::Elements(fabric.ports().count() as u64));
    group.bench_function("discovery", |bencher| {
        bencher.iter(|| assert_eq!(client.run(Discovery::new()).unwrap().problems().count(), 0));
    });
    group.bench_function("sweep", |bencher| {
        bencher.iter(|| {
            assert_eq!(
                client.run(Sweep::new(&fabric).check_identity(false)).unwrap().failures().len(),
                0
            )
        });
    });
    group.bench_function("survey", |bencher| {
        let mut survey = || client.run(Survey::new()).unwrap();
        bencher.iter(|| assert_eq!(survey().readings().failures().len(), 0));
    });
}

fn benchmarks() {
    let mut criterion = Criterion::default().configure_from_args();
    engine(&mut criterion);
    fabric(&mut criterion);
}

criterion_main!(benchmarks);
