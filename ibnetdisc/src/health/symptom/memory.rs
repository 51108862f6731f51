//! What only earlier looks can show.

symptoms! {
    /// What only earlier looks can show.
    MemorySymptom {}
}

impl MemorySymptom {
    pub(super) fn sentence(&self, _place: &str) -> String {
        match *self {}
    }
}
