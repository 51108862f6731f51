//! The service levels that reach each LID. Some routing engines drop or deadlock what uses another.

use std::collections::BTreeMap;
use std::time::Duration;

use ibmad::Error;
use ibmad::sa::{Query, Table};
use ibmad::types::Lid;
use ibmad::wire::sa::PathRecord;

/// The SA has to work out a path to every port, and send them all.
const PATH_TABLE_TIMEOUT: Duration = Duration::from_secs(3);

/// The service level of the path from the local port to each LID, as far as the SA has told.
#[derive(Clone, Debug, Default)]
pub struct ServiceLevels {
    pub(super) levels: BTreeMap<Lid, u8>,
    pub(super) failure: Option<Error>,
}

impl ServiceLevels {
    /// The level for one LID. Where it is not known, a survey uses SL 0.
    pub fn get(&self, lid: Lid) -> Option<u8> {
        self.levels.get(&lid).copied()
    }

    /// Each known level, by LID.
    pub fn iter(&self) -> impl Iterator<Item = (Lid, u8)> {
        self.levels.iter().map(|(&lid, &level)| (lid, level))
    }

    /// Why the SA gave none, if it was asked in vain.
    pub fn failure(&self) -> Option<&Error> {
        self.failure.as_ref()
    }

    pub(super) fn without_failure(self) -> Self {
        Self { failure: None, ..self }
    }

    /// While the SA is away, the routes that it gave last are still in the switches.
    pub(super) fn learn(&mut self, paths: Result<Table<PathRecord>, Error>) {
        match paths {
            Ok(paths) => self.levels.extend(paths.iter().map(|path| (path.dlid(), path.sl()))),
            Err(error) => self.failure = Some(error),
        }
    }
}

/// The query for one path to each port, or to one.
pub(super) fn query(only: Option<Lid>) -> Query<PathRecord> {
    let query = PathRecord::query().local_source().reversible(true).numb_path(1);
    let query = only.into_iter().fold(query, |query, lid| query.dlid(lid));
    query.timeout_at_least(PATH_TABLE_TIMEOUT).allow_partial().optional()
}
