//! Flies through a scene's cameras, drawing each frame as the window does.

use std::sync::Arc;
use std::time::{Duration, Instant};

use glam::{DMat3, DQuat, DVec3};

use super::timing::{median, timed};
use crate::detail::{FrameCost, Quality};
use crate::render::{Blit, Display, LiveScene, Mix, Pace, ResolveSettings, Timing};
use crate::{Camera, Frame, Gpu, GpuScene, Options, Renderer, Result, View};

/// The window's frames, without the window.
pub(crate) struct Flight {
    gpu: Gpu,
    renderer: Renderer,
    frame: Frame,
    display: Display,
    blit: Blit,
    /// In place of the swapchain's.
    screen: Option<wgpu::TextureView>,
    pace: Pace,
}

/// Times are on the wall clock, in milliseconds. The other figures are medians.
pub(crate) struct FlightTimes {
    pub frames: usize,
    pub frame_ms: f64,
    pub mean_ms: f64,
    pub p99_ms: f64,
    pub max_ms: f64,
    pub drawn_splats: f64,
    /// The fraction of the width that was drawn.
    pub resolution: f64,
    pub gpu_bytes: u64,
}

impl Flight {
    const FORMAT: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;

    pub(crate) fn new(gpu: &Gpu) -> Self {
        let (mut renderer, blit) = (Renderer::new(gpu), Blit::new(gpu, Self::FORMAT));
        renderer.set_timing(Timing::Whole);
        let pace = Pace { quality: Quality::FULL, is_moving: false, frame_ms: 0.0 };
        Self {
            gpu: gpu.clone(),
            renderer,
            frame: Frame::new(gpu),
            display: Display::new(gpu),
            blit,
            screen: None,
            pace,
        }
    }

    /// Starts compiling the shaders that most scenes need, as the window does while a scene loads.
    pub(crate) fn compile_ahead(&mut self, options: &Options) -> Result<()> {
        let camera = Camera::look_at(DVec3::ZERO, DVec3::Z, DVec3::Y, Camera::DEFAULT_FOV, [1, 1])?;
        self.renderer.is_ready_for(crate::Scene::new(0)?.properties(), &camera, options);
        Ok(())
    }

    /// Draws what the window shows of a camera at rest, as soon as it has anything.
    pub(crate) fn draw_at_rest(&mut self, scene: &LiveScene, camera: &Camera, options: &Options) -> Result<()> {
        self.pace.is_moving = false;
        self.draw(scene, camera, options).map(drop)
    }

    /// Goes once through `cameras`, of which there is at least one. `tick` gets the fraction that is done.
    pub(crate) fn fly(
        &mut self,
        scene: &LiveScene,
        cameras: &[Camera],
        options: &Options,
        duration: Duration,
        mut tick: impl FnMut(f64),
    ) -> Result<FlightTimes> {
        self.pace.is_moving = true;
        let (start, mut frames, mut gpu_bytes) = (Instant::now(), Vec::new(), 0);
        while frames.is_empty() || start.elapsed() < duration {
            let done = start.elapsed().div_duration_f64(duration).min(1.0);
            frames.push(timed(|| self.draw(scene, &along(cameras, done), options))?);
            gpu_bytes = gpu_bytes.max(scene.gpu_bytes() + self.renderer.gpu_bytes() + self.frame.gpu_bytes());
            tick(done);
        }
        let mut times = Vec::from_iter(frames.iter().map(|&(_, milliseconds)| milliseconds));
        times.sort_by(f64::total_cmp);
        Ok(FlightTimes {
            frames: times.len(),
            mean_ms: times.iter().sum::<f64>() / times.len() as f64,
            p99_ms: times[(99 * times.len()).div_ceil(100) - 1],
            max_ms: times[times.len() - 1],
            frame_ms: median(times),
            drawn_splats: median(frames.iter().map(|(cost, _)| cost.drawn_splats as f64).collect()),
            resolution: median(frames.iter().map(|(cost, _)| cost.quality.resolution().fraction()).collect()),
            gpu_bytes,
        })
    }

