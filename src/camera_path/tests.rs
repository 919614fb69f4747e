use super::*;

const UP: DVec3 = DVec3::NEG_Y;

fn looking(eye: [f64; 3], target: [f64; 3]) -> Pose {
    Pose::of(&Camera::look_at(eye.into(), target.into(), UP, 50.0, [8, 8]).unwrap())
}

fn path(poses: &[Pose], loops: bool) -> CameraPath {
    let keyframes = Keyframes::through(poses.iter().copied(), loops, Some(UP));
    CameraPath::through(keyframes, CameraPath::plain_template([64, 48], Lens::Pinhole))
}

fn winding() -> [Pose; 4] {
    [[0.0, 0.0, -9.0], [1.0, -1.0, -9.0], [8.0, -4.0, -2.0], [6.0, 0.0, 7.0]].map(|eye| looking(eye, [0.0; 3]))
}

/// From each frame to the next, and for a loop from the last to the first.
fn steps(path: &CameraPath) -> Vec<DVec3> {
    let frames = Vec::from_iter(path.frames().chain(path.loops().then(|| path.frame(0))));
    frames.iter().for_each(|frame| frame.validate().unwrap());
    frames.windows(2).map(|pair| pair[1].position - pair[0].position).collect()
}

#[test]
fn the_camera_passes_each_keyframe_at_an_even_speed_with_no_corner_and_a_level_horizon() {
    for loops in [false, true] {
        let path = path(&winding(), loops).with_timing(Some(100.0), None).unwrap();
        let steps = steps(&path);
        let mean = steps.iter().map(|step| step.length()).sum::<f64>() / steps.len() as f64;
        assert!(steps.iter().all(|step| (step.length() / mean - 1.0).abs() < 0.05));
        assert!(steps.windows(2).all(|pair| pair[0].angle_between(pair[1]) < 0.1));
        assert!(path.frames().all(|frame| frame.world_from_camera.x_axis.dot(UP).abs() < 1e-9));
        for keyframe in &path.keyframes().list {
            let near = path.frame(path.frame_at(keyframe.time));
            assert!(near.position.distance(keyframe.pose.position) < mean);
            assert!(near.world_from_camera.abs_diff_eq(keyframe.pose.world_from_camera, 0.01));
        }
    }
    let open = path(&winding(), false);
    assert_eq!((open.len(), open.frame(299).position), (300, winding()[3].position));
}

#[test]
fn a_retimed_keyframe_is_passed_at_its_time_without_a_jump_in_speed() {
    let path = path(&winding(), false).edited(|keyframes| assert_eq!(keyframes.retime(1, 0.3), 1));
    assert_eq!(path.pose(0.3), winding()[1]);
    let speeds = Vec::from_iter(steps(&path).into_iter().map(DVec3::length));
    let fastest = speeds.iter().copied().fold(0.0, f64::max);
    assert!(speeds[0] < 0.2 * fastest && speeds.windows(2).all(|pair| (pair[1] - pair[0]).abs() < 0.08 * fastest));
}

#[test]
fn keyframes_are_reordered_by_time_and_never_share_one() {
    let mut keyframes = path(&winding(), false).keyframes().into_owned();
    assert_eq!([keyframes.retime(1, 7.0), keyframes.retime(1, 0.99)], [1, 2]);
    keyframes.insert_after(0, winding()[3], 0.25);
    keyframes.set_loops(true);
    assert!(keyframes.list.is_sorted_by(|a, b| a.time < b.time) && keyframes.list[4].time <= 0.8 + 1e-12);
    assert_eq!(Vec::from_iter(keyframes.list.iter().map(|it| it.pose)), [0, 3, 2, 1, 3].map(|at| winding()[at]));
}

#[test]
fn one_keyframe_or_two_equal_ones_stand_still() {
    for (count, loops) in [(1, false), (1, true), (2, false), (2, true)] {
        let path = path(&vec![winding()[2]; count], loops);
        assert!(path.frames().all(|frame| Pose::of(&frame).position == winding()[2].position));
        assert!(steps(&path).len() >= 299);
    }
    let [a, b, c, _] = winding();
    let resting = steps(&path(&[a, b, b, c], false)).into_iter().filter(|&step| step == DVec3::ZERO).count();
    assert!((30..50).contains(&resting), "{resting}");
}

#[test]
fn a_path_may_go_straight_up_look_straight_up_or_only_turn() {
    let level = looking([0.0; 3], [0.0, 0.0, 1.0]);
    let skyward = Pose { world_from_camera: DMat3::from_cols(DVec3::X, DVec3::Z, UP), ..level };
    for poses in
        [[level, Pose { position: 5.0 * UP, ..skyward }], [skyward, Pose { position: UP, ..skyward }], [level, skyward]]
    {
        let path = path(&poses, false);
        assert!(steps(&path).iter().all(|step| step.x == 0.0 && step.z == 0.0 && step.y <= 0.0));
        let turns = (1..300).map(|at| path.frame(at).forward().angle_between(path.frame(at - 1).forward()));
        assert!(turns.into_iter().all(|turn| turn < 0.01) && path.frame(299).forward() == UP);
    }
}

#[test]
fn an_orbit_is_a_circle_that_keeps_facing_its_centre() {
    let (center, up) = (DVec3::new(1e6, 2.0, 3.0), DVec3::Z);
    let start = Camera::look_at(center + DVec3::new(3.0, 0.0, 4.0), center, up, 40.0, [30, 20]).unwrap();
    let path = CameraPath::orbit(&start, center, up);
    assert_eq!(Camera { name: String::new(), ..path.frame(0) }, start);
    for frame in path.frames() {
        assert!((frame.position.distance(center) - 5.0).abs() < 3e-3);
        assert!(frame.forward().angle_between(center - frame.position) < 3e-3);
    }
    assert!(path.frame(150).position.abs_diff_eq(center + DVec3::new(-3.0, 0.0, 4.0), 1e-3));
}

#[test]
fn an_hour_has_all_its_frames_and_more_than_the_limit_is_refused() {
    let hour = path(&winding(), true).with_timing(Some(3600.0), Some(60.0)).unwrap();
    assert_eq!((hour.len(), &*hour.frame(215_999).name, &*hour.frame(7).name), (216_000, "215999", "000007"));
    assert!(hour.with_timing(Some(86_400.0), None).unwrap_err().to_string().contains("1000000 frames"));
    assert!(hour.with_timing(None, Some(f64::NAN)).unwrap_err().to_string().contains("frame rate"));
}
