//! What an edit or a compression does to a scene's pictures, and to their times.

use std::sync::Arc;

use super::shot::Shot;
use super::timing::timed;
use crate::detail::LevelSource;
use crate::io::{NewScene, Progress};
use crate::{Camera, Difference, Frame, GpuScene, Options, Renderer, Result};

pub(crate) struct Damage {
    /// Of all the pictures together.
    pub pooled: Difference,
    /// The index and the camera of the picture that differs most, unless all are equal, and its PSNR.
    pub worst: Option<(usize, Camera, f64)>,
    /// The mean time of a frame before and after, from one draw of each picture.
    pub milliseconds: [f64; 2],
    pub views: usize,
}

impl Damage {
    /// Compares each shot, of which there is at least one, with what `after` makes of it.
    pub(crate) fn of(
        renderer: &mut Renderer,
        shots: &[Shot],
        after: impl Fn(&Shot) -> Shot,
        progress: &Progress,
    ) -> Result<Self> {
        let (mut differences, mut milliseconds) = (Vec::new(), [0.0; 2]);
        let mut frames = [(); 2].map(|()| Frame::new(renderer.gpu()));
        renderer.set_stage_timing(true);
        // A first draw compiles the shaders, which is no part of a frame's time.
        shots[0].draw(renderer)?;
        for (done, before) in shots.iter().enumerate() {
            progress.advance(done as f32 / shots.len() as f32)?;
            for (side, Shot { scene, camera, options }) in [before, &after(before)].into_iter().enumerate() {
                let (stats, wall_ms) = timed(|| renderer.draw_complete(&mut frames[side], scene, camera, options))?;
                milliseconds[side] += stats.gpu_ms().unwrap_or(wall_ms) / shots.len() as f64;
            }
            differences.push(Difference::between(&frames[0].read()?, &frames[1].read()?)?);
        }
        let worst =
            Difference::worst(differences.iter()).map(|(index, psnr)| (index, shots[index].camera.clone(), psnr));
        Ok(Self { pooled: Difference::pooled(differences.iter()), worst, milliseconds, views: shots.len() })
    }

    /// Reads the new files back, and compares them with the whole of the scene that `shots` show.
    pub(crate) fn of_conversion(
        renderer: &mut Renderer,
        shots: &[Shot],
        new: &NewScene,
        max_bytes: Option<u64>,
        progress: &Progress,
    ) -> Result<Self> {
        let whole = |options: &mut Options| (options.hidden, options.budget, options.sort_from) = Default::default();
        let shots = Vec::from_iter(shots.iter().map(|shot| shot.in_color().with(whole)));
        let (transform, source, quiet) = (new.converted.transform, shots[0].scene.properties, Progress::default());
        let scene = new.load(&quiet)?.into();
        let scene = Arc::new(GpuScene::place(
            renderer.gpu(),
            scene,
            &LevelSource::Scene,
            &shots[0].options,
            max_bytes,
            &quiet,
        )?);
        let of_new_scene = |Shot { camera, options, .. }: &Shot| {
            let near = Some(options.near.unwrap_or(source.near) * transform.scale as f32);
            let options = Options { near, background: Some(options.background_for(source)), ..options.clone() };
            Shot::new(&scene, &camera.transformed(transform), &options)
        };
        Self::of(renderer, &shots, of_new_scene, progress)
    }
}
