//! Why is it slow here?

use std::sync::Arc;

use egui::{Key, Modifiers};

use super::{Viewer, ply};
use crate::analysis::{Inspection, Target};
use crate::viewer::commands::Command;
use crate::viewer::files::OpenKind;
use crate::viewer::measurements::Inspected;
use crate::{Difference, Heatmap, Options, View, reference};

fn view(viewer: &Viewer, view: View) -> Vec<f64> {
    viewer.render("scene.ply", &Options { view, ..Options::default() }).values
}

#[test]
fn the_worst_tile_is_found_and_seen_from_outside() {
    let viewer = &mut Viewer::open();
    assert!(viewer.state().results.tiles.value.is_none(), "nothing is measured before it is asked for");
    viewer.click("Tab: Profile");
    viewer.click("Inspect the worst tile");
    let lengths = view(viewer, View::Tiles);
    let longest = lengths.iter().copied().fold(0.0, f64::max) as usize;
    let Some((_, Inspection::Tile(found))) = viewer.state().results.inspection.fresh() else {
        panic!("no tile was found")
    };
    let ([column, row], used) = (found.tile, found.used);
    let (length, tested) = (found.splats.len(), view(viewer, View::Tested));
    assert_eq!(lengths[16 * (200 * row + column) as usize] as usize, length);
    let tests_in = |column: usize, row: usize| -> f64 {
        tested.chunks(200).skip(16 * row).take(16).flat_map(|line| line.iter().skip(16 * column).take(16)).sum()
    };
    assert!((0..130).all(|tile| tests_in(tile % 13, tile / 13) <= tests_in(column as usize, row as usize)));
    let listed = Vec::from_iter(viewer.state().results.tiles.fresh().unwrap().lengths.iter().filter(|&&it| it > 0));
    assert!(
        listed.len() < 13 * 10 && viewer.state().results.tiles.fresh().unwrap().median() == *listed[listed.len() / 2]
    );
    assert!(viewer.shows(&format!("{used} (")) && viewer.shows(&longest.to_string()));

    let (title, inside) = (format!("Tile {column},{row}"), viewer.camera());
    viewer.click("Freeze the camera and step outside");
    assert!(viewer.camera().position != inside.position && viewer.is_showing("scene.ply"));
    assert!(["Tile lists of the frozen camera", "view from outside", "amber ones"].iter().all(|it| viewer.shows(it)));
    viewer.click("Inspect the worst tile");
    assert!(viewer.shows(&title) && viewer.state().requests.inspected.as_ref().unwrap().camera == inside);
    viewer.press(Key::F);
    assert_eq!(viewer.camera(), inside);

    viewer.press(Key::U);
    viewer.click("Inspect the worst tile");
    let flipped = viewer.camera();
    viewer.drag([100, 70], [110, 75]);
    assert!(viewer.shows("of an earlier view"));
    viewer.click("Go back");
    assert!(!viewer.shows("of an earlier view"));
    assert_eq!(viewer.camera(), flipped);
    viewer.press(Key::Home);
    assert_eq!(viewer.camera(), flipped, "the scene stays flipped");
    viewer.press(Key::U);

    viewer.click("Tile grid");
    viewer.drag([100, 70], [100, 70]);
    let Some((_, Inspection::Tile(opaque))) = viewer.state().results.inspection.fresh() else { panic!("no tile") };
    assert!(viewer.shows("Tile 6,4") && opaque.used < opaque.splats.len(), "the stack behind it is opaque");
    assert!(viewer.shows("No pixel needed the rest") && opaque.mean_tested == tests_in(6, 4) / 256.0);
}

