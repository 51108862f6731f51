//! The partitions that one port is in.

use std::fmt;

use crate::types::PKey;

/// The partition that every port starts in, and by which it reaches the SA.
pub const DEFAULT_PARTITION: u16 = PKey::DEFAULT.partition();

const FULL: u16 = 0x8000;

/// What a P_Key table means: one key for each partition, in order, without the unused entries.
///
/// A table that holds both keys of a partition makes a full member. It prints as `0x8010, 0x7fff`.
///
/// ```
/// use ibnetdisc::partitions::Membership;
/// use ibnetdisc::types::PKey;
///
/// let [host, storage] = [[0x7fff, 0x0030], [0x7fff, 0x8030]]
///     .map(|table| Membership::from_iter(table.map(PKey::new)));
/// assert_eq!(Vec::from_iter(host.shared_with(&storage)), [0x30]);
/// assert_eq!(host.shared_with(&host).count(), 0);
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize), serde(transparent))]
pub struct Membership(Vec<PKey>);

impl Membership {
    /// Its keys, by partition.
    pub fn keys(&self) -> &[PKey] {
        &self.0
    }

    /// Its key to a partition, if it is a member.
    pub fn key(&self, partition: u16) -> Option<PKey> {
        let at = self.0.binary_search_by_key(&partition, |key| key.partition()).ok()?;
        Some(self.0[at])
    }

    /// Whether it may do all that `key` allows. A full member may do what a limited one may.
    pub fn includes(&self, key: PKey) -> bool {
        self.key(key.partition()).is_some_and(|own| own.is_full_member() || !key.is_full_member())
    }

    /// Its keys that allow more than `other` may do.
    pub fn beyond(&self, other: &Self) -> Self {
        self.0.iter().copied().filter(|&key| !other.includes(key)).collect()
    }

    /// The partitions through which it can talk to `other`.
    pub fn shared_with(&self, other: &Self) -> impl Iterator<Item = u16> {
        let connects = move |own: &&PKey| {
            let theirs = other.key(own.partition());
            theirs.is_some_and(|theirs| own.is_full_member() || theirs.is_full_member())
        };
        self.0.iter().filter(connects).map(|key| key.partition())
    }

    /// Whether it is in no partition.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

/// The key of a full or a limited member.
pub(super) fn key_of(partition: u16, is_full: bool) -> PKey {
    PKey::new(if is_full { partition | FULL } else { partition })
}

impl FromIterator<PKey> for Membership {
    fn from_iter<I: IntoIterator<Item = PKey>>(table: I) -> Self {
        let mut keys = Vec::from_iter(table.into_iter().filter(|key| key.partition() != 0));
        // The full key sorts first, and so is the one that stays.
        keys.sort_by_key(|key| (key.partition(), !key.is_full_member()));
        keys.dedup_by_key(|key| key.partition());
        keys.shrink_to_fit();
        Self(keys)
    }
}

impl fmt::Display for Membership {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.is_empty() {
            return f.write_str("none");
        }
        f.write_str(&Vec::from_iter(self.0.iter().map(PKey::to_string)).join(", "))
    }
}
