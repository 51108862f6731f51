//! Shows the local InfiniBand devices and their ports.

use std::io::Write;
use std::process::ExitCode;

use ibsysfs::{ErrorKind, Snapshot};
use ibtools::app::{self, Stdout};
use ibtools::cli::ibstat::Args;
use ibtools::render::ibstat as render;

fn main() -> ExitCode {
    app::main(run)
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
            true => Snapshot::default(),
            false => sysfs.snapshot_where(|device| devices.contains(device))?,
        };
        for device in &mut snapshot.devices {
            device.ports.retain(|port| args.port.is_none_or(|number| number == port.number));
        }
        return Ok(app::write_json(out, &snapshot)?);
    }

    devices.retain(|device| args.device.is_some() || render::is_listed(device));
    for device in &devices {
        match &port {
            _ if args.list_ports => render::port_guids(out, device)?,
            _ if args.list_devices => writeln!(out, "{device}")?,
            _ if args.short => render::device(out, device)?,
            Some(port) => render::port(out, port)?,
            None => render::device_and_ports(out, device)?,
        }
    }
    Ok(())
}
