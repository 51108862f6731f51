use std::collections::VecDeque;

use slab::Slab;

use super::{Operation, Outcome, Progress, Reply, Request, Token};
use crate::Error;
use crate::transport::LocalPort;

/// Runs many operations at once, and gives the outcome of each in the order given.
#[derive(Debug)]
#[must_use = "an operation does nothing until a client runs it"]
pub struct Batch<O> {
    operations: Vec<O>,
    /// The operations that may have a request to offer.
    awake: VecDeque<usize>,
    outstanding: Slab<(usize, Token)>,
    answered: u64,
}

impl<O: Operation> Batch<O> {
    /// A batch of these operations.
    pub fn new(operations: impl IntoIterator<Item = O>) -> Self {
        let operations: Vec<O> = operations.into_iter().collect();
        let awake = (0..operations.len()).collect();
        Self { operations, awake, outstanding: Slab::new(), answered: 0 }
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
            if let Some((token, request)) = self.operations[index].poll_request() {
                self.awake.push_back(index);
                return Some((Token(self.outstanding.insert((index, token)) as u64), request));
            }
        }
        None
    }

    fn handle_reply(&mut self, token: Token, reply: Result<Reply<'_>, Error>) {
        if let Some((index, token)) = self.outstanding.try_remove(token.0 as usize) {
            self.operations[index].handle_reply(token, reply);
            self.awake.push_back(index);
            self.answered += 1;
        }
    }

    fn finish(self) -> Result<Self::Output, Error> {
        Ok(self.operations.into_iter().map(O::finish).collect())
    }

    fn progress(&self) -> Option<Progress> {
        let asked = self.answered + self.outstanding.len() as u64;
        Some(Progress::new(self.answered, asked.max(self.operations.len() as u64)))
    }
}
