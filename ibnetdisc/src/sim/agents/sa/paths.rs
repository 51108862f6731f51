//! Paths and the broadcast group: on SL 0, in the default partition.

use ibmad::types::{Gid, Lid, PKey, Rate};
use ibmad::wire::Mtu;
use ibmad::wire::sa::{McMemberRecord, PathRate, PathRecord, SaStatus, Selector};

use super::question::{Found, MAX_RECORDS, Question};
use super::records::filled;
use crate::sim::state::{BROADCAST, PortId, Subnet, fitting};

/// IPoIB's group for the default partition.
const BROADCAST_GID: Gid = Gid::new(0xff12_401b_ffff_0000_0000_0000_ffff_ffff);
const BROADCAST_Q_KEY: u32 = 0x0b1b;
const LIFE_TIME: u8 = 18;
const RATE_10_GBPS: PathRate = PathRate::new(3);

impl Subnet {
    fn gid(&self, port: PortId) -> Gid {
        Gid::from_parts(self[port].info.gid_prefix(), self[port].guid)
    }

    /// A switch's port 0 has no link, and so no rate.
    fn rate(&self, port: PortId) -> Option<Rate> {
        self.peer(port)?;
        self.speeds(port).active()?.rate(self[port].info.link_width_active())
    }

    /// The ports at one end of the paths asked for, each with the LID to use.
    fn path_ends(
        &self,
        gid: Option<Gid>,
        lid: Option<Lid>,
    ) -> Result<Vec<(PortId, Lid)>, SaStatus> {
        let (end, failure) = match (gid, lid) {
            (None, None) => return Ok(self.managed_ports().collect()),
            (Some(gid), _) => {
                let mut ports = self.ports_of_port_guid(gid.guid()).iter().copied();
                (ports.find(|&port| self.gid(port) == gid), SaStatus::INVALID_GID)
            }
            (None, Some(lid)) => (self.owner(lid), SaStatus::NO_RECORDS),
        };
        let (port, base) = end.and_then(|port| self.managed(port)).ok_or(failure)?;
        let own = lid.filter(|&lid| self.owner(lid) == Some(port));
        Ok(vec![(port, own.unwrap_or(base))])
    }

    /// The MTU and rate are those of the two ends: the links between them are not walked.
    fn path(&self, (from, slid): (PortId, Lid), (to, dlid): (PortId, Lid)) -> Option<PathRecord> {
        let rate = self.rate(from).into_iter().chain(self.rate(to)).min();
        let mtu = self[from].info.mtu_cap().min(self[to].info.mtu_cap());
        let pkey = self.shared_pkey(from, to)?;
        (self.is_active(from) && self.is_active(to)).then(|| {
            filled(|path: &mut PathRecord| {
                path.set_sgid(self.gid(from));
                path.set_dgid(self.gid(to));
                path.set_slid(slid);
                path.set_dlid(dlid);
                path.set_reversible(true);
                path.set_pkey(pkey);
                fitting(|| {
                    path.set_mtu_selector(Selector::EXACTLY)?;
                    path.set_mtu(mtu)?;
                    path.set_rate_selector(Selector::EXACTLY)?;
                    path.set_rate(rate.and_then(PathRate::from_rate).unwrap_or(RATE_10_GBPS))?;
                    path.set_packet_life_time_selector(Selector::EXACTLY)?;
                    path.set_packet_life_time(LIFE_TIME)
                });
            })
        })
    }
}

/// Takes the comparisons that paths and groups have alike, and gives their joint test.
macro_rules! take_comparisons {
    ($question:ident, $record:ident) => {{
        let mtu = $question.take_comparison([$record::MTU_SELECTOR, $record::MTU], Mtu::new);
        let rate = $question.take_comparison([$record::RATE_SELECTOR, $record::RATE], |code| {
            PathRate::new(code).rate()
        });
        let life = [$record::PACKET_LIFE_TIME_SELECTOR, $record::PACKET_LIFE_TIME];
        let life = $question.take_comparison(life, u8::from);
        move |record: &$record| mtu(record) && rate(record) && life(record)
    }};
}

/// One path for each pair of ports.
pub(super) fn paths<'a>(
    subnet: &'a Subnet,
    question: &mut Question<PathRecord>,
) -> Found<'a, PathRecord> {
    let asked = question.template;
    // The LIDs stay in the question, for when one comes with the GID of another port.
    let slid = question.asks(PathRecord::SLID).then(|| asked.slid());
    let dlid = question.asks(PathRecord::DLID).then(|| asked.dlid());
    let sources = subnet.path_ends(question.take(PathRecord::SGID).then(|| asked.sgid()), slid)?;
    let targets = subnet.path_ends(question.take(PathRecord::DGID).then(|| asked.dgid()), dlid)?;
    // Every path is reversible, and serves any service and class.
    for field in [
        PathRecord::NUMB_PATH,
        PathRecord::REVERSIBLE,
        PathRecord::SERVICE_ID,
        PathRecord::QOS_CLASS,
    ] {
        question.take(field);
    }
    if sources.len().saturating_mul(targets.len()) > MAX_RECORDS {
        return Err(SaStatus::NO_RESOURCES);
    }
    let pairs = 0..sources.len() * targets.len();
    let path = move |pair: usize| {
        subnet.path(sources[pair / targets.len()], targets[pair % targets.len()])
    };
    let passes = take_comparisons!(question, PathRecord);
    Ok(Box::new(pairs.filter_map(path).filter(passes)))
}

/// Every host port is a full member of the broadcast group, unless a survey found other groups.
pub(super) fn memberships<'a>(
    subnet: &'a Subnet,
    question: &mut Question<McMemberRecord>,
) -> Found<'a, McMemberRecord> {
    const LINK_LOCAL: u8 = 2;
    const FULL_MEMBER: u8 = 1;
    let hosts = subnet.managed_ports().filter(|&(port, _)| subnet[port].number > 0);
    let members = match subnet.saved_members() {
        Some(saved) => {
            let port_of = |guid| subnet.ports_of_port_guid(guid).first().copied();
            Vec::from_iter(saved.filter_map(|(group, guid)| Some((group, port_of(guid)?))))
        }
        None => hosts.map(|(port, _)| (BROADCAST, port)).collect(),
    };
    let members = members.into_iter().map(|(group, port)| {
        filled(|member: &mut McMemberRecord| {
            // A survey keeps only the LID of a group, so the other GIDs are made from it.
            let offset = group.get().wrapping_sub(BROADCAST.get());
            member.set_mgid(Gid::new(BROADCAST_GID.get() - u128::from(offset)));
            member.set_mlid(group);
            member.set_port_gid(subnet.gid(port));
            member.set_q_key(BROADCAST_Q_KEY);
            member.set_pkey(PKey::DEFAULT);
            fitting(|| {
                member.set_mtu_selector(Selector::EXACTLY)?;
                member.set_mtu(Mtu::B2048)?;
                member.set_rate_selector(Selector::EXACTLY)?;
                member.set_rate(RATE_10_GBPS)?;
                member.set_packet_life_time_selector(Selector::EXACTLY)?;
                member.set_packet_life_time(LIFE_TIME)?;
                member.set_scope(LINK_LOCAL)?;
                member.set_join_state(FULL_MEMBER)
            });
        })
    });
    Ok(Box::new(members.filter(take_comparisons!(question, McMemberRecord))))
}
