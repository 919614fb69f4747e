//! Passes on the splats of a scene that is too large to hold, and keeps a sample of them.

use std::sync::mpsc::SyncSender;

use crate::Scene;
use crate::scene::Held;

/// The most splats in a sample. It has at least half as many.
const SAMPLE_LEN: usize = 1 << 17;

/// The splats of a scene from index `first` on.
pub(crate) struct Batch {
    pub scene: Scene,
    pub first: usize,
}

/// Where the splats go once they take more than `max_bytes`.
#[derive(Clone)]
pub(crate) struct Overflow {
    pub max_bytes: u64,
    pub batches: SyncSender<Batch>,
}

impl Overflow {
    /// The progress that has been reported when the reading ends. The rest is for the receiver.
    pub(crate) const PROGRESS: f32 = 0.6;
}

/// An [`Overflow`] at work on one scene, which holds the sample followed by the splats that are not yet sent.
pub(super) struct Sampler {
    batches: SyncSender<Batch>,
    max_len: usize,
    batch_len: usize,
    sample_len: usize,
    is_large: bool,
    checksum: flate2::Crc,
}

impl Sampler {
    pub(super) fn new(Overflow { max_bytes, batches }: Overflow, sh_degree: u32) -> Self {
        let max_len = (max_bytes / Scene::bytes_per_splat(sh_degree)) as usize;
        let batch_len = (max_len / 4).clamp(1 << 10, 1 << 20);
        Self { batches, max_len, batch_len, sample_len: 0, is_large: false, checksum: flate2::Crc::new() }
    }

    /// Notes that there will be this many splats, and returns whether they are too many to hold.
    pub(super) fn expect(&mut self, len: u64) -> bool {
        self.is_large |= len > self.max_len as u64;
        self.is_large
    }

    #[inline]
    pub(super) fn after_push(&mut self, scene: &mut Scene) {
        if self.expect(scene.len() as u64) && scene.len() >= self.sample_len + self.batch_len {
            self.send(scene);
        }
    }

    /// Leaves only the sample in a scene that was too large.
    pub(super) fn finish(mut self, scene: &mut Scene) {
        if self.is_large && scene.total_len() > 0 && !scene.is_mesh() {
            self.send(scene);
        }
    }

    fn send(&mut self, scene: &mut Scene) {
        let (total, batch) = (scene.total_len(), scene.take_splats());
        let stride = total.div_ceil(SAMPLE_LEN).next_power_of_two() as u32;
        for (index, splat) in batch.splats().iter().enumerate() {
            if splat.file_index().is_multiple_of(stride) {
                scene.push_checked(*splat, batch.sh(index));
            }
        }
        batch.add_to_checksum(self.sample_len, &mut self.checksum);
        scene.set_held(Held::Sample { absent: total - scene.len(), checksum: self.checksum.sum() });
        let first = std::mem::replace(&mut self.sample_len, scene.len());
        // A receiver that has failed reports that itself.
        _ = self.batches.send(Batch { scene: batch, first });
    }
}
