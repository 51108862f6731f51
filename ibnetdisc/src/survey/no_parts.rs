//! Takes the place of `parts` without the feature `health`, where counters are all that is read.

use ibmad::Operation;
use ibmad::op::Boxed;

use super::Observation;
use super::run::{Found, Run};

#[derive(Debug, Default)]
pub(super) struct Wanted {
    pub(super) earlier: Parts,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Parts {}

impl Wanted {
    pub(super) fn need_levels(&self) -> bool {
        false
    }

    pub(super) fn read(self, found: Found) -> Boxed<'static, Observation> {
        Operation::map(None::<Run>, move |_| found.observation).boxed()
    }
}
