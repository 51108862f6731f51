//! perfquery's screens and JSON report.

use std::fmt;

use ibmad::agent::PerformanceAgent;
use ibmad::types::Counter;
use ibmad::wire::Layout;
use ibmad::wire::pma::{
    Capabilities, CounterAttribute, PortCounters, PortCountersExtended, PortSamplesControl,
};

use crate::show::fields::{Fields, Target};

/// What was read from one agent. It prints as perfquery's output.
#[derive(Clone, Debug, serde::Serialize)]
pub struct Report {
    #[serde(flatten)]
    target: Target,
    capability_mask: u16,
    capability_mask2: u32,
    readings: Vec<Reading>,
    #[serde(skip)]
    capabilities: Capabilities,
    /// Whether the screen shows a count of VL15Dropped as QP1Dropped.
    #[serde(skip)]
    repeats_vl15: bool,
}

#[derive(Clone, Debug, serde::Serialize)]
struct Reading {
    #[serde(skip)]
    heading: String,
    attribute: &'static str,
    port: u8,
    fields: Fields,
    /// Known only for the standard counters.
    #[serde(skip_serializing_if = "Option::is_none")]
    saturated: Option<Vec<Counter>>,
}

impl Report {
    /// A report with no readings yet.
    pub fn new(agent: &PerformanceAgent) -> Self {
        let capabilities = agent.capabilities();
        Self {
            target: Target::new(agent.address(), None),
            capability_mask: capabilities.bits() as u16,
            capability_mask2: (capabilities.bits() >> 16) as u32,
            readings: Vec::new(),
            capabilities,
            repeats_vl15: false,
        }
    }

    /// What a reader of the screen must know. The JSON needs no warning.
    pub fn warning(&self) -> Option<&'static str> {
        self.repeats_vl15.then_some(
            "the agent does not count QP1Dropped; as in rdma-core, that line repeats VL15Dropped",
        )
    }

    /// Adds the counters that every port has.
    pub fn add_counters(&mut self, port: u8, counters: &PortCounters) {
        let mut shown = *counters;
        if !self.capabilities.contains(Capabilities::XMIT_WAIT) {
            shown.set_port_xmit_wait(0);
        }
        // The C tool always repeats VL15Dropped on this line. That is kept only where there is no
        // real count to show.
        if !self.capabilities.contains(Capabilities::QP1_DROPPED) {
            shown.set_qp1_dropped(counters.vl15_dropped());
            self.repeats_vl15 |= counters.vl15_dropped() != 0;
        }
        let (target, mask) = (&self.target, self.capability_mask);
        let heading = format!("Port counters: {target} port {port} (CapMask: 0x{mask:02X})");
        self.add_standard(heading, port, counters, Fields::all(&shown));
    }

    /// Adds the counters of 64 bits, in the groups that the agent has.
    pub fn add_extended(&mut self, port: u8, counters: &PortCountersExtended) {
        let groups = [
            (PortCountersExtended::PORT_UNICAST_XMIT_PKTS, Capabilities::EXTENDED_WIDTH),
            (PortCountersExtended::COUNTER_SELECT2, Capabilities::EXTENDED_ERRORS),
        ];
        let mut is_shown = true;
        let shown = PortCountersExtended::FIELDS.iter().copied().filter(|field| {
            if let Some(&(_, needs)) = groups.iter().find(|(first, _)| first == field) {
                is_shown = self.capabilities.contains(needs);
            }
            is_shown
        });
        let fields = Fields::new(counters, &Vec::from_iter(shown), false);
        let Self { target, capability_mask: mask, capability_mask2: mask2, .. } = &self;
        let masks = format!("CapMask: 0x{mask:02X} CapMask2: 0x{mask2:07X}");
        let heading = format!("Port extended counters: {target} port {port} ({masks})");
        self.add_standard(heading, port, counters, fields);
    }

    /// Adds any other counters, under their name in the specification.
    pub fn add_optional(&mut self, name: &'static str, port: u8, counters: &impl Layout) {
        let heading = format!("{name} counters: {} port {port}", self.target);
        self.add(heading, name, port, Fields::all(counters));
    }

    /// Adds the settings of the sampling mechanism.
    pub fn add_samples_control(&mut self, port: u8, control: &PortSamplesControl) {
        let heading = format!("PortSamplesControl: {} port {port}", self.target);
        self.add(heading, PortSamplesControl::NAME, port, Fields::all(control));
    }

    fn add(&mut self, heading: String, attribute: &'static str, port: u8, fields: Fields) {
        self.readings.push(Reading { heading, attribute, port, fields, saturated: None });
    }

    fn add_standard<A>(&mut self, heading: String, port: u8, attribute: &A, mut fields: Fields)
    where
        A: CounterAttribute,
    {
        let known = attribute.counters(self.capabilities);
        let absent = Counter::all().filter(|&counter| known.get(counter).is_none());
        absent.for_each(|counter| fields.mark_unknown(counter.name()));
        let full = known.iter().filter(|(_, count)| count.is_saturated());
        let saturated = Some(full.map(|(counter, _)| counter).collect());
        self.readings.push(Reading { heading, attribute: A::NAME, port, fields, saturated });
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.readings.iter().try_for_each(|it| write!(f, "# {}\n{}", it.heading, it.fields))
    }
}
