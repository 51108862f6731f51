//! The section PORTS, which has most of each port's PortInfo. Its column MKey is never read.

use ibmad::types::{CapabilityMask, Guid, Lid, LinkWidth, PhysState, PortState};
use ibmad::wire::Field;
use ibmad::wire::smp::PortInfo;

use super::sections::{Header, Row, RowReader};
use super::{Database, fill};
use crate::PortKey;
use crate::fabric::PortMut;
use crate::format::FormatError;

/// Without one of these, the zeros in a PortInfo would pass for facts that checks go by.
const NEEDED: [(&str, Field<PortInfo>); 5] = [
    ("PortState", PortInfo::PORT_STATE),
    ("PortPhyState", PortInfo::PORT_PHYSICAL_STATE),
    ("LinkWidthActv", PortInfo::LINK_WIDTH_ACTIVE),
    ("LinkWidthSup", PortInfo::LINK_WIDTH_SUPPORTED),
    ("LinkWidthEn", PortInfo::LINK_WIDTH_ENABLED),
];
/// These are needed too, except on the outer ports of a switch.
const ADDRESS: [(&str, Field<PortInfo>); 3] =
    [("LID", PortInfo::LID), ("LMC", PortInfo::LMC), ("CapMsk", PortInfo::CAPABILITY_MASK)];
const OTHERS: [(&str, Field<PortInfo>); 35] = [
    ("GIDPrfx", PortInfo::GID_PREFIX),
    ("MSMLID", PortInfo::MASTER_SM_LID),
    ("M_KeyLeasePeriod", PortInfo::M_KEY_LEASE_PERIOD),
    ("DiagCode", PortInfo::DIAG_CODE),
    ("LocalPortNum", PortInfo::LOCAL_PORT_NUM),
    ("MKeyProtBits", PortInfo::M_KEY_PROTECT_BITS),
    ("LinkDownDefState", PortInfo::LINK_DOWN_DEFAULT_STATE),
    ("VLArbHighCap", PortInfo::VL_ARBITRATION_HIGH_CAP),
    ("VLArbLowCap", PortInfo::VL_ARBITRATION_LOW_CAP),
    ("VLHighLimit", PortInfo::VL_HIGH_LIMIT),
    ("InitType", PortInfo::INIT_TYPE),
    ("InitTypeReply", PortInfo::INIT_TYPE_REPLY),
    ("VLCap", PortInfo::VL_CAP),
    ("MSMSL", PortInfo::MASTER_SM_SL),
    ("NMTU", PortInfo::NEIGHBOR_MTU),
    ("MTUCap", PortInfo::MTU_CAP),
    ("FilterRawOutb", PortInfo::FILTER_RAW_OUTBOUND),
    ("FilterRawInb", PortInfo::FILTER_RAW_INBOUND),
    ("PartEnfOutb", PortInfo::PARTITION_ENFORCEMENT_OUTBOUND),
    ("PartEnfInb", PortInfo::PARTITION_ENFORCEMENT_INBOUND),
    ("OpVLs", PortInfo::OPERATIONAL_VLS),
    ("HoQLife", PortInfo::HOQ_LIFE),
    ("VLStallCnt", PortInfo::VL_STALL_COUNT),
    ("PKeyViolations", PortInfo::PKEY_VIOLATIONS),
    ("MKeyViolations", PortInfo::M_KEY_VIOLATIONS),
    ("QKeyViolations", PortInfo::Q_KEY_VIOLATIONS),
    ("SubnTmo", PortInfo::SUBNET_TIMEOUT),
    ("ClientReregister", PortInfo::CLIENT_REREGISTER),
    ("GUIDCap", PortInfo::GUID_CAP),
    ("MaxCreditHint", PortInfo::MAX_CREDIT_HINT),
    ("OverrunErrs", PortInfo::OVERRUN_ERRORS),
    ("LocalPhyError", PortInfo::LOCAL_PHY_ERRORS),
    ("RespTimeValue", PortInfo::RESP_TIME_VALUE),
    ("LinkRoundTripLatency", PortInfo::LINK_ROUND_TRIP_LATENCY),
    ("CapMsk2", PortInfo::CAPABILITY_MASK2),
];
/// Each column has the classic speeds in its low byte, and the extended ones in the next.
const SPEEDS: [(&str, Field<PortInfo>, Field<PortInfo>); 3] = [
    ("LinkSpeedActv", PortInfo::LINK_SPEED_ACTIVE, PortInfo::LINK_SPEED_EXT_ACTIVE),
    ("LinkSpeedSup", PortInfo::LINK_SPEED_SUPPORTED, PortInfo::LINK_SPEED_EXT_SUPPORTED),
    ("LinkSpeedEn", PortInfo::LINK_SPEED_ENABLED, PortInfo::LINK_SPEED_EXT_ENABLED),
];
/// The bits of SDR to QDR, and of FDR to NDR. How FDR10 and XDR show is not known.
const KNOWN_SPEEDS: u32 = 0x0f07;

