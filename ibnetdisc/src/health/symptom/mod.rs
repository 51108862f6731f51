//! What the checks saw, as data.
//!
//! A [`Finding`](super::Finding) holds one [`Symptom`] for each thing that was seen, and the
//! sentences of its evidence are made from them. Each family of checks has an enum of its own here.
//! In JSON the families are flat: a symptom is its `kind`, its `place` and the fields of its variant.
//!
//! ```
//! use ibnetdisc::health::Checkup;
//! use ibnetdisc::health::symptom::{CounterSymptom, Figures};
//! use ibnetdisc::{Survey, ibmad::Client, sim::Simulator};
//!
//! let observation = Client::new(Simulator::demo().attach_origin()?).run(Survey::new())?;
//! let report = Checkup::of(&observation).run();
//! for symptom in report.findings().iter().flat_map(|finding| finding.symptoms()) {
//!     if let Figures::Counter(CounterSymptom::Counted { counter, count, .. }) = symptom.figures() {
//!         println!("{counter} is {count} at {:?}", symptom.place());
//!     }
//! }
//! # Ok::<(), ibnetdisc::ibmad::Error>(())
//! ```

use std::fmt;

use super::Place;

/// Declares the symptoms of one family, each as `Variant = "kind" { figures }`.
///
/// A kind is unique among all families and never changes, as monitors store it. A variant's doc
/// comment explains its figures, of which none may be called `kind` or `place`. The family's file
/// also gives the enum `fn sentence(&self, place: &str) -> String`.
macro_rules! symptoms {
    (
        $(#[$doc:meta])*
        $family:ident {
            $($(#[$variant_doc:meta])* $variant:ident = $kind:literal {
                $($(#[$field_doc:meta])* $field:ident: $type:ty),* $(,)?
            }),* $(,)?
        }
    ) => {
        $(#[$doc])*
        #[derive(Clone, Debug, PartialEq)]
        #[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
        #[cfg_attr(feature = "serde", serde(tag = "kind"))]
        #[non_exhaustive]
        pub enum $family {
            $(
                #[doc = concat!("`", $kind, "`:")]
                $(#[$variant_doc])*
                #[cfg_attr(feature = "serde", serde(rename = $kind))]
                #[non_exhaustive]
                #[allow(missing_docs)]
                $variant { $($(#[$field_doc])* $field: $type),* }
            ),*
        }

        impl $family {
            pub(super) const KINDS: &[&str] = &[$($kind),*];

            pub(super) fn kind(&self) -> &'static str {
                match *self {
                    $(Self::$variant { .. } => $kind),*
                }
            }
        }
    };
}

macro_rules! families {
    ($($variant:ident($module:ident::$family:ident),)*) => {
        $(pub use $module::$family;)*

        /// The kind of a [`Symptom`] with its figures, by the family of checks that saw it.
        #[derive(Clone, Debug, PartialEq)]
        #[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
        #[cfg_attr(feature = "serde", serde(untagged))]
        #[non_exhaustive]
        pub enum Figures {
            $(
                #[doc = concat!("See [`", stringify!($family), "`].")]
                $variant($family)
            ),*
        }

        impl Symptom {
            /// Every [kind](Self::kind) that there is.
            pub fn kinds() -> impl Iterator<Item = &'static str> {
                [$($family::KINDS),*].into_iter().flatten().copied()
            }

            /// The name of its kind, such as `counter-growth`, which never changes.
            pub fn kind(&self) -> &'static str {
                match &self.figures {
                    $(Figures::$variant(figures) => figures.kind()),*
                }
            }

            fn sentence(&self, place: &str) -> String {
                match &self.figures {
                    $(Figures::$variant(figures) => figures.sentence(place)),*
                }
            }
        }

        $(
            impl From<$family> for Figures {
                fn from(figures: $family) -> Self {
                    Self::$variant(figures)
                }
            }
        )*
    };
}

mod activation;
mod cabling;
mod congestion;
mod counters;
mod host;
mod identity;
mod links;
mod managers;
mod memory;
mod phy;
mod routes;
mod security;
mod silence;
mod structure;
mod text;

pub(super) use memory::company;

pub use links::LinkMode;
pub use silence::Failure;
pub use structure::Uplink;

families! {
    Activation(activation::ActivationSymptom),
    Cabling(cabling::CablingSymptom),
    Congestion(congestion::CongestionSymptom),
    Counter(counters::CounterSymptom),
    Host(host::HostSymptom),
    Identity(identity::IdentitySymptom),
    Link(links::LinkSymptom),
    Manager(managers::ManagerSymptom),
    Memory(memory::MemorySymptom),
    Phy(phy::PhySymptom),
    Route(routes::RouteSymptom),
    Security(security::SecuritySymptom),
    Silence(silence::SilenceSymptom),
    Structure(structure::StructureSymptom),
    Text(text::TextSymptom),
}

/// One thing that a check saw: its kind, its place and its figures. It prints as a sentence.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Symptom {
    #[cfg_attr(feature = "serde", serde(flatten))]
    pub(super) figures: Figures,
    pub(super) place: Option<Place>,
}

/// No figure is ever NaN.
impl Eq for Symptom {}

impl Symptom {
    /// What was seen at this place.
    pub(crate) fn at(place: Place, figures: impl Into<Figures>) -> Self {
        Self { figures: figures.into(), place: Some(place) }
    }

    /// Where it was seen, such as the end of a cable that counts the errors. One that sums up many
    /// places has none.
    pub fn place(&self) -> Option<&Place> {
        self.place.as_ref()
    }

    /// Its kind and figures, to match on.
    pub fn figures(&self) -> &Figures {
        &self.figures
    }
}

impl<F: Into<Figures>> From<F> for Symptom {
    fn from(figures: F) -> Self {
        Self { figures: figures.into(), place: None }
    }
}

impl fmt::Display for Symptom {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let place = self.place.as_ref().map_or("an unknown place".to_owned(), Place::to_string);
        f.write_str(&self.sentence(&place))
    }
}
