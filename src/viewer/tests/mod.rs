//! The interface, the engine and a GPU together, driven by the labels of the widgets. Only the window is missing.

mod commands;
mod cost;
mod detail;
mod dialogs;
mod editing;
mod export;
mod layout;
mod levelling;
mod moving;
mod paths;
mod preferences;
mod queue;
mod references;
mod resolution;
mod tables;
mod unsaved;
mod views;

use std::fmt::Write;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use egui::{Key, Pos2, Rect, vec2};
use egui_kittest::Harness;
use egui_kittest::kittest::{NodeT, Queryable};
use image::RgbImage;
use image::buffer::ConvertBuffer;
use tempfile::TempDir;

use super::commands::{Command, Effect};
use super::engine::Engine;
use super::layout::space_around_picture;
use super::state::State;
use super::ui::{Interface, install_theme};
use super::{Launch, SettingsFile};
use crate::detail::Limits;
use crate::document::{Document, Edit};
use crate::io::{self, Loaded, Progress};
use crate::render::Download;
use crate::{Camera, Gpu, GpuOptions, GpuScene, Options, Picture, Renderer};

/// The picture is shown this many times as large as it is drawn, which keeps the panel whole and the frames cheap.
const SHRINK: f32 = 8.0;
const PICTURE: [u32; 2] = [200, 150];
/// The harness leaves this much around the interface.
pub(super) const HARNESS_MARGIN: f32 = 8.0;
/// Only a failing test waits this long.
const TIMEOUT: Duration = Duration::from_secs(240);

/// An ASCII PLY of tilted discs that cut through each other, in front of a stack of opaque ones.
fn ply(seed: u64) -> String {
    let (mut random, mut rows) = (fastrand::Rng::with_seed(seed), String::new());
    for _ in 0..60 {
        let [x, y, z, red, green, blue, tilt, yaw] = std::array::from_fn(|_| 2.0 * random.f32() - 1.0);
        writeln!(rows, "{} {y} {} {red} {green} {blue} 0 -1 -1 -5 1 {tilt} {yaw} 0", 1.5 * x, 0.2 * z).unwrap();
    }
    (0..20).for_each(|layer| writeln!(rows, "0 0 {} 1 1 1 9 0 0 -5 1 0 0 0", 2 + layer).unwrap());
    let names = "x y z f_dc_0 f_dc_1 f_dc_2 opacity scale_0 scale_1 scale_2 rot_0 rot_1 rot_2 rot_3".split(' ');
    let properties: String = names.map(|name| format!("property float {name}\n")).collect();
    format!("ply\nformat ascii 1.0\nelement vertex 80\n{properties}end_header\n{rows}")
}

struct Viewer {
    harness: Harness<'static, Engine>,
    gpu: Gpu,
    folder: TempDir,
}

