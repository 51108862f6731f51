//! Asks a subnet manager for its state, or sends it an order.

use std::process::ExitCode;

use ibmad::op::Set;
use ibmad::wire::Address;
use ibmad::wire::smp::{SmInfo, SmState};
use ibtools::app::{self, Stdout};
use ibtools::cli::sminfo::Args;
use ibtools::render::sminfo::Report;

fn main() -> ExitCode {
    app::main(run)
}

fn run(args: Args, out: &mut Stdout) -> anyhow::Result<()> {
    let mut client = args.common.connect()?;
    let address = match &args.address {
        Some(text) => args.addressing.resolve(&mut client, text)?,
        None => client.local_port().subnet_manager.unwrap_or(Address::SUBNET_MANAGER),
    };
    let info = if let Some(order @ 1..) = args.modifier {
        let mut sender = SmInfo::default();
        sender.set_act_count(args.activity.unwrap_or(0));
        sender.set_priority(args.priority.unwrap_or(0))?;
        sender.set_sm_state(args.state.map_or(SmState::STANDBY, SmState::new))?;
        client.run(Set::new(address, order, &sender))?
    } else {
        if args.state.is_some() || args.priority.is_some() || args.activity.is_some() {
            app::warn("nothing is set: -s, -p and -a need an address and a modifier");
        }
        client.run(SmInfo::get(address))?
    };
    Ok(app::write_report(out, args.common.json, &Report::new(&address, &info))?)
}
