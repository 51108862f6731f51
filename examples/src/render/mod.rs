//! Screens and JSON reports.
pub mod ibstat;
pub mod ibstatus;
pub mod fields;
pub mod link;
pub mod perfquery;
pub mod report;
pub mod sminfo;
