//! Makes one look of the files in a folder or an archive: a bundle's, or a run's of ibdiagnet2.
//!
//! The files come once, in any order. So each is read as it comes, and its error is kept until it
//! is known whether a better file makes it needless.

use std::collections::BTreeSet;
use std::io::Read;
use std::path::{Path, PathBuf};

use super::open::{Opener, start_of};
use super::{Look, Source};
use crate::format::{FormatError, FormatErrorKind, text};
use crate::health::Check;
use crate::routes::Routing;

/// The files that hold a subnet of a bundle, the best first. The first release wrote only the last.
const OF_BUNDLES: [&str; 2] = ["look.json", "fabric.json"];
/// The endings of ibdiagnet2's files that hold the fabric, the best first.
const OF_RUNS: [&str; 5] = ["db_csv", "net_dump", "ibnetdiscover", "lst", "iblinkinfo"];
const TABLES: [&str; 2] = ["fdbs", "mcfdbs"];

#[derive(Clone, Copy, PartialEq)]
enum Role {
    /// Each with its place in the list of its kind.
    Subnet(usize),
    Run(usize),
    Tables,
}

/// The subnets of a bundle, or the runs of ibdiagnet2. Only the first is read.
#[derive(Default)]
struct Group {
    first: Option<PathBuf>,
    others: BTreeSet<PathBuf>,
    best: Option<(usize, Result<Look, FormatError>)>,
}

pub(super) struct Collection<'a> {
    opener: &'a Opener<'a>,
    subnets: Group,
    runs: Group,
    tables: Routing,
    table_error: Option<FormatError>,
}

impl<'a> Collection<'a> {
    pub(super) fn new(opener: &'a Opener<'a>) -> Self {
        let (subnets, runs, tables) = Default::default();
        Self { opener, subnets, runs, tables, table_error: None }
    }

    pub(super) fn wants(&self, path: &Path) -> bool {
        self.role(path).is_some()
    }

    pub(super) fn has_fabric(&self) -> bool {
        self.subnets.best.is_some() || self.runs.best.is_some()
    }

    /// What a file is for, and the subnet or run that it belongs to.
    fn role(&self, path: &Path) -> Option<(Role, PathBuf)> {
        let (folder, name) = (path.parent()?, path.file_name()?.to_str()?.to_ascii_lowercase());
        let name = name.strip_suffix(".gz").unwrap_or(&name);
        let (stem, ending) = name.rsplit_once('.')?;
        // macOS adds a hidden file of the same ending for each one that it packs.
        if name.starts_with('.') {
            return None;
        }
        let inside = self.opener.inside;
        let is_chosen = |owner: &Path| owner.ends_with(inside) || folder.ends_with(inside);
        if let Some(rank) = OF_BUNDLES.iter().position(|&it| it == name) {
            return is_chosen(folder).then(|| (Role::Subnet(rank), folder.to_owned()));
        }
        // OpenSM's own dumps have some of the same endings.
        let is_own = stem.contains("ibdiagnet") || OF_RUNS[..2].contains(&ending);
        let role = match OF_RUNS.iter().position(|&it| it == ending) {
            Some(rank) => Role::Run(rank),
            None if TABLES.contains(&ending) => Role::Tables,
            None => return None,
        };
        let run = folder.join(stem);
        (is_own && is_chosen(&run)).then_some((role, run))
    }

    /// Reads a file, if it is of use.
    pub(super) fn take(&mut self, path: &Path, source: &mut dyn Read) {
        let Some((role, owner)) = self.role(path) else { return };
        let opener = self.opener;
        let is_packed = path.extension().is_some_and(|it| it.eq_ignore_ascii_case("gz"));
        let source: &mut dyn Read = match is_packed {
            true => &mut opener.budget.gunzip(source),
            false => source,
        };
        let placed = |error: FormatError| error.in_file(&opener.path.join(path));
        let group = if let Role::Subnet(_) = role { &mut self.subnets } else { &mut self.runs };
        if *group.first.get_or_insert_with(|| owner.clone()) != owner {
            group.others.insert(owner);
            return;
        }
        match role {
            Role::Subnet(rank) | Role::Run(rank) => {
                if group.best.as_ref().is_none_or(|(best, _)| rank < *best) {
                    group.best = Some((rank, opener.read_member(source).map_err(placed)));
                }
            }
            Role::Tables => match read_tables(source) {
                Ok(tables) => self.tables = std::mem::take(&mut self.tables).join(tables),
                Err(error) => self.table_error = Some(placed(error)),
            },
        }
    }

    pub(super) fn finish(self) -> Result<Look, FormatError> {
        let root = self.opener.path;
        if let Some((_, look)) = self.subnets.best {
            let mut look = look?;
            if !self.subnets.others.is_empty() {
                let others = listed(root, self.subnets.others.iter());
                look.warnings
                    .push(format!("this is the bundle's first subnet; it also has {others}"));
            }
            return Ok(look);
        }
        if !self.runs.others.is_empty() {
            let runs = Vec::from_iter(self.runs.first.iter().chain(&self.runs.others));
            let folders = BTreeSet::from_iter(runs.iter().filter_map(|run| run.parent()));
            let choices = match folders.len() == runs.len() {
                true => listed(root, folders.into_iter()),
                false => listed(root, runs.into_iter()),
            };
            let cause = format!("it holds several runs of ibdiagnet2; choose one of {choices}");
            return Err(FormatError::invalid(cause));
        }
        let Some((_, look)) = self.runs.best else {
            let cause =
                "it holds neither a subnet of ibcollect nor ibdiagnet2's .db_csv or .net_dump";
            return Err(FormatError::new(FormatErrorKind::NoNodes, cause));
        };
        let mut look = look?;
        if let Some(error) = self.table_error {
            look.warnings.push(format!("the routes are left out: {error}"));
            look.required.insert(Check::RouteUnreachable);
        } else if !self.tables.tables.is_empty() {
            look = look.with_routing(self.tables);
        }
        if look.source == Source::Topology {
            look.warnings.push("there is no .db_csv, so counters are not known".to_owned());
        }
        Ok(look)
    }
}

/// Unless it is asked to check the routes, ibdiagnet2 leaves these files with comments alone.
fn read_tables(source: &mut dyn Read) -> Result<Routing, FormatError> {
    let start = start_of(source)?;
    if text::entries(&text::decode(&start)?).next().is_none() {
        return Ok(Routing::default());
    }
    Routing::from_reader(start.as_slice().chain(source))
}

/// The first few, as paths that can be loaded.
fn listed(root: &Path, paths: impl Iterator<Item = impl AsRef<Path>>) -> String {
    let shown = paths.take(8).map(|path| root.join(path).display().to_string());
    Vec::from_iter(shown).join(", ")
}
