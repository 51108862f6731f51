//! The one reader of text that people save, paste or type.
//!
//! | In the file | Result |
//! |---|---|
//! | UTF-8, or UTF-16 with a byte-order mark | Decoded. Any other byte becomes U+FFFD |
//! | LF, CR, or CRs and an LF | One LF |
//! | Colour codes and other terminal sequences | Dropped |
//! | A shell's prompt, with its command | An empty line, so that lines keep their numbers |
//! | An archive, a workbook or other binary data | An error |
//!
//! ```
//! use ibnetdisc::format::text;
//!
//! let pasted = b"[root@admin ~]# cat hosts\r\n# rack 4\r\n\x1b[31mgpu-1\x1b[m\r\n";
//! let text = text::read(&pasted[..], 1 << 20)?;
//! assert_eq!(Vec::from_iter(text::entries(&text)), [(3, "gpu-1")]);
//! # Ok::<(), ibnetdisc::format::FormatError>(())
//! ```

use std::borrow::Cow;
use std::io::Read;
use std::path::Path;

use super::{FormatError, file};

/// Reads a text file of up to `max_size` bytes. An error names the file.
pub fn load(path: impl AsRef<Path>, max_size: u64) -> Result<String, FormatError> {
    file::load_with(path.as_ref(), max_size, |bytes| decode(bytes).map(Cow::into_owned))
}

/// Reads a stream of up to `max_size` bytes to its end.
pub fn read(source: impl Read, max_size: u64) -> Result<String, FormatError> {
    decode(&file::read_all(source, 0, max_size)?).map(Cow::into_owned)
}

/// The lines that are neither blank nor a prompt, trimmed, each with its number from 1.
pub fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let trimmed = split(text).map(|line| line.trim_start_matches('\u{feff}').trim());
    (1..).zip(trimmed).filter(|(_, line)| !line.is_empty() && !is_prompt(line))
}

/// The [`lines`] that do not start with `#`.
pub fn entries(text: &str) -> impl Iterator<Item = (usize, &str)> {
    lines(text).filter(|(_, line)| !line.starts_with('#'))
}

/// Parses the text file at `path`, and names it in any error.
pub(crate) fn load_with<T>(
    path: &Path,
    max_size: u64,
    parse: impl FnOnce(&str) -> Result<T, FormatError>,
) -> Result<T, FormatError> {
    file::load_with(path, max_size, |bytes| parse(&decode(bytes)?))
}

pub(crate) fn decode(bytes: &[u8]) -> Result<Cow<'_, str>, FormatError> {
    let text = encoding_rs::UTF_8.decode(bytes).0;
    refuse_binary(&text)?;
    let tidied = if let Cow::Owned(tidied) = tidy(&text) { Some(tidied) } else { None };
    Ok(tidied.map_or(text, Cow::Owned))
}

/// Hands `take` a stream that may be too large to hold, some whole lines at a time. Prompts may
/// be left in.
pub(crate) fn read_in_parts(
    source: impl Read,
    mut take: impl FnMut(&str) -> Result<(), FormatError>,
) -> Result<(), FormatError> {
    read_in_pieces::<{ 256 << 10 }>(source, |piece, is_whole| match is_whole {
        true => take(piece),
        false => Err(FormatError::invalid("a line is too long: over 256 KiB")),
    })
}

/// As [`read_in_parts`], but a line of over `PART` bytes may come in pieces. Those are as they
/// were read, and `take` is told that they are not whole.
pub(super) fn read_in_pieces<const PART: usize>(
    mut source: impl Read,
    mut take: impl FnMut(&str, bool) -> Result<(), FormatError>,
) -> Result<(), FormatError> {
    let mut decoder = encoding_rs::UTF_8.new_decoder();
    let (mut bytes, mut text) = (Vec::with_capacity(PART), String::new());
    for part in 0.. {
        bytes.clear();
        let is_last = source.by_ref().take(PART as u64).read_to_end(&mut bytes)? < PART;
        text.reserve(decoder.max_utf8_buffer_length(PART).unwrap_or(0));
        // There is room for all of it.
        let _ = decoder.decode_to_string(&bytes, &mut text, is_last);
        if part == 0 {
            refuse_binary(&text)?;
        }
        let line_end = text.rfind('\n').or_else(|| text.trim_end_matches('\r').rfind('\r'));
        let end = if is_last { Some(text.len()) } else { line_end.map(|at| at + 1) };
        let (is_whole, end) = (end.is_some(), end.unwrap_or(text.len()));
        let lines = &text[..end];
        match is_whole && is_marked(lines) {
            // No LF is near, so each CR ends a line, the last one too.
            true if !is_last && lines.ends_with('\r') => {
                take(&tidy(&lines.replace('\r', "\n")), true)?
            }
            true => take(&tidy(lines), true)?,
            false => take(lines, is_whole)?,
        }
        if is_last {
            break;
        }
        text.drain(..end);
    }
    Ok(())
}

