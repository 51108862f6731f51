//! Tests of the public API.

mod sim;
