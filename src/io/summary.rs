//! All that was read from a file but its splats, in a form that can be stored.

use serde::{Deserialize, Serialize};

use super::{Decoded, Metadata, cameras};
use crate::scene::{Dropped, Held};
use crate::{Scene, SortKey};

#[derive(Serialize, Deserialize)]
pub(crate) struct Summary {
    metadata: Metadata,
    /// As a `cameras.json`, or empty.
    cameras: String,
    opacities_above_one: usize,
    dropped: Vec<usize>,
    held: Held,
    pub(crate) sh_degree: u32,
    antialiased: bool,
    filter: f32,
    sort_key: SortKey,
    flat: bool,
    linear: bool,
    background: [f32; 3],
}

impl Summary {
    pub(crate) fn of(Decoded { scene, metadata, opacities_above_one, .. }: &Decoded) -> anyhow::Result<Self> {
        let &Scene { antialiased, filter, sort_key, flat, linear, background, .. } = scene;
        let mut cameras = Vec::new();
        if !metadata.cameras.is_empty() {
            cameras::write(&metadata.cameras, &mut cameras)?;
        }
        Ok(Self {
            metadata: metadata.clone(),
            cameras: String::from_utf8(cameras)?,
            opacities_above_one: *opacities_above_one,
            dropped: scene.dropped_by_cause().0.into(),
            held: scene.held(),
            sh_degree: scene.sh_degree(),
            antialiased,
            filter,
            sort_key,
            flat,
            linear,
            background,
        })
    }

    /// Joins it to the splats that were held.
    pub(crate) fn with_splats(self, mut scene: Scene) -> anyhow::Result<Decoded> {
        (scene.antialiased, scene.filter, scene.sort_key) = (self.antialiased, self.filter, self.sort_key);
        (scene.flat, scene.linear, scene.background) = (self.flat, self.linear, self.background);
        scene.set_held(self.held);
        scene.set_dropped(Dropped(self.dropped[..].try_into()?));
        let mut decoded = Decoded::of(scene, "");
        (decoded.metadata, decoded.opacities_above_one) = (self.metadata, self.opacities_above_one);
        if !self.cameras.is_empty() {
            decoded.metadata.cameras = cameras::parse(self.cameras.as_bytes())?.cameras;
        }
        Ok(decoded)
    }
}
