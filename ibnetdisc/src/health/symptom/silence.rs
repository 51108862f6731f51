//! What did not answer, or was not seen.

use crate::ProblemKind;
use crate::health::Place;
use crate::health::tally::plural;

/// How a request failed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "kebab-case"))]
#[non_exhaustive]
pub enum Failure {
    /// No reply came.
    NoAnswer,
    /// The reply was a refusal.
    Refused,
    /// The reply made no sense.
    InvalidReply,
    /// It was not sent, as the node's M_Key is not known.
    NoKey,
}

impl Failure {
    /// The failure that a problem tells of, if it is one of a request.
    pub(in crate::health) fn of(kind: ProblemKind) -> Option<Self> {
        match kind {
            ProblemKind::NoAnswer => Some(Self::NoAnswer),
            ProblemKind::BadStatus(_) => Some(Self::Refused),
            ProblemKind::InvalidReply => Some(Self::InvalidReply),
            ProblemKind::NoKey => Some(Self::NoKey),
            _ => None,
        }
    }

    fn words(self) -> &'static str {
        match self {
            Self::NoAnswer => "does not answer",
            Self::Refused => "refuses to answer",
            Self::InvalidReply => "answers nonsense",
            Self::NoKey => "was not asked, because its M_Key is not known",
        }
    }
}

symptoms! {
    /// What did not answer, or was not seen.
    SilenceSymptom {
        /// the switch on the local port does not answer.
        WalledIn = "first-switch-silent" {},
        /// the link is up, but asking the node on it ended in this `failure`.
        DeadEnd = "node-silent" { failure: Failure },
        /// nothing answers on these `ports`, which may all lead to one switch of this `tier`.
        SilentSwitch = "silent-switch" {
            tier: Option<usize>,
            pod: Option<usize>,
            rail_group: Option<usize>,
            rail: Option<usize>,
            ports: Vec<Place>,
        },
        /// so many `links` to the expected node are up, but asking it ended in this `failure`.
        ExpectedSilent = "expected-node-silent" { links: usize, failure: Failure },
        /// so many `requests` to this `node` failed in discovery, such as the `first`.
        FailedRequests = "requests-failed" { node: String, requests: usize, first: String },
        /// the counters of so many `ports` of this `node` could not be read, for this `error`.
        CountersUnread = "counters-unread" { node: String, ports: usize, error: String },
        /// so many `nodes` did not give their counters, and either `refused` or were silent.
        ManyCountersUnread = "counters-unread-widely" { nodes: usize, refused: bool },
        /// the switch's forwarding table could not be read.
        TableUnread = "table-unread" {},
        /// the fabric goes on unseen at so many `places`.
        Unseen = "fabric-goes-on" { places: usize },
        /// the SA does not show what is on so many `ports`.
        Unlisted = "unlisted-by-sa" { ports: usize },
    }
}

impl SilenceSymptom {
    pub(super) fn sentence(&self, _place: &str) -> String {
        match self {
            Self::WalledIn {} => {
                "the link is up, but the switch on it does not answer, so nothing else was seen"
                    .into()
            }
            Self::DeadEnd { failure } => {
                format!("the link is up, but the node on it {}", failure.words())
            }
            Self::SilentSwitch { ports, .. } => {
                let ports = plural(ports.len(), "port");
                format!("nothing answers on {ports} beside links to switches; it may be one switch")
            }
            Self::ExpectedSilent { links: 1, failure } => {
                format!("the link is up, but the expected node {}", failure.words())
            }
            Self::ExpectedSilent { links, failure } => {
                format!("{links} links are up, but the expected node {}", failure.words())
            }
            Self::FailedRequests { node, requests, first } => {
                let requests = plural(*requests, "request");
                format!("{requests} to {node} failed in discovery, such as {first}")
            }
            Self::CountersUnread { node, ports, error } => {
                format!(
                    "the counters of {} of {node} cannot be read: {error}",
                    plural(*ports, "port")
                )
            }
            Self::ManyCountersUnread { nodes, refused } => {
                let fault = if *refused { "refuse" } else { "do not answer" };
                format!("{} {fault} when asked for counters", plural(*nodes, "node"))
            }
            Self::TableUnread {} => {
                "its forwarding table could not be read, so its routes are unchecked".to_owned()
            }
            Self::Unseen { places } => {
                format!("the fabric goes on unseen at {}", plural(*places, "place"))
            }
            Self::Unlisted { ports } => {
                format!("the SA does not show what is on {}", plural(*ports, "port"))
            }
        }
    }
}
