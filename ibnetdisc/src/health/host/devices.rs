//! The host's adapters: that they are there, can be read, and agree in their firmware.

use std::collections::BTreeSet;

use ibsysfs::{Controller, DeviceSnapshot, Error, EventKind};

use super::HostExam;
use super::scope::{place, place_of_device, place_of_event};
use crate::health::phy::firmware::{self, Image};
use crate::health::symptom::HostSymptom;
use crate::health::{Check, Finding, Severity};
use crate::types::{PortState, Text};

pub(super) const NO_ADAPTER: &str = "there is no InfiniBand adapter";
const GONE_ADVICE: &str = "look for it in lspci and the kernel's log; power-cycle the host, and \
                           reseat the adapter if it stays away";
const UNCLAIMED_ADVICE: &str = "look in the kernel's log for why its driver failed; load mlx5_ib \
                                or its like, or power-cycle the host";

impl HostExam<'_> {
    pub(super) fn check_presence(&mut self) {
        const CHECK: Check = Check::MissingDevice;
        if self.given.named.is_empty() && self.earlier.is_none() {
            self.tally.skip(&[CHECK], "no device is expected");
        } else {
            self.tally.looked(&[CHECK]);
        }
        let mut unclaimed = Vec::from_iter(&self.now.unclaimed);
        let mut known: BTreeSet<_> = self.now.devices.iter().map(|device| &device.name).collect();
        for event in &self.events {
            if event.kind != EventKind::Vanished || event.port.is_some() {
                continue;
            }
            let pci_address = event.pci_address.as_deref().map(printable);
            let symptom = HostSymptom::Vanished { pci_address };
            let mut finding = Finding::new(CHECK, Severity::Critical, symptom, GONE_ADVICE)
                .at([place_of_event(event)]);
            // An adapter that has lost its driver is one fault.
            let is_it = |it: &&Controller| Some(&it.address) == event.pci_address.as_ref();
            if let Some(index) = unclaimed.iter().position(is_it) {
                finding.push(unclaimed_symptom(unclaimed.remove(index)));
                finding.advice = UNCLAIMED_ADVICE.into();
            }
            self.tally.add(finding);
            known.insert(&event.device);
        }
        for named in self.given.named.iter().filter(|named| known.insert(&named.device)) {
            let finding =
                Finding::new(CHECK, Severity::Critical, HostSymptom::Absent {}, GONE_ADVICE);
            self.tally.add(finding.at([place(&named.device, None, None)]));
        }
        // A host that has nothing else cannot run a job.
        let severity = if self.active() == 0 { Severity::Critical } else { Severity::Warning };
        for controller in unclaimed {
            let finding =
                Finding::new(CHECK, severity, unclaimed_symptom(controller), UNCLAIMED_ADVICE);
            self.tally.add(finding.at([place(&controller.address, None, None)]));
        }
    }

    pub(super) fn check_readability(&mut self) {
        const CHECK: Check = Check::UnreadableDevice;
        let seen = self.now.devices.iter().map(|_| true);
        self.tally.cover(&[CHECK], seen, "adapter", NO_ADAPTER);
        for device in &self.now.devices {
            let mute = device.ports.iter().find(|port| port.state.is_none());
            let finding = if mute.is_some() || device.ports.is_empty() {
                let port = mute.map(|port| port.number);
                let failures = mute.map_or(&device.failures, |port| &port.failures);
                let error = failures.first().map(Error::to_string);
                let is_spare = self.is_spare(&device.name, port);
                let severity = if is_spare { Severity::Warning } else { Severity::Critical };
                let advice = "look in the kernel's log for a firmware recovery, and check again";
                Finding::new(CHECK, severity, HostSymptom::Unreadable { port, error }, advice)
            } else if let Some(first) = failures(device).next() {
                // Some drivers offer files that never work.
                let (files, error) = (failures(device).count(), first.to_string());
                let advice = "nothing, unless a check that you rely on lacks its data";
                Finding::new(CHECK, Severity::Info, HostSymptom::BadFiles { files, error }, advice)
            } else {
                continue;
            };
            self.tally.add(finding.at([place_of_device(device)]));
        }
    }

    pub(super) fn check_firmware(&mut self) {
        let seen = self.now.devices.iter().map(|device| image(device).is_some());
        let lack = "no board type and firmware is known";
        self.tally.cover(&[Check::FirmwareMismatch], seen, "adapter", lack);
        let images = self.now.devices.iter().filter_map(image);
        let advice = "give them the same firmware, and reset the adapter or reboot";
        for (finding, places) in firmware::mismatches(images, place_of_device, advice) {
            for place in places {
                self.tally.add(finding.clone().at([place]));
            }
        }
    }
}

/// A snapshot may come from a file, so its text is not known to be safe.
pub(super) fn printable(text: &str) -> String {
    Text::from(text).to_string()
}

fn unclaimed_symptom(controller: &Controller) -> HostSymptom {
    let driver = controller.driver.as_deref().map(printable);
    HostSymptom::Unclaimed { pci_address: printable(&controller.address), driver }
}

/// A port without a cable may fail to tell its rate.
fn failures(device: &DeviceSnapshot) -> impl Iterator<Item = &Error> {
    let linked = device.ports.iter().filter(|port| port.state != Some(PortState::DOWN));
    let ports = linked.flat_map(|port| port.failures.iter().chain(port.counters.failures()));
    device.failures.iter().chain(ports)
}

fn image(device: &DeviceSnapshot) -> Option<Image<'_, &DeviceSnapshot>> {
    Some(Image {
        device,
        board: device.board_id.as_ref()?,
        version: device.firmware_version.as_ref()?,
    })
}
