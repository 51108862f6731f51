//! Screens and JSON reports.
