//! One look at the whole fabric or at a job, with what the flags ask for.

use ibmad::Client;
use ibnetdisc::format::Thresholds;
use ibnetdisc::health::Checkup;
use ibnetdisc::job::Job;
use ibnetdisc::names::NameMap;
use ibnetdisc::phy::Topic;
use ibnetdisc::{Discovery, Observation, Survey};

use super::{Args, job};

/// Which look of a run it is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Turn {
    /// The first of a burn-in, which also reads the bit errors to start from.
    First,
    /// One that reads only links and counters, and prints nothing.
    Between,
    /// The last or only one, which reads everything.
    Last,
}

pub(super) struct Reader<'a> {
    pub(super) args: &'a Args,
    pub(super) names: &'a NameMap,
    pub(super) thresholds: &'a Thresholds,
    pub(super) client: Client,
    /// The job as the first look found it, and as the latest did.
    pub(super) first_job: Option<Job>,
    pub(super) job: Option<Job>,
}

impl Reader<'_> {
    /// What a memory needs of the latest look.
    pub(super) fn checkup<'a>(&'a self, look: &'a Observation) -> Checkup<'a> {
        let checkup = Checkup::of(look).names(self.names).thresholds(self.thresholds);
        checkup.ignore(self.args.checks.ignore.clone()).job(&self.job)
    }

    /// Every look finds the links anew, since they may have changed since the one `before`.
    pub(super) fn look(
        &mut self,
        turn: Turn,
        before: Option<&Observation>,
    ) -> anyhow::Result<Observation> {
        let (args, common) = (self.args, &self.args.common);
        let survey = match (&self.first_job, before) {
            (Some(job), None) => job.survey(),
            (Some(job), Some(_)) => {
                self.job.insert(job::again(args, &mut self.client, job, self.names)?).survey()
            }
            (None, None) => args.source.survey(common, Discovery::new())?,
            (None, Some(before)) => Survey::again(before)
                .discovery(common.discovery(args.source.or_sa(Discovery::new()))?),
        };
        let survey = survey.partitions(args.security.is_wanted() && turn != Turn::Between);
        match turn {
            Turn::First => common
                .survey(&mut self.client, survey.phy_topics(args.phy.phy.then_some(Topic::Errors))),
            Turn::Between => Ok(self.client.run(survey)?),
            Turn::Last => {
                // A job has followed its own routes.
                let reads_routes = args.routes && self.job.is_none();
                common.survey(&mut self.client, survey.phy(args.phy.phy).routes(reads_routes))
            }
        }
    }
}
