//! All that a simulator shares: the devices, the user's agents, and what is yet to happen.

pub(super) mod post;

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::task::Waker;
use std::time::{Duration, Instant};

use ibmad::Error;

use super::agents::Vendors;
use super::change::Change;
use super::state::Subnet;

/// An `Instant` cannot hold every `Duration`.
const CENTURY: Duration = Duration::from_secs(100 * 365 * 24 * 60 * 60);

pub(super) struct World {
    pub(super) subnet: Subnet,
    pub(super) vendors: Vendors,
    pub(super) post: post::Post,
    /// When the subnet's time began.
    pub(super) epoch: Instant,
    pub(super) schedule: BTreeMap<Duration, Vec<Change>>,
    /// While a server runs: how to tell it of a change, and up to when real time has been added.
    pub(super) server: Option<(Waker, Instant)>,
}

impl World {
    pub(super) fn instant(&self) -> Instant {
        self.epoch + self.subnet.now.min(CENTURY)
    }

    pub(super) fn apply(&mut self, delay: Duration, change: Change) -> Result<(), Error> {
        if delay.is_zero() {
            change.make(&mut self.subnet)?;
        } else {
            change.check(&self.subnet)?;
            self.schedule.entry(self.subnet.now.saturating_add(delay)).or_default().push(change);
        }
        self.server.iter().for_each(|(server, _)| server.wake_by_ref());
        Ok(())
    }

    /// Makes the changes that a line of text asks for.
    pub(super) fn perform(&mut self, line: &str) -> Result<(), Error> {
        let (delay, changes) = super::words::changes(&self.subnet, line)?;
        changes.into_iter().try_for_each(|change| self.apply(delay, change))
    }

    /// Lets time pass, and makes each change when it is due. Time never goes back.
    pub(super) fn advance_to(&mut self, time: Duration) {
        while let Some(next) = self.schedule.first_entry().filter(|next| *next.key() <= time) {
            self.subnet.now = *next.key();
            for change in next.remove() {
                // Such as a cut of a cable that is out by now: nobody is left to be told.
                let _ = change.make(&mut self.subnet);
            }
        }
        self.subnet.now = self.subnet.now.max(time);
    }
}

#[derive(Clone)]
pub(super) struct Shared(Arc<Mutex<World>>);

impl Shared {
    pub(super) fn new(subnet: Subnet) -> Self {
        let world = World {
            subnet,
            vendors: Vendors::default(),
            post: post::Post::default(),
            schedule: BTreeMap::new(),
            server: None,
            epoch: Instant::now(),
        };
        Self(Arc::new(Mutex::new(world)))
    }

    pub(super) fn lock(&self) -> MutexGuard<'_, World> {
        let mut world = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, added_until)) = &mut world.server {
            let passed = added_until.elapsed();
            *added_until += passed;
            let now = world.subnet.now.saturating_add(passed);
            world.advance_to(now);
        }
        world
    }
}
