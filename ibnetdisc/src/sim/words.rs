//! Changes and nodes, as people type them.

use std::cell::Cell;
use std::fmt::Display;
use std::ops::RangeInclusive;
use std::str::FromStr;
use std::time::Duration;

use ibmad::types::{Guid, Rate, parse_integer};
use ibmad::wire::register::Ber;
use ibmad::{Error, ErrorKind};

use super::agents::ber;
use super::change::Change;
use super::state::Subnet;
use crate::PortKey;
use crate::names::spelling::as_guid;
use crate::names::{Directory, NameMap, split_port};

const FORMS: &[&str] = &[
    "cut NODE PORT",
    "restore [NODE PORT]",
    "degrade NODE PORT 2xHDR",
    "power-off NODE",
    "power-on NODE",
    "silence NODE",
    "slow NODE 400ms",
    "revive NODE",
    "set NODE PORT COUNTER VALUE",
    "grow NODE PORT COUNTER PER_SECOND",
    "traffic NODE PORT GBPS",
    "congest NODE PORT GBPS",
    "tick NODE TICK",
    "move-lid NODE PORT LID",
    "swap-lids NODE PORT and NODE PORT",
    "protect NODE KEY LEVEL",
    "lease NODE 60s",
    "join NODE[/PORT] PKEY",
    "leave NODE[/PORT] PKEY",
    "enforce NODE[/PORT] on|off",
    "lid-routed-smps on|off",
    "bit-errors NODE PORT 1e-12",
    "error-rates NODE PORT RAW EFFECTIVE SYMBOL",
    "light NODE PORT -14dBm",
    "heat NODE PORT CELSIUS",
    "unhealthy NODE PORT CODE",
    "chip-heat NODE CELSIUS",
    "fan NODE NUMBER RPM",
    "supply NODE NUMBER on|off",
    "adaptive-routing NODE on|off|LEVELS",
    "firmware NODE 28.39.1002",
    "registers NODE on|off",
    "vendor-key NODE KEY",
];

fn invalid(message: impl Display) -> Error {
    Error::new(ErrorKind::InvalidRequest, message.to_string())
}

/// The changes that a line asks for, and how long from now they are due. An error never quotes a key.
pub(super) fn changes(subnet: &Subnet, text: &str) -> Result<(Duration, Vec<Change>), Error> {
    let words: Vec<&str> = text.split_whitespace().collect();
    let (delay, words) = match &words[..] {
        [after, delay, rest @ ..] if after.eq_ignore_ascii_case("after") => (time(delay)?, rest),
        all => (Duration::ZERO, all),
    };
    let verb = words.first().map(|verb| verb.to_lowercase()).unwrap_or_default();
    let Some(form) = FORMS.iter().find(|form| form.split(' ').next() == Some(&verb)) else {
        return Err(invalid(format!("{verb:?} is no change; there are: {}", FORMS.join(", "))));
    };
    let change = Arguments { subnet, words: &words[1..], plane: None }.changes(&verb);
    let advise = |error: Error| match error.kind() {
        ErrorKind::InvalidRequest => invalid(format!("{error}; the form is: {form}")),
        _ => error,
    };
    Ok((delay, change.map_err(advise)?))
}

/// They are taken from the end, so that a name may hold spaces without quotes.
struct Arguments<'a> {
    subnet: &'a Subnet,
    words: &'a [&'a str],
    /// Which chip the name of an XDR box stands for, and where to note how many it has.
    plane: Option<(usize, &'a Cell<usize>)>,
}

