//! Keeps a frame of each compared picture up to date, drawing only what changed and never waiting.

use std::sync::Arc;
use std::time::{Duration, Instant};

use by_address::ByAddress;
use glam::DVec3;

use crate::analysis::{Reference, Shot};
use crate::detail::{FrameCost, Quality};
use crate::render::Timing;
use crate::scene::SceneProperties;
use crate::viewer::measurements::SideStats;
use crate::viewer::settings::Against;
use crate::{Camera, Frame, FrameStats, Gpu, Options, Outcome, Renderer, Result, Scene, View};

/// A shorter draw needs no progress indicator.
const NOTICEABLE: Duration = Duration::from_millis(500);
/// Timing each stage slows a frame, so in flight only one frame in this time has it.
const STAGE_TIMING_INTERVAL: Duration = Duration::from_millis(500);

struct Side {
    frame: Frame,
    /// The last draw that was submitted, even if it failed. `None` forces a redraw.
    shot: Option<Shot>,
    /// Present only while the frame holds all of `shot`.
    stats: Option<FrameStats>,
    /// The latest times of the stages, and when they were asked for.
    stages: Vec<(&'static str, f64)>,
    stages_timed_at: Instant,
}

impl Side {
    fn invalidate(&mut self) {
        (self.shot, self.stats) = (None, None);
    }
}

/// The options of each side, and what else decides their shaders.
struct Request {
    /// Those of the first side's scene, and of the second's.
    scenes: [SceneProperties; 2],
    camera: Camera,
    sides: Vec<Options>,
}

impl Request {
    /// Checks every side, because the check is what starts a compile.
    fn is_ready(&self, renderer: &mut Renderer) -> bool {
        let is_ready =
            |(options, scene)| renderer.is_ready_for(scene, &self.camera, &Options::adapted_to(options, &self.camera));
        self.sides.iter().zip(self.scenes).map(is_ready).filter(|&ready| !ready).count() == 0
    }

    /// Whether its shaders also work for this camera, so that its options can be a fallback.
    fn suits(&self, camera: &Camera) -> bool {
        self.camera.lens == camera.lens && self.camera.distortion.is_none() == camera.distortion.is_none()
    }
}

/// A whole set of frames that has just been drawn.
pub(super) struct Drawn {
    pub sides: Vec<SideStats>,
    pub against: Against,
    /// Its time is on the GPU's clock if it has one.
    pub cost: FrameCost,
    /// The least share of the full detail, if any side has less than all of it.
    pub reduced_to: Option<f32>,
}

pub(super) struct Frames {
    renderer: Renderer,
    against: Against,
    photo: Option<ByAddress<Arc<Frame>>>,
    sides: Vec<Side>,
    /// The latest request whose shaders were all compiled.
    ready: Option<Request>,
    /// One at a time, or a drag across the queue sizes would start a compile for each.
    compiling: Option<Request>,
    /// When the frames last began to change, until that has been reported.
    changing_since: Option<Instant>,
    /// When a draw was first abandoned, since the screen last got a new picture.
    waiting_since: Option<Instant>,
    quality: Quality,
}

impl Frames {
    pub(super) fn new(gpu: &Gpu) -> Self {
        let renderer = Renderer::new(gpu);
        let (against, photo, sides, ready, compiling, changing_since, waiting_since, quality) = Default::default();
        Self { renderer, against, photo, sides, ready, compiling, changing_since, waiting_since, quality }
    }

    pub(super) fn release_scenes(&mut self) {
        self.renderer.release_scenes();
        self.sides.iter_mut().for_each(Side::invalidate);
    }

    pub(super) fn is_drawing(&self) -> bool {
        self.sides.iter().any(|side| side.frame.in_flight() > 0)
    }

    /// Whether the GPU is busy until the picture is done. A heavy one leaves a gap after each band.
    pub(super) fn blocks_gpu(&self) -> bool {
        self.sides.iter().any(|side| side.frame.in_flight() > usize::from(side.frame.progress().is_some()))
    }

    /// A slow draw's progress and elapsed time, once the wait is noticeable.
    pub(super) fn progress(&self) -> Option<(f32, Duration)> {
        let fraction = self.sides.iter().filter_map(|side| side.frame.progress()).reduce(f32::min)?;
        Some((fraction, self.changing_since?.elapsed())).filter(|&(_, elapsed)| elapsed >= NOTICEABLE)
    }

