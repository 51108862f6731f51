//! A regression test of a fabric's verdict, from a capture of its MADs.
//!
//! `cargo run -p ibnetdisc --features pcap --example replay_test -- FILE [ID...]` judges a capture,
//! such as one from `ibhealth --pcap FILE`. It fails unless the findings have exactly these ids.

use std::{collections::BTreeSet, env, error::Error, fs::File, path::Path, process::ExitCode};

use ibnetdisc::Survey;
use ibnetdisc::health::{Checkup, Finding, Report, Verdict};
use ibnetdisc::ibmad::transport::{Replay, Transport};
use ibnetdisc::ibmad::{self, Client};

fn main() -> ExitCode {
    if let Err(error) = run() {
        eprintln!("{error}");
        return ExitCode::FAILURE;
    }
    ExitCode::SUCCESS
}

fn run() -> Result<(), Box<dyn Error>> {
    let path = env::args().nth(1).ok_or("usage: replay_test FILE [ID...]")?;
    let report = replay(Path::new(&path))?;
    println!("{report}");
    for finding in report.findings() {
        println!("{}  {finding}", finding.id());
    }
    expect(&report, env::args().skip(2))
}

/// Recording and replaying share this, so that both ask the same.
fn judge(port: impl Transport + 'static) -> Result<Report, ibmad::Error> {
    Ok(Checkup::of(&Client::new(port).run(Survey::new())?).run())
}

fn replay(path: &Path) -> Result<Report, Box<dyn Error>> {
    let file = File::open(path).map_err(|error| format!("{}: {error}", path.display()))?;
    Ok(judge(Replay::new(file)?)?)
}

/// Compares ids, since the wording of a finding may change from release to release.
fn expect(report: &Report, ids: impl IntoIterator<Item = String>) -> Result<(), Box<dyn Error>> {
    if report.verdict() == Verdict::Unknown {
        return Err(report.summary().into());
    }
    let expected = BTreeSet::from_iter(ids);
    let found = BTreeSet::from_iter(report.findings().iter().map(Finding::id));
    if found != expected {
        return Err(format!("expected {expected:?}, but found {found:?}").into());
    }
    Ok(())
}

#[test]
fn a_capture_gives_the_verdict_of_the_live_fabric() -> Result<(), Box<dyn Error>> {
    use ibnetdisc::ibmad::transport::Pcap;
    use ibnetdisc::sim::{Shape, Simulator};

    // On a cluster, record once from `transport::Umad`, and keep the file with the test.
    let sim = Simulator::new(&Shape::rail_optimised(8, 2).build()?);
    sim.perform("degrade node-2 mlx5_0 1 1xNDR")?;
    sim.perform("set node-3 mlx5_1 1 SymbolErrorCounter 5000")?;
    sim.perform("silence node-5 mlx5_0")?;
    let capture = tempfile::NamedTempFile::new()?;
    let live = judge(Pcap::new(sim.attach_origin()?, capture.reopen()?)?)?;

    let replayed = replay(capture.path())?;
    assert_eq!(replayed, live);
    assert_eq!(replayed.verdict(), Verdict::Warning);
    for (host, answer) in [
        ("node-2", "WARNING: link-degraded"),
        ("node-3", "WARNING: counter-threshold"),
        ("node-4", "OK: no fault found"),
        ("node-5", "WARNING: no-answer"),
    ] {
        assert_eq!(replayed.host(host).to_string(), answer, "{host}");
    }
    expect(&replayed, live.findings().iter().map(Finding::id))?;
    assert!(expect(&replayed, []).is_err());
    Ok(())
}
