//! `ibdiag.conf`: a site's defaults for the shared flags.

use std::time::Duration;

use anyhow::{Context, bail};
use ibmad::types::{ParseError, parse_integer};
use ibmad::wire::Key;

pub(super) const SITE_FILE: &str = "/etc/infiniband-diags/ibdiag.conf";

/// The settings of `ibdiag.conf`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Conf {
    /// `CA`: the local device.
    pub device: Option<String>,
    /// `Port`: the local port.
    pub port: Option<u8>,
    /// `timeout`: how long to wait for each reply.
    pub timeout: Option<Duration>,
    /// `MLX_EPI`: whether to ask for MlnxExtPortInfo, which tells FDR10 from QDR.
    pub mlnx_ext_port_info: Option<bool>,
    /// `m_key`: the key of subnet management packets.
    pub m_key: Option<Key>,
    /// `sa_key`: the key of SA queries.
    pub sa_key: Option<Key>,
}

impl Conf {
    /// Takes over the settings of one file.
    pub(super) fn apply(&mut self, file: &[u8]) -> anyhow::Result<()> {
        let text = String::from_utf8_lossy(file);
        for (line, number) in text.lines().zip(1..) {
            let line = line.split('#').next().unwrap_or(line);
            if let Some((name, value)) = line.split_once('=') {
                self.set(name.trim(), value.trim()).with_context(|| format!("line {number}"))?;
            }
        }
        Ok(())
    }

    fn set(&mut self, name: &str, value: &str) -> anyhow::Result<()> {
        match name.to_ascii_lowercase().as_str() {
            "ca" => self.device = Some(value.to_owned()),
            "port" => self.port = Some(parse_integer(value)?),
            "timeout" => self.timeout = Some(timeout(value)?),
            "mlx_epi" => self.mlnx_ext_port_info = Some(value.to_ascii_lowercase().parse()?),
            "m_key" => self.m_key = Some(value.parse()?),
            "sa_key" => self.sa_key = Some(value.parse()?),
            "nd_format" => {}
            _ => bail!("unknown setting"),
        }
        Ok(())
    }
}

pub(super) fn timeout(milliseconds: &str) -> Result<Duration, ParseError> {
    match parse_integer::<i32>(milliseconds) {
        Ok(count @ 1..) => Ok(Duration::from_millis(count.unsigned_abs().into())),
        _ => Err(ParseError::expected("a positive number of milliseconds")),
    }
}
