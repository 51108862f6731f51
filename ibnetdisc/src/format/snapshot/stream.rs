//! Takes the nodes out of a snapshot's text while that is still being read.
//!
//! Each leaves a `0` and its line ends behind. What remains is read as any snapshot is, so that
//! whatever is unusual or damaged gets the same result, at the same line.

use super::assemble::Assembly;
use super::read::parse_rest;
use super::schema::NodeObject;
use crate::Fabric;
use crate::format::{FormatError, text};

const KEY: &str = "\"nodes\"";
/// A node of 255 ports has a fifth of this. Past it, waiting for more would only repeat work.
const LARGEST_NODE: usize = 2 << 20;

#[derive(Default)]
pub(crate) struct Parser {
    assembly: Assembly,
    /// The text so far, without the nodes that were taken.
    rest: String,
    /// Where the first of them stood.
    first: Option<usize>,
    stage: Stage,
}

#[derive(Default, PartialEq)]
enum Stage {
    #[default]
    Before,
    Nodes,
    After,
}

impl Parser {
    /// Takes what it can from the start of `text`.
    pub(crate) fn take(&mut self, text: &mut String) {
        let mut ahead = text.as_str();
        if self.stage == Stage::Before {
            let start = array_start(ahead);
            self.stage = if start.is_some() { Stage::Nodes } else { Stage::Before };
            ahead = self.keep(ahead, start.unwrap_or(0));
        }
        while self.stage == Stage::Nodes {
            let gap = ahead.len() - ahead.trim_start_matches([',', ' ', '\t', '\n']).len();
            ahead = self.keep(ahead, gap);
            let mut nodes = serde_json::Deserializer::from_str(ahead).into_iter::<NodeObject>();
            match nodes.next() {
                None => break,
                Some(Err(error)) if error.is_eof() && ahead.len() < LARGEST_NODE => break,
                // A node that is refused here is refused again, with its line.
                Some(Ok(node)) if self.assembly.add_whole_node(&node) => {
                    let (taken, after) = ahead.split_at(nodes.byte_offset());
                    self.first.get_or_insert(self.rest.len());
                    self.rest.push_str("0 ");
                    self.rest.extend(taken.matches('\n'));
                    ahead = after;
                }
                Some(_) => self.stage = Stage::After,
            }
        }
        if self.stage == Stage::Before && ahead.len() > LARGEST_NODE {
            self.stage = Stage::After;
        }
        if self.stage == Stage::After {
            ahead = self.keep(ahead, ahead.len());
        }
        text.drain(..text.len() - ahead.len());
    }

    pub(crate) fn finish(mut self, text: String) -> Result<Fabric, FormatError> {
        self.rest.push_str(&text);
        drop(text);
        let first_line = self.first.map(|at| self.rest[..at].matches('\n').count() + 1);
        parse_rest(&text::tidy(&self.rest), self.assembly, first_line)
    }

    fn keep<'t>(&mut self, text: &'t str, length: usize) -> &'t str {
        self.rest.push_str(&text[..length]);
        &text[length..]
    }
}

/// Where the items of the first array of nodes start.
fn array_start(text: &str) -> Option<usize> {
    text.match_indices(KEY).find_map(|(at, _)| {
        let value = text[at + KEY.len()..].trim_start().strip_prefix(':')?;
        Some(text.len() - value.trim_start().strip_prefix('[')?.len())
    })
}
