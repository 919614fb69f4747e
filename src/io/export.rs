//! What a format's writer is given.

use glam::DVec3;
use rayon::prelude::*;

use super::decoded::Originals;
use super::encodings::encode_as_srgb;
use super::output_format::{Encoding, OutputFormat};
use super::report::abbreviated_list;
use super::{Metadata, Progress, Up, comments};
use crate::scene::{Similarity, Transform, sh_coefficients};
use crate::{Extent, IndexSet, Result, Scene, SortKey, Splat};

/// What a file says it was made by.
pub(super) const GENERATOR: &str = concat!("splatscope ", env!("CARGO_PKG_VERSION"));

/// What a writer is to write. It returns warnings about what its format cannot hold.
pub(super) struct Export<'a> {
    /// Its splats are as they were read. The methods here give them as they are to be written.
    pub(super) scene: &'a Scene,
    pub(super) originals: Option<&'a Originals>,
    pub(super) metadata: &'a Metadata,
    pub(super) hidden: &'a IndexSet,
    pub(super) transform: Similarity,
    /// In the new file's axes.
    pub(super) up: Up,
    pub(super) format: OutputFormat,
    pub(super) encoding: Encoding,
    pub(super) progress: &'a Progress,
}

/// Splats with their coefficients at full precision.
#[derive(Default)]
pub(super) struct Rows {
    pub(super) splats: Vec<Splat>,
    pub(super) sh_degree: u32,
    pub(super) sh: Vec<f32>,
}

impl Rows {
    pub(super) fn sh_len(&self) -> usize {
        3 * sh_coefficients(self.sh_degree)
    }

    pub(super) fn sh_of(&self, index: usize) -> &[f32] {
        &self.sh[index * self.sh_len()..][..self.sh_len()]
    }

    pub(super) fn push(&mut self, splat: Splat, sh: impl IntoIterator<Item = f32>) {
        self.splats.push(splat);
        self.sh.extend(sh);
    }

    /// The rows at these indices.
    pub(super) fn picked(&self, indices: impl IntoIterator<Item = usize>) -> Self {
        let mut picked = Self { sh_degree: self.sh_degree, ..Self::default() };
        indices.into_iter().for_each(|index| picked.push(self.splats[index], self.sh_of(index).iter().copied()));
        picked
    }

    pub(super) fn append(&mut self, mut other: Self) {
        self.splats.append(&mut other.splats);
        self.sh.append(&mut other.sh);
    }
}

