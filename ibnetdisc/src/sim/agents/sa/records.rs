//! Records about nodes, ports and their tables. All queries are trusted, but see no key.

use ibmad::sa::Record;
use ibmad::types::{CapabilityMask, Lid};
use ibmad::wire::sa::*;
use ibmad::wire::smp::LinearForwardingTable;
use ibmad::wire::{Field, Key};

use super::question::{Found, Question};
use crate::sim::state::{PortId, Subnet, fitting};

/// A record that starts as zeros.
pub(super) fn filled<R: Default>(fill: impl FnOnce(&mut R)) -> R {
    let mut record = R::default();
    fill(&mut record);
    record
}

impl Subnet {
    /// The end ports that the manager can reach, with their base LIDs.
    pub(super) fn managed_ports(&self) -> impl Iterator<Item = (PortId, Lid)> {
        self.end_ports().filter_map(|port| self.managed(port))
    }

    pub(super) fn managed(&self, port: PortId) -> Option<(PortId, Lid)> {
        let lid = self.lid(port)?;
        (self.destination(self.master()?.port, lid) == Some(port)).then_some((port, lid))
    }

    /// The ports that an end port's LID stands for: on a switch all, and else its planes.
    fn ports_at(&self, end: PortId) -> impl Iterator<Item = PortId> {
        let node = self[end].node;
        let is_plane = move |port: PortId| {
            self[port].guid == self[end].guid && self.lid(port) == self.lid(end)
        };
        let others = self.physical_ports(node).filter(move |&port| port != end);
        std::iter::once(end)
            .chain(others.filter(move |&port| self.is_switch(node) || is_plane(port)))
    }
}

/// The records that `of` makes for each end port, or for the one that owns the LID asked for.
fn by_lid<'a, R: Record, I: IntoIterator<Item = R> + 'a>(
    subnet: &'a Subnet,
    question: &mut Question<R>,
    field: Field<R>,
    of: impl Fn(PortId, Lid) -> I + 'a,
) -> Found<'a, R> {
    let of = move |(port, lid)| of(port, lid);
    Ok(match question.take_number(field) {
        None => Box::new(subnet.managed_ports().flat_map(of)),
        Some(lid) => {
            let port = subnet.owner(Lid::new(lid as u16)).and_then(|port| subnet.managed(port));
            Box::new(port.into_iter().flat_map(of))
        }
    })
}

pub(super) fn nodes<'a>(
    subnet: &'a Subnet,
    question: &mut Question<NodeRecord>,
) -> Found<'a, NodeRecord> {
    let record = |port, lid| {
        filled(|record: &mut NodeRecord| {
            record.set_lid(lid);
            record.set_node_info(&subnet.node_info(port));
            record.set_node_description(subnet[subnet[port].node].description.node_string());
        })
    };
    let asked = question.template;
    let candidates = if question.asks(NodeRecord::LID) {
        None
    } else if question.asks(NodeRecord::PORT_GUID) {
        Some(subnet.ports_of_port_guid(asked.node_info().port_guid()))
    } else if question.asks(NodeRecord::NODE_GUID) {
        Some(subnet.ports_of_node_guid(asked.node_info().node_guid()))
    } else if question.asks(NodeRecord::NODE_DESCRIPTION) {
        Some(subnet.ports_described_as(asked.node_description()))
    } else {
        None
    };
    let Some(candidates) = candidates else {
        return by_lid(subnet, question, NodeRecord::LID, move |port, lid| [record(port, lid)]);
    };
    let managed = candidates.iter().filter_map(|&port| subnet.managed(port));
    Ok(Box::new(managed.map(move |(port, lid)| record(port, lid))))
}

pub(super) fn ports<'a>(
    subnet: &'a Subnet,
    question: &mut Question<PortInfoRecord>,
) -> Found<'a, PortInfoRecord> {
    const MATCH_SET_BITS_ONLY: u32 = 1 << 31;
    let by_bits = question.modifier & MATCH_SET_BITS_ONLY != 0
        && question.take(PortInfoRecord::CAPABILITY_MASK);
    let wanted = if by_bits {
        question.template.port_info().capability_mask()
    } else {
        CapabilityMask::empty()
    };
    question.take(PortInfoRecord::OPTIONS);
    by_lid(subnet, question, PortInfoRecord::LID, move |end, lid| {
        let capable = move |port: &PortId| subnet[*port].info.capability_mask().contains(wanted);
        subnet.ports_at(end).filter(capable).map(move |port| {
            let mut info = subnet[port].info;
            info.set_m_key(Key::default());
            filled(|record: &mut PortInfoRecord| {
                record.set_lid(lid);
                record.set_port_num(subnet[port].number);
                record.set_port_info(&info);
            })
        })
    })
}

pub(super) fn switches<'a>(
    subnet: &'a Subnet,
    question: &mut Question<SwitchInfoRecord>,
) -> Found<'a, SwitchInfoRecord> {
    by_lid(subnet, question, SwitchInfoRecord::LID, |port, lid| {
        let info = subnet.switch_info(subnet[port].node)?;
        Some(filled(|record: &mut SwitchInfoRecord| {
            record.set_lid(lid);
            record.set_switch_info(&info);
        }))
    })
}

