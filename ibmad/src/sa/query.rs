use std::time::Duration;

use super::{Record, Table};
use crate::op::{Get, Reply, Request, Token};
use crate::transport::LocalPort;
use crate::wire::bits::Bits;
use crate::wire::sa::{PathRecord, SaHeader, SaStatus};
use crate::wire::{Address, Field, Layout, Method, RangeError};
use crate::{Error, ErrorKind, Operation};

/// Reads all records that match. With no field set, that is all records of the type.
///
/// A value that does not fit its field fails the query before anything is sent. No match is an
/// empty table, though an SA may answer [`NotFound`](ErrorKind::NotFound) for a port that it lacks.
#[derive(Debug)]
#[must_use = "an operation does nothing until a client runs it"]
#[doc(alias = "sa_query", alias = "sa_rpc_call", alias = "sa_call")]
#[doc(alias = "mad_rpc_rmpp", alias = "madrpc_rmpp")]
pub struct Query<R> {
    template: R,
    mask: u64,
    modifier: u32,
    sa: Address,
    timeout: Option<Duration>,
    least_timeout: Duration,
    allow_partial: bool,
    is_optional: bool,
    /// Sets the fields that depend on the local port.
    localize: Option<fn(&mut Self, &LocalPort)>,
    sent: bool,
    result: Option<Result<Table<R>, Error>>,
}

impl<R: Record> Query<R> {
    /// A query that every record matches.
    pub fn new() -> Self {
        Self {
            template: R::new_zeroed(),
            mask: 0,
            modifier: 0,
            sa: Address::SUBNET_MANAGER,
            timeout: None,
            least_timeout: Duration::ZERO,
            allow_partial: false,
            is_optional: false,
            localize: None,
            sent: false,
            result: None,
        }
    }

    /// Matches a field of up to 64 bits that is chosen at run time.
    pub fn matching(mut self, field: Field<R>, value: u64) -> Self {
        let stored = field.set(&mut self.template, value);
        self.select(field, stored);
        self
    }

    /// Asks the SA at this address, instead of the one that the local port names.
    pub fn at(self, sa: impl Into<Address>) -> Self {
        Self { sa: sa.into(), ..self }
    }

    /// Sends this attribute modifier.
    pub fn modifier(self, modifier: u32) -> Self {
        Self { modifier, ..self }
    }

    /// Waits this long for the whole table, instead of the client's timeout. `None` changes nothing.
    pub fn timeout(self, timeout: impl Into<Option<Duration>>) -> Self {
        Self { timeout: timeout.into().or(self.timeout), ..self }
    }

    /// Waits this long for the whole table, or for the client's timeout if that is longer.
    pub fn timeout_at_least(self, timeout: Duration) -> Self {
        Self { least_timeout: timeout, ..self }
    }

    /// Accepts a table that was cut short, which is otherwise an error. Ask
    /// [`Table::is_complete`] before you take a missing record to mean anything.
    pub fn allow_partial(self) -> Self {
        Self { allow_partial: true, ..self }
    }

    /// Marks a query that the program can do without, so that it is not waited for in vain.
    ///
    /// NVIDIA's SA can be set to drop, in silence, most queries that lack its key. So when the answer is
    /// late, the client asks two small questions, of which such an SA answers one. If just that happens,
    /// the query fails after about one timeout. If neither is answered, it fails after the client's
    /// retries. An SA that answers both is merely slow, and is waited for as usual.
    ///
    /// ```
    /// use ibmad::wire::sa::McMemberRecord;
    ///
    /// fn count_members(client: &mut ibmad::Client) -> Option<usize> {
    ///     Some(client.run(McMemberRecord::query().optional()).ok()?.iter().count())
    /// }
    /// ```
    pub fn optional(self) -> Self {
        Self { is_optional: true, ..self }
    }

    /// Asks for the only record that matches. If none does, the error is
    /// [`NotFound`](ErrorKind::NotFound); if several do, the SA refuses.
    pub fn one(self) -> Lookup<R> {
        Lookup { query: self, get: None }
    }

    /// Matches a field with a value of the type that its getter has.
    pub(super) fn with<T: Bits>(mut self, field: Field<R>, value: T) -> Self {
        self.store(field, value);
        self
    }

    /// Matches a field of text, which is padded with NULs.
    pub(super) fn with_text(mut self, field: Field<R>, text: &[u8]) -> Self {
        let stored = field.set_bytes(&mut self.template, text);
        self.select(field, stored);
        self
    }

