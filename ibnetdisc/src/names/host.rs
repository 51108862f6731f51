//! Whose host a node is.

use std::fmt;

use super::host_and_adapter;

/// The host that an adapter is in, and what the host calls it. It prints as the host's name.
///
/// [`NameMap::host`](super::NameMap::host) gives it, and has an example.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct HostName {
    name: String,
    adapter: Option<String>,
}

impl HostName {
    /// The one rule: the name in the map goes first, and the description fills in what it lacks.
    pub(super) fn new(mapped: Option<&str>, description: Option<&str>) -> Option<Self> {
        let mapped = mapped.and_then(host_and_adapter);
        let described = description.and_then(host_and_adapter);
        let (name, adapter) = mapped.or(described)?;
        let adapter = adapter.or(described.and_then(|(_, adapter)| adapter));
        Some(Self { name: name.to_owned(), adapter: adapter.map(str::to_owned) })
    }

    /// The host's name, as this adapter spells it. It is safe to print.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// What the host calls the adapter, such as `mlx5_4`. It is safe to print.
    pub fn adapter(&self) -> Option<&str> {
        self.adapter.as_deref()
    }

    /// Equal for all adapters of one host, in whichever letter case they spell it.
    pub fn key(&self) -> String {
        self.name.to_lowercase()
    }
}

impl fmt::Display for HostName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.name)
    }
}
