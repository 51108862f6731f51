//! What keys and partitions leave open.

symptoms! {
    /// What keys and partitions leave open.
    SecuritySymptom {}
}

impl SecuritySymptom {
    pub(super) fn sentence(&self, _place: &str) -> String {
        match *self {}
    }
}
