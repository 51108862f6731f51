//! Shows the local InfiniBand devices and their ports.

pub mod args;
pub mod screen;

use std::io::Write;
use std::process::ExitCode;

pub use self::args::Args;
use crate::app::{self, Stdout};
use ibsysfs::ErrorKind;

/// Runs the tool on this command line.
pub fn main(words: app::Words) -> ExitCode {
    app::main(words, run)
}

fn run(args: Args, out: &mut Stdout) -> anyhow::Result<()> {
    let sysfs = args.host.sysfs()?;
    let mut devices = match &args.device {
        Some(name) => vec![sysfs.device(name)?],
        None => match sysfs.devices() {
            Err(error) if error.kind() == ErrorKind::NoDevices => {
                app::warn(error);
                Vec::new()
            }
            devices => devices?,
        },
    };
    let port =
        args.port.zip(devices.first()).map(|(number, device)| device.port(number)).transpose()?;

    if args.host.json {
        let mut snapshot = match devices.is_empty() {
            // It still has a time, so that a reader can tell since when there are none.
            true => sysfs.adapter_snapshot()?,
            false => sysfs.snapshot_where(|device| devices.contains(device))?,
        };
        snapshot.unclaimed = sysfs.unclaimed_controllers();
        for device in &mut snapshot.devices {
            device.ports.retain(|port| args.port.is_none_or(|number| number == port.number));
        }
        return Ok(app::write_json(out, &snapshot)?);
    }

    devices.retain(|device| args.device.is_some() || screen::is_listed(device));
    for device in &devices {
        match &port {
            _ if args.list_ports => screen::port_guids(out, device)?,
            _ if args.list_devices => writeln!(out, "{device}")?,
            _ if args.short => screen::device(out, device)?,
            Some(port) => screen::port(out, port)?,
            None => screen::device_and_ports(out, device)?,
        }
    }
    Ok(())
}
