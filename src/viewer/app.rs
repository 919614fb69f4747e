//! Joins the window and its screen to the interface and the engine.

use std::sync::Arc;
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use egui::ViewportId;
use glam::UVec2;
use winit::event::WindowEvent;
use winit::event_loop::EventLoopProxy;
use winit::raw_window_handle::{HasWindowHandle, RawWindowHandle};
use winit::window::{Fullscreen, Window};

use super::Launch;
use super::commands::{Command, Purpose};
use super::engine::Engine;
use super::graphics::Canvas;
use super::preferences::Change;
use super::screen::{Presented, Screen};
use super::ui::{self, Interface};
use crate::GpuOptions;
use crate::gpu::LostGpu;

/// How long to leave a surface that would not take a picture.
const RETRY_INTERVAL: Duration = Duration::from_millis(50);

/// A driver takes a few seconds to reset.
const REOPEN_INTERVAL: Duration = Duration::from_secs(1);
/// After so many tries the adapter is taken to be unplugged, and any other will do.
const TRIES_OF_SAME_ADAPTER: u32 = 15;

/// A GPU that is lost and has not yet been opened again.
struct Outage {
    lost: LostGpu,
    tries: u32,
    next_try: Instant,
}

pub(super) struct App {
    engine: Engine,
    interface: Interface,
    /// There is either a screen or an outage.
    screen: Option<Screen>,
    outage: Option<Outage>,
    gpu_options: GpuOptions,
    egui: egui_winit::State,
    window: Arc<Window>,
    /// The scene's name in the window's title.
    titled: Option<String>,
    /// Whether the command line gave the size, which is then that of a picture and not one to save.
    is_sized: bool,
    dialog: Option<JoinHandle<()>>,
    /// When the interface next has to run. `None` while the window is idle.
    due: Option<Instant>,
    updated_at: Instant,
    /// Whether it was closed during an outage, when no question can be shown.
    is_abandoned: bool,
}

impl App {
    pub(super) fn new(window: Arc<Window>, launch: Launch, proxy: EventLoopProxy<()>) -> anyhow::Result<Self> {
        let screen = Screen::new(Arc::clone(&window), &launch.gpu, &LostGpu::default())?;
        let context = egui::Context::default();
        ui::install_theme(&context);
        let (scale, largest) = (window.scale_factor() as f32, screen.largest_side() as usize);
        let mut app = Self {
            gpu_options: launch.gpu.clone(),
            is_sized: launch.window_size.is_some(),
            interface: Interface::folded(&context, &launch.preferences().panel),
            // Sending fails only once the window has closed.
            engine: Engine::new(screen.gpu(), launch, Arc::new(move || _ = proxy.send_event(()))),
            egui: egui_winit::State::new(context, ViewportId::ROOT, &window, Some(scale), None, Some(largest)),
            screen: Some(screen),
            outage: None,
            window,
            titled: None,
            dialog: None,
            due: Some(Instant::now()),
            updated_at: Instant::now(),
            is_abandoned: false,
        };
        let handle = app.window.window_handle().map(|handle| handle.as_raw());
        app.engine.state.takes_drops = !matches!(handle, Ok(RawWindowHandle::Wayland(_)));
        app.window.set_visible(true);
        Ok(app)
    }

    pub(super) fn due(&self) -> Option<Instant> {
        self.due
    }

    pub(super) fn updated_at(&self) -> Instant {
        self.updated_at
    }

    pub(super) fn blocks_gpu(&self) -> bool {
        self.engine.canvas().is_some_and(Canvas::blocks_gpu)
    }

    pub(super) fn is_awaiting_gpu(&self) -> bool {
        self.engine.canvas().is_some_and(Canvas::is_awaiting_gpu)
    }

    pub(super) fn is_closed(&self) -> bool {
        self.engine.is_closed() || self.is_abandoned
    }

    /// Takes the window off the screen first, since dropping waits for whatever the GPU has been given.
    pub(super) fn close(mut self) {
        self.engine.keep_recovery_file();
        self.window.set_visible(false);
    }

    pub(super) fn request_redraw(&self) {
        self.window.request_redraw();
    }

    fn update_after(&mut self, delay: Duration) {
        self.due = [self.due, Instant::now().checked_add(delay)].into_iter().flatten().min();
    }

    pub(super) fn wake(&mut self) {
        self.update_after(Duration::ZERO);
    }

    /// Closes the window, or has it ask first.
    pub(super) fn ask_to_close(&mut self) {
        if self.outage.is_some() {
            self.is_abandoned = true;
        } else {
            self.engine.carry_out(Command::Close);
        }
        if !self.is_closed() {
            self.window.set_minimized(false);
        }
        self.wake();
    }

    pub(super) fn handle_event(&mut self, event: &WindowEvent) {
        if matches!(event, WindowEvent::Resized(_)) && !self.is_sized {
            self.engine.remember(Change::Window(self.engine.state.preferences.window.following(&self.window)));
        }
        if self.egui.on_window_event(&self.window, event).repaint {
            self.wake();
        }
    }

