//! What the editing tools need worked out, and what the edits and a new file would cost.

use std::path::PathBuf;
use std::sync::Arc;

use by_address::ByAddress;
use glam::DVec3;

use super::query::Query;
use super::worker::Worker;
use crate::analysis::{Damage, Shot, importance};
use crate::detail::regions_of;
use crate::framing::ViewSet;
use crate::io::{Conversion, OutputFormat, Progress, TempFiles};
use crate::selection::{Attribute, Histogram, Importance, Shown};
use crate::viewer::measurements::{EditingResults, Trial};
use crate::viewer::state::State;
use crate::viewer::tools::Tool;
use crate::{Camera, Error, GpuScene, IndexSet, Options, Renderer, Result, Scene};

/// The edited scene, apart from where the user looks at it from and how.
#[derive(Clone, PartialEq)]
struct Subject {
    scene: ByAddress<Arc<Scene>>,
    on_gpu: ByAddress<Arc<GpuScene>>,
    hidden: Arc<IndexSet>,
    cameras: Vec<Camera>,
    up: DVec3,
}

type SharedImportance = Option<ByAddress<Arc<Importance>>>;

#[derive(Default)]
pub(super) struct Editing {
    floaters: Query<Subject, IndexSet>,
    importance: Query<Subject, Importance>,
    histogram: Query<(Subject, Attribute, SharedImportance), Histogram>,
    /// Without the selection too.
    damage: Query<(Subject, Arc<IndexSet>), Damage>,
    trial: Query<(Subject, PathBuf, Conversion, OutputFormat), Result<Trial>>,
}

impl Editing {
    /// `is_at_rest` says that the GPU is free for timing.
    pub(super) fn update(
        &mut self,
        state: &State,
        on_gpu: Option<&Arc<GpuScene>>,
        is_at_rest: bool,
        [quick, slow]: &[Worker; 2],
    ) {
        let (tool, attribute, tried_format) = (state.tools.tool, state.tools.attribute, state.tried_format());
        let is_needed = tool.is_some() || state.shows_editing() || tried_format.is_some();
        let open =
            state.scene.as_ref().filter(|open| is_needed && !open.is_preview && Shown::check(open.scene()).is_ok());
        let Some((open, on_gpu)) = open.zip(on_gpu) else { return *self = Self::default() };
        let subject = Subject {
            scene: ByAddress(Arc::clone(open.scene())),
            on_gpu: ByAddress(Arc::clone(on_gpu)),
            hidden: Arc::clone(open.document.hidden()),
            cameras: open.cameras.clone(),
            up: open.document.up().unwrap_or(open.source.own_up),
        };
        let subject_if = |is_wanted: bool| is_wanted.then(|| subject.clone());

        self.floaters.update(subject_if(tool == Some(Tool::Floaters)), |it| {
            Some(quick.start(move |_, _| Ok(it.shown()?.floaters())))
        });
        let has_histogram = tool == Some(Tool::Histogram);
        let counts_contribution = has_histogram && attribute == Attribute::Contribution;
        self.importance.update(subject_if(counts_contribution || tool == Some(Tool::Prune)), |it| {
            Some(slow.start(move |renderer, progress| {
                importance(renderer, &it.shots(ViewSet::PRUNING)?, &it.shown()?, progress)
            }))
        });
        let ranks = self.importance.result.shared();
        let has_inputs = has_histogram && (!counts_contribution || ranks.is_some());
        self.histogram.update(subject_if(has_inputs).map(|it| (it, attribute, ranks)), |(it, attribute, ranks)| {
            Some(
                quick.start(move |_, _| {
                    Ok(Histogram::new(&it.shown()?, attribute, ranks.as_ref().map(|ranks| &***ranks)))
                }),
            )
        });

        let selected = open.document.selected();
        let has_edits = state.shows_editing() && !(subject.hidden.is_empty() && selected.is_empty());
        self.damage.update(subject_if(has_edits).map(|it| (it, Arc::clone(selected))), |(it, selected)| {
            is_at_rest.then(|| slow.start(move |renderer, progress| it.damage_without(&selected, renderer, progress)))
        });
        let trial =
            tried_format.map(|format| (subject, open.source.file.clone(), state.conversion(open, format), format));
        self.trial.update(trial, |(it, file, conversion, format)| {
            Some(
                slow.start(move |renderer, progress| {
                    Ok(it.try_writing(&file, &conversion, format, renderer, progress))
                }),
            )
        });
    }

    pub(super) fn poll(&mut self, errors: &mut Vec<Error>) -> EditingResults {
        EditingResults {
            floaters: self.floaters.polled(errors),
            importance: self.importance.polled(errors),
            histogram: self.histogram.polled(errors),
            damage: self.damage.polled(errors),
            trial: self.trial.polled(errors),
        }
    }

    pub(super) fn is_busy(&self) -> bool {
        let Self { floaters, importance, histogram, damage, trial } = self;
        [floaters.is_busy(), importance.is_busy(), histogram.is_busy(), damage.is_busy(), trial.is_busy()]
            .contains(&true)
    }
}

impl Subject {
    fn shown(&self) -> Result<Shown<'_>> {
        Shown::new(&self.scene, &self.hidden)
    }

    /// With the default options, as `convert` has them.
    fn shots(&self, view_set: ViewSet) -> Result<Vec<Shot>> {
        let options = Options { hidden: Some(Arc::clone(&self.hidden)), ..Options::default() };
        let cameras = view_set.cameras(&self.cameras, &self.scene, self.up)?;
        Ok(cameras.iter().map(|camera| Shot::new(&self.on_gpu, camera, &options)).collect())
    }

    fn damage_without(&self, selected: &IndexSet, renderer: &mut Renderer, progress: &Progress) -> Result<Damage> {
        let gone = Arc::new(selected.clone().with(&self.hidden));
        let with_hidden = |shot: &Shot, hidden| shot.with(|options| options.hidden = hidden);
        let whole = Vec::from_iter(self.shots(ViewSet::MEASURING)?.iter().map(|shot| with_hidden(shot, None)));
        Damage::of(renderer, &whole, |shot| with_hidden(shot, Some(Arc::clone(&gone))), progress)
    }

    /// Writes the scene in the temporary folder, and measures that.
    fn try_writing(
        &self,
        file: &std::path::Path,
        conversion: &Conversion,
        format: OutputFormat,
        renderer: &mut Renderer,
        progress: &Progress,
    ) -> Result<Trial> {
        let no_folder = |error: std::io::Error| Error::File { path: std::env::temp_dir(), cause: error.to_string() };
        let folder = TempFiles::add(|builder| builder.tempdir()).map_err(no_folder)?;
        let target = folder.path().join(format.file_name("trial"));
        let new = conversion.read(file, &target, progress)?.write(regions_of, progress)?;
        let damage = Damage::of_conversion(renderer, &self.shots(ViewSet::MEASURING)?, &new, None, progress)?;
        Ok(Trial { bytes: new.converted.bytes, damage, warnings: new.converted.warnings })
    }
}