fn refuse_binary(text: &str) -> Result<(), FormatError> {
    // Only the start tells, since a serial console's log has NULs after its line ends.
    let mut start = text.bytes().take(16).take_while(|byte| !b"\r\n".contains(byte));
    if start.any(|byte| byte == 0) {
        return Err(FormatError::invalid("not a text file; unpack it, or save it as UTF-8"));
    }
    Ok(())
}

fn is_marked(text: &str) -> bool {
    text.contains('\r') || text.contains('\x1b') || text.contains('\u{feff}')
}

/// Gives a string the treatment of a file, for a parser that does not go by [`lines`].
pub(crate) fn tidy(text: &str) -> Cow<'_, str> {
    if !is_marked(text) && !split(text).any(is_prompt) {
        return Cow::Borrowed(text);
    }
    let mut tidied = String::with_capacity(text.len() + 1);
    // Line by line, so that a sequence with no end cannot swallow the rest of the file.
    for line in split(text) {
        let line = without_escapes(line.trim_start_matches('\u{feff}'));
        tidied.extend([if is_prompt(&line) { "" } else { &line }, "\n"]);
    }
    tidied.pop();
    Cow::Owned(tidied)
}

fn split(text: &str) -> impl Iterator<Item = &str> {
    text.split('\n').flat_map(|line| line.trim_end_matches('\r').split('\r'))
}

fn without_escapes(line: &str) -> Cow<'_, str> {
    struct Printed(String);
    impl anstyle_parse::Perform for Printed {
        fn print(&mut self, c: char) {
            self.0.push(c);
        }

        fn execute(&mut self, byte: u8) {
            self.0.extend(byte.is_ascii_whitespace().then_some(char::from(byte)));
        }
    }

    if !line.contains('\x1b') {
        return Cow::Borrowed(line);
    }
    let mut parser = anstyle_parse::Parser::<anstyle_parse::Utf8Parser>::default();
    let mut printed = Printed(String::new());
    line.bytes().for_each(|byte| parser.advance(&mut printed, byte));
    Cow::Owned(printed.0)
}

/// Whether `line` starts as `user@host:~$`, `[user@host ~]#`, `host:~ #`, `bash-5.1$`, `PS C:\>` or
/// a bare `$` does. What separates the fields of a file never stands in a prompt.
fn is_prompt(line: &str) -> bool {
    let line = line.trim_start();
    let Some(end) = line.bytes().position(|byte| b"$#%>,;|=\"\t".contains(&byte)) else {
        return false;
    };
    let (head, mark, command) = (&line[..end], line.as_bytes()[end], &line[end + 1..]);
    let is_word_end = command.is_empty() || command.starts_with(char::is_whitespace);
    // Conda and venv put their name in front.
    let mut words = head.split_whitespace().skip_while(|word| word.starts_with('('));
    match (words.next(), mark) {
        (None, b'$' | b'%') => is_word_end,
        (Some("PS"), b'>') => true,
        (Some(first), b'$' | b'#') if first.contains('@') => true,
        (Some(first), b'$' | b'#' | b'%' | b'>') if is_word_end => {
            let is_shell = ["bash-", "-bash-", "sh-"].iter().any(|name| first.starts_with(name));
            (is_shell && first == head) || ["@", ":~", ":/"].iter().any(|it| first.contains(it))
        }
        _ => false,
    }
}
