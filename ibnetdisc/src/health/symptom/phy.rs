//! What the physical layer and the devices' own sensors show.

symptoms! {
    /// What the physical layer and the devices' own sensors show.
    PhySymptom {}
}

impl PhySymptom {
    pub(super) fn sentence(&self, _place: &str) -> String {
        match *self {}
    }
}
