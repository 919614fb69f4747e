//! The library's one error type.

use std::path::PathBuf;

/// A result whose error is [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why something could not be done. Each message gives the cause and, where there is one, a remedy.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A camera, option or argument is out of range or inconsistent.
    #[error("{0}")]
    Invalid(String),
    /// A file could not be read, understood or written.
    #[error("{}: {cause}", path.display())]
    #[non_exhaustive]
    File {
        /// The file that caused the error.
        path: PathBuf,
        /// What is wrong with it.
        cause: String,
    },
    /// There is no usable GPU, or it failed.
    #[error("{0}")]
    Gpu(String),
    /// The GPU has too little free memory. Smaller work may still succeed.
    #[error("{0}")]
    OutOfMemory(String),
    /// The GPU was reset or removed. Nothing that was made with it works any more: open a new [`Gpu`](crate::Gpu).
    #[error("the GPU was reset or removed: {0}")]
    DeviceLost(String),
    /// The work exceeds a limit of this GPU.
    #[error("{0}")]
    TooLarge(String),
    /// The caller cancelled the work.
    #[error("cancelled")]
    Cancelled,
}

/// Returns [`Error::Invalid`] with a formatted message unless the condition holds.
macro_rules! require {
    ($condition:expr, $($message:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            return Err($crate::Error::Invalid(format!($($message)+)));
        }
    };
}
pub(crate) use require;
