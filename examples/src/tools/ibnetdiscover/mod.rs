//! Discovers a subnet and prints its topology.

pub mod args;
pub mod screen;

use std::io::{self, Write};
use std::process::ExitCode;

pub use self::args::Args;
use crate::app::{self, Stdout};
use crate::flags;
use crate::show::comparison::{Check, compare, write_json};
use crate::show::graph::write_dot;
use crate::show::nodes;
use anyhow::bail;
use ibnetdisc::format::{self, NameMap, cache, ports, snapshot, topology};
use ibnetdisc::{Discovery, Fabric, Node};

/// Runs the tool on this command line.
pub fn main(words: app::Words) -> ExitCode {
    app::main(words, run)
}

/// All that a screen may show.
struct Findings {
    fabric: Fabric,
    earlier: Option<Fabric>,
    names: NameMap,
    mads_sent: u64,
}

fn run(args: Args, out: &mut Stdout) -> anyhow::Result<()> {
    if let Some(path) = args.output.as_deref().filter(|_| args.prints_report()) {
        app::check_report_path(path)?;
    }
    if let (Some(None), Some(path)) = (&args.common.sim, &args.output)
        && path.is_file()
    {
        bail!(
            "not writing the demo over {0}; to simulate that file, use --sim={0}",
            path.display()
        );
    }
    let names = args.names.load()?;
    let earlier = args.diff.as_deref().map(flags::load_fabric).transpose()?;
    let (fabric, mads_sent) = match args.source.saved()? {
        Some(fabric) => (fabric, 0),
        None => {
            let mut client = args.source.connect(&args.common)?;
            let discovery = args.source.or_sa(Discovery::new().both_ends(args.needs_every_port()));
            (
                args.common.discover(&mut client, discovery)?,
                client.stats().smps + client.stats().gmps,
            )
        }
    };
    // Before printing, so that a closed pipe does not cost the cache.
    if let Some(path) = &args.cache {
        format::save(path, |file| cache::write(&fabric, file))?;
    }
    if args.show {
        screen::write_routes(out, &fabric)?;
        // The output file may be /dev/stdout.
        out.flush()?;
    }
    let findings = Findings { fabric, earlier, names, mads_sent };
    match &args.output {
        Some(path) => format::save(path, |mut file| print(&mut file, &args, &findings))?,
        None => print(out, &args, &findings)?,
    }
    Ok(())
}

fn print(out: &mut impl Write, args: &Args, findings: &Findings) -> io::Result<()> {
    let Findings { fabric, earlier, names, mads_sent } = findings;
    let writer = topology::Writer::new().names(names).full(args.full);
    let json = args.common.json;
    if args.dot {
        write_dot(fabric, out, names)
    } else if args.ports && !json {
        ports::write(fabric, names, out)
    } else if let Some(types) = args.listed() {
        if json {
            return nodes::write_json(out, fabric, types, names);
        }
        nodes::of_types(fabric, types).try_for_each(|node| screen::write_entry(out, node, names))
    } else if let Some(earlier) = earlier {
        let comparison = compare(earlier, fabric, args.checks());
        if json {
            let wanted = |node: Node<'_>| args.checks().contains(&Check::of(node.node_type()));
            return write_json(out, &comparison, names, wanted);
        }
        screen::write_diff(out, writer, &comparison, args.checks())
    } else if json {
        snapshot::write(fabric, out)
    } else {
        screen::write_banner(out, fabric, args.max_hops.then_some(*mads_sent))?;
        writer.grouped(args.grouping).write(fabric, out)
    }
}
