//! The canvas on a GPU with WebGPU's default limits, without a window, against pictures worked out on the host.

use std::sync::Arc;

use glam::{DVec3, Quat, Vec2, Vec3};

use super::canvas::Canvas;
use crate::render::Download;
use crate::viewer::pace::Resolution;
use crate::viewer::settings::{CompareMode, OrderKind, Settings};
use crate::viewer::state::State;
use crate::{
    Camera, Difference, Footprint, Gpu, GpuOptions, GpuScene, Heatmap, Lens, Options, Order, Picture, Renderer, Result,
    Scene, Splat, TileMask, View,
};

/// No multiple of any workgroup's size.
const SIZE: [u32; 2] = [203, 131];

struct Bench {
    gpu: Gpu,
    canvas: Canvas,
    state: State,
    camera: Camera,
    renderer: Renderer,
    scene: GpuScene,
}

impl Bench {
    fn new(splats: usize) -> Self {
        Self::with_range(splats, None)
    }

    /// Flat splats that cut through each other, so that the orders differ.
    fn with_range(splats: usize, given_range: Option<Heatmap>) -> Self {
        let mut random = fastrand::Rng::with_seed(7);
        let mut vector = || Vec3::new(random.f32(), random.f32(), random.f32()) - 0.5;
        let mut scene = Scene::new(0).unwrap();
        for _ in 0..splats {
            let (position, rotation) =
                ((vector() * Vec3::new(4.0, 3.0, 0.4)).as_dvec3(), Quat::from_scaled_axis(vector()));
            scene.push(Splat::new(position, Vec3::new(0.3, 0.2, 0.01), rotation, 0.6, 0.5 + 1.5 * vector()), &[]);
        }
        static PORTABLE: std::sync::LazyLock<Gpu> =
            std::sync::LazyLock::new(|| Gpu::new(&GpuOptions { portable: true, ..GpuOptions::default() }).unwrap());
        let gpu = PORTABLE.clone();
        let (mut canvas, mut state) =
            (Canvas::new(&gpu), State::new(Settings { given_range, ..Settings::new(Options::default(), None) }));
        canvas.set_scene(&Arc::new(GpuScene::upload(&gpu, &scene).unwrap()), &mut state.figures);
        let camera = Camera::look_at(DVec3::new(0.0, 0.0, -4.0), DVec3::ZERO, DVec3::NEG_Y, 50.0, SIZE).unwrap();
        let (renderer, scene) = (Renderer::new(&gpu), GpuScene::upload(&gpu, &scene).unwrap());
        Self { gpu, canvas, state, camera, renderer, scene }
    }

    /// One redraw, as the window does it.
    fn redraw(&mut self) -> Result<()> {
        self.canvas.resolve(&self.state)?;
        self.canvas.draw(Some(&self.camera), Resolution::FULL, self.state.settings.sides())
    }

    /// Waits for the GPU, and returns whether another redraw is called for.
    fn wait(&mut self) -> bool {
        loop {
            let news = self.canvas.poll(&mut self.state).unwrap();
            if !self.canvas.is_drawing() && (news || !self.canvas.is_awaiting_gpu()) {
                return news || self.state.figures.sides.is_empty();
            }
            std::thread::sleep(std::time::Duration::from_millis(1));
        }
    }

    fn shown(&self) -> Vec<u8> {
        let picture = Download::of(&self.gpu, self.canvas.picture().unwrap()).wait().unwrap();
        image::DynamicImage::from(picture).into_rgb8().into_raw()
    }

    /// Redraws until the canvas is idle, and returns its picture.
    fn settle(&mut self) -> Vec<u8> {
        self.redraw().unwrap();
        while self.wait() {
            self.redraw().unwrap();
        }
        self.shown()
    }

    fn render(&mut self, order: Order) -> Picture {
        let options = Options { order, ..self.state.settings.options.clone() };
        self.renderer.render(&self.scene, &self.camera, &options).unwrap()
    }
}

