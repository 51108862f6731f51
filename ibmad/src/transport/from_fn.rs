use std::collections::VecDeque;
use std::time::{Duration, Instant};

use super::{Event, LocalPort, Transport};
use crate::Error;
use crate::wire::Address;

/// A transport for tests, which answers each MAD with what `agent` returns, on a virtual clock.
///
/// ```
/// use ibmad::transport::{self, LocalPort};
/// use ibmad::wire::{Layout, MadHeader};
///
/// let echo = transport::from_fn(LocalPort::default(), |_to, request| {
///     let mut reply = request.to_vec();
///     MadHeader::from_bytes_mut(&mut reply).ok()?.set_response(true);
///     Some(reply)
/// });
/// let client = ibmad::Client::new(echo);
/// ```
pub fn from_fn<F>(local: LocalPort, agent: F) -> impl Transport
where
    F: FnMut(&Address, &[u8]) -> Option<Vec<u8>> + Send,
{
    FromFn { agent, local, replies: VecDeque::new(), current: Vec::new(), now: Instant::now() }
}

struct FromFn<F> {
    agent: F,
    local: LocalPort,
    replies: VecDeque<(Address, Vec<u8>)>,
    current: Vec<u8>,
    now: Instant,
}

impl<F: FnMut(&Address, &[u8]) -> Option<Vec<u8>> + Send> Transport for FromFn<F> {
    fn send(&mut self, to: &Address, mad: &[u8], _: Option<Duration>) -> Result<(), Error> {
        self.replies.extend((self.agent)(to, mad).map(|reply| (*to, reply)));
        Ok(())
    }

    fn recv(&mut self, deadline: Instant) -> Result<Option<Event<'_>>, Error> {
        let Some((peer, reply)) = self.replies.pop_front() else {
            self.now = self.now.max(deadline);
            return Ok(None);
        };
        self.current = reply;
        Ok(Some(Event::received(peer, &self.current)))
    }

    fn local_port(&mut self) -> LocalPort {
        self.local
    }

    fn now(&self) -> Instant {
        self.now
    }
}
