//! Tables as CSV.

use super::*;
use crate::analysis::{Inspection, Ranking};

fn cells(csv: &str) -> Vec<Vec<&str>> {
    csv.lines().map(|line| line.split(',').collect()).collect()
}

fn inspection(viewer: &Viewer) -> &Inspection {
    &viewer.state().results.inspection.fresh().unwrap().1
}

#[test]
fn each_inspector_s_list_is_copied_and_saved_whole() {
    let viewer = &mut Viewer::open();
    viewer.drag([101, 72], [101, 72]);
    viewer.click("Copy the hits as CSV");
    let csv = viewer.copied();
    let Inspection::Pixel(pixel) = inspection(viewer) else { panic!("no pixel") };
    let hits = pixel.columns.iter().flat_map(|it| &it.hits).map(|hit| (hit.index, hit.weight));
    assert!(cells(&csv)[1..].iter().map(|row| (row[3].parse().unwrap(), row[7].parse().unwrap())).eq(hits), "{csv}");
    assert_eq!([cells(&csv)[0][7], cells(&csv)[1][1], cells(&csv).last().unwrap()[1]], ["weight", "global", "exact"]);

    viewer.menu(&["View", "Measure", "Inspect the worst tile"]);
    viewer.menu(&["Edit", "Copy as CSV", "The tile list"]);
    let csv = viewer.copied();
    let Inspection::Tile(tile) = inspection(viewer) else { panic!("no tile") };
    assert_eq!((cells(&csv).len() - 1, csv.matches("true").count()), (tile.splats.len(), tile.used));

    viewer.menu(&["View", "Measure", "Rank the whole view"]);
    viewer.click("Rank by: waste");
    viewer.click("Save the ranking as CSV");
    viewer.click("Save");
    let csv = std::fs::read_to_string(viewer.path("scene-ranking.csv")).unwrap();
    let Inspection::Region(region) = inspection(viewer) else { panic!("no region") };
    let ranked = region.ranked(Ranking::Waste).iter().map(|it| (it.index, it.contribution));
    assert!(cells(&csv)[1..].iter().map(|row| (row[1].parse().unwrap(), row[3].parse().unwrap())).eq(ranked));
}

#[test]
fn the_figures_and_the_curves_are_copied_and_a_name_stays_text() {
    let viewer = &mut Viewer::open();
    let copy = |viewer: &mut Viewer, tab: &str, table: &str| {
        viewer.click(&format!("Tab: {tab}"));
        viewer.click(&format!("Copy the {table} as CSV"));
        viewer.copied()
    };
    let visible = viewer.state().stats.sides[0].visible_splats;
    assert!(copy(viewer, "Profile", "figures").contains(&format!("\nvisible,global,{visible}\n")));
    assert_eq!(copy(viewer, "Profile", "frame times").lines().count(), 1 + viewer.state().stats.frame_times.len());
    let lengths = copy(viewer, "Profile", "list lengths");
    assert_eq!(cells(&lengths)[1..].iter().map(|row| row[1].parse::<u32>().unwrap()).sum::<u32>(), 13 * 10);

    viewer.press(Key::C);
    let psnr = viewer.state().stats.difference.unwrap().psnr.unwrap();
    assert!(copy(viewer, "Compare", "comparison").contains(&format!("\nglobal,exact,{psnr},")));
    viewer.state_mut().scene.as_mut().unwrap().cameras[1].name = "=1+1, \"a\"".into();
    assert!(copy(viewer, "Cameras", "cameras").ends_with("\n1,\"'=1+1, \"\"a\"\"\",96,48,pinhole,0.5,0,-4\n"));
}
