//! What `--nodes` adds to the report: the job's span, and its links, worst first.

use std::io::{self, Write};

use ibnetdisc::Port;
use ibnetdisc::job::{Job, LinkUse};
use ibnetdisc::names::{Labels, NameMap};
use ibnetdisc::types::Rate;
use serde::Serialize;

use super::counted;
use crate::show::labels::Place;

/// A job in the report. It borrows nothing.
#[derive(Debug, Serialize)]
pub struct JobSummary {
    hosts: Vec<String>,
    leaves: usize,
    pods: Option<usize>,
    rail_groups: Option<usize>,
    paths: &'static str,
    /// None without two readings.
    links: Option<Vec<Row>>,
}

#[derive(Debug, Serialize)]
struct Row {
    ends: [Place; 2],
    rate_gbps: Option<f64>,
    errors_per_second: Option<f64>,
    errors_saturated: bool,
    errors_partial: bool,
    waiting: Option<Waiting>,
    load: Option<Load>,
}

#[derive(Debug, Serialize)]
struct Waiting {
    sender: Place,
    ticks_per_second: f64,
    share: Option<f64>,
}

#[derive(Debug, Serialize)]
struct Load {
    sender: Place,
    gbps: f64,
    share: Option<f64>,
}

impl JobSummary {
    /// Sums up `job`, whose links are [ranked](Job::rank) if they were read twice.
    pub fn new(job: &Job, ranked: Option<&[LinkUse<'_>]>, names: &NameMap) -> Self {
        let labels = Labels::new(job.fabric(), names);
        Self {
            hosts: job.hosts().map(str::to_owned).collect(),
            leaves: job.leaves(),
            pods: job.pods(),
            rail_groups: job.rail_groups(),
            paths: if job.is_routed() { "tables" } else { "shortest" },
            links: ranked.map(|all| all.iter().map(|used| Row::new(used, &labels)).collect()),
        }
    }

    pub(super) fn is_ranked(&self) -> bool {
        self.links.is_some()
    }

    /// As `16 hosts on 8 leaves in 1 pod`.
    pub(super) fn span(&self) -> String {
        let hosts = counted(self.hosts.len(), "host", "hosts");
        let pods = self.pods.map(|pods| format!(" in {}", counted(pods, "pod", "pods")));
        let groups =
            self.rail_groups.map(|it| format!(", {}", counted(it, "rail group", "rail groups")));
        let leaves = counted(self.leaves, "leaf", "leaves");
        format!("{hosts} on {leaves}{}{}", pods.unwrap_or_default(), groups.unwrap_or_default())
    }

    pub(super) fn write_links(&self, out: &mut impl Write, most: usize) -> io::Result<()> {
        let Some(links) = &self.links else { return Ok(()) };
        let paths = if self.paths == "tables" { "the static routes" } else { "all shortest paths" };
        let shown: Vec<_> =
            links.iter().filter(|row| most == usize::MAX || !row.is_idle()).collect();
        if shown.is_empty() {
            return writeln!(out, "\nNo errors, waiting or traffic on {paths} of the job.");
        }
        writeln!(out, "\nThe links on {paths} of the job, worst first:")?;
        writeln!(out, "{:>10} {:>10} {:>8} {:>5}  Link", "Errors/s", "Stalled", "Gb/s", "Load")?;
        shown.iter().take(most).try_for_each(|row| row.write(out))?;
        match links.len() - shown.len().min(most) {
            0 => Ok(()),
            more => writeln!(out, "and {more} more; -v shows all"),
        }
    }
}

impl Row {
    fn new(used: &LinkUse<'_>, labels: &Labels) -> Self {
        let end = |port: Port<'_>| Place::new(labels, port.key());
        let ends = used.link().switch_first();
        Self {
            ends: ends.map(end),
            rate_gbps: used.link().rate().map(Rate::gigabits_per_second),
            errors_per_second: used.errors_per_second(),
            errors_saturated: used.is_saturated(),
            errors_partial: used.usage().are_errors_partial(),
            waiting: used.waiting().map(|(sender, ticks_per_second)| Waiting {
                sender: end(sender),
                ticks_per_second,
                share: used.stalled(),
            }),
            load: used.load().map(|load| Load {
                sender: end(load.sender()),
                gbps: load.rate().gigabits_per_second(),
                share: load.share(),
            }),
        }
    }

    /// Management packets alone do not show as traffic.
    fn is_idle(&self) -> bool {
        self.errors_per_second == Some(0.0)
            && !self.errors_partial
            && self.waiting.as_ref().is_none_or(|it| it.ticks_per_second == 0.0)
            && self.load.as_ref().is_none_or(|it| it.gbps < 0.05)
    }

    fn write(&self, out: &mut impl Write) -> io::Result<()> {
        let shown = |text: Option<String>| text.unwrap_or_else(|| "?".to_owned());
        let more = if self.errors_partial { "+" } else { "" };
        let errors = shown(self.errors_per_second.map(|it| format!("{}{more}", figure(it))));
        let stalled = shown(self.waiting.as_ref().map(|it| match it.share {
            Some(share) => format!("{}%", figure(share * 100.0)),
            None => format!("{:.1e} t/s", it.ticks_per_second),
        }));
        let load = self.load.as_ref();
        let gbps = shown(load.map(|it| format!("{:.1}", it.gbps)));
        let share = shown(load.and_then(|it| it.share).map(|it| format!("{:.0}%", it * 100.0)));
        let waiter = self.waiting.as_ref().filter(|it| it.ticks_per_second > 0.0);
        let sender = waiter.map(|it| &it.sender);
        let sender = sender.or(load.filter(|it| it.gbps >= 0.05).map(|it| &it.sender));
        let [a, b] = &self.ends;
        let (a, b) = if sender == Some(b) { (b, a) } else { (a, b) };
        let [a, b] = [a, b].map(|end| format!("{} port {}", end.name, end.port));
        let arrow = if sender.is_some() { "->" } else { "<->" };
        writeln!(out, "{errors:>10} {stalled:>10} {gbps:>8} {share:>5}  {a} {arrow} {b}")
    }
}

/// What is not 0 never shows as 0.
fn figure(value: f64) -> String {
    match value {
        0.0 => "0".to_owned(),
        ..0.01 => "<0.01".to_owned(),
        ..10.0 => format!("{value:.2}"),
        _ => format!("{value:.0}"),
    }
}
