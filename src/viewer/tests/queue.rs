//! Is a queue of 2 enough?

use egui::Key;
use egui_kittest::kittest::Queryable;

use super::Viewer;
use crate::analysis::{Column, Inspection, PixelInspection};
use crate::{Difference, Options, Order, reference};

fn inspection(viewer: &Viewer) -> &PixelInspection {
    let Some((_, Inspection::Pixel(found))) = viewer.state().results.inspection.fresh() else {
        panic!("no pixel was found")
    };
    found
}

#[test]
#[ignore = "slow"]
fn the_sweep_leads_to_the_worst_pixel_and_its_swapped_hits() {
    let viewer = &mut Viewer::open();
    viewer.click("Sweep the sizes, under Compare");
    viewer.click("Sweep this view");
    let [short, exact] = [Order::Queue(2), Order::Exact].map(|order| Options { order, ..Options::default() });
    let pictures = [&short, &exact].map(|options| viewer.render("scene.ply", options));
    let difference = Difference::between(&pictures[0], &pictures[1]).unwrap();
    assert_eq!(viewer.labels("Swept: ").len(), 8);
    assert!(viewer.shows("Error against time") && viewer.shows("Times vary by up to ±"));
    viewer.harness.get_by_label_contains(&format!("Swept: queue:2, {:.2} dB", difference.psnr.unwrap())).click();
    viewer.settle();
    assert!(*viewer.shown() == *pictures[0].to_rgb8());

    viewer.click("Inspect the worst pixel");
    let (found, scene) = (inspection(viewer), viewer.load("scene.ply").scene);
    let pixel @ [x, y] = found.pixel;
    let colors = pictures.each_ref().map(|picture| picture.color[(y * picture.width + x) as usize]);
    let errors = (0..3).map(|at| colors.map(|color| (255.0 * color[at]).round() as u8)).map(|[a, b]| a.abs_diff(b));
    assert_eq!(errors.max(), Some(difference.max_error));
    for ((column, options), color) in found.columns.iter().zip([&short, &exact]).zip(colors) {
        let expected = reference::weights(&scene, &viewer.camera(), options, pixel);
        let blended: Vec<_> = column.hits.iter().filter(|hit| hit.blended).collect();
        assert_eq!((column.color, blended.len()), (color, expected.len()));
        for (hit, (index, weight)) in blended.into_iter().zip(expected) {
            assert!(hit.index == index && (f64::from(hit.weight) - weight).abs() < 1e-4, "{hit:?}");
        }
        let rows = viewer.labels(&format!("{} hit ", options.order));
        assert_eq!(rows.len(), column.hits.len());
        for (position, row) in rows.iter().enumerate() {
            let is_swapped = found.columns[0].hits[position].index != found.columns[1].hits[position].index;
            assert_eq!(row.contains("swapped"), is_swapped, "{row}");
        }
    }
    assert!(viewer.shows(&format!("Pixel {x},{y}")) && viewer.shows(", swapped: ") && viewer.shows(" changes most: "));

    // The pixel stays while the order changes, and improves.
    viewer.harness.get_by_label_contains("Swept: queue:64").click();
    viewer.settle();
    assert!(inspection(viewer).pixel == pixel && viewer.shows("queue:64 hit 0") && !viewer.shows(", swapped: "));
    viewer.menu(&["Edit"]);
    viewer.press(Key::Escape);
    assert!(viewer.shows("queue:64 hit 0"), "Escape closes only the menu");
    viewer.press(Key::Escape);
    assert!(!viewer.shows("queue:64 hit 0"));
    viewer.click("Sweep all cameras");
    viewer.click("Copy the sweep as CSV");
    let csv = viewer.copied();
    assert!(csv.lines().next().unwrap().ends_with(",noise_ms") && csv.lines().all(|row| !row.ends_with(',')), "{csv}");
    assert!(csv.starts_with("order,psnr,") && csv.lines().count() == 9 && csv.contains("\nexact,inf,0,0,"), "{csv}");
    viewer.click("Copy the command that gives the sweep");
    assert!(viewer.copied().ends_with("scene.ply --sweep --camera all --order queue:64"));
    let rows = viewer.labels("Swept: ");
    assert!(!viewer.shows("Sweep again"));
    viewer.hide(3..6);
    viewer.settle();
    assert!(viewer.shows("Sweep again") && viewer.labels("Swept: ") == rows);
    assert!(viewer.shows("Over 2 cameras") && viewer.shows("Swept: exact, identical") && !viewer.shows(" hit 0"));
}

#[test]
fn a_click_inspects_its_pixel_and_a_hovered_row_outlines_its_splat() {
    let viewer = &mut Viewer::open();
    let camera = viewer.camera();
    viewer.drag([101, 72], [101, 72]);
    assert!(viewer.shows("Pixel 101,72") && viewer.camera() == camera);
    let shapes = |viewer: &Viewer| {
        viewer.harness.output().shapes.iter().filter(|it| it.clip_rect.contains(viewer.position_of([1, 1]))).count()
    };
    let plain = shapes(viewer);
    viewer.harness.get_by_label_contains("global hit 0").hover();
    (0..3).for_each(|_| _ = viewer.step());
    assert_eq!(shapes(viewer), plain + 1);

    let first = inspection(viewer).columns[0].hits[0].index;
    viewer.harness.get_by_label_contains("global hit 0").click();
    viewer.settle();
    viewer.click("Hide selected");
    assert!(viewer.shows("1 hidden") && inspection(viewer).columns[0].hits.iter().all(|hit| hit.index != first));
}

#[test]
fn a_click_on_a_named_splat_scrolls_to_its_row() {
    let viewer = &mut Viewer::open();
    viewer.harness.set_size(egui::vec2(1000.0, 560.0));
    viewer.settle();
    viewer.menu(&["View", "Measure", "Inspect the worst pixel"]);
    let index = inspection(viewer).largest_swap.unwrap()[1];
    let position = inspection(viewer).columns[0].hits.iter().position(|hit| hit.index == index).unwrap();
    let is_blended = |column: &Column| column.hits.iter().any(|hit| hit.index == index && hit.blended);
    assert!(inspection(viewer).columns.iter().any(is_blended));
    let has_row =
        |viewer: &Viewer| viewer.labels("global hit ").iter().any(|row| row.contains(&format!(": {index}, ")));
    assert!(!has_row(viewer), "hit {position} is in view already");
    viewer.click(&format!("Swapped splat {index}"));
    assert!(has_row(viewer) && viewer.shows("1 selected"));
    viewer.click(&format!("Swapped splat {index}"));
    let on_the_right = viewer.labels("exact hit ").iter().any(|row| row.contains(&format!(": {index}, ")));
    assert!(on_the_right && viewer.shows("1 selected"));
    viewer.menu(&["View", "Measure", "Rank the whole view"]);
    assert!(viewer.shows("Rank: 1, "), "another list starts at its top");
}

#[test]
fn a_comparison_of_heatmaps_offers_the_colours_that_its_figures_are_of() {
    let viewer = &mut Viewer::open();
    viewer.click("View: overdraw");
    viewer.click("Tab: Compare");
    assert!(!viewer.shows("A heatmap is shown"));
    viewer.press(Key::C);
    viewer.click("Next camera");
    assert!(viewer.shows("camera 1: right"));
    viewer.click("Compare by: difference");
    assert!(!viewer.shows("A heatmap is shown"), "the difference is always of the colours");
    viewer.click("Compare by: wipe");
    viewer.click("Show the colours");
    assert!(viewer.state().settings.options.view == crate::View::Color && !viewer.shows("A heatmap is shown"));
}
