//! The vocabulary of changes.

use std::time::Duration;

use ibmad::types::{Counter, Guid, Lid, LinkSpeed, LinkWidth, PKey, Rate};
use ibmad::wire::Key;
use ibmad::wire::register::{Ber, FirmwareVersion};
use ibmad::{Error, ErrorKind};

use super::state::{FANS, Subnet, fitting};
use crate::PortKey;

/// Something that happens to a simulated subnet. A node is named by its GUID.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Change {
    /// Pulls the cable out of a port. Both ends go down, and count that in LinkDownedCounter.
    Cut(PortKey),
    /// Undoes a `Cut`, `Degrade`, `BitErrors`, `Light` or `Heat`, from either end: the link trains
    /// to its best.
    Restore(PortKey),
    /// Puts back every cable that was cut.
    RestoreAll,
    /// Makes a link run at this width and speed, whatever its ends have enabled.
    Degrade(PortKey, LinkWidth, LinkSpeed),
    /// Switches a node off, which takes its links down.
    PowerOff(Guid),
    /// Switches a node on again, with its counters at zero.
    PowerOn(Guid),
    /// Hangs a node's agents. Its links stay up, and a switch still forwards by LID.
    Silence(Guid),
    /// Makes a node take this long for each MAD. It serves one at a time, and the rest queue.
    Slow(Guid, Duration),
    /// Undoes a `Silence` and a `Slow`.
    Revive(Guid),
    /// Sets a count. A register too narrow for it reads as all ones.
    SetCounter(PortKey, Counter, u64),
    /// Lets a counter grow by so much each second while the link is up; 0 stops it.
    Grow(PortKey, Counter, u64),
    /// Lets a port send packets of 4 KiB at this rate, which the other end receives.
    Traffic(PortKey, Rate),
    /// Plants a congestion tree: eight far adapters send all that they can to this adapter's port,
    /// which takes only this rate. The ports on their routes count that traffic, and wait for the
    /// rest of the time. At its link's rate the port is merely full, and 0 ends the tree.
    Congest(PortKey, Rate),
    /// Gives a node another `Tick` in PortSamplesControl than the 7 of a Quantum switch. Older
    /// devices count PortXmitWait in longer ticks. A later `Congest` counts in these.
    Tick(Guid, u8),
    /// Gives a port another base LID, with all its planes. On a switch, that is port 0.
    MoveLid(PortKey, Lid),
    /// Gives each of two ports the LID of the other.
    SwapLids(PortKey, PortKey),
    /// Gives a node an M_Key and protection bits. Without the key, no Set is answered; at 1 a Get
    /// does not show the key, and at 2 or 3 it is not answered either. Key 0 ends the protection.
    Protect(Guid, Key, u8),
    /// Gives the M_Key of a node a lease of so many seconds, or with 0 none. A wrong key starts it
    /// and the right one ends it. If it runs out, the protection drops to 0.
    Lease(Guid, u16),
    /// Makes an end port a full or a limited member of a partition, in place of what it was there.
    /// As under a subnet manager, its switch port gets the key too.
    Join(PortKey, PKey),
    /// Takes an end port and its switch port out of a partition.
    Leave(PortKey, PKey),
    /// Whether a switch's port checks the P_Keys of packets, as those with a host on them do at
    /// first.
    Enforce(PortKey, bool),
    /// Whether SMPs can travel by LID anywhere in the subnet. On XDR fabrics they may not.
    LidRoutedSmps(bool),
    /// Gives a port's receiver this symbol error rate, as if since the link came up. The effective
    /// rate is 100 times that, and lane 2 has the raw errors. [`Ber::NO_ERRORS`] stops the counts,
    /// and leaves them. Only registers show it.
    BitErrors(PortKey, Ber),
    /// Gives a port's receiver a raw, an effective and a symbol rate from now on, or from the start
    /// if no bit errors have been read yet. The raw rate stays at least that of a sound link, about
    /// 5e-9.
    ErrorRates(PortKey, [Ber; 3]),
    /// Lets lane 2 of a port receive so many microwatts of light. The module's limits are 126 and 3,981.
    Light(PortKey, u16),
    /// Gives the module in a port so many degrees Celsius. Its limits are -10 and 80.
    Heat(PortKey, i8),
    /// Gives the chip of a node so many degrees Celsius. Its limit is 105.
    ChipHeat(Guid, i8),
    /// Lets a fan of a switch, from 1 to 12, turn at so many rpm. Its limits are 3,000 and 25,000.
    Fan(Guid, u8, u16),
    /// Whether supply 0 or 1 of a switch gives power. The switch runs on either way.
    Supply(Guid, u8, bool),
    /// Gives a switch adaptive routing for the service levels in this mask, so 0 turns it off. Only
    /// switches from Quantum on tell of it, and packets still follow the tables.
    AdaptiveRouting(Guid, u16),
    /// Has the firmware of such a switch mark a port as unhealthy, with the code of
    /// [a reason](ibmad::wire::adaptive::UnhealthyReason). 1 takes the mark away, as `Restore` does.
    Unhealthy(PortKey, u8),
    /// Gives a node another version of its firmware.
    Firmware(Guid, FirmwareVersion),
    /// Whether a node answers reads of registers, if its model has any. GeneralInfo stays.
    Registers(Guid, bool),
    /// Lets a node ignore MADs of NVIDIA's vendor class that lack this key. Key 0 ends that.
    VendorKey(Guid, Key),
}

