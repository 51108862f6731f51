//! What the fabric lacks of its own pattern.

symptoms! {
    /// What the fabric lacks of its own pattern.
    StructureSymptom {}
}

impl StructureSymptom {
    pub(super) fn sentence(&self, _place: &str) -> String {
        match *self {}
    }
}
