//! Drives the interface by the labels of its widgets, with no window and no GPU.

mod lens;
mod menus;
mod scene;

use std::ops::{Deref, DerefMut};
use std::sync::Arc;

use egui::os::OperatingSystem;
use egui::{Event, Key, Modifiers, MouseWheelSource, MouseWheelUnit, PointerButton, Pos2, TouchPhase, pos2, vec2};
use egui_kittest::Harness;
use egui_kittest::kittest::{NodeT, Queryable};
use glam::{DVec3, Quat, Vec3};

use super::{Interface, install_theme};
use crate::document::Document;
use crate::viewer::commands::Command;
use crate::viewer::engine::Engine;
use crate::viewer::files::OpenKind;
use crate::viewer::measurements::SideStats;
use crate::viewer::notices::Severity;
use crate::viewer::open_scene::OpenScene;
use crate::viewer::state::{LoadReason, Loading, State};
use crate::viewer::tests::HARNESS_MARGIN;
use crate::{Camera, Difference, Heatmap, Lens, Options, Order, Scene, Splat, View};

type Viewer = Harness<'static, Model>;

/// An engine without a GPU. Commands that would need one, a file or a window are listed and not applied.
struct Model {
    engine: Engine,
    commands: Vec<Command>,
}

impl Deref for Model {
    type Target = State;

    fn deref(&self) -> &State {
        self.engine.state()
    }
}

impl DerefMut for Model {
    fn deref_mut(&mut self) -> &mut State {
        self.engine.state_mut()
    }
}

fn open(scene: Scene, cameras: Vec<Camera>) -> Option<OpenScene> {
    let document = Document::new(Arc::new(scene), &[]).unwrap();
    Some(OpenScene::new("a scene".into(), document, cameras, DVec3::NEG_Y, dataset_camera(0.0)))
}

const IN_THE_SCENE: Pos2 = pos2(880.0 + HARNESS_MARGIN, 328.0 + HARNESS_MARGIN);

fn dataset_camera(x: f64) -> Camera {
    Camera::look_at(DVec3::new(x, 0.0, -4.0), DVec3::ZERO, DVec3::NEG_Y, 60.0, [64, 48]).unwrap()
}

fn without_scene() -> Viewer {
    let mut interface = Interface::default();
    let harness = Harness::builder()
        .with_size(vec2(1280.0, 1100.0) + egui::Vec2::splat(2.0 * HARNESS_MARGIN))
        .with_step_dt(1.0 / 60.0)
        .with_max_steps(200);
    let show = move |ui: &mut egui::Ui, model: &mut Model| {
        use Command::*;
        for command in interface.show(ui, model) {
            match command {
                Open(..) | Reload(_) | CancelLoad | Close | ToggleFullscreen | Screenshot | PickPivot(_)
                | FitHeatmap => {
                    model.commands.push(command);
                }
                _ => model.engine.apply(command),
            }
        }
    };
    let model = Model { engine: Engine::new(None, Arc::new(|| {})), commands: Vec::new() };
    harness.with_context_setup(install_theme).build_ui_state(show, model)
}

fn viewer() -> Viewer {
    let mut scene = Scene::new(2).unwrap();
    scene.push(Splat::new(DVec3::ZERO, Vec3::ONE, Quat::IDENTITY, 1.0, Vec3::ONE), &[]);
    let cameras = [0.0, 1.0, 2.0].map(dataset_camera).to_vec();
    let mut viewer = without_scene();
    viewer.state_mut().scene = open(scene, cameras);
    viewer.run();
    viewer
}

fn camera(viewer: &Viewer) -> Camera {
    viewer.state().scene.as_ref().unwrap().navigation.camera().clone()
}

fn orders(viewer: &Viewer) -> Vec<Order> {
    viewer.state().settings.sides().iter().map(|options| options.order).collect()
}

fn side(order: Order) -> SideStats {
    SideStats {
        order,
        drawn_splats: 2_000_000,
        visible_splats: 1_234_567,
        tile_entries: 89,
        stages: vec![("sort", 0.25)],
    }
}

fn click(viewer: &mut Viewer, label: &str) {
    viewer.get_by_label(label).click();
    viewer.run();
}

fn is_disabled(viewer: &Viewer, label: &str) -> bool {
    viewer.get_by_label(label).accesskit_node().is_disabled()
}

fn press(viewer: &mut Viewer, key: Key) {
    viewer.key_press(key);
    viewer.run();
}

