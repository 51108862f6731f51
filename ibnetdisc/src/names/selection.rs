//! What a list of names found, and what it did not.

use std::ops::Deref;
use std::{slice, vec};

use super::host_list;

/// What a [host list](super::HostList) or a word found: at least one thing. It acts as a slice.
///
/// Some host of a large cluster is always off, so a list goes on without the names that nothing
/// has. They are [`absent`](Self::absent), and a program should pass that on.
#[derive(Clone, Debug)]
pub struct Selection<T> {
    pub(super) found: Vec<T>,
    pub(super) absent: Vec<String>,
    /// The names that the first absent one may be a slip for.
    pub(super) near: Vec<String>,
}

impl<T> Selection<T> {
    pub(super) fn whole(found: Vec<T>) -> Self {
        Self { found, absent: Vec::new(), near: Vec::new() }
    }

    /// The names of the list that nothing has, in its order. They are safe to print.
    pub fn absent(&self) -> &[String] {
        &self.absent
    }

    /// A sentence that names the absent hosts, if there are any.
    pub fn warning(&self) -> Option<String> {
        if self.absent.is_empty() {
            return None;
        }
        let list = host_list(self.absent.iter().map(String::as_str));
        let mut text = format!("not in the fabric, and left out: {list}");
        if !self.near.is_empty() {
            text += &format!("; did you mean {}?", self.near.join(", "));
        }
        Some(text)
    }

    /// The same selection, with other things in place of those found.
    pub(super) fn with<U>(&self, found: Vec<U>) -> Selection<U> {
        Selection { found, absent: self.absent.clone(), near: self.near.clone() }
    }
}

impl<T> Deref for Selection<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.found
    }
}

impl<T> IntoIterator for Selection<T> {
    type Item = T;
    type IntoIter = vec::IntoIter<T>;

    fn into_iter(self) -> Self::IntoIter {
        self.found.into_iter()
    }
}

impl<'a, T> IntoIterator for &'a Selection<T> {
    type Item = &'a T;
    type IntoIter = slice::Iter<'a, T>;

    fn into_iter(self) -> Self::IntoIter {
        self.found.iter()
    }
}

impl<T> From<Selection<T>> for Vec<T> {
    fn from(selection: Selection<T>) -> Self {
        selection.found
    }
}
