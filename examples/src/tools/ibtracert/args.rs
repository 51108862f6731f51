//! ibtracert's flags, and its file of port pairs.

use std::path::{Path, PathBuf};

use anyhow::{Context, bail};
use ibmad::types::{Lid, ParseError};
use ibnetdisc::format::text;

use crate::app::warn;
use crate::flags::{Addressing, Common, Names};

const MAX_FILE_SIZE: u64 = 64 << 20;

/// Print the path between two ports
#[derive(Debug, clap::Parser)]
#[command(name = "ibtracert")]
pub struct Args {
    /// Where the path starts
    #[arg(required_unless_present = "ports_file")]
    pub source: Option<String>,
    /// Where it ends
    #[arg(required_unless_present = "ports_file")]
    pub destination: Option<String>,
    /// Follow the tables even if the destination does not answer
    #[arg(short, long)]
    pub force: bool,
    /// Show only GUIDs and port numbers
    #[arg(short, long = "no_info")]
    pub no_info: bool,
    /// Also show the rate of each hop's link, and the errors that its ends have counted
    #[arg(long)]
    pub rates: bool,
    /// Follow the packets of this multicast group
    #[arg(short, long, value_name = "MLID", value_parser = multicast_lid)]
    pub mlid: Option<Lid>,
    /// Trace each "SOURCE DESTINATION" line of this file instead
    #[arg(long, value_name = "FILE")]
    pub ports_file: Option<PathBuf>,
    /// The names of nodes.
    #[command(flatten)]
    pub names: Names,
    /// How to read the addresses.
    #[command(flatten)]
    pub addressing: Addressing,
    /// The shared flags.
    #[command(flatten)]
    pub common: Common,
}

/// The two ends of a path, as they were typed.
#[derive(Clone, Debug)]
pub struct Pair {
    /// Where the path starts.
    pub source: String,
    /// Where it ends.
    pub destination: String,
    /// The file and line that it came from.
    pub place: Option<String>,
}

impl Args {
    /// The paths to trace.
    pub fn pairs(&self) -> anyhow::Result<Vec<Pair>> {
        if let Some(path) = &self.ports_file {
            return read_pairs(path);
        }
        let ends = self.source.clone().zip(self.destination.clone());
        Ok(Vec::from_iter(ends.map(|(source, destination)| Pair {
            source,
            destination,
            place: None,
        })))
    }
}

fn multicast_lid(text: &str) -> Result<Lid, ParseError> {
    let lid = text.parse().ok().filter(|lid: &Lid| lid.is_multicast());
    lid.ok_or(ParseError::expected("a multicast LID from 0xc000 to 0xfffe"))
}

fn read_pairs(path: &Path) -> anyhow::Result<Vec<Pair>> {
    let (name, text) = (path.display(), text::load(path, MAX_FILE_SIZE)?);
    let mut pairs = Vec::new();
    for (number, line) in text::entries(&text) {
        let place = format!("{name}:{number}");
        let mut rest = line;
        let mut word = || next_word(&mut rest).with_context(|| place.clone());
        match (word()?, word()?) {
            (Some(source), Some(destination)) => {
                if !rest.trim_start().is_empty() && !rest.trim_start().starts_with('#') {
                    // After two numbers, as in the C tool's files, it cannot be part of a name.
                    let is_number = |word: &str| word.starts_with(|c: char| c.is_ascii_digit());
                    if !is_number(&source) || !is_number(&destination) {
                        bail!("{place}: more than two words; put a name with blanks in quotes");
                    }
                    warn(format_args!("{place}: only two words count"));
                }
                pairs.push(Pair { source, destination, place: Some(place) })
            }
            (Some(_), None) => {
                bail!("{place}: expected a source and a destination, with a blank between")
            }
            _ => {}
        }
    }
    Ok(pairs)
}

/// Takes a word, or all that stands in quotes, unless a comment comes first.
fn next_word(rest: &mut &str) -> anyhow::Result<Option<String>> {
    let text = rest.trim_start();
    let (word, after) = match text.chars().next() {
        None | Some('#') => return Ok(None),
        Some(quote @ ('"' | '\'')) => {
            text[1..].split_once(quote).with_context(|| format!("a {quote} is not closed"))?
        }
        _ => text.split_once(char::is_whitespace).unwrap_or((text, "")),
    };
    *rest = after;
    Ok(Some(word.to_owned()))
}
