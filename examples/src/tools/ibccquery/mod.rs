//! Reads congestion control settings and logs.

pub mod args;
pub mod screen;

use std::process::ExitCode;

use ibmad::agent::CongestionAgent;
use ibmad::wire::cc::*;

pub use self::args::Args;
use self::screen::Report;
use crate::app::{self, Stdout};
use crate::flags::CongestionAttribute as Attribute;

/// Runs the tool on this command line.
pub fn main(words: app::Words) -> ExitCode {
    app::main(words, run)
}

fn run(Args { congestion, port, keys }: Args, out: &mut Stdout) -> anyhow::Result<()> {
    let attribute = congestion.attribute()?;
    let (mut client, address, key) = congestion.connect()?;
    let agent = CongestionAgent::new(address, key);
    let report = Report::new(attribute, &address, keys.show_keys);
    let report = match attribute {
        Attribute::ClassPortInfo => report.with(&client.run(agent.class_port_info())?),
        Attribute::CongestionInfo => report.with(&client.run(CongestionInfo::get(address, key))?),
        Attribute::Timestamp => report.with(&client.run(Timestamp::get(address, key))?),
        Attribute::CongestionKeyInfo => {
            report.with(&client.run(CongestionKeyInfo::get(address, key))?)
        }
        Attribute::CongestionLog => report.log(&client.run(CongestionLog::get(address, key))?)?,
        Attribute::SwitchCongestionSetting => {
            report.with(&client.run(SwitchCongestionSetting::get(address, key))?)
        }
        Attribute::SwitchPortCongestionSetting if port != 0 => {
            report.with(&client.run(agent.port(port))?).of_port(port)
        }
        Attribute::SwitchPortCongestionSetting => {
            report.numbered("Port", &client.run(agent.ports())?)
        }
        Attribute::CACongestionSetting => {
            let setting = client.run(CaCongestionSetting::get(address, key))?;
            report.with(&setting).numbered("SL", setting.entries())
        }
        Attribute::CongestionControlTable => report.delays(&client.run(agent.control_table())?)?,
    };
    Ok(app::write_report(out, congestion.common.json, &report)?)
}
