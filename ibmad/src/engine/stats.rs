/// What a [`Client`](crate::Client) has done so far.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize), serde(default))]
#[non_exhaustive]
pub struct Stats {
    /// SMPs sent, retries included.
    pub smps: u64,
    /// Other MADs sent, retries included.
    pub gmps: u64,
    /// MADs sent again because the answer was late, busy or a redirection.
    pub retries: u64,
    /// Requests that were given up for lack of an answer.
    pub timeouts: u64,
    /// MADs that were dropped because they answer no open request.
    pub strays: u64,
}

/// As `120 SMPs and 48 other MADs sent, 0 retries, 0 timeouts, 0 strays`.
impl core::fmt::Display for Stats {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        let Self { smps, gmps, retries, timeouts, strays } = self;
        write!(f, "{smps} SMPs and {gmps} other MADs sent, ")?;
        write!(f, "{retries} retries, {timeouts} timeouts, {strays} strays")
    }
}
