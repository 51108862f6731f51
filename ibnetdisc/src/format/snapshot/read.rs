use ibmad::types::Text;
use serde::Deserialize;
use serde_json::value::RawValue;

use super::schema::{NodeObject, PortObject, PortRef, ProblemObject, Route};
use super::{FORMAT, VERSION};
use crate::fabric::{NodeId, NodeMut, PortMut};
use crate::format::maybe::Maybe;
use crate::format::{Error, ErrorKind, file};
use crate::{Fabric, FabricBuilder};

/// Nodes stay text until their turn, which bounds memory and gives each error a line.
#[derive(Deserialize)]
struct Document<'a> {
    format: Option<String>,
    version: Option<u32>,
    origin: Option<&'a RawValue>,
    origin_route: Option<&'a RawValue>,
    #[serde(borrow)]
    nodes: Option<Vec<&'a RawValue>>,
    problems: Option<Vec<&'a RawValue>>,
}

/// Reads a snapshot. Prompts and warnings before and after it are passed over.
pub fn parse(text: &str) -> Result<Fabric, Error> {
    let source = Source(text);
    let document = source.document()?;
    let (nodes, problems) = (document.nodes.unwrap_or_default(), document.problems);
    if nodes.is_empty() {
        return Err(Error::no_nodes());
    }

    let mut assembly = Assembly::default();
    let mut cables = Vec::new();
    for raw in nodes {
        let node: NodeObject = source.object(raw)?;
        let id = assembly.add_node(&node).map_err(source.blame(raw))?;
        let peers = node.ports.iter().filter_map(|port| Some((port.number, port.peer?)));
        cables.extend(peers.map(|(number, peer)| (raw, (id, number), peer)));
    }
    for (raw, near, far) in cables {
        let far = assembly.resolve(far).map_err(source.blame(raw))?;
        assembly.builder.link(near, far).map_err(Error::from).map_err(source.blame(raw))?;
    }
    if let Some(raw) = document.origin {
        assembly.set_origin(source.object(raw)?).map_err(source.blame(raw))?;
    }
    if let Some(raw) = document.origin_route {
        assembly.builder.set_origin_route(source.object::<Route>(raw)?.0);
    }
    for raw in problems.unwrap_or_default() {
        assembly.builder.add_problem(source.object::<ProblemObject>(raw)?.into());
    }
    Ok(assembly.builder.build())
}

/// The whole text, to find the line of any part of it.
#[derive(Clone, Copy)]
struct Source<'a>(&'a str);

impl<'a> Source<'a> {
    fn document(self) -> Result<Document<'a>, Error> {
        let opening = |text| file::lines(text).find(|(_, line)| crate::format::opens_json(line));
        let json = &self.0[self.offset(opening(self.0).ok_or_else(Error::no_nodes)?.1)..];
        let mut stream = serde_json::Deserializer::from_str(json).into_iter::<Document<'a>>();
        let document = stream.next().ok_or_else(Error::no_nodes)?;
        let document = document.map_err(|error| self.json_error(json, &error))?;
        if let Some((_, second)) = opening(&json[stream.byte_offset()..]) {
            let error = Error::invalid("a second snapshot starts here: keep only one");
            return Err(error.at_line(self.line(second)));
        }
        match (document.format.as_deref(), document.version) {
            (Some(FORMAT), Some(VERSION)) => Ok(document),
            (Some(FORMAT), Some(version)) => {
                let cause = format!("the snapshot is of version {version}, not {VERSION}");
                Err(Error::new(ErrorKind::Unsupported, cause))
            }
            _ => Err(Error::invalid("this JSON is no snapshot: `ibnetdiscover --json` writes one")),
        }
    }

    fn object<T: Deserialize<'a>>(self, raw: &'a RawValue) -> Result<T, Error> {
        serde_json::from_str(raw.get()).map_err(|error| self.json_error(raw.get(), &error))
    }

    fn blame(self, raw: &RawValue) -> impl FnOnce(Error) -> Error {
        move |error| error.at_line(self.line(raw.get()))
    }

    fn json_error(self, part: &str, error: &serde_json::Error) -> Error {
        // The position in serde's message counts from the start of `part`.
        let message = error.to_string();
        let cause = message.rsplit_once(" at line ").map_or(&*message, |(cause, _)| cause);
        Error::invalid(cause).at_line(self.line(part) + error.line().saturating_sub(1))
    }

    fn offset(self, part: &str) -> usize {
        part.as_ptr().addr() - self.0.as_ptr().addr()
    }

    fn line(self, part: &str) -> usize {
        1 + self.0[..self.offset(part)].matches('\n').count()
    }
}

