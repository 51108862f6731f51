use serde::Deserialize;
use serde_json::value::RawValue;

use super::assemble::Assembly;
use super::list::{List, OVER_THE_LIMIT};
use super::schema::{MAX_PROBLEMS, ProblemObject, Route};
use crate::Fabric;
use crate::format::stored::{Form, check_version};
use crate::format::{FormatError, FormatErrorKind, known, text};

/// Nodes stay text until their turn, which bounds memory and gives each error a line.
#[derive(Deserialize)]
struct Document<'a> {
    format: Option<String>,
    version: Option<u32>,
    from_sa: Option<bool>,
    origin: Option<&'a RawValue>,
    origin_route: Option<&'a RawValue>,
    #[serde(borrow)]
    nodes: Option<List<&'a RawValue, { Fabric::MAX_NODES }>>,
    #[serde(borrow)]
    problems: Option<List<&'a RawValue, MAX_PROBLEMS>>,
}

/// Reads a snapshot. Prompts and warnings before and after it are passed over.
pub fn parse(text: &str) -> Result<Fabric, FormatError> {
    parse_rest(text, Assembly::default(), None)
}

/// Reads a snapshot whose first nodes, from the line `first` on, are in `assembly` already.
pub(super) fn parse_rest(
    text: &str,
    mut assembly: Assembly,
    first: Option<usize>,
) -> Result<Fabric, FormatError> {
    let source = Source(text);
    let document = source.document()?;
    let nodes = document.nodes.unwrap_or_default().0;
    if nodes.is_empty() {
        return Err(FormatError::no_nodes());
    }

    if first != Some(source.line(nodes[0].get())) || nodes[0].get() != "0" {
        // They were those of another key.
        assembly = Assembly::default();
    }
    for &raw in nodes.iter().skip(assembly.node_count()) {
        assembly.add_node(&source.object(raw)?).map_err(source.blame(raw))?;
    }
    assembly.add_cables().map_err(|(node, error)| source.blame(nodes[node])(error))?;
    if let Some(raw) = document.origin {
        assembly.set_origin(source.object(raw)?).map_err(source.blame(raw))?;
    }
    if let Some(raw) = document.origin_route {
        assembly.builder.set_origin_route(source.object::<Route>(raw)?.0);
    }
    for raw in document.problems.unwrap_or_default().0 {
        let problem = source.object::<ProblemObject>(raw)?.try_into();
        assembly.builder.add_problem(problem.map_err(source.blame(raw))?);
    }
    assembly.builder.set_from_sa(document.from_sa == Some(true));
    Ok(assembly.builder.build())
}

/// The whole text, to find the line of any part of it.
#[derive(Clone, Copy)]
struct Source<'a>(&'a str);

impl<'a> Source<'a> {
    fn document(self) -> Result<Document<'a>, FormatError> {
        let opening = |text| text::lines(text).find(|(_, line)| known::opens_json(line));
        let json = &self.0[self.offset(opening(self.0).ok_or_else(FormatError::no_nodes)?.1)..];
        let mut stream = serde_json::Deserializer::from_str(json).into_iter::<Document<'a>>();
        let document = stream.next().ok_or_else(FormatError::no_nodes)?;
        let document = document.map_err(|error| self.json_error(json, &error))?;
        if let Some((_, second)) = opening(&json[stream.byte_offset()..]) {
            let error = FormatError::invalid("a second snapshot starts here: keep only one");
            return Err(error.at_line(self.line(second)));
        }
        match (document.format.as_deref(), document.version) {
            (Some(Fabric::NAME), Some(version)) => {
                check_version::<Fabric>(version).map(|()| document)
            }
            _ => Err(FormatError::invalid(
                "this JSON is no snapshot: `ibnetdiscover --json` writes one",
            )),
        }
    }

    fn object<T: Deserialize<'a>>(self, raw: &'a RawValue) -> Result<T, FormatError> {
        serde_json::from_str(raw.get()).map_err(|error| self.json_error(raw.get(), &error))
    }

    fn blame(self, raw: &RawValue) -> impl FnOnce(FormatError) -> FormatError {
        move |error| error.at_line(self.line(raw.get()))
    }

    fn json_error(self, part: &str, error: &serde_json::Error) -> FormatError {
        // The position in serde's message counts from the start of `part`.
        let message = error.to_string();
        let cause = message.rsplit_once(" at line ").map_or(&*message, |(cause, _)| cause);
        let is_large = cause.starts_with(OVER_THE_LIMIT);
        FormatError::new(
            if is_large { FormatErrorKind::TooLarge } else { FormatErrorKind::Invalid },
            cause,
        )
        .at_line(self.line(part) + error.line().saturating_sub(1))
    }

    fn offset(self, part: &str) -> usize {
        part.as_ptr().addr() - self.0.as_ptr().addr()
    }

    fn line(self, part: &str) -> usize {
        1 + self.0[..self.offset(part)].matches('\n').count()
    }
}
