//! The flags of `ibimpact`.

use crate::flags::{Common, Names, Source};

const STATUSES: &str =
    "Exit status: 0 nothing is lost, 1 bandwidth is, 2 hosts are cut off, 3 could not tell";

/// Say who would suffer without some cables, switches or hosts. It changes nothing
#[derive(Debug, clap::Parser)]
#[command(name = "ibimpact", after_help = STATUSES)]
pub struct Args {
    /// What to take away, all at once: NODE, or the cable in NODE/PORT
    #[arg(value_name = "THING", required = true)]
    pub things: Vec<String>,
    /// Where the fabric comes from.
    #[command(flatten)]
    pub source: Source,
    /// The names of nodes.
    #[command(flatten)]
    pub names: Names,
    /// The shared flags.
    #[command(flatten)]
    pub common: Common,
}
