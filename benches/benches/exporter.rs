//! The memory of `ibexporter` over 1,000 sweeps, and the cost of one sweep of a large fabric.
//!
//! `cargo bench -p ibbenches --bench exporter` prints two tables, or after `-- many` or
//! `-- large` one of them, and fails if the heap grows. The simulator runs in the same process:
//! the heap leaves it out, but the times and RSS include it.

use std::error::Error;
use std::io::{self, Write};
use std::net::TcpStream;
use std::time::{Duration, Instant};
use std::{env, thread};

use ibbenches::pod_ring;
use ibmad::Client;
use ibmad::types::Counter;
use ibnetdisc::monitor::{Monitor, Settings, Watcher};
use ibnetdisc::sim::{Change, Simulator};
use ibtools::tools::ibexporter::{Exporter, Page, Server};
use peak_alloc::PeakAlloc;

#[global_allocator]
static HEAP: PeakAlloc = PeakAlloc;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const SWEEPS: u64 = 1000;
const ROW: u64 = 100;
/// Less than a leak of 64 bytes in each of the 200 sweeps between the rows that are compared.
const MAX_GROWTH_BYTES: usize = 12_000;
/// The server needs a moment to free what a connection held.
const CLOSING: Duration = Duration::from_millis(20);

fn main() -> Result<()> {
    let wants_only = |part| env::args().any(|word| word == part);
    if !wants_only("large") {
        many_sweeps()?;
    }
    if !wants_only("many") {
        large_fabric()?;
    }
    Ok(())
}

/// Each sweep finds a new count and is scraped. In every ten, the fabric hangs once, which
/// also brings a new discovery.
fn many_sweeps() -> Result<()> {
    let fabric = pod_ring(1)?;
    let uplink = fabric.origin().and_then(|port| port.peer()).ok_or("no link")?.key();
    let sim = simulator(&fabric)?;
    let before = HEAP.current_usage();
    let (mut exporter, server) = (exporter(&sim), Server::start("127.0.0.1:0")?);

    println!("{} ports\nsweeps  kept MB  peak MB   RSS MB  ms/sweep", fabric.ports().count());
    let mut rows = Vec::with_capacity((SWEEPS / ROW) as usize);
    for first in (0..SWEEPS).step_by(ROW as usize) {
        let (mut start, mut kept) = (Instant::now(), Vec::with_capacity(ROW as usize));
        HEAP.reset_peak_usage();
        for sweep in first..first + ROW {
            let is_hung = sweep % 10 == 5;
            sim.apply(Change::SetCounter(uplink, Counter::SYMBOL_ERRORS, sweep))?;
            fabric.nodes().try_for_each(|node| {
                sim.apply(if is_hung {
                    Change::Silence(node.guid())
                } else {
                    Change::Revive(node.guid())
                })
            })?;
            let metrics = exporter.sweep();
            assert_eq!(metrics.failure().is_some(), is_hung);
            server.publish(Page::new(&metrics)?);
            drop(metrics);
            scrape(&server, "gzip")?;
            if sweep % 10 == 9 {
                let pause = Instant::now();
                thread::sleep(CLOSING);
                start += pause.elapsed();
                kept.push(HEAP.current_usage() - before);
            }
        }
        // The median, because a single sample is now and then some 50 kB off.
        kept.sort_unstable();
        let kept = kept[kept.len() / 2];
        let ms = start.elapsed().as_secs_f64() * 1e3 / ROW as f64;
        let [now, peak, rss] = [kept, HEAP.peak_usage() - before, resident_bytes()?].map(megabytes);
        println!("{:6} {now:8.3} {peak:8.3} {rss:8.1} {ms:9.1}", first + ROW);
        rows.push(kept);
    }
    // The history of events is full by half time. A leak raises every row after that, so even the
    // least of the last rows is above the most of the earlier ones.
    let (earlier, last) = (rows[5].max(rows[6]), rows[8].min(rows[9]));
    let growth = last.saturating_sub(earlier);
    if growth > MAX_GROWTH_BYTES {
        return Err(format!("the heap grew by {growth} bytes").into());
    }
    Ok(())
}

fn large_fabric() -> Result<()> {
    println!(
        "\n   ports   lean   series  sweep s   text s  text MB  gzip MB  scrape ms  kept MB  peak MB"
    );
    for (pods, lean) in [(4, false), (4, true), (40, false), (40, true)] {
        let fabric = pod_ring(pods)?;
        let sim = simulator(&fabric)?;
        let before = HEAP.current_usage();
        HEAP.reset_peak_usage();
        let (mut exporter, server) = (exporter(&sim).lean(lean), Server::start("127.0.0.1:0")?);
        server.publish(Page::new(&exporter.sweep())?);

        let mut sweeps = [(); 5].map(|()| timed(|| exporter.sweep()).1);
        sweeps.sort_by(f64::total_cmp);
        let (metrics, sweep) = (exporter.sweep(), sweeps[2]);
        let (page, text) = timed(|| Page::new(&metrics));
        server.publish(page?);
        drop(metrics);
        let (gzip, sent) = timed(|| scrape(&server, "gzip"));
        let [kept, peak] =
            [HEAP.current_usage(), HEAP.peak_usage()].map(|it| megabytes(it - before));
        let [plain, gzip] = [scrape(&server, "identity")?, gzip?].map(megabytes);
        let series = exporter.sweep().to_string().lines().filter(|it| !it.starts_with('#')).count();
        let (ports, ms) = (fabric.ports().count(), sent * 1e3);
        println!(
            "{ports:8} {lean:>6} {series:8} {sweep:8.2} {text:8.2} {plain:8.1} {gzip:8.1} \
             {ms:10.1} {kept:8.1} {peak:8.1}"
        );
    }
    Ok(())
}

/// One that has been swept, and so has worked out its routes.
fn simulator(fabric: &ibnetdisc::Fabric) -> Result<Simulator> {
    let sim = Simulator::new(fabric);
    exporter(&sim).sweep().failure().map_or(Ok(sim), |cause| Err(cause.into()))
}

fn exporter(sim: &Simulator) -> Exporter {
    let (sim, monitor) = (sim.clone(), Monitor::new(Settings::new()));
    Exporter::new().fabric(Watcher::new(monitor, move || Ok(Client::new(sim.attach_origin()?))))
}

/// Gives the size of the answer.
fn scrape(server: &Server, encoding: &str) -> Result<usize> {
    let mut stream = TcpStream::connect(server.address())?;
    write!(stream, "GET /metrics HTTP/1.0\r\nAccept-Encoding: {encoding}\r\n\r\n")?;
    Ok(io::copy(&mut stream, &mut io::sink())?.try_into()?)
}

fn timed<T>(work: impl FnOnce() -> T) -> (T, f64) {
    let start = Instant::now();
    (work(), start.elapsed().as_secs_f64())
}

fn resident_bytes() -> Result<usize> {
    let status = std::fs::read_to_string("/proc/self/status")?;
    let line = status.lines().find_map(|line| line.strip_prefix("VmRSS:")).ok_or("no VmRSS")?;
    Ok(line.trim_end_matches("kB").trim().parse::<usize>()? << 10)
}

fn megabytes(bytes: usize) -> f64 {
    bytes as f64 / 1e6
}
