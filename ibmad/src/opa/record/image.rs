use std::time::{Duration, SystemTime};

use crate::opa::{Lid, Name};
use crate::types::Guid;
use crate::wire::smp::SmState;

layout! {
    /// The sweep that a reply describes. Convert it to an [`Image`](crate::opa::Image) to ask for more.
    #[doc(alias = "STL_PA_IMAGE_ID_DATA")]
    pub struct ImageId[16] {
        /// The manager's number for the image. It means nothing else.
        number, set_number, NUMBER: u64, 0, 64, "ImageNumber", Hex;
        /// How many sweeps later; negative for earlier.
        offset, set_offset, OFFSET: i32, 8 * 8, 32, "ImageOffset", Hex;
        /// When it was taken, in Unix seconds, or 0. See [`Self::time`].
        unix_time, set_unix_time, UNIX_TIME: u32, 12 * 8, 32, "ImageTime", Decimal;
    }
}

impl ImageId {
    /// When it was taken, if the manager says.
    pub fn time(&self) -> Option<SystemTime> {
        since_epoch(self.unix_time().into())
    }
}

fn since_epoch(seconds: u64) -> Option<SystemTime> {
    SystemTime::UNIX_EPOCH.checked_add(Duration::from_secs(seconds)).filter(|_| seconds != 0)
}

layout! {
    /// The two images of a moved freeze.
    #[doc(alias = "STL_MOVE_FREEZE_DATA")]
    pub struct MovedFreeze[32] {
        /// The image that was released.
        old_image, set_old_image, OLD_IMAGE: ImageId, 0, 128, "OldFreezeImage", BareHex;
        /// The image that is now frozen.
        new_image, set_new_image, NEW_IMAGE: ImageId, 16 * 8, 128, "NewFreezeImage", BareHex;
    }
}

layout! {
    /// A subnet manager, as a sweep saw it.
    #[doc(alias = "STL_SMINFO_DATA")]
    pub struct SmInfo[80] {
        /// Its LID.
        lid, set_lid, LID: Lid, 0, 32, "LID", Hex;
        /// Its priority in an election.
        priority, set_priority?, PRIORITY: u8, 4 * 8, 4, "Priority", Decimal;
        /// Its role.
        state, set_state?, STATE: SmState, 4 * 8 + 4, 4, "State", Decimal;
        /// The number of its port.
        port, set_port, PORT: u8, 5 * 8, 8, "PortNumber", Decimal;
        /// The GUID of its port.
        port_guid, set_port_guid, PORT_GUID: Guid, 8 * 8, 64, "SMPortGUID", Hex;
        /// The description of its node.
        description, set_description, DESCRIPTION: Name, 16 * 8, 512, "SMNodeDesc", Text;
    }
}

layout! {
    /// What one sweep covered.
    #[doc(alias = "STL_PA_IMAGE_INFO_DATA")]
    pub struct ImageInfo[232] {
        /// The image.
        image, set_image, IMAGE: ImageId, 0, 128, "ImageID", BareHex;
        /// When the sweep began, in Unix seconds. See [`Self::sweep_start`].
        sweep_start_unix_time, set_sweep_start_unix_time, SWEEP_START_UNIX_TIME: u64,
            16 * 8, 64, "SweepStart", Decimal;
        /// How long it took, in microseconds. See [`Self::sweep_duration`].
        sweep_micros, set_sweep_micros, SWEEP_MICROS: u32, 24 * 8, 32, "SweepDuration", Decimal;
        /// The number of host ports.
        hfi_ports, set_hfi_ports, HFI_PORTS: u16, 28 * 8, 16, "NumHFIPorts", Decimal;
        /// The number of switches.
        switches, set_switches, SWITCHES: u16, 34 * 8, 16, "NumSwitchNodes", Decimal;
        /// The number of switch ports.
        switch_ports, set_switch_ports, SWITCH_PORTS: u32, 36 * 8, 32, "NumSwitchPorts", Decimal;
        /// The number of links.
        links, set_links, LINKS: u32, 40 * 8, 32, "NumLinks", Decimal;
        /// The number of subnet managers.
        subnet_managers, set_subnet_managers, SUBNET_MANAGERS: u32, 44 * 8, 32, "NumSMs", Decimal;
        /// The number of nodes that did not answer.
        no_response_nodes, set_no_response_nodes, NO_RESPONSE_NODES: u32,
            48 * 8, 32, "NumNoRespNodes", Decimal;
        /// The number of ports that did not answer.
        no_response_ports, set_no_response_ports, NO_RESPONSE_PORTS: u32,
            52 * 8, 32, "NumNoRespPorts", Decimal;
        /// The number of nodes that were left out.
        skipped_nodes, set_skipped_nodes, SKIPPED_NODES: u32,
            56 * 8, 32, "NumSkippedNodes", Decimal;
        /// The number of ports that were left out.
        skipped_ports, set_skipped_ports, SKIPPED_PORTS: u32,
            60 * 8, 32, "NumSkippedPorts", Decimal;
        /// The number of ports that someone else cleared.
        unexpected_clear_ports, set_unexpected_clear_ports, UNEXPECTED_CLEAR_PORTS: u32,
            64 * 8, 32, "NumUnexpectedClearPorts", Decimal;
        /// The seconds that the image covers, or 0. See [`Self::interval`].
        interval_seconds, set_interval_seconds, INTERVAL_SECONDS: u32,
            68 * 8, 32, "ImageInterval", Decimal;
        /// The master subnet manager.
        master_sm, set_master_sm, MASTER_SM: SmInfo, 72 * 8, 640, "MasterSM", BareHex;
        /// Room for a second one. See [`Self::secondary_sm`].
        second_sm_slot, set_second_sm_slot, SECOND_SM_SLOT: SmInfo,
            152 * 8, 640, "SecondarySM", BareHex;
    }
}

impl ImageInfo {
    /// When the sweep began, if the manager says.
    pub fn sweep_start(&self) -> Option<SystemTime> {
        since_epoch(self.sweep_start_unix_time())
    }

    /// How long the sweep took.
    pub fn sweep_duration(&self) -> Duration {
        Duration::from_micros(self.sweep_micros().into())
    }

    /// The time that the image covers, if the manager says. Divide deltas by it for rates.
    pub fn interval(&self) -> Option<Duration> {
        Some(Duration::from_secs(self.interval_seconds().into())).filter(|time| !time.is_zero())
    }

    /// The second subnet manager, if there is one.
    pub fn secondary_sm(&self) -> Option<SmInfo> {
        Some(self.second_sm_slot()).filter(|sm| sm.lid().get() != 0)
    }
}
