//! One fault, and the places that it concerns.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::collections::HashSet;
use std::fmt;
use std::sync::Arc;

use super::symptom::TextSymptom;
use super::work::Work;
use super::{Check, Severity, Symptom};
use crate::types::{Guid, Text};
use crate::{Node, Port, PortKey};

/// One fault, with all the symptoms that it is known to explain.
///
/// It prints as one line. All its text is safe to print, and its wording may change, so a program
/// reads its [symptoms](Self::symptoms). Its serde form is what every tool prints with `--json`.
///
/// ```
/// use ibnetdisc::{Survey, health::Checkup, ibmad::Client, sim::Simulator};
///
/// let observation = Client::new(Simulator::demo().attach_origin()?).run(Survey::new())?;
/// let report = Checkup::of(&observation).run();
/// assert_eq!(report.findings()[0].name(), "link-degraded");
/// for finding in report.findings() {
///     let kinds: Vec<_> = finding.symptoms().iter().map(|symptom| symptom.kind()).collect();
///     println!("{}: {kinds:?}, look at {:?}", finding.id(), finding.culprits());
/// }
/// # Ok::<(), ibnetdisc::ibmad::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Finding {
    pub(super) check: Check,
    /// The name of the caller's own check.
    pub(super) name: Option<String>,
    /// The other checks whose findings it has taken in.
    pub(super) merged: Vec<Check>,
    pub(super) severity: Severity,
    pub(super) subject: String,
    pub(super) ends: Vec<Place>,
    pub(super) affected: Vec<Place>,
    /// Only where they are not the usual ones.
    pub(super) culprits: Option<Vec<Place>>,
    pub(super) hosts: Arc<[String]>,
    pub(super) symptoms: Vec<Symptom>,
    /// The sentences of the symptoms, but for those that another sums up.
    pub(super) evidence: Vec<String>,
    pub(super) advice: Cow<'static, str>,
    /// Ranks the findings of one check and severity.
    pub(super) weight: u64,
    pub(super) work: Work,
}

impl Finding {
    pub(super) fn new(
        check: Check,
        severity: Severity,
        symptom: impl Into<Symptom>,
        advice: impl Into<Cow<'static, str>>,
    ) -> Self {
        let symptom = symptom.into();
        Self {
            check,
            name: None,
            merged: Vec::new(),
            severity,
            subject: "all".to_owned(),
            ends: Vec::new(),
            affected: Vec::new(),
            culprits: None,
            hosts: Arc::default(),
            evidence: vec![symptom.to_string()],
            symptoms: vec![symptom],
            advice: advice.into(),
            weight: 0,
            work: Work::default(),
        }
    }

    /// A finding of a check of your own, called `name`, to [extend](super::Report::extend) a
    /// report with. Its [check](Self::check) is [`Check::Custom`].
    pub fn custom(
        name: &str,
        severity: Severity,
        evidence: impl fmt::Display,
        advice: &str,
    ) -> Self {
        let safe = |text: &str| Text::from(text).to_string();
        let symptom = TextSymptom::Text { text: safe(&evidence.to_string()) };
        let finding = Self::new(Check::Custom, severity, symptom, safe(advice));
        Self { name: Some(safe(name)), ..finding }
    }

    /// Places the finding: at one node or port, or at both ends of a link, in either order.
    ///
    /// A node is called by its description. Only a [monitor](crate::monitor::Settings::check) then
    /// applies its name map.
    #[must_use]
    pub fn at(mut self, ends: impl IntoIterator<Item = impl Into<Place>>) -> Self {
        let ends: Vec<Place> = ends.into_iter().map(Into::into).collect();
        for symptom in self.symptoms.iter_mut().filter(|symptom| symptom.place.is_none()) {
            symptom.place = ends.first().cloned();
        }
        let subject = ends.iter().min().map_or(self.subject, Place::subject);
        Self { subject, ends, ..self }
    }

    /// Names the other places that have the same fault, or suffer from it.
    #[must_use]
    pub fn affecting(self, places: impl IntoIterator<Item = impl Into<Place>>) -> Self {
        Self { affected: places.into_iter().map(Into::into).collect(), ..self }
    }

