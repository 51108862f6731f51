//! The serde form of a plan, in which a saved look keeps it: its tables, each with its rows.

use std::borrow::Cow;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use super::builder::{Builder, NewCable};
use super::end::clean;
use super::row::Source;
use super::{Cable, Plan, text};
use crate::format::FormatError;

#[derive(Serialize, Deserialize)]
struct Table<'a> {
    file: Option<Cow<'a, str>>,
    sheet: Option<Cow<'a, str>>,
    titles: Cow<'a, [String]>,
    /// The line, and then both ends' device and port, the rate, and the other columns with tabs
    /// between them.
    rows: Vec<(u32, [Cow<'a, str>; 6])>,
}

impl Serialize for Plan {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let tables = self.cables.chunk_by(|a, b| a.source == b.source).map(|entries| {
            let source = &self.sources[entries[0].source as usize];
            let rows = entries.iter().map(|entry| {
                let [a, b] = entry
                    .ends
                    .map(|(name, port)| [text(&self.names, name), text(&self.port_texts, port)]);
                let rate = entry.rate.map_or("", |rate| text(&self.rate_texts, rate));
                let columns = Cable { plan: self, entry }.columns();
                (entry.line, [a[0], a[1], b[0], b[1], rate, columns].map(Cow::from))
            });
            Table {
                file: source.path.as_deref().map(|path| path.to_string_lossy()),
                sheet: source.sheet.as_deref().map(Cow::from),
                titles: Cow::from(&source.titles),
                rows: rows.collect(),
            }
        });
        serializer.collect_seq(tables)
    }
}

impl<'de> Deserialize<'de> for Plan {
    fn deserialize<D: Deserializer<'de>>(source: D) -> Result<Self, D::Error> {
        let mut plan = Builder::default();
        for table in Vec::<Table<'_>>::deserialize(source)? {
            table.add_to(&mut plan).map_err(de::Error::custom)?;
        }
        Ok(plan.finish())
    }
}

impl Table<'_> {
    /// A stored file is no more trusted than a sheet, so all its text is cleaned again.
    fn add_to(&self, plan: &mut Builder) -> Result<(), FormatError> {
        plan.begin(Source {
            path: self.file.as_deref().map(Into::into),
            sheet: self.sheet.as_deref().map(|sheet| clean(sheet).into_owned()),
            titles: self.titles.iter().map(|title| clean(title).into_owned()).collect(),
        });
        for (line, [a, a_port, b, b_port, rate, columns]) in &self.rows {
            let ends = [plan.named(a, &clean(a_port))?, plan.named(b, &clean(b_port))?];
            let columns = Vec::from_iter(columns.split('\t').map(clean)).join("\t");
            plan.add(NewCable {
                ends,
                rate: &clean(rate),
                line: *line as usize,
                columns: &columns,
            })?;
        }
        Ok(())
    }
}
