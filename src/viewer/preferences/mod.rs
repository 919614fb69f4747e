//! What the viewer keeps from one run to the next. None of it is an option of the picture.

mod file;
mod keeper;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use glam::DVec3;
use serde::{Deserialize, Serialize};

pub(crate) use self::file::SettingsFile;
pub(super) use self::keeper::Keeper;

const MOST_RECENT: usize = 8;
const MOST_UPS: usize = 1000;

/// These names are the keys of the settings file.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Preferences {
    pub window: Placement,
    pub panel: Folds,
    pub viewer: Habits,
    /// The latest first, here and below.
    pub recent: Vec<PathBuf>,
    pub up: Vec<ChosenUp>,
    /// What a later splatscope has added, to be written back as it is.
    #[serde(flatten)]
    others: serde_json::Map<String, serde_json::Value>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Placement {
    /// In points, from when the window was last neither of the below.
    pub size: Option<[u32; 2]>,
    pub maximized: bool,
    pub fullscreen: bool,
}

/// How much of the panel is folded away.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Folds {
    pub hidden: bool,
    /// Whether each section that the user has clicked is open, by its title.
    pub sections: BTreeMap<String, bool>,
}

/// Those of the settings that are about the viewer.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Habits {
    pub reload: bool,
    pub adaptive: bool,
}

impl Default for Habits {
    fn default() -> Self {
        Self { reload: true, adaptive: true }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct ChosenUp {
    file: PathBuf,
    direction: [f64; 3],
}

/// A window saves what it has changed and nothing else, so that it undoes no other window's work.
#[derive(Clone, Debug)]
pub(super) enum Change {
    Window(Placement),
    Panel(Folds),
    Viewer(Habits),
    Opened(PathBuf),
    ClearRecent,
    /// `None` goes back to the file's own.
    Up(PathBuf, Option<DVec3>),
}

impl Preferences {
    pub(super) fn apply(&mut self, change: Change) {
        match change {
            Change::Window(window) => self.window = window,
            Change::Panel(panel) => self.panel = panel,
            Change::Viewer(viewer) => self.viewer = viewer,
            // JSON has no way to spell such a path.
            Change::Opened(path) | Change::Up(path, _) if path.to_str().is_none() => {}
            Change::Opened(path) => {
                self.recent.retain(|other| *other != path);
                self.recent.insert(0, path);
                self.recent.truncate(MOST_RECENT);
            }
            Change::ClearRecent => self.recent.clear(),
            Change::Up(file, up) => {
                self.up.retain(|other| other.file != file);
                self.up.splice(..0, up.map(|up| ChosenUp { file, direction: up.to_array() }));
                self.up.truncate(MOST_UPS);
            }
        }
    }

    /// The unit vector that was chosen for the file with this canonical path.
    pub(super) fn up_of(&self, file: &Path) -> Option<DVec3> {
        DVec3::from(self.up.iter().find(|up| up.file == file)?.direction).try_normalize()
    }
}
