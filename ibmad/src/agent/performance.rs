use super::SubnetAgent;
use crate::op::{Batch, Get, Request, Set};
use crate::types::{Counter, Counters};
use crate::wire::pma::{
    ALL_PORTS, Capabilities, CounterAttribute, PortCounters, PortCountersExtended,
};
use crate::wire::{Address, ClassPortInfo, Method};
use crate::{Error, Operation};

/// In the capability mask of PortInfoExtended: the mode of error correction is valid.
const HAS_FEC_MODE: u32 = 1;
/// The modes under which an agent counts in the Reed-Solomon form.
const REED_SOLOMON_MODES: [u16; 2] = [2, 4];

/// The performance agent of one node, which is reached by LID.
///
/// Ask each port of an adapter at its own LID, since some drivers answer for the port that a
/// request comes in by.
///
/// ```
/// use ibmad::agent::PerformanceAgent;
/// use ibmad::types::{Counter, Lid};
///
/// fn link_downs(client: &mut ibmad::Client, lid: Lid) -> Result<Option<u64>, ibmad::Error> {
///     let agent = client.run(PerformanceAgent::get(lid))?;
///     let counters = client.run(agent.counters(1))?;
///     Ok(counters.get(Counter::LINK_DOWNED).map(|count| count.value()))
/// }
/// ```
#[derive(Clone, Copy, Debug)]
pub struct PerformanceAgent {
    address: Address,
    capabilities: Capabilities,
}

impl PerformanceAgent {
    /// Asks the agent at `address` which counters it has.
    pub fn get(address: impl Into<Address>) -> impl Operation<Output = Self, Error = Error> {
        let address = address.into();
        ClassPortInfo::get(address).map(move |info| Self { address, capabilities: (&info).into() })
    }

    /// Where the agent is.
    pub fn address(&self) -> &Address {
        &self.address
    }

    /// What it supports.
    pub fn capabilities(&self) -> Capabilities {
        self.capabilities
    }

    /// The error and traffic counters of a port, each in the widest form that the agent has.
    pub fn counters(self, port: u8) -> impl Operation<Output = Counters, Error = Error> {
        let has = self.capabilities;
        let is_wide = |counter| PortCountersExtended::offered(has).any(|wide| wide == counter);
        let needs_narrow = !PortCounters::offered(has).all(is_wide);
        let has_wide = PortCountersExtended::offered(has).next().is_some();
        let narrow = needs_narrow.then(|| self.read::<PortCounters>(port));
        let wide = has_wide.then(|| self.read::<PortCountersExtended>(port));
        narrow.try_join(wide).map(move |(narrow, wide)| {
            let forms = [narrow.map(|it| it.counters(has)), wide.map(|it| it.counters(has))];
            forms.iter().flatten().flat_map(Counters::iter).collect()
        })
    }

    /// One attribute of a port, as it came.
    pub fn read<A: CounterAttribute>(self, port: u8) -> Get<A> {
        Get::from_request(Request::new(self.address, Method::GET, 0, &A::selecting(port, 0)))
    }

    /// The sum of an attribute over `ports`, as an agent gives it for [`ALL_PORTS`]: each counter
    /// stops at all ones. It fails if any port does.
    pub fn sum<A: CounterAttribute>(
        self,
        ports: &[u8],
    ) -> impl Operation<Output = A, Error = Error> + use<A> {
        Batch::new(ports.iter().map(|&port| self.read::<A>(port))).all().map(|parts| {
            let parts = Vec::from_iter(parts.iter().map(|part| part.counters(Capabilities::all())));
            let mut sum = A::selecting(ALL_PORTS, 0);
            for counter in A::offered(Capabilities::all()) {
                let counts = parts.iter().filter_map(|part| Some(part.get(counter)?.value()));
                sum.set_counter(counter, counts.fold(0, u64::saturating_add));
            }
            sum
        })
    }

    /// Clears those of `counters` that the attribute `A` carries on this agent, and no others.
    ///
    /// On some devices, the narrow and the wide form of a counter are cleared together.
    pub fn clear<A: CounterAttribute>(
        self,
        port: u8,
        counters: &[Counter],
    ) -> impl Operation<Output = (), Error = Error> + use<A> {
        let data = A::clearing(port, counters.iter().copied(), self.capabilities);
        Operation::map(data.map(|data| Set::new(self.address, 0, &data)), drop)
    }

    /// Whether the port counts the errors of its lanes as
    /// [`PortExtendedSpeedsCountersRsFec`](crate::wire::pma::PortExtendedSpeedsCountersRsFec).
    pub fn counts_rs_fec(self, port: u8) -> impl Operation<Output = bool, Error = Error> {
        let may = self.capabilities.contains(Capabilities::RS_FEC_COUNTERS);
        let ask =
            SubnetAgent::get(self.address).and_then(move |it| Ok(it.port_info_extended(port)));
        Operation::map(may.then_some(ask), |fec| {
            fec.flatten().is_some_and(|fec| {
                fec.capability_mask() & HAS_FEC_MODE != 0
                    && REED_SOLOMON_MODES.contains(&fec.fec_mode_active())
            })
        })
    }
}
