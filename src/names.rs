//! Enums whose values have names on the command line and in files.

/// Gives an enum `ALL`, `name`, `Display` and `FromStr` from one list. `$what` is its name in an error.
macro_rules! named {
    ($type:ty, $what:literal, { $($variant:ident => $name:literal,)+ }) => {
        impl $type {
            /// Every value.
            pub const ALL: &[Self] = &[$(Self::$variant),+];

            /// The name on the command line.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)+
                }
            }
        }

        impl std::fmt::Display for $type {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.pad(self.name())
            }
        }

        impl std::str::FromStr for $type {
            type Err = $crate::Error;

            fn from_str(text: &str) -> $crate::Result<Self> {
                let usual = text.trim().to_ascii_lowercase().replace('_', "-").replace("colour", "color");
                Self::ALL.iter().copied().find(|value| value.name() == usual).ok_or_else(|| {
                    $crate::Error::Invalid(format!("{text:?} is not {}; use one of {}", $what, [$($name),+].join(", ")))
                })
            }
        }
    };
}
pub(crate) use named;
