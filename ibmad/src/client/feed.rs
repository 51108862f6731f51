//! The queue that leads from the client's thread to a subscription.

use std::collections::VecDeque;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::task::{Context, Poll, Waker};
use std::time::Duration;

use super::task::Verdict;
use crate::wire::notice::Notice;
use crate::{Error, ErrorKind};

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

#[derive(Debug, Default)]
pub(super) struct Queue {
    state: Mutex<State>,
    changed: Condvar,
}

#[derive(Debug, Default)]
struct State {
    heard: VecDeque<Heard>,
    waker: Option<Waker>,
    is_closed: bool,
}

impl Queue {
    fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Takes what is next, waiting for at most `timeout`.
    pub(super) fn pop(&self, timeout: Duration) -> Option<Heard> {
        self.wait(timeout, |state| !state.heard.is_empty()).heard.pop_front()
    }

    pub(super) fn poll(&self, context: &Context<'_>) -> Poll<Heard> {
        let mut state = self.lock();
        state.waker = Some(context.waker().clone());
        state.heard.pop_front().map_or(Poll::Pending, Poll::Ready)
    }

    /// Waits for at most `timeout` until the thread has let go of its end.
    pub(super) fn wait_until_closed(&self, timeout: Duration) {
        drop(self.wait(timeout, |state| state.is_closed));
    }

    fn wait(&self, timeout: Duration, until: fn(&State) -> bool) -> MutexGuard<'_, State> {
        let waited = self.changed.wait_timeout_while(self.lock(), timeout, |state| !until(state));
        waited.unwrap_or_else(PoisonError::into_inner).0
    }
}

/// The thread's end of a queue.
pub(super) struct Feed(pub(super) Arc<Queue>);

impl Feed {
    pub(super) fn leads_to(&self, queue: &Arc<Queue>) -> bool {
        Arc::ptr_eq(&self.0, queue)
    }

    pub(super) fn push(&self, heard: Heard) {
        let mut state = self.0.lock();
        let queue = &mut state.heard;
        if queue.len() < CAPACITY {
            queue.push_back(heard);
        } else {
            // Past the end there is room for one mark of the loss, and for the latest standing.
            let heard = if matches!(heard, Heard::Notice(_)) { Heard::Missed } else { heard };
            let is_mark = |heard: &Heard| matches!(heard, Heard::Missed);
            let alike = queue.range(CAPACITY..).position(|old| is_mark(old) == is_mark(&heard));
            alike.and_then(|place| queue.remove(CAPACITY + place));
            queue.push_back(heard);
        }
        let waker = state.waker.take();
        drop(state);
        self.0.changed.notify_all();
        waker.into_iter().for_each(Waker::wake);
    }

    pub(super) fn close(self, verdict: Verdict<(), Error>, result: Result<(), Error>) {
        let _ = verdict.send(Ok(result));
    }
}

impl Drop for Feed {
    fn drop(&mut self) {
        self.0.lock().is_closed = true;
        self.push(Heard::Lapsed(Error::new(ErrorKind::Closed, "the client's thread has ended")));
    }
}
