//! The flags that ask for an audit of keys and partitions.

use std::path::PathBuf;

use ibnetdisc::partitions::PartitionFile;

/// `--security` and `--partitions`.
#[derive(Clone, Debug, Default, clap::Args)]
#[group(skip)]
#[command(about = None, long_about = None)]
pub struct Security {
    /// Read every port's partitions and protection, and check that tenants are apart
    #[arg(long)]
    pub security: bool,
    /// As --security, and compare each port with this partitions.conf
    #[arg(long, value_name = "FILE")]
    pub partitions: Option<PathBuf>,
}

impl Security {
    /// Whether the partitions are to be read.
    pub fn is_wanted(&self) -> bool {
        self.security || self.partitions.is_some()
    }

    /// The file of `--partitions`.
    pub fn load(&self) -> anyhow::Result<Option<PartitionFile>> {
        Ok(self.partitions.as_ref().map(PartitionFile::load).transpose()?)
    }
}
