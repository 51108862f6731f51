//! Tests of the public API.

mod fabric;
mod format;
mod routes;
mod sim;
mod sim_sa;
