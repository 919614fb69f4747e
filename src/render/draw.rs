//! A draw on its way through the GPU, submitted a band of one of its layers at a time.
//!
//! A picture that had to be split is paced: each band is submitted when the last has finished. So other work on the
//! queue, such as a window's, waits for one band at most.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Instant;

use super::bands::{Band, Bands};
use super::buffers::{ENTRIES, VISIBLE};
use super::pipeline::{Pipeline, Stage};
use super::room::{Need, exceeds};
use super::timer::Timer;
use super::uniforms::{Counters, FrameUniforms, Passes};
use super::{FrameStats, Outcome, Renderer};
use crate::Result;
use crate::gpu::{Job, Readback};

const COUNTERS_BYTES: u64 = size_of::<Counters>() as u64;
/// So many stages are submitted by themselves, for the GPU to run while the host records the others.
const HEAD_START: usize = 3;

/// One band of one layer.
#[derive(Clone, Debug)]
pub(super) struct Piece {
    pub(super) pipeline: Arc<Pipeline>,
    pub(super) uniforms: FrameUniforms,
    pub(super) band: Band,
    /// False for the layers that only serve to measure the shown one.
    pub(super) is_shown: bool,
}

#[derive(Debug)]
pub(super) struct Submission {
    piece: Piece,
    pub(super) allowed: Need,
    pub(super) passes: Passes,
    start: Instant,
    is_timed: bool,
    /// The counters, then the timestamps.
    readback: Readback,
}

#[derive(Debug, Default)]
pub(super) struct Draw {
    waiting: VecDeque<Piece>,
    submitted: VecDeque<Submission>,
    is_paced: bool,
    /// Why the picture will not be completed.
    setback: Option<Outcome>,
    stats: FrameStats,
    /// Whether a piece came without times, so that those of the others would be too little.
    lacks_times: bool,
    /// The need of the pieces that are done, and the effort of the hardest.
    total: Need,
    effort: u32,
    tiles_done: u64,
}

impl Draw {
    /// The share of a paced draw that is done.
    pub(super) fn progress(&self) -> Option<f32> {
        let pieces = self.submitted.iter().map(|submission| &submission.piece).chain(&self.waiting);
        let left: u64 = pieces.map(|piece| u64::from(piece.band.size.element_product())).sum();
        self.is_paced.then(|| self.tiles_done as f32 / (self.tiles_done + left) as f32)
    }

    /// Submits nothing more, since that would overwrite a later draw.
    pub(super) fn give_way(&mut self) {
        self.is_paced = false;
        if !self.waiting.is_empty() {
            self.stop(Outcome::Superseded);
        }
    }

    fn stop(&mut self, outcome: Outcome) {
        self.waiting.clear();
        self.setback.get_or_insert(outcome);
    }

    fn count(&mut self, piece: &Piece, need: Need) {
        self.tiles_done += u64::from(piece.band.size.element_product());
        self.effort = self.effort.max(piece.pipeline.variant.effort());
        self.total = self.total.plus(if piece.is_shown { need } else { Need { counts: [0; 3], ..need } });
        if piece.is_shown {
            self.stats.visible_splats += u64::from(need.counts[VISIBLE]);
            self.stats.tile_entries += u64::from(need.counts[ENTRIES]);
            self.stats.bands += 1;
        }
    }
}

impl Renderer {
    pub(super) fn start(&mut self, pieces: VecDeque<Piece>, bands: &Bands) -> Draw {
        let mut draw = Draw { waiting: pieces, is_paced: bands.is_split(), ..Draw::default() };
        self.feed(&mut draw);
        draw
    }

    /// Collects the submissions that have finished, or all of them if `may_block`, and submits those that are due.
    pub(super) fn advance(&mut self, draw: &mut Draw, bands: &mut Bands, may_block: bool) -> Result<Option<Outcome>> {
        while let Some(submission) = draw.submitted.pop_front_if(|next| may_block || next.readback.has_arrived()) {
            let (piece, allowed) = (submission.piece.clone(), submission.allowed);
            let (need, times) = self.collect(submission)?;
            draw.lacks_times |= times.is_none();
            piece.pipeline.stage_names().zip(times.unwrap_or_default()).for_each(|stage| draw.stats.add_time(stage));
            if need.fits(allowed) {
                draw.count(&piece, need);
            } else {
                let parts =
                    bands.split(piece.band, self.room.make_for(piece.band, piece.pipeline.variant.effort(), need)?);
                if draw.is_paced && !exceeds(self.room.wanted, piece.pipeline.buffers.capacity) {
                    parts.into_iter().rev().for_each(|band| draw.waiting.push_front(Piece { band, ..piece.clone() }));
                } else {
                    draw.stop(Outcome::Overflowed);
                }
            }
            self.feed(draw);
        }
        if !draw.submitted.is_empty() {
            return Ok(None);
        }
        if draw.setback.is_none() && self.room.is_oversplit(draw.stats.bands, draw.effort, draw.total) {
            bands.rejoin();
        }
        if draw.lacks_times {
            draw.stats.stages.clear();
        }
        Ok(Some(draw.setback.take().unwrap_or_else(|| Outcome::Complete(std::mem::take(&mut draw.stats)))))
    }

