//! SIGINT and SIGTERM, for a tool that has something to finish first.

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;

/// Tells whether the tool has been asked to end.
#[derive(Debug)]
pub struct Stop(Arc<AtomicBool>);

impl Stop {
    /// How long a signal may wait to be noticed.
    pub const SLICE: Duration = Duration::from_millis(100);

    /// A first signal is only noted. A second ends the tool at once.
    pub fn on_signal() -> io::Result<Self> {
        let is_asked = Arc::new(AtomicBool::new(false));
        for signal in [SIGINT, SIGTERM] {
            // The first process of a container gets no default action, so it exits by itself.
            flag::register_conditional_shutdown(signal, 128 + signal, Arc::clone(&is_asked))?;
            flag::register(signal, Arc::clone(&is_asked))?;
        }
        Ok(Self(is_asked))
    }

    /// Ends the tool with status 0 at the first signal.
    pub fn exit_on_signal() -> io::Result<()> {
        for signal in [SIGINT, SIGTERM] {
            flag::register_conditional_shutdown(signal, 0, Arc::new(AtomicBool::new(true)))?;
        }
        Ok(())
    }

    /// Whether a signal has come.
    pub fn is_asked(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }

    /// Sleeps for `time`, or until a signal comes.
    pub fn sleep(&self, time: Duration) {
        let began = Instant::now();
        while !self.is_asked() && began.elapsed() < time {
            std::thread::sleep(time.saturating_sub(began.elapsed()).min(Self::SLICE));
        }
    }
}
