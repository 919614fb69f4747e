//! The settings file. What cannot be read is never written over.

use std::fs;
use std::io::ErrorKind;
use std::num::NonZeroU64;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use directories::ProjectDirs;
use serde::{Deserialize, Serialize};

use super::{Change, Preferences};
use crate::io;

const VERSION: NonZeroU64 = NonZeroU64::new(1).unwrap();

#[derive(Serialize, Deserialize)]
struct Versioned<T> {
    version: NonZeroU64,
    #[serde(flatten)]
    rest: T,
}

#[derive(Clone, Debug)]
pub(crate) struct SettingsFile(PathBuf);

/// Why a file cannot be used.
#[derive(Debug, thiserror::Error)]
enum Unusable {
    #[error("is damaged ({0})")]
    Damaged(#[from] serde_json::Error),
    #[error("is from a newer splatscope (it has version {0}, and this one reads up to {VERSION})")]
    Newer(NonZeroU64),
}

impl SettingsFile {
    /// The one in the platform's configuration folder. A user without a home has none.
    pub(crate) fn of_user() -> Option<Self> {
        ProjectDirs::from("", "", "splatscope").map(|folders| Self::within(folders.config_dir()))
    }

    pub(in crate::viewer) fn within(folder: &Path) -> Self {
        Self(folder.join("settings.json"))
    }

    pub(in crate::viewer) fn recovery_folder(&self) -> PathBuf {
        self.0.with_file_name("unsaved")
    }

    /// Gives the defaults on any error, which [`Self::update`] repairs and reports.
    pub(in crate::viewer) fn peek(&self) -> Preferences {
        self.read().ok().and_then(Result::ok).unwrap_or_default()
    }

    /// Makes the changes to what the file holds by now. `warn` is called if the file had to be moved aside.
    pub(super) fn update(&self, changes: &[Change], warn: impl FnOnce(String)) -> Result<()> {
        let (path, folder) = (self.0.display(), io::folder_of(&self.0));
        fs::create_dir_all(folder).with_context(|| folder.display().to_string())?;
        // One window writes at a time. Some network drives have no locks, but each write is still atomic.
        let _lock = io::open_lock_file(&self.0).and_then(|file| file.lock().map(|()| file));
        let before = match self.read().with_context(|| path.to_string())? {
            Ok(preferences) => preferences,
            Err(error) => {
                let aside =
                    self.move_aside(&error).with_context(|| format!("{path} {error}, and cannot be moved aside"))?;
                warn(format!("The settings file {error}. It is kept as {}, and the defaults apply.", aside.display()));
                Preferences::default()
            }
        };
        let mut rest = before.clone();
        changes.iter().for_each(|change| rest.apply(change.clone()));
        if rest != before {
            let text = serde_json::to_string_pretty(&Versioned { version: VERSION, rest })?;
            io::save(&self.0, |out| Ok(writeln!(out, "{text}")?))?;
        }
        Ok(())
    }

    fn read(&self) -> std::io::Result<Result<Preferences, Unusable>> {
        match fs::read(&self.0) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(Ok(Preferences::default())),
            bytes => Ok(parse(&bytes?)),
        }
    }

    fn move_aside(&self, error: &Unusable) -> crate::Result<PathBuf> {
        let kind = if let Unusable::Newer(_) = error { "newer" } else { "damaged" };
        io::save_under_new_name(
            |number| self.0.with_extension(format!("{kind}-{number}.json")),
            |aside| fs::rename(&self.0, aside).map_err(|cause| crate::Error::Invalid(cause.to_string())),
        )
    }
}

fn parse(bytes: &[u8]) -> Result<Preferences, Unusable> {
    let text = io::text::decode(bytes);
    // The version comes first, since another one may give the keys other meanings.
    match serde_json::from_str::<Versioned<()>>(&text)?.version {
        VERSION => Ok(serde_json::from_str::<Versioned<Preferences>>(&text)?.rest),
        newer => Err(Unusable::Newer(newer)),
    }
}
