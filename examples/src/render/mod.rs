//! Screens and JSON reports.
pub mod link;
pub mod report;
