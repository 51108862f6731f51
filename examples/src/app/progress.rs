//! A progress bar on standard error, for operations that turn out to be long.

use std::time::{Duration, Instant};

use ibmad::Error;
use ibmad::op::{Operation, Outcome, Progress, Reply, Request, Token};
use ibmad::transport::LocalPort;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

/// An operation that ends sooner shows no bar.
const PATIENCE: Duration = Duration::from_millis(500);

/// The same operation, with a bar on a terminal: `client.run(with_progress("sweeping", sweep))`.
pub fn with_progress<O: Operation>(
    label: &'static str,
    operation: O,
) -> impl Operation<Output = O::Output, Error = O::Error> {
    let style = ProgressStyle::with_template("{msg} {wide_bar} {human_pos}/{human_len} {elapsed}");
    let bar = ProgressBar::no_length()
        .with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()))
        .with_message(label)
        .with_finish(ProgressFinish::AndClear);
    // The bar would cut into the lines of the log.
    let shown = !bar.is_hidden() && log::max_level() == log::LevelFilter::Off;
    Watched { operation, bar: shown.then_some(bar), next_draw: Instant::now() + PATIENCE }
}

struct Watched<O> {
    operation: O,
    bar: Option<ProgressBar>,
    next_draw: Instant,
}

impl<O: Operation> Operation for Watched<O> {
    type Output = O::Output;
    type Error = O::Error;

    fn start(&mut self, local: &LocalPort) {
        self.operation.start(local);
    }

    fn poll_request(&mut self) -> Option<(Token, Request)> {
        if let Some(bar) = &self.bar
            && Instant::now() >= self.next_draw
            && let Some(progress) = self.operation.progress()
        {
            bar.update(|state| {
                state.set_len(progress.total);
                state.set_pos(progress.done);
            });
            self.next_draw = Instant::now() + PATIENCE / 5;
        }
        self.operation.poll_request()
    }

    fn handle_reply(&mut self, token: Token, reply: Result<Reply<'_>, Error>) {
        self.operation.handle_reply(token, reply);
    }

    fn finish(self) -> Outcome<O> {
        self.operation.finish()
    }

    fn progress(&self) -> Option<Progress> {
        self.operation.progress()
    }
}
