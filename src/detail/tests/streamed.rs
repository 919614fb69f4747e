//! A streamed scene's own levels.

use std::sync::Arc;

use tempfile::TempDir;

use super::scenes::*;
use crate::detail::{Levels, Limits, Opened};
use crate::io::tests::server::{Answer, Server};
use crate::io::tests::streamed::{self, ENVIRONMENT_LEN, REGION_LENS};
use crate::io::{self, Progress};
use crate::scene::Held;
use crate::{Camera, Splat};

fn levels(opened: &Opened) -> Arc<Levels> {
    opened.source.levels(&opened.loaded.scene, None, &Progress::default()).unwrap()
}

/// Close to the second region, and with the first in the distance.
fn near_second() -> Camera {
    looking([7.0, 0.0, -3.0], [2.0, 0.0, 0.0])
}

#[test]
fn each_region_is_drawn_at_one_of_its_own_levels_or_merged_from_the_coarsest() {
    let folder = TempDir::new().unwrap();
    streamed::write(folder.path());
    let levels = levels(&open(folder.path(), &Limits::default()).unwrap());
    let own_lens = |budget| {
        let cut = cut(&levels, &near_second(), budget, None);
        assert!(cut.splats <= budget && unpacked(&levels, &cut.in_view).len() as u64 == cut.splats);
        let mut own = Vec::from_iter(cut.in_view.iter().map(|&id| levels.node(id)).filter(|node| levels.is_own(node)));
        own.sort_by(|a, b| a.bounds.center.x.total_cmp(&b.bounds.center.x));
        Vec::from_iter(own.iter().map(|node| (node.level, node.len as usize)))
    };
    let [fine, middle] = [0, 1].map(|level| (level, REGION_LENS[level as usize]));
    assert_eq!([100, 1600, 3700, 4805].map(own_lens), [vec![], vec![middle], vec![middle, fine], vec![fine, fine]]);
}

#[test]
fn a_scene_that_is_not_held_has_the_splats_and_the_file_indices_of_its_finest_level() {
    let (folder, server) = (TempDir::new().unwrap(), Server::new(streamed::files(), |_, _| Answer::Whole));
    streamed::write(folder.path());
    let whole = io::load(folder.path(), &Progress::default()).unwrap().scene;
    for (path, limits) in [(folder.path().into(), small_limits(folder.path())), (server.url(), Limits::default())] {
        let opened = open(&path, &limits).unwrap();
        let (scene, levels) = (&opened.loaded.scene, levels(&opened));
        assert!(matches!(scene.held(), Held::CoarsestLevel { .. }) && scene.checksum_of_rows().is_none());
        assert_eq!((scene.file_rows() as usize, opened.loaded.level), (2 * REGION_LENS[0] + ENVIRONMENT_LEN, 0));
        let mut splats = unpacked(&levels, &levels.finest).splats().to_vec();
        splats.sort_by_key(Splat::file_index);
        assert!(splats.iter().map(Splat::file_index).eq(whole.file_indices()));
        assert!(splats.iter().zip(whole.splats()).all(|(a, b)| a.position.abs_diff_eq(b.position, 1e-5)));
    }
}

#[test]
fn only_the_chunks_that_a_cut_draws_are_downloaded() {
    let server = Server::new(streamed::files(), |_, _| Answer::Whole);
    let levels = levels(&open(&server.url(), &Limits::default()).unwrap());
    let images_after = |budget| {
        unpacked(&levels, &cut(&levels, &near_second(), budget, None).in_view);
        ["2_0/q", "1_0/q", "0_1/q", "0_0/q"].map(|start| server.count(start))
    };
    assert_eq!([500, 1600, 3700, 3700].map(images_after), [[1, 0, 0, 0], [1, 1, 0, 0], [1, 1, 1, 0], [1, 1, 1, 0]]);
}

#[test]
fn a_tree_that_disagrees_with_its_chunks_is_not_trusted() {
    let mut files = streamed::files();
    let index = String::from_utf8(files["lod-meta.json"].clone()).unwrap();
    files.insert(
        "lod-meta.json".into(),
        index.replace(r#""file":3,"offset":0,"count":2400"#, r#""file":3,"offset":0,"count":2300"#).into(),
    );
    let folder = TempDir::new().unwrap();
    streamed::write(folder.path());
    std::fs::write(folder.path().join("lod-meta.json"), &files["lod-meta.json"]).unwrap();
    let local = levels(&open(folder.path(), &small_limits(folder.path())).unwrap());
    assert!(!local.has_own_levels() && unpacked(&local, &local.finest).len() == 4805);

    let server = Server::new(files, |_, _| Answer::Whole);
    let error =
        levels(&open(&server.url(), &Limits::default()).unwrap()).read_chunk(3, &Progress::default()).unwrap_err();
    assert!(error.to_string().contains("0_1/meta.json: it has 2400 splats, where the tree lists 2300"), "{error}");
}
