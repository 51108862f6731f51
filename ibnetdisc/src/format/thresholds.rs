//! Reads threshold files.

use std::path::Path;

use ibmad::types::parse_integer;

use super::{FormatError, MAX_FILE_SIZE, text};
use crate::sweep::Thresholds;

impl Thresholds {
    /// Reads a threshold file.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, FormatError> {
        text::load_with(path.as_ref(), MAX_FILE_SIZE, Self::parse)
    }

    /// Reads the text of a threshold file. See also [`unknown_names`](Self::unknown_names).
    pub fn parse(text: &str) -> Result<Self, FormatError> {
        let mut thresholds = Self::new();
        for (number, line) in text::entries(text) {
            let line = line.split('#').next().unwrap_or_default().trim();
            let expected = |what, found| FormatError::expected(what, found).at_line(number);
            let (name, value) =
                line.split_once('=').ok_or_else(|| expected("COUNTER=VALUE", line))?;
            let value = value.trim().trim_matches(['"', '\'']);
            let limit = parse_integer(value).map_err(|_| expected("a whole number", value))?;
            match name.parse() {
                Ok(counter) => thresholds.set(counter, limit),
                Err(_) => drop(thresholds.unknown.insert(number, name.trim().to_owned())),
            }
        }
        Ok(thresholds)
    }
}

#[cfg(test)]
mod tests {
    use ibmad::types::Counter;

    use super::*;

    #[test]
    fn typed_forms_give_the_same_thresholds() {
        let clean = Thresholds::parse("SymbolErrorCounter=16\nPortXmitWait=5\n").unwrap();
        let typed =
            "\u{feff}# site\r\n symbolerrors = 3\r\nSYMBOL_ERROR=0x10\r\n\r\nXmtWait\t=5 # busy";
        assert_eq!(Thresholds::parse(typed).unwrap(), clean);
        let pasted = "root@ufm:~# cat limits\nSymbolErrorCounter=\"16\"\nPortXmitWait = '5'\n";
        assert_eq!(Thresholds::parse(pasted).unwrap(), clean);
        assert_eq!(clean.get(Counter::SYMBOL_ERRORS), 16);
    }

    #[test]
    fn a_bad_line_is_named() {
        for (line, cause) in [
            ("PortRcvErrors", "line 2: expected COUNTER=VALUE, but found `PortRcvErrors`"),
            ("PortRcvErrors=", "line 2: expected a whole number, but found nothing"),
            ("PortRcvErrors=-1", "line 2: expected a whole number, but found `-1`"),
            ("PortRcvErrors=1,000", "line 2: expected a whole number, but found `1,000`"),
        ] {
            assert_eq!(Thresholds::parse(&format!("\n{line}")).unwrap_err().to_string(), cause);
        }
    }

    #[test]
    fn an_unknown_name_is_kept_beside_the_rest() {
        let thresholds = Thresholds::parse("Sym\0bols=1\nVL15Dropped=2").unwrap();
        let unknown = thresholds.unknown_names().map(|(line, name)| format!("{line}: {name}"));
        assert_eq!(Vec::from_iter(unknown), ["1: Sym bols"]);
        assert_eq!(thresholds.iter().collect::<Vec<_>>(), [(Counter::VL15_DROPPED, 2)]);
    }
}
