//! Streamed SOG: a tree of levels of detail, of which the finest is loaded.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

use super::meta::{Meta, Model};
use super::source::Source;
use super::{Part, assemble};
use crate::io::{Decoded, Progress, json};

const FINEST_LEVEL: &str = "0";

#[derive(Deserialize)]
struct Index {
    version: Option<u32>,
    filenames: Vec<String>,
    environment: Option<String>,
    #[serde(default)]
    model: Model,
    tree: Node,
}

#[derive(Deserialize)]
struct Node {
    #[serde(default)]
    children: Vec<Node>,
    #[serde(default)]
    lods: HashMap<String, Run>,
}

#[derive(Deserialize)]
struct Run {
    file: usize,
}

impl Node {
    /// A chunk holds one level only, so the level is all of each chunk that it refers to.
    fn collect_chunks(&self, level: &str, files: &mut BTreeSet<usize>) {
        files.extend(self.lods.get(level).map(|run| run.file));
        self.children.iter().for_each(|child| child.collect_chunks(level, files));
    }
}

pub(super) fn read(index: &[u8], folder: &Path, progress: &Progress) -> Result<Decoded> {
    let index: Index = json::parse(index, "a streamed SOG's lod-meta.json")?;
    let version = index.version.unwrap_or(1);
    ensure!(version == 1, "streamed SOG version {version} is not supported; only version 1 is");
    index.model.check()?;

    let mut files = BTreeSet::new();
    index.tree.collect_chunks(FINEST_LEVEL, &mut files);
    ensure!(!files.is_empty(), "the tree has no splats at level {FINEST_LEVEL}");
    let name_of = |file: usize| {
        let listed = index.filenames.len();
        index.filenames.get(file).with_context(|| format!("the tree refers to file {file}, but {listed} are listed"))
    };
    let names = files.into_iter().map(name_of).chain(index.environment.iter().map(Ok));
    let parts = names.map(|name| name.and_then(|name| part(folder, name).with_context(|| name.clone())));

    let mut scene = assemble(&parts.collect::<Result<Vec<_>>>()?, progress)?;
    if index.model.0.is_some() {
        scene.antialiased = index.model.is_antialiased();
    }
    Ok(Decoded { scene, format: "streamed SOG" })
}

fn part(folder: &Path, name: &str) -> Result<Part> {
    let top = Path::new("");
    let meta = Meta::parse(&Source::folder(folder, top)?.read(name)?)?;
    Ok(Part { meta, source: Source::folder(folder, Path::new(name).parent().unwrap_or(top))? })
}
