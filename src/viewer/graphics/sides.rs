//! Keeps a frame of each compared picture up to date, drawing only what changed and never waiting.

use std::sync::Arc;
use std::time::{Duration, Instant};

use glam::DVec3;

use crate::scene::SceneTraits;
use crate::viewer::pace::{Resolution, is_worth_finishing};
use crate::viewer::settings::{Against, suited};
use crate::viewer::shot::Rival;
use crate::viewer::state::SideFigures;
use crate::{Camera, Frame, FrameStats, Gpu, GpuScene, Options, Outcome, Renderer, Result, Scene, View};

/// A draw that is done sooner needs no sign of progress.
const NOTICEABLE: Duration = Duration::from_millis(500);

struct Side {
    frame: Frame,
    /// What was last drawn or failed to be. `None` asks for a draw whatever is wanted.
    shot: Option<(Camera, Options)>,
    /// Present only while the frame holds all of `shot`.
    stats: Option<FrameStats>,
}

impl Side {
    fn forget(&mut self) {
        (self.shot, self.stats) = (None, None);
    }
}

/// The options of each side, and what else decides their shaders.
struct Request {
    /// Those of the first side's scene, and of the second's.
    scenes: [SceneTraits; 2],
    camera: Camera,
    sides: Vec<Options>,
}

impl Request {
    /// Asks about every side, because asking is what starts a compile.
    fn is_ready(&self, renderer: &mut Renderer) -> bool {
        let is_ready = |(options, scene)| renderer.is_ready_for(scene, &self.camera, &suited(options, &self.camera));
        self.sides.iter().zip(self.scenes).map(is_ready).filter(|&ready| !ready).count() == 0
    }

    /// Whether its options can stand in for others under this camera, with the same shaders.
    fn suits(&self, camera: &Camera) -> bool {
        self.camera.lens == camera.lens && self.camera.distortion.is_none() == camera.distortion.is_none()
    }
}

/// News of a whole set of frames.
pub(super) struct Drawn {
    pub sides: Vec<SideFigures>,
    pub against: Against,
    /// On the GPU's clock if it has one.
    pub milliseconds: f64,
    pub resolution: Resolution,
}

pub(super) struct Sides {
    gpu: Gpu,
    renderer: Renderer,
    scene: Option<Arc<GpuScene>>,
    rival: Option<Rival>,
    sides: Vec<Side>,
    /// The latest request whose shaders were all compiled.
    ready: Option<Request>,
    /// One at a time, or a drag across the queue sizes would start a compile for each.
    compiling: Option<Request>,
    /// When the frames last began to change, until that has been reported.
    changing_since: Option<Instant>,
    /// When the first of the draws was given up that have left the screen without a new picture.
    starved_since: Option<Instant>,
    resolution: Resolution,
}

impl Sides {
    pub(super) fn new(gpu: &Gpu) -> Self {
        let mut renderer = Renderer::new(gpu);
        renderer.set_stage_timing(true);
        let (scene, rival, sides, ready, compiling, changing_since, starved_since, resolution) = Default::default();
        let gpu = gpu.clone();
        Self { gpu, renderer, scene, rival, sides, ready, compiling, changing_since, starved_since, resolution }
    }

    /// Returns whether it is another than before.
    pub(super) fn set_scene(&mut self, scene: &Arc<GpuScene>) -> bool {
        if self.scene.replace(Arc::clone(scene)).is_some_and(|old| Arc::ptr_eq(&old, scene)) {
            return false;
        }
        self.release_scenes();
        // They may stand in for others, and their indices are those of the old scene.
        let requests = self.ready.iter_mut().chain(&mut self.compiling);
        requests.flat_map(|request| &mut request.sides).for_each(|options| options.hidden = None);
        true
    }

    pub(super) fn release_scenes(&mut self) {
        self.renderer.release_scenes();
        self.sides.iter_mut().for_each(Side::forget);
    }

    /// Sets what the picture is compared with, unless that is the same scene in another order.
    pub(super) fn set_rival(&mut self, rival: Option<Rival>) {
        if self.rival != rival {
            self.rival = rival;
            self.sides.iter_mut().skip(1).for_each(Side::forget);
            // The second side's options were meant for another scene.
            let requests = self.ready.iter_mut().chain(&mut self.compiling);
            requests.for_each(|request| request.sides.truncate(1));
            self.changing_since = Some(Instant::now());
        }
    }

    pub(super) fn is_drawing(&self) -> bool {
        self.sides.iter().any(|side| side.frame.in_flight() > 0)
    }

    /// Whether the GPU is busy until the picture is done. A heavy one leaves a gap after each band.
    pub(super) fn blocks_gpu(&self) -> bool {
        self.sides.iter().any(|side| side.frame.in_flight() > usize::from(side.frame.progress().is_some()))
    }

    /// How far a heavy picture has come, and how long that has taken, once the wait is noticeable.
    pub(super) fn progress(&self) -> Option<(f32, Duration)> {
        let share = self.sides.iter().filter_map(|side| side.frame.progress()).reduce(f32::min)?;
        Some((share, self.changing_since?.elapsed())).filter(|&(_, elapsed)| elapsed >= NOTICEABLE)
    }

