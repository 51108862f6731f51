//! `pcie-degraded`: the PCIe links from each adapter up to its root port.

use std::collections::{BTreeMap, BTreeSet};

use ibsysfs::{DeviceSnapshot, EventKind, Function, Pcie};

use super::HostExam;
use super::devices::printable;
use super::scope::{place_of_device, place_of_event};
use crate::health::symptom::HostSymptom;
use crate::health::{Check, Finding, Severity};
use crate::types::Rate;

const CHECK: Check = Check::PcieDegraded;
const RETRAIN_ADVICE: &str = "power-cycle the host; then reseat the adapter, and check its riser";
const UPLINK_ADVICE: &str =
    "power-cycle the host; then check the board or cable of that PCIe switch";
const SLOT_ADVICE: &str = "its slot can do no more; check the slot's setting, or use another";

/// One link on the way from an adapter to the processor.
#[derive(Clone, Copy)]
struct Hop<'a> {
    pcie: Pcie,
    /// The PCIe switch at its lower end, unless that is the adapter itself.
    switch: Option<&'a str>,
}

impl HostExam<'_> {
    pub(super) fn check_pcie(&mut self) {
        let devices = self.now.devices.iter();
        let owners = Vec::from_iter(devices.filter(|it| it.function != Some(Function::Virtual)));
        let seen = owners.iter().map(|device| device.pcie.is_some_and(|pcie| pcie.best.is_some()));
        self.tally.cover(&[CHECK], seen, "adapter", "no PCIe link is known");

        // The adapters below one PCIe switch share its fault.
        let mut by_switch = BTreeMap::<&str, Vec<Finding>>::new();
        for device in owners {
            match self.judge_path(device) {
                Some((finding, Some(switch))) => by_switch.entry(switch).or_default().push(finding),
                Some((finding, None)) => self.tally.add(finding),
                None => {}
            }
        }
        for (switch, findings) in by_switch {
            self.tally
                .add_alike(&printable(switch), findings, |all| all[0].symptoms[0].figures.clone());
        }
    }

    /// What is to be said of an adapter's narrowest link, and the switch whose link that is.
    fn judge_path<'d>(&self, device: &'d DeviceSnapshot) -> Option<(Finding, Option<&'d str>)> {
        let here = place_of_device(device);
        let slowed = self.events.iter().find_map(|event| match event.kind {
            EventKind::PcieSlowed { from, to } if place_of_event(event) == here => {
                Some(HostSymptom::PcieSlowed { from, to })
            }
            _ => None,
        });
        let is_faulty =
            |hop: &Hop<'_>| hop.pcie.is_degraded() || (hop.switch.is_none() && slowed.is_some());
        // A link that trained low comes first: that can be mended.
        let hop = hops(device).min_by_key(|hop| (!is_faulty(hop), hop.pcie.current.rate()))?;
        let (carried, is_own) = (hop.pcie.current.rate(), hop.switch.is_none());
        let starved = fastest_port(device).filter(|&port| carried < port);
        let is_below_best = hop.pcie.best.is_some_and(|best| hop.pcie.current.is_below(best));

        let (severity, advice) = if is_faulty(&hop) {
            let is_in_use = device.ports.iter().any(|port| port.is_active());
            let severity = match starved {
                Some(_) => Severity::Critical,
                None if is_in_use => Severity::Warning,
                None => Severity::Info,
            };
            (severity, if is_own { RETRAIN_ADVICE } else { UPLINK_ADVICE })
        } else if self.falls_short(device) {
            // Traffic to a GPU on the same PCIe switch does not pass that switch's uplink.
            (if is_own { Severity::Critical } else { Severity::Warning }, SLOT_ADVICE)
        } else if is_below_best || (!is_own && starved.is_some()) {
            (Severity::Info, SLOT_ADVICE)
        } else {
            return None;
        };
        let above = hop.switch.map(printable);
        let symptom = HostSymptom::Pcie { current: hop.pcie.current, best: hop.pcie.best, above };
        let bottleneck = starved.map(|port| HostSymptom::PcieBottleneck {
            bytes_per_second: carried.bytes_per_second(),
            port_bytes_per_second: port.bytes_per_second(),
        });
        let finding = Finding::new(CHECK, severity, symptom, advice).at([here]);
        Some((finding.with(slowed.filter(|_| is_own)).with(bottleneck), hop.switch))
    }

    /// Whether the adapter is needed at the expected rate, which its PCIe path cannot carry. A port
    /// that is itself too slow is a matter for `slower-than-expected`.
    fn falls_short(&self, device: &DeviceSnapshot) -> bool {
        let Some(expected) = self.given.rate else { return false };
        if fastest_port(device) < Some(expected) || self.carries(device, expected) {
            return false;
        }
        let sound = self.ports.iter().filter(|local| {
            local.is_infiniband()
                && local.has_rate(expected)
                && self.carries(local.device, expected)
        });
        self.must_be_fast(&device.name, None, sound.count())
    }

    fn carries(&self, device: &DeviceSnapshot, rate: Rate) -> bool {
        // A Socket Direct adapter sits in two slots, and each carries half of its port.
        let halves = self.now.devices.iter().filter(|other| {
            other.system_image_guid.is_some() && other.system_image_guid == device.system_image_guid
        });
        let slots = halves.filter_map(|half| Some(half.pci_address.as_ref()?.split_once('.')?.0));
        let slots = BTreeSet::from_iter(slots).len().max(1) as u64;
        hops(device)
            .all(|hop| hop.pcie.current.rate().bits_per_second() >= rate.bits_per_second() / slots)
    }
}

/// The adapter's own link, and then those above it.
fn hops(device: &DeviceSnapshot) -> impl Iterator<Item = Hop<'_>> {
    let own = device.pcie.map(|pcie| Hop { pcie, switch: None });
    let above = device.pcie_uplinks.iter().map(|uplink| Hop {
        pcie: uplink.pcie,
        switch: Some(uplink.address.as_deref().unwrap_or("an unknown address")),
    });
    // A hypervisor invents switches that can do one lane of PCIe 1, and carry all that the host does.
    let is_invented = |hop: &Hop<'_>| {
        hop.pcie.best.is_some_and(|best| best.lanes == 1 && best.megatransfers_per_second <= 2_500)
    };
    own.into_iter().chain(above).filter(move |hop| !is_invented(hop))
}

fn fastest_port(device: &DeviceSnapshot) -> Option<Rate> {
    let active = device.ports.iter().filter(|port| port.is_active());
    active.filter_map(|port| Some(port.rate?.total())).max()
}
