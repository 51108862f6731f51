//! The queue that leads from the client's thread to a subscription.

use std::sync::Arc;

use super::queue::Queue;
use super::task::Verdict;
use crate::Error;
use crate::wire::notice::Notice;

/// Enough for the notices of a few dozen leaves that lose power together.
const CAPACITY: usize = 4096;

/// What a [`Subscription`](crate::sa::Subscription) yields.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Heard {
    /// The SA has taken the subscription, for the first time or again. What happened before is
    /// not reported, so look at the fabric now.
    Subscribed,
    /// Something happened. Take it as a hint of where to look: a notice can come twice or never,
    /// and nothing proves who sent it.
    Notice(Notice),
    /// Notices were dropped here, because 4,096 were waiting to be read.
    Missed,
    /// Notices cannot be counted on until the next [`Subscribed`](Self::Subscribed), for this
    /// reason. It is said once, and the client keeps trying.
    Lapsed(Error),
}

/// The thread's end of a queue.
pub(super) struct Feed(pub(super) Arc<Queue<Heard>>);

impl Feed {
    pub(super) fn leads_to(&self, queue: &Arc<Queue<Heard>>) -> bool {
        Arc::ptr_eq(&self.0, queue)
    }

    pub(super) fn push(&self, heard: Heard) {
        self.0.update(|queue| {
            if queue.len() < CAPACITY {
                return queue.push_back(heard);
            }
            // Past the end there is room for one mark of the loss, and for the latest standing.
            let heard = if matches!(heard, Heard::Notice(_)) { Heard::Missed } else { heard };
            let is_mark = |heard: &Heard| matches!(heard, Heard::Missed);
            let alike = queue.range(CAPACITY..).position(|old| is_mark(old) == is_mark(&heard));
            if let Some(place) = alike {
                queue.remove(CAPACITY + place);
            }
            queue.push_back(heard);
        });
    }

    pub(super) fn close(self, verdict: Verdict<(), Error>, result: Result<(), Error>) {
        let _ = verdict.send(Ok(result));
    }
}

impl Drop for Feed {
    fn drop(&mut self) {
        self.0.close();
        self.push(Heard::Lapsed(Error::thread_ended()));
    }
}
