//! The cables of topology text by the names of their ends, for text that lacks GUIDs.

use foldhash::{HashMap, HashMapExt};

use super::line::Id;
use super::records::Records;
use crate::format::FormatError;
use crate::types::{LinkSpeed, LinkWidth};

/// One port line.
pub(crate) struct Listed {
    pub(crate) line: usize,
    /// Each end's device and port.
    pub(crate) ends: [(String, u8); 2],
    pub(crate) width: Option<LinkWidth>,
    pub(crate) speed: Option<LinkSpeed>,
}

/// A device goes by its GUID, or else by a description that no other has, or else by its id.
pub(crate) fn cables(text: &str) -> Result<Vec<Listed>, FormatError> {
    let mut records = Records::default();
    records.take(text)?;
    records.close()?;
    let (mut by_id, mut uses) = (HashMap::new(), HashMap::new());
    for record in &records.nodes {
        by_id.insert(record.header.id, record);
        *uses.entry(record.header.comment.description).or_insert(0) += 1;
    }
    let name = |id| match (id, by_id.get(&id)) {
        (Id::Guid(_, guid), _) => guid.to_string(),
        (Id::Name(id), None) => records.words[id].to_owned(),
        (Id::Name(id), Some(record)) => {
            let description = record.header.comment.description;
            let own = &records.words[description.filter(|_| uses[&description] == 1).unwrap_or(id)];
            record.settings.node_guid.map_or_else(|| own.to_owned(), |guid| guid.to_string())
        }
    };
    let listed = records.cables.iter().map(|record| {
        let (near, cable) = (records.nodes[record.node as usize].header.id, &record.cable);
        let ends = [(name(near), cable.number), (name(cable.peer), cable.peer_number)];
        Listed {
            line: record.line as usize,
            ends,
            width: cable.comment.width,
            speed: cable.comment.speed,
        }
    });
    Ok(listed.collect())
}
