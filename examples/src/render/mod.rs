//! Screens and JSON reports.
pub mod comparison;
pub mod errors;
pub mod fields;
pub mod ibdiscover;
pub mod iblinkinfo;
pub mod ibnetdiscover;
pub mod ibping;
pub mod ibstat;
pub mod ibstatus;
pub mod link;
pub mod nodes;
pub mod perfquery;
pub mod report;
pub mod saquery;
pub mod sminfo;
