//! Carries out commands. It needs no window.

mod errands;
mod loading;
mod photos;
mod remembering;
mod saving;
mod views;
mod watch;

use std::path::PathBuf;
use std::sync::Arc;

use glam::Vec2;

use self::errands::Errands;
use self::photos::Album;
use self::saving::Writers;
use self::watch::Watch;
use super::commands::{Command, Input, Loss, Purpose, Question};
use super::graphics::{Canvas, Graphics};
use super::preferences::{Change, Habits, Keeper};
use super::recovery::Recovery;
use super::settings::{Against, Settings, suited};
use super::state::{Severity, State};
use super::{Launch, Wake};
use crate::{Gpu, reference};

pub(super) struct Engine {
    pub state: State,
    /// `None` from the loss of the GPU until there is another.
    pub graphics: Option<Graphics>,
    /// On the files of the first scene, and of the second.
    watches: [Option<Watch>; 2],
    /// Whether each of those has changed, and waits its turn to be loaded again.
    changed: [bool; 2],
    album: Option<Album>,
    errands: Errands,
    writers: Writers,
    keeper: Keeper,
    recovery: Recovery,
    /// Whether the window is to close once its files are written.
    closing: bool,
}

impl Engine {
    /// Starts loading the first scene.
    pub(super) fn new(gpu: &Gpu, launch: Launch, wake: Wake) -> Self {
        let preferences = launch.preferences();
        let Launch { scene, loading, mut options, range, window_size, first_view, places_camera, .. } = launch;
        let hidden = options.hidden.take();
        let Habits { reload, adaptive } = preferences.viewer;
        let settings = Settings { reload, adaptive, ..Settings::new(options, range) };
        let mut state = State { preferences, ..State::new(settings) };
        let errands = Errands::new(Arc::clone(&wake));
        let mut engine = Self {
            graphics: Some(Graphics::new(gpu, &wake, &mut state)),
            state,
            watches: Default::default(),
            changed: [false; 2],
            album: None,
            recovery: remembering::recovery(launch.settings_file.as_ref(), &errands),
            keeper: remembering::keeper(launch.settings_file, &errands),
            errands,
            writers: Writers::default(),
            closing: false,
        };
        engine.open_first(scene, loading, first_view, places_camera, window_size, hidden);
        engine
    }

    /// Goes on with another GPU, after the loss of the last.
    pub(super) fn move_to(&mut self, gpu: &Gpu) {
        self.graphics = Some(Graphics::new(gpu, self.errands.wake(), &mut self.state));
        self.state.say(Severity::Warning, "The GPU was reset. Everything is as you left it.");
    }

    pub(super) fn canvas(&self) -> Option<&Canvas> {
        self.graphics.as_ref().map(|graphics| &graphics.canvas)
    }

    pub(super) fn errands(&self) -> &Errands {
        &self.errands
    }

    #[cfg(test)]
    pub(super) fn has_reload_waiting(&self) -> bool {
        self.changed[0]
    }

    pub(super) fn is_closed(&self) -> bool {
        self.closing && self.state.writing == 0
    }

    /// Takes in whatever the GPU and the other threads have finished. Returns whether the window should be redrawn.
    pub(super) fn poll(&mut self) -> bool {
        let mut news = self.graphics.as_mut().is_some_and(|graphics| graphics.poll(&mut self.state));
        while let Some(sequel) = self.errands.take() {
            sequel(self);
            news = true;
        }
        self.keep_recovery_file();
        news | self.reload_changed_files()
    }

    /// Starts on whatever the state now calls for. Returns whether the interface has something new to show.
    pub(super) fn advance(&mut self) -> bool {
        self.follow_camera_with_photo();
        self.graphics.as_mut().is_some_and(|graphics| graphics.draw(&mut self.state))
    }

    /// Does what the command says, unless the user has to be asked first.
    pub(super) fn carry_out(&mut self, command: Command) {
        match self.loss_by(&command) {
            Some((loss, text)) => self.state.question = Some(Question { text, loss, command }),
            None => self.perform(command),
        }
    }

