//! The comment lines in which topology text and port listings keep a discovery's problems.
//!
//! ```text
//! # Discovery problem: no_answer node 0x0002c90300a00010 port 7 attribute 0x0011 route 0,1,7
//! ```
//!
//! The words are those of a snapshot's problems. Other programs pass over the lines as comments.

use std::io::{self, Write};

use ibmad::wire::Status;

use super::FormatError;
use super::maybe::Maybe;
use super::scan::{self, Scanner};
use crate::{Fabric, FabricBuilder, PortKey, Problem, ProblemKind};

const LEAD: &str = "Discovery problem:";

/// The kinds that have no value of their own.
const PLAIN_KINDS: [(&str, ProblemKind); 7] = [
    ("no_answer", ProblemKind::NoAnswer),
    ("invalid_reply", ProblemKind::InvalidReply),
    ("hop_limit", ProblemKind::HopLimit),
    ("undefined_peer", ProblemKind::UndefinedPeer),
    ("size_limit", ProblemKind::SizeLimit),
    ("unlisted", ProblemKind::Unlisted),
    ("no_key", ProblemKind::NoKey),
];
const BAD_STATUS: &str = "bad_status";
const DUPLICATE_NODE_GUID: &str = "duplicate_node_guid";

/// The problems that a reader could not find again in the nodes and links.
pub(super) fn worth_keeping(fabric: &Fabric) -> impl Iterator<Item = &Problem> {
    fabric.problems().filter(|problem| match problem.kind() {
        ProblemKind::DuplicatePortGuid(_) | ProblemKind::DuplicateLid(_) => false,
        // A twin that discovery did not enter has no record.
        ProblemKind::DuplicateNodeGuid(_) => {
            let near = problem.port().and_then(|key| fabric.port(key));
            near.is_some_and(|port| port.is_unexplored())
        }
        ProblemKind::UndefinedPeer => problem.port().is_some(),
        _ => true,
    })
}

/// Writes the line of one of the problems that are [`worth_keeping`].
pub(super) fn write(problem: &Problem, out: &mut impl Write) -> io::Result<()> {
    write!(out, "# {LEAD}")?;
    if let Some((name, _)) = PLAIN_KINDS.iter().find(|(_, kind)| *kind == problem.kind()) {
        write!(out, " {name}")?;
    } else if let ProblemKind::BadStatus(status) = problem.kind() {
        write!(out, " {BAD_STATUS} {:#06x}", status.get())?;
    } else if let ProblemKind::DuplicateNodeGuid(guid) = problem.kind() {
        write!(out, " {DUPLICATE_NODE_GUID} {guid}")?;
    }
    if let Some(node) = problem.node() {
        write!(out, " node {node}")?;
    }
    if let Some(port) = problem.port() {
        write!(out, " port {}", port.number())?;
    }
    if let Some(attribute) = problem.attribute() {
        write!(out, " attribute {attribute:#06x}")?;
    }
    if let Some(route) = problem.route() {
        write!(out, " route {route}")?;
    }
    writeln!(out)
}

/// The problem on a line, unless that is another comment or none.
pub(super) fn parse(text: &str) -> Result<Option<Problem>, FormatError> {
    let mut line = Scanner(text);
    if !line.eat("#") || !LEAD.split(' ').all(|word| line.eat(word)) {
        return Ok(None);
    }
    let mut problem = match kind(&mut line) {
        Ok(kind) => Problem::new(kind),
        // A person's own note may start with these words, but does not go on as ours do.
        Err(_) if !text.contains(" node 0x") => return Ok(None),
        Err(error) => return Err(error),
    };
    let (mut node, mut number) = (None, None);
    while !line.rest().is_empty() {
        let (key, value) = (line.word().to_ascii_lowercase(), line.word());
        match key.as_str() {
            "node" => node = Some(scan::guid(value)?),
            "port" => number = Some(scan::port_number(value)?),
            "attribute" => problem = problem.with_attribute(scan::hex(value, "an id in hex")?),
            "route" => problem = problem.with_route(scan::value(value, "a directed route")?),
            // A later release may say more.
            _ => {}
        }
    }
    let port = node.zip(number).map(|(node, number)| PortKey::new(node, number));
    Ok(Some(problem.maybe(node, Problem::at_node).maybe(port, Problem::at_port)))
}

fn kind(line: &mut Scanner<'_>) -> Result<ProblemKind, FormatError> {
    let word = line.word();
    let is = |name: &str| word.eq_ignore_ascii_case(name);
    if let Some(&(_, kind)) = PLAIN_KINDS.iter().find(|(name, _)| is(name)) {
        Ok(kind)
    } else if is(BAD_STATUS) {
        Ok(ProblemKind::BadStatus(Status::new(scan::hex(line.word(), "a status in hex")?)))
    } else if is(DUPLICATE_NODE_GUID) {
        Ok(ProblemKind::DuplicateNodeGuid(scan::guid(line.word())?))
    } else {
        Err(FormatError::expected("a kind of problem, such as no_answer", word))
    }
}

/// Adds the problems of a file once its nodes are there. Whoever deletes a node from the file
/// deletes its problems with it.
pub(super) fn add_to(builder: &mut FabricBuilder, problems: Vec<Problem>) {
    for problem in problems {
        if problem.node().is_none_or(|guid| builder.find(guid).is_some()) {
            builder.add_problem(problem);
        }
    }
}
