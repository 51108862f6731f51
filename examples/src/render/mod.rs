//! Screens and JSON reports.
pub mod ibstat;
pub mod ibstatus;
pub mod link;
pub mod report;
