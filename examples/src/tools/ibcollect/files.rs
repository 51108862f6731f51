//! Configuration files and logs.

use std::collections::HashSet;
use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use flate2::read::MultiGzDecoder;
use ibmad::wire::Key;

use super::Bundle;
use super::redact::{Secrets, is_key_file};
use crate::app::SITE_CONF;

const PLACES: [&str; 4] =
    ["etc/ofed/openib.conf", "etc/ofed/opensm.conf", "etc/rdma", "etc/opensm"];
const LOGS: &str = "var/log";
/// Where OpenSM keeps each port's keys. They are read to be blanked, and never copied.
const KEY_CACHE: &str = "var/cache/opensm";
/// How much is kept of the end of a file.
const TAIL: usize = 8 << 20;
/// A gzip file has to be unpacked from its start; past this size it is left out.
const MAX_UNPACKED: u64 = 4 << 30;
/// Keys in these could not be blanked.
const PACKED: [&str; 7] = ["xz", "zst", "bz2", "lz4", "zip", "tgz", "Z"];

/// Copies InfiniBand's configuration and OpenSM's logs from the file system under `root`, without
/// the keys that they or the run's own `keys` tell of.
pub fn files(bundle: &mut Bundle, root: &Path, keys: &[Key]) -> io::Result<()> {
    let (folders, found, secrets) = (HashSet::new(), Vec::new(), Secrets::default());
    let mut copier = Copier { bundle, root, folders, found, secrets };
    for &key in keys {
        copier.secrets.add(key);
    }
    // A key that the last file names may stand bare in the first, so all are read before any is
    // copied. Logs are too large to read twice.
    for place in PLACES {
        copier.find(Path::new(place))?;
    }
    copier.learn_keys();
    copier.find_logs()?;
    for (name, path) in std::mem::take(&mut copier.found) {
        copier.copy_file(&name, &path)?;
    }
    Ok(())
}

struct Copier<'a> {
    bundle: &'a mut Bundle,
    /// Canonical.
    root: &'a Path,
    folders: HashSet<PathBuf>,
    /// The files to copy: each one's name in the bundle, and its path.
    found: Vec<(PathBuf, PathBuf)>,
    secrets: Secrets,
}

