//! Makes [`Options`](super::Options), its defaults, its flags and its keys in a view file from one list.

/// A `fixed` option has a default of its own. An `automatic` one is `None` until the scene or the lens decides. The
/// fields in `other` have no flag of their own name.
macro_rules! declare_options {
    (
        fixed { $($(#[doc = $doc:literal])+ #[arg($($arg:tt)*)] $name:ident as $key:ident: $type:ty = $default:expr,)+ }
        automatic {
            $($(#[doc = $auto_doc:literal])+ #[arg($($auto_arg:tt)*)] $(#[serde($($serde:tt)*)])? $auto:ident: $auto_type:ty,)+
        }
        other { $($(#[doc = $other_doc:literal])+ $other:ident: $other_type:ty,)+ }
    ) => {
        /// How to draw a picture. Start from [`Options::default`] and set fields. `None` takes the default that is
        /// described.
        #[derive(Clone, Debug, PartialEq)]
        #[non_exhaustive]
        pub struct Options {
            $($(#[doc = $doc])+ pub $name: $type,)+
            $($(#[doc = $auto_doc])+ pub $auto: Option<$auto_type>,)+
            $($(#[doc = $other_doc])+ pub $other: $other_type,)+
        }

        impl Default for Options {
            fn default() -> Self {
                Self { $($name: $default,)+ $($auto: None,)+ $($other: Default::default(),)+ }
            }
        }

        // The options that a command line or a view file gives. Not a doc comment, which clap would take for help.
        #[derive(clap::Args, serde::Serialize, serde::Deserialize)]
        #[serde(deny_unknown_fields)]
        pub(crate) struct Overrides {
            $($(#[doc = $doc])+ #[arg(long, $($arg)*)] pub $key: Option<$type>,)+
            $($(#[doc = $auto_doc])+ #[arg(long, $($auto_arg)*)] $(#[serde($($serde)*)])? pub $auto: Option<$auto_type>,)+
        }

        impl Overrides {
            pub(crate) fn of(options: &Options) -> Self {
                Self { $($key: Some(options.$name),)+ $($auto: options.$auto,)+ }
            }

            pub(crate) fn over(&self, base: Options) -> Options {
                Options { $($name: self.$key.unwrap_or(base.$name),)+ $($auto: self.$auto.or(base.$auto),)+ ..base }
            }
        }

        impl Options {
            /// The flag and the value of each fixed or automatic option that is not at its default.
            pub(crate) fn flags(&self) -> impl Iterator<Item = (String, String)> {
                let values = [
                    $((stringify!($key), (self.$name != $default).then(|| self.$name.to_string())),)+
                    $((stringify!($auto), self.$auto.map(|value| value.to_string())),)+
                ];
                values.into_iter().filter_map(|(key, value)| Some((format!("--{}", key.replace('_', "-")), value?)))
            }
        }
    };
}
pub(super) use declare_options;
