//! Long runs that watch the viewer's memory. `docs/machines.md` has the command.
//!
//! With a software driver, the GPU's memory is part of the process's. Use Mesa 25: the lavapipe of Mesa 26.2 compiles
//! code for each new texture, and never frees it.

use std::time::{Duration, Instant};

use super::*;

/// The later half of the readings may peak this much above the earlier half.
const MAX_GROWTH: f64 = 1.1;

fn assert_flat(what: &str, megabytes: &[u64]) {
    let (earlier, later) = megabytes.split_at(megabytes.len() / 2);
    let [earlier, later] = [earlier, later].map(|half| *half.iter().max().unwrap());
    println!("{what}: at most {earlier} MB in the first half, and {later} MB in the second");
    assert!((later as f64) < MAX_GROWTH * earlier as f64, "{megabytes:?}");
}

#[test]
#[ignore = "takes minutes"]
fn opening_200_scenes_leaves_memory_flat() {
    let folder = scene_folder();
    for name in ["a.ply", "b.ply"] {
        let mut convert = Command::new(env!("CARGO_BIN_EXE_splatscope"));
        assert!(
            convert.args(["convert", "demo", "-o"]).arg(folder.path().join(name)).output().unwrap().status.success()
        );
    }
    let desktop = &mut Desktop::open(folder, &["scene.ply"], &[], [400, 300]);
    let open = |name: &&str| {
        open_by_name(desktop, name);
        desktop.wait_until(&format!("{name} opens"), |desktop| desktop.title().starts_with(name));
        desktop.wait_until_idle();
        desktop.resident_megabytes()
    };
    assert_flat("200 scenes", &Vec::from_iter(["a.ply", "b.ply"].iter().cycle().take(200).map(open)));
}

#[test]
#[ignore = "takes ten minutes"]
fn flying_with_resizes_leaves_memory_flat() {
    let desktop = &mut Desktop::open(scene_folder(), &["demo"], &[], SIZE);
    let (start, mut random, mut megabytes) = (Instant::now(), fastrand::Rng::with_seed(1), Vec::new());
    while start.elapsed() < Duration::from_secs(600) {
        desktop.resize([random.u32(200..1024), random.u32(200..768)]);
        desktop.xdotool(&format!("key Home key {}", random.u32(1..=3)));
        let key = random.choice(['w', 'a', 's', 'd']).unwrap();
        desktop.xdotool(&format!("keydown {key}"));
        for _ in 0..5 {
            desktop.scribble();
            desktop.wait_until("the window draws", |desktop| !desktop.scribble_remains());
        }
        desktop.xdotool(&format!("keyup {key}"));
        megabytes.push(desktop.resident_megabytes());
    }
    desktop.wait_until_idle();
    assert_flat("ten minutes of flying", &megabytes);
    assert_eq!(desktop.stderr(), "");
}
