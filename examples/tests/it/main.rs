//! The tools as a user runs them, on files and the built-in simulator.

mod command_lines;
mod docs;
mod ibcollect;
mod ibexporter;
mod ibhealth;
mod ibhealth_host;
mod ibimpact;
mod ibphy;
mod ibqueryerrors;
mod ibsimulate;
mod ibstat;
mod ibtop;
mod ibtopo;
mod ibwatch;
mod jobs;
mod opapaquery;
mod plans;
mod queries;
mod route_audit;
mod routes;
mod sa_tools;
mod scratch;
mod shared_flags;
mod small_tools;
mod topology;
mod vendstat;
