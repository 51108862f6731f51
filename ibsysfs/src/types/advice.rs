use super::Counter;

impl Counter {
    /// What to do when this error counter grows, in one line. Traffic counters have no advice.
    pub fn advice(self) -> Option<&'static str> {
        Some(match self.detail_of().unwrap_or(self) {
            Self::SYMBOL_ERRORS => {
                "a few come with each link start; if they keep coming, clean or replace the cable"
            }
            Self::LINK_ERROR_RECOVERIES => {
                "the link retrains by itself; reseat or replace the cable"
            }
            Self::LINK_DOWNED => "unless a reboot or maintenance explains it, check the cable",
            Self::RCV_ERRORS => {
                "packets arrive damaged over this link; check the cable and both ports"
            }
            Self::RCV_REMOTE_PHYSICAL_ERRORS => {
                "the damage is on an earlier link; look for PortRcvErrors upstream"
            }
            Self::RCV_SWITCH_RELAY_ERRORS => {
                "multicast and absent hosts cause these; otherwise check the routing tables"
            }
            Self::XMIT_DISCARDS => "check whether the peer was down or stalled, and its MTU",
            Self::XMIT_CONSTRAINT_ERRORS | Self::RCV_CONSTRAINT_ERRORS => {
                "traffic breaks the partition rules; check the P_Key tables"
            }
            Self::LOCAL_LINK_INTEGRITY_ERRORS => "errors come in bursts; replace the cable",
            Self::EXCESSIVE_BUFFER_OVERRUNS => {
                "flow control is failing; check the cable, then the MTU and VLs of both ends"
            }
            Self::VL15_DROPPED | Self::QP1_DROPPED => {
                "management packets came too fast; this matters only if queries time out"
            }
            Self::XMIT_WAIT => {
                "this is congestion, not damage; look for a slow link or host downstream"
            }
            _ => return None,
        })
    }
}
