//! `--phy`: bit error rates, modules and firmware.

use ibnetdisc::health::Check;

/// The flag `--phy`.
#[derive(Debug, clap::Args)]
#[command(about = None, long_about = None)]
pub struct PhyFlags {
    /// Also check bit error rates, modules and firmware, from the registers of NVIDIA devices
    #[arg(long, conflicts_with = "host")]
    pub phy: bool,
}

impl PhyFlags {
    pub(super) fn required(&self) -> Option<Check> {
        self.phy.then_some(Check::HighBer)
    }
}
