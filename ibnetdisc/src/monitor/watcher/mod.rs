//! A monitor's loop for a thread.

mod handle;
#[cfg(feature = "snapshot")]
mod state;
mod thread;

use std::collections::VecDeque;
use std::convert::Infallible;
use std::fmt;
use std::time::{Duration, Instant, SystemTime};

use ibmad::sa::{Heard, Subscription};
use ibmad::{Client, Error, Handle, Operation};

use super::{Event, Monitor};
pub use handle::{Events, WatchHandle};

type Connect = Box<dyn FnMut() -> Result<Client, Error> + Send>;

/// Drives a [`Monitor`] on the caller's thread: it sleeps, looks, opens the port anew after a
/// failure, and keeps the state file. For async code, [`spawn`](Self::spawn) gives it a thread of
/// its own.
///
/// ```no_run
/// use std::io::{self, Write};
/// use std::time::Duration;
///
/// use ibnetdisc::ibmad::Client;
/// use ibnetdisc::monitor::{Monitor, Settings, Watcher};
///
/// let connect = || Client::open(Default::default());
/// let mut watcher = Watcher::new(Monitor::new(Settings::new()), connect);
/// loop {
///     watcher.wait_until_due(Duration::MAX);
///     watcher.look_and_tell(|event| writeln!(io::stdout(), "{} {event}", event.clock()))?;
/// }
/// # Ok::<(), io::Error>(())
/// ```
pub struct Watcher {
    monitor: Monitor,
    connect: Connect,
    connection: Option<Connection>,
    subscribes: bool,
    has_lapsed: bool,
    #[cfg(feature = "snapshot")]
    state: Option<state::KeptState>,
    /// The events that the caller has yet to pass on. While there are any, no state is saved.
    untold: VecDeque<Event>,
    warnings: Vec<String>,
}

enum Connection {
    Polling(Box<Client>),
    /// The subscription goes first, while the port is open for it to leave.
    Listening(Subscription, Handle),
}

/// More warnings than these are not kept for a caller who never takes them.
const MAX_WARNINGS: usize = 16;

impl Watcher {
    /// `connect` is called for the first look, and again after each that failed.
    pub fn new(
        monitor: Monitor,
        connect: impl FnMut() -> Result<Client, Error> + Send + 'static,
    ) -> Self {
        Self {
            monitor,
            connect: Box::new(connect),
            connection: None,
            subscribes: false,
            has_lapsed: false,
            #[cfg(feature = "snapshot")]
            state: None,
            untold: VecDeque::new(),
            warnings: Vec::new(),
        }
    }

    /// Whether to [subscribe](Handle::subscribe) to the SA's notices, which is a Set. It leaves
    /// when it is dropped. If the SA refuses, that is a warning, and polling goes on.
    #[must_use]
    pub fn subscribe(self, subscribe: bool) -> Self {
        Self { subscribes: subscribe, ..self }
    }

    /// Sleeps until a look is due, makes it, and gives what has happened, which may be nothing.
    /// Gives `None` if no look falls due within `limit`.
    pub fn wait(&mut self, limit: Duration) -> Option<Vec<Event>> {
        self.wait_until_due(limit).then(|| self.look())
    }

    /// Sleeps until a look is due, but for at most `limit`. Gives whether one is.
    pub fn wait_until_due(&mut self, limit: Duration) -> bool {
        let began = Instant::now();
        loop {
            let due_in = self.monitor.due_in(SystemTime::now());
            if due_in.is_zero() {
                return true;
            }
            let left = limit.saturating_sub(began.elapsed());
            self.listen(due_in.min(left));
            if left.is_zero() {
                return false;
            }
        }
    }

    fn listen(&mut self, time: Duration) {
        let Some(Connection::Listening(subscription, _)) = &mut self.connection else {
            return std::thread::sleep(time);
        };
        match subscription.recv_timeout(time) {
            Some(Heard::Notice(notice)) => self.monitor.handle_notice(SystemTime::now(), &notice),
            Some(Heard::Lapsed(error)) => {
                self.has_lapsed = true;
                self.warn(format!("no notices, so polling alone: {error}"));
            }
            Some(Heard::Subscribed) if std::mem::take(&mut self.has_lapsed) => {
                self.monitor.hurry_sweep()
            }
            Some(Heard::Missed) => self.monitor.hurry_sweep(),
            _ => {}
        }
    }

