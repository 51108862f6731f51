//! What holds for a device until it restarts, and so need not be asked again.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use ibmad::wire::register::{Feature, FirmwareVersion, Pcam, Pllp, Pmlp};

use super::question::Questions;
use crate::structure::usual::grouped;

/// How far a device's uptime may lag behind our clock.
const CLOCK_SLACK: Duration = Duration::from_secs(60);

#[derive(Clone, Debug, Default)]
pub(super) struct Memory {
    pub(super) greeting: Option<Greeting>,
    pub(super) features: Option<Arc<Pcam>>,
    pub(super) lacks: Questions,
    pub(super) map: PortMap,
    pub(super) lanes: Vec<LaneMap>,
}

/// The lanes of a module that receive and send for each lane of one port.
#[derive(Clone, Copy, Debug)]
pub(super) struct LaneMap {
    port: u8,
    width: u8,
    lanes: [[u8; 2]; 8],
}

impl LaneMap {
    pub(super) fn new(port: u8, map: &Pmlp) -> Self {
        let tx = map.tx_lane();
        let rx = if map.rxtx() { map.rx_lane() } else { tx };
        Self { port, width: map.width().min(8), lanes: std::array::from_fn(|n| [rx[n], tx[n]]) }
    }
}

/// What GeneralInfo said.
#[derive(Clone, Debug)]
pub(super) struct Greeting {
    pub(super) has_blocks: bool,
    pub(super) firmware: FirmwareVersion,
    pub(super) uptime: Duration,
    pub(super) port_count: u8,
    /// On the client's clock.
    pub(super) at: Option<Instant>,
}

impl Memory {
    pub(super) fn has(&self, feature: Feature) -> bool {
        self.features.as_ref().is_some_and(|features| features.has(feature))
    }

    pub(super) fn lanes_of(&self, port: u8) -> Option<&[[u8; 2]]> {
        let map = self.lanes.iter().find(|map| map.port == port)?;
        Some(&map.lanes[..map.width.into()])
    }

    /// Forgets all if the device has restarted, as it must to split its ports in another way.
    pub(super) fn greet(&mut self, now: Greeting) {
        let is_same_life = |before: &Greeting| {
            let passed =
                now.at.zip(before.at).map(|(now, then)| now.saturating_duration_since(then));
            let least = before.uptime + passed.unwrap_or_default().saturating_sub(CLOCK_SLACK);
            (now.firmware, now.port_count) == (before.firmware, before.port_count)
                && now.uptime >= least
        };
        if !self.greeting.as_ref().is_some_and(is_same_life) {
            *self = Self::default();
        }
        self.greeting = Some(now);
    }
}

/// The search for the chip's own number of each InfiniBand port of a switch. It goes only as far
/// as a sweep needs, and the next one can go on from there.
#[derive(Clone, Debug, Default)]
pub(super) struct PortMap {
    locals: BTreeMap<u8, u16>,
    /// The last local port that was asked about.
    asked: u16,
    way: Way,
}

#[derive(Clone, Debug, Default)]
enum Way {
    /// PLIB gives the InfiniBand port.
    #[default]
    Numbers,
    /// PLLP gives the cage, and the place in it.
    Cages(Vec<(u16, (Seat, u16))>),
    Ended,
}

/// The connector of a cage, and the part of that connector.
type Seat = (u8, u8);

/// The next register to read, and for which local port.
pub(super) enum Probe {
    Number(u16),
    Cage(u16),
}

impl PortMap {
    pub(super) fn local(&self, port: u8) -> Option<u16> {
        self.locals.get(&port).copied()
    }

    /// The next step, while there are local ports up to `last` and a way to ask.
    pub(super) fn probe(&mut self, last: u16) -> Option<Probe> {
        if self.asked >= last {
            self.end_way();
        }
        match self.way {
            Way::Numbers => Some(Probe::Number(self.asked + 1)),
            Way::Cages(_) => Some(Probe::Cage(self.asked + 1)),
            Way::Ended => None,
        }
    }

    /// The chip has no such local port.
    pub(super) fn pass(&mut self) {
        self.asked += 1;
    }

    pub(super) fn learn_number(&mut self, port: u16) {
        self.asked += 1;
        if let Ok(port @ 1..) = u8::try_from(port) {
            self.locals.entry(port).or_insert(self.asked);
        }
    }

    pub(super) fn learn_cage(&mut self, label: &Pllp) {
        self.asked += 1;
        if let (Way::Cages(seen), cage @ 1..) = (&mut self.way, label.label_port()) {
            seen.push((cage, ((label.ipil_num(), label.split_num()), self.asked)));
        }
    }

    /// The register has no more to tell. Cages are a guess, and so come second.
    pub(super) fn end_way(&mut self) {
        self.asked = 0;
        match std::mem::replace(&mut self.way, Way::Ended) {
            Way::Numbers if self.locals.is_empty() => self.way = Way::Cages(Vec::new()),
            Way::Cages(seen) => self.locals = by_cage(seen),
            _ => {}
        }
    }
}

/// Numbers the ports cage by cage. From a cage on that is split unlike most, none can be told.
fn by_cage(seen: Vec<(u16, (Seat, u16))>) -> BTreeMap<u8, u16> {
    let cages = grouped(seen).into_iter().map(|(cage, seats)| (cage, BTreeMap::from_iter(seats)));
    let cages = Vec::from_iter(cages);
    let layouts = grouped(cages.iter().map(|(_, seats)| (Vec::from_iter(seats.keys()), ())));
    let commonest = layouts.into_iter().max_by_key(|(_, cages)| cages.len());
    let usual = commonest.map(|(layout, _)| layout).unwrap_or_default();
    let is_usual = |seats: &BTreeMap<Seat, u16>| seats.keys().all(|seat| usual.contains(&seat));
    let mut locals = BTreeMap::new();
    for (cage, seats) in cages.iter().take_while(|(_, seats)| is_usual(seats)) {
        for (seat, number) in usual.iter().zip(usize::from(cage - 1) * usual.len() + 1..) {
            locals.extend(u8::try_from(number).ok().zip(seats.get(seat).copied()));
        }
    }
    locals
}
