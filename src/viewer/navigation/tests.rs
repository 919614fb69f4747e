use super::*;

const UP: DVec3 = DVec3::NEG_Y;

/// Ten units before the origin, facing it, with this direction at the top of the picture.
fn camera(top: DVec3) -> Camera {
    Camera::look_at(DVec3::new(0.0, 0.0, -10.0), DVec3::ZERO, top, 90.0, [200, 100]).unwrap()
}

fn start(camera: &Camera) -> Navigation {
    Navigation::new(camera, UP, Extent { center: DVec3::ZERO, radius: 5.0 })
}

fn settle(mut navigation: Navigation, gesture: Gesture) -> Navigation {
    navigation.advance(0.01, gesture, DVec3::ZERO);
    for _ in 0..100 {
        navigation.advance(0.01, Gesture::default(), DVec3::ZERO);
    }
    assert!(!navigation.is_moving(), "still moving after a second");
    navigation
}

fn after(gesture: Gesture) -> Navigation {
    settle(start(&camera(UP)), gesture)
}

#[track_caller]
fn assert_near(found: DVec3, expected: [f64; 3]) {
    assert!(found.abs_diff_eq(expected.into(), 1e-6), "{found} is not {expected:?}");
}

#[test]
fn an_untouched_view_is_exactly_the_given_camera() {
    let given = Camera { principal_point: DVec2::new(90.0, 55.0), ..camera(DVec3::new(0.2, -1.0, 0.0)) };
    assert_eq!(settle(start(&given), Gesture::default()).camera(), &given);
}

#[test]
fn dragging_right_orbits_to_the_left_of_the_pivot() {
    let navigation = after(Gesture { orbit: DVec2::new(PI / 2.0, 0.0), ..Gesture::default() });
    assert_near(navigation.camera().position, [-10.0, 0.0, 0.0]);
    assert_near(navigation.camera().forward(), [1.0, 0.0, 0.0]);
}

#[test]
fn orbiting_stops_short_of_the_pole() {
    let navigation = after(Gesture { orbit: DVec2::new(0.0, 9.0), ..Gesture::default() });
    assert_near(navigation.camera().position, [0.0, -10.0 * POLE_MARGIN.cos(), -10.0 * POLE_MARGIN.sin()]);
}

#[test]
fn looking_rotates_the_pivot_too() {
    let navigation = after(Gesture { look: DVec2::new(PI / 2.0, 0.0), ..Gesture::default() });
    assert_near(navigation.camera().position, [0.0, 0.0, -10.0]);
    assert_near(navigation.pivot(), [10.0, 0.0, -10.0]);
}

#[test]
fn panning_keeps_the_pivots_depth_under_the_pointer() {
    // At 90° the picture is 20 units high, 10 units away.
    let navigation = after(Gesture { pan: DVec2::new(0.5, 0.25), ..Gesture::default() });
    assert_near(navigation.camera().position, [-10.0, -5.0, -10.0]);
}

#[test]
fn moving_in_is_proportional_and_never_stalls() {
    let approach = |approach| after(Gesture { approach, ..Gesture::default() }).camera().position;
    assert_near(approach(2f64.ln()), [0.0, 0.0, -5.0]);
    assert!(approach(20.0).z > 0.5);
    assert_near(approach(-1e4), [0.0, 0.0, -5.0 * FARTHEST_PIVOT]);
}

#[test]
fn flight_does_not_depend_on_the_frame_rate() {
    for frames in [3, 30, 240] {
        let mut navigation = start(&camera(UP));
        for _ in 0..frames {
            navigation.advance(2.0 / f64::from(frames), Gesture::default(), DVec3::new(0.0, 1.0, 1.0));
        }
        let flown = 5.0 * FLIGHT_SPEED * (2.0 - FLIGHT_LAG);
        assert_near(navigation.camera().position, [0.0, -flown, flown - 10.0]);
        settle(navigation, Gesture::default());
    }
}

#[test]
fn a_slight_roll_decays_and_a_deliberate_one_stays() {
    let orbit = Gesture { orbit: DVec2::new(2.0 * PI, 0.0), ..Gesture::default() };
    assert_near(settle(start(&camera(DVec3::new(0.2, -1.0, 0.0))), orbit).camera().up(), [0.0, -1.0, 0.0]);
    assert_near(settle(start(&camera(DVec3::X)), orbit).camera().up(), [1.0, 0.0, 0.0]);
}

#[test]
fn a_flip_survives_a_change_of_view() {
    let mut navigation = start(&camera(UP));
    navigation.set_up(-navigation.up());
    navigation.go_to(&camera(UP));
    assert_near(navigation.camera().up(), [0.0, 1.0, 0.0]);
    navigation.set_up(-navigation.up());
    assert_eq!(navigation.camera(), &camera(UP));
}

#[test]
fn the_field_of_view_keeps_the_pixels_shape() {
    let mut navigation = start(&Camera { focal: DVec2::new(100.0, 50.0), ..camera(UP) });
    navigation.set_fov(30.0);
    let camera = navigation.camera();
    assert!((camera.fov() - 30.0).abs() < 1e-9 && (camera.focal.x / camera.focal.y - 2.0).abs() < 1e-9);
}

#[test]
fn what_lies_at_the_pivot_follows_a_pan_under_every_lens() {
    let barrel = Distortion { radial: [-0.1, 0.0, 0.0, 0.0], ..Distortion::default() };
    let (aside, behind) = (DVec3::new(6.0, 3.0, 0.0), DVec3::new(6.0, 3.0, -15.0));
    for (lens, pivot) in [(Lens::Pinhole, aside), (Lens::Fisheye, aside), (Lens::Equirect, behind)] {
        let mut navigation = start(&Camera { lens, distortion: barrel, ..camera(UP) });
        navigation.set_pivot(pivot);
        let seen = |navigation: &Navigation| navigation.camera().project(pivot - navigation.camera().position).unwrap();
        let before = seen(&navigation);
        let moved =
            seen(&settle(navigation, Gesture { pan: DVec2::new(0.004, -0.002), ..Gesture::default() })) - before;
        assert!(moved.abs_diff_eq(DVec2::new(0.4, -0.2), 0.01), "{lens}: {moved}");
    }
}
