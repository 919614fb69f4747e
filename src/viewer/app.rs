//! Joins the interface, the canvas, the screen and the background tasks.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use egui::ViewportId;
use winit::event::WindowEvent;
use winit::event_loop::EventLoopProxy;
use winit::window::{Fullscreen, Window};

use super::canvas::Canvas;
use super::screen::{Presented, Screen};
use super::settings::{Settings, suited};
use super::state::{Command, Loading, Severity, State};
use super::tasks::{Finished, Opened, Tasks};
use super::ui::{self, Interface};
use super::{FirstView, Launch};
use crate::{Camera, Heatmap, Result, View};

/// How long to leave a surface that would not take a picture.
const RETRY_INTERVAL: Duration = Duration::from_millis(50);

pub(super) struct App {
    state: State,
    interface: Interface,
    canvas: Canvas,
    screen: Screen,
    tasks: Tasks,
    egui: egui_winit::State,
    window: Arc<Window>,
    /// When the interface next has to run. `None` while the window is idle.
    due: Option<Instant>,
    updated_at: Instant,
}

impl App {
    pub(super) fn new(window: Arc<Window>, launch: Launch, proxy: EventLoopProxy<Finished>) -> anyhow::Result<Self> {
        let screen = Screen::new(Arc::clone(&window), &launch.gpu)?;
        let gpu = screen.gpu();
        let context = egui::Context::default();
        ui::install_theme(&context);
        let (scale, largest) = (window.scale_factor() as f32, screen.largest_side() as usize);
        let view = launch.options.view;
        let range_end = launch.range.as_ref().map(|range| *range.end());
        let heatmap = launch.range.filter(|_| view != View::Color).map(|range| Heatmap::new(view, range));
        let mut app = Self {
            state: State::new(Settings::new(launch.options, range_end), gpu.name()),
            interface: Interface::default(),
            canvas: Canvas::new(gpu, heatmap),
            tasks: Tasks::new(gpu.clone(), proxy),
            egui: egui_winit::State::new(context, ViewportId::ROOT, &window, Some(scale), None, Some(largest)),
            screen,
            window,
            due: Some(Instant::now()),
            updated_at: Instant::now(),
        };
        if let Some(warning) = app.screen.gpu().warning() {
            app.state.say(Severity::Warning, warning);
        }
        app.open(launch.scene, launch.first_view);
        app.window.set_visible(true);
        Ok(app)
    }

    pub(super) fn due(&self) -> Option<Instant> {
        self.due
    }

    pub(super) fn updated_at(&self) -> Instant {
        self.updated_at
    }

    pub(super) fn is_drawing(&self) -> bool {
        self.canvas.is_drawing()
    }

    pub(super) fn is_awaiting_gpu(&self) -> bool {
        self.canvas.is_awaiting_gpu()
    }

    pub(super) fn request_redraw(&self) {
        self.window.request_redraw();
    }

    fn update_after(&mut self, delay: Duration) {
        self.due = [self.due, Instant::now().checked_add(delay)].into_iter().flatten().min();
    }

    pub(super) fn handle_event(&mut self, event: &WindowEvent) {
        if self.egui.on_window_event(&self.window, event).repaint {
            self.update_after(Duration::ZERO);
        }
    }

    /// Takes in whatever the GPU has finished.
    pub(super) fn poll(&mut self) {
        let news = self.canvas.poll(&mut self.state.figures);
        if self.report(news) != Some(false) {
            self.update_after(Duration::ZERO);
        }
    }

    /// Runs the interface on the input so far, and carries out what it asks for.
    pub(super) fn update(&mut self) {
        (self.due, self.updated_at) = (None, Instant::now());
        let context = self.egui.egui_ctx().clone();
        let input = self.egui.take_egui_input(&self.window);
        let output = context.run_ui(input, |ui| self.interface.show(ui, &mut self.state));
        self.egui.handle_platform_output(&self.window, output.platform_output);
        self.screen.set_interface(output.shapes, output.textures_delta, output.pixels_per_point);
        if let Some(viewport) = output.viewport_output.get(&ViewportId::ROOT) {
            self.update_after(viewport.repaint_delay);
        }
        for command in std::mem::take(&mut self.state.commands) {
            self.carry_out(command);
            self.update_after(Duration::ZERO);
        }
    }

