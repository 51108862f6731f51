//! From the command line to the exit status.

use std::ffi::OsString;
use std::fmt;
use std::io::Write;
use std::process::{ExitCode, Termination};

use super::{Stdout, files, messages, spare};

/// What rdma-core's tools exit with when they fail.
const FAILURE: u8 = 255;
/// What a wrong command line exits with.
pub(super) const USAGE: u8 = 2;
/// What a shell shows for a program that SIGPIPE ended.
const CLOSED_PIPE: u8 = 141;

/// A command line, from the program's name on.
pub type Words = Vec<OsString>;

/// A tool's command line, with getopt's habits: a long flag may be shortened, and any repeated.
pub fn command<A: clap::CommandFactory>() -> clap::Command {
    A::command().version(env!("CARGO_PKG_VERSION")).infer_long_args(true).args_override_self(true)
}

/// Runs a tool, which returns `()` or an [`ExitCode`].
///
/// An unknown flag exits with 2. A bad value or an error is printed on standard error and exits with
/// 255, unless it went through [`ExitStatus`]. A closed standard output ends the tool silently.
pub fn main<A: clap::Parser, T: Termination>(
    words: Words,
    run: impl FnOnce(A, &mut Stdout) -> anyhow::Result<T>,
) -> ExitCode {
    main_with(words, FAILURE, run)
}

/// As [`main`], for a tool that exits with `bad_value` when a flag's value is wrong.
pub fn main_with<A: clap::Parser, T: Termination>(
    words: Words,
    bad_value: u8,
    run: impl FnOnce(A, &mut Stdout) -> anyhow::Result<T>,
) -> ExitCode {
    start(words, Statuses { usage: USAGE, bad_value, failure: FAILURE }, run)
}

/// As [`main`], for a tool whose other statuses are verdicts: every failure exits with `status`.
pub fn main_failing_with<A: clap::Parser, T: Termination>(
    words: Words,
    status: u8,
    run: impl FnOnce(A, &mut Stdout) -> anyhow::Result<T>,
) -> ExitCode {
    start(words, Statuses { usage: status, bad_value: status, failure: status }, run)
}

struct Statuses {
    usage: u8,
    bad_value: u8,
    failure: u8,
}

fn start<A: clap::Parser, T: Termination>(
    words: Words,
    statuses: Statuses,
    run: impl FnOnce(A, &mut Stdout) -> anyhow::Result<T>,
) -> ExitCode {
    let mut command = spare::allow(command::<A>());
    let matches = command.try_get_matches_from_mut(words);
    let matches = match matches.and_then(|matches| spare::check(&mut command, matches)) {
        Ok(matches) => matches,
        Err(error) if error.use_stderr() => {
            let _ = error.print();
            let is_value = error.kind() == clap::error::ErrorKind::ValueValidation;
            return ExitCode::from(if is_value { statuses.bad_value } else { statuses.usage });
        }
        Err(error) => error.exit(),
    };
    let args = A::from_arg_matches(&matches).unwrap_or_else(|e| e.format(&mut command).exit());
    messages::init(command.get_name(), &matches);
    spare::warn(&matches);

    let mut out = Stdout::new();
    let result = files::check(&command, &matches).and_then(|()| run(args, &mut out));
    let flushed = out.flush();
    match result.and_then(|done| Ok(flushed.map(|()| done)?)) {
        Ok(done) => done.report(),
        Err(_) if out.is_closed() => ExitCode::from(CLOSED_PIPE),
        Err(error) => {
            messages::print(format_args!("{error:#}"));
            ExitCode::from(error.downcast_ref::<Failure>().map_or(statuses.failure, |f| f.status))
        }
    }
}

/// Chooses the exit status of an error, where the C tool has another than 255.
pub trait ExitStatus<T> {
    /// Makes the tool exit with `status` if this error ends it.
    fn exit_status(self, status: u8) -> anyhow::Result<T>;
}

impl<T, E: Into<anyhow::Error>> ExitStatus<T> for Result<T, E> {
    fn exit_status(self, status: u8) -> anyhow::Result<T> {
        self.map_err(|error| Failure { status, cause: error.into() }.into())
    }
}

#[derive(Debug)]
struct Failure {
    status: u8,
    cause: anyhow::Error,
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:#}", self.cause)
    }
}

impl std::error::Error for Failure {}
