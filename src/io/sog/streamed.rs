//! Streamed SOG: a tree of regions, each at several levels of detail, in a folder or on a server.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

use super::meta::{Meta, Model};
use super::source::Source;
use super::{Part, assemble, chunk};
use crate::Scene;
use crate::io::confine::resolve_inside;
use crate::io::http::{self, Mirror};
use crate::io::paths::extension;
use crate::io::{Decoded, LoadOptions, Progress, Request, folder_of, json, with_path};

const WHAT: &str = "a streamed SOG's lod-meta.json";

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

pub(crate) struct StreamedSog {
    /// The index's file or URL.
    path: PathBuf,
    pub(super) json: Vec<u8>,
    index: Index,
    /// The chunks of each level, by their numbers among the index's file names. It is not empty.
    pub(super) levels: BTreeMap<u32, BTreeSet<usize>>,
    mirror: Option<Mirror>,
}

impl StreamedSog {
    pub(in crate::io) fn parse(path: &Path, json: Vec<u8>) -> Result<Self> {
        let version = super::meta::version(&json, WHAT)?;
        ensure!(version == 1, "streamed SOG version {version} is not supported; only version 1 is");
        let (index, mut levels) = (json::parse::<Index>(&json, WHAT)?, BTreeMap::new());
        index.tree.collect_chunks(&mut levels);
        ensure!(!levels.is_empty(), "the tree has no splats");
        Ok(Self { path: path.into(), json, index, levels, mirror: None })
    }

    pub(in crate::io) fn download(url: &Path, progress: &Progress) -> Result<Self> {
        let (mirror, json) = Mirror::open(&url.to_string_lossy(), http::TIMEOUT, progress)?;
        Ok(Self { mirror: Some(mirror), ..Self::parse(url, json)? })
    }

    pub(crate) fn is_remote(&self) -> bool {
        self.mirror.is_some()
    }

    /// Reads one level, and the environment after it.
    pub(in crate::io) fn read(&self, request: &Request) -> Result<Decoded> {
        let level = request.level.or(self.levels.keys().next().copied()).unwrap_or_default();
        let files = self.levels.get(&level).with_context(|| {
            let known: Vec<_> = self.levels.keys().map(u32::to_string).collect();
            format!("the scene has no level {level}; choose from {}", known.join(", "))
        })?;
        let names = files.iter().map(|&file| self.name_of(file)).chain(self.index.environment.iter().map(Ok));
        let (mut parts, mut len) = (Vec::new(), 0);
        for name in names {
            parts.push(self.part_with_images(name?, request.progress)?);
            len += u64::from(parts[parts.len() - 1].meta.count);
            if self.is_remote() {
                request.report(0.5 * parts.len() as f32 / (files.len() + 1) as f32)?;
            }
            if request.is_preview && len >= Request::PREVIEW_ABOVE / 2 {
                break;
            }
        }
        let mut decoded = self.assemble(&parts, request)?;
        (decoded.metadata.level, decoded.metadata.levels) = (level, self.coarsest_level() + 1);
        let chunks = if parts.len() == 1 { "1 chunk".into() } else { format!("{} chunks", parts.len()) };
        decoded.metadata.variant = Some(format!("{chunks} of SOG {}", parts[0].meta.version));
        Ok(decoded)
    }

    /// Whether reading `level` would take much longer than the start of the coarsest does.
    pub(in crate::io) fn is_worth_a_preview(&self, level: Option<u32>, progress: &Progress) -> bool {
        let files = level.map_or(self.levels.values().next(), |level| self.levels.get(&level));
        let len = |files: &BTreeSet<usize>| {
            let (first_len, _) = self.describe_chunk(*files.first()?, progress).ok()?;
            Some(u64::from(first_len) * files.len() as u64)
        };
        files.and_then(len).is_some_and(|len| len > Request::PREVIEW_ABOVE)
    }

    pub(crate) fn coarsest_level(&self) -> u32 {
        self.levels.keys().last().copied().unwrap_or_default()
    }

