//! What a sweep found, in Prometheus's text format.

mod findings;
mod host;
mod managers;
mod phy;
mod ports;
mod status;
mod writer;

use std::fmt;
use std::sync::Arc;

use ibnetdisc::Observation;
use ibnetdisc::format::NameMap;
use ibnetdisc::health::{Place, Report};
use ibnetdisc::monitor::{Attempts, Fault, Monitor};
use ibnetdisc::phy::PhyReadings;
use prometheus_client::collector::Collector;
use prometheus_client::encoding::{DescriptorEncoder, prometheus_text};
use prometheus_client::registry::Registry;

use super::host::HostReading;
use super::names;
use writer::Writer;

/// The metrics of one sweep. Their text is made as it is written.
#[derive(Debug)]
pub struct Metrics {
    registry: Registry,
    failure: Option<String>,
}

impl Metrics {
    pub(super) fn new(subnet: Option<Subnet>, host: Option<HostReading>) -> Self {
        let failure = subnet.as_ref().and_then(|seen| seen.failure.clone());
        let mut registry = Registry::default();
        registry.register_collector(Box::new(Sources { subnet, host }));
        Self { registry, failure }
    }

    /// Why the fabric could not be swept.
    pub fn failure(&self) -> Option<&str> {
        self.failure.as_deref()
    }
}

/// Version 0.0.4 of the text format, which the textfile collector reads too.
impl fmt::Display for Metrics {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        prometheus_text::encode(f, &self.registry)
    }
}

/// What a monitor knew after a look. The registry cannot borrow it.
#[derive(Debug)]
pub(super) struct Subnet {
    /// Its readings count only while there is no failure.
    last: Option<Arc<Observation>>,
    failure: Option<String>,
    names: Arc<NameMap>,
    report: Option<Arc<Report>>,
    faults: Vec<Fault>,
    /// The ends of each cable that is missed, and whether both are on switches.
    missed: Vec<([Place; 2], bool)>,
    phy: Option<Arc<PhyReadings>>,
    earlier_phy: Option<Arc<PhyReadings>>,
    phy_sweeps: Attempts,
    discoveries: Attempts,
    sweeps: Attempts,
    lean: bool,
}

impl Subnet {
    pub(super) fn of(monitor: &Monitor, lean: bool) -> Self {
        Self {
            last: monitor.observation().cloned(),
            failure: monitor.failure().map(ToString::to_string),
            names: Arc::clone(monitor.names()),
            report: monitor.report().cloned(),
            faults: monitor.faults().to_vec(),
            missed: monitor.memory().missed_cables(),
            phy: monitor.phy().cloned(),
            earlier_phy: monitor.earlier_phy().cloned(),
            phy_sweeps: monitor.phy_sweeps(),
            discoveries: monitor.discoveries(),
            sweeps: monitor.sweeps(),
            lean,
        }
    }
}

#[derive(Debug)]
struct Sources {
    subnet: Option<Subnet>,
    host: Option<HostReading>,
}

impl Collector for Sources {
    fn encode(&self, encoder: DescriptorEncoder<'_>) -> fmt::Result {
        let out = &mut Writer::new(encoder);
        if let Some(seen) = &self.subnet {
            status::write(out, seen)?;
            findings::write_faults(out, &seen.faults)?;
            if let Some(report) = &seen.report {
                findings::write(out, report)?;
            }
            if let Some(last) = &seen.last {
                managers::write(out, last, &seen.names)?;
                ports::write(out, last, seen)?;
            }
        }
        self.host.iter().try_for_each(|reading| host::write(out, reading))
    }
}
