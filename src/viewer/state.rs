//! All that the user interface shows and edits. Nothing here needs a window or a GPU.

use std::collections::VecDeque;
use std::path::PathBuf;
use std::sync::Arc;

use glam::{DVec3, Vec2};

use super::navigation::Navigation;
use super::settings::Settings;
use crate::io::Progress;
use crate::{Camera, Difference, Heatmap, Order, Scene, View};

pub(super) struct State {
    pub settings: Settings,
    /// What the command line asked for, and what a reset goes back to.
    pub first_settings: Settings,
    pub scene: Option<OpenScene>,
    pub loading: Option<Loading>,
    pub figures: Figures,
    pub messages: Vec<Message>,
    pub adapter: String,
    /// The pointer's place while it is over the picture, from 0 to 1 across and down.
    pub cursor: Option<Vec2>,
    /// Whether a flickering comparison is on its second order.
    pub flickered: bool,
    /// Left by the user interface for the application to carry out.
    pub commands: Vec<Command>,
}

impl State {
    pub(super) fn new(settings: Settings, adapter: String) -> Self {
        Self {
            first_settings: settings.clone(),
            settings,
            scene: None,
            loading: None,
            figures: Figures::default(),
            messages: Vec::new(),
            adapter,
            cursor: None,
            flickered: false,
            commands: Vec::new(),
        }
    }

    /// Shows a message, in place of any earlier one with the same words.
    pub(super) fn say(&mut self, severity: Severity, text: impl ToString) {
        const MOST: usize = 6;
        let text = text.to_string();
        self.messages.retain(|message| message.text != text);
        self.messages.push(Message { severity, text, first_shown: None });
        self.messages.drain(..self.messages.len().saturating_sub(MOST));
    }

    /// Puts back every setting of the panel. The camera stays where it is.
    pub(super) fn reset(&mut self) {
        self.settings = self.first_settings.clone();
        if let Some(open) = &mut self.scene {
            open.navigation.set_lens(open.first_view.lens);
            open.navigation.set_distortion(open.first_view.distortion);
            open.navigation.set_fov(open.first_view.fov());
        }
    }
}

/// The scene in the window, and the user's place in it.
pub(super) struct OpenScene {
    pub name: String,
    pub splats: Arc<Scene>,
    pub cameras: Vec<Camera>,
    /// The dataset camera that was last chosen.
    pub camera_index: Option<usize>,
    pub navigation: Navigation,
    first_view: Camera,
}

impl OpenScene {
    pub(super) fn new(name: String, scene: Scene, cameras: Vec<Camera>, up: DVec3, first_view: Camera) -> Self {
        let navigation = Navigation::new(&first_view, up, scene.extent());
        let mut open = Self { name, splats: Arc::new(scene), cameras, camera_index: None, navigation, first_view };
        open.go_home();
        open
    }

    pub(super) fn go_home(&mut self) {
        let pose = |camera: &Camera| (camera.position, camera.world_from_camera);
        self.camera_index = self.cameras.iter().position(|camera| pose(camera) == pose(&self.first_view));
        self.navigation.go_to(&self.first_view);
    }

    /// Goes to the next dataset camera, or to the previous one, and round again after the last.
    pub(super) fn step_camera(&mut self, forwards: bool) {
        let count = self.cameras.len();
        let Some(last) = count.checked_sub(1) else { return };
        let index = match (self.camera_index, forwards) {
            (Some(index), true) => (index + 1) % count,
            (Some(index), false) => (index + last) % count,
            (None, true) => 0,
            (None, false) => last,
        };
        self.camera_index = Some(index);
        self.navigation.go_to(&self.cameras[index]);
    }
}

/// A scene on its way in. Dropping this cancels the load.
pub(super) struct Loading {
    pub path: PathBuf,
    pub progress: Arc<Progress>,
}

impl Drop for Loading {
    fn drop(&mut self) {
        self.progress.cancel();
    }
}

/// What is known of the picture on the screen, which trails the settings by a frame or a shader compile.
#[derive(Clone, Debug, Default)]
pub(super) struct Figures {
    /// One for each order drawn.
    pub sides: Vec<SideFigures>,
    pub difference: Option<Difference>,
    pub heatmap: Option<Heatmap>,
    /// With as many channels as its view has.
    pub value_at_cursor: Option<(View, [f64; 3])>,
    /// The latest [`Figures::HISTORY`] frame times, in milliseconds.
    pub frame_times: VecDeque<f64>,
    pub scene_bytes: u64,
    pub frame_bytes: u64,
    pub compiling: bool,
}

impl Figures {
    pub(super) const HISTORY: usize = 120;
}

#[derive(Clone, Debug)]
pub(super) struct SideFigures {
    pub order: Order,
    pub visible_splats: u64,
    pub tile_entries: u64,
    /// GPU time in milliseconds. Empty on an adapter without timestamps.
    pub stages: Vec<(&'static str, f64)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Severity {
    /// Goes away by itself.
    Note,
    Warning,
    Error,
}

#[derive(Clone, Debug)]
pub(super) struct Message {
    pub severity: Severity,
    pub text: String,
    /// On the user interface's clock, in seconds.
    pub first_shown: Option<f64>,
}

/// A request that needs the GPU, the window or another thread.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Command {
    Open(PathBuf),
    Browse,
    CancelLoad,
    /// Set the pivot on the surface seen here, from 0 to 1 across and down the picture.
    PickPivot(Vec2),
    FitHeatmap,
    SetHeatmap(Heatmap),
    Screenshot,
    ToggleFullscreen,
}