    /// Reads one chunk, which the index takes to have `len` splats.
    pub(crate) fn read_chunk(
        &self,
        file: usize,
        len: u32,
        max_degree: u32,
        progress: &Progress,
    ) -> crate::Result<Scene> {
        with_path(&self.path, || {
            let name = self.name_of(file)?;
            let part = self.part_with_images(name, progress)?;
            let (count, degree) = (part.meta.count, chunk::sh_degree(&part)?);
            ensure!(count == len, "{name}: it has {count} splats, where the tree lists {len}");
            ensure!(degree <= max_degree, "{name}: its SH degree is not that of the other chunks; download the scene");
            Ok(self.assemble(&[part], &Request::for_drawing(&LoadOptions::default(), progress))?.scene)
        })
    }

    /// A chunk's length and SH degree, which rarely take more than its `meta.json`.
    pub(super) fn describe_chunk(&self, file: usize, progress: &Progress) -> Result<(u32, u32)> {
        let name = self.name_of(file)?;
        let mut part = self.part(name, progress).with_context(|| name.to_owned())?;
        if part.meta.palette.as_ref().is_some_and(|palette| palette.bands.is_none()) {
            part = self.part_with_images(name, progress)?;
        }
        Ok((part.meta.count, chunk::sh_degree(&part)?))
    }

    /// The files of the chunks, as far as they can be read and lie in the scene's folder.
    pub(super) fn chunk_files(&self) -> BTreeSet<PathBuf> {
        let files_of = |name: &String| -> Result<Vec<PathBuf>> {
            let own = resolve_inside(&folder_of(&self.path).canonicalize()?, name)?;
            let part = self.part(name, &Progress::default())?;
            let images = part.meta.files().filter_map(|image| part.source.path_of(image));
            // A damaged chunk could name any file.
            Ok(images.filter(|image| extension(image) == "webp").chain([own]).collect())
        };
        let names = self.index.filenames.iter().chain(&self.index.environment);
        names.flat_map(files_of).flatten().collect()
    }

    fn assemble(&self, parts: &[Part], request: &Request) -> Result<Decoded> {
        assemble("streamed SOG", self.index.model.or(parts.iter().find_map(|part| part.meta.model)), parts, request)
    }

    fn name_of(&self, file: usize) -> Result<&String> {
        let listed = self.index.filenames.len();
        self.index
            .filenames
            .get(file)
            .with_context(|| format!("the tree refers to file {file}, but {listed} are listed"))
    }

    /// A chunk is a `meta.json`, or in some scenes a bundle.
    fn part(&self, name: &str, progress: &Progress) -> Result<Part> {
        self.mirror.iter().try_for_each(|mirror| mirror.fetch(name, progress))?;
        let folder = self.mirror.as_ref().map_or(folder_of(&self.path), Mirror::folder);
        if is_bundle(name) {
            return Part::bundled(&resolve_inside(&folder.canonicalize()?, name)?);
        }
        Ok(Part { meta: Meta::parse(&Source::folder(folder, "")?.read(name)?)?, source: Source::folder(folder, name)? })
    }

    fn part_with_images(&self, name: &str, progress: &Progress) -> Result<Part> {
        let part = self.part(name, progress).with_context(|| name.to_owned())?;
        let Some(mirror) = self.mirror.as_ref().filter(|_| !is_bundle(name)) else { return Ok(part) };
        let images: BTreeSet<_> = part.meta.files().map(|image| part.source.describe(image)).collect();
        // Threads of their own, since they wait on the network.
        std::thread::scope(|scope| {
            let fetch = |image: String| scope.spawn(move || mirror.fetch(&image, progress).context(image));
            let threads: Vec<_> = images.into_iter().map(fetch).collect();
            threads.into_iter().try_for_each(|thread| thread.join().unwrap_or_else(|it| std::panic::resume_unwind(it)))
        })?;
        Ok(part)
    }
}

fn is_bundle(name: &str) -> bool {
    extension(name.as_ref()) == "sog"
}
