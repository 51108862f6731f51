//! One operation, and then perhaps another: what `and_then` and `or_else` share.

use super::{Operation, Outcome, Part, Progress, Reply, Request, Token};
use crate::Error;
use crate::transport::LocalPort;

/// `F` chooses what follows `A`: the operation `B`, or at once the ending `E`.
pub(super) struct Sequence<A, B, F, E> {
    stage: Stage<A, B, F, E>,
    local: LocalPort,
}

enum Stage<A, B, F, E> {
    /// The chooser is taken only as the stage ends.
    First(Part<A>, Option<F>),
    Second(B),
    Ended(E),
}

impl<A, B, F, E> Sequence<A, B, F, E> {
    pub(super) fn new(first: A, chooser: F) -> Self {
        Self { stage: Stage::First(Part::new(first), Some(chooser)), local: LocalPort::default() }
    }
}

impl<A: Operation, B: Operation, F, E> Sequence<A, B, F, E> {
    pub(super) fn start(&mut self, local: &LocalPort) {
        self.local = *local;
        if let Stage::First(first, _) = &mut self.stage {
            first.start(local);
        }
    }

    pub(super) fn poll_request(
        &mut self,
        choose: impl FnOnce(Outcome<A>, F) -> Result<B, E>,
    ) -> Option<(Token, Request)> {
        if let Stage::First(first, chooser) = &mut self.stage {
            if let Some(request) = first.poll_request() {
                return Some(request);
            }
            self.stage = match choose(first.poll_outcome()?, chooser.take()?) {
                Ok(mut second) => {
                    second.start(&self.local);
                    Stage::Second(second)
                }
                Err(ending) => Stage::Ended(ending),
            };
        }
        let Stage::Second(second) = &mut self.stage else { return None };
        second.poll_request()
    }

    pub(super) fn handle_reply(&mut self, token: Token, reply: Result<Reply<'_>, Error>) {
        match &mut self.stage {
            Stage::First(first, _) => first.handle_reply(token, reply),
            Stage::Second(second) => second.handle_reply(token, reply),
            Stage::Ended(_) => {}
        }
    }

    pub(super) fn finish(self, end: impl FnOnce(E) -> Outcome<B>) -> Outcome<B> {
        match self.stage {
            Stage::First(..) => Err(Error::unfinished().into()),
            Stage::Second(second) => second.finish(),
            Stage::Ended(ending) => end(ending),
        }
    }

    pub(super) fn progress(&self) -> Option<Progress> {
        match &self.stage {
            Stage::First(first, _) => first.progress(),
            Stage::Second(second) => second.progress(),
            Stage::Ended(_) => None,
        }
    }
}
