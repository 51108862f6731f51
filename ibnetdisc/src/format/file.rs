//! Reading within the size limit, and replacing files atomically.

use std::borrow::Cow;
use std::fs::{self, File};
use std::io::{BufWriter, Read, Write};
use std::path::Path;

use super::{Error, ErrorKind, MAX_FILE_SIZE};

/// Parses the file at `path`, and names it in any error.
pub(crate) fn load_with<T>(
    path: &Path,
    parse: impl FnOnce(&[u8]) -> Result<T, Error>,
) -> Result<T, Error> {
    let load = || {
        let file = File::open(path)?;
        let size = file.metadata()?.len();
        check_size(size)?;
        parse(&read_all(file, size as usize)?)
    };
    load().map_err(|error| error.in_file(path))
}

/// Parses the text file at `path`, and names it in any error.
pub(crate) fn load_text<T>(
    path: &Path,
    parse: impl FnOnce(&str) -> Result<T, Error>,
) -> Result<T, Error> {
    load_with(path, |bytes| parse(&decode(bytes)))
}

pub(super) fn read_all(source: impl Read, expected_size: usize) -> Result<Vec<u8>, Error> {
    let mut bytes = Vec::with_capacity(expected_size);
    source.take(MAX_FILE_SIZE + 1).read_to_end(&mut bytes)?;
    check_size(bytes.len() as u64)?;
    Ok(bytes)
}

fn check_size(size: u64) -> Result<(), Error> {
    if size > MAX_FILE_SIZE {
        let cause = format!("the file is over the limit of {} MiB", MAX_FILE_SIZE >> 20);
        return Err(Error::new(ErrorKind::TooLarge, cause));
    }
    Ok(())
}

/// The text, without the colour codes of a terminal log.
pub(super) fn decode(bytes: &[u8]) -> Cow<'_, str> {
    let text = encoding_rs::UTF_8.decode(bytes).0;
    if !text.contains('\x1b') {
        return text;
    }
    // Line by line, so that a sequence with no end cannot swallow the rest of the file.
    text.split('\n').flat_map(|line| anstream::adapter::strip_str(line).chain(["\n"])).collect()
}

/// The lines that are not blank, trimmed and numbered. A line ends with LF, CR, or CRs and an LF.
pub(crate) fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let lines = text.split('\n').flat_map(|line| line.trim_end_matches('\r').split('\r'));
    let trimmed = lines.map(|line| line.trim_start_matches('\u{feff}').trim());
    (1..).zip(trimmed).filter(|(_, line)| !line.is_empty())
}

/// The [`lines`] of a file that people edit, without `#` comments and shell prompts.
pub(crate) fn entries(text: &str) -> impl Iterator<Item = (usize, &str)> {
    lines(text).filter(|(_, line)| !line.starts_with('#') && !is_prompt(line))
}

fn is_prompt(line: &str) -> bool {
    let user = line.split(|c: char| c.is_whitespace() || "|\"#".contains(c)).next().unwrap_or(line);
    user == "$" || (user.contains('@') && line.contains(['$', '#']))
}

/// Replaces the file at `path` with what `write` writes, or leaves it as it was.
///
/// The new file keeps the permissions of the old, and a symbolic link is followed. A device or a
/// pipe, such as `/dev/stdout`, is written in place.
///
/// ```
/// use ibnetdisc::format::{self, topology};
///
/// # let folder = tempfile::tempdir()?;
/// # let path = folder.path().join("fabric.topo");
/// let fabric = topology::parse(r#"Switch 8 "S-0002c90300a00010""#)?;
/// format::save(&path, |out| topology::Writer::new().write(&fabric, out))?;
/// assert_eq!(format::load(&path)?.switches().count(), 1);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn save<E: Into<Error>>(
    path: impl AsRef<Path>,
    write: impl FnOnce(&mut dyn Write) -> Result<(), E>,
) -> Result<(), Error> {
    let path = path.as_ref();
    let fill = |file: &File| -> Result<(), Error> {
        let mut out = BufWriter::new(file);
        write(&mut out).map_err(Into::into)?;
        Ok(out.flush()?)
    };
    replace(path, fill).map_err(|error| error.in_file(path))
}

fn replace(path: &Path, fill: impl FnOnce(&File) -> Result<(), Error>) -> Result<(), Error> {
    let old = fs::metadata(path).ok();
    if old.as_ref().is_some_and(|old| !old.is_file()) {
        return fill(&File::create(path)?);
    }
    let target = if old.is_some() { fs::canonicalize(path)? } else { std::path::absolute(path)? };
    let folder = target.parent().unwrap_or(&target);
    // `create_new` applies the umask, where a temporary file would be private.
    let new = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
    if let Some(old) = old {
        new.as_file().set_permissions(old.permissions())?;
    }
    fill(new.as_file())?;
    new.as_file().sync_all()?;
    new.persist(&target).map_err(|failure| failure.error)?;
    Ok(())
}
