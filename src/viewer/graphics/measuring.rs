//! Runs the requested measurements on workers. Drawing the picture has priority.

use std::sync::Arc;

use image::RgbImage;
use image::buffer::ConvertBuffer;

use super::canvas::Canvas;
use super::editing::Editing;
use super::query::Query;
use super::worker::Worker;
use crate::analysis::{Inspection, Popping, Reference, Savings, Shot, SweepPoint, Target, TileCounts, sweep};
use crate::camera_path::CameraPath;
use crate::io::Progress;
use crate::render::Download;
use crate::viewer::measurements::{Cameras, Inspected, Results};
use crate::viewer::state::State;
use crate::{Camera, Error, GpuScene, Options, Order, Picture, Renderer, Result};

#[derive(Default)]
pub(super) struct Measuring {
    inspection: Query<(Target, Shot, Reference), (Inspected, Inspection)>,
    sweep: Query<Vec<Shot>, Vec<SweepPoint>>,
    sweep_is_outdated: bool,
    popping: Query<([Shot; 2], Arc<CameraPath>), Vec<Popping>>,
    popping_is_outdated: bool,
    tiles: Query<Shot, TileCounts>,
    savings: Query<Vec<Shot>, Savings>,
    dataset_savings: Query<Vec<Shot>, Savings>,
    ssim: Query<(Shot, Reference), f64>,
    editing: Editing,
}

/// The inputs of each measurement, if it is requested.
pub(super) struct Inputs {
    inspection: Option<(Target, Shot, Reference)>,
    sweep: Option<Vec<Shot>>,
    popping: Option<([Shot; 2], Arc<CameraPath>)>,
    cost: Option<Shot>,
    dataset_cost: Option<Vec<Shot>>,
    ssim: Option<(Shot, Reference)>,
}

impl Inputs {
    /// `shown` gives what the window would show under a camera.
    pub(super) fn of(state: &State, shown: impl Fn(&Camera) -> Option<(Shot, Option<Reference>)>) -> Self {
        let in_color = |camera: &Camera| {
            shown(camera).map(|(shot, other)| (shot.in_color(), other.map(|it| it.map(Shot::in_color))))
        };
        let shot = |camera: &Camera| Some(in_color(camera)?.0);
        let dataset =
            || state.scene.as_ref()?.cameras.iter().map(shot).collect::<Option<Vec<_>>>().filter(|all| !all.is_empty());
        let inspection = state.requests.inspected.as_ref().and_then(|Inspected { camera, target }| {
            let (shot, reference) = in_color(camera)?;
            let is_pixel = matches!(target, Target::Pixel(_) | Target::WorstPixel);
            let fits =
                |it: &Reference| !matches!(it, Reference::Photo(it) if it.size() != [camera.width, camera.height]);
            let other_order = || shot.in_order(Reference::default_order(shot.options.order)).into();
            let reference = reference.filter(|it| is_pixel && fits(it)).unwrap_or_else(other_order);
            Some((*target, shot, reference))
        });
        let sweep = state.requests.sweep.as_ref().and_then(|cameras| match cameras {
            Cameras::One(camera) => Some(vec![shot(camera)?]),
            Cameras::Dataset => dataset(),
        });
        let popping = state.requests.popping.zip(state.path()).and_then(|(orders, path)| {
            let shot = shot(&path.frame(0))?.with(|options| options.sort_from = None);
            Some((orders.map(|order| shot.in_order(order)), Arc::clone(path)))
        });
        let compared = state.against().and_then(|_| in_color(&state.layout()?.camera));
        Self {
            inspection,
            popping,
            // With one order, so that choosing another does not start it again.
            sweep: sweep.map(|shots| shots.iter().map(|shot| shot.in_order(Order::Global)).collect()),
            cost: state.shows_cost().then(|| shot(&state.inspected_camera()?)).flatten(),
            dataset_cost: state.requests.dataset_savings.then(dataset).flatten(),
            // It is taken from the frames on the screen, so it waits for their detail to settle.
            ssim: compared.filter(|_| !state.stats.is_streaming).and_then(|(shot, reference)| Some((shot, reference?))),
        }
    }
}

