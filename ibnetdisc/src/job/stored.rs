//! A job as part of a saved look: what it was made from, so that it can be made again.

use std::borrow::Cow;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::Job;
use crate::Fabric;
use crate::format::{FormatError, NameMap};
use crate::routes::Routing;

#[derive(Serialize, Deserialize)]
pub(crate) struct StoredJob<'a> {
    hosts: Cow<'a, str>,
    /// The fabric in which the hosts were looked up.
    fabric: Cow<'a, Fabric>,
    /// What a refresh then found, and whether that is the whole fabric.
    seen: Option<Cow<'a, Fabric>>,
    seen_is_whole: bool,
    routing: Option<Cow<'a, Routing>>,
}

impl Job {
    pub(crate) fn store(&self) -> StoredJob<'_> {
        let first = self.kept.as_ref().unwrap_or(&self.whole);
        StoredJob {
            hosts: Cow::Borrowed(&self.list),
            fabric: Cow::Borrowed(first),
            seen: self.kept.is_some().then(|| Cow::Borrowed(&*self.seen)),
            seen_is_whole: Arc::ptr_eq(&self.seen, &self.whole),
            routing: self.routed.as_ref().map(|routed| Cow::Borrowed(&routed.tables)),
        }
    }
}

impl StoredJob<'_> {
    pub(crate) fn restore(self, names: &NameMap) -> Result<Job, FormatError> {
        let first = self.fabric.into_owned();
        let mut job = Job::with_names(first, &self.hosts, names).map_err(FormatError::invalid)?;
        if let Some(seen) = self.seen {
            job.kept = Some(Arc::clone(&job.whole));
            let seen = Arc::new(seen.into_owned());
            job = match self.seen_is_whole {
                true => job.in_whole(seen).map_err(FormatError::invalid)?,
                false => job.updated(seen),
            };
        }
        Ok(match self.routing {
            Some(routing) => job.follow(&routing),
            None => job,
        })
    }
}
