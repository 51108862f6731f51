//! The report of `ibhealth`: as text, as JSON and as a page.

mod brief;
mod job;
mod scope;
mod text;
mod work;

use std::time::Duration;

use ibnetdisc::Fabric;
use ibnetdisc::health::{
    self, BurnIn, Check, Coverage, Finding, Outcome, Place, Report, TestRecord, Verdict,
};
use serde::Serialize;

pub use self::job::JobSummary;
pub use self::scope::Origin;

/// A report with its verdict. It serializes as `--json` prints it.
#[derive(Debug, Serialize)]
pub struct Summary<'a> {
    verdict: Verdict,
    headline: String,
    /// The end of the headline, for a line that has faults in place of its start.
    #[serde(skip)]
    unchecked: Option<String>,
    fabric: Option<Size>,
    interval_seconds: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    job: Option<&'a JobSummary>,
    findings: &'a [Finding],
    congestion: Vec<Congestion<'a>>,
    checks: Vec<CheckOutcome<'a>>,
    #[serde(serialize_with = "work::serialize")]
    work: &'a Report,
    #[serde(skip_serializing_if = "Option::is_none")]
    record: Option<Record>,
}

/// A record with its times as RFC 3339 has them.
#[derive(Debug, Serialize)]
struct Record {
    from: String,
    to: String,
    #[serde(flatten)]
    measured: TestRecord,
}

#[derive(Clone, Copy, Debug, Serialize)]
struct Size {
    /// Chips, of which an XDR switch or a director has several.
    switches: usize,
    /// What people count, for the headline.
    #[serde(skip)]
    switch_boxes: usize,
    adapters: usize,
    links: usize,
}

#[derive(Debug, Serialize)]
struct Congestion<'a> {
    sender: &'a Place,
    receiver: Option<&'a Place>,
    wait_ticks: u64,
    ticks_per_second: Option<f64>,
    saturated: bool,
}

#[derive(Debug, Serialize)]
struct CheckOutcome<'a> {
    check: &'static str,
    looks_for: &'static str,
    outcome: Outcome,
    coverage: Coverage,
    reason: Option<&'a str>,
}

impl<'a> Summary<'a> {
    /// Sums up the report of `fabric`, or of the host.
    pub fn new(report: &'a Report, fabric: Option<&Fabric>, interval: Option<Duration>) -> Self {
        Self::of_job(report, fabric, interval, None)
    }

    /// As [`new`](Self::new), where `fabric` may be the part of a job.
    pub fn of_job(
        report: &'a Report,
        fabric: Option<&Fabric>,
        interval: Option<Duration>,
        job: Option<&'a JobSummary>,
    ) -> Self {
        let size = fabric.map(Size::of);
        let span = job.map(|job| format!("{}; ", job.span())).unwrap_or_default();
        let scope = size.map_or("this host".to_owned(), |size| {
            let switches = counted(size.switch_boxes, "switch", "switches");
            let adapters = counted(size.adapters, "adapter", "adapters");
            format!("{switches}, {adapters}, {}", counted(size.links, "link", "links"))
        });
        Self {
            verdict: report.verdict(),
            headline: format!("{} ({span}{scope})", report.summary()),
            unchecked: None,
            fabric: size,
            job,
            work: report,
            record: None,
            interval_seconds: interval.map(|interval| interval.as_millis() as f64 / 1e3),
            findings: report.findings(),
            congestion: report.congestion().iter().map(Congestion::new).collect(),
            checks: report
                .outcomes()
                .map(|(check, it)| CheckOutcome::new(report, check, it))
                .collect(),
        }
    }

    /// Adds to the headline how long a burn-in really ran, if it was stopped before its `length`.
    #[must_use]
    pub fn with_burn_in(mut self, burn_in: Option<&BurnIn>, length: Option<Duration>) -> Self {
        if let (Some(burn_in), Some(length), Some(ran)) = (burn_in, length, self.interval_seconds)
            && ran < length.as_millis() as f64 / 1e3
        {
            let (length, looks) = (length.as_secs_f64(), burn_in.looks());
            let stop = format!("stopped after {ran:.0} s of {length:.0} s, with {looks} looks");
            self.headline = format!("{}; {stop}", self.headline);
        }
        self
    }

    /// Adds to the headline what was not looked at, with the flags that would.
    #[must_use]
    pub fn with_scope(mut self, origin: Origin) -> Self {
        if let Some(unchecked) = scope::unchecked(self.work, origin) {
            self.headline = format!("{}; {unchecked}", self.headline);
            // The faults of a host become the reason for draining it, which must stay short.
            self.unchecked = Some(unchecked).filter(|_| origin != Origin::Host);
        }
        self
    }

    /// Adds what was measured, for the JSON and the page.
    #[must_use]
    pub fn with_record(self, record: impl Into<Option<TestRecord>>) -> Self {
        let text = |time| format!("{:.0}", jiff::Timestamp::try_from(time).unwrap_or_default());
        let record = record.into().map(|measured| Record {
            from: text(measured.from),
            to: text(measured.to),
            measured,
        });
        Self { record, ..self }
    }

    /// The answer in one word.
    pub fn verdict(&self) -> Verdict {
        self.verdict
    }
}

fn counted(count: usize, one: &str, many: &str) -> String {
    format!("{count} {}", if count == 1 { one } else { many })
}

impl Size {
    /// Aggregation nodes are part of their switch.
    fn of(fabric: &Fabric) -> Self {
        Self {
            switches: fabric.switches().count(),
            switch_boxes: fabric.chassis().filter(|chassis| chassis.is_switch()).count(),
            adapters: fabric.nodes().filter(|node| node.is_adapter()).count(),
            links: fabric.links().filter(|link| link.carries_data()).count(),
        }
    }
}

impl<'a> Congestion<'a> {
    fn new(port: &'a health::Congestion) -> Self {
        Self {
            sender: port.sender(),
            receiver: port.receiver(),
            wait_ticks: port.wait().value(),
            ticks_per_second: port.ticks_per_second(),
            saturated: port.wait().is_saturated(),
        }
    }
}

impl<'a> CheckOutcome<'a> {
    fn new(report: &'a Report, check: Check, outcome: Outcome) -> Self {
        let (coverage, reason) = (report.coverage(check), report.reason(check));
        Self { check: check.name(), looks_for: check.summary(), outcome, coverage, reason }
    }
}
