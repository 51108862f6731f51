//! What the files of the cache folder say, and the way from an address to its key.

use std::hash::Hash;

use foldhash::HashMap;
use ibmad::KeyKind;
use ibmad::transport::LocalPort;
use ibmad::types::{Guid, Lid, parse_integer};
use ibmad::wire::{Address, Key};

use crate::format::{FormatError, text};

/// An LMC of 7.
const MOST_LIDS: u16 = 128;

#[derive(Clone, Copy)]
pub(super) enum Content {
    Keys(KeyKind),
    Lids,
    Neighbors,
}

pub(super) const FILES: [(&str, Content); 5] = [
    ("guid2mkey", Content::Keys(KeyKind::Management)),
    ("guid2vskey", Content::Keys(KeyKind::Vendor)),
    ("guid2cckey", Content::Keys(KeyKind::Congestion)),
    ("guid2lid", Content::Lids),
    ("neighbors", Content::Neighbors),
];

/// Ports are named by port GUID, which all ports of a switch share.
///
/// A value of `None` stands for lines that contradict each other. To take either would be a guess.
#[derive(Default)]
pub(super) struct Tables {
    /// It has no empty table.
    keys: HashMap<KeyKind, HashMap<Guid, Option<Key>>>,
    owners: HashMap<Lid, Option<Guid>>,
    neighbors: HashMap<(Guid, u8), Option<Guid>>,
}

impl Tables {
    pub(super) fn add(&mut self, content: Content, text: &str) -> Result<(), FormatError> {
        for (number, line) in text::entries(text) {
            let line = line.split('#').next().unwrap_or(line);
            let words = Vec::from_iter(line.split_whitespace());
            if self.add_line(content, &words).is_none() {
                // The line may hold a key, so it is not quoted.
                return Err(FormatError::invalid(match content {
                    Content::Keys(_) => "expected a port GUID and a key, each as 0x and hex digits",
                    Content::Lids => "expected a port GUID, its first LID and its last",
                    Content::Neighbors => "expected GUID:PORT GUID:PORT",
                })
                .at_line(number));
            }
        }
        Ok(())
    }

    fn add_line(&mut self, content: Content, words: &[&str]) -> Option<()> {
        match (content, words) {
            (Content::Keys(kind), [port, key]) => {
                let (port, key) = (guid(port)?, Key::new(hex(key)?));
                note(self.keys.entry(kind).or_default(), port, key);
            }
            (Content::Lids, [port, first, last]) => {
                let (first, last): (u16, u16) =
                    (parse_integer(first).ok()?, parse_integer(last).ok()?);
                last.checked_sub(first).filter(|&more| more < MOST_LIDS)?;
                let port = guid(port)?;
                for lid in first..=last {
                    note(&mut self.owners, Lid::new(lid), port);
                }
            }
            (Content::Neighbors, [near, far]) => note(&mut self.neighbors, end(near)?, end(far)?.0),
            _ => return None,
        }
        Some(())
    }

    /// Refuses a folder with which no request could find its key.
    pub(super) fn check(&self) -> Result<(), FormatError> {
        if self.keys.is_empty() {
            return Err(FormatError::invalid(
                "no key is in guid2mkey, guid2vskey or guid2cckey; name the subnet manager's \
                 cache folder, such as /var/cache/opensm",
            ));
        }
        if self.owners.is_empty() && self.neighbors.is_empty() {
            return Err(FormatError::invalid(
                "neighbors and guid2lid are missing or empty; they tell which port a request goes to",
            ));
        }
        Ok(())
    }

    /// A file that is gone for a moment must not make the client fall back on another key.
    pub(super) fn keep_kinds_of(&mut self, earlier: &mut Self) {
        for (kind, keys) in earlier.keys.drain() {
            self.keys.entry(kind).or_insert(keys);
        }
    }

    pub(super) fn covers(&self, kind: KeyKind) -> bool {
        self.keys.contains_key(&kind)
    }

    pub(super) fn secrets(&self) -> Vec<Key> {
        let keys = self.keys.values().flat_map(|keys| keys.values().flatten());
        keys.copied().filter(|&key| key != Key::default()).collect()
    }

    pub(super) fn key(&self, kind: KeyKind, to: &Address, local: &LocalPort) -> Option<Key> {
        *self.keys.get(&kind)?.get(&self.destination(to, local)?)?
    }

    fn destination(&self, to: &Address, local: &LocalPort) -> Option<Guid> {
        let mut port = match (to.grh(), to.lid()?) {
            // The LID may be that of a router, whose key must not leave the subnet.
            (Some(grh), _) => grh.gid().guid(),
            (None, Lid::PERMISSIVE) => local.gid?.guid(),
            (None, lid) => (*self.owners.get(&lid)?)?,
        };
        for &exit in to.route().map_or(&[][..], |route| route.ports()) {
            port = (*self.neighbors.get(&(port, exit))?)?;
        }
        Some(port)
    }
}

fn note<K: Eq + Hash, V: Copy + PartialEq>(table: &mut HashMap<K, Option<V>>, key: K, value: V) {
    let known = table.entry(key).or_insert(Some(value));
    if *known != Some(value) {
        *known = None;
    }
}

/// Without its `0x`, OpenSM would read digits as decimal or octal, and a person as hex.
fn hex(word: &str) -> Option<u64> {
    word.get(..2).filter(|prefix| prefix.eq_ignore_ascii_case("0x"))?;
    parse_integer(word).ok()
}

fn guid(word: &str) -> Option<Guid> {
    hex(word).map(Guid::new)
}

fn end(word: &str) -> Option<(Guid, u8)> {
    let (port, number) = word.split_once(':')?;
    Some((guid(port)?, parse_integer(number).ok()?))
}
