//! The work of all findings, with one task for each cable.

use std::fmt;

use foldhash::{HashMap, HashMapExt};

use super::{Action, Plug, PortLabel, Step};
use crate::health::symptom::CablingSymptom;
use crate::health::{Check, Finding, Place, Report, Severity, Symptom};
use crate::plan::Row;

/// The checks that infer from a fabric's pattern what a plan states.
const INFERRED: [Check; 6] = [
    Check::MissingSwitch,
    Check::MissingUplink,
    Check::WrongUplink,
    Check::WrongRail,
    Check::MissingAdapter,
    Check::SelfCable,
];

/// The cables to touch, each once, in an order that frees a port before it is needed. Only the
/// plugs of a swap or a cycle must come out together.
///
/// ```
/// use ibnetdisc::health::Checkup;
/// # let mut client = ibnetdisc::ibmad::Client::new(ibnetdisc::sim::Simulator::demo().attach_origin()?);
/// # let fabric = client.run(ibnetdisc::Discovery::new())?;
///
/// let work = Checkup::new(&fabric).run().work_list();
/// for task in work.tasks() {
///     println!("{task}: {}", task.advice());
/// }
/// assert_eq!(work.tasks().len(), 2); // one link is narrow, and one is slow
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct WorkList(Vec<Task>);

impl WorkList {
    /// The tasks, in order.
    pub fn tasks(&self) -> &[Task] {
        &self.0
    }
}

/// One cable to touch. It prints as one line. All its text is safe to print.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Task {
    action: Action,
    present: Vec<Place>,
    wanted: Vec<Place>,
    severity: Severity,
    findings: Vec<String>,
    reason: String,
    advice: String,
    row: Option<Row>,
    #[cfg_attr(feature = "serde", serde(default, skip_serializing_if = "Vec::is_empty"))]
    plugs: Vec<Plug>,
    #[cfg_attr(feature = "serde", serde(default, skip_serializing_if = "Vec::is_empty"))]
    labels: Vec<PortLabel>,
}

impl Task {
    /// What to do.
    pub fn action(&self) -> Action {
        self.action
    }

    /// The ends as they are. A cable that is missing has none.
    pub fn present(&self) -> &[Place] {
        &self.present
    }

    /// The ends as they should be, in the order of the [present](Self::present) ones.
    ///
    /// A cable to remove has none, and one whose far end is unknown has one. A planned device that
    /// is not in the fabric has no GUID. A switch without a port means any free port.
    pub fn wanted(&self) -> &[Place] {
        &self.wanted
    }

    /// The severity of the cable's worst finding.
    pub fn severity(&self) -> Severity {
        self.severity
    }

    /// The [ids](Finding::id) of the cable's findings. The first gave the action.
    pub fn findings(&self) -> &[String] {
        &self.findings
    }

    /// What was seen.
    pub fn reason(&self) -> &str {
        &self.reason
    }

    /// The advice of the finding that gave the action.
    pub fn advice(&self) -> &str {
        &self.advice
    }

    /// Where a plan lists the cable.
    pub fn row(&self) -> Option<&Row> {
        self.row.as_ref()
    }

    /// The modules in its present ports or, for a missing cable, in the wanted ones, as far as
    /// the checkup [was told](crate::health::Checkup::phy).
    pub fn plugs(&self) -> &[Plug] {
        &self.plugs
    }

    /// What the plan, or else the front panel, calls one of its ends, where that is not the port's
    /// number: `1/25/2`, for instance.
    pub fn label(&self, end: &Place) -> Option<&str> {
        self.labels.iter().find(|known| known.place == *end).map(|known| known.label.as_str())
    }

    #[cfg(feature = "csv")]
    pub(super) fn has_labels(&self) -> bool {
        !self.labels.is_empty()
    }

    fn new(finding: &Finding, step: &Step) -> Self {
        let Step { action, present, wanted, row, plugs, labels } = step.clone();
        let (findings, reason, advice) = (Vec::new(), String::new(), finding.advice().to_owned());
        let severity = Severity::Info;
        Self { action, present, wanted, severity, findings, reason, advice, row, plugs, labels }
    }

