//! The report as one page. Its script draws it from JSON, and adds text only as text.

mod data;
mod gone;
mod map;
mod marks;
mod sources;

use std::io::{self, Write};
use std::time::SystemTime;

use ibnetdisc::Fabric;
use ibnetdisc::format::NameMap;
use ibnetdisc::health::Report;

use self::data::Data;
use super::Args;
use super::screen::Summary;

const SCRIPTS: [&str; 8] = [
    include_str!("page/dom.js"),
    include_str!("page/model.js"),
    include_str!("page/search.js"),
    include_str!("page/map.js"),
    include_str!("page/lists.js"),
    include_str!("page/record.js"),
    include_str!("page/print.js"),
    include_str!("page/main.js"),
];

/// All that the page shows.
pub(super) struct Page<'a> {
    pub(super) args: &'a Args,
    pub(super) report: &'a Report,
    pub(super) summary: &'a Summary<'a>,
    /// A host has no map.
    pub(super) fabric: Option<&'a Fabric>,
    pub(super) expected: Option<&'a Fabric>,
    pub(super) names: &'a NameMap,
    /// When the fabric or host was read, unless it comes from a file that does not say.
    pub(super) taken: Option<SystemTime>,
}

impl Page<'_> {
    pub(super) fn write(&self, out: &mut impl Write) -> io::Result<()> {
        let mut plain = Vec::new();
        self.summary.write_text(&mut plain, false)?;
        write!(
            out,
            include_str!("page/page.html"),
            verdict = self.summary.verdict(),
            style = include_str!("page/page.css"),
            plain = html_escape::encode_text(&String::from_utf8_lossy(&plain)),
            // Only a `<` can end a script element, and JSON has it only in strings.
            data = serde_json::to_string(&Data::of(self))?.replace('<', "\\u003c"),
            script = SCRIPTS.concat(),
        )
    }
}
