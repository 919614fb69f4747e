//! The GPU against the CPU renderer.

mod errors;
mod heavy;
mod inspection;
mod lenses;
mod limits;
mod lists;
mod live;
mod pages;
mod pictures;
mod portability;
mod records;
mod scenes;
mod streaming;
mod ties;
mod triangles;
mod views;

use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};

pub(super) use self::scenes::camera;
use crate::{Camera, Gpu, GpuOptions, GpuScene, Options, Order, Picture, Renderer, Scene, View, reference};

const ORDERS: [Order; 3] = [Order::Global, Order::Queue(4), Order::Exact];
/// Of unrounded colours. It is well above what 8 bits can show, so that one misplaced hit in a few pixels fails.
const MIN_PSNR: f64 = 60.0;
/// A hit right at the alpha threshold or the opaque limit may fall either way in f32.
const COUNT_TOLERANCE: f64 = 0.002;

/// A GPU and its renderer, which the tests share because compiling is slow.
struct Device {
    name: &'static str,
    gpu: Gpu,
    renderer: Mutex<Renderer>,
}

impl Device {
    fn new(name: &'static str, gpu: Gpu) -> Self {
        Self { name, renderer: Mutex::new(Renderer::new(&gpu)), gpu }
    }

    fn renderer(&self) -> MutexGuard<'_, Renderer> {
        self.renderer.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn render(&self, scene: &Scene, camera: &Camera, options: &Options) -> Picture {
        let scene = GpuScene::upload(&self.gpu, scene).unwrap();
        self.renderer().render(&scene, camera, options).unwrap()
    }
}

/// All that the adapter offers, as users run it; then WebGPU's defaults, with the shader checks on.
static DEVICES: LazyLock<[Device; 2]> = LazyLock::new(|| {
    let portable = GpuOptions { portable: true, shader_checks: true, ..GpuOptions::default() };
    [Device::new("full", Gpu::shared()), Device::new("portable", Gpu::new(&portable).unwrap())]
});

fn in_order(order: Order) -> Options {
    Options { order, ..Options::default() }
}

fn psnr(a: &Picture, b: &Picture) -> f64 {
    assert_eq!((a.width, a.height), (b.width, b.height));
    let (a, b) = (a.color.as_flattened(), b.color.as_flattened());
    -10.0 * (a.iter().zip(b).map(|(a, b)| f64::from(a - b).powi(2)).sum::<f64>() / a.len() as f64).log10()
}

/// Draws on every device, compares with the CPU, and returns the CPU's picture.
#[track_caller]
fn assert_matches_cpu(scene: &Scene, camera: &Camera, options: &Options) -> Picture {
    let expected = reference::render(scene, camera, options).unwrap();
    for device in DEVICES.iter() {
        assert_alike(&device.render(scene, camera, options), &expected, &format!("{}, {options:?}", device.name));
    }
    expected
}

#[track_caller]
fn assert_alike(got: &Picture, expected: &Picture, case: &str) {
    let psnr = psnr(got, expected);
    if psnr.is_nan() || psnr < MIN_PSNR {
        let folder = tempfile::tempdir().unwrap().keep();
        for (name, picture) in [("gpu.png", got), ("cpu.png", expected)] {
            crate::io::save_png(&folder.join(name), [picture.width, picture.height], &picture.to_rgb8()).unwrap();
        }
        panic!("{psnr:.1} dB for {case}; the pictures are in {}", folder.display());
    }
    let tolerance = match expected.view {
        // The GPU tests an ellipse against a rectangle, which may pass between pixel centres.
        View::Tiles => 0.02,
        View::OrderError => 0.01,
        _ => COUNT_TOLERANCE,
    };
    assert_eq!(got.values.len(), expected.values.len());
    let error: f64 = got.values.iter().zip(&expected.values).map(|(a, b)| (a - b).abs()).sum();
    let total: f64 = expected.values.iter().map(|value| value.abs()).sum();
    assert!(error <= tolerance * total, "values are off by {error} in {total} for {case}");
}