    fn add_cause(&mut self, finding: &Finding) {
        let id = finding.id();
        if self.findings.contains(&id) {
            return;
        }
        self.findings.push(id);
        self.severity = self.severity.max(finding.severity);
        // A finding of several cables has sentences for each, of which the first sums them up.
        let steps = &finding.work.0;
        let is_of_one_cable = steps.windows(2).all(|two| two[0].ends() == two[1].ends());
        let sentences = if is_of_one_cable { finding.evidence() } else { &finding.evidence()[..1] };
        // The task has the row itself.
        let row = steps.first().and_then(|step| step.row.clone());
        let citation = row.map(|row| Symptom::from(CablingSymptom::Planned { row }).to_string());
        for line in sentences.iter().filter(|&line| Some(line) != citation.as_ref()) {
            self.reason.extend([if self.reason.is_empty() { "" } else { "; " }, line]);
        }
    }
}

impl fmt::Display for Task {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let end = |end: &Place| match self.label(end) {
            Some(label) => format!("{end} ({label})"),
            None => end.to_string(),
        };
        let cable = |ends: &[Place]| Vec::from_iter(ends.iter().map(end)).join(" <-> ");
        let (action, present, wanted) = (self.action, cable(&self.present), cable(&self.wanted));
        match action {
            Action::Move => write!(f, "{action} {present} to {wanted}"),
            Action::Connect | Action::Enable => write!(f, "{action} {wanted}"),
            Action::Remove | Action::Reseat => write!(f, "{action} {present}"),
        }
    }
}

impl Report {
    /// The work for every finding about a cable. Where a plan and the fabric's own pattern both
    /// speak of a cable, the plan decides.
    ///
    /// ```
    /// use ibnetdisc::health::{Action, Checkup};
    /// use ibnetdisc::{Discovery, ibmad::Client, sim::Simulator};
    ///
    /// let fabric = Client::new(Simulator::demo().attach_origin()?).run(Discovery::new())?;
    /// let work = Checkup::new(&fabric).run().work_list();
    /// assert!(work.tasks().iter().any(|task| task.action() == Action::Reseat));
    /// # Ok::<(), ibnetdisc::ibmad::Error>(())
    /// ```
    pub fn work_list(&self) -> WorkList {
        let is_inferred = |finding: &Finding| INFERRED.contains(&finding.check);
        let steps =
            self.findings.iter().flat_map(|it| it.work.0.iter().map(move |step| (it, step)));
        let mut steps: Vec<_> = steps.collect();
        steps.sort_by_key(|(finding, step)| (step.action == Action::Reseat, is_inferred(finding)));

        let mut tasks: Vec<Task> = Vec::new();
        let (mut by_present, mut by_wanted) = (HashMap::new(), HashMap::new());
        let mut by_node = HashMap::new();
        for (finding, step) in steps {
            let claimed = || match step.action {
                Action::Reseat => None,
                _ if ports(&step.wanted).next().is_none() => {
                    by_node.get(&step.wanted.first()?.node)
                }
                _ => ports(&step.wanted).find_map(|end| by_wanted.get(end)),
            };
            let known = ports(&step.present).find_map(|end| by_present.get(end)).or_else(claimed);
            let index = known.copied().unwrap_or(tasks.len());
            if index == tasks.len() {
                tasks.push(Task::new(finding, step));
                by_present.extend(ports(&step.present).map(|end| (end, index)));
                by_wanted.extend(ports(&step.wanted).map(|end| (end, index)));
                let stated = step.wanted.iter().filter(|_| !is_inferred(finding));
                by_node.extend(stated.map(|end| (end.node, index)));
            }
            tasks[index].add_cause(finding);
        }
        WorkList(in_working_order(tasks))
    }
}

fn ports(ends: &[Place]) -> impl Iterator<Item = &Place> {
    ends.iter().filter(|end| end.port.is_some())
}

/// By action, and each move after the one that frees its port.
fn in_working_order(mut tasks: Vec<Task>) -> Vec<Task> {
    tasks.sort_by_key(Task::action);
    let mut occupants = HashMap::new();
    for (index, task) in tasks.iter().enumerate().filter(|(_, it)| it.action == Action::Move) {
        occupants.extend(ports(&task.present).map(|end| (end, index)));
    }
    let (mut order, mut is_placed) = (Vec::new(), vec![false; tasks.len()]);
    for first in 0..tasks.len() {
        let (start, mut next) = (order.len(), Some(first).filter(|&first| !is_placed[first]));
        while let Some(index) = next {
            is_placed[index] = true;
            order.push(index);
            let blockers = ports(&tasks[index].wanted).filter_map(|end| occupants.get(end));
            next = blockers.copied().find(|&blocker| !is_placed[blocker]);
        }
        order[start..].reverse();
    }
    let mut tasks: Vec<_> = tasks.into_iter().map(Some).collect();
    order.into_iter().filter_map(|index| tasks[index].take()).collect()
}