    /// Looks now, due or not.
    pub fn look(&mut self) -> Vec<Event> {
        self.look_at(SystemTime::now())
    }

    /// As [`look`](Self::look), on a clock of your own.
    pub fn look_at(&mut self, now: SystemTime) -> Vec<Event> {
        let mut events = Vec::new();
        let Ok(()) = self.look_and_tell_at::<Infallible>(now, |event| {
            events.push(event.clone());
            Ok(())
        });
        events
    }

    /// As [`look`](Self::look), for events that must not get lost: the state file is saved only
    /// once `tell` has taken them all.
    ///
    /// After an error, the next look offers the rest again. A watcher that starts anew from the
    /// file finds all of them again.
    pub fn look_and_tell<E>(&mut self, tell: impl FnMut(&Event) -> Result<(), E>) -> Result<(), E> {
        self.look_and_tell_at(SystemTime::now(), tell)
    }

    fn look_and_tell_at<E>(
        &mut self,
        now: SystemTime,
        mut tell: impl FnMut(&Event) -> Result<(), E>,
    ) -> Result<(), E> {
        let ended = self.read_and_judge(now);
        let has_news = !self.untold.is_empty();
        while let Some(event) = self.untold.front() {
            tell(event)?;
            self.untold.pop_front();
        }
        self.save_if_due(ended, has_news);
        Ok(())
    }

    /// Makes one look, and adds its events to those that are untold. Gives when it ended.
    fn read_and_judge(&mut self, now: SystemTime) -> SystemTime {
        let began = Instant::now();
        #[cfg(feature = "snapshot")]
        self.take_acceptances();
        let look = self.monitor.look(now);
        let sight = self.run(look);
        if let Some(sweep) = sight.as_ref().ok().and_then(|it| self.monitor.phy_sweep(now, it)) {
            let readings = self.run(sweep);
            self.monitor.handle_phy(now + began.elapsed(), readings);
        }
        let now = now + began.elapsed();
        if let Some(reason) = sight.as_ref().ok().and_then(|it| it.sa_rejection.as_ref()) {
            self.warn(format!("the fabric was discovered, as the SA's view did not do: {reason}"));
        }
        self.untold.extend(self.monitor.handle_sight(now, sight));
        now
    }

    /// Without that feature there is no state file.
    #[cfg(not(feature = "snapshot"))]
    fn save_if_due(&mut self, _: SystemTime, _: bool) {}

    /// Keeps the connection only on success.
    fn run<O>(&mut self, operation: O) -> Result<O::Output, Error>
    where
        O: Operation<Error = Error, Output: Send> + Send + 'static,
    {
        let mut connection = match self.connection.take() {
            Some(connection) => connection,
            None if self.subscribes => {
                let handle = (self.connect)()?.spawn()?;
                Connection::Listening(handle.subscribe(), handle)
            }
            None => Connection::Polling(Box::new((self.connect)()?)),
        };
        let output = match &mut connection {
            Connection::Polling(client) => client.run(operation)?,
            Connection::Listening(_, handle) => handle.run(operation).wait()?,
        };
        self.connection = Some(connection);
        Ok(output)
    }

    /// What is known of the fabric.
    pub fn monitor(&self) -> &Monitor {
        &self.monitor
    }

    /// As [`Monitor::accept`]. The state file has it at once.
    pub fn accept(&mut self, id: &str) -> bool {
        let has_accepted = self.monitor.accept(id);
        // Events that could not be told must not be stored as told. The next look saves both.
        if has_accepted && self.untold.is_empty() {
            self.save_if_due(SystemTime::now(), true);
        }
        has_accepted
    }

    /// What has gone wrong with the state file or the SA since the last call.
    pub fn take_warnings(&mut self) -> Vec<String> {
        std::mem::take(&mut self.warnings)
    }

    fn warn(&mut self, warning: String) {
        if self.warnings.len() < MAX_WARNINGS {
            self.warnings.push(warning);
        }
    }
}

impl fmt::Debug for Watcher {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Watcher").field("monitor", &self.monitor).finish_non_exhaustive()
    }
}
