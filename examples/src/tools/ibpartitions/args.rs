//! The flags of `ibpartitions`.

use std::path::PathBuf;

use crate::flags::{Common, Names, Source};

const STATUSES: &str = "Exit status: 0 listed, or they can talk; 1 they cannot; 3 could not tell";

/// List the partitions of a fabric, or say whether two hosts can talk
#[derive(Debug, clap::Parser)]
#[command(name = "ibpartitions", after_help = STATUSES)]
pub struct Args {
    /// A host, a host list, an adapter or a switch
    #[arg(value_name = "A", requires = "b")]
    pub a: Option<String>,
    /// Another one
    #[arg(value_name = "B")]
    pub b: Option<String>,
    /// Take the names of partitions from this partitions.conf
    #[arg(long, value_name = "FILE")]
    pub partitions: Option<PathBuf>,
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