impl<'a> Arguments<'a> {
    /// What can happen to a whole host or chassis is one change for each of its nodes.
    fn changes(mut self, verb: &str) -> Result<Vec<Change>, Error> {
        match verb {
            "power-off" => self.for_each_node(Change::PowerOff),
            "power-on" => self.for_each_node(Change::PowerOn),
            "silence" => self.for_each_node(Change::Silence),
            "revive" => self.for_each_node(Change::Revive),
            "slow" => {
                let time = time(self.word()?)?;
                self.for_each_node(|node| Change::Slow(node, time))
            }
            "firmware" => {
                let version = parse(self.word()?)?;
                self.for_each_node(|node| Change::Firmware(node, version))
            }
            "tick" => {
                let tick = self.number()?;
                self.for_each_node(|node| Change::Tick(node, tick))
            }
            "chip-heat" => {
                let celsius = self.celsius()?;
                self.for_each_node(|node| Change::ChipHeat(node, celsius))
            }
            "fan" => {
                let rpm = self.amount("rpm", 0.0..=65_535.0, "from 0 to 65535 rpm")? as u16;
                let fan = self.number()?;
                self.for_each_node(|node| Change::Fan(node, fan, rpm))
            }
            "supply" => {
                let (is_on, supply) = (is_on(self.word()?)?, self.number()?);
                self.for_each_node(|node| Change::Supply(node, supply, is_on))
            }
            "adaptive-routing" => {
                let levels = levels(self.word()?)?;
                self.for_each_node(|node| Change::AdaptiveRouting(node, levels))
            }
            "lease" => {
                let seconds = self.amount("s", 0.0..=65_535.0, "from 0 to 65535 seconds")? as u16;
                self.for_each_node(|node| Change::Lease(node, seconds))
            }
            "join" | "leave" => {
                let key = parse(self.word()?)?;
                let change = if verb == "join" { Change::Join } else { Change::Leave };
                Ok(self.port_or_all()?.into_iter().map(|port| change(port, key)).collect())
            }
            "enforce" => {
                let is_on = is_on(self.word()?)?;
                Ok(self
                    .port_or_all()?
                    .into_iter()
                    .map(|port| Change::Enforce(port, is_on))
                    .collect())
            }
            "registers" => {
                let has = is_on(self.word()?)?;
                self.for_each_node(|node| Change::Registers(node, has))
            }
            // Each chip has a LID of its own.
            "move-lid" | "swap-lids" => Ok(vec![self.change(verb)?]),
            _ => self.for_each_plane(verb),
        }
    }

    /// A cable of an XDR box ends at the same port of each of its chips.
    fn for_each_plane(self, verb: &str) -> Result<Vec<Change>, Error> {
        let (planes, mut changes) = (Cell::new(1), Vec::new());
        while changes.len() < planes.get() {
            changes.push(Arguments { plane: Some((changes.len(), &planes)), ..self }.change(verb)?);
        }
        Ok(changes)
    }

    /// The port of `NODE/PORT`, or else every port of the nodes.
    fn port_or_all(self) -> Result<Vec<PortKey>, Error> {
        let (subnet, name) = (self.subnet, self.words.join(" "));
        if let Some((node, number)) = split_port(&name) {
            return Ok(vec![PortKey::new(self.named(node)?, number)]);
        }
        let nodes = self.for_each_node(|node| subnet.find_node(node))?;
        let nodes = nodes.into_iter().collect::<Result<Vec<_>, _>>()?;
        Ok(nodes
            .iter()
            .flat_map(|&node| subnet.physical_ports(node))
            .map(|it| subnet.key(it))
            .collect())
    }

    fn for_each_node<T>(self, change: impl Fn(Guid) -> T) -> Result<Vec<T>, Error> {
        let name = self.words.join(" ");
        if let Some(guid) = simulated_guid(self.subnet, &name) {
            return Ok(vec![change(guid)]);
        }
        let directory = directory(self.subnet);
        let nodes = directory.select(unquoted(&name)?).map_err(not_found)?;
        // Nothing is ever absent from a simulation, so such a name is a slip.
        if let Some(name) = nodes.absent().first() {
            return Err(not_found(format!("no node is called {name:?}")));
        }
        Ok(nodes.iter().map(|node| change(node.guid())).collect())
    }

