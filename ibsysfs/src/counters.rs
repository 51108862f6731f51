use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

use crate::clock::Moment;
use crate::error::optional;
use crate::types::{Count, Counter, CounterChange, Counters, Unit, parse_integer};
use crate::{Device, Error, ErrorKind, Port, files};

/// The 64-bit counters that old vendor kernels keep in `counters_ext`.
const EXTENDED_FILES: [(Counter, &str); 8] = [
    (Counter::XMIT_DATA, "port_xmit_data_64"),
    (Counter::RCV_DATA, "port_rcv_data_64"),
    (Counter::XMIT_PACKETS, "port_xmit_packets_64"),
    (Counter::RCV_PACKETS, "port_rcv_packets_64"),
    (Counter::UNICAST_XMIT_PACKETS, "port_unicast_xmit_packets"),
    (Counter::UNICAST_RCV_PACKETS, "port_unicast_rcv_packets"),
    (Counter::MULTICAST_XMIT_PACKETS, "port_multicast_xmit_packets"),
    (Counter::MULTICAST_RCV_PACKETS, "port_multicast_rcv_packets"),
];

const RETRY_AFTER: Duration = Duration::from_secs(600);

pub(crate) type Values = BTreeMap<String, u64>;

impl Port {
    /// Reads all the port's counters once.
    pub fn counters(&self) -> Reading {
        self.poller().read()
    }

    /// For reading the port's counters repeatedly, or only some of them.
    pub fn poller(&self) -> Poller {
        Poller::new(self.path())
    }
}

impl Device {
    /// Reads the driver counters that belong to the whole device once. Few drivers have any.
    pub fn counters(&self) -> Reading {
        self.poller().read()
    }

    /// For reading the device's counters repeatedly, or only some of them.
    pub fn poller(&self) -> Poller {
        Poller::new(self.path())
    }
}

/// Reads the counters of a port or device again and again.
///
/// Each standard counter costs the adapter one firmware command. A file that failed is left alone
/// for [ten minutes](Self::retry_after), because on restricted functions each try writes to the
/// kernel log; meanwhile its error stays in every [`Reading`].
///
/// While the port or device is gone, a reading's one failure is [`ErrorKind::Vanished`].
///
/// ```
/// use ibsysfs::Sysfs;
/// use ibsysfs::types::{Counter, CounterChange};
/// # let root = tempfile::tempdir()?;
/// # let device = root.path().join("class/infiniband/mlx5_0");
/// # std::fs::create_dir_all(device.join("ports/1/counters"))?;
/// # std::fs::write(device.join("ports/1/counters/symbol_error"), "2\n")?;
///
/// let port = Sysfs::at(&root).device("mlx5_0")?.port(1)?;
/// let mut poller = port.poller().only(&[Counter::SYMBOL_ERRORS], &[]);
/// let before = poller.read();
/// # std::fs::write(device.join("ports/1/counters/symbol_error"), "5\n")?;
///
/// // A while later:
/// let now = poller.read();
/// assert_eq!(now.since(&before).change(Counter::SYMBOL_ERRORS), Some(CounterChange::Grew(3)));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Poller {
    directory: PathBuf,
    /// `None` reads everything.
    wanted: Option<Vec<String>>,
    failed: BTreeMap<PathBuf, (Instant, Error)>,
    retry_after: Duration,
}

impl Poller {
    fn new(directory: &Path) -> Self {
        Self {
            directory: directory.into(),
            wanted: None,
            failed: BTreeMap::new(),
            retry_after: RETRY_AFTER,
        }
    }

    /// Reads only these standard counters and these files of `hw_counters`.
    pub fn only(self, standard: &[Counter], hw: &[&str]) -> Self {
        let extended = EXTENDED_FILES.iter().filter(|(counter, _)| standard.contains(counter));
        let names = standard.iter().filter_map(|counter| counter.file_name());
        let wanted = (names.map(|name| format!("counters/{name}")))
            .chain(extended.map(|(_, name)| format!("counters_ext/{name}")))
            .chain(hw.iter().map(|name| format!("hw_counters/{name}")));
        Self { wanted: Some(wanted.collect()), ..self }
    }

    /// Leaves a file that failed alone for this long.
    pub fn retry_after(self, wait: Duration) -> Self {
        Self { retry_after: wait, ..self }
    }

    /// Gives the files that failed another try at once, as is due after an adapter's recovery.
    pub fn retry_failed(&mut self) {
        self.failed.clear();
    }

    /// Reads the counters, one file after another.
    pub fn read(&mut self) -> Reading {
        let (taken, mut failures) = (Moment::now(), Vec::new());
        self.failed.retain(|_, (when, _)| when.elapsed() < self.retry_after);
        let sets = ["counters", "counters_ext", "hw_counters"]
            .map(|set| self.read_set(set, &mut failures));
        if files::is_gone(&self.directory) {
            self.failed.clear();
            failures = vec![Error::at(ErrorKind::Vanished, &self.directory, "it has vanished")];
        }
        Reading::new(taken, sets, failures)
    }

    fn read_set(&mut self, set: &str, failures: &mut Vec<Error>) -> Values {
        let directory = self.directory.join(set);
        let names = optional(files::list(&directory)).map_err(|error| failures.push(error));
        let mut values = Values::new();
        for file in names.ok().flatten().unwrap_or_default() {
            let (name, path) = (files::printable(&file), directory.join(&file));
            let wanted =
                self.wanted.as_ref().is_none_or(|all| all.contains(&format!("{set}/{name}")));
            // `lifespan` is how long the kernel caches the driver's counters.
            if !wanted || name == "lifespan" {
                continue;
            }
            let known = self.failed.get(&path).map(|(_, error)| error.clone());
            match known.map_or_else(|| read_value(&path), Err) {
                Ok(value) => values.extend(value.map(|value| (name, value))),
                Err(error) if error.kind() == ErrorKind::Absent => {}
                Err(error) => {
                    failures.push(error.clone());
                    self.failed.entry(path).or_insert((Instant::now(), error));
                }
            }
        }
        values
    }
}

