//! How one operation runs inside another.

use slab::Slab;

use super::{Operation, Outcome, Progress, Reply, Request, Token};
use crate::Error;
use crate::transport::LocalPort;

/// A place for one operation inside another, which knows when that operation has ended.
///
/// The combinators cover procedures whose shape is fixed. Write an [`Operation`] with parts where
/// the steps feed each other, or where their number depends on the answers. A part that takes
/// operations of several types in turn holds a [`Boxed`](super::Boxed) one, and parts that run at
/// the same time share [`Tokens`].
///
/// This reads descriptions one after the other, until a LID does not answer:
///
/// ```
/// use ibmad::op::{Get, Part, Reply, Request, Token};
/// use ibmad::types::Lid;
/// use ibmad::wire::smp::NodeDescription;
/// use ibmad::{Error, Operation};
///
/// struct Names {
///     asking: Part<Get<NodeDescription>>,
///     found: Vec<NodeDescription>,
/// }
///
/// impl Operation for Names {
///     type Output = Vec<NodeDescription>;
///     type Error = Error;
///
///     fn poll_request(&mut self) -> Option<(Token, Request)> {
///         if let Some(request) = self.asking.poll_request() {
///             return Some(request);
///         }
///         self.found.push(self.asking.poll_outcome()?.ok()?);
///         self.asking = Part::new(NodeDescription::get(Lid::new(self.found.len() as u16 + 1)));
///         self.asking.poll_request()
///     }
///
///     fn handle_reply(&mut self, token: Token, reply: Result<Reply<'_>, Error>) {
///         self.asking.handle_reply(token, reply);
///     }
///
///     fn finish(self) -> Result<Self::Output, Error> {
///         Ok(self.found)
///     }
/// }
/// # use ibmad::wire::{Layout, MadHeader};
/// # let agents = ibmad::transport::from_fn(Default::default(), |to, request| {
/// #     let mut reply = request.to_vec();
/// #     MadHeader::from_bytes_mut(&mut reply).ok()?.set_response(true);
/// #     (to.lid()?.get() < 4).then_some(reply)
/// # });
/// # let mut client = ibmad::Client::new(agents);
///
/// let asking = Part::new(NodeDescription::get(Lid::new(1)));
/// assert_eq!(client.run(Names { asking, found: Vec::new() })?.len(), 3);
/// # Ok::<(), Error>(())
/// ```
#[derive(Debug)]
pub struct Part<O> {
    /// `None` before there is one, and once its outcome has been taken.
    operation: Option<O>,
    /// The requests that it has offered, and whose replies it has not had.
    outstanding: usize,
    /// It had no request when it was last asked, and nothing has happened to it since.
    is_exhausted: bool,
}

/// A part without an operation. It offers no request and has no outcome.
impl<O> Default for Part<O> {
    fn default() -> Self {
        Self { operation: None, outstanding: 0, is_exhausted: false }
    }
}

impl<O> Part<O> {
    /// A part whose operation has yet to be [started](Self::start).
    pub fn new(operation: O) -> Self {
        Self { operation: Some(operation), ..Self::default() }
    }

    /// Whether it has an operation whose outcome has not been taken.
    pub fn is_running(&self) -> bool {
        self.operation.is_some()
    }

    /// The operation, while it runs.
    pub fn operation(&self) -> Option<&O> {
        self.operation.as_ref()
    }

    /// The operation, to give it more work. It cannot end before it is next asked for a request.
    pub fn operation_mut(&mut self) -> Option<&mut O> {
        self.is_exhausted = false;
        self.operation.as_mut()
    }
}

impl<O: Operation> Part<O> {
    /// A part that begins while the outer operation is under way.
    pub fn started(mut operation: O, local: &LocalPort) -> Self {
        operation.start(local);
        Self::new(operation)
    }

    /// Passes on [`Operation::start`].
    pub fn start(&mut self, local: &LocalPort) {
        self.operation.start(local);
    }

    /// Passes on [`Operation::poll_request`].
    pub fn poll_request(&mut self) -> Option<(Token, Request)> {
        let request = self.operation.poll_request();
        self.is_exhausted = request.is_none();
        self.outstanding += usize::from(request.is_some());
        request
    }

    /// Passes on [`Operation::handle_reply`].
    pub fn handle_reply(&mut self, token: Token, reply: Result<Reply<'_>, Error>) {
        self.is_exhausted = false;
        self.outstanding = self.outstanding.saturating_sub(1);
        self.operation.handle_reply(token, reply);
    }

    /// Takes the outcome, if the operation has ended: [`poll_request`](Self::poll_request) last
    /// gave nothing, and no reply is awaited. The part is then empty.
    pub fn poll_outcome(&mut self) -> Option<Outcome<O>> {
        if !self.is_exhausted || self.outstanding > 0 {
            return None;
        }
        self.operation.take().map(O::finish)
    }

    /// Passes on [`Operation::progress`].
    pub fn progress(&self) -> Option<Progress> {
        self.operation.progress()
    }
}

/// Tells whose each reply is, where several operations run inside one at the same time.
///
/// They choose their tokens without knowing of each other, so the outer operation swaps each for
/// one of its own. `K` names the inner operations: an index, or an enum.
///
/// ```
/// use ibmad::op::{Token, Tokens};
/// use ibmad::types::Lid;
/// use ibmad::{Operation, wire::smp::NodeInfo};
///
/// let mut tokens = Tokens::default();
/// // In `poll_request`:
/// let offered = NodeInfo::get(Lid::new(7)).poll_request().unwrap();
/// let (token, _request) = tokens.issue("the switch", offered);
/// // In `handle_reply`:
/// assert_eq!(tokens.redeem(token), Some(("the switch", Token(0))));
/// ```
#[derive(Debug)]
pub struct Tokens<K>(Slab<(K, Token)>);

impl<K> Default for Tokens<K> {
    fn default() -> Self {
        Self(Slab::new())
    }
}

impl<K> Tokens<K> {
    /// The request that `owner` offered, with the token under which to offer it in turn.
    pub fn issue(&mut self, owner: K, (token, request): (Token, Request)) -> (Token, Request) {
        (Token(self.0.insert((owner, token)) as u64), request)
    }

    /// Whose reply comes with `token`, and the token by which that operation knows it.
    pub fn redeem(&mut self, token: Token) -> Option<(K, Token)> {
        self.0.try_remove(token.0 as usize)
    }

    /// How many have been issued and not redeemed.
    pub fn outstanding(&self) -> usize {
        self.0.len()
    }
}