    fn draw(&mut self, live: &LiveScene, camera: &Camera, options: &Options) -> Result<FrameCost> {
        let (scene, quality) = (self.wait_for_pages(live, camera, options)?, self.pace.current());
        let drawn = quality.resolution().apply(camera);
        let plain = Options { view: View::Color, ..options.adapted_to(&drawn) };
        let (stats, wall_ms) = timed(|| self.renderer.draw_complete(&mut self.frame, &scene, &drawn, &plain))?;
        self.present([camera.width, camera.height])?;
        let (pixels, milliseconds) =
            (u64::from(drawn.width) * u64::from(drawn.height), stats.gpu_ms().unwrap_or(wall_ms));
        let cost = FrameCost { quality, milliseconds, pixels, drawn_splats: stats.drawn_splats };
        (self.pace.quality, self.pace.frame_ms) = (Quality::after(cost, live.adjustable_len(options)), milliseconds);
        Ok(cost)
    }

    fn wait_for_pages(&self, live: &LiveScene, camera: &Camera, options: &Options) -> Result<Arc<GpuScene>> {
        loop {
            let scene = live.for_frame(camera, options, self.pace)?;
            live.take_errors().into_iter().try_for_each(Err)?;
            match scene {
                Some(scene) => return Ok(scene),
                None => std::thread::sleep(Duration::from_micros(200)),
            }
        }
    }

    /// Resolves the frame, scales it to the screen's size, and waits for that.
    fn present(&mut self, size @ [width, height]: [u32; 2]) -> Result<()> {
        self.display.frames_changed();
        let look = ResolveSettings { mix: Mix::Split(1.0), heatmap: None };
        self.display.update(&[&self.frame], View::Color, look, None, false)?;
        self.screen.take_if(|screen| [screen.texture().width(), screen.texture().height()] != size);
        let view = self.screen.get_or_insert_with(|| {
            let descriptor = wgpu::TextureDescriptor {
                label: Some("screen"),
                size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
                mip_level_count: 1,
                sample_count: 1,
                dimension: wgpu::TextureDimension::D2,
                format: Self::FORMAT,
                usage: wgpu::TextureUsages::RENDER_ATTACHMENT,
                view_formats: &[],
            };
            self.gpu.device().create_texture(&descriptor).create_view(&Default::default())
        });
        let attachment =
            wgpu::RenderPassColorAttachment { view, depth_slice: None, resolve_target: None, ops: Default::default() };
        let (mut encoder, color_attachments) = (self.gpu.encoder(), &[Some(attachment)]);
        let mut pass =
            encoder.begin_render_pass(&wgpu::RenderPassDescriptor { color_attachments, ..Default::default() });
        self.display
            .resolve
            .picture()
            .into_iter()
            .for_each(|picture| self.blit.record(&mut pass, picture, [0, 0], size));
        drop(pass);
        self.gpu.queue().submit([encoder.finish()]);
        self.gpu.finish()
    }
}

/// The pose at this fraction of the way from the first camera through the others to the last, at the first one's size.
fn along(cameras: &[Camera], fraction: f64) -> Camera {
    let legs = fraction * (cameras.len() - 1) as f64;
    let (from, to) = (&cameras[legs as usize], &cameras[(legs as usize + 1).min(cameras.len() - 1)]);
    let [start, end] = [from, to].map(|camera| DQuat::from_mat3(&camera.world_from_camera).normalize());
    let world_from_camera = DMat3::from_quat(start.slerp(end, legs.fract()));
    let lens = if from.size() == cameras[0].size() { from } else { &cameras[0] };
    Camera { position: from.position.lerp(to.position, legs.fract()), world_from_camera, ..lens.clone() }
}

/// The most memory that the process has had, where the system says.
pub(crate) fn peak_host_bytes() -> Option<u64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let kibibytes = status.lines().find_map(|line| line.strip_prefix("VmHWM:"))?.split_whitespace().next()?;
    Some(1024 * kibibytes.parse::<u64>().ok()?)
}
