//! Adapters that hang on the leaf of another rail than their like.

use std::collections::BTreeMap;

use super::host::Label;
use super::rails::RailGroup;
use super::usual::{commonest, grouped};
use super::{Adapter, Host, Structure, is_vacant};
use crate::{Node, Port};

/// An adapter on the wrong rail, and where its cable belongs.
pub(crate) struct Stray<'s, 'a> {
    pub(crate) adapter: &'s Adapter<'a>,
    /// The switch port that it hangs on, and the rail of that.
    pub(crate) plug: Port<'a>,
    pub(crate) is_on: usize,
    /// The rail that it belongs on, and that rail's leaf, unless that is missing.
    pub(crate) rail: usize,
    pub(crate) leaf: Option<Node<'a>>,
    /// A port of that leaf that is free, or that another stray will free.
    pub(crate) port: Option<Port<'a>>,
}

/// For each naming scheme, the rail of each of its adapters, where hosts agree on one.
type Customs<'s> = BTreeMap<Vec<Label<'s>>, Vec<Option<usize>>>;

/// Only hosts that have the same labels are compared: `mlx5_3` is not the same card in all.
fn customs<'s, 'a: 's>(
    hosts: impl Iterator<Item = &'s Host<'a>>,
    share: (usize, usize),
) -> Customs<'s> {
    let schemes = grouped(hosts.filter_map(|host| Some((host.scheme()?, host))));
    let custom = |(scheme, hosts): (Vec<Label<'s>>, Vec<&Host<'_>>)| {
        let rail = |rank: usize| {
            let (rail, count) = commonest(hosts.iter().map(|host| host.adapters[rank].rail))?;
            rail.filter(|_| count * share.1 > hosts.len() * share.0)
        };
        let rails = (0..scheme.len()).map(rail).collect();
        (scheme, rails)
    };
    schemes.into_iter().filter(|(_, hosts)| hosts.len() > 2).map(custom).collect()
}

impl<'a> Structure<'a> {
    /// Whether any host on rails tells its adapters apart.
    pub(crate) fn has_named_rails(&self) -> bool {
        self.rail_groups.iter().any(|group| self.hosts[group.model].scheme().is_some())
    }

    /// The hosts that have strays, with those.
    pub(crate) fn strays(&self) -> Vec<(&Host<'a>, Vec<Stray<'_, 'a>>)> {
        let overall = customs(self.hosts.iter().filter(|host| host.rail_group.is_some()), (2, 3));
        let mut found = Vec::new();
        for group in &self.rail_groups {
            let hosts = || group.hosts.iter().map(|&host| &self.hosts[host]);
            let local = customs(hosts(), (1, 2));
            let custom = |host: &Host<'_>| {
                let scheme = host.scheme()?;
                local.get(&scheme).or(overall.get(&scheme)).cloned()
            };
            let model = &self.hosts[group.model];
            for host in hosts().filter(|host| host.scheme().is_some()) {
                let rails = match host.adapters.len() < model.adapters.len() {
                    true if group.leaves.contains(&None) => custom(host),
                    true => custom(model).and_then(|rails| rails_of_short(host, model, &rails)),
                    false => custom(host),
                };
                let strays = self.strays_of(host, group, &rails.unwrap_or_default());
                // A server of another kind may be plugged in any way.
                let is_alike = host.stem == group.stem
                    || host.adapters.len() > 2 && 2 * strays.len() <= host.adapters.len();
                if is_alike && !strays.is_empty() {
                    found.push((host, strays));
                }
            }
        }
        choose_ports(&mut found);
        found
    }

    fn strays_of<'s>(
        &self,
        host: &'s Host<'a>,
        group: &RailGroup,
        rails: &[Option<usize>],
    ) -> Vec<Stray<'s, 'a>> {
        let stray = |(adapter, &rail): (&'s Adapter<'a>, &Option<usize>)| {
            let (plug, is_on) = adapter.port().peer().map(Port::connector).zip(adapter.rail)?;
            let rail = rail.filter(|&rail| rail != is_on)?;
            let leaf = group.leaves.get(rail - 1)?.map(|leaf| self.switches[leaf].node());
            Some(Stray { adapter, plug, is_on, rail, leaf, port: None })
        };
        host.adapters.iter().zip(rails).filter_map(stray).collect()
    }
}

/// The rails of a host that lacks adapters. Its driver may have numbered the others anew, so they
/// are right as long as they are in order.
fn rails_of_short(
    host: &Host<'_>,
    model: &Host<'_>,
    rails: &[Option<usize>],
) -> Option<Vec<Option<usize>>> {
    let mut left = rails.iter();
    let is_in_order = host.adapters.iter().all(|it| left.any(|&rail| rail == it.rail));
    let rail = |adapter: &Adapter<'_>| {
        let rank = model.adapters.iter().position(|theirs| theirs.label() == adapter.label())?;
        Some(rails[rank])
    };
    let is_judged = !is_in_order && 2 * host.adapters.len() > model.adapters.len();
    host.adapters.iter().map(rail).collect::<Option<_>>().filter(|_| is_judged)
}

/// Best is the port that has the number of the host's others, and next one that a stray frees.
fn choose_ports<'a>(found: &mut [(&Host<'a>, Vec<Stray<'_, 'a>>)]) {
    let plugs = found.iter().flat_map(|(_, strays)| strays).map(|stray| stray.plug);
    let mut freed = grouped(plugs.map(|port| (port.node().guid(), port)));
    let mut taken = foldhash::HashSet::default();
    for is_first_choice in [true, false] {
        for (host, strays) in &mut *found {
            let numbers = host.adapters.iter().filter_map(|it| it.port().peer()).map(Port::number);
            let slot = commonest(numbers).filter(|&(_, count)| 2 * count >= host.adapters.len());
            for stray in strays.iter_mut().filter(|stray| stray.port.is_none()) {
                let Some(leaf) = stray.leaf else { continue };
                let freed = freed.entry(leaf.guid()).or_default();
                let port = match is_first_choice {
                    true => (slot.and_then(|(number, _)| leaf.port(number)))
                        .filter(|port| is_vacant(*port) || freed.contains(port)),
                    false => freed.iter().copied().find(|port| !taken.contains(port)),
                };
                stray.port = port.filter(|&port| taken.insert(port));
            }
        }
    }
}
