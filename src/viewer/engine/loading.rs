//! Loads the scene and the one that it is compared with, and loads them again when their files change.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::Engine;
use super::watch::Watch;
use crate::analysis::Alignment;
use crate::io::{self, LoadOptions, Loaded, Progress};
use crate::viewer::FirstView;
use crate::viewer::commands::{Command, Input};
use crate::viewer::graphics::Graphics;
use crate::viewer::layout::{Framing, size_of};
use crate::viewer::open_scene::OpenScene;
use crate::viewer::preferences::Preferences;
use crate::viewer::settings::Against;
use crate::viewer::source::{Source, stamp};
use crate::viewer::state::{Loading, Severity};
use crate::viewer::studies::Studies;
use crate::{Error, Gpu, GpuScene, IndexSet, Result, Scene};

/// The places of the scene in the window, and of the one that it is compared with.
const FIRST: usize = 0;
const SECOND: usize = 1;

struct Request {
    place: usize,
    path: PathBuf,
    options: LoadOptions,
    /// Whether the scene is in the window already, with a watch on its file.
    again: bool,
    first_view: FirstView,
    /// Whether the first view is to be left as it is, whatever up was saved.
    places_camera: bool,
}

impl Request {
    fn new(place: usize, path: PathBuf, size: [u32; 2]) -> Self {
        let first_view = Box::new(move |loaded: &mut Loaded| loaded.first_view(size));
        Self { place, path, options: LoadOptions::default(), again: false, first_view, places_camera: false }
    }

    fn again(place: usize, source: &Source, level: Option<u32>) -> Self {
        let options = LoadOptions { level: level.or(source.chosen_level()), ..source.loading() };
        Self { options, again: true, ..Self::new(place, source.path.clone(), [1, 1]) }
    }
}

struct Opened {
    scene: OpenScene,
    /// `None` if the GPU was lost meanwhile.
    on_gpu: Option<(Gpu, GpuScene)>,
    watch: Option<Watch>,
}

impl Engine {
    /// Opens what the command line named. A picture of a size that was asked for keeps it, even if the window cannot.
    pub(super) fn open_first(
        &mut self,
        path: PathBuf,
        options: LoadOptions,
        first_view: FirstView,
        places_camera: bool,
        size: Option<[u32; 2]>,
        hidden: Option<Arc<IndexSet>>,
    ) {
        let request = Request { place: FIRST, path, options, again: false, first_view, places_camera };
        self.load(request, move |engine, opened| {
            if let Err(error) = &opened {
                // Whoever started the program may be watching the terminal. If it is gone, the window still tells.
                writeln!(std::io::stderr(), "error: {}", io::printable(&error.to_string())).ok();
            }
            engine.take_scene(opened);
            let Some(open) = &mut engine.state.scene else { return };
            let camera = open.navigation.camera().clone();
            if size == Some(size_of(&camera).into()) && size_of(&camera) != engine.state.room.size {
                open.go_to(&camera, Framing::Pixels);
            }
            let hid = open.hide_as_saved(hidden);
            engine.state.report(hid);
        });
    }

    pub(super) fn open(&mut self, path: PathBuf) {
        let request = Request::new(FIRST, path.clone(), self.state.room.size.into());
        self.replace_scene(request, Command::Open(Input::Scene, path), Self::take_scene);
    }

    /// Loads for `command`, which is put to the user again if more is hidden while the file is being read.
    fn replace_scene(&mut self, request: Request, command: Command, then: fn(&mut Self, Result<Opened>)) {
        let unsaved = |engine: &Self| engine.state.scene.as_ref()?.hiding.unsaved().cloned();
        let given_up = unsaved(self);
        self.load(request, move |engine, opened| {
            if opened.is_ok() && unsaved(engine).is_some_and(|hidden| Some(hidden) != given_up) {
                return engine.carry_out(command);
            }
            then(engine, opened);
        });
    }

    fn take_scene(&mut self, opened: Result<Opened>) {
        let Some(opened) = self.state.report(opened) else { return };
        self.state.messages.retain(|message| message.outlasts_scene);
        for warning in &opened.scene.source.warnings {
            self.state.say(Severity::Warning, warning);
        }
        self.watches[FIRST] = None;
        self.state.scene = Some(self.settle_in(FIRST, opened));
        (self.state.studies, self.state.figures.heatmap) = (Studies::default(), None);
        self.graphics.iter_mut().for_each(Graphics::forget_questions);
        self.forget(Against::Photo);
        self.remember_scene();
        self.align_second_scene();
    }

