//! Lists the routers of a subnet.

use ibmad::types::NodeType;
use ibtools::cli::nodes::Routers;
use ibtools::{app, render};

fn main() -> std::process::ExitCode {
    app::main(|Routers { args }, out| render::nodes::list(out, &args, &[NodeType::ROUTER]))
}
