//! From the shared flags to a client.

use anyhow::Context;
use ibmad::transport::{Pcap, Replay, Umad};
use ibmad::wire::Key;
use ibmad::{Client, Config, Transport};
use ibnetdisc::format::KeyFolder;
use ibnetdisc::sim::Simulator;
use ibsysfs::PortSelector;

use super::{Common, load_simulator};

impl Common {
    /// Opens the local port, or the simulator, with the settings of the flags and `ibdiag.conf`.
    pub fn connect(&self) -> anyhow::Result<Client> {
        self.connect_with(|config| config)
    }

    /// As [`Self::connect`], for a tool with settings of its own.
    pub fn connect_with(&self, adjust: impl FnOnce(Config) -> Config) -> anyhow::Result<Client> {
        let config = adjust(self.config()?);
        Ok(Client::new(self.transport()?).with_config(config))
    }

    /// The local port that `-C`, `-P` and `ibdiag.conf` choose.
    pub fn selector(&self) -> anyhow::Result<PortSelector> {
        let conf = self.conf()?;
        let device = self.local_device.as_deref().or(conf.device.as_deref());
        Ok(PortSelector::new(device, self.local_port.or(conf.port)))
    }

    /// The transport alone, for a tool that makes its own client.
    pub fn transport(&self) -> anyhow::Result<Box<dyn Transport>> {
        if let Some(path) = &self.replay {
            let context = || path.display().to_string();
            let file = std::fs::File::open(path).with_context(context)?;
            return self.recorded(Replay::new(file).with_context(context)?);
        }
        match self.simulator()? {
            Some(simulator) => self.recorded(simulator.attach_origin()?),
            None => self.recorded(self.open_port()?),
        }
    }

    /// The local port. An Omni-Path one serves a few SA queries, so it is opened if it is named.
    fn open_port(&self) -> anyhow::Result<Umad> {
        let is_named = self.local_device.is_some() || self.conf()?.device.is_some();
        let mut port = Umad::open(self.selector()?)?;
        if !is_named && port.endpoint().is_omni_path() {
            port.local_port().require_infiniband()?;
        }
        Ok(port)
    }

    /// The simulator that `--sim` asks for.
    pub fn simulator(&self) -> anyhow::Result<Option<Simulator>> {
        Ok(match &self.sim {
            Some(Some(path)) => Some(load_simulator(path)?),
            Some(None) => Some(Simulator::demo()),
            None => None,
        })
    }

    /// `transport`, behind the capture file of `--pcap` if there is one.
    pub fn recorded(
        &self,
        transport: impl Transport + 'static,
    ) -> anyhow::Result<Box<dyn Transport>> {
        let Some(path) = &self.pcap else { return Ok(Box::new(transport)) };
        crate::app::check_report_path(path)?;
        let context = || path.display().to_string();
        let file = std::fs::File::create(path).with_context(context)?;
        Ok(Box::new(Pcap::new(transport, file).with_context(context)?))
    }

    /// The settings of the flags and `ibdiag.conf`. It may ask for the M_Key on the terminal.
    pub fn config(&self) -> anyhow::Result<Config> {
        let conf = self.conf()?;
        let m_key = self.m_key.as_deref().map(|text| read_key("M_Key", text)).transpose()?;
        let config = Config::new()
            .m_key(m_key.or(conf.m_key))
            .sa_key(conf.sa_key)
            .vendor_key(conf.vs_key)
            .cc_key(conf.cc_key)
            .pkey_index(self.pkey_index)
            .timeout(self.timeout.or(conf.timeout));
        Ok(match self.key_folder()? {
            Some(keys) => config.keys(keys),
            None => config,
        })
    }

    /// The keys of `--keys`, or else of `ibdiag.conf`.
    pub fn key_folder(&self) -> anyhow::Result<Option<KeyFolder>> {
        // The site's folder knows only the site's own fabric, and `-y` wins over the file.
        let takes_default = self.sim.is_none() && self.replay.is_none() && self.m_key.is_none();
        let default = self.conf()?.keys.as_ref().filter(|_| takes_default);
        Ok(self.keys.as_ref().or(default).map(KeyFolder::open).transpose()?)
    }
}

/// The key in a flag's value. Anything but a number asks for it, which keeps it out of `ps`.
pub fn read_key(name: &str, flag_value: &str) -> anyhow::Result<Key> {
    flag_value.parse().or_else(|_| {
        let typed = rpassword::prompt_password(format!("{name}: "));
        let typed = typed.with_context(|| format!("cannot ask for the {name} on the terminal"))?;
        typed.parse().with_context(|| format!("bad {name}"))
    })
}
