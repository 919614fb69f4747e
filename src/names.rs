//! Enums whose values have names on the command line and in files.

/// Gives an enum `ALL`, `name`, `Display`, `FromStr` and serde's traits from one list. `$what` is its name in an error.
macro_rules! named {
    ($type:ty, $what:literal, { $($variant:ident => $name:literal,)+ }) => {
        #[allow(unreachable_pub, reason = "only some of these enums are public")]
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

        $crate::names::serde_as_text!($type);

        impl std::fmt::Display for $type {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.pad(self.name())
            }
        }

        impl std::str::FromStr for $type {
            type Err = $crate::Error;

            fn from_str(text: &str) -> $crate::Result<Self> {
                let normalized = text.trim().to_ascii_lowercase().replace('_', "-").replace("colour", "color");
                Self::ALL.iter().copied().find(|value| value.name() == normalized).ok_or_else(|| {
                    $crate::Error::Invalid(format!("{text:?} is not {}; use one of {}", $what, [$($name),+].join(", ")))
                })
            }
        }
    };
}
pub(crate) use named;

/// Stores a type as the text of its `Display` and `FromStr`.
macro_rules! serde_as_text {
    ($type:ty) => {
        impl serde::Serialize for $type {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
                serializer.collect_str(self)
            }
        }

        impl<'de> serde::Deserialize<'de> for $type {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> std::result::Result<Self, D::Error> {
                String::deserialize(deserializer)?.parse().map_err(serde::de::Error::custom)
            }
        }
    };
}
pub(crate) use serde_as_text;
