//! Streamed SOG: a tree of levels of detail, of which one is loaded.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

use super::meta::{Meta, Model};
use super::source::Source;
use super::{Part, assemble};
use crate::io::confine::resolve_inside;
use crate::io::paths::extension;
use crate::io::{Decoded, Request, json};

#[derive(Deserialize)]
struct Index {
    filenames: Vec<String>,
    environment: Option<String>,
    model: Option<Model>,
    tree: Node,
}

#[derive(Deserialize)]
struct Node {
    #[serde(default)]
    children: Vec<Node>,
    #[serde(default)]
    lods: BTreeMap<u8, Run>,
}

#[derive(Deserialize)]
struct Run {
    file: usize,
}

impl Node {
    /// A chunk holds one level only, so a level is all of each chunk that it refers to.
    fn collect_chunks(&self, levels: &mut BTreeMap<u32, BTreeSet<usize>>) {
        for (&level, run) in &self.lods {
            levels.entry(level.into()).or_default().insert(run.file);
        }
        self.children.iter().for_each(|child| child.collect_chunks(levels));
    }
}

pub(in crate::io) fn read(index: &[u8], folder: &Path, request: &Request) -> Result<Decoded> {
    const WHAT: &str = "a streamed SOG's lod-meta.json";
    let version = super::meta::version(index, WHAT)?;
    ensure!(version == 1, "streamed SOG version {version} is not supported; only version 1 is");
    let index: Index = json::parse(index, WHAT)?;

    let mut levels = BTreeMap::new();
    index.tree.collect_chunks(&mut levels);
    let (&finest, &coarsest) = levels.keys().next().zip(levels.keys().last()).context("the tree has no splats")?;
    let level = request.level.unwrap_or(finest);
    let files = levels.get(&level).with_context(|| {
        let known: Vec<_> = levels.keys().map(u32::to_string).collect();
        format!("the scene has no level {level}; choose from {}", known.join(", "))
    })?;
    let name_of = |&file: &usize| {
        let listed = index.filenames.len();
        index.filenames.get(file).with_context(|| format!("the tree refers to file {file}, but {listed} are listed"))
    };
    let names = files.iter().map(name_of).chain(index.environment.iter().map(Ok));
    let parts = names.map(|name| name.and_then(|name| part(folder, name).with_context(|| name.clone())));
    let parts = parts.collect::<Result<Vec<_>>>()?;

    let model = index.model.or(parts.iter().find_map(|part| part.meta.model));
    let mut decoded = assemble("streamed SOG", model, &parts, request)?;
    (decoded.metadata.level, decoded.metadata.levels) = (level, coarsest + 1);
    let chunks = if parts.len() == 1 { "1 chunk".into() } else { format!("{} chunks", parts.len()) };
    decoded.metadata.variant = Some(format!("{chunks} of SOG {}", parts[0].meta.version));
    Ok(decoded)
}

/// A chunk is a `meta.json`, or in some scenes a bundle.
fn part(folder: &Path, name: &str) -> Result<Part> {
    if extension(name.as_ref()) == "sog" {
        return Part::bundled(&resolve_inside(&folder.canonicalize()?, name)?);
    }
    Ok(Part { meta: Meta::parse(&Source::folder(folder, "")?.read(name)?)?, source: Source::folder(folder, name)? })
}
