//! A picture so busy that one thread runs more than 65,535 iterations, after which the lavapipe of Mesa 22 ends loops.

use std::fs;

use super::{VIEW, Workspace};

/// Draws a red splat behind very many that reach the middle pixel's neighbours, and not that pixel.
fn busy() -> (Workspace, String) {
    const DECOYS: usize = 400_000;
    let workspace = Workspace::new();
    let small = fs::read(workspace.path("scene.ply")).unwrap();
    let (header, rows) = small.split_at(small.len() - 2 * 56);
    let header = str::from_utf8(header).unwrap().replace("vertex 2", &format!("vertex {}", DECOYS + 1));
    let decoy = [0.72f32, 0.0, -1.0, 0.0, 0.0, 0.0, 0.0, -9.0, -9.0, -9.0, 1.0, 0.0, 0.0, 0.0].map(f32::to_le_bytes);
    let file = [header.as_bytes(), &decoy.as_flattened().repeat(DECOYS), &rows[56..]].concat();
    fs::write(workspace.path("busy.ply"), file).unwrap();
    (workspace, format!("render busy.ply {VIEW} --alpha-cap 0.2 -o busy.png"))
}

#[test]
fn a_very_long_list_is_drawn_to_its_end() {
    let (workspace, line) = busy();
    workspace.text(&line);
    assert_eq!(workspace.png("busy.png")[(16, 12)].0, [51, 0, 0]);
}

#[test]
#[ignore = "needs the lavapipe of Mesa 22, which .ci/old-driver fetches"]
fn a_driver_that_ends_loops_early_draws_a_light_picture_and_refuses_a_busy_one() {
    let (workspace, line) = busy();
    workspace.text(&format!("render scene.ply {VIEW} --alpha-cap 0.2 -o light.png"));
    assert_eq!(workspace.png("light.png")[(16, 12)].0, [51, 0, 41]);
    workspace.assert_fails(&line, "Mesa 25");
    workspace.assert_fails(&format!("inspect busy.ply {VIEW} --rect 16,12,1,1"), "Mesa 25");
    assert!(!workspace.path("busy.png").exists());
}