#[derive(Default)]
struct Assembly {
    builder: FabricBuilder,
    nodes: Vec<NodeId>,
}

impl Assembly {
    fn add_node(&mut self, node: &NodeObject) -> Result<NodeId, Error> {
        let stated = (node.guid, node.node_type, node.port_count);
        let id = match node.node_info.as_ref().map(|hex| &hex.0) {
            None => self.builder.add_node(node.guid, node.node_type, node.port_count)?,
            Some(info) if stated == (info.node_guid(), info.node_type(), info.num_ports()) => {
                self.builder.add_node_info(info)?
            }
            Some(_) => return Err(Error::invalid("the node disagrees with its `node_info`")),
        };
        self.nodes.push(id);
        let exact = node.description_hex.as_ref().map(hex::decode).transpose();
        let exact = exact.map_err(|_| Error::invalid("`description_hex` is not hex"))?;
        let description = exact.as_deref().or(node.description.as_deref().map(str::as_bytes));
        self.builder
            .node_mut(id)
            .maybe(description.map(Text::new), NodeMut::description)
            .maybe(node.system_image_guid, NodeMut::system_image_guid)
            .maybe(node.vendor_id, NodeMut::vendor_id)
            .maybe(node.device_id, NodeMut::device_id)
            .maybe(node.enhanced_port0, NodeMut::enhanced_port0)
            .maybe(node.switch_info.as_ref().map(|hex| &hex.0), NodeMut::switch_info);
        node.ports.iter().try_for_each(|port| self.add_port(id, port))?;
        Ok(id)
    }

    fn add_port(&mut self, node: NodeId, port: &PortObject) -> Result<(), Error> {
        if let Some(lmc @ 8..) = port.lmc {
            return Err(Error::expected("an LMC from 0 to 7", &lmc.to_string()));
        }
        self.builder
            .port_mut(node, port.number)?
            .maybe(port.guid, PortMut::guid)
            .maybe(port.lid, PortMut::lid)
            .maybe(port.lmc, PortMut::lmc)
            .maybe(port.state, PortMut::state)
            .maybe(port.phys_state, PortMut::phys_state)
            .maybe(port.width, PortMut::width)
            .maybe(port.speed, PortMut::speed)
            .maybe(port.port_info.as_ref().map(|hex| &hex.0), PortMut::port_info)
            .maybe(port.mlnx_ext_port_info.as_ref().map(|hex| &hex.0), PortMut::mlnx_ext_port_info);
        Ok(())
    }

    fn resolve(&self, port: PortRef) -> Result<(NodeId, u8), Error> {
        let node = match port.index {
            Some(index) => self.nodes.get(index).copied(),
            None => self.builder.find(port.node),
        };
        let node = node.filter(|&node| self.builder.node(node).guid() == port.node);
        let missing = || Error::invalid(format_args!("node {} is not in `nodes`", port.node));
        Ok((node.ok_or_else(missing)?, port.port))
    }

    fn set_origin(&mut self, port: PortRef) -> Result<(), Error> {
        let (node, number) = self.resolve(port)?;
        Ok(self.builder.set_origin(node, number)?)
    }
}
