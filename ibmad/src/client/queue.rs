//! A queue from the client's thread to a reader, who may block or await.

use std::collections::VecDeque;
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::task::{Context, Poll, Waker};
use std::time::Duration;

#[derive(Debug)]
pub(super) struct Queue<T> {
    state: Mutex<State<T>>,
    changed: Condvar,
}

#[derive(Debug)]
struct State<T> {
    items: VecDeque<T>,
    waker: Option<Waker>,
    is_closed: bool,
}

impl<T> Default for Queue<T> {
    fn default() -> Self {
        let state = State { items: VecDeque::new(), waker: None, is_closed: false };
        Self { state: Mutex::new(state), changed: Condvar::new() }
    }
}

impl<T> Queue<T> {
    /// Lets the thread add to what waits, and wakes the reader.
    pub(super) fn update(&self, add: impl FnOnce(&mut VecDeque<T>)) {
        let mut state = self.lock();
        add(&mut state.items);
        let waker = state.waker.take();
        drop(state);
        self.changed.notify_all();
        if let Some(waker) = waker {
            waker.wake();
        }
    }

    /// Says that the thread is letting go of its end. An [`update`](Self::update) must follow.
    pub(super) fn close(&self) {
        self.lock().is_closed = true;
    }

    /// Takes what is next, waiting for at most `timeout`.
    pub(super) fn pop(&self, timeout: Duration) -> Option<T> {
        self.wait(timeout, |state| !state.items.is_empty()).items.pop_front()
    }

    pub(super) fn poll(&self, context: &Context<'_>) -> Poll<T> {
        let mut state = self.lock();
        state.waker = Some(context.waker().clone());
        state.items.pop_front().map_or(Poll::Pending, Poll::Ready)
    }

    pub(super) fn wait_until_closed(&self, timeout: Duration) {
        drop(self.wait(timeout, |state| state.is_closed));
    }

    fn lock(&self) -> MutexGuard<'_, State<T>> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn wait(&self, timeout: Duration, until: fn(&State<T>) -> bool) -> MutexGuard<'_, State<T>> {
        let waited = self.changed.wait_timeout_while(self.lock(), timeout, |state| !until(state));
        waited.unwrap_or_else(PoisonError::into_inner).0
    }
}
