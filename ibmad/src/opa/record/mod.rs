//! The records of replies. They are packed, so offsets are written as bytes times 8.

mod counters;
mod focus;
mod group;
mod image;
mod manager;
mod summary;

pub use counters::{CounterSelect, PortCounters, VfCounterSelect, VfPortCounters};
pub use focus::{FocusPort, MultiFocusPort};
pub use group::{Link, ListEntry, Member, Node};
pub use image::{ImageId, ImageInfo, MovedFreeze, SmInfo};
pub use manager::{ClassPortInfo, CongestionWeights, IntegrityWeights, PmConfig};
pub use summary::{Categories, CategoryStats, GroupInfo, Utilization, VfInfo};

use crate::wire::Layout;
use crate::wire::bits::Bits;

/// Lets a layout be a row of another.
macro_rules! nested {
    ($($type:ty),*) => {$(
        impl Bits for $type {
            const BITS: usize = size_of::<Self>() * 8;

            #[inline]
            fn load(bytes: &[u8], offset: usize, width: usize) -> Self {
                let mut layout = Self::default();
                layout.bytes_mut().copy_from_slice(&bytes[offset / 8..][..width / 8]);
                layout
            }

            #[inline]
            fn store(self, bytes: &mut [u8], offset: usize, width: usize) {
                bytes[offset / 8..][..width / 8].copy_from_slice(self.bytes());
            }
        }
    )*};
}

/// Lets an array be a row.
macro_rules! arrays {
    ($([$item:ty; $count:literal]),*) => {$(
        impl Bits for [$item; $count] {
            const BITS: usize = <$item as Bits>::BITS * $count;

            #[inline]
            fn load(bytes: &[u8], offset: usize, width: usize) -> Self {
                let step = width / $count;
                std::array::from_fn(|index| Bits::load(bytes, offset + index * step, step))
            }

            #[inline]
            fn store(self, bytes: &mut [u8], offset: usize, width: usize) {
                let step = width / $count;
                for (index, item) in self.into_iter().enumerate() {
                    item.store(bytes, offset + index * step, step);
                }
            }
        }
    )*};
}

nested!(Categories, CategoryStats, CongestionWeights, ImageId, IntegrityWeights);
nested!(SmInfo, Utilization);
arrays!([u32; 10], [u64; 8], [Categories; 5]);
