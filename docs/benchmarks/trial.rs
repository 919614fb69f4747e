//! Puts one large or heavy scene through all three orders, and checks sampled tiles against the CPU renderer.
//!
//! `cargo run --release --example trial -- SCENE [WIDTH...]` uses the scene's first camera.

use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use splatscope::{
    Camera, Frame, FrameStats, Gpu, GpuOptions, GpuScene, Options, Order, Outcome, Picture, Renderer, Scene, TileMask,
    io, reference,
};

const SAMPLED_TILES: usize = 32;
const MIN_PSNR: f64 = 50.0;
/// Frames are drawn for this long, and the median is reported.
const TIMING: Duration = Duration::from_millis(500);

fn main() -> Result<()> {
    let path = std::env::args_os().nth(1).context("name a scene")?;
    let mut widths: Vec<u32> = std::env::args().skip(2).map(|width| width.parse()).collect::<Result<_, _>>()?;
    let gpu = Gpu::new(&GpuOptions::default())?;

    let start = Instant::now();
    let loaded = io::load(path.as_ref(), &io::Progress::default())?;
    let read = start.elapsed();
    let scene = GpuScene::upload(&gpu, &loaded.scene)?;
    println!("{}: {} splats read in {read:.2?}, uploaded in {:.2?}", gpu.name(), scene.len(), start.elapsed() - read);
    println!("{} MB on the GPU; host peak {}", scene.gpu_bytes() / 1_000_000, host_peak().unwrap_or("unknown".into()));

    let first_view = loaded.first_view([3840, 2160])?;
    if widths.is_empty() {
        widths.push(first_view.width);
    }
    let mut renderer = Renderer::new(&gpu);
    for order in [Order::Global, Order::Queue(16), Order::Exact] {
        let mut options = Options::default();
        options.order = order;
        for &width in &widths {
            time(&gpu, &mut renderer, &scene, &first_view.with_width(width), &options)?;
        }
        let camera = first_view.with_width(widths[widths.len() - 1]);
        let psnr = sampled_psnr(&renderer.render(&scene, &camera, &options)?, &loaded.scene, &camera, options)?;
        println!("{order}: {psnr:.1} dB from the CPU renderer in {SAMPLED_TILES} tiles");
        ensure!(psnr >= MIN_PSNR, "the picture is wrong");
    }
    Ok(())
}

fn time(gpu: &Gpu, renderer: &mut Renderer, scene: &GpuScene, camera: &Camera, options: &Options) -> Result<()> {
    let (mut frame, mut times, mut stats) = (Frame::new(gpu), Vec::new(), FrameStats::default());
    let mut longest_wait = Duration::ZERO;
    while times.iter().sum::<Duration>() < TIMING {
        renderer.draw(&mut frame, scene, camera, options)?;
        let (start, mut last_step) = (Instant::now(), (Instant::now(), frame.progress()));
        while frame.in_flight() > 0 {
            let outcome = renderer.poll(&mut frame)?;
            if outcome.is_some() || frame.progress() != last_step.1 {
                longest_wait = longest_wait.max(last_step.0.elapsed());
                last_step = (Instant::now(), frame.progress());
            }
            if let Some(Outcome::Complete(complete)) = outcome {
                times.push(start.elapsed());
                stats = complete;
            }
            std::thread::sleep(Duration::from_micros(50));
        }
    }
    times.sort();
    let FrameStats { visible_splats, tile_entries, bands, .. } = stats;
    println!(
        "{} at {}x{}: {:.2?} in {bands} bands, the longest {longest_wait:.2?}; {visible_splats} visible, \
         {tile_entries} entries, {} MB",
        options.order,
        camera.width,
        camera.height,
        times[times.len() / 2],
        (renderer.gpu_bytes() + frame.gpu_bytes()) / 1_000_000
    );
    Ok(())
}

/// Over random tiles that are not empty.
fn sampled_psnr(picture: &Picture, scene: &Scene, camera: &Camera, mut options: Options) -> Result<f64> {
    let pixels = 0..picture.alpha.len();
    let covered = pixels.clone().filter(|&pixel| picture.alpha[pixel] > 0.5);
    let chosen = fastrand::Rng::with_seed(1).choose_multiple(covered, SAMPLED_TILES);
    let (width, side) = (camera.width as usize, TileMask::TILE as usize);
    let tile_of = |pixel: usize| (pixel % width / side, pixel / width / side);
    let tiles: Vec<_> = chosen.into_iter().map(tile_of).collect();
    let is_sampled: Vec<bool> = pixels.clone().map(|pixel| tiles.contains(&tile_of(pixel))).collect();

    options.mask = Some(Arc::new(TileMask::from_pixels([camera.width, camera.height], &is_sampled)?));
    let expected = reference::render(scene, camera, &options)?;
    let errors: Vec<f64> = (pixels.filter(|&pixel| is_sampled[pixel]))
        .flat_map(|pixel| picture.color[pixel].into_iter().zip(expected.color[pixel]))
        .map(|(drawn, expected)| f64::from(drawn - expected).powi(2))
        .collect();
    Ok(-10.0 * (errors.iter().sum::<f64>() / errors.len() as f64).log10())
}

/// The most resident memory so far, where the system is Linux.
fn host_peak() -> Option<String> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    Some(status.lines().find_map(|line| line.strip_prefix("VmHWM:"))?.trim().into())
}
