//! Gathers a support bundle. Each part records its own failures and goes on.

pub mod args;
mod bundle;
mod fabric;
mod files;
mod host;
mod redact;

use std::io::Write;
use std::process::ExitCode;
use std::time::{Duration, SystemTime};

pub use self::args::Args;
pub use self::bundle::{Bundle, Item, Manifest, Outcome};
pub use self::fabric::fabrics;
pub use self::files::files;
pub use self::host::{devices, verbs_tools};
use crate::app::{self, Stdout};
use crate::flags::{self, Host};
use anyhow::{Context, ensure};

/// Runs the tool on this command line.
pub fn main(words: app::Words) -> ExitCode {
    app::main(words, run)
}

fn run(mut args: Args, out: &mut Stdout) -> anyhow::Result<()> {
    let common = &mut args.common;
    ensure!(common.pcap.is_none(), "--pcap records one port; use it with another tool");
    ensure!(common.replay.is_none(), "--replay has only one port; use it with another tool");
    // Asks for the key once, not for each port.
    let key = common.m_key.as_deref().map(|text| flags::read_key("M_Key", text)).transpose()?;
    common.m_key = key.map(|key| key.reveal().to_string());

    let conf = common.conf()?;
    let keys = [key, conf.m_key, conf.sa_key, conf.vs_key, conf.cc_key];
    let mut keys: Vec<_> = keys.into_iter().flatten().collect();
    if let Some(folder) = common.key_folder()? {
        keys.extend(folder.secrets());
    }

    let root =
        args.root.canonicalize().with_context(|| format!("--root {}", args.root.display()))?;
    let names = args.names.load()?;
    let only_simulated = common.sim.is_some() && args.sysfs_root.is_none();
    let sysfs = Host { sysfs_root: args.sysfs_root, json: false }.sysfs()?;
    if let Some(name) = common.local_device.as_ref().filter(|_| !only_simulated) {
        sysfs.device(name)?;
    }
    let now = SystemTime::UNIX_EPOCH.elapsed()?.as_secs();
    let output = args.output.unwrap_or_else(|| format!("ibcollect-{now}.tar.gz").into());

    let mut bundle = Bundle::create(&output)?;
    let manifest = files(&mut bundle, &root, &keys)
        .and_then(|()| devices(&mut bundle, &sysfs))
        .and_then(|()| verbs_tools(&mut bundle, Duration::from_secs(args.time_limit)))
        .and_then(|()| {
            fabrics(&mut bundle, (!only_simulated).then_some(&sysfs), common, &names, args.phy)
        })
        .and_then(|()| bundle.finish())
        .with_context(|| format!("cannot write {}", output.display()))?;

    if common.json {
        return Ok(app::write_json(out, &manifest)?);
    }
    let [taken, skipped, failed] =
        [Outcome::Taken, Outcome::Skipped, Outcome::Failed].map(|kind| manifest.count(kind));
    Ok(writeln!(out, "{}: {taken} taken, {skipped} skipped, {failed} failed", output.display())?)
}
