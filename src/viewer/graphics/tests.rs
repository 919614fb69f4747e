//! The canvas on a GPU with WebGPU's default limits, without a window, against pictures computed on the host.

use std::sync::Arc;

use glam::{DVec3, Quat, Vec2, Vec3};

use super::canvas::Canvas;
use crate::analysis::Shot;
use crate::detail::Quality;
use crate::render::Download;
use crate::view_file::CompareMode;
use crate::viewer::settings::{Against, OrderKind, Settings};
use crate::viewer::state::State;
use crate::{
    Camera, Difference, Footprint, Gpu, GpuOptions, GpuScene, Heatmap, Lens, Options, Order, Picture, Renderer, Result,
    Scene, Splat, TileMask, View,
};

/// Not a multiple of any workgroup's size.
const SIZE: [u32; 2] = [203, 131];

struct Fixture {
    gpu: Gpu,
    canvas: Canvas,
    state: State,
    camera: Camera,
    renderer: Renderer,
    scene: Arc<GpuScene>,
}

fn portable_gpu() -> Gpu {
    Gpu::new(&GpuOptions { portable: true, ..GpuOptions::default() }).unwrap()
}

impl Fixture {
    fn new(splats: usize) -> Self {
        Self::with_range(splats, None)
    }

    fn with_range(splats: usize, range: Option<Heatmap>) -> Self {
        static SHARED: std::sync::LazyLock<Gpu> = std::sync::LazyLock::new(portable_gpu);
        Self::on(SHARED.clone(), splats, range)
    }

    /// Flat splats that cut through each other, so that the orders differ.
    fn on(gpu: Gpu, splats: usize, range: Option<Heatmap>) -> Self {
        let mut random = fastrand::Rng::with_seed(7);
        let mut vector = || Vec3::new(random.f32(), random.f32(), random.f32()) - 0.5;
        let mut scene = Scene::new(0).unwrap();
        for _ in 0..splats {
            let (position, rotation) =
                ((vector() * Vec3::new(4.0, 3.0, 0.4)).as_dvec3(), Quat::from_scaled_axis(vector()));
            scene.push(Splat::new(position, Vec3::new(0.3, 0.2, 0.01), rotation, 0.6, 0.5 + 1.5 * vector()), &[]);
        }
        let (canvas, state) = (
            Canvas::new(&gpu, None),
            State { settings: Settings { range, ..Settings::default() }, ..State::default() },
        );
        let camera = Camera::look_at(DVec3::new(0.0, 0.0, -4.0), DVec3::ZERO, DVec3::NEG_Y, 50.0, SIZE).unwrap();
        let (renderer, scene) = (Renderer::new(&gpu), GpuScene::upload(&gpu, &scene).unwrap().into());
        Self { gpu, canvas, state, camera, renderer, scene }
    }

    /// One redraw, as the window does it.
    fn redraw(&mut self) -> Result<()> {
        self.canvas.resolve(&self.state)?;
        let mut shots = self.state.sides().into_iter().map(|options| Shot::new(&self.scene, &self.camera, &options));
        self.canvas.draw(
            &self.scene,
            (shots.next().unwrap(), shots.next().map(Into::into)),
            Against::Order,
            Quality::FULL,
        )
    }