/// The key at W's position, on a French keyboard.
fn forward_key(viewer: &Viewer, pressed: bool) {
    let modifiers = Modifiers::NONE;
    viewer.event(Event::Key { key: Key::Z, physical_key: Some(Key::W), pressed, repeat: false, modifiers });
}

fn drag(viewer: &mut Viewer, button: PointerButton, from: Pos2, to: Pos2) {
    let modifiers = Modifiers::NONE;
    viewer.hover_at(from);
    viewer.event(Event::PointerButton { pos: from, button, pressed: true, modifiers });
    viewer.hover_at(to);
    viewer.event(Event::PointerButton { pos: to, button, pressed: false, modifiers });
    viewer.run();
}

/// Drags a slider to this fraction of its length.
fn slide(viewer: &mut Viewer, name: &str, fraction: f32) {
    let rail = viewer.get_by_role_and_label(egui::accesskit::Role::Slider, name).rect();
    drag(viewer, PointerButton::Primary, rail.center(), rail.lerp_inside([fraction, 0.5]));
}

#[test]
fn a_queue_size_is_enabled_only_while_there_is_a_queue_to_change() {
    let mut viewer = viewer();
    slide(&mut viewer, "Queue size", 1.0);
    assert!(is_disabled(&viewer, "Queue size value") && viewer.state().settings.queue_size == 16);
    for label in ["Order: exact", "Tab: Compare", "Compare with: an order"] {
        click(&mut viewer, label);
    }
    slide(&mut viewer, "Queue size", 0.0);
    assert_eq!(orders(&viewer), [Order::Exact, Order::Queue(1)]);
    click(&mut viewer, "Order: queue");
    assert_eq!(orders(&viewer), [Order::Queue(1), Order::Queue(64)]);
    slide(&mut viewer, "Second queue size", 0.0);
    assert_eq!(orders(&viewer), [Order::Queue(1); 2]);
}

#[test]
fn controls_that_would_do_nothing_are_disabled() {
    let mut viewer = viewer();
    for (tab, control, change, starts_disabled) in [
        ("Render", "Heatmap opacity value", "View: tiles", true),
        ("Render", "Sort key: distance", "Order: exact", false),
        ("Compare", "Compare by: difference", "Compare with: an order", true),
        ("Compare", "Amplify value", "Compare by: difference", true),
        ("Cameras", "Field of view value", "Lens: equirect", false),
    ] {
        click(&mut viewer, &format!("Tab: {tab}"));
        assert_eq!(is_disabled(&viewer, control), starts_disabled, "{control}");
        click(&mut viewer, change);
        assert_eq!(is_disabled(&viewer, control), !starts_disabled, "{control}");
    }
}

#[test]
fn the_alpha_threshold_is_logarithmic_and_untouched_until_dragged() {
    let mut viewer = viewer();
    click(&mut viewer, "Alpha threshold value");
    press(&mut viewer, Key::Enter);
    assert_eq!(viewer.state().settings.options, Options::default());
    slide(&mut viewer, "Alpha threshold", 0.5);
    let threshold = viewer.state().settings.options.alpha_threshold;
    assert!((0.006..=0.008).contains(&threshold), "half way from 0.0001 to 0.5 is {threshold}");
}

#[test]
fn a_slider_takes_a_click_that_begins_and_ends_between_two_frames() {
    let mut viewer = viewer();
    let pos =
        viewer.get_by_role_and_label(egui::Role::Slider, "Alpha threshold").rect().right_center() - vec2(1.0, 0.0);
    let button =
        |pressed| Event::PointerButton { pos, button: PointerButton::Primary, pressed, modifiers: Modifiers::NONE };
    for events in super::split_after_presses(vec![Event::PointerMoved(pos), button(true), button(false)]) {
        viewer.input_mut().events = events;
        viewer.step();
    }
    assert_eq!(viewer.state().settings.options.alpha_threshold, 0.5);
}

#[test]
fn reset_undoes_every_setting() {
    let mut viewer = viewer();
    let before = viewer.state().settings.clone();
    ["SH degree", "Render scale"].into_iter().for_each(|name| slide(&mut viewer, name, 0.0));
    click(&mut viewer, "Tab: Cameras");
    click(&mut viewer, "Lens: fisheye");
    slide(&mut viewer, "Field of view", 0.0);
    click(&mut viewer, "Tab: Render");
    let settings = &viewer.state().settings;
    assert_eq!((settings.options.sh_degree, settings.render_scale), (Some(0), 0.25));
    assert!((camera(&viewer).fov() - 10.0).abs() < 1e-9);
    click(&mut viewer, "Reset the settings");
    assert_eq!(viewer.state().settings, before);
    assert!(camera(&viewer).lens == Lens::Pinhole && (camera(&viewer).fov() - 60.0).abs() < 1e-9);
}

