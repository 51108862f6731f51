//! The program `ibpartitions`.

fn main() -> std::process::ExitCode {
    ibtools::tools::ibpartitions::main(std::env::args_os().collect())
}