    /// Waits for the GPU, and returns whether another redraw is needed.
    fn wait(&mut self) -> bool {
        loop {
            let has_changed = self.canvas.poll().unwrap() | (self.state.stats != self.canvas.stats);
            self.state.stats = self.canvas.stats.clone();
            if !self.canvas.is_drawing() && (has_changed || !self.canvas.is_awaiting_gpu()) {
                return has_changed || self.state.stats.sides.is_empty();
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
    let mut fixture = Fixture::new(300);
    let (global, exact) = (fixture.render(Order::Global), fixture.render(Order::Exact));
    let (first, second) = (global.to_rgb8(), exact.to_rgb8());
    assert!(fixture.settle() == first);

    fixture.state.settings.toggle_comparison();
    fixture.settle();
    let difference = Difference::between(&global, &exact).unwrap();
    assert!(difference.differing_pixels > 0.1);
    assert_eq!(fixture.state.stats.difference, Some(difference));
    let frames_drawn = fixture.state.stats.frame_times.len();

    let each_byte = |pick: &dyn Fn(usize) -> u8| (0..first.len()).map(pick).collect::<Vec<_>>();
    fixture.state.settings.comparison.wipe = 0.25;
    assert!(fixture.settle() == each_byte(&|at| if at / 3 % 203 < 51 { first[at] } else { second[at] }));
    fixture.state.settings.comparison.mode = CompareMode::Flicker;
    assert!(fixture.settle() == first);
    fixture.state.settings.comparison.flicker_shows_second = true;
    assert!(fixture.settle() == second);
    fixture.state.settings.comparison.mode = CompareMode::Difference;
    assert!(fixture.settle() == each_byte(&|at| first[at].abs_diff(second[at]).saturating_mul(8)));
    assert_eq!(fixture.state.stats.frame_times.len(), frames_drawn);

    fixture.state.settings.toggle_comparison();
    assert!(fixture.settle() == first);
    assert_eq!(fixture.state.stats.difference, None);
}

#[test]
fn heatmaps_match_the_host_and_hold_their_range() {
    let mut fixture = Fixture::new(300);
    fixture.state.pointer.position = Some(Vec2::new(100.5 / 203.0, 60.5 / 131.0));
    for &view in &View::ALL[1..] {
        fixture.state.settings.options.view = view;
        let values = fixture.render(Order::Global).values;
        let heatmap = Heatmap::fitted(view, &values);
        assert!(fixture.settle() == heatmap.to_rgb8(&values), "{view}");
        assert_eq!(fixture.state.heatmap(), Some(heatmap));
        let (probed_view, probed) = fixture.state.stats.value_at_cursor.unwrap();
        let expected = values.chunks(view.channels()).nth(60 * 203 + 100).unwrap();
        assert_eq!((probed_view, &probed[..view.channels()]), (view, expected));
    }

    fixture.state.settings.options.view = View::Tiles;
    fixture.settle();
    let near_range = fixture.state.heatmap().unwrap();
    fixture.camera.position.z = -30.0;
    let far = fixture.render(Order::Global);
    let far_range = Heatmap::fitted(View::Tiles, &far.values);
    assert_ne!(near_range, far_range);
    assert!(fixture.settle() == near_range.to_rgb8(&far.values));

    fixture.canvas.fit_heatmap();
    fixture.state.settings.heatmap_opacity = 0.25;
    let blend = |(color, heat): (u8, u8)| 0.75 * f32::from(color) + 0.25 * f32::from(heat);
    let blended = far.to_rgb8().into_iter().zip(far_range.to_rgb8(&far.values)).map(blend);
    assert!(
        fixture.settle().into_iter().zip(blended).all(|(shown, blended)| (f32::from(shown) - blended).abs() <= 0.5)
    );
}

#[test]
fn a_screen_footprint_and_a_mask_adapt_to_the_lens_and_the_size() {
    let mut fixture = Fixture::new(300);
    let left_half = TileMask::from_pixels([32, 31], &[[true; 16], [false; 16]].concat().repeat(31)).unwrap();
    let options = &mut fixture.state.settings.options;
    (options.footprint, options.mask) = (Some(Footprint::Screen), Some(left_half.into()));
    fixture.camera = fixture.camera.with_lens(Lens::Fisheye).with_width(192);
    let shown = fixture.settle();
    fixture.state.settings.options = Options::default();
    let whole = fixture.render(Order::Global).to_rgb8();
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
    let mut fixture = Fixture::new(300);
    (fixture.state.settings.order, fixture.state.settings.options.view) = (OrderKind::Exact, View::OrderError);
    fixture.settle();
    fixture.state.settings.order = OrderKind::Global;
    let values = fixture.render(Order::Global).values;
    assert!(fixture.settle() == Heatmap::fitted(View::OrderError, &values).to_rgb8(&values));
}

#[test]
fn no_partial_picture_is_ever_shown() {
    let mut fixture = Fixture::new(20_000);
    fixture.camera = fixture.camera.with_width(16);
    let small = fixture.settle();
    // Many times the tile entries, in new and empty textures.
    fixture.camera = fixture.camera.with_width(320);
    let large = fixture.render(Order::Global).to_rgb8();
    let mut draws = 0;
    while fixture.shown() != large {
        assert!(fixture.shown() == small && draws < 10);
        fixture.redraw().unwrap();
        draws += usize::from(fixture.canvas.is_drawing());
        fixture.wait();
    }
    assert!(draws > 1, "nothing overflowed");
}

#[test]
fn earlier_options_are_used_while_shaders_compile() {
    let mut fixture = Fixture::new(300);
    fixture.settle();
    fixture.state.settings.set_order(Order::Queue(3));
    fixture.camera.position.x = 1.0;
    fixture.redraw().unwrap();
    assert!(fixture.canvas.is_drawing());
    fixture.wait();
    assert_eq!(fixture.state.stats.sides[0].order, Order::Global);
    assert!(fixture.settle() == fixture.render(Order::Queue(3)).to_rgb8());
}

#[test]
fn a_failed_draw_keeps_the_picture_and_is_not_retried() {
    let mut fixture = Fixture::new(50);
    let (before, width) = (fixture.settle(), fixture.camera.width);
    fixture.camera.width = 1 << 20;
    assert!(fixture.redraw().is_err());
    assert!(fixture.settle() == before);
    (fixture.camera.width, fixture.camera.position.x) = (width, 1.0);
    assert!(fixture.settle() == fixture.render(Order::Global).to_rgb8());
}

#[test]
fn a_given_range_applies_to_its_own_view_until_it_is_cleared() {
    let given = Heatmap::new(View::Overdraw, 0.0..=77.0);
    let mut fixture = Fixture::with_range(300, Some(given));
    for view in [View::Overdraw, View::Tiles, View::Overdraw] {
        fixture.state.settings.options.view = view;
        let values = fixture.render(Order::Global).values;
        let expected = if view == View::Overdraw { given } else { Heatmap::fitted(view, &values) };
        assert!(fixture.settle() == expected.to_rgb8(&values), "{view}");
    }
    fixture.state.settings.range = None;
    let values = fixture.render(Order::Global).values;
    assert!(fixture.settle() == Heatmap::fitted(View::Overdraw, &values).to_rgb8(&values));
}

#[cfg(not(target_vendor = "apple"))] // Metal does not list its allocations.
#[test]
fn a_replaced_scene_frees_its_memory_before_the_next_draw() {
    // On the shared device, other tests' scenes would be counted.
    let mut fixture = Fixture::on(portable_gpu(), 20_000, None);
    fixture.camera = fixture.camera.with_width(16);
    fixture.settle();
    let gpu = fixture.gpu.clone();
    let scene_bytes = || {
        gpu.finish().unwrap();
        let allocations = gpu.device().generate_allocator_report().unwrap().allocations;
        allocations
            .iter()
            .filter(|allocation| allocation.name == "scene")
            .map(|allocation| allocation.size)
            .sum::<u64>()
    };
    let empty = GpuScene::upload(&gpu, &Scene::new(0).unwrap()).unwrap();
    let (before, bytes) = (scene_bytes(), std::mem::replace(&mut fixture.scene, empty.into()).gpu_bytes());
    fixture.canvas.release_scenes();
    assert!(before - scene_bytes() >= bytes);
}

#[test]
fn without_a_heatmap_a_range_is_that_of_the_difference() {
    let gain = |view| {
        let mut settings = Settings::default();
        settings.apply_view(Options { view, ..Options::default() }, Some(0.0..=0.25));
        settings.comparison.gain
    };
    assert_eq!([View::Color, View::Tiles].map(gain), [4.0, 8.0]);
}
