//! How the cabling differs from what is expected.

symptoms! {
    /// How the cabling differs from what is expected.
    CablingSymptom {}
}

impl CablingSymptom {
    pub(super) fn sentence(&self, _place: &str) -> String {
        match *self {}
    }
}