    /// Names the [culprits](Self::culprits), where they are not the usual ones. Each should also
    /// be among the [places](Self::places).
    #[must_use]
    pub fn blaming(self, places: impl IntoIterator<Item = impl Into<Place>>) -> Self {
        Self { culprits: Some(places.into_iter().map(Into::into).collect()), ..self }
    }

    /// The check and what it is about, as `link-degraded:0x0002c90300230020/1`. The same fault has
    /// the same id in each run, whatever the nodes are called and wherever discovery started.
    pub fn id(&self) -> String {
        format!("{}:{}", self.name(), self.subject)
    }

    /// The check that found it.
    pub fn check(&self) -> Check {
        self.check
    }

    /// The name of the check, which may be [your own](Self::custom).
    pub fn name(&self) -> &str {
        self.name.as_deref().unwrap_or(self.check.name())
    }

    /// Its [name](Self::name), and then those of the other checks that saw the same fault.
    pub fn checks(&self) -> impl Iterator<Item = &str> {
        std::iter::once(self.name()).chain(self.merged.iter().map(|check| check.name()))
    }

    /// How much it matters.
    pub fn severity(&self) -> Severity {
        self.severity
    }

    /// Where it is: both ends of a link, one port or node, or nothing for a fault of many places.
    pub fn ends(&self) -> &[Place] {
        &self.ends
    }

    /// The other places that have the same fault, or suffer from it.
    pub fn affected(&self) -> &[Place] {
        &self.affected
    }

    /// Every place that it concerns: its [ends](Self::ends), then the [affected](Self::affected).
    /// To tell whether a host is touched, see [`hosts`](Self::hosts).
    pub fn places(&self) -> impl Iterator<Item = &Place> + Clone {
        self.ends.iter().chain(&self.affected)
    }

    /// The places that have the fault, and so are the ones to repair. Usually these are its
    /// [ends](Self::ends) or, for a fault of many places, all the [affected](Self::affected).
    pub fn culprits(&self) -> &[Place] {
        match &self.culprits {
            Some(culprits) => culprits,
            None if self.ends.is_empty() => &self.affected,
            None => &self.ends,
        }
    }

    /// The [affected](Self::affected) places that only suffer, such as the hosts of a dead leaf.
    pub fn victims(&self) -> impl Iterator<Item = &Place> {
        let culprits: HashSet<_> = self.culprits().iter().collect();
        self.affected.iter().filter(move |place| !culprits.contains(place))
    }

    /// The hosts that have the fault or suffer from it, such as those below a slow uplink, in
    /// natural order. An adapter that still has its factory name is in no host. One that does not
    /// answer has no name, and is put down to the hosts that lack an adapter where it is.
    pub fn hosts(&self) -> &[String] {
        &self.hosts
    }

    /// What was seen, as data, most telling first. There is at least one. A finding of many places
    /// begins with a symptom that sums them up, and has those of each place after it.
    pub fn symptoms(&self) -> &[Symptom] {
        &self.symptoms
    }

    /// The [symptoms](Self::symptoms) in words. There is at least one sentence.
    pub fn evidence(&self) -> &[String] {
        &self.evidence
    }

    /// What to do.
    pub fn advice(&self) -> &str {
        &self.advice
    }

    /// Adds symptoms, each with its sentence. One without a place is at the first end.
    pub(super) fn with(mut self, symptoms: impl IntoIterator<Item = impl Into<Symptom>>) -> Self {
        for symptom in symptoms {
            self.push(symptom);
        }
        self
    }

    /// As [`with`](Self::with), for one.
    pub(super) fn push(&mut self, symptom: impl Into<Symptom>) {
        let mut symptom = symptom.into();
        if symptom.place.is_none() {
            symptom.place = self.ends.first().cloned();
        }
        self.evidence.push(symptom.to_string());
        self.symptoms.push(symptom);
    }

    /// Adds symptoms that need no sentence, as another sums them up.
    pub(super) fn with_details(
        mut self,
        symptoms: impl IntoIterator<Item = impl Into<Symptom>>,
    ) -> Self {
        self.symptoms.extend(symptoms.into_iter().map(Into::into));
        self
    }