    fn feed(&mut self, draw: &mut Draw) {
        while let Some(piece) = draw.waiting.pop_front_if(|_| !draw.is_paced || draw.submitted.is_empty()) {
            draw.submitted.push_back(self.submit(piece));
        }
    }

    pub(super) fn submit(&mut self, piece: Piece) -> Submission {
        let (gpu, buffers, stages) = (&self.gpu, &piece.pipeline.buffers, piece.pipeline.stages(piece.band));
        let allowed = self.room.allowance(piece.band, piece.pipeline.variant.effort(), buffers.capacity);
        self.submissions = self.submissions.wrapping_add(1);
        let (uniforms, end_pass) =
            (piece.uniforms.within(piece.band, allowed, self.submissions), &piece.pipeline.end_pass);
        gpu.queue().write_buffer(&buffers.uniforms, 0, bytemuck::bytes_of(&uniforms));

        let mut readback =
            self.spare_readbacks.pop().unwrap_or_else(|| Readback::new(gpu, COUNTERS_BYTES + Timer::BYTES));
        let (start, mut encoder) = (Instant::now(), gpu.encoder());
        let pass_count = if let Some(timer) = &self.timer {
            timer.record(&mut encoder, &stages, end_pass, readback.buffer().slice(COUNTERS_BYTES..))
        } else {
            let ((head_start, rest), mut first) = (stages.split_at(HEAD_START), gpu.encoder());
            record(&mut first, head_start, end_pass);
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

    /// Waits for a submission, and returns the room that it needed, and its stages' times if they are known.
    pub(super) fn collect(&mut self, mut submission: Submission) -> Result<(Need, Option<Vec<f64>>)> {
        let words: Vec<u64> = submission.readback.take(&self.gpu)?;
        let (counters, ticks) = words.split_at(COUNTERS_BYTES as usize / size_of::<u64>());
        let (need, pipeline) = (
            bytemuck::cast_slice::<_, Counters>(counters)[0].need(&self.gpu, submission.passes)?,
            &submission.piece.pipeline,
        );
        if need.fits(submission.allowed) && pipeline.variant.draws_picture() {
            self.room.note_time(pipeline.variant.effort(), need, submission.start.elapsed());
        }
        let ticks = &ticks[..2 * pipeline.stage_names().count()];
        let times = submission.is_timed.then(|| Timer::durations(&self.gpu, ticks)).flatten();
        self.spare_readbacks.push(submission.readback);
        Ok((need, times))
    }
}

fn record(encoder: &mut wgpu::CommandEncoder, stages: &[Stage], end_pass: &Job) {
    let mut pass = encoder.begin_compute_pass(&Default::default());
    stages.iter().for_each(|(_, job)| job.record(&mut pass));
    end_pass.record(&mut pass);
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Error, Frame, Gpu, GpuOptions, GpuScene, Options, Scene};

    #[test]
    fn a_frame_of_which_one_pass_was_dropped_is_never_complete() {
        let gpu = Gpu::new(&GpuOptions { shader_checks: true, ..GpuOptions::default() }).unwrap();
        let (scene, camera) =
            (GpuScene::upload(&gpu, &Scene::new(0).unwrap()).unwrap(), super::super::tests::camera([8, 8]));
        let (mut renderer, mut frame) = (Renderer::new(&gpu), Frame::new(&gpu));
        renderer.draw_complete(&mut frame, &scene, &camera, &Options::default()).unwrap();
        renderer.draw(&mut frame, &scene, &camera, &Options::default()).unwrap();
        // As if there had been a further pass, which the system ended.
        frame.draws[0].submitted[0].passes[1] += 1;
        assert!(matches!(renderer.wait(&mut frame), Err(Error::DeviceLost(_))));
        assert!(frame.read().is_err());
    }
}
