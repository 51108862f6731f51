//! The memory of a run: that of `--state`, or that of its own burn-in.

use std::time::{Duration, SystemTime};

use ibnetdisc::Observation;
use ibnetdisc::health::{BurnIn, Memory, Report, Rules, StateFile};
use ibnetdisc::look::Look;

use super::Args;
use crate::app;

/// Runs from cron or from prologs may overlap, and then take turns.
const PATIENCE: Duration = Duration::from_secs(60);

/// What came before the last look.
#[derive(Default)]
pub(super) struct Past {
    /// The file of `--state`, and what the runs that kept it have seen.
    state: Option<(StateFile, Memory)>,
    /// It takes the place of a state that has seen nothing yet.
    pub(super) burn_in: Option<BurnIn>,
}

impl Past {
    /// Takes the file of `--state`. Also gives the look of the last run, if that is in it.
    pub(super) fn load(args: &Args) -> anyhow::Result<(Self, Option<Observation>)> {
        let Some(path) = &args.state else { return Ok((Self::default(), None)) };
        let mut file = StateFile::open(path, PATIENCE)?;
        let (mut memory, observation) = file.load()?;
        if let Err(error) = file.take_acceptances(&mut memory) {
            app::warn(format_args!("cannot take what was accepted: {error}"));
        }
        // No later look is coming that could settle a pending fault.
        let memory = memory.with_rules(Rules::new().host_grace(Duration::ZERO));
        Ok((Self { state: Some((file, memory)), burn_in: None }, observation))
    }

    pub(super) fn last_run(&self) -> Option<SystemTime> {
        self.state.as_ref()?.1.time()
    }

    pub(super) fn memory(&self) -> Option<&Memory> {
        self.burn_in.as_ref().map(BurnIn::memory).or(self.state.as_ref().map(|(_, memory)| memory))
    }

    /// Call it once, as the memory takes in the look.
    pub(super) fn judge(&mut self, look: &Look) -> Report {
        let (checkup, time) = (look.checkup(), look.observation().time());
        match (&mut self.burn_in, &mut self.state) {
            (Some(burn_in), _) => burn_in.judge(checkup, time),
            (None, Some((_, memory))) => memory.judge(checkup, time).0,
            (None, None) => checkup.run(),
        }
    }

    /// Updates the file of `--state`, unless the look saw nothing.
    pub(super) fn save(&mut self, look: &Look) -> anyhow::Result<()> {
        let Some((file, of_runs)) = &mut self.state else { return Ok(()) };
        let memory = self.burn_in.as_ref().map_or(&*of_runs, BurnIn::memory);
        if memory.time() == Some(look.observation().time()) {
            file.save(memory, look.observation())?;
        }
        Ok(())
    }
}
