//! Each tool's flags. A module has one `Args`, and one line in [`commands`].

pub mod dump_fts;
pub mod ibaddr;
pub mod ibcollect;
pub mod ibdiscover;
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

/// The command line of every tool, for manual pages and completions.
pub fn commands() -> Vec<clap::Command> {
    vec![
        // In alphabetical order, as `crate::app::command::<NAME::Args>(),`.
        crate::app::command::<ibdiscover::Args>(),
        crate::app::command::<ibcollect::Args>(),
        crate::app::command::<nodes::Hosts>(),
        crate::app::command::<dump_fts::Args>(),
        crate::app::command::<iblinkinfo::Args>(),
        crate::app::command::<ibnetdiscover::Args>(),
        crate::app::command::<ibroute::Args>(),
        crate::app::command::<ibstat::Args>(),
        crate::app::command::<ibstatus::Args>(),
        crate::app::command::<ibtracert::Args>(),
        crate::app::command::<nodes::Nodes>(),
        crate::app::command::<nodes::Routers>(),
        crate::app::command::<nodes::Switches>(),
        crate::app::command::<ibqueryerrors::Args>(),
        crate::app::command::<ibaddr::Args>(),
        crate::app::command::<ibping::Args>(),
        crate::app::command::<ibportstate::Args>(),
        crate::app::command::<ibstat::Args>(),
        crate::app::command::<ibstatus::Args>(),
        crate::app::command::<opapaquery::Args>(),
        crate::app::command::<perfquery::Args>(),
        crate::app::command::<saquery::Args>(),
        crate::app::command::<sminfo::Args>(),
        crate::app::command::<smpdump::Args>(),
        crate::app::command::<smpquery::Args>(),
    ]
}
