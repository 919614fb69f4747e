//! `splatscope bench --fly`

use std::cell::{OnceCell, RefCell};
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Result;
use indicatif::{HumanBytes, HumanCount};
use serde_json::json;

use super::invocation::{InputFiles, Invocation};
use super::terminal::{self, Report};
use crate::analysis::{Flight, peak_host_bytes, timed};
use crate::camera_path::CameraPath;
use crate::detail::{Opened, Opening};
use crate::io::Loaded;
use crate::render::LiveScene;
use crate::{GpuScene, Options};

const PROGRESS_STEPS: u64 = 100;

pub(super) fn run(invocation: &Invocation, seconds: Option<f64>) -> Result<Report> {
    let start = Instant::now();
    let (gpu, limits, now) = (invocation.open_gpu()?, &invocation.limits, || 1e3 * start.elapsed().as_secs_f64());
    let (flight, first_picture_ms) = (RefCell::new(Flight::new(&gpu)), OnceCell::new());
    flight.borrow_mut().compile_ahead(&invocation.options)?;
    let draw_first = |scene: &LiveScene, loaded: &Loaded, options: &Options| -> Result<()> {
        flight.borrow_mut().draw_at_rest(scene, &invocation.viewpoint.camera(loaded)?, options)?;
        first_picture_ms.get_or_init(now);
        Ok(())
    };
    let draw_preview = |mut loaded: Loaded| -> Result<()> {
        let mut scene = LiveScene::default();
        invocation.viewpoint.apply(&mut loaded);
        scene.update(Some(&GpuScene::upload(&gpu, &loaded.scene)?.into()), None, || {});
        draw_first(&scene, &loaded, &Options { budget: None, ..invocation.options.clone() })
    };
    // What fails for the preview is reported if it fails for the scene.
    let on_preview = &|loaded| _ = draw_preview(loaded);
    let Opened { mut loaded, source } = terminal::watch("Loading", |progress| {
        Opening { options: &invocation.loading, limits, wants_levels: true, on_preview: Some(on_preview), progress }
            .open(&invocation.scene)
    })?;
    let (options, mut scene) = (invocation.apply_to(&mut loaded)?, LiveScene::default());
    let whole = LiveScene::upload_whole(&gpu, &loaded.scene, limits.gpu_memory)?.map(Arc::new);
    scene.update(whole.as_ref(), None, || {});
    if scene.exact(&options).is_some() {
        draw_first(&scene, &loaded, &options)?;
    }
    let load_ms = now();
    let build = |progress: &_| source.levels(&loaded.scene, options.hidden.as_deref(), progress);
    let has_levels = !loaded.scene.is_mesh() || scene.exact(&options).is_none();
    let (levels, levels_ms) =
        timed(|| has_levels.then(|| terminal::watch("Building levels of detail", build)).transpose())?;
    let whole_bytes = whole.as_ref().map(|whole| whole.gpu_bytes());
    let pool =
        levels.map(|levels| LiveScene::allocate_pool(&gpu, levels, whole_bytes, limits.gpu_memory)).transpose()?;
    scene.update(whole.as_ref(), pool.map(Arc::new).as_ref(), || {});
    draw_first(&scene, &loaded, &options)?;
    let ready_ms = now();

    let mut cameras = invocation.viewpoint.all_cameras(&loaded)?;
    if let [only] = &cameras[..] {
        cameras = CameraPath::orbit(only, loaded.scene.extent().center, loaded.up).frames().collect();
    }
    let seconds = invocation.viewpoint.camera_path(&loaded)?.map(|path| path.seconds()).or(seconds);
    let duration = Duration::from_secs_f64(seconds.unwrap_or(CameraPath::DEFAULT_SECONDS));
    let bar = terminal::progress_bar("Flying", PROGRESS_STEPS);
    let tick = |done| bar.set_position((done * PROGRESS_STEPS as f64) as u64);
    let times = flight.borrow_mut().fly(&scene, &cameras, &options, duration, tick)?;

    let (first_picture_ms, host_bytes) = (*first_picture_ms.get_or_init(now), peak_host_bytes());
    let (size, splats) = ([cameras[0].width, cameras[0].height], loaded.scene.total_len() as u64);
    let host = host_bytes.map_or("an unknown amount".into(), |bytes| HumanBytes(bytes).to_string());
    let (drawn, percent) = (HumanCount(times.drawn_splats as u64), 100.0 * times.resolution);
    let lines = vec![
        ("adapter", gpu.name()),
        ("picture", format!("{}x{}, {}", size[0], size[1], options.order)),
        ("first picture", format!("{first_picture_ms:9.1} ms")),
        ("ready to fly", format!("{ready_ms:9.1} ms")),
        (
            "frame",
            format!("{:9.3} ms, the median of {}; {:.1} a second", times.frame_ms, times.frames, 1e3 / times.mean_ms),
        ),
        ("slow frames", format!("{:9.3} ms at the 99th percentile, and {:.3} at most", times.p99_ms, times.max_ms)),
        (
            "detail",
            format!("{drawn} splats for the scene's {}, at {percent:.0}% resolution (medians)", HumanCount(splats)),
        ),
        ("peak memory", format!("{} on the GPU, {host} on the host", HumanBytes(times.gpu_bytes))),
    ];
    let json = json!({
        "adapter": gpu.name(),
        "order": options.order.to_string(),
        "size": size,
        "splats": splats,
        "first_picture_ms": first_picture_ms,
        "load_ms": load_ms,
        "levels_ms": levels_ms,
        "ready_ms": ready_ms,
        "frames": times.frames,
        "frame_ms": times.frame_ms,
        "mean_ms": times.mean_ms,
        "p99_ms": times.p99_ms,
        "max_ms": times.max_ms,
        "drawn_splats": times.drawn_splats,
        "resolution": times.resolution,
        "gpu_bytes": times.gpu_bytes,
        "host_bytes": host_bytes,
    });
    Ok(InputFiles::of(&loaded).prepend_to(Report { json, lines }))
}