    /// Looks again at how the second scene stands to the first, which has changed.
    fn align_second_scene(&mut self) {
        let Some((first, second)) = self.state.scene.as_ref().zip(self.state.second_scene.as_ref()) else { return };
        let scenes = [first, second].map(|open| Arc::clone(&open.splats));
        let compared = scenes.each_ref().map(Arc::downgrade);
        self.errands.spawn(
            move || Alignment::between(&scenes[0], &scenes[1]),
            move |engine, alignment| {
                let (Some(first), Some(second)) = (&engine.state.scene, &mut engine.state.second_scene) else { return };
                if compared.map(|scene| scene.as_ptr()) != [&first.splats, &second.splats].map(Arc::as_ptr) {
                    return;
                }
                if alignment.turns() {
                    engine.reload_second();
                } else {
                    second.alignment = second.alignment.as_ref().map(|earlier| alignment.after(earlier));
                }
            },
        );
    }

    fn reload_second(&mut self) {
        let Some(second) = &self.state.second_scene else { return };
        self.load(Request::again(SECOND, &second.source, None), |engine, opened| {
            if let Some(opened) = engine.unless_unreadable(opened) {
                engine.state.second_scene = Some(engine.settle_in(SECOND, opened));
            }
        });
    }

    pub(super) fn reload(&mut self, level: Option<u32>) {
        let Some(open) = &self.state.scene else { return };
        self.replace_scene(Request::again(FIRST, &open.source, level), Command::Reload(level), |engine, opened| {
            let Some(opened) = engine.unless_unreadable(opened) else { return };
            let newer = engine.settle_in(FIRST, opened);
            if let Some(open) = &mut engine.state.scene {
                open.renew(newer);
            }
            // Its indices are those of the old file.
            engine.state.studies.finding.value = None;
            engine.graphics.iter_mut().for_each(Graphics::forget_questions);
            engine.align_second_scene();
        });
    }

    pub(super) fn open_second(&mut self, path: PathBuf) {
        self.load(Request::new(SECOND, path, [1, 1]), |engine, opened| {
            let Some(opened) = engine.state.report(opened) else { return };
            for warning in &opened.scene.source.warnings {
                engine.state.say(Severity::Warning, format!("{}: {warning}", opened.scene.name));
            }
            engine.watches[SECOND] = None;
            engine.state.second_scene = Some(engine.settle_in(SECOND, opened));
            engine.state.settings.compare_with(Against::Scene);
        });
    }

    /// Gives each part of what was loaded to its keeper, and returns the state's.
    fn settle_in(&mut self, place: usize, Opened { scene, on_gpu, watch }: Opened) -> OpenScene {
        if let Some((graphics, (gpu, on_gpu))) = self.graphics.as_mut().zip(on_gpu) {
            graphics.adopt(place, &scene.splats, &gpu, on_gpu);
        }
        self.watches[place] = watch.or(self.watches[place].take());
        scene
    }

    /// A file that is half written is no error: its writer will be heard from again.
    fn unless_unreadable(&mut self, opened: Result<Opened>) -> Option<Opened> {
        const KEPT: &str = "The scene in the window is as it was.";
        self.state.messages.retain(|message| !message.text.ends_with(KEPT));
        match &opened {
            Ok(opened) => self.state.say(Severity::Note, format!("Loaded {} again.", opened.scene.name)),
            Err(error) => self.state.say(Severity::Warning, format!("{error}. {KEPT}")),
        }
        opened.ok()
    }

    /// Waits for the user to finish what they are answering or saving. Returns whether there was anything to do.
    pub(super) fn reload_changed_files(&mut self) -> bool {
        let is_busy = self.state.question.is_some() || self.state.prompt.is_some() || self.state.writing > 0;
        if is_busy || self.closing || !self.state.commands.is_empty() {
            return false;
        }
        let changed = std::mem::take(&mut self.changed);
        [FIRST, SECOND].into_iter().filter(|&place| changed[place]).for_each(|place| self.reload_changed(place));
        changed.contains(&true)
    }

