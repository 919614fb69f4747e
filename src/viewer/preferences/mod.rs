//! What the viewer keeps from one run to the next. None of it is an option of the picture.

mod file;
#[cfg(test)]
mod tests;
mod writer;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use glam::DVec3;
use serde::{Deserialize, Serialize};

pub(crate) use self::file::SettingsFile;

const MAX_RECENT: usize = 8;
const MAX_UPS: usize = 1000;

/// These names are the keys of the settings file.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Preferences {
    pub window: Placement,
    pub panel: PanelLayout,
    pub viewer: ViewerPreferences,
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
    /// In points, from when the window was last neither maximized nor full screen.
    pub size: Option<[u32; 2]>,
    pub maximized: bool,
    pub fullscreen: bool,
}

/// Which parts of the panel are shown.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct PanelLayout {
    pub hidden: bool,
    /// By its name, so that one of a later splatscope does no harm.
    #[serde(skip_serializing_if = "Option::is_none")]
    tab: Option<String>,
    /// Whether each section that the user has clicked is open, by its title.
    pub sections: BTreeMap<String, bool>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Tab {
    Render,
    Edit,
    Compare,
    Profile,
    Cameras,
    Path,
    Scene,
}

impl Tab {
    pub(super) const ALL: [Self; 7] =
        [Self::Render, Self::Edit, Self::Compare, Self::Profile, Self::Cameras, Self::Path, Self::Scene];

    pub(super) fn name(self) -> &'static str {
        ["Render", "Edit", "Compare", "Profile", "Cameras", "Path", "Scene"][self as usize]
    }
}

impl PanelLayout {
    pub(super) fn tab(&self) -> Tab {
        Tab::ALL.into_iter().find(|tab| self.tab.as_deref() == Some(tab.name())).unwrap_or(Tab::Render)
    }

    /// Brings a tab into view.
    pub(super) fn show(&mut self, tab: Tab) {
        (self.tab, self.hidden) = (Some(tab.name().into()), false);
    }

    pub(super) fn is_open(&self, section: &str) -> bool {
        self.sections.get(section).copied().unwrap_or(true)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct ViewerPreferences {
    /// Whether a scene is loaded again when its file changes.
    pub reload: bool,
    /// Whether to lower the detail and the resolution while the camera moves, if frames are slow.
    pub adaptive: bool,
}

impl Default for ViewerPreferences {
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
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Change {
    Window(Placement),
    Panel(PanelLayout),
    Viewer(ViewerPreferences),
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
            // JSON cannot hold a path that is not UTF-8.
            Change::Opened(path) | Change::Up(path, _) if path.to_str().is_none() => {}
            Change::Opened(path) => {
                self.recent.retain(|other| *other != path);
                self.recent.insert(0, path);
                self.recent.truncate(MAX_RECENT);
            }
            Change::ClearRecent => self.recent.clear(),
            Change::Up(file, up) => {
                self.up.retain(|other| other.file != file);
                self.up.splice(..0, up.map(|up| ChosenUp { file, direction: up.to_array() }));
                self.up.truncate(MAX_UPS);
            }
        }
    }

    /// The unit vector that was chosen for the file with this canonical path.
    pub(super) fn up_of(&self, file: &Path) -> Option<DVec3> {
        DVec3::from(self.up.iter().find(|up| up.file == file)?.direction).try_normalize()
    }
}
