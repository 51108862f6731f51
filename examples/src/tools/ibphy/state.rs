//! `--state`: each port's bit errors, kept in the same file as the rest of a fabric's memory.

use std::io;
use std::path::Path;
use std::time::Duration;

use anyhow::Context;
use ibnetdisc::format::FormatErrorKind;
use ibnetdisc::health::{Memory, StateFile};
use ibnetdisc::phy::PhyReadings;

use crate::app::warn;

/// A run from cron lets go of the file within this time, and a monitor never does.
const PATIENCE: Duration = Duration::from_secs(2);

/// The memory in the file at `path`, with these readings added in their order.
pub(super) fn remember<'a>(
    path: &Path,
    readings: impl IntoIterator<Item = &'a PhyReadings>,
) -> anyhow::Result<Memory> {
    const UNUSABLE: &str = "cannot use --state";
    let (file, (mut memory, last_look)) = match StateFile::open(path, PATIENCE) {
        Err(error) if error.kind() == FormatErrorKind::Io(io::ErrorKind::WouldBlock) => {
            warn(format_args!("{error}, so this reading is not added to it"));
            (None, (StateFile::read(path).context(UNUSABLE)?, None))
        }
        opened => {
            let file = opened.context(UNUSABLE)?;
            let kept = file.load().context(UNUSABLE)?;
            (Some(file), kept)
        }
    };
    for readings in readings {
        memory.take_bit_errors(readings);
    }
    if let Some(mut file) = file {
        file.save(&memory, last_look.as_ref()).context("cannot save --state")?;
    }
    Ok(memory)
}
