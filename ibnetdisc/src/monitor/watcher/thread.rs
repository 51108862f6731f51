//! The thread of a spawned watcher. It looks when that is due, and serves its handles in between.
//!
//! Each look is published before its events are sent, and those before anybody who asked for the
//! look is answered. So whoever hears of something finds it in the report.

use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, SystemTime};

use futures_channel::mpsc::{UnboundedSender, unbounded};
use futures_channel::oneshot;
use ibmad::{Error, ErrorKind};

use super::{Connection, Events, WatchHandle, Watcher};
use crate::Observation;
use crate::health::Report;
use crate::monitor::Event;

/// More events than these do not wait for a reader.
const MAX_UNREAD: usize = 100_000;
/// The thread cannot wait for notices and for its handles at once, so it takes turns this long.
const TURN: Duration = Duration::from_millis(20);

pub(super) enum Message {
    Sweep(oneshot::Sender<Arc<Report>>),
    Call(Box<dyn FnOnce(&mut Watcher) + Send>),
    AllRead,
    /// It is answered by being dropped.
    Stop(oneshot::Sender<()>),
}

pub(super) struct Shared {
    latest: Mutex<Latest>,
    pub(super) unread: AtomicUsize,
    pub(super) missed: AtomicU64,
}

pub(super) struct Latest {
    pub(super) report: Arc<Report>,
    pub(super) observation: Option<Arc<Observation>>,
}

impl Shared {
    pub(super) fn latest(&self) -> MutexGuard<'_, Latest> {
        self.latest.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Watcher {
    /// Moves the watcher to a thread of its own, where it makes its first look at once and each
    /// further one when it is due. This is the loop for async code: reading, judging, opening the
    /// port anew and saving the state all happen there, and never hold up a runtime.
    ///
    /// It runs until it is [stopped](WatchHandle::stop), or until the events and every clone of the
    /// handle are dropped. It fails only if no thread can be started. A port that cannot be opened
    /// is tried again at each interval, and the report says why it is unknown.
    ///
    /// ```
    /// use ibnetdisc::health::Verdict;
    /// use ibnetdisc::monitor::{EventKind, Monitor, Settings, Watcher};
    /// use ibnetdisc::{ibmad::Client, sim::Simulator};
    ///
    /// # pollster::block_on(async {
    /// let sim = Simulator::demo();
    /// let subnet = sim.clone();
    /// // On a real host: `|| Client::open(Default::default())`.
    /// let connect = move || Ok(Client::new(subnet.attach_origin()?));
    /// let (watch, mut events) = Watcher::new(Monitor::new(Settings::new()), connect).spawn()?;
    ///
    /// watch.look_now().await?;
    /// assert_eq!(watch.report().host("gpu-3").verdict(), Verdict::Warning);
    ///
    /// sim.perform("power-off spine-2")?;
    /// watch.look_now().await?;
    /// while let Some(event) = events.recv().await {
    ///     if event.kind == EventKind::NodeGone {
    ///         assert_eq!(event.ends[0].name(), "spine-2");
    ///         break;
    ///     }
    /// }
    /// # Ok::<(), ibnetdisc::ibmad::Error>(())
    /// # }).unwrap();
    /// ```
    pub fn spawn(self) -> Result<(WatchHandle, Events), Error> {
        let (sender, inbox) = mpsc::channel();
        let (events, queue) = unbounded();
        let shared = Arc::new(Shared {
            latest: Mutex::new(Latest::of(&self)),
            unread: AtomicUsize::new(0),
            missed: AtomicU64::new(0),
        });
        let thread = Thread {
            watcher: self,
            unsaved: None,
            shared: Publisher(Arc::clone(&shared)),
            events,
            inbox,
            stoppers: Vec::new(),
        };
        let builder = std::thread::Builder::new().name("ib-watcher".to_owned());
        if let Err(error) = builder.spawn(move || thread.run()) {
            return Err(Error::new(ErrorKind::Io, format!("cannot start a thread: {error}")));
        }
        let handle = WatchHandle { shared, inbox: sender };
        Ok((handle.clone(), Events { queue, watcher: handle }))
    }
}

impl Latest {
    fn of(watcher: &Watcher) -> Self {
        let monitor = watcher.monitor();
        let report = match (monitor.report(), monitor.failure()) {
            (Some(report), _) => Arc::clone(report),
            (None, Some(failure)) => Arc::new(Report::unseen(failure)),
            (None, None) => Arc::new(Report::unseen("the fabric has not been read yet")),
        };
        Self { report, observation: monitor.observation().cloned() }
    }
}

/// Outdates the report when the thread ends, as it also does if a check of the caller's panics.
struct Publisher(Arc<Shared>);

impl Drop for Publisher {
    fn drop(&mut self) {
        let mut latest = self.0.latest();
        latest.report = Arc::new(latest.report.outdated("the watcher has stopped"));
    }
}

/// The fields are dropped in this order, so the last three tell of the end only when it is complete.
struct Thread {
    watcher: Watcher,
    /// When the last look ended and whether it had events, until the state has been saved.
    unsaved: Option<(SystemTime, bool)>,
    shared: Publisher,
    events: UnboundedSender<Event>,
    inbox: mpsc::Receiver<Message>,
    stoppers: Vec<oneshot::Sender<()>>,
}

impl Thread {
    fn run(mut self) {
        self.look();
        while let Some(messages) = self.wait() {
            let mut askers = Vec::new();
            for message in messages {
                match message {
                    Message::Sweep(asker) => askers.push(asker),
                    Message::Call(work) => work(&mut self.watcher),
                    Message::AllRead => self.save_if_all_read(),
                    Message::Stop(stopper) => self.stoppers.push(stopper),
                }
            }
            if !self.stoppers.is_empty() {
                return;
            }
            if !askers.is_empty() {
                self.sweep_for(askers);
            } else if self.watcher.monitor.due_in(SystemTime::now()).is_zero() {
                self.look();
            }
        }
    }

