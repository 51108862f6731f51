//! The work list in the JSON report.

use ibnetdisc::health::{Action, Place, Plug, Report};
use ibnetdisc::plan::Row;
use serde::{Serialize, Serializer};

#[derive(Serialize)]
struct Task<'a> {
    action: Action,
    present: &'a [Place],
    wanted: &'a [Place],
    findings: &'a [String],
    plan: Option<&'a Row>,
    plugs: &'a [Plug],
}

pub(super) fn serialize<S: Serializer>(report: &Report, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(report.work_list().tasks().iter().map(|task| Task {
        action: task.action(),
        present: task.present(),
        wanted: task.wanted(),
        findings: task.findings(),
        plan: task.row(),
        plugs: task.plugs(),
    }))
}