    /// Whether the drawing in flight should be left to finish, though another picture may be wanted.
    fn should_finish(&self, wanted: &Camera) -> bool {
        let is_larger = self.sides.iter().any(|side| side.frame.size()[0] > wanted.width);
        let starved = self.starved_since.map_or(Duration::ZERO, |since| since.elapsed());
        let is_slow = |(share, elapsed)| !is_worth_finishing(share, elapsed, starved);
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
        let (camera, options) = self.sides.first()?.shot.as_ref()?;
        let is_whole = |side: &Side| side.stats.is_some() && side.shot.as_ref().is_some_and(|shot| shot.0 == *camera);
        let mut frames: Vec<&Frame> = self.sides.iter().map(|side| &side.frame).collect();
        if let Some(Rival::Photo(photo)) = &self.rival {
            frames.push(photo);
        }
        let fit_together = frames.len() <= 2 && frames.iter().all(|frame| frame.size() == frames[0].size());
        (self.sides.iter().all(is_whole) && fit_together).then_some((frames, options.view))
    }

    /// Starts on the shaders that most scenes need, while there is none yet.
    pub(super) fn prepare(&mut self, sides: &[Options]) -> Result<()> {
        let (scene, camera) =
            (Scene::new(0)?, Camera::look_at(DVec3::ZERO, DVec3::Z, DVec3::Y, Camera::DEFAULT_FOV, [1, 1])?);
        self.choose(Request { scenes: [scene.traits(); 2], camera, sides: sides.to_vec() });
        Ok(())
    }

    fn choose(&mut self, wanted: Request) {
        if self.compiling.is_none() {
            let place = if wanted.is_ready(&mut self.renderer) { &mut self.ready } else { &mut self.compiling };
            *place = Some(wanted);
        }
    }

    /// Submits a draw for each side that is out of date. While shaders compile, earlier options stand in if they can.
    pub(super) fn draw(&mut self, camera: &Camera, resolution: Resolution, sides: Vec<Options>) -> Result<()> {
        if self.should_finish(camera) {
            return Ok(());
        }
        let Some(first) = self.scene.clone() else { return self.prepare(&sides) };
        let second = if let Some(Rival::Scene(second)) = &self.rival { &second.0 } else { &first };
        let scenes = [Arc::clone(&first), Arc::clone(second)];
        let traits = scenes.each_ref().map(|scene| scene.traits);
        self.choose(Request { scenes: traits, camera: camera.clone(), sides });
        let ready = self.ready.as_ref().filter(|ready| ready.scenes == traits && ready.suits(camera));
        let Some(Request { sides, .. }) = ready else { return Ok(()) };
        if self.sides.len() != sides.len() {
            self.sides.resize_with(sides.len(), || Side { frame: Frame::new(&self.gpu), shot: None, stats: None });
            self.changing_since = Some(Instant::now());
        }
        for ((side, options), scene) in self.sides.iter_mut().zip(sides).zip(&scenes) {
            let options = &suited(options, camera);
            let shot = Some((camera.clone(), options.clone()));
            if side.shot != shot {
                if side.frame.in_flight() > 0 {
                    self.starved_since.get_or_insert_with(Instant::now);
                }
                (side.shot, side.stats) = (shot, None);
                (self.changing_since, self.resolution) = (Some(Instant::now()), resolution);
                self.renderer.draw(&mut side.frame, scene, camera, options)?;
            }
        }
        Ok(())
    }

    /// Takes in finished draws and compiles. Returns whether [`Sides::draw`] may now have more to do.
    pub(super) fn poll(&mut self) -> Result<bool> {
        let (was_drawing, was_blocking) = (self.is_drawing(), self.blocks_gpu());
        for side in self.sides.iter_mut().filter(|side| side.frame.in_flight() > 0) {
            match self.renderer.poll(&mut side.frame)? {
                // That was of a draw whose place another has taken.
                _ if side.frame.in_flight() > 0 => {}
                Some(Outcome::Complete(stats)) => side.stats = side.shot.is_some().then_some(stats),
                Some(Outcome::Overflowed) => side.shot = None,
                Some(Outcome::Superseded) | None => {}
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
        self.starved_since = None;
        let drawn = self.sides.iter().filter_map(|side| side.shot.as_ref().zip(side.stats.as_ref()));
        let gpu_ms: Option<f64> = drawn.clone().map(|(_, stats)| stats.gpu_ms()).sum();
        let sides = drawn.map(|((_, options), stats)| SideFigures {
            order: options.order,
            visible_splats: stats.visible_splats,
            bands: stats.bands,
            tile_entries: stats.tile_entries,
            stages: stats.stages.clone(),
        });
        let against = self.rival.as_ref().map_or(Against::Order, Rival::kind);
        let milliseconds = gpu_ms.unwrap_or(1e3 * elapsed.as_secs_f64());
        Some(Drawn { sides: sides.collect(), against, milliseconds, resolution: self.resolution })
    }
}
