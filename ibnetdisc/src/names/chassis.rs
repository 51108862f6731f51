//! What a box of several chips is called.

use super::{NameMap, SwitchName};
use crate::Node;
use crate::fabric::Chassis;

impl NameMap {
    /// What to call a whole box: the name that its chips share, as `core-1` is in
    /// `MF0;core-1:MCS8500/L05/U1`, or else the short name of its first chip. It is safe to print.
    pub fn chassis_name(&self, chassis: Chassis<'_>) -> String {
        // The map may name just one of them.
        let chip = chassis.chips().find(|chip| self.get(chip.guid()).is_some());
        let chip = chip.unwrap_or(chassis.first_node());
        match SwitchName::parse(&self.name(chip).to_string()) {
            Some(name) if chassis.chips().len() > 1 => name.system.to_owned(),
            _ => self.short_name(chip),
        }
    }

    /// The name of the director that a chip is in, if its name or description gives its board.
    pub(crate) fn board_owner(&self, chip: Node<'_>) -> Option<String> {
        [self.get(chip.guid()), chip.description()].into_iter().flatten().find_map(|name| {
            let name = name.to_string();
            let name = SwitchName::parse(&name).filter(|name| name.chip.contains('/'))?;
            Some(name.system.to_owned())
        })
    }
}