#[test]
fn keys_choose_orders_views_and_cameras() {
    let mut viewer = viewer();
    for (key, order) in [(Key::Num2, Order::Queue(16)), (Key::Num3, Order::Exact), (Key::Num1, Order::Global)] {
        press(&mut viewer, key);
        assert_eq!(orders(&viewer), [order]);
    }
    press(&mut viewer, Key::C);
    assert_eq!(orders(&viewer), [Order::Global, Order::Exact]);
    for &view in View::ALL.iter().cycle().skip(1).take(View::ALL.len()) {
        press(&mut viewer, Key::V);
        assert_eq!(viewer.state().settings.options.view, view);
    }
    for (key, x) in [(Key::CloseBracket, 1.0), (Key::Home, 0.0), (Key::OpenBracket, 2.0), (Key::CloseBracket, 0.0)] {
        press(&mut viewer, key);
        assert_eq!(camera(&viewer), dataset_camera(x));
    }
    press(&mut viewer, Key::U);
    assert_eq!(camera(&viewer).up(), DVec3::Y);
}

#[test]
fn keys_reach_the_window_and_its_parts() {
    let mut viewer = viewer();
    press(&mut viewer, Key::F11);
    press(&mut viewer, Key::F12);
    assert_eq!(viewer.state().commands, [Command::ToggleFullscreen, Command::Screenshot]);
    for shown in [true, false] {
        press(&mut viewer, Key::F1);
        assert_eq!(viewer.query_by_label("Turn the scene over").is_some(), shown);
    }
    for shown in [false, true, false, true] {
        press(&mut viewer, Key::Tab);
        assert_eq!(viewer.query_by_label("Order: exact").is_some(), shown);
        assert_eq!(viewer.ctx.memory(|memory| memory.focused()), None);
    }
}

#[test]
fn the_controls_name_cmd_on_macos() {
    let viewer = &mut viewer();
    press(viewer, Key::F1);
    for (system, key) in [(OperatingSystem::Mac, "Cmd+S"), (OperatingSystem::Windows, "Ctrl+S")] {
        viewer.ctx.set_os(system);
        viewer.run_steps(2);
        viewer.get_by_label(key);
    }
}

#[test]
fn each_button_drags_the_camera_its_own_way() {
    for (button, moves, rotates) in [
        (PointerButton::Primary, true, true),
        (PointerButton::Secondary, false, true),
        (PointerButton::Middle, true, false),
    ] {
        let mut viewer = viewer();
        drag(&mut viewer, button, IN_THE_SCENE, IN_THE_SCENE + vec2(80.0, 0.0));
        let (before, after) = (dataset_camera(0.0), camera(&viewer));
        assert_eq!((after.position != before.position, after.forward() != before.forward()), (moves, rotates));
    }
}

#[test]
fn the_wheel_moves_in_and_a_double_click_asks_for_a_pivot() {
    let mut viewer = viewer();
    let (pos, button, modifiers) = (IN_THE_SCENE, PointerButton::Primary, Modifiers::NONE);
    viewer.hover_at(pos);
    for pressed in [true, false, true, false] {
        viewer.event(Event::PointerButton { pos, button, pressed, modifiers });
    }
    let (unit, source, phase) = (MouseWheelUnit::Line, MouseWheelSource::Wheel, TouchPhase::Move);
    viewer.event(Event::MouseWheel { unit, delta: vec2(0.0, 3.0), phase, source, modifiers });
    viewer.run();
    assert_eq!(viewer.state().commands, [Command::PickPivot(glam::Vec2::new(0.6005, 0.3005))]);
    assert!((-3.5..-2.0).contains(&camera(&viewer).position.z));
}

#[test]
fn flight_goes_by_key_position_and_ends_with_the_focus() {
    let mut viewer = viewer();
    forward_key(&viewer, true);
    viewer.run_steps(60);
    assert!(camera(&viewer).position.z > -3.5);
    viewer.event(Event::WindowFocused(false));
    // This fails unless the interface stops asking for frames.
    viewer.run();
}

