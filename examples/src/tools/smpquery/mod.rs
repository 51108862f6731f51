//! Reads a subnet management attribute, or a whole table.

pub mod args;
pub mod screen;

use std::process::ExitCode;

pub use self::args::Args;
use self::args::Attribute;
use self::screen::{Answer, Report};
use crate::app::{self, Stdout};
use crate::show::fields::{Fields, Target};
use anyhow::Context;
use ibmad::Operation;
use ibmad::agent::SubnetAgent;
use ibmad::op::Get;
use ibmad::wire::Layout;
use ibmad::wire::smp::{NodeDescription, NodeInfo, PortInfo, SwitchInfo};
use ibmad::wire::vendor::MlnxExtPortInfo;

/// Runs the tool on this command line.
pub fn main(words: app::Words) -> ExitCode {
    app::main(words, run)
}

fn run(args: Args, out: &mut Stdout) -> anyhow::Result<()> {
    let (attribute, port, names) = (args.attribute()?, args.port()?, args.names.load()?);
    let mut client = args.common.connect()?;
    let named = args.resolve(&mut client)?;
    let address = args.common.reach(&mut client, named)?;
    let agent = SubnetAgent::get(address);
    let at_port = SubnetAgent::get(address).and_then(|agent| Ok(agent.at_port(port)));

    let answer = match attribute {
        Attribute::NodeInfo => fields("Node info", &client.run(NodeInfo::get(address))?),
        Attribute::SwitchInfo => fields("Switch info", &client.run(SwitchInfo::get(address))?),
        Attribute::NodeDesc => {
            let both = NodeInfo::get(address).join(NodeDescription::get(address));
            let (node, description) = client.run(both)?;
            let (node, description) = (node?, description?);
            let name = names.get(node.node_guid()).unwrap_or(description.text());
            Answer::Description(name.to_string())
        }
        Attribute::PortInfo => {
            let modifier = u32::from(args.extended) << 31 | u32::from(port);
            let info = client.run(Get::<PortInfo>::new(address, modifier))?;
            Answer::Fields("Port info", Fields::new(&info, PortInfo::FIELDS, args.keys.show_keys))
        }
        Attribute::PortInfoExtended => {
            let info = client.run(agent.and_then(|agent| Ok(agent.port_info_extended(port))))?;
            fields("Port info Extended", &info.context("the port has no PortInfoExtended")?)
        }
        Attribute::MlnxExtPortInfo => {
            fields("MLNX ext Port info", &client.run(MlnxExtPortInfo::get(address, port))?)
        }
        Attribute::PKeyTable => {
            Answer::PKeys(client.run(at_port.and_then(|it| Ok(it.pkeys(port))))?)
        }
        Attribute::GuidInfo => Answer::Guids(client.run(agent.and_then(|it| Ok(it.guids())))?),
        Attribute::Sl2VlTable => {
            Answer::SlToVl(client.run(at_port.and_then(|agent| Ok(agent.sl_to_vl(port))))?)
        }
        Attribute::VlArbitration => {
            let tables = client.run(at_port.and_then(|agent| Ok(agent.vl_arbitration(port))))?;
            Answer::VlArbitration(tables.map(Into::into))
        }
    };
    let target = Target::new(&named, client.local_port().lid);
    let report = Report { target, port: attribute.is_of_a_port().then_some(port), answer };
    Ok(app::write_report(out, args.common.json, &report)?)
}

fn fields(heading: &'static str, attribute: &impl Layout) -> Answer {
    Answer::Fields(heading, Fields::all(attribute))
}
