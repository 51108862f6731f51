//! ibportstate's flags and words.

use anyhow::{Context, bail, ensure};
use ibmad::agent::{PortAction, PortChange};
use ibmad::types::parse_integer;
use ibmad::wire::Field;
use ibmad::wire::smp::PortInfo;

use crate::flags::{Addressing, Common, ShowKeys, read_key};

const WORDS: &str = "\
At most one of:
  query              show the port and, on a switch, its peer (the default)
  enable, reset      make the link train again
  on                 the same, but only if the port is disabled
  disable, off       turn the port off
  down, arm, active  set the logical state
Any of these, each with a number:
  width    1 1x, 2 4x, 4 8x, 8 12x, 16 2x, a sum of these, or 255 for all supported
  speed    1 SDR, 2 DDR, 4 QDR, a sum, or 15 for all supported
  espeed   1 FDR, 2 EDR, 4 HDR, 8 NDR, a sum, 30 for none, or 31 for all supported
  espeed2  LinkSpeedExtEnabled2, in which 1 is XDR
  fdr10    0 or 1
  vls      1 to 5, for 1, 2, 4, 8 or 15 data lanes
  mtu      1 to 5, for 256 to 4096 bytes
  lid, smlid, lmc, mkeylease, mkeyprot
  mkey     anything but a number, such as \"x\", asks for it on the terminal

Examples:
  ibportstate -D 0,1 7            port 7 of the nearest switch, and its peer
  ibportstate 3 1 disable         turn port 1 at LID 3 off
  ibportstate 3 1 width 1 reset   train it again, at 1x";

/// Show or change the state, width and speed of a port
#[derive(Debug, clap::Parser)]
#[command(name = "ibportstate", after_help = WORDS)]
pub struct Args {
    /// The node
    pub address: String,
    /// The port
    #[arg(value_parser = parse_integer::<u8>)]
    pub port: u8,
    /// What to do [default: query]
    #[arg(value_name = "WORD")]
    pub words: Vec<String>,
    /// Disable a port even if it is the last way to a switch, and without weighing the cost
    #[arg(long)]
    pub force: bool,
    /// Whether keys are shown.
    #[command(flatten)]
    pub keys: ShowKeys,
    /// How to read the address.
    #[command(flatten)]
    pub addressing: Addressing,
    /// The shared flags.
    #[command(flatten)]
    pub common: Common,
}

const VERBS: [(&str, Option<PortAction>); 9] = [
    ("query", None),
    ("enable", Some(PortAction::Enable)),
    ("reset", Some(PortAction::Enable)),
    ("on", Some(PortAction::EnableIfDisabled)),
    ("disable", Some(PortAction::Disable)),
    ("off", Some(PortAction::Disable)),
    ("down", Some(PortAction::Down)),
    ("arm", Some(PortAction::Arm)),
    ("active", Some(PortAction::Activate)),
];

const NUMBERS: [(&str, Field<PortInfo>); 11] = [
    ("width", PortInfo::LINK_WIDTH_ENABLED),
    ("speed", PortInfo::LINK_SPEED_ENABLED),
    ("espeed", PortInfo::LINK_SPEED_EXT_ENABLED),
    ("espeed2", PortInfo::LINK_SPEED_EXT_ENABLED2),
    ("vls", PortInfo::OPERATIONAL_VLS),
    ("mtu", PortInfo::NEIGHBOR_MTU),
    ("lid", PortInfo::LID),
    ("smlid", PortInfo::MASTER_SM_LID),
    ("lmc", PortInfo::LMC),
    ("mkeylease", PortInfo::M_KEY_LEASE_PERIOD),
    ("mkeyprot", PortInfo::M_KEY_PROTECT_BITS),
];

/// What the words ask for.
#[derive(Debug)]
pub struct Order {
    /// The change of PortInfo.
    pub change: PortChange,
    /// The change of state in it.
    pub action: Option<PortAction>,
    /// Whether FDR10 is to be allowed.
    pub fdr10: Option<bool>,
    /// Whether anything but the state is to be set.
    pub has_values: bool,
}

impl Order {
    /// Reads all of the words, so that a wrong one stops the tool before anything is sent.
    pub fn parse(words: &[String]) -> anyhow::Result<Self> {
        let (mut change, mut verb, mut fdr10) = (PortChange::new(), None, None);
        let mut words = words.iter();
        while let Some(word) = words.next() {
            let mut value = || words.next().with_context(|| format!("{word} needs a value"));
            let bad = |text| format!("bad {word} \"{text}\"");
            if let Some(&(_, action)) = VERBS.iter().find(|row| row.0 == word) {
                ensure!(verb.replace(action).is_none(), "\"{word}\" is a second operation");
            } else if let Some(&(_, field)) = NUMBERS.iter().find(|row| row.0 == word) {
                let text = value()?;
                let number = parse_integer(text).with_context(|| bad(text))?;
                change.set(field, number).with_context(|| bad(text))?;
            } else if word == "fdr10" {
                let text = value()?;
                let bit = parse_integer::<u8>(text).ok().filter(|&bit| bit <= 1);
                fdr10 = Some(bit.context("it takes 0 or 1").with_context(|| bad(text))? == 1);
            } else if word == "mkey" {
                change.set(PortInfo::M_KEY, read_key("new M_Key", value()?)?.reveal())?;
            } else {
                bail!("unknown word \"{word}\"; --help lists them");
            }
        }
        let action = verb.flatten();
        let has_values = !change.is_empty() || fdr10.is_some();
        Ok(Self { change: change.action(action), action, fdr10, has_values })
    }

    /// Whether nothing is to be set.
    pub fn is_query(&self) -> bool {
        self.change.is_empty() && self.fdr10.is_none()
    }
}
