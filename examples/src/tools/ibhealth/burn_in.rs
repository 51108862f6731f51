//! `--interval`: repeated looks, until the time is over or a signal comes.

use std::time::{Duration, Instant};

use ibnetdisc::Observation;
use ibnetdisc::health::BurnIn;
use indicatif::{HumanDuration, ProgressBar, ProgressFinish, ProgressStyle};

use super::reader::{Reader, Turn};
use crate::app::{self, Stop};

/// What a burn-in has read. Its last look has yet to be judged.
pub(super) struct Outcome {
    pub(super) burn_in: BurnIn,
    pub(super) first: Observation,
    pub(super) last: Observation,
    /// The time that was asked for, unless it was cut short.
    pub(super) length: Duration,
}

pub(super) fn run(reader: &mut Reader<'_>, length: Duration) -> anyhow::Result<Outcome> {
    let stop = Stop::on_signal()?;
    let first = reader.look(Turn::First, None)?;
    let mut burn_in = BurnIn::new(length, Instant::now());
    burn_in.observe(&reader.checkup(&first), first.time());
    log::info!("the burn-in has begun");
    let bar = progress_bar(length);
    let mut latest = None;
    loop {
        stop.sleep(burn_in.due_in(Instant::now()));
        if stop.is_asked() || burn_in.is_over(Instant::now()) {
            break;
        }
        bar.set_position(burn_in.elapsed(Instant::now()).as_secs());
        match reader.look(Turn::Between, Some(latest.as_ref().unwrap_or(&first))) {
            Ok(look) => {
                for event in burn_in.observe(&reader.checkup(&look), look.time()) {
                    bar.println(format!("{} {event}", event.clock()));
                }
                bar.set_message(format!("{} looks", burn_in.looks()));
                latest = Some(look);
            }
            Err(error) => bar.suspend(|| app::warn(format_args!("{error:#}; going on"))),
        }
    }
    drop(bar);

    let ran = burn_in.elapsed(Instant::now()).min(length);
    if ran < length {
        let (seconds, length) = (ran.as_secs_f64(), HumanDuration(length));
        app::print(format_args!("stopped after {seconds:.1} s of {length}; looking once more"));
    }
    let last = match reader.look(Turn::Last, Some(latest.as_ref().unwrap_or(&first))) {
        Ok(last) => last,
        // Hours of looks must not be lost to the last.
        Err(error) => {
            app::warn(format_args!("{error:#}; judging the look before"));
            burn_in.fail(format_args!("the last look failed: {error:#}"));
            latest.unwrap_or_else(|| first.clone())
        }
    };
    Ok(Outcome { burn_in, first, last, length: ran })
}

/// It shows only on a terminal.
fn progress_bar(length: Duration) -> ProgressBar {
    // The bar would cut into the lines of the log.
    if log::max_level() != log::LevelFilter::Off {
        return ProgressBar::hidden();
    }
    let template = "burn-in {wide_bar} {elapsed_precise} {msg}; Ctrl-C gives the verdict so far";
    let style =
        ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar());
    let bar = ProgressBar::new(length.as_secs()).with_style(style).with_message("1 look");
    bar.enable_steady_tick(Duration::from_secs(1));
    bar.with_finish(ProgressFinish::AndClear)
}
