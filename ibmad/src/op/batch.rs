use std::collections::VecDeque;

use super::{Operation, Outcome, Progress, Reply, Request, Token, Tokens};
use crate::Error;
use crate::transport::LocalPort;

/// Runs many operations at once, and gives the outcome of each in the order given.
///
/// ```
/// use ibmad::op::Batch;
/// use ibmad::types::Lid;
/// use ibmad::wire::smp::NodeInfo;
/// # use ibmad::wire::{Layout, MadHeader};
/// # let agents = ibmad::transport::from_fn(Default::default(), |to, request| {
/// #     let mut reply = request.to_vec();
/// #     MadHeader::from_bytes_mut(&mut reply).ok()?.set_response(true);
/// #     (to.lid()?.get() != 7).then_some(reply)
/// # });
/// # let mut client = ibmad::Client::new(agents);
///
/// // LID 7 does not answer, which costs the others nothing.
/// let queries = || (1..=10).map(|lid| NodeInfo::get(Lid::new(lid)));
/// let outcomes = client.run(Batch::new(queries()))?;
/// assert_eq!(outcomes.iter().position(Result::is_err), Some(6));
/// assert!(client.run(Batch::new(queries()).all()).is_err());
/// # Ok::<(), ibmad::Error>(())
/// ```
#[derive(Debug)]
#[must_use = "an operation does nothing until a client runs it"]
pub struct Batch<O> {
    operations: Vec<O>,
    /// The operations that may have a request to offer.
    awake: VecDeque<usize>,
    tokens: Tokens<usize>,
    answered: u64,
}

impl<O: Operation> Batch<O> {
    /// A batch of these operations.
    pub fn new(operations: impl IntoIterator<Item = O>) -> Self {
        let operations: Vec<O> = operations.into_iter().collect();
        let awake = (0..operations.len()).collect();
        Self { operations, awake, tokens: Tokens::default(), answered: 0 }
    }

    /// Gives every result, or else the error of the first operation in the order given that failed.
    pub fn all(self) -> impl Operation<Output = Vec<O::Output>, Error = O::Error> {
        self.map_err(O::Error::from).try_map(|outcomes| outcomes.into_iter().collect())
    }
}

impl<O: Operation> Operation for Batch<O> {
    type Output = Vec<Outcome<O>>;
    type Error = Error;

    fn start(&mut self, local: &LocalPort) {
        self.operations.iter_mut().for_each(|operation| operation.start(local));
    }

    fn poll_request(&mut self) -> Option<(Token, Request)> {
        while let Some(index) = self.awake.pop_front() {
            if let Some(request) = self.operations[index].poll_request() {
                self.awake.push_back(index);
                return Some(self.tokens.issue(index, request));
            }
        }
        None
    }

    fn handle_reply(&mut self, token: Token, reply: Result<Reply<'_>, Error>) {
        if let Some((index, token)) = self.tokens.redeem(token) {
            self.operations[index].handle_reply(token, reply);
            self.awake.push_back(index);
            self.answered += 1;
        }
    }

    fn finish(self) -> Result<Self::Output, Error> {
        Ok(self.operations.into_iter().map(O::finish).collect())
    }

    fn progress(&self) -> Option<Progress> {
        let asked = self.answered + self.tokens.outstanding() as u64;
        Some(Progress::new(self.answered, asked.max(self.operations.len() as u64)))
    }
}
