use super::mad::{Answer, Route};
use super::{ErrorKind, OpaError, PmConfig, PmFlags};
use crate::Operation;
use crate::op::{Reply, Request, Token};
use crate::wire::{Address, Method};

pub(super) type Decode<T> = fn(Answer<'_>) -> Result<T, OpaError>;

/// One question to the PA, made by a method of [`Pa`](super::Pa). Run it on a client.
#[derive(Debug)]
#[must_use = "an operation does nothing until a client runs it"]
pub struct Query<T> {
    route: Route,
    /// Runs first, where the query works only if the manager reads virtual lanes.
    vl_check: Option<Box<Query<PmConfig>>>,
    request: Option<Request>,
    name: &'static str,
    method: Method,
    decode: Decode<T>,
    result: Option<Result<T, OpaError>>,
}

impl<T> Query<T> {
    pub(super) fn new(route: Route, request: Result<Request, OpaError>, decode: Decode<T>) -> Self {
        let (name, method) = match &request {
            Ok(request) => (request.name, request.header().method()),
            Err(_) => ("", Method::GET),
        };
        let result = request.as_ref().err().cloned().map(Err);
        Self { route, vl_check: None, request: request.ok(), name, method, decode, result }
    }

    pub(super) fn if_vl_counters_are_read(self, config: Query<PmConfig>) -> Self {
        Self { vl_check: self.request.is_some().then(|| Box::new(config)), ..self }
    }

    fn require_vl_counters(&self, config: PmConfig) -> Result<(), OpaError> {
        if config.flags().contains(PmFlags::PROCESS_VL_COUNTERS) {
            return Ok(());
        }
        let message = format!("{}: the manager has PROCESS_VL_COUNTERS turned off", self.name);
        Err(OpaError::new(ErrorKind::VlCountersOff, message))
    }
}

impl<T> Operation for Query<T> {
    type Output = T;
    type Error = OpaError;

    fn poll_request(&mut self) -> Option<(Token, Request)> {
        match &mut self.vl_check {
            Some(check) => check.poll_request(),
            None => Some((Token(0), self.request.take()?)),
        }
    }

    fn handle_reply(&mut self, token: Token, reply: Result<Reply<'_>, crate::Error>) {
        if let Some(mut check) = self.vl_check.take() {
            check.handle_reply(token, reply);
            if let Err(error) = check.finish().and_then(|config| self.require_vl_counters(config)) {
                (self.request, self.result) = (None, Some(Err(error)));
            }
            return;
        }
        let check = |reply: Reply<'_>| {
            Answer::check(reply.mad(), self.route, self.name, self.method).and_then(self.decode)
        };
        // Out of band, the address that the client resolved is a placeholder.
        let explain = |error: crate::Error| match self.route {
            Route::OutOfBand => OpaError::from_pa(error.about(self.name, Address::SUBNET_MANAGER)),
            Route::InBand(_) => OpaError::from_pa(error),
        };
        self.result = Some(reply.map_err(explain).and_then(check));
    }

    fn finish(self) -> Result<T, OpaError> {
        self.result.ok_or_else(crate::Error::unfinished)?
    }
}
