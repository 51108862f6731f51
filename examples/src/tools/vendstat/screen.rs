//! vendstat's screens and their JSON form.

use std::fmt;

use ibmad::wire::vendor::GeneralInfo;

use super::attributes::Record;

/// What a device said. It prints as vendstat's output.
#[derive(Clone, Debug, Default, serde::Serialize)]
pub struct Report {
    pub(super) general_info: Option<General>,
    pub(super) xmit_wait: Option<Vec<XmitWait>>,
    pub(super) counter_group_masks: Option<Vec<u32>>,
    pub(super) counter_groups: Option<[u8; 2]>,
    pub(super) config_space: Option<Vec<Record>>,
}

#[derive(Clone, Debug, serde::Serialize)]
pub(super) struct General {
    hardware_revision: u16,
    device_id: u16,
    uptime_seconds: u32,
    firmware: String,
    build_id: u32,
    date: String,
    psid: String,
    ini_version: u32,
    software: String,
    #[serde(skip)]
    info: GeneralInfo,
}

#[derive(Clone, Copy, Debug, serde::Serialize)]
pub(super) struct XmitWait {
    /// `None` for the two counters that have one label.
    pub(super) port: Option<u8>,
    /// The number that rdma-core prints.
    #[serde(skip)]
    pub(super) label: u8,
    pub(super) address: u32,
    pub(super) count: u32,
}

impl From<&GeneralInfo> for General {
    fn from(info: &GeneralInfo) -> Self {
        Self {
            hardware_revision: info.device_hw_revision(),
            device_id: info.device_id(),
            uptime_seconds: info.uptime(),
            firmware: info.firmware().to_string(),
            build_id: info.build_id(),
            date: format!("{:04x}-{:02x}-{:02x}", info.year(), info.month(), info.day()),
            psid: info.psid().to_string(),
            ini_version: info.ini_file_version(),
            software: info.software().map(|part| part.to_string()).join("."),
            info: *info,
        }
    }
}

impl fmt::Display for General {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { info, psid, .. } = self;
        let (firmware, [major, minor, sub_minor]) = (info.firmware(), info.software());
        writeln!(f, "hw_dev_rev:  {:#06x}", self.hardware_revision)?;
        writeln!(f, "hw_dev_id:   {:#06x}", self.device_id)?;
        writeln!(f, "hw_uptime:   {:#010x}", self.uptime_seconds)?;
        writeln!(
            f,
            "fw_version:  {:02}.{:02}.{:02}",
            firmware.major, firmware.minor, firmware.sub_minor
        )?;
        writeln!(f, "fw_build_id: {:#06x}", self.build_id)?;
        writeln!(f, "fw_date:     {:02x}/{:02x}/{:04x}", info.month(), info.day(), info.year())?;
        writeln!(f, "fw_psid:     '{psid}'")?;
        writeln!(f, "fw_ini_ver:  {}", self.ini_version)?;
        writeln!(f, "sw_version:  {major:02}.{minor:02}.{sub_minor:02}")
    }
}

impl Report {
    /// Whether it would print nothing.
    pub(super) fn is_empty(&self) -> bool {
        self.to_string().is_empty()
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.general_info.iter().try_for_each(|info| info.fmt(f))?;
        for XmitWait { label, count, .. } in
            self.xmit_wait.iter().flatten().filter(|wait| wait.count > 0)
        {
            writeln!(f, "Port {label}: PortXmitWait {count:#x}")?;
        }
        if let Some(masks) = &self.counter_group_masks {
            writeln!(f, "counter_group_info:\n{} counter groups", masks.len())?;
            for (group, &mask) in masks.iter().enumerate() {
                let prefix = if mask == 0 { "" } else { "0x" };
                writeln!(f, "group{group} mask {prefix}{mask:x}")?;
            }
        }
        if let Some([first, second]) = self.counter_groups {
            writeln!(f, "counter_groups_config: configuring group0 {first} group1 {second}")?;
        }
        for Record { address, data, .. } in self.config_space.iter().flatten() {
            writeln!(f, "Config space record at {address:#x}: {data:#x}")?;
        }
        Ok(())
    }
}