#[test]
fn comparisons_match_the_host_and_redraw_no_splats() {
    let mut bench = Bench::new(300);
    let (global, exact) = (bench.render(Order::Global), bench.render(Order::Exact));
    let (first, second) = (global.to_rgb8(), exact.to_rgb8());
    assert!(bench.settle() == first);

    bench.state.settings.toggle_comparison();
    bench.settle();
    let difference = Difference::between(&global, &exact).unwrap();
    assert!(difference.differing_pixels > 0.1);
    assert_eq!(bench.state.figures.difference, Some(difference));
    let frames_drawn = bench.state.figures.frame_times.len();

    let each_byte = |pick: &dyn Fn(usize) -> u8| (0..first.len()).map(pick).collect::<Vec<_>>();
    bench.state.settings.comparison.wipe = 0.25;
    assert!(bench.settle() == each_byte(&|at| if at / 3 % 203 < 51 { first[at] } else { second[at] }));
    bench.state.settings.comparison.mode = CompareMode::Flicker;
    assert!(bench.settle() == first);
    bench.state.flickered = true;
    assert!(bench.settle() == second);
    bench.state.settings.comparison.mode = CompareMode::Difference;
    assert!(bench.settle() == each_byte(&|at| first[at].abs_diff(second[at]).saturating_mul(8)));
    assert_eq!(bench.state.figures.frame_times.len(), frames_drawn);

    bench.state.settings.toggle_comparison();
    assert!(bench.settle() == first);
    assert_eq!(bench.state.figures.difference, None);
}

#[test]
fn heatmaps_match_the_host_and_hold_their_range() {
    let mut bench = Bench::new(300);
    bench.state.cursor = Some(Vec2::new(100.5 / 203.0, 60.5 / 131.0));
    for &view in &View::ALL[1..] {
        bench.state.settings.options.view = view;
        let values = bench.render(Order::Global).values;
        let heatmap = Heatmap::fitted(view, &values);
        assert!(bench.settle() == heatmap.to_rgb8(&values), "{view}");
        assert_eq!(bench.state.figures.heatmap, Some(heatmap));
        let (probed_view, probed) = bench.state.figures.value_at_cursor.unwrap();
        let expected = values.chunks(view.channels()).nth(60 * 203 + 100).unwrap();
        assert_eq!((probed_view, &probed[..view.channels()]), (view, expected));
    }

    bench.state.settings.options.view = View::Tiles;
    bench.settle();
    let near_range = bench.state.figures.heatmap.unwrap();
    bench.camera.position.z = -30.0;
    let far = bench.render(Order::Global);
    let far_range = Heatmap::fitted(View::Tiles, &far.values);
    assert_ne!(near_range, far_range);
    assert!(bench.settle() == near_range.to_rgb8(&far.values));

    bench.canvas.fit_heatmap();
    bench.state.settings.heatmap_opacity = 0.25;
    let blend = |(color, heat): (u8, u8)| 0.75 * f32::from(color) + 0.25 * f32::from(heat);
    let blended = far.to_rgb8().into_iter().zip(far_range.to_rgb8(&far.values)).map(blend);
    assert!(bench.settle().into_iter().zip(blended).all(|(shown, blended)| (f32::from(shown) - blended).abs() <= 0.5));
}

#[test]
fn a_screen_footprint_and_a_mask_give_way_to_the_lens_and_the_size() {
    let mut bench = Bench::new(300);
    let left_half = TileMask::from_pixels([32, 31], &[[true; 16], [false; 16]].concat().repeat(31)).unwrap();
    let options = &mut bench.state.settings.options;
    (options.footprint, options.mask) = (Some(Footprint::Screen), Some(left_half.into()));
    bench.camera = bench.camera.with_lens(Lens::Fisheye).with_width(192);
    let shown = bench.settle();
    bench.state.settings.options = Options::default();
    let whole = bench.render(Order::Global).to_rgb8();
    // The mask is four times as large in a picture 124 high, which leaves 32 columns on each side of it.
    assert!(
        shown
            == Vec::from_iter((0..whole.len()).map(|at| if (32..96).contains(&(at / 3 % 192)) {
                whole[at]
            } else {
                0
            }))
    );
}

