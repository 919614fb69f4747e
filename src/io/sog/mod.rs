//! SOG 2: splats quantised into images, which are bundled in a ZIP, lie in a folder, or are streamed in chunks.

mod chunk;
mod meta;
mod source;
mod streamed;

use std::path::Path;

use anyhow::{Result, bail};
use serde::Deserialize;
use serde::de::IgnoredAny;

use self::chunk::Chunk;
use self::meta::Meta;
use self::source::Source;
use super::{Decoded, Progress, folder_of, json};
use crate::Scene;

/// The files by which a folder is known to be one scene, in order of precedence.
pub(super) const INDEX_NAMES: [&str; 2] = ["lod-meta.json", "meta.json"];

/// Reads a `.sog` archive.
pub(super) fn read_bundle(path: &Path, progress: &Progress) -> Result<Decoded> {
    let source = Source::bundle(path)?;
    let meta = Meta::parse(&source.read("meta.json")?)?;
    Ok(Decoded { scene: assemble(&[Part { meta, source }], progress)?, format: "SOG 2" })
}

/// Reads a `meta.json` or a `lod-meta.json`, and the files that it names.
pub(super) fn read_index(path: &Path, progress: &Progress) -> Result<Decoded> {
    #[derive(Deserialize)]
    struct Keys {
        means: Option<IgnoredAny>,
        tree: Option<IgnoredAny>,
    }

    let bytes = json::read(path)?;
    match json::parse(&bytes, "the index of a SOG scene")? {
        Keys { tree: Some(_), .. } => streamed::read(&bytes, folder_of(path), progress),
        Keys { means: Some(_), .. } => {
            let part = Part { meta: Meta::parse(&bytes)?, source: Source::folder(folder_of(path), Path::new(""))? };
            Ok(Decoded { scene: assemble(&[part], progress)?, format: "SOG 2" })
        }
        _ => bail!("this JSON is not a scene; a SOG scene opens from its meta.json or lod-meta.json"),
    }
}

/// A `meta.json`, and where its images are.
struct Part {
    meta: Meta,
    source: Source,
}

/// Joins the parts in order, decoding the images of each while the one before it is unpacked.
fn assemble(parts: &[Part], progress: &Progress) -> Result<Scene> {
    let mut scene = Scene::new(parts.iter().map(|part| part.meta.sh_degree()).max().unwrap_or(0))?;
    scene.antialiased = parts.iter().any(|part| part.meta.model.is_antialiased());
    let mut decoded: Option<Chunk> = None;
    for step in 0..=parts.len() {
        let report = |share: f32| progress.report((step as f32 + share) / (parts.len() as f32 + 1.0));
        let (unpacked, next) = rayon::join(
            || decoded.take().map(|chunk| chunk.unpack_into(&mut scene, &report)).transpose(),
            || parts.get(step).map(|part| Chunk::decode(part, &report)).transpose(),
        );
        unpacked?;
        decoded = next?;
    }
    Ok(scene)
}
