//! Joins the window and its screen to the interface and the engine.

use std::path::Path;
use std::sync::Arc;
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use egui::ViewportId;
use glam::UVec2;
use winit::event::WindowEvent;
use winit::event_loop::EventLoopProxy;
use winit::window::{Fullscreen, Window};

use super::Launch;
use super::commands::{Command, Purpose};
use super::engine::Engine;
use super::preferences::Change;
use super::screen::{Presented, Screen};
use super::ui::{self, Interface};

/// How long to leave a surface that would not take a picture.
const RETRY_INTERVAL: Duration = Duration::from_millis(50);

/// A driver takes a few seconds to reset.
const REOPEN_INTERVAL: Duration = Duration::from_secs(1);

pub(super) struct App {
    engine: Engine,
    interface: Interface,
    screen: Screen,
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
    /// When to try again, while the GPU is lost and cannot be opened.
    reopen_at: Option<Instant>,
}

impl App {
    pub(super) fn new(window: Arc<Window>, launch: Launch, proxy: EventLoopProxy<()>) -> anyhow::Result<Self> {
        let screen = Screen::new(Arc::clone(&window), &launch.gpu)?;
        let context = egui::Context::default();
        ui::install_theme(&context);
        let (scale, largest) = (window.scale_factor() as f32, screen.largest_side() as usize);
        window.set_visible(true);
        Ok(Self {
            is_sized: launch.window_size.is_some(),
            interface: Interface::folded(&context, &launch.preferences().panel),
            // Sending fails only once the window has closed.
            engine: Engine::new(screen.gpu(), launch, Arc::new(move || _ = proxy.send_event(()))),
            egui: egui_winit::State::new(context, ViewportId::ROOT, &window, Some(scale), None, Some(largest)),
            screen,
            window,
            titled: None,
            dialog: None,
            due: Some(Instant::now()),
            updated_at: Instant::now(),
            reopen_at: None,
        })
    }

    pub(super) fn due(&self) -> Option<Instant> {
        self.due
    }

    pub(super) fn updated_at(&self) -> Instant {
        self.updated_at
    }

    pub(super) fn blocks_gpu(&self) -> bool {
        self.engine.graphics.canvas.blocks_gpu()
    }

    pub(super) fn is_awaiting_gpu(&self) -> bool {
        self.engine.graphics.canvas.is_awaiting_gpu()
    }

    pub(super) fn is_closed(&self) -> bool {
        self.engine.is_closed()
    }

    /// Takes the window off the screen first, since dropping waits for whatever the GPU has been given.
    pub(super) fn close(self) {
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
        // With no GPU, a question could not be shown.
        if self.reopen_at.is_some() {
            self.engine.close_unasked(Path::new("."));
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
        if self.screen.gpu().is_lost() {
            self.replace_gpu();
        }
        let name = self.engine.state.scene.as_ref().map(|open| &open.name);
        if let Some(name) = name.filter(|_| name != self.titled.as_ref()) {
            self.window.set_title(&format!("{name} — splatscope"));
            self.titled = Some(name.clone());
        }
    }

    fn replace_gpu(&mut self) {
        if self.reopen_at.is_none_or(|due| due <= Instant::now()) {
            self.reopen_at = self.screen.reopen(self.egui.egui_ctx()).err().map(|_| Instant::now() + REOPEN_INTERVAL);
        }
        if self.reopen_at.is_none() {
            self.engine.move_to(self.screen.gpu());
        }
        self.due = self.reopen_at.or(Some(Instant::now()));
    }

    /// Runs the interface on the input so far, and carries out what it asks for.
    pub(super) fn update(&mut self) {
        (self.due, self.updated_at) = (None, Instant::now());
        let context = self.egui.egui_ctx().clone();
        let input = self.egui.take_egui_input(&self.window);
        let output = context.run_ui(input, |ui| self.interface.show(ui, &mut self.engine.state));
        self.engine.remember_choices(self.interface.folds(&context));
        self.egui.handle_platform_output(&self.window, output.platform_output);
        self.screen.painter.keep(output.shapes, output.textures_delta, output.pixels_per_point);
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
    }

    /// Presents the latest whole picture under the interface, then starts on the next if it would differ.
    pub(super) fn redraw(&mut self) {
        // The end of the drawing in flight brings another redraw.
        if self.blocks_gpu() || self.screen.gpu().is_lost() {
            return;
        }
        let Some(size) = self.screen.size() else {
            self.due = None;
            return;
        };
        self.update();
        self.engine.graphics.resolve(&mut self.engine.state);
        let picture = self.engine.graphics.canvas.picture().zip(self.engine.state.layout()).map(|(picture, layout)| {
            (picture, layout.place_of(UVec2::new(picture.texture().width(), picture.texture().height()), size.into()))
        });
        let gpu = self.screen.gpu().clone();
        let Ok(presented) = gpu.unless_lost(|| self.screen.present(self.egui.egui_ctx(), size, picture)) else {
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
        let dialog = dialog.add_filter(kind, &extensions).add_filter("All files", &["*"]);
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
