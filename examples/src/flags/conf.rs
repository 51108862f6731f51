//! `ibdiag.conf`: a site's defaults for the shared flags.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Context;
use ibmad::types::{ParseError, parse_integer};
use ibmad::wire::Key;
use ibnetdisc::format::text;

use crate::app::SITE_CONF;

const MAX_SIZE: u64 = 1 << 20;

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
    /// `vs_key`: the key of NVIDIA's vendor class.
    pub vs_key: Option<Key>,
    /// `cc_key`: the key of congestion control.
    pub cc_key: Option<Key>,
    /// `keys`: the folder that has the keys of each port.
    pub keys: Option<PathBuf>,
}

type Setter = fn(&mut Conf, &str) -> Result<(), ParseError>;

const SETTINGS: [(&str, Setter); 10] = [
    ("CA", |conf, value| device(value).map(|name| conf.device = Some(name))),
    ("Port", |conf, value| parse_integer(value).map(|number| conf.port = Some(number))),
    ("timeout", |conf, value| timeout_or_default(value).map(|wait| conf.timeout = wait)),
    ("MLX_EPI", |conf, value| boolean(value).map(|ask| conf.mlnx_ext_port_info = Some(ask))),
    ("m_key", |conf, value| value.parse().map(|key| conf.m_key = Some(key))),
    ("sa_key", |conf, value| value.parse().map(|key| conf.sa_key = Some(key))),
    ("vs_key", |conf, value| value.parse().map(|key| conf.vs_key = Some(key))),
    ("cc_key", |conf, value| value.parse().map(|key| conf.cc_key = Some(key))),
    ("keys", |conf, value| folder(value).map(|path| conf.keys = Some(path))),
    // This one is for rdma-ndd.
    ("nd_format", |_, _| Ok(())),
];

impl Conf {
    /// Reads the site's file and then `own`, whose settings win. As in rdma-core, either may be
    /// missing.
    pub(super) fn load(own: Option<&Path>) -> anyhow::Result<Self> {
        let mut conf = Self::default();
        // The site's file may hold keys, and so be closed to this user.
        if let Ok(file) = File::open(SITE_CONF) {
            conf.read(Path::new(SITE_CONF), file)?;
        }
        if let Some(path) = own {
            match File::open(path) {
                Ok(file) => conf.read(path, file)?,
                Err(error) => {
                    crate::app::warn(format_args!("{}: {error}; ignored", path.display()))
                }
            }
        }
        Ok(conf)
    }

    fn read(&mut self, path: &Path, file: impl Read) -> anyhow::Result<()> {
        let path = path.display();
        let text = text::read(file, MAX_SIZE).with_context(|| path.to_string())?;
        for (number, line) in text::entries(&text) {
            let place = || format!("{path}:{number}");
            if !self.read_line(line).with_context(place)? {
                let known = SETTINGS.map(|(name, _)| name).join(", ");
                crate::app::warn(format_args!("{}: ignored; the settings are {known}", place()));
            }
        }
        Ok(())
    }

    /// Whether the line is understood. No message quotes it, since it may hold a key.
    fn read_line(&mut self, line: &str) -> anyhow::Result<bool> {
        let line = line.split('#').next().unwrap_or(line).trim();
        let name_end = line.find(|c: char| !c.is_alphanumeric() && c != '_');
        let (name, rest) = line.split_at(name_end.unwrap_or(line.len()));
        let Some((name, set)) = SETTINGS.iter().find(|(known, _)| known.eq_ignore_ascii_case(name))
        else {
            return Ok(false);
        };
        let value = rest.trim_start().strip_prefix('=');
        let value = value.with_context(|| format!("expected {name}=VALUE"))?;
        set(self, value.trim().trim_matches(['"', '\''])).context(*name)?;
        Ok(true)
    }
}

fn device(name: &str) -> Result<String, ParseError> {
    let plain = !name.is_empty() && !name.contains(char::is_whitespace);
    plain.then(|| name.to_owned()).ok_or(ParseError::expected("a device name such as mlx5_0"))
}

/// A key that was put here by mistake must not be quoted as a folder that is missing.
fn folder(path: &str) -> Result<PathBuf, ParseError> {
    let is_path = !path.is_empty() && path.parse::<Key>().is_err();
    is_path.then(|| path.into()).ok_or(ParseError::expected("a folder such as /var/cache/opensm"))
}

fn boolean(text: &str) -> Result<bool, ParseError> {
    text.to_ascii_lowercase().parse().map_err(|_| ParseError::expected("true or false"))
}

fn timeout_or_default(milliseconds: &str) -> Result<Option<Duration>, ParseError> {
    (milliseconds != "0").then(|| timeout(milliseconds)).transpose()
}

pub(super) fn timeout(milliseconds: &str) -> Result<Duration, ParseError> {
    match parse_integer::<i32>(milliseconds) {
        Ok(count @ 1..) => Ok(Duration::from_millis(count.unsigned_abs().into())),
        _ => Err(ParseError::expected("a positive number of milliseconds")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const CLEAN: &str = "# site\nCA=mlx5_1\nPort=2\ntimeout=50\nMLX_EPI=false\nm_key=0x1f\nsa_key=1\n\
         vs_key=2\ncc_key=3\nkeys=/var/cache/opensm\n";

    fn read(file: impl AsRef<[u8]>) -> Result<Conf, String> {
        let mut conf = Conf::default();
        conf.read(Path::new("f"), file.as_ref()).map_err(|error| format!("{error:#}"))?;
        Ok(conf)
    }

    #[test]
    fn reads_every_setting() {
        let expected = Conf {
            device: Some("mlx5_1".into()),
            port: Some(2),
            timeout: Some(Duration::from_millis(50)),
            mlnx_ext_port_info: Some(false),
            m_key: Some(Key::new(31)),
            sa_key: Some(Key::new(1)),
            vs_key: Some(Key::new(2)),
            cc_key: Some(Key::new(3)),
            keys: Some("/var/cache/opensm".into()),
        };
        assert_eq!(read(CLEAN), Ok(expected));
    }

    #[test]
    fn a_file_as_people_save_it_reads_the_same() {
        let utf16 = format!("\u{feff}{CLEAN}").encode_utf16().flat_map(u16::to_le_bytes).collect();
        let texts = [
            CLEAN.replace('\n', "\r\n"),
            CLEAN.replace('\n', "\r"),
            CLEAN.replace('\n', "  # why\n\n\t"),
            CLEAN.replace('=', " = "),
            CLEAN.replace("mlx5_1", "\"mlx5_1\""),
            CLEAN.replace("Port", "PORT").replace("false", "False"),
            CLEAN.replace("# site\n", "\u{feff}"),
            format!("admin@head:~$ cat ibdiag.conf\n{CLEAN}nd_format=%h %d"),
        ];
        for file in texts.map(String::into_bytes).into_iter().chain([utf16]) {
            assert_eq!(read(&file), read(CLEAN), "{}", file.escape_ascii());
        }
    }

    #[test]
    fn an_error_names_the_line_but_never_the_value() {
        let error = |file| read(file).unwrap_err();
        assert_eq!(error("\ntimeout 50"), "f:2: expected timeout=VALUE");
        assert_eq!(error("MLX_EPI=maybe"), "f:1: MLX_EPI: expected true or false");
        assert_eq!(error("m_key=0xsecret"), "f:1: m_key: expected a decimal or 0x-prefixed number");
        assert_eq!(error(&"#".repeat(2 << 20)), "f: the file is over the limit of 1 MiB");
    }
}