    /// Presents the latest whole picture under the interface, then starts on the next if it would differ.
    pub(super) fn redraw(&mut self) {
        // The end of the drawing in flight brings another redraw.
        if self.is_drawing() {
            return;
        }
        let Some(size) = self.screen.size() else {
            self.due = None;
            return;
        };
        self.update();
        self.canvas.resolve(&self.state);
        let presented = self.screen.present(self.egui.egui_ctx(), size, self.canvas.picture());
        match self.report(presented) {
            Some(Presented::Hidden) => return self.due = None,
            Some(Presented::NotYet) | None => return self.update_after(RETRY_INTERVAL),
            Some(Presented::Shown) => {}
        }
        let drawn = self.canvas.draw(self.camera().as_ref(), self.state.settings.sides());
        if self.report(drawn).is_none() {
            self.update_after(Duration::ZERO);
        }
    }

    /// The camera of the picture that fills the window at the render scale.
    fn camera(&self) -> Option<Camera> {
        let size = self.screen.size()?.map(|side| side as f32);
        let scale = self.state.settings.render_scale.min(self.screen.largest_side() as f32 / size[0].max(size[1]));
        let size = size.map(|side| ((side * scale).round() as u32).max(1));
        Some(self.state.scene.as_ref()?.navigation.camera().with_size(size))
    }

    /// Shows an error as a message.
    fn report<T>(&mut self, result: Result<T>) -> Option<T> {
        result.map_err(|error| self.state.say(Severity::Error, error)).ok()
    }

    fn carry_out(&mut self, command: Command) {
        match command {
            Command::Open(path) => {
                let size = self.screen.size().unwrap_or([1, 1]);
                self.open(path, Box::new(move |loaded| loaded.first_view(size)));
            }
            Command::Browse => self.tasks.browse(&self.window),
            Command::CancelLoad => self.state.loading = None,
            Command::PickPivot(place) => {
                if let (Some(camera), Some(open)) = (self.camera(), &self.state.scene) {
                    let options = suited(&self.state.settings.options, &camera);
                    self.tasks.pick(Arc::clone(&open.splats), camera, options, place);
                }
            }
            Command::FitHeatmap => self.canvas.fit_heatmap(),
            Command::SetHeatmap(heatmap) => {
                if let Some(range) = &mut self.state.figures.heatmap {
                    *range = heatmap;
                    self.canvas.keep_heatmap();
                }
            }
            Command::Screenshot => match self.canvas.download() {
                Some(download) => self.tasks.save(download),
                None => self.state.say(Severity::Note, "There is no picture to save yet."),
            },
            Command::ToggleFullscreen => {
                self.window.set_fullscreen(self.window.fullscreen().is_none().then_some(Fullscreen::Borderless(None)));
            }
        }
    }

    fn open(&mut self, path: PathBuf, first_view: FirstView) {
        let progress = self.tasks.load(path.clone(), first_view);
        self.state.loading = Some(Loading { path, progress });
    }

    pub(super) fn handle_finished(&mut self, finished: Finished) {
        self.update_after(Duration::ZERO);
        match finished {
            Finished::Load(progress, opened) => {
                // A load that was cancelled or overtaken is no longer anyone's concern.
                if self.state.loading.take_if(|loading| Arc::ptr_eq(&loading.progress, &progress)).is_some() {
                    self.finish_load(opened);
                }
            }
            Finished::Dialog(Some(path)) => self.carry_out(Command::Open(path)),
            // The same whether the user cancelled or the desktop has no dialog, so the path field is offered.
            Finished::Dialog(None) => self.interface.ask_for_path(),
            Finished::Pick(scene, point) => match (&mut self.state.scene, point) {
                (Some(open), Some(point)) if Arc::ptr_eq(&open.splats, &scene) => {
                    open.navigation.set_pivot(point);
                    self.interface.flash_pivot();
                }
                _ => self.state.say(Severity::Note, "There is no surface there to orbit around."),
            },
            Finished::Save(saved) => {
                if let Some(path) = self.report(saved) {
                    self.state.say(Severity::Note, format!("Saved {}", path.display()));
                }
            }
        }
    }

    fn finish_load(&mut self, opened: Result<Box<Opened>>) {
        if let (Err(error), None) = (&opened, &self.state.scene) {
            use std::io::Write;
            // Whoever started the program may be watching the terminal. If it is gone, the window still tells.
            writeln!(std::io::stderr(), "error: {error}").ok();
        }
        let Some(opened) = self.report(opened) else { return };
        let Opened { scene, on_gpu, warnings } = *opened;
        self.window.set_title(&format!("{} — splatscope", scene.name));
        self.canvas.set_scene(on_gpu, &mut self.state.figures);
        self.state.scene = Some(scene);
        self.state.messages.clear();
        for warning in self.screen.gpu().warning().into_iter().chain(warnings) {
            self.state.say(Severity::Warning, warning);
        }
    }
}
