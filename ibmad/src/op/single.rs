use super::{Operation, Reply, Request, Token};
use crate::Error;
use crate::wire::{Address, Attribute, Method};

/// Reads one attribute.
#[derive(Debug)]
#[must_use = "an operation does nothing until a client runs it"]
#[doc(alias = "smp_query_via", alias = "pma_query_via", alias = "mad_rpc")]
#[doc(alias = "madrpc", alias = "smp_query", alias = "smp_query_status_via")]
pub struct Get<A> {
    request: Option<Request>,
    result: Option<Result<A, Error>>,
}

impl<A: Attribute> Get<A> {
    /// Reads `A` with this attribute modifier.
    pub fn new(address: impl Into<Address>, modifier: u32) -> Self {
        Self::from_request(Request::get::<A>(address, modifier))
    }

    /// Sends any request whose reply carries an `A`.
    pub fn from_request(request: Request) -> Self {
        Self { request: Some(request), result: None }
    }
}

impl<A: Attribute> Operation for Get<A> {
    type Output = A;
    type Error = Error;

    fn poll_request(&mut self) -> Option<(Token, Request)> {
        Some((Token(0), self.request.take()?))
    }

    fn handle_reply(&mut self, _: Token, reply: Result<Reply<'_>, Error>) {
        self.result = Some(reply.and_then(|reply| {
            let mut copy = A::new_zeroed();
            copy.bytes_mut().copy_from_slice(reply.attribute::<A>()?.bytes());
            Ok(copy)
        }));
    }

    fn finish(self) -> Result<A, Error> {
        self.result.ok_or_else(Error::unfinished)?
    }
}

/// Writes one attribute, and gives what the agent holds afterwards.
#[derive(Debug)]
#[must_use = "an operation does nothing until a client runs it"]
#[doc(alias = "smp_set_via", alias = "performance_reset_via")]
#[doc(alias = "smp_set", alias = "smp_set_status_via")]
pub struct Set<A>(pub(super) Get<A>);

impl<A: Attribute> Set<A> {
    /// Writes `attribute` with this attribute modifier. It is sent once.
    pub fn new(address: impl Into<Address>, modifier: u32, attribute: &A) -> Self {
        Self(Get::from_request(Request::new(address, Method::SET, modifier, attribute)))
    }

    pub(crate) fn lacking_m_key(mut self, lacks: bool) -> Self {
        if let Some(request) = &mut self.0.request {
            request.lacks_m_key = lacks;
        }
        self
    }

    /// Sends it again when no answer comes, for a Set that does no harm twice.
    pub fn repeatable(mut self) -> Self {
        self.0.request = self.0.request.map(|request| request.repeatable(true));
        self
    }
}

impl<A: Attribute> Operation for Set<A> {
    type Output = A;
    type Error = Error;

    fn poll_request(&mut self) -> Option<(Token, Request)> {
        self.0.poll_request()
    }

    fn handle_reply(&mut self, token: Token, reply: Result<Reply<'_>, Error>) {
        self.0.handle_reply(token, reply);
    }

    fn finish(self) -> Result<A, Error> {
        self.0.finish()
    }
}
