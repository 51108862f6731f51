//! Saved fabrics and the names of nodes.

use std::fmt::Display;
use std::path::{Path, PathBuf};

use anyhow::Context;
use ibnetdisc::Fabric;
use ibnetdisc::format::{NameMap, Reader};
use ibnetdisc::look::{Look, Source};
use ibnetdisc::sim::Simulator;

use crate::app::{SITE_NAME_MAP, problems, warn};

/// The flag `--node-name-map`.
#[derive(Clone, Debug, Default, clap::Args)]
#[command(about = None, long_about = None)]
pub struct Names {
    /// Take the names of nodes from this file [default: /etc/rdma/ib-node-name-map]
    #[arg(long, value_name = "FILE")]
    pub node_name_map: Option<PathBuf>,
}

impl Names {
    /// Reads the map. Only damage in the file of the flag is an error: as in rdma-core, a tool
    /// goes on without a map that is missing, or with a fault in the site's.
    pub fn load(&self) -> anyhow::Result<NameMap> {
        let path = self.node_name_map.as_deref().unwrap_or(Path::new(SITE_NAME_MAP));
        let names = match (self.node_name_map.is_some(), path.exists()) {
            (true, true) => NameMap::load(path)?,
            (false, false) => NameMap::new(),
            _ => NameMap::load(path).inspect_err(|error| warn(error)).unwrap_or_default(),
        };
        warn_if_garbled(&names, path);
        Ok(names)
    }
}

/// Warns if the file at `path` gave names in another encoding than Unicode.
pub fn warn_if_garbled(names: &NameMap, path: &Path) {
    if let Some((guid, name)) = names.garbled().min() {
        let path = path.display();
        warn(format_args!("{path}: not UTF-8, so {guid} shows as \"{name}\"; save it as UTF-8"));
    }
}

/// Reads a saved look, a bundle, ibdiagnet2's files or a saved fabric in any format. It prints
/// what is amiss with it on standard error.
pub fn load_look(path: &Path) -> anyhow::Result<Look> {
    Ok(with_warnings(reader().load_look(path)?, path.display()))
}

/// As [`load_look`], for the fabric alone.
pub fn load_fabric(path: &Path) -> anyhow::Result<Fabric> {
    Ok(load_look(path)?.into_fabric())
}

/// The subnet that a saved fabric or look shows.
pub fn load_simulator(path: &Path) -> anyhow::Result<Simulator> {
    let look = load_look(path)?;
    if look.source() != Source::Topology && look.observation().routing().is_none() {
        warn(format_args!("{} has no routes, so they are the simulator's own", path.display()));
    }
    Ok(Simulator::of_look(&look))
}

/// As [`load_fabric`], from standard input.
pub fn read_fabric() -> anyhow::Result<Fabric> {
    const SOURCE: &str = "standard input";
    let look = reader().read_look(std::io::stdin()).context(SOURCE)?;
    Ok(with_warnings(look, SOURCE).into_fabric())
}

fn reader() -> Reader {
    Reader::new().assign_guids(true)
}

fn with_warnings(look: Look, source: impl Display) -> Look {
    for warning in look.warnings() {
        warn(format_args!("{source}: {warning}"));
    }
    for problem in problems(look.observation().fabric()) {
        warn(format_args!("{source}: {problem}"));
    }
    look
}
