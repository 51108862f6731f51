//! The slower timer, for bit error rates, modules and firmware.

use std::sync::Arc;
use std::time::SystemTime;

use ibmad::Error;

use super::{Attempts, Monitor, Sight, unreached};
use crate::health::time::age;
use crate::phy::{PhyReadings, PhySweep, Topic};

/// What neither a check nor its evidence needs.
const UNCHECKED: [Topic; 2] = [Topic::Histogram, Topic::Retransmissions];
/// A node that went down during a reading must not stay a fault until the next. So a reading with
/// failures is repeated once, after this many sweeps.
const REPEAT_AFTER: u32 = 4;

#[derive(Default)]
pub(super) struct Phy {
    pub(super) now: Option<Arc<PhyReadings>>,
    pub(super) earlier: Option<Arc<PhyReadings>>,
    began: Option<SystemTime>,
    is_to_be_repeated: bool,
    attempts: Attempts,
}

impl Monitor {
    /// The reading of PHY registers that goes with the result of a look, if one is
    /// [due](super::Settings::phy_interval). Run it, and [hand it back](Self::handle_phy) before
    /// that result.
    pub fn phy_sweep(&mut self, now: SystemTime, sight: &Sight) -> Option<PhySweep> {
        let mut interval = self.settings.phy_interval?;
        if self.phy.is_to_be_repeated {
            interval = interval.min(self.settings.interval.saturating_mul(REPEAT_AFTER));
        }
        let is_due = self.phy.began.is_none_or(|then| then > now || age(then, now) >= interval);
        let sight = &sight.seen;
        let seen = &sight.observation;
        if !is_due || !sight.has_swept || unreached(seen).is_some() {
            return None;
        }
        self.phy.began = Some(now);
        let topics = Topic::all().filter(|topic| !UNCHECKED.contains(topic));
        let sweep =
            PhySweep::new(seen.fabric()).topics(topics).remembering(self.phy.now.as_deref());
        Some(
            sweep
                .service_levels(seen.service_levels().iter())
                .check_identity(!sight.has_discovered),
        )
    }

    /// Takes the outcome of a [`phy_sweep`](Self::phy_sweep). Each sweep judges the last readings.
    pub fn handle_phy(&mut self, now: SystemTime, readings: Result<PhyReadings, Error>) {
        let phy = &mut self.phy;
        let has_read = readings.as_ref().is_ok_and(|it| it.ports().len() > 0);
        phy.attempts.record(phy.began.unwrap_or(now), now, has_read);
        let is_whole = readings.as_ref().is_ok_and(|it| it.failures().len() == 0);
        phy.is_to_be_repeated = !is_whole && !phy.is_to_be_repeated;
        if let Ok(readings) = readings {
            phy.earlier = phy.now.replace(Arc::new(readings));
        }
    }

    /// The last readings of PHY registers.
    pub fn phy(&self) -> Option<&Arc<PhyReadings>> {
        self.phy.now.as_ref()
    }

    /// The readings before those, for [recent errors](PhyReadings::since).
    pub fn earlier_phy(&self) -> Option<&Arc<PhyReadings>> {
        self.phy.earlier.as_ref()
    }

    /// How those readings have gone. One in which no port gave its registers has failed.
    pub fn phy_sweeps(&self) -> Attempts {
        self.phy.attempts
    }
}