impl Measuring {
    /// `quick` is for what the user is waiting to see, and `slow` for measurements over many frames.
    pub(super) fn update(
        &mut self,
        state: &State,
        inputs: Inputs,
        on_gpu: Option<&Arc<GpuScene>>,
        canvas: &mut Canvas,
        workers @ [quick, slow]: &[Worker; 2],
    ) {
        let Some(open) = &state.scene else { return };
        let is_idle = !canvas.is_drawing() && !canvas.is_compiling();
        let is_at_rest = is_idle && !state.pointer.is_down && !open.is_moving();

        self.inspection.update(inputs.inspection, |(target, shot, reference)| {
            let (scene, asked) = (Arc::clone(open.scene()), Inspected { camera: shot.camera.clone(), target });
            is_idle.then(|| {
                quick
                    .start(move |renderer, _| Ok((asked, Inspection::of(renderer, target, &scene, &shot, &reference)?)))
            })
        });
        self.tiles.update(inputs.cost.as_ref().map(|shot| shot.in_order(Order::Global)), |shot| {
            is_at_rest.then(|| quick.start(move |renderer, _| TileCounts::of(renderer, &shot)))
        });
        // Timings are valid only on an otherwise idle GPU.
        let can_time = is_at_rest && self.inspection.result.progress.is_none() && self.tiles.result.progress.is_none();
        let time = |shots: Vec<Shot>| {
            can_time.then(|| slow.start(move |renderer, progress| Savings::of(renderer, &shots, progress)))
        };
        let hides = !open.document.hidden().is_empty();
        self.savings.update(inputs.cost.filter(|_| hides).map(|shot| vec![shot]), time);
        self.dataset_savings.update(inputs.dataset_cost.filter(|_| hides), time);
        self.sweep_is_outdated = self.sweep.update_once(state.requests.sweep_number, inputs.sweep, |shots| {
            can_time.then(|| slow.start(move |renderer, progress| sweep_shots(renderer, &shots, progress)))
        });
        self.popping_is_outdated =
            self.popping.update_once(state.requests.popping_number, inputs.popping, |(shots, path)| {
                Some(slow.start(move |renderer, progress| popping_along(renderer, &shots, &path, progress)))
            });
        self.editing.update(state, on_gpu, can_time, workers);
        self.ssim.update(inputs.ssim, |_| {
            let downloads = is_at_rest.then(|| canvas.download_frames()).flatten()?;
            Some(quick.start(|_, _| ssim(downloads)))
        });
    }

    pub(super) fn poll(&mut self, errors: &mut Vec<Error>) -> Results {
        Results {
            inspection: self.inspection.result.clone(),
            sweep: self.sweep.polled(errors),
            sweep_is_outdated: self.sweep_is_outdated,
            popping: self.popping.polled(errors),
            popping_is_outdated: self.popping_is_outdated,
            tiles: self.tiles.polled(errors),
            savings: self.savings.polled(errors),
            dataset_savings: self.dataset_savings.polled(errors),
            ssim: self.ssim.polled(errors),
            editing: self.editing.poll(errors),
        }
    }

    /// Returns whether the inspection has just failed.
    pub(super) fn poll_inspection(&mut self, errors: &mut Vec<Error>) -> bool {
        self.inspection.poll(errors) && self.inspection.get().is_none()
    }

    pub(super) fn is_busy(&self) -> bool {
        let Self { inspection, sweep, popping, tiles, savings, dataset_savings, ssim, editing, .. } = self;
        let slow =
            [sweep.is_busy(), popping.is_busy(), savings.is_busy(), dataset_savings.is_busy(), editing.is_busy()];
        inspection.is_busy() || tiles.is_busy() || ssim.is_busy() || slow.contains(&true)
    }
}

/// The shots differ only in their cameras, and in how the options were adapted to those.
fn sweep_shots(renderer: &Renderer, shots: &[Shot], progress: &Progress) -> Result<Vec<SweepPoint>> {
    let (first, cameras) = (&shots[0], Vec::from_iter(shots.iter().map(|shot| shot.camera.clone())));
    let mut options = first.options.clone();
    if shots.iter().any(|shot| shot.options != options) {
        options = Options { footprint: None, mask: None, ..options };
    }
    sweep(renderer.gpu(), &first.scene, &cameras, &options, progress)
}

fn popping_along(
    renderer: &mut Renderer,
    shots: &[Shot],
    path: &CameraPath,
    progress: &Progress,
) -> Result<Vec<Popping>> {
    let (mut done, total) = (0, shots.len() * (path.len() - 1));
    let mut step = || {
        done += 1;
        progress.advance(done as f32 / total as f32)
    };
    shots.iter().map(|shot| Popping::measure(renderer, shot, path.frames(), &mut step)).collect()
}

fn ssim(downloads: [Download; 2]) -> Result<f64> {
    let [first, second] = downloads.map(|download| -> Result<Picture> {
        let image: RgbImage = download.wait()?.convert();
        Ok(Picture::from_rgb8(image.dimensions().into(), &image))
    });
    first?.ssim(&second?)
}
