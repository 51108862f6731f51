//! Questions to one node that take more than one request.
//!
//! Every node has a subnet management agent and a performance agent. Get either once, which
//! learns what it supports, and then ask it for operations.
//!
//! ```no_run
//! use ibmad::agent::{PerformanceAgent, SubnetAgent};
//! use ibmad::types::{Counter, Lid, PhysState};
//!
//! # fn example(client: &mut ibmad::Client) -> Result<(), ibmad::Error> {
//! let switch = Lid::new(11);
//! let performance = client.run(PerformanceAgent::get(switch))?;
//! let counters = client.run(performance.counters(5))?;
//!
//! // Turn a flapping port off, and change nothing else about it.
//! if counters.get(Counter::LINK_DOWNED).is_some_and(|count| count.value() > 10) {
//!     let subnet = client.run(SubnetAgent::get(switch))?;
//!     let port = client.run(subnet.port(5))?;
//!     client.run(port.change(|info| info.set_port_physical_state(PhysState::DISABLED))?)?;
//! }
//! # Ok(())
//! # }
//! ```

mod change;
mod congestion;
mod performance;
mod port;
mod subnet;
mod tables;
#[cfg(test)]
mod tests;

pub use change::{PortAction, PortChange};
pub use congestion::CongestionAgent;
pub use performance::PerformanceAgent;
pub use port::PortStatus;
pub use subnet::SubnetAgent;
pub use tables::VlArbitration;