    fn reload_changed(&mut self, place: usize) {
        let state = &self.state;
        let Some(OpenScene { source, .. }) = [&state.scene, &state.second_scene][place] else { return };
        let is_leaving = state.loading[place].as_ref().is_some_and(|loading| loading.path != source.path);
        if !state.settings.reload || is_leaving {
            return;
        }
        if place == FIRST { self.carry_out(Command::Reload(None)) } else { self.reload_second() }
    }

    fn load(&mut self, request: Request, then: impl FnOnce(&mut Self, Result<Opened>) + Send + 'static) {
        let (place, progress) = (request.place, Arc::new(Progress::default()));
        self.state.loading[place] = Some(Loading { path: request.path.clone(), progress: Arc::clone(&progress) });
        let gpu = self.graphics.as_ref().map(|graphics| graphics.gpu.clone());
        let (courier, shared) = (self.errands.courier(), Arc::clone(&progress));
        let changed = move || courier.send(move |engine| engine.changed[place] = true);
        let preferences = self.state.preferences.clone();
        let first = self.state.scene.as_ref().filter(|_| place == SECOND).map(|open| Arc::clone(&open.splats));
        self.errands.spawn(
            move || read(gpu, request, first.as_deref(), &preferences, &shared, changed),
            move |engine, opened| {
                // A load that was cancelled or overtaken is no longer anyone's concern.
                if engine.state.loading[place].take_if(|loading| Arc::ptr_eq(&loading.progress, &progress)).is_some() {
                    // No watch saw what was written while the file was first being read.
                    engine.changed[place] |= opened.as_ref().is_ok_and(|opened| opened.scene.source.has_changed());
                    then(engine, opened);
                }
            },
        );
    }
}

/// The upload is part of the load, so that a scene too large for the GPU leaves the old one in place. A second
/// scene is turned into the frame of `first`.
fn read(
    gpu: Option<Gpu>,
    request: Request,
    first: Option<&Scene>,
    preferences: &Preferences,
    progress: &Progress,
    changed: impl Fn() + Send + 'static,
) -> Result<Opened> {
    let stamp = io::scene_file(&request.path)?.as_deref().and_then(stamp);
    let load = if request.place == FIRST { io::load_with } else { io::load_without_cameras };
    let mut loaded = load(&request.path, &request.options, progress)?;
    let alignment = first.map(|first| Alignment::apply(first, &mut loaded.scene));
    let (own_up, identity) = (loaded.up, loaded.file.as_ref().and_then(|file| file.canonicalize().ok()));
    let saved_up = identity.as_ref().and_then(|file| preferences.up_of(file)).filter(|_| !request.places_camera);
    loaded.up = saved_up.unwrap_or(own_up);
    let first_view = (request.first_view)(&mut loaded)?;
    let mut source = Source::of(request.path, identity, own_up, stamp, &loaded);
    source.named_cameras = request.options.cameras;
    let watch = |file: &Path| {
        let warning = |error| format!("changes to the scene's file will go unnoticed: {error}");
        Watch::new(&source.path, file, changed).map_err(|error| source.warnings.push(warning(error))).ok()
    };
    let watch = loaded.file.as_deref().filter(|_| !request.again).and_then(watch);
    let on_gpu = match gpu.map(|gpu| (GpuScene::upload_what_fits(&gpu, &loaded.scene), gpu)) {
        None | Some((Err(Error::DeviceLost(_)), _)) => None,
        Some((uploaded, gpu)) => Some((gpu, uploaded?)),
    };
    // A dataset's camera owes nothing to the saved up, so it is turned as the user once turned it.
    let turn_to = saved_up.or(loaded.chosen_up()).filter(|_| !loaded.cameras.is_empty() && !request.places_camera);
    let up = if turn_to.is_some() { loaded.up_of_cameras() } else { loaded.up };
    let mut scene = OpenScene::new(loaded.name, loaded.scene, loaded.cameras, up, first_view);
    turn_to.into_iter().for_each(|up| scene.restore_up(up));
    (scene.source, scene.alignment, scene.asked_up) = (source, alignment, saved_up);
    Ok(Opened { scene, on_gpu, watch })
}