    /// Takes over the symptoms and the work of another finding with the same cause.
    pub(super) fn absorb(&mut self, other: Self) {
        for check in std::iter::once(other.check).chain(other.merged) {
            if check != self.check && !self.merged.contains(&check) {
                self.merged.push(check);
            }
        }
        self.symptoms.extend(other.symptoms);
        self.evidence.extend(other.evidence);
        // The victims of one symptom are those of the cause.
        if !self.ends.is_empty() && self.affected.is_empty() {
            self.affected = other.affected;
        }
        self.work.append(other.work);
    }

    /// The most telling symptom, as a summary of many findings cites that of the worst.
    pub(super) fn lead(&self) -> Box<Symptom> {
        Box::new(self.symptoms[0].clone())
    }

    /// Names a finding by something other than its place.
    pub(super) fn about(self, subject: impl ToString) -> Self {
        Self { subject: subject.to_string(), ..self }
    }

    pub(super) fn weighing(self, weight: u64) -> Self {
        Self { weight, ..self }
    }

    pub(super) fn rank(&self) -> impl Ord + use<> {
        (Reverse(self.severity), self.check, Reverse(self.weight))
    }

    /// Worst first, and the same in each run.
    pub(super) fn sort(findings: &mut [Self]) {
        findings
            .sort_by(|a, b| (a.rank(), &a.name, &a.subject).cmp(&(b.rank(), &b.name, &b.subject)));
    }
}

/// The weight only orders a report, and is not stored.
impl PartialEq for Finding {
    fn eq(&self, other: &Self) -> bool {
        (self.check, &self.name, &self.subject) == (other.check, &other.name, &other.subject)
            && (self.severity, &self.advice) == (other.severity, &other.advice)
            && (&self.ends, &self.affected) == (&other.ends, &other.affected)
            && (self.culprits(), &self.hosts) == (other.culprits(), &other.hosts)
            && (&self.symptoms, &self.evidence) == (&other.symptoms, &other.evidence)
            && (&self.merged, &self.work) == (&other.merged, &other.work)
    }
}

impl Eq for Finding {}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}: ", self.severity, self.name())?;
        if !self.ends.is_empty() {
            let ends: Vec<_> = self.ends.iter().map(Place::to_string).collect();
            write!(f, "{}: ", ends.join(" <-> "))?;
        }
        f.write_str(&self.evidence.join("; "))
    }
}

/// A node, or one of its ports. It prints as `leaf-3 port 7`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Place {
    pub(super) node: Option<Guid>,
    pub(super) port: Option<u8>,
    pub(super) name: String,
}

impl Place {
    pub(super) fn named(node: Node<'_>, name: Option<Text<'_>>) -> Self {
        let name = name.map(|name| name.to_string().trim().to_owned());
        let name = name.filter(|name| !name.is_empty()).unwrap_or_else(|| node.guid().to_string());
        Self { node: Some(node.guid()), port: None, name }
    }

    /// The node GUID. Only a device of the local host, or one that is only planned, may lack one.
    pub fn node(&self) -> Option<Guid> {
        self.node
    }

    /// The port number, unless the whole node is meant.
    pub fn port(&self) -> Option<u8> {
        self.port
    }

    /// The node GUID and the port number, if there are both.
    pub fn key(&self) -> Option<PortKey> {
        Some(PortKey::new(self.node?, self.port?))
    }

    /// The node's name from the name map, or else its description, or else its GUID. For the
    /// local host, the device's name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The place as an id shows it.
    pub(super) fn subject(&self) -> String {
        let node = self.node.map_or_else(|| self.name.clone(), |guid| guid.to_string());
        self.port.map_or_else(|| node.clone(), |port| format!("{node}/{port}"))
    }
}

impl From<Node<'_>> for Place {
    fn from(node: Node<'_>) -> Self {
        Self::named(node, node.description())
    }
}

/// A switch's port 0 stands for the switch.
impl From<Port<'_>> for Place {
    fn from(port: Port<'_>) -> Self {
        Self { port: Some(port.number()).filter(|&number| number != 0), ..port.node().into() }
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)?;
        self.port.map_or(Ok(()), |port| write!(f, " port {port}"))
    }
}
