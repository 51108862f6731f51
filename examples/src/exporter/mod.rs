//! The parts of `ibexporter`. An [`Exporter`] sweeps and gives [`Metrics`]. A [`Server`] hands out
//! the last of them, and knows nothing of the fabric.
//!
//! ```
//! use ibmad::Client;
//! use ibnetdisc::sim::Simulator;
//! use ibtools::exporter::{Exporter, Settings};
//!
//! let sim = Simulator::demo();
//! let connect = move || Ok(Client::new(sim.attach_origin()?));
//! let mut exporter = Exporter::new().fabric(Settings::default(), connect);
//!
//! assert!(exporter.sweep().to_string().contains("\ninfiniband_exporter_stale 0\n"));
//! ```

mod host;
mod metrics;
mod names;
mod page;
mod server;
mod subnet;

use ibmad::Client;
use ibsysfs::Sysfs;
use regex_lite::Regex;

use host::Host;
pub use metrics::Metrics;
pub use page::Page;
pub use server::{MAX_CLIENTS, Server};
pub use subnet::Settings;
use subnet::Subnet;

/// What is watched, and what is kept from one sweep to the next.
#[derive(Debug, Default)]
pub struct Exporter {
    subnet: Option<Subnet>,
    host: Option<Host>,
}

impl Exporter {
    /// Watches nothing yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Watches the fabric. `connect` is called again whenever the local port has failed.
    pub fn fabric(
        self,
        settings: Settings,
        connect: impl FnMut() -> anyhow::Result<Client> + 'static,
    ) -> Self {
        Self { subnet: Some(Subnet::new(settings, Box::new(connect))), ..self }
    }

    /// Watches the local devices, or those whose names match.
    pub fn host(self, sysfs: Sysfs, devices: Option<Regex>) -> Self {
        Self { host: Some(Host::new(sysfs, devices)), ..self }
    }

    /// Reads everything once. What fails shows in the metrics.
    pub fn sweep(&mut self) -> Metrics {
        Metrics::new(self.subnet.as_mut().map(Subnet::sweep), self.host.as_mut().map(Host::read))
    }
}
