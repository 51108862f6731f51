//! Which of our layouts holds each of libibmad's fields.

use ibmad::wire::{cc::*, notice::*, pma::*, sa::*, smp::*, vendor::*, *};

use crate::c::CField;

/// Compares a field with its namesake in one layout, and says whether there is one.
type Compare = fn(&CField) -> bool;

macro_rules! homes {
    ($($prefix:literal => $($layout:ident)|+,)*) => {
        const HOMES: &[(&str, &[Compare])] = &[$(($prefix, &[$(crate::compare::<$layout>),+])),*];
    };
}

homes! {
    "IB_GID_" => GidParts,
    "IB_MAD_" => MadHeader | Smp,
    "IB_DRSMP_" => DirectedSmp,
    "IB_GS_DATA" => Gmp,
    "IB_VEND2_" => VendorHeader,
    "IB_CPI_" => ClassPortInfo,
    "IB_NOTICE_" => Notice | LinkStateChange | LocalChange,

    "IB_NODE_" => NodeInfo | NodeDescription,
    "IB_PORT_" => PortInfo,
    "IB_PORT_EXT_" => PortInfoExtended,
    "IB_MLNX_EXT_PORT_" => MlnxExtPortInfo,
    "IB_SW_" => SwitchInfo,
    "IB_SMINFO_" => SmInfo,
    "IB_GUID_" => GuidInfo,
    "IB_GI_" => GuidInfo,
    "IB_LINEAR_" => LinearForwardingTable,
    "IB_MULTICAST_" => MulticastForwardingTable,
    "IB_SLTOVL_" => SlToVlMappingTable,
    "IB_VL_ARBITRATION_" => VlArbitrationTable,

    "IB_SA_" => SaHeader | SaData,
    "IB_SA_RMPP_" => RmppHeader | RmppData | RmppAck,
    "IB_SA_MP_" => MultiPathRecord,
    "IB_SA_PR_" => PathRecord,
    "IB_SA_MCM_" => McMemberRecord,
    "IB_SA_SR_" => ServiceRecord,
    "IB_SA_GIR_" => GuidInfoRecord,
    "IB_SA_NR_" => NodeRecord,
    "IB_ATS_" => AtsServiceData,

    "IB_PC_" => PortCounters | PortRcvErrorDetails | PortXmitDiscardDetails,
    "IB_PC_EXT_" => PortCountersExtended,
    "IB_PC_XMT_DATA_SL" => PortXmitDataSl,
    "IB_PC_RCV_DATA_SL" => PortRcvDataSl,
    "IB_PC_PORT_" => PortOpRcvCounters | PortFlowCtlCounters,
    "IB_PC_PORT_VL_OP_" => PortVlOpPackets | PortVlOpData,
    "IB_PC_PORT_VL_XMIT_" => PortVlXmitFlowCtlUpdateErrors | PortVlXmitWaitCounters,
    "IB_PC_SW_PORT_VL_" => SwPortVlCongestion,
    "IB_PC_RCV_CON_CTRL_" => PortRcvConCtrl,
    "IB_PC_SL_RCV_" => PortSlRcvFecn | PortSlRcvBecn,
    "IB_PC_XMIT_CON_CTRL_" => PortXmitConCtrl,
    "IB_PC_VL_XMIT_" => PortVlXmitTimeCong,
    "IB_PSC_" => PortSamplesControl,
    "IB_PSR_" => PortSamplesResult,
    "IB_PESC_" => PortExtendedSpeedsCounters,
    "IB_PESC_RSFEC_" => PortExtendedSpeedsCountersRsFec,
    "IB_PESC_PORT_FEC_" => PortExtendedSpeedsCountersRsFec,

    "IB_CC_CCKEY" => CcHeader,
    "IB_CC_CONGESTION_INFO_" => CongestionInfo,
    "IB_CC_CONGESTION_KEY_INFO_" => CongestionKeyInfo,
    "IB_CC_CONGESTION_LOG_" => CongestionLog,
    "IB_CC_CONGESTION_LOG_SWITCH_" => SwitchLog,
    "IB_CC_CONGESTION_LOG_ENTRY_SWITCH_" => SwitchLogEvent,
    "IB_CC_CONGESTION_LOG_CA_" => CaLog,
    "IB_CC_CONGESTION_LOG_ENTRY_CA_" => CaLogEvent,
    "IB_CC_SWITCH_CONGESTION_" => SwitchCongestionSetting,
    "IB_CC_SWITCH_PORT_" => SwitchPortCongestionSettingElement,
    "IB_CC_CA_" => CaCongestionSetting | CaCongestionEntry,
    "IB_CC_CONGESTION_CONTROL_" => CongestionControlTable | CongestionControlTableEntry,
    "IB_CC_TIMESTAMP_" => Timestamp,
}

/// The layouts listed for the longest prefix of a C constant.
pub(crate) fn of(constant: &str) -> &'static [Compare] {
    let matching = HOMES.iter().filter(|(prefix, _)| constant.starts_with(prefix));
    matching.max_by_key(|(prefix, _)| prefix.len()).map_or(&[], |(_, layouts)| layouts)
}
