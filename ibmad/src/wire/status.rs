use core::fmt;

/// The status of a reply.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
#[doc(alias = "umad_common_mad_status_str")]
pub struct Status(u16);

impl Status {
    /// Success.
    pub const OK: Self = Self(0);
    /// The agent did nothing; ask again later.
    pub const BUSY: Self = Self(0x0001);
    /// Ask at the address in the reply's ClassPortInfo.
    pub const REDIRECT: Self = Self(0x0002);
    /// The agent does not speak this class or version.
    pub const BAD_VERSION: Self = Self(0x0004);
    /// The agent does not know the method.
    pub const UNSUPPORTED_METHOD: Self = Self(0x0008);
    /// The agent does not know the attribute, or not with this method.
    pub const UNSUPPORTED_ATTRIBUTE: Self = Self(0x000c);
    /// The modifier or a field has a value that the agent refuses.
    pub const INVALID_VALUE: Self = Self(0x001c);

    /// Wraps a status.
    pub const fn new(status: u16) -> Self {
        Self(status)
    }

    /// The status as it travels on the wire.
    pub const fn get(self) -> u16 {
        self.0
    }

    /// Whether the busy bit is set.
    pub const fn is_busy(self) -> bool {
        self.0 & Self::BUSY.0 != 0
    }

    /// Whether the redirect bit is set.
    pub const fn is_redirect(self) -> bool {
        self.0 & Self::REDIRECT.0 != 0
    }

    /// Whether the agent lacks the class, the method or the attribute.
    pub const fn is_unsupported(self) -> bool {
        matches!(
            self.invalid_field(),
            Self::BAD_VERSION | Self::UNSUPPORTED_METHOD | Self::UNSUPPORTED_ATTRIBUTE
        )
    }

    /// The upper byte, whose meaning depends on the class.
    pub const fn class_specific(self) -> u8 {
        (self.0 >> 8) as u8
    }

    const fn invalid_field(self) -> Self {
        Self(self.0 & 0x001c)
    }
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let meaning = match self.invalid_field() {
            Self::BAD_VERSION => " (unsupported class or version)",
            Self::UNSUPPORTED_METHOD => " (unsupported method)",
            Self::UNSUPPORTED_ATTRIBUTE => " (unsupported attribute)",
            Self::INVALID_VALUE => " (invalid value)",
            _ if self.is_busy() => " (busy)",
            _ if self.is_redirect() => " (redirected)",
            _ => "",
        };
        write!(f, "{:#06x}{meaning}", self.0)
    }
}

impl fmt::Debug for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
