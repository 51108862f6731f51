//! What the fabric should be, and the work that makes it so.

use std::path::PathBuf;

use ibnetdisc::health::Report;

use crate::app::save_report;
use crate::flags::Expect;

/// The flags about cabling.
#[derive(Debug, clap::Args)]
#[command(about = None, long_about = None)]
pub struct PlanFlags {
    /// What the cabling should be.
    #[command(flatten)]
    pub expected: Expect,
    /// Also write each cable to touch as a row of CSV
    #[arg(long, value_name = "FILE", conflicts_with = "host")]
    pub worklist: Option<PathBuf>,
}

impl PlanFlags {
    pub(super) fn save_work_list(&self, report: &Report) -> anyhow::Result<()> {
        let save = |path| save_report(path, |out| report.work_list().write_csv(out));
        self.worklist.as_deref().map_or(Ok(()), save)
    }
}
