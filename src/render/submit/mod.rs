//! A draw on its way through the GPU, submitted a band of one of its layers at a time.
//!
//! A picture that had to be split is paced: each band is submitted when the last has finished. So other work on the
//! queue, such as a window's, waits for one band at most.

pub(super) mod budget;
pub(super) mod outcome;
pub(super) mod timer;

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Instant;

use self::budget::Budget;
use self::timer::Timer;
use super::pipeline::bands::{Band, Bands};
use super::pipeline::frustum::Frustum;
use super::pipeline::uniforms::{Counters, FrameUniforms, Passes};
use super::pipeline::usage::{ENTRIES, Usage, VISIBLE, exceeds};
use super::pipeline::{BoundStages, Stage};
use super::{FrameStats, Outcome};
use crate::gpu::{Job, Readback};
use crate::{Gpu, Result};

const COUNTERS_BYTES: u64 = size_of::<Counters>() as u64;
/// The first stages are submitted separately, for the GPU to run while the host records the others.
const EARLY_STAGES: usize = 3;

/// One band of one layer.
#[derive(Clone, Debug)]
pub(crate) struct LayerBand {
    pub(crate) stages: Arc<BoundStages>,
    pub(crate) uniforms: FrameUniforms,
    pub(crate) frustum: Option<Frustum>,
    pub(crate) band: Band,
    /// False for the layers that only serve to measure the shown one.
    pub(crate) is_shown: bool,
}

#[derive(Debug)]
pub(crate) struct Submission {
    piece: LayerBand,
    pub(crate) allowed: Usage,
    pub(crate) passes: Passes,
    start: Instant,
    is_timed: bool,
    /// The counters, then the timestamps.
    readback: Readback,
}

#[derive(Debug, Default)]
pub(crate) struct Draw {
    waiting: VecDeque<LayerBand>,
    submitted: VecDeque<Submission>,
    is_paced: bool,
    /// Why the picture will not be completed.
    failure: Option<Outcome>,
    stats: FrameStats,
    /// Whether a piece came without times, which would make the totals too low.
    lacks_times: bool,
    /// The usage of the bands that are done, and the highest cost of an entry among them.
    total: Usage,
    entry_cost: u32,
    tiles_done: u64,
}

impl Draw {
    /// The fraction of a paced draw that is done.
    pub(crate) fn progress(&self) -> Option<f32> {
        let pieces = self.submitted.iter().map(|submission| &submission.piece).chain(&self.waiting);
        let left: u64 = pieces.map(|piece| u64::from(piece.band.size.element_product())).sum();
        self.is_paced.then(|| self.tiles_done as f32 / (self.tiles_done + left) as f32)
    }

    /// Submits nothing more, since that would overwrite a later draw.
    pub(crate) fn supersede(&mut self) {
        self.is_paced = false;
        if !self.waiting.is_empty() {
            self.stop(Outcome::Superseded);
        }
    }

    fn stop(&mut self, outcome: Outcome) {
        self.waiting.clear();
        self.failure.get_or_insert(outcome);
    }

    fn count(&mut self, piece: &LayerBand, usage: Usage) {
        self.tiles_done += u64::from(piece.band.size.element_product());
        self.entry_cost = self.entry_cost.max(piece.stages.variant.entry_cost());
        self.total = self.total.plus(if piece.is_shown { usage } else { Usage { counts: [0; 3], ..usage } });
        if piece.is_shown {
            self.stats.visible_splats += u64::from(usage.counts[VISIBLE]);
            self.stats.tile_entries += u64::from(usage.counts[ENTRIES]);
            self.stats.bands += 1;
        }
    }
}

/// Submits bands and collects their results. A band that does not fit is split, or asks for larger buffers.
#[derive(Debug)]
pub(crate) struct Submitter {
    gpu: Gpu,
    pub(crate) budget: Budget,
    pub(crate) timer: Option<Timer>,
    spare_readbacks: Vec<Readback>,
    /// How many there have been.
    submissions: u32,
}

impl Submitter {
    pub(crate) fn new(gpu: &Gpu) -> Self {
        Self { gpu: gpu.clone(), budget: Budget::new(gpu), timer: None, spare_readbacks: Vec::new(), submissions: 0 }
    }

    pub(crate) fn start(&mut self, pieces: VecDeque<LayerBand>, bands: &Bands) -> Draw {
        let mut draw = Draw { waiting: pieces, is_paced: bands.is_split(), ..Draw::default() };
        self.feed(&mut draw);
        draw
    }

