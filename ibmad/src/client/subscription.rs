//! The user's end of a subscription.

use std::future::poll_fn;
use std::sync::{Arc, mpsc};
use std::time::Duration;

use futures_channel::oneshot;

use super::feed::{Feed, Heard};
use super::queue::Queue;
use super::server::Message;
use super::task::Running;
use crate::Error;

/// How long dropping a subscription may block.
const FAREWELL: Duration = Duration::from_millis(250);

/// Notices from the SA, as [`Handle::subscribe`](crate::Handle::subscribe) asked for them.
///
/// Dropping the last one of a client ends the subscription at the SA. That blocks until the SA has
/// answered, for at most a quarter of a second, so that a program can end right afterwards. Async
/// code awaits [`leave`](Self::leave) instead.
#[derive(Debug)]
#[must_use = "dropping it ends the subscription"]
pub struct Subscription {
    queue: Arc<Queue<Heard>>,
    /// Until it has left.
    inbox: Option<mpsc::Sender<Message>>,
}

impl Subscription {
    pub(super) fn start(inbox: mpsc::Sender<Message>) -> Self {
        let queue = Arc::new(Queue::default());
        // If the thread has ended, this drops the feed, which says so.
        let _ = inbox.send(Message::Subscribe(Feed(queue.clone())));
        Self { queue, inbox: Some(inbox) }
    }

    /// Blocks until something is heard, or gives `None` once `timeout` has passed.
    pub fn recv_timeout(&mut self, timeout: Duration) -> Option<Heard> {
        self.queue.pop(timeout)
    }

    /// Waits until something is heard, on any runtime. Cancelling it loses nothing.
    pub async fn recv(&mut self) -> Heard {
        poll_fn(|context| self.queue.poll(context)).await
    }

    /// Ends the subscription without blocking. The result tells whether the SA knows that; the
    /// client tells it even if nobody waits.
    pub fn leave(mut self) -> Running<(), Error> {
        self.say_farewell()
    }

    fn say_farewell(&mut self) -> Running<(), Error> {
        let (verdict, receiver) = oneshot::channel();
        if let Some(inbox) = self.inbox.take() {
            let _ = inbox.send(Message::Leave(self.queue.clone(), verdict));
        }
        Running(receiver)
    }
}

impl Drop for Subscription {
    fn drop(&mut self) {
        if self.inbox.is_some() {
            drop(self.say_farewell());
            self.queue.wait_until_closed(FAREWELL);
        }
    }
}