impl Copier<'_> {
    fn find_logs(&mut self) -> io::Result<()> {
        let pattern = Path::new(LOGS).join("opensm*");
        let mut logs = match self.entries(Path::new(LOGS)) {
            Ok(entries) => entries,
            Err(error) => {
                self.missing(&pattern, error);
                return Ok(());
            }
        };
        logs.retain(|log| {
            log.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"opensm"))
        });
        if logs.is_empty() {
            self.missing(&pattern, io::ErrorKind::NotFound.into());
        }
        logs.iter().try_for_each(|log| self.find(log))
    }

    /// A file that cannot be read here is reported when it is copied, if it is to be.
    fn learn_keys(&mut self) {
        let mut paths: Vec<_> = self.found.iter().map(|(_, path)| path.clone()).collect();
        paths.push(self.root.join(SITE_CONF.trim_start_matches('/')));
        for path in paths {
            if let Ok((text, _)) = read(&path) {
                self.secrets.learn(&text);
            }
        }
        for name in self.entries(Path::new(KEY_CACHE)).unwrap_or_default() {
            if holds_keys(&name) {
                self.learn_key_file(&self.root.join(name));
            }
        }
    }

    fn learn_key_file(&mut self, path: &Path) {
        if let Ok((text, _)) = read(path) {
            self.secrets.learn_key_file(&text);
        }
    }

    fn find(&mut self, name: &Path) -> io::Result<()> {
        let path = match self.root.join(name).canonicalize() {
            Ok(path) => path,
            Err(error) => {
                self.missing(name, error);
                return Ok(());
            }
        };
        if self.bundle.replaces(&path) {
            return Err(io::Error::other("it is one of the files to collect"));
        }
        let refusal = match path.extension().and_then(OsStr::to_str) {
            _ if !path.starts_with(self.root) => "it links to a place outside the root",
            _ if holds_keys(name) || holds_keys(&path) => {
                self.learn_key_file(&path);
                "its name says that it holds keys"
            }
            _ if path.is_dir() && !self.folders.insert(path.clone()) => {
                "it links to a folder that was taken"
            }
            _ if path.is_dir() => return self.find_in_folder(name),
            _ if !path.is_file() => "it is not a plain file",
            Some(extension) if PACKED.contains(&extension) => {
                "it is packed, so keys in it cannot be blanked"
            }
            _ => {
                self.found.push((name.to_owned(), path));
                return Ok(());
            }
        };
        self.bundle.skipped(name.display(), refusal);
        Ok(())
    }

    fn find_in_folder(&mut self, name: &Path) -> io::Result<()> {
        match self.entries(name) {
            Ok(entries) if entries.is_empty() => self.bundle.skipped(name.display(), "it is empty"),
            Ok(entries) => return entries.iter().try_for_each(|entry| self.find(entry)),
            Err(error) => self.missing(name, error),
        }
        Ok(())
    }

    fn copy_file(&mut self, name: &Path, path: &Path) -> io::Result<()> {
        let is_gzip = is_gzip(path);
        let (text, is_cut) = match read(path) {
            Ok(read) => read,
            Err(error) => {
                self.missing(name, error);
                return Ok(());
            }
        };
        self.secrets.learn(&text);
        let (text, keys) = self.secrets.blank(&text);
        let name = if is_gzip { name.with_extension("gz.txt") } else { name.to_owned() };
        let notes = [
            is_gzip.then(|| "unpacked".to_owned()),
            is_cut.then(|| format!("only the last {} MiB", TAIL >> 20)),
            (keys > 0).then(|| format!("keys blanked: {keys}")),
        ];
        let note = Vec::from_iter(notes.into_iter().flatten()).join(", ");
        self.bundle.append(&name, &text)?;
        self.bundle.taken(name.display(), Some(note).filter(|note| !note.is_empty()));
        Ok(())
    }

    fn entries(&self, name: &Path) -> io::Result<Vec<PathBuf>> {
        let entries =
            fs::read_dir(self.root.join(name))?.map(|entry| Ok(name.join(entry?.file_name())));
        let mut entries = entries.collect::<io::Result<Vec<_>>>()?;
        entries.sort();
        Ok(entries)
    }

    fn missing(&mut self, name: &Path, error: io::Error) {
        match error.kind() {
            io::ErrorKind::NotFound => self.bundle.skipped(name.display(), "it does not exist"),
            _ => self.bundle.failed(name.display(), error),
        }
    }
}

fn holds_keys(path: &Path) -> bool {
    path.file_name().is_some_and(|name| is_key_file(&name.to_string_lossy()))
}

fn is_gzip(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "gz")
}

fn read(path: &Path) -> io::Result<(Vec<u8>, bool)> {
    // Opening a pipe would wait for ever.
    if !path.is_file() {
        return Err(io::Error::other("it is not a plain file"));
    }
    let file = File::open(path)?;
    if is_gzip(path) { unpacked_tail(file) } else { tail(file) }
}

/// The end of a file, and whether there was more.
pub(super) fn tail(mut file: File) -> io::Result<(Vec<u8>, bool)> {
    let start = file.metadata()?.len().saturating_sub(TAIL as u64);
    file.seek(SeekFrom::Start(start))?;
    let mut text = Vec::new();
    file.take(TAIL as u64).read_to_end(&mut text)?;
    Ok(whole_lines(text, start > 0))
}

fn unpacked_tail(file: File) -> io::Result<(Vec<u8>, bool)> {
    let (mut source, mut text, mut size) = (MultiGzDecoder::new(file), Vec::new(), 0);
    while let more @ 1.. = source.by_ref().take(TAIL as u64).read_to_end(&mut text)? {
        size += more as u64;
        if size > MAX_UNPACKED {
            return Err(io::Error::other(format!("it unpacks to over {} GiB", MAX_UNPACKED >> 30)));
        }
        text.drain(..text.len().saturating_sub(TAIL));
    }
    Ok(whole_lines(text, size > TAIL as u64))
}

/// A cut line could hold a key without the name that marks it.
fn whole_lines(mut text: Vec<u8>, is_cut: bool) -> (Vec<u8>, bool) {
    if is_cut {
        text.drain(..text.iter().position(|&byte| byte == b'\n').map_or(text.len(), |end| end + 1));
    }
    (text, is_cut)
}
