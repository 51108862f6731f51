//! The flags that say how to read a destination.

use std::sync::OnceLock;

use anyhow::{Context, bail, ensure};
use ibmad::sa::Resolve;
use ibmad::types::{Gid, Guid, Lid, ParseError, parse_integer};
use ibmad::wire::{Address, DrPath};
use ibmad::{Client, ErrorKind};
use ibnetdisc::format::NameMap;
use ibnetdisc::names::{Directory, NamedNode, host_and_adapter};

use super::Names;
use crate::app::warn;

const HEADING: &str = "Address options";

/// `-D`, `-L`, `-G` and `-s`. Of the first three, the last one given counts.
///
/// A tool that needs a letter for itself frees it with
/// `#[command(mut_arg("by_route", |arg| arg.short(None)))]`.
#[derive(Clone, Debug, Default, clap::Args)]
#[command(about = None, long_about = None)]
pub struct Addressing {
    /// The address is a directed route, such as 0,1,7
    #[arg(short = 'D', long = "Direct", help_heading = HEADING)]
    #[arg(overrides_with_all = ["by_lid", "by_guid"])]
    pub by_route: bool,
    /// The address is a LID. With none of these flags it may also be a GID or a node's name
    #[arg(short = 'L', long = "Lid", overrides_with = "by_guid", help_heading = HEADING)]
    pub by_lid: bool,
    /// The address is a port GUID
    #[arg(short = 'G', long = "Guid", help_heading = HEADING)]
    pub by_guid: bool,
    /// Ask the SA at this LID
    #[arg(short = 's', long = "sm_port", value_name = "LID", help_heading = HEADING)]
    #[arg(value_parser = unicast_lid)]
    pub sm_lid: Option<Lid>,
    #[arg(skip)]
    directory: OnceLock<Directory>,
}

/// `-K`.
#[derive(Clone, Copy, Debug, Default, clap::Args)]
#[command(about = None, long_about = None)]
pub struct ShowKeys {
    /// Show keys in the output
    #[arg(short = 'K', long = "show_keys")]
    pub show_keys: bool,
}

impl Addressing {
    /// The address that `text` stands for. A GUID, a GID or a name is looked up at the SA.
    pub fn resolve(&self, client: &mut Client, text: &str) -> anyhow::Result<Address> {
        self.resolve_with(client, text, None, Directory::find_one)
    }

    /// As [`resolve`](Self::resolve), with this map in place of the site's.
    pub fn resolve_named(
        &self,
        client: &mut Client,
        text: &str,
        names: &NameMap,
    ) -> anyhow::Result<Address> {
        self.resolve_with(client, text, Some(names), Directory::find_one)
    }

    /// The end of a path. A host stands for its adapter that is called like that of the `other`
    /// end, or else for its first.
    pub fn resolve_end(
        &self,
        client: &mut Client,
        [text, other]: [&str; 2],
        names: &NameMap,
    ) -> anyhow::Result<Address> {
        self.resolve_with(client, text, Some(names), |directory, name| {
            let fits = directory.find(name)?;
            let Some(chosen) = adapter_like(&fits, other) else { return directory.find_one(name) };
            warn(format_args!("{name} has {} adapters; using {chosen}", fits.len()));
            Ok(chosen)
        })
    }

    fn resolve_with(
        &self,
        client: &mut Client,
        text: &str,
        names: Option<&NameMap>,
        choose: impl for<'d> FnOnce(&'d Directory, &str) -> Result<&'d NamedNode, ibmad::Error>,
    ) -> anyhow::Result<Address> {
        let look_up = || {
            if let Some(address) = self.look_up(client, text.trim())? {
                return anyhow::Ok(address);
            }
            let node = choose(self.directory(client, names)?, text.trim())?;
            let guid = node.port_guid().with_context(|| format!("{node} has no LID"))?;
            Ok(client.run(Resolve::guid(guid).at(self.sa()))?)
        };
        look_up().with_context(|| format!("cannot resolve \"{text}\""))
    }

    /// It is read once, as it has every node.
    fn directory(
        &self,
        client: &mut Client,
        names: Option<&NameMap>,
    ) -> anyhow::Result<&Directory> {
        if let Some(directory) = self.directory.get() {
            return Ok(directory);
        }
        let names = names.map_or_else(|| Names::default().load(), |names| Ok(names.clone()))?;
        let directory = client.run(Directory::get(self.sa(), &names))?;
        Ok(self.directory.get_or_init(|| directory))
    }

    /// Where the SA is asked.
    pub fn sa(&self) -> Address {
        self.sm_lid.map_or(Address::SUBNET_MANAGER, Address::from)
    }

    /// `None` for a name that is not the exact description of one node.
    fn look_up(&self, client: &mut Client, text: &str) -> anyhow::Result<Option<Address>> {
        ensure!(!text.is_empty(), "the address is empty");
        let resolve = if self.by_route {
            return Ok(Some(text.parse::<DrPath>()?.into()));
        } else if self.by_guid {
            Resolve::guid(parse_guid(text)?)
        } else if self.by_lid {
            return Ok(Some(unicast_lid(text)?.into()));
        } else if let Ok(gid) = text.parse::<Gid>() {
            Resolve::gid(gid)
        } else if let Ok(lid) = unicast_lid(text) {
            return Ok(Some(lid.into()));
        } else if text.parse::<DrPath>().is_ok() && text.contains(',') {
            bail!("a directed route needs -D");
        } else if parse_integer::<u64>(text).is_ok() {
            bail!("{NOT_A_LID}; a GUID needs -G");
        } else {
            let is_inexact = |kind| matches!(kind, ErrorKind::NotFound | ErrorKind::InvalidRequest);
            return match client.run(Resolve::name(text).at(self.sa())) {
                Err(error) if is_inexact(error.kind()) => Ok(None),
                found => Ok(Some(found?)),
            };
        };
        Ok(Some(client.run(resolve.at(self.sa()))?))
    }
}

/// If these are several adapters of one host, the one that has the adapter's name in `other`, or
/// else the first. Two with one name are in two hosts.
fn adapter_like<'d>(nodes: &[&'d NamedNode], other: &str) -> Option<&'d NamedNode> {
    let hosts: Vec<_> = nodes.iter().map(|node| node.host()).collect::<Option<_>>()?;
    let is_one_host = hosts
        .windows(2)
        .all(|two| two[0].key() == two[1].key() && two[0].adapter() != two[1].adapter());
    let wanted = host_and_adapter(other).and_then(|(_, adapter)| adapter).unwrap_or_default();
    let like = hosts
        .iter()
        .position(|host| host.adapter().is_some_and(|it| it.eq_ignore_ascii_case(wanted)));
    (is_one_host && nodes.len() > 1).then(|| nodes[like.unwrap_or(0)])
}

const NOT_A_LID: ParseError = ParseError::expected("a LID from 1 to 49151");

fn unicast_lid(text: &str) -> Result<Lid, ParseError> {
    text.parse().ok().filter(|lid: &Lid| lid.is_unicast()).ok_or(NOT_A_LID)
}

/// A GUID in any of its hex forms or, as the C tools also take it, in decimal.
pub fn parse_guid(text: &str) -> Result<Guid, ParseError> {
    let decimal = text.parse().ok().filter(|_| !text.starts_with('0'));
    decimal.map_or_else(|| text.parse(), |number| Ok(Guid::new(number)))
}
