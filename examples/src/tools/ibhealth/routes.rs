//! The routes to judge: those of files, of the switches, or both.

use std::path::PathBuf;

use ibnetdisc::routes::Routing;

/// The flags about routes.
#[derive(Debug, clap::Args)]
#[command(about = None, long_about = None)]
pub struct RouteFlags {
    /// Audit the routes in these files: dump_fts's output, opensm-lfts.dump, opensm.fdbs and more
    #[arg(long, value_name = "FILE", num_args = 1.., conflicts_with = "host")]
    pub route_file: Vec<PathBuf>,
}

impl RouteFlags {
    /// All that the files hold, if any are given.
    pub(super) fn load(&self) -> anyhow::Result<Option<Routing>> {
        let files: Vec<_> = self.route_file.iter().map(Routing::load).collect::<Result<_, _>>()?;
        Ok(files.into_iter().reduce(Routing::join))
    }
}
