//! ibccquery's screen and JSON report.

use std::fmt;

use anyhow::bail;
use ibmad::wire::cc::{CongestionControlTable, CongestionControlTableEntry, CongestionLog};
use ibmad::wire::{Address, Layout};
use serde::Serialize;

use crate::flags::CongestionAttribute;
use crate::show::fields::{Fields, Target};

/// One attribute of a node. It prints as ibccquery's output.
#[derive(Debug, Serialize)]
pub struct Report {
    attribute: String,
    #[serde(flatten)]
    target: Target,
    port: Option<u8>,
    fields: Fields,
    entries: Option<Vec<Fields>>,
    /// What the entries are numbered as, if they are.
    #[serde(skip)]
    label: Option<&'static str>,
    #[serde(skip)]
    show_keys: bool,
}

impl Report {
    /// A report with only a heading.
    pub fn new(attribute: CongestionAttribute, address: &Address, show_keys: bool) -> Self {
        let (attribute, target) = (format!("{attribute:?}"), Target::new(address, None));
        Self {
            attribute,
            target,
            port: None,
            fields: Fields::default(),
            entries: None,
            label: None,
            show_keys,
        }
    }

    /// Adds fields.
    pub fn with<L: Layout>(mut self, layout: &L) -> Self {
        self.fields.append(Fields::new(layout, L::FIELDS, self.show_keys));
        self
    }

    /// Says which port the fields are of.
    pub fn of_port(self, port: u8) -> Self {
        Self { port: Some(port), ..self }
    }

    /// Adds entries that count from 0.
    pub fn numbered(self, label: &'static str, entries: &[impl Layout]) -> Self {
        Self {
            entries: Some(entries.iter().map(Fields::all).collect()),
            label: Some(label),
            ..self
        }
    }

    /// Adds a whole table of delays.
    pub fn delays(self, entries: &[CongestionControlTableEntry]) -> anyhow::Result<Self> {
        let mut head = CongestionControlTable::default();
        head.set_ccti_limit(entries.len().saturating_sub(1).try_into()?);
        Ok(self.with(&head).numbered("Entry", entries))
    }

    /// Adds a log, with the events that it holds.
    pub fn log(self, log: &CongestionLog) -> anyhow::Result<Self> {
        Ok(match (log.switch(), log.ca()) {
            (Some(rest), _) => self.with(log).with(&rest).events(rest.entries()),
            (_, Some(rest)) => self.with(log).with(&rest).events(rest.entries()),
            _ => bail!("{} has a log of the unknown type {}", self.target, log.log_type()),
        })
    }

    fn events(self, entries: &[impl Layout]) -> Self {
        let used = entries.iter().filter(|entry| entry.bytes().iter().any(|&byte| byte != 0));
        Self { entries: Some(used.map(Fields::all).collect()), ..self }
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "# {}: {}\n{}", self.attribute, self.target, self.fields)?;
        let Some(entries) = &self.entries else { return Ok(()) };
        if !self.fields.is_empty() {
            writeln!(f)?;
        }
        entries.iter().enumerate().try_for_each(|(number, entry)| {
            self.label
                .iter()
                .try_for_each(|label| writeln!(f, "{:.<33}{number}", [label, ":"].concat()))?;
            writeln!(f, "{entry}")
        })
    }
}
