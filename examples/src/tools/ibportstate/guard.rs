//! Weighs the disabling of a switch's port before it is done.

use anyhow::{Context, Result, bail};
use ibmad::Client;
use ibmad::agent::PortStatus;
use ibmad::types::{NodeType, PortState};
use ibnetdisc::impact::{Impact, Outage};
use ibnetdisc::names::NameMap;
use ibnetdisc::structure::Structure;
use ibnetdisc::{Discovery, PortKey};

use crate::app;
use crate::flags::Common;
use crate::show::impact::summary;

const FORCE: &str = "--force does it all the same";

/// Refuses to take the last way to a switch, and says what the loss of another trunk costs.
pub(super) fn check(common: &Common, client: &mut Client, port: &PortStatus) -> Result<()> {
    let is_switch = |port: &PortStatus| port.agent().node_info().node_type() == NodeType::SWITCH;
    if !is_switch(port) || port.info().port_state() == PortState::DOWN {
        return Ok(());
    }
    // Another host's cable is the way to no switch, and is not worth a discovery.
    let own_lid = client.local_port().lid;
    if let Ok(Some(peer)) = client.run(port.peer())
        && !is_switch(&peer)
        && own_lid.is_some_and(|own| peer.info().lid() != own)
    {
        return Ok(());
    }

    let unknown = || format!("not disabled, since it may be the last way to a switch; {FORCE}");
    let discovery = common.discovery(Discovery::new().both_ends(false))?;
    let fabric = client.run(app::with_progress("discovering", discovery)).with_context(unknown)?;
    let key = PortKey::new(port.agent().node_info().node_guid(), port.number());
    let found = fabric.port(key).context("discovery did not find it").with_context(unknown)?;
    // Nothing that answers is behind it.
    let Some(link) = found.link() else { return Ok(()) };

    let impact = Impact::of(&Structure::of(&fabric), &Outage::new().without(link));
    if let [nearest, others @ ..] = impact.out_of_reach() {
        let mut lost = NameMap::new().short_name(*nearest).to_string();
        if !others.is_empty() {
            lost += &format!(" and {} more switches", others.len());
        }
        let outcome = match impact.out_of_reach().contains(&found.node()) {
            true => "no MAD could enable it again".to_owned(),
            false => summary(&impact),
        };
        bail!("not disabled: it is the last way to {lost}, and {outcome}; {FORCE}");
    }
    app::print(format_args!("without this link, {}", summary(&impact)));
    Ok(())
}
