//! Links that are slow, or whose ends disagree.

symptoms! {
    /// Links that are slow, or whose ends disagree.
    LinkSymptom {}
}

impl LinkSymptom {
    pub(super) fn sentence(&self, _place: &str) -> String {
        match *self {}
    }
}
