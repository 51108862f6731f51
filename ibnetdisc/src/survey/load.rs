//! How much each link carried between two observations.

use std::cmp::Reverse;
use std::fmt;

use ibmad::types::Rate;

use super::Observation;
use crate::names::short_name;
use crate::{Link, Port};

/// The traffic on a link, in its busier direction.
///
/// It prints as `212.4 Gb/s (53%) leaf-1/3 -> gpu-1 mlx5_0/1`.
#[derive(Clone, Copy, Debug)]
pub struct Load<'a> {
    sender: Port<'a>,
    receiver: Port<'a>,
    rate: Rate,
}

impl<'a> Load<'a> {
    /// The port that sent it.
    pub fn sender(&self) -> Port<'a> {
        self.sender
    }

    /// The port at the other end.
    pub fn receiver(&self) -> Port<'a> {
        self.receiver
    }

    /// The mean rate of data.
    pub fn rate(&self) -> Rate {
        self.rate
    }

    /// The part of the link's nominal rate that this is, where 1 is all of it.
    pub fn share(&self) -> Option<f64> {
        let nominal = self.sender.link()?.rate()?;
        Some(self.rate.bits_per_second() as f64 / nominal.bits_per_second() as f64)
    }
}

impl fmt::Display for Load<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:.1} Gb/s", self.rate.gigabits_per_second())?;
        self.share().map_or(Ok(()), |share| write!(f, " ({:.0}%)", share * 100.0))?;
        for (lead, port) in [(" ", self.sender), (" -> ", self.receiver)] {
            match port.node().description() {
                Some(name) => {
                    write!(f, "{lead}{}/{}", short_name(&name.to_string()), port.number())?
                }
                None => write!(f, "{lead}{}", port.key())?,
            }
        }
        Ok(())
    }
}

impl Observation {
    /// The load of each link since an earlier observation, the busiest first.
    ///
    /// A link is left out if neither end was read both times, or its counts were cleared or saturated.
    pub fn loads(&self, earlier: &Self) -> Vec<Load<'_>> {
        let rates = |port: Port<'_>| self.readings.rates(port.key(), &earlier.readings);
        // Readings go by GUID, so they belong to the first node that has it.
        let own_rates = |port| rates(port).filter(|_| self.fabric.port(port.key()) == Some(port));
        let load = |[sender, receiver]: [_; 2]| {
            let sent = own_rates(sender).and_then(|rates| rates.sent());
            Some(Load { sender, receiver, rate: sent.or_else(|| own_rates(receiver)?.received())? })
        };
        let busier = |[a, b]: [_; 2]| {
            [[b, a], [a, b]].into_iter().filter_map(load).max_by_key(|load| load.rate)
        };
        let mut loads: Vec<_> = self.fabric.links().map(Link::ends).filter_map(busier).collect();
        loads.sort_by_key(|load| Reverse(load.rate));
        loads
    }
}
