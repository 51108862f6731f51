/// Defines an open one-byte code: its constants, names, `Display`, `FromStr` and serde form.
macro_rules! code {
    ($(#[$meta:meta])* $name:ident, $what:literal {
        $($(#[$doc:meta])* $constant:ident = $code:literal, $text:literal;)*
    }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, PartialEq, Eq, Hash)]
        pub struct $name(u8);

        impl $name {
            $($(#[$doc])* pub const $constant: Self = Self($code);)*

            /// Wraps a code, named or not.
            pub const fn new(code: u8) -> Self {
                Self(code)
            }

            /// The code as it travels on the wire.
            pub const fn get(self) -> u8 {
                self.0
            }

            /// The name of the code, if it has one.
            pub const fn name(self) -> Option<&'static str> {
                match self.0 {
                    $($code => Some($text),)*
                    _ => None,
                }
            }
        }

        impl core::fmt::Display for $name {
            fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
                match self.name() {
                    Some(name) => f.pad(name),
                    None => self.0.fmt(f),
                }
            }
        }

        /// Takes a name in any letter case, or a code.
        impl core::str::FromStr for $name {
            type Err = $crate::types::ParseError;

            fn from_str(text: &str) -> Result<Self, Self::Err> {
                let text = text.trim();
                $(if text.eq_ignore_ascii_case($text) {
                    return Ok(Self::$constant);
                })*
                text.parse().map(Self).map_err(|_| $crate::types::ParseError::expected($what))
            }
        }

        debug_as_display!($name);
        serde_as_text!($name);
    };
}

macro_rules! debug_as_display {
    ($name:ty) => {
        impl core::fmt::Debug for $name {
            fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
                core::fmt::Display::fmt(self, f)
            }
        }
    };
}

/// Serializes through `Display` and `FromStr`.
macro_rules! serde_as_text {
    ($name:ty) => {
        #[cfg(feature = "serde")]
        impl serde::Serialize for $name {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.collect_str(self)
            }
        }

        #[cfg(feature = "serde")]
        impl<'de> serde::Deserialize<'de> for $name {
            fn deserialize<D: serde::Deserializer<'de>>(source: D) -> Result<Self, D::Error> {
                source.deserialize_str($crate::types::parse::FromText(core::marker::PhantomData))
            }
        }
    };
}