/// Older kernels write `N/A (no PMA)` for a counter that the device lacks.
fn read_value(path: &Path) -> Result<Option<u64>, Error> {
    files::parse(path, |text| (!text.starts_with("N/A")).then(|| parse_integer(text)).transpose())
}

fn standard(counters: &Values, extended: &Values) -> Counters {
    // No file tells the width of the traffic counters, but the unicast ones come only with 64 bits.
    let is_wide = counters.contains_key("unicast_rcv_packets");
    let counts = Counter::all().filter_map(|counter| {
        let bits = if is_wide && counter.is_traffic() { 64 } else { counter.bits() };
        let plain = counter.file_name().and_then(|name| counters.get(name));
        let plain = plain.map(|&value| Count::new(value, bits));
        let file = EXTENDED_FILES.iter().find(|(known, _)| *known == counter);
        let extended =
            file.and_then(|(_, name)| extended.get(*name)).map(|&value| Count::new(value, 64));
        Some((counter, plain.filter(|count| count.bits() == 64).or(extended).or(plain)?))
    });
    counts.collect()
}

/// The counters of a port or device at one time. One that could not be read is absent, never 0.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reading {
    taken: Moment,
    standard: Counters,
    counters: Values,
    counters_ext: Values,
    hw_counters: Values,
    failures: Vec<Error>,
}

impl Reading {
    pub(crate) fn new(taken: Moment, sets: [Values; 3], failures: Vec<Error>) -> Self {
        let [counters, counters_ext, hw_counters] = sets;
        let standard = standard(&counters, &counters_ext);
        Self { taken, standard, counters, counters_ext, hw_counters, failures }
    }

    pub(crate) fn empty() -> Self {
        Self::new(Moment::default(), Default::default(), Vec::new())
    }

    /// Takes from `earlier` the values that could not be read this time.
    pub(crate) fn fill_gaps(&mut self, earlier: &Self) {
        for (now, before) in [
            (&mut self.counters, &earlier.counters),
            (&mut self.counters_ext, &earlier.counters_ext),
            (&mut self.hw_counters, &earlier.hw_counters),
        ] {
            for (name, &value) in before {
                now.entry(name.clone()).or_insert(value);
            }
        }
        self.standard = standard(&self.counters, &self.counters_ext);
    }

    /// When it was read. JSON that version 0.1.0 wrote has no time, and so gives no rates.
    pub fn time(&self) -> Option<SystemTime> {
        self.taken.wall
    }

    /// The standard counters, each from its widest file.
    ///
    /// Sysfs does not state widths. A traffic counter counts as 32 bits wide until its value or a
    /// neighbouring file shows that it has 64.
    pub fn standard(&self) -> &Counters {
        &self.standard
    }

    /// The files of `counters`, by name. Data is in words of four bytes.
    pub fn counters(&self) -> &BTreeMap<String, u64> {
        &self.counters
    }

    /// The files of `counters_ext`, by name. Only old vendor kernels have them.
    pub fn counters_ext(&self) -> &BTreeMap<String, u64> {
        &self.counters_ext
    }

    /// The driver's own counters: the files of `hw_counters`, by name.
    pub fn hw_counters(&self) -> &BTreeMap<String, u64> {
        &self.hw_counters
    }

    /// Each file that exists but gave no number.
    pub fn failures(&self) -> &[Error] {
        &self.failures
    }

    /// What happened between an earlier reading and this one.
    pub fn since<'a>(&'a self, earlier: &'a Self) -> Interval<'a> {
        Interval { earlier, later: self }
    }
}

/// What the counters did between two readings.
///
/// A rate is `None` if either reading lacks the counter, or if it was cleared or is saturated.
#[derive(Clone, Copy, Debug)]
pub struct Interval<'a> {
    earlier: &'a Reading,
    later: &'a Reading,
}

impl<'a> Interval<'a> {
    /// The reading at its start.
    pub fn earlier(&self) -> &'a Reading {
        self.earlier
    }

    /// The time between the readings, or zero if that is unknown.
    pub fn elapsed(&self) -> Duration {
        self.later.taken.since(self.earlier.taken)
    }

    /// The change of a standard counter.
    pub fn change(&self, counter: Counter) -> Option<CounterChange> {
        self.later.standard.since(&self.earlier.standard).get(counter)
    }

    /// The change of one of the driver's counters.
    pub fn hw_change(&self, name: &str) -> Option<CounterChange> {
        let count = |reading: &Reading| Some(Count::new(*reading.hw_counters.get(name)?, 64));
        Some(count(self.later)?.since(count(self.earlier)?))
    }

    /// The rate of a standard counter, in its own [`Unit`].
    pub fn per_second(&self, counter: Counter) -> Option<f64> {
        self.rate(self.change(counter)?)
    }

    /// The rate of a data counter in bytes. `None` for any other counter.
    pub fn bytes_per_second(&self, counter: Counter) -> Option<f64> {
        self.per_second(counter).filter(|_| counter.unit() == Unit::Words).map(|words| words * 4.0)
    }

    /// The rate of one of the driver's counters.
    pub fn hw_per_second(&self, name: &str) -> Option<f64> {
        self.rate(self.hw_change(name)?)
    }

    fn rate(&self, change: CounterChange) -> Option<f64> {
        let seconds = Some(self.elapsed()).filter(|time| !time.is_zero())?.as_secs_f64();
        Some(change.growth()? as f64 / seconds)
    }
}
