//! Joins the window and its screen to the interface and the engine.

use std::sync::Arc;
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use egui::ViewportId;
use glam::UVec2;
use winit::event::WindowEvent;
use winit::event_loop::EventLoopProxy;
use winit::keyboard::KeyCode;
use winit::raw_window_handle::{HasWindowHandle, RawWindowHandle};
use winit::window::{Fullscreen, Window};

use super::commands::{Command, Effect};
use super::engine::Engine;
use super::files::FileAction;
use super::graphics::Canvas;
use super::launch::Launch;
use super::layout::Viewport;
use super::messages::Message;
use super::notices::Topic;
use super::preferences::Change;
use super::prompt::Prompt;
use super::screen::{Presented, Screen};
use super::ui::{self, Interface};
use super::widget_log::WidgetLog;
use crate::GpuOptions;
use crate::gpu::LostGpu;

/// How long to wait before retrying a surface that could not present.
const RETRY_INTERVAL: Duration = Duration::from_millis(50);

/// A driver takes a few seconds to reset.
const REOPEN_INTERVAL: Duration = Duration::from_secs(1);
/// After this many tries the adapter is assumed to be unplugged, and any other will do.
const TRIES_OF_SAME_ADAPTER: u32 = 15;

enum Device {
    Ready(Box<Screen>),
    /// Not reopened yet.
    Lost {
        gpu: Box<LostGpu>,
        tries: u32,
        next_try: Instant,
    },
}