    fn store<T: Bits>(&mut self, field: Field<R>, value: T) {
        let fits = value.fits(field.width());
        value.store(self.template.bytes_mut(), field.offset(), field.width());
        self.select(field, if fits { Ok(()) } else { Err(field.out_of_range()) });
    }

    fn select(&mut self, field: Field<R>, stored: Result<(), RangeError>) {
        match (stored, R::COMPONENTS.iter().find(|(component, _)| *component == field)) {
            (Ok(()), Some((_, bits))) => self.mask |= bits,
            (Ok(()), None) => {
                let message = format!("the SA cannot match a {} by its {}", R::NAME, field.name());
                self.fail(Error::new(ErrorKind::InvalidRequest, message));
            }
            (Err(error), _) => self.fail(error.into()),
        }
    }

    fn fail(&mut self, error: Error) {
        self.result.get_or_insert(Err(error));
    }

    fn request(&mut self, method: Method) -> Option<Request> {
        if std::mem::replace(&mut self.sent, true) || self.result.is_some() {
            return None;
        }
        let mut request = Request::new(self.sa, method, self.modifier, &self.template);
        (request.timeout, request.least_timeout) = (self.timeout, self.least_timeout);
        request.is_optional = self.is_optional;
        SaHeader::from_bytes_mut(request.mad_mut()).ok()?.set_component_mask(self.mask);
        Some(request)
    }
}

impl Query<PathRecord> {
    /// Matches paths that start at the client's own port.
    pub fn local_source(self) -> Self {
        let localize = |query: &mut Self, local: &LocalPort| match (local.gid, local.lid) {
            (Some(gid), _) => query.store(PathRecord::SGID, gid),
            (None, Some(lid)) => query.store(PathRecord::SLID, lid),
            (None, None) => query.fail(no_local_address()),
        };
        Self { localize: Some(localize), ..self }
    }
}

impl<R: Record> Default for Query<R> {
    fn default() -> Self {
        Self::new()
    }
}

impl<R: Record> Operation for Query<R> {
    type Output = Table<R>;
    type Error = Error;

    fn start(&mut self, local: &LocalPort) {
        if let Some(localize) = self.localize {
            localize(self, local);
        }
    }

    fn poll_request(&mut self) -> Option<(Token, Request)> {
        Some((Token(0), self.request(Method::GET_TABLE)?))
    }

    fn handle_reply(&mut self, _: Token, reply: Result<Reply<'_>, Error>) {
        let read = |reply: Reply<'_>| {
            let table = Table::from_mad(reply.mad())?;
            if self.allow_partial { Ok(table) } else { table.complete() }
        };
        self.result = Some(match reply {
            Ok(reply) => read(reply).map_err(|error| error.about(R::NAME, self.sa)),
            Err(error) => Err(explain(error)),
        });
    }

    fn finish(self) -> Result<Table<R>, Error> {
        self.result.ok_or_else(Error::unfinished)?
    }
}

/// Reads the only record that matches a [`Query`].
#[derive(Debug)]
#[must_use = "an operation does nothing until a client runs it"]
#[doc(alias = "ib_path_query_via", alias = "ib_node_query_via")]
#[doc(alias = "ib_path_query")]
pub struct Lookup<R> {
    query: Query<R>,
    get: Option<Get<R>>,
}

impl<R: Record> Operation for Lookup<R> {
    type Output = R;
    type Error = Error;

    fn start(&mut self, local: &LocalPort) {
        self.query.start(local);
    }

    fn poll_request(&mut self) -> Option<(Token, Request)> {
        self.get.insert(Get::from_request(self.query.request(Method::GET)?)).poll_request()
    }

    fn handle_reply(&mut self, token: Token, reply: Result<Reply<'_>, Error>) {
        if let Some(get) = &mut self.get {
            get.handle_reply(token, reply.map_err(explain));
        }
    }

    fn finish(self) -> Result<R, Error> {
        match self.get {
            Some(get) => get.finish(),
            None => Err(self.query.finish().err().unwrap_or_else(Error::unfinished)),
        }
    }
}

fn no_local_address() -> Error {
    Error::new(ErrorKind::NoSubnetManager, "the local port has neither a GID nor a LID")
}

/// Puts the SA's own reason into a refusal.
fn explain(error: Error) -> Error {
    let Some(status) = error.status() else { return error };
    match SaStatus::new(status.class_specific()) {
        SaStatus::NO_RECORDS => error.reworded(ErrorKind::NotFound, "no record matches".into()),
        reason if reason.name().is_some() => {
            error.reworded(ErrorKind::Status, format!("refused with status {status} ({reason})"))
        }
        _ => error,
    }
}