    fn change(mut self, verb: &str) -> Result<Change, Error> {
        Ok(match verb {
            "cut" => Change::Cut(self.port()?),
            "restore" if self.words.is_empty() => Change::RestoreAll,
            "restore" => Change::Restore(self.port()?),
            "degrade" => {
                let last = self.word()?.to_lowercase();
                let (width, speed) = match last.split_once('x') {
                    Some((lanes, speed)) if !lanes.is_empty() => (format!("{lanes}x"), speed),
                    _ => (self.word()?.to_lowercase(), &*last),
                };
                let (width, speed) = (parse(&width)?, parse(speed)?);
                Change::Degrade(self.port()?, width, speed)
            }
            "set" | "grow" => {
                let (value, counter) = (self.number()?, parse(self.word()?)?);
                let change = if verb == "set" { Change::SetCounter } else { Change::Grow };
                change(self.port()?, counter, value)
            }
            "traffic" | "congest" => {
                let gigabits = self.amount("", 0.0..=1e6, "Gb/s, such as 2.5")?;
                let change = if verb == "traffic" { Change::Traffic } else { Change::Congest };
                change(self.port()?, Rate::from_bits_per_second((gigabits * 1e9) as u64))
            }
            "move-lid" => {
                let lid = parse(self.word()?)?;
                Change::MoveLid(self.port()?, lid)
            }
            "swap-lids" => {
                let and = self.words.iter().position(|word| word.eq_ignore_ascii_case("and"));
                let and = and.ok_or_else(|| invalid("expected \"and\" between the ports"))?;
                let port = |words| Self { words, ..self }.port();
                Change::SwapLids(port(&self.words[..and])?, port(&self.words[and + 1..])?)
            }
            "protect" => {
                let (level, key) = (self.number()?, parse(self.word()?)?);
                Change::Protect(self.node_before_key()?, key, level)
            }
            "vendor-key" => {
                let key = parse(self.word()?)?;
                Change::VendorKey(self.node_before_key()?, key)
            }
            "bit-errors" => {
                let rate = self.rate()?;
                Change::BitErrors(self.port()?, rate)
            }
            "error-rates" => {
                let (symbol, effective, raw) = (self.rate()?, self.rate()?, self.rate()?);
                Change::ErrorRates(self.port()?, [raw, effective, symbol])
            }
            "unhealthy" => {
                let code = self.number()?;
                Change::Unhealthy(self.port()?, code)
            }
            "light" => {
                let dbm = self.amount("dbm", -40.0..=18.0, "from -40 to 18 dBm")?;
                Change::Light(self.port()?, (1000.0 * 10f64.powf(dbm / 10.0)).round() as u16)
            }
            "heat" => {
                let celsius = self.celsius()?;
                Change::Heat(self.port()?, celsius)
            }
            _ => Change::LidRoutedSmps(is_on(&self.words.join(" "))?),
        })
    }

    fn rate(&mut self) -> Result<Ber, Error> {
        self.amount("", 0.0..=1.0, "a rate from 0 to 1, such as 1e-12").map(ber)
    }

    fn celsius(&mut self) -> Result<i8, Error> {
        Ok(self.amount("c", -128.0..=127.0, "from -128 to 127 degrees Celsius")?.round() as i8)
    }

    /// A number within `range`. Its unit may follow, with or without a blank.
    fn amount(&mut self, unit: &str, range: RangeInclusive<f64>, what: &str) -> Result<f64, Error> {
        let mut word = self.word()?.to_lowercase();
        if word == unit {
            word = self.word()?.into();
        }
        let number = word.strip_suffix(unit).unwrap_or(&word).parse().ok();
        number.filter(|n| range.contains(n)).ok_or_else(|| invalid(format!("expected {what}")))
    }

    /// With a word too many, the key would be taken for a part of the name, so none is quoted.
    fn node_before_key(self) -> Result<Guid, Error> {
        self.node().map_err(|error| Error::new(error.kind(), "NODE names no single node"))
    }

    fn word(&mut self) -> Result<&'a str, Error> {
        let (last, rest) = self.words.split_last().ok_or_else(|| invalid("a word is missing"))?;
        self.words = rest;
        Ok(last)
    }

    fn number<T: TryFrom<u64>>(&mut self) -> Result<T, Error> {
        parse_integer(self.word()?).map_err(invalid)
    }

    fn node(self) -> Result<Guid, Error> {
        self.named(&self.words.join(" "))
    }

    fn named(&self, name: &str) -> Result<Guid, Error> {
        let chips = chips(self.subnet, name)?;
        match self.plane {
            Some((plane, count)) => {
                count.set(chips.len());
                Ok(chips[plane])
            }
            None if chips.len() == 1 => Ok(chips[0]),
            None => Err(not_found(format!("{name:?} has {} chips; name one", chips.len()))),
        }
    }

    fn port(mut self) -> Result<PortKey, Error> {
        // Tools print a port as `leaf-1/28`, so it may be pasted so.
        if let Some((node, number)) = split_port(&self.words.join(" ")) {
            return Ok(PortKey::new(self.named(node)?, number));
        }
        let number = self.number()?;
        Ok(PortKey::new(self.node()?, number))
    }
}

