//! The program `ibimpact`.

fn main() -> std::process::ExitCode {
    ibtools::tools::ibimpact::main(std::env::args_os().collect())
}
