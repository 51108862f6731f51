use std::sync::{Arc, Mutex, mpsc};

use futures_channel::oneshot;

use super::driver::Driver;
use super::requests::Requests;
use super::server::{self, Message, Status, lock};
use super::subscription::Subscription;
use super::task::{Running, prepare};
use crate::incoming::Service;
use crate::op::Operation;
use crate::transport::LocalPort;
use crate::{Error, Stats};

/// A [`Client`](crate::Client) on a thread of its own, shared between threads and tasks.
///
/// Its operations run side by side and share the client's windows. The thread ends, and the port
/// closes, once every clone, [`Subscription`] and [`Requests`] is dropped and every operation has
/// ended.
///
/// ```no_run
/// use ibmad::types::Lid;
/// use ibmad::wire::smp::NodeDescription;
///
/// let port = ibmad::Client::open(Default::default())?.spawn()?;
/// // Both are under way before either is waited for.
/// let running = [3, 4].map(|lid| port.run(NodeDescription::get(Lid::new(lid))));
/// for name in running {
///     println!("{}", name.wait()?.text());
/// }
/// # Ok::<(), ibmad::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Handle {
    inbox: mpsc::Sender<Message>,
    status: Arc<Mutex<Status>>,
}

impl Handle {
    pub(super) fn spawn(driver: Driver) -> Result<Self, Error> {
        let (inbox, status) = server::spawn(driver)?;
        Ok(Self { inbox, status })
    }

    /// Starts an operation. Await the result on any runtime, or [`wait`](Running::wait) for it.
    ///
    /// If the operation panics, the task that awaits it panics in its turn. The others go on.
    pub fn run<O>(&self, operation: O) -> Running<O::Output, O::Error>
    where
        O: Operation<Output: Send, Error: Send> + Send + 'static,
    {
        let (task, running) = prepare(operation);
        // If the thread has ended, this drops the task, which `running` reports.
        let _ = self.inbox.send(Message::Run(task));
        running
    }

    /// Asks the SA to report ports that come and go (traps 64 and 65), links that change (128),
    /// errors past a threshold (129 to 131) and changed settings (144). This is a Set.
    ///
    /// The client's thread answers each Report. Every ten timeouts, which is 10 s by default and
    /// from 1 to 60 s, it asks whether the SA still has the subscription, and renews it if not. A
    /// failure is [heard](crate::sa::Heard::Lapsed) like a notice. The SA may refuse, and only one
    /// client on a port can take Reports, so a program must be right without them.
    ///
    /// ```no_run
    /// use std::time::Duration;
    ///
    /// use ibmad::sa::Heard;
    ///
    /// let port = ibmad::Client::open(Default::default())?.spawn()?;
    /// let mut subscription = port.subscribe();
    /// while let Some(heard) = subscription.recv_timeout(Duration::from_secs(3600)) {
    ///     if let Heard::Notice(notice) = heard
    ///         && let Some(change) = notice.link_state_change()
    ///     {
    ///         println!("a link of the switch at LID {} changed", change.lid());
    ///     }
    /// }
    /// # Ok::<(), ibmad::Error>(())
    /// ```
    #[doc(alias = "InformInfo")]
    pub fn subscribe(&self) -> Subscription {
        Subscription::start(self.inbox.clone())
    }

    /// Claims the requests of a service, for this program to [answer](crate::serve). It fails if
    /// another program on the port has them.
    ///
    /// Operations go on beside it. One that starts while no other runs may wait 20 ms for its turn.
    #[doc(alias = "mad_register_server")]
    pub fn listen(&self, service: Service) -> Running<Requests, Error> {
        let (verdict, receiver) = oneshot::channel();
        let inbox = self.inbox.clone();
        let claimed = move |queue: Result<_, Error>| {
            let _ = verdict.send(Ok(queue.map(|queue| Requests { queue, inbox })));
        };
        // If the thread has ended, this drops the verdict, which the future reports.
        let _ = self.inbox.send(Message::Serve(service, Box::new(claimed)));
        Running(receiver)
    }

    /// What the client has sent and dropped so far, for all its handles.
    pub fn stats(&self) -> Stats {
        lock(&self.status).stats
    }

    /// The addresses of the port that the client sends from, as read when an operation last began.
    pub fn local_port(&self) -> LocalPort {
        lock(&self.status).local
    }

    /// Whether it is time to open the port anew: the transport has failed, as when its device is
    /// removed, and nothing has been answered since. It is also true if the transport panicked.
    pub fn is_closed(&self) -> bool {
        lock(&self.status).is_closed
    }
}
