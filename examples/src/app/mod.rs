//! The frame around every tool: its `main` and its streams.

mod entry;
mod files;
mod messages;
mod output;
mod progress;
mod spare;
mod stop;
mod verbosity;

pub use entry::{ExitStatus, Words, command, main, main_failing_with, main_with};
pub use files::{SITE_CONF, SITE_NAME_MAP, SITE_THRESHOLDS};
pub use messages::{print, problems, warn};
pub use output::{Stdout, check_report_path, save_report, write_json, write_report};
pub use progress::with_progress;
pub use spare::pass_over;
pub use stop::Stop;
pub use verbosity::{COMMON_OPTIONS, Verbosity};
