//! Runs operations over a transport: on the caller's thread, or on one of its own.

use std::fmt;
use std::time::Duration;

use slab::Slab;

use crate::op::{Operation, Outcome};
use crate::transport::LocalPort;
use crate::{Config, Error, Stats, Transport};

mod driver;
mod feed;
mod handle;
mod inform;
mod listener;
mod queue;
mod requests;
mod server;
mod services;
mod subscription;
mod task;

use driver::{Driver, Job};
pub use feed::Heard;
pub use handle::Handle;
pub use requests::Requests;
pub use subscription::Subscription;
pub use task::Running;

/// Runs [`Operation`]s over one port, with many requests in flight.
///
/// Open one client for each port and process, and share it through [`Client::spawn`].
///
/// ```no_run
/// use ibmad::wire::DrPath;
/// use ibmad::wire::smp::NodeDescription;
///
/// let mut client = ibmad::Client::open(Default::default())?;
/// let switch = client.run(NodeDescription::get("0,1".parse::<DrPath>()?))?;
/// println!("this host hangs on {}", switch.text());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// Where the port demands a global route header, as some virtual functions do, the client adds one,
/// and asks the SA for the GID of each LID. This follows the kernel's source, and is untested on
/// such hardware.
#[doc(alias = "ibmad_port", alias = "mad_rpc_open_port")]
pub struct Client {
    driver: Driver,
}

impl Client {
    /// A client on a local port, with the default [`Config`]. It takes Linux, and usually root.
    ///
    /// ```no_run
    /// use ibmad::{Client, PortSelector};
    ///
    /// let first_active = Client::open(PortSelector::default())?;
    /// let named = Client::open("mlx5_1:1".parse()?)?;
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    #[doc(alias = "mad_rpc_open_port2", alias = "madrpc_init")]
    pub fn open(selector: crate::PortSelector) -> Result<Self, Error> {
        #[cfg(target_os = "linux")]
        return crate::transport::Umad::open(selector).map(Self::new);
        #[cfg(not(target_os = "linux"))]
        Err(Error::new(
            crate::ErrorKind::NoDevice,
            format!("only Linux can open a port {selector}"),
        ))
    }

    /// A client over any transport, with the default [`Config`].
    pub fn new(transport: impl Transport + 'static) -> Self {
        Self { driver: Driver::new(Box::new(transport)) }
    }

    /// The same client with other settings.
    pub fn with_config(mut self, config: Config) -> Self {
        self.driver.engine.reset(config);
        self
    }

    /// Runs an operation to its end.
    pub fn run<O: Operation>(&mut self, mut operation: O) -> Outcome<O> {
        self.driver.clear();
        self.driver.engine.resume();
        operation.start(&self.driver.begin_operation());
        let mut jobs = Slab::new();
        let id = jobs.insert(Job::new(&mut operation));
        loop {
            self.driver.dispatch(&mut jobs)?;
            if jobs[id].has_ended() {
                break;
            }
            self.driver.wait(&mut jobs, Duration::from_secs(1))?;
        }
        drop(jobs);
        operation.finish()
    }

    /// Moves the client to a thread of its own, to share it or to use it from async code.
    pub fn spawn(mut self) -> Result<Handle, Error> {
        self.driver.clear();
        Handle::spawn(self.driver)
    }

    /// The addresses of the port that this client sends from.
    #[doc(alias = "ib_resolve_self_via", alias = "ib_resolve_smlid_via")]
    #[doc(alias = "ib_resolve_self", alias = "ib_resolve_smlid")]
    pub fn local_port(&mut self) -> LocalPort {
        self.driver.local_port()
    }

    /// What the client has sent and dropped so far.
    pub fn stats(&self) -> Stats {
        self.driver.engine.stats
    }
}

impl fmt::Debug for Client {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Client").field("stats", &self.stats()).finish_non_exhaustive()
    }
}
