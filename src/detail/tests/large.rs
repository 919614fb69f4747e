//! Scenes that are too large to hold, and their cache.

use std::fs;
use std::io::{Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use glam::{DVec3, Quat, Vec3};
use tempfile::TempDir;

use super::merging::assert_is_a_tree_of;
use super::scenes::*;
use crate::detail::{LevelSource, Levels, Limits, Opened, Opening};
use crate::io::{self, Progress};
use crate::scene::Held;
use crate::{Error, Splat};

/// A folder with `scene.ply`, whose splats are in no order, and one of which is dropped.
fn large_scene() -> (TempDir, PathBuf, Limits) {
    let (folder, mut splats) = (TempDir::new().unwrap(), Vec::from_iter(wall(100, 2.0)));
    fastrand::Rng::with_seed(1).shuffle(&mut splats);
    splats[7].position = DVec3::NAN;
    let (path, limits) = (write_ply(&folder.path().join("scene.ply"), splats.into_iter()), small_limits(folder.path()));
    (folder, path, limits)
}

fn levels(opened: &Opened) -> &Arc<Levels> {
    let LevelSource::Ready(levels) = &opened.source else { panic!("the scene is held") };
    levels
}

fn cached(limits: &Limits) -> Vec<PathBuf> {
    fs::read_dir(&limits.cache_folder).into_iter().flatten().map(|entry| entry.unwrap().path()).collect()
}

/// Whether opening it writes a new entry. Either way it must give the scene's levels.
fn is_read_again(path: &Path, limits: &Limits) -> bool {
    let marked = |file: &PathBuf| fs::read(file).unwrap().get(63) == Some(&1);
    // The header's last byte is padding, which a new entry has as zero.
    for file in cached(limits).iter().filter(|file| file.metadata().unwrap().len() > 63) {
        let mut file = fs::File::options().write(true).open(file).unwrap();
        let modified = file.metadata().unwrap().modified().unwrap();
        file.seek(SeekFrom::Start(63))
            .and_then(|_| file.write_all(&[1]))
            .and_then(|()| file.set_modified(modified))
            .unwrap();
    }
    let opened = open(path, limits).unwrap();
    assert_is_a_tree_of(levels(&opened), &io::load(path, &Progress::default()).unwrap().scene);
    !cached(limits).iter().filter(|file| file.extension().is_some()).all(marked)
}

#[test]
fn a_large_scene_is_kept_as_levels_and_has_the_rows_and_the_checksum_of_the_whole() {
    let (_folder, path, limits) = large_scene();
    let whole = io::load(&path, &Progress::default()).unwrap();
    for _ in ["built", "cached"] {
        let opened = open(&path, &limits).unwrap();
        let (loaded, scene) = (&opened.loaded, &opened.loaded.scene);
        assert_is_a_tree_of(levels(&opened), &whole.scene);
        assert_eq!((scene.total_len(), scene.file_rows(), scene.checksum()), (9999, 10_000, whole.scene.checksum()));
        assert_eq!((&loaded.warnings, &loaded.format, loaded.up), (&whole.warnings, &whole.format, whole.up));
        // Pages in the file's order would each cover the wall.
        let area: f32 = levels(&opened)
            .finest
            .iter()
            .map(|&id| levels(&opened).node(id).bounds.half_size)
            .map(|it| it.x * it.y)
            .sum();
        assert!(area < 3.0, "{area}");
    }
    let held = open(&path, &Limits { host_memory: 4 << 20, ..limits }).unwrap();
    assert!(held.loaded.scene.held() == Held::All && held.loaded.scene.splats() == whole.scene.splats());
}

#[test]
#[ignore = "slow"]
fn a_very_large_scene_has_a_preview_and_only_an_even_sample_of_it_is_held() {
    let folder = TempDir::new().unwrap();
    let path = write_ply(&folder.path().join("scene.ply"), wall(1100, 2.0));
    let (limits, preview) =
        (Limits { host_memory: 64 << 20, ..small_limits(folder.path()) }, std::cell::OnceCell::new());
    let (options, progress, on_preview) = (&Default::default(), &Progress::default(), &|it| _ = preview.set(it));
    let opened =
        Opening { options, limits: &limits, wants_levels: true, on_preview: Some(on_preview), progress }.open(&path);
    for (scene, size) in [(&opened.unwrap().loaded.scene, 2.0 / 1100.0), (&preview.get().unwrap().scene, 6.0 / 1100.0)]
    {
        assert!((65_536..140_000).contains(&scene.len()) && scene.extent().center.abs_diff_eq(2.0 * DVec3::Z, 0.01));
        assert!((scene.splats()[0].scale.x / size - 1.0).abs() < 0.05);
    }
}

#[test]
fn splats_that_all_lie_at_one_point_are_still_split_into_buckets() {
    let (folder, splat) =
        (TempDir::new().unwrap(), Splat::new(DVec3::ONE, Vec3::splat(0.1), Quat::IDENTITY, 0.5, Vec3::ONE));
    let path = write_ply(&folder.path().join("scene.ply"), std::iter::repeat_n(splat, 9000));
    assert!(is_read_again(&path, &small_limits(folder.path())));
}

#[test]
fn the_cache_is_used_until_the_file_changes_even_if_its_length_and_its_time_do_not() {
    let (_folder, path, limits) = large_scene();
    assert_eq!([(); 2].map(|()| is_read_again(&path, &limits)), [true, false]);
    let modified = path.metadata().unwrap().modified().unwrap();
    write_ply(&path, wall(100, 3.0));
    if cfg!(unix) {
        fs::File::options().write(true).open(&path).unwrap().set_modified(modified).unwrap();
    }
    assert_eq!([(); 2].map(|()| is_read_again(&path, &limits)), [true, false]);
    assert_eq!(cached(&limits).len(), 1);
}

#[test]
fn version_1_has_this_header_and_an_entry_that_is_damaged_or_of_another_version_is_built_again() {
    let (_folder, path, limits) = large_scene();
    let (pages, nodes) =
        open(&path, &limits).map(|it| (levels(&it).page_end(), levels(&it).nodes.len() as u32)).unwrap();
    let file = cached(&limits).remove(0);
    let bytes = fs::read(&file).unwrap();
    assert_eq!(bytes[..32], [b"splatscope lods\n", [1, 0, pages, nodes].map(u32::to_le_bytes).as_flattened()].concat());
    assert!(bytes[64 + pages as usize * (16 + 44 * 256) + nodes as usize * 192..].starts_with(b"{\"stamps\":"));
    let with = |at: usize, value: u8| [&bytes[..at], &[value], &bytes[at + 1..]].concat();
    let end = bytes.len();
    for damaged in
        [with(16, 2), with(27, 255), with(31, 255), with(200, 77), with(end - 9, 0), bytes[..end / 2].into(), vec![]]
    {
        fs::write(&file, damaged).unwrap();
        assert!(is_read_again(&path, &limits));
    }
}

#[test]
fn a_damaged_page_is_never_drawn_and_its_entry_is_discarded() {
    let (_folder, path, limits) = large_scene();
    let last_page = open(&path, &limits).map(|opened| levels(&opened).page_end() - 1).unwrap();
    let file = cached(&limits).remove(0);
    let mut bytes = fs::read(&file).unwrap();
    bytes[2000 + last_page as usize * (16 + 44 * 256)] ^= 1;
    fs::write(&file, bytes).unwrap();
    let error = levels(&open(&path, &limits).unwrap()).read(last_page).unwrap_err();
    assert!(error.to_string().contains("damaged, and was discarded") && is_read_again(&path, &limits));
}

#[test]
fn the_entries_used_longest_ago_make_way_and_one_above_the_limit_is_not_kept() {
    let (folder, path, limits) = large_scene();
    open(&path, &limits).unwrap();
    let (first, bytes) = cached(&limits).pop().map(|file| (file.clone(), file.metadata().unwrap().len())).unwrap();
    let limits = Limits { cache_size: bytes * 5 / 2, ..limits };
    let open_copy = |name: &str| drop(open(&write_ply(&folder.path().join(name), wall(100, 2.0)), &limits).unwrap());
    open_copy("second.ply");
    let second = cached(&limits).into_iter().find(|file| *file != first).unwrap();
    fs::File::options().write(true).open(&first).unwrap().set_modified(std::time::UNIX_EPOCH).unwrap();
    assert!(!is_read_again(&path, &limits));
    open_copy("third.ply");
    assert!(first.exists() && !second.exists() && cached(&limits).len() == 2);

    let opened = open(&write_ply(&path, wall(100, 2.0)), &Limits { cache_size: 0, ..limits.clone() }).unwrap();
    assert_eq!(unpacked(levels(&opened), &levels(&opened).finest).len(), 10_000);
    drop(opened);
    assert_eq!(cached(&limits), [] as [PathBuf; 0]);
}

#[test]
fn two_openings_at_once_leave_one_entry_and_clear_what_a_crash_left() {
    let (_folder, path, limits) = large_scene();
    fs::create_dir_all(&limits.cache_folder).unwrap();
    let [crashed, in_use] = [".splatscopeA", ".splatscopeB"].map(|name| limits.cache_folder.join(name));
    let [_, other_window] = [&crashed, &in_use].map(|draft| fs::File::create(draft).unwrap());
    other_window.lock().unwrap();
    let both = std::thread::scope(|scope| {
        [(); 2].map(|()| scope.spawn(|| open(&path, &limits))).map(|it| it.join().unwrap().unwrap())
    });
    let whole = io::load(&path, &Progress::default()).unwrap().scene;
    both.iter().for_each(|opened| assert_is_a_tree_of(levels(opened), &whole));
    assert!(!crashed.exists() && in_use.exists() && cached(&limits).len() == 2 && !is_read_again(&path, &limits));
}

#[test]
fn without_a_cache_folder_the_scene_still_opens_and_a_cancelled_one_leaves_nothing() {
    let (_folder, path, limits) = large_scene();
    let opened = open(&path, &Limits { cache_folder: path.join("below a file"), ..limits.clone() }).unwrap();
    assert_eq!(unpacked(levels(&opened), &levels(&opened).finest).len(), 9999);

    let (path, progress) = (write_ply(&path, wall(400, 2.0)), &Progress::default());
    let opening =
        Opening { options: &Default::default(), limits: &limits, wants_levels: true, on_preview: None, progress };
    let cancelled = std::thread::scope(|scope| {
        scope.spawn(|| {
            while progress.fraction() == 0.0 {
                std::thread::yield_now();
            }
            progress.cancel();
        });
        opening.open(&path)
    });
    assert!(matches!(cancelled, Err(Error::Cancelled)) && cached(&limits).is_empty());
}
