//! Lists the channel adapters of a subnet.

use ibmad::types::NodeType;
use ibtools::cli::nodes::Hosts;
use ibtools::{app, render};

fn main() -> std::process::ExitCode {
    app::main(|Hosts { args }, out| render::nodes::list(out, &args, &[NodeType::CA]))
}
