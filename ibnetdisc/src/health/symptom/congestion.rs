//! Ports that wait to send.

symptoms! {
    /// Ports that wait to send.
    CongestionSymptom {}
}

impl CongestionSymptom {
    pub(super) fn sentence(&self, _place: &str) -> String {
        match *self {}
    }
}
