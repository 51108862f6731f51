/// Defines a layout from a table with one row for each field:
///
/// ```text
/// /// What the field means.
/// getter, setter, CONSTANT: Type, bit offset, bit width, "C name", Style;
/// ```
///
/// Where the type has more bits than the field, write `setter?`: it then returns an error for a
/// value that does not fit. A header of the form `Name[size]: CLASS, id` makes it an attribute.
/// `"C name" * 16` makes a row of 16 numbered fields, read and written as an array.
/// Overruns, overlaps and types of the wrong size fail the build.
macro_rules! layout {
    (
        $(#[$meta:meta])*
        pub struct $name:ident[$size:expr] $(: $class:ident, $id:literal)? {$(
            $(#[$doc:meta])*
            $get:ident, $set:ident $(? $(@$checked:tt)?)?, $constant:ident: $type:ty,
            $offset:expr, $width:expr, $label:literal $(* $count:literal)?, $style:ident;
        )*}
    ) => {
        $(#[$meta])*
        #[derive(
            Clone, Copy, PartialEq, Eq, zerocopy::FromBytes, zerocopy::IntoBytes,
            zerocopy::Immutable, zerocopy::KnownLayout, zerocopy::Unaligned,
        )]
        #[repr(transparent)]
        pub struct $name([u8; $size]);

        impl $name {$(
            layout!(@getter [$($count)?] [$(#[$doc])*] $get $constant $type, $offset, $width, $label, $style);
            layout!(@setter $(checked $($checked)?)? [$($count)?] $get $set $constant $type, $offset, $width);
        )*}

        impl $crate::wire::Layout for $name {
            const NAME: &'static str = stringify!($name);
            const FIELDS: &'static [$crate::wire::Field<Self>] =
                &$crate::wire::Field::flatten::<{ 0 $(+ 1 $(* $count)?)* }>(&[
                    $(layout!(@fields [$($count)?] Self::$constant)),*
                ]);
        }

        const _: () = {
            $crate::wire::Field::assert_disjoint(<$name as $crate::wire::Layout>::FIELDS);
            $(layout!(@check $(checked $($checked)?)? [$type, $width, $label]);)*
        };

        $(impl $crate::wire::Attribute for $name {
            const CLASS: $crate::wire::Class = $crate::wire::Class::$class;
            const ID: u16 = $id;
        })?

        /// All zeros.
        impl Default for $name {
            fn default() -> Self {
                Self([0; $size])
            }
        }

        impl core::fmt::Debug for $name {
            fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
                $crate::wire::layout::debug(self, f)
            }
        }
    };

    (@fields [] $field:expr) => { &[$field] };
    (@fields [$count:literal] $fields:expr) => { &$fields };

    (
        @getter [] [$($doc:tt)*] $get:ident $constant:ident
        $type:ty, $offset:expr, $width:expr, $label:literal, $style:ident
    ) => {
        #[doc = concat!("The field behind [`Self::", stringify!($get), "`], named `", $label, "`.")]
        pub const $constant: $crate::wire::Field<Self> =
            $crate::wire::Field::row($label, $offset, $width, $crate::wire::style::Notation::$style);

        $($doc)*
        #[inline]
        pub fn $get(&self) -> $type {
            $crate::wire::bits::Bits::load(&self.0, $offset, $width)
        }
    };

    (
        @getter [$count:literal] [$($doc:tt)*] $get:ident $constant:ident
        $type:ty, $offset:expr, $width:expr, $label:literal, $style:ident
    ) => {
        #[doc = concat!("The fields behind [`Self::", stringify!($get), "`], named `", $label, "0` and so on.")]
        pub const $constant: [$crate::wire::Field<Self>; $count] =
            $crate::wire::Field::row($label, $offset, $width, $crate::wire::style::Notation::$style)
                .series(layout!(@names $label: 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15));

        $($doc)*
        #[inline]
        pub fn $get(&self) -> [$type; $count] {
            $crate::wire::bits::load_each(&self.0, $offset, $width)
        }
    };

    (@names $label:literal: $($index:literal)*) => { [$(concat!($label, $index)),*] };

    (@setter [] $get:ident $set:ident $constant:ident $type:ty, $offset:expr, $width:expr) => {
        #[doc = concat!("Sets [`Self::", stringify!($get), "`].")]
        #[inline]
        pub fn $set(&mut self, value: $type) {
            $crate::wire::bits::Bits::store(value, &mut self.0, $offset, $width);
        }
    };

    (@setter checked [] $get:ident $set:ident $constant:ident $type:ty, $offset:expr, $width:expr) => {
        #[doc = concat!("Sets [`Self::", stringify!($get), "`], if the value fits in ", stringify!($width), " bits.")]
        #[inline]
        pub fn $set(&mut self, value: $type) -> Result<(), $crate::wire::RangeError> {
            if !$crate::wire::bits::Bits::fits(&value, $width) {
                return Err(Self::$constant.out_of_range());
            }
            $crate::wire::bits::Bits::store(value, &mut self.0, $offset, $width);
            Ok(())
        }
    };

    (@setter [$count:literal] $get:ident $set:ident $constant:ident $type:ty, $offset:expr, $width:expr) => {
        #[doc = concat!("Sets [`Self::", stringify!($get), "`].")]
        #[inline]
        pub fn $set(&mut self, values: [$type; $count]) {
            $crate::wire::bits::store_each(values, &mut self.0, $offset, $width);
        }
    };

    (@setter checked [$count:literal] $get:ident $set:ident $constant:ident $type:ty, $offset:expr, $width:expr) => {
        #[doc = concat!("Sets [`Self::", stringify!($get), "`], if each value fits in ", stringify!($width), " bits.")]
        pub fn $set(&mut self, values: [$type; $count]) -> Result<(), $crate::wire::RangeError> {
            if let Some(index) = values.iter().position(|value| !$crate::wire::bits::Bits::fits(value, $width)) {
                return Err(Self::$constant[index].out_of_range());
            }
            $crate::wire::bits::store_each(values, &mut self.0, $offset, $width);
            Ok(())
        }
    };

    (@check [$type:ty, $width:expr, $label:literal]) => {
        assert!(
            <$type as $crate::wire::bits::Bits>::BITS == $width,
            concat!($label, ": the type needs the field's width, or the setter a `?`")
        )
    };

    (@check checked [$type:ty, $width:expr, $label:literal]) => {
        assert!(
            <$type as $crate::wire::bits::Bits>::BITS > $width
                && <$type as $crate::wire::bits::Bits>::BITS <= 64,
            concat!($label, ": a `?` needs a number type that is wider than the field")
        )
    };
}

/// Defines an open wire code: a newtype with named constants, which prints by name.
macro_rules! code {
    ($(#[$meta:meta])* pub struct $name:ident($raw:ty) {
        $($(#[$doc:meta])* $constant:ident = $code:literal, $text:literal;)*
    }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name($raw);

        impl $name {
            $($(#[$doc])* pub const $constant: Self = Self($code);)*

            /// Wraps a code, named or not.
            pub const fn new(code: $raw) -> Self {
                Self(code)
            }

            /// The code as it travels on the wire.
            pub const fn get(self) -> $raw {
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
                    None => write!(f, "{:#04x}", self.0),
                }
            }
        }

        impl core::fmt::Debug for $name {
            fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
                core::fmt::Display::fmt(self, f)
            }
        }
    };
}