pub(super) struct PortRow {
    pub(super) line: usize,
    pub(super) key: PortKey,
    guid: Option<Guid>,
    lid: Option<Lid>,
    info: PortInfo,
    has_needed: bool,
    has_address: bool,
}

pub(super) fn section(header: &Header) -> Result<RowReader<Database>, FormatError> {
    let (node, number) = (header.required("NodeGuid")?, header.required("PortNum")?);
    let (guid, lid) = (header.optional("PortGuid"), header.optional("LID"));
    let find = |(name, field)| (header.optional(name), field);
    let (needed, address, others) = (NEEDED.map(find), ADDRESS.map(find), OTHERS.map(find));
    let speeds = SPEEDS.map(|(name, classic, extended)| (header.optional(name), classic, extended));

    Ok(Box::new(move |database, row: &Row| {
        let mut info = PortInfo::default();
        let mut has_needed = fill(&mut info, &needed, row)?;
        let has_address = fill(&mut info, &address, row)?;
        fill(&mut info, &others, row)?;
        for (column, classic, extended) in speeds {
            let Some(mut bits) = row.number::<u32>(column)? else {
                has_needed = false;
                continue;
            };
            // A link that runs at an unknown speed also shows the known ones that it trained at.
            if bits & !KNOWN_SPEEDS != 0 && classic.name() == PortInfo::LINK_SPEED_ACTIVE.name() {
                bits = 0;
            }
            // What is left fits both fields.
            let _ = classic.set(&mut info, u64::from(bits & KNOWN_SPEEDS & 0xff));
            let _ = extended.set(&mut info, u64::from((bits & KNOWN_SPEEDS) >> 8));
        }
        database.ports.push(PortRow {
            line: row.line,
            key: PortKey::new(row.guid(node)?, row.key(number)?),
            guid: row.number(guid)?.map(Guid::new),
            lid: row.number(lid)?.map(Lid::new),
            info,
            has_needed,
            has_address,
        });
        FormatError::check_size(0, database.ports.len())
    }))
}

impl PortRow {
    /// Whether it has a link, as far as it tells.
    pub(super) fn is_up(&self) -> bool {
        self.key.number() != 0 && self.info.port_state().get() > PortState::DOWN.get()
    }

    pub(super) fn has_extended_speeds(&self) -> bool {
        self.info.link_speed_ext_active() != 0
    }

    /// `has_extended_speeds` is whether any port of its node runs at one.
    pub(super) fn describe(&self, mut port: PortMut<'_>, is_end: bool, has_extended_speeds: bool) {
        let mut info = self.info;
        // The extended fields count only with this bit, which a port that uses them has.
        let mut mask = info.capability_mask();
        if has_extended_speeds {
            mask.insert(CapabilityMask::EXTENDED_SPEEDS);
        }
        let mut masks = PortInfo::default();
        masks.set_capability_mask(mask);
        if is_end {
            info.set_capability_mask(mask);
            if let Some(guid) = self.guid {
                port = port.guid(guid);
            }
            if let Some(lid) = self.lid {
                port = port.lid(lid);
            }
        }
        if let Some(speed) = info.speeds(&masks, None).active() {
            port = port.speed(speed);
        }
        if self.has_needed && (self.has_address || !is_end) {
            port.port_info(&info);
            return;
        }
        // In each of these fields, 0 is no value.
        if info.port_state() != PortState::new(0) {
            port = port.state(info.port_state());
        }
        if info.port_physical_state() != PhysState::new(0) {
            port = port.phys_state(info.port_physical_state());
        }
        if let Some(width) =
            Some(info.link_width_active()).filter(|&it| LinkWidth::lanes(it).is_some())
        {
            port.width(width);
        }
    }
}
