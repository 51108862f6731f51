//! The table behind every search by name.

use foldhash::HashMap;

use super::spelling::node_without_domain;
use super::{host_and_adapter, short_name};

/// Where a name comes from. A node is found by its description only if the map gives that name to
/// no other.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Source {
    Map,
    #[default]
    Description,
}

/// The things that bear a name, by their numbers, in the order in which they were added.
#[derive(Clone, Debug, Default)]
pub(super) struct Bearers {
    source: Source,
    pub(super) numbers: Vec<u32>,
}

impl Bearers {
    pub(super) fn add(&mut self, source: Source, number: u32) {
        if source < self.source || self.numbers.is_empty() {
            *self = Self { source, numbers: vec![number] };
        } else if source == self.source && self.numbers.last() != Some(&number) {
            self.numbers.push(number);
        }
    }
}

/// Entries by name. A name matches with or without its domain, but not with another domain.
#[derive(Clone, Debug)]
pub(super) struct Index<T> {
    /// Gives equal text for spellings that count as one.
    key: fn(&str) -> String,
    whole: HashMap<Box<str>, T>,
    /// Those names that have a domain, once more without it.
    without_domain: HashMap<Box<str>, T>,
}

impl<T: Default> Index<T> {
    pub(super) fn new(key: fn(&str) -> String) -> Self {
        Self { key, whole: HashMap::default(), without_domain: HashMap::default() }
    }

    /// Calls `add` on each entry that is to answer to `name`.
    pub(super) fn insert(&mut self, name: &str, mut add: impl FnMut(&mut T)) {
        let key = (self.key)(name);
        if key.is_empty() {
            return;
        }
        add(self.whole.entry(key.into()).or_default());
        let bare = node_without_domain(name);
        if bare != name {
            add(self.without_domain.entry((self.key)(&bare).into()).or_default());
        }
    }

    /// The entry for a name.
    pub(super) fn get(&self, name: &str) -> Option<&T> {
        let key = (self.key)(name);
        self.whole.get(&*key).or_else(|| self.without_domain.get(&*key)).or_else(|| {
            let bare = Some(node_without_domain(name)).filter(|bare| bare != name)?;
            self.whole.get(&*(self.key)(&bare))
        })
    }

    /// As [`get`](Self::get), for a name that may be written as a description is.
    pub(super) fn get_node(&self, name: &str) -> Option<&T> {
        let if_other = |other: &str| if other == name { None } else { self.get(other) };
        self.get(name).or_else(|| if_other(&short_name(name))).or_else(|| {
            let (host, adapter) = host_and_adapter(name)?;
            if_other(&[host, adapter?].join(" "))
        })
    }

    pub(super) fn keys(&self) -> impl Iterator<Item = &str> {
        self.whole.keys().map(|key| &**key)
    }
}
