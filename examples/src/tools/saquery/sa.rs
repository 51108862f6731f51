//! SA queries as a tool makes them: from typed words, with the C tool's exit statuses.

use ibmad::sa::{Query, Record, Table};
use ibmad::types::Lid;
use ibmad::wire::sa::NodeRecord;
use ibmad::wire::{Address, Class, ClassPortInfo, Field};
use ibmad::{Client, ErrorKind};
use ibnetdisc::format::NameMap;
use ibnetdisc::names::Directory;

use super::args::{Location, matching};
use crate::app::{ExitStatus, warn};

/// The exit status of a command line that makes no sense.
pub const BAD_USAGE: u8 = 2;
/// EINVAL.
pub const BAD_ARGUMENT: u8 = 22;
/// EIO.
const REFUSED: u8 = 5;
/// ENONET.
const NO_SUCH_NODE: u8 = 64;
/// ETIMEDOUT.
const TIMED_OUT: u8 = 110;

/// A client that remembers whether every table arrived whole.
#[derive(Debug)]
pub struct Sa {
    client: Client,
    names: NameMap,
    complete: bool,
}

impl Sa {
    /// Asks through `client`, and also knows nodes by `names`.
    pub fn new(client: Client, names: NameMap) -> Self {
        Self { client, names, complete: true }
    }

    /// Whether no table so far was cut short.
    pub fn is_complete(&self) -> bool {
        self.complete
    }

    /// What the SA supports.
    pub fn class_port_info(&mut self) -> anyhow::Result<ClassPortInfo> {
        let get = ClassPortInfo::get_for(Class::SUBNET_ADMIN, Address::SUBNET_MANAGER);
        with_status(self.client.run(get))
    }

    /// Runs a query, and warns if its table was cut short.
    pub fn table<R: Record>(&mut self, query: Query<R>) -> anyhow::Result<Table<R>> {
        let table = with_status(self.client.run(query.allow_partial()))?;
        if !table.is_complete() {
            self.complete = false;
            warn(format_args!(
                "the {} table was cut short after {} of its records",
                R::NAME,
                table.len()
            ));
        }
        Ok(table)
    }

    /// Runs a query that each word narrows by its own list of fields.
    pub fn located<R: Record>(
        &mut self,
        mut query: Query<R>,
        words: &[String],
        fields: &[&[Field<R>]],
    ) -> anyhow::Result<Table<R>> {
        for (word, fields) in words.iter().zip(fields) {
            query = self.narrow(query, word, fields)?;
        }
        self.table(query)
    }

    /// Narrows a query by a word such as `11/5`, whose parts are these fields.
    pub fn narrow<R: Record>(
        &mut self,
        query: Query<R>,
        word: &str,
        fields: &[Field<R>],
    ) -> anyhow::Result<Query<R>> {
        let place = Location::parse(word).exit_status(BAD_ARGUMENT)?;
        let lid = place.name.map(|name| self.lid_of(name)).transpose()?.or(place.lid);
        let values = [lid.map(|lid| lid.get().into())].into_iter().chain(place.numbers);
        Ok(matching(query, fields.iter().copied().zip(values)))
    }

    /// The ports of the nodes that have `name` as their description or in the map, or else as a
    /// short name.
    pub fn nodes_named(&mut self, name: &str) -> anyhow::Result<Vec<NodeRecord>> {
        let mut ports = self.described_as(name)?;
        if ports.is_empty() {
            for node in self.directory()?.find(name).unwrap_or_default() {
                ports.extend(self.table(NodeRecord::query().node_guid(node.guid()))?.iter());
            }
        }
        Ok(ports)
    }

    fn directory(&mut self) -> anyhow::Result<Directory> {
        with_status(self.client.run(Directory::get(Address::SUBNET_MANAGER, &self.names)))
    }

    fn described_as(&mut self, name: &str) -> anyhow::Result<Vec<NodeRecord>> {
        let query = NodeRecord::query();
        let query = if self.names.is_empty() { query.description(name) } else { query };
        let table = self.table(query)?;
        let is_named = |node: &&NodeRecord| {
            node.description() == name
                || self.names.get(node.node_guid()).is_some_and(|mapped| mapped == name)
        };
        Ok(table.iter().filter(is_named).copied().collect())
    }

    fn lid_of(&mut self, name: &str) -> anyhow::Result<Lid> {
        // The directory fetches all nodes, so it is left for short names and for those that several share.
        if let [first, rest @ ..] = &self.described_as(name)?[..]
            && rest.iter().all(|port| port.node_guid() == first.node_guid())
        {
            return Ok(first.lid());
        }
        let lid = self.directory()?.find_one(name).exit_status(NO_SUCH_NODE)?.lid();
        lid.ok_or_else(|| anyhow::anyhow!("{name} has no LID")).exit_status(NO_SUCH_NODE)
    }
}

fn with_status<T>(result: Result<T, ibmad::Error>) -> anyhow::Result<T> {
    match result.as_ref().map_err(ibmad::Error::kind) {
        Err(ErrorKind::Timeout) => result.exit_status(TIMED_OUT),
        Err(ErrorKind::InvalidRequest) => result.exit_status(BAD_ARGUMENT),
        Err(ErrorKind::Status | ErrorKind::NotFound | ErrorKind::InvalidReply) => {
            result.exit_status(REFUSED)
        }
        _ => Ok(result?),
    }
}
