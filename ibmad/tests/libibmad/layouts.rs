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

#[test]
fn attribute_ids_are_those_of_the_header() {
    macro_rules! ids {
        ($($attribute:ident = $constant:ident,)*) => {$(
            assert_eq!($attribute::ID, crate::c::constant(stringify!($constant)), stringify!($attribute));
        )*};
    }
    ids! {
        CongestionLog = IB_CC_ATTR_CONGESTION_LOG,
        CongestionInfo = IB_CC_ATTR_CONGESTION_INFO,
        CongestionKeyInfo = IB_CC_ATTR_CONGESTION_KEY_INFO,
        Timestamp = IB_CC_ATTR_TIMESTAMP,
        SwitchCongestionSetting = IB_CC_ATTR_SWITCH_CONGESTION_SETTING,
        SwitchPortCongestionSetting = IB_CC_ATTR_SWITCH_PORT_CONGESTION_SETTING,
        CaCongestionSetting = IB_CC_ATTR_CA_CONGESTION_SETTING,
        CongestionControlTable = IB_CC_ATTR_CONGESTION_CONTROL_TABLE,
        PortExtendedSpeedsCounters = IB_GSI_PORT_EXT_SPEEDS_COUNTERS,
        PortXmitDataSl = IB_GSI_PORT_XMIT_DATA_SL,
        PortRcvDataSl = IB_GSI_PORT_RCV_DATA_SL,
        PortOpRcvCounters = IB_GSI_PORT_PORT_OP_RCV_COUNTERS,
        PortFlowCtlCounters = IB_GSI_PORT_PORT_FLOW_CTL_COUNTERS,
        PortVlOpPackets = IB_GSI_PORT_PORT_VL_OP_PACKETS,
        PortVlOpData = IB_GSI_PORT_PORT_VL_OP_DATA,
        PortVlXmitFlowCtlUpdateErrors = IB_GSI_PORT_PORT_VL_XMIT_FLOW_CTL_UPDATE_ERRORS,
        PortVlXmitWaitCounters = IB_GSI_PORT_PORT_VL_XMIT_WAIT_COUNTERS,
        SwPortVlCongestion = IB_GSI_SW_PORT_VL_CONGESTION,
        PortRcvConCtrl = IB_GSI_PORT_RCV_CON_CTRL,
        PortSlRcvFecn = IB_GSI_PORT_SL_RCV_FECN,
        PortSlRcvBecn = IB_GSI_PORT_SL_RCV_BECN,
        PortXmitConCtrl = IB_GSI_PORT_XMIT_CON_CTRL,
        PortVlXmitTimeCong = IB_GSI_PORT_VL_XMIT_TIME_CONG,
        PortCounters = IB_GSI_PORT_COUNTERS,
        PortCountersExtended = IB_GSI_PORT_COUNTERS_EXT,
        PortRcvErrorDetails = IB_GSI_PORT_RCV_ERROR_DETAILS,
        PortXmitDiscardDetails = IB_GSI_PORT_XMIT_DISCARD_DETAILS,
        PortSamplesControl = IB_GSI_PORT_SAMPLES_CONTROL,
        PortSamplesResult = IB_GSI_PORT_SAMPLES_RESULT,
        GuidInfo = IB_ATTR_GUID_INFO,
        PKeyTable = IB_ATTR_PKEY_TBL,
        SlToVlMappingTable = IB_ATTR_SLVL_TABLE,
        VlArbitrationTable = IB_ATTR_VL_ARBITRATION,
        LinearForwardingTable = IB_ATTR_LINEARFORWTBL,
        MulticastForwardingTable = IB_ATTR_MULTICASTFORWTBL,
        SmInfo = IB_ATTR_SMINFO,
        NodeInfo = IB_ATTR_NODE_INFO,
        NodeDescription = IB_ATTR_NODE_DESC,
        SwitchInfo = IB_ATTR_SWITCH_INFO,
        PortInfo = IB_ATTR_PORT_INFO,
        PortInfoExtended = IB_ATTR_PORT_INFO_EXT,
        MlnxExtPortInfo = IB_ATTR_MLNX_EXT_PORT_INFO,
    }
}