    /// Takes in whatever the GPU and the other threads have finished.
    pub(super) fn poll(&mut self) {
        if self.engine.poll() {
            self.wake();
        }
        // The old device must be gone first: Direct3D would hand it back, and a window can have only one surface.
        if let Some(screen) = self.screen.take_if(|screen| screen.gpu().is_lost()) {
            self.outage = Some(Outage { lost: screen.gpu().as_lost(), tries: 0, next_try: Instant::now() });
            self.engine.graphics = None;
        }
        self.reopen_gpu();
        let name = self.engine.state.scene.as_ref().map(|open| &open.name);
        if let Some(name) = name.filter(|_| name != self.titled.as_ref()) {
            self.window.set_title(&format!("{name} — splatscope"));
            self.titled = Some(name.clone());
        }
    }

    fn reopen_gpu(&mut self) {
        let Some(outage) = &mut self.outage else { return };
        if outage.next_try <= Instant::now() {
            if let Ok(mut screen) = Screen::new(Arc::clone(&self.window), &self.gpu_options, &outage.lost) {
                screen.painter.catch_up(self.egui.egui_ctx());
                self.engine.move_to(screen.gpu());
                (self.screen, self.outage) = (Some(screen), None);
                return self.wake();
            }
            (outage.tries, outage.next_try) = (outage.tries + 1, Instant::now() + REOPEN_INTERVAL);
            outage.lost.adapter.take_if(|_| outage.tries == TRIES_OF_SAME_ADAPTER);
        }
        self.due = Some(outage.next_try);
    }

    /// Runs the interface on the input so far, and carries out what it asks for.
    pub(super) fn update(&mut self) {
        let Some(screen) = &mut self.screen else { return };
        (self.due, self.updated_at) = (None, Instant::now());
        let context = self.egui.egui_ctx().clone();
        let input = self.egui.take_egui_input(&self.window);
        let output = context.run_ui(input, |ui| self.interface.show(ui, &mut self.engine.state));
        self.engine.remember_choices(self.interface.folds(&context));
        self.egui.handle_platform_output(&self.window, output.platform_output);
        screen.painter.keep(output.shapes, output.textures_delta, output.pixels_per_point);
        if let Some(viewport) = output.viewport_output.get(&ViewportId::ROOT) {
            self.update_after(viewport.repaint_delay);
        }
        for command in std::mem::take(&mut self.engine.state.commands) {
            match command {
                Command::Browse(purpose) => self.browse(purpose),
                Command::ToggleFullscreen => {
                    let is_windowed = self.window.fullscreen().is_none();
                    self.window.set_fullscreen(is_windowed.then_some(Fullscreen::Borderless(None)));
                }
                command => self.engine.carry_out(command),
            }
            self.wake();
        }
        self.engine.keep_recovery_file();
    }

    /// Presents the latest whole picture under the interface, then starts on the next if it would differ.
    pub(super) fn redraw(&mut self) {
        // The end of the drawing in flight brings another redraw.
        let Some(screen) = self.screen.as_ref().filter(|screen| !self.blocks_gpu() && !screen.gpu().is_lost()) else {
            return;
        };
        let Some(size) = screen.size() else {
            self.due = None;
            return;
        };
        self.update();
        let (Some(screen), Some(graphics)) = (&mut self.screen, &mut self.engine.graphics) else { return };
        graphics.resolve(&mut self.engine.state);
        let picture = graphics.canvas.picture().zip(self.engine.state.layout()).map(|(picture, layout)| {
            (picture, layout.place_of(UVec2::new(picture.texture().width(), picture.texture().height()), size.into()))
        });
        let gpu = screen.gpu().clone();
        let Ok(presented) = gpu.unless_lost(|| screen.present(self.egui.egui_ctx(), size, picture)) else {
            return;
        };
        match self.engine.state.report(presented) {
            Some(Presented::Hidden) => self.due = None,
            Some(Presented::NotYet) | None => self.update_after(RETRY_INTERVAL),
            Some(Presented::Shown) if self.engine.advance() => self.wake(),
            Some(Presented::Shown) => {}
        }
    }

    /// Shows the system's file dialog, unless it is already up.
    fn browse(&mut self, purpose: Purpose) {
        if self.dialog.as_ref().is_some_and(|dialog| !dialog.is_finished()) {
            return;
        }
        let (kind, extensions) = purpose.filter();
        // Some desktops match by letter case.
        let extensions: Vec<_> = extensions.iter().flat_map(|&it| [it.to_owned(), it.to_uppercase()]).collect();
        let dialog = rfd::AsyncFileDialog::new().set_title(purpose.title()).set_parent(&self.window);
        let dialog = match purpose {
            _ if !cfg!(target_os = "macos") => dialog.add_filter(kind, &extensions).add_filter("All files", &["*"]),
            // macOS offers no choice of filters, so one would shut out every other file.
            Purpose::Open(_) => dialog,
            Purpose::Save(_) => dialog.add_filter(kind, &extensions),
        };
        let then =
            move |engine: &mut Engine, file: Option<rfd::FileHandle>| engine.take_choice(purpose, file.map(Into::into));
        let errands = self.engine.errands();
        self.dialog = Some(if let Purpose::Save(_) = purpose {
            let choice = dialog.save_file();
            errands.spawn(|| pollster::block_on(choice), then)
        } else {
            let choice = dialog.pick_file();
            errands.spawn(|| pollster::block_on(choice), then)
        });
    }
}