pub(super) struct App {
    engine: Engine,
    interface: Interface,
    device: Device,
    widget_log: Option<WidgetLog>,
    gpu_options: GpuOptions,
    egui: egui_winit::State,
    window: Arc<Window>,
    /// The scene's name in the window's title.
    title_name: Option<String>,
    /// Whether the command line gave the size, in which case it is not saved in the settings.
    is_sized: bool,
    dialog: Option<JoinHandle<()>>,
    /// When the interface next has to run. `None` while the window is idle.
    due: Option<Instant>,
    updated_at: Instant,
    /// Whether it was closed while the GPU was lost, when no dialog can be shown.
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
            interface: Interface::default(),
            widget_log: WidgetLog::from_environment(&context),
            // Sending fails only once the window has closed.
            engine: Engine::launch(screen.gpu(), launch, Arc::new(move || _ = proxy.send_event(()))),
            egui: egui_winit::State::new(context, ViewportId::ROOT, &window, Some(scale), None, Some(largest)),
            device: Device::Ready(screen.into()),
            window,
            title_name: None,
            dialog: None,
            due: Some(Instant::now()),
            updated_at: Instant::now(),
            is_abandoned: false,
        };
        let handle = app.window.window_handle().map(|handle| handle.as_raw());
        let takes_drops = !matches!(handle, Ok(RawWindowHandle::Wayland(_)));
        app.engine.apply(Command::SetViewport(Viewport { takes_drops, ..app.engine.state().viewport }));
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

    /// Closes the window, or asks for confirmation first.
    pub(super) fn ask_to_close(&mut self) {
        if let Device::Lost { .. } = self.device {
            self.is_abandoned = true;
        } else {
            self.engine.apply(Command::Close);
        }
        if !self.is_closed() {
            self.window.set_minimized(false);
        }
        self.wake();
    }

    pub(super) fn handle_event(&mut self, event: &WindowEvent) {
        if matches!(event, WindowEvent::Resized(_)) && !self.is_sized {
            let placement = self.engine.state().preferences.window.following(&self.window);
            self.engine.apply(Command::ChangePreferences(Change::Window(placement)));
        }
        if self.takes_number_pad_key(event) || self.egui.on_window_event(&self.window, event).repaint {
            self.wake();
        }
    }

    /// egui would take it for the digit of the top row.
    fn takes_number_pad_key(&mut self, event: &WindowEvent) -> bool {
        let WindowEvent::KeyboardInput { event, is_synthetic: false, .. } = event else { return false };
        let codes = [KeyCode::Numpad1, KeyCode::Numpad3, KeyCode::Numpad5, KeyCode::Numpad7];
        let key = codes.into_iter().zip(ui::NUMBER_PAD).find(|&(code, _)| event.physical_key == code);
        let Some((_, (key, _))) = key.filter(|_| !self.egui.egui_ctx().text_edit_focused()) else { return false };
        let (pressed, repeat, modifiers) = (event.state.is_pressed(), event.repeat, egui::Modifiers::NONE);
        self.egui.egui_input_mut().events.push(egui::Event::Key {
            key,
            physical_key: None,
            pressed,
            repeat,
            modifiers,
        });
        true
    }

    /// Applies whatever the GPU and the other threads have finished.
    pub(super) fn poll(&mut self) {
        if self.engine.poll() {
            self.wake();
        }
        // The old device must be gone first: Direct3D would hand it back, and a window can have only one surface.
        if let Device::Ready(screen) = &self.device
            && screen.gpu().is_lost()
        {
            self.device = Device::Lost { gpu: screen.gpu().as_lost().into(), tries: 0, next_try: Instant::now() };
            self.engine.drop_gpu();
        }
        self.reopen_gpu();
        self.widget_log.iter_mut().for_each(|log| log.set_idle(self.due.is_none() && !self.engine.is_busy()));
        let name = self.engine.state().scene.as_ref().map(|open| &open.name);
        if let Some(name) = name.filter(|_| name != self.title_name.as_ref()) {
            self.window.set_title(&format!("{name} — splatscope"));
            self.title_name = Some(name.clone());
        }
    }

    fn reopen_gpu(&mut self) {
        let Device::Lost { gpu, tries, next_try } = &mut self.device else { return };
        if *next_try <= Instant::now() {
            if let Ok(mut screen) = Screen::new(Arc::clone(&self.window), &self.gpu_options, gpu) {
                screen.painter.catch_up(self.egui.egui_ctx());
                self.engine.resume_on(screen.gpu());
                self.device = Device::Ready(screen.into());
                return self.wake();
            }
            (*tries, *next_try) = (*tries + 1, Instant::now() + REOPEN_INTERVAL);
            gpu.adapter.take_if(|_| *tries == TRIES_OF_SAME_ADAPTER);
        }
        self.due = Some(*next_try);
    }

    /// Runs the interface on the input so far, and applies its commands.
    pub(super) fn update(&mut self) {
        let Device::Ready(screen) = &mut self.device else { return };
        (self.due, self.updated_at) = (None, Instant::now());
        let (mut input, mut delay) = (self.egui.take_egui_input(&self.window), Duration::MAX);
        for events in ui::split_after_presses(std::mem::take(&mut input.events)) {
            let output = self.egui.egui_ctx().run_ui(egui::RawInput { events, ..input.take() }, |ui| {
                self.interface.show(ui, self.engine.state()).into_iter().for_each(|command| self.engine.apply(command));
            });
            self.widget_log.iter_mut().for_each(|log| log.record(&output.platform_output));
            self.egui.handle_platform_output(&self.window, output.platform_output);
            screen.painter.keep(output.shapes, output.textures_delta, output.pixels_per_point);
            delay = output.viewport_output.get(&ViewportId::ROOT).map_or(delay, |it| it.repaint_delay.min(delay));
        }
        self.update_after(delay);
        for effect in self.engine.take_effects() {
            match effect {
                Effect::Browse(prompt) => self.browse(&prompt),
                Effect::Copy(text) => self.egui.set_clipboard_text(text),
                Effect::ToggleFullscreen => {
                    let is_windowed = self.window.fullscreen().is_none();
                    self.window.set_fullscreen(is_windowed.then_some(Fullscreen::Borderless(None)));
                }
            }
        }
    }

    /// Presents the latest whole picture under the interface, then starts on the next if it would differ.
    pub(super) fn redraw(&mut self) {
        let Device::Ready(screen) = &self.device else { return };
        // Another redraw follows when the draw in flight ends.
        if self.blocks_gpu() || screen.gpu().is_lost() {
            return;
        }
        let Some(size) = screen.size() else {
            self.due = None;
            return;
        };
        self.update();
        self.engine.resolve();
        let Device::Ready(screen) = &mut self.device else { return };
        let picture = self.engine.canvas().and_then(Canvas::picture).zip(self.engine.state().layout());
        let picture = picture.map(|(picture, layout)| {
            let drawn = UVec2::new(picture.texture().width(), picture.texture().height());
            (picture, layout.position_of(drawn, self.engine.state().viewport))
        });
        // A window of a few pixels has no space for it.
        let picture = picture.filter(|(_, [origin, extent])| (origin + extent).cmple(size.into()).all());
        match screen.gpu().clone().unless_lost(|| screen.present(self.egui.egui_ctx(), size, picture)) {
            Ok(Ok(Presented::Shown)) => self.engine.draw(),
            Ok(Ok(Presented::Hidden)) => self.due = None,
            Ok(Ok(Presented::NotYet)) => self.update_after(RETRY_INTERVAL),
            Ok(Err(error)) => {
                self.engine.receive(Message::GpuFailed(Topic::Picture, error));
                self.update_after(RETRY_INTERVAL);
            }
            // The next poll finds the device lost.
            Err(_) => {}
        }
    }

    /// Shows the system's file dialog, unless it is already up.
    fn browse(&mut self, &Prompt { action, ref folder, ref name, .. }: &Prompt) {
        if self.dialog.as_ref().is_some_and(|dialog| !dialog.is_finished()) {
            return;
        }
        let (kind, extensions) = action.filter();
        // Some desktops match by letter case.
        let extensions: Vec<_> = extensions.iter().flat_map(|&it| [it.to_owned(), it.to_uppercase()]).collect();
        let dialog =
            rfd::AsyncFileDialog::new().set_title(action.title()).set_directory(folder).set_parent(&self.window);
        let dialog = match action {
            _ if !cfg!(target_os = "macos") => dialog.add_filter(kind, &extensions).add_filter("All files", &["*"]),
            // macOS offers no choice of filters, so one would shut out every other file.
            FileAction::Open(_) => dialog,
            FileAction::Save(_) => dialog.add_filter(kind, &extensions),
        };
        let chosen = move |file: Option<rfd::FileHandle>| Message::FileChosen(action, file.map(Into::into));
        self.dialog = Some(if let FileAction::Save(_) = action {
            let choice = dialog.set_file_name(name).save_file();
            self.engine.tasks().spawn(move || chosen(pollster::block_on(choice)))
        } else {
            let choice = dialog.pick_file();
            self.engine.tasks().spawn(move || chosen(pollster::block_on(choice)))
        });
    }
}
