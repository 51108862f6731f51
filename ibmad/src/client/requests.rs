//! The program's end of a service.

use std::future::poll_fn;
use std::sync::{Arc, mpsc};
use std::time::Duration;

use super::server::Message;
use super::services::RequestQueue;
use crate::Error;
use crate::incoming::{Incoming, Response};

/// The requests that [`Handle::listen`](crate::Handle::listen) has claimed. The
/// [module](crate::serve) has an example.
///
/// Up to 4,096 wait to be read, and further ones are dropped. Once the transport has failed, each
/// call gives that error: open the port anew.
#[derive(Debug)]
#[must_use = "dropping it leaves the requests unanswered"]
pub struct Requests {
    pub(super) queue: Arc<RequestQueue>,
    pub(super) inbox: mpsc::Sender<Message>,
}

impl Requests {
    /// Waits for the next request, on any runtime. Cancelling it loses nothing.
    pub async fn recv(&mut self) -> Result<Incoming, Error> {
        self.keep_error(poll_fn(|context| self.queue.poll(context)).await)
    }

    /// Blocks this thread until a request comes.
    pub fn wait(&mut self) -> Result<Incoming, Error> {
        loop {
            if let Some(request) = self.recv_timeout(Duration::MAX)? {
                return Ok(request);
            }
        }
    }

    /// Blocks until a request comes, or gives `None` once `timeout` has passed.
    pub fn recv_timeout(&mut self, timeout: Duration) -> Result<Option<Incoming>, Error> {
        self.queue.pop(timeout).map(|next| self.keep_error(next)).transpose()
    }

    /// Sends an answer, without waiting. One that cannot be sent is logged, since the next asker
    /// may be in reach.
    pub fn respond(&self, response: Response) {
        // If the thread has ended, the next `recv` says so.
        let _ = self.inbox.send(Message::Respond(response));
    }

    fn keep_error(&self, next: Result<Incoming, Error>) -> Result<Incoming, Error> {
        next.inspect_err(|error| self.queue.update(|waiting| waiting.push_back(Err(error.clone()))))
    }
}
