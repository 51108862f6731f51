//! Which register and port a read means, and the registers of links and devices.

use ibmad::types::{LinkSpeed, PhysState};
use ibmad::wire::Layout;
use ibmad::wire::register::*;

use super::model::{self, Cage, Model};
use super::sensors::{self, mask_words};
use super::{counters, module, saved};
use crate::sim::state::{Counts, FANS, NodeId, PortId, Subnet, fitting};

pub(super) enum Fault {
    NoRegister,
    BadParameter,
}

/// The register `id`, as the start of it in `index` selects it.
pub(super) fn read(
    subnet: &mut Subnet,
    entry: PortId,
    id: u16,
    index: &[u8],
) -> Result<Vec<u8>, Fault> {
    let node = subnet[entry].node;
    let word = |at: usize| u32::from_be_bytes([0, 1, 2, 3].map(|byte| index[at + byte]));
    // All registers of ports have the port's number in the same place, but not its plane.
    let (first, second) = (word(0), word(4));
    let port = |subnet: &Subnet, plane: u32| port(subnet, entry, first, plane & 0xf);
    let is_switch = subnet.is_switch(node);
    if let Some(register) = saved::of_node(subnet, node, id, index)? {
        return Ok(register);
    }
    Ok(match id {
        Mgir::ID => mgir(subnet, node).bytes().to_vec(),
        Mtmp::ID => answer(index, 4, |it| sensors::temperature(subnet, node, it))?,
        Mcam::ID => filled(index, 4, |it| sensors::offers(is_switch, it)),
        Msgi::ID if is_switch => filled(index, 0, |it| sensors::label(subnet, node, it)),
        Mfcr::ID if is_switch => filled(index, 0, |it| sensors::fans(FANS, it)),
        Mfsm::ID if is_switch => answer(index, 4, |it| sensors::fan_speed(subnet, node, it))?,
        Mfsl::ID if is_switch => answer(index, 4, sensors::fan_limits)?,
        Fore::ID if is_switch => filled(index, 0, |it| sensors::fan_flags(subnet, node, it)),
        Mtcap::ID if is_switch => filled(index, 0, sensors::thermometers),
        Mtwe::ID if is_switch => filled(index, 0, |it| sensors::heat_flags(subnet, node, it)),
        Msps::ID if is_switch => filled(index, 0, |it| sensors::supplies(subnet, node, it)),
        Pcam::ID => filled(index, 4, capabilities),
        Plib::ID if is_switch => {
            let number = subnet[port(subnet, 0)?].number;
            filled(index, 4, |it: &mut Plib| fitting(|| it.set_ib_port(number.into())))
        }
        Pllp::ID if is_switch => {
            let cage = Cage::of(subnet, port(subnet, 0)?);
            filled(index, 4, |it| label(&cage, it))
        }
        Pmlp::ID => {
            let port = port(subnet, first >> 8)?;
            filled(index, 4, |it| lane_map(subnet, port, it))
        }
        Ppbmp::ID => match saved::of_port(subnet, port(subnet, 0)?)? {
            Some(then) => filled(index, 4, |it| saved::limits(then, it)),
            None => answer(index, 4, counters::limits)?,
        },
        Pphcr::ID => {
            let port = port(subnet, first >> 4)?;
            filled(index, 8, |it| counters::bins(fec(subnet, port), it))
        }
        PddrOperational::ID => {
            let port = port(subnet, first >> 8)?;
            // Once the link has gone down here, the model knows better why than a survey did.
            let is_undisturbed = subnet.receiver(port).last_down.is_none();
            match (second & 0xff, saved::of_port(subnet, port)) {
                (0, _) => filled(index, 8, |it| operational(subnet, port, it)),
                (_, Err(fault)) => return Err(fault),
                (1, Ok(Some(then))) if is_undisturbed => {
                    filled(index, 8, |it| saved::advice(then, it))
                }
                (1, _) => filled(index, 8, |it| advice(subnet, port, it)),
                // A link that was up had a cable, so its module was not read.
                (3, Ok(Some(then))) if then.is_up && then.module.is_none() => {
                    return Err(Fault::NoRegister);
                }
                (3, Ok(Some(then))) => filled(index, 8, |it| saved::module(subnet, port, then, it)),
                (3, _) => filled(index, 8, |it| module::describe(subnet, port, it)),
                (6, Ok(Some(then))) if is_undisturbed => {
                    filled(index, 8, |it| saved::last_down(then, it))
                }
                (6, _) => filled(index, 8, |it| last_down(subnet, port, it)),
                _ => return Err(Fault::BadParameter),
            }
        }
        PpcntPhysical::ID => {
            let port = port(subnet, second >> 8)?;
            if saved::of_port(subnet, port)?.is_some_and(|then| then.is_up && then.errors.is_none())
            {
                return Err(Fault::NoRegister);
            }
            let errors = counters::Errors::of(subnet, port);
            let group = match first & 0x3f {
                0x12 => filled(index, 8, |it| errors.physical(it)),
                0x16 => filled(index, 8, |it| errors.statistics(it)),
                0x22 => filled(index, 8, |it| errors.retransmission(it)),
                0x23 => filled(index, 8, |it| errors.histogram(it)),
                _ => return Err(Fault::BadParameter),
            };
            subnet.physical.was_read = true;
            if second >> 31 == 1 {
                subnet.receiver_mut(port).counts = Counts::default();
            }
            group
        }
        _ => return Err(Fault::NoRegister),
    })
}

