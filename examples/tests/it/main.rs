//! The tools as a user runs them, on files and the built-in simulator.

mod command_lines;
mod ibcollect;
mod ibqueryerrors;
mod ibstat;
mod routes;
mod queries;
mod sa_tools;
mod opapaquery;
mod sa_tools;
mod scratch;
mod shared_flags;
mod topology;
