//! What the devices answer.

mod call;
mod congestion;
mod mellanox;
mod pma;
mod sa;
mod sma;
mod sysstat;
mod vendor;

use ibmad::wire::{Class, Layout, MadHeader, Status};

pub(super) use mellanox::ber;
pub use vendor::VendorRequest;
pub(super) use vendor::Vendors;

use super::state::{PortId, Subnet};
use call::Call;
pub(super) use call::Refusal;

/// Turns a request that came in by `entry` into its reply, if an agent gives one.
pub(super) fn answer(
    subnet: &mut Subnet,
    vendors: &mut Vendors,
    entry: PortId,
    mad: &mut Vec<u8>,
) -> Result<(), Refusal> {
    let header = *MadHeader::from_bytes(mad).map_err(|_| Refusal::Silence)?;
    let mut call = Call { header, entry, mad };
    let status = match serve(subnet, vendors, &mut call) {
        Ok(()) => Status::OK,
        Err(Refusal::Status(status)) => status,
        Err(other) => return Err(other),
    };
    make_reply(header, status, mad).ok_or(Refusal::Silence)
}

/// Gives `mad` the header of a reply to `request`.
pub(super) fn make_reply(request: MadHeader, status: Status, mad: &mut [u8]) -> Option<()> {
    *MadHeader::from_bytes_mut(mad).ok()? = request.reply(status);
    Some(())
}

fn serve(subnet: &mut Subnet, vendors: &mut Vendors, call: &mut Call) -> Result<(), Refusal> {
    let agent = match call.header.class() {
        Class::SUBNET | Class::SUBNET_DIRECTED => sma::serve,
        Class::PERFORMANCE => pma::serve,
        Class::SUBNET_ADMIN => sa::serve,
        Class::CONGESTION => congestion::serve,
        // An agent of the user's goes first.
        ibmad::sysstat::CLASS => match vendors.serve(subnet, call) {
            Err(Refusal::NoAgent) => return sysstat::serve(subnet, call),
            outcome => return outcome,
        },
        _ => return vendors.serve(subnet, call),
    };
    call.check_version()?;
    agent(subnet, call)
}
