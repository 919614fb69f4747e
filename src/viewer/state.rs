//! All that the interface shows and the GPU draws. Only the engine changes it.

use std::path::PathBuf;
use std::sync::Arc;

use super::background::Running;
use super::commands::{Command, Pointer};
use super::files::{FileAction, SaveKind};
use super::layout::{Fit, Layout, Viewport};
use super::measurements::{Requests, Results, Stats};
use super::notices::Notices;
use super::open_scene::OpenScene;
use super::preferences::{Preferences, Tab};
use super::prompt::{Listing, Prompt};
use super::settings::{Against, Settings};
use super::tools::Tools;
use crate::analysis::Photo;
use crate::camera_path::CameraPath;
use crate::detail::{Limits, Quality};
use crate::document::Work;
use crate::io::{Conversion, OutputFormat, Progress};
use crate::render::ResolveSettings;
use crate::view_file::{CompareMode, SavedComparison, ViewFile};
use crate::{Camera, Heatmap, IndexSet, Options, Order, View};

/// The indices of the scene in the window, and of the one that it is compared with.
pub(super) const FIRST: usize = 0;
pub(super) const SECOND: usize = 1;

#[derive(Default)]
pub(super) struct State {
    pub settings: Settings,
    pub tools: Tools,
    /// As they were saved, with this window's changes.
    pub preferences: Preferences,
    pub limits: Limits,
    pub scene: Option<OpenScene>,
    pub second_scene: Option<OpenScene>,
    /// What is to replace each of those two.
    pub loading: [Option<Loading>; 2],
    pub photo: Option<OpenPhoto>,
    pub requests: Requests,
    pub results: Results,
    pub stats: Stats,
    pub notices: Notices,
    pub dialogs: Dialogs,
    /// How many files and tables are being written.
    pub writing: usize,
    /// The export of a video, which is one of those.
    pub video: Option<Running>,
    pub viewport: Viewport,
    pub pointer: Pointer,
}

impl State {
    /// The options of each order to draw, with the hidden splats.
    pub(super) fn sides(&self) -> Vec<Options> {
        let with_edits = |mut options: Options| {
            let Some(open) = &self.scene else { return options };
            options.budget.take_if(|_| open.levels.source.is_none());
            open.document.options(&options)
        };
        self.settings.sides().into_iter().map(with_edits).collect()
    }

    /// What the picture is compared with, if that is loaded.
    pub(super) fn against(&self) -> Option<Against> {
        self.settings.against().filter(|against| match against {
            Against::Order | Against::Sort => true,
            Against::Scene => self.second_scene.is_some(),
            Against::Photo => self.photo.is_some(),
        })
    }

    pub(super) fn layout(&self) -> Option<Layout> {
        let open = self.scene.as_ref()?;
        let side_by_side = self.against().is_some() && self.settings.comparison.mode == CompareMode::SideBySide;
        let camera = open.navigation.camera();
        let (camera, fit) = match (&self.photo, self.against()) {
            (Some(OpenPhoto { photo, .. }), Some(Against::Photo)) => {
                (&photo.fit(camera).unwrap_or_else(|_| camera.with_size(photo.size())), Fit::Pixels)
            }
            _ => (camera, open.fit()),
        };
        Some(Layout::new(camera, fit, self.settings.render_scale, side_by_side, self.viewport))
    }

    /// Whether the picture is in motion and not being measured.
    pub(super) fn may_lower_quality(&self) -> bool {
        let is_moving = self.scene.as_ref().is_some_and(OpenScene::is_moving);
        // A drag has pauses, in which a full frame would only delay its next step.
        let is_paused = self.pointer.is_down && self.stats.quality != Quality::FULL;
        let is_measured = self.against().is_some() || !matches!(self.settings.options.view, View::Color | View::Level);
        self.preferences.viewer.adaptive && (is_moving || is_paused) && !is_measured
    }

    /// The range that the user set for this view, or else the fitted one.
    pub(super) fn heatmap_of(&self, view: View) -> Option<Heatmap> {
        [self.settings.range, self.stats.fitted].into_iter().flatten().find(|heatmap| heatmap.view == view)
    }

    /// The heatmap on the screen.
    pub(super) fn heatmap(&self) -> Option<Heatmap> {
        self.heatmap_of(self.stats.fitted?.view)
    }

    /// How frames of this view become the window's picture.
    pub(super) fn look(&self, view: View) -> ResolveSettings {
        let comparison = &self.settings.comparison;
        let flickers = comparison.mode == CompareMode::Flicker;
        let wipe = if flickers { f32::from(!comparison.flicker_shows_second) } else { comparison.wipe };
        let mix = comparison.mode.mix(wipe, comparison.gain);
        ResolveSettings { mix, heatmap: self.heatmap_of(view).map(|heatmap| (heatmap, self.settings.heatmap_opacity)) }
    }

    /// The names of the two pictures on the screen, not of ones still to come.
    pub(super) fn side_names(&self) -> Option<[String; 2]> {
        self.names_of(self.stats.against, &Vec::from_iter(self.stats.sides.iter().map(|side| side.order)))
    }

