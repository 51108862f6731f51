//! Lists the switches of a subnet.

use ibmad::types::NodeType;
use ibtools::cli::nodes::Switches;
use ibtools::{app, render};

fn main() -> std::process::ExitCode {
    app::main(|Switches { args }, out| render::nodes::list(out, &args, &[NodeType::SWITCH]))
}
