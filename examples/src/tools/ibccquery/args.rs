//! ibccquery's flags.

use ibmad::types::parse_integer;

use crate::flags::{Congestion, ShowKeys};

const MORE_HELP: &str = "\
Operations, in any letter case:
  ClassPortInfo (CP)    CongestionInfo (CI)    CongestionKeyInfo (CK)
  CongestionLog (CL)    Timestamp (TI)
Of a switch:
  SwitchCongestionSetting (SS)    SwitchPortCongestionSetting (SP)
Of an adapter:
  CACongestionSetting (CS)    CongestionControlTable (CT)

Examples:
  ibccquery SS 3      when the switch at LID 3 marks packets
  ibccquery SP 3 1    the same for its port 1";

/// Read congestion control settings and logs
#[derive(Debug, clap::Parser)]
#[command(name = "ibccquery", after_help = MORE_HELP)]
pub struct Args {
    /// What to read, and where.
    #[command(flatten)]
    pub congestion: Congestion,
    /// The port, for SP; 0 is all of them
    #[arg(value_parser = parse_integer::<u8>, default_value_t = 0)]
    pub port: u8,
    /// Whether keys are shown.
    #[command(flatten)]
    pub keys: ShowKeys,
}
