//! Pings a port, or answers pings.

pub mod args;
pub mod screen;

use std::io::Write;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use ibmad::ping::{Pong, Statistics};

pub use self::args::Args;
use crate::app::{self, Stdout, Stop};

const INTERVAL: Duration = Duration::from_secs(1);

/// Runs the tool on this command line.
pub fn main(words: app::Words) -> ExitCode {
    app::main(words, run)
}

fn run(args: Args, out: &mut Stdout) -> anyhow::Result<ExitCode> {
    if let Some(address) = args.address.as_ref().filter(|_| !args.serving.server) {
        return ping(&args, address, out);
    }
    let pong = Pong::local()?;
    args.serving.serve(&args.common, Pong::service(), |request| pong.reply_to(request))?;
    Ok(ExitCode::SUCCESS)
}

fn ping(args: &Args, address: &str, out: &mut Stdout) -> anyhow::Result<ExitCode> {
    let mut client = args.common.connect()?;
    let target = args.addressing.resolve(&mut client, address)?;
    let stop = Stop::on_signal()?;
    let mut statistics = Statistics::default();
    let start = Instant::now();
    for number in 0..args.count.unwrap_or(u64::MAX) {
        let pause = if args.flood || number == 0 { Duration::ZERO } else { INTERVAL };
        stop.sleep(pause);
        if stop.is_asked() {
            break;
        }
        let sent = Instant::now();
        let answer = client.run(Pong::get_with_oui(target, args.serving.oui)?);
        let round_trip = sent.elapsed();
        let pong = statistics.count(answer, round_trip)?;
        if let Some(pong) = pong.filter(|_| !args.flood && !args.common.json) {
            screen::write_pong(out, &target, &pong, round_trip)?;
            out.flush()?;
        }
    }
    if args.common.json {
        app::write_json(out, &screen::json(&target, &statistics, start.elapsed()))?;
    } else {
        screen::write_statistics(out, &target, &statistics, start.elapsed())?;
    }
    Ok(if statistics.received() == 0 { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}
