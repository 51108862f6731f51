//! What the subnet managers say of themselves.

symptoms! {
    /// What the subnet managers say of themselves.
    ManagerSymptom {}
}

impl ManagerSymptom {
    pub(super) fn sentence(&self, _place: &str) -> String {
        match *self {}
    }
}
