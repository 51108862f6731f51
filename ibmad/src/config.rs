use std::sync::Arc;
use std::time::Duration;

use crate::keys::KeySource;
use crate::wire::Key;

pub(crate) const DEFAULT_TIMEOUT: Duration = Duration::from_secs(1);

/// How a [`Client`](crate::Client) paces, retries and signs its requests.
///
/// The defaults are gentle on a production fabric. A setter that is given `None` changes
/// nothing, so a program can pass on a setting that its user may have left out.
///
/// ```
/// use std::time::Duration;
///
/// use ibmad::{Config, wire::Key};
///
/// let m_key: Option<Key> = std::env::var("M_KEY").ok().map(|key| key.parse()).transpose()?;
/// let config = Config::new().timeout(Duration::from_millis(200)).m_key(m_key);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
#[doc(alias = "ibnd_config")]
pub struct Config {
    pub(crate) timeout: Duration,
    pub(crate) retries: u8,
    pub(crate) max_smps: usize,
    pub(crate) max_gmps: usize,
    pub(crate) max_per_device: usize,
    pub(crate) m_key: Key,
    pub(crate) sa_key: Key,
    pub(crate) vendor_key: Key,
    pub(crate) cc_key: Key,
    pub(crate) keys: Option<Arc<dyn KeySource>>,
    pub(crate) pkey_index: Option<u16>,
    pub(crate) give_up_after: Option<u8>,
}

impl Default for Config {
    fn default() -> Self {
        Self {
            timeout: DEFAULT_TIMEOUT,
            retries: 3,
            max_smps: 8,
            max_gmps: 128,
            max_per_device: 2,
            m_key: Key::default(),
            sa_key: Key::default(),
            vendor_key: Key::default(),
            cc_key: Key::default(),
            keys: None,
            pkey_index: None,
            give_up_after: None,
        }
    }
}

impl Config {
    /// The defaults.
    pub fn new() -> Self {
        Self::default()
    }

    /// How long to wait before the next attempt: 1 s by default, and from 1 ms to a day.
    ///
    /// The answer to any attempt is taken until the last one has timed out. A Set, which is sent
    /// once, is waited for as long. A table of the SA is asked for again only when one timeout of
    /// that time is left, since the SA would build it anew.
    #[doc(alias = "mad_rpc_set_timeout", alias = "madrpc_set_timeout")]
    pub fn timeout(self, timeout: impl Into<Option<Duration>>) -> Self {
        Self { timeout: timeout.into().unwrap_or(self.timeout), ..self }
    }

    /// How many attempts may follow the first: 3 by default.
    ///
    /// Two kinds of repeat come on top: up to two early ones, where answers have shown that MADs
    /// get lost, and that of a read which stood behind other requests at a slow agent.
    #[doc(alias = "mad_rpc_set_retries", alias = "madrpc_set_retries")]
    pub fn retries(self, retries: u8) -> Self {
        Self { retries, ..self }
    }

    /// Once so many requests in a row to one agent have timed out, fails those that wait for it
    /// without sending them. By default each request gets all its attempts.
    ///
    /// It bounds what a hung switch costs, but loses what that would have answered on recovering.
    /// That suits a program which soon asks again anyway.
    pub fn give_up_after(self, timeouts: impl Into<Option<u8>>) -> Self {
        Self { give_up_after: timeouts.into().or(self.give_up_after), ..self }
    }

    /// How many SMPs may be in flight: 8 by default, and from 1 to 128.
    ///
    /// SMPs have no flow control, so a large window can cost the subnet manager its own.
    pub fn max_smps(self, count: usize) -> Self {
        Self { max_smps: count.max(1), ..self }
    }

    /// How many other MADs may be in flight: 128 by default, and at least 1.
    pub fn max_gmps(self, count: usize) -> Self {
        Self { max_gmps: count.max(1), ..self }
    }

    /// How many requests one agent may have in flight: 2 by default, and at least 1.
    ///
    /// An agent whose answers take over 25 ms has one.
    pub fn max_per_device(self, count: usize) -> Self {
        Self { max_per_device: count.max(1), ..self }
    }

    /// The key that SMPs carry.
    #[doc(alias = "smp_mkey_set")]
    pub fn m_key(self, key: impl Into<Option<Key>>) -> Self {
        Self { m_key: key.into().unwrap_or(self.m_key), ..self }
    }

    /// The key that marks SA queries as trusted.
    pub fn sa_key(self, key: impl Into<Option<Key>>) -> Self {
        Self { sa_key: key.into().unwrap_or(self.sa_key), ..self }
    }

    /// The key of Mellanox's vendor class, in which registers are read.
    #[doc(alias = "vs_key")]
    pub fn vendor_key(self, key: impl Into<Option<Key>>) -> Self {
        Self { vendor_key: key.into().unwrap_or(self.vendor_key), ..self }
    }

    /// The key of congestion control, for requests that were given none of their own.
    pub fn cc_key(self, key: impl Into<Option<Key>>) -> Self {
        Self { cc_key: key.into().unwrap_or(self.cc_key), ..self }
    }

    /// Takes each destination's own keys from `source`. For the kinds of key that it covers, it
    /// replaces [`m_key`](Self::m_key), [`vendor_key`](Self::vendor_key) and
    /// [`cc_key`](Self::cc_key).
    #[doc(alias = "m_key_per_port")]
    pub fn keys(self, source: impl KeySource + 'static) -> Self {
        Self { keys: Some(Arc::new(source)), ..self }
    }

    /// The entry of the local P_Key table that GMPs use. By default it is that of 0xffff, or else
    /// of 0x7fff, or else 0.
    #[doc(alias = "umad_set_pkey")]
    pub fn pkey_index(self, index: impl Into<Option<u16>>) -> Self {
        Self { pkey_index: index.into().or(self.pkey_index), ..self }
    }
}
