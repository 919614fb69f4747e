//! All that the user interface shows and edits. Nothing here needs a window or a GPU.

use std::collections::VecDeque;
use std::path::PathBuf;
use std::sync::Arc;

use glam::Vec2;

use super::commands::{Command, Export, Prompt, Purpose, Question};
use super::layout::{Framing, Layout, Room};
use super::open_scene::OpenScene;
use super::pace::Resolution;
use super::preferences::Preferences;
use super::settings::{Against, CompareMode, Settings};
use super::studies::{Focus, Studies, Subject};
use crate::analysis::Photo;
use crate::io::{self, Progress};
use crate::render::Mix;
use crate::{Camera, Difference, Heatmap, Options, Order, Result, View};

pub(super) struct State {
    pub settings: Settings,
    /// What the command line asked for, and what a reset goes back to.
    pub first_settings: Settings,
    /// As they were saved, with this window's changes.
    pub preferences: Preferences,
    pub scene: Option<OpenScene>,
    /// The one that it is compared with.
    pub second_scene: Option<OpenScene>,
    /// What is to take the place of each of those two.
    pub loading: [Option<Loading>; 2],
    pub photo: Option<OpenPhoto>,
    pub figures: Figures,
    pub studies: Studies,
    pub messages: Vec<Message>,
    pub prompt: Option<Prompt>,
    /// The last prompt for a file to open, so that a mistyped path need not be typed again.
    pub answered: Option<Prompt>,
    /// The same whether the user cancelled the last file dialog, or the desktop has none.
    pub dialog_gave_nothing: bool,
    pub question: Option<Question>,
    pub export: Export,
    /// How many files are being written.
    pub writing: usize,
    pub adapter: String,
    pub subgroups_failed: bool,
    /// winit does not report a dropped file on Wayland.
    pub takes_drops: bool,
    pub room: Room,
    /// The pointer's place while it is over the picture, from 0 to 1 across and down.
    pub cursor: Option<Vec2>,
    /// Whether a button of the pointer is held. Measurements wait for its release.
    pub dragging: bool,
    /// Whether a flickering comparison is on its second picture.
    pub flickered: bool,
    /// Left by the user interface for the application to carry out.
    pub commands: Vec<Command>,
    /// Left for the user interface to put on the clipboard.
    pub copied: Option<String>,
    /// Left for it to put the caret in the path field.
    pub wants_path: bool,
    /// Left for it to mark the pivot for a moment.
    pub pivot_moved: bool,
}

impl State {
    pub(super) fn new(settings: Settings) -> Self {
        Self {
            first_settings: settings.clone(),
            settings,
            preferences: Preferences::default(),
            scene: None,
            loading: [None, None],
            second_scene: None,
            photo: None,
            figures: Figures::default(),
            studies: Studies::default(),
            messages: Vec::new(),
            prompt: None,
            answered: None,
            question: None,
            export: Export::default(),
            writing: 0,
            adapter: String::new(),
            subgroups_failed: false,
            takes_drops: true,
            room: Room::default(),
            cursor: None,
            dragging: false,
            flickered: false,
            commands: Vec::new(),
            copied: None,
            wants_path: false,
            dialog_gave_nothing: false,
            pivot_moved: false,
        }
    }

    /// The options of each order to draw, with the hidden splats.
    pub(super) fn sides(&self) -> Vec<Options> {
        let hidden = self.scene.as_ref().and_then(|open| open.hiding.hidden());
        self.settings.sides().into_iter().map(|options| Options { hidden: hidden.cloned(), ..options }).collect()
    }

    /// What the picture is compared with, if that is at hand.
    pub(super) fn against(&self) -> Option<Against> {
        self.settings.against().filter(|against| match against {
            Against::Order => true,
            Against::Scene => self.second_scene.is_some(),
            Against::Photo => self.photo.is_some(),
        })
    }

    pub(super) fn layout(&self) -> Option<Layout> {
        let open = self.scene.as_ref()?;
        let side_by_side = self.against().is_some() && self.settings.comparison.mode == CompareMode::SideBySide;
        let camera = open.navigation.camera();
        let (camera, framing) = match (&self.photo, self.against()) {
            (Some(OpenPhoto { photo, .. }), Some(Against::Photo)) => {
                (&photo.fit(camera).unwrap_or_else(|_| camera.with_size(photo.size())), Framing::Pixels)
            }
            _ => (camera, open.framing()),
        };
        Some(Layout::new(camera, framing, self.settings.render_scale, side_by_side, self.room))
    }

    /// Whether the picture is only being looked at, in motion, so that it need not have every pixel.
    pub(super) fn may_be_coarse(&self) -> bool {
        let is_moving = self.scene.as_ref().is_some_and(|open| open.navigation.is_moving());
        // A drag has pauses, in which a full frame would only hold up its next step.
        let is_paused = self.dragging && self.figures.resolution != Resolution::FULL;
        let is_measured = self.against().is_some() || self.settings.options.view != View::Color;
        self.settings.adaptive && (is_moving || is_paused) && !is_measured
    }

