//! The grammar of `partitions.conf`.
//!
//! OpenSM takes any beginning of a keyword, and reads numbers as C does; so does this. Where it
//! would take a slip of the pen for `limited`, this refuses the line instead.

use foldhash::HashMap;

use super::{DEFAULT_PARTITION, Entry, Member, Rules};
use crate::format::{FormatError, text};
use crate::types::{Guid, PKey, Text};

/// In OpenSM's order, which decides what a beginning such as `ALL_` means.
const MEMBERS: [(&str, Option<Member>); 7] = [
    ("NONE", None),
    ("ALL", Some(Member::All)),
    ("ALL_CAS", Some(Member::Adapters)),
    ("ALL_SWITCHES", Some(Member::Switches)),
    ("ALL_ROUTERS", Some(Member::Routers)),
    ("SELF", Some(Member::Manager)),
    // NVIDIA's word for all virtual ports, which a fabric does not show.
    ("ALL_VCAS", None),
];

/// The rule whose `;` has yet to come.
#[derive(Clone, Copy)]
struct Rule {
    partition: u16,
    is_full_by_default: bool,
}

struct Parser {
    rules: Rules,
    open: Option<Rule>,
    has_rule: bool,
    by_name: HashMap<String, u16>,
    /// The last number that was given to a partition without one.
    last_number: u16,
}

pub(super) fn rules(text: &str) -> Result<Rules, FormatError> {
    let rules = Rules::new();
    let by_name = rules.names.iter().map(|(&number, name)| (name.clone(), number)).collect();
    let mut parser = Parser { rules, open: None, has_rule: false, by_name, last_number: 0 };
    for (number, line) in text::entries(text) {
        parser.line(line).map_err(|error| error.at_line(number))?;
    }
    if !parser.has_rule {
        return Err(FormatError::invalid(
            "there is no rule, so OpenSM would make every port a full member of the default partition",
        ));
    }
    Ok(parser.rules)
}

impl Parser {
    fn line(&mut self, line: &str) -> Result<(), FormatError> {
        let line = line.split('#').next().unwrap_or(line);
        for piece in line.split_inclusive(';').filter(|piece| !piece.trim().is_empty()) {
            let mut members = piece.trim_end_matches(';');
            let rule = match self.open {
                None if members.trim().is_empty() => continue,
                Some(rule) => rule,
                None => {
                    let head;
                    (head, members) = members.split_once(':').ok_or_else(|| {
                        FormatError::expected("a rule such as `Name=0x10 : members ;`", piece)
                    })?;
                    self.head(head)?
                }
            };
            self.members(rule, members)?;
            self.open = (!piece.ends_with(';')).then_some(rule);
        }
        Ok(())
    }

    fn head(&mut self, head: &str) -> Result<Rule, FormatError> {
        let mut items = head.split(',').map(name_and_value);
        let (name, key) = match items.next().unwrap_or_default() {
            (key, None) if key.starts_with(|c: char| c.is_ascii_digit()) => ("", Some(key)),
            other => other,
        };
        let key = key.map(|key| {
            let number = number(key).and_then(|number| u16::try_from(number).ok());
            number.ok_or_else(|| FormatError::expected("a P_Key such as 0x10", key))
        });
        let partition =
            self.partition(name, PKey::new(key.transpose()?.unwrap_or(0)).partition())?;
        let mut rule = Rule { partition, is_full_by_default: false };
        for (flag, value) in items {
            if !flag.is_empty() && "defmember".starts_with(&flag.to_lowercase()) {
                if !"defmember".starts_with(flag) {
                    return Err(FormatError::expected(
                        "`defmember` in small letters, which OpenSM needs",
                        flag,
                    ));
                }
                rule.is_full_by_default = is_full(value.unwrap_or("?"))?;
            }
        }
        self.has_rule = true;
        Ok(rule)
    }

    /// A rule without a key goes on with the partition of its name, or else gets a free number.
    fn partition(&mut self, name: &str, mut number: u16) -> Result<u16, FormatError> {
        let name = Text::from(name).to_string();
        if number == 0 {
            if let Some(&known) = self.by_name.get(&name) {
                return Ok(known);
            }
            let mut free = self.last_number + 1..DEFAULT_PARTITION;
            number = free
                .find(|number| !self.rules.names.contains_key(number))
                .ok_or_else(|| FormatError::invalid("no P_Key is left for this partition"))?;
            self.last_number = number;
        }
        // The first name of a partition stands.
        if !self.rules.names.contains_key(&number) && !name.is_empty() {
            self.by_name.entry(name.clone()).or_insert(number);
        }
        self.rules.names.entry(number).or_insert(name);
        Ok(number)
    }

    fn members(&mut self, rule: Rule, members: &str) -> Result<(), FormatError> {
        for (name, value) in members.split(',').map(name_and_value) {
            // The rest of the line has the flags of that multicast group.
            if name.eq_ignore_ascii_case("mgid") {
                break;
            }
            let Some(member) = member(name)? else { continue };
            let is_full = value.map_or(Ok(rule.is_full_by_default), is_full)?;
            self.rules.entries.push(Entry { partition: rule.partition, member, is_full });
        }
        Ok(())
    }
}

fn name_and_value(item: &str) -> (&str, Option<&str>) {
    match item.split_once('=') {
        Some((name, value)) => (name.trim(), Some(value.trim())),
        None => (item.trim(), None),
    }
}

fn member(name: &str) -> Result<Option<Member>, FormatError> {
    let word = name.to_ascii_uppercase();
    if let Some(&(_, member)) = MEMBERS.iter().find(|(keyword, _)| keyword.starts_with(&word)) {
        return Ok(member);
    }
    match number(name) {
        Some(guid @ 1..) => Ok(Some(Member::Port(Guid::new(guid)))),
        _ => Err(FormatError::expected(
            "a port GUID with 0x, a word such as ALL, or the `;` of the rule",
            name,
        )),
    }
}

/// A port that holds both keys can do what a full member can.
fn is_full(word: &str) -> Result<bool, FormatError> {
    if "full".starts_with(word) || "both".starts_with(word) {
        Ok(true)
    } else if "limited".starts_with(word) {
        Ok(false)
    } else {
        Err(FormatError::expected(
            "full, limited or both in small letters; OpenSM takes any other word for limited",
            word,
        ))
    }
}

/// Hex after `0x`, octal after `0`, and else decimal.
fn number(word: &str) -> Option<u64> {
    let (digits, radix) = match word.strip_prefix("0x").or(word.strip_prefix("0X")) {
        Some(digits) => (digits, 16),
        None if word.starts_with('0') => (word, 8),
        None => (word, 10),
    };
    u64::from_str_radix(digits, radix).ok()
}
