//! Lists the channel adapters and switches of a subnet.

use ibmad::types::NodeType;
use ibtools::cli::nodes::Nodes;
use ibtools::{app, render};

fn main() -> std::process::ExitCode {
    app::main(|Nodes { args }, out| {
        render::nodes::list(out, &args, &[NodeType::CA, NodeType::SWITCH])
    })
}