    pub(super) fn mix(&self) -> Mix {
        let comparison = &self.settings.comparison;
        match comparison.mode {
            CompareMode::Wipe => Mix::Split(comparison.wipe),
            CompareMode::Flicker => Mix::Split(if self.flickered { 0.0 } else { 1.0 }),
            CompareMode::Difference => Mix::Difference(comparison.gain),
            CompareMode::SideBySide => Mix::Beside,
        }
    }

    /// The names of the two pictures on the screen, not of ones still to come.
    pub(super) fn side_names(&self) -> Option<[String; 2]> {
        self.names_of(self.figures.against, &Vec::from_iter(self.figures.sides.iter().map(|side| side.order)))
    }

    /// The names of two compared pictures, given the order of each that is drawn.
    pub(super) fn names_of(&self, against: Against, orders: &[Order]) -> Option<[String; 2]> {
        match (against, orders) {
            (Against::Order, [first, second]) => Some([first, second].map(Order::to_string)),
            (Against::Scene, [_, _]) => {
                Some([self.scene.as_ref()?.name.clone(), self.second_scene.as_ref()?.name.clone()])
            }
            (Against::Photo, [first]) => Some([first.to_string(), self.photo.as_ref()?.name.clone()]),
            _ => None,
        }
    }

    /// The camera whose picture is measured: the frozen one, or else that of the picture on the screen.
    pub(super) fn studied_camera(&self) -> Option<Camera> {
        self.scene.as_ref()?.frozen().cloned().or_else(|| Some(self.layout()?.camera))
    }

    pub(super) fn study(&mut self, subject: Subject) {
        self.studies.focus = self.studied_camera().map(|camera| Focus { camera, subject });
    }

    /// Shows a message, in place of any earlier one with the same words.
    pub(super) fn say(&mut self, severity: Severity, text: impl ToString) {
        const MOST: usize = 6;
        let text = io::printable(&text.to_string());
        self.messages.retain(|message| message.text != text);
        self.messages.push(Message { severity, text, first_shown: None, outlasts_scene: false });
        self.messages.drain(..self.messages.len().saturating_sub(MOST));
    }

    /// Shows an error as a message.
    pub(super) fn report<T>(&mut self, result: Result<T>) -> Option<T> {
        result.map_err(|error| self.say(Severity::Error, error)).ok()
    }

    /// Asks the user for a path.
    pub(super) fn prompt_for(&mut self, purpose: Purpose) {
        let earlier = self.answered.clone().filter(|prompt| prompt.purpose == purpose);
        self.prompt = self.scene.as_ref().map(|open| earlier.unwrap_or_else(|| Prompt::new(purpose, &open.name)));
    }

    pub(super) fn prompt_to_save_hiding(&mut self) {
        if let Some(output) = self.scene.as_ref().map(OpenScene::hiding_output) {
            self.prompt_for(Purpose::Save(output));
        }
    }

    /// Freezes the camera and steps outside, or steps back in.
    pub(super) fn toggle_freeze(&mut self) {
        match (self.layout(), &mut self.scene) {
            (_, Some(open)) if open.frozen().is_some() => open.thaw(),
            (Some(layout), Some(open)) => open.freeze(layout.camera),
            _ => {}
        }
    }

    /// Puts back every setting of the panel. The camera stays where it is.
    pub(super) fn reset(&mut self) {
        self.settings = self.first_settings.clone();
        if let Some(open) = &mut self.scene {
            open.reset_lens();
        }
    }
}

/// The photo that the picture is compared with.
pub(super) struct OpenPhoto {
    pub name: String,
    pub photo: Arc<Photo>,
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
    /// One for each picture drawn.
    pub sides: Vec<SideFigures>,
    /// What the second picture is, if there is one.
    pub against: Against,
    pub difference: Option<Difference>,
    pub heatmap: Option<Heatmap>,
    /// With as many channels as its view has.
    pub value_at_cursor: Option<(View, [f64; 3])>,
    /// The latest [`Figures::HISTORY`] frame times in milliseconds, each with its frame's resolution.
    pub frame_times: VecDeque<(f64, Resolution)>,
    pub scene_bytes: u64,
    pub frame_bytes: u64,
    pub compiling: bool,
    pub resolution: Resolution,
    /// How far the next picture has come, if it is slow.
    pub progress: Option<f32>,
}

impl Figures {
    pub(super) const HISTORY: usize = 120;
}

#[derive(Clone, Debug)]
pub(super) struct SideFigures {
    pub order: Order,
    /// A splat counts in each of the `bands` that it reaches.
    pub visible_splats: u64,
    pub bands: usize,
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
    /// Whether it stays when another scene is opened.
    pub outlasts_scene: bool,
}