fn parse<T: FromStr<Err: Display>>(word: &str) -> Result<T, Error> {
    word.parse().map_err(invalid)
}

fn is_on(word: &str) -> Result<bool, Error> {
    match &*word.to_lowercase() {
        "on" => Ok(true),
        "off" => Ok(false),
        _ => Err(invalid("expected on or off")),
    }
}

/// `on`, `off` or service levels such as `0,1`, as a mask.
fn levels(word: &str) -> Result<u16, Error> {
    if let Ok(is_on) = is_on(word) {
        return Ok(if is_on { u16::MAX } else { 0 });
    }
    let bit = |level: &str| 1u16.checked_shl(level.parse().ok()?);
    let mask = word.split(',').try_fold(0, |mask, level| Some(mask | bit(level)?));
    mask.ok_or_else(|| invalid("expected on, off, or service levels such as 0,1"))
}

fn time(word: &str) -> Result<Duration, Error> {
    let lower = word.to_lowercase();
    let units = [("us", 1e-6), ("ms", 1e-3), ("s", 1.0)];
    let seconds = units
        .into_iter()
        .find_map(|(unit, seconds)| Some(lower.strip_suffix(unit)?.parse::<f64>().ok()? * seconds));
    let time = seconds.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    time.ok_or_else(|| invalid("expected a time such as 400ms or 2s"))
}

/// The one node that a word means. Of an XDR box, that is its first chip.
#[cfg(feature = "sim-server")]
pub(super) fn node(subnet: &Subnet, name: &str) -> Result<super::state::NodeId, Error> {
    subnet.find_node(chips(subnet, name)?[0])
}

/// The one node that a word means, or the chips of an XDR box.
fn chips(subnet: &Subnet, name: &str) -> Result<Vec<Guid>, Error> {
    if let Some(guid) = simulated_guid(subnet, name) {
        return Ok(vec![guid]);
    }
    let (directory, name) = (directory(subnet), unquoted(name)?);
    let fits = directory.find(name).map_err(not_found)?;
    let mut chips = Vec::from_iter(fits.iter().map(|node| node.guid()));
    chips.sort();
    let box_of = |chip: &Guid| subnet[subnet.find_node(*chip).ok()?].box_of_planes;
    let first = box_of(&chips[0]);
    let is_one_box = first.is_some() && chips.iter().all(|chip| box_of(chip) == first);
    if is_one_box {
        return Ok(chips);
    }
    Ok(vec![directory.find_one(name).map_err(not_found)?.guid()])
}

/// A script that names its nodes by GUID needs no directory, which takes time in a large subnet.
fn simulated_guid(subnet: &Subnet, name: &str) -> Option<Guid> {
    as_guid(name).filter(|guid| subnet.by_guid.contains_key(guid))
}

/// It has the nodes that are off too.
fn directory(subnet: &Subnet) -> Directory {
    let (mut directory, names) = (Directory::new(), NameMap::new());
    for node in &subnet.nodes {
        let (info, first) = (&node.info, node.port_zero.0 as usize);
        directory.add_node(info.node_guid(), info.node_type(), node.description.text(), &names);
        let numbers = if node.switch_info.is_some() { 0..=0 } else { 1..=info.num_ports() };
        for port in numbers.map(|number| &subnet.ports[first + usize::from(number)]) {
            directory.add_port(Some(port.guid), Some(port.info.lid()), port.info.lmc());
        }
    }
    directory
}

fn unquoted(name: &str) -> Result<&str, Error> {
    match name.trim().trim_matches(['"', '\'']) {
        "" => Err(invalid("the node is missing")),
        name => Ok(name),
    }
}

/// The line has the right form, but its name fits no node or several.
fn not_found(cause: impl Display) -> Error {
    Error::new(ErrorKind::NotFound, cause.to_string())
}
