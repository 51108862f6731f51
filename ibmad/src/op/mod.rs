//! Procedures, written once as state machines that do no I/O.
//!
//! An [`Operation`] offers requests and is handed their replies. The client decides when each is
//! sent, and retries it. [`Get`] and [`Set`] are the smallest operations; [`Batch`],
//! [`Operation::join`], [`Operation::and_then`] and [`Operation::or_else`] build larger ones. Where
//! a step depends on a condition, use an `Option` of an operation, [`Either`] or [`ready`].
//! An operation of your own runs others inside it as [`Part`]s, as those combinators do.

use crate::Error;
use crate::transport::LocalPort;

mod and_then;
mod attributes;
mod batch;
mod boxed;
mod choice;
mod join;
mod map;
mod or_else;
mod part;
pub mod register;
mod request;
mod sequence;
mod single;

pub use and_then::AndThen;
pub use batch::Batch;
pub use boxed::Boxed;
pub use choice::{Either, Ready, ready};
pub use join::{Join, TryJoin};
pub use map::{Map, MapErr, TryMap};
pub use or_else::OrElse;
pub use part::{Part, Tokens};
pub use request::{Reply, Request};
pub use single::{Get, Set};

/// An operation's own label for a request, which comes back with the reply.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Token(pub u64);

/// How far an operation has come. The total grows as it finds more to do.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Progress {
    /// Steps finished.
    pub done: u64,
    /// Steps known so far.
    pub total: u64,
}

impl Progress {
    /// `done` steps of `total`.
    pub const fn new(done: u64, total: u64) -> Self {
        Self { done, total }
    }

    /// The sum over the operations that can tell, if any can.
    pub fn of_parts(parts: impl IntoIterator<Item = Option<Self>>) -> Option<Self> {
        parts.into_iter().flatten().reduce(|a, b| Self::new(a.done + b.done, a.total + b.total))
    }
}

/// A procedure of any number of requests.
///
/// It ends when it offers no request while none of its own is outstanding. A failed request does
/// not end it; a failed transport does.
pub trait Operation {
    /// The result.
    type Output;
    /// The error, which must be able to carry a transport's.
    type Error: From<Error>;

    /// Called once, before the first request is asked for.
    fn start(&mut self, local: &LocalPort) {
        let _ = local;
    }

    /// The next request, if one is ready. It is asked only while the client has room.
    fn poll_request(&mut self) -> Option<(Token, Request)>;

    /// The outcome of one request, after any retries. A reply with a bad status is an error.
    fn handle_reply(&mut self, token: Token, reply: Result<Reply<'_>, Error>);

    /// Gives the result, once the operation has ended.
    fn finish(self) -> Result<Self::Output, Self::Error>;

    /// How far the operation has come, if it can tell.
    fn progress(&self) -> Option<Progress> {
        None
    }

    /// Runs this operation and `other` at the same time. Each has its own result.
    fn join<B: Operation>(self, other: B) -> Join<Self, B>
    where
        Self: Sized,
    {
        Join::new(self, other)
    }

    /// Runs this operation and `other` at the same time, and fails if either does.
    fn try_join<B>(self, other: B) -> TryJoin<Self, B>
    where
        Self: Sized,
        B: Operation<Error = Self::Error>,
    {
        TryJoin(self.join(other))
    }

    /// Runs this operation and, if it succeeds, gives what `convert` makes of its result.
    fn map<T, F>(self, convert: F) -> Map<Self, F>
    where
        Self: Sized,
        F: FnOnce(Self::Output) -> T,
    {
        Map { operation: self, convert }
    }

    /// As [`map`](Self::map), for a conversion that can fail.
    fn try_map<T, F>(self, convert: F) -> TryMap<Self, F>
    where
        Self: Sized,
        F: FnOnce(Self::Output) -> Result<T, Self::Error>,
    {
        TryMap { operation: self, convert }
    }

    /// Runs this operation and, if it succeeds, the one that `next` makes of its result.
    ///
    /// ```
    /// use ibmad::op::Batch;
    /// use ibmad::types::Lid;
    /// use ibmad::wire::smp::{NodeInfo, PortInfo};
    /// use ibmad::{Error, Operation};
    ///
    /// // How many ports a switch has is known only once it has answered.
    /// fn ports(switch: Lid) -> impl Operation<Output = Vec<PortInfo>, Error = Error> {
    ///     NodeInfo::get(switch).and_then(move |node| {
    ///         let ports = (1..=node.num_ports()).map(|port| PortInfo::get(switch, port));
    ///         Ok(Batch::new(ports).all())
    ///     })
    /// }
    /// ```
    fn and_then<B, F>(self, next: F) -> AndThen<Self, B, F>
    where
        Self: Sized,
        F: FnOnce(Self::Output) -> Result<B, B::Error>,
        B: Operation<Error: From<Self::Error>>,
    {
        AndThen::new(self, next)
    }

    /// Runs this operation and, if it fails, gives what `convert` makes of its error.
    fn map_err<E, F>(self, convert: F) -> MapErr<Self, F>
    where
        Self: Sized,
        F: FnOnce(Self::Error) -> E,
        E: From<Error>,
    {
        MapErr { operation: self, convert }
    }

    /// Runs this operation and, if it fails, the one that `instead` makes of its error.
    ///
    /// ```
    /// use ibmad::types::Lid;
    /// use ibmad::wire::{DrPath, smp::NodeInfo};
    /// use ibmad::{ErrorKind, Operation};
    ///
    /// fn by_lid_or_route(lid: Lid, route: DrPath) -> impl Operation<Output = NodeInfo> {
    ///     NodeInfo::get(lid).or_else(move |error| match error.kind() {
    ///         ErrorKind::Timeout => Ok(NodeInfo::get(route)),
    ///         _ => Err(error),
    ///     })
    /// }
    /// ```
    fn or_else<B, F>(self, instead: F) -> OrElse<Self, B, F>
    where
        Self: Sized,
        F: FnOnce(Self::Error) -> Result<B, B::Error>,
        B: Operation<Output = Self::Output>,
    {
        OrElse::new(self, instead)
    }

    /// Hides this operation's type, to keep it in a field or in a list with others.
    ///
    /// ```
    /// use ibmad::op::{Batch, Boxed};
    /// use ibmad::types::Lid;
    /// use ibmad::wire::smp::{NodeInfo, PortInfo};
    /// use ibmad::Operation;
    ///
    /// let lid = Lid::new(3);
    /// let facts: [Boxed<'_, String>; 2] = [
    ///     NodeInfo::get(lid).map(|node| node.node_guid().to_string()).boxed(),
    ///     PortInfo::get(lid, 1).map(|port| port.port_state().to_string()).boxed(),
    /// ];
    /// let both = Batch::new(facts);
    /// ```
    fn boxed<'a>(self) -> Boxed<'a, Self::Output, Self::Error>
    where
        Self: Sized + Send + 'a,
    {
        Boxed::new(self)
    }
}

/// The result or the error of the operation `O`.
pub type Outcome<O> = Result<<O as Operation>::Output, <O as Operation>::Error>;
