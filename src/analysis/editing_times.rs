//! Times the edits of the window, each from its start until a picture shows it.

use std::sync::Arc;

use glam::{DMat3, DVec2};

use super::contribution::{importance, visible_in};
use super::shot::Shot;
use super::timing::{median, timed};
use crate::document::{Document, Edit};
use crate::io::Progress;
use crate::selection::{Area, Attribute, Histogram, Shown, Volume};
use crate::{Extent, Frame, IndexSet, Options, Renderer, Result, Scene};

pub(crate) struct EditingTime {
    pub name: &'static str,
    pub milliseconds: f64,
    /// The splats that are selected or hidden afterwards.
    pub splats: usize,
}

struct Bench<'a> {
    renderer: Renderer,
    frame: Frame,
    document: Document<&'a Scene>,
    shot: &'a Shot,
}

impl EditingTime {
    /// The medians of `rounds`. Floaters and importance are found in the background, so they are timed once, undrawn.
    pub(crate) fn run(scene: &Scene, shot: &Shot, views: &[Shot], rounds: u32) -> Result<Vec<Self>> {
        let (gpu, shown) = (&shot.scene.gpu, || Shown::new(scene, &IndexSet::default()));
        let mut bench =
            Bench { renderer: Renderer::new(gpu), frame: Frame::new(gpu), document: Document::new(scene, &[])?, shot };
        let (floaters, floaters_ms) = timed(|| shown().map(|shown| shown.floaters()))?;
        let (ranks, ranks_ms) = timed(|| importance(&mut bench.renderer, views, &shown()?, &Progress::default()))?;

        let (camera, size, Extent { center, radius }) = (&shot.camera, shot.camera.size(), scene.extent());
        let circle = || (0..200).map(|step| size * (0.5 + 0.4 * DVec2::from_angle(0.031 * f64::from(step)))).collect();
        let (rectangle, lasso) = (Area::Rectangle([DVec2::ZERO, size]), Area::Lasso(circle()));
        let brush = Area::Brush(circle(), 0.05 * size.y);
        let cube = Volume::Box { axes: DMat3::IDENTITY, min: center - 0.5 * radius, max: center + 0.5 * radius };
        let sphere = Volume::Sphere { center, radius: 0.5 * radius };
        let inside = |volume: Volume| Ok(shown()?.select(|_, splat| volume.contains(splat.position)));
        let half = Arc::new(shown()?.least_important(&ranks, ranks.shown / 2));

        type Select<'a> = &'a dyn Fn(&mut Renderer) -> Result<IndexSet>;
        let selections: [(_, Select); 9] = [
            ("rectangle", &|_| Ok(shown()?.in_area(camera, &rectangle, |_| true))),
            ("rectangle, visible", &|renderer| visible_in(renderer, shot, &shown()?, &rectangle)),
            ("lasso, visible", &|renderer| visible_in(renderer, shot, &shown()?, &lasso)),
            ("brush, visible", &|renderer| visible_in(renderer, shot, &shown()?, &brush)),
            ("box", &|_| inside(cube)),
            ("sphere", &|_| inside(sphere)),
            ("histogram", &|_| shown().map(|it| it.in_bins(&Histogram::new(&it, Attribute::Size, None), 0..32))),
            ("prune", &|_| Ok(shown()?.least_important(&ranks, ranks.shown / 2))),
            ("invert", &|_| Ok(shown()?.inverse_of(&half))),
        ];
        let mut times = Vec::new();
        for (name, select) in selections {
            let edit = |bench: &mut Bench| bench.document.apply(Edit::Select(select(&mut bench.renderer)?.into()));
            times.push(bench.time(name, rounds, None, edit)?);
        }
        let (hide, keep) = (Edit::Hide(Arc::clone(&half)), Edit::ShowOnly(Arc::clone(&half)));
        times.push(bench.time("hide", rounds, None, |bench| bench.document.apply(hide.clone()))?);
        times.push(bench.time("keep only", rounds, None, |bench| bench.document.apply(keep.clone()))?);
        let undo = |bench: &mut Bench| {
            bench.document.undo();
            Ok(())
        };
        times.push(bench.time("undo", rounds, Some(hide), undo)?);
        times.push(Self { name: "find floaters", milliseconds: floaters_ms, splats: floaters.len() });
        times.push(Self { name: "rank for pruning", milliseconds: ranks_ms, splats: ranks.shown });
        Ok(times)
    }
}

impl Bench<'_> {
    /// Each round starts from a document with only the edit `before`. The first is not timed.
    fn time(
        &mut self,
        name: &'static str,
        rounds: u32,
        before: Option<Edit>,
        edit: impl Fn(&mut Self) -> Result<()>,
    ) -> Result<EditingTime> {
        let mut times = Vec::new();
        for _ in 0..=rounds {
            self.document = Document::new(*self.document.scene(), &[])?;
            before.iter().try_for_each(|edit| self.document.apply(edit.clone()))?;
            self.draw()?;
            times.push(timed(|| edit(self).and_then(|()| self.draw()))?.1);
        }
        let splats = self.document.selected().len() + self.document.hidden().len();
        Ok(EditingTime { name, milliseconds: median(times.split_off(1)), splats })
    }

    fn draw(&mut self) -> Result<()> {
        let options =
            Options { tinted: Some(Arc::clone(self.document.selected())), ..self.document.options(&self.shot.options) };
        self.renderer.draw_complete(&mut self.frame, &self.shot.scene, &self.shot.camera, &options).map(drop)
    }
}
