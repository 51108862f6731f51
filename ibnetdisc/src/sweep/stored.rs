//! The serde form of readings. Most counts are 0, so a port lists only the others, and refers to a
//! layout for which counters it has.

use std::collections::BTreeMap;

use foldhash::HashMap;
use ibmad::Error;
use ibmad::types::{Count, Counter, Counters, Guid, Lid};
use ibmad::wire::pma::Capabilities;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use super::readings::{Failure, Packed};
use super::{CounterSet, Readings};
use crate::format::stored::UnixMicros;
use crate::survey::ticks::Ticks;
use crate::{Fabric, PortKey};

#[derive(Serialize, Deserialize)]
struct Stored {
    time_us: Option<UnixMicros>,
    layouts: Vec<Layout>,
    nodes: Vec<StoredNode>,
    failures: Vec<StoredFailure>,
    moved: Vec<Moved>,
    #[serde(default)]
    ticks: Ticks,
}

#[derive(Serialize, Deserialize)]
struct Layout {
    /// The counters that were read at their narrowest width, and those read with 64 bits.
    narrow: CounterSet,
    wide: CounterSet,
}

#[derive(Serialize, Deserialize)]
struct StoredNode {
    guid: Guid,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    index: Option<usize>,
    port_count: u8,
    capabilities: Option<u64>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    total: Option<Counts>,
    ports: BTreeMap<u8, Counts>,
}

#[derive(Serialize, Deserialize)]
struct Counts {
    layout: usize,
    after_us: u32,
    counts: BTreeMap<Counter, u64>,
}

#[derive(Serialize, Deserialize)]
struct StoredFailure {
    port: PortKey,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    index: Option<usize>,
    error: Error,
}

#[derive(Serialize, Deserialize)]
struct Moved {
    port: PortKey,
    lid: Lid,
}

impl Serialize for Readings {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut layouts = Vec::new();
        let mut positions: HashMap<(CounterSet, CounterSet), usize> = HashMap::default();
        let mut counts = |packed: Packed| {
            let layout = *positions.entry((packed.present, packed.wide)).or_insert_with(|| {
                let narrow = packed.present.without(packed.wide);
                layouts.push(Layout { narrow, wide: packed.wide });
                layouts.len() - 1
            });
            let values =
                self.unpack(packed).iter().map(|(counter, count)| (counter, count.value()));
            let counts = values.filter(|&(_, value)| value != 0).collect();
            Counts { layout, after_us: packed.micros, counts }
        };
        let nodes = self.nodes.iter().map(|node| StoredNode {
            guid: node.guid,
            index: node.twin,
            port_count: (node.ports.len() - 1) as u8,
            capabilities: node.capabilities.map(|capabilities| capabilities.bits()),
            total: node.total.map(&mut counts),
            ports: (0..=u8::MAX)
                .zip(&self.ports[node.ports.clone()])
                .filter_map(|(number, packed)| Some((number, counts((*packed)?))))
                .collect(),
        });
        let failures = self.failures.iter().cloned();
        let stored = Stored {
            time_us: self.started.map(UnixMicros::of),
            nodes: nodes.collect(),
            layouts,
            failures: failures
                .map(|Failure { port, error, twin }| StoredFailure { port, index: twin, error })
                .collect(),
            moved: self.moved().map(|(port, lid)| Moved { port, lid }).collect(),
            ticks: self.ticks.clone(),
        };
        stored.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Readings {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Stored::deserialize(deserializer)?.restore().map_err(de::Error::custom)
    }
}

impl Stored {
    fn restore(self) -> Result<Readings, String> {
        let mut readings = Readings::default();
        readings.started = self.time_us.map(UnixMicros::time).transpose()?;
        let zeros: Vec<Counters> = self.layouts.iter().map(Layout::zeros).collect();
        for node in self.nodes {
            let guid = node.guid;
            let damaged = |cause: &str| format!("the readings of node {guid} {cause}");
            if readings.ports.len() >= Fabric::MAX_PORTS {
                return Err(damaged("are past the most ports that a fabric holds"));
            }
            let is_new = readings.node(guid).is_none();
            let index = readings.enter(guid, node.index, node.port_count).filter(|_| is_new);
            let index = index.ok_or_else(|| damaged("come twice"))?;
            let pack = |readings: &mut Readings, stored: &Counts| {
                let counters = stored.restore(&zeros).ok_or_else(|| damaged("fit no layout"))?;
                Ok::<_, String>(Some(readings.pack(&counters, stored.after_us)))
            };
            readings.nodes[index].capabilities =
                node.capabilities.map(Capabilities::from_bits_retain);
            if let Some(total) = &node.total {
                readings.nodes[index].total = pack(&mut readings, total)?;
            }
            for (&number, stored) in &node.ports {
                let slot = readings.nodes[index].ports.clone().nth(number.into());
                let slot = slot.ok_or_else(|| damaged("have a port past its last"))?;
                readings.ports[slot] = pack(&mut readings, stored)?;
            }
        }
        let failures = self.failures.into_iter();
        readings.failures = failures
            .map(|StoredFailure { port, index, error }| Failure { port, error, twin: index })
            .collect();
        readings.failures.sort_by_key(|failure| (failure.port, failure.twin));
        readings.moved = self.moved.iter().map(|moved| (moved.port, moved.lid)).collect();
        readings.ticks = self.ticks;
        Ok(readings)
    }
}

impl Layout {
    fn zeros(&self) -> Counters {
        let narrow = self.narrow.iter().map(|counter| (counter, Count::new(0, counter.bits())));
        narrow.chain(self.wide.iter().map(|counter| (counter, Count::new(0, 64)))).collect()
    }
}

impl Counts {
    fn restore(&self, zeros: &[Counters]) -> Option<Counters> {
        let mut counters = *zeros.get(self.layout)?;
        for (&counter, &value) in &self.counts {
            counters.insert(counter, Count::new(value, counters.get(counter)?.bits()));
        }
        Some(counters)
    }
}
