//! A structure that owns its fabric.

use std::fmt;
use std::sync::Arc;

use super::Structure;
use crate::Fabric;
use crate::names::NameMap;

self_cell::self_cell!(
    struct Owned {
        owner: Arc<Fabric>,
        #[covariant]
        dependent: Structure,
    }
);

/// A [`Structure`] that keeps its fabric alive, for a service to store or send between threads.
/// A clone shares both.
///
/// ```
/// use ibnetdisc::names::NameMap;
/// use ibnetdisc::structure::SharedStructure;
/// use ibnetdisc::{Survey, ibmad::Client, sim::Simulator};
///
/// let observation = Client::new(Simulator::demo().attach_origin()?).run(Survey::new())?;
/// let shared = SharedStructure::new(observation.shared_fabric(), &NameMap::new());
/// drop(observation);
///
/// let tiers = std::thread::spawn(move || shared.get().tiers().len());
/// assert_eq!(tiers.join().unwrap(), 2);
/// # Ok::<(), ibnetdisc::ibmad::Error>(())
/// ```
#[derive(Clone)]
pub struct SharedStructure(Arc<Owned>);

impl SharedStructure {
    /// Works out the structure, as [`Structure::with_names`] does.
    pub fn new(fabric: Arc<Fabric>, names: &NameMap) -> Self {
        Self(Arc::new(Owned::new(fabric, |fabric| Structure::with_names(fabric, names))))
    }

    /// The structure.
    pub fn get(&self) -> &Structure<'_> {
        self.0.borrow_dependent()
    }

    /// The fabric that it describes.
    pub fn fabric(&self) -> &Arc<Fabric> {
        self.0.borrow_owner()
    }
}

impl fmt::Debug for SharedStructure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("SharedStructure").field(self.fabric()).finish()
    }
}
