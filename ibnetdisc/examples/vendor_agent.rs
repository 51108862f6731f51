//! An agent of a vendor class, which keeps the speed of a fan for others to get and set.
//!
//! `cargo run -p ibnetdisc --example vendor_agent` serves on the first active port. The test runs
//! the same loop on the simulator.

use std::error::Error;

use ibnetdisc::ibmad::serve::{Incoming, Requests, Response, Service};
use ibnetdisc::ibmad::wire::{Attribute, Class, Method, Status};
use ibnetdisc::ibmad::{self, Client, PortSelector};

ibmad::layout! {
    /// One fan. The attribute modifier is its number, and this agent has only fan 0.
    pub struct Fan[4] {
        /// Revolutions per minute, up to 25,000.
        rpm, set_rpm, RPM: u16, 0, 16, "RPM", Decimal;
    }
}

impl Attribute for Fan {
    const CLASS: Class = Class::new(0x40);
    const ID: u16 = 0x0010;
    const OUI: u32 = 0x02_0000;
}

fn main() -> Result<(), Box<dyn Error>> {
    let port = Client::open(PortSelector::default())?.spawn()?;
    Ok(serve(port.listen(Service::of::<Fan>()).wait()?)?)
}

/// Answers until the port fails.
fn serve(mut requests: Requests) -> Result<(), ibmad::Error> {
    let mut fan = Fan::default();
    fan.set_rpm(3000);
    loop {
        let request = requests.wait()?;
        requests.respond(answer(&mut fan, &request));
    }
}

fn answer(fan: &mut Fan, request: &Incoming) -> Response {
    if !request.is::<Fan>(Method::GET) && !request.is::<Fan>(Method::SET) {
        return request.refuse(Status::UNSUPPORTED_ATTRIBUTE);
    }
    if request.header().modifier() != 0 {
        return request.refuse(Status::INVALID_VALUE);
    }
    if request.is::<Fan>(Method::SET) {
        match request.attribute::<Fan>() {
            Ok(wanted) if wanted.rpm() <= 25_000 => *fan = *wanted,
            _ => return request.refuse(Status::INVALID_VALUE),
        }
    }
    request.reply(fan)
}

#[test]
fn keeps_what_is_set_and_refuses_the_rest() -> Result<(), Box<dyn Error>> {
    use ibmad::op::{Get, Set};

    ibmad::layout! {
        /// An attribute of the same class that the agent does not know.
        struct Lamp[4] {}
    }
    impl Attribute for Lamp {
        const CLASS: Class = Fan::CLASS;
        const ID: u16 = 0x0011;
        const OUI: u32 = Fan::OUI;
    }

    let sim = ibnetdisc::sim::Simulator::demo();
    let port = Client::new(sim.attach_origin()?).spawn()?;
    let requests = port.listen(Service::of::<Fan>()).wait()?;
    std::thread::spawn(move || serve(requests));
    let lid = port.local_port().lid.ok_or("the port has no LID")?;
    // The agent answers in real time, so give it long enough on a busy machine.
    let patient = ibmad::Config::new().timeout(std::time::Duration::from_secs(60));
    let mut asker = Client::new(sim.attach_origin()?).with_config(patient);

    let mut fan = asker.run(Get::<Fan>::new(lid, 0))?;
    assert_eq!(fan.rpm(), 3000);
    fan.set_rpm(9000);
    assert_eq!(asker.run(Set::new(lid, 0, &fan))?.rpm(), 9000);

    fan.set_rpm(25_001);
    let too_fast = asker.run(Set::new(lid, 0, &fan)).unwrap_err();
    assert_eq!(too_fast.status(), Some(Status::INVALID_VALUE));
    let no_such_fan = asker.run(Get::<Fan>::new(lid, 1)).unwrap_err();
    assert_eq!(no_such_fan.status(), Some(Status::INVALID_VALUE));
    let unknown = asker.run(Get::<Lamp>::new(lid, 0)).unwrap_err();
    assert_eq!(unknown.status(), Some(Status::UNSUPPORTED_ATTRIBUTE));
    assert_eq!(asker.run(Get::<Fan>::new(lid, 0))?.rpm(), 9000);
    Ok(())
}
