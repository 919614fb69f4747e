//! Writes a streamed SOG: an index, and beside it a folder for each chunk.

use std::collections::BTreeSet;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use glam::DVec3;
use serde_json::{Map, Value, json};
use tempfile::TempDir;

use super::streamed::StreamedSog;
use super::write::{META, encode, in_spatial_order, model};
use crate::Scene;
use crate::io::export::{Export, GENERATOR, Rows};
use crate::io::folder::entries;
use crate::io::{Progress, TempFiles, folder_of, json};

const INDEX: &str = "lod-meta.json";
/// A chunk is closed once it has this many splats.
const CHUNK_LEN: usize = 1 << 19;

/// Space, cut into regions that all have the same number of levels.
pub(crate) enum RegionTree {
    Branch(Box<[RegionTree; 2]>),
    /// The file indices of its splats, and its merged splats for each coarser level.
    Region(Vec<u32>, Vec<Scene>),
}

pub(crate) type BuildRegions = fn(&Scene, &Progress) -> crate::Result<RegionTree>;

/// The files in a temporary folder, from which they can be moved to their own.
pub(in crate::io) struct StreamedDraft {
    folder: TempDir,
    target: PathBuf,
    chunk_names: Vec<String>,
    pub(in crate::io) bytes: u64,
}

/// Deals the regions' splats out to chunks.
#[derive(Default)]
struct Chunks {
    /// Each with its level.
    list: Vec<(usize, Rows)>,
}

impl StreamedDraft {
    pub(in crate::io) fn write(export: &Export, regions: BuildRegions, target: &Path) -> Result<(Self, Vec<String>)> {
        let (rows, mut scene) = (export.rows(), Scene::new(export.sh_degree())?);
        (scene.flat, scene.antialiased, scene.filter) =
            (export.scene.flat, export.scene.antialiased, export.scene.filter);
        rows.splats.iter().enumerate().for_each(|(index, &splat)| scene.push(splat, rows.sh_of(index)));
        let mut chunks = Chunks::default();
        let (tree, _) = chunks.add(&regions(&scene, &Progress::default())?, &rows);
        drop((scene, rows));

        let own_folder = folder_of(target);
        let parent = if own_folder.exists() { own_folder } else { folder_of(own_folder) };
        let folder =
            TempFiles::add(|builder| builder.tempdir_in(parent)).context("nothing can be written in this folder")?;
        let mut draft = Self { folder, target: target.into(), chunk_names: chunks.free_names(own_folder), bytes: 0 };
        let levels = chunks.list.iter().map(|&(level, _)| level + 1).fold(0, usize::max);
        let count_of = |level| chunks.list.iter().filter(|it| it.0 == level).map(|it| it.1.splats.len()).sum::<usize>();
        let counts = Vec::from_iter((0..levels).map(count_of));
        let (total, mut done) = (counts.iter().sum::<usize>(), 0);
        for ((_, rows), chunk) in chunks.list.iter().zip(draft.chunk_names.clone()) {
            let len = rows.splats.len();
            let report = |fraction: f32| export.progress.advance((done as f32 + fraction * len as f32) / total as f32);
            fs::create_dir(draft.folder.path().join(&chunk))?;
            for (name, bytes) in encode(rows, export, &report)? {
                draft.add_file(&format!("{chunk}/{name}"), &bytes)?;
            }
            done += len;
        }
        let filenames = Vec::from_iter(draft.chunk_names.iter().map(|chunk| format!("{chunk}/{META}")));
        let mut index = json!({
            "version": 1,
            "asset": {"generator": GENERATOR},
            "count": total,
            "counts": counts,
            "lodLevels": levels,
            "filenames": filenames,
            "tree": tree,
        });
        model(export).into_iter().for_each(|model| index["model"] = model.into());
        draft.add_file(INDEX, &serde_json::to_vec(&index)?)?;
        Ok((draft, export.losses().collect()))
    }

    fn add_file(&mut self, name: &str, bytes: &[u8]) -> std::io::Result<()> {
        let mut file = fs::File::create_new(self.folder.path().join(name))?;
        self.bytes += bytes.len() as u64;
        file.write_all(bytes).and_then(|()| file.sync_all())
    }

    pub(in crate::io) fn index(&self) -> PathBuf {
        self.folder.path().join(INDEX)
    }