/// As `filled`, where `fill` may refuse the index.
fn answer<R: Register>(
    index: &[u8],
    echoed: usize,
    fill: impl FnOnce(&mut R) -> Option<()>,
) -> Result<Vec<u8>, Fault> {
    let mut outcome = None;
    let bytes = filled(index, echoed, |register| outcome = fill(register));
    outcome.map(|()| bytes).ok_or(Fault::BadParameter)
}

/// A register that repeats the first `echoed` bytes of the request.
pub(super) fn filled<R: Register>(
    index: &[u8],
    echoed: usize,
    fill: impl FnOnce(&mut R),
) -> Vec<u8> {
    let mut register = R::default();
    register.bytes_mut()[..echoed].copy_from_slice(&index[..echoed]);
    fill(&mut register);
    register.bytes().to_vec()
}

fn port(subnet: &Subnet, entry: PortId, word: u32, plane: u32) -> Result<PortId, Fault> {
    let (node, number) = (subnet[entry].node, (word >> 16 & 0xff | word >> 4 & 0x300) as u16);
    let port = match word >> 14 & 3 {
        0 => model::by_local_number(subnet, node, number),
        1 => u8::try_from(number).ok().filter(|&n| n > 0).and_then(|n| subnet.port(node, n)),
        _ => None,
    };
    let port = match plane {
        0 => port,
        _ if subnet.is_switch(node) => None,
        _ => port.and_then(|port| subnet.planes(port).nth(plane as usize - 1)),
    };
    port.ok_or(Fault::BadParameter)
}

pub(super) fn mgir(subnet: &Subnet, node: NodeId) -> Mgir {
    let (model, device) = (Model::of(subnet, node), subnet[node].info.device_id());
    let version = subnet.chip(node).firmware.unwrap_or(model.firmware);
    let mut info = Mgir::default();
    info.set_device_id(device);
    info.set_uptime(subnet.uptime(node).as_secs().try_into().unwrap_or(u32::MAX));
    info.set_year(0x2024);
    info.set_month(0x03);
    info.set_day(0x18);
    fitting(|| Mgir::PSID_BYTES.set_bytes(&mut info, format!("SIM_{device:09X}").as_bytes()));
    if !model.has_registers {
        info.set_major(version.major as u8);
        info.set_minor(version.minor as u8);
        info.set_sub_minor(version.sub_minor as u8);
    }
    info.set_extended_major(version.major);
    info.set_extended_minor(version.minor);
    info.set_extended_sub_minor(version.sub_minor);
    saved::firmware(subnet, node, &mut info);
    info
}

fn capabilities(masks: &mut Pcam) {
    if masks.access_reg_group() == 0 {
        let pages = [PddrModule::ID, PpcntPhysical::ID, Pphcr::ID, Ppbmp::ID];
        let all = pages.into_iter().chain([Plib::ID, Pllp::ID, Pmlp::ID, Pcam::ID]);
        masks.set_port_access_reg_cap_mask(mask_words(all.map(|id| id - 0x5000)));
    }
    if masks.feature_group() == 0 {
        let named = (0..128).filter(|&bit| Feature::new(bit).name().is_some());
        masks.set_feature_cap_mask(mask_words(named.map(u16::from)));
    }
}

