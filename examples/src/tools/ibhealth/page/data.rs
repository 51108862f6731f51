//! The JSON that the page's script reads.

use std::collections::HashMap;

use ibnetdisc::health::{self, Finding, Place};
use ibnetdisc::names::host_list;
use ibnetdisc::structure::Structure;
use serde::Serialize;

use super::Page;
use super::map::Map;
use super::marks::Marks;
use super::sources::sources;
use crate::tools::ibhealth::screen::Summary;

#[derive(Serialize)]
pub(super) struct Data<'a> {
    report: &'a Summary<'a>,
    sources: Vec<(&'static str, String)>,
    work: Vec<Task>,
    /// One for each finding.
    marks: Vec<Marks>,
    #[serde(flatten)]
    map: Map,
}

#[derive(Serialize)]
struct Task {
    action: &'static str,
    severity: &'static str,
    check: String,
    now: Vec<Place>,
    wanted: Vec<Place>,
    notes: Vec<String>,
    advice: String,
    hosts: usize,
    host_list: String,
    /// Its cable in the map.
    link: Option<usize>,
}

impl<'a> Data<'a> {
    pub(super) fn of(page: &Page<'a>) -> Self {
        let (report, list) = (page.report, page.report.work_list());
        let (map, cables) = draw(page, list.tasks());
        let findings: HashMap<_, _> = report.findings().iter().map(|it| (it.id(), it)).collect();
        let mut cables_by_finding: HashMap<&str, Vec<usize>> = HashMap::new();
        let mut host_lists = HashMap::new();
        let mut work = Vec::new();
        for (task, cable) in list.tasks().iter().zip(cables) {
            for id in task.findings() {
                cables_by_finding.entry(id).or_default().extend(cable);
            }
            let causes = Vec::from_iter(task.findings().iter().filter_map(|id| findings.get(id)));
            // All the rows of a dead switch have the same hosts.
            let hosts = causes.first().map_or(&[][..], |finding| finding.hosts());
            let list = || host_list(hosts.iter().map(String::as_str));
            let list = host_lists.entry(task.findings().first()).or_insert_with(list).clone();
            work.push(Task::new(task, &causes, (hosts.len(), list), cable));
        }
        let marks = |finding: &Finding| {
            let cables = cables_by_finding.get(&*finding.id()).map_or(&[][..], Vec::as_slice);
            Marks::new(finding, cables, &map)
        };
        Self {
            report: page.summary,
            sources: sources(page.args, page.taken),
            marks: report.findings().iter().map(marks).collect(),
            work,
            map,
        }
    }
}

/// The map, and the cable of each task in it. A host has no map.
fn draw(page: &Page<'_>, tasks: &[health::Task]) -> (Map, Vec<Option<usize>>) {
    let Some(fabric) = page.fabric else {
        return (Map::default(), vec![None; tasks.len()]);
    };
    let structure = Structure::with_names(fabric, page.names);
    let mut map = Map::of(fabric, &structure, page.names);
    if let Some(expected) = page.expected {
        map.add_expected(expected, fabric, page.names);
    }
    map.add_planned(tasks);
    map.add_lost(page.report);
    let cables = map.add_missing_cables(page.report, tasks);
    map.place_absent(&structure);
    map.make_labels_unique();
    (map, cables)
}

impl Task {
    fn new(
        task: &health::Task,
        causes: &[&&Finding],
        (hosts, host_list): (usize, String),
        link: Option<usize>,
    ) -> Self {
        let mut checks = Vec::from_iter(causes.iter().flat_map(|finding| finding.checks()));
        checks.dedup();
        let row = task.row().map(|row| {
            let columns = row.columns().map(|(title, text)| format!(", {title}: {text}"));
            format!("{row}{}", columns.collect::<String>())
        });
        Self {
            action: task.action().name(),
            severity: task.severity().name(),
            check: checks.join(", "),
            now: task.present().to_vec(),
            wanted: task.wanted().to_vec(),
            notes: [task.reason().to_owned()].into_iter().chain(row).collect(),
            advice: task.advice().to_owned(),
            hosts,
            host_list,
            link,
        }
    }
}
