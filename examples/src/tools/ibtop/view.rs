//! What is shown, on a screen or in a batch.

use std::collections::HashSet;

use clap::ValueEnum;
use ibmad::types::{Guid, Text};
use ibnetdisc::names::HostListError;
use ibnetdisc::structure::Structure;

use super::feed::Update;
use super::table::{self, Group, Order, Row};

const GAP: &str = "  ";
const SHORTEST_NAME: usize = 8;

pub(super) struct View {
    pub(super) update: Update,
    pub(super) group: Group,
    pub(super) order: Order,
    /// A host list, and the adapters that it has named. They stay while a host is away.
    pub(super) hosts: Option<(String, HashSet<Guid>)>,
    /// Says which hosts of that list are not in the fabric.
    pub(super) absence: Option<String>,
    pub(super) rows: Vec<Row>,
}

impl View {
    pub(super) fn new(update: Update, group: Group, order: Order) -> Self {
        Self { update, group, order, hosts: None, absence: None, rows: Vec::new() }
    }

    pub(super) fn take(&mut self, update: Update) {
        let is_changed = !std::ptr::eq(update.now.fabric(), self.update.now.fabric());
        self.update = update;
        if let Some((list, adapters)) = self.hosts.as_mut().filter(|_| is_changed) {
            let (found, absence) = adapters_of(&self.update, list).unwrap_or_default();
            adapters.extend(found);
            self.absence = absence;
        }
        self.arrange();
    }

    /// An empty list shows all. After an error the view is as it was.
    pub(super) fn filter(&mut self, list: &str) -> Result<(), HostListError> {
        (self.hosts, self.absence) = match list.trim() {
            "" => (None, None),
            list => {
                let (adapters, absence) = adapters_of(&self.update, list)?;
                (Some((list.to_owned(), adapters)), absence)
            }
        };
        self.arrange();
        Ok(())
    }

    pub(super) fn arrange(&mut self) {
        let adapters = self.hosts.as_ref().map(|(_, adapters)| adapters);
        self.rows = table::rows(&self.update, self.group, adapters);
        table::sort(&mut self.rows, self.order);
    }

    /// Such as `10:41:07Z  33 nodes, 45 links, 4 faults; each link by load`.
    pub(super) fn headline(&self) -> String {
        let (now, fabric) = (&self.update.now, self.update.now.fabric());
        let time = jiff::Timestamp::try_from(now.time()).unwrap_or_default().strftime("%H:%M:%SZ");
        let counts = [
            (fabric.nodes().count(), "node"),
            (fabric.links().count(), "link"),
            (self.update.faults, "fault"),
        ];
        let counts = counts.map(|(n, noun)| format!("{n} {noun}{}", if n == 1 { "" } else { "s" }));
        let hosts = self.hosts.as_ref().map(|(list, _)| format!(", for {}", Text::from(&**list)));
        let [group, order] = [self.group.to_possible_value(), self.order.to_possible_value()]
            .map(|value| value.unwrap_or_default().get_name().to_owned());
        format!(
            "{time}  {}; each {group} by {order}{}{}",
            counts.join(", "),
            hosts.unwrap_or_default(),
            self.absence.as_ref().map(|text| format!("; {text}")).unwrap_or_default()
        )
    }

    /// Why there is no row, if there is none.
    pub(super) fn excuse(&self) -> Option<String> {
        match (&self.update.failure, &self.update.earlier) {
            (Some(cause), _) => Some(format!("no counters: {}", Text::from(&**cause))),
            (_, None) => Some("rates come with the second sweep".to_owned()),
            _ => self.rows.is_empty().then(|| "nothing to show".to_owned()),
        }
    }

    /// The headings and these rows, in columns. Names are shortened to fit into `width`.
    pub(super) fn lines(&self, rows: &[Row], width: usize) -> Vec<String> {
        let (names, figures) = table::headings(self.group);
        let headings = names.iter().chain(&figures).map(|&it| it.to_owned()).collect();
        let table = Vec::from_iter([headings].into_iter().chain(rows.iter().map(Row::cells)));
        let length =
            |column: usize| table.iter().map(|row: &Vec<String>| row[column].chars().count()).max();
        let mut widths = Vec::from_iter((0..table[0].len()).filter_map(length));
        // Figures change with each sweep, and their columns should not move.
        for (width, &heading) in widths[names.len()..].iter_mut().zip(&figures) {
            *width = (*width).max(if heading == "%" { 4 } else { 5 });
        }
        let taken: usize = widths[names.len()..].iter().map(|width| width + GAP.len()).sum();
        let gaps = GAP.len() * (names.len() - 1);
        let room = (width.saturating_sub(taken + gaps) / names.len()).max(SHORTEST_NAME);
        let line = |cells: &Vec<String>| {
            let cells = cells.iter().zip(&widths).enumerate().map(|(column, (cell, &width))| {
                match column < names.len() {
                    true => format!("{:1$}", shortened(cell, room), width.min(room)),
                    false => format!("{cell:>width$}"),
                }
            });
            cells.collect::<Vec<_>>().join(GAP)
        };
        table.iter().map(line).collect()
    }
}

/// The adapters of a list's hosts, and a warning if some hosts are absent.
fn adapters_of(
    update: &Update,
    list: &str,
) -> Result<(HashSet<Guid>, Option<String>), HostListError> {
    let structure = Structure::with_names(update.now.fabric(), &update.names);
    let hosts = structure.find_hosts(list)?;
    let adapters = hosts.iter().flat_map(|host| host.adapters());
    Ok((adapters.map(|adapter| adapter.port().node().guid()).collect(), hosts.warning()))
}

/// Leaves out the middle, since names differ at their start and ports at their end.
fn shortened(name: &str, room: usize) -> String {
    let letters: Vec<char> = name.chars().collect();
    if letters.len() <= room {
        return name.to_owned();
    }
    let (head, tail) = (&letters[..room / 2], &letters[letters.len() - (room - 1) / 2..]);
    head.iter().chain(&['~']).chain(tail).collect()
}