#[test]
fn typing_a_number_steers_nothing_until_the_scene_is_dragged() {
    let mut viewer = viewer();
    click(&mut viewer, "Alpha threshold value");
    forward_key(&viewer, true);
    forward_key(&viewer, false);
    press(&mut viewer, Key::Num3);
    assert_eq!((camera(&viewer), orders(&viewer)), (dataset_camera(0.0), vec![Order::Global]));
    drag(&mut viewer, PointerButton::Secondary, IN_THE_SCENE, IN_THE_SCENE + vec2(80.0, 0.0));
    press(&mut viewer, Key::Num3);
    assert_eq!(orders(&viewer), [Order::Exact]);
}

#[test]
fn an_empty_window_shows_the_error_and_opens_a_typed_path() {
    let mut viewer = without_scene();
    viewer.state_mut().notices.add(Severity::Error, "bad.ply: cut off");
    viewer.run();
    viewer.get_by_label("bad.ply: cut off");
    click(&mut viewer, "Dismiss");
    assert!(viewer.query_by_label("bad.ply: cut off").is_none());
    click(&mut viewer, "Open…");
    viewer.get_by_label("File name").type_text(" demo ");
    press(&mut viewer, Key::Enter);
    assert_eq!(viewer.state().dialogs.submitted.as_ref().unwrap().path().unwrap().as_os_str(), "demo");
}

#[test]
fn a_dropped_file_is_opened() {
    #[derive(Debug)]
    struct Dropped;
    impl egui::DroppedFile for Dropped {
        fn path(&self) -> &std::path::Path {
            "dropped.sog".as_ref()
        }
        fn bytes(&self) -> Result<Vec<u8>, String> {
            Err("only the path is needed".into())
        }
    }
    let mut viewer = viewer();
    viewer.input_mut().dropped_files.push(Arc::new(Dropped));
    viewer.run();
    assert_eq!(viewer.state().commands, [Command::Open(OpenKind::Scene, "dropped.sog".into())]);
}

#[test]
fn a_window_without_a_picture_says_what_it_waits_for_and_a_load_can_be_cancelled() {
    for mut viewer in [viewer(), without_scene()] {
        viewer.state_mut().stats.compiling = true;
        viewer.state_mut().loading[0] = Some(Loading {
            path: "scenes/big.ply".into(),
            progress: Default::default(),
            reason: LoadReason::Open,
            discarded: Default::default(),
        });
        viewer.run();
        viewer.get_by_label("Opening big.ply");
        let is_blank = viewer.state().scene.is_none();
        assert_eq!(viewer.query_by_label("Compiling shaders…").is_some(), is_blank);
        click(&mut viewer, "Cancel");
        assert_eq!(viewer.state().commands, [Command::CancelLoad]);
    }
}

#[test]
fn figures_and_the_legend_are_printed() {
    let mut viewer = viewer();
    press(&mut viewer, Key::V);
    let stats = &mut viewer.state_mut().stats;
    stats.sides = vec![side(Order::Global), side(Order::Exact)];
    stats.frame_times.push_back((12.34, Default::default()));
    stats.difference = Some(Difference::from_sums(2, 51 * 51 + 1, 51, 1));
    stats.fitted = Some(Heatmap::new(View::Tiles, 0.0..=300.0));
    stats.value_at_cursor = Some((View::Tiles, [4321.0, 0.0, 0.0]));
    viewer.run();
    click(&mut viewer, "Fit");
    click(&mut viewer, "Tab: Profile");
    viewer.hover_at(IN_THE_SCENE);
    viewer.run();
    for text in ["1,234,567", "Splats visible", "12.34 ms", "21.76 dB", "51 of 255", "50%", "splats per tile", "4,321"]
    {
        viewer.get_by_label(text);
    }
    assert_eq!(viewer.state().commands, [Command::FitHeatmap]);
}

#[test]
fn the_divider_drags_without_moving_the_camera() {
    let mut viewer = viewer();
    viewer.state_mut().stats.sides = vec![side(Order::Global), side(Order::Exact)];
    viewer.run();
    let handle = viewer.get_by_label("Divider handle").rect().center();
    drag(&mut viewer, PointerButton::Primary, handle, pos2(1030.0 + HARNESS_MARGIN, 100.0));
    assert_eq!((viewer.state().settings.comparison.wipe, camera(&viewer)), (0.75, dataset_camera(0.0)));
}
