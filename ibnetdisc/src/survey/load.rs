//! The one answer to "how busy is this link": what one direction of it carried and waited for.

use std::cmp::Reverse;
use std::fmt;

use ibmad::types::{Counter, Rate};

use super::Observation;
use super::ticks::Ticks;
use crate::names::short_name;
use crate::sweep::Rates;
use crate::{Link, Port, Readings};

/// A share of the time above this shows that a device counts otherwise than its tick says.
const IMPOSSIBLE_SHARE: f64 = 1.5;

/// The traffic in one direction of a link.
///
/// It prints as `212.4 Gb/s (53%) leaf-1/3 -> gpu-1 mlx5_0/1`.
#[derive(Clone, Copy, Debug)]
pub struct Load<'a> {
    sender: Port<'a>,
    receiver: Port<'a>,
    rate: Rate,
}

impl<'a> Load<'a> {
    /// What `sender` sent over its link between two sweeps.
    ///
    /// Both ends count the same data, so one that was read twice, and was neither cleared nor
    /// saturated, is enough.
    pub fn between(sender: Port<'a>, earlier: &Readings, later: &Readings) -> Option<Self> {
        let [near, far] = [sender, sender.peer()?].map(|end| own_rates(end, earlier, later));
        Self::of(sender, near.as_ref(), far.as_ref())
    }

    /// The load of a link in its busier direction, of those that are known.
    pub fn busier(link: Link<'a>, earlier: &Readings, later: &Readings) -> Option<Self> {
        let [a, b] = link.ends();
        let [at_a, at_b] = [a, b].map(|end| own_rates(end, earlier, later));
        let forth = Self::of(a, at_a.as_ref(), at_b.as_ref());
        let back = Self::of(b, at_b.as_ref(), at_a.as_ref());
        back.into_iter().chain(forth).max_by_key(|load| load.rate)
    }

    pub(super) fn of(sender: Port<'a>, near: Option<&Rates>, far: Option<&Rates>) -> Option<Self> {
        let rate = near.and_then(Rates::sent).or_else(|| far?.received())?;
        Some(Self { sender, receiver: sender.peer()?, rate })
    }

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

    /// The part that this is of what the link can carry, where 1 is all of it.
    ///
    /// That is the link's [data rate](crate::types::LinkSpeed::data_rate). A 4x QDR link, sold as
    /// 40 Gb/s, is full at 32 Gb/s.
    pub fn share(&self) -> Option<f64> {
        let capacity = capacity(self.sender)?;
        Some(self.rate.bits_per_second() as f64 / capacity.bits_per_second() as f64)
    }
}

impl fmt::Display for Load<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:.1} Gb/s", self.rate.gigabits_per_second())?;
        if let Some(share) = self.share() {
            write!(f, " ({:.0}%)", share * 100.0)?;
        }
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

/// How long one end of a link had data, and no credit to send it. This is what congestion is.
///
/// ```
/// use std::time::Duration;
///
/// use ibnetdisc::survey::Waiting;
/// use ibnetdisc::{Survey, ibmad::Client, sim::Simulator};
///
/// let sim = Simulator::demo();
/// let mut client = Client::new(sim.attach_origin()?);
/// sim.perform("grow admin 1 PortXmitWait 5000")?;
/// let before = client.run(Survey::new())?;
/// sim.advance(Duration::from_secs(10));
/// let now = client.run(Survey::again(&before))?;
///
/// let port = now.fabric().origin().unwrap();
/// let waiting = Waiting::between(port, before.readings(), now.readings()).unwrap();
/// assert_eq!(waiting.ticks_per_second().round(), 5000.0);
/// # Ok::<(), ibnetdisc::ibmad::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Waiting<'a> {
    sender: Port<'a>,
    ticks_per_second: f64,
    is_exact: bool,
    bytes_per_tick: Option<u32>,
}

impl<'a> Waiting<'a> {
    /// How fast the PortXmitWait of `sender` grew between two sweeps. A counter that was stuck
    /// throughout, or was cleared and has not counted since, says nothing.
    pub fn between(sender: Port<'a>, earlier: &Readings, later: &Readings) -> Option<Self> {
        let waiting = Self::of(sender, &own_rates(sender, earlier, later)?)?;
        Some(waiting.timed_by(&later.ticks))
    }

    pub(crate) fn timed_by(self, ticks: &Ticks) -> Self {
        Self { bytes_per_tick: ticks.bytes(self.sender), ..self }
    }

    pub(super) fn of(sender: Port<'a>, rates: &Rates) -> Option<Self> {
        let is_exact = rates.growth(Counter::XMIT_WAIT)?.exact().is_some();
        let ticks_per_second = rates.at_least_per_second(Counter::XMIT_WAIT)?;
        let waiting = Self { sender, ticks_per_second, is_exact, bytes_per_tick: None };
        (is_exact || ticks_per_second > 0.0).then_some(waiting)
    }

    /// The port that waited.
    pub fn sender(&self) -> Port<'a> {
        self.sender
    }

    /// The ticks each second. A tick's length depends on the device.
    pub fn ticks_per_second(&self) -> f64 {
        self.ticks_per_second
    }

    /// How many bytes the link can carry in one tick, if that is [known](Self::stalled).
    pub fn bytes_per_tick(&self) -> Option<u32> {
        self.bytes_per_tick
    }

    /// Whether that is all of them. It is a lower bound if the counter was cleared or got stuck.
    pub fn is_exact(&self) -> bool {
        self.is_exact
    }

    /// The part of the time that the port waited, where 1 is all of it.
    ///
    /// That takes the length of a tick, which a [`Survey`](crate::Survey) asks for and a bare
    /// [`Sweep`](crate::Sweep) does not. It is also known for NVIDIA's links from HDR on.
    pub fn stalled(&self) -> Option<f64> {
        if self.ticks_per_second == 0.0 {
            return Some(0.0);
        }
        let share = self.share(self.bytes_per_tick?)?;
        (share < IMPOSSIBLE_SHARE).then(|| share.min(1.0))
    }

    /// The part of the time that the port waited, if one tick is the time that its link takes for
    /// so many bytes.
    pub fn share(&self, bytes_per_tick: u32) -> Option<f64> {
        let bytes_per_second = capacity(self.sender)?.bytes_per_second();
        Some(self.ticks_per_second * f64::from(bytes_per_tick) / bytes_per_second as f64)
    }
}

/// The data that the link at a port can carry in each direction.
pub(super) fn capacity(port: Port<'_>) -> Option<Rate> {
    let link = port.link()?;
    link.speed()?.data_rate(link.width()?)
}

/// Readings go by GUID, so they belong to the first node that has it, and to no other.
pub(super) fn own_rates(port: Port<'_>, earlier: &Readings, later: &Readings) -> Option<Rates> {
    if port.node().fabric().port(port.key()) != Some(port) {
        return None;
    }
    later.rates(port.key(), earlier)
}

impl Observation {
    /// The load of each link in its busier direction since an earlier observation, the busiest
    /// first. A link whose [load is not known](Load::between) is left out.
    pub fn loads(&self, earlier: &Self) -> Vec<Load<'_>> {
        let mut loads = Vec::new();
        for link in self.fabric.links() {
            loads.extend(Load::busier(link, &earlier.readings, &self.readings));
        }
        loads.sort_by_key(|load| Reverse(load.rate));
        loads
    }
}
