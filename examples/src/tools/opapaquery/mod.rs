//! Queries the performance manager of an Omni-Path fabric.

pub mod args;
pub mod screen;

use std::process::ExitCode;

pub use self::args::Args;
use self::args::Output;
use self::screen::{Cleared, Counted, Screen, announce, show};
use crate::app::{self, ExitStatus, Stdout};
use anyhow::{Context, anyhow};
use ibmad::opa::{CounterSelect, ErrorKind, VfCounterSelect};

const FAILED: u8 = 1;
const USAGE: u8 = 2;

/// Runs the tool on this command line.
pub fn main(words: app::Words) -> ExitCode {
    app::main_with(words, USAGE, run)
}

fn run(args: Args, out: &mut Stdout) -> anyhow::Result<()> {
    args.check().exit_status(USAGE)?;
    if args.asks_for_tls().exit_status(USAGE)? {
        let refusal = anyhow!("the settings ask for TLS, which this program does not speak");
        return Err(refusal).exit_status(FAILED);
    }
    let screen = ask(&args, out).exit_status(FAILED)?;
    show(out, &args, &*screen).exit_status(FAILED)
}

fn ask(args: &Args, out: &mut Stdout) -> anyhow::Result<Box<dyn Screen>> {
    let (mut client, pa) = args.connect()?;
    announce(out, args)?;
    let (name, image, window, reading) = (args.name(), args.image(), args.window(), args.reading());
    let ((lid, port), mask) = (args.target(), args.mask());

    Ok(match args.output {
        Output::ClassPortInfo => Box::new(*pa.class_port_info()),
        Output::PmConfig => Box::new(client.run(pa.pm_config())?),
        Output::GroupList => Box::new(client.run(pa.group_list(image))?),
        Output::VfList => Box::new(client.run(pa.vf_list(image))?),
        Output::GroupInfo => Box::new(or_none(client.run(pa.group_info(name, image)))?),
        Output::VfInfo => Box::new(or_none(client.run(pa.vf_info(name, image)))?),
        Output::GroupConfig => Box::new(client.run(pa.group_config(name, image))?),
        Output::VfConfig => Box::new(client.run(pa.vf_config(name, image))?),
        Output::GroupNodeInfo => {
            Box::new(client.run(pa.group_nodes(name, args.node_filter(), image))?)
        }
        Output::GroupLinkInfo => {
            Box::new(client.run(pa.group_links(name, args.link_filter(), image))?)
        }
        Output::FocusPorts => match args.focus {
            Some(focus) => Box::new(client.run(pa.focus_ports(name, focus, window, image))?),
            None => {
                let (tests, operator) = (&args.conditions, args.operator);
                Box::new(client.run(pa.multi_focus_ports(name, tests, operator, window, image))?)
            }
        },
        Output::VfFocusPorts => {
            let focus = args.focus.context("-f is missing")?;
            Box::new(client.run(pa.vf_focus_ports(name, focus, window, image))?)
        }
        Output::PortCounters => {
            let mut read = |image| client.run(pa.port_counters(lid, port, reading, image));
            Box::new(match args.interval() {
                Some((begin, end)) => Counted::between(read(begin)?, read(end)?),
                None => Counted::at(read(image)?),
            })
        }
        Output::VfPortCounters => {
            let mut read = |image| client.run(pa.vf_port_counters(name, lid, port, reading, image));
            Box::new(match args.interval() {
                Some((begin, end)) => Counted::between(read(begin)?, read(end)?),
                None => Counted::at(read(image)?),
            })
        }
        Output::ClrPortCounters => {
            client.run(pa.clear_port_counters(lid, port, CounterSelect::from_bits_retain(mask)))?;
            Box::new(Cleared)
        }
        Output::ClrAllPortCounters => {
            client.run(pa.clear_all_port_counters(CounterSelect::from_bits_retain(mask)))?;
            Box::new(Cleared)
        }
        Output::ClrVfPortCounters => {
            let counters = VfCounterSelect::from_bits_retain(mask);
            client.run(pa.clear_vf_port_counters(name, lid, port, counters))?;
            Box::new(Cleared)
        }
        Output::ImageInfo => Box::new(client.run(pa.image_info(image))?),
        Output::FreezeImage => Box::new(client.run(pa.freeze(image))?.id()),
        Output::RenewImage => Box::new(client.run(pa.renew(&args.frozen()))?),
        Output::ReleaseImage => Box::new(client.run(pa.release(args.frozen()))?),
        Output::MoveFreeze => {
            Box::new(client.run(pa.move_freeze(&args.frozen(), args.move_target()))?)
        }
    })
}

/// A summary that came back empty is no failure, as an empty list is none.
fn or_none<T>(result: Result<T, ibmad::opa::OpaError>) -> Result<Option<T>, ibmad::opa::OpaError> {
    match result {
        Err(error) if error.kind() == ErrorKind::EmptyReply => Ok(None),
        other => other.map(Some),
    }
}
