//! Scenes that stream while the camera moves.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::*;
use crate::detail::tests::scenes::*;
use crate::detail::{Limits, Quality};
use crate::io::tests::server::{Answer, Server};
use crate::io::tests::streamed;
use crate::render::{LiveScene, Pace};
use crate::{Levels, SplatBudget};

const AT_REST: Pace = Pace { quality: Quality::FULL, is_moving: false, frame_ms: 0.0 };

fn live(levels: Arc<Levels>, pages: u64) -> LiveScene {
    let (bytes, mut live) = (pages * levels.packing.page_bytes(), LiveScene::default());
    live.update(
        None,
        Some(&LiveScene::allocate_pool(&DEVICES[0].gpu, levels, None, Some(bytes)).unwrap().into()),
        || {},
    );
    live
}

/// Calls `look` with each cut that is offered, until no better one is to come, and returns the last.
fn settled(live: &LiveScene, camera: &Camera, options: &Options, mut look: impl FnMut(&GpuScene)) -> Arc<GpuScene> {
    let start = Instant::now();
    live.for_frame(camera, options, AT_REST).unwrap();
    loop {
        assert!(start.elapsed() < Duration::from_secs(120), "the cut does not settle");
        let (is_last, cut) = (!live.is_streaming(), live.for_frame(camera, options, AT_REST).unwrap());
        cut.iter().for_each(|cut| look(cut));
        match cut {
            Some(cut) if is_last => return cut,
            _ => std::thread::yield_now(),
        }
    }
}

fn draw(scene: &GpuScene, camera: &Camera) -> Picture {
    DEVICES[0].renderer().render(scene, camera, &Options::default()).unwrap()
}

#[test]
fn a_small_pool_follows_the_camera_without_holes_and_keeps_the_cuts_that_are_still_held() {
    let scene = scene_of(wall(300, 2.0));
    let (live, options) = (live(levels_of(&scene).into(), 320), Options::default());
    let near = |x: f64, y: f64| looking([x + 0.01, y + 0.02, 1.75], [x, y, 2.0]).with_width(32);
    let first = settled(&live, &near(0.0, 0.0), &options, |_| {});
    let first_picture = draw(&first, &near(0.0, 0.0));
    assert_eq!(first.reduced_to, None);
    assert!(psnr(&first_picture, &DEVICES[0].render(&scene, &near(0.0, 0.0), &options)) > MIN_PSNR);

    for camera in [near(0.6, 0.6), near(-0.6, 0.6), near(-0.6, -0.6), near(0.6, -0.6)] {
        let has_no_hole = |cut: &GpuScene| assert!(draw(cut, &camera).alpha.iter().all(|&alpha| alpha > 0.7));
        let last = settled(&live, &camera, &options, has_no_hole);
        assert_eq!(last.reduced_to, None);
        assert!(psnr(&draw(&last, &camera), &DEVICES[0].render(&scene, &camera, &options)) > MIN_PSNR);
    }
    assert_eq!(draw(&first, &near(0.0, 0.0)), first_picture);

    // Three quarters of the pool are used, and half of those pages lie above the cut.
    drop(first);
    let all_that_fits = settled(&live, &looking([0.0; 3], [0.0, 0.0, 1.0]), &options, |_| {});
    assert!(
        (100 * 256..=120 * 256).contains(&all_that_fits.len())
            && all_that_fits.reduced_to.is_some_and(|share| share < 0.35)
    );
    assert!(live.take_errors().is_empty());
}

#[test]
fn a_given_budget_holds_at_rest_too() {
    let (live, camera) = (live(levels_of(&scene_of(wall(100, 2.0))).into(), 1000), looking([0.0; 3], [0.0, 0.0, 1.0]));
    let options = |budget| Options { budget: Some(budget), ..Options::default() };
    assert!((1500..=2000).contains(&settled(&live, &camera, &options(SplatBudget::AtMost(2000)), |_| {}).len()));
    assert_eq!(settled(&live, &camera, &options(SplatBudget::All), |_| {}).len(), 10_000);
}

#[test]
fn a_chunk_that_cannot_be_downloaded_is_reported_once_and_its_region_stays_coarse() {
    let server =
        Server::new(streamed::files(), |name, _| if name == "0_1/q.webp" { Answer::Status(404) } else { Answer::Slow });
    let opened = open(&server.url(), &Limits::default()).unwrap();
    let live = live(opened.source.levels(&opened.loaded.scene, None, &Default::default()).unwrap(), 1000);
    let cut = settled(&live, &looking([0.0, 0.0, -20.0], [0.0; 3]), &Options::default(), |_| {});
    assert!(cut.len() == 2400 + 1200 + streamed::ENVIRONMENT_LEN && cut.reduced_to.is_some());
    let errors = Vec::from_iter(live.take_errors().iter().map(ToString::to_string));
    assert!(matches!(&errors[..], [error] if error.contains("0_1/q.webp: the server answered 404")), "{errors:?}");
}
