//! What keeps the readings of a large fabric small: numbers whose absence takes no room, and one
//! copy of what most ports have in common.

use std::num::NonZeroU64;
use std::sync::Arc;

use ibmad::wire::register::Pcam;

use super::{BerLimits, ModuleModel, PortPhy};

/// An `f64` of which an `Option` is still eight bytes. Its bits are kept inverted, and the one
/// pattern that this gives up is a NaN.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Packed(NonZeroU64);

impl Packed {
    pub(super) const fn new(value: f64) -> Self {
        match NonZeroU64::new(!value.to_bits()) {
            Some(bits) => Self(bits),
            None => Self(NonZeroU64::MIN),
        }
    }

    pub(super) const fn get(self) -> f64 {
        f64::from_bits(!self.0.get())
    }
}

impl std::fmt::Debug for Packed {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.get().fmt(f)
    }
}

/// The models of modules, the limits and the features that were met last, for ports and nodes to share.
#[derive(Clone, Debug, Default)]
pub(super) struct Shared {
    models: Vec<Arc<ModuleModel>>,
    limits: Vec<Arc<BerLimits>>,
    features: Vec<Arc<Pcam>>,
}

impl Shared {
    pub(super) fn features(&mut self, features: Pcam) -> Arc<Pcam> {
        let mut features = Arc::new(features);
        share(&mut self.features, &mut features);
        features
    }

    pub(super) fn share(&mut self, port: &mut PortPhy) {
        share(&mut self.limits, &mut port.limits);
        if let Some(module) = &mut port.module {
            share(&mut self.models, &mut module.model);
        }
    }
}

fn share<T: PartialEq>(known: &mut Vec<Arc<T>>, value: &mut Arc<T>) {
    // More kinds than a site has in use. A stranger mix only takes more memory.
    const KEPT: usize = 64;
    if let Some(same) = known.iter().find(|known| *known == value) {
        *value = Arc::clone(same);
    } else {
        known.truncate(KEPT - 1);
        known.insert(0, Arc::clone(value));
    }
}
