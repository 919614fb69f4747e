//! Owns the state, the background tasks and the graphics. It needs no window.

mod camera;
mod clipboard;
mod dialogs;
mod export;
mod levels;
mod loading;
mod path;
mod photos;
mod tool_memory;
mod tools;
mod update;
mod views;

use std::io::Write;

use self::tool_memory::ToolMemory;
use super::background::{Background, Wake};
use super::commands::Effect;
use super::graphics::{Canvas, Graphics};
use super::launch::Launch;
use super::messages::Message;
use super::notices::Severity;
use super::open_scene::OpenScene;
use super::preferences::{Change, SettingsFile, Tab};
use super::recovery::Recovery;
use super::settings::Settings;
use super::state::{PhotoFolder, State};
use super::tasks::Tasks;
use super::watch::Watch;
use crate::{Gpu, io};

pub(super) struct Engine {
    state: State,
    /// What the command line asked for, and what a reset goes back to.
    first_settings: Settings,
    /// `None` from the loss of the GPU until there is another.
    graphics: Option<Graphics>,
    /// File watches for the first and the second scene.
    watches: [Option<Watch>; 2],
    /// Whether each of those has changed, and waits to be loaded again.
    changed: [bool; 2],
    photo_folder: Option<PhotoFolder>,
    /// Whether the surface in the middle of the view is being looked for.
    is_picking_center: bool,
    /// Whether an edit was made since the pointer was pressed. The rest of its drag is the same step.
    is_dragging_edit: bool,
    tool_memory: ToolMemory,
    /// The scene that a preview has replaced, which comes back if the load does not succeed.
    before_preview: Option<OpenScene>,
    tasks: Tasks,
    /// These two are `None` for a user without a configuration folder.
    preferences_writer: Option<Background<Change>>,
    recovery: Option<Recovery>,
    effects: Vec<Effect>,
    /// Whether the window is to close once its files are written.
    closing: bool,
}

impl Engine {
    /// An engine with no GPU and no scene.
    pub(super) fn new(settings_file: Option<SettingsFile>, wake: Wake) -> Self {
        let (tasks, preferences) =
            (Tasks::new(wake), settings_file.as_ref().map(SettingsFile::peek).unwrap_or_default());
        let send = tasks.sender();
        let warn = move |text: String| {
            // To the terminal too, since the window may be closing.
            writeln!(std::io::stderr(), "warning: {}", io::printable(&text)).ok();
            send(Message::SettingsWarning(text));
        };
        Self {
            state: State { preferences, ..State::default() },
            first_settings: Settings::default(),
            graphics: None,
            watches: Default::default(),
            changed: [false; 2],
            photo_folder: None,
            is_picking_center: false,
            is_dragging_edit: false,
            tool_memory: ToolMemory::default(),
            before_preview: None,
            recovery: settings_file.as_ref().map(|file| Recovery::new(file.recovery_folder(), tasks.sender())),
            preferences_writer: settings_file.map(|file| file.start_writer(warn)),
            tasks,
            effects: Vec::new(),
            closing: false,
        }
    }

    /// An engine that has started loading the first scene.
    pub(super) fn launch(gpu: &Gpu, launch: Launch, wake: Wake) -> Self {
        let mut engine = Self::new(launch.settings_file.clone(), wake);
        engine.first_settings.apply_view(launch.options.clone(), launch.range.clone());
        engine.first_settings.export.samples = launch.supersample;
        engine.state.settings = engine.first_settings.clone();
        engine.state.limits = launch.limits.clone();
        engine.use_gpu(gpu);
        engine.open_first(launch);
        engine
    }

    fn use_gpu(&mut self, gpu: &Gpu) {
        self.state.viewport.largest_side = gpu.device().limits().max_texture_dimension_2d;
        self.graphics = Some(Graphics::new(gpu, &self.tasks.wake, self.state.stats.fitted));
    }

    /// Releases a lost GPU.
    pub(super) fn drop_gpu(&mut self) {
        self.graphics = None;
    }

    pub(super) fn resume_on(&mut self, gpu: &Gpu) {
        self.use_gpu(gpu);
        self.state.notices.add(Severity::Warning, "The GPU was reset. Everything is as you left it.");
    }

    pub(super) fn state(&self) -> &State {
        &self.state
    }

    pub(super) fn canvas(&self) -> Option<&Canvas> {
        self.graphics.as_ref().map(|graphics| &graphics.canvas)
    }

    pub(super) fn tasks(&self) -> &Tasks {
        &self.tasks
    }

    pub(super) fn take_effects(&mut self) -> Vec<Effect> {
        std::mem::take(&mut self.effects)
    }

    pub(super) fn is_closed(&self) -> bool {
        self.closing && self.state.writing == 0
    }

    /// Whether a load, a save, a draw or a measurement has yet to end.
    pub(super) fn is_busy(&self) -> bool {
        self.state.writing > 0
            || self.is_picking_center
            || self.tool_memory.pending > 0
            || self.state.dialogs.submitted.is_some() && self.state.dialogs.confirmation.is_none()
            || self.state.dialogs.listing.as_ref().is_some_and(|listing| listing.entries.is_none())
            || self.state.loading.iter().any(Option::is_some)
            || self.state.scene.as_ref().is_some_and(|open| open.levels.building.is_some())
            || self.graphics.as_ref().is_some_and(Graphics::is_busy)
    }

    /// Applies the messages of the tasks and the GPU. Returns whether the window should be redrawn.
    pub(super) fn poll(&mut self) -> bool {
        let mut has_changed = false;
        while let Some(message) = self.tasks.next_message() {
            self.receive(message);
            has_changed = true;
        }
        for message in self.graphics.as_mut().map(|graphics| graphics.poll(&self.state)).unwrap_or_default() {
            self.receive(message);
            has_changed = true;
        }
        self.start_due_tasks();
        has_changed | self.reload_changed_files()
    }

    fn start_due_tasks(&mut self) {
        self.update_tools();
        self.update_recovery_file();
        self.update_levels();
        self.update_listing();
        self.update_pivot();
    }

    /// Brings the window's picture up to date with the frames and the state.
    pub(super) fn resolve(&mut self) {
        self.graphics.iter_mut().for_each(|graphics| graphics.resolve(&self.state));
    }

    /// Starts the draws and measurements that the state needs.
    pub(super) fn draw(&mut self) {
        self.follow_camera_with_photo();
        self.graphics.iter_mut().for_each(|graphics| graphics.draw(&self.state));
    }

    fn update_recovery_file(&mut self) {
        // A window that is only waiting for a save has not yet discarded anything.
        let is_discarded = self.is_closed();
        if let Some((recovery, open)) =
            self.recovery.as_mut().zip(self.state.scene.as_ref().filter(|open| !open.is_preview))
        {
            recovery.update(&open.document, is_discarded);
        }
    }

    fn show_tab(&mut self, tab: Tab) {
        let mut panel = self.state.preferences.panel.clone();
        panel.show(tab);
        self.change_preferences(Change::Panel(panel));
    }

    fn change_preferences(&mut self, change: Change) {
        self.state.preferences.apply(change.clone());
        self.preferences_writer.iter().for_each(|writer| writer.send(change.clone()));
    }
}

#[cfg(test)]
impl Engine {
    pub(super) fn state_mut(&mut self) -> &mut State {
        &mut self.state
    }

    pub(super) fn canvas_mut(&mut self) -> &mut Canvas {
        &mut self.graphics.as_mut().unwrap().canvas
    }

    pub(super) fn has_reload_waiting(&self) -> bool {
        self.changed[0]
    }
}