impl Change {
    /// Whether the subnet has the nodes and ports that this names.
    pub(super) fn check(self, subnet: &Subnet) -> Result<(), Error> {
        match self {
            Self::Cut(port)
            | Self::Restore(port)
            | Self::Degrade(port, ..)
            | Self::SetCounter(port, ..)
            | Self::Grow(port, ..)
            | Self::Traffic(port, _)
            | Self::Congest(port, _)
            | Self::BitErrors(port, _)
            | Self::ErrorRates(port, _)
            | Self::Light(port, _)
            | Self::Heat(port, _)
            | Self::Unhealthy(port, _)
            | Self::Join(port, _)
            | Self::Leave(port, _)
            | Self::Enforce(port, _)
            | Self::MoveLid(port, _) => subnet.find_port(port).map(drop),
            Self::SwapLids(one, other) => {
                subnet.find_port(one).and(subnet.find_port(other)).map(drop)
            }
            Self::PowerOff(node)
            | Self::PowerOn(node)
            | Self::Silence(node)
            | Self::Slow(node, _)
            | Self::Revive(node)
            | Self::ChipHeat(node, _)
            | Self::Firmware(node, _)
            | Self::Tick(node, _)
            | Self::Registers(node, _)
            | Self::VendorKey(node, _)
            | Self::Lease(node, _)
            | Self::Protect(node, ..) => subnet.find_node(node).map(drop),
            Self::Fan(node, fan, _) => {
                part_of_switch(subnet, node, FANS.contains(&fan), "fans 1 to 12")
            }
            Self::Supply(node, supply, _) => {
                part_of_switch(subnet, node, supply < 2, "supplies 0 and 1")
            }
            Self::AdaptiveRouting(node, _) => {
                part_of_switch(subnet, node, true, "adaptive routing")
            }
            Self::RestoreAll | Self::LidRoutedSmps(_) => Ok(()),
        }
    }

