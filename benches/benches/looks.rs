//! The size of a saved look with registers and routes, and the time to write and to load it.
//!
//! `cargo bench -p ibbenches --bench looks` prints a row for each of two fabrics. With a saved
//! fabric as argument, it takes that one.

use std::error::Error;
use std::time::Instant;

use ibnetdisc::ibmad::Client;
use ibnetdisc::look::Look;
use ibnetdisc::sim::{Shape, Simulator};
use ibnetdisc::{Survey, format};

fn main() -> Result<(), Box<dyn Error>> {
    let fabrics = match std::env::args().skip(1).find(|word| !word.starts_with('-')) {
        Some(path) => vec![format::load(path)?],
        None => {
            vec![Shape::rail_optimised(560, 8).radix(40).build()?, Shape::fat_tree(18_400).build()?]
        }
    };
    println!("   nodes    ports  with registers  file MB  write ms  load ms");
    for fabric in fabrics {
        let mut client = Client::new(Simulator::new(&fabric).attach_origin()?);
        let look = Look::new(client.run(Survey::new().phy(true).routes(true))?);

        let (start, mut file) = (Instant::now(), Vec::new());
        look.write(&mut file)?;
        let (write_ms, start) = (start.elapsed().as_millis(), Instant::now());
        let loaded = Look::read(&file[..])?;
        let load_ms = start.elapsed().as_millis();

        let (nodes, ports) = (loaded.fabric().nodes().count(), loaded.fabric().ports().count());
        let registers = loaded.observation().phy().map_or(0, |phy| phy.ports().len());
        let size = file.len() as f64 / 1e6;
        println!("{nodes:8} {ports:8} {registers:15} {size:8.1} {write_ms:9} {load_ms:8}");
    }
    Ok(())
}
