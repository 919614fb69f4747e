//! Opens a scene within a limit on host memory. One that is too large to hold is kept as its levels and a sample.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::{Receiver, sync_channel};

use super::buckets::SortedBatches;
use super::build::Builder;
use super::cache::{Cache, Description, Draft, DraftName, Entry, Stamp};
use super::levels::Levels;
use super::storage::Storage;
use crate::io::{Batch, Decoded, Input, LoadOptions, Loaded, Overflow, Progress, Regions, Summary, with_path};
use crate::page::{PAGE_LEN, Packing, Page};
use crate::{IndexSet, Result, Scene};

/// In bytes.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Limits {
    pub host_memory: u64,
    /// `None` takes most of what is free.
    pub gpu_memory: Option<u64>,
    pub cache_size: u64,
    pub cache_folder: PathBuf,
}

impl Default for Limits {
    fn default() -> Self {
        let folders = directories::ProjectDirs::from("", "", env!("CARGO_PKG_NAME"));
        let cache_folder = folders.map_or_else(std::env::temp_dir, |folders| folders.cache_dir().into()).join("levels");
        Self { host_memory: 4 << 30, gpu_memory: None, cache_size: 20 << 30, cache_folder }
    }
}

impl Limits {
    /// The most that one thing may take: a scene that is held, decoded chunks, or the buckets of a build. A scene's
    /// levels take up to twice as much again.
    fn quarter(&self) -> u64 {
        self.host_memory / 4
    }
}

/// Where a scene's levels come from.
#[derive(Clone)]
pub(crate) enum LevelSource {
    /// They are all that there is of the scene.
    Ready(Arc<Levels>),
    /// The files of a streamed scene, whose finest level is held. Decoded chunks may take this many bytes.
    Streamed(Arc<Input>, Arc<Regions>, u64),
    /// They are to be merged from the scene.
    Scene,
}

impl LevelSource {
    /// The levels of `scene`. If it is held, they leave out the `hidden` splats.
    pub(crate) fn levels(&self, scene: &Scene, hidden: Option<&IndexSet>, progress: &Progress) -> Result<Arc<Levels>> {
        Ok(Arc::new(match self {
            Self::Ready(levels) => return Ok(Arc::clone(levels)),
            Self::Streamed(input, regions, max_bytes) if let (None, Some(sog)) = (hidden, &input.streamed) => {
                Levels::of_regions(scene, &input.read_coarsest(progress)?.scene, (sog, regions), *max_bytes, progress)?
            }
            _ => Levels::build_without(scene, hidden, progress)?,
        }))
    }
}

pub(crate) struct Opened {
    pub loaded: Loaded,
    pub source: LevelSource,
}

pub(crate) struct Opening<'a> {
    pub options: &'a LoadOptions,
    pub limits: &'a Limits,
    /// Whether less than full detail will be drawn. The finest level of a scene on a server is then not waited for.
    pub wants_levels: bool,
    /// It is given something to show, if the scene will take a while.
    pub on_preview: Option<&'a dyn Fn(Loaded)>,
    pub progress: &'a Progress,
}

