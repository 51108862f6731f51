//! The archive and its manifest.

use std::fmt::Display;
use std::fs::{self, File, Permissions};
use std::io::{self, Seek, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context, ensure};
use flate2::Compression;
use flate2::write::GzEncoder;
use ibmad::types::Text;
use ibnetdisc::format;
use serde::Serialize;
use tar::{EntryType, Header};

use crate::app;

/// The one folder that the archive unpacks into.
const FOLDER: &str = "ibcollect";

/// What became of an item.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Outcome {
    /// It is in the archive.
    Taken,
    /// It does not exist, or does not apply.
    Skipped,
    /// It should be in the archive, but is not.
    Failed,
}

/// A line of the manifest.
#[derive(Debug, Serialize)]
pub struct Item {
    /// Its path in the archive.
    pub name: String,
    /// What became of it.
    pub outcome: Outcome,
    /// Why it is missing, or how it differs from the original.
    pub note: Option<String>,
}

/// What was taken, skipped or failed.
#[derive(Debug, Serialize)]
pub struct Manifest {
    version: &'static str,
    unix_time: u64,
    items: Vec<Item>,
}

impl Manifest {
    /// How many items had this outcome.
    pub fn count(&self, outcome: Outcome) -> usize {
        self.items.iter().filter(|item| item.outcome == outcome).count()
    }
}

/// An archive in the making. It has no name until it is whole, so an interrupted run leaves nothing.
///
/// An `Err` from any method means that the archive itself cannot be written.
pub struct Bundle {
    tar: tar::Builder<GzEncoder<File>>,
    destination: PathBuf,
    manifest: Manifest,
}

impl Bundle {
    /// Starts an archive that will replace `destination`.
    pub fn create(destination: &Path) -> anyhow::Result<Self> {
        let is_special = destination.symlink_metadata().is_ok_and(|found| !found.is_file());
        ensure!(!is_special, "{} exists and is not a plain file", destination.display());
        app::check_report_path(destination)?;
        let destination = std::path::absolute(destination)?;
        let file = tempfile::tempfile_in(destination.parent().unwrap_or(&destination))
            .with_context(|| format!("cannot write {}", destination.display()))?;
        let unix_time = SystemTime::UNIX_EPOCH.elapsed().map_or(0, |time| time.as_secs());
        Ok(Self {
            tar: tar::Builder::new(GzEncoder::new(file, Compression::default())),
            destination,
            manifest: Manifest { version: env!("CARGO_PKG_VERSION"), unix_time, items: Vec::new() },
        })
    }

    /// Whether the archive will take the place of the file at this canonical path.
    pub(super) fn replaces(&self, path: &Path) -> bool {
        self.destination.canonicalize().is_ok_and(|destination| destination == path)
    }

    /// Adds a file without a line in the manifest.
    pub(super) fn append(&mut self, name: impl AsRef<Path>, bytes: &[u8]) -> io::Result<()> {
        let mut header = self.header(EntryType::Regular, bytes.len());
        self.tar.append_data(&mut header, Path::new(FOLDER).join(name), bytes)
    }

    /// Adds what `write` prints, or records why it failed. Tells whether it was taken.
    pub(super) fn report(
        &mut self,
        name: &str,
        write: impl FnOnce(&mut Vec<u8>) -> anyhow::Result<()>,
    ) -> io::Result<bool> {
        let mut bytes = Vec::new();
        if let Err(error) = write(&mut bytes) {
            self.failed(name, format_args!("{error:#}"));
            return Ok(false);
        }
        self.append(name, &bytes)?;
        self.taken(name, None);
        Ok(true)
    }

    /// Gives a file of the archive a second name.
    pub(super) fn link(&mut self, name: &str, original: &str) -> io::Result<()> {
        let (mut header, folder) = (self.header(EntryType::Link, 0), Path::new(FOLDER));
        self.tar.append_link(&mut header, folder.join(name), folder.join(original))?;
        self.taken(name, Some(format!("the same as {original}")));
        Ok(())
    }

    pub(super) fn taken(&mut self, name: impl Display, note: Option<String>) {
        self.manifest.items.push(Item { name: name.to_string(), outcome: Outcome::Taken, note });
    }

    pub(super) fn skipped(&mut self, name: impl Display, why: impl Display) {
        let (name, note) = (name.to_string(), Some(why.to_string()));
        self.manifest.items.push(Item { name, outcome: Outcome::Skipped, note });
    }

    pub(super) fn failed(&mut self, name: impl Display, why: impl Display) {
        app::warn(format_args!("{name}: {why}"));
        let (name, note) = (name.to_string(), Some(why.to_string()));
        self.manifest.items.push(Item { name, outcome: Outcome::Failed, note });
    }

    /// Adds the manifest and puts the archive in its place, readable by its owner alone.
    pub fn finish(mut self) -> io::Result<Manifest> {
        let (mut json, mut text) = (Vec::new(), Vec::new());
        app::write_json(&mut json, &self.manifest)?;
        for Item { name, outcome, note } in &self.manifest.items {
            let outcome = format!("{outcome:?}").to_lowercase();
            let note = note.as_ref().map_or(String::new(), |note| format!(": {note}"));
            writeln!(text, "{outcome:8}{}", Text::from(format!("{name}{note}").as_str()))?;
        }
        self.append("manifest.json", &json)?;
        self.append("manifest.txt", &text)?;

        let mut whole = self.tar.into_inner()?.finish()?;
        whole.rewind()?;
        // A new file takes its mode from the umask, or else from the one that it replaces.
        rustix::process::umask(rustix::fs::Mode::RWXG | rustix::fs::Mode::RWXO);
        if let Ok(old) = self.destination.metadata() {
            let private = Permissions::from_mode(old.permissions().mode() & 0o600);
            if !old.permissions().readonly() {
                fs::set_permissions(&self.destination, private)?;
            }
        }
        let saved = format::save(&self.destination, |out| io::copy(&mut whole, out).map(drop));
        saved.map_err(io::Error::other)?;
        Ok(self.manifest)
    }

    fn header(&self, kind: EntryType, size: usize) -> Header {
        let mut header = Header::new_gnu();
        header.set_entry_type(kind);
        header.set_size(size as u64);
        header.set_mode(0o600);
        header.set_uid(0);
        header.set_gid(0);
        header.set_mtime(self.manifest.unix_time);
        header
    }
}

impl std::fmt::Debug for Bundle {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Bundle").field("destination", &self.destination).finish_non_exhaustive()
    }
}
