//! The report for a terminal. Its first line is the status line of a monitoring plugin.

use std::fmt;
use std::io::{self, Write};

use ibnetdisc::health::{Finding, Outcome, Place};

use super::Summary;

/// How many findings of one kind, lines of evidence, affected places and congested ports a short report shows.
const FINDINGS: usize = 10;
const EVIDENCE: usize = 20;
const AFFECTED: usize = 4;
const CONGESTED: usize = 3;

impl Summary<'_> {
    /// Prints the report, worst first. Unless it is `complete`, long lists are cut short.
    pub fn write_text(&self, out: &mut impl Write, complete: bool) -> io::Result<()> {
        let most = |limit| if complete { usize::MAX } else { limit };
        writeln!(out, "{}: {}", self.verdict, self.headline)?;
        for alike in
            self.findings.chunk_by(|a, b| (a.severity(), a.name()) == (b.severity(), b.name()))
        {
            for finding in alike.iter().take(most(FINDINGS)) {
                write_finding(out, finding, complete)?;
            }
            if let Some(next) = alike.get(most(FINDINGS)) {
                let more = alike.len() - FINDINGS;
                writeln!(out, "\n{} {}: {more} more; -v shows all", next.severity(), next.name())?;
            }
        }
        match self.job.filter(|job| job.is_ranked()) {
            Some(job) => job.write_links(out, most(FINDINGS))?,
            None => self.write_congestion(out, most(CONGESTED))?,
        }
        match self.count_checks() {
            _ if complete => self.write_unchecked(out),
            Some(line) => writeln!(out, "\n{line}"),
            None => Ok(()),
        }
    }

    fn write_congestion(&self, out: &mut impl Write, most: usize) -> io::Result<()> {
        if !self.congestion.is_empty() {
            let span = if self.interval_seconds.is_some() { "each second" } else { "in all" };
            writeln!(out, "\nMost congested, by PortXmitWait {span} (waiting alone is no fault):")?;
        }
        for port in self.congestion.iter().take(most) {
            let ticks = match port.ticks_per_second {
                _ if port.saturated => "saturated".to_owned(),
                Some(rate) => format!("{:.0}", rate.ceil()),
                None => port.wait_ticks.to_string(),
            };
            write!(out, "{ticks:>14}  {}", WithGuid(port.sender))?;
            port.receiver
                .map(WithGuid)
                .iter()
                .try_for_each(|receiver| write!(out, " -> {receiver}"))?;
            writeln!(out)?;
        }
        Ok(())
    }

    fn write_unchecked(&self, out: &mut impl Write) -> io::Result<()> {
        let mut groups: Vec<(String, Vec<&str>)> = Vec::new();
        for check in &self.checks {
            let why = match (check.outcome, check.reason) {
                (Outcome::Skipped, Some(reason)) => format!("Skipped, as {reason}"),
                (_, Some(reason)) => format!("In part, as {reason}"),
                (Outcome::Ignored, _) => "Ignored".to_owned(),
                _ => continue,
            };
            match groups.iter_mut().find(|(known, _)| *known == why) {
                Some((_, checks)) => checks.push(check.check),
                None => groups.push((why, vec![check.check])),
            }
        }
        if !groups.is_empty() {
            writeln!(out)?;
        }
        groups.iter().try_for_each(|(why, checks)| writeln!(out, "{why}: {}", checks.join(", ")))
    }
}

fn write_finding(out: &mut impl Write, finding: &Finding, complete: bool) -> io::Result<()> {
    write!(out, "\n{} {}", finding.severity(), finding.name())?;
    for (end, before) in finding.ends().iter().map(WithGuid).zip([":", " <->"]) {
        write!(out, "{before} {end}")?;
    }
    writeln!(out)?;
    let most = |limit| if complete { usize::MAX } else { limit };
    write_lines(out, "    ", finding.evidence(), most(EVIDENCE))?;
    // Long evidence has a line for each of them already.
    if complete || finding.evidence().len() <= 2 {
        write_lines(
            out,
            "      ",
            &Vec::from_iter(finding.affected().iter().map(WithGuid)),
            most(AFFECTED),
        )?;
    }
    writeln!(out, "    To do: {}", finding.advice())
}

fn write_lines(
    out: &mut impl Write,
    indent: &str,
    lines: &[impl fmt::Display],
    most: usize,
) -> io::Result<()> {
    lines.iter().take(most).try_for_each(|line| writeln!(out, "{indent}{line}"))?;
    match lines.len().saturating_sub(most) {
        0 => Ok(()),
        more => writeln!(out, "{indent}and {more} more; -v shows all"),
    }
}

/// A place with its GUID, because unmanaged switches all have one name.
struct WithGuid<'a>(&'a Place);

impl fmt::Display for WithGuid<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self(place) = self;
        match place.node().map(|guid| guid.to_string()) {
            Some(guid) if guid != place.name() => write!(f, "{place} ({guid})"),
            _ => write!(f, "{place}"),
        }
    }
}
