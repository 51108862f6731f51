//! Firmware that differs among boards of one kind, on a fabric or in a host.

use crate::health::symptom::PhySymptom;
use crate::health::{Check, Finding, Place, Severity};
use crate::structure::usual::grouped;
use crate::types::Text;

/// One device, with its kind of board (for NVIDIA, the PSID) and the version that it runs.
pub(in crate::health) struct Image<'a, D> {
    pub(in crate::health) device: D,
    pub(in crate::health) board: &'a str,
    pub(in crate::health) version: &'a str,
}

/// For each version that differs from that of most boards of its kind, a finding without a place,
/// and the places of the devices that run it.
pub(in crate::health) fn mismatches<'a, D>(
    images: impl IntoIterator<Item = Image<'a, D>>,
    place: impl Fn(D) -> Place,
    advice: &'static str,
) -> Vec<(Finding, Vec<Place>)> {
    let mut mismatches = Vec::new();
    let by_board = images.into_iter().map(|it| (it.board, (it.version, it.device)));
    for (board, devices) in grouped(by_board) {
        let mut versions = Vec::from_iter(grouped(devices));
        // In a tie, the older one was missed by an update.
        versions.sort_by_cached_key(|(version, devices)| (devices.len(), numbers(version)));
        let Some((usual, most)) = versions.pop() else { continue };
        for (version, odd) in versions {
            let [board, version, usual] =
                [board, version, usual].map(|it| Text::from(it).to_string());
            let subject = format!("{board}/{version}");
            let (devices, others) = (odd.len(), most.len());
            let symptom = PhySymptom::Firmware { version, devices, usual, others, board };
            let finding = Finding::new(Check::FirmwareMismatch, Severity::Warning, symptom, advice);
            let finding = finding.about(subject).weighing(devices as u64);
            mismatches.push((finding, odd.into_iter().map(&place).collect()));
        }
    }
    mismatches
}

fn numbers(version: &str) -> Vec<u64> {
    version.split(|c: char| !c.is_ascii_digit()).filter_map(|part| part.parse().ok()).collect()
}
