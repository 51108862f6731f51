//! Asks a port about its host, or answers such questions.

pub mod args;

use std::io::Write;
use std::process::ExitCode;

use ibmad::sysstat::{Host, Query};
use serde_json::json;

pub use self::args::Args;
use self::args::Question;
use crate::app::{self, Stdout};

/// Runs the tool on this command line.
pub fn main(words: app::Words) -> ExitCode {
    app::main(words, run)
}

fn run(args: Args, out: &mut Stdout) -> anyhow::Result<()> {
    let Args { operation, serving, common, .. } = &args;
    let Some(address) = args.address.as_ref().filter(|_| !serving.server) else {
        let host = Host::local()?;
        return serving.serve(common, Host::service(), |request| host.reply_to(request));
    };
    let mut client = common.connect()?;
    let target = args.addressing.resolve(&mut client, address)?;
    let text = client.run(Query::new(target, (*operation).into()).with_oui(serving.oui)?)?;
    if common.json {
        let host = (*operation == Question::Host).then_some(&text);
        let cpus = (*operation == Question::Cpu).then(|| Vec::from_iter(text.lines()));
        let report = json!({ "lid": target.lid(), "host": host, "cpus": cpus });
        return Ok(app::write_json(out, &report)?);
    }
    let text = if *operation == Question::Ping { "sysstat ping succeeded" } else { &text };
    Ok(writeln!(out, "{text}")?)
}
