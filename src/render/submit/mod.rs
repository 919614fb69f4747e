//! Submits a draw, one slice of one of its layers at a time.
//!
//! A picture that had to be split is paced: each slice is submitted when the last has finished. So other work on the
//! queue, such as a window's, waits for one slice at most.

pub(super) mod budget;
pub(super) mod draw;
pub(super) mod outcome;
pub(super) mod timer;

use std::sync::{Arc, PoisonError, Weak};
use std::time::Instant;

use self::budget::WorkBudget;
use self::draw::{Draw, Layer, Piece, Submission};
use self::outcome::Outcome;
use self::timer::Timer;
use super::pipeline::bands::{Bands, Split, TileRange};
use super::pipeline::commands::{Commands, Timing};
use super::pipeline::uniforms::Counters;
use super::pipeline::usage::{Usage, exceeds};
use super::pipeline::{BoundStages, Part, Stage};
use crate::gpu::Readback;
use crate::{Gpu, Result};

const COUNTERS_BYTES: u64 = size_of::<Counters>() as u64;

/// Submits slices and collects their results. One that does not fit is split, or asks for larger buffers.
#[derive(Debug)]
pub(crate) struct Submitter {
    gpu: Gpu,
    pub(crate) budget: WorkBudget,
    pub(crate) timing: Timing,
    timer: Option<Timer>,
    spare_readbacks: Vec<Readback>,
    /// How many there have been.
    submissions: u32,
    /// The layer and the band whose tile lists the buffers hold.
    lists: Option<(Weak<Layer>, TileRange)>,
}

impl Submitter {
    pub(crate) fn new(gpu: &Gpu) -> Self {
        let (timing, spare_readbacks, submissions, lists) = Default::default();
        Self {
            gpu: gpu.clone(),
            budget: WorkBudget::new(gpu),
            timing,
            timer: Timer::new(gpu),
            spare_readbacks,
            submissions,
            lists,
        }
    }

    pub(crate) fn start(&mut self, layers: Vec<Layer>, bands: &Bands) -> Draw {
        let mut draw = Draw { is_paced: bands.is_split(), ..Draw::default() };
        for layer in layers.into_iter().map(Arc::new) {
            let piece = |slice, only_counts| Piece { layer: Arc::clone(&layer), slice, only_counts };
            draw.waiting.extend(bands.slices.iter().map(|&slice| piece(slice, false)));
            draw.waiting.extend((layer.is_shown && bands.has_several_bands()).then(|| piece(bands.whole.into(), true)));
        }
        self.feed(&mut draw);
        draw
    }

    /// Collects the submissions that have finished, or all of them if `may_block`, and submits those that are due.
    pub(crate) fn advance(&mut self, draw: &mut Draw, bands: &mut Bands, may_block: bool) -> Result<Option<Outcome>> {
        while let Some(submission) = draw.submitted.pop_front_if(|next| may_block || next.readback.has_arrived()) {
            let (piece, allowed, timed) = (submission.piece.clone(), submission.allowed, submission.timed.clone());
            let (usage, times) = self.collect(submission)?;
            draw.lacks_times |= times.is_none();
            timed.into_iter().zip(times.unwrap_or_default()).for_each(|stage| draw.stats.add_time(stage));
            if piece.only_counts || usage.fits(allowed) {
                draw.add(&piece, usage);
            } else {
                self.retry(draw, bands, &piece, usage)?;
            }
            self.feed(draw);
        }
        if !draw.submitted.is_empty() {
            return Ok(None);
        }
        if draw.failure.is_none() && bands.is_split() && self.budget.is_oversplit(bands, draw.cost, draw.total) {
            bands.rejoin();
        }
        if draw.lacks_times {
            draw.stats.stages.clear();
        }
        Ok(Some(draw.failure.take().unwrap_or_else(|| Outcome::Complete(std::mem::take(&mut draw.stats)))))
    }

    /// Splits a piece that did not fit. A paced draw goes on with the parts if it can, and any other has overflowed.
    fn retry(&mut self, draw: &mut Draw, bands: &mut Bands, piece: &Piece, usage: Usage) -> Result<()> {
        let (slice, stages) = (piece.slice, &piece.layer.stages);
        let split = self.budget.grow_or_split(slice, stages.variant.cost(), usage, draw.headroom)?;
        let parts = bands.split(slice, split);
        let replaces_others = matches!(split, Split::Band(_)) && slice.tiles != slice.band;
        if draw.is_paced && !replaces_others && !exceeds(self.budget.requested, stages.buffers.capacity) {
            parts.into_iter().rev().for_each(|slice| draw.waiting.push_front(Piece { slice, ..piece.clone() }));
        } else {
            draw.stop(Outcome::Overflowed);
        }
        Ok(())
    }

