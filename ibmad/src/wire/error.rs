/// A buffer is too short for what it should hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{what} needs {needed} bytes, but there are {found}")]
pub struct LengthError {
    pub(crate) what: &'static str,
    pub(crate) needed: usize,
    pub(crate) found: usize,
}

/// A value does not fit where it should go.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the value does not fit {what}, which has {bits} bits")]
pub struct RangeError {
    pub(crate) what: &'static str,
    pub(crate) bits: usize,
}