    /// Changes nothing if it fails.
    pub(super) fn make(self, subnet: &mut Subnet) -> Result<(), Error> {
        match self {
            Self::Cut(port) => subnet.cut(subnet.find_link(port)?),
            Self::Restore(port) => {
                subnet.plug_in(subnet.find_port(port)?);
                let port = subnet.find_link(port)?;
                subnet.ends(port).for_each(|end| subnet.mend(end));
                subnet.train(port);
            }
            Self::RestoreAll => subnet.plug_in_all(),
            Self::Degrade(port, width, speed) => {
                let port = subnet.find_link(port)?;
                subnet.ends(port).for_each(|end| subnet.change_rate(end, width, speed));
            }
            Self::PowerOff(node) => subnet.power_off(subnet.find_node(node)?),
            Self::PowerOn(node) => subnet.power_on(subnet.find_node(node)?),
            Self::Silence(node) => subnet.node_mut(node)?.silent = true,
            Self::Slow(node, time) => subnet.node_mut(node)?.service_time = Some(time.min(DAY)),
            Self::Revive(node) => {
                let node = subnet.node_mut(node)?;
                (node.silent, node.service_time) = (false, None);
            }
            Self::SetCounter(port, counter, value) => {
                subnet.counts_mut(subnet.find_port(port)?).insert(counter, value);
            }
            Self::Grow(port, counter, per_second) => {
                subnet.set_growth(subnet.find_port(port)?, counter, per_second);
            }
            Self::Traffic(port, rate) => subnet.set_traffic(subnet.find_link(port)?, rate),
            Self::Congest(port, rate) => {
                let mut ends = subnet.ends(subnet.find_link(port)?);
                let Some(adapter) = ends.find(|&end| !subnet.is_switch(subnet[end].node)) else {
                    let message = format!("{port} leads to no adapter that could be slow");
                    return Err(Error::new(ErrorKind::InvalidRequest, message));
                };
                subnet.congest(adapter, rate);
            }
            Self::MoveLid(port, lid) => subnet.move_lid(subnet.find_port(port)?, lid),
            Self::SwapLids(one, other) => {
                let (one, other) = (subnet.find_port(one)?, subnet.find_port(other)?);
                let lids = [other, one].map(|port| subnet[subnet.end_port(port)].info.lid());
                subnet.move_lid(one, lids[0]);
                subnet.move_lid(other, lids[1]);
            }
            Self::Protect(node, key, level) => protect(subnet, node, key, level)?,
            Self::Lease(node, seconds) => {
                for port in subnet.physical_ports(subnet.find_node(node)?) {
                    let port = subnet.end_port(port);
                    subnet[port].info.set_m_key_lease_period(seconds);
                }
            }
            Self::Join(port, key) => {
                subnet.set_pkey(subnet.find_port(port)?, key.partition(), key)?
            }
            Self::Leave(port, key) => {
                subnet.set_pkey(subnet.find_port(port)?, key.partition(), PKey::new(0))?
            }
            Self::Enforce(port, is_on) => subnet.enforce(subnet.find_port(port)?, is_on),
            Self::LidRoutedSmps(work) => subnet.drops_lid_routed_smps = !work,
            Self::BitErrors(port, rate) => subnet.set_bit_errors(subnet.find_link(port)?, rate),
            Self::ErrorRates(port, rates) => subnet.set_error_rates(subnet.find_link(port)?, rates),
            Self::Light(port, microwatts) => {
                subnet.receiver_mut(subnet.find_link(port)?).microwatts = Some(microwatts);
            }
            Self::Heat(port, celsius) => {
                subnet.receiver_mut(subnet.find_link(port)?).celsius = Some(celsius);
            }
            Self::ChipHeat(node, celsius) => {
                subnet.chip_mut(subnet.find_node(node)?).celsius = Some(celsius);
            }
            Self::Fan(node, fan, rpm) => {
                self.check(subnet)?;
                subnet.set_fan_rpm(subnet.find_node(node)?, fan, rpm);
            }
            Self::Supply(node, supply, is_on) => {
                self.check(subnet)?;
                subnet.chip_mut(subnet.find_node(node)?).is_supply_off[usize::from(supply)] =
                    !is_on;
            }
            Self::AdaptiveRouting(node, levels) => {
                self.check(subnet)?;
                subnet.chip_mut(subnet.find_node(node)?).adaptive_levels = Some(levels);
            }
            Self::Unhealthy(port, code) => {
                subnet.receiver_mut(subnet.find_port(port)?).unhealthy = Some(code);
            }
            Self::Firmware(node, version) => {
                subnet.chip_mut(subnet.find_node(node)?).firmware = Some(version);
            }
            Self::Tick(node, tick) => subnet.node_mut(node)?.tick = tick,
            Self::Registers(node, has) => {
                subnet.chip_mut(subnet.find_node(node)?).lacks_registers = !has
            }
            Self::VendorKey(node, key) => subnet.chip_mut(subnet.find_node(node)?).vendor_key = key,
        }
        Ok(())
    }
}

/// Longer than any timeout, and short enough for a queue of such MADs to fit a clock.
const DAY: Duration = Duration::from_secs(24 * 60 * 60);

/// Refuses a node that is no switch, and a part that no switch has.
fn part_of_switch(subnet: &Subnet, guid: Guid, is_there: bool, parts: &str) -> Result<(), Error> {
    let node = subnet.find_node(guid)?;
    let message = match (subnet.is_switch(node), is_there) {
        (true, true) => return Ok(()),
        (true, false) => format!("a simulated switch has only {parts}"),
        (false, _) => format!("only a switch has {parts}, and {guid} is none"),
    };
    Err(Error::new(ErrorKind::NotFound, message))
}

fn protect(subnet: &mut Subnet, node: Guid, key: Key, level: u8) -> Result<(), Error> {
    if level > 3 {
        let message = format!("the protection of an M_Key goes from 0 to 3, not to {level}");
        return Err(Error::new(ErrorKind::InvalidRequest, message));
    }
    for port in subnet.physical_ports(subnet.find_node(node)?) {
        let port = subnet.end_port(port);
        subnet[port].info.set_m_key(key);
        subnet.end_lease(port);
        fitting(|| subnet[port].info.set_m_key_protect_bits(level));
    }
    Ok(())
}
