//! Queries the subnet administrator.

pub mod args;
pub mod sa;
pub mod screen;

use std::collections::HashMap;
use std::process::ExitCode;

pub use self::args::Args;
use self::args::{Kind, Subject};
use self::sa::{BAD_ARGUMENT, BAD_USAGE, Sa};
use self::screen::{Group, HOSTS_HEADING, ManagerPort, Member, NodeFact, Report};
use crate::app::{self, ExitStatus, Stdout};
use crate::flags::read_key;
use anyhow::Context;
use ibmad::Config;
use ibmad::types::{CapabilityMask, Gid, NodeType};
use ibmad::wire::sa::*;

/// In the second capability mask of the SA.
const REPORTS_MULTICAST_TOP: u32 = 1 << 3;
/// The most paths that a query can ask for between two ports.
const ALL_PATHS: u8 = 0x7f;

/// Runs the tool on this command line.
pub fn main(words: app::Words) -> ExitCode {
    app::main(words, run)
}

fn run(args: Args, out: &mut Stdout) -> anyhow::Result<()> {
    let subject = args.subject().exit_status(BAD_USAGE)?;
    app::pass_over(args.spare(subject), args.common.sim == Some(None))?;
    let key = args.smkey.as_deref().map(|text| read_key("SM_Key", text)).transpose()?;
    let client = args.common.connect_with(|config| key.into_iter().fold(config, Config::sa_key))?;
    let names = args.names.load()?;
    let mut sa = Sa::new(client, names.clone());
    let mut report = Report::new(out, &names, args.keys.show_keys, args.common.json);
    match subject {
        Subject::Records(kind, words) => records(&args, kind, words, &mut sa, &mut report)?,
        Subject::NodesNamed(name) => report.show(sa.nodes_named(name)?)?,
        Subject::Lids(name, most) => {
            report.show(sa.nodes_named(name)?.iter().take(most).map(NodeFact::Lid))?;
        }
        Subject::Guids(name) => report.show(sa.nodes_named(name)?.iter().map(NodeFact::Guid))?,
        Subject::NameOfLid(lid) => {
            report.show(sa.table(NodeRecord::query().lid(lid))?.iter().map(NodeFact::Name))?;
        }
        Subject::NameOfGuid(guid) => {
            report
                .show(sa.table(NodeRecord::query().port_guid(guid))?.iter().map(NodeFact::Name))?;
        }
        Subject::Hosts => {
            let hosts = sa.table(NodeRecord::query().node_type(NodeType::CA))?;
            report.section("records", HOSTS_HEADING, hosts.iter().map(NodeFact::Listed))?;
        }
        Subject::ManagerPorts => {
            for (key, heading, wanted) in [
                ("is_sm", "IsSM ports\n", CapabilityMask::IS_SM),
                ("is_sm_disabled", "\nIsSMdisabled ports\n", CapabilityMask::SM_DISABLED),
            ] {
                let ports = sa.table(PortInfoRecord::query().with_capabilities(wanted))?;
                report.section(key, heading, ports.iter().map(ManagerPort))?;
            }
        }
        Subject::Groups => report.show(sa.table(McMemberRecord::query())?.iter().map(Group))?,
        Subject::Members(group) => {
            let members = sa.table(McMemberRecord::query())?;
            let members =
                members.iter().filter(|member| group.is_none_or(|lid| lid == member.mlid()));
            let nodes = sa.table(NodeRecord::query())?;
            let nodes: HashMap<_, _> = nodes.iter().map(|node| (node.port_guid(), node)).collect();
            report.show(members.map(|record| {
                let node = nodes.get(&record.port_gid().guid()).copied();
                Member { record, node, brief: group.is_some() }
            }))?;
        }
    }
    Ok(report.finish(sa.is_complete())?)
}

fn records(
    args: &Args,
    kind: Kind,
    words: &[String],
    sa: &mut Sa,
    report: &mut Report<'_, Stdout>,
) -> anyhow::Result<()> {
    /// Shows the records whose fields match the parts of each word.
    macro_rules! located {
        ($record:ident: $([$($field:ident),*]),*) => {
            report.show(&sa.located($record::query(), words, &[$(&[$($record::$field),*]),*])?)
        };
    }
    Ok(match kind {
        Kind::ClassPortInfo => report.show([sa.class_port_info()?]),
        Kind::Node => located!(NodeRecord: [LID]),
        Kind::PortInfo => located!(PortInfoRecord: [LID, PORT_NUM, OPTIONS]),
        Kind::SlToVl => located!(SlToVlRecord: [LID, INPUT_PORT_NUM, OUTPUT_PORT_NUM]),
        Kind::PKeyTable => located!(PKeyTableRecord: [LID, PORT_NUM, BLOCK_NUM]),
        Kind::VlArbitration => located!(VlArbitrationRecord: [LID, PORT_NUM, BLOCK_NUM]),
        Kind::Link => located!(LinkRecord: [FROM_LID, FROM_PORT], [TO_LID, TO_PORT]),
        Kind::LinearForwarding => located!(LinearForwardingRecord: [LID, BLOCK_NUM]),
        Kind::MulticastForwarding => {
            located!(MulticastForwardingRecord: [LID, POSITION, BLOCK_NUM])
        }
        Kind::GuidInfo => located!(GuidInfoRecord: [LID, BLOCK_NUM]),
        Kind::SmInfo => located!(SmInfoRecord: [LID]),
        Kind::SwitchInfo => {
            let capabilities = sa.class_port_info()?.capability_mask2();
            report.screen.has_multicast_top = capabilities & REPORTS_MULTICAST_TOP != 0;
            located!(SwitchInfoRecord: [LID])
        }
        Kind::Service => report.show(&sa.table(ServiceRecord::query())?),
        Kind::McMember => report.show(&sa.table(args.filters.memberships()?)?),
        Kind::InformInfo => {
            let mut query = InformInfoRecord::query();
            if let Some(word) = words.first() {
                let gid = word.parse::<Gid>().with_context(|| format!("bad subscriber \"{word}\""));
                query = query.subscriber_gid(gid.exit_status(BAD_ARGUMENT)?);
            }
            report.show(&sa.table(query)?)
        }
        Kind::Path => {
            let mut query = PathRecord::query();
            if let Some((source, destination)) = args.sgid_to_dgid {
                query = query.sgid(source).dgid(destination).numb_path(ALL_PATHS);
            }
            if let Some((source, destination)) = &args.src_to_dst {
                query = sa.narrow(query.numb_path(ALL_PATHS), source, &[PathRecord::SLID])?;
                query = sa.narrow(query, destination, &[PathRecord::DLID])?;
            }
            report.show(&sa.table(args.filters.paths(query)?)?)
        }
    }?)
}
