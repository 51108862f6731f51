//! Keys that differ from port to port.

use std::fmt;

use crate::transport::LocalPort;
use crate::wire::{Address, Key};

/// Which of a port's keys a request needs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum KeyKind {
    /// The M_Key, which SMPs carry.
    Management,
    /// The VS_Key of NVIDIA's vendor class, in which registers are read.
    Vendor,
    /// The CC_Key of congestion control.
    Congestion,
}

impl fmt::Display for KeyKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Management => "M_Key",
            Self::Vendor => "VS_Key",
            Self::Congestion => "CC_Key",
        })
    }
}

/// Gives the key of each destination, on a fabric where every port has its own.
///
/// A port counts a wrong key as a violation and starts its lease. If no manager answers before
/// that ends, the port drops its protection. So the client never guesses: where a source that
/// [`covers`](Self::covers) a kind of key has none for the destination, the request is not sent,
/// and fails with [`NoKey`](crate::ErrorKind::NoKey).
///
/// `ibnetdisc::format::KeyFolder` is a source that reads OpenSM's files.
///
/// ```
/// use std::collections::HashMap;
///
/// use ibmad::transport::LocalPort;
/// use ibmad::types::Lid;
/// use ibmad::wire::{Address, Key};
/// use ibmad::{Config, KeyKind, KeySource};
///
/// struct ByLid(HashMap<Lid, Key>);
///
/// impl KeySource for ByLid {
///     fn covers(&self, kind: KeyKind) -> bool {
///         kind == KeyKind::Management
///     }
///
///     fn key(&self, _: KeyKind, to: &Address, _: &LocalPort) -> Option<Key> {
///         // A route ends at another port than the LID that it starts from.
///         if to.route().is_some() { None } else { self.0.get(&to.lid()?).copied() }
///     }
/// }
///
/// let config = Config::new().keys(ByLid(HashMap::from([(Lid::new(5), Key::new(0x5ec))])));
/// ```
pub trait KeySource: Send + Sync {
    /// Whether this source is the one to ask for keys of this kind. Otherwise the client uses the
    /// one key of its [`Config`](crate::Config).
    fn covers(&self, kind: KeyKind) -> bool;

    /// The key of the port that `to` leads to from `local`. It is asked for each request.
    fn key(&self, kind: KeyKind, to: &Address, local: &LocalPort) -> Option<Key>;

    /// Called as each operation begins, for a source whose keys can change.
    fn refresh(&self) {}
}

/// Says nothing of the source, which holds keys.
impl fmt::Debug for dyn KeySource {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("KeySource(..)")
    }
}
