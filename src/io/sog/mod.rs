//! SOG 1 to 3: splats quantised into images, which are bundled in a ZIP, lie in a folder, or are streamed in chunks.

mod assemble;
mod chunk;
mod meta;
mod part;
mod regions;
mod source;
mod streamed;
mod write;
mod write_streamed;

use std::path::Path;

use anyhow::Result;

use self::assemble::assemble;
use self::meta::Meta;
use self::part::Part;
pub(crate) use self::regions::{Region, Regions, Run};
use self::source::Source;
pub(super) use self::source::index_in;
pub(crate) use self::streamed::StreamedSog;
pub(super) use self::write::write;
pub(super) use self::write_streamed::StreamedDraft;
pub(crate) use self::write_streamed::{BuildRegions, RegionTree};
use super::{Decoded, Request};

/// Reads a `.sog` archive.
pub(super) fn read_bundle(path: &Path, request: &Request) -> Result<Decoded> {
    read_single(Part::bundled(path)?, "bundled", request)
}

/// Reads a `meta.json`, and the files that it names.
pub(super) fn read_unbundled(meta: &[u8], folder: &Path, request: &Request) -> Result<Decoded> {
    read_single(Part { meta: Meta::parse(meta)?, source: Source::folder(folder, "")? }, "unbundled", request)
}

fn read_single(part: Part, variant: &str, request: &Request) -> Result<Decoded> {
    let mut decoded = assemble(&format!("SOG {}", part.meta.version), part.meta.model, &[part], request)?;
    decoded.metadata.variant = Some(variant.into());
    Ok(decoded)
}
