//! Defines an attribute outside the crate, and reads it with the ordinary client.
//!
//! The attribute and its device are made up, so this needs no hardware. For a real device, use
//! `Client::open` in place of `Client::new`.

use ibmad::Client;
use ibmad::op::Get;
use ibmad::serve::{Incoming, Response};
use ibmad::transport::{self, LocalPort};
use ibmad::types::Lid;
use ibmad::wire::{Attribute, Class, Layout};

ibmad::layout! {
    /// One fan of a switch. The modifier is the fan's number.
    struct FanInfo[16] {
        /// Whether it has stopped.
        failed, set_failed, FAILED: bool, 0, 1, "Failed", Decimal;
        /// Revolutions per minute.
        rpm, set_rpm, RPM: u16, 16, 16, "RPM", Decimal;
        /// Its maker's name for it.
        model, set_model, MODEL: [u8; 12], 32, 96, "Model", Text;
    }
}

impl Attribute for FanInfo {
    const CLASS: Class = Class::new(0x40);
    const ID: u16 = 0x0010;
    const OUI: u32 = 0x02_0000;
}

/// Stands in for the switch.
fn answer(request: &Incoming) -> Option<Response> {
    let mut fan = FanInfo::default();
    fan.set_rpm(9000);
    FanInfo::MODEL.set_bytes(&mut fan, b"F-40").ok()?;
    Some(request.reply(&fan))
}

fn main() -> Result<(), ibmad::Error> {
    let switch = transport::from_fn(LocalPort::default(), |peer, mad| {
        Some(answer(&Incoming::new(*peer, mad)?)?.into_mad())
    });
    let mut client = Client::new(switch);

    let fan = client.run(Get::<FanInfo>::new(Lid::new(7), 1))?;
    assert_eq!((fan.failed(), fan.rpm()), (false, 9000));
    print!("{}", fan.dump());
    Ok(())
}
