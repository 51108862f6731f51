//! Tests of the public API.

mod boxes;
mod congestion;
mod discover;
mod discover_random;
mod fabric;
mod fabrics;
mod format;
mod from_sa;
mod health;
mod identifiers;
mod impact;
mod job;
mod look;
mod monitor;
mod names;
mod partitions;
mod phy;
mod plan;
mod routes;
mod sim;
mod sim_sa;
mod structure;
mod survey;
mod sweep;
mod threads;
