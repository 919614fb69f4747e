//! A GPU that cannot keep up.

use super::*;
use crate::detail::{FrameCost, Quality};

/// What follows a frame that took a tenth of a second for its pixels.
fn half_resolution() -> Quality {
    Quality::after(FrameCost { quality: Quality::FULL, milliseconds: 100.0, pixels: 1 << 20, drawn_splats: 0 }, None)
}

impl Viewer {
    /// The width of a picture drawn in mid-flight, if every frame were too slow, and whether the window says so.
    fn width_in_flight(&mut self) -> (u32, bool) {
        self.click("Tab: Profile");
        self.hold(Key::S, true);
        let (start, mut frames) = (Instant::now(), 0);
        while frames < 3 {
            assert!(start.elapsed() < TIMEOUT, "nothing is drawn");
            self.harness.state_mut().canvas_mut().stats.frame_times.clear();
            self.harness.state_mut().canvas_mut().adaptive = half_resolution();
            while self.harness.state().canvas().unwrap().is_drawing() {
                self.harness.state_mut().poll();
                self.harness.state_mut().canvas_mut().adaptive = half_resolution();
            }
            frames += self.harness.state().canvas().unwrap().stats.frame_times.len();
            self.step();
        }
        let seen = (self.shown().width(), self.shows("50% resolution") && self.shows("Frame time at 50%"));
        self.hold(Key::S, false);
        self.click("Tab: Render");
        seen
    }
}

#[test]
fn a_moving_picture_is_drawn_smaller_unless_it_is_measured_or_that_is_turned_off() {
    let mut viewer = Viewer::open();
    assert_eq!(viewer.width_in_flight(), (PICTURE[0] / 2, true));
    assert!(viewer.is_showing("scene.ply") && !viewer.shows("% resolution"), "at rest it is whole again");

    viewer.press(Key::C);
    assert_eq!(viewer.width_in_flight(), (PICTURE[0], false));
    viewer.press(Key::C);
    viewer.click("View: overdraw");
    assert_eq!(viewer.width_in_flight(), (PICTURE[0], false));
    viewer.click("View: color");

    viewer.click("Lower the detail while moving");
    assert_eq!(viewer.width_in_flight(), (PICTURE[0], false));
}
