//! The flags of `ibhosts`, `ibswitches`, `ibrouters` and `ibnodes`.

use std::path::PathBuf;

use crate::app::{Common, Names, Source};

/// The flags that the four lists share.
#[derive(Debug, clap::Args)]
#[command(about = None, long_about = None)]
pub struct Args {
    /// List the nodes of this saved fabric, and open no device
    #[arg(value_name = "TOPOLOGY_FILE", conflicts_with = "load_cache")]
    pub topology: Option<PathBuf>,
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

macro_rules! list {
    ($tool:ident, $name:literal, $about:literal) => {
        #[doc = $about]
        #[derive(Debug, clap::Parser)]
        #[command(name = $name, about = $about)]
        pub struct $tool {
            /// The flags.
            #[command(flatten)]
            pub args: Args,
        }
    };
}

list!(Hosts, "ibhosts", "List the channel adapters of a subnet");
list!(Switches, "ibswitches", "List the switches of a subnet");
list!(Routers, "ibrouters", "List the routers of a subnet");
list!(Nodes, "ibnodes", "List the channel adapters and switches of a subnet");