impl Viewer {
    /// On `scene.ply`, which has two cameras of another shape than the window's.
    fn open() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let camera = |(name, x)| {
            let rotation = glam::DMat3::IDENTITY.to_cols_array_2d();
            serde_json::json!({"img_name": name, "width": 96, "height": 48, "fx": 60, "fy": 55, "position": [x, 0, -4], "rotation": rotation})
        };
        let cameras = serde_json::to_string(&[("left", 0.0), ("right", 0.5)].map(camera)).unwrap();
        std::fs::write(folder.path().join("cameras.json"), cameras).unwrap();
        std::fs::write(folder.path().join("scene.ply"), ply(1)).unwrap();
        Self::start(folder, Gpu::shared(), |_| {})
    }

    /// Closes the viewer, and opens it again with the settings that it saved.
    fn reopen(self, adjust: impl FnOnce(&mut Launch)) -> Self {
        drop(self.harness);
        Self::start(self.folder, self.gpu, adjust)
    }

    fn start(folder: TempDir, gpu: Gpu, adjust: impl FnOnce(&mut Launch)) -> Self {
        let mut launch = Launch {
            scene: folder.path().join("scene.ply"),
            loading: Default::default(),
            options: Options::default(),
            hidden: None,
            range: None,
            supersample: 1,
            comparison: None,
            keeps_size: false,
            gpu: GpuOptions::default(),
            limits: Limits { cache_folder: folder.path().join("cache"), ..Limits::default() },
            window_size: None,
            first_view: Box::new(|loaded| loaded.first_view([1, 1]).map(Into::into)),
            places_camera: false,
            settings_file: Some(SettingsFile::within(&folder.path().join("configuration"))),
        };
        adjust(&mut launch);
        let (mut engine, mut interface) = (Engine::launch(&gpu, launch, Arc::new(|| {})), Interface::default());
        engine.state_mut().settings.render_scale = SHRINK.recip();
        let size = SHRINK * glam::UVec2::from(PICTURE).as_vec2() + space_around_picture(false) + 2.0 * HARNESS_MARGIN;
        let harness = Harness::builder().with_size(size.to_array()).with_step_dt(0.05);
        let show = move |ui: &mut egui::Ui, engine: &mut Engine| {
            interface.show(ui, engine.state()).into_iter().for_each(|command| engine.apply(command));
        };
        let mut viewer =
            Self { harness: harness.with_context_setup(install_theme).build_ui_state(show, engine), gpu, folder };
        viewer.settle();
        viewer
    }

    fn state(&self) -> &State {
        self.harness.state().state()
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// One iteration of the event loop. Returns whether the window is still busy.
    fn step(&mut self) -> bool {
        let has_changed = self.harness.state_mut().poll();
        self.harness.step();
        let engine = self.harness.state_mut();
        if !engine.canvas().unwrap().is_drawing() {
            engine.resolve();
            engine.draw();
        }
        has_changed || engine.is_busy() || engine.state().scene.as_ref().is_some_and(|open| open.is_moving())
    }

    fn state_mut(&mut self) -> &mut State {
        self.harness.state_mut().state_mut()
    }

    fn apply(&mut self, command: Command) {
        self.harness.state_mut().apply(command);
    }

    fn hide(&mut self, indices: std::ops::Range<u32>) {
        self.apply(Command::Edit(Edit::Hide(Arc::new(indices.collect()))));
    }

    fn document(&self) -> &Document {
        &self.state().scene.as_ref().unwrap().document
    }

    /// Runs until `holds`, and until nothing has happened for longer than a click or an animation takes.
    fn wait_until(&mut self, holds: impl Fn(&Self) -> bool) {
        let (start, mut idle_steps) = (Instant::now(), 0);
        while idle_steps < 12 {
            assert!(start.elapsed() < TIMEOUT, "timed out; notices: {:?}", self.state().notices);
            idle_steps = if self.step() || !holds(self) { 0 } else { idle_steps + 1 };
            std::thread::sleep(Duration::from_millis(if idle_steps == 0 { 10 } else { 0 }));
        }
    }

    fn settle(&mut self) {
        self.wait_until(|_| true);
    }

    fn wait_for(&mut self, text: &str) {
        self.wait_until(|viewer| viewer.shows(text));
    }

    fn shows(&self, text: &str) -> bool {
        self.harness.query_all_by_label_contains(text).next().is_some()
    }

    fn rect(&self, label: &str) -> Rect {
        self.harness.get_by_label(label).rect()
    }

    fn is_disabled(&self, label: &str) -> bool {
        self.harness.get_by_label(label).accesskit_node().is_disabled()
    }

    /// The names of the widgets whose names hold this, from the top.
    fn labels(&self, text: &str) -> Vec<String> {
        let name = |node: egui_kittest::Node| node.accesskit_node().label().or(node.value()).unwrap();
        self.harness.query_all_by_label_contains(text).map(name).collect()
    }

    fn click(&mut self, label: &str) {
        self.harness.get_by_label(label).click();
        self.settle();
    }

    /// Goes through a menu and any of its submenus.
    fn menu(&mut self, entries: &[&str]) {
        entries.iter().for_each(|entry| self.click(&format!("Menu: {entry}")));
    }

    fn copied(&mut self) -> String {
        let [Effect::Copy(text)] = &self.harness.state_mut().take_effects()[..] else { panic!("nothing was copied") };
        text.clone()
    }

    fn compare_with_scene(&mut self, name: &str) {
        self.menu(&["File", "Compare with a scene…"]);
        self.enter(name);
    }

    fn press(&mut self, key: Key) {
        self.harness.key_press(key);
        self.settle();
    }

    /// Answers the prompt for a path with a file in the scene's folder.
    fn enter(&mut self, name: &str) {
        self.harness.key_press_modifiers(egui::Modifiers::COMMAND, Key::A);
        self.harness.get_by_label("File name").type_text(name);
        self.press(Key::Enter);
    }

    /// Presses the button at one pixel of the picture, and releases it at another.
    fn drag(&mut self, from: [u32; 2], to: [u32; 2]) {
        let [from, to] = [from, to].map(|pixel| self.position_of(pixel));
        self.harness.hover_at(from);
        self.harness.drag_at(from);
        self.harness.hover_at(to);
        self.harness.drop_at(to);
        self.settle();
    }

    fn position_of(&self, [x, y]: [u32; 2]) -> Pos2 {
        let layout = self.state().layout().unwrap();
        let scale = layout.pane.y as f32 / layout.camera.height as f32;
        Pos2::new(layout.origin.x as f32, layout.origin.y as f32) + scale * vec2(x as f32 + 0.5, y as f32 + 0.5)
    }

    fn camera(&self) -> Camera {
        self.state().layout().unwrap().camera
    }

    fn hold(&self, key: Key, pressed: bool) {
        let modifiers = egui::Modifiers::NONE;
        self.harness.event(egui::Event::Key { key, physical_key: Some(key), pressed, repeat: false, modifiers });
    }

    /// The picture behind the interface.
    fn shown(&self) -> RgbImage {
        Download::of(&self.gpu, self.harness.state().canvas().unwrap().picture().unwrap()).wait().unwrap().convert()
    }

    fn load(&self, name: &str) -> Loaded {
        io::load(&self.path(name), &Progress::default()).unwrap()
    }

    /// A scene in the folder, as the library draws it under the window's camera.
    fn render(&self, name: &str, options: &Options) -> Picture {
        let scene = GpuScene::upload(&self.gpu, &self.load(name).scene).unwrap();
        Renderer::new(&self.gpu).render(&scene, &self.camera(), options).unwrap()
    }

    fn is_showing(&self, name: &str) -> bool {
        *self.shown() == *self.render(name, &Options::default()).to_rgb8()
    }
}
