use std::fmt;

use super::{Operation, Outcome, Progress, Reply, Request, Token, Tokens};
use crate::Error;
use crate::transport::LocalPort;

#[derive(Clone, Copy)]
enum Side {
    First,
    Second,
}

/// Two operations at once, from [`Operation::join`].
#[must_use = "an operation does nothing until a client runs it"]
pub struct Join<A, B> {
    first: A,
    second: B,
    turn: [Side; 2],
    tokens: Tokens<Side>,
}

impl<A, B> Join<A, B> {
    pub(super) fn new(first: A, second: B) -> Self {
        Self { first, second, turn: [Side::First, Side::Second], tokens: Tokens::default() }
    }
}

impl<A: Operation, B: Operation> Operation for Join<A, B> {
    type Output = (Outcome<A>, Outcome<B>);
    type Error = Error;

    fn start(&mut self, local: &LocalPort) {
        self.first.start(local);
        self.second.start(local);
    }

    fn poll_request(&mut self) -> Option<(Token, Request)> {
        self.turn.reverse();
        self.turn.into_iter().find_map(|side| {
            let request = match side {
                Side::First => self.first.poll_request()?,
                Side::Second => self.second.poll_request()?,
            };
            Some(self.tokens.issue(side, request))
        })
    }

    fn handle_reply(&mut self, token: Token, reply: Result<Reply<'_>, Error>) {
        match self.tokens.redeem(token) {
            Some((Side::First, token)) => self.first.handle_reply(token, reply),
            Some((Side::Second, token)) => self.second.handle_reply(token, reply),
            None => {}
        }
    }

    fn finish(self) -> Result<Self::Output, Error> {
        Ok((self.first.finish(), self.second.finish()))
    }

    fn progress(&self) -> Option<Progress> {
        Progress::of_parts([self.first.progress(), self.second.progress()])
    }
}

impl<A, B> fmt::Debug for Join<A, B> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Join").finish_non_exhaustive()
    }
}

/// Two operations at once that must both succeed, from [`Operation::try_join`].
#[derive(Debug)]
#[must_use = "an operation does nothing until a client runs it"]
pub struct TryJoin<A, B>(pub(super) Join<A, B>);

impl<A: Operation, B: Operation<Error = A::Error>> Operation for TryJoin<A, B> {
    type Output = (A::Output, B::Output);
    type Error = A::Error;

    fn start(&mut self, local: &LocalPort) {
        self.0.start(local);
    }

    fn poll_request(&mut self) -> Option<(Token, Request)> {
        self.0.poll_request()
    }

    fn handle_reply(&mut self, token: Token, reply: Result<Reply<'_>, Error>) {
        self.0.handle_reply(token, reply);
    }

    fn finish(self) -> Result<Self::Output, A::Error> {
        let (first, second) = self.0.finish()?;
        Ok((first?, second?))
    }

    fn progress(&self) -> Option<Progress> {
        self.0.progress()
    }
}
