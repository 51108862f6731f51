//! Follows many paths at once, and asks each question only once.

use std::collections::VecDeque;

use foldhash::HashMap;
use ibmad::op::{Progress, Reply, Request, Token, Tokens};
use ibmad::types::Lid;
use ibmad::wire::DrPath;
use ibmad::{Error, Operation};
use slab::Slab;

use super::trace::Question;
use super::{Trace, Traced};

/// So many paths are under way at a time. Early on most of them wait for the same few answers, so it
/// takes far more than the client's window to keep that full.
const AT_ONCE: usize = 256;
/// An SMP's headers and its attribute. The rest is the route.
const KEPT_BYTES: usize = 128;

/// A [`Trace`] for each pair of LIDs, with the results in the order given.
///
/// Paths share their first switches, and often more. So the traces run side by side, and what one
/// has learnt of a node, a link or a block of a table serves all the others.
///
/// ```
/// use ibnetdisc::ibmad::Client;
/// use ibnetdisc::routes::Traces;
/// use ibnetdisc::sim::Simulator;
/// use ibnetdisc::types::Lid;
///
/// let mut client = Client::new(Simulator::demo().attach_origin()?);
/// let pairs = (8..20).map(|lid| (Lid::new(lid), Lid::new(lid + 12)));
/// for traced in client.run(Traces::new(pairs))? {
///     assert!(traced?.path().is_ok());
/// }
/// # Ok::<(), ibnetdisc::ibmad::Error>(())
/// ```
#[derive(Debug)]
#[must_use = "an operation does nothing until a client runs it"]
pub struct Traces {
    pairs: Vec<(Lid, Lid)>,
    /// One for each pair that has been started.
    results: Vec<Option<Result<Traced, Error>>>,
    /// Each with the position of its pair. It is either in `ready`, or waits for one answer.
    running: Slab<(usize, Trace)>,
    ready: VecDeque<usize>,
    answers: HashMap<Key, Answer>,
    tokens: Tokens<Key>,
}

/// A failure may be due to the route and not the node. So once a question has failed, each route
/// asks it for itself, and the result of a trace is the one that it would have had alone.
type Key = (Question, Option<Box<DrPath>>);

#[derive(Debug)]
enum Answer {
    /// By these traces.
    Awaited(Vec<usize>),
    Given(Box<[u8]>),
    Failed(Error),
}

impl Traces {
    /// The paths from the port with the first LID of each pair to the second LID.
    pub fn new(pairs: impl IntoIterator<Item = (Lid, Lid)>) -> Self {
        Self {
            pairs: pairs.into_iter().collect(),
            results: Vec::new(),
            running: Slab::new(),
            ready: VecDeque::new(),
            answers: HashMap::default(),
            tokens: Tokens::default(),
        }
    }

    /// Takes a trace as far as the known answers go, and gives its request if nobody has made it.
    fn advance(&mut self, slot: usize) -> Option<(Token, Request)> {
        let trace = &mut self.running[slot].1;
        while let Some(question) = trace.question() {
            let mut key = (question, None);
            if let Some(Answer::Failed(_)) = self.answers.get(&key) {
                key.1 = Some(Box::new(trace.route()));
            }
            match self.answers.get_mut(&key) {
                Some(Answer::Given(mad)) => trace.handle_reply(Token(0), Reply::new(mad)),
                Some(Answer::Failed(error)) => trace.handle_reply(Token(0), Err(error.clone())),
                Some(Answer::Awaited(waiting)) => {
                    waiting.push(slot);
                    return None;
                }
                None => {
                    let offered = trace.poll_request()?;
                    self.answers.insert(key.clone(), Answer::Awaited(vec![slot]));
                    return Some(self.tokens.issue(key, offered));
                }
            }
        }
        let (position, trace) = self.running.remove(slot);
        self.results[position] = Some(trace.finish());
        None
    }
}

impl Operation for Traces {
    type Output = Vec<Result<Traced, Error>>;
    type Error = Error;

    fn poll_request(&mut self) -> Option<(Token, Request)> {
        loop {
            let slot = match self.ready.pop_front() {
                Some(slot) => slot,
                None if self.running.len() < AT_ONCE => {
                    let position = self.results.len();
                    let &(from, to) = self.pairs.get(position)?;
                    self.results.push(None);
                    self.running.insert((position, Trace::new(from, to)))
                }
                None => return None,
            };
            if let Some(request) = self.advance(slot) {
                return Some(request);
            }
        }
    }

    fn handle_reply(&mut self, token: Token, reply: Result<Reply<'_>, Error>) {
        let Some((key, _)) = self.tokens.redeem(token) else { return };
        let answer = match reply {
            Ok(reply) => Answer::Given(reply.mad().iter().take(KEPT_BYTES).copied().collect()),
            Err(error) => Answer::Failed(error),
        };
        let failure = if let Answer::Failed(error) = &answer { Some(error.clone()) } else { None };
        let Some(Answer::Awaited(waiting)) = self.answers.insert(key.clone(), answer) else {
            return;
        };
        // The first in the list sent the request, so its route need not be tried again.
        if let Some(error) = failure {
            let route = self.running[waiting[0]].1.route();
            self.answers.insert((key.0, Some(Box::new(route))), Answer::Failed(error));
        }
        self.ready.extend(waiting);
    }

    fn finish(self) -> Result<Self::Output, Error> {
        let Self { pairs, results, .. } = self;
        let mut results = results.into_iter();
        // A trace that has not run says so itself.
        let result =
            |(from, to)| results.next().flatten().unwrap_or_else(|| Trace::new(from, to).finish());
        Ok(pairs.into_iter().map(result).collect())
    }

    fn progress(&self) -> Option<Progress> {
        let done = self.results.len() - self.running.len();
        Some(Progress::new(done as u64, self.pairs.len() as u64))
    }
}
