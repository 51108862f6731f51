//! Answers the requests of others, as an agent of a vendor class does.
//!
//! A [`Service`] says which requests to take. [`Handle::listen`](crate::Handle::listen) claims them on
//! the local port, or on a port of `ibnetdisc`'s simulator. Each [`Incoming`] request makes its own
//! [`Response`], with the method, transaction id and address that the asker expects.
//!
//! ```no_run
//! use ibmad::serve::Service;
//! use ibmad::wire::{Attribute, Class, Method, Status};
//!
//! ibmad::layout! {
//!     /// How warm a host is.
//!     pub struct Temperature[4] {
//!         /// In degrees Celsius.
//!         celsius, set_celsius, CELSIUS: i16, 0, 16, "Celsius", Decimal;
//!     }
//! }
//!
//! impl Attribute for Temperature {
//!     const CLASS: Class = Class::new(0x40);
//!     const ID: u16 = 0x0010;
//!     const OUI: u32 = 0x02_0000;
//! }
//!
//! async fn serve(port: &ibmad::Handle) -> Result<(), ibmad::Error> {
//!     let mut requests = port.listen(Service::of::<Temperature>()).await?;
//!     loop {
//!         let request = requests.recv().await?;
//!         let response = if request.is::<Temperature>(Method::GET) {
//!             let mut reading = Temperature::default();
//!             reading.set_celsius(41);
//!             request.reply(&reading)
//!         } else {
//!             request.refuse(Status::UNSUPPORTED_ATTRIBUTE)
//!         };
//!         requests.respond(response);
//!     }
//! }
//! # fn main() {}
//! ```

pub use crate::client::Requests;
pub use crate::incoming::{Incoming, Response, Service};
