//! Tests of the public API.

mod fabric;
mod format;
mod sim;
mod sim_sa;
