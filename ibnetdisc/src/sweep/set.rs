//! A set of counters, small enough to keep for every port.

use ibmad::types::Counter;

/// One bit for each counter, by its index.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct CounterSet(u32);

const _: () = assert!(Counter::COUNT <= u32::BITS as usize);

impl CounterSet {
    fn bit(counter: Counter) -> u32 {
        1 << counter.index()
    }

    pub(crate) fn contains(self, counter: Counter) -> bool {
        self.0 & Self::bit(counter) != 0
    }

    pub(crate) fn set(&mut self, counter: Counter, is_member: bool) {
        self.0 = self.0 & !Self::bit(counter) | if is_member { Self::bit(counter) } else { 0 };
    }

    /// In the order of [`Counter::all`].
    pub(crate) fn iter(self) -> impl Iterator<Item = Counter> {
        let mut left = self.0;
        std::iter::from_fn(move || {
            // Of an empty set, that is past the last counter.
            let lowest = Counter::from_index(left.trailing_zeros() as usize)?;
            left &= !Self::bit(lowest);
            Some(lowest)
        })
    }

    /// How many members come before this one, if it is one.
    pub(super) fn position(self, counter: Counter) -> Option<usize> {
        let before = self.0 & (Self::bit(counter) - 1);
        self.contains(counter).then_some(before.count_ones() as usize)
    }

    pub(super) fn and(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }

    pub(super) fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    pub(crate) fn is_empty(self) -> bool {
        self.0 == 0
    }
}

impl FromIterator<Counter> for CounterSet {
    fn from_iter<I: IntoIterator<Item = Counter>>(counters: I) -> Self {
        Self(counters.into_iter().fold(0, |bits, counter| bits | Self::bit(counter)))
    }
}

/// It is stored as a list of names, since an index may change.
#[cfg(feature = "serde")]
impl serde::Serialize for CounterSet {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Vec::from_iter(self.iter()).serialize(serializer)
    }
}

#[cfg(feature = "serde")]
impl<'de> serde::Deserialize<'de> for CounterSet {
    fn deserialize<D: serde::Deserializer<'de>>(source: D) -> Result<Self, D::Error> {
        Ok(Vec::<Counter>::deserialize(source)?.into_iter().collect())
    }
}
