//! The one envelope of all that is stored: is this file ours, and of which version?
//!
//! A stored object opens with the keys `format` and `version`. A release reads every version up to
//! its own, and refuses a later one by name, since its keys may mean something else.
//!
//! To add a stored form, implement [`Form`] for its type, and give its serde struct a [`Name`] and
//! a [`Version`] as the first two fields. They check themselves as they are read, also where the
//! object is part of another document. To add a version, raise [`Form::VERSION`], give each new key
//! a default, and pin a sample in `tests/data`.

use super::{FormatError, FormatErrorKind};

#[cfg(feature = "snapshot")]
pub(crate) use json::{MAX_STORED_SIZE, load_kept, parse, read, write};
#[cfg(feature = "serde")]
pub(crate) use keys::{Name, UnixMicros, Version};

/// A kind of stored object.
pub(crate) trait Form {
    /// The value of the key `format`.
    #[cfg(feature = "serde")]
    const NAME: &str;
    /// The version that this release writes. The first is 1.
    const VERSION: u32;
    /// What messages call it, as in "this is no whole observation".
    const NOUN: &str;
}

/// Refuses a version that this release does not know.
pub(crate) fn check_version<F: Form>(version: u32) -> Result<(), FormatError> {
    let noun = F::NOUN;
    if version == 0 {
        return Err(FormatError::invalid(format_args!(
            "the {noun} is damaged: there is no version 0"
        )));
    }
    if version > F::VERSION {
        let cause = format!("the {noun} is of version {version}; upgrade to read it");
        return Err(FormatError::new(FormatErrorKind::Unsupported, cause));
    }
    Ok(())
}

/// Refuses an object of another kind.
#[cfg(feature = "serde")]
pub(crate) fn check_name<F: Form>(name: &str) -> Result<(), FormatError> {
    if name == F::NAME {
        return Ok(());
    }
    Err(FormatError::invalid(format_args!("this is no {}, but `{name:.40}`", F::NOUN)))
}

#[cfg(feature = "serde")]
mod keys {
    use std::marker::PhantomData;
    use std::time::{Duration, SystemTime};

    use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

    use super::{Form, check_name, check_version};

    /// The value of `format`.
    pub(crate) struct Name<F>(PhantomData<F>);

    /// The value of `version`. It is written as the current one.
    pub(crate) struct Version<F>(PhantomData<F>);

    impl<F> Default for Name<F> {
        fn default() -> Self {
            Self(PhantomData)
        }
    }

    impl<F> Default for Version<F> {
        fn default() -> Self {
            Self(PhantomData)
        }
    }

    impl<F: Form> Serialize for Name<F> {
        fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
            F::NAME.serialize(serializer)
        }
    }

    impl<F: Form> Serialize for Version<F> {
        fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
            F::VERSION.serialize(serializer)
        }
    }

    impl<'de, F: Form> Deserialize<'de> for Name<F> {
        fn deserialize<D: Deserializer<'de>>(source: D) -> Result<Self, D::Error> {
            check_name::<F>(&String::deserialize(source)?).map_err(de::Error::custom)?;
            Ok(Self::default())
        }
    }

    impl<'de, F: Form> Deserialize<'de> for Version<F> {
        fn deserialize<D: Deserializer<'de>>(source: D) -> Result<Self, D::Error> {
            check_version::<F>(u32::deserialize(source)?).map_err(de::Error::custom)?;
            Ok(Self::default())
        }
    }

    /// A time, as microseconds since 1970.
    #[derive(Clone, Copy, Serialize, Deserialize)]
    pub(crate) struct UnixMicros(u64);

    impl UnixMicros {
        pub(crate) fn of(time: SystemTime) -> Self {
            let since = time.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default();
            Self(u64::try_from(since.as_micros()).unwrap_or(u64::MAX))
        }

        pub(crate) fn time(self) -> Result<SystemTime, &'static str> {
            let time = SystemTime::UNIX_EPOCH.checked_add(Duration::from_micros(self.0));
            time.ok_or("the time is out of range")
        }
    }
}

#[cfg(feature = "snapshot")]
mod json {
    use std::io::{self, BufReader, Read, Write};
    use std::path::Path;

    use serde::de::DeserializeOwned;
    use serde::{Deserialize, Serialize};

    use super::{Form, FormatError, FormatErrorKind, check_name, check_version};
    use crate::format::{MAX_FILE_SIZE, file, text};