    /// Takes the answer of the system's file dialog.
    pub(super) fn take_choice(&mut self, purpose: Purpose, chosen: Option<PathBuf>) {
        self.state.dialog_gave_nothing = chosen.is_none();
        match (chosen, purpose) {
            // The prompt takes a name to save under, since the dialog may not have asked before replacing a file.
            (Some(path), Purpose::Save(_)) => {
                self.state.prompt.iter_mut().for_each(|prompt| prompt.path = path.display().to_string());
            }
            (Some(path), Purpose::Open(input)) => {
                self.state.prompt = None;
                self.carry_out(Command::Open(input, path));
            }
            (None, Purpose::Open(Input::Scene)) => self.state.wants_path = true,
            (None, _) => {}
        }
    }

    fn loss_by(&self, command: &Command) -> Option<(Loss, String)> {
        let deed = match command {
            Command::Save(_, path) => return self.replacement_warning(path).map(|text| (Loss::File, text)),
            Command::Close => "Closing",
            Command::Open(Input::Scene, _) => "Opening another scene",
            Command::Open(Input::View, _) => "Opening a view",
            Command::Reload(None) => "The scene's file has changed, and loading it again",
            Command::Reload(Some(_)) => "Loading another level",
            _ => return None,
        };
        let hiding = &self.state.scene.as_ref()?.hiding;
        let text = format!("What you have hidden has not been saved. {deed} forgets it.");
        hiding.is_unsaved().then_some((Loss::Hiding, text))
    }

    fn perform(&mut self, command: Command) {
        match command {
            Command::Confirmed(command) => self.perform(*command),
            Command::Open(Input::Scene, path) => self.open(path),
            Command::Open(Input::SecondScene, path) => self.open_second(path),
            Command::Open(Input::Photo, path) => self.open_photo(path),
            Command::Open(Input::View, path) => self.open_view(path),
            Command::Reload(level) => self.reload(level),
            Command::CancelLoad => self.state.loading = Default::default(),
            Command::ClearRecent => self.remember(Change::ClearRecent),
            Command::Forget(against) => self.forget(against),
            Command::Save(output, path) => {
                let started = self.save(output, path);
                self.state.report(started);
            }
            Command::Screenshot => self.save_screenshot(),
            Command::CopyCommandLine => self.copy_as_command(),
            Command::PickPivot(place) => self.pick_pivot(place),
            Command::FitHeatmap => self.graphics.iter_mut().for_each(|graphics| graphics.canvas.fit_heatmap()),
            Command::SetHeatmap(heatmap) => {
                if let Some(range) = &mut self.state.figures.heatmap {
                    *range = heatmap;
                    self.graphics.iter_mut().for_each(|graphics| graphics.canvas.keep_heatmap());
                }
            }
            Command::Close => self.closing = true,
            // These are the window's own.
            Command::Browse(_) | Command::ToggleFullscreen => {}
        }
    }

    fn forget(&mut self, against: Against) {
        if against == Against::Photo {
            (self.state.photo, self.album) = (None, None);
        } else {
            (self.state.second_scene, self.state.loading[1], self.watches[1]) = (None, None, None);
        }
        let comparison = &mut self.state.settings.comparison;
        if comparison.against == against {
            (comparison.enabled, comparison.against) = (false, Against::Order);
        }
    }

    fn pick_pivot(&mut self, place: Vec2) {
        let Some((layout, open)) = self.state.layout().zip(self.state.scene.as_ref()) else { return };
        let (options, pixel) = (suited(&self.state.sides()[0], &layout.camera), layout.pixel_at(place));
        let (scene, picked_in) = (Arc::clone(&open.splats), Arc::downgrade(&open.splats));
        let pick = move || reference::surface_point(&scene, &layout.camera, &options, pixel);
        self.errands.spawn(pick, move |engine, point| match (&mut engine.state.scene, point) {
            (Some(open), Some(point)) if picked_in.as_ptr() == Arc::as_ptr(&open.splats) => {
                open.navigation.set_pivot(point);
                engine.state.pivot_moved = true;
            }
            _ => engine.state.say(Severity::Note, "There is no surface there to orbit around."),
        });
    }
}