impl Opening<'_> {
    pub(crate) fn open(&self, path: &Path) -> Result<Opened> {
        let input = Arc::new(Input::find(path, self.options, self.progress)?);
        let (decoded, source) = self.read(&input)?;
        self.progress.advance(1.0)?;
        Ok(Opened { loaded: input.finish(decoded)?, source })
    }

    fn read(&self, input: &Arc<Input>) -> Result<(Decoded, LevelSource)> {
        let cache = Cache { folder: self.limits.cache_folder.clone(), max_bytes: self.limits.cache_size };
        let stamp = input.file.as_deref().and_then(Stamp::of);
        let entry_path = stamp.as_ref().map(|stamp| cache.path_for(stamp, self.options.level));
        let entry = entry_path.as_ref().zip(stamp.as_ref()).and_then(|(path, stamp)| Cache::read(path, stamp));
        if let Some(found) = entry.and_then(|entry| self.restore(entry, None).ok())
            && self.is_large(found.0.scene.total_len() as u64, found.0.scene.sh_degree())
        {
            return Ok(found);
        }
        if let Some(show) = self.on_preview {
            input.preview(self.progress).into_iter().for_each(show);
        }

        let regions = input.streamed.as_ref().and_then(|sog| sog.regions(self.options.level, self.progress));
        let fits =
            |regions: &Regions, level: usize| !self.is_large(regions.level_lens[level].into(), regions.sh_degree);
        let regions = regions.filter(|regions| fits(regions, regions.level_lens.len() - 1)).map(Arc::new);
        if let Some((sog, regions)) = input.streamed.as_ref().zip(regions.as_ref())
            && (!fits(regions, 0) || (sog.is_remote() && self.wants_levels))
        {
            let coarsest = input.read_coarsest(self.progress)?;
            let (scene, lens) = (coarsest.scene.clone(), &regions.level_lens);
            let stand_in = Input::stand_in(coarsest, regions.finest_level, (lens[0] - lens[lens.len() - 1]) as usize);
            let levels =
                Levels::of_regions(&stand_in.scene, &scene, (sog, regions), self.limits.quarter(), self.progress)?;
            return Ok((stand_in, LevelSource::Ready(levels.into())));
        }

        let (batches, received) = sync_channel(0);
        let (decoded, sorted) = std::thread::scope(|scope| {
            let sorting = scope.spawn(|| sort_batches(&cache, received));
            let decoded = input.read(Some(&Overflow { max_bytes: self.limits.quarter(), batches }), self.progress);
            (decoded, sorting.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
        });
        match (decoded?, sorted?) {
            (decoded, None) => {
                let streamed = |regions| LevelSource::Streamed(Arc::clone(input), regions, self.limits.quarter());
                Ok((decoded, regions.filter(|it| goes_far_enough(it)).map_or(LevelSource::Scene, streamed)))
            }
            (decoded, Some((sorted, _scratch))) => self.build(&cache, &decoded, &sorted, stamp.zip(entry_path)),
        }
    }

    fn is_large(&self, len: u64, sh_degree: u32) -> bool {
        len > self.limits.quarter() / Scene::bytes_per_splat(sh_degree)
    }

    /// `entry` has the stamp of the scene's file from before it was read, and where its levels are to be kept.
    fn build(
        &self,
        cache: &Cache,
        sample: &Decoded,
        sorted: &SortedBatches,
        entry: Option<(Stamp, PathBuf)>,
    ) -> Result<(Decoded, LevelSource)> {
        let (stamp, path) = entry.unzip();
        // It is out of date.
        _ = path.as_ref().map(std::fs::remove_file);
        let (scene, packing, origin) = (&sample.scene, sorted.packing, sorted.extent.center);
        let Draft { pages, name } = cache.create(packing, path.as_deref())?;
        for start in (0..scene.len() as u32).step_by(PAGE_LEN) {
            pages.add(&Page::of(packing, scene, origin, (start..scene.len() as u32).take(PAGE_LEN)))?;
        }
        let stamps = stamp.into_iter().chain(sample.other_files().iter().filter_map(|file| Stamp::of(file))).collect();
        let summary = with_path(&cache.folder, || Summary::of(sample))?;
        let description = Description { stamps, origin, sample: 0..pages.len(), summary };

        let storage = Storage::File(pages);
        let builder = Builder::new(&storage, scene, self.progress, Overflow::PROGRESS..1.0);
        let tree = sorted.build(&builder, self.limits.quarter() / 2)?;
        let nodes = builder.finish(tree)?;
        let Storage::File(pages) = storage else { unreachable!("it was made from a file") };
        let draft = match &path {
            Some(path) => cache.keep(&pages, name, path, &nodes, &description),
            None => Some(name),
        };
        self.restore(Entry { pages, nodes, description }, draft)
    }

    /// The first opening goes through this too, so that it gives the same pictures as later ones.
    fn restore(
        &self,
        Entry { pages, nodes, description }: Entry,
        draft: Option<DraftName>,
    ) -> Result<(Decoded, LevelSource)> {
        let Description { origin, sample, summary, .. } = description;
        let mut scene = Scene::new(summary.sh_degree)?;
        for page in sample {
            Levels::unpack(&pages.read(page)?, origin, &mut scene);
        }
        let decoded = with_path(&self.limits.cache_folder, || summary.with_splats(scene))?;
        let mut levels = Levels::of_tree(&decoded.scene, nodes, Storage::File(pages));
        (levels.extent.center, levels.draft) = (origin, draft);
        Ok((decoded, LevelSource::Ready(levels.into())))
    }
}

/// Whether a streamed scene's own levels serve the usual budgets. If they do not, most of a picture would be merged from
/// the coarsest, and merging from the finest is closer to it.
fn goes_far_enough(regions: &Regions) -> bool {
    regions.level_lens[regions.level_lens.len() - 1] <= regions.level_lens[0] / 8
}

/// `None` if no batch comes, because the scene can be held.
fn sort_batches(cache: &Cache, batches: Receiver<Batch>) -> Result<Option<(SortedBatches, DraftName)>> {
    let Ok(first) = batches.recv() else { return Ok(None) };
    cache.trim(cache.max_bytes);
    let packing = Packing::of(&first.scene);
    let Draft { pages, name } = cache.create(packing, None)?;
    let mut sorted = SortedBatches::new(pages, packing, first.scene.extent());
    std::iter::once(first).chain(batches).try_for_each(|batch| sorted.add(&batch))?;
    Ok(Some((sorted, name)))
}