pub(super) fn managers<'a>(
    subnet: &'a Subnet,
    question: &mut Question<SmInfoRecord>,
) -> Found<'a, SmInfoRecord> {
    by_lid(subnet, question, SmInfoRecord::LID, |port, lid| {
        let info = subnet.sm_info(subnet.manager_at(port)?);
        Some(filled(|record: &mut SmInfoRecord| {
            record.set_lid(lid);
            record.set_guid(info.guid());
            record.set_act_count(info.act_count());
            fitting(|| {
                record.set_priority(info.priority()).and(record.set_sm_state(info.sm_state()))
            });
        }))
    })
}

pub(super) fn links<'a>(
    subnet: &'a Subnet,
    question: &mut Question<LinkRecord>,
) -> Found<'a, LinkRecord> {
    by_lid(subnet, question, LinkRecord::FROM_LID, move |end, lid| {
        subnet.ports_at(end).filter_map(move |port| {
            let peer = subnet.peer(port)?;
            let peer_lid = subnet.lid(peer)?;
            Some(filled(|record: &mut LinkRecord| {
                record.set_from_lid(lid);
                record.set_from_port(subnet[port].number);
                record.set_to_lid(peer_lid);
                record.set_to_port(subnet[peer].number);
            }))
        })
    })
}

pub(super) fn guids<'a>(
    subnet: &'a Subnet,
    question: &mut Question<GuidInfoRecord>,
) -> Found<'a, GuidInfoRecord> {
    by_lid(subnet, question, GuidInfoRecord::LID, |port, lid| {
        [filled(|record: &mut GuidInfoRecord| {
            record.set_lid(lid);
            record.set_guid0(subnet[port].guid);
        })]
    })
}

pub(super) fn pkeys<'a>(
    subnet: &'a Subnet,
    question: &mut Question<PKeyTableRecord>,
) -> Found<'a, PKeyTableRecord> {
    by_lid(subnet, question, PKeyTableRecord::LID, move |end, lid| {
        subnet.ports_at(end).flat_map(move |port| {
            let number = subnet[port].number;
            (0..=u16::MAX).map_while(move |block| {
                let table = subnet.block(end, u32::from(number) << 16 | u32::from(block)).ok()?;
                Some(filled(|record: &mut PKeyTableRecord| {
                    record.set_lid(lid);
                    record.set_port_num(number);
                    record.set_block_num(block);
                    record.set_table(&table);
                }))
            })
        })
    })
}

pub(super) fn lanes<'a>(
    subnet: &'a Subnet,
    question: &mut Question<SlToVlRecord>,
) -> Found<'a, SlToVlRecord> {
    by_lid(subnet, question, SlToVlRecord::LID, move |end, lid| {
        let numbers = move || subnet.ports_at(end).map(|port| subnet[port].number);
        let pairs = numbers().flat_map(move |output| numbers().map(move |input| (input, output)));
        pairs.filter_map(move |(input, output)| {
            let modifier = u32::from_be_bytes([0, 0, input, output]);
            let table = subnet.sl_to_vl(end, modifier).ok()?;
            Some(filled(|record: &mut SlToVlRecord| {
                record.set_lid(lid);
                record.set_input_port_num(input);
                record.set_output_port_num(output);
                record.set_table(&table);
            }))
        })
    })
}

pub(super) fn arbitration<'a>(
    subnet: &'a Subnet,
    question: &mut Question<VlArbitrationRecord>,
) -> Found<'a, VlArbitrationRecord> {
    by_lid(subnet, question, VlArbitrationRecord::LID, move |end, lid| {
        let blocks =
            subnet.ports_at(end).flat_map(|port| [1, 3].map(|block| (subnet[port].number, block)));
        blocks.filter_map(move |(number, block)| {
            let modifier = u32::from_be_bytes([0, block, 0, number]);
            let table = subnet.block(end, modifier).ok()?;
            Some(filled(|record: &mut VlArbitrationRecord| {
                record.set_lid(lid);
                record.set_port_num(number);
                record.set_block_num(block);
                record.set_table(&table);
            }))
        })
    })
}

pub(super) fn linear_forwarding<'a>(
    subnet: &'a Subnet,
    question: &mut Question<LinearForwardingRecord>,
) -> Found<'a, LinearForwardingRecord> {
    by_lid(subnet, question, LinearForwardingRecord::LID, move |end, lid| {
        (0..=LinearForwardingTable::block_of(subnet.top_lid())).map_while(move |block| {
            let table = subnet.linear_block(subnet[end].node, block.into()).ok()?;
            Some(filled(|record: &mut LinearForwardingRecord| {
                record.set_lid(lid);
                record.set_block_num(block);
                record.set_table(&table);
            }))
        })
    })
}

pub(super) fn multicast_forwarding<'a>(
    subnet: &'a Subnet,
    question: &mut Question<MulticastForwardingRecord>,
) -> Found<'a, MulticastForwardingRecord> {
    by_lid(subnet, question, MulticastForwardingRecord::LID, move |end, lid| {
        (0..16).map_while(move |position: u8| {
            let table = subnet.block(end, u32::from(position) << 28).ok()?;
            Some(filled(|record: &mut MulticastForwardingRecord| {
                record.set_lid(lid);
                fitting(|| record.set_position(position));
                record.set_table(&table);
            }))
        })
    })
}
