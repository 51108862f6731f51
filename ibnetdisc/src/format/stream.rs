//! Reads topology text and snapshots as they come, since they are larger than their fabric.

use std::io::Read;

use super::known::{self, Format};
#[cfg(feature = "snapshot")]
use super::snapshot;
use super::{FormatError, FormatErrorKind, MAX_FILE_SIZE, Reader, cache, file, text, topology};
use crate::Fabric;

/// Reads a saved fabric in any format. `size` is that of its file, or 0.
pub(super) fn read(
    reader: &Reader,
    source: &mut dyn Read,
    size: usize,
) -> Result<Fabric, FormatError> {
    let mut start = Vec::new();
    source.take(cache::MAGIC.len() as u64).read_to_end(&mut start)?;
    let mut source = start.as_slice().chain(source).take(MAX_FILE_SIZE + 1);
    if start == cache::MAGIC {
        return cache::parse(&file::read_all(source, size, MAX_FILE_SIZE)?);
    }
    let mut stream = Stream { size, ..Stream::default() };
    let taken = text::read_in_pieces::<{ 64 << 10 }>(&mut source, |piece, _| stream.take(piece));
    file::check_size(MAX_FILE_SIZE + 1 - source.limit(), MAX_FILE_SIZE)?;
    let (is_comparison, has_begun) = (stream.is_comparison, stream.has_begun);
    taken.and_then(|()| stream.finish(reader)).map_err(|error| match error.kind() {
        FormatErrorKind::Invalid if !has_begun => error.of_kind(FormatErrorKind::NoNodes),
        FormatErrorKind::Invalid if is_comparison => {
            FormatError::known_file(error.kind(), known::COMPARISON)
        }
        _ => error,
    })
}

#[derive(Default)]
struct Stream {
    size: usize,
    /// What no parser has taken yet.
    text: String,
    parser: Parser,
    has_begun: bool,
    is_comparison: bool,
}

#[derive(Default)]
enum Parser {
    /// No line has decided the format.
    #[default]
    Undecided,
    /// The format is read as a whole.
    None,
    Topology(Box<topology::Parser>),
    #[cfg(feature = "snapshot")]
    Snapshot(Box<snapshot::Parser>),
}

impl Stream {
    fn take(&mut self, piece: &str) -> Result<(), FormatError> {
        if let Parser::Undecided = self.parser {
            self.choose_parser(piece);
        }
        self.has_begun = true;
        self.text.push_str(piece);
        match &mut self.parser {
            Parser::Topology(parser) if piece.ends_with('\n') => {
                let is_marked = self.text.contains('<') || self.text.contains('>');
                self.is_comparison |= is_marked && known::is_comparison(&self.text);
                parser.take(&self.text)?;
                self.text.clear();
            }
            #[cfg(feature = "snapshot")]
            Parser::Snapshot(parser) => parser.take(&mut self.text),
            _ => {}
        }
        Ok(())
    }

    fn choose_parser(&mut self, piece: &str) {
        let is_line_start = self.text.is_empty() || self.text.ends_with('\n');
        let lines =
            if is_line_start { piece } else { piece.split_once('\n').map_or("", |it| it.1) };
        self.parser = match Format::of(lines) {
            Some(Format::Topology) => Parser::Topology(Box::default()),
            #[cfg(feature = "snapshot")]
            Some(Format::Json) => Parser::Snapshot(Box::default()),
            format => {
                self.text.reserve(self.size.saturating_sub(self.text.len()));
                let may_give_way = matches!(
                    format,
                    None | Some(Format::LinkInfo | Format::SubnetList | Format::NetDump)
                );
                if may_give_way { Parser::Undecided } else { Parser::None }
            }
        };
    }

    fn finish(self, reader: &Reader) -> Result<Fabric, FormatError> {
        match self.parser {
            Parser::Topology(mut parser) => {
                parser.take(&self.text)?;
                parser.finish(reader)
            }
            #[cfg(feature = "snapshot")]
            Parser::Snapshot(parser) => parser.finish(self.text),
            Parser::Undecided | Parser::None => reader.parse(self.text.as_bytes()),
        }
    }
}