impl Export<'_> {
    /// The file index and the new position of each splat to write.
    pub(super) fn positions(&self) -> impl Iterator<Item = (u32, DVec3)> + Clone {
        let (affine, kept) = (self.transform.affine(), self.scene.splats().iter().filter(|splat| self.keeps(splat)));
        kept.map(move |splat| (splat.file_index(), affine.transform_point3(splat.position)))
    }

    pub(super) fn extent(&self) -> Extent {
        let Extent { center, radius } = self.scene.extent();
        Extent { center: self.transform.affine().transform_point3(center), radius: radius * self.transform.scale }
    }

    pub(super) fn len(&self) -> usize {
        self.positions().count()
    }

    /// Unlike [`Export::len`], this counts those that cannot be drawn.
    pub(super) fn rows_kept(&self) -> usize {
        self.scene.len_with_dropped() - self.hidden.len()
    }

    pub(super) fn sh_degree(&self) -> u32 {
        self.format.sh_degree(self.scene.sh_degree(), self.encoding)
    }

    pub(super) fn sh_len(&self) -> usize {
        3 * sh_coefficients(self.sh_degree())
    }

    /// The lines from which our readers restore the scene's settings.
    pub(super) fn settings(&self) -> Vec<String> {
        comments::from_settings(self.scene, &self.up)
    }

    /// Gives the splat at an index of the scene, and its coefficients, as exact as their file had them.
    fn reader(&self) -> impl Fn(usize, &mut Vec<f32>) -> Splat + Sync {
        let transform =
            (!self.transform.is_identity()).then(|| Transform::new(self.transform.affine(), self.sh_degree()));
        move |index, sh| {
            let mut splat = Originals::restore(self.originals, self.scene, index, sh);
            sh.truncate(self.sh_len());
            if self.scene.linear && self.format != OutputFormat::Glb {
                encode_as_srgb(&mut splat, sh);
            }
            transform.as_ref().map_or(splat, |transform| transform.apply(splat, sh))
        }
    }

    /// Gives `write` each splat and its coefficients. This is `pass` of `passes`.
    pub(super) fn for_each(
        &self,
        (pass, passes): (usize, usize),
        mut write: impl FnMut(&Splat, &[f32]) -> std::io::Result<()>,
    ) -> anyhow::Result<()> {
        let (splats, read, mut sh) = (self.scene.splats(), self.reader(), Vec::new());
        for (index, splat) in splats.iter().enumerate() {
            self.report_progress(pass * splats.len() + index, passes * splats.len())?;
            if self.keeps(splat) {
                write(&read(index, &mut sh), &sh)?;
            }
        }
        Ok(())
    }

    /// The same all at once, with no opacity above 1.
    pub(super) fn rows(&self) -> Rows {
        const BATCH: usize = 1 << 20;
        let (splats, read, sh_degree) = (self.scene.splats(), self.reader(), self.sh_degree());
        let empty = || Rows { sh_degree, ..Rows::default() };
        let mut all = empty();
        for first in (0..splats.len()).step_by(BATCH) {
            let kept = (first..splats.len().min(first + BATCH)).into_par_iter().filter(|&at| self.keeps(&splats[at]));
            let parts = kept.fold(
                || (empty(), Vec::new()),
                |(mut rows, mut sh), index| {
                    let splat = read(index, &mut sh);
                    rows.push(Splat { opacity: splat.opacity.min(1.0), ..splat }, sh.iter().copied());
                    (rows, sh)
                },
            );
            parts.collect::<Vec<_>>().into_iter().for_each(|(rows, _)| all.append(rows));
        }
        all
    }

    /// Reports progress, and fails if it was cancelled.
    pub(super) fn report_progress(&self, index: usize, count: usize) -> Result<()> {
        if index.is_multiple_of(4096) { self.progress.advance(index as f32 / count as f32) } else { Ok(()) }
    }

    /// Whether floats would move the subject's splats by more than a hundred-thousandth of its size.
    pub(super) fn needs_doubles(&self) -> bool {
        let Extent { center, radius } = self.extent();
        let subject = self.positions().map(|(_, at)| at).filter(|at| at.distance(center) <= radius);
        subject.map(|at| at.distance(at.as_vec3().as_dvec3())).any(|error| error > 1e-5 * radius)
    }

    /// Warnings of what the format cannot hold, apart from its rounding.
    pub(super) fn losses(&self) -> impl Iterator<Item = String> {
        let Self { scene, metadata, format, .. } = *self;
        let (name, degree, is_gltf) = (format.name(), self.sh_degree(), format == OutputFormat::Glb);
        let cuts_sh = degree < scene.sh_degree().min(self.encoding.sh_degree.unwrap_or(u32::MAX));
        let clamps = !matches!(format, OutputFormat::Ply | OutputFormat::Spz);
        let losses = [
            (!metadata.unread.is_empty()).then(|| format!("this extra data was left out: {}", abbreviated_list(&metadata.unread))),
            cuts_sh.then(|| format!("{name} holds SH up to degree {degree}, so the higher ones were left out")),
            (clamps && self.originals.is_some_and(Originals::has_opacity_above_one))
                .then(|| format!("{name} holds no opacity above 1, so those were clamped")),
            (scene.sort_key == SortKey::Distance && !is_gltf)
                .then(|| "the new file cannot ask for sorting by distance; --sort-key distance gives that order".into()),
            (scene.sort_key == SortKey::Z && is_gltf)
                .then(|| "glTF is always sorted by distance, which changes some blends; --sort-key z gives the old order".into()),
            (scene.linear && !is_gltf).then(|| "the new file cannot hold linear colours, so each splat's was encoded as sRGB; blends differ a little".into()),
        ];
        losses.into_iter().flatten()
    }

    fn keeps(&self, splat: &Splat) -> bool {
        !self.hidden.contains(splat.file_index())
    }
}
