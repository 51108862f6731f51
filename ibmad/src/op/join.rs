use std::fmt;

use slab::Slab;

use super::{Operation, Outcome, Progress, Reply, Request, Token};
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
    outstanding: Slab<(Side, Token)>,
}

impl<A, B> Join<A, B> {
    pub(super) fn new(first: A, second: B) -> Self {
        Self { first, second, turn: [Side::First, Side::Second], outstanding: Slab::new() }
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
            let (token, request) = match side {
                Side::First => self.first.poll_request()?,
                Side::Second => self.second.poll_request()?,
            };
            Some((Token(self.outstanding.insert((side, token)) as u64), request))
        })
    }

    fn handle_reply(&mut self, token: Token, reply: Result<Reply<'_>, Error>) {
        match self.outstanding.try_remove(token.0 as usize) {
            Some((Side::First, token)) => self.first.handle_reply(token, reply),
            Some((Side::Second, token)) => self.second.handle_reply(token, reply),
            None => {}
        }
    }

    fn finish(self) -> Result<Self::Output, Error> {
        Ok((self.first.finish(), self.second.finish()))
    }

    fn progress(&self) -> Option<Progress> {
        let parts = self.first.progress().into_iter().chain(self.second.progress());
        parts.reduce(|a, b| Progress::new(a.done + b.done, a.total + b.total))
    }
}

impl<A, B> fmt::Debug for Join<A, B> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Join").finish_non_exhaustive()
    }
}
