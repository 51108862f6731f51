//! Each tool's flags. A module has one `Args`, and one line in [`commands`].

pub mod dump_fts;
pub mod ibaddr;
pub mod ibcollect;
pub mod ibdiscover;
pub mod ibexporter;
pub mod ibhealth;
pub mod iblinkinfo;
pub mod ibnetdiscover;
pub mod ibping;
pub mod ibportstate;
pub mod ibqueryerrors;
pub mod ibroute;
pub mod ibstat;
pub mod ibstatus;
pub mod ibtracert;
pub mod nodes;
pub mod opapaquery;
pub mod perfquery;
pub mod saquery;
pub mod sminfo;
pub mod smpdump;
pub mod smpquery;

use crate::app::command;

/// The command line of every tool, for manual pages and completions.
pub fn commands() -> Vec<clap::Command> {
    vec![
        command::<dump_fts::Args>(),
        command::<ibaddr::Args>(),
        command::<ibcollect::Args>(),
        command::<ibdiscover::Args>(),
        command::<ibexporter::Args>(),
        command::<ibhealth::Args>(),
        command::<iblinkinfo::Args>(),
        command::<ibnetdiscover::Args>(),
        command::<ibping::Args>(),
        command::<ibportstate::Args>(),
        command::<ibqueryerrors::Args>(),
        command::<ibroute::Args>(),
        command::<ibstat::Args>(),
        command::<ibstatus::Args>(),
        command::<ibtracert::Args>(),
        command::<nodes::Hosts>(),
        command::<nodes::Nodes>(),
        command::<nodes::Routers>(),
        command::<nodes::Switches>(),
        command::<opapaquery::Args>(),
        command::<perfquery::Args>(),
        command::<saquery::Args>(),
        command::<sminfo::Args>(),
        command::<smpdump::Args>(),
        command::<smpquery::Args>(),
    ]
}