    /// The names of two compared pictures, given the order of each that is drawn.
    pub(super) fn names_of(&self, against: Against, orders: &[Order]) -> Option<[String; 2]> {
        let open = self.scene.as_ref()?;
        // The other picture has them all, which lowers the figures.
        let own = match open.document.hidden().len() {
            0 => open.name.clone(),
            hidden => format!("{} ({} hidden)", open.name, indicatif::HumanCount(hidden as u64)),
        };
        match (against, orders) {
            (Against::Order, [first, second]) => Some([first, second].map(Order::to_string)),
            (Against::Sort, [order, _]) => Some([order.to_string(), "sorted a frame earlier".into()]),
            (Against::Scene, [_, _]) => Some([own, self.second_scene.as_ref()?.name.clone()]),
            (Against::Photo, [_]) => Some([own, self.photo.as_ref()?.name.clone()]),
            _ => None,
        }
    }

    /// The camera whose picture is measured: the frozen one, or else that of the picture on the screen.
    pub(super) fn inspected_camera(&self) -> Option<Camera> {
        self.scene.as_ref()?.frozen().cloned().or_else(|| Some(self.layout()?.camera))
    }

    /// Tile lists and savings are measured only while the panel shows them.
    pub(super) fn shows_cost(&self) -> bool {
        !self.preferences.panel.hidden && self.preferences.panel.tab() == Tab::Profile
    }

    /// The cost of the edits is measured only while the panel shows their tools.
    pub(super) fn shows_editing(&self) -> bool {
        !self.preferences.panel.hidden && self.preferences.panel.tab() == Tab::Edit
    }

    /// The selection, unless a tint would change a picture that is being measured.
    pub(super) fn tinted(&self) -> Option<Arc<IndexSet>> {
        let is_measured =
            self.requests.inspected.is_some() || self.against().is_some() || self.settings.options.view != View::Color;
        self.scene.as_ref().map(|open| Arc::clone(open.document.selected())).filter(|it| !is_measured && !it.is_empty())
    }

    /// The format that the dialog is to measure before the scene is saved.
    pub(super) fn tried_format(&self) -> Option<OutputFormat> {
        let is_saving = self.dialogs.prompt.as_ref().is_some_and(|it| it.action == FileAction::Save(SaveKind::Scene));
        (is_saving && self.settings.publishing.measures).then_some(self.settings.publishing.format)
    }

    /// How the scene is saved in this format. The window itself asks before it replaces a file.
    pub(super) fn conversion(
        &self,
        OpenScene { source, document, .. }: &OpenScene,
        format: OutputFormat,
    ) -> Conversion {
        let encoding = self.settings.publishing.encoding_for(format);
        Conversion { loading: source.loading(), edits: document.edits(), encoding, overwrite: true }
    }

    pub(super) fn path(&self) -> Option<&Arc<CameraPath>> {
        self.scene.as_ref()?.document.path()
    }

    pub(super) fn unsaved(&self) -> Work {
        self.scene.as_ref().map(|open| open.document.unsaved()).unwrap_or_default()
    }
}

#[derive(Default)]
pub(super) struct Dialogs {
    pub confirmation: Option<Confirmation>,
    pub prompt: Option<Prompt>,
    pub listing: Option<Listing>,
    /// The prompt whose file is being opened or saved. It comes back if that fails.
    pub submitted: Option<Prompt>,
    /// Whether the last file dialog returned no path: the user cancelled it, or the desktop has none.
    pub browse_was_empty: bool,
}

impl Dialogs {
    pub(super) fn is_modal(&self) -> bool {
        self.confirmation.is_some() || self.prompt.is_some()
    }
}

/// A command that would replace a file or discard edits, and waits for confirmation.
pub(super) struct Confirmation {
    pub text: String,
    pub command: Command,
}

/// The photo that the picture is compared with.
pub(super) struct OpenPhoto {
    pub file: PathBuf,
    pub name: String,
    pub photo: Arc<Photo>,
}

/// A folder of photos that are named after the dataset's cameras.
#[derive(Clone, PartialEq)]
pub(super) struct PhotoFolder {
    pub path: PathBuf,
    /// The camera whose photo was last looked for.
    pub camera: usize,
}

/// A scene that is being read. Dropping this cancels the load.
pub(super) struct Loading {
    pub path: PathBuf,
    pub progress: Arc<Progress>,
    pub reason: LoadReason,
    /// The unsaved edits that the user agreed to discard for it.
    pub discarded: Work,
}

impl Drop for Loading {
    fn drop(&mut self) {
        self.progress.cancel();
    }
}

#[derive(Clone)]
pub(super) enum LoadReason {
    /// With what the command line asks for, once the scene is there.
    Launch {
        keeps_size: bool,
        hidden: Option<Arc<IndexSet>>,
        comparison: Option<SavedComparison>,
    },
    Open,
    /// For this view file, which names the scene.
    View(PathBuf, Box<ViewFile>),
    /// At this level of detail.
    Reload(Option<u32>),
    OpenSecond,
    ReloadSecond,
}
