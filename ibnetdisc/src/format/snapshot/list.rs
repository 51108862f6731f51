//! Arrays that are refused at their limit, before they fill the memory.

use std::fmt;
use std::marker::PhantomData;

use serde::de::{self, Deserialize, Deserializer, SeqAccess, Visitor};
use serde::{Serialize, Serializer};

/// How the message for a long array starts.
pub(super) const OVER_THE_LIMIT: &str = "the array is over the limit";

/// An array of at most `MAX` items.
pub(super) struct List<T, const MAX: usize>(pub(super) Vec<T>);

impl<T, const MAX: usize> Default for List<T, MAX> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T: Serialize, const MAX: usize> Serialize for List<T, MAX> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.0.serialize(serializer)
    }
}

impl<'de, T: Deserialize<'de>, const MAX: usize> Deserialize<'de> for List<T, MAX> {
    fn deserialize<D: Deserializer<'de>>(source: D) -> Result<Self, D::Error> {
        let mut items = Vec::new();
        for_each(source, MAX, |item| {
            items.push(item);
            Ok(())
        })?;
        Ok(Self(items))
    }
}

/// Hands over the items of an array one by one, up to `max` of them.
pub(super) fn for_each<'de, D: Deserializer<'de>, T: Deserialize<'de>>(
    source: D,
    max: usize,
    take: impl FnMut(T) -> Result<(), crate::format::FormatError>,
) -> Result<(), D::Error> {
    source.deserialize_seq(Each { max, take, item: PhantomData })
}

struct Each<T, F> {
    max: usize,
    take: F,
    item: PhantomData<T>,
}

impl<'de, T: Deserialize<'de>, F> Visitor<'de> for Each<T, F>
where
    F: FnMut(T) -> Result<(), crate::format::FormatError>,
{
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an array")
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut items: A) -> Result<(), A::Error> {
        for _ in 0..self.max {
            let Some(item) = items.next_element()? else { return Ok(()) };
            (self.take)(item).map_err(de::Error::custom)?;
        }
        match items.next_element::<T>()? {
            Some(_) => Err(de::Error::custom(format!("{OVER_THE_LIMIT} of {} items", self.max))),
            None => Ok(()),
        }
    }
}
