//! Finds nodes by the names that people give them.

use std::borrow::Cow;

use foldhash::{HashMap, HashMapExt};

use crate::format::NameMap;
use crate::names::SwitchName;
use crate::names::{host_and_adapter, short_name};
use crate::types::Guid;
use crate::{Fabric, Node};

/// A name without its letter case, and with one space for whatever joins its parts.
pub(super) fn exact(name: &str) -> String {
    let parts = name.split(|c: char| c.is_whitespace() || c == '/' || c == ':');
    Vec::from_iter(parts.filter(|part| !part.is_empty())).join(" ").to_lowercase()
}

/// Only the words and numbers of a name, so that `Leaf 01` is `leaf-1`.
pub(super) fn loose(name: &str) -> String {
    let words = tokens(name).map(|word| match word.trim_start_matches('0') {
        "" => "0",
        word => word,
    });
    Vec::from_iter(words).join(" ").to_lowercase()
}

/// The runs of letters and of digits.
pub(super) fn tokens(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        text = text.trim_start_matches(|c: char| !c.is_alphanumeric());
        let is_number = text.chars().next()?.is_ascii_digit();
        let end = text.find(|c: char| !c.is_alphanumeric() || c.is_ascii_digit() != is_number);
        let (token, rest) = text.split_at(end.unwrap_or(text.len()));
        text = rest;
        Some(token)
    })
}

/// `gpu-1 mlx5_0` for `gpu-1.example.org mlx5_0`.
pub(super) fn without_domain(name: &str) -> Cow<'_, str> {
    let (host, rest) = name.split_at(name.find([' ', '/', ':']).unwrap_or(name.len()));
    match host.split_once('.') {
        Some((host, domain)) if domain.starts_with(char::is_alphabetic) => {
            format!("{host}{rest}").into()
        }
        _ => name.into(),
    }
}

pub(super) fn as_guid(name: &str) -> Option<Guid> {
    let is_long = name.len() >= 16 || name.starts_with("0x") || name.starts_with("0X");
    name.parse().ok().filter(|_| is_long)
}

/// The nodes that each name may stand for.
pub(super) struct Index<'a> {
    fabric: &'a Fabric,
    key: fn(&str) -> String,
    /// By key, and whether a domain was cut off. Only the nodes of the best rank are kept.
    nodes: HashMap<(String, bool), (usize, Vec<Node<'a>>)>,
}

impl<'a> Index<'a> {
    /// Names are compared by `key`.
    pub(super) fn new(fabric: &'a Fabric, names: &NameMap, key: fn(&str) -> String) -> Self {
        let mut index = Self { fabric, key, nodes: HashMap::new() };
        for node in fabric.nodes() {
            for (source, name) in [names.get(node.guid()), node.description()].iter().enumerate() {
                let Some(name) = name.map(|name| name.to_string()) else { continue };
                // A node's own name beats that of its housing, and the map beats a description.
                let (own, housing) = aliases(&name, node.is_switch());
                own.iter().for_each(|alias| index.add(alias, source, node));
                housing.iter().for_each(|alias| index.add(alias, 2 + source, node));
            }
        }
        index
    }

    fn add(&mut self, alias: &str, rank: usize, node: Node<'a>) {
        let cut = Some(without_domain(alias)).filter(|cut| cut != alias);
        for (alias, is_cut) in [(alias, false)].into_iter().chain(cut.as_deref().zip(Some(true))) {
            let entry = self.nodes.entry(((self.key)(alias), is_cut));
            let (best, nodes) = entry.or_insert((rank, Vec::new()));
            if rank < *best {
                (*best, *nodes) = (rank, Vec::new());
            }
            if rank == *best && nodes.last() != Some(&node) {
                nodes.push(node);
            }
        }
    }

    /// The nodes that fit `name` best. A GUID is not looked up here.
    pub(super) fn named(&self, name: &str) -> &[Node<'a>] {
        let get = |name: &str, is_cut| self.nodes.get(&((self.key)(name), is_cut));
        let found = get(name, false)
            .or_else(|| get(&short_name(name), false))
            .or_else(|| get(name, true))
            .or_else(|| get(&without_domain(name), false))
            // ibdiagnet calls the only chip of any device U1.
            .or_else(|| get(name.strip_suffix("/U1")?, false).filter(|it| it.1.len() == 1));
        found.map_or(&[], |(_, nodes)| nodes)
    }

    /// The node that has `name` as its node GUID or a port GUID.
    pub(super) fn with_guid(&self, name: &str) -> Option<Node<'a>> {
        let guid = as_guid(name)?;
        self.fabric.node(guid).or_else(|| Some(self.fabric.port_by_guid(guid)?.node()))
    }
}

/// The ways to write a node's name, and the name of its host or director.
fn aliases(name: &str, is_switch: bool) -> (Vec<String>, Option<String>) {
    let mut own = vec![name.to_owned()];
    let housing = if is_switch {
        SwitchName::parse(name).map(|SwitchName { system, chip, .. }| {
            own.extend([short_name(name).into_owned(), format!("{system}/{chip}")]);
            system
        })
    } else {
        host_and_adapter(name).map(|(host, adapter)| {
            own.extend(adapter.map(|adapter| format!("{host} {adapter}")));
            let chip = adapter.and_then(|adapter| adapter.strip_prefix("HCA-"));
            own.extend(chip.map(|chip| format!("{host}/U{chip}")));
            host
        })
    };
    (own, housing.map(str::to_owned))
}
