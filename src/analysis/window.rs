//! Times the window's work per frame with a moving camera, without opening a window.

use glam::Vec2;

use super::rounds::Rounds;
use crate::render::{Display, Mix, ResolveSettings, Timing};
use crate::{Camera, Frame, Gpu, GpuScene, Heatmap, Options, Outcome, Renderer, Result};

/// Each time is in milliseconds on the wall clock: the median for each camera, averaged over the cameras.
pub(crate) struct WindowTimes {
    /// The frames alone: one, or two in a comparison.
    pub(crate) frames_ms: f64,
    /// Those frames with their timestamps, resolved and measured. Only presenting is left out.
    pub(crate) window_ms: f64,
}

impl WindowTimes {
    /// `sides` has the options of each frame.
    pub(super) fn run(
        gpu: &Gpu,
        renderer: &mut Renderer,
        scene: &GpuScene,
        sides: &[Options],
        rounds: &mut Rounds<'_>,
    ) -> Result<Self> {
        let mut frames: Vec<Frame> = sides.iter().map(|_| Frame::new(gpu)).collect();
        renderer.set_stage_timing(false);
        let alone = rounds.time(|camera| draw_all(renderer, &mut frames, scene, camera, sides))?;

        let (mut display, mut heatmap) = (Display::new(gpu), None::<Heatmap>);
        renderer.set_timing(Timing::Whole);
        // As in the window, the last frames are resolved just ahead of the next draws, with no wait between.
        let whole = rounds.time(|camera| {
            let look = ResolveSettings { mix: Mix::Split(0.5), heatmap: heatmap.map(|heatmap| (heatmap, 1.0)) };
            display.frames_changed();
            display.update(&Vec::from_iter(&frames), sides[0].view, look, Some(Vec2::splat(0.5)), heatmap.is_none())?;
            draw_all(renderer, &mut frames, scene, camera, sides)?;
            heatmap = display.take_results()?.and_then(|answers| Some(answers.fit?.heatmap)).or(heatmap);
            Ok(())
        })?;
        Ok(Self { frames_ms: alone.wall_ms(), window_ms: whole.wall_ms() })
    }
}

/// Submits every frame before it waits for any. A redraw after an overflow counts towards the time.
fn draw_all(
    renderer: &mut Renderer,
    frames: &mut [Frame],
    scene: &GpuScene,
    camera: &Camera,
    sides: &[Options],
) -> Result<()> {
    for (frame, options) in frames.iter_mut().zip(sides) {
        renderer.draw(frame, scene, camera, options)?;
    }
    for (frame, options) in frames.iter_mut().zip(sides) {
        if renderer.wait(frame)? == Some(Outcome::Overflowed) {
            renderer.draw_complete(frame, scene, camera, options)?;
        }
    }
    Ok(())
}
