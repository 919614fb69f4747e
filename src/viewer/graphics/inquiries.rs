//! Has the workers answer what the state asks, again whenever the question changes, and never ahead of the picture.

use std::sync::Arc;

use super::Graphics;
use super::inquiry::Inquiry;
use crate::viewer::shot::{Second, Shot};
use crate::viewer::state::State;
use crate::viewer::studies::{self, Cameras, Finding, Focus, Saving, Studies, Subject, Sweep, TileCounts};
use crate::{Camera, Error, Order};

#[derive(Default)]
pub(super) struct Inquiries {
    finding: Inquiry<(Subject, Shot, Second), Finding>,
    sweep: Inquiry<Vec<Shot>, Sweep>,
    tiles: Inquiry<Shot, TileCounts>,
    saving: Inquiry<Vec<Shot>, Saving>,
    dataset_saving: Inquiry<Vec<Shot>, Saving>,
    ssim: Inquiry<(Shot, Second), f64>,
}

impl Inquiries {
    /// Returns whether there is anything new to show.
    pub(super) fn collect(&mut self, studies: &mut Studies, errors: &mut Vec<Error>) -> bool {
        let found = self.finding.collect(&mut studies.finding, errors);
        if found {
            match (&mut studies.focus, &studies.finding.value, &mut self.finding.asked) {
                // The worst pixel stays the one that was found, so that the user can watch it mend.
                (Some(focus), Some(finding), Some((asked, ..))) if focus.subject == *asked => {
                    (focus.subject, *asked) = (finding.subject(), finding.subject());
                }
                (focus, None, _) => *focus = None,
                _ => {}
            }
        }
        found
            | self.sweep.collect(&mut studies.sweep, errors)
            | self.tiles.collect(&mut studies.tiles, errors)
            | self.saving.collect(&mut studies.saving, errors)
            | self.dataset_saving.collect(&mut studies.dataset_saving, errors)
            | self.ssim.collect(&mut studies.ssim, errors)
    }
}

impl Graphics {
    /// Drops all work on the questions, whose answers are no longer wanted.
    pub(in crate::viewer) fn forget_questions(&mut self) {
        self.inquiries = Inquiries::default();
    }

    /// Returns whether there is anything new to show.
    pub(super) fn pursue_questions(&mut self, state: &mut State) -> bool {
        let (Some(open), studies) = (&state.scene, &state.studies) else { return false };
        let is_idle = !self.canvas.is_drawing() && !self.canvas.is_compiling();
        let is_at_rest = is_idle && !state.dragging && !open.navigation.is_moving();

        let shot = |camera: &Camera| Some(self.shots(state, camera)?.0.in_color());
        let over_dataset = || open.cameras.iter().map(shot).collect::<Option<Vec<_>>>().filter(|all| !all.is_empty());
        let any_order = |shot: Shot| shot.with(|options| options.order = Order::Global);
        let hides = open.hiding.hidden().is_some();
        let costly = studies.shows_cost.then(|| shot(&state.studied_camera()?)).flatten();

        let finding = studies.focus.as_ref().and_then(|focus| self.finding_question(state, focus));
        let sweep = studies.sweep_over.as_ref().and_then(|cameras| match cameras {
            Cameras::One(camera) => Some(vec![shot(camera)?]),
            Cameras::Dataset => over_dataset(),
        });
        let sweep = sweep.map(|shots| shots.into_iter().map(any_order).collect());
        let (tiles, saving) = (costly.clone().map(any_order), costly.filter(|_| hides).map(|shot| vec![shot]));
        let dataset_saving = (studies.wants_dataset_saving && hides).then(over_dataset).flatten();
        let compared = state.against().and_then(|_| self.shots(state, &state.layout()?.camera));
        let ssim = compared.and_then(|(first, second)| Some((first.in_color(), second?.map(Shot::in_color))));

        let scene = Arc::clone(&open.splats);

        let (Self { inquiries, quick, slow, canvas, .. }, studies) = (self, &mut state.studies);
        studies.wants_dataset_saving &= hides;
        let mut news = inquiries.finding.pursue(finding, &mut studies.finding, |(subject, first, second)| {
            is_idle.then(|| {
                quick.ask(move |gpu, renderer, _| Finding::of(gpu, renderer, subject, &scene, &first, &second))
            })
        });
        news |= inquiries.tiles.pursue(tiles, &mut studies.tiles, |shot| {
            is_at_rest.then(|| quick.ask(move |_, renderer, _| TileCounts::of(renderer, &shot)))
        });
        // A time is only true of a GPU that has nothing else to do.
        let can_time = is_at_rest && studies.finding.progress.is_none() && studies.tiles.progress.is_none();
        let mut measure_saving = |shots: Vec<Shot>| {
            can_time.then(|| slow.ask(move |gpu, renderer, progress| Saving::of(gpu, renderer, &shots, progress)))
        };
        news |= inquiries.saving.pursue(saving, &mut studies.saving, &mut measure_saving);
        news |= inquiries.dataset_saving.pursue(dataset_saving, &mut studies.dataset_saving, measure_saving);
        news |= inquiries.sweep.pursue(sweep, &mut studies.sweep, |shots| {
            can_time.then(|| slow.ask(move |gpu, _, progress| Sweep::of(gpu, &shots, progress)))
        });
        news | inquiries.ssim.pursue(ssim, &mut studies.ssim, |_| {
            let downloads = is_at_rest.then(|| canvas.download_sides()).flatten()?;
            Some(quick.ask(|_, _, _| studies::ssim(downloads)))
        })
    }

    /// Outside a comparison, a pixel is set against the exact order, or that against the global one.
    fn finding_question(&self, state: &State, Focus { camera, subject }: &Focus) -> Option<(Subject, Shot, Second)> {
        let (first, second) = self.shots(state, camera)?;
        let first = first.in_color();
        let is_of_pixel = matches!(subject, Subject::Pixel(_) | Subject::WorstPixel);
        let fits = |second: &Second| !matches!(second, Second::Photo(it) if it.size() != [camera.width, camera.height]);
        let second = second.filter(|second| is_of_pixel && fits(second)).map_or_else(
            || {
                let other = if first.options.order == Order::Exact { Order::Global } else { Order::Exact };
                Second::Shot(Box::new(first.with(|options| options.order = other)))
            },
            |second| second.map(Shot::in_color),
        );
        Some((*subject, first, second))
    }
}
