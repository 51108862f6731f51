//! What the fuzz targets share.

#![forbid(unsafe_code)]

pub mod fabric;
pub mod tamper;

use std::fmt::{Debug, Display};
use std::hint::black_box;

use ibmad::wire::Layout;

/// Prints a value, which must be one line with nothing in it that a terminal would act on.
#[track_caller]
pub fn show(value: impl Display) {
    let text = value.to_string();
    assert!(!text.contains(char::is_control), "a control character in {text:?}");
}

/// Like [`show`], for a value that may have tabs and several lines.
#[track_caller]
pub fn show_lines(value: impl Display) {
    value.to_string().split(['\n', '\t']).for_each(show);
}

/// Runs a value's `Debug`.
pub fn inspect(value: impl Debug) {
    black_box(format!("{value:?}"));
}

/// The value, or else `None` once the error has been [shown](show).
#[track_caller]
pub fn accept<T>(result: Result<T, impl Display>) -> Option<T> {
    result.map_err(show).ok()
}

/// Prints a layout in every way. Each field must keep to its own line.
pub fn dump<L: Layout + Debug>(layout: &L) {
    inspect(layout);
    for text in [format!("{}", layout.dump()), format!("{:#}", layout.dump())] {
        // The flags of a capability mask follow it, indented.
        let fields = text.lines().filter(|line| !line.starts_with('\t'));
        assert_eq!(fields.count(), L::FIELDS.len(), "{text}");
        show_lines(text);
    }
}