    /// The index moves last, so that an old one stays whole until then. `before_index` runs once the folder is there.
    pub(in crate::io) fn commit(self, before_index: impl FnOnce() -> crate::Result<()>) -> Result<()> {
        let folder = folder_of(&self.target);
        let taken = self.chunk_names.iter().find(|name| folder.join(name).exists());
        ensure!(taken.is_none(), "another program has written {} in this folder meanwhile", taken.map_or("", |it| it));
        fs::create_dir_all(folder)?;
        before_index()?;
        let old_files = unshared_chunk_files(&self.target);
        let _lock = TempFiles::lock();
        self.chunk_names.iter().try_for_each(|name| fs::rename(self.folder.path().join(name), folder.join(name)))?;
        fs::rename(self.index(), &self.target)?;
        // They would be published with the folder, and hold the splats that were removed.
        for file in old_files {
            fs::remove_file(&file)
                .with_context(|| format!("the scene is saved, but {} of the old one is left", file.display()))?;
            // This fails until the chunk's folder is empty.
            _ = fs::remove_dir(folder_of(&file));
        }
        Ok(())
    }
}

/// The files of an index's chunks that no other index beside it uses. A copy such as `lod-meta.json.old` counts.
fn unshared_chunk_files(index: &Path) -> BTreeSet<PathBuf> {
    let files_of = |index: &Path| {
        let scene = json::read(index).and_then(|bytes| StreamedSog::parse(index, bytes));
        scene.map(|scene| scene.chunk_files()).unwrap_or_default()
    };
    let is_other_index = |path: &PathBuf| {
        let name = path.file_name().unwrap_or_default();
        name.to_string_lossy().to_lowercase().contains(".json") && path.is_file() && Some(name) != index.file_name()
    };
    let others = entries(folder_of(index)).unwrap_or_default().into_iter().filter(is_other_index);
    others.fold(files_of(index), |files, other| if files.is_empty() { files } else { &files - &files_of(&other) })
}

impl Chunks {
    /// Returns the node of the index, and the corners of its box.
    fn add(&mut self, tree: &RegionTree, all: &Rows) -> (Value, [DVec3; 2]) {
        let joined = |a: [DVec3; 2], b: [DVec3; 2]| [a[0].min(b[0]), a[1].max(b[1])];
        let (key, contents, corners) = match tree {
            RegionTree::Branch(children) => {
                let [(first, a), (second, b)] = children.each_ref().map(|child| self.add(child, all));
                ("children", json!([first, second]), joined(a, b))
            }
            RegionTree::Region(finest, coarser) => {
                let finest = all.picked(finest.iter().map(|&index| index as usize));
                let (mut runs, mut corners) = (Map::new(), [DVec3::MAX, DVec3::MIN]);
                for (level, rows) in [finest].into_iter().chain(coarser.iter().map(rows_of)).enumerate() {
                    let reaches =
                        rows.splats.iter().map(|splat| (splat.position, f64::from(splat.scale.max_element())));
                    corners = reaches.map(|(center, reach)| [center - reach, center + reach]).fold(corners, joined);
                    if !rows.splats.is_empty() {
                        runs.insert(level.to_string(), self.add_run(level, in_spatial_order(&rows)));
                    }
                }
                ("lods", runs.into(), corners)
            }
        };
        (json!({"bound": {"min": corners[0], "max": corners[1]}, key: contents}), corners)
    }

    fn add_run(&mut self, level: usize, run: Rows) -> Value {
        let open = self.list.iter().position(|(own, rows)| *own == level && rows.splats.len() < CHUNK_LEN);
        let file = open.unwrap_or_else(|| {
            self.list.push((level, Rows { sh_degree: run.sh_degree, ..Rows::default() }));
            self.list.len() - 1
        });
        let place = json!({"file": file, "offset": self.list[file].1.splats.len(), "count": run.splats.len()});
        self.list[file].1.append(run);
        place
    }

    /// `LEVEL_NUMBER`, with a suffix if the folder has any of those already.
    fn free_names(&self, folder: &Path) -> Vec<String> {
        let name = |at: usize, attempt: u64| {
            let level = self.list[at].0;
            let number = self.list[..at].iter().filter(|earlier| earlier.0 == level).count();
            if attempt == 1 { format!("{level}_{number}") } else { format!("{level}_{number}-{attempt}") }
        };
        let mut attempts = (1..).map(|attempt| Vec::from_iter((0..self.list.len()).map(|at| name(at, attempt))));
        attempts.find(|names| names.iter().all(|name| !folder.join(name).exists())).unwrap_or_default()
    }
}

fn rows_of(scene: &Scene) -> Rows {
    let mut rows = Rows { sh_degree: scene.sh_degree(), ..Rows::default() };
    for (index, &splat) in scene.splats().iter().enumerate() {
        rows.push(splat, scene.sh(index).iter().map(|value| value.to_f32()));
    }
    rows
}
