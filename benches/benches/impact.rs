//! The time that `ibimpact` takes once a fabric is loaded: names, structure and the two flows.
//!
//! `cargo bench -p ibbenches --bench impact` prints a table. The fabrics have eight rails.

use std::error::Error;
use std::time::Instant;

use ibnetdisc::impact::{Impact, Outage};
use ibnetdisc::names::{Directory, NameMap};
use ibnetdisc::sim::Shape;
use ibnetdisc::structure::Structure;

const RUNS: usize = 5;

fn main() -> Result<(), Box<dyn Error>> {
    println!("   nodes  outage           slowed hosts  impact ms  with names and structure ms");
    for hosts in [256, 2048, 5504] {
        let fabric = Shape::rail_optimised(hosts, 8).build()?;
        for (label, one_in) in [("one spine", None), ("1% of the cables", Some(100))] {
            let (mut alone, mut whole, mut slowed) = (f64::MAX, f64::MAX, 0);
            for _ in 0..RUNS {
                let start = Instant::now();
                let mut outage = Outage::new();
                for target in
                    Directory::of(&fabric, &NameMap::new()).targets(&fabric, "spine-1-1")?
                {
                    outage = outage.without(target);
                }
                if let Some(one_in) = one_in {
                    let mut random = fastrand::Rng::with_seed(1);
                    for cable in fabric.cables().filter(|_| random.u32(..one_in) == 0) {
                        outage = outage.without(cable);
                    }
                }
                let structure = Structure::of(&fabric);
                let flows = Instant::now();
                slowed = Impact::of(&structure, &outage).slowed().len();
                alone = alone.min(flows.elapsed().as_secs_f64() * 1e3);
                whole = whole.min(start.elapsed().as_secs_f64() * 1e3);
            }
            let nodes = fabric.node_count();
            println!("{nodes:8}  {label:16} {slowed:12} {alone:10.1} {whole:28.1}");
        }
    }
    Ok(())
}
