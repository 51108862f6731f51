//! Shows or changes the state, width and speed of a port.

pub mod args;
mod guard;
pub mod screen;

use std::process::ExitCode;

pub use self::args::Args;
use self::args::Order;
use self::screen::Report;
use crate::app::{self, Stdout};
use anyhow::{Context, Result};
use ibmad::agent::{PortAction, PortStatus, SubnetAgent};
use ibmad::types::PortState;
use ibmad::wire::Status;
use ibmad::{Client, Error, ErrorKind};

const NO_ADDRESS: &str = "the change was refused, at least in part; some agents refuse any while \
    the port has no LID or SM LID, so add `lid LID smlid LID`, with a LID that no other port has";

/// Runs the tool on this command line.
pub fn main(words: app::Words) -> ExitCode {
    app::main(words, run)
}

fn run(args: Args, out: &mut Stdout) -> Result<()> {
    let order = Order::parse(&args.words)?;
    let asks_vendor = args.common.conf()?.mlnx_ext_port_info.unwrap_or(true);
    let mut client = args.common.connect()?;
    let address = args.addressing.resolve(&mut client, &args.address)?;
    let address = args.common.reach(&mut client, address)?;
    let node = client.run(SubnetAgent::get(address))?.mlnx_ext_port_info(asks_vendor);
    order.change.check(&node, args.port)?;

    let mut report = Report::new(client.local_port().lid, args.keys.show_keys);
    report.introduce(&node, !order.is_query());
    let outcome = client.run(node.port(args.port)).map_err(Into::into).and_then(|port| {
        report.add_port(&port);
        if order.action == Some(PortAction::Disable) && !args.force {
            guard::check(&args.common, &mut client, &port)?;
        }
        if !order.is_query() {
            change(&mut client, &port, &order, &mut report)
        } else if !node.is_end_port(args.port) && port.info().port_state() == PortState::ACTIVE {
            show_peer(&mut client, &port, &mut report).context("cannot read the peer")
        } else {
            Ok(())
        }
    });
    // What was learnt or done before a failure is still shown.
    app::write_report(out, args.common.json, &report)?;
    report.warnings().iter().for_each(app::warn);
    outcome
}

fn show_peer(client: &mut Client, port: &PortStatus, report: &mut Report) -> Result<()> {
    let peer = client.run(port.peer())?.context("the route to it is too long")?;
    report.say("Peer PortInfo:");
    report.add_peer(port, &peer);
    Ok(())
}

fn change(
    client: &mut Client,
    port: &PortStatus,
    order: &Order,
    report: &mut Report,
) -> Result<()> {
    let Some(set) = port.apply(&order.change)? else {
        report.say("Port is already in enable state");
        anyhow::ensure!(!order.has_values, "nothing was set; leave out `on` to set the rest");
        return Ok(());
    };
    if order.action == Some(PortAction::Disable) {
        report.say("Disable may be irreversible");
    }
    if let Some(enabled) = order.fdr10 {
        report.add_vendor_after(port, &client.run(port.change_fdr10(enabled)?).map_err(explain)?);
    }
    let after = client.run(set).map_err(|error| {
        // An agent that objects to the LID may still carry out the rest.
        if port.lacks_address() && error.status() == Some(Status::INVALID_VALUE) {
            anyhow::Error::new(error).context(NO_ADDRESS)
        } else {
            explain(error)
        }
    })?;
    report.add_after(port, &after);
    Ok(())
}

fn explain(error: Error) -> anyhow::Error {
    let meaning = match error.kind() {
        ErrorKind::Timeout => "the change may have been made, or the M_Key (-y) may be wrong",
        _ => "the change was not made",
    };
    anyhow::Error::new(error).context(meaning)
}
