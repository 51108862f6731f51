//! Saved fabrics and the names of nodes.

use std::path::{Path, PathBuf};

use ibmad::wire::DrPath;
use ibnetdisc::format::{NameMap, Reader};
use ibnetdisc::{Fabric, Problem, ProblemKind};

use super::warn;

const SITE_NAME_MAP: &str = "/etc/rdma/ib-node-name-map";

/// The flag `--node-name-map`.
#[derive(Clone, Debug, Default, clap::Args)]
#[command(about = None, long_about = None)]
pub struct Names {
    /// Take the names of nodes from this file [default: /etc/rdma/ib-node-name-map]
    #[arg(long, value_name = "FILE")]
    pub node_name_map: Option<PathBuf>,
}

impl Names {
    /// Reads the map. A fault in the site's map, which nobody asked for, is only a warning.
    pub fn load(&self) -> anyhow::Result<NameMap> {
        Ok(match &self.node_name_map {
            Some(path) => NameMap::load(path)?,
            None if Path::new(SITE_NAME_MAP).exists() => {
                NameMap::load(SITE_NAME_MAP).inspect_err(|error| warn(error)).unwrap_or_default()
            }
            None => NameMap::new(),
        })
    }
}

/// Reads a saved fabric in any format, and prints its problems on standard error.
pub fn load_fabric(path: &Path) -> anyhow::Result<Fabric> {
    let fabric = Reader::new().assign_guids(true).load(path)?;
    problems(&fabric).for_each(|problem| warn(format_args!("{}: {problem}", path.display())));
    Ok(fabric)
}

/// The problems worth a warning. The edge of a partial scan is what the user asked for.
pub fn problems(fabric: &Fabric) -> impl Iterator<Item = &Problem> {
    fabric.problems().filter(|problem| {
        let route = || fabric.node(problem.node()?)?.route();
        problem.kind() != ProblemKind::HopLimit
            || route().is_some_and(|route| route.hops() == DrPath::MAX_HOPS)
    })
}