fn label(cage: &Cage, label: &mut Pllp) {
    fitting(|| {
        label.set_label_port(cage.number.into())?;
        label.set_ipil_stat(cage.half.is_some().into())?;
        label.set_ipil_num(cage.half.map_or(0, |half| half + 1))
    });
}

fn lane_map(subnet: &Subnet, port: PortId, map: &mut Pmlp) {
    let cage = Cage::of(subnet, port);
    let first = cage.half.unwrap_or(0) * 4;
    let each = |value: &dyn Fn(u8) -> u8| {
        [0, 1, 2, 3, 4, 5, 6, 7].map(|n| if n < 4 { value(n) } else { 0 })
    };
    map.set_width(4);
    map.set_module(each(&|_| cage.number - 1));
    fitting(|| map.set_tx_lane(each(&|lane| first + lane)));
}

fn speed(subnet: &Subnet, port: PortId) -> Option<LinkSpeed> {
    subnet.peer(port).and_then(|_| subnet.speeds(port).active())
}

pub(super) fn fec(subnet: &Subnet, port: PortId) -> FecMode {
    let speed = speed(subnet, port);
    if let Some(fec) =
        subnet.saved_port(port).filter(|then| then.speed == speed).and_then(|then| then.fec)
    {
        return fec;
    }
    match speed {
        Some(LinkSpeed::XDR) => FecMode::RS_546_QUAD_PLR,
        Some(LinkSpeed::NDR) => FecMode::RS_272_PLR,
        Some(LinkSpeed::HDR) => FecMode::RS_271_PLR,
        Some(LinkSpeed::EDR) => FecMode::RS_271,
        _ => FecMode::NONE,
    }
}

fn is_disabled(subnet: &Subnet, port: PortId) -> bool {
    subnet[port].info.port_physical_state() == PhysState::DISABLED
}

fn operational(subnet: &Subnet, port: PortId, page: &mut PddrOperational) {
    fitting(|| page.set_proto_active(1));
    let Some(speed) = speed(subnet, port) else {
        let is_disabled = is_disabled(subnet, port);
        return page.set_phy_mngr_fsm_state(if is_disabled {
            PhyState::DISABLED
        } else {
            PhyState::POLLING
        });
    };
    page.set_phy_mngr_fsm_state(PhyState::ACTIVE);
    page.set_link_width_active(model::lanes(subnet, port).0 as u16);
    page.set_fec_mode_active(fec(subnet, port));
    for bit in 0..16 {
        page.set_link_speed_active(1 << bit);
        if page.speed() == Some(speed) {
            break;
        }
    }
}

fn advice(subnet: &Subnet, port: PortId, page: &mut PddrTroubleshooting) {
    let (code, text) = match subnet[port].cable {
        None => (1024, "No cable is plugged in."),
        Some(_) if is_disabled(subnet, port) => (1, "The port was disabled by a command."),
        Some(_) if subnet.peer(port).is_none() => (57, "No signal comes from the other end."),
        Some(_) if subnet.receiver(port).counts.symbol_errors >= 1.0 => (15, "The signal is poor."),
        Some(_) => (0, "Nothing is wrong."),
    };
    page.set_monitor_opcode(code);
    fitting(|| PddrTroubleshooting::STATUS_MESSAGE.set_bytes(page, text.as_bytes()));
}

fn last_down(subnet: &Subnet, port: PortId, page: &mut PddrLinkDown) {
    let Some((own, other)) = subnet.receiver(port).last_down else { return };
    let is_others = matches!(own, DownReason::PEER_DISABLED | DownReason::PEER_RESET);
    page.set_local_reason_opcode(own);
    page.set_remote_reason_opcode(other);
    page.set_e2e_reason_opcode(if is_others { 100 + other.get() } else { own.get() });
    fitting(|| {
        page.set_down_intent(1)?;
        page.set_down_blame(if is_others { Blame::REMOTE } else { Blame::LOCAL })
    });
}
