//! What the screens and JSON reports of several tools share.

pub mod comparison;
pub mod fields;
pub mod forwarding;
pub mod graph;
pub mod impact;
pub mod labels;
pub mod link;
pub mod nodes;
pub mod report;
