//! The requests that a client takes, on their way from its thread to the program.

use std::sync::{Arc, Weak};

use super::queue::Queue;
use crate::incoming::{Incoming, Service};
use crate::transport::Event;
use crate::{Error, ErrorKind, Transport};

/// Further requests are dropped, as a busy agent drops them. Their senders will ask again.
const CAPACITY: usize = 4096;

/// An error is its last item.
pub(super) type RequestQueue = Queue<Result<Incoming, Error>>;

/// What the client has claimed. A claim lasts until the port closes, even when its reader is gone.
#[derive(Default)]
pub(super) struct Services {
    claims: Vec<(Service, Weak<RequestQueue>)>,
    /// A request has been handed out, and no response has come since.
    pub(super) awaits_response: bool,
}

impl Services {
    pub(super) fn add(
        &mut self,
        service: Service,
        transport: &mut dyn Transport,
    ) -> Result<Arc<RequestQueue>, Error> {
        let queue = Arc::new(Queue::default());
        match self.claims.iter_mut().find(|(claimed, _)| claimed.overlaps(&service)) {
            Some((claimed, reader)) if *claimed == service && reader.strong_count() == 0 => {
                *reader = Arc::downgrade(&queue);
            }
            Some(_) => {
                let cause = "this client has already claimed some of those requests";
                return Err(Error::new(ErrorKind::InvalidRequest, cause));
            }
            None => {
                service.claim(transport)?;
                self.claims.push((service, Arc::downgrade(&queue)));
            }
        }
        Ok(queue)
    }

    pub(super) fn has_readers(&self) -> bool {
        self.claims.iter().any(|(_, reader)| reader.strong_count() > 0)
    }

    /// Hands a request to its reader. Returns whether the event was a claimed request.
    pub(super) fn take(&mut self, event: &Event<'_>) -> bool {
        let claim = self.claims.iter().find(|(service, _)| service.takes(event.mad()));
        let Some((_, reader)) = claim else { return false };
        let Some(request) = Incoming::of(event) else { return false };
        if let Some(queue) = reader.upgrade() {
            self.awaits_response = true;
            queue.update(|waiting| {
                if waiting.len() < CAPACITY {
                    waiting.push_back(Ok(request));
                }
            });
        }
        true
    }

    /// Tells each reader that no more will come.
    pub(super) fn fail(&mut self, error: &Error) {
        for (_, reader) in &mut self.claims {
            if let Some(queue) = std::mem::take(reader).upgrade() {
                queue.update(|waiting| waiting.push_back(Err(error.clone())));
            }
        }
    }
}

impl Drop for Services {
    fn drop(&mut self) {
        self.fail(&Error::thread_ended());
    }
}
