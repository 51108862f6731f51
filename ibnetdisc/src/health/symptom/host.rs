//! What the local host's adapters show.

symptoms! {
    /// What the local host's adapters show.
    HostSymptom {}
}

impl HostSymptom {
    pub(super) fn sentence(&self, _place: &str) -> String {
        match *self {}
    }
}
