//! Defines an attribute outside the crate, and reads it with the ordinary client.
//!
//! The attribute and its device are made up, so this needs no hardware. For a real device, use
//! `Client::open` in place of `Client::new`.

use ibmad::Client;
use ibmad::op::Get;
use ibmad::transport::{self, LocalPort};
use ibmad::types::Lid;
use ibmad::wire::{Attribute, Class, Field, Layout, MadHeader, Style};
use zerocopy::{FromBytes, Immutable, IntoBytes, KnownLayout, Unaligned};

/// One fan of a switch. The modifier is the fan's number.
#[derive(FromBytes, IntoBytes, Immutable, KnownLayout, Unaligned)]
#[repr(transparent)]
struct FanInfo([u8; 16]);

impl FanInfo {
    const FAILED: Field<Self> = Field::new("Failed", 0, 1, Style::Decimal);
    const RPM: Field<Self> = Field::new("RPM", 16, 16, Style::Decimal);
    const MODEL: Field<Self> = Field::new("Model", 32, 96, Style::Text);
}

impl Layout for FanInfo {
    const NAME: &'static str = "FanInfo";
    const FIELDS: &'static [Field<Self>] = &[Self::FAILED, Self::RPM, Self::MODEL];
}

impl Attribute for FanInfo {
    const CLASS: Class = Class::new(0x40);
    const ID: u16 = 0x0010;
    const OUI: u32 = 0x02_0000;
}

/// Stands in for the switch.
fn answer(request: &[u8]) -> Option<Vec<u8>> {
    let mut reply = request.to_vec();
    MadHeader::from_bytes_mut(&mut reply).ok()?.set_response(true);
    let fan = FanInfo::from_bytes_mut(&mut reply[FanInfo::DATA_OFFSET..]).ok()?;
    FanInfo::RPM.set(fan, 9000).ok()?;
    FanInfo::MODEL.set_bytes(fan, b"F-40").ok()?;
    Some(reply)
}

fn main() -> Result<(), ibmad::Error> {
    let switch = transport::from_fn(LocalPort::default(), |_to, request| answer(request));
    let mut client = Client::new(switch);

    let fan = client.run(Get::<FanInfo>::new(Lid::new(7), 1))?;
    assert_eq!(FanInfo::RPM.get(&fan).as_number(), Some(9000));
    print!("{}", fan.dump());
    Ok(())
}
