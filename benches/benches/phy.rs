//! The MADs and the time of PHY sweeps, on a fabric of the size of NVIDIA's Selene.
//!
//! `cargo bench -p ibbenches --bench phy` prints a table. The model's time is the simulator's
//! virtual one: 50 µs of round trip, and 200 µs in a device that serves one MAD at a time. It is
//! the same on any machine. The time here is that of our code and the simulator's together.

use std::error::Error;
use std::time::Instant;

use ibmad::types::LinkSpeed;
use ibmad::{Client, Transport};
use ibnetdisc::Discovery;
use ibnetdisc::phy::{PhyReadings, PhySweep, Topic};
use ibnetdisc::sim::{Shape, Simulator};

const SELENE_SWITCHES: usize = 666;

fn main() -> Result<(), Box<dyn Error>> {
    // Selene's compute fabric has 666 switches, 3,675 adapters and 24,372 ends of cables.
    let shape = Shape::rail_optimised(460, 8).radix(40).speed(LinkSpeed::HDR);
    let sim = Simulator::new(&shape.build()?);
    let (clock, mut client) = (sim.attach_origin()?, Client::new(sim.attach_origin()?));
    let fabric = client.run(Discovery::new())?;
    let ends = 2 * fabric.links().count();
    let (switches, adapters) = (fabric.switches().count(), fabric.cas().count());
    println!("{switches} switches, {adapters} adapters, {ends} ends of cables");
    println!("sweep                     MADs  a port  model s  here s");

    let mut measure = |name: &str, sweep: PhySweep| -> Result<(PhyReadings, f64), Box<dyn Error>> {
        let (sent, model, start) = (client.stats().gmps, clock.now(), Instant::now());
        let phy = client.run(sweep)?;
        let (here, model) = (start.elapsed().as_secs_f64(), (clock.now() - model).as_secs_f64());
        assert_eq!(phy.ports().filter(|port| port.errors.is_some()).count(), ends);
        let mads = client.stats().gmps - sent;
        let each = mads as f64 / ends as f64;
        println!("{name:21} {mads:8} {each:7.2} {model:8.3} {here:7.2}");
        Ok((phy, each))
    };
    // The fabric has only just been discovered.
    let sweep = || PhySweep::new(&fabric).check_identity(false);
    let errors = || sweep().topics([Topic::Errors]);
    let (first, _) = measure("errors, first", errors())?;
    let (_, each) = measure("errors, map known", errors().remembering(&first))?;
    assert!(each < 2.1);
    let (all, _) = measure("everything, first", sweep())?;
    measure("everything, map known", sweep().remembering(&all))?;

    // A rail-optimised tree of 520 hosts has no fewer switches than Selene.
    let sim =
        Simulator::new(&Shape::rail_optimised(520, 8).radix(40).speed(LinkSpeed::HDR).build()?);
    let (clock, mut client) = (sim.attach_origin()?, Client::new(sim.attach_origin()?));
    let fabric = client.run(Discovery::new())?;
    let sweep = PhySweep::of_nodes(fabric.switches().take(SELENE_SWITCHES))
        .check_identity(false)
        .topics([Topic::Sensors]);
    let (sent, model, start) = (client.stats().gmps, clock.now(), Instant::now());
    let phy = client.run(sweep)?;
    let (here, model) = (start.elapsed().as_secs_f64(), (clock.now() - model).as_secs_f64());
    assert_eq!(phy.nodes().filter(|it| !it.fans.is_empty()).count(), SELENE_SWITCHES);
    assert!(model < 1.0);
    let (name, mads) = (format!("sensors of {SELENE_SWITCHES}"), client.stats().gmps - sent);
    println!("{name:21} {mads:8} {:7} {model:8.3} {here:7.2}", "");
    Ok(())
}
