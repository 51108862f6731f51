//! Saved fabrics and the names of nodes.

use std::path::{Path, PathBuf};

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
    let by_request = |problem: &Problem| {
        problem.kind() == ProblemKind::HopLimit
            && problem.route().is_none_or(|route| route.hops() < ibmad::wire::DrPath::MAX_HOPS)
    };
    fabric.problems().filter(move |problem| !by_request(problem))
}