    /// Waits for messages, but no longer than until a look is due. Gives `None` if no handle is left.
    fn wait(&mut self) -> Option<Vec<Message>> {
        let mut limit = self.watcher.monitor.due_in(SystemTime::now());
        if let Some(Connection::Listening(..)) = self.watcher.connection {
            self.watcher.wait_until_due(TURN);
            limit = Duration::ZERO;
        }
        match self.inbox.recv_timeout(limit) {
            Ok(first) => Some([first].into_iter().chain(self.inbox.try_iter()).collect()),
            Err(RecvTimeoutError::Timeout) => Some(Vec::new()),
            Err(RecvTimeoutError::Disconnected) => None,
        }
    }

    fn sweep_for(&mut self, askers: Vec<oneshot::Sender<Arc<Report>>>) {
        // Notices that are waiting get their looks first, and those read only some links.
        let sweeps = self.watcher.monitor.sweeps().count;
        while self.watcher.monitor.sweeps().count == sweeps {
            self.look();
        }
        let report = Arc::clone(&self.shared.0.latest().report);
        for asker in askers {
            let _ = asker.send(Arc::clone(&report));
        }
    }

    fn look(&mut self) {
        // A reader that is a whole look behind must not keep the state from ever being saved.
        self.save();
        let ended = self.watcher.read_and_judge(SystemTime::now());
        self.unsaved = Some((ended, !self.watcher.untold.is_empty()));

        let shared = &self.shared.0;
        // To free a large fabric takes a while, so that is done without the lock.
        let outdated = std::mem::replace(&mut *shared.latest(), Latest::of(&self.watcher));
        drop(outdated);
        for event in self.watcher.untold.drain(..) {
            if self.events.is_closed() {
                shared.unread.store(0, Ordering::SeqCst);
            } else if shared.unread.load(Ordering::SeqCst) >= MAX_UNREAD {
                shared.missed.fetch_add(1, Ordering::SeqCst);
            } else {
                shared.unread.fetch_add(1, Ordering::SeqCst);
                let _ = self.events.unbounded_send(event);
            }
        }
        self.save_if_all_read();
    }

    fn save_if_all_read(&mut self) {
        if self.shared.0.unread.load(Ordering::SeqCst) == 0 {
            self.save();
        }
    }

    fn save(&mut self) {
        if let Some((ended, has_news)) = self.unsaved.take() {
            self.watcher.save_if_due(ended, has_news);
        }
    }
}