    /// Whether the drawing in flight should be left to finish, even if it is out of date.
    fn should_finish(&self, requested: &Camera) -> bool {
        let is_larger = self.sides.iter().any(|side| side.frame.size()[0] > requested.width);
        let waited = self.waiting_since.map_or(Duration::ZERO, |since| since.elapsed());
        let is_slow = |(fraction, elapsed)| !is_worth_finishing(fraction, elapsed, waited);
        self.blocks_gpu() || (self.is_drawing() && !is_larger && !self.progress().is_some_and(is_slow))
    }

    pub(super) fn is_compiling(&self) -> bool {
        self.compiling.is_some()
    }

    pub(super) fn gpu_bytes(&self) -> u64 {
        self.renderer.gpu_bytes() + self.sides.iter().map(|side| side.frame.gpu_bytes()).sum::<u64>()
    }

    /// The frames and their view, if each holds a whole picture under the same camera.
    pub(super) fn whole(&self) -> Option<(Vec<&Frame>, View)> {
        let Shot { camera, options, .. } = self.sides.first()?.shot.as_ref()?;
        let is_whole =
            |side: &Side| side.stats.is_some() && side.shot.as_ref().is_some_and(|shot| shot.camera == *camera);
        let mut frames: Vec<&Frame> = self.sides.iter().map(|side| &side.frame).collect();
        frames.extend(self.photo.as_ref().map(|photo| &***photo));
        let fit_together = frames.len() <= 2 && frames.iter().all(|frame| frame.size() == frames[0].size());
        (self.sides.iter().all(is_whole) && fit_together).then_some((frames, options.view))
    }

    pub(super) fn compile_ahead(&mut self, sides: &[Options]) -> Result<()> {
        let (scene, camera) =
            (Scene::new(0)?, Camera::look_at(DVec3::ZERO, DVec3::Z, DVec3::Y, Camera::DEFAULT_FOV, [1, 1])?);
        self.choose(Request { scenes: [scene.properties(); 2], camera, sides: sides.to_vec() });
        Ok(())
    }

    fn choose(&mut self, requested: Request) {
        if self.compiling.is_none() {
            let request = if requested.is_ready(&mut self.renderer) { &mut self.ready } else { &mut self.compiling };
            *request = Some(requested);
        }
    }

    /// Submits a draw for each side that is out of date. While shaders compile, it falls back to earlier options.
    pub(super) fn draw(
        &mut self,
        shot: Shot,
        reference: Option<Reference>,
        against: Against,
        quality: Quality,
    ) -> Result<()> {
        let camera = shot.camera.clone();
        let (second, photo) = match reference {
            Some(Reference::Shot(second)) => (Some(*second), None),
            Some(Reference::Photo(photo)) => (None, Some(photo)),
            None => (None, None),
        };
        if (against, &photo) != (self.against, &self.photo) {
            (self.against, self.photo, self.changing_since) = (against, photo, Some(Instant::now()));
            // The second side was meant for another kind of comparison.
            self.sides.iter_mut().skip(1).for_each(Side::invalidate);
            self.ready.iter_mut().chain(&mut self.compiling).for_each(|request| request.sides.truncate(1));
        }
        if self.should_finish(&camera) {
            return Ok(());
        }
        let scenes = [shot.scene.properties, second.as_ref().unwrap_or(&shot).scene.properties];
        let shots: Vec<Shot> = std::iter::once(shot).chain(second).collect();
        self.choose(Request {
            scenes,
            camera: camera.clone(),
            sides: shots.iter().map(|it| it.options.clone()).collect(),
        });
        let Some(ready) = self.ready.as_ref().filter(|ready| ready.scenes == scenes && ready.suits(&camera)) else {
            return Ok(());
        };
        let count = shots.len().min(ready.sides.len());
        if self.sides.len() != count {
            self.sides.resize_with(count, || Side {
                frame: Frame::new(self.renderer.gpu()),
                shot: None,
                stats: None,
                stages: Vec::new(),
                stages_timed_at: Instant::now(),
            });
            self.changing_since = Some(Instant::now());
        }
        for ((side, options), requested) in self.sides.iter_mut().zip(&ready.sides).zip(shots) {
            // The earlier hidden indices may be those of another scene.
            let Options { hidden, tinted, mask, .. } = requested.options;
            let options = Options { hidden, tinted, mask, ..options.clone() };
            let shot = Shot { options, ..requested };
            if side.shot.as_ref() != Some(&shot) {
                if side.frame.in_flight() > 0 {
                    self.waiting_since.get_or_insert_with(Instant::now);
                }
                (self.changing_since, self.quality, side.stats) = (Some(Instant::now()), quality, None);
                let is_flying = side.shot.as_ref().is_some_and(|last| last.options == shot.options);
                let times_stages = !is_flying || side.stages_timed_at.elapsed() >= STAGE_TIMING_INTERVAL;
                if times_stages {
                    side.stages_timed_at = Instant::now();
                }
                self.renderer.set_timing(if times_stages { Timing::Stages } else { Timing::Whole });
                let Shot { scene, camera, options } = side.shot.insert(shot);
                self.renderer.draw(&mut side.frame, scene, camera, options)?;
            }
        }
        Ok(())
    }

