//! Symptoms that are only words.

use super::Figures;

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

impl From<String> for Figures {
    fn from(text: String) -> Self {
        TextSymptom::Text { text }.into()
    }
}

impl From<&str> for Figures {
    fn from(text: &str) -> Self {
        text.to_owned().into()
    }
}
