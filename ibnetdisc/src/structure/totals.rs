//! The figures of each tier.

use super::Structure;
use super::switch::Far;
use crate::types::Rate;

/// The switches of one tier, and their cables.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Tier {
    number: usize,
    switches: usize,
    down: Cables,
    up: Cables,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Cables {
    count: usize,
    /// Of all together, if each is known.
    bits_per_second: Option<u64>,
}

impl Cables {
    const NONE: Self = Self { count: 0, bits_per_second: Some(0) };

    fn add(&mut self, rate: Option<Rate>) {
        self.count += 1;
        self.bits_per_second =
            self.bits_per_second.zip(rate).map(|(sum, rate)| sum + rate.bits_per_second());
    }
}

impl Tier {
    /// 1 for the leaves.
    pub fn number(&self) -> usize {
        self.number
    }

    /// How many switches it has.
    pub fn switch_count(&self) -> usize {
        self.switches
    }

    /// How many cables lead to adapters and to lower tiers.
    pub fn downlink_count(&self) -> usize {
        self.down.count
    }

    /// How many cables lead to higher tiers.
    pub fn uplink_count(&self) -> usize {
        self.up.count
    }

    /// The bandwidth from below for each unit that leads up: over 1, the tier can block. Where a
    /// speed is not known, it compares cables. The top tier has none.
    pub fn oversubscription(&self) -> Option<f64> {
        let bandwidths = self.down.bits_per_second.zip(self.up.bits_per_second);
        let (down, up) = bandwidths.unwrap_or((self.down.count as u64, self.up.count as u64));
        (up > 0).then(|| down as f64 / up as f64)
    }
}

impl Structure<'_> {
    pub(super) fn measure(&self, number: usize, members: &[usize]) -> Tier {
        let (mut down, mut up) = (Cables::NONE, Cables::NONE);
        for socket in members.iter().flat_map(|&switch| &self.switches[switch].sockets) {
            let far_tier = match socket.far {
                Far::Switch(other) => self.switches[other].tier.unwrap_or(number),
                Far::Endpoint => 0,
                Far::Vacant | Far::Unexplored => continue,
            };
            if far_tier > number {
                up.add(socket.rate());
            } else if far_tier < number {
                down.add(socket.rate());
            }
        }
        Tier { number, switches: members.len(), down, up }
    }
}
