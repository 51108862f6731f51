//! Screens and JSON reports.
pub mod link;
