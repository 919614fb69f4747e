//! Decodes parts into one scene.

use anyhow::{Context, Result};

use super::chunk::{self, Chunk};
use super::meta::Model;
use super::part::Part;
use crate::Scene;
use crate::io::decoded::check_expansion;
use crate::io::{Decoded, Request, comments};

/// Joins the parts in order, decoding the images of each while the one before it is unpacked.
pub(super) fn assemble(format: &str, model: Option<Model>, parts: &[Part], request: &Request) -> Result<Decoded> {
    // Check that every image exists first, so that a large scene fails early.
    let mut bytes = 0u64;
    for Part { meta, source } in parts {
        for name in meta.files() {
            bytes = bytes.saturating_add(source.size_of(name).with_context(|| source.describe(name))?);
        }
    }
    check_expansion(parts.iter().map(|part| u64::from(part.meta.count)).sum(), bytes)?;

    let degrees = parts.iter().map(chunk::sh_degree).collect::<Result<Vec<_>>>()?;
    let mut decoded = Decoded::new(format, degrees.into_iter().max().unwrap_or(0), request)?;
    const MODEL: &str = "the scene's \"model\"";
    match model {
        None => {}
        Some(Model::Default) => decoded.set_antialiased(false, MODEL),
        Some(Model::Antialiased) => {
            // The format does not record the filter, and PlayCanvas draws with this one.
            decoded.set_antialiased(true, MODEL);
            decoded.set_default_filter(Scene::MIP_FILTER);
        }
        Some(Model::Flat) => decoded.set_flat(MODEL),
        Some(Model::Unknown) => decoded.warn(format!("{MODEL} is unknown, so its splats are drawn as usual")),
    }
    if let Some(Part { meta, .. }) = parts.first() {
        comments::keep(&meta.comments, &mut decoded.metadata);
        meta.own_settings.iter().for_each(|settings| settings.apply(&mut decoded));
        decoded.metadata.unread.clone_from(&meta.unread);
    }
    let files = parts.iter().flat_map(|Part { meta, source }| meta.files().filter_map(|name| source.path_of(name)));
    decoded.metadata.other_files = files.collect();
    let mut images: Option<Chunk> = None;
    for step in 0..=parts.len() {
        let report = |fraction: f32| request.report((step as f32 + fraction) / (parts.len() as f32 + 1.0));
        let (unpacked, next) = rayon::join(
            || images.take().map(|chunk| chunk.unpack_into(&mut decoded, &report)).transpose(),
            || parts.get(step).map(|part| Chunk::decode(part, &report)).transpose(),
        );
        unpacked?;
        images = next?;
    }
    Ok(decoded)
}
