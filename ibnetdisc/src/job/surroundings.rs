//! The ports outside a job that its links may be waiting for.

use std::sync::Arc;

use super::Job;
use crate::survey::Waiting;
use crate::{Discovery, Fabric, Observation, Port, Survey};

impl Job {
    /// Reads the whole fabric's counters, if a link of the job was stalled on its way into a switch
    /// between two of its [surveys](Self::survey).
    ///
    /// The cause may be another job's host, which the job's own links cannot show. Run the survey,
    /// run it [again](Survey::again) a second later, and give both to the
    /// [checkup](crate::health::Checkup::surroundings).
    pub fn survey_surroundings(
        &self,
        earlier: &Observation,
        later: &Observation,
    ) -> Option<Survey> {
        let is_held_up = |port: Port<'_>| {
            let waiting = Waiting::between(port, earlier.readings(), later.readings());
            port.peer().is_some_and(|peer| peer.node().is_switch())
                && waiting.is_some_and(|waiting| waiting.is_stalled())
        };
        self.part.ports().any(is_held_up).then(|| self.survey_of(&self.whole).managers(false))
    }

    pub(super) fn survey_of(&self, fabric: &Arc<Fabric>) -> Survey {
        let survey = Survey::of(Arc::clone(fabric));
        // Checking its LIDs would take SMPs.
        if fabric.is_from_sa() { survey.discovery(Discovery::from_sa()) } else { survey }
    }
}
