//! The event loop. It sleeps until there is input, an animation to advance or GPU work to check.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, anyhow};
use glam::UVec2;
use winit::application::ApplicationHandler;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop, EventLoopProxy};
use winit::window::{Icon, Window, WindowId};

use super::app::App;
use super::launch::Launch;
use super::layout::space_around_picture;

/// How often work in flight on the GPU is checked.
const POLL_INTERVAL: Duration = Duration::from_millis(1);
/// How often input is handled while the GPU is too busy to show its effect.
const INPUT_INTERVAL: Duration = Duration::from_millis(10);

pub(super) fn run(launch: Launch) -> anyhow::Result<()> {
    let event_loop = EventLoop::with_user_event().build().map_err(|_| {
        anyhow!(
            "no display could be opened; check DISPLAY or WAYLAND_DISPLAY, or save a picture with `splatscope render`"
        )
    })?;
    let mut handler = Handler {
        launch: Some(launch),
        proxy: event_loop.create_proxy(),
        app: None,
        is_resizing: false,
        result: Ok(()),
    };
    event_loop.run_app(&mut handler).context("the connection to the display failed")?;
    handler.result
}

struct Handler {
    launch: Option<Launch>,
    proxy: EventLoopProxy<()>,
    app: Option<App>,
    /// Whether the loop has not iterated since the window changed size. On Windows it is blocked for as long as an edge
    /// is dragged, and only redraws are delivered.
    is_resizing: bool,
    result: anyhow::Result<()>,
}

impl ApplicationHandler for Handler {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        let Some(launch) = self.launch.take() else { return };
        match create_window(event_loop, &launch).and_then(|window| App::new(window, launch, self.proxy.clone())) {
            Ok(app) => self.app = Some(app),
            Err(error) => {
                self.result = Err(error);
                event_loop.exit();
            }
        }
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Some(app) = &mut self.app else { return };
        self.is_resizing |= matches!(event, WindowEvent::Resized(_));
        match event {
            WindowEvent::CloseRequested => app.ask_to_close(),
            WindowEvent::Destroyed => {
                self.app = None;
                event_loop.exit();
            }
            WindowEvent::RedrawRequested if self.is_resizing => {
                app.poll();
                app.redraw();
                if app.is_awaiting_gpu() || app.due().is_some_and(|due| due <= Instant::now()) {
                    std::thread::sleep(POLL_INTERVAL);
                    app.request_redraw();
                }
            }
            WindowEvent::RedrawRequested => app.redraw(),
            event => app.handle_event(&event),
        }
    }

    fn user_event(&mut self, _: &ActiveEventLoop, (): ()) {
        if let Some(app) = &mut self.app {
            app.wake();
        }
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        let Some(app) = &mut self.app else { return };
        self.is_resizing = false;
        app.poll();
        let now = Instant::now();
        if app.due().is_some_and(|due| due <= now) {
            if !app.blocks_gpu() {
                app.request_redraw();
            } else if now >= app.updated_at() + INPUT_INTERVAL {
                app.update();
            }
        }
        if app.is_closed() {
            self.app.take().into_iter().for_each(App::close);
            return event_loop.exit();
        }
        let wake = if app.is_awaiting_gpu() { Some(now + POLL_INTERVAL) } else { app.due().filter(|&due| due > now) };
        event_loop.set_control_flow(wake.map_or(ControlFlow::Wait, ControlFlow::WaitUntil));
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        // The surface and the clipboard must go before the connection to the display does.
        self.app = None;
    }
}

/// The window stays hidden until there is a GPU to draw in it.
fn create_window(event_loop: &ActiveEventLoop, launch: &Launch) -> anyhow::Result<Arc<Window>> {
    let icon = image::load_from_memory(include_bytes!("../../assets/icon.png"))?.into_rgba8();
    let (preferences, monitor) = (launch.preferences(), event_loop.available_monitors().next());
    let scale = monitor.filter(|_| launch.keeps_size).map_or(0.0, |monitor| monitor.scale_factor() as f32);
    let around_picture = (scale * space_around_picture(preferences.panel.hidden)).round().as_uvec2();
    let size = launch.window_size.map(|size| (UVec2::from(size) + around_picture).into());
    let attributes = (preferences.window.attributes(size, event_loop))
        .with_title("splatscope")
        .with_window_icon(Some(Icon::from_rgba(icon.to_vec(), icon.width(), icon.height())?))
        .with_visible(false);
    // The name by which a desktop finds `splatscope.desktop`. X11 and Wayland share the setting.
    #[cfg(all(unix, not(target_vendor = "apple")))]
    let attributes =
        winit::platform::wayland::WindowAttributesExtWayland::with_name(attributes, "splatscope", "splatscope");
    Ok(Arc::new(event_loop.create_window(attributes).context("the window could not be opened")?))
}
