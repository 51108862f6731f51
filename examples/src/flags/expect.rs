//! The flag `--expect`.

use std::path::PathBuf;

use ibnetdisc::Fabric;
use ibnetdisc::look::Look;
use ibnetdisc::plan::{Expected, Plan};

use crate::app::{problems, warn};

/// The flag `--expect`.
#[derive(Debug, clap::Args)]
#[command(about = None, long_about = None)]
pub struct Expect {
    /// Check the cabling against a saved fabric, or against plans by name: CSV, Excel or .topo
    #[arg(long, value_name = "FILE", num_args = 1..)]
    pub expect: Vec<PathBuf>,
}

impl Expect {
    /// The saved fabric among the files, and all the plans as one.
    pub fn load(&self) -> anyhow::Result<(Option<Fabric>, Option<Plan>)> {
        let (mut saved, mut plans) = (None, Plan::new());
        for path in &self.expect {
            let name = path.display();
            // What only the reader of looks can open is a saved fabric too.
            let as_look = |error| Look::load(path).map(Look::into_fabric).map_err(|_| error);
            match Expected::load(path).or_else(|error| as_look(error).map(Expected::Fabric))? {
                Expected::Plan(plan) => plans = plans.join(plan)?,
                Expected::Fabric(fabric) => {
                    problems(&fabric).for_each(|it| warn(format_args!("{name}: {it}")));
                    anyhow::ensure!(
                        saved.replace(fabric).is_none(),
                        "{name} is a second saved fabric; --expect takes one, and any plans"
                    );
                }
            }
        }
        Ok((saved, Some(plans).filter(|plans| !plans.is_empty())))
    }
}