    /// Collects the submissions that have finished, or all of them if `may_block`, and submits those that are due.
    pub(crate) fn advance(&mut self, draw: &mut Draw, bands: &mut Bands, may_block: bool) -> Result<Option<Outcome>> {
        while let Some(submission) = draw.submitted.pop_front_if(|next| may_block || next.readback.has_arrived()) {
            let (piece, allowed) = (submission.piece.clone(), submission.allowed);
            let (usage, times) = self.collect(submission)?;
            draw.lacks_times |= times.is_none();
            piece.stages.stage_names().zip(times.unwrap_or_default()).for_each(|stage| draw.stats.add_time(stage));
            if usage.fits(allowed) {
                draw.count(&piece, usage);
            } else {
                let parts = bands.split(
                    piece.band,
                    self.budget.grow_or_split(piece.band, piece.stages.variant.entry_cost(), usage)?,
                );
                if draw.is_paced && !exceeds(self.budget.requested, piece.stages.buffers.capacity) {
                    parts
                        .into_iter()
                        .rev()
                        .for_each(|band| draw.waiting.push_front(LayerBand { band, ..piece.clone() }));
                } else {
                    draw.stop(Outcome::Overflowed);
                }
            }
            self.feed(draw);
        }
        if !draw.submitted.is_empty() {
            return Ok(None);
        }
        if draw.failure.is_none() && self.budget.is_oversplit(draw.stats.bands, draw.entry_cost, draw.total) {
            bands.rejoin();
        }
        if draw.lacks_times {
            draw.stats.stages.clear();
        }
        Ok(Some(draw.failure.take().unwrap_or_else(|| Outcome::Complete(std::mem::take(&mut draw.stats)))))
    }

    fn feed(&mut self, draw: &mut Draw) {
        while let Some(piece) = draw.waiting.pop_front_if(|_| !draw.is_paced || draw.submitted.is_empty()) {
            draw.submitted.push_back(self.submit(piece));
        }
    }

    pub(crate) fn submit(&mut self, piece: LayerBand) -> Submission {
        let (gpu, buffers, stages) = (&self.gpu, &piece.stages.buffers, piece.stages.for_band(piece.band));
        let allowed = self.budget.allowance(piece.band, piece.stages.variant.entry_cost(), buffers.capacity);
        self.submissions = self.submissions.wrapping_add(1);
        let (uniforms, end_pass) =
            (piece.uniforms.within(piece.band, piece.frustum, allowed, self.submissions), &piece.stages.end_pass);
        gpu.queue().write_buffer(&buffers.uniforms, 0, bytemuck::bytes_of(&uniforms));

        let mut readback =
            self.spare_readbacks.pop().unwrap_or_else(|| Readback::new(gpu, COUNTERS_BYTES + Timer::BYTES));
        let (start, mut encoder) = (Instant::now(), gpu.encoder());
        let pass_count = if let Some(timer) = &self.timer {
            timer.record(&mut encoder, &stages, end_pass, readback.buffer().slice(COUNTERS_BYTES..))
        } else {
            let ((early, rest), mut first) = (stages.split_at(EARLY_STAGES), gpu.encoder());
            record(&mut first, early, end_pass);
            gpu.queue().submit([first.finish()]);
            record(&mut encoder, rest, end_pass);
            2
        };
        encoder.copy_buffer_to_buffer(&buffers.counters, 0, readback.buffer(), 0, COUNTERS_BYTES);
        readback.request(&encoder);
        gpu.queue().submit([encoder.finish()]);
        drop(stages);
        Submission {
            piece,
            allowed,
            passes: [self.submissions, pass_count],
            start,
            is_timed: self.timer.is_some(),
            readback,
        }
    }

    /// Waits for a submission, and returns what it used, and its stages' times if they are known.
    pub(crate) fn collect(&mut self, mut submission: Submission) -> Result<(Usage, Option<Vec<f64>>)> {
        let words: Vec<u64> = submission.readback.take(&self.gpu)?;
        let (counters, ticks) = words.split_at(COUNTERS_BYTES as usize / size_of::<u64>());
        let (usage, stages) = (
            bytemuck::cast_slice::<_, Counters>(counters)[0].usage(&self.gpu, submission.passes)?,
            &submission.piece.stages,
        );
        if usage.fits(submission.allowed) && stages.variant.draws_picture() {
            self.budget.record_time(stages.variant.entry_cost(), usage, submission.start.elapsed());
        }
        let ticks = &ticks[..2 * stages.stage_names().count()];
        let times = submission.is_timed.then(|| Timer::durations(&self.gpu, ticks)).flatten();
        self.spare_readbacks.push(submission.readback);
        Ok((usage, times))
    }
}

fn record(encoder: &mut wgpu::CommandEncoder, stages: &[Stage], end_pass: &Job) {
    let mut pass = encoder.begin_compute_pass(&Default::default());
    stages.iter().for_each(|(_, job)| job.record(&mut pass));
    end_pass.record(&mut pass);
}

#[cfg(test)]
mod tests {
    use crate::{Error, Frame, Gpu, GpuOptions, GpuScene, Options, Renderer, Scene};

    #[test]
    fn a_frame_of_which_one_pass_was_dropped_is_never_complete() {
        let gpu = Gpu::new(&GpuOptions { shader_checks: true, ..GpuOptions::default() }).unwrap();
        let (scene, camera) =
            (GpuScene::upload(&gpu, &Scene::new(0).unwrap()).unwrap(), crate::render::tests::camera([8, 8]));
        let (mut renderer, mut frame) = (Renderer::new(&gpu), Frame::new(&gpu));
        renderer.draw_complete(&mut frame, &scene, &camera, &Options::default()).unwrap();
        renderer.draw(&mut frame, &scene, &camera, &Options::default()).unwrap();
        // As if there had been a further pass, which the system ended.
        frame.draws[0].submitted[0].passes[1] += 1;
        assert!(matches!(renderer.wait(&mut frame), Err(Error::DeviceLost(_))));
        assert!(frame.read().is_err());
    }
}
