//! The tasks' end of a watcher that has a thread of its own.

use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::Ordering;
use std::sync::{Arc, mpsc};

use futures_channel::mpsc::UnboundedReceiver;
use futures_channel::oneshot;
use ibmad::{Error, ErrorKind};

use super::Watcher;
use super::thread::{Message, Shared};
use crate::Observation;
use crate::health::Report;
use crate::monitor::{Event, Monitor};

/// A [`Watcher`] on a thread of its own, shared between tasks and threads. [`Watcher::spawn`] gives
/// it, and has an example.
///
/// [`report`](Self::report) and [`observation`](Self::observation) answer at once, even while the
/// fabric is being read. The async methods take their turn between two looks, and work on any
/// runtime. Cancelling one never harms the watcher; what it had asked for may still be done. They
/// fail only once the watcher has stopped, with an error of the kind [`Closed`](ErrorKind::Closed).
#[derive(Clone)]
pub struct WatchHandle {
    pub(super) shared: Arc<Shared>,
    pub(super) inbox: mpsc::Sender<Message>,
}

impl WatchHandle {
    /// The latest report. Its [`host`](Report::host) says whether one host is healthy, and why not.
    ///
    /// It never says healthy without knowing: before the first look, while the fabric cannot be
    /// read, and once the watcher has stopped, it says unknown and gives the reason. Faults that
    /// were seen before then stay in it.
    pub fn report(&self) -> Arc<Report> {
        Arc::clone(&self.shared.latest().report)
    }

    /// The fabric as it was last seen, with the counters and the time of the last sweep.
    pub fn observation(&self) -> Option<Arc<Observation>> {
        self.shared.latest().observation.clone()
    }

    /// Sweeps now, due or not, and gives the report. By then its events are in [`Events`].
    ///
    /// A look that is under way does not count, so the report covers all that happened before the
    /// call. Those who ask meanwhile share one sweep.
    pub async fn look_now(&self) -> Result<Arc<Report>, Error> {
        self.ask(Message::Sweep).await
    }

    /// Reads anything else from the monitor, such as its faults or the history of a link.
    ///
    /// `read` runs on the watcher's thread, so keep it short. If it panics, the task that awaits it
    /// panics in its turn, and the watcher goes on.
    pub async fn inspect<T: Send + 'static>(
        &self,
        read: impl FnOnce(&Monitor) -> T + Send + 'static,
    ) -> Result<T, Error> {
        self.call(|watcher| read(watcher.monitor())).await
    }

    /// As [`Monitor::accept`]. The report shows it after the next look.
    pub async fn accept(&self, id: &str) -> Result<bool, Error> {
        let id = id.to_owned();
        self.call(move |watcher| watcher.accept(&id)).await
    }

    /// As [`Watcher::take_warnings`].
    pub async fn take_warnings(&self) -> Result<Vec<String>, Error> {
        self.call(Watcher::take_warnings).await
    }

    /// Stops the watcher for every clone, and waits until it has let go of its port, its
    /// subscription and its state file. A look that is under way ends first.
    pub async fn stop(&self) {
        // An error means that it has stopped already.
        let _ = self.ask(Message::Stop).await;
    }

    async fn call<T: Send + 'static>(
        &self,
        work: impl FnOnce(&mut Watcher) -> T + Send + 'static,
    ) -> Result<T, Error> {
        let outcome = self.ask(|answer| {
            Message::Call(Box::new(move |watcher| {
                let _ = answer.send(catch_unwind(AssertUnwindSafe(|| work(watcher))));
            }))
        });
        Ok(outcome.await?.unwrap_or_else(|panic| resume_unwind(panic)))
    }

    async fn ask<T>(
        &self,
        message: impl FnOnce(oneshot::Sender<T>) -> Message,
    ) -> Result<T, Error> {
        let (answer, answered) = oneshot::channel();
        // If the thread has ended, this drops `answer`, which `answered` reports.
        let _ = self.inbox.send(message(answer));
        answered.await.map_err(|_| Error::new(ErrorKind::Closed, "the watcher has stopped"))
    }
}

impl fmt::Debug for WatchHandle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("WatchHandle").field("verdict", &self.report().verdict()).finish()
    }
}

/// What happens to the fabric of a [spawned](Watcher::spawn) watcher, in order. Drop it if the
/// report is all that you need.
///
/// The watcher never waits for its reader. Up to 100,000 events wait to be read, and further ones
/// are [counted](Self::missed) and dropped.
///
/// A state file is saved once the events of a look are read, or else before the next look. So a
/// program that ends in between finds those events again when it starts anew.
#[derive(Debug)]
pub struct Events {
    pub(super) queue: UnboundedReceiver<Event>,
    /// It keeps the watcher going.
    pub(super) watcher: WatchHandle,
}

impl Events {
    /// Waits for the next event, on any runtime. Cancelling it loses nothing.
    ///
    /// Gives `None` once the watcher has stopped and all its events are read.
    pub async fn recv(&mut self) -> Option<Event> {
        let event = self.queue.recv().await.ok()?;
        self.note_read();
        Some(event)
    }

    /// The next event, if one is waiting.
    pub fn try_recv(&mut self) -> Option<Event> {
        let event = self.queue.try_recv().ok()?;
        self.note_read();
        Some(event)
    }

    /// How many events were dropped so far, because too many were waiting.
    pub fn missed(&self) -> u64 {
        self.watcher.shared.missed.load(Ordering::SeqCst)
    }

    fn note_read(&self) {
        let was_last = self.watcher.shared.unread.fetch_sub(1, Ordering::SeqCst) == 1;
        if was_last {
            let _ = self.watcher.inbox.send(Message::AllRead);
        }
    }
}