#[test]
fn the_costliest_splats_of_a_region_are_hidden_and_the_rest_saved() {
    let viewer = &mut Viewer::open();
    let camera = viewer.camera();
    viewer.click("Tab: Profile");
    viewer.click("Rank a region");
    viewer.drag([120, 90], [80, 60]);
    assert!(viewer.shows("Region 41×31 at 80,60") && viewer.camera() == camera);
    let Some((_, Inspection::Region(found))) = viewer.state().results.inspection.fresh() else {
        panic!("nothing was ranked")
    };
    let tested = view(viewer, View::Tested);
    let in_region = tested.chunks(200).skip(60).take(31).flat_map(|row| &row[80..=120]);
    assert_eq!(found.total_cost as f64, in_region.sum::<f64>());

    let most_costly = viewer.labels("Rank: ")[0].clone();
    let slider = viewer.rect("Select the first value");
    viewer.click("Rank by: waste");
    assert!(viewer.labels("Rank: ")[0] != most_costly && viewer.rect("Select the first value") == slider);
    viewer.click("Rank by: contribution");
    let index = |row: &String| row.split(", ").nth(1).unwrap().parse().unwrap();
    let mut chosen: Vec<u32> = viewer.labels("Rank: ").iter().take(10).map(index).collect();
    chosen.sort_unstable();
    viewer.click("Show only selected");
    assert!(viewer.shows("70 hidden") && viewer.shows("Hidden splats: 70"));
    viewer.click("Undo");
    assert!(viewer.is_showing("scene.ply"));
    viewer.click("Tab: Render");
    viewer.click("Hide selected");
    assert!(viewer.shows("PSNR from before") && viewer.is_disabled("Hide selected"), "its result is in view");
    assert!(viewer.document().selected().is_empty(), "the next ten are not selected in their place");
    for modifiers in [Modifiers::COMMAND, Modifiers::COMMAND | Modifiers::SHIFT] {
        viewer.harness.key_press_modifiers(modifiers, Key::Z);
        viewer.settle();
        assert_eq!(viewer.shows("10 hidden"), modifiers.shift);
    }
    assert!(
        [" saved (", " lost (", "within the noise"].iter().any(|it| viewer.shows(it)) && viewer.shows("% fewer"),
        "the time is shown"
    );
    viewer.click("Measure over all cameras");
    assert!(viewer.shows("Over 2 cameras") && viewer.labels(" dB").len() == 2);
    let worst = viewer.state().results.dataset_savings.fresh().unwrap().worst;
    let link = viewer.labels("go to camera ").remove(0);
    viewer.click(&link);
    let (index, camera) = viewer.state().scene.as_ref().unwrap().current_camera().unwrap();
    let (scene, hidden) = (viewer.load("scene.ply").scene, Some(Arc::clone(viewer.document().hidden())));
    let [whole, left] = [None, hidden]
        .map(|hidden| reference::render(&scene, camera, &Options { hidden, ..Options::default() }).unwrap());
    let psnr = Difference::between(&whole, &left).unwrap().psnr.unwrap();
    assert!(link.ends_with(&index.to_string()) && (psnr - worst.psnr.unwrap()).abs() < 0.02, "{link}: {psnr} dB");
    viewer.menu(&["Edit", "Copy as CSV", "The figures"]);
    let (csv, [all, left]) = (viewer.copied(), viewer.state().results.dataset_savings.fresh().unwrap().tile_entries);
    for (name, value) in
        [("before_tile_entries", all), ("after_tile_entries", left), ("least_psnr_camera", index as u64)]
    {
        assert!(left < all && csv.contains(&format!("\ndataset_{name},global,{value}\n")), "{name} in {csv}");
    }

    viewer.apply(Command::Close);
    viewer.settle();
    viewer.click("Save first…");
    viewer.enter("scene.ply");
    assert!(viewer.shows("is the file of the open scene"));
    viewer.click("Cancel");
    viewer.enter("left.ply");
    let hiding = Options { hidden: Some(Arc::new(chosen.iter().copied().collect())), ..Options::default() };
    let (whole, hidden) = (viewer.render("scene.ply", &Options::default()), viewer.render("scene.ply", &hiding));
    assert!(*viewer.shown() == *hidden.to_rgb8());
    assert!(viewer.shows(&format!("{:.2} dB", Difference::between(&whole, &hidden).unwrap().psnr.unwrap())));
    // The new scene has another centre, from which the GPU's positions are rounded.
    let left = viewer.render("left.ply", &Options::default());
    assert!(Difference::between(&left, &hidden).unwrap().max_error <= 1);

    viewer.menu(&["File", "Save the hidden indices…"]);
    viewer.enter("hidden.txt");
    assert!(crate::io::read_indices(&viewer.path("hidden.txt")).unwrap().iter().eq(chosen));
    assert_eq!(std::fs::read_to_string(viewer.path("scene.ply")).unwrap(), ply(1));
    assert!(!viewer.harness.state().is_closed());
    viewer.apply(Command::Close);
    assert!(viewer.harness.state().is_closed());
}

#[test]
fn a_region_lists_the_occluded_splats_too() {
    let viewer = &mut Viewer::open();
    viewer.hide(78..80);
    viewer.click("Tab: Profile");
    viewer.click("Rank a region");
    viewer.drag([98, 73], [102, 77]);
    let Some((_, Inspection::Region(found))) = viewer.state().results.inspection.fresh() else {
        panic!("nothing was ranked")
    };
    let stack = found.ranked(Default::default()).iter().filter(|splat| splat.index >= 60);
    assert_eq!(stack.clone().count(), 18, "all of the opaque stack that is not hidden");
    assert!(stack.clone().any(|splat| splat.cost == 0) && stack.clone().any(|splat| splat.cost > 0));
}

#[test]
fn a_failed_inspection_closes_the_inspector_and_a_new_scene_drops_the_typed_range() {
    let viewer = &mut Viewer::open();
    viewer.apply(Command::Inspect(Some(Inspected { camera: viewer.camera(), target: Target::Tile([99, 0]) }.into())));
    viewer.wait_for("tile 99,0 is outside");
    assert!(viewer.state().requests.inspected.is_none());
    viewer.drag([100, 70], [100, 70]);
    assert!(!viewer.shows("is outside"), "the next inspection ends the error");

    viewer.state_mut().settings.range = Some(Heatmap::new(View::Depth, 1.0..=2.0));
    viewer.apply(Command::Open(OpenKind::Scene, viewer.path("scene.ply")));
    viewer.wait_until(|viewer| viewer.state().settings.range.is_none());
}