    fn feed(&mut self, draw: &mut Draw) {
        while let Some(piece) = draw.waiting.pop_front_if(|_| !draw.is_paced || draw.submitted.is_empty()) {
            draw.submitted.push_back(self.submit(piece));
        }
    }

    pub(crate) fn submit(&mut self, piece: Piece) -> Submission {
        let Piece { layer, slice, only_counts } = &piece;
        let stages = &layer.stages;
        let has_lists =
            self.lists.take().is_some_and(|(of, band)| of.as_ptr() == Arc::as_ptr(layer) && band == slice.band);
        self.lists = (!only_counts).then(|| (Arc::downgrade(layer), slice.band));
        let part = match (only_counts, has_lists) {
            (true, _) => Part::Count,
            (false, true) => Part::FromLists,
            (false, false) => Part::All,
        };
        let allowed = self.budget.allowance(*slice, stages.variant.cost(), stages.buffers.capacity);
        self.submissions = self.submissions.wrapping_add(1);
        let uniforms = layer.uniforms.within(*slice, layer.frustum, allowed, self.submissions);
        self.gpu.queue().write_buffer(&stages.buffers.uniforms, 0, bytemuck::bytes_of(&uniforms));

        let is_usual = part == Part::All
            && slice.tiles.size == Bands::largest(stages.target.size)
            && stages.variant.draws_picture();
        let mut next_commands = stages.next_commands.lock().unwrap_or_else(PoisonError::into_inner);
        let recorded = next_commands
            .take_if(|_| is_usual)
            .filter(|(it, pages)| it.timing == self.timing && *pages == layer.page_workgroups);
        let record = |this: &mut Self| {
            this.record(stages, stages.part(&this.gpu, part, slice.tiles.size, &layer.page_workgroups))
        };
        let Commands { buffer, passes, timed, readback, .. } =
            recorded.map_or_else(|| record(self), |(commands, _)| commands);
        let start = Instant::now();
        self.gpu.queue().submit([buffer]);
        if is_usual {
            *next_commands = Some((record(self), layer.page_workgroups.clone()));
        }
        drop(next_commands);
        Submission { piece, allowed, passes: [self.submissions, passes], start, timed, readback }
    }

    fn record(&mut self, bound: &BoundStages, mut stages: Vec<Stage>) -> Commands {
        let (gpu, timing, mut encoder) = (&self.gpu, self.timing, self.gpu.encoder());
        let mut readback =
            self.spare_readbacks.pop().unwrap_or_else(|| Readback::new(gpu, COUNTERS_BYTES + Timer::BYTES));
        if timing != Timing::Stages {
            stages = vec![(Timing::WHOLE, stages.into_iter().map(|(_, job)| job).collect())];
        }
        let (passes, timed) = if let Some(timer) = self.timer.as_ref().filter(|_| timing != Timing::Off) {
            let passes =
                timer.record(&mut encoder, &stages, &bound.end_pass, readback.buffer().slice(COUNTERS_BYTES..));
            (passes, stages.iter().map(|stage| stage.0).collect())
        } else {
            let mut pass = encoder.begin_compute_pass(&Default::default());
            stages.iter().map(|stage| &stage.1).chain([&bound.end_pass]).for_each(|job| job.record(&mut pass));
            (1, Vec::new())
        };
        encoder.copy_buffer_to_buffer(&bound.buffers.counters, 0, readback.buffer(), 0, COUNTERS_BYTES);
        readback.request(&encoder);
        Commands { buffer: encoder.finish(), timing, passes, timed, readback }
    }

    /// Waits for a submission, and returns what it used, and its stages' times if they are known.
    pub(crate) fn collect(&mut self, mut submission: Submission) -> Result<(Usage, Option<Vec<f64>>)> {
        let words: Vec<u64> = submission.readback.take(&self.gpu)?;
        let (counters, ticks) = words.split_at(COUNTERS_BYTES as usize / size_of::<u64>());
        let usage = bytemuck::cast_slice::<_, Counters>(counters)[0].usage(&self.gpu, submission.passes)?;
        let (piece, variant) = (&submission.piece, submission.piece.layer.stages.variant);
        if usage.fits(submission.allowed) && variant.draws_picture() && !piece.only_counts {
            self.budget.record_time(variant.cost(), usage, submission.start.elapsed());
        }
        if exceeds(usage.counts, submission.allowed.counts) {
            self.lists = None;
        }
        let times = Timer::durations(&self.gpu, &ticks[..2 * submission.timed.len()]);
        self.spare_readbacks.push(submission.readback);
        Ok((usage, times))
    }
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
