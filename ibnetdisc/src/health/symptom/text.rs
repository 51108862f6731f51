//! Symptoms that are only words.

symptoms! {
    /// Symptoms that are only words.
    TextSymptom {
        /// what [a check of your own](crate::health::Finding::custom) says, or a sentence of a
        /// finding that was stored before findings had symptoms.
        Text = "text" { text: String },
    }
}

impl TextSymptom {
    pub(super) fn sentence(&self, _place: &str) -> String {
        let Self::Text { text } = self;
        text.clone()
    }
}