    /// The most that is read of what we wrote ourselves. A look at 20,000 nodes, with all that can
    /// be read of them, has a tenth of it.
    pub(crate) const MAX_STORED_SIZE: u64 = 4 << 30;

    #[derive(Deserialize)]
    #[serde(expecting = "an object")]
    struct Envelope {
        format: Option<String>,
        version: Option<u32>,
    }

    /// Refuses what is no whole JSON of this form, in a version that can be read.
    fn check<F: Form>(text: &str) -> Result<(), FormatError> {
        let envelope = serde_json::from_str(text).map_err(|error| {
            FormatError::invalid(format_args!("this is no whole {}: {error}", F::NOUN))
        })?;
        let Envelope { format: Some(name), version: Some(version) } = envelope else {
            return Err(FormatError::invalid(format_args!("this JSON is no {}", F::NOUN)));
        };
        check_name::<F>(&name)?;
        check_version::<F>(version)
    }

    /// Reads a `T` that has the [`Name`](super::Name) and [`Version`](super::Version) of `F`.
    pub(crate) fn parse<'a, F: Form, T: Deserialize<'a>>(text: &'a str) -> Result<T, FormatError> {
        serde_json::from_str(text).or_else(|error| {
            // Another form or version explains any other fault, wherever its key stands.
            check::<F>(text)?;
            Err(FormatError::invalid(format_args!("the {} is damaged: {error}", F::NOUN)))
        })
    }

    /// As [`parse`], for what may be too large to hold as text.
    ///
    /// What opens as [`write`] wrote it is read as it comes. Anything else has been through an
    /// editor or another program, and is read as any text is.
    pub(crate) fn read<F: Form, T: DeserializeOwned>(
        source: &mut dyn Read,
    ) -> Result<T, FormatError> {
        let mut start = Vec::new();
        source.take(256).read_to_end(&mut start)?;
        let mut whole = start.as_slice().chain(source).take(MAX_STORED_SIZE + 1);
        let Some(version) = version_as_written::<F>(&start) else {
            return parse::<F, T>(&text::read(whole, MAX_FILE_SIZE)?);
        };
        check_version::<F>(version)?;
        let object = read_one::<F, T>(BufReader::with_capacity(64 << 10, &mut whole));
        file::check_size(MAX_STORED_SIZE + 1 - whole.limit(), MAX_STORED_SIZE)?;
        object
    }

    fn read_one<F: Form, T: DeserializeOwned>(source: impl Read) -> Result<T, FormatError> {
        let mut parser = serde_json::Deserializer::from_reader(source);
        let object = T::deserialize(&mut parser).map_err(stream_error::<F>)?;
        match parser.end() {
            Ok(()) => Ok(object),
            Err(error) if error.is_io() => Err(stream_error::<F>(error)),
            Err(error) => Err(FormatError::invalid(format_args!(
                "more follows the {}: keep only that",
                F::NOUN
            ))
            .at_line(error.line())),
        }
    }

    fn version_as_written<F: Form>(start: &[u8]) -> Option<u32> {
        let opening = format!(r#"{{"format":"{}","version":"#, F::NAME);
        let rest = String::from_utf8_lossy(start.strip_prefix(opening.as_bytes())?);
        rest.split_once(',')?.0.parse().ok()
    }

    fn stream_error<F: Form>(error: serde_json::Error) -> FormatError {
        if error.is_io() {
            return io::Error::from(error).into();
        }
        if error.is_data() {
            return FormatError::invalid(format_args!("the {} is damaged: {error}", F::NOUN));
        }
        FormatError::invalid(format_args!("this is no whole {}: {error}", F::NOUN))
    }

    /// Parses a file in which a program keeps its state. One that is not there yet has nothing to
    /// tell, and nor has an empty one, such as `mktemp` makes.
    pub(crate) fn load_kept<T>(
        path: &Path,
        max_size: u64,
        parse: impl FnOnce(&str) -> Result<T, FormatError>,
    ) -> Result<Option<T>, FormatError> {
        let loaded = text::load_with(path, max_size, |text| match text.trim() {
            "" => Ok(None),
            _ => parse(text).map(Some),
        });
        match loaded {
            Err(error) if error.kind() == FormatErrorKind::Io(io::ErrorKind::NotFound) => Ok(None),
            loaded => loaded,
        }
    }

    /// Writes an object as one line.
    pub(crate) fn write(object: &impl Serialize, mut out: impl Write) -> io::Result<()> {
        serde_json::to_writer(&mut out, object)?;
        writeln!(out)
    }
}
