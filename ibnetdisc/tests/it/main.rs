//! Tests of the public API.

mod sim;
mod sim_sa;
