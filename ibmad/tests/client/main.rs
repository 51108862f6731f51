//! The client's pacing, retries and sharing, against scripted agents on a virtual clock.

mod agents;
mod combinators;
mod handle;
mod keys;
mod local_port;
mod optional;
mod pacing;
mod registers;
mod replies;
mod serial;
#[cfg(feature = "serde")]
mod stored;
mod subscription;
