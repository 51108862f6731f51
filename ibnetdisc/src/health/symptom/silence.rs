//! What did not answer, or was not seen.

symptoms! {
    /// What did not answer, or was not seen.
    SilenceSymptom {}
}

impl SilenceSymptom {
    pub(super) fn sentence(&self, _place: &str) -> String {
        match *self {}
    }
}
