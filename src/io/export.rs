//! What a format's writer is given.

use super::encodings::encode_as_srgb;
use super::report::abbreviated_list;
use super::{Decoded, Progress, Up};
use crate::document::Document;
use crate::{Result, Scene, SortKey, Splat};

/// What a writer is to write. It returns warnings about what its format cannot hold.
pub(super) struct Export<'a> {
    pub(super) decoded: &'a Decoded,
    pub(super) document: &'a Document<&'a Scene>,
    pub(super) up: Up,
    pub(super) progress: &'a Progress,
}

impl Export<'_> {
    /// The splats to write, as the scene holds them.
    pub(super) fn splats(&self) -> impl Iterator<Item = &Splat> {
        self.decoded.scene.splats().iter().filter(|splat| self.keeps(splat))
    }

    pub(super) fn len(&self) -> usize {
        self.splats().count()
    }

    /// Unlike [`Export::len`], this counts those that cannot be drawn.
    pub(super) fn rows_kept(&self) -> usize {
        self.decoded.scene.len_with_dropped() - self.document.hidden().len()
    }

    /// Gives `write` each splat and its coefficients, as exact as their file had them. This is `pass` of `passes`.
    pub(super) fn for_each(
        &self,
        (pass, passes): (usize, usize),
        mut write: impl FnMut(&Splat, &[f32]) -> std::io::Result<()>,
    ) -> anyhow::Result<()> {
        let (splats, mut sh) = (self.decoded.scene.splats(), Vec::new());
        for (index, splat) in splats.iter().enumerate() {
            self.report_progress(pass * splats.len() + index, passes * splats.len())?;
            if self.keeps(splat) {
                let mut splat = self.decoded.original(index, &mut sh);
                if self.decoded.scene.linear {
                    encode_as_srgb(&mut splat, &mut sh);
                }
                write(&splat, &sh)?;
            }
        }
        Ok(())
    }

    /// Reports progress, and fails if it was cancelled.
    pub(super) fn report_progress(&self, index: usize, count: usize) -> Result<()> {
        if index.is_multiple_of(4096) { self.progress.advance(0.5 + 0.5 * index as f32 / count as f32) } else { Ok(()) }
    }

    /// Warnings of what neither format can hold.
    pub(super) fn losses(&self) -> impl Iterator<Item = String> {
        let Decoded { scene, metadata, .. } = self.decoded;
        let losses = [
            (!metadata.unread.is_empty()).then(|| format!("this extra data was left out: {}", abbreviated_list(&metadata.unread))),
            (scene.sort_key == SortKey::Distance)
                .then(|| "the new file cannot ask for sorting by distance; --sort-key distance gives that order".into()),
            scene.linear.then(|| "the new file cannot hold linear colours, so each splat's was encoded as sRGB; blends differ a little".into()),
        ];
        losses.into_iter().flatten()
    }

    fn keeps(&self, splat: &Splat) -> bool {
        !self.document.hidden().contains(splat.file_index())
    }
}
