//! A service that watches the fabric, and tells whether a host is healthy and why not.
//!
//! `cargo run -p ibnetdisc --example host_health -- [--sim] [ADDRESS]`, and then
//! `echo gpu-3 | nc 127.0.0.1 7471`. The first line of the answer is the verdict.

use std::{env, error::Error, io, time::Duration};

use ibnetdisc::ibmad::{Client, PortSelector};
use ibnetdisc::monitor::{Monitor, Settings, WatchHandle, Watcher};
use ibnetdisc::sim::Simulator;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::{TcpListener, TcpStream};

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn Error>> {
    let sim = env::args().any(|arg| arg == "--sim").then(Simulator::demo);
    let address = env::args().skip(1).find(|arg| arg != "--sim");
    let listener = TcpListener::bind(address.as_deref().unwrap_or("127.0.0.1:7471")).await?;
    println!("listening on {}", listener.local_addr()?);
    Ok(serve(listener, watch(sim)?).await?)
}

/// Starts to watch the simulated subnet or, without one, that of the first active port.
fn watch(sim: Option<Simulator>) -> Result<WatchHandle, ibnetdisc::ibmad::Error> {
    let connect = move || match &sim {
        Some(sim) => Ok(Client::new(sim.attach_origin()?)),
        None => Client::open(PortSelector::default()),
    };
    let (watch, _events) = Watcher::new(Monitor::new(Settings::new()), connect).spawn()?;
    Ok(watch)
}

async fn serve(listener: TcpListener, watch: WatchHandle) -> io::Result<()> {
    loop {
        let (stream, _) = listener.accept().await?;
        // An asker that stalls or hangs up loses only its own answer.
        tokio::spawn(tokio::time::timeout(Duration::from_secs(10), answer(stream, watch.clone())));
    }
}

/// Reads the name of a host, and writes its verdict and then each finding with its advice.
async fn answer(mut stream: TcpStream, watch: WatchHandle) -> io::Result<()> {
    let mut name = String::new();
    BufReader::new((&mut stream).take(256)).read_line(&mut name).await?;

    let report = watch.report();
    let health = report.host(name.trim());
    let mut text = format!("{health}\n");
    for finding in health.findings() {
        text += &format!("{finding}\n  {}\n", finding.advice());
    }
    stream.write_all(text.as_bytes()).await
}

#[tokio::test]
async fn tells_a_sound_a_broken_and_an_unknown_host_apart() -> Result<(), Box<dyn Error>> {
    let sim = Simulator::new(&ibnetdisc::sim::Shape::rail_optimised(8, 2).build()?);
    let watch = watch(Some(sim.clone()))?;
    let listener = TcpListener::bind("127.0.0.1:0").await?;
    let address = listener.local_addr()?;
    tokio::spawn(serve(listener, watch.clone()));
    let ask = async |host: &str| -> io::Result<String> {
        let (mut stream, mut text) = (TcpStream::connect(address).await?, String::new());
        stream.write_all(format!("{host}\r\n").as_bytes()).await?;
        stream.read_to_string(&mut text).await?;
        Ok(text)
    };

    watch.look_now().await?;
    assert_eq!(ask("node-2").await?, "OK: no fault found\n");

    sim.perform("degrade node-2 mlx5_0 1 1xNDR")?;
    sim.perform("silence node-5 mlx5_1")?;
    watch.look_now().await?;
    let broken = ask("node-2").await?;
    assert!(broken.starts_with("WARNING: link-degraded\n"), "{broken}");
    assert!(broken.contains("node-2 mlx5_0"), "{broken}");
    let hung = ask("node-5").await?;
    assert!(hung.starts_with("WARNING: no-answer\n"), "{hung}");
    assert_eq!(ask("node-3").await?, "OK: no fault found\n");
    let unknown = ask("node-99").await?;
    assert!(unknown.starts_with("UNKNOWN: "), "{unknown}");
    Ok(())
}