    /// Collects finished draws and compiles. Returns whether [`Frames::draw`] may now have more to do.
    pub(super) fn poll(&mut self) -> Result<bool> {
        let (was_drawing, was_blocking) = (self.is_drawing(), self.blocks_gpu());
        for side in self.sides.iter_mut().filter(|side| side.frame.in_flight() > 0) {
            match self.renderer.poll(&mut side.frame)? {
                // That was the outcome of a draw that a later one has replaced.
                _ if side.frame.in_flight() > 0 => {}
                Some(Outcome::Complete(stats)) => {
                    if !matches!(stats.stages[..], [(Timing::WHOLE, _)]) {
                        side.stages.clone_from(&stats.stages);
                    }
                    side.stats = side.shot.is_some().then_some(stats);
                }
                Some(Outcome::Overflowed) => side.shot = None,
                Some(Outcome::Superseded) | None => {}
            }
            // The sides share their tile lists' buffers, so heavy ones that took turns would each list them again.
            if side.frame.progress().is_some() {
                break;
            }
        }
        if let Some(compiled) = self.compiling.take_if(|request| request.is_ready(&mut self.renderer)) {
            self.ready = Some(compiled);
            return Ok(true);
        }
        Ok(was_drawing != self.is_drawing() || was_blocking != self.blocks_gpu())
    }

    /// Reports, once, that the frames have changed and are whole again.
    pub(super) fn take_drawn(&mut self) -> Option<Drawn> {
        self.whole()?;
        let elapsed = self.changing_since.take()?.elapsed();
        self.waiting_since = None;
        let drawn = self.sides.iter().filter_map(|side| Some((side, side.shot.as_ref()?, side.stats.as_ref()?)));
        let gpu_ms: Option<f64> = drawn.clone().map(|(.., stats)| stats.gpu_ms()).sum();
        let reduced_to = drawn.clone().filter_map(|(_, shot, _)| shot.scene.reduced_to).reduce(f32::min);
        let (_, Shot { camera, .. }, &FrameStats { drawn_splats, .. }) = drawn.clone().next()?;
        let sides = drawn.map(|(side, shot, stats)| SideStats {
            order: shot.options.order,
            drawn_splats: stats.drawn_splats,
            visible_splats: stats.visible_splats,
            tile_entries: stats.tile_entries,
            stages: side.stages.clone(),
        });
        let milliseconds = gpu_ms.unwrap_or(1e3 * elapsed.as_secs_f64());
        let pixels = u64::from(camera.width) * u64::from(camera.height);
        let cost = FrameCost { quality: self.quality, milliseconds, pixels, drawn_splats };
        Some(Drawn { sides: sides.collect(), against: self.against, cost, reduced_to })
    }
}

/// Whether to finish a slow, outdated picture, of which `fraction` was drawn in `elapsed`. The longer the
/// screen has `waited` for a picture the more it is worth, or a camera that keeps moving would never get one.
fn is_worth_finishing(fraction: f32, elapsed: Duration, waited: Duration) -> bool {
    let allowance = waited.clamp(Duration::from_secs(2), Duration::from_secs(10));
    elapsed.mul_f32(1.0 - fraction) <= allowance.mul_f32(fraction)
}

#[test]
fn a_slow_picture_is_finished_once_the_screen_has_waited_as_long_but_an_endless_one_never() {
    let after = |waited, done| is_worth_finishing(done, Duration::from_secs(1), Duration::from_secs(waited));
    assert_eq!([after(0, 0.5), after(0, 0.2), after(5, 0.2), after(900, 0.01)], [true, false, true, false]);
}