#[test]
fn a_range_waits_for_values_to_fit() {
    let mut bench = Bench::new(300);
    (bench.state.settings.order, bench.state.settings.options.view) = (OrderKind::Exact, View::OrderError);
    bench.settle();
    bench.state.settings.order = OrderKind::Global;
    let values = bench.render(Order::Global).values;
    assert!(bench.settle() == Heatmap::fitted(View::OrderError, &values).to_rgb8(&values));
}

#[test]
fn every_picture_on_the_way_is_whole() {
    let mut bench = Bench::new(20_000);
    bench.camera = bench.camera.with_width(16);
    let small = bench.settle();
    // Many times the tile entries, in new and empty textures.
    bench.camera = bench.camera.with_width(320);
    let large = bench.render(Order::Global).to_rgb8();
    let mut draws = 0;
    while bench.shown() != large {
        assert!(bench.shown() == small && draws < 10);
        bench.redraw().unwrap();
        draws += usize::from(bench.canvas.is_drawing());
        bench.wait();
    }
    assert!(draws > 1, "nothing overflowed");
}

#[test]
fn earlier_options_stand_in_while_shaders_compile() {
    let mut bench = Bench::new(300);
    bench.settle();
    bench.state.settings.set_queue_size(3);
    bench.camera.position.x = 1.0;
    bench.redraw().unwrap();
    assert!(bench.canvas.is_drawing());
    bench.wait();
    assert_eq!(bench.state.figures.sides[0].order, Order::Global);
    assert!(bench.settle() == bench.render(Order::Queue(3)).to_rgb8());
}

#[test]
fn a_failed_draw_keeps_the_picture_and_is_not_retried() {
    let mut bench = Bench::new(50);
    let (before, width) = (bench.settle(), bench.camera.width);
    bench.camera.width = 1 << 20;
    assert!(bench.redraw().is_err());
    assert!(bench.settle() == before);
    (bench.camera.width, bench.camera.position.x) = (width, 1.0);
    assert!(bench.settle() == bench.render(Order::Global).to_rgb8());
}

#[test]
fn a_given_range_serves_its_own_view_until_a_fit_is_asked_for() {
    let given = Heatmap::new(View::Overdraw, 0.0..=77.0);
    let mut bench = Bench::with_range(300, Some(given));
    for view in [View::Overdraw, View::Tiles, View::Overdraw] {
        bench.state.settings.options.view = view;
        let values = bench.render(Order::Global).values;
        let expected = if view == View::Overdraw { given } else { Heatmap::fitted(view, &values) };
        assert!(bench.settle() == expected.to_rgb8(&values), "{view}");
    }
    bench.canvas.fit_heatmap();
    let values = bench.render(Order::Global).values;
    assert!(bench.settle() == Heatmap::fitted(View::Overdraw, &values).to_rgb8(&values));
}

#[cfg(not(target_vendor = "apple"))] // Metal does not list its allocations.
#[test]
fn a_replaced_scene_gives_back_its_memory_before_the_next_draw() {
    let mut bench = Bench::new(20_000);
    bench.camera = bench.camera.with_width(16);
    bench.settle();
    let gpu = bench.gpu.clone();
    let scene_bytes = || {
        gpu.finish().unwrap();
        let allocations = gpu.device().generate_allocator_report().unwrap().allocations;
        allocations
            .iter()
            .filter(|allocation| ["scene", "file indices"].contains(&&*allocation.name))
            .map(|allocation| allocation.size)
            .sum::<u64>()
    };
    let empty = GpuScene::upload(&gpu, &Scene::new(0).unwrap()).unwrap();
    let before = scene_bytes();
    bench.canvas.set_scene(&Arc::new(empty), &mut bench.state.figures);
    assert!(before - scene_bytes() >= bench.scene.gpu_bytes());
}

#[test]
fn without_a_heatmap_a_range_is_that_of_the_difference() {
    let gain = |view| Settings::new(Options { view, ..Options::default() }, Some(0.0..=0.25)).comparison.gain;
    assert_eq!([View::Color, View::Tiles].map(gain), [4.0, 8.0]);
}
